"""Principal components."""

from collections.abc import Callable, Hashable
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from numpy.typing import ArrayLike

from ._context import choose
from ._estimator import Estimator
from ._library import CData, call, ffi, lib
from ._options import Struct
from ._plan import Plan
from ._raster import Raster, View, spectra
from ._record import copy_array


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

        return self._run(view, (self.n_components, self.method), make, fits=True)

    def transform(self, X: ArrayLike) -> Raster:
        """Scores as float32, with a last axis of components."""
        self._check_bands(view := spectra(X))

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

        key = self.band_indices_.tobytes(), self.mean_.tobytes(), self.components_.tobytes()
        return self._run(view, key, make, fits=False)

    def _run(
        self, view: View, key: Hashable, make: Callable[[CData], Plan], *, fits: bool
    ) -> Raster:
        context = choose(self.context)
        with context._turn() as device:
            plan = context._plan(("pca", view.key(), key), lambda: make(device))
            lease = plan.lease("bw_raster", lib.bw_pca_scores, view, ffi.NULL)
            call(lib.bw_pca_run, plan.pointer, view.pointer, lease.result)
            if fits:
                self._take(lib.bw_pca_latest_fit(plan.pointer), view)
        return lease.array(lease.result[0], table=view.is_table)

    def _take(self, fit: CData, view: View) -> None:
        self.band_indices_ = copy_array(fit.band_indices, fit.band_count)
        self.mean_ = copy_array(fit.mean, fit.band_count)
        self.components_ = copy_array(fit.loadings, fit.components, fit.band_count)
        self.explained_variance_ = copy_array(fit.variances, fit.components)
        self.explained_variance_ratio_ = self.explained_variance_ / (fit.total_variance or 1)
        self.n_samples_: int = fit.valid_pixels
        self.n_features_in_ = view.array.shape[2]
