"""A job's kernels and buffers, kept between calls, and the results that it can fill again."""

from collections.abc import Callable
from typing import NamedTuple

from ._library import CData, call, create, ffi, lib, produce
from ._result import Lease, Result
from ._view import View

# In `result = job(frame)` the last result is still in use while the next is made.
_KEPT_RESULTS = 2


class Job(NamedTuple):
    """The C functions of a job whose runs fill rasters."""

    run: Callable[..., int]
    allocate: Callable[..., int]
    result: str = "bw_raster"


class Plan:
    def __init__(
        self, name: str, *arguments: CData, verb: str = "create", keep: object = None
    ) -> None:
        """Calls `name`_`verb`(). `keep` is whatever must outlive the plan."""
        self.pointer = create(name, getattr(lib, f"{name}_{verb}"), *arguments)
        self._name, self._keep = name, keep
        self._results: list[tuple[Result, object]] = []

    def destroy(self) -> None:
        getattr(lib, f"{self._name}_destroy")(self.pointer)

    def run(self, job: Job, view: View) -> Lease:
        """Reuses results that no array shows, since fresh pages can cost as much as a job."""
        kind = view.layout, view.georeference
        for result, made_for in self._results:
            if made_for == kind and result.is_free():
                break
        else:
            own_memory = [ffi.NULL] if job.result == "bw_raster" else []
            struct = produce(job.result, job.allocate, self.pointer, view.pointer, *own_memory)
            result = Result(struct, table=view.is_table)
            self._results = [(result, kind), *self._results][:_KEPT_RESULTS]
        call(job.run, self.pointer, view.pointer, result.struct)
        return result.lend()
