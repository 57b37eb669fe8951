"""What is known about a raster's samples, in Python and as the library takes it."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ._library import CData, DataError, decode, ffi
from ._options import Struct
from ._record import Record

_NUMBERS_BY_BAND = ("gains", "offsets", "bad_bands", "wavelengths")
_BY_BAND = (*_NUMBERS_BY_BAND, "band_names")


class Class(NamedTuple):
    """What a label stands for."""

    label: int
    name: str | None = None
    colour: tuple[int, ...] | None = None  # red, green and blue, 0 to 255


class Georeference(NamedTuple):
    """Where a raster lies on the ground."""

    transform: tuple[float, ...] | None = None  # six numbers, in GDAL's order
    coordinate_system: str | None = None  # well-known text
    map_info: str | None = None  # as in an ENVI header
    projection_info: str | None = None


@dataclass(frozen=True)
class Metadata:
    """A value is stored * gain + offset. Each of the first five has an entry for every band."""

    wavelengths: Sequence[float] | None = None  # nanometres
    gains: Sequence[float] | None = None
    offsets: Sequence[float] | None = None
    bad_bands: Sequence[bool] | None = None  # jobs leave these out
    band_names: Sequence[str] | None = None
    no_data: float | None = None  # a stored value; NaN and infinity are no-data in any case
    classes: Sequence[Class] = ()  # the legend of a label map
    georeference: Georeference | None = None
    preprocessing: str | None = None  # what bandwise has done to a cube
    palette_only: bool = False  # the legend is just a picture's palette
    has_alpha: bool = False  # the file calls its last band alpha


def _tuple(values: Any) -> tuple[Any, ...] | None:
    if values is None:
        return None
    return tuple(values.tolist() if isinstance(values, np.ndarray) else values)


def read_classes(entries: Sequence[Record]) -> tuple[Class, ...]:
    return tuple(
        Class(each.label, each.name, _tuple(each.colour) if each.has_colour else None)
        for each in entries
    )


class Description:
    """Metadata as a C raster, which a job's view of an array starts from."""

    def __init__(self, raster: CData, owner: object) -> None:
        self.raster, self._owner = raster, owner

    @classmethod
    def of(cls, metadata: Metadata, bands: int, name: str | None = None) -> "Description":
        fields = dict(vars(metadata))
        for field in _BY_BAND:
            if fields[field] is not None and len(fields[field]) != bands:
                raise DataError(f"there are {len(fields[field])} {field} for {bands} bands")
        legend = sorted((Class(*each) for each in metadata.classes), key=lambda each: each.label)
        fields["classes"] = [each._asdict() for each in legend] or None
        fields["class_count"] = len(legend)
        fields["georeference"] = metadata.georeference and metadata.georeference._asdict()
        struct = Struct("bw_raster", {"metadata": fields, "bands": bands, "name": name})
        return cls(struct.pointer[0], struct)

    @cached_property
    def metadata(self) -> Metadata:
        shapes = {f"bw_metadata.{name}": lambda _: (self.raster.bands,) for name in _BY_BAND}
        known = Record(self.raster.metadata, shapes=shapes)
        by_band: dict[str, Any] = {
            name: _tuple(getattr(known, name)) if getattr(self.raster.metadata, name) else None
            for name in _BY_BAND
        }
        return Metadata(
            **by_band,
            no_data=known.no_data if known.has_no_data else None,
            classes=read_classes(known.classes),
            georeference=self.georeference,
            preprocessing=known.preprocessing,
            palette_only=known.palette_only,
            has_alpha=known.has_alpha,
        )

    @cached_property
    def georeference(self) -> Georeference | None:
        place = self.raster.metadata.georeference
        texts = place.coordinate_system, place.map_info, place.projection_info
        found = Georeference(
            tuple(place.transform) if place.has_transform else None,
            *(decode(text) if text else None for text in texts),
        )
        return found if any(found) else None

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Equal for rasters whose metadata makes the same plan."""
        known, bands = self.raster.metadata, self.raster.bands
        arrays = (getattr(known, name) for name in _NUMBERS_BY_BAND)
        names = known.band_names
        return (
            known.has_no_data and known.no_data.hex(),
            ffi.string(known.preprocessing) if known.preprocessing else None,
            *(ffi.buffer(each[0:bands])[:] if each else None for each in arrays),
            tuple([ffi.string(each) if each else None for each in names[0:bands]])
            if names
            else None,
        )

    @cached_property
    def of_some_pixels(self) -> "Description":
        """For a part of the raster, which has no known place on the ground."""
        part = ffi.new("bw_raster *", self.raster)
        part.metadata.georeference = ffi.new("bw_georeference *")[0]
        return Description(part[0], (part, self._owner))

    def of_bands(self, bands: Sequence[int]) -> "Description":
        chosen: dict[str, Any] = {
            name: [values[band] for band in bands]
            for name in _BY_BAND
            if (values := getattr(self.metadata, name))
        }
        chosen["has_alpha"] = self.metadata.has_alpha and self.raster.bands - 1 in bands[-1:]
        return self.of(dataclasses.replace(self.metadata, **chosen), len(bands))
