"""How the size of a prediction error varies between rows, for locally weighted conformal intervals.

Following Lei and others (2018), the expected absolute error is estimated as a function of the predictors.
Here it depends on one linear index, either the prediction or a single predictor. Its logarithm is a
polynomial in that index's normal scores, fitted by gamma regression.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import scipy

KNOT_SCORES = np.linspace(-2.5, 2.5, 21)
"""The normal scores at which the index's quantiles are stored. The scale is constant beyond them."""
MAX_DEGREE = 2
MAX_CROSS_FITS = 10


@dataclass(frozen=True)
class ErrorScale:
    """A piecewise linear function of a linear index of the centred predictors. By default it is constant.

    Attributes
    ----------
    weights : ndarray
        The index's coefficient on each predictor.
    knots, factors : ndarray
        Values of the index, and the multiplier of the interval's width at each.
    predictor : str
        The predictor that is the index. It is empty if the index is the prediction.
    """

    weights: np.ndarray = field(default_factory=lambda: np.empty(0))
    knots: np.ndarray = field(default_factory=lambda: np.empty(0))
    factors: np.ndarray = field(default_factory=lambda: np.empty(0))
    predictor: str = ""

    @property
    def is_constant(self) -> bool:
        """Whether every row has the same interval width."""
        return not len(self.knots)

    def compute_factors(self, centred: np.ndarray) -> np.ndarray:
        """The multiplier of the interval's width for each row of centred predictors."""
        if self.is_constant:
            return np.ones(len(centred))
        return np.interp(centred @ self.weights, self.knots, self.factors)


def _fit_gamma_regression(design: np.ndarray, magnitudes: np.ndarray) -> np.ndarray:
    """Coefficients of the log mean. A unit ridge penalty keeps them finite where `magnitudes` are zero."""

    def compute_loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        log_means = design @ coefficients
        ratios = magnitudes * np.exp(-log_means)
        loss = (log_means + ratios).sum() + coefficients @ coefficients / 2
        return loss / len(design), (design.T @ (1 - ratios) + coefficients) / len(design)

    def compute_hessian(coefficients: np.ndarray) -> np.ndarray:
        ratios = magnitudes * np.exp(-design @ coefficients)
        return (design.T * ratios @ design + np.eye(len(coefficients))) / len(design)

    start = np.zeros(design.shape[1])
    result = scipy.optimize.minimize(
        compute_loss, start, method="trust-exact", jac=True, hess=compute_hessian, tol=1e-6
    )
    if not result.success:
        raise ArithmeticError(f"The gamma regression of absolute errors did not converge: {result.message}")
    return result.x


def _compute_quantile_knots(index: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Distinct quantiles of `index` and their normal scores. Tied quantiles share their mean probability."""
    probabilities = scipy.special.ndtr(KNOT_SCORES).clip(1 / (len(index) + 1), len(index) / (len(index) + 1))
    probabilities = np.unique(probabilities)
    quantiles = np.quantile(index, probabilities)
    is_distinct = np.r_[True, np.diff(quantiles) > 1e-9 * np.ptp(quantiles)]
    codes = np.cumsum(is_distinct) - 1
    return quantiles[is_distinct], scipy.special.ndtri(np.bincount(codes, probabilities) / np.bincount(codes))


def fit_error_scale(
    centred: np.ndarray,
    predictions: np.ndarray,
    residuals: np.ndarray,
    *,
    coefficients: pd.Series,
    fold_codes: np.ndarray,
    n_clusters: int,
) -> tuple[ErrorScale, np.ndarray]:
    """Choose among a constant scale and those of each index and degree, by Akaike's criterion.

    Parameters
    ----------
    centred : ndarray of shape (n_rows, n_predictors)
        The predictors less their means.
    predictions, residuals : ndarray of shape (n_rows,)
        Held-out predictions less the mean response, and their errors.
    coefficients : Series
        Those of the regression that predicts new rows, by predictor.
    fold_codes : ndarray of shape (n_rows,)
        The fold that held out each row.
    n_clusters : int
        The number of independent observations.

    Returns
    -------
    scale : ErrorScale
    scaled_residuals : ndarray of shape (n_rows,)
        Each residual over its factor, from a scale that was fitted without the row's fold.
    """
    if np.abs(residuals).max() <= 1e-8 * np.abs(predictions).max():  # An exact fit.
        return ErrorScale(), residuals
    magnitudes = np.abs(residuals) / np.abs(residuals).mean()
    ranks = pd.Series(magnitudes).rank().to_numpy() - (len(magnitudes) + 1) / 2
    norms = np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
    column = int(np.argmax(np.abs(ranks @ centred) / norms))
    # The best of p predictors gains about 2 log p in deviance by chance, so its criterion is penalised.
    unit_vector = 1.0 * (np.arange(len(norms)) == column)
    candidates = [(str(coefficients.index[column]), unit_vector, centred[:, column], np.log(len(norms)))]
    if coefficients.any():
        candidates.insert(0, ("", coefficients.to_numpy(), predictions, 0.0))

    best_criterion = 0.0
    best = None
    for predictor, weights, index, search_penalty in candidates:
        knots, knot_scores = _compute_quantile_knots(index)
        for degree in range(1, min(MAX_DEGREE + 1, len(knots))):
            design = np.vander(np.interp(index, knots, knot_scores), degree + 1)
            fitted = _fit_gamma_regression(design, magnitudes)
            ratios = magnitudes * np.exp(-design @ fitted)
            gain = 1 - np.mean(design @ fitted + ratios)
            # Half of the quasi-AIC less the constant's, with a further unit for the choice of index. The
            # dispersion is the constant's, since that of an overfitted scale would exaggerate its own gain.
            criterion = 1 + degree + search_penalty - n_clusters * gain / max(magnitudes.var(), 1e-12)
            if criterion < best_criterion - 1e-9:
                best_criterion = criterion
                factors = np.exp(np.vander(knot_scores, degree + 1) @ fitted)
                best = ErrorScale(weights, knots, factors, predictor), design
    if best is None:
        return ErrorScale(), residuals

    scale, design = best
    scaled_residuals = np.empty(len(residuals))
    for code in np.unique(fold_codes % MAX_CROSS_FITS):
        is_test = fold_codes % MAX_CROSS_FITS == code
        fitted = _fit_gamma_regression(design[~is_test], magnitudes[~is_test])
        scaled_residuals[is_test] = residuals[is_test] * np.exp(-design[is_test] @ fitted)
    return scale, scaled_residuals
