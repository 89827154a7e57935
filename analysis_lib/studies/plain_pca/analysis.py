"""The statistics of study 00 alone."""

from itertools import islice

import pandas as pd

from analysis_lib.data.annotation_columns import MISSING_LEVEL
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.discriminant import compute_effect_sizes
from analysis_lib.methods.group_differences import GroupTest
from analysis_lib.methods.interpretation import RotatedPCA

MAX_CALIBRATED_VARIABLES = 10
"""The calibrated biplot of more variables is too crowded to read."""
MAX_SKEWNESS = 3
SKEWNESS_SAMPLE_SIZE = 20_000


def select_groups(colour: pd.Series | None) -> pd.Series | None:
    """Return the group of each row that has one, or None if `colour` gives no groups to compare."""
    if colour is None or colour.dtype.kind == "f":
        return None
    groups = colour[colour != MISSING_LEVEL]
    return groups if 1 < groups.nunique() < len(groups) - 1 else None


def get_palette(palette: list[str] | None) -> str | list[str] | None:
    """Return the parameter `palette` as seaborn takes it: a single item is a palette's name."""
    return palette[0] if palette and len(palette) == 1 else palette


def tabulate_association(
    solution: RotatedPCA, values: pd.DataFrame, colour: pd.Series, test: GroupTest | None
) -> pd.DataFrame:
    """Return each component's `variance` explained and `association` with `colour`, as η² or r².

    The components are those of `solution`, followed by the other ones that `test` examined.
    """
    colour = colour[colour != MISSING_LEVEL]
    association = compute_effect_sizes(solution.compute_scores(values).loc[colour.index], colour)
    if test:
        association = pd.concat([association, test.eta_squared.iloc[len(association) :]])
    variance = pd.concat([solution.shares, solution.pca.shares.iloc[len(solution.shares) :]])
    return pd.DataFrame({"variance": variance[association.index], "association": association})


def compute_null_eta_squared(colour: pd.Series) -> float:
    """Return the expected η² of a column that is unrelated to the scores."""
    colour = colour[colour != MISSING_LEVEL]
    degrees_of_freedom = 1 if colour.dtype.kind == "f" else colour.nunique() - 1
    return degrees_of_freedom / (colour.count() - 1)


def has_large_effect(colour: pd.Series, r_squared: pd.Series) -> bool:
    """Return whether the largest r² of a numeric `colour` exceeds 0.25 and eight times its null value."""
    return bool(r_squared.max() > max(0.25, 8 / len(colour)))


def find_skewed_columns(values: pd.DataFrame, dependence: Dependence) -> pd.Index:
    """Return up to three non-binary columns whose absolute skewness exceeds `MAX_SKEWNESS`, largest first."""
    step = 1 + len(values) // SKEWNESS_SAMPLE_SIZE
    sample = values.iloc[dependence.row_order[::step]]
    skewness = sample.skew().abs()
    candidates = skewness[skewness > MAX_SKEWNESS].sort_values(ascending=False, kind="stable").index
    return pd.Index(list(islice((name for name in candidates if sample[name].nunique() > 2), 3)))


def find_most_improved_column(rows: pd.DataFrame, reconstructions: dict[int, pd.DataFrame]) -> str:
    """Return the column of `rows` whose reconstruction gains most from the second component."""
    second_term = reconstructions[min(2, len(reconstructions))] - reconstructions[1]
    return (second_term.var() / rows.var()).fillna(0).idxmax()


def compute_recovered_variance(actual: pd.Series, reconstructed: pd.Series) -> float:
    """Return the proportion of the variance of `actual` that `reconstructed` explains."""
    return 1 - (actual - reconstructed).var() / actual.var()
