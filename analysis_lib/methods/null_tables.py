"""Tables of unrelated variables that preserve an observed table's marginal distributions, its clusters
and any fixed row sum.

Tables are stored as variables by rows, in single precision, which is ample for a null distribution.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import scipy

from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.dependence.structure import MAX_FULLY_PERMUTED_ROWS
from analysis_lib.methods.frames import to_float_array
from analysis_lib.methods.pca import argsort_names, iter_column_blocks
from analysis_lib.threads import MIN_THREADED_ROWS, map_in_threads

PERMUTE_INTERVAL = 25
MIN_SHIFTED_LENGTH = 400
BATCH_CELL_COUNT = 100_000
FIXED_SUM_TOLERANCE = 0.01
"""A row sum is fixed if its variance is under this fraction of what unrelated variables would give."""


def sort_and_standardise_columns(
    frame: pd.DataFrame, dependence: Dependence
) -> tuple[np.ndarray, np.ndarray]:
    """Return the standardised variables in canonical order, and their standard deviations.

    Variables are sorted by name, and rows by cluster. A constant variable becomes zeros.
    """
    x = to_float_array(frame)
    row_order = dependence.row_order
    if not dependence.is_independent:
        row_order = row_order[np.argsort(dependence.clusters.to_numpy()[row_order], kind="stable")]
    columns = np.empty(x.shape[::-1], dtype=np.float32)
    column_order = argsort_names(frame.columns)

    def standardise_block(block: slice) -> np.ndarray:
        centred = x.T[column_order[block]]
        centred -= centred.mean(axis=1, keepdims=True)
        deviations = centred.std(axis=1, ddof=1)
        centred /= np.where(deviations > 0, deviations, 1)[:, None]
        columns[block] = centred.astype(np.float32).take(row_order, axis=1)
        return deviations

    blocks = iter_column_blocks(*x.shape)
    deviations = map_in_threads(standardise_block, blocks, use_threads=len(x) > MIN_THREADED_ROWS)
    return columns, np.concatenate(list(deviations))


def compute_deviations(tables: np.ndarray) -> np.ndarray:
    """Return the standard deviation of each centred variable of `tables`, as a column with no zeros."""
    variances = np.einsum("...i,...i->...", tables, tables) / (tables.shape[-1] - 1)
    return np.sqrt(np.maximum(variances, 1e-30))[..., None]


def scale_to_unit_variance(tables: np.ndarray) -> np.ndarray:
    """Scale each centred variable of `tables` to unit variance, in place."""
    tables /= compute_deviations(tables)
    return tables


def compute_variable_products(tables: np.ndarray) -> np.ndarray:
    """Return `tables @ tables.mT`. The two halves of a long table are multiplied concurrently."""
    if tables.shape[-1] <= MIN_THREADED_ROWS:
        return tables @ tables.mT
    return np.add(*map_in_threads(lambda half: half @ half.mT, np.array_split(tables, 2, axis=-1)))


def compute_eigenvalues(tables: np.ndarray) -> np.ndarray:
    """Return the variances of each table's components, largest first."""
    variable_count, row_count = tables.shape[-2:]
    products = compute_variable_products(tables) if variable_count < row_count else tables.mT @ tables
    eigenvalues = np.linalg.eigvalsh(products.astype(float))[..., ::-1]
    return eigenvalues[..., : min(variable_count, row_count - 1)] / (row_count - 1)


def compute_permutation_threshold(null_values: np.ndarray) -> np.ndarray:
    """Return the value, along the first axis, that a 5% permutation test must exceed."""
    rank = int(np.ceil(0.95 * (len(null_values) + 1)))
    # Single precision must not turn a tie into an excess.
    return np.sort(null_values, axis=0)[rank - 1] * (1 + 1e-5)


def uses_sign_flips(columns: np.ndarray) -> bool:
    """Whether the null tables of `columns`, variables by rows, are drawn by sign flips.

    In a wide table the eigenvalues of noise are close to the rows' own variances, which may differ, as with
    sequencing depth. Permutation would equalise those, and each noisier row would count as a component.
    """
    return columns.shape[0] > columns.shape[1]


def correct_flipped_eigenvalues(
    eigenvalues: np.ndarray, cluster_count: int, factor_count: int = 0
) -> np.ndarray:
    """Undo the shrinkage of the eigenvalues of flipped residuals. `eigenvalues` excludes the factors' own.

    Centring n rows multiplies their mean variance by 1 - 1/n, and the differences between their variances by
    1 - 2/n. Each factor takes about 1/n more. A wide table's null distribution is so narrow that this bias
    alone would be significant.
    """
    degrees_of_freedom = max(cluster_count - 1 - factor_count, 1)
    mean = eigenvalues[:, : degrees_of_freedom + 1].mean(axis=1, keepdims=True)
    corrected = mean / degrees_of_freedom + (eigenvalues - mean) / max(degrees_of_freedom - 1, 1)
    return cluster_count * corrected.clip(0)


def _iter_flipped_batches(
    columns: np.ndarray,
    cluster_sizes: np.ndarray,
    table_count: int,
    batch_size: int,
    rng: np.random.Generator,
) -> Iterator[np.ndarray]:
    """Give each variable a random sign in each cluster (after Hong, Sheng and Dobriban 2020).

    The tables are not centred again, which would even out the rows' variances. So their eigenvalues
    need `correct_flipped_eigenvalues`.
    """
    for start in range(0, table_count, batch_size):
        shape = (min(batch_size, table_count - start), len(columns), len(cluster_sizes))
        signs = 2 * rng.integers(2, size=shape, dtype=bool).view(np.int8) - 1
        yield columns * (signs if cluster_sizes.max() == 1 else signs.repeat(cluster_sizes, axis=2))


def _iter_permuted_batches(
    columns: np.ndarray, n_permutations: int, batch_size: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield batches in which each variable is permuted on its own. The next batch overwrites the last.

    A full permutation of a long variable is slow, so one draw in `PERMUTE_INTERVAL` permutes and the others
    apply a random cyclic shift. Above `MAX_FULLY_PERMUTED_ROWS`, the variables share that permutation, and
    distinct shifts make them unrelated.
    """
    variable_count, length = columns.shape
    can_shift = length >= max(MIN_SHIFTED_LENGTH, 4 * variable_count)
    shares_permutation = can_shift and length > MAX_FULLY_PERMUTED_ROWS
    if not shares_permutation:
        columns = columns.copy()
    buffer = np.empty((batch_size, variable_count, length), columns.dtype)
    for start in range(0, n_permutations, batch_size):
        batch = buffer[: n_permutations - start]
        for draw, table in enumerate(batch, start):
            if shares_permutation:
                if draw % PERMUTE_INTERVAL == 0:
                    columns = columns.take(rng.permutation(length), axis=1)
                shifts = 1 + rng.choice(length, (variable_count,), replace=False)
            elif can_shift and draw % PERMUTE_INTERVAL:
                shifts = rng.integers(1, length, size=(variable_count,))
            else:
                table[:] = rng.permuted(columns, axis=1, out=columns)
                continue
            for column, shifted, shift in zip(columns, table, shifts.tolist(), strict=True):
                shifted[:shift] = column[-shift:]
                shifted[shift:] = column[:-shift]
        yield batch


def _split_between_within_clusters(columns: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the clusters' means, and the orthonormal (Helmert) contrasts within clusters."""
    starts = np.cumsum(sizes) - sizes
    means = np.add.reduceat(columns, starts, axis=1) / sizes.astype(np.float32)
    deviations = columns - np.repeat(means, sizes, axis=1)
    positions = (np.arange(sizes.sum()) - np.repeat(starts, sizes)).astype(np.float32)
    # Each cluster's deviations sum to zero, so the cumulative sum restarts by itself.
    preceding_sums = np.cumsum(deviations, axis=1) - deviations
    has_predecessor = positions > 0
    positions = positions[has_predecessor]
    contrasts = positions * deviations[:, has_predecessor] - preceding_sums[:, has_predecessor]
    return means, contrasts / np.sqrt(positions * (positions + 1))


def draw_null_tables(
    columns: np.ndarray,
    dependence: Dependence,
    n_permutations: int,
    rng: np.random.Generator,
    *,
    flip_signs: bool,
) -> Iterator[np.ndarray]:
    """Yield batches of standardised tables whose variables are unrelated. The next may overwrite the last.

    With clusters, a table's cross-product is that of the cluster means plus that of the contrasts within
    clusters. Each variable's means and contrasts are permuted separately, and stand in for the rows.

    Parameters
    ----------
    columns : ndarray
        Standardised variables, from `sort_and_standardise_columns`.
    flip_signs : bool
        Whether to flip signs instead of permuting. See `uses_sign_flips`.
    """
    batch_size = min(n_permutations, 1 + BATCH_CELL_COUNT // columns.size)
    sizes = np.bincount(dependence.clusters)
    if flip_signs:
        yield from _iter_flipped_batches(columns, sizes, n_permutations, batch_size, rng)
        return
    if sizes.max() == 1:
        yield from _iter_permuted_batches(columns, n_permutations, batch_size, rng)
        return
    means, contrasts = _split_between_within_clusters(columns, sizes)
    contrasts *= rng.choice([-1, 1], contrasts.shape[1])  # Or their means would carry a trend.
    # A small cluster's mean varies more, so means are exchangeable only once divided by their SD.
    within_variances = np.minimum(np.mean(contrasts**2, axis=1, keepdims=True), 1)
    mean_deviations = np.sqrt(1 - within_variances + within_variances / sizes.astype(np.float32))
    root_sizes = np.sqrt(sizes, dtype=np.float32)
    for between, within in zip(
        _iter_permuted_batches(means / mean_deviations, n_permutations, batch_size, rng),
        _iter_permuted_batches(contrasts, n_permutations, batch_size, rng),
        strict=True,
    ):
        between *= mean_deviations * root_sizes
        between -= (between @ root_sizes / columns.shape[1])[..., None] * root_sizes
        yield scale_to_unit_variance(np.concatenate([between, within], axis=2))


def has_fixed_row_sum(frame: pd.DataFrame) -> bool:
    """Whether every row has nearly the same sum, as rankings and percentages do."""
    x = to_float_array(frame)
    total_variance = sum(x[:, block].var(axis=0).sum() for block in iter_column_blocks(*x.shape))
    return x.shape[1] > 2 and bool(x.sum(axis=1).var() < FIXED_SUM_TOLERANCE * total_variance)


def impose_fixed_row_sum(tables: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """Give unrelated standardised variables the correlations that a fixed sum forces, and no others.

    Independent variables with variances V wⱼ, where Σ wⱼ = 1, have variances V wⱼ (1 − wⱼ) given their sum.
    This is the covariance of multinomial and Dirichlet data. The wⱼ are solved to match `deviations`.
    """
    relative_variances = (deviations / deviations.max()) ** 2

    def compute_weights(largest: float) -> np.ndarray:
        weights = (1 - np.sqrt(1 - 4 * largest * (1 - largest) * relative_variances)) / 2
        weights[deviations.argmax()] = largest
        return weights

    largest = 1 - 1e-4  # The limit, where one variable varies as much as all the others together.
    if compute_weights(largest).sum() > 1:
        largest = scipy.optimize.brentq(lambda weight: compute_weights(weight).sum() - 1, 1e-12, largest)
    weights = compute_weights(largest)
    weights = (weights / weights.sum()).astype(np.float32)[:, None]
    unconstrained = tables * np.sqrt(weights)
    return scale_to_unit_variance(unconstrained - weights * unconstrained.sum(axis=-2, keepdims=True))
