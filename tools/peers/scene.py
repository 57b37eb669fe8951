"""The benchmark scene: Indian Pines, made to resemble a HELICoiD cube.

Evenly spaced bands, each spectrum scaled to 0..1, mirrored out to size, plus Gaussian noise.
Other settings make other scenes from the same spectra.
"""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from peers import REPOSITORY, Array

SOURCE = REPOSITORY / "models" / "indian-pines"
SOURCE_SIDE = 145
NOISE = 0.002
LARGE_TRAINING_PIXELS = 200_000
BENCHMARK_CLASSES = [2, 6, 11, 14]

# The Gaussian filter has its default mask.
MASK_SIZE = 7
SIGMA = 1.5

# The order in which each interleave stores the axes (row, column, band).
AXES = {"bip": (0, 1, 2), "bil": (0, 2, 1), "bsq": (2, 0, 1)}


class SampleType(NamedTuple):
    envi_code: int | None  # without one, the cube is a .npy file
    full_scale: int


SAMPLE_TYPES = {
    "uint8": SampleType(1, 250),
    "int8": SampleType(None, 120),
    "int16": SampleType(2, 10_000),
    "uint16": SampleType(12, 10_000),
    "int32": SampleType(3, 10_000),
    "uint32": SampleType(13, 10_000),
    "int64": SampleType(14, 10_000),
    "uint64": SampleType(15, 10_000),
    "float16": SampleType(None, 1),
    "float32": SampleType(4, 1),
    "float64": SampleType(5, 1),
}
BYTE_ORDERS = ("little", "big")
GUIDES = ("natural", "flat", "noisy", "outliers")
FLAT_PATCHES = 8  # along each side
OUTLIER_SHARE = 0.005
BLOCK_ROWS = 64


@dataclass(frozen=True)
class Settings:
    """A scene and its filter. The defaults are the benchmark's."""

    rows: int = 479
    columns: int = 552
    bands: int = 128
    classes: int = 4
    interleave: str = "bip"
    sample_type: str = "float32"
    byte_order: str = "little"
    guide: str = "natural"
    no_data_share: float = 0.0
    neighbours: int = 40
    spatial_weight: float = 1.0
    seed: int = 0

    def __str__(self) -> str:
        changes = [
            f"{field.name}={getattr(self, field.name)}"
            for field in fields(self)
            if getattr(self, field.name) != field.default
        ]
        return " ".join(changes) or "benchmark"

    @property
    def no_data(self) -> float:
        """The value that marks no-data. Valid integers stay below it."""
        if np.issubdtype(self.sample_type, np.integer):
            return min(np.iinfo(self.sample_type).max, 32767)
        return np.nan


def source_spectra(settings: Settings) -> Array:
    source = np.load(SOURCE / "cube.npy").astype(np.float32)
    bands = np.linspace(0, source.shape[2] - 1, settings.bands).round().astype(int)
    if settings.seed:
        order = np.random.default_rng(settings.seed).permutation(source.shape[2])
        bands = np.sort(np.resize(order, settings.bands))
    spectra: Array = source[:, :, bands]
    # Scaling a few bands by their own range would leave little but 0 and 1.
    span = spectra if settings.bands > 8 else source
    low, high = span.min(axis=2, keepdims=True), span.max(axis=2, keepdims=True)
    return np.ascontiguousarray((spectra - low) / np.maximum(high - low, 1))


def mirrored(places: Array) -> Array:
    folded = places.astype(np.int32) % (2 * SOURCE_SIDE)
    return np.asarray(np.minimum(folded, 2 * SOURCE_SIDE - 1 - folded))


def render(settings: Settings, origins: Array, gains: Array, random: np.random.Generator) -> Array:
    """Each pixel is the source's pixel of that index, times its gain, plus noise.

    Returns a view of rows, columns and bands, whose memory is in the settings' interleave.
    """
    spectra = source_spectra(settings).reshape(-1, settings.bands)
    axes, shape = AXES[settings.interleave], (*origins.shape, settings.bands)
    order: Literal["<", ">"] = ">" if settings.byte_order == "big" else "<"
    stored_type = np.dtype(settings.sample_type).newbyteorder(order)
    cube = np.empty([shape[axis] for axis in axes], stored_type).transpose(np.argsort(axes))
    for first in range(0, len(cube), BLOCK_ROWS):
        rows = slice(first, first + BLOCK_ROWS)
        block = spectra.take(origins[rows], axis=0) * gains[rows, :, None]
        if settings.guide != "flat":
            block += NOISE * random.standard_normal(block.shape, dtype=np.float32)
        if np.issubdtype(stored_type, np.integer):
            block *= SAMPLE_TYPES[settings.sample_type].full_scale
            block = block.round().clip(np.iinfo(stored_type).min, settings.no_data - 1)
        cube[rows] = block
    return cube


def make_cube(settings: Settings, rows: int, columns: int, random: np.random.Generator) -> Array:
    """The source mirrored out from its corner, so that its labels apply."""
    origins = mirrored(np.arange(rows))[:, None] * SOURCE_SIDE + mirrored(np.arange(columns))
    gains = np.ones(origins.shape, np.float32)
    return render(replace(settings, guide="natural"), origins, gains, random)


def make_origins(settings: Settings, random: np.random.Generator) -> Array:
    """Where in the source each pixel is from. A seed shifts, turns and enlarges the view."""
    shape = settings.rows, settings.columns
    if settings.guide == "noisy":
        return random.integers(SOURCE_SIDE**2, size=shape)
    row, column = np.indices(shape, np.float32, sparse=True)
    if settings.guide == "flat":
        patches = random.integers(SOURCE_SIDE**2, size=(FLAT_PATCHES, FLAT_PATCHES))
        down, across = row * FLAT_PATCHES // shape[0], column * FLAT_PATCHES // shape[1]
        return np.asarray(patches[down.astype(int), across.astype(int)])
    if settings.seed:
        turn = np.complex64(random.uniform(0.5, 1.2) * np.exp(2j * np.pi * random.random()))
        places = (row + 1j * column) * turn + complex(*random.uniform(1e4, 2e4, 2))
        row, column = places.real, places.imag
    return np.asarray(mirrored(row) * SOURCE_SIDE + mirrored(column))


def make_scene_cube(settings: Settings, origins: Array, random: np.random.Generator) -> Array:
    """Half of the no-data is a slanting margin, as beside a swath, and half is scattered."""
    gains = np.ones(origins.shape, np.float32)
    if settings.guide == "outliers":
        glints = random.random(gains.shape, np.float32) < OUTLIER_SHARE
        gains[glints] = random.uniform(3, 30, np.count_nonzero(glints))
    cube = render(settings, origins, gains, random)
    if half := settings.no_data_share / 2:
        row, column = np.ogrid[: settings.rows, : settings.columns]
        margin = column < half * settings.columns * (0.5 + row / settings.rows)
        cube[margin | (random.random(gains.shape, np.float32) < half / (1 - half))] = (
            settings.no_data
        )
    return cube


def make_labels(class_count: int) -> tuple[Array, Array]:
    """Returns training and test labels, of the largest classes unless the count is the benchmark's.

    For more classes than the scene has, the largest are cut into an upper and a lower half.
    """
    labels = np.ascontiguousarray(np.load(SOURCE / "labels.npy"))
    training = np.load(SOURCE / "train.npy") > 0
    while labels.max() < class_count:
        largest = np.bincount(labels[training]).argmax()
        middle = np.median(np.flatnonzero(training & (labels == largest)))
        members = np.flatnonzero(labels == largest)
        labels.flat[members[members > middle]] = labels.max() + 1
    largest_first = np.argsort(-np.bincount(labels[training]), kind="stable")
    kept = BENCHMARK_CLASSES if class_count == 4 else largest_first[:class_count]
    labels[~np.isin(labels, kept)] = 0
    return labels * training, labels * ~training


def write_envi(path: Path, cube: Array, interleave: str) -> None:
    rows, columns, bands = cube.shape
    path.write_text(
        f"ENVI\nsamples = {columns}\nlines = {rows}\nbands = {bands}\nheader offset = 0\n"
        f"data type = {SAMPLE_TYPES[cube.dtype.name].envi_code}\ninterleave = {interleave}\n"
        f"byte order = {int(cube.dtype.str[0] == '>')}\n"
    )
    cube.transpose(AXES[interleave]).tofile(path.with_suffix(".img"))


def write_cube(path: Path, cube: Array, settings: Settings) -> Path:
    """Returns the name that the file got."""
    if SAMPLE_TYPES[settings.sample_type].envi_code:
        write_envi(path.with_suffix(".hdr"), cube, settings.interleave)
        return path.with_suffix(".hdr")
    np.save(path.with_suffix(".npy"), cube)
    return path.with_suffix(".npy")


class Scene:
    """A cube to classify and a labelled one to train on, both in memory and in `folder`."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        random = np.random.default_rng(settings.seed)
        self.settings = settings
        self.folder = folder
        self.cube = make_scene_cube(settings, make_origins(settings, random), random)
        self.training_labels, self.test_labels = make_labels(settings.classes)
        rows, columns = self.training_labels.shape
        self.training_cube = make_cube(settings, rows, columns, random)

        self.cube_path = write_cube(folder / "cube", self.cube, settings)
        self.training_cube_path = write_cube(folder / "training-cube", self.training_cube, settings)
        self.training_labels_path = folder / "training-labels.npy"
        np.save(self.training_labels_path, self.training_labels)

        is_marked = settings.no_data_share and not np.isnan(settings.no_data)
        self.no_data_option = [f"--no-data={settings.no_data}"] if is_marked else []
        self.cube_arguments: list[str | Path] = [self.cube_path, *self.no_data_option]

    def find_valid(self) -> Array | None:
        """Marks the pixels that have data, unless all do. A peer needs to read only one band."""
        if not self.settings.no_data_share:
            return None
        band, no_data = self.cube[:, :, 0], self.settings.no_data
        return np.asarray(~np.isnan(band) if np.isnan(no_data) else band != no_data)

    def of_valid(self, image: Array) -> Array:
        """Lists the valid pixels of a map, or of the cube."""
        valid = self.find_valid()
        return image.reshape(-1, *image.shape[2:]) if valid is None else image[valid]

    def write_large_training_set(self) -> tuple[list[Path], tuple[Array, Array]]:
        """Mirrors the labelled scene out, with fresh noise. Returns its files and its pixels."""
        labels = self.training_labels + self.test_labels
        copies = int(np.ceil(np.sqrt(LARGE_TRAINING_PIXELS / np.count_nonzero(labels))))
        labels = np.pad(labels, [(0, (copies - 1) * side) for side in labels.shape], "symmetric")
        labels.flat[np.flatnonzero(labels)[LARGE_TRAINING_PIXELS:]] = 0
        random = np.random.default_rng(self.settings.seed + 1)
        cube = make_cube(self.settings, labels.shape[0], labels.shape[1], random)
        path = write_cube(self.folder / "large-cube", cube, self.settings)
        files = [path, self.folder / "large-labels.npy"]
        np.save(files[1], labels)
        return files, (cube[labels > 0].astype(np.float64), labels[labels > 0])

    def training_pixels(self) -> tuple[Array, Array]:
        """Returns the labelled spectra, in float64, and their labels."""
        labelled = self.training_labels > 0
        return self.training_cube[labelled].astype(np.float64), self.training_labels[labelled]
