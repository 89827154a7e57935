import numpy as np
import pandas as pd
import pytest
from helpers import make_correlated_frame
from numpy.testing import assert_allclose
from scipy.stats import norm
from sklearn.decomposition import PCA
from sklearn.metrics import recall_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from analysis_lib.data.labelled import load_labelled_table, sample_per_class
from analysis_lib.errors import InputError
from analysis_lib.methods import classifiers
from analysis_lib.methods.classifiers import (
    RAW,
    SUPERVISED,
    compare_classifiers,
    compare_classifiers_on_holdout,
    make_classifier,
)
from analysis_lib.methods.resampling import iter_train_test_splits, make_group_folds, make_stratified_folds
from analysis_lib.methods.sensitivity import analyse_sensitivity

BEATS = sample_per_class(load_labelled_table("simulated"), 40)
X = BEATS.values.iloc[:, ::8]
Y = BEATS.response
FOLDS = make_stratified_folds(Y, 4)


@pytest.mark.parametrize("name", ["naive_bayes", "logistic", "qda"])
def test_accuracy_agrees_with_a_pipeline(name):
    actual = compare_classifiers(X, Y, FOLDS, [RAW, 0.95], [name], scale=False, workers=1).accuracy[name]
    splits = list(iter_train_test_splits(len(X), FOLDS))
    assert_allclose(actual[RAW], cross_val_score(make_classifier(name), X, Y, cv=splits))
    assert_allclose(
        actual[0.95], cross_val_score(make_pipeline(PCA(0.95), make_classifier(name)), X, Y, cv=splits)
    )


def test_results_do_not_depend_on_workers():
    serial, parallel = (
        compare_classifiers(X, Y, FOLDS, n_estimators=10, workers=workers) for workers in (1, 2)
    )
    pd.testing.assert_frame_equal(serial.predictions, parallel.predictions)


def test_supervised_selection_does_not_leak_test_labels():
    noise = make_correlated_frame(len(Y), 150).set_axis(Y.index)
    comparison = compare_classifiers(noise, Y, FOLDS, [0.3, SUPERVISED], ["naive_bayes"], workers=1)
    assert comparison.mean.loc["naive_bayes", SUPERVISED] < 0.28


def test_gain_is_the_difference_of_the_mean_accuracies():
    priors = pd.Series([1, 2, 3, 4, 5], sorted(Y.unique()))
    folds = make_group_folds(Y, BEATS.group, 4)
    comparison = compare_classifiers(X, Y, folds, [RAW, 0.9], ["naive_bayes"], workers=1, class_priors=priors)
    assert_allclose(comparison.compute_gain(0.9).mean, comparison.mean[0.9] - comparison.mean[RAW])


def test_unconverged_logistic_regression_raises(monkeypatch):
    monkeypatch.setattr(classifiers, "MAX_LOGISTIC_ITERATIONS", 2)
    with pytest.raises(InputError, match="Logistic regression did not converge"):
        compare_classifiers(X, Y, FOLDS, [RAW], ["logistic"], workers=1)


def test_complete_inputs_are_those_that_drop_no_component():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(len(Y), 4)), Y.index)
    comparison = compare_classifiers(
        noise, Y, FOLDS, [RAW, 0.5, 0.99, 1.0, SUPERVISED], ["naive_bayes"], workers=1
    )
    assert comparison.complete_inputs == {0.99, 1.0, SUPERVISED}


def test_no_patient_is_in_two_folds():
    folds = make_group_folds(Y, BEATS.group, 5)
    assert sum(BEATS.group.iloc[fold].nunique() for fold in folds) == BEATS.group.nunique()
    assert sum(map(len, folds)) == len(Y)


def test_class_priors_reweight_predictions_and_accuracy():
    rng = np.random.default_rng(0)
    y = pd.Series(["common"] * 2000 + ["rare"] * 2000)
    x = pd.DataFrame({"v": rng.normal(size=4000) + 2 * (y == "rare"), "w": rng.normal(size=4000)})
    priors = pd.Series({"rare": 5, "common": 95})
    comparison = compare_classifiers(
        x, y, make_stratified_folds(y), [RAW], ["naive_bayes"], workers=1, class_priors=priors
    )
    boundary = 1 + np.log(19) / 2  # Bayes' rule for two unit normals, 2 apart.
    recall = [norm.cdf(boundary), norm.sf(boundary - 2)]
    assert comparison.baseline_accuracy == pytest.approx(0.95)
    assert_allclose(comparison.compute_recall(RAW).iloc[0], recall, atol=0.03)
    assert comparison.mean.iloc[0, 0] == pytest.approx(0.95 * recall[0] + 0.05 * recall[1], abs=0.005)


def test_recall_agrees_with_scikit_learn_and_tied_classes_share_baseline():
    comparison = compare_classifiers(
        X, Y, make_group_folds(Y, BEATS.group, 5), [RAW], ["naive_bayes"], workers=1
    )
    assert_allclose(
        comparison.compute_recall(RAW).iloc[0],
        recall_score(Y, comparison.predictions.iloc[:, 0], average=None),
    )
    assert_allclose(comparison.baseline, 0.2)


def test_holdout_agrees_with_a_pipeline():
    test_groups = BEATS.group.where(BEATS.group > "p25")
    test = test_groups.notna()
    comparison = compare_classifiers_on_holdout(
        X, Y, test_groups, [RAW, 0.95], ["naive_bayes", "qda"], scale=False, workers=1
    )
    model = make_pipeline(PCA(0.95), make_classifier("qda")).fit(X[~test], Y[~test])
    assert comparison.mean.at["qda", 0.95] == pytest.approx(model.score(X[test], Y[test]))
    assert comparison.baseline_accuracy == pytest.approx(Y[test].value_counts(normalize=True).max())
    by_group = (Y[test] == model.predict(X[test])).groupby(test_groups[test]).mean()
    assert comparison.se.at["qda", 0.95] == pytest.approx(by_group.sem())
    assert comparison.beats_baseline(0.95).all()
    assert_allclose(
        comparison.compute_gain(0.95).mean, comparison.mean[0.95] - comparison.mean[RAW], atol=1e-12
    )


def test_sensitivity_variants_match_direct_runs():
    settings = {"scale": False, "workers": 1}
    names = ["naive_bayes", "qda"]
    median_centred = X.sub(X.median(axis=1), axis=0)
    comparison = compare_classifiers(X, Y, FOLDS, [RAW, 0.9, 0.99], names, **settings)
    variants = analyse_sensitivity(
        comparison, X, [RAW, 0.99], median_centred=median_centred, **settings
    ).comparisons
    assert len({variant.mean.at["qda", RAW] for variant in variants.values()}) > 2
    for (is_centred, shrinkage), variant in variants.items():
        rows = median_centred if is_centred else X
        expected = compare_classifiers(rows, Y, FOLDS, [RAW, 0.99], names, shrinkage=shrinkage, **settings)
        assert_allclose(variant.mean[[RAW, 0.99]], expected.mean)
    assert (
        len(
            analyse_sensitivity(
                comparison, X, [RAW, 0.99], median_centred=median_centred, classifiers=[], **settings
            ).comparisons
        )
        == 1
    )


def test_compare_classifiers_accepts_arrays_and_splitter():
    splitter = StratifiedKFold(3, shuffle=True, random_state=0)
    comparison = compare_classifiers(X.to_numpy(), Y.to_numpy(), splitter, [RAW], ["naive_bayes"], workers=1)
    expected = cross_val_score(make_classifier("naive_bayes"), X, Y, cv=splitter)
    assert_allclose(comparison.accuracy["naive_bayes", RAW], expected)
    assert f"naive_bayes {expected.mean():.3f}" in repr(comparison)
    assert len(repr(comparison).splitlines()) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classifiers": ["QDA"]}, "classifier"),
        ({"classifiers": "qda"}, "classifiers"),
        ({"inputs": [95]}, "inputs"),
        ({"inputs": ["Raw"]}, "inputs"),
        ({"scale": "false"}, "scale"),
        ({"n_estimators": 0}, "n_estimators"),
        ({"shrinkage": 2}, "shrinkage"),
        ({"class_priors": pd.Series({"N": 1})}, "class_priors"),
        ({"folds": FOLDS[1:]}, "folds"),
    ],
)
def test_compare_classifiers_rejects_invalid_option(options, message):
    with pytest.raises(InputError, match=message):
        compare_classifiers(X, Y, **{"folds": FOLDS, "workers": 1} | options)
