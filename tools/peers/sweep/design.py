"""A covering design: a few scenes, among which every value of every factor appears."""

import random
from dataclasses import replace
from itertools import cycle, islice
from typing import Any

import numpy as np

from peers.scene import AXES, GUIDES, SAMPLE_TYPES, Settings

# There is a scene for each sample type. Those between the ends are stretched at random.
SIDES = (32, 32, 32, 64, 100, 150, 250, 350, 500, 1000, 4000)
FACTORS: dict[str, tuple[Any, ...]] = {
    "bands": (3, 25, 103, 224, 826),
    "classes": (2, 9, 16, 40),
    "interleave": tuple(AXES),
    "sample_type": tuple(SAMPLE_TYPES),
    "byte_order": ("little", "little", "little", "big"),
    "guide": GUIDES,
    "no_data_share": (0.0, 0.0, 0.5),
    "neighbours": (5, 200, 40),
    "spatial_weight": (0.1, 10.0, 1.0),
}


def is_practical(scene: Settings) -> bool:
    """Whether it can be stored, and every job on it takes a few seconds at most."""
    pixels = scene.rows * scene.columns
    samples = pixels * scene.bands
    return (
        (scene.interleave == "bip" or SAMPLE_TYPES[scene.sample_type].envi_code is not None)
        and samples <= 1.2e8
        and samples * np.dtype(scene.sample_type).itemsize <= 6e8
        and pixels * scene.classes**2 <= 1.5e9
        and pixels * scene.neighbours <= 1e8
    )


def draw_scenes(seed: int) -> list[Settings]:
    dice = random.Random(seed)
    while True:
        scenes = []
        for side in SIDES:
            stretch = dice.uniform(0.7, 1.4) if SIDES[0] < side < SIDES[-1] else 1
            rows, columns = round(side * stretch), round(side / stretch)
            scenes.append(Settings(rows, columns, seed=dice.randrange(1, 10_000)))
        for name, values in FACTORS.items():
            dealt = dice.sample(list(islice(cycle(values), len(scenes))), len(scenes))
            scenes = [replace(s, **{name: value}) for s, value in zip(scenes, dealt, strict=True)]
        if all(map(is_practical, scenes)):
            return scenes


def shrunk(scene: Settings, most_pixels: float) -> Settings:
    factor = min(1, (most_pixels / (scene.rows * scene.columns)) ** 0.5)
    return replace(scene, rows=round(scene.rows * factor), columns=round(scene.columns * factor))


def for_slow_peers(scene: Settings) -> Settings:
    """A size that they finish in about a second, unless that would save little."""
    most_pixels = min(2.5e5, 1e7 / scene.neighbours, 2.5e7 / scene.bands)
    return shrunk(scene, most_pixels) if scene.rows * scene.columns > 2.5 * most_pixels else scene
