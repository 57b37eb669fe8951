"""Both chains by their definitions: float64, the whole image at once, and no regard for speed."""

import numpy as np
import scipy.ndimage
import scipy.spatial
import scipy.special

from peers import Array
from peers.model import LinearModel

PIXELS_PER_STEP = 8192

# Neighbours fetched beyond the last one, among which equal distances are settled by index.
SPARE_NEIGHBOURS = 16


def couple(pairwise: Array, classes: int) -> Array:
    """LIBSVM's iteration with its stop test, which an exact solve would not match."""
    first, second = np.triu_indices(classes, 1)
    wins = np.zeros((len(pairwise), classes, classes))
    wins[:, first, second] = pairwise
    wins[:, second, first] = 1 - pairwise
    system = -wins * wins.transpose(0, 2, 1)
    system[:, range(classes), range(classes)] = (wins**2).sum(axis=1)

    def residuals(matrices: Array, estimates: Array) -> Array:
        products = np.einsum("nij,nj->ni", matrices, estimates)
        return np.asarray((estimates * products).sum(axis=1, keepdims=True) - products)

    result = np.full((len(pairwise), classes), 1 / classes)
    for _ in range(max(100, classes)):
        active = np.abs(residuals(system, result)).max(axis=1) >= 0.005 / classes
        if not active.any():
            break
        matrices, estimates = system[active], result[active]
        for i in range(classes):
            estimates[:, i] += residuals(matrices, estimates)[:, i] / matrices[:, i, i]
            estimates /= estimates.sum(axis=1, keepdims=True)
        result[active] = estimates
    return result


def probabilities(spectra: Array, model: LinearModel) -> Array:
    """Returns pixels by classes, in ascending label order."""
    decisions = spectra @ model.weights.T - model.rho
    pairwise = scipy.special.expit(-(model.slopes * decisions + model.offsets))
    pairwise = pairwise.clip(1e-7, 1 - 1e-7)
    if len(model.labels) == 2:
        result = np.hstack([pairwise, 1 - pairwise])
    else:
        steps = np.split(pairwise, range(PIXELS_PER_STEP, len(pairwise), PIXELS_PER_STEP))
        result = np.vstack([couple(step, len(model.labels)) for step in steps])
    return result[:, model.labels.argsort()]


def first_scores(spectra: Array, fitted: Array) -> Array:
    loading = np.linalg.eigh(np.atleast_2d(np.cov(fitted, rowvar=False)))[1][:, -1]
    loading *= np.sign(loading[np.abs(loading).argmax()])
    return np.asarray(spectra @ loading - fitted.mean(axis=0) @ loading)


def guide(spectra: Array) -> Array:
    scores = first_scores(spectra, spectra)
    low, high = np.percentile(scores, (1, 99))
    usual = (np.abs(scores - (low + high) / 2) <= 1.5 * (high - low)) | (high == low)
    if not usual.all():
        scores = first_scores(spectra, spectra[usual])
    return np.asarray((scores - scores[usual].min()) / (np.ptp(scores[usual]) or 1)).clip(0, 1)


def knn_filter(image: Array, guide_values: Array, count: int, spatial_weight: float) -> Array:
    """Takes and returns rows by columns by classes."""
    rows, columns, classes = image.shape
    pixels = rows * columns
    weight = spatial_weight / max(min(max(rows, columns), 1024) - 1, 1)
    row, column = np.divmod(np.arange(pixels), columns)
    points = np.column_stack([guide_values, weight * row, weight * column])
    tree = scipy.spatial.KDTree(points)
    flat_image = image.reshape(pixels, classes)
    result = np.empty_like(flat_image)
    for start in range(0, pixels, PIXELS_PER_STEP):
        own = np.arange(start, min(start + PIXELS_PER_STEP, pixels))
        near = tree.query(points[own], k=min(count + SPARE_NEIGHBOURS, pixels), workers=-1)[1]
        near = near.reshape(len(own), -1)
        in_image = (row[near] - row[own, None]) ** 2 + (column[near] - column[own, None]) ** 2
        distances = (guide_values[near] - guide_values[own, None]) ** 2 + weight**2 * in_image
        nearest = np.take_along_axis(near, np.lexsort((near, distances))[:, :count], axis=1)
        result[own] = flat_image[nearest].mean(axis=1)
    return result.reshape(image.shape)


def gaussian_filter(image: Array) -> Array:
    """The default mask: 7 by 7, a sigma of 1.5, and edge pixels repeated."""
    return np.asarray(
        scipy.ndimage.gaussian_filter(image, 1.5, mode="nearest", radius=3, axes=(0, 1))
    )
