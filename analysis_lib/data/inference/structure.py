"""Rows that are no observations, and tables that are not of observations by variables."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from analysis_lib.data.columns import Columns
from analysis_lib.data.findings import Finding, format_values, quote_names
from analysis_lib.data.inference.names import TIME_HINTS, find_hint, split_words

LEADING_ROW_COUNT = 8
MIN_AXIS_LENGTH = 8
SAMPLE_SIZE = 200
_ANNOTATION_WORDS = {"end", "gc", "length", "mz", "position", "start", "wavelength", "wavenumber", "width"}
_KEY_WORDS = {
    "analyte",
    "indicator",
    "item",
    "key",
    "measure",
    "metric",
    "parameter",
    "question",
    "series",
    "variable",
}


def _is_monotone(rows: np.ndarray) -> np.ndarray:
    steps = np.diff(rows, axis=1)
    return (steps > 0).all(axis=1) | (steps < 0).all(axis=1)


def find_annotation_rows(
    columns: Columns, measurements: np.ndarray, label_column: int | None, *, is_transposed: bool
) -> Iterator[Finding]:
    """Find rows that describe the variables: a spectrum's axis, or with `transpose` a gene's annotations."""
    row_count = len(columns.row_numbers)
    if len(measurements) < MIN_AXIS_LENGTH or row_count < 4:
        return
    sampled_columns = measurements[:: 1 + len(measurements) // (10 * SAMPLE_SIZE)]
    rows = columns.values[sampled_columns, :SAMPLE_SIZE].T
    labels = None if label_column is None else columns.get_text(label_column)
    is_monotone = _is_monotone(rows)
    is_suspect = np.zeros(row_count, dtype=bool)
    if np.count_nonzero(is_monotone) <= min(2, len(rows) / 4):
        is_suspect[: min(3, row_count)] = is_monotone[:3]

    if is_transposed:
        word_counts = np.count_nonzero(columns.is_word[sampled_columns], axis=0)
        if word_counts.any():
            word_counts -= np.count_nonzero(
                (columns.is_word & columns.is_unquantified)[sampled_columns], axis=0
            )
        is_text = word_counts > np.count_nonzero(np.isfinite(columns.values[sampled_columns]), axis=0)
        if is_text.any():
            listed = quote_names(columns.row_numbers[is_text] if labels is None else labels[is_text])
            yield Finding(
                evidence=f"Excluded as annotations, since they contain text: the file's columns {listed}.",
                rows=np.flatnonzero(is_text).tolist(),
                description=f"{listed} (annotations)",
            )
        sizes = pd.DataFrame(np.abs(rows)).mean(axis=1).to_numpy()
        is_far_larger = sizes > 20 * np.nanmedian(sizes)
        is_suspect[:LEADING_ROW_COUNT] |= is_far_larger[:LEADING_ROW_COUNT]
        if labels is not None:
            is_suspect[:SAMPLE_SIZE] |= [
                bool(_ANNOTATION_WORDS & set(split_words(label))) for label in labels[:SAMPLE_SIZE]
            ]
        is_suspect &= ~is_text

    suspects = np.flatnonzero(is_suspect).tolist()
    if suspects:
        names = ["" if labels is None else labels[row] for row in suspects]
        names = [
            name if name and name not in columns.indices else f"row:{columns.row_numbers[row]}"
            for name, row in zip(names, suspects, strict=True)
        ]
        yield Finding(
            evidence=f"{quote_names(names)} may be an axis or annotation, and not an observation.",
            remedy=f"If so, set the parameter drop_rows to {format_values(names)}; if not,"
            " set include to that.",
            rows=suspects,
        )


def find_square_matrix(values: np.ndarray, name: str, column_names: Sequence[str]) -> Iterator[Finding]:
    """Find a correlation, covariance or distance matrix, whole or as one triangle."""
    if not 3 <= len(values) == values.shape[1]:
        return
    is_known = np.isfinite(values)
    is_triangle = not (np.triu(is_known, 1).any() and np.tril(is_known, -1).any())
    if (is_triangle and is_known.sum() >= 1.5 * len(values)) or np.allclose(values, values.T, rtol=1e-3):
        kind = "correlation matrix" if np.allclose(np.diag(values), 1) else "covariance or distance matrix"
        yield Finding(
            evidence=f"{name} is square and symmetric, like a {kind}. The analysis needs the"
            " observations that it was computed from.",
            remedy="If its rows are observations, set the parameter columns to"
            f" {column_names[0]}:{column_names[-1]}.",
        )


def _find_row_keys(frame: pd.DataFrame, key: int) -> list[int]:
    """Return as few columns of `frame` as identify its rows together with `key`, preferring earlier ones."""
    row_keys = sorted(frame.columns.drop(key))
    distinct_count = len(frame.drop_duplicates())
    for column in row_keys[::-1]:
        others = [other for other in row_keys if other != column]
        if others and len(frame[[*others, key]].drop_duplicates()) == distinct_count:
            row_keys = others
    return row_keys


def find_long_format(
    columns: Columns, measurements: Sequence[int], labels: Sequence[int], row_mask: np.ndarray
) -> Iterator[Finding]:
    """Find a table whose one column of values mixes the variables that another column names."""
    unnamed = (column for column in measurements if find_hint(columns.names[column]) is None)
    value_columns = list(islice(unnamed, 2))
    if len(value_columns) != 1:
        return
    value_name = columns.names[value_columns[0]]
    for key in [label for label in labels if find_hint(columns.names[label]) not in TIME_HINTS]:
        is_named = _KEY_WORDS & set(split_words(columns.names[key])) or value_name.casefold() == "value"
        other_keys = {*measurements, *labels} - {key, *value_columns}
        if not (is_named and other_keys):
            continue
        frame = pd.DataFrame({column: columns.get_text(column)[row_mask] for column in [key, *other_keys]})
        cell_count = len(frame.drop(columns=key).drop_duplicates()) * frame[key].nunique()
        is_best_key = _KEY_WORDS & set(split_words(columns.names[key])) or key == labels[-1]
        if is_best_key and frame[key].nunique() > 1 and cell_count < 2 * len(frame):
            pivot = [*_find_row_keys(frame, key), key, *value_columns]
            remedy = f"Set the parameter pivot to {format_values(columns.names[column] for column in pivot)}."
            if len(measurements) > 1:
                names = format_values(columns.names[column] for column in measurements)
                remedy += f" To analyse it as it is, set the parameter columns to {names}."
            yield Finding(
                evidence=f"The table is in long format: '{value_name}' mixes the variables that"
                f" '{columns.names[key]}' names.",
                remedy=remedy,
            )
            return
