"""Search for the subset of variables that explains most variance by regression.

Throughout, `loadings` holds the correlations of the variables with all the components, and `proportions`
each component's proportion of variance explained.
"""

from collections import defaultdict
from math import comb

import numpy as np

TIE_TOLERANCE = 1e-9
"""Smaller differences are rounding error. The first index then wins, so callers sort variables by name."""


def argmax_with_tolerance(values: np.ndarray) -> int:
    """Return the first index whose value is within `TIE_TOLERANCE` of the maximum."""
    return int((values >= values.max() - TIE_TOLERANCE).argmax())


def _compute_row_space_basis(rows: np.ndarray) -> np.ndarray:
    """Return orthonormal rows that span `rows`."""
    _, singular_values, right_vectors = np.linalg.svd(rows, full_matrices=False)
    return right_vectors[singular_values > 1e-7]


def score_subset(subset_loadings: np.ndarray, proportions: np.ndarray) -> float:
    """Return the proportion of variance retained by the variables whose loadings are `subset_loadings`."""
    return float((_compute_row_space_basis(subset_loadings) ** 2 @ proportions).sum())


def _divide_or_zero(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """Divide by a residual variance. A variable with none is collinear with the subset, and adds nothing."""
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > TIE_TOLERANCE)


def score_added_variables(loadings: np.ndarray, proportions: np.ndarray, members: list[int]) -> np.ndarray:
    """Return the variance that `members` would retain with each variable added, or -1 for a member."""
    basis = _compute_row_space_basis(loadings[members])
    squared_residuals = (loadings - loadings @ basis.T @ basis) ** 2
    gains = _divide_or_zero(squared_residuals @ proportions, squared_residuals.sum(axis=1))
    retained = (basis**2 @ proportions).sum() + gains
    retained[members] = -1
    return retained


def estimate_enumeration_cost(column_count: int, n_variables: int) -> int:
    """Return the number of matrix entries that `enumerate_subsets` would update."""
    return sum(
        comb(index, size) * (column_count - index) ** 2
        for index in range(column_count)
        for size in range(max(0, n_variables - column_count + index), min(index + 1, n_variables - 1))
    )


def enumerate_subsets(
    loadings: np.ndarray, proportions: np.ndarray, n_variables: int
) -> tuple[list[int], np.ndarray]:
    """Return the best subset of `n_variables` ≥ 2 variables, and the variance that every subset retains.

    Each variable in turn is skipped or added, for a batch of all partial subsets of one size. A partial
    subset holds G, the residual covariances of the undecided variables given its members, and H, the same
    weighted by `proportions`. Adding variable j gains H[j, j] / G[j, j].
    """
    column_count = len(loadings)
    empty_subset = (
        loadings @ loadings.T,
        (loadings * proportions) @ loadings.T,
        np.array(0.0),
        np.empty(0, dtype=int),
    )
    batches_by_size = {0: tuple(array[None] for array in empty_subset)}
    best_members: list[int] = []
    best_retained = -1.0
    all_retained = []
    for index in range(column_count - 1):
        next_batches: dict[int, list[tuple[np.ndarray, ...]]] = defaultdict(list)
        for size, (g, h, retained, members) in batches_by_size.items():
            can_skip = size + column_count - index > n_variables
            if can_skip:
                next_batches[size].append((g[:, 1:, 1:], h[:, 1:, 1:], retained, members))
            slopes = _divide_or_zero(g[:, 1:, 0], g[:, :1, 0])
            half_update = h[:, 1:, 0] - slopes * h[:, :1, 0] / 2
            retained = retained + _divide_or_zero(h[:, 0, 0], g[:, 0, 0])
            members = np.column_stack([members, np.full(len(g), index)])
            if size + 2 < n_variables:
                update = slopes[:, :, None] * half_update[:, None]
                next_g = g[:, 1:, 1:] - slopes[:, :, None] * g[:, :1, 1:]
                next_h = h[:, 1:, 1:] - update - update.mT
                next_batches[size + 1].append((next_g, next_h, retained, members))
                continue
            # The last member needs only the diagonals.
            g_diagonal = np.einsum("bii->bi", g)[:, 1:] - slopes * g[:, 0, 1:]
            h_diagonal = np.einsum("bii->bi", h)[:, 1:] - 2 * slopes * half_update
            completed = (retained[:, None] + _divide_or_zero(h_diagonal, g_diagonal)).ravel()
            all_retained.append(completed)
            if completed.max() > best_retained + TIE_TOLERANCE:
                subset_index, offset = divmod(argmax_with_tolerance(completed), column_count - index - 1)
                best_members = [*members[subset_index], index + 1 + offset]
                best_retained = completed.max()
        batches_by_size = {
            size: tuple(map(np.concatenate, zip(*batches, strict=True)))
            for size, batches in next_batches.items()
        }
    return best_members, np.concatenate(all_retained)


def improve_subset_by_swaps(
    loadings: np.ndarray, proportions: np.ndarray, members: list[int], best_retained: float
) -> list[int]:
    """Replace each member in turn by the best non-member, until a local maximum or the iteration limit."""
    max_iterations = min(20 * len(members), int(1e10 / (loadings.size * (len(members) + 50))) + 1)
    unchanged_count = 0
    for _ in range(max_iterations):
        candidate, *members = members
        retained = score_added_variables(loadings, proportions, members)
        if retained.max() > best_retained + TIE_TOLERANCE:
            candidate = argmax_with_tolerance(retained)
            best_retained = retained.max()
            unchanged_count = 0
        else:
            unchanged_count += 1
        members.append(candidate)
        if unchanged_count == len(members) or best_retained > 1 - TIE_TOLERANCE:
            break
    return members
