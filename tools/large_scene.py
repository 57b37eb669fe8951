#!/usr/bin/env python3
"""Times whole runs on a cube of 8.6 GB: with and without a memory limit, and on one and two ranks.

FOLDER is from `tools/peers/run --write-scene FOLDER`. Its cube is mirrored out to 4100 x 4100
pixels there, once. The runs take turns, and a time is the median over the rounds.
"""

import argparse
import os
import subprocess
import time
from pathlib import Path
from statistics import median

import numpy as np

SIDE = 4100
ROWS, COLUMNS, BANDS = 479, 552, 128
RUNS = {
    "original": ([], ["--filter=knn", "--memory=1T"]),
    "original, 512M": ([], ["--filter=knn", "--memory=512M"]),
    "original, 1 rank": (["mpirun", "-n", "1"], ["--filter=knn", "--threads=1"]),
    "original, 2 ranks": (["mpirun", "-n", "2"], ["--filter=knn", "--threads=1"]),
    "alternative": ([], ["--filter=gaussian", "--memory=1T"]),
    "alternative, 512M": ([], ["--filter=gaussian", "--memory=512M"]),
}


def enlarge(folder: Path) -> Path:
    header = folder / "large.hdr"
    if not header.exists():
        cube = np.fromfile(folder / "cube.img", np.float32).reshape(ROWS, COLUMNS, BANDS)
        columns = np.pad(np.arange(COLUMNS), (0, SIDE - COLUMNS), mode="symmetric")
        with header.with_suffix(".img").open("wb") as file:
            for row in np.pad(np.arange(ROWS), (0, SIDE - ROWS), mode="symmetric"):
                file.write(cube[row, columns].tobytes())
        header.write_text(
            f"ENVI\nlines = {SIDE}\nsamples = {SIDE}\nbands = {BANDS}\n"
            "data type = 4\ninterleave = bip\nbyte order = 0\n"
        )
    return header


def measure(command: list[str]) -> tuple[float, float]:
    """Returns the seconds, and the peak resident megabytes of the largest process."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--bandwise", default=Path(__file__).parents[1] / "build/bin/bandwise")
    arguments = parser.parse_args()
    folder: Path = arguments.folder
    classify = [arguments.bandwise, "classify", enlarge(folder), "--quiet"]
    classify += ["--model", folder / "model.safetensors"]

    samples: dict[str, list[tuple[float, float]]] = {name: [] for name in RUNS}
    for _ in range(1 + arguments.rounds):  # the first fills the caches
        for name, (launcher, options) in RUNS.items():
            command = [*launcher, *classify, *options, "-o", folder / f"{name}.npy"]
            samples[name].append(measure([str(word) for word in command]))

    print(f"{'Run':20}{'Seconds':>8}{'Peak MB':>9}{'Pixels that differ':>20}")
    for name, (_, *runs) in samples.items():
        own, whole = (np.load(folder / f"{each}.npy") for each in (name, name.split(",")[0]))
        seconds, peak = median(run[0] for run in runs), max(run[1] for run in runs)
        print(f"{name:20}{seconds:8.2f}{peak:9.0f}{np.count_nonzero(own != whole):20}")


if __name__ == "__main__":
    main()
