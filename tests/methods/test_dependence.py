import numpy as np
import pandas as pd
import pytest
from component_tables import KINDS, simulate_table
from helpers import make_correlated_frame

from analysis_lib.data import load_table
from analysis_lib.errors import InputError
from analysis_lib.methods.dependence import find_dependence
from analysis_lib.methods.dependence.replicates import rank_rows_lexicographically
from analysis_lib.methods.parallel import parallel_analysis
from analysis_lib.methods.sequential import run_sequential_test
from analysis_lib.presentation.text import strip_styles
from analysis_lib.studies.common.dependence import describe_alternative, describe_single_cluster_classes

SAMPLE = np.arange(30).repeat(3)


def make_triplicates(noise, column_count=8):
    samples = make_correlated_frame(30, column_count).iloc[SAMPLE].reset_index(drop=True)
    return samples + noise * make_correlated_frame(90, column_count, 1)


def make_tight_classes(class_count, class_size):
    rng = np.random.default_rng(0)
    centres = 5 * rng.normal(size=(class_count, 30)).repeat(class_size, axis=0)
    frame = pd.DataFrame(centres + rng.normal(size=centres.shape)).add_prefix("v")
    return frame.assign(kind=[f"k{index // class_size}" for index in range(len(frame))])


def load_dependence(frame, **options):
    table = load_table(frame, **options)
    return find_dependence(table.values, table.response, table.design)


@pytest.mark.parametrize(
    "frame, options, kind",
    [
        (make_triplicates(0), {}, "duplicates"),
        (make_triplicates(0.02), {}, "tight_clusters"),
        (make_triplicates(0.02, 300), {}, "tight_clusters"),
        (make_triplicates(0.4, 40), {}, "tight_clusters"),
        (make_triplicates(3).assign(Subject=SAMPLE + 500), {}, "subject"),
        (make_triplicates(0.2).assign(what=[f"pot {index}" for index in SAMPLE]), {}, "label"),
        (make_triplicates(3).assign(pot=SAMPLE), {"group": "pot"}, "group"),
    ],
)
def test_no_fold_or_bootstrap_sample_splits_replicates(frame, options, kind):
    dependence = load_dependence(frame, **options)
    assert dependence.sources[0].kind == kind
    assert 20 <= dependence.n_clusters <= 30
    assert (dependence.alternative is not None) == (kind in ("tight_clusters", "label"))
    samples = [
        *dependence.make_folds(),
        *dependence.make_folds("loo"),
        *dependence.make_folds(5, classes=pd.Series(SAMPLE % 2)),
        *dependence.draw_bootstrap_indices(5),
    ]
    for rows in samples:
        assert (np.ptp(np.bincount(rows, minlength=90).reshape(30, 3), axis=1) == 0).all()
    assert load_dependence(frame, **options, dependence="ignore").n_clusters == (
        30 if kind == "group" else 90
    )


def test_independent_rows_are_not_clustered():
    rng = np.random.default_rng(0)
    ratings = pd.DataFrame(rng.integers(1, 6, (400, 3))).add_prefix("q")
    rankings = pd.DataFrame((rng.normal(size=(1200, 6)) + np.arange(6) / 3).argsort().argsort()).add_prefix(
        "f"
    )
    regions = make_correlated_frame(90, 8).assign(region=[f"r{index % 15}" for index in range(90)])
    for data in (ratings, rankings, regions, "mtcars", "breast_cancer"):
        assert load_dependence(data).is_independent


@pytest.mark.parametrize("row_count", [1500, 7000, 25_000])
def test_sorting_a_long_table_by_a_coarse_column_changes_nothing(row_count):
    frame = (
        make_correlated_frame(row_count, 5).round(4).assign(dose=np.arange(row_count) * 5 // row_count * 5.0)
    )
    assert load_dependence(frame).is_independent
    assert load_dependence(pd.concat([frame, frame], ignore_index=True)).n_clusters == row_count


@pytest.mark.parametrize("class_count, class_size", [(4, 12), (20, 3)])
def test_a_class_that_is_one_tight_cluster_stays_in_training(class_count, class_size):
    dependence = load_dependence(make_tight_classes(class_count, class_size), response="kind", needs="class")
    assert dependence.is_independent
    assert len(dependence.single_cluster_classes) == class_count
    assert "does not generalise to new specimens" in describe_single_cluster_classes(dependence)


def test_one_unreplicated_class_does_not_ungroup_the_others():
    frame = make_triplicates(0.02).assign(
        kind=np.where(SAMPLE == 0, "rare", np.array(["a", "b"])[SAMPLE % 2])
    )
    dependence = load_dependence(frame, response="kind", needs="class")
    assert dependence.single_cluster_classes == ("rare",)
    assert dependence.n_clusters == 29 + 3


def test_few_large_clusters_are_classes_first_and_replicates_second():
    dependence = load_dependence(make_tight_classes(4, 12))
    assert dependence.is_independent
    assert dependence.alternative.n_clusters == 4
    assert "(set group to kind), X." in strip_styles(describe_alternative(dependence, "X"))


@pytest.mark.parametrize("date_format", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y"])
def test_autocorrelated_dated_rows_get_consecutive_folds(date_format):
    days = pd.date_range("2024-01-01", periods=200)
    stationary = make_correlated_frame(200, 4).assign(when=days.strftime(date_format))
    drifting = stationary.assign(v0=stationary.v0.cumsum()).sample(frac=1, random_state=0)
    dependence = load_dependence(drifting, response="v0")
    assert dependence.is_autocorrelated
    assert "(set dependence to ignore), X." in strip_styles(describe_alternative(dependence, "X"))
    folds = [sorted(drifting.index[fold]) for fold in dependence.make_folds(4)]
    assert folds == np.arange(200).reshape(4, 50).tolist()
    assert load_dependence(stationary, response="v0").is_independent
    declared = load_dependence(stationary, response="v0", order="when")
    assert declared.is_time_ordered
    assert not declared.is_autocorrelated


def test_a_duration_that_predicts_the_response_is_not_taken_for_time():
    frame = make_correlated_frame(100, 3).assign(Time=np.random.default_rng(0).normal(100, 15, 100).round())
    assert load_dependence(frame.assign(y=frame["Time"] + frame["v0"]), response="y").is_independent


def test_a_contingency_table_in_long_form_has_no_duplicates():
    frame = pd.DataFrame(np.array([[0, 0, 0], [0, 1, 0], [1, 0, 1], [1, 1, 1]]).repeat(80, axis=0))
    assert load_dependence(frame.add_prefix("v"), response="v2", needs="class").is_independent


def test_dates_that_sort_the_classes_are_not_taken_for_time():
    frame = make_tight_classes(20, 4).assign(date=pd.date_range("2024-01-01", periods=80).strftime("%F"))
    assert not load_dependence(frame, response="kind", needs="class").is_time_ordered


def test_innovations_agree_with_statsmodels():
    from statsmodels.tsa.ar_model import AutoReg

    frame = make_correlated_frame(300, 3).cumsum().assign(day=np.arange(300))
    table = load_table(frame, order="day")
    innovations, dependence = find_dependence(table.values, design=table.design).prewhiten(table.values)
    expected = AutoReg(frame["v1"].to_numpy(), lags=300 - len(innovations)).fit().resid
    assert np.corrcoef(innovations["v1"], expected)[0, 1] == pytest.approx(1, abs=1e-10)
    assert not dependence.is_autocorrelated


def test_permutations_move_whole_clusters():
    dependence = load_dependence(make_triplicates(3).assign(pot=SAMPLE), group="pot")
    permutations = dependence.draw_permutations(20, np.random.default_rng(0))
    assert (np.sort(permutations) == np.arange(90)).all()
    assert (np.ptp(SAMPLE[permutations].reshape(20, 30, 3), axis=2) == 0).all()
    assert (SAMPLE[permutations] == SAMPLE).mean() < 0.1


def test_rank_rows_agrees_with_sorting_tuples():
    x = np.random.default_rng(0).integers(3, size=(200, 4)).astype(float)
    rows = list(map(tuple, x))
    assert rank_rows_lexicographically(x.T, np.zeros(200, dtype=int)).tolist() == [
        sorted(rows).index(row) for row in rows
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_no_count_depends_on_row_order_column_order_or_units(kind):
    def analyse(frame):
        table = load_table(frame)
        dependence = find_dependence(table.values, design=table.design)
        parallel = parallel_analysis(table.values, n_permutations=39, dependence=dependence)
        sequential = run_sequential_test(table.values, n_permutations=39, dependence=dependence)
        return (
            dependence.sources,
            dependence.n_clusters,
            parallel.count,
            sequential.count,
        ), parallel.thresholds

    frame = simulate_table(kind, 0, factor_count=1)
    changed = frame.sample(frac=1, random_state=0).reset_index(drop=True).iloc[:, ::-1]
    for index, column in enumerate(frame.filter(regex=r"^v\d")):
        # A fixed sum exists only while its parts share a unit.
        changed[column] = 7.5 + changed[column] * 10.0 ** (
            1 if kind in ("rankings", "percentages") else index % 5
        )
    expected, expected_thresholds = analyse(frame)
    actual, actual_thresholds = analyse(changed)
    assert actual == expected
    np.testing.assert_allclose(actual_thresholds, expected_thresholds, atol=1e-3)


def test_load_table_rejects_non_numeric_order():
    with pytest.raises(InputError, match="must hold numbers, or dates"):
        load_dependence(make_correlated_frame(20, 3).assign(t=list("abcd") * 5), response="v0", order="t")


def test_permutations_of_a_long_table_give_the_null_variance_in_any_row_order():
    frame = make_correlated_frame(60_000, 2)
    correlations = []
    for rows in (frame, frame.sort_values("v1")):
        permutations = find_dependence(rows).draw_permutations(100, np.random.default_rng(0))
        correlations.append(
            [np.corrcoef(rows["v0"], rows["v1"].to_numpy()[indices])[0, 1] for indices in permutations]
        )
    np.testing.assert_allclose(*correlations, atol=1e-12)
    assert np.std(correlations[0]) == pytest.approx(60_000**-0.5, rel=0.25)
