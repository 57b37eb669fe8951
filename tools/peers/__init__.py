"""Races bandwise against other software on the same data, and checks that the answers agree."""

import os
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

CORES = len(os.sched_getaffinity(0))
REPOSITORY = Path(__file__).resolve().parents[2]
