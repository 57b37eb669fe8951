"""The helicoid preset on a raw capture, against NumPy; and the whole way from raw files to a map.

Both NumPy forms compute in float32, read only the bands that are needed, and fold the moving
average, the range and the averaging into one matrix.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import median

import numpy as np

from peers import Array, chains
from peers.command import Arguments, Bandwise
from peers.model import read_bandwise_model
from peers.parallel import map_ranges
from peers.race import SETTLING_SECONDS, Track, seconds_of
from peers.results import Check, Outcome, Timing, compare_maps
from peers.scene import AXES, SAMPLE_TYPES, Scene, make_cube, write_envi

BANDS, FIRST, END, WINDOW, RESULTS = 826, 56, 700, 5, 128
NEEDED = slice(FIRST - WINDOW // 2, END + WINDOW // 2)
CEILING, DARK_LEVEL, SENSOR_NOISE = 4095, 200, 8
RESULTS_PER_BLOCK, ROWS_PER_TASK = 8, 8
VOTED_MAP_SECONDS = 2
SAMPLES_PER_TASK = 1 << 17


def expose(spectra: Array, white: Array, dark: Array, random: np.random.Generator) -> Array:
    """Returns counts as rows, bands and columns, for reflectances that follow the spectra."""
    rows, columns, bands = spectra.shape
    nearest = np.linspace(0, bands - 1, BANDS).round().astype(int)
    counts = np.empty((rows, BANDS, columns), np.uint16)
    for row in range(rows):
        line = dark + (white - dark) * (0.05 + 0.7 * spectra[row].T[nearest])
        line += SENSOR_NOISE * random.standard_normal(line.shape, np.float32)
        counts[row] = line.clip(0, CEILING)
    return counts


class Capture:
    """The scene through a 12-bit camera of 826 bands, with references of one line."""

    def __init__(self, scene: Scene) -> None:
        random = np.random.default_rng(scene.settings.seed)
        self.folder = scene.folder
        self.interleave = "bil"
        if scene.settings.sample_type == "uint16":
            self.interleave = scene.settings.interleave
        floats = replace(scene.settings, sample_type="float32", interleave="bip")
        self.training = self.shoot("training-", make_cube(floats, 145, 145, random), random)
        spectra = make_cube(floats, floats.rows, floats.columns, random)
        self.arguments = self.shoot("", spectra, random)

    def shoot(self, prefix: str, spectra: Array, random: np.random.Generator) -> Arguments:
        """Writes the three files, and returns the arguments that name them."""
        shape = (BANDS, spectra.shape[1])
        lamp = 1500 + 2000 * np.sin(np.linspace(0.2, 2.9, BANDS))[:, None]
        white = (lamp * random.uniform(0.9, 1.1, shape)).round().astype(np.float32)
        dark = (DARK_LEVEL * random.uniform(0.9, 1.1, shape)).round().astype(np.float32)
        files = {"raw": expose(spectra, white, dark, random), "white": white, "dark": dark}
        paths = [self.folder / f"{prefix}{name}.hdr" for name in files]
        for path, values in zip(paths, files.values(), strict=True):
            counts = values.astype(np.uint16, copy=False).reshape(-1, *shape)
            write_envi(path, counts.transpose(0, 2, 1), self.interleave)
        return [paths[0], "--white", paths[1], "--dark", paths[2]]

    def read(self, name: str, columns: int) -> Array:
        """Maps a file, as rows, bands and columns."""
        axes = AXES[self.interleave]
        shape = [(-1, columns, BANDS)[axis] for axis in axes]
        stored = np.asarray(np.memmap(self.folder / f"{name}.img", np.uint16, "r")).reshape(shape)
        return stored.transpose(np.argsort(axes)).transpose(0, 2, 1)


@cache
def capture_of(scene: Scene) -> Capture:
    return Capture(scene)


class Preset:
    """What stays the same from frame to frame."""

    def __init__(self, capture: Capture, columns: int) -> None:
        self.raw = capture.read("raw", columns)[:, NEEDED]
        self.dark = capture.read("dark", columns)[0, NEEDED].astype(np.float32, order="C")
        self.factor = np.ascontiguousarray(
            1 / (capture.read("white", columns)[0, NEEDED] - self.dark)
        )
        self.matrix = np.zeros((RESULTS, len(self.dark)), np.float32)
        edges = [result * (END - FIRST) // RESULTS for result in range(RESULTS + 1)]
        for result, (first, end) in enumerate(pairwise(edges)):
            for band in range(first, end):
                self.matrix[result, band : band + WINDOW] += 1 / (WINDOW * (end - first))
        self.offset = self.matrix @ (self.dark * self.factor)
        self.blocks = []
        for first in range(0, RESULTS, RESULTS_PER_BLOCK):
            results = slice(first, first + RESULTS_PER_BLOCK)
            bands = slice(edges[first], edges[results.stop] + WINDOW - 1)
            self.blocks.append((results, bands, self.matrix[results, bands].copy()))
        self.cube = np.empty((len(self.raw), RESULTS, columns), np.float32)

    def finish(self, cube: Array) -> None:
        cube -= self.offset
        cube -= cube.min(axis=1, keepdims=True)
        cube /= cube.max(axis=1, keepdims=True)

    def whole(self) -> Array:
        """Whole arrays, as NumPy is usually written."""
        np.matmul(self.matrix, self.raw * self.factor, out=self.cube)
        self.finish(self.cube)
        return self.cube.transpose(0, 2, 1)

    def blocked(self) -> Array:
        """On every core, in pieces that stay in cache, and skipping the matrix's zeros."""

        def visit(rows: slice) -> None:
            for results, bands, matrix in self.blocks:
                values = self.raw[rows, bands].astype(np.float32)
                values *= self.factor[bands]
                np.matmul(matrix, values, out=self.cube[rows, results])
            self.finish(self.cube[rows])

        map_ranges(visit, len(self.raw), ROWS_PER_TASK)
        return self.cube.transpose(0, 2, 1)


def race_preset(track: Track, peer_name: str, form: Callable[[Preset], Array]) -> Outcome:
    bandwise, scene = track.bandwise, track.bandwise.scene
    capture = capture_of(scene)
    preset = Preset(capture, scene.settings.columns)
    timing, cube = track.race(
        ["calibrate", *capture.arguments, "--preset", "helicoid", "-o", bandwise.result_path],
        lambda: form(preset),
    )
    error = float(np.abs(bandwise.result() - cube).max())
    return Outcome(peer_name, [Check("largest difference", error, 1e-5)], timing)


def against_whole_arrays(track: Track) -> Outcome:
    return race_preset(track, "NumPy on OpenBLAS, with whole arrays", Preset.whole)


def against_blocks(track: Track) -> Outcome:
    return race_preset(track, "NumPy on OpenBLAS, in blocks on a pool of threads", Preset.blocked)


def write_references(bandwise: Bandwise) -> tuple[Arguments, Array, Array]:
    """A white and a dark line for the scene's own cube. Also returns the command's arguments."""
    scene = bandwise.scene
    full_scale = SAMPLE_TYPES[scene.settings.sample_type].full_scale
    gains = np.random.default_rng(0).uniform(0.9, 1.1, (2, 1, *scene.cube.shape[1:]))
    white, dark = (gains * full_scale).astype(np.float32)
    dark /= 20
    arguments: Arguments = ["calibrate", *scene.cube_arguments, "-o", bandwise.result_path]
    for name, line in ("white", white), ("dark", dark):
        np.save(scene.folder / f"{name}-line.npy", line)
        arguments += [f"--{name}", scene.folder / f"{name}-line.npy"]
    return arguments, white, dark


def reflectance(track: Track) -> Outcome:
    """No steps but the references. The peer's result keeps the cube's interleave."""
    scene = track.bandwise.scene
    arguments, white, dark = write_references(track.bandwise)
    cube, result = scene.cube, np.empty_like(scene.cube, np.float32)
    offset, factor = (np.empty_like(result[:1]) for _ in range(2))
    offset[:], factor[:] = dark, 1 / (white - dark)

    def visit(rows: slice) -> None:
        np.subtract(cube[rows], offset, out=result[rows], dtype=np.float32)
        result[rows] *= factor
        if scene.no_data_option:
            np.copyto(result[rows], np.nan, where=cube[rows] == scene.settings.no_data)

    step = max(1, SAMPLES_PER_TASK // offset.size)
    timing, _ = track.race(arguments, lambda: map_ranges(visit, len(cube), step))
    rows = slice(None, None, max(1, len(cube) // 50))
    found = np.load(track.bandwise.result_path, "r")[rows]
    differing = ~np.isclose(found, result[rows], 1e-5, 1e-5, equal_nan=True)
    check = Check("values that differ", int(differing.sum()), 0)
    return Outcome("NumPy, in blocks on a pool of threads", [check], timing)


def median_seconds(track: Track, function: Callable[[], object]) -> float:
    function()
    time.sleep(SETTLING_SECONDS)
    return median(seconds_of(function) for _ in range(track.repeat))


def files_to_map(track: Track) -> Outcome:
    """Times the whole command, from its start to its exit. The peer is already running."""
    bandwise, scene = track.bandwise, track.bandwise.scene
    capture, columns = capture_of(scene), scene.settings.columns
    path: Path = scene.folder / "capture.safetensors"
    raw, *references = capture.training
    training: Arguments = ["train", raw, scene.training_labels_path, *references]
    bandwise.run([*training, "--preset", "helicoid", "--filter", "knn", "-o", path])
    model = read_bandwise_model(path)

    def peer() -> Array:
        return chains.original(Preset(capture, columns).blocked(), model, 40, 1)

    arguments: Arguments = ["classify", *capture.arguments, "-m", path, "-o", bandwise.result_path]
    voted = median_seconds(track, lambda: bandwise.run([*arguments, "--vote"]))
    seconds = median_seconds(track, lambda: bandwise.run(arguments))
    checks = [
        compare_maps("share of map differing", bandwise.result(), peer()),
        Check("seconds with --vote", voted, VOTED_MAP_SECONDS),
    ]
    timing = Timing(bandwise.device["name"], seconds, median_seconds(track, peer))
    return Outcome("NumPy on OpenBLAS, Numba and pykdtree", checks, timing)
