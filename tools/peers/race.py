"""Times both sides in alternation, so that a machine's changing load falls on both."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import TypeVar

from peers import Array
from peers.command import Arguments, Bandwise
from peers.results import Outcome, Timing, compare_maps

# Longer than idle BLAS and OpenMP threads spin before they sleep.
SETTLING_SECONDS = 0.3

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Track:
    bandwise: Bandwise
    peer: str  # as --peer names it
    rounds: int
    repeat: int
    photos: Sequence[Path] = ()
    cascades: Sequence[Path] = ()

    def race(self, arguments: Arguments, peer: Callable[[], Answer]) -> tuple[Timing, Answer]:
        """Returns the medians of each round's median, and the peer's answer."""
        # Both sides compile on their first run.
        self.bandwise.time(arguments, 1)
        answer = peer()
        bandwise_seconds, peer_seconds = [], []
        for _ in range(self.rounds):
            time.sleep(SETTLING_SECONDS)
            bandwise_seconds.append(self.bandwise.time(arguments, self.repeat))
            peer_seconds.append(median(seconds_of(peer) for _ in range(self.repeat)))
        device = self.bandwise.device["name"]
        return Timing(device, median(bandwise_seconds), median(peer_seconds)), answer

    def race_chain(self, spatial_filter: str, peer_name: str, peer: Callable[[], Array]) -> Outcome:
        bandwise = self.bandwise
        arguments = bandwise.classify_arguments(bandwise.model_path, spatial_filter)
        timing, labels = self.race([*arguments, "--page-locked"], peer)
        check = compare_maps("share of map differing", bandwise.result(), labels)
        return Outcome(peer_name, [check], timing)


def seconds_of(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start
