"""Python values into the library's structs, by the types that the headers give their fields."""

import difflib
import operator
from collections.abc import Collection, Iterable, Mapping
from functools import cache, lru_cache
from itertools import takewhile
from typing import Any

import numpy as np

from ._library import ArgumentError, CData, ffi, lib, text


@cache
def enum_values(enum: CData) -> dict[str, int]:
    """By the names that Python uses: BW_FILTER_KNN is "knn"."""
    words = zip(*(name.split("_") for name in enum.relements), strict=False)
    shared = takewhile(lambda column: len(set(column)) == 1, words)
    prefix = sum(len(column[0]) + 1 for column in shared)
    return {
        name[prefix:].lower(): value
        for name, value in sorted(enum.relements.items(), key=operator.itemgetter(1))
    }


@cache
def field_types(struct: CData) -> dict[str, CData]:
    return {name: field.type for name, field in struct.fields}


def suggestion(word: object, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(str(word), list(choices), 1)
    return f"; did you mean {close[0]!r}?" if close else ""


def check_names(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise TypeError(f"there is no option {name!r}{suggestion(name, known)}")


def check_type(value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"expected a bandwise.{kind.__name__}, not {value!r:.60}")


def whole_bytes(memory: float | None) -> int | None:
    """So that 2e9 will do."""
    return int(memory) if isinstance(memory, float) else memory


class Struct:
    """A C struct, and the memory to which its fields point.

    A value of None sets nothing. An object with `_to_c()` stands for what that gives: a mapping of
    fields, or C data that lasts as long as the object.
    """

    def __init__(self, name: str, values: Mapping[str, Any], start: CData = None) -> None:
        """Options start from the library's defaults, and other structs from `start` or zeros."""
        if start is None and name.endswith("_options"):
            start = getattr(lib, name.removesuffix("options") + "defaults")()
        self.pointer = ffi.new(f"{name} *", start)
        self._kept: list[object] = [values]
        self._fill(self.pointer[0], values)

    def _fill(self, struct: CData, values: Mapping[str, Any]) -> None:
        types = field_types(ffi.typeof(struct))
        check_names(values, types)
        for name, value in values.items():
            if value is None:
                continue
            try:
                self._set(struct, name, types[name], value)
            except OverflowError:
                raise ArgumentError(f"{name} is out of range: {value!r}") from None
            except (TypeError, IndexError) as error:
                raise TypeError(f"{name} can't be {value!r}: {error}") from None
            if f"has_{name}" in types:
                setattr(struct, f"has_{name}", True)

    def _set(self, struct: CData, name: str, kind: CData, value: Any) -> None:
        if hasattr(value, "_to_c"):
            value = value._to_c()
            self._kept.append(value)
        if kind.kind == "struct" and isinstance(value, Mapping):
            self._fill(getattr(struct, name), value)
        else:
            setattr(struct, name, self._convert(name, kind, value))

    def _convert(self, name: str, kind: CData, value: Any) -> Any:
        if isinstance(value, ffi.CData):
            return value
        if kind.kind == "struct" and not isinstance(value, tuple | list):
            raise TypeError("help() gives its type")
        if kind.kind == "enum":
            return enum_value(kind, name, value)
        if kind.kind == "pointer":
            self._kept.append(memory := self._allocate(name, kind.item, value))
            return memory
        if kind.kind == "array" and len(value) != kind.length:
            raise ArgumentError(f"{name} needs {kind.length} values, not {len(value)}")
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else value

    def _allocate(self, name: str, item: CData, value: Any) -> CData:
        if item.cname == "char":
            return text(value)
        if isinstance(value, str):
            raise TypeError("it must be a list")
        values = [value] if isinstance(value, Mapping) else list(value)
        memory = ffi.new(ffi.getctype(item, "[]"), len(values))
        for index, each in enumerate(values):
            if item.kind == "struct":
                self._fill(memory[index], each._to_c() if hasattr(each, "_to_c") else each)
            elif each is not None:
                memory[index] = self._convert(name, item, each)
        return memory


@lru_cache(64)
def remembered(name: str, *fields: tuple[str, Any]) -> Struct:
    """For the options of a job that has no plan to keep them. Don't change it."""
    return Struct(name, dict(fields))


def enum_value(enum: CData, name: str, word: str) -> int:
    choices = enum_values(enum)
    if word not in choices:
        raise ArgumentError(f"{name} must be one of {', '.join(choices)}, not {word!r}")
    return choices[word]
