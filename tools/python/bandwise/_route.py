"""The cheapest route over a cost map."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._context import Context, choose
from ._files import outputs
from ._library import FileName, call, encode, ffi, lib, produce
from ._options import Struct, enum_value
from ._pictures import PictureOptions
from ._raster import Raster
from ._record import Record, copy_array
from ._result import adopt
from ._view import image, pointer_to

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Route(Record):
    cells: NDArray[np.int32]  # rows and columns, from the start to the goal
    costs: NDArray[np.float64]  # of getting to each
    cost: float
    length: float  # in cells

    def _to_struct(self) -> Struct:
        cells = [{"row": row, "column": column} for row, column in self.cells.tolist()]
        return Struct("bw_route", {**self._values(), "cells": cells})

    def save(self, path: FileName, cost_map: ArrayLike) -> None:
        """Writes .csv or .geojson, in the coordinates of the map that it was found on."""
        route, view, name = self._to_struct(), image(cost_map), encode(path)
        with outputs() as files:
            call(lib.bw_outputs_reserve, files, name, lib.bw_route_output_kind(name))
            call(lib.bw_outputs_write_route, files, name, route.pointer, view.pointer)

    def paint(
        self,
        cost_map: ArrayLike,
        over: ArrayLike | None = None,
        **options: "Unpack[PictureOptions]",
    ) -> Raster:
        """The route on its cost map, or `over` an image, as uint8 red, green and blue."""
        route, struct = self._to_struct(), Struct("bw_picture_options", options)
        costs, ground = image(cost_map), None if over is None else image(over)
        arguments = route.pointer, costs.pointer, pointer_to(ground), struct.pointer
        return adopt(produce("bw_raster", lib.bw_route_paint, *arguments))


def find_route(
    cost_map: ArrayLike,
    start: tuple[int, int],
    goal: tuple[int, int],
    *,
    context: Context | None = None,
) -> Route:
    """From one (row, column) to another. NaN, infinite and no-data cells are impassable."""
    view = image(cost_map)
    ends: Any = [(row, column) for row, column in (start, goal)]
    route = choose(context)._work(
        lambda device: produce("bw_route", lib.bw_route_find, device, view.pointer, *ends)
    )
    return Route(route)._with(cells=copy_array(ffi.cast("int32_t *", route.cells), route.count, 2))


def locate(
    raster: ArrayLike, point: tuple[float, float], coordinates: Literal["map", "lonlat"] = "map"
) -> tuple[int, int]:
    """The row and column that hold an (x, y) of the raster's system, or a (longitude, latitude)."""
    view, cell = image(raster), ffi.new("bw_cell *")
    kind = enum_value(ffi.typeof("bw_coordinates"), "coordinates", coordinates)
    first, second = point
    call(lib.bw_raster_locate, view.pointer, kind, [first, second], cell)
    return cell.row, cell.column
