"""Linear discriminant analysis: plain, after PCA, and with Ledoit and Wolf's (2004) shrinkage."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
lazy from scipy.special import softmax

from analysis_lib.errors import InputError
from analysis_lib.methods.frames import (
    as_frame,
    as_series,
    check_flag,
    check_range,
    encode_classes,
    to_float_array,
)
from analysis_lib.methods.pca import (
    PCAArrays,
    PCAResult,
    fit_pca_arrays,
    iter_row_blocks,
    make_rows_with_covariance,
)

ROUNDING_ERROR = 1e-13
"""A standard deviation below this fraction of a variable's magnitude is treated as zero."""


def compute_class_means(x: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the class sizes, and the class means as classes by variables."""
    sizes = np.bincount(codes)
    sums = (codes == np.arange(len(sizes))[:, None]).astype(float) @ x
    return sizes, sums / np.maximum(sizes, 1)[:, None]


def compute_eta_squared(x: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return each column's between-class sum of squares over its total sum of squares."""
    sizes, means = compute_class_means(x, codes)
    grand_mean = sizes @ means / len(x)
    total_squares = np.zeros(x.shape[1])
    for block in iter_row_blocks(len(x)):
        centred = x[block] - grand_mean
        total_squares += np.einsum("ij,ij->j", centred, centred)
    floor = len(x) * ROUNDING_ERROR**2 * grand_mean**2 + 1e-300
    return sizes @ (means - grand_mean) ** 2 / np.maximum(total_squares, floor)


def compute_effect_sizes(frame: pd.DataFrame | np.ndarray, classes: ArrayLike) -> pd.Series:
    """Compute the proportion of each column's variance that `classes` explains.

    Parameters
    ----------
    frame : DataFrame or ndarray
        Observations by variables.
    classes : array-like
        Each row's class. Floats are taken as a numeric variable.

    Returns
    -------
    Series
        By column, from 0 to 1: η² for classes, or the squared correlation for a numeric variable.
    """
    frame = as_frame(frame)
    target = as_series(classes, frame.index)
    if target.dtype.kind == "f":
        return frame.corrwith(target) ** 2
    codes, _ = encode_classes(target, frame)
    return pd.Series(compute_eta_squared(to_float_array(frame), codes), frame.columns)


class LinearDiscriminant(NamedTuple):
    """One linear discriminant function for each class. `weights` is variables by classes."""

    mean: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray
    shrinkage: float

    def decision_function(self, x: np.ndarray) -> np.ndarray:
        """Return the log posterior probabilities, up to a constant for each row."""
        return (x - self.mean) @ self.weights + self.offsets


def _estimate_ledoit_wolf_shrinkage(residuals: np.ndarray, pca: PCAArrays) -> float:
    """Return the weight of the identity matrix in the shrunk correlation matrix of `residuals`.

    scikit-learn's `ledoit_wolf_shrinkage` gives the same from p × p products, too slow on a wide table.
    """
    row_count, column_count = residuals.shape
    squared_norms = np.concatenate(
        [residuals[block] ** 2 @ pca.scale**-2 for block in iter_row_blocks(row_count)]
    )
    eigenvalues = pca.sdev**2 * (row_count - 1) / row_count
    estimation_error = ((squared_norms**2).mean() - (eigenvalues**2).sum()) / row_count
    distance_to_identity = (eigenvalues**2).sum() - eigenvalues.sum() ** 2 / column_count
    if distance_to_identity <= 0:
        return 1.0
    return float(np.clip(estimation_error / distance_to_identity, 1e-12, 1))


class ClassMoments(NamedTuple):
    """LDA's sufficient statistics: class sizes, class means, and the PCA of the within-class residuals."""

    sizes: np.ndarray
    means: np.ndarray
    within_pca: PCAArrays

    def fit_discriminant(self, shrinkage: float = 0.0) -> LinearDiscriminant:
        """Return the discriminant functions, with the class proportions as priors.

        Without `shrinkage`, directions of zero within-class variance are ignored, as in R's `MASS::lda`.
        """
        pca = self.within_pca
        row_count = self.sizes.sum()
        grand_mean = self.sizes @ self.means / row_count
        centred_means = ((self.means - grand_mean) / pca.scale * pca.vectors.any(axis=1)).T
        projected_means = pca.vectors.T @ centred_means
        eigenvalues = (1 - shrinkage) * pca.sdev[:, None] ** 2 + shrinkage
        weights = pca.vectors @ (projected_means / eigenvalues)
        if shrinkage:
            weights += (centred_means - pca.vectors @ projected_means) / shrinkage
        # The pooled covariance has one degree of freedom fewer for each class.
        weights *= (row_count - np.count_nonzero(self.sizes)) / (row_count - 1)
        log_priors = np.full(len(self.sizes), -np.inf)
        np.log(self.sizes / row_count, out=log_priors, where=self.sizes > 0)
        offsets = log_priors - (weights * centred_means).sum(axis=0) / 2
        return LinearDiscriminant(grand_mean, weights / pca.scale[:, None], offsets, shrinkage)

    def project_onto_components(self, pca: PCAArrays, n_components: int) -> ClassMoments:
        """Return the moments of the scores on the first `n_components` components of `pca`."""
        within = self.within_pca
        covariance_root = (within.vectors * within.sdev).T * within.scale / pca.scale
        projected_root = covariance_root @ pca.vectors[:, :n_components]
        is_constant = np.linalg.norm(projected_root, axis=0) <= ROUNDING_ERROR * pca.sdev[:n_components]
        projected_root[:, is_constant] = 0
        return ClassMoments(
            self.sizes,
            pca.compute_scores(self.means, n_components),
            fit_pca_arrays(make_rows_with_covariance(projected_root)),
        )


def estimate_class_moments(x: np.ndarray, codes: np.ndarray) -> tuple[ClassMoments, float]:
    """Return the class moments and the Ledoit-Wolf shrinkage. To avoid a copy, `x` is overwritten."""
    sizes, means = compute_class_means(x, codes)
    for block in iter_row_blocks(len(x)):
        x[block] -= (means.T @ (codes[block] == np.arange(len(sizes))[:, None])).T
    is_constant = np.einsum("ij,ij->j", x, x) <= len(x) * ROUNDING_ERROR**2 * (means**2).max(axis=0)
    x[:, is_constant] = 0
    within_pca = fit_pca_arrays(x)
    return ClassMoments(sizes, means, within_pca), _estimate_ledoit_wolf_shrinkage(x, within_pca)


@dataclass(frozen=True)
class LDA:
    """A fitted linear discriminant classifier.

    Attributes
    ----------
    discriminant : LinearDiscriminant
        The coefficients, on the original variables.
    variables : Index
        The columns that it was fitted to.
    classes : Index
        The classes, sorted.
    """

    discriminant: LinearDiscriminant
    variables: pd.Index
    classes: pd.Index

    def __repr__(self) -> str:
        return (
            f"<LDA: {len(self.classes)} classes, {len(self.variables)} variables,"
            f" shrinkage {self.discriminant.shrinkage:.3g}>"
        )

    def predict_proba(self, frame: pd.DataFrame | np.ndarray) -> pd.DataFrame:
        """Compute the posterior probability of each class.

        Parameters
        ----------
        frame : DataFrame or ndarray
            Observations by variables. A frame's columns are matched by name.

        Returns
        -------
        DataFrame
            Observations by classes.
        """
        frame = as_frame(frame, self.variables)
        scores = self.discriminant.decision_function(to_float_array(frame, self.variables))
        return pd.DataFrame(softmax(scores, axis=1), frame.index, self.classes)

    def predict(self, frame: pd.DataFrame | np.ndarray) -> pd.Series:
        """Predict the class of highest posterior probability.

        Parameters
        ----------
        frame : DataFrame or ndarray
            Observations by variables. A frame's columns are matched by name.

        Returns
        -------
        Series
        """
        return self.predict_proba(frame).idxmax(axis=1)


def fit_lda(frame: pd.DataFrame | np.ndarray, classes: ArrayLike, *, shrink: bool = False) -> LDA:
    """Fit linear discriminant analysis, with the class proportions as priors.

    Parameters
    ----------
    frame : DataFrame or ndarray
        Observations by variables.
    classes : array-like
        Each row's class.
    shrink : bool, default False
        Whether to shrink the within-class correlation matrix towards the identity (Ledoit and Wolf 2004).

    Returns
    -------
    LDA
    """
    check_flag("shrink", shrink)
    frame = as_frame(frame)
    codes, levels = encode_classes(as_series(classes, frame.index), frame)
    if len(levels) < 2:
        raise InputError(f"`classes` has {len(levels)} distinct value, but LDA needs at least 2.")
    moments, shrinkage = estimate_class_moments(to_float_array(frame).copy("F"), codes)
    return LDA(moments.fit_discriminant(shrinkage if shrink else 0.0), frame.columns, levels)


def fit_pca_lda(
    frame: pd.DataFrame | np.ndarray, classes: ArrayLike, pca: PCAResult, n_components: int
) -> LDA:
    """Fit LDA to the leading component scores, and express it in the original variables.

    Parameters
    ----------
    frame : DataFrame or ndarray
        Observations by variables.
    classes : array-like
        Each row's class.
    pca : PCAResult
        The PCA of `frame`.
    n_components : int
        The number of leading components to use.

    Returns
    -------
    LDA
    """
    check_range("n_components", n_components, 1, pca.rank, "that is the rank of the table")
    variables = pca.coefficients.index
    score_lda = fit_lda(pca.scores(as_frame(frame, variables), n_components), classes)
    projection = pca.coefficients.iloc[:, :n_components].div(pca.scale, axis=0).to_numpy()
    discriminant = score_lda.discriminant._replace(
        mean=pca.mean.to_numpy(), weights=projection @ score_lda.discriminant.weights
    )
    return LDA(discriminant, variables, score_lda.classes)
