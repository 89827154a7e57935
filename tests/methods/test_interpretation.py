import numpy as np
import pandas as pd
import pytest
from helpers import load_r_result, make_correlated_frame
from numpy.testing import assert_allclose

from analysis_lib.data import load_table
from analysis_lib.methods.component_intervals import compute_bootstrap_intervals
from analysis_lib.methods.interpretation import count_components_by_rule, solve
from analysis_lib.methods.parallel import parallel_analysis
from analysis_lib.methods.pca import fit_pca

ITEMS = load_table("bfi").values
PCA = fit_pca(ITEMS)


def test_contributions_and_cos2_agree_with_factominer():
    solution = solve(PCA, 5)
    assert_allclose(solution.contributions, load_r_result("survey")["contributions"], atol=1e-8)
    assert_allclose(solution.loadings**2, load_r_result("survey")["cos2"], atol=1e-10)


@pytest.mark.parametrize("peer, tolerance", [("varimax", 1e-5), ("psych", 5e-3)])
def test_varimax_agrees_with_r(peer, tolerance):
    actual = solve(PCA, 5, "varimax").loadings.to_numpy()
    expected = np.array(load_r_result("survey")[peer])
    expected = expected[:, np.argsort(-(expected**2).sum(axis=0))]
    assert_allclose(actual, expected * np.sign((actual * expected).sum(axis=0)), atol=tolerance)


def test_varimax_recovers_the_five_bfi_traits():
    assert parallel_analysis(ITEMS).count == load_r_result("survey")["parallel"] == 5
    solution = solve(PCA, 5, "varimax")
    traits = solution.loadings.abs().idxmax(axis=1)
    assert traits.groupby(traits.index.str[0]).nunique().eq(1).all()
    assert traits.nunique() == 5
    scores = solution.compute_scores(ITEMS)
    assert_allclose(scores.cov(), np.eye(5), atol=1e-10)
    assert_allclose(ITEMS.corrwith(scores["RC2"]), solution.loadings["RC2"], atol=1e-10)
    assert_allclose(solution.shares, (solution.loadings**2).mean())


def test_component_count_rules_on_mtcars():
    # The eigenvalues are 5.66, 2.08, 0.50, ...; a broken stick of nine gives 2.83, 1.83, 1.33, ...
    assert list(count_components_by_rule(fit_pca(load_table("mtcars").values)).values()) == [2, 2, 2, 1, 2]


def test_broken_stick_of_a_wide_table_has_one_piece_for_each_component():
    # Eleven pieces average 0.27, 0.18, ...; noise gives each component about 0.09.
    noise = np.random.default_rng(0).normal(size=(12, 2000))
    assert count_components_by_rule(fit_pca(noise))["Broken stick"] == 0


def test_bootstrap_intervals_cover_population_values():
    population = make_correlated_frame(200_000, 5)
    population_solution = solve(fit_pca(population), 2)
    coverage = []
    for seed in range(40):
        sample = population.sample(200, random_state=seed)
        solution = solve(fit_pca(sample), 2)
        intervals = compute_bootstrap_intervals(sample, solution, n_resamples=200)
        loadings = population_solution.loadings * np.sign(
            (population_solution.loadings * solution.loadings).sum()
        )
        is_covered = (intervals.lower_loadings <= loadings) & (loadings <= intervals.upper_loadings)
        coverage.append(
            [
                is_covered.mean(axis=None),
                population_solution.shares.between(intervals.shares["low"], intervals.shares["high"]).mean(),
            ]
        )
    assert (np.mean(coverage, axis=0) > 0.87).all()


def test_nearly_equal_eigenvalues_are_flagged_and_rotation_narrows_intervals():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 2)).repeat(3, axis=1) + 0.5 * rng.normal(size=(300, 6)))
    unrotated, rotated = (
        compute_bootstrap_intervals(frame, solve(fit_pca(frame), 2, rotate), n_resamples=200)
        for rotate in ("none", "varimax")
    )
    assert unrotated.unstable_pairs == [("PC1", "PC2")]
    assert (
        (rotated.upper_loadings - rotated.lower_loadings).max(axis=None)
        < 0.25
        < (unrotated.upper_loadings - unrotated.lower_loadings).max(axis=None)
    )
    penguins = load_table("penguins").values
    assert (
        compute_bootstrap_intervals(penguins, solve(fit_pca(penguins), 1), n_resamples=200).unstable_pairs
        == []
    )


def test_variance_explained_interval_contains_its_estimate():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 20)))
    solution = solve(fit_pca(noise), 2)
    limits = compute_bootstrap_intervals(noise, solution, n_resamples=200).shares
    assert solution.shares.between(limits["low"], limits["high"]).all()
