"""Face detection against OpenCV's detectMultiScale, from the decoded image to the grouped boxes."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from peers import CORES, REPOSITORY, Array
from peers.arrays import UnavailableError
from peers.command import Arguments, Bandwise
from peers.race import Track
from peers.results import Check, Outcome

SHIPPED = REPOSITORY / "models/faces"
FRONTAL = SHIPPED / "lbpcascade_frontalface.xml"
SCALE = 1.1
NEIGHBOURS = 3
# The sides of the portraits in each row of the default photo, which is 1280 x 1024.
MOSAIC_ROWS = (320, 256, 256, 192)
MOSAIC_WIDTH = 1280
SMALL_SIDE = 320
TINY_SIDE = 64
PORTRAIT_HEAD = np.s_[20:212, 128:320]
LARGE_PIXELS = 12e6

Detector = Callable[[Array, int], Array]


def read_photo(path: Path) -> Array:
    photo = cv2.imread(str(path), cv2.IMREAD_ANYCOLOR)
    if photo is None:
        raise OSError(f"{path}: OpenCV can't read it")
    return np.asarray(photo)


def resized(photo: Array, factor: float) -> Array:
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(photo, None, fx=factor, fy=factor, interpolation=method))


def middle_of(photo: Array) -> Array:
    top, left = (max(side - SMALL_SIDE, 0) // 2 for side in photo.shape[:2])
    return photo[top : top + SMALL_SIDE, left : left + SMALL_SIDE].copy()


def thumbnail(_: Array) -> Array:
    """From the portrait, since few photos have a face left at this size."""
    head = read_photo(SHIPPED / "astronaut.png")[PORTRAIT_HEAD]
    return resized(head, TINY_SIDE / len(head))


def enlarged(photo: Array) -> Array:
    return resized(photo, float(LARGE_PIXELS / np.prod(photo.shape[:2])) ** 0.5)


def crowd(rows: int, columns: int) -> Array:
    """The portrait's head in grey, repeated to fill a picture."""
    head = cv2.cvtColor(read_photo(SHIPPED / "astronaut.png")[PORTRAIT_HEAD], cv2.COLOR_BGR2GRAY)
    head = resized(head, min(rows, columns, len(head)) / len(head))
    return np.pad(head, [(0, rows - len(head)), (0, columns - len(head))], "symmetric")


def write_photo(bandwise: Bandwise, name: str, photo: Array) -> Path:
    path = bandwise.scene.folder / f"{name}.png"
    cv2.imwrite(str(path), photo)
    return path


def photos_of(track: Track) -> list[Path]:
    if track.photos:
        return list(track.photos)
    portrait = cv2.cvtColor(read_photo(SHIPPED / "astronaut.png"), cv2.COLOR_BGR2GRAY)
    rows = [
        np.tile(resized(portrait, side / len(portrait)), MOSAIC_WIDTH // side + 1)[:, :MOSAIC_WIDTH]
        for side in MOSAIC_ROWS
    ]
    return [write_photo(track.bandwise, "mosaic", np.vstack(rows)), SHIPPED / "astronaut.png"]


def cascades_of(track: Track) -> list[Path]:
    return list(track.cascades) or [FRONTAL]


def opencv(cascade: Path) -> Detector:
    if not hasattr(cv2, "CascadeClassifier"):
        raise UnavailableError(
            "this OpenCV has no cascades; install opencv-contrib-python-headless"
        )
    cv2.setNumThreads(CORES)
    classifier = cv2.CascadeClassifier(str(cascade))
    return lambda photo, neighbours: np.reshape(
        classifier.detectMultiScale(photo, SCALE, neighbours), (-1, 4)
    )


def bandwise_boxes(track: Track, arguments: Arguments) -> list[Array]:
    found = json.loads(track.bandwise.output([*arguments, *track.bandwise.options, "--json"]))
    keys = ("x", "y", "width", "height")
    return [
        np.reshape([[face[key] for key in keys] for face in image["faces"]], (-1, 4))
        for image in found
    ]


def unmatched(boxes: list[Array], others: list[Array], least_overlap: float) -> float:
    """The share of all the images' boxes whose intersection over union with no other is enough."""
    count = 0
    for own, other in zip(boxes, others, strict=True):
        for box in own:
            ends = np.minimum(box[:2] + box[2:], other[:, :2] + other[:, 2:])
            shared = (ends - np.maximum(box[:2], other[:, :2])).clip(0).prod(axis=1)
            union = box[2:].prod() + other[:, 2:].prod(axis=1) - shared
            count += not np.any(shared >= least_overlap * union)
    return count / max(sum(map(len, boxes)), 1)


def compare_boxes(name: str, found: list[Array], expected: list[Array]) -> list[Check]:
    count = sum(map(len, expected))
    return [
        Check(f"share missed of {count} {name}", unmatched(expected, found, 0.7), 0.03),
        Check("share extra", unmatched(found, expected, 0.7), 0.03),
    ]


def face_arguments(photo: Path, cascade: Path) -> Arguments:
    return ["faces", photo, "--cascade", cascade, "--scale", str(SCALE)]


def race(change: Callable[[Array], Array] | None, track: Track) -> Outcome:
    path, cascade = photos_of(track)[0], cascades_of(track)[0]
    photo = read_photo(path)
    if change:
        photo = change(photo)
        path = write_photo(track.bandwise, "changed", photo)
    arguments = face_arguments(path, cascade)
    timing, boxes = track.race(arguments, partial(opencv(cascade), photo, NEIGHBOURS))
    checks = compare_boxes("boxes", bandwise_boxes(track, arguments), [boxes])
    size = f"{photo.shape[1]} x {photo.shape[0]}"
    return Outcome(f"OpenCV {cv2.__version__}, on {size} pixels", checks, timing)


def every_box(track: Track) -> Outcome:
    paths, cascades = photos_of(track), cascades_of(track)
    photos = [read_photo(path) for path in paths]
    checks = []
    for cascade in cascades:
        detect = opencv(cascade)
        for neighbours, kind in ((NEIGHBOURS, "boxes"), (0, "windows")):
            options: Arguments = ["--cascade", cascade, "--min-neighbours", str(neighbours)]
            found = bandwise_boxes(track, ["faces", *paths, *options])
            expected = [detect(photo, neighbours) for photo in photos]
            checks += compare_boxes(f"{kind} of {cascade.stem}", found, expected)
    found = bandwise_boxes(track, ["faces", paths[0], "--cascade", cascades[0], "--scan=epiphany"])
    missed = unmatched([opencv(cascades[0])(photos[0], NEIGHBOURS)], found, 0.7)
    checks.append(Check(f"share of {paths[0].name} missed by the epiphany scan", missed, 0.05))
    return Outcome(f"OpenCV {cv2.__version__}", checks)


JOBS: dict[str, Callable[[Track], Outcome]] = {
    "faces": partial(race, None),
    "faces-small": partial(race, middle_of),
    "faces-tiny": partial(race, thumbnail),
    "faces-large": partial(race, enlarged),
    "faces-boxes": every_box,
}
