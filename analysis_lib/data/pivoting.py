"""Widen a long table, which has one row for each value."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis_lib.data.cells import Cells, ColumnType, RawTable
from analysis_lib.data.columns import Columns
from analysis_lib.data.findings import quote_names
from analysis_lib.data.inference.names import TIME_HINTS, find_hint
from analysis_lib.data.options import ReadOptions
from analysis_lib.data.readers.limits import check_size
from analysis_lib.data.selection import find_columns
from analysis_lib.errors import InputError


def _read_keys(columns: Columns, indices: Sequence[int]) -> pd.DataFrame:
    """Return the text of the columns that identify a value. None may be blank."""
    keys = pd.DataFrame({columns.names[column]: columns.get_text(column) for column in indices})
    for name, key in keys.items():
        blank_rows = columns.row_numbers[key == ""]
        if len(blank_rows):
            raise InputError(
                f"pivot: '{name}' is blank in row {blank_rows[0]}. Fill it in, or delete the row."
            )
    return keys


def _check_unique(columns: Columns, keys: pd.DataFrame, other_columns: Sequence[int]) -> None:
    """Raise if two rows give a value for the same observation and variable."""
    repeated = keys[keys.duplicated()].drop_duplicates()
    if repeated.empty:
        return
    remedy = "Remove or average the repeats."
    for column in other_columns:
        if not pd.concat([keys, columns.get_text(column)], axis=1).duplicated().any():
            remedy = f"'{columns.names[column]}' tells them apart: to keep them, put it first in pivot."
            break
    names = [", ".join(row) for row in repeated.to_numpy()]
    raise InputError(f"pivot: there are several values for {quote_names(names, 4)}. {remedy}")


def pivot_table(raw: RawTable, options: ReadOptions) -> RawTable:
    """Return one row for each observation and one column for each variable, as `options.pivot` names them.

    Any other column is kept if it is constant within each observation.
    """
    columns = Columns(raw.select_columns(range(len(raw.names))), replace(options, levels=()))
    named = find_columns(options.pivot, columns, "pivot")
    if len(named) < 3:
        raise InputError("pivot must name three different columns: ROW,VARIABLE,VALUE.")
    *row_columns, variable_column, value_column = named
    other_columns = [column for column in range(len(raw.names)) if column not in named]
    keys = _read_keys(columns, [*row_columns, variable_column])
    _check_unique(columns, keys, other_columns)

    row_codes = keys.groupby(list(keys)[:-1], sort=False).ngroup().to_numpy()
    first_rows = np.unique(row_codes, return_index=True)[1]
    variable_names = pd.Index(keys.iloc[:, -1].unique())
    if np.isfinite(columns.values[variable_column]).all():
        variable_names = pd.Index(keys.iloc[np.argsort(columns.values[variable_column]), -1].unique())
    check_size("The pivoted table", len(first_rows), len(variable_names))
    source_rows = np.full((len(variable_names), len(first_rows)), -1)
    source_rows[variable_names.get_indexer(keys.iloc[:, -1]), row_codes] = np.arange(len(keys))

    constant_columns = [
        column for column in other_columns if columns.get_text(column).groupby(row_codes).nunique().max() == 1
    ]
    kept_columns = [*row_columns, *constant_columns]
    values = raw.cells.get_column(value_column).array
    cells = [
        *(raw.cells.get_column(column).iloc[first_rows] for column in kept_columns),
        *(pd.Series(values.take(rows, allow_fill=True)) for rows in source_rows),
    ]
    names = [*(columns.names[column] for column in kept_columns), *variable_names]
    types = {index: raw.types[column] for index, column in enumerate(kept_columns) if column in raw.types}
    for index, name in enumerate(names[: len(row_columns)]):
        types[index] = ColumnType.DATE if find_hint(name) in TIME_HINTS else ColumnType.IDENTIFIER

    varying = [columns.names[column] for column in other_columns if column not in constant_columns]
    absent_count = np.count_nonzero(source_rows < 0)
    note = (
        f"The long table was pivoted: each '{columns.names[variable_column]}' is a variable, with the"
        " values of"
        f" '{columns.names[value_column]}'."
        + f" Absent combinations ({absent_count:,}) count as missing values." * bool(absent_count)
        + f" Excluded, since they vary within an observation: {quote_names(varying)}." * bool(varying)
    )
    return RawTable(
        names,
        replace(
            Cells.from_columns(cells, (len(first_rows), len(names))),
            row_numbers=columns.row_numbers[first_rows],
        ),
        raw.decimal,
        (*raw.notes, note),
        types=types,
        value_labels={
            index: raw.value_labels[column]
            for index, column in enumerate(kept_columns)
            if column in raw.value_labels
        },
        has_free_layout=False,
    )
