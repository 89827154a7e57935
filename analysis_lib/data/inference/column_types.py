"""Columns that are no measurements: text, and numbers that only name, date, classify or weight the rows.

A name's hint with values that agree beyond coincidence is certain. Strong evidence from only one of the two
is a question. Anything else is data.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from math import log
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis_lib.data.cells import ColumnType
from analysis_lib.data.columns import Columns
from analysis_lib.data.findings import Finding, format_values, quote_names
from analysis_lib.data.inference.names import TIME_HINTS, Hint, find_hint
from analysis_lib.data.inference.value_patterns import (
    COINCIDENCE_PROBABILITY,
    MIN_COUNTER_LENGTH,
    ValueProfile,
    compute_log_balance_probability,
)

MAX_DESIGN_WIDTH = 200
"""In a wider table, some columns of counts are balanced or consecutive by coincidence."""
_SERIAL_DAYS = (15_000, 50_000)
"""A spreadsheet's numbers for the days of 1941 to 2036."""


class TypeVerdict(NamedTuple):
    """A column's type, and if that is uncertain, a clause that says why it is suspected."""

    column_type: ColumnType
    suspicion: str = ""


def _judge_row_names(profile: ValueProfile) -> TypeVerdict | None:
    if profile.is_integer or profile.is_monotone:
        return TypeVerdict(ColumnType.IDENTIFIER)
    return TypeVerdict(ColumnType.IDENTIFIER, "unnamed, like row names") if profile.is_unique else None


def _judge_identifier(hint: Hint, profile: ValueProfile, is_first: bool) -> TypeVerdict | None:
    identifier = ColumnType.IDENTIFIER
    if hint is Hint.IDENTIFIER:
        if len(profile.level_sizes) <= 2 < profile.size:
            return None  # An indicator, such as `participant`.
        is_dense = 2 * len(profile.level_sizes) > profile.high - profile.low
        is_clustered = profile.run_count <= 1.5 * len(profile.level_sizes)
        if profile.is_integer:
            has_pattern = is_dense or is_clustered or profile.is_improbably_balanced
            return TypeVerdict(identifier, "" if has_pattern else "named like an identifier, but not unique")
        return TypeVerdict(identifier, "named like an identifier") if profile.is_rising else None
    is_serial = profile.is_evenly_spaced or profile.is_improbably_unique
    if profile.is_counting or profile.is_numbering or (is_serial and hint is Hint.COUNTER):
        return TypeVerdict(identifier)
    is_leading_key = is_first and hint is Hint.COUNTER and profile.is_unique
    if profile.is_integer and (is_serial or profile.is_rising or is_leading_key):
        return TypeVerdict(identifier, "named like an identifier, and unique")
    return None


def _judge_code(hint: Hint, profile: ValueProfile) -> TypeVerdict | None:
    if not profile.is_integer or profile.low < 0:
        return None
    if hint is Hint.PHONE:
        return TypeVerdict(ColumnType.CODE) if profile.low >= 10**6 else None
    if hint is Hint.POSTCODE:
        return (
            TypeVerdict(ColumnType.CODE)
            if profile.low >= 1000 or (profile.low > 0 and profile.high >= 10_000)
            else None
        )
    has_pattern = profile.is_class_code or profile.is_in_runs or profile.is_improbably_balanced
    is_certain = has_pattern or profile.is_improbably_unique
    return TypeVerdict(ColumnType.CODE, "" if is_certain else "named like a code")


def _judge_time(hint: Hint, profile: ValueProfile, has_response: bool) -> TypeVerdict | None:
    is_serial_day = profile.lies_within(*_SERIAL_DAYS)
    if profile.is_timestamp or (is_serial_day and hint is Hint.DATE and profile.is_integer):
        return TypeVerdict(ColumnType.DATE)
    is_narrow = profile.is_integer and profile.high - profile.low < 4000
    if is_serial_day and (is_narrow or hint is Hint.DATE):
        return TypeVerdict(ColumnType.DATE, "named like a time, with values like a spreadsheet's dates")
    # A time index can predict a response, but is not among the measurements that a PCA describes.
    is_index = profile.size >= MIN_COUNTER_LENGTH and profile.is_consecutive and profile.is_unique
    return TypeVerdict(ColumnType.DATE) if is_index and not has_response else None


def _judge_design_factor(hint: Hint, profile: ValueProfile) -> TypeVerdict | None:
    if profile.is_integer and (
        profile.is_improbably_balanced or profile.is_in_runs or profile.is_improbably_unique
    ):
        return TypeVerdict(ColumnType.CODE)
    # Two levels make an indicator, which is data unless it is the class that a PCA is meant to reveal.
    if profile.is_class_code and (len(profile.level_sizes) > 2 or hint is Hint.CLASS):
        return TypeVerdict(ColumnType.CODE, "named like a class, with a few integer values")
    return None


def _judge_weight(profile: ValueProfile) -> TypeVerdict | None:
    return TypeVerdict(ColumnType.WEIGHT, "named like a sampling weight") if profile.low >= 0 else None


def _judge_named_column(
    hint: Hint, profile: ValueProfile, has_response: bool, is_first: bool
) -> TypeVerdict | None:
    match hint:
        case Hint.ROW_NAMES:
            return _judge_row_names(profile)
        case Hint.IDENTIFIER | Hint.COUNTER | Hint.NUMBER:
            return _judge_identifier(hint, profile, is_first)
        case Hint.POSTCODE | Hint.PHONE | Hint.CODE:
            return _judge_code(hint, profile)
        case Hint.DATE | Hint.TIME | Hint.YEAR:
            return _judge_time(hint, profile, has_response)
        case Hint.DESIGN | Hint.CLASS:
            return None if has_response else _judge_design_factor(hint, profile)
        case Hint.WEIGHT:
            return _judge_weight(profile)


def _find_counters(profiles: dict[int, ValueProfile]) -> dict[int, TypeVerdict]:
    """Find a column that numbers the rows. Several in different orders are rankings, which are data."""
    numberings = [column for column, profile in profiles.items() if profile.is_numbering]
    if len(numberings) > 1 and not all(profiles[column].is_rising for column in numberings):
        return {}
    return dict.fromkeys(numberings, TypeVerdict(ColumnType.IDENTIFIER, "numbered like a row counter"))


def _find_crossed_factors(
    profiles: dict[int, ValueProfile], hints: dict[int, Hint]
) -> dict[int, TypeVerdict]:
    """Find design factors with too few levels to prove alone, that are balanced against a named one."""
    balanced = [
        column
        for column, profile in profiles.items()
        if profile.is_class_code and compute_log_balance_probability(profile.level_sizes) < 0
    ]
    named_hints = (Hint.DESIGN, Hint.CLASS)
    verdicts = {}
    for pair in combinations(balanced, 2):
        first, second = (profiles[column] for column in pair)
        if first.size != second.size or not any(hints.get(column) in named_hints for column in pair):
            continue
        sizes = np.unique(first.values * (second.high + 1) + second.values, return_counts=True)[1]
        is_crossed = len(sizes) == len(first.level_sizes) * len(second.level_sizes)
        if is_crossed and compute_log_balance_probability(sizes) < log(
            COINCIDENCE_PROBABILITY / len(profiles) ** 2
        ):
            for column in pair:
                suspicion = "" if hints.get(column) in named_hints else "balanced like the codes of a design"
                verdicts[column] = TypeVerdict(ColumnType.CODE, suspicion)
    return verdicts


def _is_panel_year(columns: Columns, column: int, labels: list[int], row_mask: np.ndarray) -> bool:
    """Whether calendar years identify the rows, together with a label."""
    years = columns.values[column][row_mask]
    if not np.isin(years, np.arange(1800, 2101)).all():
        return False
    texts = (columns.get_text(label)[row_mask] for label in labels)
    return any(
        2 * text.nunique() <= len(text) and pd.MultiIndex.from_arrays([text, years]).is_unique
        for text in texts
    )


def infer_column_types(
    columns: Columns, row_mask: np.ndarray, *, has_response: bool, is_transposed: bool
) -> dict[int, TypeVerdict]:
    """Return the type of each column that may be no measurement, judged on the rows in `row_mask`."""
    verdicts = {
        int(column): TypeVerdict(ColumnType.TEXT)
        for column in np.flatnonzero(~columns.find_numeric(row_mask))
    }
    for column, column_type in columns.raw.types.items():
        if (
            column not in verdicts or column_type is ColumnType.DATE
        ) and column not in columns.scored_columns:
            verdicts[column] = TypeVerdict(column_type)
    if (
        is_transposed
        and 0 not in verdicts
        and (header := ValueProfile(columns.values[0][row_mask])).is_unique
    ):
        # The file's first line is its header, unless it is a variable like any other.
        suspicion = "" if header.is_monotone else "the file's first line, which may name the observations"
        verdicts[0] = TypeVerdict(ColumnType.IDENTIFIER, suspicion)

    hints = {
        column: hint
        for column, name in enumerate(columns.names)
        if column not in verdicts and column not in columns.scored_columns and (hint := find_hint(name))
    }
    # Only a leading column without a name holds row names.
    for column in [column for column, hint in hints.items() if hint is Hint.ROW_NAMES]:
        if not columns.raw.names[column] and any(columns.raw.names[:column]):
            del hints[column]
    examined = (
        range(len(columns.names)) if len(columns.names) <= MAX_DESIGN_WIDTH else {0, len(columns.names) - 1}
    )
    candidates = {*hints, *np.flatnonzero(columns.is_zero_padded).tolist()}
    candidates |= {
        column for column in examined if not np.nan_to_num(np.modf(columns.values[column, :50])[0]).any()
    }
    profiles = {
        column: ValueProfile(columns.values[column][row_mask])
        for column in sorted(candidates - verdicts.keys())
    }
    profiles = {column: profile for column, profile in profiles.items() if profile.low < profile.high}

    unnamed = {column: profile for column, profile in profiles.items() if column in examined}
    inferred = {} if has_response else _find_crossed_factors(unnamed, hints)
    is_time = {column for column, hint in hints.items() if hint in TIME_HINTS}
    for column, profile in profiles.items():
        verdict = (
            _judge_named_column(hints[column], profile, has_response, column == 0)
            if column in hints
            else None
        )
        if columns.is_zero_padded[column] and profile.is_integer and not (verdict and not verdict.suspicion):
            verdict = TypeVerdict(ColumnType.CODE)
        if verdict and (not verdict.suspicion or column not in inferred):
            inferred[column] = verdict
    remaining = {
        column: profile for column, profile in unnamed.items() if column not in {*inferred, *is_time}
    }
    verdicts |= inferred | _find_counters(remaining)

    labels = [column for column, verdict in verdicts.items() if verdict.column_type is not ColumnType.DATE]
    for column in [column for column, hint in hints.items() if hint is Hint.YEAR and not has_response]:
        if _is_panel_year(columns, column, labels, row_mask):
            verdicts[column] = TypeVerdict(ColumnType.DATE)
    return verdicts


def report_column_types(
    columns: Columns, verdicts: dict[int, TypeVerdict], settled: set[int]
) -> Iterator[Finding]:
    """Turn `verdicts` into findings, with one for the unsettled columns that share a verdict."""
    by_verdict = defaultdict(list)
    for column, verdict in sorted(verdicts.items()):
        if column not in settled:
            by_verdict[verdict].append(column)
    for (column_type, suspicion), indices in by_verdict.items():
        if not suspicion:
            yield Finding(columns=indices, column_type=column_type)
            continue
        names = [columns.names[column] for column in indices]
        subject, pronoun = ("Column {} is", "it") if len(names) == 1 else ("Columns {} are", "them")
        yield Finding(
            evidence=f"{subject.format(quote_names(names))} {suspicion}.",
            remedy=f"Set the parameter exclude to {format_values(names)} to omit {pronoun},"
            f" or include to analyse {pronoun}.",
            columns=indices,
            column_type=column_type,
        )
