"""Terrain in overhead images: a small convolutional network, and its maps of classes and costs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._context import choose
from ._estimator import Classifier
from ._library import ArgumentError, CData, FileName, call, ffi, lib
from ._options import Struct, remembered, suggestion
from ._plan import Job, Plan
from ._raster import Raster
from ._record import Record
from ._stored import StoredModel
from ._train import CScenes, Scenes
from ._view import image

_JOB = Job(lib.bw_terrain_mapper_run, lib.bw_terrain_maps_create, "bw_terrain_maps")


class TerrainModel(StoredModel):
    """The network, with the fields of terrain.h."""

    _C_NAME = "bw_terrain_model"
    sizes: Record
    classes: list[Record]
    layers: list[Record]


@dataclass(eq=False, repr=False, kw_only=True)
class TerrainClassifier(Classifier):
    """Learns from images of 3 or 4 bands with sparse labels, and maps every `stride`th pixel.

    None is the usual value: see docs/terrain.md. With `warm_start`, fit() goes on from `model_`.
    """

    stride: int = 1
    first_maps: int | None = None
    second_maps: int | None = None
    hidden: int | None = None
    targets: Literal["centre", "present"] = "centre"
    patterns: int | None = None  # to learn from
    batch_size: int | None = None
    learning_rate: float | None = None
    balance: float | None = None  # 0 draws all pixels alike, and 1 all classes
    augment: bool = True
    keep: int | None = None  # tiles of the training images in the model, for warm_start
    warm_start: bool = False
    random_state: int | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> "TerrainClassifier":
        return self.fit_scenes([(X, y)])

    def fit_scenes(self, scenes: Scenes) -> "TerrainClassifier":
        """Learns from several pairs of an image and its labels. `summary_` says how well."""
        given = CScenes(scenes)
        options = {
            "first_maps": self.first_maps,
            "second_maps": self.second_maps,
            "hidden": self.hidden,
            "targets": self.targets,
            "patterns": self.patterns,
            "balance": self.balance,
            "augment": self.augment,
            "keep": self.keep,
            "batch": self.batch_size,
            "rate": self.learning_rate,
            "seed": self.random_state,
        }
        if self.warm_start and (earlier := vars(self).get("model_")):
            # Remembered options would keep each earlier model alive.
            struct = Struct("bw_terrain_train_options", {**options, "resume": earlier})
        else:
            struct = remembered("bw_terrain_train_options", *options.items())
        fit = ffi.new("bw_terrain_fit *")

        def work(device: CData) -> TerrainModel:
            plan = Plan("bw_terrain_trainer", device, given.pointer, given.count, struct.pointer)
            try:
                call(lib.bw_terrain_trainer_run, plan.pointer)
                fit[0] = lib.bw_terrain_trainer_fit(plan.pointer)[0]
                return TerrainModel._made_by("copy", lib.bw_terrain_trainer_model(plan.pointer))
            finally:
                plan.destroy()

        model = choose(self.context)._work(work)
        shapes = {"bw_terrain_fit.classes": lambda _: (model.sizes.classes,)}
        self.summary_ = Record(fit, shapes=shapes)
        return self._adopt(model)

    def _adopt(self, model: TerrainModel) -> "TerrainClassifier":
        made = model._struct
        self.classes_ = np.array([each.label for each in made.classes[0 : made.sizes.classes]])
        self.model_, self.n_features_in_ = model, made.sizes.channels
        return self

    @classmethod
    def from_model(cls, model: TerrainModel | FileName, **params: Any) -> "TerrainClassifier":
        """A fitted estimator from a TerrainModel or its file."""
        return cls(**params)._adopt(TerrainModel._given(model))

    def _map(self, X: ArrayLike, part: str, **options: Any) -> Raster:
        self._check_fitted()
        view, context, model = image(X), choose(self.context), self.model_
        call(lib.bw_terrain_check_units, model._to_c(), view.pointer)
        options.update(
            stride=self.stride, classes=part == "classes", probabilities=part == "probabilities"
        )

        def make(device: CData) -> Plan:
            struct = Struct("bw_terrain_map_options", options)
            return Plan("bw_terrain_mapper", device, model._to_c(), view.pointer, struct.pointer)

        lease = context._run(_JOB, view, (model, view.key(), *options.values()), make)
        return lease.array(part, plane=part != "probabilities")

    def predict(self, X: ArrayLike) -> Raster:
        return self._map(X, "classes")

    def predict_proba(self, X: ArrayLike) -> Raster:
        """Each class has its own probability, so they need not sum to 1."""
        return self._map(X, "probabilities")

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        return super().score(X, np.asanyarray(y)[:: self.stride, :: self.stride])

    def predict_cost(
        self,
        X: ArrayLike,
        weights: Mapping[Any, float] | Sequence[float],
        unknown_cost: float | None = None,
    ) -> Raster:
        """For find_route(): `unknown_cost`, usually 1, plus each weight times its probability.

        `weights` has one for each class, or some by label or name. math.inf is impassable.
        """
        self._check_fitted()
        listed = self._list_weights(weights) if isinstance(weights, Mapping) else list(weights)
        if len(listed) != len(self.classes_):
            raise ArgumentError(f"there are {len(listed)} weights for {len(self.classes_)} classes")
        return self._map(X, "costs", weights=tuple(listed), unknown_cost=unknown_cost)

    def _list_weights(self, weights: Mapping[Any, float]) -> list[float]:
        classes = self.model_.classes
        places = {key: at for at, each in enumerate(classes) for key in (each.label, each.name)}
        listed = [0.0] * len(classes)
        for key, weight in weights.items():
            if key not in places:
                hint = suggestion(key, map(str, places))
                raise ArgumentError(f"the model has no class {key!r}{hint}")
            listed[places[key]] = weight
        return listed
