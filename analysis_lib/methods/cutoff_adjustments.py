"""Widen an outlier model's cut-offs for heavy tails and estimated preprocessing, and add column limits."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from analysis_lib.methods.column_checks import compute_robust_sd
from analysis_lib.methods.frames import to_float_array
from analysis_lib.methods.heavy_tails import (
    compute_gap_cutoff,
    compute_tail_factors,
    estimate_t_degrees_of_freedom,
)
from analysis_lib.methods.outliers import MAX_CELL_TEST_COLUMNS, OutlierModel
from analysis_lib.methods.pca import argsort_names
from analysis_lib.methods.power_transform import ColumnPreprocessing

ESTIMATION_INFLATION = 4
APPROXIMATION_INFLATION = 0.15
"""See `inflate_cutoffs_for_preprocessing`. Both were set by simulation."""
MAX_TAIL_EXCESS = 2
"""A row beyond this multiple of the normal cut-offs is no evidence of heavy tails."""
GROSS_ERROR_SD = 8
"""Without the cell test, a value is flagged this many standard deviations from its column's mean."""


def widen_cutoffs_for_heavy_tails(
    model: OutlierModel, rows: pd.DataFrame, tail_probability: float, alpha: float
) -> OutlierModel:
    """Widen each column's cell test to suit its tails, and both distances to suit the heaviest.

    `tail_probability` is the error rate of one cell, and `alpha` that of all the `rows`. No distance's
    cut-off is widened across a gap that is significant under the heaviest tail.
    """
    distances = model.distances(rows)
    examined = rows.iloc[:, argsort_names(rows.columns)[:: 1 + (rows.shape[1] - 1) // MAX_CELL_TEST_COLUMNS]]
    # A row that is far out in many columns at once would otherwise count as evidence in each.
    is_plausible = distances["excess"].to_numpy() < MAX_TAIL_EXCESS
    degrees = estimate_t_degrees_of_freedom(to_float_array(examined)[is_plausible])
    tail_factors = pd.Series(compute_tail_factors(degrees, tail_probability), examined.columns)
    # The robust fit trims heavy-tailed rows, so distances are in units of the t's scale, not of its SD.
    row_factor = compute_tail_factors(degrees, tail_probability, is_standardised=False).max()
    test_alpha = alpha / len(model.cutoffs)
    cutoffs = {
        test: min(cutoff * row_factor, compute_gap_cutoff(distances[test].to_numpy(), cutoff, test_alpha))
        for test, cutoff in model.cutoffs[["score", "orthogonal"]].items()
    }
    return replace(
        model,
        score_cutoff=cutoffs["score"],
        orthogonal_cutoff=cutoffs["orthogonal"],
        tail_factors=tail_factors[tail_factors > 1].to_dict(),
    )


def inflate_cutoffs_for_preprocessing(
    model: OutlierModel, preprocessing: ColumnPreprocessing, *, is_thinned: bool
) -> OutlierModel:
    """Allow for transformations and design effects that were estimated, and for approximate normality.

    A root or a shifted log only approximates normality, as do the parts of a constrained sum.
    """
    estimated_fraction = 1 if is_thinned else min(len(preprocessing.transforms) / len(model.pca.mean), 1)
    approximate_fraction = (preprocessing.transforms["scale"] != "log").sum() / len(model.pca.mean)
    if any(check["kind"] == "constraint" for check in preprocessing.checks.values()):
        approximate_fraction = 1
    inflation = 1 + estimated_fraction * ESTIMATION_INFLATION / model.fitted_row_count
    inflation += APPROXIMATION_INFLATION * min(float(approximate_fraction), 1)
    return replace(
        model,
        score_cutoff=model.score_cutoff * inflation,
        orthogonal_cutoff=model.orthogonal_cutoff * inflation,
        cell_cutoff=model.cell_cutoff and model.cell_cutoff * inflation,
        cutoff_inflation=inflation,
    )


def compute_gross_error_limits(
    model: OutlierModel, rows: pd.DataFrame, tail_probability: float
) -> dict[str, list[float]]:
    """Return limits for each column, since a distance over many columns dilutes an error in one."""
    x = to_float_array(rows)
    is_inlier = np.abs(x - np.median(x, axis=0)) < GROSS_ERROR_SD / 2 * compute_robust_sd(x)
    quantile = max(GROSS_ERROR_SD, -scipy.special.stdtrit(len(x) - 1, tail_probability / 2))
    # The tails of a very wide table are estimated from only some of its columns.
    default_factor = max(model.tail_factors.values(), default=1) if x.shape[1] > MAX_CELL_TEST_COLUMNS else 1
    tail_factors = np.array([model.tail_factors.get(name, default_factor) for name in rows])
    widths = np.maximum(quantile, -scipy.special.ndtri(tail_probability / 2) * tail_factors)
    widths *= x.std(axis=0, ddof=1, where=is_inlier)
    means = x.mean(axis=0, where=is_inlier)
    limits = zip(rows, np.c_[means - widths, means + widths].tolist(), strict=True)
    return {name: [lower, upper] for name, (lower, upper) in limits if lower < upper}
