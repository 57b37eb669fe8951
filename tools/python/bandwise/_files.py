"""Rasters in files."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._library import (
    HOME,
    CData,
    FileName,
    call,
    create,
    encode,
    ffi,
    lib,
    own,
    produce,
    relay,
    text,
)
from ._options import Struct, check_names, whole_bytes
from ._raster import Raster
from ._record import Record
from ._result import adopt
from ._view import image

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ReadOptions(TypedDict, total=False):
    """As the command's options of the same names: see docs/formats.md and docs/labels.md."""

    map: bool  # share the file cache's memory, read-only, where the format allows
    memory: float  # bytes: jobs hold only a part at a time of a mapped file that is large for it
    role: Literal["anything", "cube", "labels"]
    stored_values: bool  # ignore a declared scale and offset
    no_data: float
    apply_alpha: bool  # drop an alpha band, and make transparent pixels no-data
    variable: str
    shape: tuple[int, int]  # of the image that a matrix of pixels and bands holds
    pixel_order: Literal["auto", "by_rows", "by_columns"]
    labels_variable: str
    unlabelled: str  # colours that are not classes, such as "9B9B9B,black", or "none"
    palette: Literal["auto", "indices", "colours"]  # which are an indexed picture's classes
    palette_name: FileName  # "helicoid", or a file with names and colours for the classes
    label_field: str
    label_layer: str


def _read_fields(options: ReadOptions) -> dict[str, Any]:
    check_names(options, ReadOptions.__annotations__)
    if options.get("map"):
        relay.bw_relay_explain_bus_errors()
    no_data = options.get("no_data")
    return {
        **options,
        "no_data": None if no_data is None else str(no_data),
        "memory": whole_bytes(options.get("memory")),
    }


def read(path: FileName, **options: "Unpack[ReadOptions]") -> Raster:
    """Reads ENVI, .npy, PNG, JPEG, CSV, MATLAB or GeoTIFF, in its own type and interleave."""
    struct = Struct("bw_read_options", _read_fields(options))
    raster = produce("bw_raster", lib.bw_raster_read, encode(path), struct.pointer)
    return adopt(raster, read_only=struct.pointer.map)


def read_label_maps(
    paths: Sequence[FileName], onto: Sequence[ArrayLike] = (), **options: "Unpack[ReadOptions]"
) -> list[Raster]:
    """Reads label maps or colour masks together, so that they number their classes alike.

    The last paths may be vector files, each of which is drawn on the grid of its entry in `onto`.
    """
    if isinstance(paths, str):
        raise TypeError("expected a list of paths; read_labels() takes one")
    struct = Struct("bw_read_options", _read_fields(options))
    names = [text(path) for path in paths]
    grids = [image(each) for each in onto]
    maps = ffi.new("bw_raster[]", len(names))
    call(
        lib.bw_label_maps_read_onto,
        *(names, len(names), [grid.pointer[0] for grid in grids], len(grids)),
        *(struct.pointer, maps, ffi.NULL),
    )
    return [adopt(own("bw_raster", ffi.new("bw_raster *", each))) for each in maps]


def read_labels(
    path: FileName, onto: ArrayLike | None = None, **options: "Unpack[ReadOptions]"
) -> Raster:
    """Reads a label map or a colour mask, or draws a vector file on the grid of `onto`."""
    return read_label_maps([path], () if onto is None else [onto], **options)[0]


def write(path: FileName, array: ArrayLike) -> None:
    """Writes .npy, .hdr, .tif, .mat, .csv, .png or .jpg, with what metadata the format holds."""
    view = image(array)
    call(lib.bw_raster_write, encode(path), view.pointer)


def convert(
    source: FileName,
    target: FileName,
    *,
    dtype: DTypeLike | None = None,
    round: bool = False,
    apply_scale: bool = False,
    interleave: Literal["bip", "bil", "bsq"] | None = None,
    **options: "Unpack[ReadOptions]",
) -> Record:
    """Copies a raster to another format. The result's `left_out` names metadata that was lost.

    `map=True`, which is what the command does, is quicker on a large file.
    """
    fields = {
        "read": _read_fields(options),
        "type": None if dtype is None else np.dtype(dtype).name,
        "round": round,
        "apply_scale": apply_scale,
        "interleave": interleave,
    }
    struct, result = Struct("bw_convert_options", fields), ffi.new("bw_conversion *")
    call(lib.bw_file_convert, encode(source), encode(target), struct.pointer, result)
    return Record(result)


@contextmanager
def outputs(inputs: Iterable[FileName] = ()) -> Iterator[CData]:
    """A bw_outputs, whose files appear together at the end or not at all."""
    files = create("bw_outputs", lib.bw_outputs_create)
    try:
        for path in inputs:
            call(lib.bw_outputs_protect, files, encode(path))
        yield files
        call(lib.bw_outputs_commit, files)
    finally:
        lib.bw_outputs_destroy(files)


class SampleFiles(NamedTuple):
    """The Indian Pines scene and a portrait. models/README.md has their origins and licences."""

    cube: Path
    labels: Path
    train: Path  # a tenth of the labels
    test: Path  # the rest
    palette: Path
    model: Path
    photo: Path


_MODELS = HOME / "share/bandwise/models"
_SCENE = _MODELS / "indian-pines"
sample = SampleFiles(
    cube=_SCENE / "cube.npy",
    labels=_SCENE / "labels.npy",
    train=_SCENE / "train.npy",
    test=_SCENE / "test.npy",
    palette=_SCENE / "classes.csv",
    model=_SCENE / "linear.safetensors",
    photo=_MODELS / "faces/astronaut.png",
)
