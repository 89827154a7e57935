import numpy as np
import pytest
from helpers import make_correlated_frame
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_predict

from analysis_lib.data import load_table
from analysis_lib.methods.biplot import fit_biplot
from analysis_lib.methods.biplot_errors import compute_biplot_errors
from analysis_lib.methods.held_out_errors import compute_ols_cv_residuals
from analysis_lib.methods.resampling import make_folds


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("shape", [(30, 5), (8, 20)])
def test_leave_one_out_residuals_match_explicit_refits(shape, scale):
    frame = make_correlated_frame(*shape)
    errors = compute_biplot_errors(
        frame, "v0", scale=scale, folds=make_folds(len(frame), "loo"), n_components=3
    )
    for row in frame.index:
        train_rows = frame.drop(row)
        divisors = train_rows.std().to_numpy() if scale else np.ones(shape[1])
        z = (frame.loc[row] - train_rows.mean()).to_numpy() / divisors
        for n_components in (1, 2, 3):
            vectors = PCA(n_components, svd_solver="full").fit(train_rows / divisors).components_.T
            scores = np.linalg.lstsq(vectors[1:], z[1:])[0]
            assert errors.seen.loc[row, n_components] == pytest.approx(
                (z[0] - vectors[0] @ vectors.T @ z) * divisors[0]
            )
            assert errors.hidden.loc[row, n_components] == pytest.approx(
                (z[0] - vectors[0] @ scores) * divisors[0]
            )


def test_ols_leave_one_out_agrees_with_scikit_learn():
    x = make_correlated_frame(30, 5)
    y = x.pop("v0")
    assert_allclose(
        compute_ols_cv_residuals(x, y, make_folds(30, "loo")),
        y - cross_val_predict(LinearRegression(), x, y, cv=LeaveOneOut()),
    )


@pytest.mark.parametrize("scale", [True, False])
def test_biplot_fit_measures_match_their_definitions(scale):
    frame = make_correlated_frame(40, 5)
    biplot = fit_biplot(frame, scale=scale, pair=(3, 1))
    total_squares = ((frame - frame.mean()) / biplot.pca.scale) ** 2
    fitted_squares = ((biplot.predict(frame) - frame.mean()) / biplot.pca.scale) ** 2
    assert biplot.quality == pytest.approx(fitted_squares.sum().sum() / total_squares.sum().sum())
    assert_allclose(biplot.predictivity, fitted_squares.sum() / total_squares.sum())
    assert_allclose(
        biplot.compute_sample_predictivity(frame), fitted_squares.sum(axis=1) / total_squares.sum(axis=1)
    )
    assert_allclose(
        sum(biplot.compute_marker_positions(name, frame[name], interpolation=True) for name in frame),
        biplot.project_rows(frame),
        atol=1e-10,
    )
    assert_allclose(biplot.place(frame), biplot.project_rows(frame), atol=1e-10)


def test_response_leakage_lowers_mse_on_bdims():
    errors = compute_biplot_errors(load_table("bdims").values, "weight", n_components=5)
    assert [round((residuals[2] ** 2).mean(), 2) for residuals in (errors.seen, errors.hidden)] == [
        2.19,
        13.04,
    ]
    assert errors.hidden[5].isna().all()


@pytest.mark.parametrize("scale", [False, True])
def test_conditional_residuals_match_probabilistic_pca(scale):
    frame = make_correlated_frame(40, 6)
    z = (frame - frame.mean()) / (frame.std() if scale else 1)
    covariance = PCA(2).fit(z).get_covariance()
    divisors = frame.v0.std() if scale else 1
    expected = divisors * (z.v0 - z.iloc[:, 1:] @ np.linalg.solve(covariance[1:, 1:], covariance[1:, 0]))
    errors = compute_biplot_errors(frame, "v0", scale=scale)
    biplot = fit_biplot(frame, scale=scale)
    assert_allclose(errors.conditional[2], expected)
    assert_allclose(
        frame.v0 - biplot.pca.reconstruct(biplot.compute_conditional_scores(frame.iloc[:, 1:])).v0, expected
    )
    assert errors.compute_mse()["ols"] < errors.compute_mse()[["biplot_hidden", "biplot_conditional"]].min()
    refit = fit_biplot(frame[1:], scale=scale)
    held_out_residual = (
        frame.v0[0] - refit.pca.reconstruct(refit.compute_conditional_scores(frame.iloc[:1, 1:])).v0[0]
    )
    assert compute_biplot_errors(frame, "v0", scale=scale, folds=make_folds(40, "loo")).conditional.at[
        0, 2
    ] == pytest.approx(held_out_residual)


def test_compute_biplot_errors_accepts_an_array_and_a_splitter():
    frame = make_correlated_frame(30, 5)
    expected = compute_biplot_errors(frame, "v0", folds=np.array_split(np.arange(30), 3))
    actual = compute_biplot_errors(frame.to_numpy(), "x0", folds=KFold(3))
    assert actual.validation_scheme == "3-fold"
    assert_allclose(actual.compute_mse(), expected.compute_mse())
