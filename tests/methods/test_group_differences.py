"""PERMANOVA against R's vegan, SciPy and complete enumeration."""

import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import load_r_result, load_r_table, make_correlated_frame
from scipy.spatial.distance import pdist
from scipy.stats import f_oneway

from analysis_lib import fit_pca, load_table
from analysis_lib.errors import InputError
from analysis_lib.methods.dependence import find_dependence
from analysis_lib.methods.group_differences import run_permanova
from analysis_lib.methods.sampling_design import SamplingDesign


def compute_scores(frame):
    return fit_pca(frame).scores(frame)


@pytest.mark.parametrize(
    ("name", "group", "columns"), [("crabs", "sex", slice(3, 8)), ("fgl", "type", slice(9))]
)
def test_permanova_matches_vegan(name, group, columns):
    frame = load_r_table(name)
    expected = load_r_result("permanova")[name]
    actual = run_permanova(compute_scores(frame.iloc[:, columns]), frame[group], n_permutations=9999)
    assert actual.statistic == pytest.approx(expected["statistic"])
    assert actual.r_squared == pytest.approx(expected["r_squared"])
    standard_error = np.sqrt(2 * expected["p_value"] / 9999)
    assert actual.p_value == pytest.approx(expected["p_value"], abs=4 * standard_error)


def test_p_value_matches_enumeration_of_distances():
    frame = make_correlated_frame(10, 3)
    rows = frame.to_numpy()

    def compute_within_squares(members):
        mask = np.isin(np.arange(10), members)
        return sum(pdist(part, "sqeuclidean").sum() / len(part) for part in (rows[mask], rows[~mask]))

    within = np.array([compute_within_squares(members) for members in combinations(range(10), 4)])
    actual = run_permanova(frame, np.arange(10) < 4, n_permutations=20_000)
    assert actual.p_value == pytest.approx(np.mean(within <= within[0]), abs=0.015)


def test_crab_species_differ_most_on_pc3():
    crabs = load_r_table("crabs")
    scores = compute_scores(crabs.iloc[:, 3:])
    actual = run_permanova(scores, crabs["sp"])
    assert actual.best_component == "PC3"
    assert actual.is_best_component_significant
    ratios = f_oneway(scores[:100], scores[100:]).statistic
    np.testing.assert_allclose(actual.eta_squared, ratios / (ratios + 198))


def test_declared_clusters_are_permuted_whole():
    rng = np.random.default_rng(0)
    subjects = np.arange(8).repeat(12)
    frame = pd.DataFrame(rng.normal(size=(8, 4))[subjects] + 0.5 * rng.normal(size=(96, 4))).add_prefix("v")
    table = load_table(frame.assign(cage=subjects), group="cage")
    groups = pd.Series(np.array(["a", "b"])[subjects % 2], table.values.index)
    dependence = find_dependence(table.values, groups, design=table.design)
    assert run_permanova(table.values, groups).is_significant
    assert not run_permanova(table.values, groups, dependence=dependence).is_significant


def test_two_periods_of_a_random_walk_are_not_testable():
    walks = make_correlated_frame(200, 3).cumsum()
    table = load_table(walks.assign(day=np.arange(200)), order="day")
    for run_length, expected in [(100, False), (10, True)]:
        groups = pd.Series(np.array(["a", "b"])[np.arange(200) // run_length % 2], table.values.index)
        dependence = find_dependence(table.values, groups, design=table.design)
        assert run_permanova(table.values, groups, dependence=dependence).is_testable == expected


def test_three_rows_in_each_of_two_groups_are_not_testable():
    assert not run_permanova(make_correlated_frame(6, 2), np.arange(6) < 3).is_testable


@pytest.mark.parametrize("row_count", [40, 60_000])
def test_p_value_does_not_depend_on_row_order(row_count):
    frame = make_correlated_frame(row_count, 4)
    groups = pd.Series(list("abcd") * (row_count // 4))
    p_values = set()
    for rows in (frame.index, frame.index[::-1]):
        dependence = find_dependence(frame.loc[rows], groups[rows])
        p_values.add(run_permanova(frame.loc[rows], groups[rows], dependence=dependence).p_value)
    assert len(p_values) == 1


@pytest.mark.parametrize("group_count", [2, 30])
def test_row_sets_of_a_long_table_match_anova(group_count):
    x = np.random.default_rng(0).normal(size=(60_000, 1))
    groups = np.arange(60_000) % group_count
    expected = f_oneway(*(x[groups == group, 0] for group in range(group_count)))
    results = [run_permanova(x, groups, n_permutations=199, seed=seed) for seed in range(10)]
    assert results[0].set_size == 12
    assert results[0].statistic == pytest.approx(expected.statistic)
    assert np.mean([result.p_value for result in results]) == pytest.approx(expected.pvalue, abs=0.04)


@pytest.mark.parametrize("cluster_count", [8, 12_000])
def test_clusters_of_a_long_table_are_permuted_whole(cluster_count):
    means = np.random.default_rng(0).normal(size=(cluster_count, 1))
    clusters = np.arange(60_000) % cluster_count
    x = means[clusters]
    dependence = find_dependence(x, design=SamplingDesign(group=pd.Series(clusters)))
    expected = run_permanova(means, np.arange(cluster_count) % 2)
    actual = run_permanova(x, clusters % 2, dependence=dependence)
    assert actual.p_value == pytest.approx(expected.p_value, abs=0.08)


def test_small_group_in_a_long_table_is_detected():
    x = np.random.default_rng(0).normal(size=(60_000, 2))
    groups = np.arange(60_000) < 5
    x[groups] += 3
    assert run_permanova(x, groups, n_permutations=199).p_value == 0.005


def test_memory_is_proportional_to_the_table():
    frame = make_correlated_frame(40_000, 10)
    tracemalloc.start()
    run_permanova(frame, np.arange(40_000) % 3, n_permutations=199)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15 * frame.to_numpy().nbytes


@pytest.mark.parametrize("groups", [list("aaaa"), list("abcd"), ["a", "a", "b", None]])
def test_permanova_rejects_unusable_groups(groups):
    with pytest.raises(InputError, match="groups"):
        run_permanova(make_correlated_frame(4, 2), pd.Series(groups))
