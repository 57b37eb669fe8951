"""Listing and naming devices, whose drivers a forked process can't use."""

import os
from collections.abc import Sequence
from functools import cache
from typing import TypeAlias

from ._library import DeviceError, lib, produce
from ._record import Record

DeviceChoice: TypeAlias = int | str | Sequence[int | str] | None

is_forked = False


def _note_fork() -> None:
    global is_forked
    is_forked = True


def start_drivers() -> None:
    """A driver's threads don't survive a fork, so a child that used it would wait for ever."""
    if is_forked:
        raise DeviceError(
            "this process was forked after bandwise had opened a device: use threads, or"
            ' multiprocessing.get_context("spawn")'
        )
    _watch_forks()


@cache
def _watch_forks() -> None:
    os.register_at_fork(after_in_child=_note_fork)


def device_text(device: DeviceChoice) -> str | None:
    if device is None or isinstance(device, str):
        return device
    return ",".join(map(str, device)) if isinstance(device, Sequence) else str(device)


def devices() -> list[Record]:
    """Every device, with its `index`, `name`, `backend`, `device_class`, `memory` and more."""
    start_drivers()
    return list(Record(produce("bw_device_list", lib.bw_device_list_create)).devices)
