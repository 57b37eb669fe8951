"""NumPy arrays as the library's rasters, without copying.

A job leaves the processor's caches cold, so that Python's next steps take ten times as long as
usual. Hence whatever can be is worked out once for each layout.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._library import CData, DataError, ffi, lib
from ._metadata import Description, Georeference
from ._raster import SAMPLE_TYPES, Raster, as_samples


class Layout:
    """The type, size and strides of a raster."""

    def __init__(
        self, dtype: np.dtype[Any], shape: tuple[int, ...], strides: tuple[int, ...], spectra: bool
    ) -> None:
        if not 1 + spectra <= len(shape) <= 3 or 0 in shape:
            wanted = "samples x bands" if spectra else "rows x columns"
            raise DataError(f"expected {wanted} or rows x columns x bands, not {shape}")
        self.is_table = len(shape) == 1 + spectra
        self.is_float = dtype.kind == "f"
        self.is_readable = all(each >= 0 and each % dtype.itemsize == 0 for each in strides)
        extents, steps = list(shape), [each // dtype.itemsize for each in strides]
        while len(extents) < 3:
            axis = 1 if self.is_table else 2
            extents.insert(axis, 1)
            steps.insert(axis, 0)
        # NumPy gives an axis of one element any stride. The library prefers a dense array's.
        inner = 1
        for axis in 2, 1, 0:
            if extents[axis] == 1:
                steps[axis] = inner
            inner = max(inner, steps[axis] * extents[axis])

        self.rows, self.columns, self.bands = extents
        self._memory = ffi.new("bw_raster *")
        self.raster = raster = self._memory[0]
        raster.type, raster.byte_swapped = SAMPLE_TYPES[dtype], not dtype.isnative
        raster.rows, raster.columns, raster.bands = extents
        raster.row_stride, raster.column_stride, raster.band_stride = steps


_layout = lru_cache(256)(Layout)


class View:
    """An array as a bw_raster. It keeps the array alive."""

    georeference: Georeference | None = None
    _description: Description | None = None

    def __init__(self, array: ArrayLike, spectra: bool) -> None:
        """Two dimensions are samples x bands if they hold `spectra`, else rows x columns."""
        samples = as_samples(array)
        layout = _layout(samples.dtype, samples.shape, samples.strides, spectra)
        flags = samples.flags
        if not (layout.is_readable and flags.aligned):
            samples = samples.copy()
            layout = _layout(samples.dtype, samples.shape, samples.strides, spectra)
        self.array, self.layout = samples, layout
        self.is_table, self.bands = layout.is_table, layout.bands
        self.pointer = ffi.new("bw_raster *", layout.raster)
        if flags.c_contiguous:
            self.pointer.data = ffi.from_buffer(samples)
        else:
            self.pointer.data = ffi.cast("void *", samples.ctypes.data)
        # A masked array copies a Raster's attributes, and keeps them when they are no longer true.
        if isinstance(array, Raster) and array._description:
            self._describe(array._description)

    def _describe(self, description: Description) -> None:
        # Two dimensions can be taken for one band or for many, if the metadata allows.
        if description.raster.bands != self.bands:
            description = Description.of(description.metadata, self.bands)
        self._description, self.georeference = description, description.georeference
        raster, known = self.pointer, description.raster
        raster.metadata, raster.name, raster.paging = known.metadata, known.name, known.paging

    def key(self) -> tuple[object, ...]:
        """Equal for rasters that make the same plan, which leaves out bands with no valid value."""
        description, usable = self._description, None
        if self.layout.is_float or (description and description.raster.metadata.has_no_data):
            bands = ffi.new("int32_t[]", self.bands)
            count = lib.bw_raster_usable_bands(self.pointer, bands)
            usable = None if count == self.bands else tuple(bands[0:count])
        return self.layout, description and description.key, usable

    def _to_c(self) -> CData:
        return self.pointer


def spectra(array: ArrayLike) -> View:
    return View(array, True)


def image(array: ArrayLike) -> View:
    return View(array, False)


@lru_cache(256)
def _dense_image(dtype: np.dtype[Any], shape: tuple[int, ...]) -> Layout | None:
    if len(shape) != 2 or dtype not in SAMPLE_TYPES:
        return None
    return Layout(dtype, shape, (shape[1] * dtype.itemsize, dtype.itemsize), False)


def bare_image(array: ArrayLike) -> CData | None:
    """Quicker than image(), for a plain and dense matrix only. Keep the array alive."""
    if type(array) is not np.ndarray or not array.flags.carray:
        return None
    if not (layout := _dense_image(array.dtype, array.shape)):
        return None
    pointer = ffi.new("bw_raster *", layout.raster)
    pointer.data = ffi.from_buffer(array)
    return pointer


def pointer_to(view: View | None) -> CData:
    return view.pointer if view else ffi.NULL
