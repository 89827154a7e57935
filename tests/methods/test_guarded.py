import numpy as np
import pandas as pd
import pytest
from helpers import load_r_table, make_correlated_frame
from numpy.testing import assert_allclose
from outlier_tables import KINDS, find_flagged, make_clean_table, plant_errors

from analysis_lib.errors import InputError
from analysis_lib.methods.dependence import find_dependence
from analysis_lib.methods.effective_sample import select_effective_rows
from analysis_lib.methods.guarded import find_outliers
from analysis_lib.methods.heavy_tails import compute_gap_cutoff, estimate_t_degrees_of_freedom
from analysis_lib.methods.outlier_groups import find_outlier_groups
from analysis_lib.methods.outliers import fit_robust
from analysis_lib.methods.sampling_design import SamplingDesign


def find_group_numbers(frame):
    preprocessing, result = find_outliers(frame)
    return find_outlier_groups(result, preprocessing.apply(frame)).to_dict()


def test_known_outliers_form_one_group():
    hbk = load_r_table("hbk")
    octane = load_r_table("octane").drop(columns="y")
    assert find_group_numbers(hbk) == find_group_numbers(hbk.iloc[:, :3]) == dict.fromkeys(range(1, 15), 1)
    assert find_group_numbers(octane) == dict.fromkeys([25, 26, 36, 37, 38, 39], 1)


@pytest.mark.parametrize("width", [0.01, 1])
@pytest.mark.parametrize("row_count, column_count", [(100, 5), (60, 100), (12000, 8)])
def test_shifted_cluster_is_grouped_and_isolated_error_is_not(row_count, column_count, width):
    frame = make_correlated_frame(row_count, column_count)
    sd = frame.std()
    frame.iloc[: row_count // 5] = width * frame.iloc[: row_count // 5] + 6 * sd
    frame.iloc[-1, 0] -= 30 * sd.iloc[0]
    assert find_group_numbers(frame + 50 * sd) == dict.fromkeys(range(row_count // 5), 1) | {row_count - 1: 0}


@pytest.mark.parametrize("skewed", [["v7"], [f"v{j}" for j in range(8)]])
def test_skewed_columns_do_not_mask_group(skewed):
    frame = make_correlated_frame(200, 8)
    frame /= frame.std()
    frame.iloc[:30] += 6
    frame[skewed] = np.exp(frame[skewed] / 2)
    assert find_group_numbers(frame) == dict.fromkeys(range(30), 1)


def test_long_tail_is_not_grouped():
    frame = np.exp(make_correlated_frame(2000, 2) / 2)
    result = fit_robust(frame, 1).flag_rows(frame)
    assert len(result.flagged) > 2000 / 50
    assert not find_outlier_groups(result, frame).any()


def test_only_cell_test_flags_violated_sum():
    frame = make_correlated_frame(200, 8).assign(total=lambda x: x.v0 + x.v1)
    frame.loc[5, "total"] += 0.8 * frame["total"].std()
    result = find_outliers(frame)[1]
    exceeds_cutoff = result.distances.loc[5, result.model.cutoffs.index] > result.model.cutoffs
    assert list(result.flagged) == [5]
    assert list(exceeds_cutoff[exceeds_cutoff].index) == ["cell"]


def test_heavy_tailed_column_does_not_mask_error_in_another():
    frame = make_correlated_frame(3000, 8).assign(heavy_tailed=np.random.default_rng(1).standard_t(4, 3000))
    frame.loc[[5, 6], "v2"] += 9 * frame["v2"].std()
    result = find_outliers(frame)[1]
    assert result.model.tail_factors["heavy_tailed"] > 3
    assert sorted(result.flagged) == [5, 6]


def test_replicates_count_once_and_are_all_flagged():
    frame = make_correlated_frame(60, 5)
    frame.loc[7, "v1"] += 10 * frame["v1"].std()
    result = find_outliers(pd.concat([frame] * 3, ignore_index=True))[1]
    assert result.model.fitted_row_count < 60
    assert sorted(result.flagged) == [7, 67, 127]


@pytest.mark.parametrize("nonpositive_value", [0, -3])
def test_new_rows_are_scored_independently_and_out_of_domain_value_is_flagged(nonpositive_value):
    frame = np.exp(make_correlated_frame(220, 5) / 2).assign(rare=1.0 * (np.arange(220) % 10 == 0))
    preprocessing, result = find_outliers(frame[:200])
    new_rows = frame[200:].copy()
    new_rows.loc[203, "v2"] = nonpositive_value
    batch_result = result.model.flag_rows(preprocessing.apply(new_rows))
    assert list(batch_result.flagged) == [203]
    for row in (203, 210):
        row_distances = result.model.distances(preprocessing.apply(new_rows.loc[[row]].iloc[:, ::-1]))
        assert_allclose(row_distances.astype(float), batch_result.distances.loc[[row]].astype(float))


def test_octane_outliers_are_attributed_to_the_last_wavelengths():
    frame = load_r_table("octane").drop(columns="y")
    result = find_outliers(frame)[1]
    assert result.model.contributions(frame.loc[[26]]).idxmax(axis=1).item() in frame.columns[-6:]


def test_indicators_are_set_aside_and_zero_inflated_columns_are_checked():
    rng = np.random.default_rng(0)
    rain = rng.gamma(2, 3, 200) * (rng.uniform(size=200) > 0.7)
    rain[8] = 5000
    frame = make_correlated_frame(200, 4).assign(rain=rain, sex=[0, 1] * 100)
    preprocessing, result = find_outliers(frame)
    assert preprocessing.set_aside == ["sex"]
    assert preprocessing.checks["rain"]["kind"] == "zero-inflated"
    assert list(result.flagged) == [8]
    with pytest.raises(InputError, match="Set log to false"):
        find_outliers(frame[["rain", "sex"]])


@pytest.mark.parametrize("kind", ["constraint", "curved"])
def test_violated_relation_is_flagged_within_the_column_range(kind):
    rng = np.random.default_rng(0)
    if kind == "constraint":
        frame = np.exp(make_correlated_frame(200, 4) / 3).assign(y=lambda x: x.sum(axis=1))
    else:
        frame = pd.DataFrame(rng.uniform(-1, 1, (200, 3)), columns=["a", "b", "c"])
        frame["y"] = frame["a"] ** 2 + rng.normal(0, 0.03, 200)
    row = frame["y"].idxmin()
    frame.loc[row, "y"] = frame["y"].quantile(0.9)
    preprocessing, result = find_outliers(frame)
    assert preprocessing.checks["y"]["kind"] == kind
    assert result.distances.at[row, "column"] > 1


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in ("clustered", "autocorrelated")])
def test_distances_do_not_depend_on_row_order_or_units(kind):
    frame = plant_errors(make_clean_table(kind, 1), kind, [4])
    rng = np.random.default_rng(0)
    converted = frame.sample(frac=1, random_state=0) * 10 ** rng.uniform(-3, 3, frame.shape[1])
    expected = find_outliers(frame)[1].distances["excess"]
    assert_allclose(find_outliers(converted)[1].distances["excess"].sort_index(), expected, rtol=1e-4)


def test_gross_error_in_a_wide_table_is_flagged():
    assert list(find_flagged(plant_errors(make_correlated_frame(30, 600), "wide", [4]))) == [4]


@pytest.mark.parametrize("degrees", [4, 8])
def test_tail_degrees_of_a_t_distribution_are_recovered(degrees):
    estimates = estimate_t_degrees_of_freedom(np.random.default_rng(0).standard_t(degrees, (2000, 10)))
    assert_allclose(estimates, degrees, rtol=0.5)


def test_gross_errors_do_not_make_tails_heavy():
    x = np.random.default_rng(0).normal(size=(85, 11))
    x[range(5), range(5)] = [13, 16, -12, 14, 40]
    assert np.isinf(estimate_t_degrees_of_freedom(x)).all()


def test_heavy_tailed_rows_widen_distances_more_than_cells():
    rng = np.random.default_rng(0)
    frame = make_correlated_frame(500, 10) / np.sqrt(rng.chisquare(5, (500, 1)) / 5)
    model = find_outliers(frame)[1].model
    normal_model = fit_robust(frame, model.n_components, cell_test=True)
    assert model.orthogonal_cutoff / normal_model.orthogonal_cutoff > 1.1 * max(model.tail_factors.values())


def test_gap_has_the_nominal_rate_under_the_heaviest_tail():
    samples = 1 + np.random.default_rng(0).pareto(4, (4000, 50))
    rate = np.mean([np.isfinite(compute_gap_cutoff(sample, 1, 0.05)) for sample in samples])
    assert rate == pytest.approx(0.05, abs=0.015)


@pytest.mark.parametrize(
    "extremes, expected", [([], np.inf), ([3, 5, 9], np.inf), ([9], 4), ([9, 10], 4), ([9, 90], 4)]
)
def test_gap_cutoff_is_in_the_first_gap_above_the_normal_cutoff(extremes, expected):
    distances = np.r_[extremes, 0, 0.01, np.linspace(0.5, 2, 30)]
    assert compute_gap_cutoff(distances, 1, alpha=2**-4) == pytest.approx(expected)


def test_heavy_tails_do_not_mask_gross_error_in_milk():
    result = find_outliers(load_r_table("milk"))[1]
    assert max(result.model.tail_factors.values()) > 3
    assert list(result.flagged) == [70]


@pytest.mark.parametrize("intraclass_correlation, expected", [(0, 600), (0.5, 600 / 3.25), (0.99, 60)])
def test_clusters_are_thinned_by_the_design_effect(intraclass_correlation, expected):
    rng = np.random.default_rng(0)
    between = rng.normal(size=(60, 8)).repeat(10, axis=0) * np.sqrt(intraclass_correlation)
    frame = pd.DataFrame(between + rng.normal(size=(600, 8)) * np.sqrt(1 - intraclass_correlation))
    design = SamplingDesign(group=pd.Series(np.arange(600) // 10, name="subject"))
    rows = select_effective_rows(frame, find_dependence(frame, None, design))
    assert len(rows) == pytest.approx(expected, rel=0.2)
    assert len(set(rows // 10)) == 60


def test_declared_group_prevents_a_large_cluster_from_masking_itself():
    frame = make_correlated_frame(100, 4)
    frame.iloc[:45] = 0.3 * frame.iloc[:45] + 8 * frame.std() * [1, -1, 1, -1]
    design = SamplingDesign(group=pd.Series(np.r_[np.zeros(45), 1:56], name="subject"))
    assert len(find_outliers(frame)[1].flagged) < 45
    result = find_outliers(frame, dependence=find_dependence(frame, None, design))[1]
    assert set(result.flagged) == set(range(45))


def test_find_outliers_accepts_arrays():
    x = load_r_table("hbk").to_numpy()
    preprocessing, result = find_outliers(x)
    assert sorted(result.flagged) == list(range(14))
    assert sorted(result.model.flag_rows(preprocessing.apply(x[12:16])).flagged) == [0, 1]
