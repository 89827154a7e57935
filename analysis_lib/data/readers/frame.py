"""DataFrames and Parquet files, whose columns have their names and types already."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
lazy from pyarrow import parquet

from analysis_lib.data.cells import Cells, ColumnType, RawTable, format_cell
from analysis_lib.data.options import ReadOptions
from analysis_lib.data.readers.grid import read_grid
from analysis_lib.data.readers.limits import check_size
from analysis_lib.errors import InputError


def _flatten_name(column: object) -> str:
    parts = column if isinstance(column, tuple) else [column]
    return " ".join(dict.fromkeys(map(format_cell, parts))).strip()


def _get_declared_type(dtype: object) -> ColumnType | None:
    if isinstance(dtype, pd.CategoricalDtype) and not dtype.ordered:
        return ColumnType.CODE
    return ColumnType.DATE if getattr(dtype, "kind", "") == "M" else None


def read_frame(frame: pd.DataFrame, name: str, options: ReadOptions) -> RawTable:
    """Read a frame. An index that does more than count the rows becomes columns that name them."""
    check_size(name, *(frame.shape[::-1] if options.transpose else frame.shape))
    is_counter = frame.index.name is None and frame.index.dtype.kind == "i"
    # With `transpose` the variables need names, so a counter stays unless a column of text gives them.
    if is_counter and (not options.transpose or frame.dtypes.iloc[0].kind == "O"):
        index_frame = frame.iloc[:, :0]
    else:
        index_frame = frame.iloc[:, :0].set_axis([], axis=1).reset_index(allow_duplicates=True)
    names = [_flatten_name(column) for column in [*index_frame, *frame]]
    if options.transpose:
        body = np.hstack([index_frame.to_numpy(dtype=object), frame.to_numpy(dtype=object)])
        table = read_grid(np.vstack([np.array(names, dtype=object), body]), name, options, ".")
        return replace(table, types={0: ColumnType.IDENTIFIER})
    dtypes = [*index_frame.dtypes, *frame.dtypes]
    types = {index: kind for index, dtype in enumerate(dtypes) if (kind := _get_declared_type(dtype))}
    types |= {index: ColumnType.IDENTIFIER for index in range(index_frame.shape[1]) if index not in types}
    columns = (column for _, column in chain(index_frame.items(), frame.items()))
    return RawTable(
        names, Cells.from_columns(columns, (len(frame), len(names))), types=types, has_free_layout=False
    )


def read_parquet(path: Path, options: ReadOptions) -> RawTable:
    """Read a Parquet file."""
    try:
        with path.open("rb") as stream:
            file = parquet.ParquetFile(stream)
            shape = (file.metadata.num_rows, file.metadata.num_columns)
            check_size(path.name, *(shape[::-1] if options.transpose else shape))
            table = file.read()
    except pyarrow.ArrowException:
        raise InputError(f"{path.name} is not a readable Parquet file. Save it again.") from None
    try:
        frame = table.to_pandas(split_blocks=True)
    except TypeError:  # pandas writes some names of Arrow types that it cannot read back.
        frame = table.to_pandas(split_blocks=True, ignore_metadata=True)
    return read_frame(frame, path.name, options)
