"""The peer's first principal component: NumPy on OpenBLAS."""

import numpy as np
import scipy.linalg

from peers import Array
from peers.parallel import count_pixels, map_blocks, spread


def moments(matrix: Array) -> tuple[Array, Array]:
    """NumPy turns a matrix's product with its own transpose into BLAS's syrk."""
    return np.ones(len(matrix), np.float32) @ matrix, matrix.T @ matrix


def first_scores(cube: Array, valid: Array | None, left_out: Array | None = None) -> Array:
    """Returns every valid pixel's score, from a fit to all but those that `left_out` marks."""
    count, bands = count_pixels(cube, valid), cube.shape[2]
    scores = np.empty(count, np.float32)
    blocks = map_blocks(lambda _, matrix: moments(matrix), cube, valid)
    if left_out is not None:
        sums, products = moments(cube[spread(left_out, cube, valid)].astype(np.float32))
        blocks.append((-sums, -products))
        count -= int(left_out.sum())

    mean, scatter = np.zeros(bands), np.zeros((bands, bands))
    for sums, products in blocks:
        mean += sums
        scatter += products
    mean /= count
    scatter -= count * np.outer(mean, mean)
    loading = scipy.linalg.eigh(scatter, subset_by_index=(bands - 1, bands - 1))[1][:, 0]
    loading = (loading * np.sign(loading[np.abs(loading).argmax()])).astype(np.float32)

    map_blocks(lambda pixels, matrix: np.matmul(matrix, loading, out=scores[pixels]), cube, valid)
    scores -= np.float32(mean @ loading)
    return scores


def guide(cube: Array, valid: Array | None) -> Array:
    """Returns the KNN filter's guide: the scores scaled to 0..1, ignoring outliers."""
    scores = usual = first_scores(cube, valid)
    low, high = np.percentile(scores, (1, 99))
    outliers = (scores < 2 * low - high) | (scores > 2 * high - low)
    if high > low and outliers.any():
        scores = first_scores(cube, valid, outliers)
        usual = scores[~outliers]
    scaled: Array = (scores - usual.min()) / (np.ptp(usual) or 1)
    return scaled.clip(0, 1)
