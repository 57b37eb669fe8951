"""The library's results as read-only Python objects, with the fields that the headers declare."""

from collections.abc import Callable, Mapping
from functools import cache
from math import prod
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._library import CData, decode, ffi, lib
from ._options import enum_values, field_types, suggestion

Shapes: TypeAlias = Mapping[str, Callable[[CData], tuple[int, ...]]]
_Self = TypeVar("_Self", bound="Record")


def _pairs(model: CData) -> int:
    return int(lib.bw_model_pair_count(ffi.addressof(model)))


def _by(*counts: str) -> Callable[[CData], tuple[int, ...]]:
    return lambda struct: tuple(getattr(struct, count) for count in counts)


# What a C type can't say: the shapes of arrays, other than `things` beside a `thing_count`.
_SHAPES: Shapes = {
    "bw_accuracy.intervals": lambda s: (s.pooled.class_count,),
    "bw_autoencoder.band_indices": lambda s: (s.sizes.bands,),
    "bw_autoencoder_layer.biases": _by("outputs"),
    "bw_autoencoder_layer.weights": _by("outputs", "inputs"),
    "bw_comparison.confusion": lambda s: (s.class_count, s.class_count + 1),
    "bw_comparison.scores": _by("class_count"),
    "bw_device_list.devices": _by("count"),
    "bw_device_share.device": _by(),
    "bw_energy_rails.rails": _by("count"),
    "bw_model.band_indices": _by("band_count"),
    "bw_model.centre": _by("band_count"),
    "bw_model.class_vectors": _by("class_count"),
    "bw_model.coefficients": lambda s: (s.vector_count, s.class_count - 1),
    "bw_model.prob_a": lambda s: (_pairs(s),),
    "bw_model.prob_b": lambda s: (_pairs(s),),
    "bw_model.rho": lambda s: (_pairs(s),),
    "bw_model.scale": _by("band_count"),
    "bw_model.vectors": _by("vector_count", "band_count"),
    "bw_model.wavelengths": _by("band_count"),
    "bw_model.weights": lambda s: (_pairs(s), s.band_count),
    "bw_parameters.tunables": _by("count"),
    "bw_route.costs": _by("count"),
    "bw_scene_list.scenes": _by("count"),
    "bw_terrain_layer.biases": _by("outputs"),
    "bw_terrain_layer.weights": _by("outputs", "inputs", "side", "side"),
    "bw_terrain_model.classes": lambda s: (s.sizes.classes,),
    "bw_terrain_model.thresholds": lambda s: (s.sizes.classes,),
}
# Arrays that an enum indexes become dictionaries.
_INDEXES = {
    "bw_class_intervals.metrics": "bw_class_metric",
    "bw_class_scores.metrics": "bw_class_metric",
    "bw_evaluation.scores": "bw_filter",
    "bw_filter_trial.average_accuracy": "bw_filter",
    "bw_filter_trial.overall_accuracy": "bw_filter",
    "bw_tune_summary.verdicts": "bw_verdict",
}


@cache
def dtype_of(pointer: CData) -> np.dtype[Any]:
    number = pointer.item
    names = {"_Bool": "bool", "float": "float32"}
    return np.dtype(names.get(number.cname, number.cname.removesuffix("_t")))


def copy_array(pointer: CData, *shape: int) -> NDArray[Any]:
    dtype = dtype_of(ffi.typeof(pointer))
    return np.ndarray(shape, dtype, bytearray(ffi.buffer(pointer, dtype.itemsize * prod(shape))))


def _is_text(kind: CData) -> bool:
    return kind.kind in ("pointer", "array") and kind.item.cname == "char"


def _plain(value: Any) -> Any:
    if isinstance(value, Record):
        return value.as_dict()
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


class Record:
    """A result. Its attributes are the fields of the C struct, which dir() and repr() list.

    Enums are strings, numbers in arrays are NumPy arrays, and NULL is None.
    """

    def __init__(self, struct: CData, owner: object = None, shapes: Shapes | None = None) -> None:
        """Fields are converted when they are first used, so `owner` must keep them valid."""
        own = self.__dict__
        own["_struct"] = struct[0] if ffi.typeof(struct).kind == "pointer" else struct
        own["_owner"], own["_shapes"] = (struct, owner), shapes

    def _fields(self) -> dict[str, CData]:
        return field_types(ffi.typeof(self._struct)) if "_struct" in self.__dict__ else {}

    def _path(self, name: str) -> str:
        return f"{ffi.typeof(self._struct).cname.removeprefix('struct ')}.{name}"

    def _shape(self, name: str, kind: CData) -> tuple[int, ...] | None:
        path = self._path(name)
        if rule := (self._shapes or {}).get(path) or _SHAPES.get(path):
            return rule(self._struct)
        for count in f"{name[:-1]}_count", f"{name[:-2]}_count":
            if count in self._fields():
                return (getattr(self._struct, count),)
        return (kind.length,) if kind.kind == "array" else None

    def _is_shown(self, name: str) -> bool:
        kind = self._fields().get(name)
        return kind is not None and (
            kind.kind != "pointer" or _is_text(kind) or self._shape(name, kind) is not None
        )

    def _convert(self, value: CData, kind: CData) -> Any:
        if kind.kind == "struct":
            return Record(value, self._owner, self._shapes)
        if kind.kind == "enum":
            return next(word for word, number in enum_values(kind).items() if number == value)
        if _is_text(kind):
            return decode(value) if value else None
        return value

    def _read(self, name: str) -> Any:
        kind, value = self._fields()[name], getattr(self._struct, name)
        if kind.kind not in ("pointer", "array") or _is_text(kind):
            return self._convert(value, kind)
        if enum := _INDEXES.get(self._path(name)):
            words = enum_values(ffi.typeof(enum))
            return {
                word: self._convert(each, kind.item)
                for word, each in zip(words, value, strict=False)
            }
        shape = self._shape(name, kind) or ()
        if kind.item.kind == "primitive":
            return copy_array(value, *shape) if value else None
        if not shape:
            return self._convert(value[0], kind.item)
        return [self._convert(value[index], kind.item) for index in range(shape[0])]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if not self._is_shown(name):
            raise AttributeError(f"there is no field {name!r}{suggestion(name, self._names())}")
        value = self.__dict__[name] = self._read(name)
        if isinstance(value, np.ndarray):
            value.flags.writeable = False
        return value

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{name} is read-only")

    def _names(self) -> list[str]:
        declared = [name for name in self._fields() if self._is_shown(name)]
        return list(dict.fromkeys([*declared, *(n for n in self.__dict__ if n[0] != "_")]))

    def _values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._names()}

    def _with(self: _Self, **values: object) -> _Self:
        self.__dict__.update(values)
        return self

    def as_dict(self) -> dict[str, Any]:
        """All of it as dictionaries, lists, numbers and strings."""
        return {name: _plain(value) for name, value in self._values().items()}

    def __dir__(self) -> list[str]:
        return [*self._names(), *dir(type(self))]

    def __repr__(self) -> str:
        def brief(value: object) -> str:
            return "..." if isinstance(value, Record | list | np.ndarray) else f"{value!r:.200}"

        fields = ", ".join(f"{name}={brief(value)}" for name, value in self._values().items())
        return f"{type(self).__name__}({fields})"

    def __reduce__(self) -> tuple[Any, ...]:
        """So a pickle or a deep copy depends on no C memory."""
        return object.__new__, (type(self),), self._values()
