"""Principal component analysis, with the conventions of R's `prcomp`."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis_lib.errors import InputError, ParameterValueError
from analysis_lib.methods.frames import (
    as_frame,
    check_flag,
    check_integer,
    check_range,
    check_table_size,
    to_float_array,
)

EPS = float(np.finfo(float).eps)
MAX_CONDITION_NUMBER = 1e6
"""An eigenvalue of a cross-product matrix has a relative error near EPS × (largest eigenvalue / itself).

Up to this ratio it keeps ten digits. Beyond it, the data matrix is factorised instead.
"""
BLOCK_ROW_COUNT = 8192
BLOCK_CELL_COUNT = 100_000


class PCAArrays(NamedTuple):
    """An unlabelled PCA, for inner loops. `vectors` is variables by components, with arbitrary signs."""

    mean: np.ndarray
    scale: np.ndarray
    sdev: np.ndarray
    vectors: np.ndarray

    def compute_scores(self, x: np.ndarray, n_components: int | None = None) -> np.ndarray:
        """Project the rows of `x` onto the first `n_components` components."""
        weights = self.vectors[:, :n_components] / self.scale[:, None]
        scores = np.empty_like(x, dtype=float, shape=(len(x), weights.shape[1]))
        for block in iter_row_blocks(len(x)):
            np.matmul(x[block] - self.mean, weights, out=scores[block])
        return scores

    def compute_regression_slopes(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Regress `y` on each component's scores. `x` must be the training rows."""
        products = compute_response_products(x, self.mean, y - y.mean())
        return products / self.scale @ self.vectors / (len(x) - 1) / self.sdev**2


def iter_row_blocks(row_count: int) -> Iterator[slice]:
    """Yield slices of rows that fit in the CPU cache, so that no step copies a whole table."""
    return (slice(start, start + BLOCK_ROW_COUNT) for start in range(0, row_count, BLOCK_ROW_COUNT))


def iter_column_blocks(row_count: int, column_count: int) -> Iterator[slice]:
    """Yield slices of about `BLOCK_CELL_COUNT` values: one long column, or many short ones."""
    step = max(1, BLOCK_CELL_COUNT // row_count)
    return (slice(start, start + step) for start in range(0, column_count, step))


def compute_cross_product(x: np.ndarray, shift: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the column sums and the cross-product matrix of `x - shift`."""
    column_sums = np.zeros(len(shift))
    cross_product = np.zeros((len(shift), len(shift)))
    for block in iter_row_blocks(len(x)):
        shifted = x[block] - shift
        column_sums += np.ones(len(shifted)) @ shifted
        cross_product += shifted.T @ shifted
    return column_sums, cross_product


def compute_response_products(x: np.ndarray, shift: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the inner product of `y` with each column of `x - shift`."""
    return np.asarray(sum(y[block] @ (x[block] - shift) for block in iter_row_blocks(len(x))))


def compute_triangular_factor(x: np.ndarray) -> np.ndarray:
    """Return R with RᵀR = XᵀX, by blockwise QR, which does not square the condition number."""
    step = max(BLOCK_ROW_COUNT, 4 * x.shape[1])
    factors = [np.linalg.qr(x[start : start + step], mode="r") for start in range(0, len(x), step)]
    return np.asarray(factors[0] if len(factors) == 1 else np.linalg.qr(np.vstack(factors), mode="r"))


def make_rows_with_covariance(covariance_root: np.ndarray) -> np.ndarray:
    """Return a small centred table whose sample covariance matrix is RᵀR, for R = `covariance_root`."""
    return np.vstack([covariance_root, -covariance_root]) * np.sqrt(len(covariance_root) - 0.5)


def fit_pca_arrays(x: np.ndarray, scale: bool = True) -> PCAArrays:
    """Fit the components of `x` up to its numerical rank. Constant columns get zero coefficients."""
    row_count, column_count = x.shape
    is_tall = row_count > column_count
    # Shifting by an approximate mean, then correcting it, leaves a constant column exactly zero variance.
    subsample = x[:: 1 + row_count // 500]
    shift = np.ones(len(subsample)) @ subsample / len(subsample)
    if is_tall:
        column_sums, cross_product = compute_cross_product(x, shift)
        cross_product -= np.outer(column_sums, column_sums) / row_count
        squares = np.maximum(np.diag(cross_product), 0)
    else:
        centred = x - shift
        column_sums = np.ones(row_count) @ centred
        centred -= column_sums / row_count
        squares = np.einsum("ij,ij->j", centred, centred)
    mean = shift + column_sums / row_count
    deviations = np.sqrt(squares / (row_count - 1))
    varies = deviations > 2 * EPS * np.abs(mean)
    deviations = np.where(varies, deviations, 1.0)
    divisors = deviations if scale else np.ones(column_count)

    if is_tall and varies.all():
        variances, vectors = np.linalg.eigh(cross_product / (row_count - 1) / np.outer(divisors, divisors))
        if variances[0] * MAX_CONDITION_NUMBER > variances[-1]:
            return PCAArrays(mean, divisors, np.sqrt(variances[::-1]), vectors[:, ::-1])
    if is_tall:
        centred = x - shift
        centred -= column_sums / row_count
    centred[:, ~varies] = 0
    if 1 < row_count <= column_count:
        # ZZᵀ is smaller than ZᵀZ and has the same non-zero eigenvalues.
        z = centred / (divisors * np.sqrt(row_count - 1))
        variances, left_vectors = np.linalg.eigh(z @ z.T)
        rank = min(int((variances * MAX_CONDITION_NUMBER > variances[-1]).sum()), row_count - 1)
        # Centring makes one eigenvalue zero, as does each repeated row of a bootstrap sample.
        residuals = left_vectors[:, :-rank].T @ z * (divisors / deviations)
        tolerance = EPS * column_count * np.sqrt(varies.sum() / row_count)
        if rank == row_count - 1 or np.linalg.norm(residuals) < tolerance:
            sdev = np.sqrt(variances[::-1][:rank])
            return PCAArrays(mean, divisors, sdev, z.T @ (left_vectors[:, ::-1][:, :rank] / sdev))

    # The rank comes from standardised columns, so that a small unit is not mistaken for rounding error.
    factor = (compute_triangular_factor(centred) if is_tall else centred) / np.sqrt(row_count - 1)
    _, sdev, right_vectors = np.linalg.svd(factor / deviations, full_matrices=False)
    tolerance = EPS * (max(x.shape) * sdev[0] + np.abs(right_vectors) @ np.abs(varies * mean / deviations))
    rank = min(int((sdev > tolerance).sum()), row_count - 1)
    if not scale:
        # With columns in order of decreasing variance, the SVD keeps its relative accuracy on mixed units.
        order = np.argsort(-deviations * varies)
        _, sdev, right_vectors = np.linalg.svd(np.linalg.qr(factor[:, order], mode="r"), full_matrices=False)
        right_vectors = right_vectors[:, np.argsort(order)]
    return PCAArrays(mean, divisors, sdev[:rank], right_vectors[:rank].T * varies[:, None])


def argsort_names(names: pd.Index) -> np.ndarray:
    """Return the indices that sort `names` as strings."""
    return np.argsort([str(name) for name in names.tolist()])


def normalise_signs(vectors: np.ndarray, names: pd.Index) -> np.ndarray:
    """Flip each column so that its largest absolute value is positive. The first of `names` breaks a tie."""
    magnitudes = np.abs(vectors)
    is_largest = magnitudes >= magnitudes.max(axis=0) * (1 - 1e-8)
    has_ties = is_largest.sum() > vectors.shape[1]
    order = argsort_names(names) if has_ties else np.arange(len(names))
    largest_indices = order[is_largest[order].argmax(axis=0)]
    return vectors * np.sign(vectors[largest_indices, np.arange(vectors.shape[1])])


def compute_correlation_loadings(vectors: np.ndarray, sdev: np.ndarray) -> np.ndarray:
    """Convert all the eigenvectors to variable-component correlations. A constant variable's are zero."""
    covariances = vectors * sdev
    deviations = np.sqrt(np.einsum("ij,ij->i", covariances, covariances))[:, None]
    covariances /= np.where(deviations > 0, deviations, 1.0)
    return covariances


def count_components_for_variance(sdev: np.ndarray, proportion: float) -> int:
    """Return the fewest components that explain `proportion` of the variance. 1 keeps them all."""
    if proportion >= 1:
        return len(sdev)
    cumulative_proportions = np.cumsum(sdev**2) / (sdev**2).sum()
    return min(len(sdev), int((cumulative_proportions < proportion).sum()) + 1)


def make_component_names(n_components: int) -> pd.Index:
    """Return the labels PC1, PC2, ..."""
    return pd.Index([f"PC{number}" for number in range(1, n_components + 1)])


def check_component_pair(pair: tuple[int, int], rank: int) -> None:
    """Raise InputError unless `pair` holds two different component numbers from 1 to `rank`."""
    if np.shape(pair) != (2,) or pair[0] == pair[1]:
        raise ParameterValueError(f"pair is {pair!r}, but must be two different components, such as 1,3.")
    for number in pair:
        check_range("A component of pair", number, 1, rank, "that is the rank of the table")


def format_proportions(proportions: pd.Series) -> str:
    """Format the first components' proportions of variance for a repr, as "PC1 62.8%, PC2 23.1%, ..."."""
    items = [f"{name} {proportion:.1%}" for name, proportion in proportions.iloc[:5].items()]
    return ", ".join(items if len(proportions) <= 5 else [*items, "..."])


@dataclass(frozen=True)
class PCAResult:
    """A fitted PCA, as returned by `fit_pca`.

    Attributes
    ----------
    mean : Series
        The mean of each variable.
    scale : Series
        The divisor of each variable: its standard deviation, or 1 if unscaled or constant.
    sdev : Series
        The standard deviation of each component, largest first.
    coefficients : DataFrame
        The unit eigenvectors, variables by components. Each one's largest coefficient is positive.
    """

    mean: pd.Series
    scale: pd.Series
    sdev: pd.Series
    coefficients: pd.DataFrame

    def __repr__(self) -> str:
        return (
            f"<PCAResult: {len(self.mean):,} variables, rank {self.rank:,};"
            f" variance explained: {format_proportions(self.shares)}>"
        )

    @property
    def rank(self) -> int:
        """The number of components with non-zero variance."""
        return len(self.sdev)

    @property
    def variances(self) -> pd.Series:
        """The eigenvalues."""
        return self.sdev**2

    @property
    def shares(self) -> pd.Series:
        """Each component's proportion of variance explained."""
        return self.variances / self.variances.sum()

    @property
    def loadings(self) -> pd.DataFrame:
        """Correlations of variables with components: coefficient × component SD / variable SD."""
        values = compute_correlation_loadings(self.coefficients.to_numpy(), self.sdev.to_numpy())
        return pd.DataFrame(values, self.coefficients.index, self.coefficients.columns)

    @property
    def arrays(self) -> PCAArrays:
        """The fit without its labels."""
        return PCAArrays(
            self.mean.to_numpy(), self.scale.to_numpy(), self.sdev.to_numpy(), self.coefficients.to_numpy()
        )

    def summary(self) -> pd.DataFrame:
        """Tabulate the importance of the components, as R's `summary` does.

        Returns
        -------
        DataFrame
            Each component's standard deviation, variance, proportion of variance and cumulative proportion.
        """
        columns = {
            "Standard deviation": self.sdev,
            "Variance": self.variances,
            "Proportion of variance explained": self.shares,
            "Cumulative proportion": self.shares.cumsum(),
        }
        return pd.DataFrame(columns).rename_axis("Component")

    def share(self, n_components: int) -> float:
        """Return the cumulative proportion of variance explained.

        Parameters
        ----------
        n_components : int
            The number of leading components. Any number from `rank` upwards gives 1.

        Returns
        -------
        float
        """
        check_integer("n_components", n_components)
        return float(self.shares.iloc[:n_components].sum())

    def count_above(self, threshold: float) -> int:
        """Count the components whose standard deviation exceeds a threshold.

        Parameters
        ----------
        threshold : float
            A standard deviation. On standardised variables, 1 is Kaiser's rule.

        Returns
        -------
        int
        """
        if not (isinstance(threshold, Real) and threshold >= 0):
            raise ParameterValueError(f"threshold is {threshold!r}, but must be a number of at least 0.")
        return int((self.sdev > threshold).sum())

    def count_components_for_variance(self, proportion: float) -> int:
        """Count the fewest components that explain a proportion of the variance.

        Parameters
        ----------
        proportion : float
            From 0 to 1. 1 keeps every component.

        Returns
        -------
        int
        """
        if not (isinstance(proportion, Real) and 0 <= proportion <= 1):
            raise ParameterValueError(f"proportion is {proportion!r}, but must be from 0 to 1.")
        return count_components_for_variance(self.sdev.to_numpy(), proportion)

    def scores(self, frame: pd.DataFrame | np.ndarray, n_components: int | None = None) -> pd.DataFrame:
        """Project rows onto the leading components.

        Parameters
        ----------
        frame : DataFrame or ndarray
            Any rows. A DataFrame's columns are matched by name, and an array's by position.
        n_components : int, optional
            From 0 to `rank`. By default `rank`.

        Returns
        -------
        DataFrame
            Rows by components.
        """
        if n_components is not None:
            check_range("components", n_components, 0, self.rank, "that is the rank of the table")
        frame = as_frame(frame, self.mean.index)
        scores = self.arrays.compute_scores(to_float_array(frame, self.mean.index), n_components)
        return pd.DataFrame(scores, index=frame.index, columns=self.sdev.index[:n_components], copy=False)

    def reconstruct(self, scores: pd.DataFrame | np.ndarray) -> pd.DataFrame:
        """Map scores back to the original variables and units.

        Parameters
        ----------
        scores : DataFrame or ndarray
            Rows by components. A DataFrame names any components; an array holds the leading ones.

        Returns
        -------
        DataFrame
            Rows by variables.
        """
        if not isinstance(scores, pd.DataFrame):
            scores = as_frame(scores)
            scores.columns = make_component_names(scores.shape[1])
        unknown_names = scores.columns.difference(self.sdev.index, sort=False)
        if len(unknown_names):
            raise InputError(
                f"scores has the column '{unknown_names[0]}', but the components are PC1 to PC{self.rank}."
            )
        return scores @ self.coefficients[scores.columns].T * self.scale + self.mean


def fit_pca(frame: pd.DataFrame | np.ndarray, *, scale: bool = True) -> PCAResult:
    """Fit a principal component analysis. Variances use the divisor n - 1.

    Parameters
    ----------
    frame : DataFrame or ndarray of shape (rows, variables)
        Finite numbers. An array's columns are named x0, x1, ...
    scale : bool
        Whether to decompose the correlation matrix, or else the covariance matrix.

    Returns
    -------
    PCAResult
        Every component up to the numerical rank of the table.
    """
    frame = as_frame(frame)
    check_table_size(frame)
    check_flag("scale", scale)
    return make_pca_result(fit_pca_arrays(to_float_array(frame), scale), frame.columns)


def make_pca_result(arrays: PCAArrays, variables: pd.Index) -> PCAResult:
    """Label `arrays` with the names `variables`, and normalise the signs of the components."""
    if not len(arrays.sdev):
        raise InputError("Every column is constant, so there are no components.")
    names = make_component_names(len(arrays.sdev))
    return PCAResult(
        mean=pd.Series(arrays.mean, index=variables),
        scale=pd.Series(arrays.scale, index=variables),
        sdev=pd.Series(arrays.sdev, index=names),
        coefficients=pd.DataFrame(normalise_signs(arrays.vectors, variables), variables, names, copy=False),
    )
