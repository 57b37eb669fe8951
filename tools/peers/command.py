"""bandwise's side: runs the command on a scene's files."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

from peers import Array
from peers.model import read_bandwise_model
from peers.scene import Scene

Arguments = list[str | Path]


class CommandError(Exception):
    """bandwise failed; the text is its own message."""


def computes(arguments: Arguments) -> bool:
    """Whether the command takes a device's options and --report."""
    return arguments[0] not in ("compare", "convert")


class Bandwise:
    """Starts by training the scene's model with default options."""

    def __init__(self, program: Path, options: list[str], scene: Scene) -> None:
        self.program = program
        self.options = options
        self.scene = scene
        self.report_path = scene.folder / "report.json"
        self.result_path = scene.folder / "result.npy"
        self.model_path = scene.folder / "model.safetensors"
        self.device: dict[str, Any] = self.report(self.train_arguments(self.model_path))["device"]
        self.model = read_bandwise_model(self.model_path)

    def output(self, arguments: Arguments) -> str:
        line = [self.program, *arguments]
        process = subprocess.run(line, capture_output=True, text=True, check=False)
        if process.returncode != 0:
            raise CommandError(process.stderr.strip() or f"exit status {process.returncode}")
        return process.stdout

    def run(self, arguments: Arguments) -> None:
        self.output([*arguments, *self.options, "--quiet"] if computes(arguments) else arguments)

    def report(self, arguments: Arguments) -> Any:
        self.run([*arguments, "--report", self.report_path])
        return json.loads(self.report_path.read_text())

    def time(self, arguments: Arguments, repeat: int) -> float:
        """Returns the median seconds from host memory to host memory."""
        return float(self.report([*arguments, "--repeat", str(repeat)])["seconds"])

    def result(self) -> Array:
        """Returns what the latest run wrote to `result_path`."""
        result: Array = np.load(self.result_path)
        return result

    def train_arguments(self, model: Path) -> Arguments:
        scene = self.scene
        files = [scene.training_cube_path, scene.training_labels_path]
        return ["train", *files, "--filter", "knn", "-o", model]

    def classify_arguments(self, model: Path, spatial_filter: str) -> Arguments:
        settings = self.scene.settings
        arguments: Arguments = ["classify", *self.scene.cube_arguments, "--model", model]
        arguments += ["--filter", spatial_filter, "-o", self.result_path]
        if spatial_filter == "knn":
            arguments += ["-k", str(settings.neighbours), "--lambda", str(settings.spatial_weight)]
        return arguments
