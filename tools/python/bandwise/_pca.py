"""Principal components."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._context import choose
from ._estimator import Estimator
from ._library import CData, lib
from ._options import Struct
from ._plan import Job, Plan
from ._raster import Raster
from ._record import copy_array
from ._view import spectra

_JOB = Job(lib.bw_pca_run, lib.bw_pca_scores)


@dataclass(eq=False, repr=False)
class PCA(Estimator):
    """Bands are centred, not scaled. Invalid pixels are left out, and score NaN.

    The columns of `components_` and `mean_` are the bands in `band_indices_`: all but those that
    are marked bad or have no valid value.
    """

    n_components: int = 1
    _: KW_ONLY
    method: Literal["auto", "jacobi", "nipals"] = "auto"

    def fit(self, X: ArrayLike, y: object = None) -> "PCA":
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Raster:  # noqa: ARG002
        view = spectra(X)

        def make(device: CData) -> Plan:
            fields = {"components": self.n_components, "method": self.method}
            options = Struct("bw_pca_options", fields)
            return Plan("bw_pca", device, view.pointer, options.pointer)

        key = "pca", view.key(), self.n_components, self.method
        lease = choose(self.context)._run(_JOB, view, key, make, self._take)
        self.n_features_in_ = view.bands
        self._note_columns(X)
        return lease.array()

    def transform(self, X: ArrayLike) -> Raster:
        """Scores as float32, with a last axis of components."""
        view = self._input_of_same_bands(X)

        def make(device: CData) -> Plan:
            components, bands = self.components_.shape
            fields = {
                "components": components,
                "band_count": bands,
                "band_indices": self.band_indices_.reshape(bands),
                "mean": self.mean_.reshape(bands),
                "loadings": self.components_.ravel(),
            }
            fit = Struct("bw_pca_fit", fields)
            return Plan("bw_pca", device, view.pointer, fit.pointer, verb="create_fitted")

        fit = self.band_indices_.tobytes(), self.mean_.tobytes(), self.components_.tobytes()
        return choose(self.context)._run(_JOB, view, ("pca", view.key(), fit), make).array()

    @property
    def explained_variance_ratio_(self) -> NDArray[np.float64]:
        return np.asarray(self.explained_variance_ / (self._total_variance or 1))

    def _take(self, plan: CData) -> None:
        fit = lib.bw_pca_latest_fit(plan)
        self.band_indices_ = copy_array(fit.band_indices, fit.band_count)
        self.mean_ = copy_array(fit.mean, fit.band_count)
        self.components_ = copy_array(fit.loadings, fit.components, fit.band_count)
        self.explained_variance_ = copy_array(fit.variances, fit.components)
        self.n_samples_: int = fit.valid_pixels
        self._total_variance: float = fit.total_variance
