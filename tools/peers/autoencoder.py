"""Training an autoencoder, against PyTorch from the same first weights."""

import importlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from peers import Array
from peers.command import Arguments
from peers.model import read_tensors
from peers.race import Track, seconds_of
from peers.results import Check, Outcome, Timing
from peers.scene import SOURCE, Settings, make_cube

PAPER_BANDS = 103
DELTA_RATE = 0.1
THRESHOLD = 2e-4
MOST_UPDATES = 640


def torch_peer() -> Any:
    return importlib.import_module("peers.torch_autoencoder")


def fastest(candidates: list[Any], run: Callable[[Any], object]) -> Any:
    """The first run of each warms it up, and the best few get more."""
    for tries in (2, 4):
        times = [min(seconds_of(partial(run, each)) for _ in range(tries)) for each in candidates]
        candidates = [candidates[i] for i in np.argsort(times)[:3]]
    return candidates[0]


class Training:
    """bandwise's side, on one cube."""

    def __init__(self, track: Track, cube_path: Path) -> None:
        self.model_path = track.bandwise.scene.folder / "autoencoder.safetensors"
        self.arguments: Arguments = ["autoencoder", "train", cube_path, "-o", self.model_path]
        track.bandwise.run([*self.arguments, "--iterations", "0"])
        tensors, _ = read_tensors(self.model_path)
        names = product(("encoder", "decoder"), "01", ("weight", "bias"))
        self.start: list[Array] = [tensors[".".join(name)] for name in names]

    def error(self) -> float:
        return float(read_tensors(self.model_path)[1]["error"])


def full_batch(rows: int, columns: int, updates: int, track: Track) -> Outcome:
    """One iteration of the delta rule: a run of `updates` less a run of none, over their number."""
    peer, folder = torch_peer(), track.bandwise.scene.folder
    cube = make_cube(Settings(bands=PAPER_BANDS), rows, columns, np.random.default_rng(0))
    np.save(folder / "paper.npy", cube)
    ours, spectra = Training(track, folder / "paper.npy"), peer.scaled(cube)
    form = fastest(
        list(peer.forms(len(spectra))), lambda each: peer.Network(ours.start, each).gradient(spectra)
    )

    def race(count: int) -> tuple[Timing, float]:
        options = ["--optimizer", "delta", "--rate", str(DELTA_RATE), "--iterations", str(count)]
        return replace(track, repeat=min(track.repeat, 3)).race(
            [*ours.arguments, *options],
            lambda: peer.delta_rule(ours.start, form, cube, DELTA_RATE, count),
        )

    (idle, _), (busy, error) = race(0), race(updates)
    timing = replace(
        busy,
        bandwise_seconds=(busy.bandwise_seconds - idle.bandwise_seconds) / updates,
        peer_seconds=(busy.peer_seconds - idle.peer_seconds) / updates,
    )
    check = Check("error's relative difference", abs(ours.error() / error - 1), 1e-3)
    return Outcome(f"PyTorch ({form})", [check], timing)


def time_to_error(track: Track) -> Outcome:
    """bandwise has its defaults. The peer has its best form for each batch, and its best rate."""
    peer, cube = torch_peer(), np.ascontiguousarray(np.load(SOURCE / "cube.npy"))
    cube_path = track.bandwise.scene.folder / "pines.npy"
    np.save(cube_path, cube)
    ours = Training(track, cube_path)

    def train(setting: tuple[Any, Any]) -> float:
        return float(peer.adam(ours.start, setting[0], cube, setting[1]))

    settings = []
    for batch in (32, 64, 128, 256):
        brief = peer.Schedule(batch, 0.005, 0, peer.WINDOW)
        form, _ = fastest([(form, brief) for form in peer.forms(batch)], train)
        for rate in (0.0025, 0.005, 0.01):
            settings.append((form, peer.Schedule(batch, rate, THRESHOLD, MOST_UPDATES)))
    best = fastest([setting for setting in settings if train(setting) < THRESHOLD], train)
    timing, error = track.race([*ours.arguments, "--error", str(THRESHOLD)], lambda: train(best))
    checks = [Check("error", ours.error(), THRESHOLD), Check("the peer's error", error, THRESHOLD)]
    return Outcome(f"PyTorch ({best[0]}; batch {best[1].batch}, rate {best[1].rate})", checks, timing)


JOBS: dict[str, Callable[[Track], Outcome]] = {
    "autoencoder": partial(full_batch, 305, 340, 10),
    "autoencoder-small": partial(full_batch, 34, 61, 40),
    "autoencoder-adam": time_to_error,
}
