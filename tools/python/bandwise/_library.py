"""The C library, and its failures as exceptions."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from ._declarations import LIBRARY_NAME
from ._declarations import ffi as ffi

CData: TypeAlias = Any
FileName: TypeAlias = str | os.PathLike[str]

HOME = Path(__file__).absolute().parent
lib: Any = ffi.dlopen(str(HOME / "lib" / LIBRARY_NAME), ffi.RTLD_NOW | ffi.RTLD_NODELETE)
relay: Any = ffi.dlopen(str(HOME / "lib/relay.so"), ffi.RTLD_NOW | ffi.RTLD_NODELETE)


class Error(Exception):
    """Any failure of the library's. Each kind is also the built-in exception that fits it."""


class ArgumentError(Error, ValueError):
    """An option is wrong whatever the data."""


class FileError(Error, OSError):
    """The system refused to open, read or write a file."""


class FormatError(Error, ValueError):
    """A file is damaged, or not of a kind that bandwise reads."""


class DataError(Error, ValueError):
    """The inputs are well formed, but don't fit the job or each other."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory ran out."""


class DeviceError(Error, RuntimeError):
    """There is no such device, or its driver failed."""


_EXCEPTIONS = {
    lib.BW_ERROR_ARGUMENT: ArgumentError,
    lib.BW_ERROR_FILE: FileError,
    lib.BW_ERROR_FORMAT: FormatError,
    lib.BW_ERROR_DATA: DataError,
    lib.BW_ERROR_MEMORY: OutOfMemoryError,
    lib.BW_ERROR_DEVICE: DeviceError,
}


def decode(value: CData) -> str:
    return os.fsdecode(ffi.string(value))


def encode(value: FileName) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ArgumentError(f"{value!r} holds a null character")
    return encoded


def text(value: FileName) -> CData:
    return ffi.new("char[]", encode(value))


def failure(status: int, error: CData) -> Error:
    return _EXCEPTIONS.get(status, Error)(ffi.string(error.message).decode(errors="replace"))


def call(function: Callable[..., int], *arguments: CData) -> None:
    """Calls a function whose last parameter is a bw_error. cffi releases the GIL meanwhile."""
    error = ffi.new("bw_error *")
    if status := function(*arguments, error):
        raise failure(status, error)


def create(name: str, function: Callable[..., int], *arguments: CData) -> CData:
    """Calls a function that ends in `name **, bw_error *`. The caller destroys the result."""
    made = ffi.new(f"{name} **")
    call(function, *arguments, made)
    return made[0]


def produce(name: str, function: Callable[..., int], *arguments: CData) -> CData:
    """Calls a function that ends in `name *, bw_error *`. The result is released when unused."""
    result = ffi.new(f"{name} *")
    call(function, *arguments, result)
    return own(name, result)


def own(name: str, result: CData) -> CData:
    return ffi.gc(result, getattr(lib, f"{name}_release"))
