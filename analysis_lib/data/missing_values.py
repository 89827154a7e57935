"""Which rows to keep when cells have no value, and the imputation of the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analysis_lib.data.findings import Finding, format_values
from analysis_lib.methods.imputation import impute_missing_values

MIN_ROW_COUNT = 3
MAX_SCATTERED_FRACTION = 0.25
"""Missing values are scattered if no column lacks more than this fraction of its values."""


@dataclass(frozen=True)
class MissingValuePlan:
    """The rows to keep, each column's count of missing values, and the reason for dropping the other rows."""

    row_mask: np.ndarray
    counts: dict[str, int]
    reason: str
    finding: Finding | None = None


def _find_incomplete_columns(is_missing: Mapping[str, np.ndarray]) -> list[str]:
    """Return the columns with most missing values, as many as must go for half the rows to be complete."""
    is_complete = np.True_
    ordered = sorted(is_missing, key=lambda name: is_missing[name].sum())
    for position, name in enumerate(ordered):
        is_complete = is_complete & ~is_missing[name]
        if is_complete.mean() < 0.5:
            return ordered[position:][::-1]
    return []


def _list_counts(counts: Mapping[str, int]) -> str:
    largest = sorted(((count, name) for name, count in counts.items()), reverse=True)
    return ", ".join(f"{name} ({count:,})" for count, name in largest[:6]) + ", …" * (len(largest) > 6)


def plan_missing_values(
    predictors: np.ndarray,
    names: Sequence[str],
    required: Mapping[str, np.ndarray],
    policy: str | None,
    *,
    are_chosen: bool,
) -> MissingValuePlan:
    """Drop the rows with a missing value, or keep those that can be imputed.

    Only predictors are imputed, and only in a row that has at least half of them.

    Parameters
    ----------
    predictors : ndarray
        Variables by rows.
    required : mapping
        For each column that cannot be imputed, such as the response, whether each of its cells is missing.
    policy : {"drop", "fill"}, optional
        The parameter `gaps`.
    are_chosen : bool
        Whether the user named the columns.
    """
    row_count = predictors.shape[1]
    incomplete = np.flatnonzero(~np.isfinite(predictors.sum(axis=1))).tolist()
    is_missing = ~np.isfinite(predictors[incomplete])
    required = {name: mask for name, mask in required.items() if mask.any()}
    masks = {names[index]: mask for index, mask in zip(incomplete, is_missing, strict=True)} | required
    counts = {name: int(mask.sum()) for name, mask in masks.items()}

    missing_counts = is_missing.sum(axis=0)
    has_required = ~np.any([np.zeros(row_count, dtype=bool), *required.values()], axis=0)
    is_usable = has_required & (2 * missing_counts <= len(names))
    is_complete = is_usable & (missing_counts == 0)
    is_scattered = is_usable.any() and (is_missing[:, is_usable].mean(axis=1) <= MAX_SCATTERED_FRACTION).all()
    if policy == "fill" or (policy is None and is_scattered and 2 * is_complete.sum() < is_usable.sum()):
        listed = _list_counts({name: counts[name] for name in required})
        reason = (
            f"missing values in {listed}, or in most columns"
            if required
            else "missing values in most columns"
        )
        return MissingValuePlan(is_usable, counts, reason)

    # The rows that lack a required value are lost under every choice, so they raise no question.
    finding = None
    eligible_masks = {name: mask[has_required] for name, mask in masks.items()}
    if has_required.any() and (causes := _find_incomplete_columns(eligible_masks)):
        is_settled = (are_chosen or policy) and is_complete.sum() >= MIN_ROW_COUNT
        remedy = f"Set the parameter exclude to {format_values(causes[:30])}, or gaps to fill or drop."
        finding = Finding(
            evidence=f"Missing values leave only {is_complete.sum():,} of {row_count:,} rows complete."
            f" They are mostly in {', '.join(causes[:6])}.",
            remedy="" if is_settled else remedy,
        )
    return MissingValuePlan(
        is_complete, counts, f"a missing or infinite value in {_list_counts(counts)}", finding
    )


@dataclass(frozen=True)
class Imputation:
    """How many cells were imputed, with how many components, and a note that says so."""

    cell_count: int = 0
    n_components: int = 0
    note: str = ""


def impute(values: np.ndarray) -> tuple[np.ndarray, Imputation]:
    """Return `values`, of rows by predictors, with any missing ones imputed, and what was done."""
    if np.isfinite(values.sum()) or not (count := int((~np.isfinite(values)).sum())):
        return values, Imputation()
    filling = impute_missing_values(np.where(np.isinf(values), np.nan, values))
    method = "with the variable's mean"
    if filling.n_components:
        method = f"by regularised iterative PCA (components: {filling.n_components})"
    note = (
        f"{count:,} of {values.size:,} values were missing, and were imputed {method}. The analysis treats"
        " them as observed, so it understates the uncertainty. To drop incomplete rows instead, set the"
        " parameter gaps to drop."
    )
    return filling.values, Imputation(count, filling.n_components, note)
