"""NumPy arrays with metadata."""

import dataclasses
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import decode, ffi, lib
from ._metadata import Description, Metadata

DTYPES = {
    kind: np.dtype(decode(lib.bw_sample_type_name(kind)))
    for kind in ffi.typeof("bw_sample_type").elements
}
SAMPLE_TYPES = {
    form: kind for kind, dtype in DTYPES.items() for form in (dtype, dtype.newbyteorder())
}


class Raster(np.ndarray[tuple[int, ...], np.dtype[Any]]):
    """A NumPy array of rows x columns [x bands] that also has `metadata`, which jobs honour.

    `Raster(array, wavelengths=...)` makes one that shares the array's memory. Metadata survives
    copy(), pickling and indexing. Anything else, such as arithmetic, gives bare numbers.
    """

    _description: Description | None = None
    _is_plane = False  # it has no axis of bands

    def __new__(cls, array: ArrayLike, metadata: Metadata | None = None, **fields: Any) -> "Raster":
        """`fields` replace those of `metadata`, which is the array's own by default."""
        metadata = metadata or (array.metadata if isinstance(array, Raster) else Metadata())
        metadata = dataclasses.replace(metadata, **fields)
        samples = as_samples(array)
        is_plane = samples.ndim < 3 and _band_count(metadata) in (None, 1)
        bands = 1 if is_plane else samples.shape[-1]
        return described(samples, Description.of(metadata, bands), is_plane)

    @property
    def metadata(self) -> Metadata:
        return self._description.metadata if self._description else Metadata()

    def to_values(self) -> NDArray[np.floating[Any]]:
        """A copy as floats, with gains and offsets applied and NaN for no-data."""
        known, stored = self.metadata, np.asarray(self)
        values = stored.astype(np.result_type(stored.dtype, np.float32))
        if known.no_data is not None:
            values[stored == known.no_data] = np.nan
        values *= known.gains or 1
        values += known.offsets or 0
        return values

    def __getitem__(self, key: Any) -> Any:
        part = np.asarray(self)[key]
        description = self._description
        if description is None or not isinstance(part, np.ndarray) or part.ndim == 0:
            return part
        of_pixels, of_bands = _split_key(key, self.ndim, self._is_plane)
        if of_bands is None:
            return part
        if description.georeference and not all(map(_is_everything, of_pixels)):
            description = description.of_some_pixels
        if _is_everything(of_bands):
            return described(part, description, self._is_plane)
        bands = np.arange(self.shape[-1])[of_bands]
        return described(part, description.of_bands(bands.ravel().tolist()), bands.ndim == 0)

    def __array_wrap__(self, array: Any, *_: Any) -> Any:
        return np.asarray(array) if array.ndim else array[()]

    def copy(self, order: Any = "C") -> "Raster":
        description = self._description and Description.of(self.metadata, self._bands)
        return described(np.asarray(self).copy(order), description, self._is_plane)

    @property
    def _no_data(self) -> float | None:
        """Quicker than by `metadata`, which converts a whole legend."""
        known = self._description.raster.metadata if self._description else None
        return known.no_data if known is not None and known.has_no_data else None

    @property
    def _bands(self) -> int:
        return 1 if self._is_plane else self.shape[-1]

    def __copy__(self) -> "Raster":
        return self.copy("K")

    def __deepcopy__(self, _: object) -> "Raster":
        return self.copy("K")

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return Raster, (np.asarray(self), self.metadata)


def _band_count(known: Metadata) -> int | None:
    lists = known.wavelengths, known.gains, known.offsets, known.bad_bands, known.band_names
    return next((len(each) for each in lists if each is not None), None)


def _is_everything(index: object) -> bool:
    return index is Ellipsis or (isinstance(index, slice) and index == slice(None))


def _split_key(key: Any, axes: int, is_plane: bool) -> tuple[tuple[Any, ...], Any]:
    """An index's parts for pixels and for bands. The latter is None if they are entangled."""
    parts = key if isinstance(key, tuple) else (key,)
    if any(part is None for part in parts):
        return parts, None
    if is_plane:
        return parts, Ellipsis
    if parts and parts[-1] is Ellipsis:  # it may stand for no axis at all
        parts = parts[:-1]
    widths = [np.ndim(part) if np.asarray(part).dtype == bool else 1 for part in parts]
    if sum(widths) < axes and not any(part is Ellipsis for part in parts):
        return parts, Ellipsis
    *of_pixels, of_bands = parts
    is_alone = all(part is Ellipsis or isinstance(part, slice) for part in of_pixels)
    is_simple = np.ndim(of_bands) == 0 or (np.ndim(of_bands) == 1 and is_alone)
    return tuple(of_pixels), of_bands if is_simple else None


def described(array: NDArray[Any], description: Description | None, is_plane: bool) -> Raster:
    raster = array.view(Raster)
    raster._description, raster._is_plane = description, is_plane
    return raster


def missing(array: ArrayLike) -> NDArray[np.bool_]:
    """Where it is masked, or holds its no-data value."""
    if isinstance(array, Raster) and array._no_data is not None:
        return np.asarray(np.asarray(array) == array._no_data)
    if hasattr(array, "filled"):
        return np.ma.getmaskarray(np.asanyarray(array))
    return np.zeros(np.shape(array), bool)


def as_samples(array: ArrayLike) -> NDArray[Any]:
    """The array itself, unless the library has no such type."""
    if type(array) is not np.ndarray and hasattr(array, "filled") and np.ma.is_masked(array):
        masked: Any = array
        array = masked.astype(np.result_type(masked.dtype, np.float32)).filled(np.nan)
    samples = np.asarray(array)
    if samples.dtype in SAMPLE_TYPES:
        return samples
    if samples.dtype.kind == "b":
        return samples.view(np.uint8)
    if samples.dtype.kind in "fO" and samples.ndim:
        return samples.astype(np.float64)
    raise TypeError(f"expected an array of real numbers, not {array!r:.60}; read() reads files")
