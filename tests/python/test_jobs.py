"""Each job on cubes and images, against the command or a known answer."""

import json
import math
import pickle
import shutil
import subprocess
import sys
import time

import bandwise as bw
import numpy as np
import pytest


def command(*words):
    line = [sys.executable, "-m", "bandwise", *map(str, words)]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_classifying_matches_the_command(scene, model, tmp_path):
    assert command("--version") == f"bandwise {bw.__version__}\n"
    path = tmp_path / "map.png"
    command("classify", bw.sample.cube, "--model", bw.sample.model, "--filter", "knn", "-o", path)
    result = bw.classify(scene, model, filter="knn", probabilities=True, confidence=True)
    np.testing.assert_array_equal(result.map, bw.read_labels(path))
    np.testing.assert_array_equal(result.confidence, result.probabilities.max(-1))
    assert result.guide is None
    theirs = json.loads(command("compare", path, bw.sample.test, "--json"))
    assert bw.compare(result.map, bw.read_labels(bw.sample.test)).kappa == pytest.approx(
        theirs["kappa"]
    )


def test_a_vote_gives_each_cluster_one_class(cube, model):
    result = bw.classify(cube, model, vote=True, density=True, clustering=bw.Clustering(clusters=5))
    clusters = bw.HierarchicalKMeans(5).fit(cube)
    assert np.bincount(clusters.labels_.ravel())[1:].tolist() == clusters.sizes_.tolist()
    assert len(set(zip(clusters.labels_.flat, result.map.flat, strict=True))) == 5
    assert result.density.shape == (*cube.shape[:2], 3)


def test_tiles_share_the_guide_of_the_whole(cube, model):
    tiles, options = [cube[:20], cube[20:]], {"filter": "knn", "guide": True}
    guide = bw.fit_shared_guide(tiles, model, **options)
    parts = [bw.classify(tile, model, shared_guide=guide, **options).guide for tile in tiles]
    np.testing.assert_allclose(
        np.vstack(parts), bw.classify(cube, model, **options).guide, atol=2e-3
    )
    with pytest.raises(TypeError, match="real numbers"):
        bw.fit_shared_guide([cube, "tile.tif"], model, **options)


def test_a_trained_model_is_the_commands(cube, labels, tmp_path):
    svc = bw.SVC(C=1, filter="gaussian").fit(cube, labels)
    assert svc.classes_.tolist() == [2, 6, 11]
    assert svc.score(cube, labels) > 0.95
    assert svc.model_.summary.class_pixels.tolist() == [(labels == c).sum() for c in svc.classes_]
    cube_file, label_file, path = (tmp_path / name for name in ("a.npy", "b.npy", "model"))
    np.save(cube_file, cube)
    np.save(label_file, labels)
    command("train", cube_file, label_file, "--cost", 1, "--filter", "gaussian", "-o", path)
    np.testing.assert_array_equal(bw.SVC.from_model(path).model_.weights, svc.model_.weights)
    assert svc.model_.with_palette(bw.sample.palette).classes[0].name.startswith("Corn")
    assert svc.model_.classes[0].name is None


def test_calibration_and_a_model_that_remembers_it(cube, labels):
    dark, white = np.full_like(cube[:1], 100), np.full_like(cube[:1], 10100)
    references, steps = bw.References(white, dark), bw.Steps(average=20)
    reflectance = bw.calibrate(cube, references, steps)
    expected = ((cube - 100.0) / 10000).reshape(*labels.shape, 20, 10).mean(-1)
    np.testing.assert_allclose(reflectance, expected, atol=1e-5)
    scenes = [bw.Scene(cube, labels, references=references)]
    model = bw.train(scenes, cost=1, filter="none", steps=steps)
    assert model.preprocessing == reflectance.metadata.preprocessing
    from_raw = bw.classify(cube, model, references=pickle.loads(pickle.dumps(references))).map
    np.testing.assert_array_equal(from_raw, bw.classify(reflectance, model).map)
    assert bw.Steps.helicoid().average == 128


def test_evaluation_holds_out_groups(cube, labels):
    scenes = [bw.Scene(cube[at::2], labels[at::2], name) for at, name in enumerate(["even", "odd"])]
    evaluation = pickle.loads(pickle.dumps(bw.evaluate(scenes, cost=1, filter="gaussian")))
    assert (evaluation.fold_rule, len(evaluation.models)) == ("groups", 2)
    (scores,) = evaluation.scores.values()
    assert [each.name for each in scores.scenes] == ["even", "odd"]
    assert scores.pooled.pixels == np.count_nonzero(labels)
    assert scores.overall_accuracy.mean > 0.9


def test_comparisons():
    found, truth = np.array([[1, 2, 2, 1, 0]]), np.array([[1, 2, 1, 0, 2]])
    comparison = bw.compare(found, truth)
    assert comparison.confusion.tolist() == [[1, 1, 0], [0, 1, 1]]
    assert comparison.as_dict()["scores"][1]["metrics"]["precision"] == 0.5
    assert bw.differences(found, truth).tolist() == [[1, 1, 2, 0, 3]]
    assert bw.compare([0, 0, 1, 1], [0, 0, 1, 0]).overall_accuracy == 0.75
    accuracy = bw.compare_scenes([(found, truth), bw.ScoredMap(truth, truth, "same")])
    assert (accuracy.overall_accuracy.mean, accuracy.scenes[1].name) == (0.75, "same")
    with pytest.raises(AttributeError, match="did you mean 'kappa'"):
        _ = comparison.kapa


@pytest.mark.parametrize("dtype", ["u1", "<i2", ">i2", "f2", "f8"])
@pytest.mark.parametrize("arrange", [np.ascontiguousarray, np.asfortranarray, np.fliplr])
def test_maps_of_any_type_and_order_are_compared_alike(dtype, arrange):
    found, truth = np.array([[[1, 2, 2], [1, 0, 2]], [[1, 2, 1], [0, 2, 2]]], dtype)
    comparison = bw.compare(arrange(found), arrange(truth))
    assert comparison.confusion.tolist() == [[1, 1, 0], [0, 2, 1]]
    assert (comparison.overall_accuracy, comparison.average_accuracy) == pytest.approx(
        (0.6, 7 / 12)
    )
    assert pickle.loads(pickle.dumps(comparison)).kappa == pytest.approx(2 / 7)


def test_neighbours_of_labelled_pixels(cube, labels):
    knn = bw.KNeighborsClassifier(1).fit(cube, labels)
    assert knn.score(cube, labels) == 1
    assert knn.predict_proba(cube)[labels == 6].tolist() == [[0, 1, 0]] * (labels == 6).sum()


def test_an_autoencoder_resumes_codes_and_clusters(cube):
    coder = bw.Autoencoder(4, hidden=8, max_iter=300, warm_start=True).fit(cube)
    first = coder.model_
    codes = coder.fit_transform(cube)
    assert (first.iterations, coder.model_.iterations, codes.dtype) == (300, 600, np.uint16)
    spread = coder.model_.high - coder.model_.low
    for form in codes, codes.to_values():
        error = np.mean(((coder.inverse_transform(form) - cube) / spread) ** 2)
        assert error == pytest.approx(coder.error_, 0.05)
    clusters = bw.AutoencoderClustering(3, model=coder.model_).fit(cube)
    assert clusters.cluster_centers_.shape == (3, 4)


def test_from_terrain_labels_to_a_route(tmp_path):
    labels = np.ones((64, 64), np.uint8)
    labels[:44, 22:42] = 2
    photo = np.array([[0, 0, 0], [90, 160, 60], [20, 50, 170]], np.uint8)[labels]
    labels = bw.Raster(labels, classes=[bw.Class(1, "grass"), bw.Class(2, "water", (0, 0, 255))])
    terrain = pickle.loads(pickle.dumps(bw.TerrainClassifier(patterns=3000).fit(photo, labels)))
    assert terrain.score(photo, labels) > 0.9
    assert terrain.predict(photo).metadata.classes == labels.metadata.classes
    water = terrain.predict_proba(photo)[..., 1]
    np.testing.assert_allclose(terrain.predict_cost(photo, [0, 3]), 1 + 3 * water, atol=1e-5)
    costs = terrain.predict_cost(photo, {"water": math.inf})
    route = bw.find_route(costs, (5, 5), (5, 58))
    assert route.cells[[0, -1]].tolist() == [[5, 5], [5, 58]]
    assert route.cells[:, 0].max() >= 40
    route.save(tmp_path / "route.csv", costs)
    assert len((tmp_path / "route.csv").read_text().splitlines()) == len(route.cells) + 1
    assert route.paint(costs, photo, scale=2).shape == (128, 128, 3)
    with pytest.raises(ValueError, match="did you mean 'water'"):
        terrain.predict_cost(photo, {"wader": 1})
    with pytest.raises(bw.Error, match="same units"):
        terrain.predict(photo.astype(np.uint16) * 257)
    terrain.predict(photo.astype(np.float32))
    with pytest.raises(bw.Error, match="same units"):  # though there is now a plan for its layout
        terrain.predict(photo.astype(np.float32) / 255)


def test_a_point_is_located():
    place = bw.Georeference((100, 2, 0, 500, 0, -2))
    assert bw.locate(bw.Raster(np.ones((9, 9)), georeference=place), (107, 497)) == (1, 3)


def test_a_face_is_found_and_drawn():
    photo = bw.read(bw.sample.photo)
    cascade = bw.Cascade(bw.sample.photo.with_name("lbpcascade_frontalface.xml"))
    faces = bw.detect_faces(photo)
    assert any(f.x < 225 < f.x + f.width and f.y < 120 < f.y + f.height for f in faces)
    assert bw.detect_faces(photo, cascade) == faces
    assert (bw.draw_faces(photo, faces) != photo).any()
    assert (bw.draw_faces(photo, []) == photo).all()


def test_files_and_pictures(cube, labels, tmp_path):
    bw.write(tmp_path / "cube.npy", cube)
    bw.convert(tmp_path / "cube.npy", tmp_path / "cube.hdr", dtype=np.float32, interleave="bil")
    converted = bw.read(tmp_path / "cube.hdr", no_data=3)
    assert (converted.dtype, converted.strides[1], converted.metadata.no_data) == ("f4", 4, 3)
    np.testing.assert_array_equal(converted, cube)
    (tmp_path / "study.csv").write_text("cube,patient\ncube.hdr,Ann\n")
    (listed,) = bw.read_scene_list(tmp_path / "study.csv")
    assert (listed.cube, listed.group, listed.white) == (str(tmp_path / "cube.hdr"), "Ann", None)
    assert bw.paint(cube, labels, scale=2, legend=False).shape == (80, 96, 3)


def test_energy_on_a_board_that_draws_8_watts(cube, model, tmp_path):
    chip = tmp_path / "bus/i2c/drivers/ina3221x/1-0040/iio:device0"
    chip.mkdir(parents=True)
    (chip / "rail_name_0").write_text("VDD_IN\n")
    (chip / "in_power0_input").write_text("8000\n")
    context = bw.Context()
    with bw.Energy(context=context, sysfs_root=tmp_path, nvml="", meter_log="") as energy:
        bw.classify(cube, model, context=context)
        with energy.region("rest"):
            time.sleep(0.8)
    whole, rest = energy.usage(), energy.usage("rest")
    assert rest.seconds < whole.seconds
    assert rest.rails["VDD_IN"].joules == pytest.approx(8 * rest.seconds, 0.01)
    assert energy.joules == pytest.approx(8 * whole.seconds, 0.01)
    assert (energy.report.runs, energy.report.rails.covers) == (1, "VDD_IN")


def test_energy_without_a_sensor_says_so(tmp_path):
    with bw.Energy(idle=True, sysfs_root=tmp_path, nvml="", meter_log="") as energy:
        pass
    assert math.isnan(energy.joules)
    assert "not measured" in str(energy.usage())


def test_tuning_writes_the_contexts_file(cube, model, tmp_path):
    context = bw.Context(tuning_file=tmp_path / "tuning.json")
    bw.classify(cube, model, context=context)
    summary = bw.tune(0.3, cube=cube, model=model, context=context)
    assert not context._plans
    assert summary.workloads
    assert json.loads((tmp_path / "tuning.json").read_text())


def test_a_benchmark_and_its_report(cube, model, tmp_path):
    device = bw.default_context().device.index
    results = bw.bench("guide", cube=cube, model=model, samples=2, seconds=600, device=device)
    assert {(case.job, case.verdict) for case in results.cases} == {("classify", "correct")}
    results.save(path := tmp_path / "here.json")
    assert bw.Benchmark.load(path).as_dict()["cases"][0]["samples"] == pytest.approx(
        results.cases[0].samples
    )
    if not shutil.which("gnuplot"):
        pytest.skip("the report needs gnuplot")
    page = bw.report([path], tmp_path / "page.html", export=tmp_path / "parts", title="A & B")
    assert (tmp_path / "page.html").read_text() == page.html
    assert {each.name for each in page.exports} == {p.name for p in (tmp_path / "parts").iterdir()}
    with pytest.raises(bw.Error):
        bw.report([path], path)
