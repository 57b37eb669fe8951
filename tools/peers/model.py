"""One-against-one SVMs, read from files without bandwise's help."""

import json
from dataclasses import dataclass
from itertools import combinations, takewhile
from pathlib import Path

import numpy as np

from peers import Array


@dataclass(frozen=True)
class LinearModel:
    """A pair's first class has probability 1 / (1 + exp(slope * (weights . x - rho) + offset))."""

    labels: Array
    weights: Array
    rho: Array
    slopes: Array
    offsets: Array

    def exponents(self) -> tuple[Array, Array]:
        """Returns the float32 matrix and column that turn a spectrum into each pair's exponent."""
        biases = self.offsets - self.slopes * self.rho
        weights = self.slopes[:, None] * self.weights
        return weights.astype(np.float32), biases[:, None].astype(np.float32)


def read_tensors(path: Path) -> tuple[dict[str, Array], dict[str, str]]:
    """Also returns the metadata.

    This doesn't use the safetensors package, which a machine with no network may lack.
    """
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data = file.read()
    metadata = header.pop("__metadata__")
    types = {"F64": "<f8", "F32": "<f4", "I32": "<i4", "I16": "<i2"}
    tensors = {}
    for name, entry in header.items():
        values = np.frombuffer(data[slice(*entry["data_offsets"])], types[entry["dtype"]])
        tensors[name] = values.reshape(entry["shape"])
    return tensors, metadata


def read_bandwise_model(path: Path) -> LinearModel:
    """The model must use every band, as those of these scenes do."""
    tensors, metadata = read_tensors(path)
    labels = np.array([entry["label"] for entry in json.loads(metadata["classes"])], np.uint8)
    weights = tensors["weights"] * tensors["scale"]
    rho = tensors["rho"] + weights @ tensors["centre"]
    return LinearModel(labels, weights, rho, tensors["prob_a"], tensors["prob_b"])


@dataclass(frozen=True)
class SupportVectors:
    """What a LIBSVM model file holds."""

    labels: Array
    vectors: Array
    owners: Array  # each vector's class
    coefficients: Array  # of each vector, against each class but its own
    gamma: float
    rho: Array
    slopes: Array
    offsets: Array

    def pair_coefficients(self) -> Array:
        """Returns a matrix of pairs by vectors."""
        return np.array(
            [
                self.coefficients[:, j - 1] * (self.owners == i)
                + self.coefficients[:, i] * (self.owners == j)
                for i, j in combinations(range(len(self.labels)), 2)
            ]
        )


def read_support_vectors(path: Path, bands: int) -> SupportVectors:
    lines = (line.split() for line in path.read_text().splitlines())
    header = {key: values for key, *values in takewhile(lambda words: words != ["SV"], lines)}
    classes = len(header["label"])
    owners = np.repeat(range(classes), np.array(header["nr_sv"], int))
    coefficients = np.empty((len(owners), classes - 1))
    vectors = np.zeros((len(owners), bands))
    for row, words in enumerate(lines):
        coefficients[row] = words[: classes - 1]
        for index, value in (feature.split(":") for feature in words[classes - 1 :]):
            vectors[row, int(index) - 1] = value
    rho, slopes, offsets = (np.array(header[key], float) for key in ("rho", "probA", "probB"))
    labels, gamma = np.array(header["label"], np.uint8), float(header.get("gamma", ["0"])[0])
    return SupportVectors(labels, vectors, owners, coefficients, gamma, rho, slopes, offsets)


def read_libsvm_model(path: Path, bands: int) -> LinearModel:
    model = read_support_vectors(path, bands)
    weights = model.pair_coefficients() @ model.vectors
    return LinearModel(model.labels, weights, model.rho, model.slopes, model.offsets)
