"""Cells of the analysed columns that cannot be taken as they stand: words, and codes for a missing value."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from analysis_lib.data.columns import BOOLEAN_WORDS, Columns
from analysis_lib.data.findings import Finding, format_values, quote_names
from analysis_lib.data.numbers import looks_numeric
from analysis_lib.methods.preprocessing import SPECTRAL_STEPS

MAX_LISTED_WORDS = 8
MAX_LISTED_COLUMNS = 200
_ALL_NINES = [10**digits - 1 for digits in range(2, 10)]
_NUMERIC_CODES = np.array(
    [sign * (nines - less) for nines in _ALL_NINES for less in (0, 1, 2) for sign in (1, -1)]
    + [-9, 888, -888, 8888, -8888, 999.9, -999.9, 9999.9, 999.99, -99.9, -99.99]
)


def _group_by_words(
    columns: Columns, indices: list[int], row_mask: np.ndarray
) -> dict[tuple[str, ...], list[int]]:
    """Group the columns at `indices` by the first few words that they hold, other than true and false."""
    if not indices:
        return {}
    cells = columns.raw.cells
    is_selected = (
        columns.is_word[cells.text_columns] & row_mask & np.isin(cells.text_columns, indices)[:, None]
    )
    positions = np.flatnonzero(is_selected)
    words = pd.DataFrame(
        {
            "column": cells.text_columns[positions // cells.row_count],
            "word": cells.text.iloc[positions].str.strip(),
        }
    )
    words = words.drop_duplicates().groupby("column").head(MAX_LISTED_WORDS + 1)
    words_by_column = defaultdict(list)
    for column, word in zip(words["column"].tolist(), words["word"].tolist(), strict=True):
        words_by_column[column].append(word)
    groups = defaultdict(list)
    for column, distinct in words_by_column.items():
        if distinct[0].lower() not in BOOLEAN_WORDS or columns.get_booleans(column, row_mask) is None:
            groups[tuple(sorted(distinct))].append(column)
    return groups


def find_unreadable_cells(
    columns: Columns, indices: Sequence[int], row_mask: np.ndarray
) -> Iterator[Finding]:
    """Find words among numbers, unclear decimal marks and mixed units, in the columns at `indices`."""
    unclear = [column for column in indices if column in columns.unclear_marks]
    if unclear:
        yield Finding(
            evidence=f"Column '{columns.names[unclear[0]]}' is ambiguous:"
            f" {columns.unclear_marks[unclear[0]]} could hold a decimal mark or a thousands separator.",
            remedy="Set the parameter decimal to point or comma.",
        )
    for column in [column for column in indices if column in columns.mixed_units]:
        name = columns.names[column]
        yield Finding(
            evidence=f"Column '{name}' mixes units: {columns.mixed_units[column]}.",
            remedy=f"Use one, or set the parameter exclude to {format_values([name])}.",
        )

    has_words = (columns.is_word & row_mask).any(axis=1)
    worded = [column for column in indices if has_words[column] and column not in columns.unclear_marks]
    for distinct_words, group in _group_by_words(columns, worded, row_mask).items():
        words = columns.get_words(group[0], row_mask)
        names = [columns.names[column] for column in group]
        is_mistyped_number = looks_numeric(words.iloc[:1])[0]
        cause = " with the decimal mark of the rest" if is_mistyped_number else ""
        remedy = f"Correct it, or set the parameter exclude to {format_values(names[:MAX_LISTED_COLUMNS])}."
        if len(distinct_words) <= MAX_LISTED_WORDS and not is_mistyped_number:
            remedy += f" For missing values, set the parameter missing to {format_values(distinct_words)}."
        if words.index[0] < 3:
            remedy += " If the row is above the data, set header."
        location = f"Column '{names[0]}', row {columns.row_numbers[words.index[0]]}"
        evidence = f"{location}: '{words.iloc[0]}' is not a number{cause}.{_name_other_columns(names)}"
        yield Finding(evidence=evidence, remedy=remedy)


def _name_other_columns(names: Sequence[str]) -> str:
    return f" The same holds in {quote_names(names[1:], 3)}." if len(names) > 1 else ""


def _is_extreme_value(values: np.ndarray, extreme: float) -> bool:
    """Whether `extreme` lies further from the other values than their range, or alone far below zero."""
    larger_codes = _NUMERIC_CODES[np.abs(_NUMERIC_CODES) > abs(extreme) / 2]
    others = values[np.isfinite(values) & (values != extreme) & ~np.isin(values, larger_codes)]
    if not len(others):
        return False
    distance = max(others.min() - extreme, extreme - others.max())
    return (
        distance > np.ptp(others) * (1 if abs(extreme) > 100 else 3) > 0 or extreme < -90 < 0 <= others.min()
    )


def _find_rating_codes(values: np.ndarray) -> tuple[list[float], bool]:
    """Return the codes among 7 to 9 that stand apart from a rating scale, and whether that is conclusive."""
    values = values[np.isfinite(values)]
    if len(values) < 20 or values.min() not in (0, 1) or (values % 1).any():
        return [], False
    counts = np.bincount(values.astype(int), minlength=11)
    top = int(values.min() + counts[int(values.min()) :].argmin()) - 1
    codes = [float(code) for code in np.flatnonzero(counts) if code > top]
    code_count = counts[top + 1 :].sum()
    if not codes or min(codes) < 7 or top - values.min() < 1 or 3 * code_count > len(values):
        return [], False
    return codes, bool(code_count >= 3 and min(codes) - top > 2)


def _find_coded_columns(values: np.ndarray, are_counts: bool) -> dict[int, list[float]]:
    """Return the suspected codes in each row of `values`, which is a variable."""
    lows = np.fmin.reduce(values, axis=1)
    highs = np.fmax.reduce(values, axis=1)
    codes: dict[int, list[float]] = defaultdict(list)
    is_conclusive: dict[int, bool] = {}
    for extremes in (lows, highs):
        for index in np.flatnonzero(np.isin(extremes, _NUMERIC_CODES)).tolist():
            extreme = extremes[index]
            if _is_extreme_value(values[index], extreme):
                is_alike = (np.sign(_NUMERIC_CODES) == np.sign(extreme)) & (
                    np.abs(_NUMERIC_CODES) > abs(extreme) / 2
                )
                present = values[index][np.isin(values[index], _NUMERIC_CODES[is_alike])]
                codes[index] += np.unique(present).tolist()
                is_conclusive[index] = extreme < 0 or len(present) > 1 or is_conclusive.get(index, False)

    # A single far value is a coincidence if it is not all nines, or if other columns have as far a value.
    single = [index for index in codes if not is_conclusive[index]]
    if single:
        sample = [index for index in range(0, len(values), 1 + len(values) // 200) if index not in codes]
        far_count = sum(_is_extreme_value(values[index], highs[index]) for index in sample) * (
            1 + len(values) // 200
        )
        for index in single:
            if highs[index] % 10 < 9 or far_count / highs[index] > 0.003:
                del codes[index]

    may_be_rating = np.isin(highs, (8, 9)) & (not are_counts)
    ratings = {index: _find_rating_codes(values[index]) for index in np.flatnonzero(may_be_rating).tolist()}
    ratings = {index: result for index, result in ratings.items() if result[0]}
    is_shared = len(ratings) >= max(3, len(values) / 4)
    codes |= {
        index: column_codes
        for index, (column_codes, is_certain) in ratings.items()
        if is_certain or is_shared
    }
    # Among thousands of columns of counts, a few positive values look like codes by chance.
    is_common = 100 * len(codes) >= len(values)
    return {
        index: column_codes
        for index, column_codes in codes.items()
        if is_common or min(column_codes) < 0 or max(column_codes) > 9000
    }


def find_missing_codes(
    columns: Columns,
    indices: Sequence[int],
    row_mask: np.ndarray,
    values: np.ndarray,
    *,
    steps: Sequence[str] = (),
) -> Iterator[Finding]:
    """Find numbers such as -999, or 9 on a scale of 1 to 5, that may stand for a missing value.

    Parameters
    ----------
    values : ndarray
        For each of the columns with these `indices`, its values in `row_mask`, and then any reference values.
    steps : sequence of str
        The preprocessing steps. One for counts declares that the values are no ratings.
    """
    if "none" in map(str.lower, columns.missing_codes):
        return
    own_values = values[:, : np.count_nonzero(row_mask)]
    are_counts = any(step not in SPECTRAL_STEPS for step in steps)
    by_code = defaultdict(list)
    for index, codes in _find_coded_columns(values, are_counts).items():
        for code in codes:
            if code in own_values[index]:
                by_code[code].append(index)
    for code, group in by_code.items():
        names = [columns.names[indices[index]] for index in group]
        row_number = columns.row_numbers[row_mask][own_values[group[0]] == code][0]
        # Where the number is also a real value of another column, the code must not apply there.
        is_real_elsewhere = np.count_nonzero((own_values == code).any(axis=1)) > len(group) and code > 0
        entries = [f"{name}={code:.10g}" for name in names] if is_real_elsewhere else [f"{code:.10g}"]
        yield Finding(
            evidence=f"Column '{names[0]}', row {row_number}: {code:.10g} lies far from the other values,"
            f" like a code for a missing value.{_name_other_columns(names)}",
            remedy=f"If it is one, set the parameter missing to {format_values(entries)}; if not, to none.",
        )
