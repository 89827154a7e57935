"""A matrix of numbers, typed out or in a file."""

from pathlib import Path

import numpy as np

from analysis_lib.data.findings import Decision
from analysis_lib.data.inference.cell_values import find_unreadable_cells
from analysis_lib.data.loading import read_columns
from analysis_lib.data.options import ReadOptions


def load_matrix(source: str | Path | list[list[float]]) -> tuple[list[list[float]], dict[str, str]]:
    """Read a matrix of numbers.

    Parameters
    ----------
    source : str, Path or list of lists
        A file, in which row and column names are optional, or the rows themselves.

    Returns
    -------
    rows : list of lists
    checksums : dict
        The file's SHA-256 by its name, or empty for a list.
    """
    if isinstance(source, list):
        return source, {}
    columns, name, checksum = read_columns(source, ReadOptions(header=[0]))
    column_count, row_count = columns.values.shape
    first_row = 0
    first_column = 0
    # Names can be numbers, but the corner between two sets of names is not one.
    if np.isnan(columns.values[0, 0]) or row_count == column_count + 1:
        first_column = int(row_count == column_count or np.isnan(columns.values[0, -1]))
        first_row = int(row_count >= column_count)
    decision = Decision(row_count)
    decision.add(
        find_unreadable_cells(columns, range(first_column, column_count), np.arange(row_count) >= first_row)
    )
    decision.raise_questions()
    return columns.values[first_column:, first_row:].T.tolist(), {name: checksum}
