"""A job's kernels and buffers, kept between calls, and the results that it can fill again."""

import weakref
from collections.abc import Callable

from ._library import CData, create, lib, produce
from ._raster import Lease, View

# In `result = job(frame)` the last result is still in use while the next is made.
_KEPT_RESULTS = 2


class Plan:
    def __init__(
        self, name: str, *arguments: CData, verb: str = "create", keep: object = None
    ) -> None:
        """Calls `name`_`verb`(). `keep` is whatever must outlive the plan."""
        self.pointer = create(name, getattr(lib, f"{name}_{verb}"), *arguments)
        self._name, self._keep = name, keep
        self._results: list[tuple[CData, weakref.ref[Lease], object]] = []

    def destroy(self) -> None:
        getattr(lib, f"{self._name}_destroy")(self.pointer)

    def lease(self, name: str, function: Callable[..., int], view: View, *more: CData) -> Lease:
        """Room for the results of `view`, from `function`.

        Memory that no array shows any more is used again, since fresh pages can cost as much time
        as the job.
        """
        kind = view.array.shape, view.georeference
        for index, (_, user, made_for) in enumerate(self._results):
            if user() is None and made_for == kind:
                result = self._results.pop(index)[0]
                break
        else:
            result = produce(name, function, self.pointer, view.pointer, *more)
        lease = Lease(result)
        self._results = [(result, weakref.ref(lease), kind), *self._results][:_KEPT_RESULTS]
        return lease
