"""Write CSV files that are safe from formula injection in a spreadsheet."""

from typing import IO

import pandas as pd
lazy import pyarrow
lazy from pyarrow import csv

from analysis_lib.threads import map_in_threads

CHUNK_CELL_COUNT = 100_000
MIN_CHUNK_ROW_COUNT = 1000


def _escape_formulas(text: pd.Series) -> pd.Series:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula. Numbers are unchanged."""
    text = text.astype("str")
    is_formula = text.str.match(r"\s*[=+\-@\t\r]") & ~text.str.fullmatch(r"[+-]?\d+\.?\d*(e[+-]?\d+)?")
    return text.mask(is_formula, "'" + text)


def write_csv(frame: pd.DataFrame, file: IO[bytes]) -> None:
    """Write `frame` and its index, unrounded, as UTF-8 with the byte order mark that Excel needs."""
    flat = frame.reset_index(allow_duplicates=True)
    columns = [
        column if column.dtype.kind in "fiub" else _escape_formulas(column) for _, column in flat.items()
    ]
    names = list(_escape_formulas(flat.columns.to_series()))
    table = pyarrow.table([pyarrow.array(column) for column in columns], names)
    chunk_size = max(MIN_CHUNK_ROW_COUNT, CHUNK_CELL_COUNT // len(names))

    def format_chunk(start: int) -> pyarrow.Buffer:
        stream = pyarrow.BufferOutputStream()
        options = csv.WriteOptions(include_header=start == 0, batch_size=chunk_size)
        csv.write_csv(table.slice(start, chunk_size), stream, options)
        return stream.getvalue()

    starts = range(0, max(len(table), 1), chunk_size)
    file.write(b"\xef\xbb\xbf")
    file.writelines(map_in_threads(format_chunk, starts, use_threads=len(starts) > 1))
