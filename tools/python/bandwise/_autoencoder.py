"""An autoencoder for spectra."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

from ._context import choose
from ._estimator import Estimator
from ._library import CData, FileName, call, lib
from ._options import Struct
from ._plan import Job, Plan
from ._raster import Raster
from ._record import Record
from ._stored import StoredModel
from ._view import View, spectra

_JOB = Job(lib.bw_coder_run, lib.bw_coder_result)


class AutoencoderModel(StoredModel):
    """Four layers of sigmoids, with the fields of autoencoder.h."""

    _C_NAME = "bw_autoencoder"
    sizes: Record
    layers: list[Record]
    error: float
    iterations: int


@dataclass(eq=False, repr=False)
class Autoencoder(Estimator):
    """Learns, without labels, to squeeze each spectrum into a code of `n_components` values.

    None is the usual value: see docs/autoencoder.md. With `warm_start`, fit() goes on from
    `model_`.
    """

    n_components: int | None = None
    _: KW_ONLY
    hidden: int | None = None
    optimizer: Literal["adam", "delta"] = "adam"
    sample: float | None = None  # the share of the pixels to train on
    max_iter: int | None = None
    tol: float | None = None  # stop once the error is below this
    batch_size: int | None = None
    learning_rate: float | None = None
    warm_start: bool = False
    random_state: int | None = None

    def fit(self, X: ArrayLike, y: object = None) -> "Autoencoder":  # noqa: ARG002
        view, context = spectra(X), choose(self.context)
        options = {
            "code": self.n_components,
            "hidden": self.hidden,
            "optimizer": self.optimizer,
            "sample": self.sample,
            "iterations": self.max_iter,
            "error": self.tol,
            "batch": self.batch_size,
            "rate": self.learning_rate,
            "seed": self.random_state,
            "resume": vars(self).get("model_") if self.warm_start else None,
        }

        def make(device: CData) -> Plan:
            struct = Struct("bw_autoencoder_options", options)
            return Plan("bw_autoencoder_trainer", device, view.pointer, struct.pointer, keep=struct)

        def work(_: CData) -> AutoencoderModel:
            plan = context._plan(("train autoencoder", view.key(), *options.values()), make)
            call(lib.bw_autoencoder_trainer_run, plan.pointer, view.pointer)
            fit = lib.bw_autoencoder_trainer_latest_fit(plan.pointer)
            self.n_iter_: int = fit.iterations
            return AutoencoderModel._made_by("copy", fit.model)

        model = context._work(work)
        self._note_columns(X)
        return self._adopt(model)

    def _adopt(self, model: AutoencoderModel) -> "Autoencoder":
        self.model_, self.error_ = model, model._struct.error
        self.n_features_in_: int = model._struct.sizes.cube_bands
        return self

    @classmethod
    def from_model(cls, model: AutoencoderModel | FileName, **params: Any) -> "Autoencoder":
        """A fitted estimator from an AutoencoderModel or its file."""
        return cls(**params)._adopt(AutoencoderModel._given(model))

    def _code(self, view: View, coding: int) -> Raster:
        model = self.model_

        def make(device: CData) -> Plan:
            return Plan("bw_coder", device, model._to_c(), coding, view.pointer)

        return choose(self.context)._run(_JOB, view, (model, coding, view.key()), make).array()

    def transform(self, X: ArrayLike) -> Raster:
        """Codes as uint16, with 0 for an invalid pixel. Their to_values() lie between 0 and 1."""
        return self._code(self._input(X), lib.BW_ENCODE)

    def fit_transform(self, X: ArrayLike, y: object = None) -> Raster:
        return self.fit(X, y).transform(X)

    def inverse_transform(self, X: ArrayLike) -> Raster:
        """Spectra as float32 in the training cube's units, from either form of the codes."""
        self._check_fitted()
        return self._code(spectra(X), lib.BW_DECODE)
