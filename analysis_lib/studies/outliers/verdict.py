"""The sentences of study 02's answer, as pure functions."""

from itertools import combinations

import pandas as pd

from analysis_lib.formatting import format_fixed
from analysis_lib.methods.power_transform import ColumnPreprocessing
from analysis_lib.presentation.text import choose_form, format_list, format_names, join_sentences

CHECK_DESCRIPTIONS = {
    "zero-inflated": "against its own distribution, excluding the single value that dominates it",
    "constraint": "against the linear combination of other variables that determines it",
    "curved": "against a cubic polynomial, because of a nonlinear relation with other variables",
}
TRANSFORM_LABELS = {
    "log above a floor": "shifted log",
    "cube root above a floor": "shifted cube root",
    "log below a ceiling": "reflected log",
    "cube root below a ceiling": "reflected cube root",
}


def group_columns_by_transform(preprocessing: ColumnPreprocessing) -> dict[str, pd.Index]:
    """Return the transformed columns, by the displayed name of their transformation."""
    groups = preprocessing.transforms.groupby("scale", sort=False).groups
    return {TRANSFORM_LABELS.get(str(scale), str(scale)): columns for scale, columns in groups.items()}


def describe_transform_bounds(preprocessing: ColumnPreprocessing) -> str:
    """Define the shifted and reflected transformations, if `preprocessing` has any."""
    sides = set(preprocessing.transforms["side"])
    return join_sentences(
        [
            1 in sides and "A shifted transformation first subtracts an estimated lower bound.",
            -1 in sides and "A reflected transformation uses the distance below an estimated upper bound.",
        ]
    )


def describe_groups(groups: pd.Series) -> str:
    """Say which flagged rows lie together."""
    sizes = groups[groups > 0].value_counts()
    if sizes.empty:
        return ""
    subject = f"Of those, {sizes.sum():,}" if (groups == 0).any() else "They"
    group_phrase = "a group" if len(sizes) == 1 else f"groups of {format_list(f'{size:,}' for size in sizes)}"
    return f"{subject} form {group_phrase}, which suggests a separate population or a systematic error."


def describe_heavy_tails(tail_factors: dict[str, float]) -> str:
    """Say by how much heavy tails raised the cut-offs."""
    if not tail_factors:
        return ""
    heaviest = sorted(tail_factors, key=tail_factors.__getitem__, reverse=True)
    return (
        f"The tails of {format_names(heaviest, 3)} are heavy, so the cut-offs are raised. For a single"
        f" value they are up to {tail_factors[heaviest[0]]:.1f} times those for normal data, so a moderate"
        " error could go undetected."
    )


def describe_detection_limits(tail_factors: dict[str, float], binary_columns: list[str]) -> str:
    """Say in one sentence where errors could go undetected, or return "" if neither limit applies."""
    limits = []
    if tail_factors:
        heaviest = sorted(tail_factors, key=tail_factors.__getitem__, reverse=True)
        limits.append(f"{format_names(heaviest, 3)}, whose heavy tails raised the cut-offs")
    if binary_columns:
        verb = choose_form(binary_columns, "is", "are")
        limits.append(f"{format_names(binary_columns, 3)}, which {verb} binary and not tested")
    return f"Errors could go undetected in {', and in '.join(limits)}." if limits else ""


def describe_score_dependence(rank_correlations: pd.DataFrame, sample_size: int) -> str:
    """Interpret the largest off-diagonal entry of `rank_correlations`, for `sample_size` independent rows."""
    if len(rank_correlations) < 2:
        return "There is only one component, so there is no pair to compare."
    pair = max(combinations(rank_correlations, 2), key=lambda names: abs(rank_correlations.at[names]))
    correlation = rank_correlations.at[pair]
    finding = f"The strongest rank correlation is {format_fixed(correlation, 2)}, for {format_list(pair)}."
    # Under independence, Spearman's coefficient has a standard error of 1 / sqrt(sample_size - 1).
    if abs(correlation) * (sample_size - 1) ** 0.5 > 3:
        return (
            f"{finding} It is over three standard errors from 0, so these components are uncorrelated but"
            " not independent. Their plots should be read together."
        )
    return (
        f"{finding} It is within three standard errors of 0. That does not prove independence: a U-shaped"
        " relation, for example, can also have a rank correlation of 0."
    )


def describe_column_checks(preprocessing: ColumnPreprocessing, *, max_names: int = 8) -> str:
    """Say which columns are tested outside the PCA, and why."""
    sentences = []
    for kind, description in CHECK_DESCRIPTIONS.items():
        columns = [column for column, check in preprocessing.checks.items() if check["kind"] == kind]
        if columns:
            verb = choose_form(columns, "was", "were each")
            sentences.append(
                f"The {choose_form(columns, 'variable', 'variables')} {format_names(columns, max_names)}"
                f" {verb} tested outside the PCA, {description}."
            )
    return join_sentences(sentences)
