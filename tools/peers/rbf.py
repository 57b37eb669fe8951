"""Prediction with an RBF model that LIBSVM trained, against BLAS with Numba and against LIBSVM."""

import ctypes
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from libsvm import svm as libsvm
from libsvm import svmutil

from peers import Array
from peers.model import SupportVectors, read_support_vectors
from peers.parallel import count_pixels, map_blocks, map_ranges, spread
from peers.race import Track
from peers.results import Outcome, compare_maps
from peers.scene import Scene
from peers.svm import finish
from peers.verify import check_probabilities

COST = 100
# Of pixels squared times bands, so that LIBSVM trains in a second or so.
MOST_TRAINING_WORK = 6e7
# Kernel values for so many pixels stay in the second-level cache.
RUN_PIXELS = 512
# Beyond them, a product for each class beats one that is mostly of zeros.
MOST_DENSE_CLASSES = 9
# LIBSVM takes seconds for a whole scene, and the same time for every pixel.
LIBSVM_PIXELS = 10_000


def train_libsvm(scene: Scene) -> Path:
    path = scene.folder / "rbf.libsvm"
    if path.exists():
        return path
    spectra, labels = scene.training_pixels()
    step = int(np.ceil(len(labels) * (scene.settings.bands / MOST_TRAINING_WORK) ** 0.5))
    spectra, labels = spectra[::step], labels[::step]
    gamma = 1 / spectra.var(axis=0).sum()
    model = svmutil.svm_train(labels.tolist(), spectra.tolist(), f"-q -b 1 -c {COST} -g {gamma}")
    svmutil.svm_save_model(str(path), model)
    return path


def pair_sums(model: SupportVectors) -> Callable[[Array], Array]:
    """From kernel values to each pair's sum, times its slope."""
    classes = len(model.labels)
    if classes <= MOST_DENSE_CLASSES:
        mixture = (model.slopes[:, None] * model.pair_coefficients()).astype(np.float32)
        return partial(np.matmul, mixture)
    first, second = np.triu_indices(classes, 1)
    slopes = np.zeros((classes, classes - 1))
    slopes[first, second - 1] = slopes[second, first] = model.slopes
    weights = (model.coefficients * slopes[model.owners]).T.astype(np.float32)
    members = [slice(*ends) for ends in pairwise(model.owners.searchsorted(range(classes + 1)))]

    def by_class(values: Array) -> Array:
        parts = np.empty((classes, classes - 1, values.shape[1]), np.float32)
        for own, part in zip(members, parts, strict=True):
            np.matmul(weights[:, own], values[own], out=part)
        return np.asarray(parts[first, second - 1] + parts[second, first])

    return by_class


def classify(cube: Array, model: SupportVectors, valid: Array | None) -> Array:
    """One product gives the exponents: a pixel gains a 1 and its squared length as two bands."""
    bands = cube.shape[2]
    centre = model.vectors.mean(axis=0)
    vectors = model.vectors - centre
    squares = (vectors**2).sum(axis=1)
    columns = np.column_stack([2 * vectors, -squares, -np.ones_like(squares)])
    rows = (model.gamma * columns).astype(np.float32)
    mix = pair_sums(model)
    biases = (model.offsets - model.slopes * model.rho)[:, None].astype(np.float32)
    result = np.empty((len(model.labels), count_pixels(cube, valid)), np.float32)

    def classify_block(pixels: slice, matrix: Array) -> None:
        extended = np.ones((len(matrix), bands + 2), np.float32)
        centred = np.subtract(matrix, centre.astype(np.float32), out=extended[:, :bands])
        extended[:, -1] = np.einsum("ij,ij->i", centred, centred)
        exponents = np.empty((len(biases), len(matrix)), np.float32)
        for start in range(0, len(matrix), RUN_PIXELS):
            values = rows @ extended[start : start + RUN_PIXELS].T
            exponents[:, start : start + RUN_PIXELS] = mix(np.exp(values, out=values))
        exponents += biases
        finish(exponents, result[:, pixels])

    map_blocks(classify_block, cube, valid)
    return spread(model.labels[result.argmax(axis=0)], cube, valid)


def against_blas(track: Track) -> Outcome:
    bandwise, scene = track.bandwise, track.bandwise.scene
    path = train_libsvm(scene)
    model = read_support_vectors(path, scene.settings.bands)
    timing, labels = track.race(
        bandwise.classify_arguments(path, "none"),
        lambda: classify(scene.cube, model, scene.find_valid()),
    )
    check = compare_maps("share of map differing", bandwise.result(), labels)
    return Outcome(f"NumPy on OpenBLAS and Numba, {len(model.vectors)} vectors", [check], timing)


def against_libsvm(track: Track) -> Outcome:
    """LIBSVM's C function on every core, on part of the scene that is in its format already."""
    bandwise, scene = track.bandwise, track.bandwise.scene
    path = train_libsvm(scene)
    model = svmutil.svm_load_model(str(path))
    spectra = scene.cube.astype(np.float64, order="C").reshape(-1, scene.settings.bands)
    nodes = [libsvm.gen_svm_nodearray(each.tolist())[0] for each in spectra[:LIBSVM_PIXELS]]

    def predict(part: slice) -> None:
        probabilities = (ctypes.c_double * scene.settings.classes)()
        for pixel in nodes[part]:
            libsvm.libsvm.svm_predict_probability(model, pixel, probabilities)

    timing, _ = track.race(
        bandwise.classify_arguments(path, "none"), lambda: map_ranges(predict, len(nodes), 500)
    )
    timing = replace(timing, peer_seconds=timing.peer_seconds * len(spectra) / len(nodes))
    peer = f"LIBSVM, timed on {len(nodes)} pixels and scaled to the scene"
    return Outcome(peer, check_probabilities(track, path, spectra), timing)
