"""A regression for new rows, with intervals and a flag for extrapolation."""

from dataclasses import dataclass, field
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.error_scale import ErrorScale, fit_error_scale
from analysis_lib.methods.fold_pca import iter_fold_pcas
from analysis_lib.methods.frames import (
    as_frame,
    as_series,
    check_choice,
    check_flag,
    check_range,
    to_float_array,
    to_response_array,
)
from analysis_lib.methods.held_out_errors import compute_held_out_residuals, compute_training_rank
from analysis_lib.methods.regression import ErrorCurve, PCRFit, error_curve
from analysis_lib.methods.resampling import Folds, Splitter, resolve_folds
from analysis_lib.methods.shrinkage import SHRINKAGE_RULES, compute_pls_basis, shrink_slopes

COVERAGE = 0.95
METHOD_LABELS = {name.lower(): name for name in SHRINKAGE_RULES}


class _Subspace(NamedTuple):
    """The components that define T² and Q. Any leading axis runs over folds."""

    rotations: np.ndarray
    x_loadings: np.ndarray
    variances: np.ndarray

    def compute_distances(self, z: np.ndarray) -> np.ndarray:
        """The square roots of T² and Q for the standardised rows `z`, along a new last axis."""
        scores = z @ self.rotations
        parts = (scores / np.sqrt(self.variances)[..., None, :], z - scores @ self.x_loadings.mT)
        return np.stack([np.linalg.norm(part, axis=-1) for part in parts], axis=-1)


def _make_subspace(
    vectors: np.ndarray, variances: np.ndarray, slopes: np.ndarray, method: str, n_components: int
) -> _Subspace:
    """Take each fold's leading PLS components if `method` is "PLS", otherwise its principal components."""
    if method != "PLS":
        leading = vectors[..., :n_components]
        return _Subspace(leading, leading, variances[:, :n_components])
    basis = compute_pls_basis(slopes, variances, n_components)[..., 1:]
    sdev = np.sqrt(variances)[..., None]
    unit_variances = np.ones((len(basis), basis.shape[2]))
    return _Subspace(vectors @ (basis / sdev), vectors @ (basis * sdev), unit_variances)


def compute_conformal_half_width(residuals: np.ndarray, n_clusters: int) -> float:
    """The conformal 95% quantile of the absolute held-out `residuals` of `n_clusters` independent clusters.

    Fewer than 19 clusters have no such quantile, so Student's t is used instead.
    """
    rank = ceil(COVERAGE * (n_clusters + 1))
    if rank <= n_clusters:
        return float(np.quantile(np.abs(residuals), rank / n_clusters, method="inverted_cdf"))
    multiplier = scipy.special.stdtrit(n_clusters - 1, 0.5 + COVERAGE / 2)
    return float(max(np.abs(residuals).max(), multiplier * np.sqrt(np.mean(residuals**2))))


@dataclass(frozen=True)
class Predictor:
    """A linear predictor with prediction intervals. It holds no training row.

    Attributes
    ----------
    method : {"PCR", "OLS", "Ridge", "PLS"}
    mean, column_scales : Series
        By predictor, the centre and the divisor that standardise it.
    response_mean : float
        The prediction at `mean`.
    coefficients : Series
        By predictor, in original units.
    half_width : float
        Half the width of the 95% prediction interval, where the factor of `error_scale` is 1.
    smearing_factor : float
        The mean of 10 ** residual over the fitted rows, which converts a median to a mean (Duan 1983).
    rotations, x_loadings : DataFrame
        Predictors by components. The first maps standardised rows to scores, and the second maps scores
        back. They are PLS's own for PLS, and otherwise both are the leading eigenvectors.
    variances : Series
        The variance of each score.
    distance_limits : ndarray
        The square roots of the largest T² and Q of any held-out training row.
    error_scale : ErrorScale
        The multiplier of `half_width`, as a function of the predictors.
    n_components : int or None
        The number of components that `method` uses: all for OLS and ridge. Format-1 files do not record it.
    """

    method: str
    mean: pd.Series
    column_scales: pd.Series
    response_mean: float
    coefficients: pd.Series
    half_width: float
    smearing_factor: float
    rotations: pd.DataFrame
    x_loadings: pd.DataFrame
    variances: pd.Series
    distance_limits: np.ndarray
    error_scale: ErrorScale = field(default_factory=ErrorScale)
    n_components: int | None = None

    def __repr__(self) -> str:
        return (
            f"Predictor({self.method} on {len(self.mean)} predictors, n_components={self.n_components}, "
            f"half_width={self.half_width:.4g})"
        )

    @property
    def intercept(self) -> float:
        """The prediction where every predictor is zero."""
        return float(self.response_mean - self.coefficients @ self.mean)

    @property
    def limits(self) -> pd.Series:
        """The values of `t_squared` and `q_residual` above which a row is `outside`."""
        return pd.Series(self.distance_limits**2, ["t_squared", "q_residual"])

    def predict(self, frame: pd.DataFrame | np.ndarray) -> pd.DataFrame:
        """Predict the response, with 95% prediction intervals.

        Parameters
        ----------
        frame : DataFrame or ndarray
            Any rows. Columns are matched by name.

        Returns
        -------
        DataFrame
            `predicted`, the interval's `lower` and `upper` limits, `outside`, Hotelling's `t_squared`, and
            `q_residual`. `outside` is true where either of the last two exceeds `limits`.
        """
        frame = as_frame(frame, self.mean.index)
        centred = to_float_array(frame, self.mean.index) - self.mean.to_numpy()
        predicted = self.response_mean + centred @ self.coefficients.to_numpy()
        subspace = _Subspace(self.rotations.to_numpy(), self.x_loadings.to_numpy(), self.variances.to_numpy())
        distances = subspace.compute_distances(centred / self.column_scales.to_numpy())
        half_widths = self.half_width * self.error_scale.compute_factors(centred)
        columns = {
            "predicted": predicted,
            "lower": predicted - half_widths,
            "upper": predicted + half_widths,
            "outside": (distances > self.distance_limits).any(axis=1),
            "t_squared": distances[:, 0] ** 2,
            "q_residual": distances[:, 1] ** 2,
        }
        return pd.DataFrame(columns, frame.index)


@dataclass(frozen=True)
class Calibration:
    """A predictor, with the cross-validation from which its setting, intervals and limits came.

    Attributes
    ----------
    predictor : Predictor
    setting : int
        The number of components of PCR or PLS, or for ridge an index into `RIDGE_PENALTIES`.
    curve : ErrorCurve or None
        The error of every setting, for ridge and PLS.
    held_out : DataFrame
        By training row, `measured` and the cross-validated `predicted`, `t_squared` and `q_residual`.
    fold_count : int
    """

    predictor: Predictor
    setting: int
    curve: ErrorCurve | None
    held_out: pd.DataFrame
    fold_count: int

    def __repr__(self) -> str:
        return f"Calibration({self.predictor!r}, {len(self.held_out)} rows in {self.fold_count} folds)"


def fit_calibration(
    model: PCRFit,
    frame: pd.DataFrame | np.ndarray,
    response: pd.Series | np.ndarray,
    folds: Folds | Splitter,
    *,
    method: str = "pcr",
    scale: bool = True,
    dependence: Dependence | None = None,
    pls_components: int | None = None,
) -> Calibration:
    """Prepare a regression to predict new rows, with locally weighted conformal intervals.

    Parameters
    ----------
    model : PCRFit
        The fit to every training row. Its number of components is PCR's, and defines T² and Q except
        for PLS.
    frame, response : DataFrame and Series, or ndarrays
        The training rows, or a sample of them, on which to tune and to measure errors.
    folds : sequence of ndarray, or scikit-learn splitter
        The indices of the rows of `frame` that each fold holds out.
    method : {"pcr", "ols", "ridge", "pls"}
        Ridge and PLS take the setting with the lowest cross-validated error.
    scale : bool
        Whether `model` standardises the predictors.
    dependence : Dependence, optional
        Gives the number of independent observations.
    pls_components : int, optional
        A fixed number of components for PLS, in place of tuning.

    Returns
    -------
    Calibration
    """
    pca = model.pca
    frame = as_frame(frame, pca.mean.index)
    response = as_series(response, frame.index)
    check_choice("method", method, METHOD_LABELS)
    check_flag("scale", scale)
    x = to_float_array(frame, pca.mean.index)
    y = to_response_array(response, frame)
    folds = resolve_folds(folds, frame, response)
    label = METHOD_LABELS[method]
    is_tuned = label in ("Ridge", "PLS")
    curve = error_curve(frame, response, folds, scale=scale, method=label) if is_tuned else None
    if label == "PCR":
        setting = model.n_components
    elif label == "PLS" and pls_components is not None:
        check_range("components", pls_components, 0, pca.rank, "that is the rank of the table")
        setting = pls_components
    else:
        setting = curve.best if curve else 0

    n_leading = max(setting if label == "PLS" else model.n_components, 1)
    rank = x.shape[1] if label == "PLS" else compute_training_rank(x, folds, scale)
    residuals = np.empty(len(x))
    distances = np.empty((len(x), 2))
    for batch in iter_fold_pcas(x, y, folds, scale, rank):
        residuals[batch.test_indices] = compute_held_out_residuals(
            batch, label, np.full(len(batch.test_indices), setting)
        )
        subspace = _make_subspace(batch.vectors, batch.variances, batch.slopes, label, n_leading)
        distances[batch.test_indices] = subspace.compute_distances(batch.standardised)

    # The whole table is a batch of one fold.
    ols_slopes = model.slopes.to_numpy()[None]
    variances = pca.variances.to_numpy()[None]
    subspace = _make_subspace(pca.coefficients.to_numpy()[None], variances, ols_slopes, label, n_leading)
    names = [f"{'LV' if label == 'PLS' else 'PC'}{index + 1}" for index in range(n_leading)]
    (slopes,) = shrink_slopes(ols_slopes, variances, label, np.array([setting]))
    coefficients = pca.coefficients @ slopes / pca.scale
    centred = x - pca.mean.to_numpy()
    fit_residuals = y - model.response_mean - centred @ coefficients.to_numpy()
    n_clusters = dependence.select_rows(frame.index).n_clusters if dependence else len(x)
    fold_codes = np.empty(len(x), dtype=int)
    fold_codes[np.concatenate(folds)] = np.repeat(np.arange(len(folds)), [len(fold) for fold in folds])
    error_scale, scaled_residuals = fit_error_scale(
        centred,
        y - residuals - model.response_mean,
        residuals,
        coefficients=coefficients,
        fold_codes=fold_codes,
        n_clusters=n_clusters,
    )
    predictor = Predictor(
        method=label,
        mean=pca.mean,
        column_scales=pca.scale,
        response_mean=model.response_mean,
        coefficients=coefficients,
        half_width=compute_conformal_half_width(scaled_residuals, n_clusters),
        smearing_factor=float(np.mean(10 ** fit_residuals.clip(max=30))),
        rotations=pd.DataFrame(subspace.rotations[0], pca.mean.index, names),
        x_loadings=pd.DataFrame(subspace.x_loadings[0], pca.mean.index, names),
        variances=pd.Series(subspace.variances[0], names),
        distance_limits=distances.max(axis=0) + 1e-8 * np.array([1, pca.sdev.iloc[0]]),
        error_scale=error_scale,
        n_components=setting if label in ("PCR", "PLS") else pca.rank,
    )
    held_out = pd.DataFrame({"measured": y, "predicted": y - residuals}, frame.index)
    held_out[["t_squared", "q_residual"]] = distances**2
    return Calibration(predictor, setting, curve, held_out, len(folds))


def fit_predictor(
    model: PCRFit,
    frame: pd.DataFrame | np.ndarray,
    response: pd.Series | np.ndarray,
    folds: Folds | Splitter,
    **options: Any,
) -> Predictor:
    """Prepare a regression to predict new rows.

    Parameters
    ----------
    model, frame, response, folds, **options
        As in `fit_calibration`.

    Returns
    -------
    Predictor
    """
    return fit_calibration(model, frame, response, folds, **options).predictor
