"""Python's share of a running job: reports of progress, and signals."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ._library import CData, decode, ffi, relay

_SIGNAL_INTERVAL = 0.05


class Progress(NamedTuple):
    activity: str
    fraction: float | None  # of this activity, if it can be known
    compiling: bool  # so this run is slower than later ones


class Watcher:
    """Lets Python run during a job, and ends the job if that raises, as Ctrl-C does."""

    def __init__(self, progress: Callable[[Progress], object] | None) -> None:
        self._progress = progress
        self._raised: BaseException | None = None
        self._callback = self.callback("bw_progress_callback", self._report, failure=False)
        interval = 0 if progress else _SIGNAL_INTERVAL
        self._relay = ffi.new("bw_relay *", {"callback": self._callback, "interval": interval})
        self.options = {"progress": relay.bw_relay_progress, "progress_user": self._relay}

    def callback(self, kind: CData, function: Callable[..., object], failure: object) -> CData:
        """A C function that returns `failure` if it raises. The exception follows the job."""
        return ffi.callback(kind, function, error=failure, onerror=self._note)

    def _report(self, _: CData, report: CData) -> bool:
        if self._progress:
            fraction = report.fraction if report.fraction >= 0 else None
            self._progress(Progress(decode(report.activity), fraction, report.compiling))
        return True

    def _note(self, _: type, exception: BaseException, traceback: Any) -> None:
        self._raised = exception.with_traceback(traceback)

    def finish(self) -> None:
        """After each job."""
        self._relay.due = 0
        if raised := self._raised:
            self._raised, self._relay.stopped = None, False
            raise raised from None
