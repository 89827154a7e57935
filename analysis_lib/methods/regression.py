"""Principal component regression: the fit, its cross-validation, and its comparison with other methods."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis_lib.errors import InputError
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.fold_pca import iter_fold_pcas
from analysis_lib.methods.frames import (
    ProgressCallback,
    as_frame,
    as_series,
    check_choice,
    check_flag,
    check_integer,
    check_range,
    check_table_size,
    to_float_array,
    to_response_array,
)
from analysis_lib.methods.held_out_errors import (
    compute_fold_mse,
    compute_held_out_residuals,
    compute_training_rank,
)
from analysis_lib.methods.pca import PCAResult, fit_pca
from analysis_lib.methods.pls import compute_pls_fold_mse
from analysis_lib.methods.prediction_errors import PredictionErrors
from analysis_lib.methods.resampling import Folds, Splitter, get_train_mask, resolve_folds
from analysis_lib.methods.shrinkage import MAX_PLS_COMPONENTS, SHRINKAGE_RULES

BASELINE = "Mean only"
SINGLE_PREDICTOR = "Best single predictor"
PCR_ONE_SE = "PCR, one SE"
METHOD_BY_LABEL = {
    BASELINE: "PCR",
    "OLS": "OLS",
    "PCR": "PCR",
    PCR_ONE_SE: "PCR",
    "Ridge": "Ridge",
    "PLS": "PLS",
}
"""The shrinkage rule behind each column of `compare`. The baseline is PCR on no components."""


@dataclass(frozen=True)
class PCRFit:
    """A least-squares regression on leading principal components.

    Attributes
    ----------
    pca : PCAResult
        The PCA of the predictors.
    response_mean : float
        The mean response of the fitted rows.
    slopes : Series
        The slope on every component, including those that are not used.
    n_components : int
        The number of leading components that are used.
    coefficients : Series
        The coefficient of each predictor, in original units.
    intercept : float
        The prediction where every predictor is zero.
    """

    pca: PCAResult
    response_mean: float
    slopes: pd.Series
    n_components: int

    def __repr__(self) -> str:
        return f"PCRFit({self.n_components} of {self.pca.rank} components, {len(self.pca.mean)} predictors)"

    @property
    def coefficient_path(self) -> pd.DataFrame:
        """Coefficients in original units, predictors by the number of components from 0."""
        increments = (self.pca.coefficients * self.slopes).div(self.pca.scale, axis=0)
        return pd.DataFrame(np.cumsum(np.pad(increments, ((0, 0), (1, 0))), axis=1), increments.index)

    @property
    def coefficients(self) -> pd.Series:
        """The change in the prediction for one unit of each predictor."""
        return self.coefficient_path[self.n_components].rename(None)

    @property
    def intercept(self) -> float:
        """The prediction where every predictor is zero."""
        return float(self.response_mean - self.coefficients @ self.pca.mean)

    def truncate_components(self, n_components: int) -> PCRFit:
        """Change the number of components, without refitting.

        Parameters
        ----------
        n_components : int
            From 0 to the rank of the predictors.

        Returns
        -------
        PCRFit
        """
        check_range("components", n_components, 0, self.pca.rank, "that is the rank of the table")
        return replace(self, n_components=n_components)

    def predict(self, frame: pd.DataFrame | np.ndarray) -> pd.Series:
        """Predict the response.

        Parameters
        ----------
        frame : DataFrame or ndarray
            Any rows. Columns are matched by name.

        Returns
        -------
        Series
            By row of `frame`.
        """
        scores = self.pca.scores(frame, self.n_components)
        return self.response_mean + scores @ self.slopes.iloc[: self.n_components]

    # The two diagnostics below reuse the PCA. statsmodels gives the same values, but must decompose the table
    # again: on 100,000 rows and 50 columns it takes 100 and 12 times as long.

    def compute_ols_standard_errors(self, frame: pd.DataFrame, response: pd.Series) -> pd.Series:
        """Compute the standard errors of the OLS coefficients, from var(slope j) = σ² / ((n - 1) λⱼ).

        Parameters
        ----------
        frame, response : DataFrame, Series
            The fitted rows.

        Returns
        -------
        Series
            By predictor. All are NaN if the predictors are collinear, or leave no residual degree of freedom.
        """
        row_count = len(frame)
        residual_degrees = row_count - self.pca.rank - 1
        if residual_degrees <= 0 or self.pca.rank < frame.shape[1]:
            return pd.Series(np.nan, self.pca.mean.index)
        residual_squares = max(response.var() - self.slopes**2 @ self.pca.variances, 0) * (row_count - 1)
        slope_variances = residual_squares / residual_degrees / (row_count - 1) / self.pca.variances
        return np.sqrt(self.pca.coefficients**2 @ slope_variances) / self.pca.scale

    def compute_influence(self, frame: pd.DataFrame, response: pd.Series) -> pd.DataFrame:
        """Compute each row's influence on the regression, with the components held fixed.

        Parameters
        ----------
        frame, response : DataFrame, Series
            The fitted rows.

        Returns
        -------
        DataFrame
            The columns are `fitted`, `residual`, `leverage` and `cook`, which is Cook's distance.
        """
        n = len(frame)
        k = self.n_components
        scores = self.pca.scores(frame, k).to_numpy()
        fitted = pd.Series(self.response_mean + scores @ self.slopes.to_numpy()[:k], frame.index)
        leverage = 1 / n + np.einsum("ij,ij,j->i", scores, scores, 1 / self.pca.variances.iloc[:k]) / (n - 1)
        return tabulate_influence(response, fitted, leverage, k + 1)


def tabulate_influence(
    response: pd.Series, fitted: pd.Series, leverage: np.ndarray, parameter_count: float
) -> pd.DataFrame:
    """Tabulate `fitted`, `residual`, `leverage` and `cook`. `parameter_count` includes the intercept."""
    residual = response - fitted
    variance = (residual**2).sum() / max(len(response) - parameter_count, 1)
    cook = residual**2 * leverage / (parameter_count * variance * np.maximum(1 - leverage, 1e-12) ** 2)
    cook[leverage > 1 - 1e-9] = np.inf  # A row of leverage 1 alone determines a coefficient.
    return pd.DataFrame({"fitted": fitted, "residual": residual, "leverage": leverage, "cook": cook})


def fit_pcr(
    frame: pd.DataFrame | np.ndarray,
    response: pd.Series | np.ndarray,
    components: int | None = None,
    *,
    scale: bool = True,
) -> PCRFit:
    """Regress the response on the leading principal components of the predictors.

    Parameters
    ----------
    frame : DataFrame or ndarray
        The predictors.
    response : Series or ndarray
        Numeric. A Series must have the index of `frame`.
    components : int, optional
        The number of components. By default all of them, which gives OLS.
    scale : bool
        Whether to standardise the predictors.

    Returns
    -------
    PCRFit
    """
    frame = as_frame(frame)
    y = to_response_array(as_series(response, frame.index), frame)
    pca = fit_pca(frame, scale=scale)
    slopes = pd.Series(pca.arrays.compute_regression_slopes(to_float_array(frame), y), pca.sdev.index)
    model = PCRFit(pca, float(y.mean()), slopes, pca.rank)
    return model if components is None else model.truncate_components(components)


def compute_variance_inflation(frame: pd.DataFrame | np.ndarray) -> pd.Series:
    """Compute each variable's variance inflation factor, 1 / (1 - R²) of its regression on the others.

    Parameters
    ----------
    frame : DataFrame or ndarray
        The predictors.

    Returns
    -------
    Series
        By variable. It is infinite for a linear combination of the others.
    """
    pca = fit_pca(frame)
    squares = pca.coefficients**2
    return (squares @ (1 / pca.variances)).mask(squares.sum(axis=1) < 1 - 1e-9, np.inf)


@dataclass(frozen=True)
class ErrorCurve:
    """Cross-validated errors of candidate models, from the simplest.

    For PCR and PLS a candidate's index is its number of components. For ridge it indexes `RIDGE_PENALTIES`.

    Attributes
    ----------
    fold_mse : DataFrame
        Mean squared errors, folds by candidates.
    fold_sizes : ndarray
        The number of rows that each fold holds out.
    mse, se, rmsep : Series
        By candidate, the mean squared error, its standard error, and its square root.
    best : int
        The candidate with the lowest `mse`.
    one_se : int
        The simplest candidate within one standard error of `best`.
    """

    fold_mse: pd.DataFrame
    fold_sizes: np.ndarray

    def __repr__(self) -> str:
        fold_count, candidate_count = self.fold_mse.shape
        return (
            f"ErrorCurve({candidate_count} candidates, {fold_count} folds; "
            f"best={self.best} with RMSEP {self.rmsep.iloc[self.best]:.4g}, "
            f"one_se={self.one_se} with RMSEP {self.rmsep.iloc[self.one_se]:.4g})"
        )

    @property
    def mse(self) -> pd.Series:
        """The mean squared error over all held-out rows."""
        return self.fold_mse.T @ (self.fold_sizes / self.fold_sizes.sum())

    @property
    def se(self) -> pd.Series:
        """The standard error of `mse`, from the variation between folds."""
        return self.fold_mse.sem()

    @property
    def rmsep(self) -> pd.Series:
        """The root mean squared error of prediction."""
        return self.mse**0.5

    @property
    def best(self) -> int:
        """The index of the candidate with the lowest error."""
        return int(self.mse.argmin())

    @property
    def one_se(self) -> int:
        """The index of the simplest candidate within one standard error of the best."""
        # The last term absorbs rounding errors where the fit is exact.
        threshold = self.mse.iloc[self.best] + self.se.iloc[self.best] + 1e-20 * self.mse.iloc[0]
        return int((self.mse <= threshold).argmax())


def _make_error_curve(fold_mse: np.ndarray, folds: Folds) -> ErrorCurve:
    return ErrorCurve(pd.DataFrame(fold_mse), np.array([len(test_indices) for test_indices in folds]))


def _cross_validate_pls(x: np.ndarray, y: np.ndarray, folds: Folds, *, scale: bool) -> np.ndarray:
    """Return the MSE of PLS, folds by component counts, by the faster of two equivalent algorithms."""
    row_count, column_count = x.shape
    if column_count > MAX_PLS_COMPONENTS and row_count <= 10 * column_count:
        with suppress(np.linalg.LinAlgError):
            return compute_pls_fold_mse(x, y, folds, MAX_PLS_COMPONENTS, scale=scale)
    # A PLS score combines every principal component of its training set, so none is truncated.
    fold_mse = compute_fold_mse(x, y, folds, ["PLS"], scale=scale, rank=column_count)["PLS"]
    return fold_mse[:, : compute_training_rank(x, folds, scale) + 1]


def error_curve(
    frame: pd.DataFrame | np.ndarray,
    response: pd.Series | np.ndarray,
    folds: Folds | Splitter,
    *,
    scale: bool = True,
    method: str = "PCR",
) -> ErrorCurve:
    """Cross-validate every setting of a method: for PCR, 0, 1, 2, ... components.

    Each fold's training rows are centred, scaled and decomposed separately.

    Parameters
    ----------
    frame : DataFrame or ndarray
        The predictors.
    response : Series or ndarray
        Numeric. A Series must have the index of `frame`.
    folds : sequence of ndarray, or scikit-learn splitter
        The row indices that each fold holds out.
    scale : bool
        Whether to standardise the predictors.
    method : {"PCR", "OLS", "Ridge", "PLS"}

    Returns
    -------
    ErrorCurve
    """
    frame = as_frame(frame)
    response = as_series(response, frame.index)
    check_table_size(frame)
    check_flag("scale", scale)
    check_choice("method", method, list(SHRINKAGE_RULES))
    x = to_float_array(frame)
    y = to_response_array(response, frame)
    folds = resolve_folds(folds, frame, response)
    if method == "PLS":
        return _make_error_curve(_cross_validate_pls(x, y, folds, scale=scale), folds)
    rank = compute_training_rank(x, folds, scale)
    return _make_error_curve(compute_fold_mse(x, y, folds, [method], scale=scale, rank=rank)[method], folds)


def _tune_settings(x: np.ndarray, y: np.ndarray, folds: Folds, *, scale: bool, rank: int) -> dict[str, int]:
    """Return the setting that cross-validation chooses for each label of `METHOD_BY_LABEL`."""
    fold_mse = compute_fold_mse(x, y, folds, ["PCR", "Ridge", "PLS"], scale=scale, rank=rank)
    curves = {method: _make_error_curve(mse, folds) for method, mse in fold_mse.items()}
    best_settings = {method: curve.best for method, curve in curves.items()}
    return best_settings | {BASELINE: 0, "OLS": 0, PCR_ONE_SE: curves["PCR"].one_se}


def compare(
    frame: pd.DataFrame | np.ndarray,
    response: pd.Series | np.ndarray,
    folds: Folds | Splitter,
    *,
    scale: bool = True,
    seed: int = 0,
    progress: ProgressCallback | None = None,
    components: int | None = None,
    pls_components: int | None = None,
    dependence: Dependence | None = None,
) -> PredictionErrors:
    """Compare the mean, OLS, PCR, ridge regression and PLS by nested cross-validation.

    Each method takes the setting with the lowest error in ten inner folds of the training rows. "PCR, one SE"
    takes the one-standard-error choice instead.

    Parameters
    ----------
    frame : DataFrame or ndarray
        The predictors.
    response : Series or ndarray
        Numeric. A Series must have the index of `frame`.
    folds : sequence of ndarray, or scikit-learn splitter
        The row indices that each outer fold holds out.
    scale : bool
        Whether to standardise the predictors, within each fold.
    seed : int
        Seeds the inner folds.
    progress : callable, optional
        Called with the number of finished outer folds, and their total.
    components, pls_components : int, optional
        A fixed number of components for "PCR" and for "PLS", in place of tuning. It is capped at each
        fold's rank.
    dependence : Dependence, optional
        The inner folds, and the result's tests, respect it.

    Returns
    -------
    PredictionErrors
        Every row's held-out residual under each method.
    """
    frame = as_frame(frame)
    response = as_series(response, frame.index)
    check_table_size(frame)
    check_flag("scale", scale)
    check_integer("seed", seed)
    x = to_float_array(frame)
    y = to_response_array(response, frame)
    folds = resolve_folds(folds, frame, response)
    fixed_settings = {}
    for label, name, count in [("PCR", "components", components), ("PLS", "pls_components", pls_components)]:
        if count is not None:
            check_integer(name, count)
            fixed_settings[label] = count
    train_count = len(x) - max(map(len, folds))
    if train_count < 3:
        raise InputError(
            f"folds leaves {train_count} training rows, but tuning inside a fold needs at least 3 rows. "
            "Raise folds, or add rows."
        )
    if dependence is None:
        dependence = Dependence.make_independent(frame.index)
    else:
        dependence = dependence.select_rows(frame.index)
    rank = compute_training_rank(x, folds, scale)

    # Settings are stored by row, since `iter_fold_pcas` yields the folds in no set order.
    settings = {label: np.zeros(len(x), dtype=int) for label in METHOD_BY_LABEL}
    for index, test_indices in enumerate(folds):
        train_mask = get_train_mask(len(x), test_indices)
        inner_folds = dependence.select_rows(train_mask).make_folds(seed=seed)
        tuned_settings = _tune_settings(x[train_mask], y[train_mask], inner_folds, scale=scale, rank=rank)
        for label, setting in (tuned_settings | fixed_settings).items():
            settings[label][test_indices] = setting
        if progress:
            progress(index + 1, len(folds))

    residuals = {label: np.full(len(x), np.nan) for label in METHOD_BY_LABEL}
    for batch in iter_fold_pcas(x, y, folds, scale, rank):
        for label, method in METHOD_BY_LABEL.items():
            fold_settings = settings[label][batch.test_indices[:, 0]]
            residuals[label][batch.test_indices] = compute_held_out_residuals(batch, method, fold_settings)
    return PredictionErrors(pd.DataFrame(residuals, frame.index), dependence)
