"""Each job on a scene: its command, its call from Python, its race and its least work.

The least work counts only what no exact method could avoid, so it errs on the low side.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import comb, log2
from pathlib import Path
from typing import Literal

import bandwise as bw
import numpy as np
from bandwise._library import ffi, lib
from bandwise._view import image

from peers import (
    Array,
    calibration,
    clustering,
    faces,
    files,
    jobs,
    neighbours,
    rbf,
    terrain_maps,
    terrain_training,
    training,
)
from peers.coder import Coder
from peers.command import Arguments, Bandwise
from peers.model import read_support_vectors, read_tensors
from peers.race import Track
from peers.results import Outcome
from peers.scene import MASK_SIZE, Scene

TERRAIN_STRIDE = 4


@dataclass(frozen=True)
class Case:
    arguments: Arguments
    in_python: Callable[[], object]
    race: Callable[[Track], Outcome]
    pixels: int
    moved_bytes: float
    operations: float = 0
    in_c: Callable[[], object] | None = None  # for a command that has no report
    before_each: Callable[[], None] = lambda: None  # of either side's runs, and not timed


def raster(scene: Scene) -> Array:
    return bw.Raster(scene.cube, no_data=scene.settings.no_data if scene.no_data_option else None)


def on_cube(
    scene: Scene,
    sides: tuple[Arguments, Callable[[], object], Callable[[Track], Outcome]],
    operations_per_pixel: float,
    *,
    reads: int = 1,
    result_bytes: int = 1,
) -> Case:
    """Only valid pixels need to be read and computed."""
    pixels = scene.settings.rows * scene.settings.columns
    valid_share = 1 - scene.settings.no_data_share
    moved = reads * scene.cube.nbytes * valid_share + pixels * result_bytes
    return Case(*sides, pixels, moved, pixels * valid_share * operations_per_pixel)


def coupling_operations(classes: int) -> int:
    """Its matrix and one test of convergence."""
    return 4 * classes**2 if classes > 2 else 0


def svm_operations(scene: Scene) -> int:
    classes = scene.settings.classes
    return 2 * scene.settings.bands * comb(classes, 2) + coupling_operations(classes)


def classifying(
    bandwise: Bandwise, path: Path, spatial_filter: Literal["knn", "gaussian", "none"]
) -> tuple[Arguments, Callable[[], object]]:
    settings = bandwise.scene.settings
    cube, model = raster(bandwise.scene), bw.Model.load(path)
    return bandwise.classify_arguments(path, spatial_filter), lambda: bw.classify(
        cube,
        model,
        filter=spatial_filter,
        neighbours=settings.neighbours,
        lambda_=settings.spatial_weight,
    )


def original(bandwise: Bandwise) -> Case:
    scene, settings = bandwise.scene, bandwise.scene.settings
    sides = *classifying(bandwise, bandwise.model_path, "knn"), jobs.original_chain
    filtering = 4 * settings.bands + settings.neighbours * settings.classes
    return on_cube(scene, sides, svm_operations(scene) + filtering, reads=2)


def alternative(bandwise: Bandwise) -> Case:
    scene = bandwise.scene
    sides = *classifying(bandwise, bandwise.model_path, "gaussian"), jobs.alternative_chain
    return on_cube(scene, sides, svm_operations(scene) + 2 * MASK_SIZE * scene.settings.classes)


def kernel_svm(bandwise: Bandwise) -> Case:
    scene, settings = bandwise.scene, bandwise.scene.settings
    path = rbf.train_libsvm(scene)
    vectors = len(read_support_vectors(path, settings.bands).vectors)
    sums = 2 * vectors * (settings.bands + settings.classes - 1)
    sides = *classifying(bandwise, path, "none"), rbf.against_blas
    return on_cube(scene, sides, sums + coupling_operations(settings.classes))


def pca(bandwise: Bandwise) -> Case:
    scene = bandwise.scene
    in_python = partial(bw.PCA().fit_transform, raster(scene))
    sides = jobs.pca_arguments(bandwise), in_python, jobs.first_component
    return on_cube(scene, sides, 4 * scene.settings.bands, reads=2, result_bytes=4)


def kmeans(bandwise: Bandwise) -> Case:
    scene = bandwise.scene
    estimator = bw.KMeans(clustering.CLUSTERS, max_iter=clustering.ITERATIONS)
    arguments = clustering.kmeans_arguments(bandwise, clustering.ITERATIONS)
    sides = arguments, partial(estimator.fit, raster(scene)), clustering.kmeans
    return on_cube(scene, sides, 2 * scene.settings.bands * clustering.CLUSTERS, reads=2)


def hierarchical(bandwise: Bandwise) -> Case:
    scene, levels = bandwise.scene, int(log2(clustering.CLUSTERS))
    in_python = partial(bw.HierarchicalKMeans(clustering.CLUSTERS).fit, raster(scene))
    sides = clustering.cluster_arguments(bandwise), in_python, clustering.hierarchical
    return on_cube(scene, sides, 4 * scene.settings.bands * levels, reads=2)


def train(bandwise: Bandwise) -> Case:
    """On the scene's labelled cube, whose size is fixed."""
    scene = bandwise.scene
    estimator = bw.SVC(C=training.COST, filter="knn")
    samples = int(np.count_nonzero(scene.training_labels)) * scene.settings.bands
    return Case(
        jobs.training_arguments(bandwise, [scene.training_cube_path, scene.training_labels_path]),
        partial(estimator.fit, scene.training_cube, scene.training_labels),
        jobs.linear_training,
        pixels=1,
        moved_bytes=samples * scene.cube.itemsize,
        operations=4 * samples * (scene.settings.classes - 1) * (training.FOLDS + 1),
    )


def calibrate(bandwise: Bandwise) -> Case:
    scene = bandwise.scene
    arguments, white, dark = calibration.write_references(bandwise)
    in_python = partial(bw.calibrate, raster(scene), bw.References(white, dark))
    sides = arguments, in_python, calibration.reflectance
    return on_cube(scene, sides, 2 * scene.settings.bands, result_bytes=4 * scene.settings.bands)


def knn(bandwise: Bandwise) -> Case:
    scene, settings = bandwise.scene, bandwise.scene.settings
    cube = raster(scene)

    def in_python() -> object:
        estimator = bw.KNeighborsClassifier(settings.neighbours)
        return estimator.fit(scene.training_cube, scene.training_labels).predict(cube)

    sides = neighbours.map_arguments(bandwise), in_python, neighbours.class_map
    return on_cube(scene, sides, 2 * settings.bands * settings.neighbours)


def network(step: str, bandwise: Bandwise) -> Case:
    coder = Coder(bandwise)
    cube, fitted = (
        bw.Raster(coder.cube, no_data=coder.no_data),
        bw.Autoencoder.from_model(coder.path),
    )
    trainer = bw.Autoencoder(coder.code, optimizer="delta", sample=1, max_iter=coder.UPDATES)
    steps: dict[str, tuple[Callable[[], object], int]] = {
        # A pass through half of the network; an update is two forward and nearly four back.
        "train": (partial(trainer.fit, cube), 5 * coder.UPDATES + 2),
        "encode": (partial(fitted.transform, cube), 1),
        "decode": (partial(fitted.inverse_transform, fitted.transform(cube)), 1),
    }
    in_python, passes = steps[step]
    pixels, valid = cube.shape[0] * cube.shape[1], 1 - bandwise.scene.settings.no_data_share
    moved = 4 * cube.size if step == "decode" else cube.nbytes * valid
    operations = passes * 2 * (coder.start[0].size + coder.start[2].size) * pixels * valid
    race = partial(coder.race, step)
    return Case(coder.arguments[step], in_python, race, pixels, moved, operations)


def terrain(bandwise: Bandwise) -> Case:
    settings = bandwise.scene.settings
    shape = settings.rows, settings.columns
    image_path, model_path = terrain_maps.write_inputs(bandwise, shape, settings.classes)
    image, tensors = np.load(image_path), read_tensors(model_path)[0]
    # A cell has four new places of the first layer, and one of each other.
    weights = sum(tensor.size for name, tensor in tensors.items() if name.endswith("weight"))
    weights += 3 * tensors["first.weight"].size
    estimator = bw.TerrainClassifier.from_model(model_path, stride=TERRAIN_STRIDE)
    return Case(
        terrain_maps.map_arguments(bandwise, image_path, model_path, TERRAIN_STRIDE),
        partial(estimator.predict, image),
        partial(terrain_maps.race, TERRAIN_STRIDE, shape=shape, classes=settings.classes),
        pixels=shape[0] * shape[1],
        moved_bytes=image.nbytes,
        operations=2 * weights * shape[0] * shape[1] / TERRAIN_STRIDE**2,
    )


def route(bandwise: Bandwise) -> Case:
    """Over the scene's middle band, with a high cost in place of no-data."""
    scene = bandwise.scene
    band = np.nan_to_num(scene.cube[:, :, scene.settings.bands // 2].astype(np.float64), nan=3)
    costs = np.ascontiguousarray(0.01 + np.abs(band) / np.abs(band).mean())
    return Case(
        terrain_training.write_costs(bandwise, costs),
        partial(bw.find_route, costs, (0, 0), (costs.shape[0] - 1, costs.shape[1] - 1)),
        partial(terrain_training.race_route, costs=costs),
        costs.size,
        costs.nbytes,
    )


def find_faces(bandwise: Bandwise) -> Case:
    settings = bandwise.scene.settings
    photo = faces.crowd(settings.rows, settings.columns)
    path = faces.write_photo(bandwise, "crowd", photo)
    return Case(
        faces.face_arguments(path, faces.FRONTAL),
        partial(bw.detect_faces, photo, scale=faces.SCALE),
        partial(faces.race, lambda _: photo),
        photo.size,
        photo.nbytes,
    )


def compare(bandwise: Bandwise) -> Case:
    arguments, found, truth = files.write_maps(bandwise)
    in_python = partial(bw.compare, found, truth)
    views, result = (image(found), image(truth)), ffi.new("bw_comparison *")

    def in_c() -> None:
        if lib.bw_compare(views[0].pointer, views[1].pointer, 1, result, ffi.NULL):
            in_python()  # for its exception
        lib.bw_comparison_release(result)

    return Case(arguments, in_python, files.compare, found.size, 2 * found.nbytes, in_c=in_c)


def convert(bandwise: Bandwise) -> Case:
    scene = bandwise.scene
    arguments, target, interleave = files.conversion(bandwise)
    in_python = partial(bw.convert, scene.cube_path, target, interleave=interleave, map=True)
    return Case(arguments, in_python, files.convert, 1, 2 * scene.cube.nbytes)


def convert_to_new_name(bandwise: Bandwise) -> Case:
    return replace(convert(bandwise), before_each=partial(files.remove_converted, bandwise))


JOBS: dict[str, Callable[[Bandwise], Case]] = {
    "original": original,
    "alternative": alternative,
    "rbf": kernel_svm,
    "pca": pca,
    "kmeans": kmeans,
    "hierarchical": hierarchical,
    "train": train,
    "calibrate": calibrate,
    "knn": knn,
    "autoencoder": partial(network, "train"),
    "encode": partial(network, "encode"),
    "decode": partial(network, "decode"),
    "terrain": terrain,
    "route": route,
    "faces": find_faces,
    "compare": compare,
    "convert": convert_to_new_name,
    "convert-over": convert,
}
SLOW_PEERS = {"original", "rbf", "kmeans", "hierarchical", "knn", "route"}
