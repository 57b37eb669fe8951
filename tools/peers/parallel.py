"""How the peer uses every core.

One pool of threads takes blocks of rows, and calls single-threaded BLAS and Numba on each while it
is in cache. That beats giving each library its own threads, which spin while the other works.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, cast

import numba
import numpy as np
from threadpoolctl import threadpool_limits

from peers import CORES, Array

BLOCK_SAMPLES = 1 << 19

free_cores = sorted(os.sched_getaffinity(0))


def start_worker() -> None:
    """Each keeps to a core, as bandwise's do. OpenMP's limit holds for one thread only."""
    os.sched_setaffinity(0, {free_cores.pop()})
    threadpool_limits(1)


pool = ThreadPoolExecutor(CORES, initializer=start_worker)

Function = TypeVar("Function", bound=Callable[..., object])
Result = TypeVar("Result")


def compiled(function: Function, *, parallel: bool = False) -> Function:
    """Compiles with Numba, releasing the interpreter's lock."""
    options = {"nogil": True, "fastmath": True, "error_model": "numpy", "cache": True}
    return cast(Function, numba.njit(parallel=parallel, **options)(function))


def map_ranges(function: Callable[[slice], Result], count: int, step: int) -> list[Result]:
    if count <= step:
        return [function(slice(0, count))]
    return list(pool.map(function, (slice(i, i + step) for i in range(0, count, step))))


def count_pixels(cube: Array, valid: Array | None) -> int:
    return int(cube.shape[0] * cube.shape[1] if valid is None else np.count_nonzero(valid))


def spread(values: Array, cube: Array, valid: Array | None) -> Array:
    """Makes an image from a value for each valid pixel, with 0 elsewhere."""
    if valid is None:
        return values.reshape(cube.shape[:2])
    image = np.zeros(valid.shape, values.dtype)
    image[valid] = values
    return image


def map_blocks(
    function: Callable[[slice, Array], Result], cube: Array, valid: Array | None = None
) -> list[Result]:
    """Calls `function` with each block's range of pixels and its float32 matrix of pixels by bands.

    Only valid pixels are counted and given. The matrix is a view wherever BLAS can read the cube as
    it lies.
    """
    rows, columns, bands = cube.shape
    bands_are_adjacent = cube.strides[2] == cube.itemsize
    starts = np.arange(rows + 1) * columns
    if valid is not None:
        starts[1:] = np.count_nonzero(valid, axis=1).cumsum()

    def visit(block_rows: slice) -> Result:
        block = cube[block_rows]
        if bands_are_adjacent:
            matrix = block.reshape(-1, bands)
            if valid is not None:
                matrix = matrix.compress(valid[block_rows].ravel(), axis=0)
        else:
            matrix = block.transpose(2, 0, 1).reshape(bands, -1).T
            if valid is not None:
                matrix = matrix.T.compress(valid[block_rows].ravel(), axis=1).T
        pixels = slice(starts[block_rows.start], starts[block_rows.start] + len(matrix))
        return function(pixels, matrix.astype(np.float32, copy=False))

    return map_ranges(visit, rows, max(1, BLOCK_SAMPLES // (columns * bands)))
