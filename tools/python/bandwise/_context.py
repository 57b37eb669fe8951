"""The context in which jobs run, and the plans that it keeps."""

import copy
import threading
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from . import _devices
from ._devices import DeviceChoice, device_text, start_drivers
from ._library import (
    ArgumentError,
    CData,
    FileName,
    OutOfMemoryError,
    call,
    create,
    encode,
    ffi,
    lib,
)
from ._options import Struct, check_type, whole_bytes
from ._plan import Job, Plan
from ._progress import Progress, Watcher
from ._record import Record
from ._result import Lease
from ._view import View

_Answer = TypeVar("_Answer")


def _forget(plans: dict[object, Plan], keep: int = 0) -> None:
    while len(plans) > keep:
        plans.pop(next(iter(plans))).destroy()


def _destroy(pointer: CData, plans: dict[object, Plan]) -> None:
    if not _devices.is_forked:
        _forget(plans)
        lib.bw_context_destroy(pointer)


class Context:
    """One or more open devices, and the plans of the latest jobs on them.

    Threads may share one, and their jobs take turns. Jobs on separate contexts run at once.
    """

    def __init__(
        self,
        device: DeviceChoice = None,
        *,
        memory: float | None = None,
        threads: int | None = None,
        variants: str | None = None,
        plans: int | None = None,
        cache_directory: FileName | None = None,
        tuning_file: FileName | None = None,
        progress: Callable[[Progress], object] | None = None,
    ) -> None:
        """
        device: an index, "cpu", "gpu", "cuda", "opencl" or part of a name; a list of those, or
            "all". By default $BANDWISE_DEVICE, else the best GPU, else the CPU.
        memory: the most bytes that a job's data may take; a larger cube is taken in parts.
        threads: the most CPU cores to use.
        variants: kernels to force, such as "svm=blas".
        plans: how many to keep; by default 8, or 1 if `memory` is given.
        progress: called between pieces of work. If it raises, the job ends with that exception.
        """
        start_drivers()
        self._arguments: dict[str, Any] = {
            "device": device_text(device),
            "memory": whole_bytes(memory),
            "threads": threads,
            "variants": variants,
            "cache_directory": cache_directory,
            "tuning_file": tuning_file,
        }
        self._capacity = (1 if memory else 8) if plans is None else plans
        if self._capacity < 1:
            raise ArgumentError(f"plans must be at least 1, not {plans}")
        self._watcher = Watcher(progress)
        given = {name: value for name, value in self._arguments.items() if value is not None}
        options = Struct(
            "bw_context_options", {**given, **self._watcher.options, "device_optional": True}
        )
        self._pointer = create("bw_context", lib.bw_context_create, options.pointer)
        self._lock = threading.RLock()
        self._is_open, self._is_busy = True, False
        self._plans: dict[object, Plan] = {}  # the latest last
        self._finalizer = weakref.finalize(self, _destroy, self._pointer, self._plans)
        self._finalizer.atexit = False  # a daemon thread may still be in a job

    def _work(self, work: Callable[[CData], _Answer]) -> _Answer:
        """Calls `work` with the C context, which is this thread's alone meanwhile."""
        if _devices.is_forked:
            start_drivers()
        with self._lock:
            if not self._is_open:
                raise ArgumentError("the context is closed")
            if self._is_busy:
                raise RuntimeError("a context can't be used from inside one of its own jobs")
            try:
                self._is_busy = True
                return work(self._pointer)
            finally:
                self._is_busy = False
                self._watcher.finish()

    def _plan(self, key: object, make: Callable[[CData], Plan]) -> Plan:
        """The plan for `key`, from within _work()."""
        plan = self._plans.pop(key, None)
        if plan is None:
            _forget(self._plans, self._capacity - 1)
            try:
                plan = make(self._pointer)
            except OutOfMemoryError:
                if not self._plans:
                    raise
                _forget(self._plans)
                plan = make(self._pointer)
        self._plans[key] = plan
        return plan

    def _run(
        self,
        job: Job,
        view: View,
        key: object,
        make: Callable[[CData], Plan],
        inspect: Callable[[CData], object] | None = None,
    ) -> Lease:
        """`inspect` gets the C plan after the run, before another thread can."""

        def work(_: CData) -> Lease:
            plan = self._plan(key, make)
            lease = plan.run(job, view)
            if inspect:
                inspect(plan.pointer)
            return lease

        return self._work(work)

    def _use_energy(self, energy: CData) -> None:
        self._work(lambda pointer: lib.bw_context_use_energy(pointer, energy))
        self._energy = energy  # which must last as long

    def forget_plans(self) -> None:
        """Frees the memory that is kept for the next call of each job."""
        self._work(lambda _: _forget(self._plans))

    @property
    def device(self) -> Record:
        """As devices() describes it; the first, if there are several."""
        return self._work(lambda pointer: copy.deepcopy(Record(lib.bw_context_device(pointer))))

    def report(self, path: FileName | None = None) -> Record:
        """What has run: `runs`, the median `seconds`, `stages` and `energy`. `path` gets JSON."""

        def work(pointer: CData) -> Record:
            report = ffi.new("bw_report *")
            lib.bw_context_report(pointer, report)
            if path is not None:
                call(lib.bw_report_write, encode(path), report)
            shapes = {"bw_energy_usage.rails": lambda _: (report.rails.count,)}
            return copy.deepcopy(Record(report, shapes=shapes))

        return self._work(work)

    def reset_report(self) -> None:
        """Forgets the runs so far, such as those of a warm-up."""
        self._work(lib.bw_context_reset_report)

    def close(self) -> None:
        """Waits for any job, and frees the device. Results and models stay valid."""

        def work(_: CData) -> None:
            self._is_open = False
            self._finalizer()

        with self._lock:
            if self._is_open:
                self._work(work)

    def __enter__(self) -> "Context":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __deepcopy__(self, _: object) -> "Context":
        """An estimator's clones share its context."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Unpickling opens a context with the same options, but for `progress`."""
        return partial(Context, **self._arguments, plans=self._capacity), ()

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in self._arguments.items() if value)
        return f"Context({', '.join(given)})"


_default: Context | None = None
_default_lock = threading.Lock()


def default_context() -> Context:
    """The one that jobs use unless they are given another. It opens at first use."""
    global _default
    with _default_lock:
        if _default is None or not _default._is_open:
            _default = Context()
        return _default


def choose(context: Context | None) -> Context:
    if context is None:
        return _default if _default and _default._is_open else default_context()
    check_type(context, Context)
    return context
