import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import make_correlated_frame
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score

from analysis_lib.data import load_table
from analysis_lib.errors import InputError
from analysis_lib.methods.held_out_errors import compute_single_predictor_cv_residuals
from analysis_lib.methods.parallel import parallel_analysis
from analysis_lib.methods.prediction import fit_predictor
from analysis_lib.methods.regression import error_curve, fit_pcr
from analysis_lib.methods.resampling import iter_train_test_splits, make_folds
from analysis_lib.methods.shrinkage import RIDGE_PENALTIES

X = make_correlated_frame(80, 7)
Y = X.pop("v0")
FOLDS = make_folds(80, 5)


@pytest.mark.parametrize("method", ["pcr", "ols", "ridge", "pls"])
def test_each_method_predicts_as_scikit_learn_does(method):
    model = fit_pcr(X, Y, 2)
    z = (X - X.mean()) / X.std()
    penalty = (
        RIDGE_PENALTIES[error_curve(X, Y, FOLDS, method="Ridge").best] * model.pca.variances.iloc[0] * 79
    )
    estimators = {
        "ols": LinearRegression(),
        "ridge": Ridge(penalty),
        "pls": PLSRegression(error_curve(X, Y, FOLDS, method="PLS").best),
    }
    expected = model.predict(X) if method == "pcr" else estimators[method].fit(z, Y).predict(z)
    assert_allclose(fit_predictor(model, X, Y, FOLDS, method=method).predict(X)["predicted"], expected)


def test_outside_flags_scaled_spectra_and_few_ordinary_ones():
    table = load_table("meats", needs="number")
    x = table.values[:160]
    y = table.response[:160]
    new_rows = table.values[160:]
    predictor = fit_predictor(fit_pcr(x, y, 15), x, y, make_folds(160))
    assert predictor.predict(5 * new_rows)["outside"].all()
    assert predictor.predict(new_rows)["outside"].mean() < 0.1
    assert table.positions.iloc[[0, -1]].tolist() == [850, 1048]
    assert load_table(make_correlated_frame(30, 20)).positions is None


def test_single_predictor_residuals_match_scikit_learn():
    x = X.assign(close=Y + X.v1 / 9)
    expected_scores = cross_val_score(
        LinearRegression(),
        x[["close"]],
        Y,
        cv=iter_train_test_splits(80, FOLDS),
        scoring="neg_mean_squared_error",
    )
    squares = compute_single_predictor_cv_residuals(x, Y, FOLDS) ** 2
    assert_allclose([squares.iloc[fold].mean() for fold in FOLDS], -expected_scores)


@pytest.mark.parametrize("row_count", [100, 3000])
def test_parallel_analysis_agrees_with_explicit_permutations(row_count):
    frame = make_correlated_frame(row_count, 6)
    rng = np.random.default_rng(1)
    expected = [
        np.linalg.eigvalsh(np.corrcoef(rng.permuted(frame.to_numpy(), axis=0).T))[::-1] for _ in range(400)
    ]
    result = parallel_analysis(frame)
    assert_allclose(result.observed, np.linalg.eigvalsh(frame.corr())[::-1], rtol=1e-4)
    assert (
        np.abs(result.thresholds - np.quantile(expected, 0.95, axis=0)) < 0.7 * np.std(expected, axis=0)
    ).all()
    assert parallel_analysis(load_table("mtcars").values).count == 2


@pytest.mark.parametrize("n_components", [3, 27])
def test_pls_uses_the_given_number_of_components(n_components):
    x = make_correlated_frame(80, 31)
    y = x.pop("v0")
    predictor = fit_predictor(fit_pcr(x, y, 2), x, y, FOLDS, method="pls", pls_components=n_components)
    assert predictor.n_components == n_components
    expected = PLSRegression(n_components).fit(x, y).predict(x)
    assert_allclose(predictor.predict(x)["predicted"], expected, atol=1e-8)


def test_pls_rejects_more_components_than_the_rank():
    with pytest.raises(InputError, match="components is 7, but must be from 0 to 6"):
        fit_predictor(fit_pcr(X, Y), X, Y, FOLDS, method="pls", pls_components=7)


def test_smearing_uses_the_residuals_of_the_fit():
    x = X.copy()
    x.loc[0, "v1"] = 1000  # The held-out residual of this row is enormous.
    y = Y / 10
    residuals = sm.OLS(y, sm.add_constant(x)).fit().resid
    predictor = fit_predictor(fit_pcr(x, y), x, y, FOLDS, method="ols")
    assert predictor.smearing_factor == pytest.approx(np.mean(10**residuals))


@pytest.mark.parametrize("index, predictor_name", [("signal", ""), ("c", "c"), ("constant", "")])
def test_interval_width_follows_the_standard_deviation(index, predictor_name):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(3000, 3)), columns=list("abc"))
    signal = x["a"] + x["b"]
    deviations = np.exp(0.4 * x.assign(signal=signal, constant=0)[index])
    y = 3 * signal + deviations * rng.normal(size=len(x))
    predictor = fit_predictor(fit_pcr(x, y), x, y, make_folds(len(x)))
    predicted = predictor.predict(x)
    ratios = (predicted["upper"] - predicted["lower"]) / (2 * 1.96 * deviations)
    assert_allclose(ratios.quantile([0.05, 0.95]), 1, atol=0.1)
    assert predictor.error_scale.predictor == predictor_name


def test_fit_predictor_accepts_arrays_and_splitters():
    model = fit_pcr(X, Y, 2)
    expected = fit_predictor(model, X, Y, np.split(np.arange(80), 5)).predict(X)
    predictor = fit_predictor(model, X.to_numpy(), Y.to_numpy(), KFold(5))
    pd.testing.assert_frame_equal(predictor.predict(X.to_numpy()), expected)
    assert repr(predictor).startswith("Predictor(PCR on 6 predictors, n_components=2")


def test_fit_predictor_matches_columns_by_name():
    model = fit_pcr(X, Y, 2)
    expected = fit_predictor(model, X, Y, FOLDS).predict(X)
    pd.testing.assert_frame_equal(fit_predictor(model, X.iloc[:, ::-1], Y, FOLDS).predict(X), expected)


@pytest.mark.parametrize("name, value", [("method", "lasso"), ("scale", "false"), ("folds", make_folds(50))])
def test_fit_predictor_rejects_invalid_option(name, value):
    with pytest.raises(InputError, match=f"^{name} "):
        fit_predictor(fit_pcr(X, Y), X, Y, **{"folds": FOLDS, name: value})
