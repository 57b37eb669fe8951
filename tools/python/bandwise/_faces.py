"""Faces in photographs."""

from typing import Any, Literal, NamedTuple

from numpy.typing import ArrayLike

from ._context import Context, choose
from ._library import CData, FileName, call, encode, ffi, lib, produce
from ._options import Struct, check_type
from ._plan import Plan
from ._raster import Raster
from ._record import Record
from ._result import adopt
from ._view import image


class Face(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    windows: int  # that it is the mean of: the more, the surer


class Cascade(Record):
    """One of OpenCV's LBP cascades, from the XML that opencv_traincascade writes."""

    def __init__(self, path: FileName) -> None:
        super().__init__(produce("bw_cascade", lib.bw_cascade_read, encode(path)))

    def _to_c(self) -> CData:
        return ffi.addressof(self._struct)

    def __reduce__(self) -> tuple[Any, ...]:
        return Cascade, (self.name,)


def detect_faces(
    photo: ArrayLike,
    cascade: Cascade | None = None,
    *,
    scan: Literal["opencv", "epiphany"] = "opencv",
    scale: float | None = None,
    min_neighbours: int | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    context: Context | None = None,
) -> list[Face]:
    """Boxes in a grey or RGB image of uint8 or uint16. The usual cascade finds frontal faces."""
    view, context = image(photo), choose(context)
    if cascade is not None:
        check_type(cascade, Cascade)
    options = {
        "scan": scan,
        "scale": scale,
        "min_neighbours": min_neighbours,
        "min_size": min_size,
        "max_size": max_size,
    }

    def make(device: CData) -> Plan:
        struct = Struct("bw_face_options", options)
        sought = ffi.NULL if cascade is None else cascade._to_c()
        return Plan("bw_face_detector", device, sought, struct.pointer)

    def work(_: CData) -> list[Face]:
        found = ffi.new("bw_face_list *")
        plan = context._plan(("faces", cascade, *options.values()), make)
        call(lib.bw_face_detector_run, plan.pointer, view.pointer, found)
        boxes = (found.faces[index] for index in range(found.count))
        return [Face(box.x, box.y, box.width, box.height, box.windows) for box in boxes]

    return context._work(work)


def draw_faces(photo: ArrayLike, faces: list[Face]) -> Raster:
    """The image with the boxes on it, as uint8 red, green and blue."""
    view = image(photo)
    boxes = Struct("bw_face_list", {"faces": [f._asdict() for f in faces], "count": len(faces)})
    return adopt(produce("bw_raster", lib.bw_faces_draw, view.pointer, boxes.pointer[0]))
