"""The library's rasters as NumPy arrays, without copying."""

import weakref
from typing import Any

import numpy as np

from ._library import CData, ffi
from ._metadata import Description
from ._raster import DTYPES, Raster, described


class Result:
    """A bw_raster, or a struct of them, which is released when nothing refers to it."""

    def __init__(self, struct: CData, *, table: bool = False, read_only: bool = False) -> None:
        """A `table`'s arrays have no axis of columns."""
        self.struct, self._is_table, self._is_read_only = struct, table, read_only
        self._parts: dict[str | None, tuple[dict[str, object], Description] | None] = {}
        self._lease: weakref.ref[Lease] | None = None

    def is_free(self) -> bool:
        return self._lease is None or self._lease() is None

    def lend(self) -> "Lease":
        self._lease = weakref.ref(lease := Lease(self))
        return lease

    def part(self, name: str | None, plane: bool) -> tuple[dict[str, object], Description] | None:
        if name not in self._parts:
            raster = self.struct[0] if name is None else getattr(self.struct, name)
            found = self._interface(raster, plane), Description(raster, self.struct)
            self._parts[name] = found if raster.data else None
        return self._parts[name]

    def _interface(self, raster: CData, plane: bool) -> dict[str, object]:
        dtype = DTYPES[raster.type]
        axes = [(raster.rows, raster.row_stride)]
        if not self._is_table:
            axes.append((raster.columns, raster.column_stride))
        if not plane:
            axes.append((raster.bands, raster.band_stride))
        return {
            "version": 3,
            "data": (int(ffi.cast("uintptr_t", raster.data)), self._is_read_only),
            "typestr": (dtype.newbyteorder() if raster.byte_swapped else dtype).str,
            "shape": tuple(extent for extent, _ in axes),
            "strides": tuple(stride * dtype.itemsize for _, stride in axes),
        }


class Lease:
    """Lives for as long as any array shows a result, which is not free until then."""

    def __init__(self, result: Result) -> None:
        self._result = result

    def array(self, name: str | None = None, *, plane: bool = False) -> Raster:
        """The raster, or the struct's field `name`. A `plane` has no axis of bands."""
        array: Raster = self.array_if_any(name, plane)
        return array

    def array_if_any(self, name: str | None, plane: bool) -> Any:
        if part := self._result.part(name, plane):
            # NumPy reads this once, and makes the lease the array's base.
            self.__array_interface__, description = part
            return described(np.asarray(self), description, plane)
        return None


def adopt(raster: CData, *, read_only: bool = False) -> Raster:
    """A raster from produce(), with no axis of bands if it has only one."""
    return Result(raster, read_only=read_only).lend().array(plane=raster.bands == 1)
