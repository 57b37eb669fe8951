"""Writes the made-up rasters and tables from which stand_ins.sh starts, in the current folder.

All cubes have four classes and one of two layouts, since each new kind costs seconds of compiling.
"""

import json
import random
import time
from array import array
from collections.abc import Iterable
from pathlib import Path

SIDE, BANDS, RAW_BANDS = 32, 128, 200
ENVI_TYPES = {"B": 1, "H": 12, "f": 4}
COLOURS = [(200, 40, 40), (40, 200, 40), (40, 40, 200), (200, 200, 40)]

CUBES = ["cube", "other", "scene", "scan", "scans/a", "scans/b"]
CAPTURES = [".", "01", "02", "004-02", "008-01", "008-02", "012-01", "015-01"]


def class_at(pixel: int) -> int:
    """From 0: the scene is four by four fields."""
    row, column = divmod(pixel, SIDE)
    return (row // 8 + column // 8) % 4


def spectrum(kind: int, bands: int, noise: random.Random) -> list[float]:
    """A reflectance with a plateau whose place tells the class."""
    return [0.3 + 0.3 * (4 * band // bands == kind) + noise.gauss(0, 0.02) for band in range(bands)]


def spectra(bands: int, seed: int) -> list[float]:
    noise = random.Random(seed)
    return [value for at in range(SIDE * SIDE) for value in spectrum(class_at(at), bands, noise)]


def write_text(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def write_envi(path: Path, code: str, values: Iterable[float], rows: int, columns: int) -> None:
    samples = array(code, values)
    bands = len(samples) // (rows * columns)
    header = ["ENVI", f"lines = {rows}", f"samples = {columns}", f"bands = {bands}"]
    header += [f"data type = {ENVI_TYPES[code]}", "interleave = bip", "byte order = 0"]
    header += ["map info = {Geographic Lat/Lon, 1, 1, 10, 50, 0.001, 0.001, WGS-84}"]
    if bands >= BANDS:
        wavelengths = ", ".join(f"{400 + 600 * band / bands:.1f}" for band in range(bands))
        header += ["wavelength units = nm", f"wavelength = {{{wavelengths}}}"]
    write_text(path.with_suffix(".hdr"), header)
    path.write_bytes(samples.tobytes())


def write_rasters(folder: Path) -> None:
    classes = [class_at(pixel) for pixel in range(SIDE * SIDE)]
    labels = [kind + 1 for kind in classes]
    cube = spectra(BANDS, 0)
    for name in CUBES:
        write_envi(folder / f"{name}.img", "f", cube, SIDE, SIDE)
    write_envi(folder / "second.img", "f", spectra(BANDS, 1), SIDE, SIDE)
    for seed, name in enumerate(CAPTURES):
        counts = [round(100 + 3000 * value) for value in spectra(RAW_BANDS, seed)]
        write_envi(folder / name / "raw", "H", counts, SIDE, SIDE)
        write_envi(folder / name / "whiteReference", "H", [3100] * len(counts), SIDE, SIDE)
        write_envi(folder / name / "darkReference", "H", [100] * len(counts), SIDE, SIDE)
        write_envi(folder / name / "gtMap", "B", labels, SIDE, SIDE)
    write_envi(folder / "labels.img", "B", labels, SIDE, SIDE)
    colours = [value for kind in classes for value in COLOURS[kind]]
    write_envi(folder / "photo.img", "B", colours, SIDE, SIDE)
    write_envi(folder / "mask.img", "B", [0x9B] * 3 + colours[3:], SIDE, SIDE)
    chances = [0.1 + 0.6 * (kind == each) for kind in classes for each in range(4)]
    write_envi(folder / "probabilities.img", "f", chances, SIDE, SIDE)
    write_envi(folder / "costs.img", "f", [1] * 150 * 150, 150, 150)
    write_envi(folder / "matrix.img", "f", cube[: 8 * 95 * 95], 8, 95 * 95)


def write_tables(folder: Path) -> None:
    noise = random.Random(0)
    for name in ("train.csv", "test.csv"):
        rows = [[*spectrum(row % 4, 4, noise), row % 4] for row in range(40)]
        write_text(folder / name, ["a,b,c,d,label", *(",".join(map(str, row)) for row in rows)])
    files = ("raw", "gtMap", "whiteReference", "darkReference")
    scenes = [[*(f"{name}/{file}.hdr" for file in files), name[:3]] for name in CAPTURES[3:7]]
    write_text(folder / "scenes.csv", ["cube,labels,white,dark,group", *map(",".join, scenes)])
    write_text(folder / "classes.csv", ["label,name", "1,road", "2,water", "3,land", "4,building"])

    # A meter's log that covers this test, and a board's sensor.
    times = (time.time() - 10 + tenths / 10 for tenths in range(10_000))
    write_text(folder / "export.csv", ["time,power (W)", *(f"{at:.1f},5" for at in times)])
    chip = folder / "sys/bus/i2c/drivers/ina3221x/1-0040/iio:device0"
    write_text(chip / "rail_name_0", ["VDD_IN"])
    write_text(chip / "in_power0_input", ["8000"])

    def field(column: int, crop: str) -> dict[str, object]:
        west, east = 10 + column / 1000, 10 + (column + 8) / 1000
        ring = [[west, 50], [east, 50], [east, 49.992], [west, 49.992], [west, 50]]
        geometry = {"type": "Polygon", "coordinates": [ring]}
        return {"type": "Feature", "properties": {"crop": crop}, "geometry": geometry}

    fields = [field(8 * at, crop) for at, crop in enumerate(["maize", "oats", "soy", "wheat"])]
    collection = {"type": "FeatureCollection", "features": fields}
    write_text(folder / "fields.geojson", [json.dumps(collection)])
    write_text(folder / "classify.py", ["print('a stand-in for any program')"])


if __name__ == "__main__":
    write_rasters(Path())
    write_tables(Path())
