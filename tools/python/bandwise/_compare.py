"""The accuracy of class maps."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import CData, call, create, failure, ffi, lib, produce
from ._metadata import Class, Metadata
from ._options import Struct
from ._raster import Raster, missing
from ._record import Record
from ._result import adopt
from ._view import View, bare_image, image, spectra

# The metadata of a table's labels, among which 0 is a class.
TABLE_LABELS = Metadata(classes=[Class(0)], no_data=np.iinfo(np.int32).min)


class Comparison(Record):
    """Figures from 0 to 1, or NaN where undefined. docs/accuracy.md defines them."""

    pixels: int
    overall_accuracy: float
    average_accuracy: float
    kappa: float
    classes: list[Record]
    scores: list[Record]  # for each class: support, predicted and metrics
    confusion: NDArray[np.int64]  # truth by prediction, with a last column for no-data

    def __init__(self, result: CData) -> None:
        """Reading these at once is quicker than reading one when it is first used."""
        Record.__init__(self, result)
        own = self.__dict__
        own["overall_accuracy"] = result.overall_accuracy
        own["average_accuracy"] = result.average_accuracy
        own["kappa"] = result.kappa


class ScoredMap(NamedTuple):
    map: ArrayLike
    truth: ArrayLike
    group: str | None = None  # maps of one group, such as a patient's, count as one scene
    probabilities: ArrayLike | None = None  # for the AUC, with a band for each class
    band_labels: Sequence[int] | None = None  # by default those of the map's legend


def _labels(array: ArrayLike) -> View:
    view = image(array)
    if not view.is_table:
        return view
    return image(Raster(np.where(missing(array), np.nan, view.array.astype(float)), TABLE_LABELS))


def compare(map: ArrayLike, truth: ArrayLike) -> Comparison:
    """Scores the pixels that the truth labels. Between vectors, 0 is a class like any other."""
    # A small map takes 2 µs to score, so every call that Python makes counts.
    found, actual = bare_image(map), bare_image(truth)
    if found is None or actual is None:
        views = _labels(map), _labels(truth)
        found, actual = views[0].pointer, views[1].pointer
    result, error = ffi.new("bw_comparison *"), ffi.new("bw_error *")
    if status := lib.bw_compare(found, actual, 1, result, error):
        raise failure(status, error)
    return Comparison(ffi.gc(result, lib.bw_comparison_release))


def compare_scenes(maps: Iterable[ScoredMap | tuple[ArrayLike, ArrayLike]]) -> Record:
    """Scores maps one at a time, for `pooled`, `scenes`, and means with 95% intervals."""
    tally = ffi.gc(create("bw_tally", lib.bw_tally_create), lib.bw_tally_destroy)
    for each in maps:
        scored = ScoredMap(*each)
        fields = {**scored._asdict(), "map": _labels(scored.map), "truth": _labels(scored.truth)}
        if scored.probabilities is not None:
            fields["probabilities"] = planes = spectra(scored.probabilities)
            if scored.band_labels is not None and len(scored.band_labels) != planes.pointer.bands:
                raise ValueError("band_labels needs one label for each band of the probabilities")
        struct = Struct("bw_scored_map", fields)
        call(lib.bw_tally_add, tally, struct.pointer)
    return Record(produce("bw_accuracy", lib.bw_tally_score, tally))


def differences(map: ArrayLike, truth: ArrayLike) -> Raster:
    """A map of 1 where they agree, 2 for another class, 3 for no-data and 0 for unlabelled."""
    views = _labels(map), _labels(truth)
    return adopt(produce("bw_raster", lib.bw_compare_differences, *(v.pointer for v in views)))
