"""Dense terrain classification against the faster of PyTorch and ONNX Runtime."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from peers import REPOSITORY, Array
from peers.command import Arguments, Bandwise
from peers.model import read_tensors
from peers.race import Track, seconds_of
from peers.results import Check, Outcome, compare_maps

SIDE, CLASSES = 2000, 6
BANDS = [49, 26, 16]  # of Indian Pines: near infrared, red and green
CHECKED_CELLS = 20_000


def write_inputs(bandwise: Bandwise) -> tuple[Path, Path]:
    """Indian Pines in bytes, repeated under noise, and a model that was trained on it."""
    sample, folder = REPOSITORY / "models/indian-pines", bandwise.scene.folder
    image, labels, model = (folder / f"overhead.{end}" for end in ("npy", "labels.npy", "model"))
    if not model.exists():
        view, truth = np.load(sample / "cube.npy")[:, :, BANDS], np.load(sample / "labels.npy")
        view = 128 + 40 * (view - view.mean(axis=(0, 1))) / view.std(axis=(0, 1))
        margins = [(0, SIDE - size) for size in truth.shape]
        noise = np.random.default_rng(0).normal(0, 4, (SIDE, SIDE, len(BANDS)))
        pixels = (np.pad(view, [*margins, (0, 0)], "reflect") + noise).clip(0, 255)
        np.save(image, np.ascontiguousarray(pixels, np.uint8))
        np.save(labels, np.pad(np.where(truth > 0, 1 + truth % CLASSES, 0), margins))
        bandwise.run(["terrain", "train", image, labels, "--patterns", "50000", "-o", model])
    return image, model


def probability_error(image: Array, tensors: dict[str, Array], found: Array, stride: int) -> float:
    """The worst, at random cells, against float64 a pattern at a time."""
    from peers.terrain_networks import exact_outputs, layers_of, patterns_of

    rows, columns = np.random.default_rng(0).integers(len(found), size=(2, CHECKED_CELLS))
    patterns = patterns_of(image, rows * stride, columns * stride).astype(np.float64)
    patterns = (patterns - tensors["centre"][:, None, None]) * tensors["scale"][:, None, None]
    outputs = exact_outputs(layers_of(tensors), patterns)
    expected = [
        np.interp(output, [-1, threshold, 1], [0, 0.5, 1])
        for output, threshold in zip(outputs.T, tensors["thresholds"], strict=True)
    ]
    return float(np.abs(found[rows, columns].T - expected).max())


def race(stride: int, track: Track) -> Outcome:
    from peers import terrain_networks as networks

    bandwise = track.bandwise
    image_path, model_path = write_inputs(bandwise)
    image, tensors = np.load(image_path), read_tensors(model_path)[0]
    arguments: Arguments = ["terrain", "classify", image_path, "--model", model_path]
    arguments += ["--stride", str(stride), "-o", bandwise.result_path]

    with networks.a_thread_for_each_tile():
        peers = {form: form.prepare(tensors, stride) for form in networks.forms(stride)}
        corner = image[: 500 * stride, : 500 * stride]
        best = min(peers, key=lambda f: min(seconds_of(partial(peers[f], corner)) for _ in "12"))
        briefly = replace(track, repeat=min(track.repeat, stride * stride))  # seconds at stride 1
        timing, winners = briefly.race(arguments, partial(peers[best], image))

    path = bandwise.scene.folder / "probabilities.npy"
    bandwise.run([*arguments, "--probabilities", path])
    error = probability_error(image, tensors, np.load(path), stride)
    checks = [
        compare_maps("share of map differing", bandwise.result(), winners + 1),
        Check("probabilities' error against float64", error, 1e-4),
    ]
    return Outcome(str(best), checks, timing)


JOBS = {"terrain-stride-1": partial(race, 1), "terrain-stride-4": partial(race, 4)}
