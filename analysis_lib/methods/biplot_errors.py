"""The error of predicting one variable from a biplot, compared with OLS and the mean.

A biplot predicts in three ways. "seen" projects the whole row, so the response leaks into its own
prediction. "hidden" estimates the scores from the other variables by least squares, and "conditional" by
their conditional mean under probabilistic PCA.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis_lib.errors import InputError
from analysis_lib.methods.biplot import SINGULARITY_TOLERANCE
from analysis_lib.methods.fold_pca import iter_fold_pcas
from analysis_lib.methods.frames import as_frame, check_flag, check_range, to_float_array
from analysis_lib.methods.held_out_errors import compute_ols_cv_residuals
from analysis_lib.methods.pca import fit_pca, iter_row_blocks
from analysis_lib.methods.regression import fit_pcr
from analysis_lib.methods.resampling import Folds, Splitter, resolve_folds


def _compute_shrinkage_factors(
    variances: np.ndarray, total_variance: np.ndarray, variable_count: int
) -> np.ndarray:
    """Return 1 - σ² / λ for each component (rows) of the models of rank 1, 2, ... (columns), or 0 if unused.

    σ² is the mean of the discarded eigenvalues: probabilistic PCA's noise variance (Tipping and Bishop 1999).
    """
    ranks = np.arange(variances.shape[-1]) + 1
    discarded_variances = total_variance[..., None] - np.cumsum(variances, axis=-1)
    noise_variances = discarded_variances / np.maximum(variable_count - ranks, 1)
    return np.triu(1 - noise_variances.clip(0)[..., None, :] / variances[..., None])


def _compute_standardised_residuals(
    z: np.ndarray, vectors: np.ndarray, shrinkage: np.ndarray, response_index: int
) -> np.ndarray:
    """Stack the seen, hidden and conditional residuals of the response, each as rows by ranks.

    Estimating the scores without the response divides its residual by 1 - adequacy. The conditional mean
    does the same with each component's term multiplied by its `shrinkage`.
    """
    response_coefficients = vectors[..., response_index, None, :]
    terms = z @ vectors * response_coefficients

    def compute_residuals(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the residuals with and without the response."""
        residuals = z[..., response_index, None] - terms @ weights
        divisors = 1 - response_coefficients**2 @ weights
        return residuals, residuals / np.where(divisors > SINGULARITY_TOLERANCE, divisors, np.nan)

    seen, hidden = compute_residuals(np.triu(np.ones_like(shrinkage)))
    _, conditional = compute_residuals(shrinkage)
    return np.array([seen, hidden, conditional])


def compute_response_residuals(
    frame: pd.DataFrame,
    response: str,
    n_components: int = 2,
    scale: bool = False,
    folds: Folds | None = None,
) -> np.ndarray:
    """Return the seen, hidden and conditional residuals, with shape (3, rows, `n_components`).

    The last axis runs over ranks from 1. With `folds`, each row is excluded from the PCA that predicts it.
    """
    x = to_float_array(frame)
    row_count, column_count = x.shape
    response_index = frame.columns.get_loc(response)
    check_range("dimensions", n_components, 1, column_count, "that is the number of variables")
    # Each column is contiguous, because callers sum over the rows.
    residuals = np.full((3, n_components, row_count), np.nan).mT
    if folds is None:
        pca = fit_pca(frame, scale=scale).arrays
        shrinkage = _compute_shrinkage_factors(
            pca.sdev[:n_components] ** 2, np.sum(pca.sdev**2), column_count
        )
        for block in iter_row_blocks(row_count):
            standardised = _compute_standardised_residuals(
                (x[block] - pca.mean) / pca.scale, pca.vectors[:, :n_components], shrinkage, response_index
            )
            residuals[:, block, : len(shrinkage)] = standardised * pca.scale[response_index]
        return residuals
    for batch in iter_fold_pcas(x, x[:, response_index], folds, scale, n_components):
        shrinkage = _compute_shrinkage_factors(batch.variances, batch.total_variance, column_count)
        standardised = _compute_standardised_residuals(
            batch.standardised, batch.vectors, shrinkage, response_index
        )
        response_scale = batch.scale[:, response_index, None, None]
        residuals[:, batch.test_indices, : standardised.shape[-1]] = standardised * response_scale
    return residuals


@dataclass(frozen=True)
class BiplotErrors:
    """Each method's residuals: the actual minus the predicted response.

    Attributes
    ----------
    mean, ols : Series
        The residuals of the training mean, and of ordinary least squares.
    seen, hidden, conditional : DataFrame
        The biplot's residuals, rows by the number of components, from 1.
    folds : sequence of ndarray
        The test indices of each fold. Empty for in-sample residuals.
    """

    mean: pd.Series
    ols: pd.Series
    seen: pd.DataFrame
    hidden: pd.DataFrame
    conditional: pd.DataFrame
    folds: Folds = ()

    def __repr__(self) -> str:
        return (
            f"<BiplotErrors: {self.validation_scheme.lower()} residuals of {len(self.ols):,} rows,"
            f" for up to {self.seen.shape[1]} components>"
        )

    @property
    def validation_scheme(self) -> str:
        """The name of the scheme: "In-sample", "Leave-one-out" or, for example, "10-fold"."""
        if not self.folds:
            return "In-sample"
        return "Leave-one-out" if len(self.folds) == len(self.ols) else f"{len(self.folds)}-fold"

    def get_residuals(self, n_components: int = 2) -> dict[str, pd.Series]:
        """Return each method's residuals by name, for a biplot of `n_components` components."""
        check_range("n_components", n_components, 1, self.seen.shape[1], "no more were computed")
        return {
            "ols": self.ols,
            "biplot_seen": self.seen[n_components],
            "biplot_hidden": self.hidden[n_components],
            "biplot_conditional": self.conditional[n_components],
            "mean": self.mean,
        }

    def compute_mse(self, n_components: int = 2) -> pd.Series:
        """Return each method's mean squared error.

        Parameters
        ----------
        n_components : int
            The number of components in the biplot.

        Returns
        -------
        Series
            By method. Rounding error becomes 0. It is NaN if any row's scores cannot be estimated.
        """
        mse = pd.Series(
            {
                method: np.dot(residuals, residuals) / len(residuals)
                for method, residuals in self.get_residuals(n_components).items()
            }
        )
        return mse.mask(mse < 1e-20 * mse["mean"], 0)


def compute_biplot_errors(
    frame: pd.DataFrame | np.ndarray,
    response: str,
    *,
    scale: bool = False,
    folds: Folds | Splitter | None = None,
    n_components: int = 2,
) -> BiplotErrors:
    """Predict one column from the others by the mean, by OLS and by the biplot.

    Parameters
    ----------
    frame : DataFrame or ndarray
        The variables, including the response. An array's columns are named x0, x1, ...
    response : str
        The name of the column to predict.
    scale : bool
        Whether the biplot standardises the variables.
    folds : sequence of ndarray, or scikit-learn splitter, optional
        The folds of a cross-validation. By default the residuals are in-sample.
    n_components : int
        The largest number of components to evaluate.

    Returns
    -------
    BiplotErrors
    """
    frame = as_frame(frame)
    check_flag("scale", scale)
    if response not in frame.columns:
        raise InputError(f"response is {response!r}, which is not a column of the table.")
    x = frame.drop(columns=response)
    y = frame[response]
    if folds is not None:
        folds = resolve_folds(folds, x, y)
    residuals = compute_response_residuals(frame, response, n_components, scale, folds)
    seen, hidden, conditional = (
        pd.DataFrame(array, frame.index, range(1, n_components + 1), copy=False) for array in residuals
    )
    if folds is None:
        return BiplotErrors(y - y.mean(), y - fit_pcr(x, y).predict(x), seen, hidden, conditional)

    values = y.to_numpy()
    total = y.sum()
    train_means = np.empty(len(y))
    for fold in folds:
        train_means[fold] = (total - values[fold].sum()) / (len(y) - len(fold))
    return BiplotErrors(
        y - train_means, compute_ols_cv_residuals(x, y, folds), seen, hidden, conditional, folds
    )
