"""The peer's SVM: BLAS for the decision values, then LIBSVM's coupling in Numba."""

import numpy as np

from peers import Array
from peers.model import LinearModel
from peers.parallel import compiled, count_pixels, map_blocks

ONE = np.float32(1)
FLOOR = np.float32(1e-7)
CACHED_VALUES = 1 << 17


@compiled
def couple(pairwise: Array, probabilities: Array) -> None:
    """Wu, Lin and Weng's second method, from pairs by pixels to classes by pixels.

    Pixels are the inner loop, so that it runs in vector lanes. One that has converged takes steps
    of zero while the others finish.
    """
    classes, pixels = probabilities.shape
    system = np.zeros((classes, classes, pixels), np.float32)
    pair = 0
    for i in range(classes):
        for j in range(i + 1, classes):
            for n in range(pixels):
                first = min(max(pairwise[pair, n], FLOOR), ONE - FLOOR)
                second = ONE - first
                system[i, i, n] += second * second
                system[j, j, n] += first * first
                system[i, j, n] = system[j, i, n] = -first * second
            pair += 1

    estimate = np.full((classes, pixels), 1 / classes, np.float32)
    products = np.empty((classes, pixels), np.float32)
    energy = np.empty(pixels, np.float32)
    active = np.empty(pixels, np.float32)
    for _ in range(max(100, classes)):
        if not measure(system, estimate, products, energy, active):
            break
        sweep(system, estimate, products, energy, active)
    for i in range(classes):
        for n in range(pixels):
            probabilities[i, n] = estimate[i, n]


@compiled
def measure(system: Array, estimate: Array, products: Array, energy: Array, active: Array) -> bool:
    """Fills the last three arguments, and tells whether any pixel needs another sweep."""
    classes, pixels = estimate.shape
    products[:] = 0
    energy[:] = 0
    active[:] = 0
    for i in range(classes):
        for j in range(classes):
            for n in range(pixels):
                products[i, n] += system[i, j, n] * estimate[j, n]
        for n in range(pixels):
            energy[n] += estimate[i, n] * products[i, n]
    tolerance = np.float32(0.005 / classes)
    for i in range(classes):
        for n in range(pixels):
            active[n] = ONE if abs(products[i, n] - energy[n]) >= tolerance else active[n]
    return bool(active.sum() > 0)


@compiled
def sweep(system: Array, estimate: Array, products: Array, energy: Array, active: Array) -> None:
    classes, pixels = estimate.shape
    step = np.empty(pixels, np.float32)
    shrink = np.empty(pixels, np.float32)
    for i in range(classes):
        for n in range(pixels):
            step[n] = active[n] * (energy[n] - products[i, n]) / system[i, i, n]
            shrink[n] = ONE / (ONE + step[n])
        for n in range(pixels):
            change = step[n] * (step[n] * system[i, i, n] + products[i, n] + products[i, n])
            energy[n] = (energy[n] + change) * shrink[n] * shrink[n]
            estimate[i, n] += step[n]
        for j in range(classes):
            for n in range(pixels):
                products[j, n] = (products[j, n] + step[n] * system[i, j, n]) * shrink[n]
                estimate[j, n] *= shrink[n]


@compiled
def couple_in_runs(pairwise: Array, probabilities: Array) -> None:
    """Short runs stay in the first-level cache, and a slow pixel holds up only its own run."""
    for start in range(0, pairwise.shape[1], 128):
        run = np.ascontiguousarray(pairwise[:, start : start + 128])
        couple(run, probabilities[:, start : start + 128])


def finish(pairwise: Array, result: Array) -> None:
    """From the exponents of the pairs' sigmoids, which it overwrites, to classes by pixels."""
    # NumPy's exp is vectorised and Numba's is not. An overflow gives the right answer, 0.
    with np.errstate(over="ignore"):
        np.exp(pairwise, out=pairwise)
    pairwise += 1
    np.reciprocal(pairwise, out=pairwise)
    if len(result) == 2:
        result[:] = pairwise[0], 1 - pairwise[0]
    else:
        couple_in_runs(pairwise, result)


def probabilities(cube: Array, model: LinearModel, valid: Array | None = None) -> Array:
    """Returns a matrix of classes by valid pixels."""
    weights, biases = model.exponents()
    result = np.empty((len(model.labels), count_pixels(cube, valid)), np.float32)
    step = 128 * max(1, CACHED_VALUES // (128 * len(weights)))

    def classify_block(pixels: slice, matrix: Array) -> None:
        for start in range(0, len(matrix), step):
            pairwise = weights @ matrix[start : start + step].T
            pairwise += biases
            finish(pairwise, result[:, pixels][:, start : start + step])

    map_blocks(classify_block, cube, valid)
    return result
