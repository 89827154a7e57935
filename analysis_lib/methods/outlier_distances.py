"""Score distances, orthogonal distances and cell residuals of rows under a PCA."""

from collections.abc import Iterator

import numpy as np

from analysis_lib.methods.pca import PCAArrays, iter_row_blocks
from analysis_lib.threads import MIN_THREADED_ROWS, map_in_threads

CELL_RIDGE_PENALTY = 0.05**2
"""Added to each standardised variance in the cell test, so that a rounded derived column is not flagged."""


def project_rows(
    pca: PCAArrays, n_components: int, x: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the standardised rows, their whitened scores, and their reconstruction residuals."""
    vectors = pca.vectors[:, :n_components]
    z = (x - pca.mean) / pca.scale
    scores = z @ vectors
    # Subtraction is faster between arrays of the same memory layout.
    return z, scores / pca.sdev[:n_components], z - np.matmul(scores, vectors.T, out=np.empty_like(z))


def compute_pca_distances(pca: PCAArrays, n_components: int, x: np.ndarray) -> np.ndarray:
    """Return each row's score distance and orthogonal distance, in an array of shape (n_rows, 2)."""

    def compute_squares(block: slice) -> np.ndarray:
        _, scores, residuals = project_rows(pca, n_components, x[block])
        return np.column_stack([np.einsum("ij,ij->i", part, part) for part in (scores, residuals)])

    squares = map_in_threads(compute_squares, iter_row_blocks(len(x)), use_threads=len(x) > MIN_THREADED_ROWS)
    return np.sqrt(np.concatenate([np.empty((0, 2)), *squares]))


def iter_cell_residuals(
    pca: PCAArrays, fitted_row_count: int, x: np.ndarray, fitted_mask: np.ndarray | None = None
) -> Iterator[np.ndarray]:
    """Yield, by block of rows, each cell's studentised residual when predicted from the rest of its row.

    With P the inverse of the fitted rows' cross-product, the residual is (Pz)ⱼ / Pⱼⱼ. Studentised, it has a t
    distribution on `fitted_row_count` - n_columns degrees of freedom. Rows in `fitted_mask` took part in the
    fit, and get leave-one-out residuals.
    """
    root = pca.vectors * pca.sdev
    sd = np.where(root.any(axis=1), np.linalg.norm(root, axis=1), 1)
    root = root / sd[:, None]
    precision = np.linalg.inv(root @ root.T + CELL_RIDGE_PENALTY * np.eye(len(sd))) / (fitted_row_count - 1)
    degrees_of_freedom = fitted_row_count - len(sd)

    def compute_residuals(block: slice) -> np.ndarray:
        z = (x[block] - pca.mean) / (pca.scale * sd)
        residuals = z @ precision
        leverage = np.einsum("ij,ij->i", residuals, z)[:, None] + 1 / fitted_row_count
        residuals /= np.sqrt(np.diag(precision))
        variance = (1 + np.maximum(leverage - residuals**2, 0)) / degrees_of_freedom
        if fitted_mask is not None:
            leave_one_out_variance = np.maximum(1 - leverage, 1e-12) / (degrees_of_freedom - 1)
            variance = np.where(fitted_mask[block, None], leave_one_out_variance, variance)
        return residuals / np.sqrt(variance)

    return map_in_threads(compute_residuals, iter_row_blocks(len(x)), use_threads=len(x) > MIN_THREADED_ROWS)


def compute_max_cell_residuals(residual_blocks: Iterator[np.ndarray], tail_factors: np.ndarray) -> np.ndarray:
    """Return each row's largest absolute cell residual, divided by that column's entry of `tail_factors`.

    Only the largest counts, since one gross error biases the predictions of every other cell in its row.
    """
    maxima = (
        magnitudes.max(axis=1) / tail_factors[magnitudes.argmax(axis=1)]
        for magnitudes in map(np.abs, residual_blocks)
    )
    return np.concatenate([np.empty(0), *maxima])
