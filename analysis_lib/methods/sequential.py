"""A sequential test of the number of components, after Achim's (2017) NEST.

Parallel analysis compares every eigenvalue with those of unrelated variables, so a dominant component leaves
too little variance for the next to pass. NEST compares eigenvalue k + 1 with its distribution under the
k-factor model that fits the table. We make two changes. Normal scores keep skew and single observations from
making components. And each variable is divided by the model's unique standard deviation, as in maximum
likelihood factor analysis, so that one noisy variable cannot hide the next factor either.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import scipy

from analysis_lib.errors import ConvergenceError
from analysis_lib.methods.budget import limit_resample_count
from analysis_lib.methods.dependence import Dependence, resolve_dependence
from analysis_lib.methods.frames import as_frame, check_integer, check_table_size
from analysis_lib.methods.null_tables import (
    BATCH_CELL_COUNT,
    compute_deviations,
    compute_eigenvalues,
    compute_permutation_threshold,
    compute_variable_products,
    correct_flipped_eigenvalues,
    draw_null_tables,
    has_fixed_row_sum,
    impose_fixed_row_sum,
    scale_to_unit_variance,
    sort_and_standardise_columns,
    uses_sign_flips,
)
from analysis_lib.methods.parallel import MIN_PERMUTATIONS
from analysis_lib.methods.pca import iter_column_blocks
from analysis_lib.threads import MIN_THREADED_ROWS, map_in_threads

MAX_COMPONENTS = 20
MIN_UNIQUENESS = 1e-4
MAX_ITERATIONS = 2000
MAX_CACHED_CELLS = 50_000_000
"""Null tables that hold more values than this are drawn again at each step, to bound the memory."""
MIN_FIXED_POINT_VARIABLES = 1000
MAX_FIXED_POINT_ITERATIONS = 30
FIXED_POINT_TOLERANCE = 1e-3
"""The root mean square of the uniquenesses' relative changes, at convergence."""


@dataclass(frozen=True)
class SequentialTest:
    """The result of `run_sequential_test`.

    Attributes
    ----------
    count : int
        The number of components that are significant at 5%.
    n_permutations : int
        The number of null tables at each step.
    is_lower_bound : bool
        Whether the test stopped early: at `MAX_COMPONENTS`, at a factor model that did not converge, or
        after one component of a table with a fixed row sum, which no factor model can have.
    """

    count: int
    n_permutations: int
    is_lower_bound: bool = False


def compute_normal_scores(columns: np.ndarray) -> np.ndarray:
    """Replace each variable's values by the standardised normal quantiles of their mid-ranks."""
    row_count = columns.shape[1]
    quantiles = scipy.special.ndtri(np.arange(2, 2 * row_count + 1) / (2 * row_count + 2)).astype(np.float32)

    def score_block(block: slice) -> np.ndarray:
        values = columns[block]
        order = (np.argsort(values, axis=1) + row_count * np.arange(len(values))[:, None]).ravel()
        is_bound = np.r_[True, np.diff(values.take(order)) > 0, True]
        is_bound[::row_count] = True  # A tie never spans two variables.
        bounds = np.flatnonzero(is_bound)
        tie_sizes = np.diff(bounds)
        block_scores = np.empty_like(values, shape=values.size)
        block_scores[order] = np.repeat(quantiles[2 * (bounds[:-1] % row_count) + tie_sizes - 1], tie_sizes)
        return block_scores.reshape(values.shape)

    blocks = iter_column_blocks(row_count, len(columns))
    scores = np.vstack(list(map_in_threads(score_block, blocks, use_threads=row_count > MIN_THREADED_ROWS)))
    scores -= scores.mean(axis=1, keepdims=True)
    return scale_to_unit_variance(scores)


def _compute_covariance_root(tables: np.ndarray) -> np.ndarray:
    """Return a matrix A, with no more columns than rows, for which A Aᵀ is each table's covariance matrix."""
    variable_count, row_count = tables.shape[-2:]
    if row_count <= variable_count:
        return tables / np.float32(np.sqrt(row_count - 1))
    covariances = compute_variable_products(tables).astype(float) / (row_count - 1)
    # The ridge covers single-precision rounding in a singular matrix.
    return np.linalg.cholesky(covariances + MIN_UNIQUENESS / 10 * np.eye(variable_count))


def _compute_leading_eigenpairs(root: np.ndarray, n_components: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the `n_components` largest eigenvalues of `root @ root.T`, and their eigenvectors."""
    eigenvalues, right_vectors = np.linalg.eigh(root.T @ root)
    eigenvalues = np.maximum(eigenvalues[: -n_components - 1 : -1], 1e-30)
    return eigenvalues, root @ (right_vectors[:, : -n_components - 1 : -1] / np.sqrt(eigenvalues))


def fit_factor_model(root: np.ndarray, factor_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the maximum-likelihood loadings and uniquenesses of the correlation matrix `root @ root.T`.

    The likelihood is profiled over the loadings, in the form that also holds for a singular matrix.
    """

    def compute_loadings(uniquenesses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        unique_deviations = np.sqrt(uniquenesses)[:, None]
        eigenvalues, vectors = _compute_leading_eigenpairs(root / unique_deviations, factor_count)
        eigenvalues = np.maximum(eigenvalues, 1)
        return unique_deviations * vectors * np.sqrt(eigenvalues - 1), eigenvalues

    def compute_deviance(log_uniquenesses: np.ndarray) -> tuple[float, np.ndarray]:
        uniquenesses = np.exp(log_uniquenesses)
        loadings, eigenvalues = compute_loadings(uniquenesses)
        deviance = np.sum(log_uniquenesses + variances / uniquenesses)
        deviance += np.sum(np.log(eigenvalues) - eigenvalues + 1)
        return deviance, ((loadings**2).sum(axis=1) + uniquenesses - variances) / uniquenesses

    variances = np.einsum("ij,ij->i", root, root, dtype=float)
    eigenvalues, vectors = _compute_leading_eigenpairs(root, factor_count)
    initial_uniquenesses = np.clip(variances - vectors**2 @ eigenvalues, MIN_UNIQUENESS, 1)
    if len(root) >= MIN_FIXED_POINT_VARIABLES:
        # With many variables each has little influence on the factors, so alternating converges quickly.
        uniquenesses = initial_uniquenesses
        for _ in range(MAX_FIXED_POINT_ITERATIONS):
            loadings = compute_loadings(uniquenesses.astype(root.dtype))[0]
            previous = uniquenesses
            uniquenesses = np.clip(variances - np.einsum("ij,ij->i", loadings, loadings), MIN_UNIQUENESS, 1)
            if np.sqrt(np.mean((uniquenesses / previous - 1) ** 2)) < FIXED_POINT_TOLERANCE:
                return loadings, uniquenesses
    result = scipy.optimize.minimize(
        compute_deviance,
        np.log(initial_uniquenesses),
        jac=True,
        method="L-BFGS-B",
        bounds=scipy.optimize.Bounds(np.log(MIN_UNIQUENESS), 0),
        options={"maxiter": MAX_ITERATIONS},
    )
    if result.status == 1:
        raise ConvergenceError(f"The {factor_count}-factor model needs over {MAX_ITERATIONS} iterations.")
    uniquenesses = np.exp(result.x)
    return compute_loadings(uniquenesses)[0], uniquenesses


def _simulate_residual_eigenvalues(
    null_roots: np.ndarray,
    scaled_loadings: np.ndarray,
    unique_deviations: np.ndarray,
    fixed_sum_deviations: np.ndarray | None,
) -> np.ndarray:
    """Return eigenvalues k + 1 onwards of the tables that a k-factor model makes from `null_roots`.

    The leading rows of a root are the unique parts, and the next k are the factors. Like the variables,
    `scaled_loadings` are divided by `unique_deviations`.
    """
    variable_count, factor_count = scaled_loadings.shape
    unique_parts = null_roots[:, :variable_count]
    if fixed_sum_deviations is not None:
        unique_parts = impose_fixed_row_sum(unique_parts, fixed_sum_deviations)
    simulated = scaled_loadings @ null_roots[:, variable_count : variable_count + factor_count]
    simulated += unique_parts
    simulated /= compute_deviations(simulated) * unique_deviations
    return compute_eigenvalues(simulated)[:, factor_count:]


def run_sequential_test(
    frame: pd.DataFrame | np.ndarray,
    *,
    n_permutations: int = 999,
    seed: int = 0,
    dependence: Dependence | None = None,
) -> SequentialTest:
    """Count the components that a model with fewer factors cannot explain, at the 5% level.

    Parameters
    ----------
    frame : DataFrame or ndarray
        The variables. Their units do not matter.
    n_permutations : int
        The number of null tables, at least 19. A large table gets fewer.
    seed : int
        The seed of the permutations.
    dependence : Dependence, optional
        The clusters and serial correlation to respect. By default the rows are independent.

    Returns
    -------
    SequentialTest
    """
    frame = as_frame(frame)
    check_table_size(frame)
    check_integer("n_permutations", n_permutations, minimum=MIN_PERMUTATIONS)
    check_integer("seed", seed)
    is_constrained = has_fixed_row_sum(frame)
    frame, dependence = resolve_dependence(dependence, frame).prewhiten(frame)
    columns, deviations = sort_and_standardise_columns(frame, dependence)
    columns = columns[deviations > 0]
    deviations = deviations[deviations > 0]
    if not is_constrained:  # Normal scores would break the sum.
        columns = compute_normal_scores(columns)
    variable_count, row_count = columns.shape
    step_limit = 1 if is_constrained else MAX_COMPONENTS
    max_count = min(step_limit, variable_count - 1, row_count - 2)
    n_permutations = limit_resample_count(
        n_permutations,
        (row_count // 2 + 200 * min(columns.shape), 2 * variable_count + 1),
        min_count=MIN_PERMUTATIONS,
    )
    if max_count < 1:
        return SequentialTest(0, n_permutations)

    root = _compute_covariance_root(columns)
    vectors = _compute_leading_eigenpairs(root, max_count)[1].astype(np.float32)
    scores = vectors.T @ columns
    rng = np.random.default_rng(seed)
    flip_signs = uses_sign_flips(columns)

    def draw_null_roots(factor_count: int) -> Iterator[np.ndarray]:
        """Permuted or flipped residuals serve as a model's unique parts, and scores as its factors."""
        noise = scale_to_unit_variance(
            np.vstack([columns - vectors[:, :factor_count] @ scores[:factor_count], scores])
        )
        for tables in draw_null_tables(noise, dependence, n_permutations, rng, flip_signs=flip_signs):
            yield _compute_covariance_root(tables).astype(np.float32, copy=False)

    # Null tables keep the variables' clustering, and flipped ones the rows' variances. The factors account
    # for much of both, so each step then draws from its own residuals.
    uses_residuals = flip_signs or dependence.n_clusters < 0.9 * row_count
    is_cached = not uses_residuals and n_permutations * root.size <= MAX_CACHED_CELLS
    cached_roots = list(draw_null_roots(0)) if is_cached else []
    for count in range(max_count):
        loadings = np.empty((variable_count, 0))
        uniquenesses = np.ones(variable_count)
        try:
            if count:
                loadings, uniquenesses = fit_factor_model(root, count)
        except ConvergenceError:
            return SequentialTest(count, n_permutations, is_lower_bound=True)
        unique_deviations = np.sqrt(uniquenesses, dtype=np.float32)[:, None]
        simulate_eigenvalues = partial(
            _simulate_residual_eigenvalues,
            scaled_loadings=loadings.astype(np.float32) / unique_deviations,
            unique_deviations=unique_deviations,
            fixed_sum_deviations=deviations if is_constrained else None,
        )
        null_roots = cached_roots or draw_null_roots(count if uses_residuals else 0)
        null_eigenvalues = np.vstack(
            list(map_in_threads(simulate_eigenvalues, null_roots, use_threads=root.size > BATCH_CELL_COUNT))
        )
        if flip_signs:
            null_eigenvalues = correct_flipped_eigenvalues(null_eigenvalues, dependence.n_clusters, count)
        observed = _compute_leading_eigenpairs(root / unique_deviations, count + 1)[0][count]
        if observed <= compute_permutation_threshold(null_eigenvalues[:, 0]):
            return SequentialTest(count, n_permutations)
    return SequentialTest(max_count, n_permutations, is_lower_bound=max_count == step_limit)
