"""Imputation of missing values by regularised iterative PCA.

The method is that of Josse and Husson, "Handling missing values in exploratory multivariate data
analysis methods", Journal de la Société Française de Statistique 153(2), 79–99,
and of R's `missMDA::imputePCA`.
"""

from dataclasses import dataclass
from numbers import Real

import numpy as np
import scipy

from analysis_lib.errors import InputError, ParameterValueError
from analysis_lib.methods.frames import as_frame, check_integer

MAX_ITERATIONS = 1000
BLOCK_CELL_COUNT = 2**16
"""Rows are reconstructed in blocks that fit in the CPU cache."""
CANDIDATE_COMPONENT_COUNTS = (0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20)
MAX_SAMPLE_CELLS = 50_000
MAX_SAMPLE_COLUMNS = 250
FOLD_COUNT = 10
MIN_HELD_OUT_CELLS = 2000


@dataclass(frozen=True)
class Imputation:
    """A completed table.

    Attributes
    ----------
    values : ndarray
        The table with its missing values imputed.
    n_components : int
        The number of components used. 0 means the column means.
    """

    values: np.ndarray
    n_components: int

    def __repr__(self) -> str:
        row_count, column_count = self.values.shape
        return f"<Imputation: {row_count:,} rows, {column_count:,} variables, {self.n_components} components>"


@dataclass(frozen=True)
class ImputationModel:
    """The low-rank model with which `impute_new_rows` imputes.

    Attributes
    ----------
    mean, scale : ndarray of shape (variables,)
        The completed training table's means and standard deviations. A constant column's scale is 1.
    vectors : ndarray of shape (variables, components)
        The leading eigenvectors of its correlation matrix.
    shrinkage : ndarray of shape (components,)
        Each component's factor 1 − σ²/λ.
    """

    mean: np.ndarray
    scale: np.ndarray
    vectors: np.ndarray
    shrinkage: np.ndarray

    def __repr__(self) -> str:
        return f"<ImputationModel: {len(self.mean):,} variables, {self.n_components} components>"

    @property
    def n_components(self) -> int:
        """The rank of the model. 0 means the column means."""
        return len(self.shrinkage)


def _to_array_with_missing(x: np.ndarray) -> np.ndarray:
    """Return a table as a 2-D float array, in which NaN marks a missing value."""
    frame = as_frame(x)
    try:
        return frame.to_numpy(dtype=float)
    except TypeError, ValueError:
        raise InputError("The table to impute must hold only numbers, with NaN for missing values.") from None


def _check_options(n_components: int | None, tolerance: float) -> None:
    if n_components is not None:
        check_integer("n_components", n_components)
    if not (isinstance(tolerance, Real) and tolerance > 0):
        raise ParameterValueError(f"tolerance is {tolerance!r}, but must be a positive number.")


def _compute_column_limits(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's minimum and maximum, or raise InputError if one is not finite."""
    low = np.fmin.reduce(x, initial=np.inf)
    high = np.fmax.reduce(x, initial=-np.inf)
    is_finite = np.isfinite(low) & np.isfinite(high)
    if not is_finite.all():
        raise InputError(
            f"Missing values cannot be imputed: column {is_finite.argmin() + 1} is empty or has an infinity."
        )
    return low, high


def _resolve_component_count(x: np.ndarray, varies: np.ndarray, n_components: int | None) -> int:
    """Return `n_components`, or the count that cross-validation selects, capped by the shape of `x`."""
    if n_components is None:
        n_components = _select_component_count(x if varies.all() else x[:, varies])
    return min(n_components, _compute_max_components(len(x), int(varies.sum())))


def impute_missing_values(
    x: np.ndarray, n_components: int | None = None, *, tolerance: float = 1e-4
) -> Imputation:
    """Estimate each NaN in a table from the rest of its row.

    Missing values start at their column's mean. Each iteration standardises the table to Z, with singular
    vectors u, v and singular values d, and replaces them by their entries in

        Σₖ (1 − σ²/λₖ) dₖ uₖ vₖᵀ,    k = 1 … S,    λₖ = dₖ²/n,

    where σ² estimates the noise variance. If `MAX_ITERATIONS` are not enough, S is halved and it restarts.

    Parameters
    ----------
    x : ndarray of shape (n, p)
        The table. It is not modified.
    n_components : int, optional
        S, capped at min(n − 2, p − 1), counting only non-constant columns. By default cross-validation
        selects it.
    tolerance : float
        Iteration stops when the imputed values change by less, in standard deviations (root mean square).

    Returns
    -------
    Imputation
        Observed values are unchanged. A complete table reports 0 components.
    """
    x = _to_array_with_missing(x)
    _check_options(n_components, tolerance)
    missing_mask = np.isnan(x)
    if not missing_mask.any():
        return Imputation(x.copy(), 0)
    low, high = _compute_column_limits(x)
    varies = low < high
    n_components = _resolve_component_count(x, varies, n_components)

    # Working in units of each column's range prevents overflow and underflow in the squares.
    z = x.compress(varies, axis=1)
    z -= low[varies]
    z /= (high - low)[varies]
    varying_missing_mask = missing_mask.compress(varies, axis=1)
    means = _centre_in_place(z, varying_missing_mask)
    while not _impute_until_converged(z, np.flatnonzero(varying_missing_mask), n_components, tolerance):
        np.putmask(z, varying_missing_mask, 0)
        n_components //= 2
    z += means
    z *= (high - low)[varies]
    z += low[varies]

    completed = z
    if not varies.all():
        completed = np.tile(low, (len(x), 1))
        completed[:, varies] = z
    np.putmask(completed, ~missing_mask, x)
    return Imputation(completed, n_components)


def fit_imputation(
    x: np.ndarray, n_components: int | None = None, *, tolerance: float = 1e-4
) -> ImputationModel:
    """Fit the model of `impute_missing_values`, for use on new rows.

    Parameters
    ----------
    x : ndarray of shape (rows, variables)
        The training table, with or without NaN.
    n_components, tolerance
        As for `impute_missing_values`.

    Returns
    -------
    ImputationModel
    """
    x = _to_array_with_missing(x)
    _check_options(n_components, tolerance)
    low, high = _compute_column_limits(x)
    varies = low < high
    n_components = _resolve_component_count(x, varies, n_components)
    if np.isnan(x).any():
        imputation = impute_missing_values(x, n_components, tolerance=tolerance)
        x = imputation.values
        n_components = imputation.n_components

    ranges = np.where(varies, high - low, 1)
    z = (x - low) / ranges
    means = z.mean(axis=0)
    deviations = np.where(varies, z.std(axis=0), 1)
    vectors = np.zeros((x.shape[1], n_components))
    shrinkage = np.empty(0)
    if n_components:
        z = ((z - means) / deviations)[:, varies]
        is_tall = len(z) >= z.shape[1]
        gram = (z.T @ z if is_tall else z @ z.T) / len(z)
        eigenvectors, shrinkage = _compute_eigenvectors_and_shrinkage(gram, n_components, *z.shape)
        if not is_tall:
            eigenvectors = z.T @ eigenvectors
            eigenvectors /= np.maximum(np.linalg.norm(eigenvectors, axis=0), 1e-300)
        vectors[varies] = eigenvectors
    return ImputationModel(low + means * ranges, deviations * ranges, vectors, shrinkage)


def impute_new_rows(model: ImputationModel, new_rows: np.ndarray) -> np.ndarray:
    """Impute each row from its own observed values, independently of the other rows.

    With the model fixed, the fixed point of the iteration is a ridge regression of the row's observed values
    on the components. So the training rows get the values of `impute_missing_values`, to its tolerance.

    Parameters
    ----------
    model : ImputationModel
        From `fit_imputation`.
    new_rows : ndarray of shape (rows, variables)
        The training table's columns in the same order, with NaN for missing values.

    Returns
    -------
    ndarray
        A completed copy. A row with no observed values gets the means.
    """
    completed = _to_array_with_missing(new_rows).copy()
    if completed.shape[1] != len(model.mean):
        raise InputError(f"new_rows has {completed.shape[1]} columns, but the model has {len(model.mean)}.")
    if np.isinf(completed).any():
        raise InputError(
            f"Column {np.isinf(completed).any(axis=0).argmax() + 1} of new_rows has an infinity."
        )
    loadings = model.vectors * np.sqrt(model.shrinkage)
    penalty = np.diag(np.maximum(1 - model.shrinkage, 1e-12))
    incomplete_indices = np.flatnonzero(np.isnan(completed).any(axis=1))
    block_size = max(1, BLOCK_CELL_COUNT // max(loadings.size, 1))
    for start in range(0, len(incomplete_indices), block_size):
        indices = incomplete_indices[start : start + block_size]
        rows = completed[indices]
        missing_mask = np.isnan(rows)
        z = np.where(missing_mask, 0, (rows - model.mean) / model.scale)
        observed_loadings = loadings.T * ~missing_mask[:, None]
        scores = np.linalg.solve(observed_loadings @ loadings + penalty, observed_loadings @ z[..., None])
        fitted = model.mean + model.scale * (loadings @ scores)[..., 0]
        completed[indices] = np.where(missing_mask, fitted, rows)
    return completed


def _compute_max_components(row_count: int, column_count: int) -> int:
    """Return the largest rank that leaves one dimension from which to estimate the noise."""
    return max(0, min(row_count - 2, column_count - 1))


def _centre_in_place(z: np.ndarray, missing_mask: np.ndarray) -> np.ndarray:
    """Subtract the means of the observed values, set the missing values to 0, and return the means."""
    np.putmask(z, missing_mask, 0)
    means = z.sum(axis=0) / np.maximum(len(z) - missing_mask.sum(axis=0), 1)
    z -= means
    np.putmask(z, missing_mask, 0)
    return means


def _impute_until_converged(
    z: np.ndarray, missing_indices: np.ndarray, n_components: int, tolerance: float
) -> bool:
    """Impute `z` in place, and return whether that converged. `missing_indices` are sorted flat indices."""
    if n_components == 0 or len(missing_indices) == 0:
        return True
    row_count, column_count = z.shape
    block_size = max(1, BLOCK_CELL_COUNT // column_count)
    starts = range(0, row_count, block_size)
    boundaries = np.searchsorted(missing_indices, np.array(starts[1:]) * column_count)
    indices_by_block = np.split(missing_indices % (block_size * column_count), boundaries)
    for _ in range(MAX_ITERATIONS):
        scores, loadings, deviations = _fit_regularised_pca(z, n_components)
        squared_change = 0.0
        for start, indices in zip(starts, indices_by_block, strict=True):
            block = z[start : start + block_size].reshape(-1)
            fitted = (scores[start : start + block_size] @ loadings).take(indices)
            change = (fitted - block.take(indices)) / deviations.take(indices % column_count)
            squared_change += change @ change
            block[indices] = fitted
        if squared_change <= tolerance**2 * len(missing_indices):
            return True
    return False


def _fit_regularised_pca(z: np.ndarray, n_components: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return two factors whose product is the regularised fit to `z`, and the columns' standard deviations.

    The eigenvectors come from the smaller of ZᵀZ and ZZᵀ, which is much faster than an SVD.
    """
    row_count, column_count = z.shape
    mean = np.ones(row_count) @ z / row_count
    if row_count >= column_count:
        gram = z.T @ z / row_count
        gram -= np.outer(mean, mean)
        deviations = np.sqrt(gram.diagonal())
        gram /= np.outer(deviations, deviations)
        vectors, shrinkage = _compute_eigenvectors_and_shrinkage(gram, n_components, *z.shape)
        weights = vectors / deviations[:, None]
        scores = z @ weights
        loadings = shrinkage[:, None] * vectors.T * deviations
        intercept = mean - mean @ weights @ loadings
    else:
        standardised = z - mean
        deviations = np.sqrt(np.einsum("ij,ij->j", standardised, standardised) / row_count)
        standardised /= deviations
        gram = standardised @ standardised.T / row_count
        scores, shrinkage = _compute_eigenvectors_and_shrinkage(gram, n_components, *z.shape)
        loadings = shrinkage[:, None] * (scores.T @ standardised) * deviations
        intercept = mean
    return np.column_stack([scores, np.ones(row_count)]), np.vstack([loadings, intercept]), deviations


def _compute_eigenvectors_and_shrinkage(
    gram: np.ndarray, n_components: int, row_count: int, column_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the S = `n_components` leading eigenvectors, in ascending order, and their factors 1 − σ²/λₖ.

    The noise variance is the residual variance per degree of freedom, and at most the next eigenvalue:

        σ² = n p / min(n − 1, p) × (λₛ₊₁ + λₛ₊₂ + …) / ((n − 1 − S)(p − S)).
    """
    last_index = len(gram) - 1
    eigenvalues, vectors = scipy.linalg.eigh(gram, subset_by_index=(last_index - n_components, last_index))
    leading = np.maximum(eigenvalues[1:], 1e-12)
    degrees_of_freedom = (row_count - 1 - n_components) * (column_count - n_components)
    residual_variance = (column_count - leading.sum()) / degrees_of_freedom
    noise_variance = row_count * column_count / min(row_count - 1, column_count) * residual_variance
    noise_variance = max(1e-12, min(noise_variance, eigenvalues[0]))
    return vectors[:, 1:], 1 - noise_variance / leading


def _select_component_count(x: np.ndarray) -> int:
    """Select the rank by cross-validation over the cells of a sample of `x`.

    Each fold holds out a tenth of the cells, and a small table uses more folds. A higher rank is accepted
    only if it lowers the squared error by over two standard errors. Three rejections in a row end the search.
    """
    if _compute_max_components(*x.shape) == 0:
        return 0
    sample = _sample_rows_and_columns(x)
    cell_folds = np.random.default_rng(0).permutation(sample.size).reshape(sample.shape) % FOLD_COUNT
    observed_mask = ~np.isnan(sample)
    n_folds = min(FOLD_COUNT, 1 + FOLD_COUNT * MIN_HELD_OUT_CELLS // int(observed_mask.sum()))
    folds = [_ValidationFold(sample, observed_mask & (cell_folds == index)) for index in range(n_folds)]

    best_count = 0
    best_errors = np.concatenate([fold.compute_squared_errors(0) for fold in folds])
    rejection_count = 0
    for count in CANDIDATE_COMPONENT_COUNTS[1:]:
        if rejection_count == 3 or len(best_errors) < 2 or count > _compute_max_components(*sample.shape):
            break
        errors = np.concatenate([fold.compute_squared_errors(count) for fold in folds])
        reductions = best_errors - errors
        if reductions.mean() > 2 * reductions.std(ddof=1) / np.sqrt(len(reductions)) + 1e-6:
            best_count = count
            best_errors = errors
            rejection_count = 0
        else:
            rejection_count += 1
    return best_count


class _ValidationFold:
    """A standardised table with some cells held out. Like the final fit, each fit starts from the means."""

    def __init__(self, x: np.ndarray, test_mask: np.ndarray) -> None:
        train_values = np.where(test_mask, np.nan, x)
        varies = np.fmin.reduce(train_values) < np.fmax.reduce(train_values)
        x = x.compress(varies, axis=1)
        test_mask = test_mask.compress(varies, axis=1)
        x = (x - np.fmin.reduce(x)) / (np.fmax.reduce(x) - np.fmin.reduce(x))
        standardised = x / np.nanstd(x, axis=0)
        missing_mask = np.isnan(x) | test_mask
        self.missing_indices = np.flatnonzero(missing_mask)
        self.test_indices = np.flatnonzero(test_mask)
        self.z = standardised.copy()
        means = _centre_in_place(self.z, missing_mask)
        self.test_values = (standardised - means).take(self.test_indices)

    def compute_squared_errors(self, n_components: int) -> np.ndarray:
        """Return each held-out cell's squared error. A loose tolerance is enough to compare ranks."""
        z = self.z.copy()
        n_components = min(n_components, _compute_max_components(*z.shape))
        _impute_until_converged(z, self.missing_indices, n_components, tolerance=5e-3)
        return (z.take(self.test_indices) - self.test_values) ** 2


def _sample_rows_and_columns(x: np.ndarray) -> np.ndarray:
    """Sample rows and columns by a hash of their contents, so that their order in `x` has no effect.

    Integer sums are exact in any order. Rows and columns are hashed alternately, each weighted by the
    other's hashes, which distinguishes rows that hold the same values in different columns.
    """
    cell_hashes = _hash_in_place(np.where(np.isnan(x), np.inf, x).view(np.uint64))
    column_hashes = np.ones(x.shape[1], dtype=np.uint64)
    for _ in range(3):
        row_hashes = _hash_in_place(np.einsum("ij,j->i", cell_hashes, column_hashes))
        column_hashes = _hash_in_place(np.einsum("ij,i->j", cell_hashes, row_hashes))
    columns = np.argsort(column_hashes)[:MAX_SAMPLE_COLUMNS]
    # Equal rows sort together, so a prefix of the order would not be a random sample.
    sample_size = min(len(x), MAX_SAMPLE_CELLS // len(columns))
    rows = np.random.default_rng(0).choice(np.argsort(row_hashes), sample_size, replace=False)
    return x[np.ix_(rows, columns)]


def _hash_in_place(bits: np.ndarray) -> np.ndarray:
    """Mix each 64-bit integer in place, so that close inputs give unrelated outputs."""
    for _ in range(2):
        bits ^= bits >> np.uint64(32)
        bits *= np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ divided by the golden ratio
    return bits
