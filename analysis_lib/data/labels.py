"""The names of a table's observations."""

import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from analysis_lib.data.cells import ColumnType, deduplicate_names
from analysis_lib.data.columns import Columns

MAX_LABEL_LENGTH = 35
"""Text that is longer than this on average is a remark, not a name."""


def find_label_column(
    columns: Columns, types: Mapping[int, ColumnType], taken: Collection[int | None], row_mask: np.ndarray
) -> int | None:
    """Return the first column that tells the rows apart: short text, or else a date or an identifier."""
    for kind in (ColumnType.TEXT, ColumnType.DATE, ColumnType.IDENTIFIER):
        for column in sorted(
            column for column, other in types.items() if other is kind and column not in taken
        ):
            if kind is ColumnType.DATE and not columns.is_word[column].any():
                continue
            text = columns.get_text(column)[row_mask]
            sample = text.iloc[:200]
            is_remark = sample[sample != ""].str.len().mean() > MAX_LABEL_LENGTH or re.search(
                r"(?i)note|comment|remark", columns.names[column]
            )
            if not is_remark and text[text != ""].nunique() > 0.9 * np.count_nonzero(row_mask):
                return column
    return None


def make_labels(columns: Columns, label_column: int | None, row_mask: np.ndarray) -> pd.Index:
    """Return a unique label for each of these rows: its name, or else its number from 1."""
    if label_column is None:
        return pd.RangeIndex(1, np.count_nonzero(row_mask) + 1)
    labels = pd.Index(columns.get_text(label_column)[row_mask].replace("", "(blank)")).rename(None)
    return labels if labels.is_unique else pd.Index(deduplicate_names(labels.tolist()))


def describe_labels(
    columns: Columns, label_column: int | None, row_mask: np.ndarray, *, is_transposed: bool
) -> str:
    """Say how the rows are named, unless they are simply numbered as in the file."""
    if label_column is not None:
        has_repeats = not columns.get_text(label_column)[row_mask].is_unique
        name = columns.names[label_column]
        source = "the unnamed first column" if name == "Unnamed: 0" else f"'{name}'"
        if is_transposed and label_column == 0:
            source = "the column names of the table before it was transposed"
        return f"Rows are labelled by {source}{'; duplicate labels get a numeric suffix' * has_repeats}."
    row_numbers = columns.row_numbers[row_mask]
    if row_numbers[-1] - len(row_numbers) in (0, 1):
        return ""
    if row_numbers[-1] - row_numbers[0] < len(row_numbers):
        return f"Rows are numbered from 1; row 1 is the file's row {row_numbers[0]}."
    return "Rows are numbered from 1; the result files also give the row numbers in the input file."
