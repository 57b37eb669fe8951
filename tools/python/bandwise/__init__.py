"""Classifies hyperspectral images on OpenCL and CUDA devices. docs/python.md is the manual.

import bandwise as bw

cube = bw.read(bw.sample.cube)
svc = bw.SVC().fit(cube, bw.read_labels(bw.sample.train))
bw.write("map.png", svc.predict(cube))
"""

from . import _library
from ._autoencoder import Autoencoder, AutoencoderModel
from ._calibrate import References, Steps, calibrate
from ._classify import (
    Classification,
    ClassifyOptions,
    Clustering,
    SharedGuide,
    classify,
    fit_shared_guide,
)
from ._cluster import AutoencoderClustering, HierarchicalKMeans, KMeans
from ._compare import Comparison, ScoredMap, compare, compare_scenes, differences
from ._context import Context, default_context
from ._devices import devices
from ._energy import Energy, Usage
from ._estimator import NotFittedError
from ._faces import Cascade, Face, detect_faces, draw_faces
from ._files import ReadOptions, convert, read, read_label_maps, read_labels, sample, write
from ._knn import KNeighborsClassifier, Neighbours
from ._library import (
    ArgumentError,
    DataError,
    DeviceError,
    Error,
    FileError,
    FormatError,
    OutOfMemoryError,
)
from ._measure import Benchmark, bench, report, tune
from ._metadata import Class, Georeference, Metadata
from ._pca import PCA
from ._pictures import PictureOptions, paint
from ._progress import Progress
from ._raster import Raster
from ._record import Record
from ._route import Route, find_route, locate
from ._svc import SVC
from ._terrain import TerrainClassifier, TerrainModel
from ._train import Model, Scene, TrainOptions, evaluate, read_scene_list, train

__version__ = _library.decode(_library.lib.bw_version())

__all__ = [
    "PCA",
    "SVC",
    "ArgumentError",
    "Autoencoder",
    "AutoencoderClustering",
    "AutoencoderModel",
    "Benchmark",
    "Cascade",
    "Class",
    "Classification",
    "ClassifyOptions",
    "Clustering",
    "Comparison",
    "Context",
    "DataError",
    "DeviceError",
    "Energy",
    "Error",
    "Face",
    "FileError",
    "FormatError",
    "Georeference",
    "HierarchicalKMeans",
    "KMeans",
    "KNeighborsClassifier",
    "Metadata",
    "Model",
    "Neighbours",
    "NotFittedError",
    "OutOfMemoryError",
    "PictureOptions",
    "Progress",
    "Raster",
    "ReadOptions",
    "Record",
    "References",
    "Route",
    "Scene",
    "ScoredMap",
    "SharedGuide",
    "Steps",
    "TerrainClassifier",
    "TerrainModel",
    "TrainOptions",
    "Usage",
    "bench",
    "calibrate",
    "classify",
    "compare",
    "compare_scenes",
    "convert",
    "default_context",
    "detect_faces",
    "devices",
    "differences",
    "draw_faces",
    "evaluate",
    "find_route",
    "fit_shared_guide",
    "locate",
    "paint",
    "read",
    "read_label_maps",
    "read_labels",
    "read_scene_list",
    "report",
    "sample",
    "train",
    "tune",
    "write",
]

# Tracebacks, help() and pickles then use the public names, which stay.
for _name in __all__:
    if callable(_public := globals()[_name]):
        _public.__module__ = __name__
