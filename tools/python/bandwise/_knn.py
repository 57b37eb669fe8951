"""The k-nearest-neighbour classifier, and exact search for neighbours."""

import weakref
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._compare import TABLE_LABELS
from ._context import Context, choose
from ._estimator import Classifier, labels_for, number_classes
from ._library import CData, DataError, call, lib
from ._options import Struct
from ._plan import Job, Plan
from ._raster import Raster
from ._view import View, image, pointer_to, spectra

Metric: TypeAlias = Literal["euclidean", "cosine", "manhattan"]
_JOB = Job(lib.bw_knn_search, lib.bw_knn_result_create, "bw_knn_result")


class Neighbours(NamedTuple):
    """Nearest first along the last axis. An invalid query has NaN and -1."""

    distances: NDArray[np.float64]
    indices: NDArray[np.int64]  # of the references' rows, or row * columns + column in a cube


class _Key(NamedTuple):
    """Of a plan, which doesn't keep its index's arrays alive."""

    owner: "weakref.ref[Index]"
    k: int
    neighbours: bool


class Index:
    """References, which a context indexes when it first meets them."""

    def __init__(self, points: ArrayLike, labels: ArrayLike | None, metric: Metric) -> None:
        self.points, self.labels, self._metric = points, labels, metric

    def _make(self, device: CData, k: int, neighbours: bool) -> Plan:
        points = spectra(self.points)
        labels = None if self.labels is None else image(self.labels)
        fields = {"k": k, "metric": self._metric, "neighbours": neighbours}
        struct = Struct("bw_knn_options", fields)
        plan = Plan("bw_knn", device, points.pointer, pointer_to(labels), struct.pointer)
        try:
            call(lib.bw_knn_index, plan.pointer, points.pointer)
        except BaseException:
            plan.destroy()
            raise
        return plan

    def _recipe(self, k: int, neighbours: bool) -> tuple[object, Callable[[CData], Plan]]:
        return _Key(weakref.ref(self), k, neighbours), lambda device: self._make(
            device, k, neighbours
        )

    def build(self, context: Context, k: int) -> None:
        """Frees the plans of earlier fits that are gone, since fresh pages can cost as much."""

        def work(_: CData) -> None:
            for key in list(context._plans):
                if isinstance(key, _Key) and key.owner() is None:
                    context._plans.pop(key).destroy()
            context._plan(*self._recipe(k, self.labels is None))

        context._work(work)

    def classify(self, queries: View, context: Context, k: int) -> Raster:
        return context._run(_JOB, queries, *self._recipe(k, False)).array("map", plane=True)

    def neighbours(self, queries: View, context: Context, k: int) -> Neighbours:
        lease = context._run(_JOB, queries, *self._recipe(k, True))
        return Neighbours(lease.array("distances"), lease.array("neighbours"))


@dataclass(eq=False, repr=False)
class KNeighborsClassifier(Classifier):
    """Exact neighbours, as a brute-force search in float64 finds them. Ties go to the lowest.

    It keeps the arrays that fit() is given, without copying them: don't change them afterwards.
    """

    n_neighbors: int = 5
    _: KW_ONLY
    metric: Metric = "euclidean"

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> "KNeighborsClassifier":
        """Of a cube, only the labelled pixels are references. Without `y`, use kneighbors()."""
        view, context, classes = spectra(X), choose(self.context), np.empty(0)
        if y is not None:
            classes, y = _table_labels(y, view.layout.rows) if view.is_table else _map_labels(y)
        index = Index(np.asanyarray(X), y, self.metric)
        index.build(context, self.n_neighbors)
        self._index, self.classes_, self.n_features_in_ = index, classes, view.bands
        self._note_columns(X)
        return self

    def _queries(self, X: ArrayLike, *, for_classes: bool) -> View:
        view = self._input_of_same_bands(X)
        if for_classes and self._index.labels is None:
            raise DataError("fit() was given no y, so there are no classes to predict")
        return view

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class that most of the neighbours have."""
        view = self._queries(X, for_classes=True)
        return self._name_classes(
            self._index.classify(view, choose(self.context), self.n_neighbors)
        )

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Each class's share of the neighbours, and NaN for an invalid row or pixel."""
        view = self._queries(X, for_classes=True)
        found = np.asarray(self._index.neighbours(view, choose(self.context), self.n_neighbors)[1])
        votes = np.ravel(self._index.labels)[found]  # type: ignore[arg-type]
        shares = np.stack([(votes == label).mean(-1) for label in labels_for(self.classes_)], -1)
        shares[found[..., 0] < 0] = np.nan
        return shares

    def kneighbors(self, X: ArrayLike, n_neighbors: int | None = None) -> Neighbours:
        view = self._queries(X, for_classes=False)
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        return self._index.neighbours(view, choose(self.context), k)


def _table_labels(y: ArrayLike, rows: int) -> tuple[NDArray[Any], Raster]:
    classes, indices = number_classes(y, rows)
    labels = labels_for(classes)
    return classes, Raster(labels[indices], TABLE_LABELS if 0 in labels else None)


def _map_labels(y: ArrayLike) -> tuple[NDArray[Any], Raster]:
    labels = Raster(y)
    known = labels.metadata
    zero_is_class = known.no_data not in (None, 0) and any(c.label == 0 for c in known.classes)
    values = np.asarray(labels)
    values = np.unique(values if zero_is_class else values[values != 0])
    return values[np.isfinite(values) & (values != known.no_data)], labels
