"""Training an SVM, and cross-validating the whole chain."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._calibrate import References, Steps
from ._context import Context, choose
from ._library import FileName, call, encode, ffi, lib, produce
from ._options import Struct
from ._raster import image, spectra
from ._record import Record
from ._stored import StoredModel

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
        if not all(isinstance(each, tuple) for each in scenes):
            raise TypeError("expected a list of scenes, such as [(cube, labels)]")
        self.scenes = [Scene(*each) for each in scenes]
        self._structs = [
            Struct("bw_scene", {"cube": spectra(cube), "labels": image(labels), "group": group})
            for cube, labels, group, _ in self.scenes
        ]
        self.pointer = ffi.new("bw_scene[]", [each.pointer[0] for each in self._structs])
        self.count = len(self.scenes)


def _training_fields(scenes: CScenes, options: TrainOptions) -> dict[str, Any]:
    weights = options.get("class_weights") or {}
    references = [scene.references for scene in scenes.scenes]
    return {
        **options,
        "class_weights": [{"label": label, "weight": weights[label]} for label in weights] or None,
        "class_weight_count": len(weights),
        "references": [each or {} for each in references] if any(references) else None,
    }


def train(
    scenes: Scenes, *, context: Context | None = None, **options: "Unpack[TrainOptions]"
) -> Model:
    """Trains on the labelled pixels of all the scenes. The same input gives the same model."""
    given = CScenes(scenes)
    struct = Struct("bw_train_options", _training_fields(given, options))
    made, summary = ffi.new("bw_model **"), ffi.new("bw_train_summary *")
    with choose(context)._turn() as device:
        call(lib.bw_train, device, given.pointer, given.count, struct.pointer, made, summary)
        model = Model(made[0])
    count = made[0].class_count
    shapes = {
        f"bw_train_summary.{name}": lambda _: (count,)
        for name in ("class_pixels", "class_fold_rules")
    }
    return model._with(summary=Record(summary, shapes=shapes))


def evaluate(
    scenes: Scenes,
    *,
    hold_out: Literal["groups", "scenes", "regions", "pixels", "auto"] = "auto",
    outer_folds: int | None = None,
    context: Context | None = None,
    **options: "Unpack[TrainOptions]",
) -> Record:
    """Cross-validates pre-processing, training and each filter: see docs/evaluation.md.

    `scores` has the result of compare_scenes() for each filter, and `filter` names the best.
    """
    given = CScenes(scenes)
    training = _training_fields(given, options)
    fields = {"training": training, "hold_out": hold_out, "folds": outer_folds}
    struct = Struct("bw_evaluate_options", fields)
    with choose(context)._turn() as device:
        result = produce(
            "bw_evaluation", lib.bw_evaluate, device, given.pointer, given.count, struct.pointer
        )
    models = [Model(pointer) for pointer in result.models[0 : result.folds]]
    result.models = [ffi.NULL] * len(result.models)
    evaluation = Record(result)
    tried = {name: each for name, each in evaluation.scores.items() if each.scene_count}
    return evaluation._with(models=models, scores=tried)


def read_scene_list(path: FileName) -> list[Record]:
    """A study's CSV file: each row's `group`, and its paths `cube`, `labels`, `white`, `dark`."""
    return list(Record(produce("bw_scene_list", lib.bw_scene_list_read, encode(path))).scenes)
