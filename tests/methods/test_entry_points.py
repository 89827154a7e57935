"""What the unsupervised methods share: array input, option validation and short summaries."""

import numpy as np
import pandas as pd
import pytest
from helpers import make_correlated_frame
from numpy.testing import assert_allclose
from scipy import sparse

from analysis_lib.errors import InputError
from analysis_lib.methods.biplot import fit_biplot
from analysis_lib.methods.biplot_errors import compute_biplot_errors
from analysis_lib.methods.component_intervals import compute_bootstrap_intervals
from analysis_lib.methods.dependence import find_dependence
from analysis_lib.methods.frames import as_frame, as_series
from analysis_lib.methods.imputation import fit_imputation, impute_missing_values
from analysis_lib.methods.interpretation import solve
from analysis_lib.methods.parallel import parallel_analysis
from analysis_lib.methods.pca import fit_pca
from analysis_lib.methods.selection import (
    best_subset,
    bootstrap_selection,
    compare_selection_methods,
    retained_variance,
    select,
)
from analysis_lib.methods.sequential import run_sequential_test

FRAME = make_correlated_frame(30, 4).rename(index="patient {}".format)
PCA = fit_pca(FRAME)
BIPLOT = fit_biplot(FRAME)
SOLUTION = solve(PCA, 2, "varimax")


def test_as_frame_labels_an_array_without_copying():
    array = np.ones((3, 2))
    assert list(as_frame(array).columns) == ["x0", "x1"]
    assert np.shares_memory(as_frame(array).to_numpy(), array)
    assert as_frame(FRAME) is FRAME


def test_as_series_labels_an_array():
    assert as_series(["a", "b"], pd.Index([7, 3])).to_dict() == {7: "a", 3: "b"}


@pytest.mark.parametrize(
    "compute",
    [
        lambda table: fit_pca(table).loadings,
        PCA.scores,
        lambda table: PCA.reconstruct(PCA.scores(table, 2).to_numpy()),
        SOLUTION.compute_scores,
        lambda table: compute_bootstrap_intervals(table, SOLUTION, n_resamples=10).lower_loadings,
        lambda table: parallel_analysis(table).thresholds,
        lambda table: run_sequential_test(table, n_permutations=19).count,
        lambda table: bootstrap_selection(table, 2, n_resamples=10).frequency,
        lambda table: find_dependence(table, np.arange(30.0)).clusters,
        lambda table: fit_biplot(table).predictivity,
        BIPLOT.predict,
        BIPLOT.place,
        BIPLOT.compute_conditional_scores,
        BIPLOT.compute_sample_predictivity,
    ],
)
def test_array_gives_the_same_result_as_frame(compute):
    assert_allclose(compute(FRAME.to_numpy()), compute(FRAME))


@pytest.mark.parametrize(
    "method", [fit_pca, fit_biplot, parallel_analysis, run_sequential_test, find_dependence]
)
@pytest.mark.parametrize(
    "table, message",
    [
        (pd.DataFrame(), "is 0 by 0"),
        (np.ones(5), "2-D array"),
        ([[1, 2], [3]], "differ in length"),
        (sparse.eye_array(3), "dense"),
        ([["a", "b"], ["c", "d"]], "'x0' is not numeric"),
    ],
)
def test_methods_reject_invalid_tables(method, table, message):
    with pytest.raises(InputError, match=message):
        method(table)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: fit_pca(FRAME, scale="false"), "scale is 'false'"),
        (lambda: PCA.scores(np.ones((2, 3))), "array has 3 columns"),
        (lambda: PCA.scores(FRAME, 1.5), "components is 1.5"),
        (lambda: PCA.share(-1), "n_components is -1"),
        (lambda: PCA.count_above("1"), "threshold is '1'"),
        (lambda: PCA.count_components_for_variance(80), "proportion is 80"),
        (lambda: PCA.reconstruct(FRAME), "column 'v0'"),
        (lambda: solve(PCA, 2, "Varimax"), "rotate is 'Varimax'"),
        (lambda: solve(PCA, 2, pair=(0, 1)), "pair is 0"),
        (lambda: fit_biplot(FRAME, pair=2), "pair is 2"),
        (lambda: BIPLOT.compute_marker_positions("v9", [1]), "variable is 'v9'"),
        (lambda: compute_biplot_errors(FRAME, "v9"), "response is 'v9'"),
        (lambda: compute_biplot_errors(FRAME, "v0", folds=[[0], [1]]), "30 rows"),
        (lambda: parallel_analysis(FRAME, seed=-1), "seed is -1"),
        (lambda: parallel_analysis(FRAME, dependence="find"), "dependence is a str"),
        (lambda: parallel_analysis(FRAME, dependence=find_dependence(FRAME[:20])), "describes 20 rows"),
        (lambda: run_sequential_test(FRAME, n_permutations=10), "n_permutations is 10"),
        (lambda: find_dependence(FRAME, design="find"), "design is a str"),
        (lambda: find_dependence(FRAME, [1, 2]), "response has 2 values"),
        (lambda: retained_variance(PCA, "v0"), "list of column names"),
        (lambda: retained_variance(PCA, ["v9"]), "variables has 'v9'"),
        (lambda: bootstrap_selection(FRAME, 5), "from 1 to 4"),
        (lambda: bootstrap_selection(FRAME, 2, n_resamples=0), "n_resamples is 0"),
        (lambda: impute_missing_values(FRAME, tolerance=0), "tolerance is 0"),
    ],
)
def test_methods_reject_invalid_options(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_results_have_one_line_summaries_without_row_labels():
    results = [
        PCA,
        BIPLOT,
        SOLUTION,
        compute_bootstrap_intervals(FRAME, SOLUTION, n_resamples=10),
        compute_biplot_errors(FRAME, "v0"),
        parallel_analysis(FRAME),
        run_sequential_test(FRAME, n_permutations=19),
        find_dependence(FRAME),
        select(PCA, 2),
        best_subset(PCA, 2),
        compare_selection_methods(PCA, 2),
        bootstrap_selection(FRAME, 2, n_resamples=10),
        impute_missing_values(FRAME),
        fit_imputation(FRAME),
    ]
    for result in results:
        summary = repr(result)
        assert type(result).__name__ in summary
        assert len(summary) < 130
        assert "\n" not in summary
        assert "patient" not in summary
    assert f"PC1 {PCA.share(1):.1%}" in repr(PCA)
