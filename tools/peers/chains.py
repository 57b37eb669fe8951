"""The peer's two chains: pykdtree and Numba for the KNN filter, OpenCV for the Gaussian."""

import cv2
import numpy as np
from pykdtree.kdtree import KDTree

from peers import Array, pca, svm
from peers.model import LinearModel
from peers.parallel import compiled, map_ranges, pool, spread
from peers.scene import MASK_SIZE, SIGMA

PIXELS_PER_TASK = 16384


@compiled
def label_by_neighbours(neighbours: Array, probabilities: Array, labels: Array, out: Array) -> None:
    totals = np.empty(len(labels), np.float32)
    for pixel in range(len(neighbours)):
        totals[:] = 0
        for neighbour in neighbours[pixel]:
            for index in range(len(labels)):
                totals[index] += probabilities[neighbour, index]
        out[pixel] = labels[totals.argmax()]


@compiled
def label_by_planes(planes: Array, labels: Array, out: Array) -> None:
    best = np.full(len(out), -1, np.float32)
    for index in range(len(labels)):
        plane, label = planes[index], labels[index]
        for pixel in range(len(out)):
            out[pixel] = label if plane[pixel] > best[pixel] else out[pixel]
            best[pixel] = max(best[pixel], plane[pixel])


def original(
    cube: Array, model: LinearModel, count: int, spatial_weight: float, valid: Array | None = None
) -> Array:
    rows, columns, _ = cube.shape
    # In units of pixels the coordinates are exact in float32.
    points = np.empty((rows, columns, 3), np.float32)
    points[..., 1] = np.arange(rows)[:, None]
    points[..., 2] = np.arange(columns)
    flat_points = points.reshape(-1, 3)
    if valid is not None:
        flat_points = flat_points.compress(valid.ravel(), axis=0)
    reach = max(min(max(rows, columns), 1024) - 1, 1)
    flat_points[:, 0] = pca.guide(cube, valid) * (reach / spatial_weight)

    # Building the tree takes one core, so the SVM runs beside it.
    tree = pool.submit(KDTree, flat_points, leafsize=24)
    probabilities = np.ascontiguousarray(svm.probabilities(cube, model, valid).T)
    result = np.empty(len(flat_points), model.labels.dtype)

    def filter_pixels(pixels: slice) -> None:
        queries = flat_points[pixels]
        neighbours = tree.result().query(queries, k=min(count, len(result)), sqr_dists=True)[1]
        neighbours = neighbours.reshape(len(queries), -1)
        label_by_neighbours(neighbours, probabilities, model.labels, result[pixels])

    map_ranges(filter_pixels, len(result), PIXELS_PER_TASK)
    return spread(result, cube, valid)


def alternative(cube: Array, model: LinearModel, valid: Array | None = None) -> Array:
    """Dividing by the mask's weight over valid pixels would not change which class wins."""
    rows, columns, _ = cube.shape
    planes = svm.probabilities(cube, model, valid)
    blurred = planes if valid is None else np.zeros((len(planes), rows * columns), np.float32)
    places = None if valid is None else np.flatnonzero(valid)

    def blur(index: int) -> None:
        if places is not None:
            blurred[index][places] = planes[index]
        plane, mask = blurred[index].reshape(rows, columns), (MASK_SIZE, MASK_SIZE)
        cv2.GaussianBlur(plane, mask, SIGMA, dst=plane, borderType=cv2.BORDER_REPLICATE)

    list((pool.map if rows * columns > PIXELS_PER_TASK else map)(blur, range(len(planes))))
    result = np.empty(rows * columns, model.labels.dtype)
    label_by_planes(blurred, model.labels, result)
    if valid is not None:
        result *= valid.ravel()
    return result.reshape(rows, columns)
