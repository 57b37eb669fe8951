"""The k-nearest-neighbour classifier, and exact search for neighbours."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._compare import TABLE_LABELS
from ._context import Context, choose
from ._estimator import Classifier, labels_for, number_classes
from ._library import DataError, call, lib
from ._options import Struct
from ._plan import Plan
from ._raster import Lease, Raster, View, image, pointer_to, spectra

Metric: TypeAlias = Literal["euclidean", "cosine", "manhattan"]


class Neighbours(NamedTuple):
    """Nearest first along the last axis. An invalid query has NaN and -1."""

    distances: NDArray[np.float64]
    indices: NDArray[np.int64]  # of the references' rows, or row * columns + column in a cube


class Index:
    """References, which a context indexes when it first meets them."""

    def __init__(self, points: ArrayLike, labels: ArrayLike | None, metric: Metric) -> None:
        self.points, self.labels, self._metric = points, labels, metric

    def plan(self, context: Context, device: object, k: int, *, neighbours: bool) -> Plan:
        def make() -> Plan:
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

        return context._plan((self, k, neighbours or self.labels is None), make)

    def search(self, queries: View, context: Context, k: int, *, neighbours: bool) -> Lease:
        with context._turn() as device:
            plan = self.plan(context, device, k, neighbours=neighbours)
            lease = plan.lease("bw_knn_result", lib.bw_knn_result_create, queries)
            call(lib.bw_knn_search, plan.pointer, queries.pointer, lease.result)
        return lease

    def neighbours(self, queries: View, context: Context, k: int) -> Neighbours:
        lease = self.search(queries, context, k, neighbours=True)
        parts = lease.result.distances, lease.result.neighbours
        return Neighbours(*(lease.array(each, table=queries.is_table) for each in parts))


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
            classes, y = _table_labels(y, len(view.array)) if view.is_table else _map_labels(y)
        index = Index(np.asanyarray(X), y, self.metric)
        with context._turn() as device:
            index.plan(context, device, self.n_neighbors, neighbours=False)
        self._index, self.classes_, self.n_features_in_ = index, classes, view.array.shape[2]
        return self

    def _queries(self, X: ArrayLike, *, for_classes: bool) -> View:
        self._check_bands(view := spectra(X))
        if for_classes and self._index.labels is None:
            raise DataError("fit() was given no y, so there are no classes to predict")
        return view

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class that most of the neighbours have."""
        view = self._queries(X, for_classes=True)
        lease = self._index.search(view, choose(self.context), self.n_neighbors, neighbours=False)
        return self._name_classes(lease.array(lease.result.map, plane=True, table=view.is_table))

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
    values = np.unique(np.asarray(labels))
    is_class = np.isfinite(values) & (values != known.no_data) & (zero_is_class | (values != 0))
    return values[is_class], labels
