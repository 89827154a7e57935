import numpy as np
import pytest
import statsmodels.api as sm
from helpers import load_r_result, load_r_table, make_correlated_frame
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.stats.outliers_influence import variance_inflation_factor

from analysis_lib.errors import InputError
from analysis_lib.methods.coefficient_bootstrap import bootstrap_coefficients
from analysis_lib.methods.fold_pca import iter_fold_pcas
from analysis_lib.methods.held_out_errors import compute_fold_mse
from analysis_lib.methods.pca import fit_pca
from analysis_lib.methods.regression import compare, compute_variance_inflation, error_curve, fit_pcr
from analysis_lib.methods.resampling import draw_bootstrap_indices, get_train_mask, make_folds
from analysis_lib.methods.shrinkage import RIDGE_PENALTIES


def make_regression_table(row_count=60, column_count=6):
    x = make_correlated_frame(row_count, column_count + 1)
    return x, x.pop("v0")


@pytest.mark.parametrize("name, response", [("longley", "Employed"), ("octane", "y")])
def test_leave_one_out_agrees_with_pls(name, response):
    x = load_r_table(name)
    y = x.pop(response)
    assert_allclose(
        error_curve(x, y, make_folds(len(x), "loo")).rmsep, load_r_result("pcr")[name], rtol=0, atol=1e-8
    )


def test_partial_least_squares_agrees_with_r():
    x = load_r_table("octane")
    y = x.pop("y").to_numpy()
    errors = compute_fold_mse(x.to_numpy(), y, make_folds(39, "loo"), ["PLS"], scale=True, rank=37)["PLS"]
    assert_allclose(np.sqrt(errors.mean(axis=0))[:13], load_r_result("pls"), atol=1e-8)


def test_all_components_give_ols():
    x, y = make_regression_table()
    model = fit_pcr(x, y)
    expected = sm.OLS(y, sm.add_constant(x)).fit()
    assert_allclose([model.intercept, *model.coefficients], expected.params)
    assert_allclose(model.compute_influence(x, y)["cook"], expected.get_influence().cooks_distance[0])
    assert_allclose(model.predict(x.iloc[:, ::-1]), expected.fittedvalues)
    assert_allclose(model.compute_ols_standard_errors(x, y), expected.bse.iloc[1:])
    design = sm.add_constant(x).to_numpy()
    assert_allclose(
        compute_variance_inflation(x), [variance_inflation_factor(design, j) for j in range(1, 7)]
    )


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(
    "case", ["none", "extreme row", "extreme response", "constant in a fold", "collinear", "offset"]
)
def test_fold_errors_match_explicit_refits(case, scale):
    x, y = make_regression_table()
    if case == "extreme row":
        x.iloc[3] *= 1e6
    y.iloc[3] *= 1e12 if case == "extreme response" else 1
    x["v1"] = {
        "constant in a fold": 0.1 + (x.index == 3),
        "collinear": x.v2 - x.v3,
        "offset": x.v1 + 1e9,
    }.get(case, x.v1)
    folds = make_folds(60, 7)
    curve = error_curve(x, y, folds, scale=scale)
    for i, test in enumerate(folds):
        train = get_train_mask(60, test)
        rank = fit_pca(x[train], scale=scale).rank
        for k in curve.fold_mse:
            residuals = y.iloc[test] - fit_pcr(x[train], y[train], min(k, rank), scale=scale).predict(
                x.iloc[test]
            )
            assert curve.fold_mse.loc[i, k] == pytest.approx((residuals**2).mean(), rel=1e-6)


def test_fold_pca_ignores_extreme_held_out_row():
    x, y = (part.to_numpy().copy() for part in make_regression_table())
    (before,) = iter_fold_pcas(x, y, [np.array([3])], True, 6)
    x[3] *= 1e6
    (after,) = iter_fold_pcas(x, y, [np.array([3])], True, 6)
    assert_allclose(after.variances, before.variances, rtol=1e-11)
    assert_allclose(after.vectors @ after.slopes[0], before.vectors @ before.slopes[0], rtol=1e-10)


def test_nested_tuning_agrees_with_scikit_learn():
    x, y = make_regression_table(60, 4)
    folds = make_folds(60, 3)
    squared_errors = compare(x, y, folds).residuals ** 2
    inner = [(np.flatnonzero(get_train_mask(40, test)), test) for test in make_folds(40, 10)]
    searches = {
        "PCR": (
            make_pipeline(StandardScaler(), PCA(), LinearRegression()),
            {"pca__n_components": [1, 2, 3, 4]},
        ),
        "PLS": (PLSRegression(), {"n_components": [1, 2, 3, 4]}),
    }
    for name, (model, grid) in searches.items():
        for test in folds:
            search = GridSearchCV(model, grid, cv=inner, scoring="neg_mean_squared_error")
            search.fit(x[get_train_mask(60, test)], y[get_train_mask(60, test)])
            assert squared_errors[name].iloc[test].mean() == pytest.approx(
                -search.score(x.iloc[test], y.iloc[test])
            )


def test_ridge_agrees_with_scikit_learn():
    x, y = make_regression_table()
    errors = compute_fold_mse(x.to_numpy(), y.to_numpy(), [np.arange(10)], ["Ridge"], scale=False, rank=6)
    penalty = RIDGE_PENALTIES[20] * fit_pca(x[10:], scale=False).variances["PC1"] * 49
    assert errors["Ridge"][0, 20] == pytest.approx(
        ((Ridge(penalty).fit(x[10:], y[10:]).predict(x[:10]) - y[:10]) ** 2).mean()
    )


def test_one_standard_error_rule():
    curve = error_curve(*make_regression_table(), make_folds(60, 10))
    threshold = curve.mse.min() + curve.fold_mse[curve.best].std() / np.sqrt(10)
    assert curve.mse[curve.one_se] <= threshold < curve.mse[: curve.one_se].min()


def test_bootstrap_refits_the_pca():
    x, y = make_regression_table()
    rows = next(draw_bootstrap_indices(60, 1, 0))
    assert_allclose(
        bootstrap_coefficients(x, y, 2, 1).replicates["PCR"].iloc[0],
        fit_pcr(x.iloc[rows], y.iloc[rows], 2).coefficients,
    )


def test_invalid_counts_and_misaligned_response_are_rejected():
    x, y = make_regression_table()
    with pytest.raises(InputError, match="folds is 61, but must be from 2 to 60"):
        make_folds(60, 61)
    with pytest.raises(InputError, match="components is 7, but must be from 0 to 6"):
        fit_pcr(x, y, 7)
    with pytest.raises(InputError, match="same row labels"):
        fit_pcr(x, y[::-1])


def test_compare_uses_fixed_component_counts():
    x, y = make_regression_table()
    folds = make_folds(60, 5)
    assert_allclose(compare(x, y, folds, components=1).mse["PCR"], error_curve(x, y, folds).mse[1])
    assert_allclose(
        compare(x, y, folds, pls_components=2).mse["PLS"], error_curve(x, y, folds, method="PLS").mse[2]
    )


def test_row_with_unit_leverage_has_largest_cook_distance():
    x, y = make_regression_table()
    x["rare"] = 1.0 * (x.index == 8)
    assert fit_pcr(x, y).compute_influence(x, y)["cook"].idxmax() == 8


def test_ols_standard_errors_are_nan_for_collinear_predictors():
    x, y = make_regression_table()
    x["total"] = x["v1"] + x["v2"]
    assert fit_pcr(x, y).compute_ols_standard_errors(x, y).isna().all()


def test_fit_pcr_accepts_arrays():
    x, y = make_regression_table()
    expected = fit_pcr(x, y, 2).predict(x)
    model = fit_pcr(x.to_numpy(), y.to_numpy(), 2)
    assert list(model.coefficients.index[:2]) == ["x0", "x1"]
    assert_allclose(model.predict(x.to_numpy()), expected)


def test_bootstrap_accepts_arrays():
    x, y = make_regression_table()
    expected = bootstrap_coefficients(x, y, 2, 3).replicates["PCR"]
    assert_allclose(bootstrap_coefficients(x.to_numpy(), y.to_numpy(), 2, 3).replicates["PCR"], expected)


def test_cross_validation_accepts_arrays_and_splitters():
    x, y = (part.to_numpy() for part in make_regression_table())
    splitter = KFold(7, shuffle=True, random_state=0)
    expected = y - cross_val_predict(LinearRegression(), x, y, cv=splitter)
    assert_allclose(compare(x, y, splitter).residuals["OLS"], expected)
    assert error_curve(x, y, splitter).mse.iloc[-1] == pytest.approx(np.mean(expected**2))


@pytest.mark.parametrize(
    "function, options",
    [
        (error_curve, {"method": "pcr"}),
        (error_curve, {"scale": "false"}),
        (error_curve, {"folds": make_folds(50)}),
        (compare, {"folds": make_folds(70)}),
        (compare, {"scale": "false"}),
        (compare, {"seed": -1}),
        (compare, {"components": -1}),
        (compare, {"pls_components": 1.5}),
    ],
)
def test_cross_validation_rejects_invalid_option(function, options):
    (name,) = options
    with pytest.raises(InputError, match=f"^{name} "):
        function(*make_regression_table(), **{"folds": make_folds(60)} | options)


@pytest.mark.parametrize(
    "name, value", [("n_components", 7), ("n_resamples", 0), ("scale", 1), ("seed", "1")]
)
def test_bootstrap_rejects_invalid_option(name, value):
    with pytest.raises(InputError, match=f"^{name} is"):
        bootstrap_coefficients(*make_regression_table(), **{"n_components": 2, name: value})


def test_result_reprs_are_short_and_omit_row_labels():
    x, y = (part.rename(index="patient{}".format) for part in make_regression_table())
    folds = make_folds(60, 3)
    curve = error_curve(x, y, folds)
    results = {
        "2 of 6 components": fit_pcr(x, y, 2),
        f"one_se={curve.one_se}": curve,
        "Ridge": compare(x, y, folds),
        "3 replicates": bootstrap_coefficients(x, y, 2, 3),
    }
    for expected, result in results.items():
        assert expected in repr(result)
        assert "patient" not in repr(result)
        assert len(repr(result)) < 400
