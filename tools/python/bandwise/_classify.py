"""Classifying a cube: an SVM's probabilities for each pixel, then a spatial filter."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

from numpy.typing import ArrayLike

from ._calibrate import References, Steps, capture_key
from ._context import Context, choose
from ._library import CData, call, ffi, lib
from ._options import Struct, check_names, check_type
from ._plan import Job, Plan
from ._raster import Raster
from ._result import Lease
from ._train import Filter, Model
from ._view import View, spectra

if TYPE_CHECKING:
    from typing_extensions import Unpack

_JOB = Job(lib.bw_classifier_run, lib.bw_classification_create, "bw_classification")


@dataclass(frozen=True, kw_only=True)
class Clustering:
    """How a vote and a density picture cluster the cube. None is the usual value."""

    method: Literal["hierarchical", "kmeans"] = "hierarchical"
    clusters: int | None = None
    iterations: int | None = None
    seed: int = 0

    def _to_c(self) -> dict[str, Any]:
        return vars(self)


class SharedGuide:
    """What fit_shared_guide() found, for the option `shared_guide`."""

    def __init__(self) -> None:
        self._pointer = ffi.new("bw_shared_guide *")

    def _to_c(self) -> CData:
        return self._pointer


class ClassifyOptions(TypedDict, total=False):
    """As in classify.h and docs/classification.md."""

    filter: Filter  # by default the model's
    pca: Literal["auto", "jacobi", "nipals"]
    neighbours: int
    lambda_: float
    knn_space: Literal["normalised", "pixels"]
    shared_guide: SharedGuide | None
    mask_size: int
    sigma: float
    border: Literal["replicate", "mirror"]
    ignore_level: bool  # accept a cube that seems to be in other units than the model's
    references: References | None
    steps: Steps | None
    processed: bool  # the cube has had the model's steps, though its metadata doesn't say so
    min_confidence: float  # a pixel below this gets the no-data label
    vote: bool
    clustering: Clustering
    # Each of these asks for the result of the same name.
    probabilities: bool
    confidence: bool
    guide: bool
    density: bool


class Classification(NamedTuple):
    """What wasn't asked for is None."""

    map: Raster  # the model's labels; invalid pixels get its `metadata.no_data`
    probabilities: Raster | None  # with the classes in ascending label order
    confidence: Raster | None
    guide: Raster | None
    density: Raster | None


def _struct(options: ClassifyOptions) -> Struct:
    check_names(options, ClassifyOptions.__annotations__)
    return Struct("bw_classify_options", {name.rstrip("_"): v for name, v in options.items()})


def classify(
    cube: ArrayLike,
    model: Model,
    *,
    context: Context | None = None,
    **options: "Unpack[ClassifyOptions]",
) -> Classification:
    """The rows of a table of samples x bands have no neighbours, so they get no filter."""
    lease = classify_view(spectra(cube), model, choose(context), options)
    planes = "map", "confidence", "guide"
    return Classification(*(lease.array_if_any(n, n in planes) for n in Classification._fields))


def classify_view(view: View, model: Model, context: Context, options: ClassifyOptions) -> Lease:
    if view.is_table:
        options = {"filter": "none", **options}

    def make(device: CData) -> Plan:
        check_type(model, Model)
        struct = _struct(options)
        arguments = model._to_c(), view.pointer, struct.pointer
        return Plan("bw_classifier", device, *arguments, keep=struct)

    key = "classify", capture_key(view, options.get("references")), model, *options.items()
    return context._run(_JOB, view, key, make)


def fit_shared_guide(
    tiles: Sequence[ArrayLike],
    model: Model,
    *,
    context: Context | None = None,
    **options: "Unpack[ClassifyOptions]",
) -> SharedGuide:
    """One guide for all tiles of a mosaic, so that the KNN filter treats them alike.

    It takes one tile at a time, a few times each, so `tiles` may read them on demand.
    """
    check_type(model, Model)
    context, guide, struct = choose(context), SharedGuide(), _struct(options)
    latest: list[View] = []

    def fetch(_: CData, index: int, cube: CData, references: CData, __: CData) -> object:
        latest[:] = [spectra(tiles[index])]
        cube[0], references[0] = latest[0].pointer, struct.pointer.references
        return lib.BW_OK

    source = ffi.new("bw_tiles *", {"count": len(tiles)})
    source.fetch = callback = context._watcher.callback(
        ffi.typeof(source.fetch), fetch, failure=lib.BW_CANCELLED
    )
    arguments = model._to_c(), source, struct.pointer, guide._to_c()
    context._work(lambda device: call(lib.bw_shared_guide_fit, device, *arguments))
    del callback
    return guide
