#!/usr/bin/env python3
"""Times whole runs on a cube of 8.6 GB: with and without a memory limit, and on one and two ranks.

FOLDER is from `tools/peers/run --write-scene FOLDER`, with any scene that ENVI can hold. Its cube
is mirrored out to a square there, once. The runs take turns, and a time is the rounds' median.
"""

import argparse
import math
import os
import re
import subprocess
import time
from pathlib import Path
from statistics import median

import numpy as np
from peers import REPOSITORY
from peers.scene import AXES

BYTES = 4100 * 4100 * 128 * 4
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
    if header.exists():
        return header
    text = (folder / "cube.hdr").read_text()
    facts = dict(re.findall(r"(.+) = (.+)", text))
    shape = [int(facts[key]) for key in ("lines", "samples", "bands")]
    axes = AXES[facts["interleave"]]
    cube = np.fromfile(folder / "cube.img", np.uint8).reshape(*(shape[axis] for axis in axes), -1)
    side = math.isqrt(BYTES // (shape[2] * cube.shape[3]))
    places = [np.pad(np.arange(size), (0, side - size), "symmetric") for size in shape[:2]]
    outer, middle, inner = ([*places, np.arange(shape[2])][axis] for axis in axes)
    with header.with_suffix(".img").open("wb") as file:
        for plane in outer:
            file.write(cube[plane].take(middle, 0).take(inner, 1))
    header.write_text(re.sub(r"(lines|samples) = \d+", rf"\1 = {side}", text))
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
    parser.add_argument("--bandwise", default=REPOSITORY / "build/bin/bandwise")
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
