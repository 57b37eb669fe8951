"""The CPU peer's jobs. A new one is a function from a track to an outcome, and a line in JOBS."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from peers import (
    Array,
    autoencoder,
    calibration,
    chains,
    clustering,
    faces,
    metrics,
    neighbours,
    pca,
    plain,
    rbf,
    reference,
    svm,
    terrain_maps,
    terrain_training,
    training,
)
from peers.command import Arguments, Bandwise
from peers.model import LinearModel, read_bandwise_model
from peers.race import Track
from peers.results import Check, Outcome, Timing
from peers.verify import verify


def original_chain(track: Track) -> Outcome:
    scene, model = track.bandwise.scene, track.bandwise.model
    settings = scene.settings
    return track.race_chain(
        "knn",
        "NumPy on OpenBLAS, Numba and pykdtree",
        lambda: chains.original(
            scene.cube, model, settings.neighbours, settings.spatial_weight, scene.find_valid()
        ),
    )


def alternative_chain(track: Track) -> Outcome:
    scene, model = track.bandwise.scene, track.bandwise.model
    return track.race_chain(
        "gaussian",
        "NumPy on OpenBLAS, Numba and OpenCV",
        lambda: chains.alternative(scene.cube, model, scene.find_valid()),
    )


def plain_alternative_chain(track: Track) -> Outcome:
    cube, model = track.bandwise.scene.cube, track.bandwise.model
    peer = "NumPy on OpenBLAS, Numba and OpenCV, on whole arrays"
    return track.race_chain("gaussian", peer, lambda: plain.alternative(cube, model))


def pca_arguments(bandwise: Bandwise) -> Arguments:
    return ["pca", *bandwise.scene.cube_arguments, "-o", bandwise.result_path]


def first_component(track: Track) -> Outcome:
    bandwise, scene = track.bandwise, track.bandwise.scene
    timing, scores = track.race(
        pca_arguments(bandwise), lambda: pca.first_scores(scene.cube, scene.find_valid())
    )
    # The peer's float32 sums are not centred, so it is no measure of bandwise's accuracy.
    spectra = scene.of_valid(scene.cube).astype(np.float64)
    exact = reference.first_scores(spectra, spectra)

    def error(found: Array) -> float:
        return float(np.abs(found - exact).max() / np.ptp(exact))

    checks = [
        Check("score error by range", error(scene.of_valid(bandwise.result())), 1e-4),
        Check("the peer's", error(scores), 1e-3),
    ]
    return Outcome("NumPy on OpenBLAS", checks, timing)


def training_arguments(bandwise: Bandwise, files: list[Path]) -> Arguments:
    path = bandwise.scene.folder / "raced.safetensors"
    return ["train", *files, "--cost", str(training.COST), "--filter", "knn", "-o", path]


def race_training(
    track: Track, files: list[Path], pixels: tuple[Array, Array], solver: training.Solver
) -> tuple[Timing, float]:
    """Also returns how far bandwise's accuracy on other pixels is below the peer's."""
    scene, arguments = track.bandwise.scene, training_arguments(track.bandwise, files)
    timing, peer_model = track.race(arguments, lambda: training.train(*pixels, solver))

    def accuracy(model: LinearModel) -> float:
        labels = model.labels[svm.probabilities(scene.training_cube, model).argmax(axis=0)]
        truth = scene.test_labels.ravel()
        return float(np.mean(labels[truth > 0] == truth[truth > 0]))

    return timing, accuracy(peer_model) - accuracy(read_bandwise_model(Path(arguments[-1])))


def linear_training(track: Track) -> Outcome:
    """The folds differ, so the models do too: what must agree is accuracy on unseen pixels."""
    scene = track.bandwise.scene
    files = [scene.training_cube_path, scene.training_labels_path]
    timing, shortfall = race_training(track, files, scene.training_pixels(), training.libsvm)
    peer = "scikit-learn's LIBSVM on Gram matrices from OpenBLAS"
    return Outcome(peer, [Check("accuracy below the peer's", shortfall, 0.02)], timing)


def large_training(track: Track) -> Outcome:
    files, pixels = track.bandwise.scene.write_large_training_set()
    timing, shortfall = race_training(replace(track, repeat=1), files, pixels, training.liblinear)
    peer = f"scikit-learn's LIBLINEAR, on {len(pixels[1])} pixels"
    return Outcome(peer, [Check("accuracy below the peer's", shortfall, 0.002)], timing)


JOBS: dict[str, Callable[[Track], Outcome]] = {
    "original": original_chain,
    "alternative": alternative_chain,
    "alternative-whole": plain_alternative_chain,
    "pca": first_component,
    "kmeans": clustering.kmeans,
    "hierarchical": clustering.hierarchical,
    "rbf": rbf.against_blas,
    "rbf-libsvm": rbf.against_libsvm,
    "train": linear_training,
    "train-large": large_training,
    "calibrate": calibration.against_blocks,
    "calibrate-whole": calibration.against_whole_arrays,
    "reflectance": calibration.reflectance,
    "capture": calibration.files_to_map,
    **autoencoder.JOBS,
    **neighbours.JOBS,
    **terrain_maps.JOBS,
    **terrain_training.JOBS,
    **faces.JOBS,
    "verify": verify,
    "metrics": metrics.against_scikit_learn,
}
