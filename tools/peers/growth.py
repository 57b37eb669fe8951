"""Times each job on the benchmark scene and on one with ten times its pixels.

    PYTHONPATH=tools python -m peers.growth [JOB ...]

A time is the fastest run in the command's report. The exit status is 1 if a job grows too fast.
"""

import argparse
import json
import math
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

from peers import REPOSITORY
from peers.scene import Settings, make_cube, make_labels, write_envi

GROWTH = 10
MOST_RATIO = 13

# Both sizes use the same models, which are made from the smaller.
MODELS = {
    "svm.safetensors": "train cube.hdr labels.npy",
    "coder.safetensors": "autoencoder train cube.hdr --iterations 200",
    "terrain.safetensors": "terrain train image.npy labels.npy --patterns 4096",
}
CLASSIFY = "classify cube.hdr --model ../svm.safetensors -o map.npy"
CODER = "--model ../coder.safetensors"
TERRAIN = "image.npy --model ../terrain.safetensors"
JOBS = {
    "calibrate": "calibrate cube.hdr --white white.npy --dark dark.npy --average 32 -o out.npy",
    "train": "train cube.hdr labels.npy -o out.safetensors",
    "classify-knn": f"{CLASSIFY} --filter knn",
    "classify-gaussian": f"{CLASSIFY} --filter gaussian",
    "classify-none": f"{CLASSIFY} --filter none",
    "vote": f"{CLASSIFY} --filter knn --vote",
    "pca": "pca cube.hdr -o out.npy",
    "cluster": "cluster cube.hdr -o map.npy",
    "kmeans": "cluster cube.hdr --method kmeans -o map.npy",
    "cluster-codes": f"cluster cube.hdr --method autoencoder {CODER} -o map.npy",
    "autoencoder-train": "autoencoder train cube.hdr -o out.safetensors",
    "encode": f"autoencoder encode cube.hdr {CODER} -o codes.hdr",
    "decode": f"autoencoder decode codes.hdr {CODER} -o out.hdr",
    "knn": "knn ../small/cube.hdr cube.hdr --labels ../few-labels.npy -o map.npy",
    "terrain-train": "terrain train image.npy labels.npy --patterns 20000 -o out.safetensors",
    "terrain-classify": f"terrain classify {TERRAIN} -o map.npy",
    "terrain-cost": f"terrain cost {TERRAIN} --weights 2=3 -o out.npy",
    "route": "terrain route smooth.npy --from 0,0 --to {corner}",
    "route-noise": "terrain route noise.npy --from 0,0 --to {corner}",
    "faces": "faces portraits.npy",
}
COST_CELL = 40


def write_scene(folder: Path, rows: int, columns: int) -> None:
    """The labels are mirrored out with the cube, so the same share of it is labelled."""
    folder.mkdir()
    settings = Settings()
    cube = make_cube(settings, rows, columns, np.random.default_rng(settings.seed))
    write_envi(folder / "cube.hdr", cube, settings.interleave)
    np.save(folder / "image.npy", (255 * cube[:, :, [10, 30, 60]].clip(0, 1)).astype(np.uint8))
    np.save(folder / "white.npy", np.full((1, *cube.shape[1:]), 2, np.float32))
    np.save(folder / "dark.npy", np.full((1, *cube.shape[1:]), -1, np.float32))
    labels = make_labels(settings.classes)[0]
    padding = ((0, rows - labels.shape[0]), (0, columns - labels.shape[1]))
    np.save(folder / "labels.npy", np.pad(labels, padding, mode="symmetric"))
    if folder.name == "small":
        np.save(folder.parent / "few-labels.npy", np.pad(labels, padding))


def write_pictures(folder: Path, rows: int, columns: int) -> None:
    """Cost maps, and a mosaic of the portrait."""
    random = np.random.default_rng(0)
    np.save(folder / "noise.npy", random.uniform(0.1, 1, (rows, columns)).astype(np.float32))
    coarse = random.uniform(0.1, 1, (rows // COST_CELL, columns // COST_CELL)).astype(np.float32)
    np.save(folder / "smooth.npy", cv2.resize(coarse, (columns, rows)))
    portrait = np.asarray(cv2.imread(str(REPOSITORY / "models/faces/astronaut.png")))[:, :, 1]
    places = np.ix_(np.arange(rows) % portrait.shape[0], np.arange(columns) % portrait.shape[1])
    np.save(folder / "portraits.npy", portrait[places])


def run(program: Path, command: str, folder: Path) -> None:
    subprocess.run([program, *shlex.split(command), "--quiet"], cwd=folder, check=True)


def prepare(program: Path, folder: Path) -> None:
    for name, factor in (("small", 1.0), ("large", math.sqrt(GROWTH))):
        if not (folder / name).exists():
            rows, columns = round(Settings.rows * factor), round(Settings.columns * factor)
            write_scene(folder / name, rows, columns)
            write_pictures(folder / name, rows, columns)
    for name, command in MODELS.items():
        if not (folder / name).exists():
            run(program, f"{command} -o ../{name}", folder / "small")


def measure(program: Path, job: str, folder: Path, repeat: int) -> float:
    if job == "decode" and not (folder / "codes.hdr").exists():
        run(program, JOBS["encode"], folder)
    rows, columns = np.load(folder / "noise.npy", mmap_mode="r").shape
    command = JOBS[job].format(corner=f"{rows - 1},{columns - 1}")
    run(program, f"{command} --repeat {repeat} --report report.json", folder)
    return float(json.loads((folder / "report.json").read_text())["fastest_seconds"])


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m peers.growth", description=__doc__)
    add = parser.add_argument
    add("jobs", nargs="*", default=list(JOBS), metavar="JOB", help=", ".join(JOBS))
    add("--repeat", type=int, default=3, help="runs of each job at each size")
    add("--folder", type=Path, help="keep the scenes here, or use those that it has (3 GB)")
    add("--bandwise", type=Path, default=REPOSITORY / "build/bin/bandwise", help="program")
    arguments = parser.parse_args()
    if unknown := [job for job in arguments.jobs if job not in JOBS]:
        parser.error(f"there is no job {unknown[0]!r}")
    program = arguments.bandwise.resolve()
    worst = 0.0
    with tempfile.TemporaryDirectory(dir="/var/tmp") as temporary:
        folder = arguments.folder or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        prepare(program, folder)
        print(f"{'job':<18} {'small, s':>9} {'large, s':>9} {'ratio':>6}")
        for job in arguments.jobs:
            small, large = (
                measure(program, job, folder / size, arguments.repeat)
                for size in ("small", "large")
            )
            print(f"{job:<18} {small:9.4f} {large:9.4f} {large / small:6.1f}", flush=True)
            worst = max(worst, large / small)
    return int(worst > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
