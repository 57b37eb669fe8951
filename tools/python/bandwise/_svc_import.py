"""A fitted scikit-learn SVC as a model. It goes by attributes, so it imports no scikit-learn."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._estimator import NotFittedError
from ._library import ArgumentError, CData, call, lib
from ._train import Model

_KERNELS = {"poly": lib.BW_SVM_POLYNOMIAL, "rbf": lib.BW_SVM_RBF, "sigmoid": lib.BW_SVM_SIGMOID}


def _dense(matrix: Any) -> NDArray[np.float64]:
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix)


def _store(pointer: CData, values: NDArray[np.float64]) -> None:
    pointer[0 : values.size] = values.ravel().tolist()


def _split(estimator: Any) -> tuple[Any, Any]:
    """The StandardScaler, or None, and the SVC."""
    steps = [step for _, step in getattr(estimator, "steps", [(None, estimator)])]
    *scalers, svc = (step for step in steps if step not in (None, "passthrough"))
    kinds = [{base.__name__ for base in type(step).__mro__} for step in (*scalers, svc)]
    if (
        len(scalers) > 1
        or "BaseSVC" not in kinds[-1]
        or (scalers and "StandardScaler" not in kinds[0])
    ):
        raise TypeError(f"expected an SVC, alone or after a StandardScaler, not {estimator!r}")
    if not hasattr(svc, "support_"):
        raise NotFittedError("the SVC is not fitted yet: call fit() first")
    if svc.kernel != "linear" and svc.kernel not in _KERNELS:
        raise ArgumentError(f"the kernel must be linear, poly, rbf or sigmoid, not {svc.kernel!r}")
    return scalers[0] if scalers else None, svc


def import_svc(estimator: Any) -> tuple[Model, NDArray[Any]]:
    """The model, with the labels 1, 2, ..., and the classes for which those stand."""
    scaler, svc = _split(estimator)
    model = Model._made_by("create", len(svc.classes_), svc.n_features_in_)
    made = model._to_c()
    if scaler and scaler.with_mean:
        _store(made.centre, scaler.mean_)
    if scaler and scaler.with_std:
        _store(made.scale, 1 / scaler.scale_)

    # For two classes, scikit-learn turns LIBSVM's decision value round.
    sign = -1 if len(svc.classes_) == 2 else 1
    _store(made.rho, -sign * svc.intercept_)
    if svc.kernel == "linear":
        _store(made.weights, sign * _dense(svc.coef_))
    else:
        call(lib.bw_model_set_kernel, made, _KERNELS[svc.kernel], svc.n_support_.tolist())
        made.gamma, made.coef0, made.degree = svc._gamma, svc.coef0, svc.degree
        _store(made.vectors, _dense(svc.support_vectors_))
        _store(made.coefficients, sign * _dense(svc.dual_coef_).T)
    if len(svc._probA):
        made.has_probabilities = True
        _store(made.prob_a, svc._probA)
        _store(made.prob_b, svc._probB)
    made.cost, made.filter = svc.C, lib.BW_FILTER_NONE
    call(lib.bw_model_check, made)
    return model, svc.classes_
