"""The autoencoder in PyTorch, in every form that might be the fastest on a CPU."""

import importlib
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import count, cycle, product
from typing import Any

from peers import CORES, Array

torch = importlib.import_module("torch")
Tensor = Any
Layers = list[tuple[Tensor, Tensor]]

WINDOW = 16
HALVING_UPDATES = 1000


@dataclass(frozen=True)
class Form:
    """How a gradient is computed."""

    method: str  # "autograd"; or written out, on "MKL" or with "oneDNN" and its fused sigmoid
    chunk: int  # pixels at a time
    pooled: bool  # a chunk for each core, instead of all cores on each operation

    def __str__(self) -> str:
        return f"{self.method}, chunks of {self.chunk}{' on a pool' if self.pooled else ''}"


def forms(pixels: int, usual: bool) -> Iterator[Form]:
    written_out = ["MKL", *["oneDNN"] * torch.backends.mkldnn.is_available()]
    for method, pooled in product(["autograd", *([] if usual else written_out)], (False, True)):
        most = -(-pixels // CORES) if pooled else pixels
        for chunk in sorted({min(size, most) for size in (2048, 4096, 16384)}):
            yield Form(method, chunk, pooled)


def usual_start(like: list[Array]) -> list[Array]:
    """PyTorch's own first weights."""
    torch.manual_seed(0)
    layers = [torch.nn.Linear(*reversed(weights.shape)) for weights in like[::2]]
    return [tensor.detach().numpy() for layer in layers for tensor in layer.parameters()]


@cache
def pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(CORES, initializer=torch.set_num_threads, initargs=(1,))


def linear(inputs: Tensor, weights: Tensor, biases: Tensor = None, then: str = "none") -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weights, biases, then, [], "")


def feed(layers: Layers, spectra: Tensor, method: str) -> list[Tensor]:
    values = [spectra]
    for weights, biases in layers:
        if method == "oneDNN":
            values.append(linear(values[-1], weights, biases, "sigmoid"))
        else:
            values.append(torch.nn.functional.linear(values[-1], weights, biases).sigmoid_())
    return values


def squares_of(difference: Tensor) -> Tensor:
    return difference.view(-1).dot(difference.view(-1))


class Network:
    """Its parameters are one flat tensor, so that an update is a few operations."""

    def __init__(self, start: list[Array], form: Form) -> None:
        self.form = form
        self.flat = torch.cat([torch.tensor(array).view(-1) for array in start])
        pieces = self.flat.split([array.size for array in start])
        self.tensors = [piece.view(array.shape) for piece, array in zip(pieces, start, strict=True)]
        if form.method == "autograd":
            self.tensors = [tensor.detach().requires_grad_() for tensor in self.tensors]
        self.layers = list(zip(self.tensors[::2], self.tensors[1::2], strict=True))

    def chunk_squares(self, spectra: Tensor) -> Tensor:
        with torch.no_grad():
            return squares_of(feed(self.layers, spectra, self.form.method)[-1].sub_(spectra))

    def chunk_gradient(self, spectra: Tensor) -> Tensor:
        """Of half the summed squares, which follow it whole."""
        fused = self.form.method == "oneDNN"
        values = feed(self.layers, spectra, self.form.method)
        errors = values[-1] - spectra
        parts = [squares_of(errors)]
        if self.form.method == "autograd":
            parts[:0] = torch.autograd.grad(values[-1], self.tensors, errors.detach())
            return torch.cat([part.detach().view(-1) for part in parts])
        for i in reversed(range(len(self.layers))):
            errors = torch.ops.aten.sigmoid_backward(errors, values[i + 1])
            by_weight = linear(errors.T, values[i].T) if fused else errors.T @ values[i]
            parts[:0] = by_weight, errors.sum(0)
            if i > 0:
                weights = self.layers[i][0]
                errors = linear(errors, weights.T) if fused else errors @ weights
        return torch.cat([part.view(-1) for part in parts])

    def total(self, function: Callable[[Tensor], Tensor], spectra: Tensor, chunk: int) -> Tensor:
        chunks = spectra.split(chunk)
        first, *others = (pool().map if self.form.pooled else map)(function, chunks)
        for other in others:
            first += other
        return first

    def error(self, spectra: Tensor) -> float:
        return float(self.total(self.chunk_squares, spectra, 2048) / spectra.numel())

    def gradient(self, spectra: Tensor) -> tuple[Tensor, float]:
        """Returns the summed gradient, and the mean squared error."""
        sums = self.total(self.chunk_gradient, spectra, self.form.chunk)
        return sums[:-1], float(sums[-1]) / spectra.numel()


def outputs(parameters: list[Array], form: Form, table: Array) -> list[Tensor]:
    """Of some of the layers, for each chunk."""
    layers, chunks = Network(parameters, form).layers, torch.from_numpy(table).split(form.chunk)
    each = pool().map if form.pooled else map
    return list(each(lambda chunk: feed(layers, chunk, form.method)[-1], chunks))


def scaled(cube: Array) -> Tensor:
    spectra = torch.from_numpy(cube).view(-1, cube.shape[-1]).to(torch.float32, copy=True)
    low, high = spectra.aminmax()
    return spectra.sub_(low).div_(high - low)


def delta_rule(start: list[Array], form: Form, cube: Array, rate: float, updates: int) -> float:
    """Returns the least error that it met."""
    network, spectra = Network(start, form), scaled(cube)
    kept, step = network.flat.clone(), torch.zeros_like(network.flat)
    kept_gradient, kept_error, least = step, None, float("inf")
    for _ in range(updates):
        gradient, error = network.gradient(spectra)
        ratio = error / (kept_error or error)
        if ratio <= 1.04:
            kept, kept_gradient, kept_error = network.flat.clone(), gradient, error
            rate *= 1.05 if ratio < 1 else 1
        else:
            step.zero_()
            rate *= 0.7
        step.mul_(0.9).sub_(kept_gradient, alpha=rate / len(spectra))
        torch.add(kept, step, out=network.flat)
        least = min(least, error)
    return min(least, network.error(spectra))


@dataclass(frozen=True)
class Schedule:
    batch: int
    rate: float
    threshold: float
    most_updates: int
    most_seconds: float = float("inf")


def adam(start: list[Array], form: Form, cube: Array, schedule: Schedule) -> float:
    """Stops as bandwise does, and returns the error on all pixels."""
    deadline = time.perf_counter() + schedule.most_seconds
    network, spectra = Network(start, form), scaled(cube)
    order = torch.randperm(len(spectra), generator=torch.Generator().manual_seed(0))
    batches = cycle(order[: len(order) // schedule.batch * schedule.batch].split(schedule.batch))
    # The kernel behind torch.optim.Adam(fused=True), without that class's time in Python.
    state: tuple[list[Tensor], ...] = (
        [torch.zeros_like(network.flat)],
        [torch.zeros_like(network.flat)],
        [],
    )
    constants = {"beta1": 0.9, "beta2": 0.999, "weight_decay": 0, "eps": 1e-8 * schedule.batch}
    constants |= {"amsgrad": False, "maximize": False}
    number, recent = torch.zeros(()), 0.0
    for update in count():
        gradient, error = network.gradient(spectra.index_select(0, next(batches)))
        rate = schedule.rate / (1 + update / HALVING_UPDATES)
        torch._fused_adam_(
            [network.flat], [gradient], *state, [number.add_(1)], lr=rate, **constants
        )
        recent += error / WINDOW
        if (update + 1) % WINDOW == 0:
            last = update + 1 >= schedule.most_updates or time.perf_counter() > deadline
            if recent < schedule.threshold or last:
                error = network.error(spectra)
                if error < schedule.threshold or last:
                    break
            recent = 0
    return error
