"""The power of a two-sample test on one component, whose total variance is known from the PCA."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from analysis_lib.errors import ParameterValueError
from analysis_lib.methods.auc_simulation import SimulationDesign, compute_population_summary
from analysis_lib.methods.frames import check_integer


def _check_alpha(alpha: float) -> None:
    if not (isinstance(alpha, float) and 0 < alpha < 1):
        raise ParameterValueError(f"`alpha` is {alpha!r}, but must be between 0 and 1.")


def compute_max_mean_difference(variance: float, subjects: int, cases: float) -> float:
    """Return the difference between class means that accounts for all of the component's `variance`."""
    return float(np.sqrt(subjects * (subjects - 1) * variance / (cases * (subjects - cases))))


def compute_two_sample_power(
    mean_difference: float, variance: float, subjects: int, cases: float, *, alpha: float = 0.05
) -> float:
    """Compute the power of a two-sided test, by the normal approximation.

    Parameters
    ----------
    mean_difference : float
        The difference between the class means.
    variance : float
        The total variance. The within-class variance is what `mean_difference` leaves unexplained.
    subjects : int
        The sample size.
    cases : float
        The expected size of one class.
    alpha : float, default 0.05
        The significance level.

    Returns
    -------
    float
    """
    _check_alpha(alpha)
    eta_squared = (mean_difference / compute_max_mean_difference(variance, subjects, cases)) ** 2
    if eta_squared >= 1:
        return 1.0
    noncentrality = np.sqrt((subjects - 2) * eta_squared / (1 - eta_squared))
    critical_value = special.ndtri(1 - alpha / 2)
    return float(special.ndtr(noncentrality - critical_value) + special.ndtr(-noncentrality - critical_value))


def compute_logistic_power(
    effect: float, variance: float, subjects: int, intercept: float, *, alpha: float = 0.05
) -> float:
    """Return `compute_two_sample_power` for the mean difference that a log odds ratio `effect` implies."""
    population = compute_population_summary(effect, variance, intercept)
    cases = subjects * population["share"]
    return compute_two_sample_power(population["gap"], variance, subjects, cases, alpha=alpha)


def simulate_power(
    effect: float,
    variance: float,
    subjects: int,
    intercept: float,
    repetitions: int,
    *,
    alpha: float = 0.05,
    seed: int = 0,
) -> float:
    """Return the proportion of simulated data sets in which Student's t test rejects at level `alpha`."""
    _check_alpha(alpha)
    check_integer("repetitions", repetitions, 1)
    rng = np.random.default_rng(seed)
    critical_f = special.stdtrit(subjects - 2, 1 - alpha / 2) ** 2
    batch_size = max(1, 100_000 // subjects)
    rejection_count = 0
    for start in range(0, repetitions, batch_size):
        scores = rng.standard_normal((min(batch_size, repetitions - start), subjects))
        is_case = rng.random(scores.shape) < special.expit(intercept + effect * np.sqrt(variance) * scores)
        scores -= scores.mean(axis=1, keepdims=True)
        case_counts = is_case.sum(axis=1)
        pair_counts = np.maximum(case_counts * (subjects - case_counts), 1)
        between_squares = subjects * (scores * is_case).sum(axis=1) ** 2 / pair_counts
        within_squares = (scores**2).sum(axis=1) - between_squares
        rejection_count += ((subjects - 2) * between_squares > critical_f * within_squares).sum()
    return rejection_count / repetitions


def compute_power_curves(
    design: SimulationDesign, repetitions: int, alpha: float, seed: int
) -> dict[str, pd.DataFrame]:
    """Compute the power as the effect size, the component's variance and the sample size vary one at a time.

    Parameters
    ----------
    design : SimulationDesign
        The reference point, at its smallest nonzero effect size.
    repetitions : int
        The maximum number of data sets to simulate at a point.
    alpha : float
        The significance level.
    seed : int

    Returns
    -------
    dict of DataFrame
        For "effect", "variance" and "subjects": the power by "formula" and, at every fourth point,
        "simulated".
    """
    variance = design.pca.variances[design.signal_name]
    subjects = design.subjects
    effect = min((abs(size) for size in design.effect_sizes if size), default=variance**-0.5)
    reference: dict[str, Any] = {
        "effect": effect,
        "variance": variance,
        "subjects": subjects,
        "intercept": design.intercept,
        "alpha": alpha,
    }
    grids = {
        "effect": effect * np.geomspace(0.05, 2, 25),
        "variance": variance * np.geomspace(0.003, 4, 25),
        "subjects": np.geomspace(min(20, subjects), max(100, 2 * subjects), 25).astype(int),
    }
    repetitions = min(repetitions, 2000, max(50, 2_000_000 // subjects))
    curves = {}
    for name, grid in grids.items():
        formula = {value: compute_logistic_power(**reference | {name: value}) for value in grid}
        simulated = {
            value: simulate_power(**reference | {name: value}, repetitions=repetitions, seed=seed)
            for value in grid[::4]
        }
        curves[name] = pd.DataFrame({"formula": formula, "simulated": simulated})
    return curves


def compute_power_table(design: SimulationDesign, cutoff: float, alpha: float) -> pd.DataFrame:
    """Compute the power for each component that a variance cut-off drops.

    Parameters
    ----------
    design : SimulationDesign
    cutoff : float
        The proportion of variance that the retained components explain.
    alpha : float
        The significance level.

    Returns
    -------
    DataFrame
        Dropped components by effect sizes.
    """
    dropped_variances = design.pca.variances.iloc[design.pca.count_components_for_variance(cutoff) :]
    powers = [
        [
            compute_logistic_power(effect, variance, design.subjects, design.intercept, alpha=alpha)
            for effect in design.effect_sizes
        ]
        for variance in dropped_variances
    ]
    return pd.DataFrame(powers, dropped_variances.index, design.effect_sizes)
