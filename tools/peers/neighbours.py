"""k-NN search against FAISS's flat index, pykdtree and scikit-learn. Both sides build an index."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from pykdtree.kdtree import KDTree
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from peers import CORES, Array
from peers.command import Arguments, Bandwise
from peers.race import Track, seconds_of
from peers.results import Check, Outcome, compare_maps

K = 10
POINTS = 20_000
CHECKED_QUERIES = 500
TRIAL_QUERIES = 200
SMALL_REPEAT = 31


def faiss_flat(references: Array, queries: Array, k: int) -> Array:
    import faiss

    faiss.omp_set_num_threads(CORES)
    index = faiss.IndexFlatL2(references.shape[1])
    index.add(references)
    neighbours: Array = index.search(queries, k)[1]
    return neighbours


def scikit_learn(algorithm: str, jobs: int, references: Array, queries: Array, k: int) -> Array:
    index = NearestNeighbors(n_neighbors=k, algorithm=algorithm, n_jobs=jobs).fit(references)
    neighbours: Array = index.kneighbors(queries)[1]
    return neighbours


def pykdtree(references: Array, queries: Array, k: int) -> Array:
    neighbours: Array = KDTree(references).query(queries, k=k, sqr_dists=True)[1]
    return neighbours


SEARCHES: dict[str, Callable[..., Array]] = {
    "FAISS's flat index": faiss_flat,
    "pykdtree": pykdtree,
    "scikit-learn's brute force": partial(scikit_learn, "brute", CORES),
    "scikit-learn's k-d tree": partial(scikit_learn, "kd_tree", CORES),
    "scikit-learn's k-d tree on one core": partial(scikit_learn, "kd_tree", 1),
    "scikit-learn's ball tree": partial(scikit_learn, "ball_tree", CORES),
}


def fastest_search(references: Array, queries: Array, k: int) -> str:
    """A tree that prunes nothing takes minutes, so its first queries may rule it out."""
    best, best_seconds = "", np.inf
    for name, function in SEARCHES.items():
        # pykdtree takes no more features.
        if function is pykdtree and references.shape[1] > 127:
            continue
        search = partial(function, k=k)
        search(references[: 2 * k], queries[:1])
        if "tree" in name and len(queries) >= 5 * TRIAL_QUERIES:
            building = seconds_of(partial(search, references, queries[:1]))
            trial = seconds_of(partial(search, references, queries[:TRIAL_QUERIES]))
            if (trial - building) * len(queries) / TRIAL_QUERIES > 2 * best_seconds:
                continue
        seconds = seconds_of(partial(search, references, queries))
        if seconds < 0.5:
            seconds = min(seconds_of(partial(search, references, queries)) for _ in range(3))
        best_seconds, best = min((best_seconds, best), (seconds, name))
    return best


def exact_neighbours(references: Array, queries: Array, k: int) -> Array:
    return np.argsort(cdist(queries, references, "sqeuclidean"), axis=1, kind="stable")[:, :k]


def race(track: Track, references: Array, queries: Array) -> Outcome:
    folder = track.bandwise.scene.folder
    arrays = {"references": references, "queries": queries, "tags": np.arange(len(references)) % 7}
    paths = {name: folder / f"{name}.npy" for name in [*arrays, "neighbours"]}
    for name, array in arrays.items():
        np.save(paths[name], array)
    arguments: Arguments = ["knn", paths["references"], paths["queries"], "--labels", paths["tags"]]
    arguments += ["-k", str(K), "--neighbours", paths["neighbours"]]
    arguments += ["-o", track.bandwise.result_path]
    with threadpool_limits(CORES):  # other races leave BLAS with one thread
        name = fastest_search(references, queries, K)
        timing, theirs = track.race(arguments, lambda: SEARCHES[name](references, queries, K))
    checked = slice(None, None, max(len(queries) // CHECKED_QUERIES, 1))
    exact = exact_neighbours(references, queries[checked], K)
    ours = np.load(paths["neighbours"])
    shared = (ours[:, :, None] == theirs[:, None, :]).any(axis=2)
    checks = [
        Check("share of neighbours unlike float64's", float(np.mean(ours[checked] != exact)), 0),
        # The peer ranks in float32, or breaks ties in its own way.
        Check("share unlike the peer's", 1 - float(np.mean(shared)), 1e-2),
    ]
    return Outcome(name, checks, timing)


def spectra(track: Track) -> Outcome:
    scene = track.bandwise.scene
    pixels = np.array(scene.of_valid(scene.cube), np.float32, order="C")
    drawn = np.random.default_rng(0).permutation(len(pixels))[: 2 * POINTS]
    return race(
        replace(track, repeat=min(track.repeat, 3)), pixels[drawn[::2]], pixels[drawn[1::2]]
    )


def map_arguments(bandwise: Bandwise) -> Arguments:
    scene = bandwise.scene
    arguments: Arguments = ["knn", scene.training_cube_path, *scene.cube_arguments]
    arguments += ["--labels", scene.training_labels_path, "-k", str(scene.settings.neighbours)]
    return [*arguments, "-o", bandwise.result_path]


def class_map(track: Track) -> Outcome:
    """The scene's pixels among the labelled ones. The peer is given float32, and need not vote."""
    scene, k = track.bandwise.scene, track.bandwise.scene.settings.neighbours
    spectra, labels = scene.training_pixels()
    references = spectra.astype(np.float32)
    queries = np.array(scene.of_valid(scene.cube), np.float32, order="C")
    checked = slice(None, None, max(len(queries) // CHECKED_QUERIES, 1))
    with threadpool_limits(CORES):
        name = fastest_search(references, queries[:: max(len(queries) // 2000, 1)].copy(), k)
        timing, _ = track.race(
            map_arguments(track.bandwise), lambda: SEARCHES[name](references, queries, k)
        )
    votes = labels[exact_neighbours(references, queries[checked], k)]
    expected = np.array([np.bincount(each).argmax() for each in votes])
    found = scene.of_valid(track.bandwise.result())[checked]
    return Outcome(name, [compare_maps("share of map unlike float64's", found, expected)], timing)


def random_points(count: int, features: int, repeat: int, track: Track) -> Outcome:
    points = np.random.default_rng(0).random((2, count, features), dtype=np.float32)
    return race(replace(track, repeat=repeat), points[0], points[1])


JOBS: dict[str, Callable[[Track], Outcome]] = {
    "knn-spectra": spectra,
    "knn-map": class_map,
    "knn-uniform": partial(random_points, POINTS, 128, 3),
    "knn-small": partial(random_points, 2000, 8, SMALL_REPEAT),
    "knn-tiny": partial(random_points, 150, 4, SMALL_REPEAT),
    "knn-plane": partial(random_points, POINTS, 2, 7),
}
