"""The machine's limits, as measured."""

import importlib
from dataclasses import dataclass

import numpy as np

from peers import CORES, Array
from peers.parallel import compiled, pool
from peers.race import seconds_of

READ_WORDS = 1 << 26
MATRIX_SIDE = 1536
TRIES = 7


@compiled
def total(words: Array) -> int:
    return int(words.sum())


@dataclass(frozen=True)
class Machine:
    bytes_per_second: float
    operations_per_second: float

    def least_seconds(self, moved_bytes: float, operations: float) -> float:
        return max(moved_bytes / self.bytes_per_second, operations / self.operations_per_second)

    def __str__(self) -> str:
        speeds = self.bytes_per_second / 1e9, self.operations_per_second / 1e9
        return f"{CORES} cores read {speeds[0]:.0f} GB/s and compute {speeds[1]:.0f} GFLOP/s"


def measure() -> Machine:
    """The fastest read of 512 MB, and the fastest float32 product by OpenBLAS or oneDNN."""
    parts = np.array_split(np.ones(READ_WORDS, np.int64), CORES)
    reading = min(seconds_of(lambda: list(pool.map(total, parts))) for _ in range(TRIES))

    networks = importlib.import_module("peers.torch_autoencoder")
    matrix = np.ones((MATRIX_SIDE, MATRIX_SIDE), np.float32)
    tensor = networks.torch.from_numpy(matrix)
    products = [
        lambda: list(pool.map(lambda rows: rows @ matrix, np.array_split(matrix, CORES))),
        *[lambda: networks.linear(tensor, tensor)] * networks.torch.backends.mkldnn.is_available(),
    ]
    multiplying = min(seconds_of(product) for product in products for _ in range(TRIES))
    return Machine(8 * READ_WORDS / reading, 2 * MATRIX_SIDE**3 / multiplying)
