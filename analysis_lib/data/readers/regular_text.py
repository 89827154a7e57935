"""A faster, multithreaded parser for a large text table that has no irregular row or cell."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
lazy from pyarrow import compute, csv

from analysis_lib.data.cells import MAX_EXACT_INTEGER, Cells
from analysis_lib.data.readers.limits import check_size

PLAIN_MISSING = ["", "NA", "NaN", "nan", "#N/A"]


def _has_padding_or_line_break(text: pyarrow.ChunkedArray) -> bool:
    return bool(compute.any(compute.match_substring_regex(text.unique(), r"^ |[\r\n]")).as_py())


def _has_long_integer(numbers: np.ndarray) -> bool:
    return (
        max(np.fmax.reduce(numbers, None, initial=0), -np.fmin.reduce(numbers, None, initial=0))
        >= MAX_EXACT_INTEGER
    )


def _convert_column(column: pyarrow.ChunkedArray) -> pd.Series:
    if column.type == pyarrow.float64():
        return pd.Series(column.to_numpy(), copy=False)
    text = pd.Series(column, dtype="str")
    return text.mask(text == "")


def read_regular_body(
    path: Path, name: str, start: int, is_plain: np.ndarray, *, sep: str, decimal: str, encoding: str
) -> Cells | None:
    """Read from row index `start` with Arrow: the `is_plain` columns as numbers, and the others as text.

    Return None wherever pandas might read the file differently: if a row has another length, a plain column
    has a word or a long integer, or a text cell has leading spaces or a line break.
    """
    if sep == " ":
        return None
    types = {
        str(index): pyarrow.float64() if plain else pyarrow.large_string()
        for index, plain in enumerate(is_plain)
    }
    try:
        with pyarrow.OSFile(bytes(path)) as stream:
            columns = csv.read_csv(
                stream,
                csv.ReadOptions(column_names=list(types), skip_rows_after_names=start, encoding=encoding),
                csv.ParseOptions(delimiter=sep, ignore_empty_lines=False),
                csv.ConvertOptions(column_types=types, null_values=PLAIN_MISSING, decimal_point=decimal),
            ).columns
        shape = (len(columns[0]), len(columns))
        check_size(name, *shape)
        if any(_has_padding_or_line_break(columns[index]) for index in np.flatnonzero(~is_plain)):
            return None
        cells = Cells.from_columns(map(_convert_column, columns), shape, start + 1)
        return None if _has_long_integer(cells.numbers) else cells
    except pyarrow.ArrowInvalid:
        return None
    finally:
        # Arrow would otherwise keep the memory for reuse.
        columns = None
        pyarrow.default_memory_pool().release_unused()
