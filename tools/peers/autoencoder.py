"""Training an autoencoder, against PyTorch.

Its best form has the gradient written out by hand, and bandwise's first weights. Its usual form has
autograd and, on the way to an error, its own first weights. Both get their fastest chunks, batch
and rate. The scene's seed gives another view of Indian Pines, and other first weights.
"""

import importlib
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from peers import Array
from peers.command import Arguments, Bandwise
from peers.model import read_tensors
from peers.race import Track, seconds_of
from peers.results import Check, Outcome, Timing
from peers.scene import SOURCE, SOURCE_SIDE, Settings, make_origins, make_scene_cube

PAPER_BANDS = 103
DELTA_RATE = 0.1
THRESHOLD = 2e-4
MOST_UPDATES = 2400


def torch_peer() -> Any:
    return importlib.import_module("peers.torch_autoencoder")


def fastest(candidates: list[Any], run: Callable[[Any], object]) -> Any:
    """The first run of each warms it up, and the best few get more."""
    for tries in (2, 3):
        times = [min(seconds_of(partial(run, each)) for _ in range(tries)) for each in candidates]
        candidates = [candidates[i] for i in np.argsort(times)[:3]]
    return candidates[0]


class Training:
    """bandwise's side, on one cube."""

    def __init__(self, bandwise: Bandwise, *cube: str | Path) -> None:
        self.model_path = bandwise.scene.folder / "autoencoder.safetensors"
        self.arguments: Arguments = ["autoencoder", "train", *cube, "-o", self.model_path]
        bandwise.run([*self.arguments, "--iterations", "0"])
        tensors, _ = read_tensors(self.model_path)
        names = product(("encoder", "decoder"), "01", ("weight", "bias"))
        self.start: list[Array] = [tensors[".".join(name)] for name in names]

    def error(self) -> float:
        return float(read_tensors(self.model_path)[1]["error"])


def full_batch(rows: int, columns: int, updates: int, track: Track, usual: bool = False) -> Outcome:
    """One iteration of the delta rule: a run of `updates` less a run of none, over their number."""
    peer, folder = torch_peer(), track.bandwise.scene.folder
    seed = track.bandwise.scene.settings.seed
    settings, random = Settings(rows, columns, PAPER_BANDS, seed=seed), np.random.default_rng(seed)
    cube = make_scene_cube(settings, make_origins(settings, random), random)
    np.save(folder / "paper.npy", cube)
    ours = Training(track.bandwise, folder / "paper.npy", "--seed", str(seed))
    spectra = peer.scaled(cube)
    form = fastest(
        list(peer.forms(len(spectra), usual)),
        lambda each: peer.Network(ours.start, each).gradient(spectra),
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


def time_to_error(track: Track, usual: bool = False) -> Outcome:
    """bandwise has its defaults. The peer has its best form for each batch, and its best rate."""
    peer, seed = torch_peer(), track.bandwise.scene.settings.seed
    view = make_origins(Settings(SOURCE_SIDE, SOURCE_SIDE, seed=seed), np.random.default_rng(seed))
    cube = np.load(SOURCE / "cube.npy").reshape(SOURCE_SIDE**2, -1).take(view, axis=0)
    cube_path = track.bandwise.scene.folder / "pines.npy"
    np.save(cube_path, cube)
    ours = Training(track.bandwise, cube_path, "--seed", str(seed))

    start = peer.usual_start(ours.start) if usual else ours.start

    def train(setting: tuple[Any, Any]) -> float:
        return float(peer.adam(start, setting[0], cube, setting[1]))

    times: dict[tuple[Any, Any], float] = {}
    for batch in (64, 128, 32, 256):
        brief = peer.Schedule(batch, 0.005, 0, 2 * peer.WINDOW)
        form, _ = fastest([(form, brief) for form in peer.forms(batch, usual)], train)
        for rate in (0.005, 0.01, 0.0025, 0.02):
            schedule = peer.Schedule(batch, rate, THRESHOLD, MOST_UPDATES)
            hopeless = 1.5 * min(times.values(), default=np.inf)
            began = time.perf_counter()
            if train((form, replace(schedule, most_seconds=hopeless))) < THRESHOLD:
                times[form, schedule] = time.perf_counter() - began
    best = fastest(sorted(times, key=times.__getitem__)[:3], train)
    timing, error = track.race([*ours.arguments, "--error", str(THRESHOLD)], lambda: train(best))
    checks = [Check("error", ours.error(), THRESHOLD), Check("the peer's error", error, THRESHOLD)]
    return Outcome(
        f"PyTorch ({best[0]}; batch {best[1].batch}, rate {best[1].rate})", checks, timing
    )


JOBS: dict[str, Callable[[Track], Outcome]] = {
    "autoencoder": partial(full_batch, 305, 340, 10),
    "autoencoder-small": partial(full_batch, 34, 61, 40),
    "autoencoder-adam": time_to_error,
    "autoencoder-usual": partial(full_batch, 305, 340, 10, usual=True),
    "autoencoder-adam-usual": partial(time_to_error, usual=True),
}
