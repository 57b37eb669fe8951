"""Pictures for people."""

from typing import TYPE_CHECKING, TypedDict

from numpy.typing import ArrayLike

from ._calibrate import References
from ._library import call, ffi, lib, own
from ._options import Struct
from ._raster import Raster
from ._result import adopt
from ._view import image, pointer_to

if TYPE_CHECKING:
    from typing_extensions import Unpack


class PictureOptions(TypedDict, total=False):
    """See docs/pictures.md."""

    bands: tuple[int, int, int]  # for red, green and blue, counted from 1
    balance: bool
    references: References | None  # of a raw capture
    opacity: float  # of the map over the cube
    beside: bool
    scale: int
    legend: bool


def paint(
    cube: ArrayLike | None = None,
    map: ArrayLike | None = None,
    **options: "Unpack[PictureOptions]",
) -> Raster:
    """A cube in colour, a label map or both, as uint8 red, green and blue."""
    views = [None if each is None else image(each) for each in (cube, map)]
    struct, picture = Struct("bw_picture_options", options), ffi.new("bw_raster *")
    pointers = [pointer_to(view) for view in views]
    call(lib.bw_picture_paint, *pointers, struct.pointer, picture, ffi.NULL)
    return adopt(own("bw_raster", picture))
