"""Training an SVM, and cross-validating the whole chain."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._calibrate import References, Steps
from ._context import Context, choose
from ._library import FileName, call, encode, ffi, lib, produce, text
from ._options import Struct, check_names, remembered
from ._record import Record
from ._stored import StoredModel
from ._view import image, spectra

if TYPE_CHECKING:
    from typing_extensions import Unpack

Filter: TypeAlias = Literal["knn", "gaussian", "none", "auto"]


class Model(StoredModel):
    """A one-against-one SVM, with the fields of model.h. load() also reads LIBSVM's files."""

    _C_NAME = "bw_model"
    classes: list[Record]
    cube_bands: int
    kernel: str
    filter: str
    cost: float
    has_probabilities: bool
    weights: NDArray[np.float64] | None
    summary: Record | None = None  # of its training, unless it was loaded

    def with_palette(self, palette: FileName) -> "Model":
        """A copy whose classes have the names and colours of "helicoid", a CSV file or a map."""
        model = self._from_bytes(self._to_bytes())
        call(lib.bw_model_apply_palette, model._to_c(), encode(palette))
        return model


class Scene(NamedTuple):
    cube: ArrayLike
    labels: ArrayLike  # on the cube's grid; 0 is unlabelled
    group: str | None = None  # scenes of one group, such as a patient's, are held out together
    references: References | None = None


Scenes: TypeAlias = Sequence[Scene | tuple[ArrayLike, ArrayLike]]


class TrainOptions(TypedDict, total=False):
    """See docs/training.md. What is absent or None is chosen by cross-validation, or is usual."""

    kernel: Literal["linear", "rbf"]
    cost: float | None  # C
    gamma: float | None  # on standardised bands
    folds: int | None
    seed: int | None
    filter: Filter
    balanced: bool
    class_weights: Mapping[int, float] | None  # by label
    steps: Steps | None


class CScenes:
    def __init__(self, scenes: Scenes) -> None:
        self.count = len(scenes)
        self.pointer = ffi.new("bw_scene[]", self.count)
        self.references: list[References | None] = []
        self._kept = []
        for index, scene in enumerate(scenes):
            if not isinstance(scene, tuple):
                raise TypeError("expected a list of scenes, such as [(cube, labels)]")
            cube, labels, group, references = Scene(*scene)
            views, name = (spectra(cube), image(labels)), ffi.NULL if group is None else text(group)
            self.pointer[index] = views[0].pointer, views[1].pointer, name
            self.references.append(references)
            self._kept.append((views, name))


def _training(scenes: CScenes, options: TrainOptions) -> Struct:
    check_names(options, TrainOptions.__annotations__)
    weights = options.pop("class_weights", None) or {}
    references = scenes.references
    if not weights and not any(references):
        return remembered("bw_train_options", *options.items())
    fields = {
        **options,
        "class_weights": [{"label": label, "weight": weights[label]} for label in weights] or None,
        "class_weight_count": len(weights),
        "references": [each or {} for each in references] if any(references) else None,
    }
    return Struct("bw_train_options", fields)


class Evaluation(Record):
    folds: int
    filter: str  # the best

    @cached_property
    def scores(self) -> dict[str, Record]:
        """The result of compare_scenes() for each filter that was tried."""
        return {name: each for name, each in self._read("scores").items() if each.scene_count}

    @cached_property
    def models(self) -> list[Model]:
        """Each fold's."""
        return [Model(each, self._owner) for each in self._struct.models[0 : self.folds]]


def train(
    scenes: Scenes, *, context: Context | None = None, **options: "Unpack[TrainOptions]"
) -> Model:
    """Trains on the labelled pixels of all the scenes. The same input gives the same model."""
    given = CScenes(scenes)
    struct = _training(given, options)
    made, summary = ffi.new("bw_model **"), ffi.new("bw_train_summary *")
    arguments = given.pointer, given.count, struct.pointer, made, summary
    choose(context)._work(lambda device: call(lib.bw_train, device, *arguments))
    count = made[0].class_count
    arrays = "bw_train_summary.class_pixels", "bw_train_summary.class_fold_rules"
    shapes = dict.fromkeys(arrays, lambda _: (count,))
    return Model(made[0])._with(summary=Record(summary, shapes=shapes))


def evaluate(
    scenes: Scenes,
    *,
    hold_out: Literal["groups", "scenes", "regions", "pixels", "auto"] = "auto",
    outer_folds: int | None = None,
    context: Context | None = None,
    **options: "Unpack[TrainOptions]",
) -> Evaluation:
    """Cross-validates pre-processing, training and each filter: see docs/evaluation.md."""
    given = CScenes(scenes)
    training = _training(given, options)
    usual = remembered("bw_evaluate_options", ("hold_out", hold_out), ("folds", outer_folds))
    whole = ffi.new("bw_evaluate_options *", usual.pointer[0])
    whole.training = training.pointer[0]
    arguments = given.pointer, given.count, whole
    return Evaluation(
        choose(context)._work(
            lambda device: produce("bw_evaluation", lib.bw_evaluate, device, *arguments)
        )
    )


def read_scene_list(path: FileName) -> list[Record]:
    """A study's CSV file: each row's `group`, and its paths `cube`, `labels`, `white`, `dark`."""
    return list(Record(produce("bw_scene_list", lib.bw_scene_list_read, encode(path))).scenes)
