"""The terrain network over a whole image, by PyTorch and by ONNX Runtime, in several forms."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper

from peers import CORES, Array
from peers.parallel import pool

REACH = 14
HEIGHT, SLOPE = 1.7159, 2 / 3

# The stride and dilation of each layer, for outputs at every pixel or at every fourth.
GEOMETRY = {1: [(1, 1), (1, 2), (1, 4), (1, 1)], 4: [(2, 1), (2, 1), (1, 1), (1, 1)]}

Layers = list[tuple[Array, Array]]  # weights and biases
Engine = Callable[[Array], Array]  # rows x columns x channels of bytes to classes x rows x columns


def layers_of(tensors: dict[str, Array]) -> Layers:
    layers = []
    for name, side in ("first", 5), ("second", 5), ("hidden", 5), ("last", 1):
        biases = tensors[f"{name}.bias"].copy()
        weights = tensors[f"{name}.weight"].reshape(len(biases), -1, side, side).copy()
        layers.append((weights, biases))
    return layers


def mirrored(image: Array) -> Array:
    return np.pad(image, ((REACH, REACH), (REACH, REACH), (0, 0)), "reflect")


def patterns_of(image: Array, rows: Array, columns: Array) -> Array:
    windows = np.lib.stride_tricks.sliding_window_view(mirrored(image), [2 * REACH + 1] * 2, (0, 1))
    patterns: Array = windows[rows, columns]
    return patterns


@contextmanager
def a_thread_for_each_tile() -> Iterator[None]:
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(CORES)


def folded(tensors: dict[str, Array]) -> Layers:
    """Takes the scaling and the activation's constants into the weights, to leave plain tanh."""
    layers, centre, scale = layers_of(tensors), tensors["centre"], tensors["scale"]
    weights, biases = layers[0]
    weights = weights * scale[:, None, None]
    first = weights, biases - (weights * centre[:, None, None]).sum(axis=(1, 2, 3))
    scaled = [first, *((HEIGHT * weights, biases) for weights, biases in layers[1:])]
    return [((SLOPE * w).astype(np.float32), (SLOPE * b).astype(np.float32)) for w, b in scaled]


def pytorch(layers: Layers, stride: int) -> Engine:
    """Channels last, with each tanh fused into its convolution by oneDNN."""
    fused = torch.ops.mkldnn._convolution_pointwise
    pack = torch.ops.mkldnn._reorder_convolution_weight
    steps: list[tuple[object, ...]] = []
    for (weights, biases), (step, dilation) in zip(layers, GEOMETRY[stride], strict=True):
        shape = [0, 0], [step] * 2, [dilation] * 2, 1
        kernel = torch.from_numpy(weights).contiguous(memory_format=torch.channels_last)
        packed = pack(kernel, *shape, [1, weights.shape[1], 128, 128])
        steps.append((packed, torch.from_numpy(biases), *shape, "tanh", [], None))

    def run(pixels: Array) -> Array:
        maps = torch.from_numpy(pixels.astype(np.float32, order="C")[None]).permute(0, 3, 1, 2)
        for arguments in steps:
            maps = fused(maps, *arguments)
        outputs: Array = maps[0].numpy()
        return outputs

    return run


def onnx_runtime(layers: Layers, stride: int) -> Engine:
    nodes = []
    constants: list[TensorProto] = []
    for i, (layer, (step, dilation)) in enumerate(zip(layers, GEOMETRY[stride], strict=True)):
        names = [f"weights{i}", f"biases{i}"]
        constants += map(numpy_helper.from_array, layer, names)
        ends = [f"maps{i}", *names], [f"sums{i}"]
        nodes.append(helper.make_node("Conv", *ends, strides=[step] * 2, dilations=[dilation] * 2))
        nodes.append(helper.make_node("Tanh", [f"sums{i}"], [f"maps{i + 1}"]))
    first, last = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, channels, None, None])
        for name, channels in (("maps0", layers[0][0].shape[1]), ("maps4", len(layers[-1][1])))
    )
    graph = helper.make_graph(nodes, "terrain", [first], [last], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)

    def run(pixels: Array) -> Array:
        planes = pixels.transpose(2, 0, 1).astype(np.float32, order="C")
        outputs: Array = session.run(None, {"maps0": planes[None]})[0][0]
        return outputs

    return run


@dataclass(frozen=True)
class Form:
    """Each core takes whole tiles, so that a layer's output stays in its cache."""

    library: Callable[[Layers, int], Engine]
    dilated: bool  # or else the strided network, once for each phase
    tile: int  # outputs each way

    def __str__(self) -> str:
        library = "PyTorch" if self.library is pytorch else "ONNX Runtime"
        return f"{library}, {'dilated' if self.dilated else 'strided'}, in tiles of {self.tile}"

    def prepare(self, tensors: dict[str, Array], stride: int) -> Callable[[Array], Array]:
        """Returns a function from an image to the index of each cell's class."""
        step = 1 if self.dilated else 4
        engine, phases = self.library(folded(tensors), step), step // stride
        span = self.tile * step

        def classify(image: Array) -> Array:
            rows, columns = image.shape[:2]
            padded = mirrored(image)
            winners = np.empty((-(-rows // stride), -(-columns // stride)), np.uint8)

            def fill(corner: tuple[int, int]) -> None:
                top, left = corner
                side = span - step + 1 + 2 * REACH
                best = engine(padded[top : top + side, left : left + side]).argmax(axis=0)
                cells = winners[top // stride :: phases, left // stride :: phases]
                cells[: best.shape[0], : best.shape[1]] = best

            def starts(size: int) -> list[int]:
                return [at for at in range(0, size, stride) if at % span < step]

            list(pool.map(fill, product(starts(rows), starts(columns))))
            return winners

        return classify


def forms(stride: int) -> list[Form]:
    dilations = (True, False) if stride == 1 else (False,)
    return [Form(*each) for each in product((pytorch, onnx_runtime), dilations, (63, 125, 250))]


def exact_outputs(layers: Layers, patterns: Array) -> Array:
    """In float64, from scaled patterns x channels x 29 x 29."""
    maps = torch.from_numpy(patterns).double()
    for layer in layers:
        weights, biases = (torch.from_numpy(part).double() for part in layer)
        maps = HEIGHT * torch.tanh(SLOPE * torch.nn.functional.conv2d(maps, weights, biases, 2))
    outputs: Array = maps.flatten(1).numpy()
    return outputs
