"""Horn's (1965) parallel analysis: the eigenvalues that the same variables give when they are unrelated."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis_lib.methods.budget import limit_resample_count
from analysis_lib.methods.dependence import Dependence, resolve_dependence
from analysis_lib.methods.frames import as_frame, check_flag, check_integer, check_table_size
from analysis_lib.methods.null_tables import (
    compute_eigenvalues,
    compute_permutation_threshold,
    correct_flipped_eigenvalues,
    draw_null_tables,
    has_fixed_row_sum,
    impose_fixed_row_sum,
    sort_and_standardise_columns,
    uses_sign_flips,
)

MIN_PERMUTATIONS = 19
"""The fewest permutations that allow a 5% test."""


@dataclass(frozen=True)
class ParallelAnalysis:
    """Observed eigenvalues, and those under permutation.

    Attributes
    ----------
    observed : ndarray
        The table's eigenvalues, or its innovations' if `uses_innovations`. Only their proportions count.
    permuted : ndarray
        The eigenvalues of the permuted tables, permutations by components.
    uses_innovations : bool
        Whether the rows are serially correlated.
    has_fixed_sum : bool
        Whether the permuted tables were given the table's fixed row sum.
    alternative_count : int, optional
        `count` under the other plausible model of the rows' dependence, if there is one.
    uses_sign_flips : bool
        Whether random sign flips replaced the permutations, as they do with more variables than rows.
    """

    observed: np.ndarray
    permuted: np.ndarray
    uses_innovations: bool = False
    has_fixed_sum: bool = False
    alternative_count: int | None = None
    uses_sign_flips: bool = False

    def __repr__(self) -> str:
        return (
            f"<ParallelAnalysis: {self.count} of {len(self.observed):,} components exceed the 95th percentile"
            f" of {len(self.permuted):,} {self.resampling_name}>"
        )

    @property
    def resampling_name(self) -> str:
        """What the null tables are: "permutations" or "random sign flips"."""
        return "random sign flips" if self.uses_sign_flips else "permutations"

    @property
    def thresholds(self) -> np.ndarray:
        """Each eigenvalue's 95th percentile under permutation."""
        return compute_permutation_threshold(self.permuted)

    @property
    def count(self) -> int:
        """The number of leading components that exceed their threshold."""
        exceeds = (self.observed > self.thresholds) & (self.observed > 1e-6 * self.observed[0])
        return int(np.cumprod(exceeds).sum())


def parallel_analysis(
    frame: pd.DataFrame | np.ndarray,
    *,
    n_permutations: int = 199,
    seed: int = 0,
    dependence: Dependence | None = None,
    scale: bool = True,
) -> ParallelAnalysis:
    """Compare a table's eigenvalues with those of the same variables, each permuted on its own.

    With more variables than rows, random sign flips replace the permutations (Hong, Sheng and Dobriban 2020).

    Parameters
    ----------
    frame : DataFrame or ndarray
        The variables.
    n_permutations : int
        The number of permuted tables, at least 19. A large table gets fewer.
    seed : int
        The seed of the permutations.
    dependence : Dependence, optional
        The clusters and serial correlation to respect. By default the rows are independent.
    scale : bool
        Whether to use the correlation matrix, or else the covariance matrix.

    Returns
    -------
    ParallelAnalysis
        Its `count` is the number of components to retain.
    """
    frame = as_frame(frame)
    check_table_size(frame)
    check_integer("n_permutations", n_permutations, minimum=MIN_PERMUTATIONS)
    check_integer("seed", seed)
    check_flag("scale", scale)
    dependence = resolve_dependence(dependence, frame)
    alternative_count = None
    if dependence.alternative:
        alternative_count = parallel_analysis(
            frame, n_permutations=n_permutations, seed=seed, dependence=dependence.alternative, scale=scale
        ).count
    is_constrained = has_fixed_row_sum(frame)
    prewhitened, prewhitened_dependence = dependence.prewhiten(frame)
    columns, deviations = sort_and_standardise_columns(prewhitened, prewhitened_dependence)
    relative_deviations = (deviations / (deviations.max() or 1)).astype(np.float32)[:, None]
    n_permutations = limit_resample_count(
        n_permutations, (len(prewhitened) // 2, len(columns)), min_count=MIN_PERMUTATIONS
    )

    permuted = []
    rng = np.random.default_rng(seed)
    flip_signs = uses_sign_flips(columns)
    for tables in draw_null_tables(
        columns, prewhitened_dependence, n_permutations, rng, flip_signs=flip_signs
    ):
        if is_constrained:
            tables = impose_fixed_row_sum(tables, deviations)
        permuted.append(compute_eigenvalues(tables if scale else tables * relative_deviations))
    observed = compute_eigenvalues(columns if scale else columns * relative_deviations)
    null_eigenvalues = np.vstack(permuted)
    if flip_signs:
        null_eigenvalues = correct_flipped_eigenvalues(null_eigenvalues, prewhitened_dependence.n_clusters)
    return ParallelAnalysis(
        observed,
        null_eigenvalues,
        dependence.is_autocorrelated,
        is_constrained,
        alternative_count,
        flip_signs,
    )
