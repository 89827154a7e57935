"""PLS calibrations against R's pls, and the two algorithms for their cross-validation."""

import numpy as np
import pytest
from helpers import load_r_result, load_r_table, make_correlated_frame
from numpy.testing import assert_allclose

from analysis_lib.data import load_table
from analysis_lib.methods.coefficient_bootstrap import bootstrap_coefficients
from analysis_lib.methods.held_out_errors import compute_fold_mse
from analysis_lib.methods.pls import compute_pls_fold_mse
from analysis_lib.methods.prediction import fit_calibration
from analysis_lib.methods.regression import error_curve, fit_pcr
from analysis_lib.methods.resampling import draw_bootstrap_indices, make_folds
from analysis_lib.studies.pc_regression.analysis import compute_accuracy, compute_influence, predict_test_set


@pytest.mark.parametrize("scale", [True, False])
def test_calibration_agrees_with_r(scale):
    expected = load_r_result("calibration")["scaled" if scale else "unscaled"]
    octane = load_r_table("octane")
    x = octane[:33].drop(columns="y")
    y = octane["y"][:33]
    folds = [np.arange(start, 33, 5) for start in range(5)]
    model = fit_pcr(x, y, 2, scale=scale)
    calibration = fit_calibration(model, x, y, folds, method="pls", scale=scale, pls_components=4)
    predictor = calibration.predictor
    test_set = predict_test_set(predictor, octane[33:], "y")
    accuracy = compute_accuracy(test_set)
    influence = compute_influence(calibration, model, x, y)
    actual = {
        "rmsecv": calibration.curve.rmsep[1:13],
        "cv_predicted": calibration.held_out["predicted"],
        "coefficients": predictor.coefficients,
        "intercept": predictor.intercept,
        "rmsep": accuracy.rmse,
        "r_squared": accuracy.r_squared,
        "t_squared": test_set["t_squared"],
        "q_residual": test_set["q_residual"],
        "leverage": influence["leverage"],
        "cook": influence["cook"],
    }
    for key, values in expected.items():
        assert_allclose(actual[key], values, rtol=1e-7, err_msg=key)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("fold_count", [10, 40])
def test_both_algorithms_agree_on_ill_conditioned_spectra(scale, fold_count):
    meats = load_table("meats", needs="number")
    x = meats.values.to_numpy()
    y = meats.response.to_numpy()
    folds = make_folds(len(x), fold_count)
    expected = compute_fold_mse(x, y, folds, ["PLS"], scale=scale, rank=100)["PLS"]
    assert_allclose(compute_pls_fold_mse(x, y, folds, 25, scale=scale), expected, rtol=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fault", ["low rank", "constant in a training set", "extreme row"])
def test_error_curve_falls_back_to_the_decomposition(fault):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(60, 40))
    y = x[:, 1] + rng.normal(size=60)
    if fault == "low rank":
        x = x[:, :5] @ rng.normal(size=(5, 40))
    elif fault == "extreme row":
        x[0] *= 1e6
    else:
        x[1:, 0] = 0
    folds = make_folds(60, 5)
    with pytest.raises(np.linalg.LinAlgError):
        compute_pls_fold_mse(x, y, folds, 25, scale=True)
    rmsep = error_curve(x, y, folds, method="PLS").rmsep
    assert len(rmsep) == (6 if fault == "low rank" else 26)
    assert np.isfinite(rmsep).all()


@pytest.mark.parametrize("method", ["pcr", "ols", "ridge", "pls"])
def test_outside_agrees_with_the_limits(method):
    frame = make_correlated_frame(400, 30)
    y = frame.pop("v0")[:40]
    x = frame[:40]
    calibration = fit_calibration(fit_pcr(x, y, 3), x, y, make_folds(40), method=method)
    limits = calibration.predictor.limits
    predictions = calibration.predictor.predict(frame[40:].mul(np.linspace(0.2, 3, 360), axis=0))
    assert 0.1 < predictions["outside"].mean() < 0.9
    assert predictions["outside"].tolist() == (predictions[limits.index] > limits).any(axis=1).tolist()
    assert_allclose(calibration.held_out[limits.index].max(), limits, rtol=1e-6)


def test_bootstrap_refits_pls():
    x = make_correlated_frame(40, 7)
    y = x.pop("v0")
    (indices,) = draw_bootstrap_indices(40, 1, 0)
    x_sample = x.to_numpy()[indices]
    y_sample = y.to_numpy()[indices]
    model = fit_pcr(x_sample, y_sample)
    expected = fit_calibration(model, x_sample, y_sample, make_folds(40), method="pls", pls_components=2)
    replicates = bootstrap_coefficients(x, y, 1, 1, settings={"PLS": 2}).replicates["PLS"]
    assert_allclose(replicates.iloc[0], expected.predictor.coefficients)
