import numpy as np
import pandas as pd
import pytest
from component_tables import simulate_table
from helpers import make_correlated_frame
from numpy.testing import assert_allclose
from scipy import stats

from analysis_lib.data import load_table
from analysis_lib.errors import InputError
from analysis_lib.methods import null_tables, sequential
from analysis_lib.methods.dependence import find_dependence
from analysis_lib.methods.parallel import parallel_analysis
from analysis_lib.methods.sampling_design import SamplingDesign


def test_the_factor_model_agrees_with_statsmodels():
    from statsmodels.multivariate.factor import Factor

    correlations = load_table("bfi").values.corr().to_numpy()
    expected = Factor(corr=correlations, n_factor=3, method="ml").fit()
    loadings, uniquenesses = sequential.fit_factor_model(np.linalg.cholesky(correlations), 3)
    assert_allclose(uniquenesses, expected.uniqueness, atol=1e-3)
    assert_allclose(loadings @ loadings.T, expected.loadings @ expected.loadings.T, atol=1e-3)


def test_normal_scores_agree_with_scipy():
    columns = np.random.default_rng(0).poisson(3, size=(4, 50)).astype(np.float32)
    expected = stats.zscore(stats.norm.ppf(stats.rankdata(columns, axis=1) / 51), axis=1, ddof=1)
    assert_allclose(sequential.compute_normal_scores(columns), expected, atol=1e-5)


def test_the_sequential_test_finds_a_factor_that_parallel_analysis_misses():
    frame = simulate_table("normal", 0, factor_count=2, dominant=True)
    assert parallel_analysis(frame).count == 1
    assert sequential.run_sequential_test(frame).count >= 2


def test_both_counts_find_the_factors_of_a_wide_table():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(30, 3)) @ rng.normal(0, 0.5, (3, 2000)) + rng.normal(size=(30, 2000))
    assert parallel_analysis(x, n_permutations=19).count == 3
    assert sequential.run_sequential_test(x, n_permutations=19).count == 3


def test_sequential_count_does_not_depend_on_the_cache(monkeypatch):
    monkeypatch.setattr(sequential, "MAX_CACHED_CELLS", 0)
    frame = simulate_table("normal", 0, factor_count=2)
    assert sequential.run_sequential_test(frame, n_permutations=99).count == 2


@pytest.mark.parametrize("row_count", [6, 30])
@pytest.mark.parametrize("group_count", [1, 2])
def test_noisier_rows_of_a_wide_table_are_not_components(row_count, group_count):
    rng = np.random.default_rng(0)
    means = rng.normal(0, 0.7, (group_count, 3000))[np.arange(row_count) % group_count]
    x = means + rng.normal(size=means.shape) * np.linspace(0.8, 1.2, row_count)[:, None]
    assert parallel_analysis(x).count == sequential.run_sequential_test(x).count == group_count - 1


def test_both_factor_model_solvers_agree(monkeypatch):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1000, 2)) @ rng.normal(size=(2, 30)) + rng.normal(size=(1000, 30))
    root = stats.zscore(x, axis=1) / np.sqrt(30)
    actual = sequential.fit_factor_model(root, 2)[1]
    monkeypatch.setattr(sequential, "MAX_FIXED_POINT_ITERATIONS", 0)
    assert_allclose(actual, sequential.fit_factor_model(root, 2)[1], rtol=0.01)


def test_an_unconverged_factor_model_gives_a_lower_bound(monkeypatch):
    monkeypatch.setattr(sequential, "MAX_ITERATIONS", 1)
    result = sequential.run_sequential_test(load_table("bfi").values, n_permutations=19)
    assert (result.count, result.is_lower_bound) == (1, True)


@pytest.mark.parametrize("shape", [(3, 2), (3, 40), (5, 100), (200, 2), (30, 30)])
def test_both_counts_stay_within_the_rank(shape):
    frame = make_correlated_frame(*shape)
    frame["copy"] = frame["v0"]
    rank = min(shape[0] - 1, shape[1])
    assert parallel_analysis(frame).count <= rank
    assert sequential.run_sequential_test(frame, n_permutations=39).count <= rank


def test_clustered_null_tables_agree_with_permuting_whole_clusters():
    rng = np.random.default_rng(0)
    clusters = np.arange(40).repeat(5)
    frame = pd.DataFrame(rng.normal(size=(40, 6))[clusters] + rng.normal(size=(200, 6)))
    dependence = find_dependence(frame, design=SamplingDesign(group=pd.Series(clusters)))
    x = frame.to_numpy().T
    expected = [
        np.linalg.eigvalsh(np.corrcoef(np.take_along_axis(x, dependence.draw_permutations(6, rng), axis=1)))
        for _ in range(999)
    ]
    thresholds = parallel_analysis(frame, n_permutations=999, dependence=dependence).thresholds
    assert_allclose(thresholds, np.quantile(expected, 0.95, axis=0)[::-1], rtol=0.04)
    assert thresholds[0] > 1.15 * parallel_analysis(frame).thresholds[0]


def test_null_eigenvalues_of_a_long_table_match_independent_variables():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60_000, 1)) + rng.normal(size=(60_000, 6)))
    expected = [np.linalg.eigvalsh(np.corrcoef(rng.normal(size=(6, 60_000))))[::-1] for _ in range(50)]
    actual = parallel_analysis(frame, dependence=find_dependence(frame)).permuted
    assert_allclose(actual.mean(axis=0), np.mean(expected, axis=0), atol=0.002)
    assert actual.max() < 1.04


def test_a_fixed_sum_gives_dirichlet_correlations():
    rng = np.random.default_rng(0)
    parts = rng.dirichlet([1, 2, 3, 10], 100_000)
    unrelated = rng.normal(size=(4, 100_000)).astype(np.float32)
    constrained = null_tables.impose_fixed_row_sum(unrelated, parts.std(axis=0))
    assert_allclose(np.corrcoef(constrained), np.corrcoef(parts.T), atol=0.015)


def test_parallel_analysis_rejects_too_few_permutations():
    with pytest.raises(InputError, match="at least 19"):
        parallel_analysis(make_correlated_frame(20, 3), n_permutations=10)
