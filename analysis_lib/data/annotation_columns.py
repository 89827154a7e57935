"""Columns that are plotted but not analysed. Their missing values cost no row."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis_lib.data.cells import ColumnType
from analysis_lib.data.columns import Columns
from analysis_lib.errors import InputError

MAX_DISCRETE_COLOURS = 7
MAX_LEVEL_COUNTS = {"colour": 30, "marker": 11, "supplementary": 100}
MISSING_LEVEL = "(missing)"


def _read_levels(parameter: str, columns: Columns, column: int, row_mask: np.ndarray) -> pd.Series:
    levels = columns.get_levels(column)[row_mask]
    if levels.nunique() > MAX_LEVEL_COUNTS[parameter]:
        raise InputError(
            f"{parameter}: '{levels.name}' has over {MAX_LEVEL_COUNTS[parameter]} levels. Name a column"
            " with fewer."
        )
    return levels


def read_colours(columns: Columns, column: int, row_mask: np.ndarray) -> pd.Series:
    """Return classes to colour the rows by, or numbers if there are many."""
    levels = columns.get_levels(column)[row_mask]
    is_numeric = not (columns.is_word[column] & row_mask).any() and column not in columns.raw.value_labels
    if (
        is_numeric
        and levels.nunique() > MAX_DISCRETE_COLOURS
        and columns.raw.types.get(column) is not ColumnType.CODE
    ):
        return pd.Series(columns.values[column][row_mask], name=levels.name)
    return _read_levels("colour", columns, column, row_mask).fillna(MISSING_LEVEL)


def read_markers(columns: Columns, column: int, row_mask: np.ndarray) -> pd.Series:
    """Return classes to show by marker shape."""
    return _read_levels("marker", columns, column, row_mask).fillna(MISSING_LEVEL)


def find_numeric_supplementary(
    columns: Columns, indices: list[int], types: Mapping[int, ColumnType], row_mask: np.ndarray
) -> list[int]:
    """Return those of `indices` that hold numbers, and neither text nor the codes of categories."""
    return [
        column
        for column in indices
        if types.get(column) not in (ColumnType.TEXT, ColumnType.CODE)
        and np.isfinite(columns.values[column][row_mask]).any()
    ]


def read_supplementary(
    columns: Columns, indices: list[int], types: Mapping[int, ColumnType], row_mask: np.ndarray
) -> pd.DataFrame:
    """Return the supplementary variables: floats if numeric, and otherwise text."""
    numeric_indices = find_numeric_supplementary(columns, indices, types, row_mask)
    return pd.DataFrame(
        {
            columns.names[column]: columns.values[column][row_mask]
            if column in numeric_indices
            else _read_levels("supplementary", columns, column, row_mask).array
            for column in indices
        }
    )
