"""Sentences on how a table was read, for its data summary."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from analysis_lib.data.cells import ColumnType
from analysis_lib.data.columns import Columns
from analysis_lib.data.findings import quote_names
from analysis_lib.data.inference.answer_scales import suggest_levels
from analysis_lib.data.options import TableOptions
from analysis_lib.data.planning import UNSAVED_REASON, Plan
from analysis_lib.data.transforms import (
    MIN_LOGGED_SKEWNESS,
)


def describe_unlogged(predictors: pd.DataFrame, options: TableOptions, logged: list[str]) -> str:
    """Say what `log=True` has left as it was."""
    if options.log is not True or options.preprocess:
        return ""
    minima = predictors.min()
    with_zeros = predictors.columns[(minima == 0) & (predictors.skew() > MIN_LOGGED_SKEWNESS)].difference(
        logged
    )
    if len(with_zeros) and minima.drop(logged, errors="ignore").min() >= 0:
        return (
            f"Not log-transformed, since they hold zeros: {quote_names(with_zeros)}. To transform every"
            " variable by ln(x + 1), set the parameter preprocess to log1p."
        )
    return "" if logged else "No column is both positive and skewed, so none was log-transformed."


def describe_readings(
    columns: Columns, plan: Plan, levels: Mapping[str, list[str]], answers: Sequence[str]
) -> list[str]:
    """Return sentences on readings that a user may not expect."""
    notes = [
        f"'{name}' is coded as indicator variables, with reference level '{first}'."
        for name, (first, *_) in levels.items()
    ]
    scored = [columns.names[column] for column in plan.variables if column in columns.scored_columns]
    if scored:
        scores = ", ".join(f"{level} = {score}" for score, level in enumerate(answers, 1))
        notes.append(f"The answers in {quote_names(scored)} are scored as {scores}.")
    if renamed := [
        new for old, new in zip(columns.raw.names, columns.names, strict=True) if old and old != new
    ]:
        notes.append(f"Duplicate column names are given a numeric suffix, as in '{renamed[0]}'.")
    class_columns = {plan.roles.response, plan.roles.group, *plan.roles.categories}.difference(plan.variables)
    for column in sorted(column for column in class_columns if column is not None):
        if (columns.get_text(column) == "NA").any():
            notes.append(
                f"In '{columns.names[column]}', the text NA counts as missing. If it names a class,"
                " rename it."
            )
    for column in sorted(columns.unsaved_columns.intersection(plan.variables)):
        notes.append(f"Some missing values in '{columns.names[column]}' are {UNSAVED_REASON}.")
    percent = [columns.names[column] for column in plan.variables if columns.is_percent[column]]
    if percent:
        notes.append(f"Percentages are read as fractions, so 17% is 0.17: {quote_names(percent)}.")
    return notes


def list_inferred_omissions(columns: Columns, plan: Plan) -> list[str]:
    """Return a phrase for each kind of row or column that was left out without the user's naming it."""
    by_type = defaultdict(list)
    for column, reason in plan.omitted_columns.items():
        if isinstance(reason, ColumnType) and column != plan.roles.row_names:
            by_type[reason].append(columns.names[column])
    phrases = [f"{quote_names(names)} ({reason})" for reason, names in by_type.items()]
    return phrases + [finding.description for finding in plan.decision.actions if finding.description]


def explain_omission(reason: str, has_words: bool) -> str:
    is_overridable = isinstance(reason, ColumnType) and not has_words
    return f"{reason}; the parameter include overrides this" if is_overridable else str(reason)


def suggest_levels_for_omitted(columns: Columns, plan: Plan, options: TableOptions) -> str:
    """Say how to analyse worded answers that were left out, or that were taken as the default colour."""
    roles = plan.roles
    indices = [
        column
        for column, reason in plan.omitted_columns.items()
        if isinstance(reason, ColumnType) and column != roles.row_names
    ]
    if roles.colour is not None and options.colour is True:
        indices = sorted([roles.colour, *indices])
    return suggest_levels(columns, indices)
