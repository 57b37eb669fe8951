"""Threads, signals, forks, failures and limits."""

import gc
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import bandwise as bw
import numpy as np
import pytest
from bandwise._library import ffi
from bandwise._options import field_types


def train_for_ever(cube, context):
    bw.Autoencoder(4, hidden=8, max_iter=2**31 - 1, context=context).fit(cube)


def test_threads_share_a_context(cube, model):
    frames = [np.roll(cube, 5 * shift, 1)[: 30 + shift % 3] for shift in range(6)]
    expected = [bw.classify(frame, model).map.copy() for frame in frames]
    with bw.Context(plans=2) as context, ThreadPoolExecutor(4) as pool:
        maps = list(pool.map(lambda f: bw.classify(f, model, context=context).map, frames * 5))
    for found, wanted in zip(maps, expected * 5, strict=True):
        np.testing.assert_array_equal(found, wanted)


def test_other_threads_run_during_a_job_and_ctrl_c_ends_it(cube, model):
    """The job never ends by itself, and the other thread is never handed the GIL by a timer."""
    context, main = bw.Context(), threading.main_thread().ident
    bw.Autoencoder(4, hidden=8, max_iter=1, context=context).fit(cube)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e4)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Timer(0.5, signal.pthread_kill, (main, signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            train_for_ever(cube, context)
    finally:
        signal.signal(signal.SIGINT, before)
        sys.setswitchinterval(interval)
    assert bw.classify(cube, model, context=context).map.all()


def test_a_file_that_shrinks_harms_no_copy_and_is_explained_if_mapped(cube, model, tmp_path):
    path = tmp_path / "cube.npy"
    np.save(path, cube)
    copied = bw.read(path)
    os.truncate(path, 200)
    np.testing.assert_array_equal(bw.classify(copied, model).map, bw.classify(cube, model).map)
    with pytest.raises(bw.FormatError, match="truncated"):
        bw.read(path, map=True)

    np.save(path, cube)
    script = """
import os, sys, bandwise as bw
mapped = bw.read(sys.argv[1], map=True)
os.truncate(sys.argv[1], 200)
bw.write(sys.argv[2], bw.classify(mapped, bw.Model.load(bw.sample.model)).map)
"""
    arguments = [sys.executable, "-c", script, path, tmp_path / "map.npy"]
    ended = subprocess.run(arguments, capture_output=True, text=True, check=False)
    assert ended.returncode == -signal.SIGBUS
    assert "a mapped file was cut short" in ended.stderr
    assert list(tmp_path.iterdir()) == [path]


def test_a_progress_callback_can_end_a_job(cube):
    seen = []

    def progress(report):
        seen.append(report)
        if report.fraction is not None and len(seen) > 20:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        train_for_ever(cube, bw.Context(progress=progress))
    assert 0 <= seen[-1].fraction <= 1


def test_a_context_refuses_to_be_used_from_its_own_job(cube, model):
    context = bw.Context(progress=lambda _: context.close())
    with pytest.raises(RuntimeError, match="inside"):
        bw.classify(cube, model, context=context)
    context.close()
    with pytest.raises(ValueError, match="closed"):
        bw.classify(cube, model, context=context)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_fails_instead_of_hanging(cube, model):
    bw.default_context()
    with multiprocessing.get_context("fork").Pool(1) as pool, pytest.raises(bw.DeviceError):
        pool.apply(bw.classify, (cube, model))


def test_plans_are_kept(cube, model):
    with bw.Context() as context:
        bw.classify(cube, model, context=context)
        (plan,) = context._plans.values()
        bw.classify(cube + 1, model, context=context)
        assert list(context._plans.values()) == [plan]
        report = context.report()
        context.reset_report()
        assert context.report().runs == 0
    assert report.runs == 2
    assert "svm" in [stage.name for stage in report.stages]
    assert report.device.name in [device.name for device in bw.devices()]


def test_a_new_index_frees_the_plans_of_those_that_are_gone():
    points = np.arange(8.0).reshape(4, 2)
    with bw.Context() as context:
        kept = bw.KNeighborsClassifier(1, context=context).fit(points)
        for shift in range(3):
            bw.KNeighborsClassifier(1, context=context).fit(points + 2 * shift)
        assert len(context._plans) == 2
        np.testing.assert_array_equal(np.ravel(kept.kneighbors(points).indices), range(4))
        assert len(context._plans) == 2


def test_a_warm_start_lets_go_of_the_earlier_model():
    labels = np.repeat(np.array([[1, 2]], np.uint8), 8, 1).repeat(16, 0)
    photo = np.dstack([labels * 100] * 3)
    terrain = bw.TerrainClassifier(patterns=64, warm_start=True).fit(photo, labels)
    earlier = weakref.ref(terrain.model_)
    terrain.fit(photo, labels)
    gc.collect()
    assert earlier() is None


def test_a_memory_limit_and_a_list_of_devices_change_no_map(scene, model):
    expected = bw.classify(scene, model).map
    index = bw.default_context().device.index
    context = pickle.loads(pickle.dumps(bw.Context([index], memory=4_000_000)))
    assert repr(context) == f"Context(device='{index}', memory=4000000)"
    cube = bw.read(bw.sample.cube, map=True, memory=4_000_000)
    result = bw.classify(cube, model, probabilities=True, context=context)
    context.close()
    np.testing.assert_array_equal(result.map, expected)
    np.testing.assert_array_equal(result.probabilities.argmax(-1) + 1, expected)


@pytest.mark.parametrize(
    ("options", "exception", "message"),
    [
        ({"filter": "gauss"}, ValueError, "one of knn, gaussian, none, auto, not 'gauss'"),
        ({"neighbors": 3}, TypeError, "did you mean 'neighbours'"),
        ({"neighbours": 2.5}, TypeError, "neighbours can't be 2.5"),
        ({"neighbours": 2**40}, ValueError, "neighbours is out of range"),
        ({"mask_size": 4}, bw.ArgumentError, "odd"),
    ],
)
def test_a_wrong_option_is_named(cube, model, options, exception, message):
    with pytest.raises(exception, match=message):
        bw.classify(cube, model, **options)


def test_failures_are_ordinary_exceptions(cube, model, tmp_path):
    with pytest.raises(OSError, match=r"absent\.npy"):
        bw.read(tmp_path / "absent.npy")
    with pytest.raises(ValueError, match="null"):
        bw.read(f"{bw.sample.cube}\0")
    with pytest.raises(bw.FormatError):
        bw.Model.load(bw.sample.photo)
    with pytest.raises(ValueError, match="200"):
        bw.classify(cube[..., :50], model)
    with pytest.raises(TypeError, match=r"expected a bandwise\.Model"):
        bw.classify(cube, bw.sample.model)
    with pytest.raises(TypeError, match=r"expected a bandwise\.Context"):
        bw.classify(cube, model, context="cpu")
    with pytest.raises(TypeError, match=r"expected a bandwise\.References"):
        bw.calibrate(cube, cube, cube)
    with pytest.raises(TypeError, match="no option 'metadata_only'"):
        bw.read(bw.sample.cube, metadata_only=True)
    with pytest.raises(RuntimeError, match="abacus"):
        bw.Context("abacus")


@pytest.mark.parametrize(
    ("declared", "struct"),
    [
        (bw.ClassifyOptions, "bw_classify_options"),
        (bw.Clustering, "bw_cluster_options"),
        (bw.Georeference, "bw_georeference"),
        (bw.Metadata, "bw_metadata"),
        (bw.PictureOptions, "bw_picture_options"),
        (bw.ReadOptions, "bw_read_options"),
        (bw.Steps, "bw_steps"),
        (bw.TrainOptions, "bw_train_options"),
    ],
)
def test_annotated_options_are_in_the_headers(declared, struct):
    names = {name.rstrip("_") for name in declared.__annotations__}
    assert names <= field_types(ffi.typeof(struct)).keys()
