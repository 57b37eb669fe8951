"""Most tests use one part of the sample scene, so that they share its compiled kernels."""

import bandwise as bw
import numpy as np
import pytest


@pytest.fixture(scope="session")
def scene():
    return bw.read(bw.sample.cube)


@pytest.fixture(scope="session")
def model():
    return bw.Model.load(bw.sample.model)


@pytest.fixture
def cube(scene):
    return np.array(scene[30:70, 20:68], order="F")


@pytest.fixture
def labels():
    """Three of the classes in `cube`."""
    truth = np.load(bw.sample.labels)[30:70, 20:68]
    return np.where(np.isin(truth, (2, 6, 11)), truth, 0)


@pytest.fixture
def blobs():
    """A table of 240 rows in four overlapping groups, and each row's group from 0."""
    random = np.random.default_rng(1)
    groups = random.permutation(240) % 4
    centres = random.normal(size=(4, 6))
    table = (centres[groups] + 0.6 * random.normal(size=(240, 6))) * [1, 2, 3, 4, 5, 6] + 10
    return table.astype(np.float32), groups
