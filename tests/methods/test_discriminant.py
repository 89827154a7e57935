import numpy as np
import pandas as pd
import pytest
from helpers import load_r_result, load_r_table, make_correlated_frame
from numpy.testing import assert_allclose
from sklearn.covariance import ledoit_wolf
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import f_classif
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import StratifiedKFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from analysis_lib.data import load_table
from analysis_lib.errors import InputError
from analysis_lib.methods.discriminant import compute_effect_sizes, fit_lda, fit_pca_lda
from analysis_lib.methods.lda_evaluation import (
    MAX_POOL_ROWS,
    compare_lda,
    compute_learning_curve,
    draw_train_test_splits,
)
from analysis_lib.methods.pca import fit_pca
from analysis_lib.methods.resampling import iter_train_test_splits, make_stratified_folds

CANCER = load_table("breast_cancer", needs="class")
X = CANCER.values
Y = CANCER.response


def test_posteriors_agree_with_mass():
    x = load_r_table("fgl")
    classes = x.pop("type")
    actual = fit_lda(x, classes).predict_proba(x)[["WinF", "WinNF", "Veh", "Con", "Tabl", "Head"]]
    assert_allclose(actual, load_r_result("lda"), atol=1e-8)


@pytest.mark.parametrize("step", [1, 30])
def test_shrinkage_agrees_with_scikit_learns_estimator(step):
    x = X[::step]
    y = Y[::step]
    within = x - x.groupby(y).transform("mean")
    sdev = within.std(ddof=0)
    covariance, weight = ledoit_wolf(within / sdev, assume_centered=True)
    mean_difference = x.groupby(y).mean().diff().iloc[1] / sdev
    discriminant = fit_lda(x, y, shrink=True).discriminant
    assert discriminant.shrinkage == pytest.approx(weight)
    assert_allclose(
        np.diff(discriminant.weights)[:, 0],
        np.linalg.solve(covariance, mean_difference) / sdev * (len(x) - 2) / len(x),
    )


def test_cross_validation_agrees_with_a_pipeline():
    splits = list(iter_train_test_splits(len(X), make_stratified_folds(Y, 5)))
    actual = compare_lda(X, Y, splits, [3]).accuracy
    assert_allclose(
        actual[3],
        cross_val_score(
            make_pipeline(StandardScaler(), PCA(3), LinearDiscriminantAnalysis()), X, Y, cv=splits
        ),
    )
    assert_allclose(actual["lda"], cross_val_score(LinearDiscriminantAnalysis(), X, Y, cv=splits))


def test_effect_size_is_anova_eta_squared():
    f = f_classif(X, Y)[0]
    assert_allclose(compute_effect_sizes(X, Y), f / (f + len(X) - 2))


def test_small_training_sets_hold_every_class_and_no_test_row():
    for train, test in draw_train_test_splits(Y, 6, 20):
        assert Y.iloc[train].value_counts().min() >= 2
        assert len(train) == 6
        assert sorted([*train, *test]) == list(range(len(Y)))


@pytest.mark.parametrize(
    "classes, cause",
    [
        (["a"] * 20, "one class only"),
        (["a"] * 20 + ["b"] * 4, "'b' has only 4"),
        (list("abcdefgh"), "most rare"),
    ],
)
def test_stratified_folds_reject_unusable_classes(classes, cause):
    with pytest.raises(InputError, match=cause):
        make_stratified_folds(pd.Series(classes, name="kind"), 5)


def test_compare_lda_rejects_column_that_encodes_class():
    with pytest.raises(InputError, match="'code' is constant within each class"):
        compare_lda(X.assign(code=(Y == "benign") * 0.1), Y, [], [2])


def test_confusion_matrix_and_pca_lda_agree_with_a_pipeline():
    splits = list(iter_train_test_splits(len(X), make_stratified_folds(Y, 5)))
    pipeline = make_pipeline(StandardScaler(), PCA(3), LinearDiscriminantAnalysis())
    comparison = compare_lda(X, Y, splits, [3])
    assert_allclose(
        comparison.confusion[3], confusion_matrix(Y, cross_val_predict(pipeline, X, Y, cv=splits))
    )
    assert comparison.compute_recall("baseline").tolist() == [1, 0]
    assert (fit_pca_lda(X, Y, fit_pca(X), 3).predict(X) == pipeline.fit(X, Y).predict(X)).all()


def test_long_table_agrees_with_a_pipeline_and_is_subsampled():
    x = make_correlated_frame(25_000, 4)
    y = (x["v0"] + make_correlated_frame(25_000, 1, 1)["v0"] > 0).astype(str).mask(x.index < 3, "rare")
    splits = list(iter_train_test_splits(len(x), make_stratified_folds(y, 3)))
    pipeline = make_pipeline(StandardScaler(), PCA(2), LinearDiscriminantAnalysis())
    assert_allclose(
        compare_lda(x, y, splits, [2]).accuracy[2], cross_val_score(pipeline, x, y, cv=splits), atol=3e-4
    )
    curve = compute_learning_curve(x, y, [2], n_splits=5)
    assert curve.row_count == MAX_POOL_ROWS
    assert curve.means["lda"].iloc[-1] > curve.means["baseline"].iloc[-1] + 0.1


def test_lda_accepts_arrays():
    expected = fit_lda(X, Y).predict_proba(X)
    lda = fit_lda(X.to_numpy(), Y.tolist())
    assert_allclose(lda.predict_proba(X.to_numpy()), expected)
    assert_allclose(fit_lda(X, Y).predict_proba(X.to_numpy()), expected)
    assert repr(lda) == "<LDA: 2 classes, 30 variables, shrinkage 0>"


def test_compare_lda_accepts_arrays_and_splitter():
    comparison = compare_lda(X.to_numpy(), Y.to_numpy(), StratifiedKFold(3), [2])
    assert_allclose(comparison.accuracy["lda"], cross_val_score(LinearDiscriminantAnalysis(), X, Y, cv=3))
    assert "over 3 splits" in repr(comparison)


def test_learning_curve_accepts_arrays():
    expected = compute_learning_curve(X.iloc[:, :3], Y, [2], 5)
    actual = compute_learning_curve(X.to_numpy()[:, :3], Y.to_numpy(), [2], 5)
    assert_allclose(actual.means, expected.means)
    assert "over 5 splits" in repr(actual)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fit_lda(X, Y, shrink="no"), "shrink"),
        (lambda: fit_lda(X, ["a"] * len(X)), "at least 2"),
        (lambda: fit_pca_lda(X, Y, fit_pca(X), 31), "n_components"),
        (lambda: compare_lda(X, Y, [], []), "component_counts"),
        (lambda: compare_lda(X, Y, [], [0]), "component_counts"),
        (lambda: compute_learning_curve(X, Y, [2], 0), "n_splits"),
    ],
)
def test_lda_functions_reject_invalid_option(call, message):
    with pytest.raises(InputError, match=message):
        call()
