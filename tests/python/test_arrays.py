"""Arrays go in and come out without copies, whatever their layout, and keep their metadata."""

import copy
import gc
import math
import pickle

import bandwise as bw
import numpy as np
import pytest
from bandwise._view import spectra

BASE = np.random.default_rng(1).integers(0, 120, (10, 14, 6))
DTYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]


def interleaved(array, order):
    return np.ascontiguousarray(array.transpose(order)).transpose(np.argsort(order))


def read_only(array):
    array.flags.writeable = False
    return array


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


def field_of_records(array):
    records = np.zeros(array.shape, [("value", array.dtype), ("flag", "u1")])
    records["value"] = array
    return records["value"]


IN_PLACE = {
    "bip": lambda array: array,
    "bil": lambda array: interleaved(array, (0, 2, 1)),
    "bsq": lambda array: interleaved(array, (2, 0, 1)),
    "fortran": np.asfortranarray,
    "transposed": lambda array: array.transpose(1, 0, 2),
    "steps": lambda array: array[1::2, ::3, ::2],
    "one row": lambda array: array[3:4],
    "one column": lambda array: array[:, 3:4],
    "repeated rows": lambda array: np.broadcast_to(array[0], array.shape),
    "read-only": read_only,
    "swapped": lambda array: array.astype(array.dtype.newbyteorder()),
}
COPIED = {"reversed": lambda array: array[::-1], "unaligned": unaligned, "field": field_of_records}


@pytest.mark.parametrize("layout", [*IN_PLACE, *COPIED])
def test_a_job_reads_every_layout(layout):
    array = {**IN_PLACE, **COPIED}[layout](BASE.astype("f4"))
    assert np.shares_memory(spectra(array).array, array) == (layout in IN_PLACE)
    pca = bw.PCA(2).fit(np.ascontiguousarray(array, "f4"))
    expected = (array - pca.mean_) @ pca.components_.T
    np.testing.assert_allclose(pca.transform(array), expected, atol=1e-3)


@pytest.mark.parametrize("dtype", [order + name for name in DTYPES for order in "<>"])
def test_every_type_reaches_the_library_as_it_is(dtype, tmp_path):
    for arrange in IN_PLACE.values():
        array = arrange(BASE.astype(dtype))
        assert np.shares_memory(spectra(array).array, array)
        bw.write(tmp_path / "out.npy", array)
        np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), array)
    np.save(tmp_path / "in.npy", np.asfortranarray(BASE.astype(dtype)))
    np.testing.assert_array_equal(bw.read(tmp_path / "in.npy"), BASE)


def test_mapped_files_are_read_in_place_and_not_written(scene, model):
    expected = bw.classify(scene, model).map
    for mapped in np.load(bw.sample.cube, mmap_mode="r"), bw.read(bw.sample.cube, map=True):
        assert np.shares_memory(spectra(mapped).array, mapped)
        np.testing.assert_array_equal(bw.classify(mapped, model).map, expected)
        with pytest.raises(ValueError, match="read-only"):
            mapped[0, 0, 0] = 1


def test_a_masked_value_is_no_data():
    array = np.ma.masked_array(BASE.astype("i2"))
    array[2, 3, 1] = np.ma.masked
    assert np.argwhere(np.isnan(bw.PCA(2).fit_transform(array)[..., 0])).tolist() == [[2, 3]]


def test_results_outlive_later_runs_and_their_context(cube, model):
    with bw.Context() as context:
        part = np.asarray(bw.classify(cube, model, context=context).map)[5:]
        expected = part.copy()
        for shift in range(1, 5):
            other = bw.classify(np.roll(cube, 7 * shift, 0), model, context=context).map
            assert not np.shares_memory(other, part)
    del context, other
    gc.collect()
    np.testing.assert_array_equal(part, expected)


def test_a_loop_takes_turns_between_two_results(cube, model):
    places = set()
    for _ in range(6):
        result = bw.classify(cube, model)
        places.add(result.map.ctypes.data)
    assert len(places) == 2


def test_a_kept_plan_does_not_change_a_result():
    whole = BASE.astype("f4")
    holed = whole.copy()
    holed[..., 2] = np.nan
    marked = bw.Raster(whole, bad_bands=[True, *[False] * 5])
    for array, missing in (holed, {2}), (whole, set()), (marked, {0}), (holed, {2}):
        assert set(bw.PCA(2).fit(array).band_indices_) == set(range(6)) - missing
    for west in 0, 50, 0:
        place = bw.Georeference((west, 1, 0, 9, 0, -1))
        scores = bw.PCA(2).fit_transform(bw.Raster(whole, georeference=place))
        assert scores.metadata.georeference == place
        del scores


@pytest.fixture
def described():
    return bw.Raster(
        BASE.astype("i2"),
        wavelengths=np.arange(400, 460, 10),
        gains=[0.5] * 6,
        band_names=list("abcdeü"),
        no_data=7,
        georeference=bw.Georeference((100, 2, 0, 500, 0, -2)),
    )


def test_metadata_survives_files_copies_and_pickles(described, tmp_path):
    bw.write(tmp_path / "cube.hdr", described)
    found = bw.read(tmp_path / "cube.hdr")
    assert found.metadata.georeference.transform == (100, 2, 0, 500, 0, -2)
    for each in found, found.copy(), copy.deepcopy(found), pickle.loads(pickle.dumps(found)):
        assert each.metadata.wavelengths == (400, 410, 420, 430, 440, 450)
        assert each.metadata.band_names == tuple("abcdeü")
        np.testing.assert_array_equal(each.to_values(), np.where(BASE == 7, math.nan, BASE / 2))


def test_indexing_keeps_what_is_still_true(described):
    chosen = BASE[..., 0] > 60
    for part in described[2:5], described[:, 1:3, :], described[chosen], described[[1, 2], [3, 4]]:
        assert part.metadata.gains == (0.5,) * 6
        assert part.metadata.georeference is None
    for key, wavelengths in (slice(4, 1, -2), (440, 420)), ([5, 0], (450, 400)), (3, (430,)):
        part = described[..., key]
        assert (part.metadata.wavelengths, part.metadata.no_data) == (wavelengths, 7)
        assert part.metadata.georeference == described.metadata.georeference
    assert described[:, :, ::-2, ...].metadata.wavelengths == (450, 430, 410)
    assert described[2:5, ...].metadata.wavelengths == described.metadata.wavelengths
    for bare in described.T, described.astype("f4"), described * 2, described[BASE > 60]:
        assert bw.Raster(bare).metadata == bw.Metadata()
    assert type(described.sum()) is np.int64


@pytest.mark.parametrize(
    ("array", "exception"),
    [
        ("cube.hdr", TypeError),
        (None, TypeError),
        (np.zeros((3, 3), complex), TypeError),
        (np.zeros(5), bw.DataError),
        (np.zeros((0, 4)), bw.DataError),
        (np.zeros((2, 2, 2, 2)), bw.DataError),
        (np.zeros((2, 5000), "f4"), bw.DataError),
        (np.full((4, 4), np.nan, "f4"), bw.DataError),
    ],
)
def test_what_is_no_cube_is_refused(array, exception):
    with pytest.raises(exception):
        bw.PCA().fit(array)


def test_a_masked_array_has_no_stale_metadata(described):
    halves = np.ma.masked_array(described, BASE == 7)[3:] / 2
    expected = bw.PCA().fit(described.to_values()[3:]).mean_
    np.testing.assert_allclose(bw.PCA().fit(halves).mean_, expected, rtol=1e-5)


def test_metadata_for_other_bands_is_refused():
    with pytest.raises(bw.DataError, match="2 gains for 6 bands"):
        bw.Raster(BASE, gains=[1, 2])
