"""The grouped bootstrap of a long table must have the distribution of the bootstrap of its rows."""

import numpy as np
import pandas as pd
import pytest

from analysis_lib.methods.bootstrap import draw_bootstrap_samples
from analysis_lib.methods.dependence import Dependence, Source
from analysis_lib.methods.resampling import draw_bootstrap_indices

ROW_COUNT = 20_000
INDEPENDENT = Dependence.make_independent(pd.RangeIndex(ROW_COUNT))


def simulate_table(seed=0):
    """Return two normal variables with a correlation of 0.6."""
    return np.random.default_rng(seed).normal(size=(ROW_COUNT, 2)) @ [[1, 0.6], [0, 0.8]]


def test_grouped_samples_have_the_covariances_of_the_resampled_groups():
    x = simulate_table() * [1e-3, 50] + 1e4
    y = simulate_table(1)[:, 0]
    samples = draw_bootstrap_samples([x, y], 5, 2, 7, INDEPENDENT)
    groups = INDEPENDENT.make_random_groups(500, 7)
    for table, group_indices in zip(samples.tables, draw_bootstrap_indices(500, 5, 7), strict=True):
        rows = np.concatenate([groups[index] for index in group_indices])
        assert len(table) == 6
        assert np.cov(table.T) == pytest.approx(np.cov(np.c_[x, y][rows].T), rel=1e-6)


@pytest.mark.parametrize("layout", ["random", "sorted", "replicated"])
def test_standard_error_of_a_correlation_matches_theory(layout):
    x = simulate_table()
    dependence = INDEPENDENT
    if layout == "sorted":
        x = x[np.argsort(x[:, 0] * x[:, 1])]
    if layout == "replicated":
        x = np.repeat(x[: ROW_COUNT // 4], 4, axis=0)
        indices = np.arange(ROW_COUNT)
        dependence = Dependence(pd.Series(indices // 4), indices, (Source("duplicates"),))
    samples = draw_bootstrap_samples([x], 200, 20, 0, dependence)
    correlations = [np.corrcoef(table.T)[0, 1] for table in samples.tables]
    assert np.std(correlations) == pytest.approx(0.64 / dependence.n_clusters**0.5, rel=0.2)


@pytest.mark.parametrize("kind", ["collinear", "single non-zero", "constant"])
def test_ill_conditioned_table_falls_back_to_resampling_rows(kind):
    x = simulate_table()
    columns = {
        "collinear": x.sum(axis=1),
        "single non-zero": np.arange(ROW_COUNT) == 5000,
        "constant": np.full(ROW_COUNT, 0.1),
    }
    samples = draw_bootstrap_samples([np.c_[x, columns[kind]]], 20, 20, 0, INDEPENDENT)
    assert all(len(table) == ROW_COUNT for table in samples.tables)
