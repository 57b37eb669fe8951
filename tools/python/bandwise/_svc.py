"""The SVM and its spatial filter as an estimator."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._calibrate import References, Steps
from ._classify import ClassifyOptions, classify_view
from ._context import choose
from ._estimator import Classifier, are_labels, labels_for, number_classes
from ._library import ArgumentError, DataError, FileName, text
from ._result import Lease
from ._svc_import import import_svc
from ._train import Filter, Model, Scene, train


@dataclass(eq=False, repr=False)
class SVC(Classifier):
    """A one-against-one SVM with probabilities, on standardised bands.

    `C` and `gamma` are chosen by cross-validation if they are None, and so is a cube's spatial
    `filter` if it is "auto". A table gets no filter. After fit(), `model_` is the Model.
    """

    kernel: Literal["linear", "rbf"] = "linear"
    _: KW_ONLY
    C: float | None = None
    gamma: float | None = None
    class_weight: Mapping[Any, float] | Literal["balanced"] | None = None
    filter: Filter = "auto"
    folds: int | None = None
    references: References | None = None
    steps: Steps | None = None
    random_state: int | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> "SVC":
        """For several cubes, see train() and from_model()."""
        is_balanced = self.class_weight == "balanced"
        weights: Any = None if is_balanced else self.class_weight
        if isinstance(weights, str):
            raise ArgumentError(f'class_weight must be "balanced" or a dict, not {weights!r}')
        samples, classes = np.asanyarray(X), None
        if is_table := samples.ndim == 2:
            classes, indices = number_classes(y, len(samples))
            if len(classes) < 2:
                raise DataError(f"y needs at least two classes, but it has {classes.tolist()}")
            y, weights = indices + 1, _by_number(weights or {}, classes)
        model = train(
            [Scene(samples, y, references=self.references)],
            context=self.context,
            kernel=self.kernel,
            cost=self.C,
            gamma=self.gamma,
            folds=self.folds,
            seed=self.random_state,
            filter="none" if is_table and self.filter == "auto" else self.filter,
            balanced=is_balanced,
            class_weights=weights,
            steps=self.steps,
        )
        self._note_columns(X)
        return self._adopt(model) if classes is None else self._adopt_numbered(model, classes)

    def _adopt(self, model: Model, classes: NDArray[Any] | None = None) -> "SVC":
        made = model._struct
        labels = sorted([each.label for each in made.classes[0 : made.class_count]])
        self.model_, self.n_features_in_ = model, made.cube_bands
        self.classes_ = np.array(labels) if classes is None else classes
        return self

    def _adopt_numbered(self, model: Model, classes: NDArray[Any]) -> "SVC":
        """Gives a new model, whose labels are 1, 2, ..., the classes' own labels or names."""
        entries = model._struct.classes[0 : model.class_count]
        classes = classes[[entry.label - 1 for entry in entries]]
        names = [] if are_labels(classes) else [text(str(each)) for each in classes]
        for entry, label in zip(entries, labels_for(classes).tolist(), strict=True):
            entry.label = label
        for entry, name in zip(entries, names, strict=False):
            entry.name = name
        return self._adopt(model._with(_class_names=names), classes)

    @classmethod
    def from_model(cls, model: Model | FileName, **params: Any) -> "SVC":
        """A fitted estimator from a Model or its file."""
        return cls(**params)._adopt(Model._given(model))

    @classmethod
    def from_sklearn(cls, estimator: Any, **params: Any) -> "SVC":
        """From a fitted SVC or NuSVC, alone or in a Pipeline after a StandardScaler.

        It uses no filter unless one is given. With probabilities, predict() takes the most
        probable class, where scikit-learn's would count the pairs' votes.
        """
        return cls(**params)._adopt_numbered(*import_svc(estimator))

    def _classify(self, X: ArrayLike, *, probabilities: bool) -> Lease:
        view = self._input(X)
        options: ClassifyOptions = {
            "filter": "none" if view.is_table else self.filter,
            "references": self.references,
            "probabilities": probabilities,
            # A few rows say little of their units.
            "ignore_level": view.is_table,
        }
        return classify_view(view, self.model_, choose(self.context), options)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """A class for each row of a table, or a cube's map."""
        return self._name_classes(self._classify(X, probabilities=False).array("map", plane=True))

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float32]:
        """With a last axis in the order of `classes_`, and NaN for an invalid row or pixel."""
        return self._classify(X, probabilities=True).array("probabilities")


def _by_number(weights: Mapping[Any, float], classes: NDArray[Any]) -> dict[int, float]:
    numbers = {each: number for number, each in enumerate(classes.tolist(), 1)}
    for unknown in weights.keys() - numbers.keys():
        raise ArgumentError(f"class_weight has the class {unknown!r}, which y lacks")
    return {numbers[each]: weight for each, weight in weights.items()}
