"""Models, which live in the library's memory and in its files."""

import os
import tempfile
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from ._library import CData, FileName, call, create, encode, ffi, lib
from ._options import check_type
from ._record import Record

_Model = TypeVar("_Model", bound="StoredModel")


class StoredModel(Record):
    """It never changes, so any number of threads and contexts may share one."""

    _C_NAME: ClassVar[str]

    def __init__(self, pointer: CData, owner: object = None) -> None:
        """Without an `owner`, it owns the model itself."""
        destroy = getattr(lib, f"{self._C_NAME}_destroy")
        super().__init__(pointer if owner else ffi.gc(pointer, destroy), owner)

    @classmethod
    def _made_by(cls: type[_Model], verb: str, *arguments: CData) -> _Model:
        return cls(create(cls._C_NAME, getattr(lib, f"{cls._C_NAME}_{verb}"), *arguments))

    @classmethod
    def load(cls: type[_Model], path: FileName) -> _Model:
        """Reads a file that save() or the command wrote."""
        return cls._made_by("read", encode(path))

    @classmethod
    def _given(cls: type[_Model], model: "_Model | FileName") -> _Model:
        loaded = cls.load(model) if isinstance(model, str | os.PathLike) else model
        check_type(loaded, cls)
        return loaded

    def save(self, path: FileName) -> None:
        """Writes safetensors, which the command reads too."""
        call(getattr(lib, f"{self._C_NAME}_write"), encode(path), self._to_c())

    def _to_c(self) -> CData:
        return ffi.addressof(self._struct)

    def _to_bytes(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.save(path := Path(folder, "model"))
            return path.read_bytes()

    @classmethod
    def _from_bytes(cls: type[_Model], content: bytes) -> _Model:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "model")).write_bytes(content)
            model = cls.load(path)
        model._struct.name = ffi.NULL
        return model

    def __deepcopy__(self: _Model, _: object) -> _Model:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_bytes, (self._to_bytes(),)
