"""The permutation test against the mean, and the paired tests between methods."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from helpers import make_correlated_frame
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from analysis_lib.errors import InputError
from analysis_lib.methods.baseline import compute_max_q_squared, run_permutation_test
from analysis_lib.methods.dependence import Dependence, find_dependence
from analysis_lib.methods.prediction_errors import (
    PredictionErrors,
    correct_for_training_overlap,
    run_sign_flip_test,
)
from analysis_lib.methods.resampling import iter_train_test_splits, make_folds
from analysis_lib.methods.shrinkage import RIDGE_PENALTIES


def refit_max_q_squared(x, y, folds, scale):
    """The statistic, with every candidate fitted from its training rows."""
    errors = 0
    for train, test in iter_train_test_splits(len(x), folds):
        z = StandardScaler(with_std=scale).fit(x[train]).transform(x)
        centred = y - y[train].mean()
        _, singular_values, vectors = np.linalg.svd(z[train], full_matrices=False)
        rank = min(x.shape[1], train.sum() - 1)
        best = np.abs(np.corrcoef(y[train], z[train].T)[0, 1:]).argmax()
        designs = [z[:, [best]], *(z @ vectors[: min(2**exponent, rank)].T for exponent in range(7))]
        predictions = [
            np.zeros(len(test)),
            *(design[test] @ np.linalg.lstsq(design[train], centred[train])[0] for design in designs),
            *(
                Ridge(penalty * singular_values[0] ** 2).fit(z[train], centred[train]).predict(z[test])
                for penalty in RIDGE_PENALTIES[10::5]
            ),
        ]
        errors += ((centred[test] - np.array(predictions)) ** 2).sum(axis=1)
    return 1 - errors[1:].min() / errors[0]


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("shape", [(60, 6), (20, 30)])
def test_statistic_equals_refitting_every_candidate(shape, scale):
    rng = np.random.default_rng(0)
    x = make_correlated_frame(*shape).to_numpy() + 50
    signals = np.column_stack([x[:, 2], x.sum(axis=1) / 3, np.zeros((len(x), 4))])
    responses = signals + rng.normal(size=signals.shape)
    folds = make_folds(len(x), 5)
    expected = [refit_max_q_squared(x, y, folds, scale) for y in responses.T]
    assert_allclose(compute_max_q_squared(x, responses, folds, scale=scale), expected, atol=1e-8)


def test_one_predictor_among_many_is_found():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(30, 500)))
    y = x[7] + 0.3 * rng.normal(size=30)
    assert run_permutation_test(x, y, find_dependence(x, y)).p_value <= 0.01


def test_predictor_constant_in_a_training_set_is_ignored():
    x = make_correlated_frame(30, 1).assign(v0=1.0 * (np.arange(30) == 4))
    y = make_correlated_frame(30, 1, seed=1)["v0"]
    test = run_permutation_test(x, y, Dependence.make_independent(x.index))
    assert np.isfinite([test.statistic, *test.null_statistics]).all()


@pytest.mark.parametrize("seed", range(3))
def test_sign_flip_test_agrees_with_enumeration(seed):
    differences = np.random.default_rng(seed).lognormal(size=12) - 1
    totals = np.array(list(product([-1, 1], repeat=12))) @ differences
    expected = np.mean(np.abs(totals) >= abs(differences.sum()) - 1e-12)
    assert run_sign_flip_test(differences) == pytest.approx(expected, abs=0.015)


def test_sign_flip_test_of_many_terms_agrees_with_the_t_test():
    differences = np.random.default_rng(0).normal(0.03, size=5000)
    assert run_sign_flip_test(differences) == pytest.approx(
        stats.ttest_1samp(differences, 0).pvalue, abs=0.015
    )


def test_overlap_correction_doubles_the_variance():
    assert correct_for_training_overlap(2 * stats.norm.sf(3)) == pytest.approx(
        2 * stats.norm.sf(3, scale=np.sqrt(2))
    )


def test_copies_of_a_row_add_no_evidence():
    residuals = make_correlated_frame(25, 3)
    single = PredictionErrors(residuals, Dependence.make_independent(residuals.index))
    clusters = pd.Series(np.arange(25).repeat(4))
    copied = PredictionErrors(
        residuals.iloc[clusters].reset_index(drop=True), Dependence(clusters, np.arange(100))
    )
    assert copied.compare_methods("v1", "v2").p_value == single.compare_methods("v1", "v2").p_value
    assert_allclose(copied.compute_q_squared_interval("v1"), single.compute_q_squared_interval("v1"))


def test_permutation_test_accepts_arrays():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 4)))
    y = x.pop(0)
    dependence = Dependence.make_independent(x.index)
    test = run_permutation_test(x.to_numpy(), y.to_numpy(), dependence)
    assert test.p_value == run_permutation_test(x, y, dependence).p_value
    assert repr(test).endswith("n_permutations=999)")


@pytest.mark.parametrize("name", ["scale", "seed"])
def test_permutation_test_rejects_invalid_option(name):
    x = pd.DataFrame(np.eye(10))
    with pytest.raises(InputError, match=f"^{name} is"):
        run_permutation_test(x, x[0], Dependence.make_independent(x.index), **{name: "no"})
