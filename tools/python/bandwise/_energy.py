"""The energy that a piece of code uses."""

import copy
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ._context import Context
from ._library import CData, FileName, call, create, encode, ffi, lib
from ._options import Struct
from ._record import Record


class Usage(Record):
    """A number that wasn't measured is NaN, and `reason` then says why."""

    seconds: float
    state: str  # "measured", "too_short" or "not_measured"
    reason: str | None
    joules: float
    joules_above_idle: float
    mean_watts: float
    peak_watts: float
    covers: str | None  # the rails in the total
    rails: dict[str, Record]  # the same figures for each

    def __str__(self) -> str:
        if self.state != "measured":
            return f"{self.seconds:.3g} s, energy not measured: {self.reason}"
        return f"{self.seconds:.3g} s, {self.joules:.3g} J of {self.covers}"


class Energy:
    """A context manager that reads the machine's sensors, which see other programs too.

    `idle` first waits while they see the idle machine, for `joules_above_idle`: True for as long
    as they need, or a number of seconds. With a `context`, `report` afterwards divides the energy
    among its jobs' stages. The other options are in docs/energy.md.
    """

    report: Record | None = None

    def __init__(
        self,
        *,
        idle: bool | float = False,
        context: Context | None = None,
        interval: float | None = None,
        meter_log: FileName | None = None,
        meter_column: str | None = None,
        sysfs_root: FileName | None = None,
        nvml: FileName | None = None,
    ) -> None:
        options = {
            "interval": interval,
            "meter_log": meter_log,
            "meter_column": meter_column,
            "sysfs_root": sysfs_root,
            "nvml": nvml,
        }
        self._options = Struct("bw_energy_options", options)
        self._idle, self._context = idle, context
        # A context's jobs use the same bw_energy, which is for one thread at a time.
        self._lock = context._lock if context else threading.RLock()
        self._pointer: CData = None
        self._start = 0.0
        self._end: float | None = None

    def __enter__(self) -> "Energy":
        if self._pointer is not None:
            raise RuntimeError("an Energy measures once: make another")
        made = create("bw_energy", lib.bw_energy_start, self._options.pointer)
        self._pointer = energy = ffi.gc(made, lib.bw_energy_destroy)
        if self._idle:
            lib.bw_energy_measure_idle(energy, 0 if self._idle is True else self._idle)
        if self._context:
            self._context._use_energy(energy)
        self._start = lib.bw_energy_now(energy)
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._end = lib.bw_energy_now(self._pointer)
            lib.bw_energy_stop(self._pointer)
            if self._context and self._context._is_open:
                self.report = self._context.report()
                self._context._use_energy(ffi.NULL)

    @contextmanager
    def _turn(self) -> Iterator[CData]:
        if self._pointer is None:
            raise RuntimeError("nothing is measured until `with Energy() as energy:`")
        with self._lock:
            yield self._pointer

    @contextmanager
    def region(self, name: str) -> Iterator[None]:
        """Marks a part, for usage(name). Regions may nest, and the spans of one name add up."""
        with self._turn() as energy:
            call(lib.bw_energy_region_begin, energy, encode(name))
        try:
            yield
        finally:
            with self._turn() as energy:
                call(lib.bw_energy_region_end, energy, encode(name))

    def usage(self, region: str | None = None) -> Usage:
        """Of a region, or of the whole block so far."""
        used, listing = ffi.new("bw_energy_usage *"), ffi.new("bw_energy_rails *")
        with self._turn() as energy:
            if region is None:
                end = self._end or lib.bw_energy_now(energy)
                lib.bw_energy_between(energy, self._start, end, used)
            else:
                call(lib.bw_energy_region, energy, encode(region), used)
            lib.bw_energy_list_rails(energy, listing)
            sensors = Record(listing)
            rails = {rail.name: Record(used.rails[at]) for at, rail in enumerate(sensors.rails)}
            total = Usage(used.total)._with(
                seconds=used.seconds, covers=sensors.covers, rails=rails
            )
            return copy.deepcopy(total)

    @property
    def joules(self) -> float:
        """NaN if the machine has no sensor, or the block was too short for it."""
        return self.usage().joules
