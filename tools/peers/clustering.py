"""Clustering: k-means against scikit-learn's, and the hierarchy against one in plain NumPy."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.cluster import KMeans

from peers import Array
from peers.command import Arguments, Bandwise
from peers.race import Track, seconds_of
from peers.results import Check, Outcome

CLUSTERS = 24
ITERATIONS = 20
MOST_SPLIT_ITERATIONS = 50
SETTLED_PIXELS = 1000
SPREAD_STEPS = 3


def spectra_of(track: Track) -> Array:
    scene = track.bandwise.scene
    return np.array(scene.of_valid(scene.cube), np.float32, order="C")


def cluster_arguments(bandwise: Bandwise, *options: str) -> Arguments:
    cube, result = bandwise.scene.cube_arguments, bandwise.result_path
    return ["cluster", *cube, "--clusters", str(CLUSTERS), *options, "-o", result]


def kmeans_arguments(bandwise: Bandwise, iterations: int) -> Arguments:
    return cluster_arguments(bandwise, "--method", "kmeans", "--iterations", str(iterations))


def residuals(spectra: Array, labels: Array) -> tuple[float, float]:
    """Sums of squared distances: from each cluster's mean, and from its best line through 0."""
    from_means = from_lines = 0.0
    for label in np.unique(labels):
        members = spectra[labels == label].astype(np.float64)
        squares = np.vdot(members, members)
        from_means += squares - len(members) * np.square(members.mean(axis=0)).sum()
        from_lines += squares - top_square(members)
    return from_means, from_lines


def kmeans(track: Track) -> Outcome:
    """bandwise's time includes k-means++. The peer is handed the start that this gave."""
    bandwise, spectra = track.bandwise, spectra_of(track)
    start_path = bandwise.scene.folder / "start.npy"
    bandwise.run([*kmeans_arguments(bandwise, 0), "--centres", start_path])
    start = np.load(start_path)

    def fit(algorithm: str, values: Array = spectra) -> KMeans:
        options = {"n_init": 1, "max_iter": ITERATIONS, "tol": 0, "copy_x": False}
        return KMeans(len(start), init=start, algorithm=algorithm, **options).fit(values)

    # In float32, scikit-learn's own rounding can take it past the limits below.
    exact = fit("lloyd", spectra.astype(np.float64)).labels_
    fit("lloyd")
    best = min(("lloyd", "elkan"), key=lambda algorithm: seconds_of(lambda: fit(algorithm)))
    timing, _ = track.race(kmeans_arguments(bandwise, ITERATIONS), lambda: fit(best))
    labels = bandwise.scene.of_valid(bandwise.result())
    ours, theirs = residuals(spectra, labels)[0], residuals(spectra, exact)[0]
    checks = [
        Check("inertia's relative difference", abs(ours / theirs - 1), 1e-4),
        # A pixel that rounding tips moves two centres, and they tip more in later iterations.
        Check("share of map differing", float(np.mean(labels != exact + 1)), 1e-2),
    ]
    return Outcome(f"scikit-learn's KMeans ({best})", checks, timing)


@dataclass
class Leaf:
    pixels: Array
    in_second: Array
    gain: float


def top_square(spectra: Array) -> float:
    """Spectra lie far from 0, so the power method needs few steps from their mean."""
    wide = spectra.astype(np.float64)
    scores = np.ones(len(wide))
    for _ in range(2):
        axis = scores @ wide
        scores = wide @ (axis / (np.linalg.norm(axis) or 1))
    return float(scores @ scores)


def spread(centred: Array, mean: Array) -> Array:
    """The direction of most variance, as a few Lanczos steps from the mean's direction find it."""
    basis, images = np.zeros((2, min(SPREAD_STEPS, len(mean)), len(mean)))
    vector = mean
    for step in range(len(basis)):
        vector = vector - basis @ vector @ basis
        basis[step] = vector / (np.linalg.norm(vector) or 1)
        images[step] = centred @ basis[step].astype(np.float32) @ centred
        vector = images[step]
    direction = np.linalg.eigh(basis @ images.T)[1][:, -1] @ images
    return np.asarray(direction / (np.linalg.norm(direction) or 1), np.float32)


def try_split(spectra: Array, pixels: Array) -> Leaf:
    """2-means, from the two sides of the plane through the mean that lies across the spread."""
    members = spectra[pixels]
    mean = members.mean(axis=0, dtype=np.float64)
    centred = members - mean.astype(np.float32)
    in_second = centred @ spread(centred, mean) > 0
    for _ in range(MOST_SPLIT_ITERATIONS):
        if in_second.all() or not in_second.any():
            return Leaf(pixels, in_second, -np.inf)
        sides = np.stack([~in_second, in_second]).astype(np.float32)
        first, second = sides @ centred / sides.sum(axis=1, keepdims=True)
        earlier = in_second
        in_second = centred @ (second - first) > (second @ second - first @ first) / 2
        if np.count_nonzero(in_second != earlier) <= len(pixels) // SETTLED_PIXELS:
            break
    gain = top_square(members[in_second]) + top_square(members[~in_second]) - top_square(members)
    return Leaf(pixels, in_second, gain)


def split_leaves(spectra: Array) -> Array:
    leaves = [try_split(spectra, np.arange(len(spectra)))]
    while len(leaves) < CLUSTERS and max(leaf.gain for leaf in leaves) > -np.inf:
        leaf = leaves.pop(int(np.argmax([leaf.gain for leaf in leaves])))
        halves = leaf.pixels[~leaf.in_second], leaf.pixels[leaf.in_second]
        leaves += [try_split(spectra, half) for half in halves]
    labels = np.empty(len(spectra), np.int32)
    for label, leaf in enumerate(leaves):
        labels[leaf.pixels] = label
    return labels


def hierarchical(track: Track) -> Outcome:
    """Rounding may tip the choice between two splits, so what must agree is the clusters' fit."""
    spectra = spectra_of(track)
    briefly = replace(track, rounds=1, repeat=min(track.repeat, 3))  # the peer takes seconds
    timing, labels = briefly.race(cluster_arguments(track.bandwise), lambda: split_leaves(spectra))
    found = track.bandwise.scene.of_valid(track.bandwise.result())
    ours, theirs = residuals(spectra, found), residuals(spectra, labels)
    checks = [
        Check(f"{name} above the peer's, relative", own / other - 1, 0.03)
        for name, own, other in zip(("inertia", "rank-one residual"), ours, theirs, strict=True)
    ]
    return Outcome("plain NumPy", checks, timing)
