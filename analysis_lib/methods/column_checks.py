"""Univariate tests for the columns that a linear model of normal variables cannot describe.

These are zero-inflated columns, and columns that the others determine through a sum or a curve.
"""

from itertools import combinations_with_replacement
from typing import Literal, TypedDict

import numpy as np
import pandas as pd
import scipy

from analysis_lib.methods.frames import to_float_array

MAX_RELATED_COLUMNS = 60
"""Wider tables are not searched for constraints or curves."""
MAX_CONSTRAINT_ERROR = 0.05
"""A constraint is exact if 90% of rows satisfy it within this many standard deviations of its column."""
MIN_CURVATURE = 0.15
"""The partial R² at which a nonlinear term makes a relation curved, if it is also significant."""
CURVATURE_SIGNIFICANCE = 0.01


class ColumnCheck(TypedDict):
    """A row passes if the column's residual, divided by `_compute_extrapolation_factor`, is within `limits`.

    Attributes
    ----------
    kind : str
        Why the column is not in the PCA. A `curved` check reads transformed values, and the others raw ones.
    limits : list of float
        The lower and the upper limit.
    predictors : dict
        The centre and the standard deviation of each column that the prediction uses.
    terms : list of list of str
        The monomials of the standardised predictors. The intercept is the empty one.
    coefficients : list of float
        One for each term.
    """

    kind: Literal["zero-inflated", "constraint", "curved"]
    limits: list[float]
    predictors: dict[str, list[float]]
    terms: list[list[str]]
    coefficients: list[float]


def compute_robust_sd(x: np.ndarray) -> np.ndarray:
    """Return each column's standard deviation by its median absolute deviation, or if that is 0 the mean."""
    deviations = np.abs(x - np.median(x, axis=0))
    sd = np.median(deviations, axis=0) / scipy.special.ndtri(0.75)
    return np.where(sd > 0, sd, np.maximum(deviations.mean(axis=0) * np.sqrt(np.pi / 2), 1e-300))


def _standardise_predictors(frame: pd.DataFrame, predictors: dict[str, list[float]]) -> dict[str, np.ndarray]:
    x = to_float_array(frame, pd.Index(list(predictors)))
    return {
        name: (x[:, index] - centre) / sd for index, (name, (centre, sd)) in enumerate(predictors.items())
    }


def _make_polynomial_design(z: dict[str, np.ndarray], terms: list[list[str]]) -> np.ndarray:
    ones = np.ones(len(next(iter(z.values()))))
    return np.column_stack([np.prod([ones, *(z[name] for name in term)], axis=0) for term in terms])


def _compute_extrapolation_factor(z: dict[str, np.ndarray], terms: list[list[str]]) -> np.ndarray | float:
    """Return a factor that grows like the first omitted term, since a cubic extrapolates badly."""
    nonlinear = sorted({name for term in terms if len(term) > 1 for name in term})
    return np.sqrt(1 + sum((z[name] / 2) ** 8 for name in nonlinear))


def compute_check_values(check: ColumnCheck, column: str, frame: pd.DataFrame) -> np.ndarray:
    """Return the values of `column` that are compared with the limits of `check`."""
    y = to_float_array(frame, pd.Index([column]))[:, 0]
    if not check["terms"]:
        return y
    z = _standardise_predictors(frame, check["predictors"])
    residuals = y - _make_polynomial_design(z, check["terms"]) @ check["coefficients"]
    return residuals / _compute_extrapolation_factor(z, check["terms"])


def _get_means_and_sds(frame: pd.DataFrame) -> dict[str, list[float]]:
    return {name: [float(column.mean()), float(column.std())] for name, column in frame.items()}


def _compute_cell_residuals(z: np.ndarray) -> np.ndarray:
    """Return each standardised column's residuals from its regression on the others."""
    precision = np.linalg.inv(z.T @ z / len(z) + 1e-9 * np.eye(z.shape[1]))
    return z @ precision / np.diag(precision)


def can_search_column_relations(frame: pd.DataFrame) -> bool:
    """Whether the columns are few enough, and the rows numerous enough, that no relation fits by chance."""
    return 1 < frame.shape[1] <= min(MAX_RELATED_COLUMNS, (len(frame) - 10) / 2)


def find_linear_constraints(inliers: pd.DataFrame) -> dict[str, ColumnCheck]:
    """Find the columns that are, up to rounding, a linear combination of others, as a total is of its parts.

    Parameters
    ----------
    inliers : DataFrame
        Raw values, without gross errors.

    Returns
    -------
    dict
        One check for each constraint, on the column with the largest standardised coefficient.
    """
    checks = {}
    frame = inliers.loc[:, inliers.nunique() > 1]
    while can_search_column_relations(frame):
        z = scipy.stats.zscore(to_float_array(frame))
        errors = np.abs(_compute_cell_residuals(z))
        index = errors.mean(axis=0).argmin()
        column = frame.columns[index]
        is_fitted = errors[:, index] <= np.quantile(errors[:, index], 0.9)
        others = frame.drop(columns=column)
        design = np.c_[np.ones(len(z)), np.delete(z, index, axis=1)]
        weights = np.linalg.lstsq(design[is_fitted], z[is_fitted, index])[0]
        predictors = _get_means_and_sds(others.loc[:, np.abs(weights[1:]) > 1e-9])
        if not predictors:
            break
        terms = [[], *([name] for name in predictors)]
        design = _make_polynomial_design(_standardise_predictors(frame, predictors), terms)
        y = frame[column].to_numpy(float)
        coefficients = np.linalg.lstsq(design[is_fitted], y[is_fitted])[0]
        error = np.quantile(np.abs(y - design @ coefficients), 0.9)
        sd = float(compute_robust_sd(y))
        if error > MAX_CONSTRAINT_ERROR * sd:
            break
        limit = float(max(4 * MAX_CONSTRAINT_ERROR * sd, 10 * error))
        checks[column] = ColumnCheck(
            kind="constraint",
            limits=[-limit, limit],
            predictors=predictors,
            terms=terms,
            coefficients=coefficients.tolist(),
        )
        frame = others
    return checks


def _find_curvature(frame: pd.DataFrame) -> tuple[str, list[str]] | None:
    """Return the column that a square, cube or product of others explains best, and those others."""
    row_count, column_count = frame.shape
    z = scipy.stats.zscore(to_float_array(frame))
    monomials = [
        *combinations_with_replacement(range(column_count), 2),
        *((index,) * 3 for index in range(column_count)),
    ]
    # Winsorising prevents spurious curvature from a few rows of high leverage.
    clipped = z.clip(-2.5, 2.5)
    products = np.column_stack([clipped[:, monomial].prod(axis=1) for monomial in monomials])
    products -= products.mean(axis=0)
    unexplained = ((products - z @ np.linalg.lstsq(z, products)[0]) ** 2).sum(axis=0)
    residuals = _compute_cell_residuals(z)
    explained = (residuals.T @ products) ** 2 / (residuals**2).sum(axis=0)[:, None]
    partial_r_squared = explained / np.maximum(explained + unexplained, 1e-9)
    partial_r_squared[residuals.std(axis=0) < MAX_CONSTRAINT_ERROR] = 0
    for index, monomial in enumerate(monomials):
        partial_r_squared[list(monomial), index] = 0
    target, best = np.unravel_index(partial_r_squared.round(9).argmax(), partial_r_squared.shape)
    level = CURVATURE_SIGNIFICANCE / partial_r_squared.size
    critical_value = scipy.special.betainccinv(0.5, (row_count - column_count - 1) / 2, level)
    if partial_r_squared[target, best] < max(MIN_CURVATURE, critical_value):
        return None
    return frame.columns[target], list(frame.columns[sorted(set(monomials[best]))])


def find_nonlinear_relations(inliers: pd.DataFrame, tail_probability: float) -> dict[str, ColumnCheck]:
    """Find the columns that depend nonlinearly on one or two others, and fit each a cubic polynomial.

    Parameters
    ----------
    inliers : DataFrame
        Transformed values, without gross errors.
    tail_probability : float
        The probability that a clean value fails its check.

    Returns
    -------
    dict
        One check for each such column.
    """
    checks = {}
    frame = inliers.loc[:, inliers.nunique() > 1]
    while can_search_column_relations(frame):
        curvature = _find_curvature(frame)
        if curvature is None:
            break
        column, nonlinear = curvature
        y = frame[column].to_numpy(float)
        frame = frame.drop(columns=column)
        predictors = _get_means_and_sds(frame)
        terms = [[], *([name] for name in predictors)]
        terms += [
            list(term) for degree in (2, 3) for term in combinations_with_replacement(nonlinear, degree)
        ]
        z = _standardise_predictors(frame, predictors)
        tolerance = _compute_extrapolation_factor(z, terms)
        design = _make_polynomial_design(z, terms)
        coefficients = np.linalg.lstsq(design / np.c_[tolerance], y / tolerance)[0]
        degrees = len(y) - len(terms)
        variance = (((y - design @ coefficients) / tolerance) ** 2).sum() / degrees
        variance = max(variance * (1 + len(terms) / degrees), (MAX_CONSTRAINT_ERROR * y.std()) ** 2)
        # A polynomial only approximates the curve, so its residuals are given the tails of a t on 12 degrees.
        limit = float(-scipy.special.stdtrit(min(degrees, 12), tail_probability / 2) * np.sqrt(variance))
        checks[column] = ColumnCheck(
            kind="curved",
            limits=[-limit, limit],
            predictors=predictors,
            terms=terms,
            coefficients=coefficients.tolist(),
        )
    return checks


def fit_zero_inflated_check(column: np.ndarray, tail_probability: float) -> ColumnCheck:
    """Set limits for a column that is mostly one value, from its other values.

    Their distances from the mode are modelled as normal after a log or a cube root. The cube root, which
    suits any gamma distribution, is used only where the distances show that it fits clearly better.

    Parameters
    ----------
    column : ndarray
        Raw values, of which over half are equal and at least two others differ.
    tail_probability : float
        The probability that a clean value fails the check.
    """
    mode = np.median(column)
    offsets = column[column != mode] - mode
    logs = np.log(np.abs(offsets))
    # For counts most of the distances are equal, and the step to the next is their minimum variation.
    steps = np.diff(np.unique(logs))
    resolution = min(np.log(2), steps[0]) if len(steps) else np.log(2)
    sd = max(float(compute_robust_sd(logs)), resolution)
    quantile = -scipy.special.stdtrit(max(len(logs) - 2, 4), tail_probability * len(column) / len(logs))
    logs = logs[logs <= np.median(logs) + quantile * sd]
    roots = np.exp(logs / 3)
    log_sd = max(logs.std(), resolution / 2)
    if np.sum(logs / 3 - np.log(3) + np.log(log_sd / max(roots.std(), roots.min() * resolution / 6))) > 3:
        limit = (roots.mean() + quantile * roots.std(ddof=1)) ** 3
    else:
        limit = np.exp(logs.mean() + quantile * log_sd)
    return ColumnCheck(
        kind="zero-inflated",
        limits=[float(mode - limit), float(mode + limit)],
        predictors={},
        terms=[],
        coefficients=[],
    )
