"""scikit-learn's habits, without scikit-learn."""

import dataclasses
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._compare import compare
from ._context import Context
from ._library import DataError, Error
from ._options import suggestion
from ._raster import Raster, missing
from ._view import View, spectra

_Self = TypeVar("_Self", bound="Estimator")


class NotFittedError(Error, ValueError, AttributeError):
    """An estimator was used before fit()."""


@dataclass(eq=False, repr=False, kw_only=True)
class Estimator:
    """Its fields are its parameters. What fit() finds ends in an underscore."""

    context: Context | None = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:  # noqa: ARG002
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def set_params(self: _Self, **params: Any) -> _Self:
        known = self.get_params()
        for name in params.keys() - known.keys():
            raise ValueError(f"{type(self).__name__} has no {name!r}{suggestion(name, known)}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        values = ((field, getattr(self, field.name)) for field in dataclasses.fields(self))
        changed = (
            f"{field.name}={value!r}"
            for field, value in values
            if type(value) is not type(field.default) or value != field.default
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return "n_features_in_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils

        is_classifier = isinstance(self, Classifier)
        other = "clusterer" if hasattr(self, "fit_predict") else None
        return utils.Tags(
            estimator_type="classifier" if is_classifier else other,
            target_tags=utils.TargetTags(required=is_classifier),
            transformer_tags=utils.TransformerTags([]) if hasattr(self, "transform") else None,
            classifier_tags=utils.ClassifierTags() if is_classifier else None,
            input_tags=utils.InputTags(three_d_array=True, allow_nan=not is_classifier),
        )

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet: call fit() first")

    def _note_columns(self, X: ArrayLike) -> None:
        self._columns = _column_names(X)

    def _input(self, X: ArrayLike) -> View:
        """The spectra for a fitted estimator. A data frame needs the columns that fit() had."""
        self._check_fitted()
        names, wanted = _column_names(X), vars(self).get("_columns", [])
        for name, fitted in zip(names, wanted, strict=False):
            if name != fitted:
                raise DataError(f"X has the column {name!r} where fit() had {fitted!r}")
        return spectra(X)

    def _input_of_same_bands(self, X: ArrayLike) -> View:
        view, wanted = self._input(X), vars(self)["n_features_in_"]
        if view.bands != wanted:
            raise DataError(f"X has {view.bands} bands, but {self!r} was fitted on {wanted}")
        return view


class Classifier(Estimator):
    """In a label map 0 is unlabelled. In a table's `y` any value is a class, 0 and strings too."""

    classes_: NDArray[Any]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        raise NotImplementedError

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """The share of the rows, or of a map's labelled pixels, that predict() gets right."""
        predicted = self.predict(X)
        if predicted.ndim == 1:
            return float(np.mean(predicted == one_for_each(y, len(predicted))))
        return compare(predicted, y).overall_accuracy

    def _name_classes(self, found: Raster) -> NDArray[Any]:
        """The classes for a map of the labels that labels_for() gave them."""
        has_own_labels = are_labels(self.classes_)
        if found.ndim == 2 and has_own_labels:
            return found
        labels = np.asarray(found)
        if (invalid := labels == found._no_data).any():
            place = np.argwhere(invalid)[0].tolist()
            raise DataError(f"X{place} holds NaN, infinity or no-data, so it has no class")
        return labels.astype(self.classes_.dtype) if has_own_labels else self.classes_[labels - 1]


def _column_names(X: ArrayLike) -> list[str]:
    """As in scikit-learn, only text counts as a name."""
    names = list(getattr(X, "columns", ()))
    return names if all(isinstance(name, str) for name in names) else []


def one_for_each(y: ArrayLike, rows: int) -> NDArray[Any]:
    values = np.asarray(y)
    if values.shape not in ((rows,), (rows, 1)):
        raise DataError(f"X has {rows} rows, so y must too, but its shape is {values.shape}")
    if (absent := missing(y)).any():
        raise DataError(f"y[{absent.argmax()}] is masked or no-data: leave out such rows")
    return values.ravel()


def number_classes(y: ArrayLike, rows: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """A table's classes in ascending order, and each row's index among them."""
    values = one_for_each(y, rows)
    if values.dtype.kind == "f" and not (np.isfinite(values) & (values == values.round())).all():
        raise DataError("y must hold classes, but it has fractions, NaN or infinity")
    classes, indices = np.unique(values, return_inverse=True)
    return classes, indices


def are_labels(classes: NDArray[Any]) -> bool:
    """Whether a map can hold these ascending classes as they are."""
    return classes.dtype.kind in "iuf" and -(2**31) < int(classes[0]) <= int(classes[-1]) < 2**31


def labels_for(classes: NDArray[Any]) -> NDArray[np.int32]:
    return (classes if are_labels(classes) else np.arange(1, len(classes) + 1)).astype(np.int32)
