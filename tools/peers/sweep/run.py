"""Runs the cases, prints each as it comes, and ends with the worst."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import bandwise as bw

from peers.command import Arguments, Bandwise, CommandError, computes
from peers.race import Answer, Track, seconds_of
from peers.results import Timing, milliseconds
from peers.scene import Settings
from peers.sweep.cases import JOBS, SLOW_PEERS, Case
from peers.sweep.design import for_slow_peers
from peers.sweep.machine import Machine, measure

TARGET_RATIO = 2
TARGET_SHARE_OF_LIMIT = 1.25
SECONDS_PER_FIGURE = 0.15
SLOW_SECONDS = 1  # from here on, one run of the command gives two figures
MOST_RUNS = 201
SETTLING_SECONDS = 0.05
WORST_SHOWN = 10

Prepare = Callable[[Settings, Path], Bandwise]


def typical_seconds(function: Callable[[], object], before_each: Callable[[], None]) -> float:
    """The median of as many runs as fit a moment, and so of one run if it is slow."""
    times: list[float] = []
    while sum(times) < SECONDS_PER_FIGURE and len(times) < MOST_RUNS:
        before_each()
        times.append(seconds_of(function))
    return median(times)


@dataclass(frozen=True)
class PeerTrack(Track):
    """Times only the peer. bandwise runs once, for its answer to be checked."""

    before_each: Callable[[], None] = lambda: None

    def race(self, arguments: Arguments, peer: Callable[[], Answer]) -> tuple[Timing, Answer]:
        answer = peer()
        seconds = typical_seconds(peer, self.before_each)
        self.bandwise.run(arguments)
        return Timing("", float("nan"), seconds), answer


@dataclass(frozen=True)
class Row:
    """Times are in seconds."""

    job: str
    scene: int
    api: float | None
    python: float
    command: float
    peer: float
    limit: float
    peer_name: str
    peer_is_scaled: bool
    disagreements: list[str]

    @property
    def library(self) -> float:
        return self.api or self.python

    @property
    def margin(self) -> float:
        """Below 1, it is neither far enough ahead of the peer nor near enough to the limit."""
        return max(self.peer / TARGET_RATIO, self.limit * TARGET_SHARE_OF_LIMIT) / self.library

    def __str__(self) -> str:
        times = self.api, self.python, self.command, self.peer, self.limit
        cells = [milliseconds(each) if each else "" for each in times]
        cells[3] = "~" * self.peer_is_scaled + cells[3]
        cells += [f"{self.peer / self.library:.2f}x", f"{self.library / self.limit:.1f}x"]
        remarks = ["MISS"] * (self.margin < 1) + self.disagreements
        return line(self.job, str(self.scene), cells, "; ".join(remarks))


def line(job: str, scene: str, cells: list[str], remark: str = "") -> str:
    return f"{job:<13}{scene:>5}{''.join(f'{cell:>12}' for cell in cells)}  {remark}".rstrip()


HEADING = line(
    "job", "scene", ["C API", "Python", "command", "peer", "limit", "peer/ours", "ours/limit"]
)


def time_bandwise(bandwise: Bandwise, case: Case) -> tuple[float | None, float, float]:
    """Through the C API, from Python, and as a whole command."""
    time.sleep(SETTLING_SECONDS)
    case.in_python()
    python = typical_seconds(case.in_python, case.before_each)
    bw.default_context().forget_plans()
    if computes(case.arguments) and python > SLOW_SECONDS:
        start = time.perf_counter()
        return bandwise.time(case.arguments, 1), python, time.perf_counter() - start
    whole = typical_seconds(lambda: bandwise.run(case.arguments), case.before_each)
    if not computes(case.arguments):
        return typical_seconds(case.in_c, case.before_each) if case.in_c else None, python, whole
    # A first run waits for fresh pages, so the median needs three.
    runs = min(max(round(SECONDS_PER_FIGURE / python), 3), MOST_RUNS)
    return bandwise.time(case.arguments, runs), python, whole


def run_case(job: str, number: int, bandwise: Bandwise, raced: Bandwise, limits: Machine) -> Row:
    """`raced` has the scene that the peer runs on, which may be smaller."""
    case = JOBS[job](raced)
    track = PeerTrack(raced, "cpu", rounds=1, repeat=1, before_each=case.before_each)
    outcome, raced_pixels = case.race(track), case.pixels
    assert outcome.timing
    if raced is not bandwise:
        case = JOBS[job](bandwise)
    return Row(
        job,
        number,
        *time_bandwise(bandwise, case),
        peer=outcome.timing.peer_seconds * case.pixels / raced_pixels,
        limit=limits.least_seconds(case.moved_bytes, case.operations),
        peer_name=outcome.peer,
        peer_is_scaled=raced is not bandwise,
        disagreements=[str(check) for check in outcome.checks if not check.passed],
    )


def run_scene(
    jobs: list[str], number: int, settings: Settings, prepare: Prepare, limits: Machine
) -> Iterator[Row]:
    """A case that fails is reported and left out."""
    with TemporaryDirectory() as folder, TemporaryDirectory() as other_folder:
        bandwise = smaller = prepare(settings, Path(folder))
        if SLOW_PEERS.intersection(jobs) and for_slow_peers(settings) != settings:
            smaller = prepare(for_slow_peers(settings), Path(other_folder))
        for job in jobs:
            raced = smaller if job in SLOW_PEERS else bandwise
            try:
                yield run_case(job, number, bandwise, raced, limits)
            except (CommandError, bw.Error, ValueError) as error:
                print(f"{job} failed on scene {number}: {error}", file=sys.stderr, flush=True)


def run(jobs: list[str], scenes: dict[int, Settings], prepare: Prepare, as_json: bool) -> bool:
    """Tells whether every case ran and agreed. JSON has a line for the machine and each case."""
    os.environ.setdefault("POCL_AFFINITY", "1")
    os.environ.setdefault("BANDWISE_SOLO", "1")
    limits, rows = measure(), []
    print(json.dumps(asdict(limits)) if as_json else limits, flush=True)
    for number, settings in scenes.items():
        if not as_json:
            print(f"\nScene {number}: {settings}\n{HEADING}", flush=True)
        for row in run_scene(jobs, number, settings, prepare, limits):
            rows.append(row)
            print(json.dumps(asdict(row) | asdict(settings)) if as_json else row, flush=True)
    if not as_json:
        misses = sum(row.margin < 1 for row in rows)
        print(f"\n{misses} of {len(rows)} cases miss both targets. The worst cases:\n{HEADING}")
        print(*sorted(rows, key=lambda row: row.margin)[: max(misses, WORST_SHOWN)], sep="\n")
    return len(rows) == len(jobs) * len(scenes) and not any(row.disagreements for row in rows)
