import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import load_r_result, load_r_table, make_correlated_frame
from numpy.testing import assert_allclose
from scipy.stats import binom, f

from analysis_lib.errors import InputError
from analysis_lib.methods.guarded import find_outliers
from analysis_lib.methods.outlier_cutoffs import compute_distance_cutoffs
from analysis_lib.methods.outlier_distances import iter_cell_residuals
from analysis_lib.methods.outliers import compute_principal_angles, fit_classical, fit_robust
from analysis_lib.methods.pca import fit_pca

HBK = load_r_table("hbk")
OCTANE = load_r_table("octane").drop(columns="y")


def list_flagged_rows(model, frame):
    return list(frame.index[model.distances(frame)["flagged"]])


@pytest.mark.parametrize("key, frame", [("hbk", HBK.iloc[:, :3]), ("hbk_scaled", HBK), ("octane", OCTANE)])
def test_classical_distances_agree_with_rrcov(key, frame):
    distances = fit_classical(frame, 2, scale=key.endswith("scaled")).distances(frame)
    for kind in ("score", "orthogonal"):
        assert_allclose(distances[kind], load_r_result("distances")[key][kind], rtol=0, atol=1e-8)


def test_classical_fit_is_masked_on_hbk():
    frame = HBK.iloc[:, :3]
    model = fit_classical(frame, 2, scale=False)
    exceeds_cutoff = (
        model.distances(frame)[["score", "orthogonal"]] > load_r_result("distances")["hbk"]["cutoffs"]
    )
    # rrcov's cut-offs are for one row at 2.5%. Ours are for the whole table, and so are stricter.
    assert list(frame.index[exceeds_cutoff.any(axis=1)]) == [12, 14]
    assert list_flagged_rows(model, frame) == [14]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("scale", [True, False])
def test_robust_fit_finds_the_known_outliers(scale, seed):
    for frame in (HBK, HBK.iloc[:, :3]):
        assert list_flagged_rows(fit_robust(frame, 2, scale=scale, seed=seed), frame) == list(range(1, 15))
    assert list_flagged_rows(fit_robust(OCTANE, 2, scale=scale, seed=seed), OCTANE) == [
        25,
        26,
        36,
        37,
        38,
        39,
    ]


@pytest.mark.parametrize("row_count, column_count", [(100, 5), (1000, 20), (60, 100), (12000, 8)])
def test_robust_fit_flags_tight_cluster_of_20_percent(row_count, column_count):
    frame = make_correlated_frame(row_count, column_count)
    rng = np.random.default_rng(1)
    centre = 5 * frame.std().to_numpy() * rng.choice([-1, 1], column_count)
    frame.iloc[: row_count // 5] = centre + 0.01 * rng.normal(size=(row_count // 5, column_count))
    flagged = set(list_flagged_rows(fit_robust(frame, 2), frame))
    assert flagged >= set(range(row_count // 5))
    assert len(flagged) <= row_count // 5 + 1
    assert len(list_flagged_rows(fit_classical(frame, 2), frame)) < row_count // 20


@pytest.mark.parametrize("fit", [fit_classical, fit_robust])
@pytest.mark.parametrize(
    "row_count, column_count, table_count", [(15, 4, 300), (137, 13, 200), (30, 80, 100), (4000, 8, 100)]
)
def test_alpha_holds_on_clean_normal_tables(fit, row_count, column_count, table_count):
    frames = (make_correlated_frame(row_count, column_count, seed) for seed in range(table_count))
    false_flag_count = sum(bool(list_flagged_rows(fit(frame, 2, alpha=0.05), frame)) for frame in frames)
    assert false_flag_count <= binom.ppf(0.995, table_count, 0.05)


def test_distances_do_not_depend_on_other_rows_or_column_order():
    model = fit_robust(make_correlated_frame(100, 6), 2)
    new_rows = 3 * make_correlated_frame(1001, 6, 1)
    assert_allclose(
        model.distances(new_rows.iloc[[7], ::-1]).astype(float),
        model.distances(new_rows).iloc[[7]].astype(float),
    )
    with pytest.raises(InputError, match="'v3'"):
        model.distances(new_rows.drop(columns="v3"))


def test_flags_do_not_depend_on_order_or_units():
    frame = np.exp(make_correlated_frame(150, 6) / 4)
    changed = (frame * np.geomspace(1e-6, 1e9, 6)).iloc[::-1, ::-1]
    assert (
        list_flagged_rows(fit_robust(frame, 2), frame)
        == list_flagged_rows(fit_robust(changed, 2), changed)[::-1]
        != []
    )


def test_contributions_identify_mistyped_cell():
    frame = make_correlated_frame(200, 8)
    frame.loc[5, "v4"] += 500
    contributions = fit_robust(frame, 2).contributions(frame.loc[[5]]).iloc[0]
    assert contributions.idxmax() == "v4"
    assert contributions.sum() == pytest.approx(1)


def test_cell_residuals_match_studentised_regression_residuals(monkeypatch):
    monkeypatch.setattr("analysis_lib.methods.outlier_distances.CELL_RIDGE_PENALTY", 0)
    frame = make_correlated_frame(40, 4)
    expected = sm.OLS(frame["v2"], sm.add_constant(frame.drop(columns="v2"))).fit().get_influence()
    expected = expected.resid_studentized_external
    held_out = fit_classical(frame[1:], 2).compute_cell_residuals(frame[:1])
    assert held_out.at[0, "v2"] == pytest.approx(expected[0])
    fitted = next(
        iter_cell_residuals(fit_pca(frame, scale=False).arrays, 40, frame.to_numpy(), np.ones(40, dtype=bool))
    )
    assert_allclose(fitted[:, 2], expected)


def test_principal_angles_measure_a_known_rotation():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2)) * [5, 1])
    cos = np.cos(np.radians(30))
    sin = np.sin(np.radians(30))
    angles, max_angle = compute_principal_angles(
        fit_pca(frame, scale=False), fit_pca(frame @ np.array([[cos, sin], [-sin, cos]]), scale=False), 1
    )
    assert_allclose([angles["PC1"], max_angle], 30)


def test_robust_fit_terminates_when_support_cycles(monkeypatch):
    frame = make_correlated_frame(100, 4)
    support_sizes = []

    def alternate_cutoffs(pca, n_components, support_size, *_):
        support_sizes.append(support_size)
        return np.full(2, 1e-6 if support_size == 100 else 1e6)

    monkeypatch.setattr("analysis_lib.methods.robust_pca.compute_distance_cutoffs", alternate_cutoffs)
    assert fit_robust(frame, 2).fitted_row_count == 100
    assert support_sizes[:4] == [75, 100, 75, 100]


def test_fit_classical_rejects_more_components_than_rank():
    with pytest.raises(InputError, match="from 1 to 4"):
        fit_classical(HBK, 5)


@pytest.mark.parametrize("tail_probability", [0.01, 1e-14])
def test_new_row_score_cutoff_is_hotellings_quantile(tail_probability):
    cutoff = compute_distance_cutoffs(fit_pca(HBK).arrays, 3, 75, tail_probability, held_out_q=0)[0]
    statistic = cutoff**2 * 75 * (75 - 3) / (3 * (75**2 - 1))
    assert_allclose(f.sf(statistic, 3, 75 - 3), tail_probability, rtol=1e-9)


@pytest.mark.parametrize("fit", [fit_classical, fit_robust])
def test_outlier_model_accepts_arrays(fit):
    x = HBK.to_numpy()
    expected = fit(HBK, 2)
    for model in (fit(x, 2), expected):
        assert_allclose(model.distances(x)["excess"], expected.distances(HBK)["excess"])
        assert_allclose(model.contributions(x), expected.contributions(HBK))


@pytest.mark.parametrize("fit", [fit_classical, fit_robust, find_outliers])
@pytest.mark.parametrize(
    "name, value",
    [("components", 0), ("components", 1.5), ("alpha", 5), ("alpha", "0.05"), ("scale", "false")],
)
def test_outlier_fits_reject_invalid_option(fit, name, value):
    with pytest.raises(InputError, match=f"^{name} is"):
        fit(HBK, **{"components": 2, name: value})


@pytest.mark.parametrize(
    "fit, name",
    [(fit_robust, "seed"), (fit_robust, "cell_test"), (find_outliers, "seed"), (find_outliers, "transform")],
)
def test_robust_fits_reject_invalid_option(fit, name):
    with pytest.raises(InputError, match=f"^{name} is"):
        fit(HBK, 2, **{name: "no"})


@pytest.mark.parametrize("fit", [fit_classical, fit_robust, find_outliers])
@pytest.mark.parametrize("shape", [(0, 3), (1, 3), (4, 3), (20, 0)])
def test_outlier_fits_reject_too_small_table(fit, shape):
    with pytest.raises(InputError):
        fit(np.random.default_rng(0).normal(size=shape), 1)


def test_result_reprs_are_short_and_omit_row_labels():
    preprocessing, result = find_outliers(HBK.rename(index="patient{}".format), 2)
    assert repr(result) == "OutlierResult(14 of 75 rows flagged, n_components=2)"
    assert "0 transformed" in repr(preprocessing)
    assert "4 variables; cut-offs: score" in repr(result.model)
