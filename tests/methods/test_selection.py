from itertools import combinations

import numpy as np
import pytest
from helpers import make_correlated_frame
from numpy.testing import assert_allclose

from analysis_lib.data import load_table
from analysis_lib.methods import selection
from analysis_lib.methods.pca import fit_pca
from analysis_lib.methods.resampling import draw_bootstrap_indices
from analysis_lib.methods.selection import best_subset, bootstrap_selection, retained_variance, select


def compute_retained_by_regression(frame, selected, scale):
    z = (frame - frame.mean()) / (frame.std() if scale else 1)
    fitted = z[list(selected)].to_numpy() @ np.linalg.lstsq(z[list(selected)], z, rcond=1e-10)[0]
    return (fitted**2).sum() / (z**2).sum().sum()


def test_select_reproduces_published_mtcars_subsets():
    selected = select(fit_pca(load_table("mtcars").values), 3)
    assert selected.inclusion == ["cyl", "gear", "qsec"]
    assert selected.elimination == ["wt", "qsec", "carb"]
    assert selected.dropped == ["disp", "cyl", "hp", "mpg", "gear", "drat"]


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("n_variables", range(1, 7))
def test_every_subset_agrees_with_brute_force(n_variables, scale):
    frame = make_correlated_frame(40, 6, n_variables).assign(copy=lambda d: d.v0, total=lambda d: d.v1 + d.v2)
    proportions = [
        compute_retained_by_regression(frame, selected, scale)
        for selected in combinations(frame, n_variables)
    ]
    best = best_subset(fit_pca(frame, scale=scale), n_variables)
    assert_allclose(np.sort(best.all_retained), np.sort(proportions), atol=1e-9)
    assert (
        best.retained
        == pytest.approx(max(proportions))
        == compute_retained_by_regression(frame, best.variables, scale)
    )


def test_local_search_is_marked_inexact_and_improves_on_inclusion(monkeypatch):
    pca = fit_pca(make_correlated_frame(80, 16))
    exact = best_subset(pca, 5)
    monkeypatch.setattr(selection, "MAX_ENUMERATION_COST", 0)
    approximate = best_subset(pca, 5)
    assert exact.exact
    assert not approximate.exact
    assert retained_variance(pca, select(pca, 5).inclusion) < approximate.retained <= exact.retained + 1e-12


@pytest.mark.parametrize("shape", [(30, 2), (50, 9), (5, 100)])
def test_selection_is_invariant_to_row_and_column_order(shape):
    frame = make_correlated_frame(*shape).assign(copy=lambda d: d.v1)
    pca = fit_pca(frame)
    reversed_pca = fit_pca(frame.iloc[::-1, ::-1])
    assert select(pca, 2).inclusion == select(reversed_pca, 2).inclusion
    assert set(select(pca, 2).elimination) == set(select(reversed_pca, 2).elimination)
    assert set(best_subset(pca, 2).variables) == set(best_subset(reversed_pca, 2).variables)
    assert len(select(pca, 2).elimination) == 2


def test_bootstrap_repeats_the_rules_on_each_sample():
    frame = make_correlated_frame(25, 6).iloc[:, ::-1]
    stability = bootstrap_selection(frame, 2, n_resamples=10, seed=3)
    for index, rows in enumerate(draw_bootstrap_indices(25, 10, 3)):
        selected = select(fit_pca(frame.iloc[rows]), 2)
        assert stability.find_repeated_selections(selected).loc[index].all()


def test_rank_zero_resample_selects_no_variable():
    selected = bootstrap_selection(make_correlated_frame(3, 4), 1, n_resamples=50).selected["elimination"]
    assert set(selected.sum(axis=1)) == {0, 1}
