"""Training the terrain network against PyTorch, and routes against scikit-image."""

import importlib
import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from peers import CORES, REPOSITORY, Array
from peers.command import Arguments, Bandwise
from peers.race import Track, seconds_of
from peers.results import Check, Outcome

BATCH, PATTERNS, TRIAL_PATTERNS = 64, 64_000, 3_200
RATE, WARM_UP_SHARE = 0.002, 0.05
BANDS = [49, 26, 16]  # of Indian Pines: near infrared, red and green
SIDE, MAP_SIDE = 29, 2000


class Trainer:
    """bandwise's recipe with no balancing, flips or turns, on patterns that are cut beforehand."""

    def __init__(self, image: Array, labels: Array) -> None:
        torch = self.torch = importlib.import_module("torch")
        torch.set_num_threads(CORES)
        scaled = ((image - image.mean(axis=(0, 1))) / image.std(axis=(0, 1))).astype(np.float32)
        padded = np.pad(scaled, [(SIDE // 2,) * 2] * 2 + [(0, 0)], "reflect")
        windows = np.lib.stride_tricks.sliding_window_view(padded, (SIDE, SIDE), (0, 1))
        self.patterns = torch.from_numpy(np.ascontiguousarray(windows[labels > 0]))
        self.classes = torch.from_numpy(np.unique(labels[labels > 0], return_inverse=True)[1])
        self.targets = 2.0 * torch.nn.functional.one_hot(self.classes) - 1

    def prepare(self, channels_last: bool, compiled: bool) -> Callable[[int], Callable[[], float]]:
        """Returns a function that trains on so many patterns, and gives one for the accuracy."""
        torch, nn = self.torch, self.torch.nn
        order = torch.channels_last if channels_last else torch.contiguous_format
        patterns = self.patterns.contiguous(memory_format=order)
        layers = nn.ModuleList([nn.Conv2d(3, 6, 5, 2), nn.Conv2d(6, 50, 5, 2)])
        layers.extend([nn.Linear(1250, 100), nn.Linear(100, self.targets.shape[1])])
        layers.to(memory_format=order)

        def outputs(values: Any) -> Any:
            for index, layer in enumerate(layers):
                sums = layer(values.flatten(1) if index == 2 else values)
                values = 1.7159 * torch.tanh(sums * (2 / 3))
            return values

        def cost(picks: Any) -> Any:
            errors = outputs(patterns[picks]) - self.targets[picks]
            return errors.square().sum() / (2 * BATCH)

        def accuracy() -> float:
            with torch.no_grad():
                return float((outputs(patterns).argmax(1) == self.classes).float().mean())

        step_cost = torch.compile(cost, dynamic=False) if compiled else cost

        def train(count: int) -> Callable[[], float]:
            torch.manual_seed(0)
            for name, parameter in layers.named_parameters():
                spread = parameter[0].numel() ** -0.5 if "weight" in name else 0
                nn.init.uniform_(parameter, -(3**0.5) * spread, 3**0.5 * spread)
            optimizer = torch.optim.Adam(layers.parameters(), fused=True)
            steps = torch.randint(len(patterns), (count // BATCH, BATCH))
            for step, picks in enumerate(steps):
                done = (step + 0.5) / len(steps)
                share = min(done / WARM_UP_SHARE, (1 - done) / (1 - WARM_UP_SHARE))
                optimizer.param_groups[0]["lr"] = RATE * share
                optimizer.zero_grad()
                step_cost(picks).backward()
                optimizer.step()
            return accuracy

        return train


def trial_seconds(train: Callable[[int], object]) -> float:
    train(4 * BATCH)
    return min(seconds_of(lambda: train(TRIAL_PATTERNS)) for _ in range(3))


def training(track: Track) -> Outcome:
    """Only bandwise's time includes cutting, flips, turns and thresholds."""
    bandwise, sample = track.bandwise, REPOSITORY / "models/indian-pines"
    image = np.ascontiguousarray(np.load(sample / "cube.npy")[:, :, BANDS])
    labels, folder = np.load(sample / "labels.npy"), bandwise.scene.folder
    np.save(folder / "terrain.npy", image)
    trainer = Trainer(image, labels)
    forms = {
        f"{'compiled' if compiled else 'eager'}, channels {'last' if last else 'first'}": (
            trainer.prepare(last, compiled)
        )
        for last in (False, True)
        for compiled in (False, True)
    }
    best = min(forms, key=lambda form: trial_seconds(forms[form]))

    model = folder / "terrain.safetensors"
    train: Arguments = [
        "terrain",
        "train",
        folder / "terrain.npy",
        sample / "labels.npy",
        "-o",
        model,
    ]
    train += ["--patterns", str(PATTERNS), "--balance", "0"]
    timing, accuracy = replace(track, repeat=1).race(train, lambda: forms[best](PATTERNS))
    bandwise.run([*train, "--no-augment"])
    bandwise.run(
        [
            "terrain",
            "classify",
            folder / "terrain.npy",
            "--model",
            model,
            "-o",
            bandwise.result_path,
        ]
    )
    own = float(np.mean(bandwise.result()[labels > 0] == labels[labels > 0]))
    peer = f"PyTorch with fused Adam ({best}), {PATTERNS} patterns in batches of {BATCH}"
    return Outcome(peer, [Check("accuracy below the peer's", accuracy() - own, 0.01)], timing)


def write_costs(bandwise: Bandwise, costs: Array) -> Arguments:
    """Returns the arguments for a route from corner to corner."""
    path, end = bandwise.scene.folder / "costs.npy", f"{costs.shape[0] - 1},{costs.shape[1] - 1}"
    np.save(path, costs)
    return ["terrain", "route", path, "--from", "0,0", "--to", end]


def race_route(track: Track, costs: Array) -> Outcome:
    from skimage.graph import route_through_array

    arguments = write_costs(track.bandwise, costs)
    timing, (_, cost) = replace(track, repeat=min(track.repeat, 3)).race(
        arguments, lambda: route_through_array(costs, (0, 0), (-1, -1))
    )
    own = json.loads(track.bandwise.output([*arguments, "--json"]))["cost"]
    check = Check("cost's relative difference", abs(own / cost - 1), 1e-12)
    return Outcome("scikit-image's route_through_array", [check], timing)


def route_over_hills(track: Track) -> Outcome:
    """Smooth costs that reach a low floor, as terrain's do, so A*'s estimate is of little use."""
    from scipy.ndimage import gaussian_filter

    hills = gaussian_filter(np.random.default_rng(0).standard_normal((MAP_SIDE, MAP_SIDE)), 8)
    return race_route(track, np.maximum(1 + hills / hills.std(), 0.01))


def route_over_noise(track: Track) -> Outcome:
    return race_route(track, np.random.default_rng(0).random((MAP_SIDE, MAP_SIDE)))


def route_through_maze(track: Track) -> Outcome:
    """Walls with a gap at alternate ends, on even ground."""
    costs = np.ones((MAP_SIDE, MAP_SIDE))
    costs[100::200, :-5] = costs[200::200, 5:] = np.inf
    return race_route(track, costs)


JOBS = {
    "terrain-train": training,
    "route": route_over_hills,
    "route-noise": route_over_noise,
    "route-maze": route_through_maze,
}
