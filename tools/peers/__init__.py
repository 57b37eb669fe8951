"""Races bandwise against other software on the same data, and checks that the answers agree."""

import os
from pathlib import Path
from typing import Any

# Where it is set, it keeps OpenBLAS from choosing the fastest kernels for the processor.
os.environ.pop("OPENBLAS_CORETYPE", None)

from numpy.typing import NDArray  # NumPy reads the variable as it loads

Array = NDArray[Any]

CORES = len(os.sched_getaffinity(0))
REPOSITORY = Path(__file__).resolve().parents[2]
