"""Scoring a map against Numba, and changing a file's interleave against NumPy."""

import filecmp
import json
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from peers import Array
from peers.command import Arguments, Bandwise
from peers.parallel import compiled, map_ranges
from peers.race import Track
from peers.results import Check, Outcome
from peers.scene import AXES, SAMPLE_TYPES, make_labels, make_origins

WRONG_SHARE = 0.1
PIXELS_PER_TASK = 1 << 18
SAMPLES_PER_TASK = 1 << 18
PEER_FILE = "peer.data"
NEXT_INTERLEAVE = {"bip": "bsq", "bsq": "bil", "bil": "bip"}

Axes = Sequence[int]


def write_maps(bandwise: Bandwise) -> tuple[Arguments, Array, Array]:
    """The scene's labels, and a map that is wrong at scattered pixels."""
    settings, folder = bandwise.scene.settings, bandwise.scene.folder
    random = np.random.default_rng(settings.seed)
    labels = np.maximum(*make_labels(settings.classes)).ravel()
    labels[labels == 0] = labels.max()
    truth = labels[make_origins(settings, random)]
    found = truth.copy()
    wrong = random.integers(found.size, size=int(WRONG_SHARE * found.size))
    found.flat[wrong] = random.choice(labels, len(wrong))
    truth[: int(settings.no_data_share * len(truth))] = 0
    np.save(folder / "map.npy", found)
    np.save(folder / "truth.npy", truth)
    return ["compare", folder / "map.npy", folder / "truth.npy", "--json"], found, truth


@compiled
def count_pairs(found: Array, truth: Array, side: int) -> Array:
    counts = np.zeros((side, side), np.int64)
    for pixel in range(len(found)):
        counts[truth[pixel], found[pixel]] += 1
    return counts


@compiled
def share_right(counts: Array) -> float:
    right = 0
    for label in range(1, len(counts)):
        right += counts[label, label]
    return float(right / counts[1:, 1:].sum())


@compiled
def score_at_once(found: Array, truth: Array, side: int) -> float:
    """On a small map, Python's steps would take longer than the counting."""
    return share_right(count_pairs(found, truth, side))


def compare(track: Track) -> Outcome:
    """The peer is told the highest label, and stops at the overall accuracy."""
    arguments, *maps = write_maps(track.bandwise)
    found, truth = (each.ravel() for each in maps)
    side = int(max(found.max(), truth.max())) + 1

    def accuracy() -> float:
        parts = map_ranges(
            lambda part: count_pairs(found[part], truth[part], side), len(found), PIXELS_PER_TASK
        )
        return share_right(sum(parts[1:], parts[0]))

    at_once = partial(score_at_once, found, truth, side)
    timing, theirs = track.race(arguments, accuracy if len(found) > PIXELS_PER_TASK else at_once)
    ours = json.loads(track.bandwise.output(arguments))["overall_accuracy"]
    return Outcome("Numba", [Check("accuracy's difference", abs(ours - theirs), 1e-12)], timing)


def conversion(bandwise: Bandwise) -> tuple[Arguments, Path, Any]:
    """To ENVI in another interleave, or to .npy if ENVI lacks the type."""
    scene, settings = bandwise.scene, bandwise.scene.settings
    if not SAMPLE_TYPES[settings.sample_type].envi_code:
        return ["convert", scene.cube_path, "-o", bandwise.result_path], bandwise.result_path, None
    target, interleave = scene.folder / "converted.hdr", NEXT_INTERLEAVE[settings.interleave]
    arguments: Arguments = ["convert", scene.cube_path, "--interleave", interleave, "-o", target]
    return arguments, target, interleave


def remove_converted(bandwise: Bandwise) -> None:
    target = conversion(bandwise)[1]
    for path in target, target.with_suffix(".img"), bandwise.scene.folder / PEER_FILE:
        path.unlink(missing_ok=True)


def write_whole(cube: Array, axes: Axes, path: Path) -> None:
    """Reads the source once, which is best if the target's outermost axis is its innermost."""
    data = np.empty([cube.shape[axis] for axis in axes], cube.dtype)
    view = data.transpose(np.argsort(axes))
    step = max(1, SAMPLES_PER_TASK // cube[0].size)
    map_ranges(lambda rows: np.copyto(view[rows], cube[rows]), len(cube), step)
    data.tofile(path)


def write_pieces(cube: Array, axes: Axes, path: Path) -> None:
    """Each piece is written while it is in the cache."""
    turned = cube.transpose(axes)
    with path.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, cube.nbytes)

        def write(part: slice) -> None:
            piece = np.ascontiguousarray(turned[part])
            os.pwrite(file.fileno(), piece.data, part.start * turned[0].nbytes)

        map_ranges(write, len(turned), max(1, SAMPLES_PER_TASK // turned[0].size))


def convert(track: Track) -> Outcome:
    """Like bandwise, the peer maps its input, keeps its byte order and renames its output."""
    scene = track.bandwise.scene
    arguments, target, interleave = conversion(track.bandwise)
    theirs, unfinished = scene.folder / PEER_FILE, scene.folder / "peer.partial"

    def to_envi(write: Callable[[Array, Axes, Path], None]) -> None:
        stored = AXES[scene.settings.interleave]
        shape = scene.cube.transpose(stored).shape
        file = np.memmap(scene.cube_path.with_suffix(".img"), scene.cube.dtype, "r", 0, shape)
        write(np.asarray(file).transpose(np.argsort(stored)), AXES[interleave], unfinished)
        unfinished.replace(theirs)

    def to_npy() -> None:
        with unfinished.open("wb") as output:
            np.save(output, np.load(scene.cube_path, "r"))
        unfinished.replace(theirs)

    def is_same() -> bool:
        if interleave:
            filecmp.clear_cache()
            return filecmp.cmp(target.with_suffix(".img"), theirs, shallow=False)
        return np.array_equal(np.load(target), np.load(theirs), equal_nan=True)

    envi_forms = [partial(to_envi, write) for write in (write_whole, write_pieces)]
    timings, differing = [], 0
    for form in envi_forms if interleave else [partial(to_npy)]:
        timings.append(track.race(arguments, form)[0])
        differing += not is_same()
    best = min(timings, key=lambda timing: timing.peer_seconds)
    return Outcome("NumPy", [Check("files that differ", differing, 0)], best)
