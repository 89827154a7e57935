"""The worked examples of lesson 03, and the order of its answer."""

import numpy as np
import pandas as pd
import pytest
from helpers import make_correlated_frame, run_as_script
from matplotlib import pyplot as plt
from sklearn.model_selection import cross_val_score

from analysis_lib.data import load_table
from analysis_lib.methods.regression import fit_pcr
from analysis_lib.methods.resampling import make_folds
from analysis_lib.studies.pc_regression.analysis import make_train_test_indices, select_example_predictors


@pytest.fixture(autouse=True)
def close_figures(monkeypatch):
    monkeypatch.setattr(plt, "show", plt.close)


def test_select_example_predictors_spaces_columns_evenly():
    selected = select_example_predictors(make_correlated_frame(100, 19))
    assert list(selected) == [f"v{index}" for index in range(0, 19, 2)]


def test_select_example_predictors_skips_collinear_columns_and_unit_leverage():
    x = make_correlated_frame(30, 2).eval("total = v0 + v1").assign(indicator=np.eye(30)[0])
    assert list(select_example_predictors(x)) == ["v0", "v1"]


def test_select_example_predictors_leaves_a_residual_degree_of_freedom():
    assert select_example_predictors(make_correlated_frame(5, 100)).shape == (5, 3)


def test_select_example_predictors_falls_back_to_the_first_column():
    assert list(select_example_predictors(pd.DataFrame(np.eye(6)[:, :2]))) == [0]


def test_make_train_test_indices_limits_folds_and_training_rows():
    x = make_correlated_frame(30, 2).rename(index=lambda index: f"row {index}")
    splits = make_train_test_indices(x, make_folds(30, "loo"), x.index[:20])
    assert len(splits) == 10
    for train_indices, test_indices in splits:
        assert set(train_indices) == set(range(20)) - set(test_indices)


def test_lesson_examples_agree_with_the_library(shown):
    variables = run_as_script("03", resamples=20)
    x = variables["x"]
    y = variables["y"]
    full_model = variables["full_model"]
    ols = variables["ols"]
    np.testing.assert_allclose(ols.params.iloc[1:], full_model.coefficients)
    np.testing.assert_allclose(ols.bse.iloc[1:], variables["standard_errors"])
    np.testing.assert_allclose(variables["cooks_distance"], full_model.compute_influence(x, y)["cook"])
    scores = cross_val_score(
        variables["pipeline"], x, y, cv=variables["cv"], scoring="neg_mean_squared_error"
    )
    np.testing.assert_allclose(-scores, variables["curve"].fold_mse[2])
    answer = next(text for text in reversed(shown) if "lowest prediction error" in text)
    assert answer.index("for PCR and") < answer.index("lowest prediction error")


@pytest.mark.parametrize("n_components, lower, upper", [(8, 0.9, 1), (100, -0.5, 0.5)])
def test_only_pcr_replicates_agree_on_the_spectra(n_components, lower, upper):
    meats = load_table("meats", needs="number")
    x = meats.values.to_numpy()
    y = meats.response.to_numpy()
    samples = np.random.default_rng(0).integers(len(y), size=(20, len(y)))
    replicates = [fit_pcr(x[indices], y[indices], n_components).coefficients for indices in samples]
    assert lower < np.median(np.corrcoef(replicates)[np.triu_indices(20, 1)]) < upper


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "frame",
    [
        make_correlated_frame(5, 100),
        make_correlated_frame(30, 2),
        make_correlated_frame(30, 3).eval("v0 = v1 + v2").eval("copy = 2 * v1"),
    ],
    ids=["wide", "one predictor", "exact and collinear"],
)
def test_lesson_runs_without_warnings_on_degenerate_tables(frame, shown):
    run_as_script("03", data=frame, response="v0", lesson=True, resamples=20)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["pcr", "ols", "ridge", "pls"])
def test_report_describes_the_requested_method(method, shown, tmp_path):
    frame = make_correlated_frame(50, 6)
    frame[:40].to_csv("table.csv", index=False)
    frame[40:].to_csv("new.csv", index=False)
    variables = run_as_script(
        "03", data="table.csv", response="v0", new_rows="new.csv", method=method, resamples=20
    )
    predictor = variables["predictor"]

    def read_output(name):
        return pd.read_csv(next(tmp_path.rglob(f"*.{name}.csv")))

    fitted = predictor.predict(variables["x"])["predicted"]
    np.testing.assert_allclose(read_output("influence")["fitted"], fitted)
    assert list(read_output("predictions"))[-3:] == ["outside", "t_squared", "q_residual"]
    text = "".join(shown)
    assert f"{predictor.method} coefficients in original units" in text
    assert "the RMSECV is" in text
    assert "On 10 new observations, the RMSEP is" in text
    assert ("The principal component regression retained" in text) == (method == "pcr")
    assert ("for PCR and" in text) == (method in ("pcr", "ols"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method, components", [("ols", None), ("ridge", None), ("pls", None), ("pls", 0)])
@pytest.mark.parametrize(
    "frame",
    [
        make_correlated_frame(7, 100),
        make_correlated_frame(30, 2),
        make_correlated_frame(30, 3).eval("v0 = v1 + v2"),
    ],
    ids=["wide", "one predictor", "exact"],
)
def test_every_method_runs_on_degenerate_tables(frame, method, components, shown):
    frame[:1].to_csv("new.csv", index=False)
    run_as_script(
        "03",
        data=frame[1:],
        response="v0",
        new_rows="new.csv",
        method=method,
        components=components,
        resamples=20,
    )
