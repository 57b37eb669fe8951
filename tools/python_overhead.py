"""Times each job from Python and through the C API, on a 32 x 32 scene and on a large one.

The C side is the API at its best: its own context with no progress callback, and where the job has
a plan, one run into results that are made once. It is reached by a bare foreign call, whose own
cost is printed first. The two sides take turns on the same arrays, and the figure for a job is the
median difference between turns. The exit status is 1 if a job is past its limit.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import bandwise as bw
import numpy as np
from bandwise._library import CData, call, create, ffi, lib, produce
from bandwise._options import Struct
from bandwise._train import CScenes
from bandwise._view import image, spectra

SMALL_LIMIT = 0.2e-3  # seconds
LARGE_LIMIT = 0.05  # of C's time
LIMITS: list[Callable[[float], float]] = [lambda _: SMALL_LIMIT, lambda in_c: LARGE_LIMIT * in_c]
MOST_STRETCHES = 15
Work: TypeAlias = Callable[[], object]
Pair: TypeAlias = tuple[Work, Work]


def bare(function: Callable[..., int], *arguments: CData, then: Work | None = None) -> Work:
    def work() -> None:
        if function(*arguments, ffi.NULL):
            call(function, *arguments)
        if then:
            then()

    return work


def released(name: str, function: Callable[..., int], *arguments: CData) -> Work:
    result, release = ffi.new(f"{name} *"), getattr(lib, f"{name}_release")
    return bare(function, *arguments, result, then=lambda: release(result))


def tiled(array: Any, side: int) -> Any:
    """The array repeated or cut to a square, in C order."""
    rows, columns = (np.arange(side) % extent for extent in array.shape[:2])
    return np.ascontiguousarray(np.asarray(array)[np.ix_(rows, columns)])


class Jobs:
    """Each job_ method gives the work from Python, and the same through the C API."""

    def __init__(self, side: int, folder: Path) -> None:
        self.side, self.folder = side, folder
        self.device = create("bw_context", lib.bw_context_create, ffi.NULL)
        self.model = bw.Model.load(bw.sample.model)
        self.cube = tiled(bw.read(bw.sample.cube), side).astype(np.float32)
        self.photo = tiled(bw.read(bw.sample.photo), side)
        self.truth = tiled(bw.read(bw.sample.labels), side)
        self.labels = np.where(np.isin(self.truth, (2, 3, 11, 15)), self.truth, 0)
        self.labels[145:], self.labels[:, 145:] = 0, 0
        self.kept: list[Any] = []
        self.c_cube = self.keep(spectra(self.cube))
        self.c_photo = self.keep(image(self.photo))

    def keep(self, owner: Any) -> CData:
        self.kept.append(owner)
        return owner.pointer

    def options(self, job: str, **fields: object) -> CData:
        return self.keep(Struct(f"bw_{job}_options", fields))

    def planned(self, name: str, arguments: list[CData], result: str, given: CData) -> Work:
        """For a job whose `result` function makes one raster."""
        plan = create(name, getattr(lib, f"{name}_create"), self.device, *arguments)
        made = produce("bw_raster", getattr(lib, f"{name}_{result}"), plan, given, ffi.NULL)
        return bare(getattr(lib, f"{name}_run"), plan, given, made)

    def job_read(self) -> Pair:
        bw.write(path := self.folder / "in.npy", self.cube)
        return lambda: bw.read(path), released(
            "bw_raster", lib.bw_raster_read, bytes(path), ffi.NULL
        )

    def job_write(self) -> Pair:
        path = self.folder / "out.npy"
        return lambda: bw.write(path, self.cube), bare(
            lib.bw_raster_write, bytes(path), self.c_cube
        )

    def job_calibrate(self) -> Pair:
        references = bw.References(self.cube[:1] + 9000, self.cube[:1] / 10)
        lighting = self.keep(Struct("bw_references", references._to_c()))
        in_c = self.planned(
            "bw_calibrator", [self.c_cube, lighting, ffi.NULL], "result", self.c_cube
        )
        return lambda: bw.calibrate(self.cube, references), in_c

    def job_train(self) -> Pair:
        scenes, made = [(self.cube, self.labels)], ffi.new("bw_model **")
        arguments = self.keep(CScenes(scenes)), 1, self.options("train", cost=1, filter="none")
        in_c = bare(
            lib.bw_train,
            *(self.device, *arguments, made, ffi.NULL),
            then=lambda: lib.bw_model_destroy(made[0]),
        )
        return lambda: bw.SVC(C=1, filter="none").fit(*scenes[0]), in_c

    def job_evaluate(self) -> Pair:
        scenes = [(self.cube, self.labels)]
        options = self.options("evaluate", training={"cost": 1, "filter": "none"}, folds=2)
        arguments = self.device, self.keep(CScenes(scenes)), 1, options
        in_c = released("bw_evaluation", lib.bw_evaluate, *arguments)
        return lambda: bw.evaluate(scenes, cost=1, filter="none", outer_folds=2), in_c

    def classify(self, filter: Any, *, probabilities: bool) -> Pair:
        options = self.options("classify", filter=filter, probabilities=probabilities)
        arguments = self.device, self.model._to_c(), self.c_cube, options
        plan = create("bw_classifier", lib.bw_classifier_create, *arguments)
        result = produce("bw_classification", lib.bw_classification_create, plan, self.c_cube)
        svc = bw.SVC.from_model(self.model, filter=filter)
        method = svc.predict_proba if probabilities else svc.predict
        return lambda: method(self.cube), bare(lib.bw_classifier_run, plan, self.c_cube, result)

    def job_classify_knn(self) -> Pair:
        return self.classify("knn", probabilities=False)

    def job_classify_gaussian(self) -> Pair:
        return self.classify("gaussian", probabilities=True)

    def job_compare(self) -> Pair:
        found = np.roll(self.truth, 1)
        arguments = self.keep(image(found)), self.keep(image(self.truth)), 1
        in_c = released("bw_comparison", lib.bw_compare, *arguments)
        return lambda: bw.compare(found, self.truth).overall_accuracy, in_c

    def job_pca(self) -> Pair:
        arguments, pca = [self.c_cube, self.options("pca", components=3)], bw.PCA(3)
        in_c = self.planned("bw_pca", arguments, "scores", self.c_cube)
        return lambda: pca.fit_transform(self.cube), in_c

    def job_cluster(self) -> Pair:
        options = self.options("cluster", method="kmeans", clusters=8, iterations=5)
        in_c = self.planned("bw_clusterer", [self.c_cube, options], "map", self.c_cube)
        kmeans = bw.KMeans(8, max_iter=5)
        return lambda: kmeans.fit_predict(self.cube), in_c

    @cached_property
    def autoencoder(self) -> bw.Autoencoder:
        return bw.Autoencoder(max_iter=20).fit(self.cube)

    def job_autoencoder_train(self) -> Pair:
        arguments = self.device, self.c_cube, self.options("autoencoder", iterations=20)
        plan = create("bw_autoencoder_trainer", lib.bw_autoencoder_trainer_create, *arguments)
        in_c = bare(lib.bw_autoencoder_trainer_run, plan, self.c_cube)
        return lambda: bw.Autoencoder(max_iter=20).fit(self.cube), in_c

    def job_encode(self) -> Pair:
        arguments = [self.autoencoder.model_._to_c(), lib.BW_ENCODE, self.c_cube]
        in_c = self.planned("bw_coder", arguments, "result", self.c_cube)
        return lambda: self.autoencoder.transform(self.cube), in_c

    def job_decode(self) -> Pair:
        codes = self.autoencoder.transform(self.cube)
        given = self.keep(spectra(codes))
        arguments = [self.autoencoder.model_._to_c(), lib.BW_DECODE, given]
        in_c = self.planned("bw_coder", arguments, "result", given)
        return lambda: self.autoencoder.inverse_transform(codes), in_c

    def job_knn(self) -> Pair:
        points, labels = self.cube[:32, :32], self.labels[:32, :32]
        references = self.keep(spectra(points))
        arguments = self.device, references, self.keep(image(labels)), ffi.NULL
        plan = create("bw_knn", lib.bw_knn_create, *arguments)
        call(lib.bw_knn_index, plan, references)
        result = produce("bw_knn_result", lib.bw_knn_result_create, plan, self.c_cube)
        knn = bw.KNeighborsClassifier().fit(points, labels)
        return lambda: knn.predict(self.cube), bare(lib.bw_knn_search, plan, self.c_cube, result)

    def job_terrain_train(self) -> Pair:
        patterns = 4 * self.side
        scenes = self.keep(CScenes([(self.photo, self.labels)]))
        arguments = self.device, scenes, 1, self.options("terrain_train", patterns=patterns)

        def in_c() -> None:
            plan = create("bw_terrain_trainer", lib.bw_terrain_trainer_create, *arguments)
            call(lib.bw_terrain_trainer_run, plan)
            lib.bw_terrain_trainer_destroy(plan)

        return lambda: bw.TerrainClassifier(patterns=patterns).fit(self.photo, self.labels), in_c

    @cached_property
    def terrain(self) -> bw.TerrainClassifier:
        return bw.TerrainClassifier(patterns=64).fit(self.photo, self.labels)

    def map_terrain(self, **options: object) -> Work:
        arguments = (
            self.terrain.model_._to_c(),
            self.c_photo,
            self.options("terrain_map", **options),
        )
        plan = create("bw_terrain_mapper", lib.bw_terrain_mapper_create, self.device, *arguments)
        maps = produce("bw_terrain_maps", lib.bw_terrain_maps_create, plan, self.c_photo)
        return bare(lib.bw_terrain_mapper_run, plan, self.c_photo, maps)

    def job_terrain_classify(self) -> Pair:
        return lambda: self.terrain.predict(self.photo), self.map_terrain()

    def job_terrain_cost(self) -> Pair:
        weights = list(range(len(self.terrain.classes_)))
        in_c = self.map_terrain(classes=False, weights=weights)
        return lambda: self.terrain.predict_cost(self.photo, weights), in_c

    def job_route(self) -> Pair:
        costs, ends = self.cube[..., 0].copy(), ((0, 0), (self.side - 1, self.side - 1))
        in_c = released("bw_route", lib.bw_route_find, self.device, self.keep(image(costs)), *ends)
        return lambda: bw.find_route(costs, *ends), in_c

    def job_faces(self) -> Pair:
        arguments = self.device, ffi.NULL, ffi.NULL
        plan = create("bw_face_detector", lib.bw_face_detector_create, *arguments)
        in_c = bare(lib.bw_face_detector_run, plan, self.c_photo, ffi.new("bw_face_list *"))
        return lambda: bw.detect_faces(self.photo), in_c


def time_once(work: Work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(pair: Pair, seconds: float, limit: Callable[[float], float]) -> tuple[float, float, bool]:
    """C's median time, the median of what Python adds, and whether that is past the limit.

    Each goes first in turn. It takes longer while the limit is within the median's 95% interval.
    """
    python, c = pair
    turns: list[tuple[float, float]] = []
    for work in python, c, python, c:
        work()
    for _ in range(MOST_STRETCHES):
        deadline = time.perf_counter() + seconds
        while len(turns) < 5 or time.perf_counter() < deadline:
            first, second, third, fourth = map(time_once, (python, c, c, python))
            turns.append(((second + third) / 2, (first + fourth - second - third) / 2))
        in_c, added = map(statistics.median, zip(*turns, strict=True))
        over = sum(extra > limit(in_c) for _, extra in turns)
        if abs(over - len(turns) / 2) > len(turns) ** 0.5:
            break
    return in_c, added, added > limit(in_c)


def main() -> int:
    known = [name.removeprefix("job_") for name in vars(Jobs) if name.startswith("job_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"of {', '.join(known)}; default all")
    parser.add_argument("--seconds", type=float, default=2, help="for each job and size, at least")
    parser.add_argument("--side", type=int, default=512, help="of the large scene")
    arguments = parser.parse_args()
    if unknown := set(arguments.jobs) - set(known):
        parser.error(f"there is no job {unknown.pop()!r}")
    os.environ.setdefault("POCL_AFFINITY", "1")

    floor = statistics.median(time_once(bare(lambda *_: not lib.bw_version())) for _ in range(999))
    print(f"{bw.default_context().device.name}; a bare call takes {floor * 1e6:.1f} µs\n")
    print("| Job | Small in C | Python adds | Large in C | Python adds |\n|---|---|---|---|---|")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        sizes = [Jobs(side, Path(folder)) for side in (32, arguments.side)]
        for name in arguments.jobs or known:
            (small, to_small, small_missed), (large, to_large, large_missed) = (
                race(getattr(jobs, f"job_{name}")(), arguments.seconds, limit)
                for jobs, limit in zip(sizes, LIMITS, strict=True)
            )
            missed |= small_missed or large_missed
            print(
                f"| {name.replace('_', ' ')} | {small * 1e3:.2f} ms | {to_small * 1e3:.3f} ms"
                f" | {large * 1e3:.1f} ms | {to_large / large:.1%} |",
                flush=True,
            )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
