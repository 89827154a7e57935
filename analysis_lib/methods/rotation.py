"""Rotation of loadings towards simple structure."""

from itertools import combinations
from typing import Literal

import numpy as np

from analysis_lib.errors import ConvergenceError

type RotationMethod = Literal["none", "varimax", "promax", "oblimin"]

MAX_SWEEPS = 5000
MAX_GRADIENT_STEPS = 20_000
PROMAX_POWER = 4


def compute_varimax_rotation(loadings: np.ndarray) -> np.ndarray:
    """Return the rotation that maximises the varimax criterion, with Kaiser's normalisation.

    This is Kaiser's (1958) algorithm: each pair of components takes its optimal angle in turn. The criterion
    can only rise, whereas the common SVD iteration oscillates on two clean factors.

    Parameters
    ----------
    loadings : ndarray of shape (..., variables, components)
        One matrix, or a stack of them that are rotated separately.

    Returns
    -------
    ndarray of shape (..., components, components)
    """
    variable_count, component_count = loadings.shape[-2:]
    lengths = np.linalg.norm(loadings, axis=-1, keepdims=True)
    stack = (loadings / np.where(lengths > 0, lengths, 1)).reshape(-1, variable_count, component_count)
    # Each component is stored with a row of the identity, which then accumulates the rotation.
    identities = np.broadcast_to(np.eye(component_count), (len(stack), component_count, component_count))
    components = np.concatenate([stack.mT, identities], axis=2)
    active = np.arange(len(stack))
    for _ in range(MAX_SWEEPS):
        current = components[active]
        largest_angles = np.zeros(len(active))
        for first, second in combinations(range(component_count), 2):
            plane = current[:, first] + 1j * current[:, second]
            squares = plane[:, :variable_count] ** 2
            moment = np.mean(squares**2, axis=1) - np.mean(squares, axis=1) ** 2
            angles = np.where(np.abs(moment) > 1e-12, np.angle(moment) / 4, 0)
            plane *= np.exp(-1j * angles)[:, None]
            current[:, first] = plane.real
            current[:, second] = plane.imag
            largest_angles = np.maximum(largest_angles, np.abs(angles))
        components[active] = current
        active = active[largest_angles > 1e-7]
        if not len(active):
            return components[:, :, variable_count:].mT.reshape(*loadings.shape[:-2], component_count, -1)
    raise ConvergenceError(
        f"rotate: varimax did not converge in {MAX_SWEEPS:,} sweeps. Lower components, or set rotate to none."
    )


def _compute_promax_transformation(loadings: np.ndarray) -> np.ndarray:
    """Regress a power of the varimax `loadings` on themselves (Hendrickson and White 1964)."""
    target = loadings * np.abs(loadings) ** (PROMAX_POWER - 1)
    transformation = np.linalg.pinv(loadings) @ target
    # Rescale so that each component has variance 1.
    return transformation * np.linalg.norm(np.linalg.pinv(transformation), axis=-1)[..., None, :]


def _evaluate_quartimin(loadings: np.ndarray, axes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the quartimin criterion at the unit vectors `axes`, and its gradient along their constraint."""
    inverse = np.linalg.inv(axes)
    pattern = loadings @ inverse.mT
    other_squares = (pattern**2).sum(axis=-1, keepdims=True) - pattern**2
    gradient = -(pattern.mT @ (pattern * other_squares) @ inverse).mT
    criterion = (pattern**2 * other_squares).sum(axis=(-2, -1)) / 4
    return criterion, gradient - axes * (axes * gradient).sum(axis=-2, keepdims=True)


def _compute_oblimin_transformation(loadings: np.ndarray) -> np.ndarray:
    """Minimise the quartimin criterion by Jennrich's (2002) gradient projection, for a stack of matrices."""
    axes = np.tile(np.eye(loadings.shape[-1]), (len(loadings), 1, 1))
    step_sizes = np.ones(len(loadings))
    criteria, gradients = _evaluate_quartimin(loadings, axes)
    for _ in range(MAX_GRADIENT_STEPS):
        squared_norms = (gradients**2).sum(axis=(1, 2))
        active = np.flatnonzero((squared_norms > 1e-12) & (step_sizes > 1e-12))
        if not len(active):
            return np.linalg.inv(axes).mT
        trial = axes[active] - step_sizes[active, None, None] * gradients[active]
        trial /= np.linalg.norm(trial, axis=1, keepdims=True)
        trial_criteria, trial_gradients = _evaluate_quartimin(loadings[active], trial)
        is_better = criteria[active] - trial_criteria > step_sizes[active] * squared_norms[active] / 2
        step_sizes[active] *= np.where(is_better, 1.5, 0.5)
        accepted = active[is_better]
        axes[accepted] = trial[is_better]
        criteria[accepted] = trial_criteria[is_better]
        gradients[accepted] = trial_gradients[is_better]
    raise ConvergenceError(
        f"rotate: oblimin did not converge in {MAX_GRADIENT_STEPS:,} steps. Lower components, or use promax."
    )


def compute_rotation(loadings: np.ndarray, method: RotationMethod) -> np.ndarray:
    """Return the matrices T for which `loadings @ T` are the rotated pattern loadings.

    Parameters
    ----------
    loadings : ndarray of shape (matrices, variables, components)
    method : {"varimax", "promax", "oblimin"}
        As in R's `psych::principal`, oblimin is direct quartimin without Kaiser's normalisation. Both oblique
        methods start from the varimax solution.

    Returns
    -------
    ndarray of shape (matrices, components, components)
    """
    varimax = compute_varimax_rotation(loadings)
    if method == "promax":
        return varimax @ _compute_promax_transformation(loadings @ varimax)
    if method == "oblimin":
        return varimax @ _compute_oblimin_transformation(loadings @ varimax)
    return varimax


def compute_rotated_proportions(proportions: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """Divide the components' `proportions` of variance among the rotated ones, so that the total is kept."""
    return proportions @ (rotation * np.linalg.pinv(rotation).T)
