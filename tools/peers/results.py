"""What a job finds, and how it is printed."""

from dataclasses import asdict, dataclass

import numpy as np

from peers import Array

# Rounding may tip a pixel whose two best classes, or two last neighbours, are all but equal.
DIFFERING_PIXELS_ALLOWED = 1e-3


@dataclass(frozen=True)
class Check:
    """A difference between two answers, and the most that counts as agreement."""

    name: str
    value: float
    limit: float

    @property
    def passed(self) -> bool:
        return self.value <= self.limit

    def __str__(self) -> str:
        verdict = "ok" if self.passed else "FAILED"
        return f"{verdict}: {self.name} {self.value:.2g} (at most {self.limit:g})"


def compare_maps(name: str, first: Array, second: Array) -> Check:
    return Check(name, float(np.mean(first != second)), DIFFERING_PIXELS_ALLOWED)


@dataclass(frozen=True)
class Timing:
    device: str
    bandwise_seconds: float
    peer_seconds: float

    @property
    def ratio(self) -> float:
        """How many times faster bandwise is."""
        return self.peer_seconds / self.bandwise_seconds


@dataclass(frozen=True)
class Outcome:
    peer: str
    checks: list[Check]
    timing: Timing | None = None

    def to_json(self) -> dict[str, object]:
        checks = [{**asdict(check), "passed": check.passed} for check in self.checks]
        timing = {**asdict(self.timing), "ratio": self.timing.ratio} if self.timing else {}
        return {"peer": self.peer, **timing, "checks": checks}


def table_row(job: str, bandwise: str, peer: str, ratio: str, agreement: str) -> str:
    return f"{job:<18}{bandwise:>11}{peer:>12}{ratio:>8}  {agreement}"


TABLE_HEADING = table_row("job", "bandwise", "peer", "ratio", "agreement")


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.{3 if seconds < 1e-3 else 1}f} ms"


def table_rows(job: str, outcome: Outcome) -> str:
    times = ("", "", "")
    if timing := outcome.timing:
        times = (
            milliseconds(timing.bandwise_seconds),
            milliseconds(timing.peer_seconds),
            f"{timing.ratio:.2f}x",
        )
    first, *others = map(str, outcome.checks)
    lines = [table_row("", "", "", "", text) for text in [*others, f"peer: {outcome.peer}"]]
    return "\n".join([table_row(job, *times, first), *lines])
