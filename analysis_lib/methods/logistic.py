"""Logistic regression and the area under the ROC curve, for many small data sets at once."""

import numpy as np
lazy from scipy.optimize import minimize
lazy from scipy.special import expit
lazy from scipy.stats import rankdata

from analysis_lib.errors import InputError

MAX_NEWTON_STEPS = 25
MAX_TRUST_REGION_STEPS = 1000


def _refit_with_trust_region(design: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """Fit one model by a method that cannot overshoot. `design` is coefficients by subjects."""
    signed = design * np.where(outcome, 1, -1)
    result = minimize(
        lambda beta: np.logaddexp(0, -beta @ signed).sum(),
        np.zeros(len(design)),
        method="trust-exact",
        jac=lambda beta: -signed @ expit(-beta @ signed),
        hess=lambda beta: (signed * expit(beta @ signed) * expit(-beta @ signed)) @ signed.T,
        options={"maxiter": MAX_TRUST_REGION_STEPS, "gtol": 1e-6},
    )
    if not (result.success or (result.x @ signed > 0).all()):
        raise InputError(
            "A logistic regression did not converge, since its classes are almost separated. Raise subjects,"
            " or lower effect_sizes."
        )
    return np.asarray(result.x)


def fit_logistic(scores: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """Fit many logistic regressions by maximum likelihood.

    Separated classes have no maximum. Newton's method then stops after `MAX_NEWTON_STEPS`, as R's does, on a
    direction that is checked to separate them. Any other unconverged fit is repeated with a trust region.

    Parameters
    ----------
    scores : ndarray
        Data sets by predictors by subjects, each predictor near mean 0 and variance 1.
    outcomes : ndarray of bool
        Data sets by outcomes by subjects.

    Returns
    -------
    ndarray
        Data sets by outcomes by coefficients, intercept first.

    Raises
    ------
    InputError
        If the trust-region method does not converge either.
    """
    data_set_count, predictor_count, row_count = scores.shape
    design = np.concatenate([np.ones((data_set_count, 1, row_count)), scores], axis=1)
    i, j = np.triu_indices(predictor_count + 1)
    products = design[:, i] * design[:, j]
    product_sums = products.sum(axis=2)[:, None]
    # With t = tanh(logit / 2), the gradient is X'(2y - 1 - t) / 2 and the Hessian X'(1 - t²)X / 4.
    signed_sums = 2 * (outcomes @ design.mT) - design.sum(axis=2)[:, None]
    half_beta = signed_sums / row_count
    hessian_buffer = np.empty((*half_beta.shape, predictor_count + 1))
    ridge = 1e-12 * row_count * np.eye(predictor_count + 1)
    is_unconverged = np.ones(half_beta.shape[:2], dtype=bool)
    for _ in range(MAX_NEWTON_STEPS):
        is_active = is_unconverged.any(axis=1)
        active = slice(None) if is_active.all() else is_active  # A slice avoids copies.
        t = half_beta[active] @ design[active]
        gradient = signed_sums[active] - np.tanh(t, out=t) @ design[active].mT
        upper_triangle = product_sums[active] - np.square(t, out=t) @ products[active].mT
        hessian = hessian_buffer[: len(t)]
        hessian[..., i, j] = upper_triangle
        hessian[..., j, i] = upper_triangle
        step = np.linalg.solve(hessian + ridge, gradient[..., None])[..., 0]
        half_beta[active] += step * is_unconverged[active, :, None]
        # Convergence is quadratic, so after a step this small the coefficients are accurate to about 1e-7.
        is_unconverged[active] &= np.abs(step).max(axis=2) > 2e-4
        if not is_unconverged.any():
            return 2 * half_beta
    is_unconverged &= ((half_beta @ design > 0) != outcomes).any(axis=2)
    for data_set, outcome in np.argwhere(is_unconverged):
        beta = _refit_with_trust_region(design[data_set], outcomes[data_set, outcome])
        half_beta[data_set, outcome] = beta / 2
    return 2 * half_beta


def compute_auc(scores: np.ndarray, outcomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Compute the area under the ROC curve along the last axis.

    Parameters
    ----------
    scores : ndarray
    outcomes : ndarray of bool
        True for a case.

    Returns
    -------
    auc : ndarray
        The probability that a case outscores a control, with a tie as half. NaN if there is one class only.
    has_ties : ndarray of bool
    """
    row_count = scores.shape[-1]
    order = np.argsort(scores, axis=-1)
    sorted_scores = np.take_along_axis(scores, order, -1)
    is_case = np.take_along_axis(outcomes, order, -1)
    has_ties = (sorted_scores[..., 1:] == sorted_scores[..., :-1]).any(axis=-1)
    if has_ties.any():
        ranks = rankdata(sorted_scores, axis=-1)
    else:
        ranks = np.broadcast_to(np.arange(1.0, row_count + 1), sorted_scores.shape)
    case_count = is_case.sum(axis=-1)
    mann_whitney_u = np.einsum("...i,...i", is_case, ranks) - case_count * (case_count + 1) / 2
    pair_count = case_count * (row_count - case_count)
    auc = mann_whitney_u / np.where(pair_count > 0, pair_count, np.nan)
    return auc, np.broadcast_to(has_ties, pair_count.shape)
