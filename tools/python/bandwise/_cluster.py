"""Clusters of similar spectra."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._autoencoder import AutoencoderModel
from ._context import choose
from ._estimator import Estimator
from ._knn import Index
from ._library import CData, DataError, lib
from ._options import Struct
from ._plan import Job, Plan
from ._record import copy_array
from ._view import View, spectra

_JOB = Job(lib.bw_clusterer_run, lib.bw_clusterer_map)
_Self = TypeVar("_Self", bound="Clusterer")


@dataclass(eq=False, repr=False)
class Clusterer(Estimator):
    """In a cube's map, clusters count from 1 and 0 is no-data; for a table, from 0 and -1.

    No cluster is empty, so there are fewer than asked for if the spectra don't divide that far.
    The columns of `cluster_centers_` are the bands in `band_indices_`.
    """

    n_clusters: int = 24
    _: KW_ONLY
    max_iter: int | None = None
    random_state: int | None = None

    def _options(self, view: View) -> dict[str, Any]:
        raise NotImplementedError

    def fit(self: _Self, X: ArrayLike, y: object = None) -> _Self:  # noqa: ARG002
        view, context = spectra(X), choose(self.context)
        options = {
            "clusters": self.n_clusters,
            "iterations": self.max_iter,
            "seed": self.random_state,
            **self._options(view),
        }

        def make(device: CData) -> Plan:
            struct = Struct("bw_cluster_options", options)
            return Plan("bw_clusterer", device, view.pointer, struct.pointer, keep=struct)

        key = "cluster", view.key(), *options.values()
        vars(self).pop("labels_", None)  # so that its memory can be used again
        found = context._run(_JOB, view, key, make, self._take).array(plane=True)
        self.n_features_in_ = view.bands
        self._note_columns(X)
        self.labels_: NDArray[Any] = found.astype(np.int32) - 1 if view.is_table else found
        return self

    def fit_predict(self, X: ArrayLike, y: object = None) -> NDArray[Any]:
        return self.fit(X, y).labels_

    def _take(self, plan: CData) -> None:
        fit = lib.bw_clusterer_latest_fit(plan)
        self.band_indices_ = copy_array(fit.band_indices, fit.band_count)
        self.cluster_centers_ = copy_array(fit.centres, fit.clusters, fit.band_count)
        self.sizes_ = copy_array(fit.sizes, fit.clusters)
        self.inertia_: float = fit.inertia
        self.n_iter_: int = fit.iterations
        self.converged_: bool = fit.converged
        self._centres: Index | None = None


@dataclass(eq=False, repr=False)
class KMeans(Clusterer):
    """Lloyd's algorithm, from k-means++ or from the n_clusters x bands centres in `init`."""

    _: KW_ONLY
    init: ArrayLike | None = None

    def _options(self, view: View) -> dict[str, Any]:
        if self.init is None:
            return {"method": "kmeans"}
        start, shape = np.asarray(self.init, np.float64), (self.n_clusters, view.bands)
        if start.shape != shape:
            raise DataError(f"init must have the shape {shape}, not {start.shape}")
        return {"method": "kmeans", "start": tuple(start.ravel().tolist())}

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The nearest centre, numbered as in `labels_`."""
        view = self._input_of_same_bands(X)
        if self._centres is None:
            centres = np.full((len(self.cluster_centers_), self.n_features_in_), np.nan)
            centres[:, self.band_indices_] = self.cluster_centers_
            self._centres = Index(centres, np.arange(1, len(centres) + 1), "euclidean")
        found = self._centres.classify(view, choose(self.context), 1)
        return found.astype(np.int32) - 1 if view.is_table else found


class HierarchicalKMeans(Clusterer):
    """Repeated splits by 2-means, as in HELICoiD."""

    def _options(self, view: View) -> dict[str, Any]:  # noqa: ARG002
        return {"method": "hierarchical"}


@dataclass(eq=False, repr=False)
class AutoencoderClustering(Clusterer):
    """Clusters the codes of `model`, or of an autoencoder that fit() trains."""

    _: KW_ONLY
    model: AutoencoderModel | None = None
    assign: Literal["kmeans", "argmax"] = "kmeans"

    def _options(self, view: View) -> dict[str, Any]:  # noqa: ARG002
        return {"method": "autoencoder", "model": self.model, "assign": self.assign}
