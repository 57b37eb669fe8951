"""An autoencoder's three steps on any scene, against PyTorch."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from peers import CORES, Array
from peers.autoencoder import Training, fastest, torch_peer
from peers.command import Arguments, Bandwise
from peers.model import read_tensors
from peers.race import Track
from peers.results import Check, Outcome
from peers.scene import write_cube

# Of pixels times bands squared, and of pixels: beyond them only the scene's top rows are taken.
MOST_WORK, MOST_PIXELS = 3e9, 4e6
TRIAL_WORK, CHUNK_VALUES = 1e8, 1 << 18
CODE_SCALE = 65535


class Coder:
    UPDATES = 2

    def __init__(self, bandwise: Bandwise) -> None:
        scene, settings = bandwise.scene, bandwise.scene.settings
        rows = max(1, int(min(MOST_WORK / settings.bands**2, MOST_PIXELS)) // settings.columns)
        self.cube, valid = scene.cube[:rows], scene.find_valid()
        self.valid = np.ones(self.cube.shape[:2], bool) if valid is None else valid[:rows]
        self.no_data = settings.no_data if scene.no_data_option else None
        self.code = min(10, settings.bands - 1)
        path = write_cube(scene.folder / "top", self.cube, settings)
        cube: Arguments = [path, *scene.no_data_option]
        self.training = Training(bandwise, *cube, "--code", str(self.code), "--sample", "1")
        self.start, self.path = self.training.start, self.training.model_path

        self.codes_path = scene.folder / "codes.npy"
        coding: Arguments = ["--model", self.path, "-o"]
        delta = ["--optimizer", "delta", "--iterations", str(self.UPDATES)]
        self.arguments: dict[str, Arguments] = {
            "train": [*self.training.arguments, *delta],
            "encode": ["autoencoder", "encode", *cube, *coding, self.codes_path],
            "decode": ["autoencoder", "decode", self.codes_path, *coding, bandwise.result_path],
        }

    def race(self, step: str, track: Track) -> Outcome:
        """The peer is given a float32 table of the valid pixels."""
        return (self.race_training if step == "train" else partial(self.race_coding, step))(track)

    def best_form(self, table: Array, run: Callable[[object, Array], object]) -> object:
        """The fastest on the first rows, in chunks that stay in cache."""
        bands = self.cube.shape[2]
        chunk = max(CHUNK_VALUES // bands, 2048)
        trial = table[: int(np.clip(TRIAL_WORK / bands**2, 512, CORES * chunk))]

        def sized(form: Any, rows: Array) -> object:
            return replace(form, chunk=min(chunk, -(-len(rows) // CORES) if form.pooled else chunk))

        forms = [each for each in torch_peer().forms(1, False) if each.method != "autograd"]
        return sized(fastest(forms, lambda form: run(sized(form, trial), trial)), table)

    def race_training(self, track: Track) -> Outcome:
        peer, table = torch_peer(), self.cube[self.valid].astype(np.float32)
        form = self.best_form(
            table, lambda each, rows: peer.Network(self.start, each).gradient(peer.scaled(rows))
        )
        timing, error = track.race(
            self.arguments["train"],
            lambda: peer.delta_rule(self.start, form, table, 0.1, self.UPDATES),
        )
        check = Check("error's relative difference", abs(self.training.error() / error - 1), 1e-3)
        return Outcome(f"PyTorch ({form})", [check], timing)

    def race_coding(self, step: str, track: Track) -> Outcome:
        """The scale of the spectra is folded into the peer's layers, or left out of its time."""
        metadata = read_tensors(self.path)[1]
        low, span = float(metadata["low"]), float(metadata["high"]) - float(metadata["low"])
        if step == "encode":
            weights = self.start[0] / np.float32(span)
            layers = [weights, self.start[1] - low * weights.sum(axis=1), *self.start[2:4]]
            table = self.cube[self.valid].astype(np.float32)
        else:
            track.bandwise.run(self.arguments["encode"])
            layers = self.start[4:]
            table = np.load(self.codes_path)[self.valid] / np.float32(CODE_SCALE)
        peer = torch_peer()
        form = self.best_form(table, partial(peer.outputs, layers))
        timing, parts = track.race(self.arguments[step], partial(peer.outputs, layers, form, table))
        found = np.load(self.arguments[step][-1])[self.valid]
        found = found / CODE_SCALE if step == "encode" else (found - low) / span
        check = Check("largest difference", float(np.abs(found - np.vstack(parts)).max()), 1e-4)
        return Outcome(f"PyTorch ({form})", [check], timing)
