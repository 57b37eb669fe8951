"""The estimators among scikit-learn's tools, and against its own."""

import pickle

import bandwise as bw
import numpy as np
import pytest
from scipy import sparse
from sklearn import cluster, decomposition, neighbors, svm
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

pytestmark = pytest.mark.filterwarnings("ignore:.*probability.*:FutureWarning")
NAMES = np.array(["wheat", "corn", "öats", "grass"])


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("scaled", [False, True])
def test_an_imported_svc_gives_the_same_probabilities(blobs, kernel, classes, scaled):
    X, y = blobs
    X, y = (X if scaled else (X - 10) / 4), y % classes * 5 - 5
    svc = svm.SVC(kernel=kernel, C=2, coef0=0.3, probability=True, random_state=0)
    theirs = (make_pipeline(StandardScaler(), svc) if scaled else svc).fit(X[:160], y[:160])
    ours = bw.SVC.from_sklearn(theirs)
    np.testing.assert_array_equal(ours.classes_, theirs.classes_)
    assert abs(ours.predict_proba(X) - theirs.predict_proba(X)).max() < 5e-3


def test_an_imported_svc_without_probabilities_votes_alike(blobs):
    X, y = blobs[0], NAMES[blobs[1]]
    pipeline = make_pipeline(StandardScaler(with_mean=False), svm.NuSVC())
    theirs = pipeline.fit(sparse.csr_matrix(X), y)
    ours = pickle.loads(pickle.dumps(bw.SVC.from_sklearn(theirs)))
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(sparse.csr_matrix(X)))
    assert [each.name for each in ours.model_.classes] == sorted(NAMES)


def test_what_cannot_be_imported_is_refused(blobs):
    with pytest.raises(bw.NotFittedError):
        bw.SVC.from_sklearn(svm.SVC())
    for other in make_pipeline(MinMaxScaler(), svm.SVC()), svm.SVR(), svm.LinearSVC():
        with pytest.raises(TypeError, match="expected an SVC"):
            bw.SVC.from_sklearn(other.fit(*blobs))
    with pytest.raises(ValueError, match="precomputed"):
        bw.SVC.from_sklearn(svm.SVC(kernel="precomputed").fit(np.eye(4), [0, 0, 1, 1]))


@pytest.mark.parametrize("estimator", [bw.SVC(C=1), bw.SVC("rbf"), bw.KNeighborsClassifier()])
@pytest.mark.parametrize("names", [NAMES, [0, 1, 2, 3], [-7, 0, 300, 70000], [2**40, 1, 2.0, 3]])
def test_a_table_may_have_any_classes(blobs, estimator, names):
    X, y = blobs[0], np.array(names)[blobs[1]]
    fitted = clone(estimator).fit(X[:160], y[:160])
    assert fitted.score(X[160:], y[160:]) > 0.85
    predicted = fitted.predict(X)
    assert (type(predicted), predicted.dtype) == (np.ndarray, y.dtype)
    np.testing.assert_array_equal(fitted.classes_[fitted.predict_proba(X).argmax(1)], predicted)
    X[17, 2] = np.nan
    with pytest.raises(ValueError, match=r"X\[17\]"):
        fitted.predict(X)


@pytest.mark.parametrize(
    ("estimator", "method"),
    [
        (bw.SVC(C=3, class_weight={0: 2}), "predict_proba"),
        (bw.KNeighborsClassifier(3, metric="manhattan"), "predict_proba"),
        (bw.PCA(2), "transform"),
        (bw.KMeans(4, random_state=2), "predict"),
        (bw.Autoencoder(4, hidden=8, max_iter=50), "transform"),
    ],
)
def test_estimators_clone_and_pickle(blobs, estimator, method):
    X, y = blobs
    with pytest.raises(bw.NotFittedError):
        getattr(estimator, method)(X)
    twin = clone(estimator)
    assert twin.get_params() == estimator.get_params()
    expected = getattr(twin.fit(X, y), method)(X)
    np.testing.assert_array_equal(getattr(pickle.loads(pickle.dumps(twin)), method)(X), expected)
    with pytest.raises(ValueError, match="bands"):
        getattr(twin, method)(X[:, :4])
    with pytest.raises(ValueError, match="did you mean 'context'"):
        twin.set_params(contxt=None)


def test_a_pipeline_can_be_searched(blobs):
    pipeline = make_pipeline(bw.PCA(), bw.SVC(C=1, context=bw.Context()))
    assert is_classifier(pipeline)
    search = GridSearchCV(pipeline, {"pca__n_components": [2, 5]}, cv=2, error_score="raise")
    assert search.fit(*blobs).best_params_ == {"pca__n_components": 5}
    assert repr(search.best_estimator_[0]) == "PCA(n_components=5)"


def test_pca_agrees_on_new_rows(blobs):
    X, _ = blobs
    ours, theirs = bw.PCA(3).fit(X[:160]), decomposition.PCA(3).fit(X[:160].astype(float))
    np.testing.assert_allclose(
        ours.explained_variance_ratio_, theirs.explained_variance_ratio_, 1e-4
    )
    np.testing.assert_allclose(ours.transform(X[160:]), theirs.transform(X[160:]), atol=1e-3)


def test_kmeans_agrees_from_the_same_start(blobs):
    X, _ = blobs
    ours, theirs = bw.KMeans(4, init=X[:4]), cluster.KMeans(4, init=X[:4], tol=0)
    np.testing.assert_array_equal(ours.fit_predict(X), theirs.fit_predict(X))
    np.testing.assert_array_equal(ours.predict(X[:9] + 1), theirs.predict(X[:9] + 1))
    assert ours.inertia_ == pytest.approx(theirs.inertia_, 1e-4)


def test_neighbours_agree(blobs):
    X, y = blobs
    ours = bw.KNeighborsClassifier(7).fit(X[:160], y[:160])
    theirs = neighbors.KNeighborsClassifier(7).fit(X[:160].astype(float), y[:160])
    np.testing.assert_allclose(ours.predict_proba(X[160:]), theirs.predict_proba(X[160:]))
    distances, indices = theirs.kneighbors(X[160:], 3)
    for found in ours, bw.KNeighborsClassifier().fit(X[:160]):
        np.testing.assert_array_equal(found.kneighbors(X[160:], 3).indices, indices)
        np.testing.assert_allclose(found.kneighbors(X[160:], 3).distances, distances)


@pytest.mark.parametrize("hide", [np.ma.masked_equal, lambda y, gap: bw.Raster(y, no_data=gap)])
def test_a_missing_label_is_no_class(blobs, hide):
    X, y = blobs
    for estimator in bw.SVC(C=1), bw.KNeighborsClassifier():
        with pytest.raises(bw.DataError, match=rf"y\[{np.argmax(y == 3)}\] is masked or no-data"):
            estimator.fit(X, hide(y, 3))
    assert bw.compare(y, hide(y, 3)).pixels == 180
    with pytest.raises(bw.DataError, match=r"two classes, but it has \[0\]"):
        bw.SVC().fit(X, hide(0 * y, 3))


class Frame:
    """What the estimators use of a data frame."""

    def __init__(self, table, columns):
        self._table, self.columns = table, columns

    def __array__(self, *_, **__):
        return self._table


@pytest.mark.parametrize(
    "estimator",
    [bw.SVC(C=1), bw.KNeighborsClassifier(), bw.KMeans(4), bw.PCA(2), bw.Autoencoder(max_iter=2)],
)
def test_a_frame_must_keep_its_columns(blobs, estimator):
    X, y = blobs
    fitted = clone(estimator).fit(Frame(X, list("abcdef")), y)
    use = fitted.predict if hasattr(fitted, "predict") else fitted.transform
    np.testing.assert_array_equal(use(Frame(X, list("abcdef"))), use(X))
    with pytest.raises(bw.DataError, match=r"column 'c' where fit\(\) had 'b'"):
        use(Frame(X, list("acbdef")))
