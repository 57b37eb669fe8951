"""Dense terrain classification against the faster of PyTorch and ONNX Runtime."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from peers import Array
from peers.command import Arguments, Bandwise
from peers.model import read_tensors
from peers.race import Track, seconds_of
from peers.results import Check, Outcome, compare_maps
from peers.scene import SOURCE, make_labels

SHAPE, CLASSES = (2000, 2000), 6
BANDS = [49, 26, 16]  # of Indian Pines: near infrared, red and green
CHECKED_CELLS = 20_000


def write_inputs(bandwise: Bandwise, shape: tuple[int, int], classes: int) -> tuple[Path, Path]:
    """Indian Pines in bytes, repeated under noise, and a model that was trained on it."""
    folder = bandwise.scene.folder
    names = "npy", "training.npy", "labels.npy", "model"
    image, training, labels, model = (folder / f"overhead.{name}" for name in names)
    if not model.exists():
        view = np.load(SOURCE / "cube.npy")[:, :, BANDS]
        view = 128 + 40 * (view - view.mean(axis=(0, 1))) / view.std(axis=(0, 1))
        margins = [(0, max(side - len(view), 0)) for side in shape]
        pixels = np.pad(view.astype(np.float32), [*margins, (0, 0)], "reflect")
        pixels += 4 * np.random.default_rng(0).standard_normal(pixels.shape, np.float32)
        pixels = np.ascontiguousarray(pixels.clip(0, 255), np.uint8)
        np.save(image, pixels[: shape[0], : shape[1]])
        np.save(training, pixels[: len(view), : len(view)])
        np.save(labels, np.maximum(*make_labels(classes)))
        bandwise.run(["terrain", "train", training, labels, "--patterns", "10000", "-o", model])
    return image, model


def map_arguments(bandwise: Bandwise, image: Path, model: Path, stride: int) -> Arguments:
    options: Arguments = ["--model", model, "--stride", str(stride), "-o", bandwise.result_path]
    return ["terrain", "classify", image, *options]


def probability_error(image: Array, tensors: dict[str, Array], found: Array, stride: int) -> float:
    """The worst, at random cells, against float64 a pattern at a time."""
    from peers.terrain_networks import exact_outputs, layers_of, patterns_of

    count = min(CHECKED_CELLS, found[:, :, 0].size // 10)
    rows, columns = np.random.default_rng(0).integers(found.shape[:2], size=(count, 2)).T
    patterns = patterns_of(image, rows * stride, columns * stride).astype(np.float64)
    patterns = (patterns - tensors["centre"][:, None, None]) * tensors["scale"][:, None, None]
    outputs = exact_outputs(layers_of(tensors), patterns)
    expected = [
        np.interp(output, [-1, threshold, 1], [0, 0.5, 1])
        for output, threshold in zip(outputs.T, tensors["thresholds"], strict=True)
    ]
    return float(np.abs(found[rows, columns].T - expected).max())


def race(
    stride: int, track: Track, shape: tuple[int, int] = SHAPE, classes: int = CLASSES
) -> Outcome:
    from peers import terrain_networks as networks

    bandwise = track.bandwise
    image_path, model_path = write_inputs(bandwise, shape, classes)
    image, tensors = np.load(image_path), read_tensors(model_path)[0]
    arguments = map_arguments(bandwise, image_path, model_path, stride)

    with networks.a_thread_for_each_tile():
        peers = {form: form.prepare(tensors, stride) for form in networks.forms(stride)}
        corner = image[: 500 * stride, : 500 * stride]
        best = min(peers, key=lambda f: min(seconds_of(partial(peers[f], corner)) for _ in "12"))
        briefly = replace(track, repeat=min(track.repeat, stride * stride))  # seconds at stride 1
        timing, winners = briefly.race(arguments, partial(peers[best], image))

    path = bandwise.scene.folder / "probabilities.npy"
    bandwise.run([*arguments, "--probabilities", path])
    error = probability_error(image, tensors, np.load(path), stride)
    labels = np.unique(np.maximum(*make_labels(classes)))[1:]
    checks = [
        compare_maps("share of map differing", bandwise.result(), labels[winners]),
        Check("probabilities' error against float64", error, 1e-4),
    ]
    return Outcome(str(best), checks, timing)


JOBS = {"terrain-stride-1": partial(race, 1), "terrain-stride-4": partial(race, 4)}
