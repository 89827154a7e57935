"""The largest inputs accepted. Anything larger is refused before it is loaded."""

from collections.abc import Iterator
from typing import IO

from analysis_lib.errors import InputError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 120_000_000
# A workbook is loaded whole, a Python object to a cell, so its limits are lower.
MAX_WORKBOOK_CELLS = 10_000_000
MAX_WORKBOOK_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 2_500_000_000


def check_size(name: str, row_count: int, column_count: int, *, is_partial: bool = False) -> None:
    """Refuse a table past the limits. `is_partial` says that the counts are lower bounds."""
    for count, limit, unit in (
        (row_count, MAX_ROWS, "rows"),
        (column_count, MAX_COLUMNS + 1, "columns"),  # One more holds the labels.
        (row_count * column_count, MAX_CELLS, "cells"),
    ):
        if count > limit:
            size = "too many" if is_partial else f"{count:,}"
            limit = MAX_COLUMNS if unit == "columns" else limit
            raise InputError(f"{name} has {size} {unit}; the limit is {limit:,}. Save a smaller part of it.")


def read_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield a stream's bytes, a few megabytes at a time."""
    return iter(lambda: stream.read(1 << 22), b"")
