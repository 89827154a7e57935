"""What a reader returns: a file's cells, and whatever the file declares about them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import pyarrow

_NUMBER_TYPES = {int, float, Decimal, np.float64, np.float32, np.int64, np.int32}
MAX_EXACT_INTEGER = 2**53


class ColumnType(StrEnum):
    """What a column holds, if not measurements, as a report words it."""

    TEXT = "not numeric"
    IDENTIFIER = "an identifier"
    CODE = "a code"
    DATE = "a date or time index"
    WEIGHT = "a case weight; the analysis is unweighted"


def format_cell(cell: object) -> str:
    """Return a cell as a name or label. A workbook holds the year 2023 as the float 2023.0."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime):
        return "" if cell is pd.NaT else str(cell).removesuffix(" 00:00:00")
    return "" if cell is None or cell is pd.NA or cell != cell else " ".join(str(cell).split())


def deduplicate_names(names: Sequence[str]) -> list[str]:
    """Return the names, with (2), (3), ... after any repeat."""
    taken = set(names)
    counts = Counter[str]()
    result = []
    for name in names:
        counts[name] += 1
        unique = name
        while counts[name] > 1 and unique in taken:
            unique = f"{name} ({counts[name]})"
            counts[name] += unique in taken
        taken.add(unique)
        result.append(unique)
    return result


def _format_object(cell: object) -> str:
    if isinstance(cell, str):
        return cell.encode(errors="replace").decode()
    return format_cell(cell) if pd.api.types.is_scalar(cell) and not isinstance(cell, bytes) else repr(cell)


def _split_column(column: Any) -> tuple[np.ndarray | float, pyarrow.Array | None]:
    """Return a column's numbers, and its other cells as text, if it has any."""
    if isinstance(column.dtype, pd.StringDtype):
        return np.nan, pyarrow.array(column, pyarrow.large_string())
    if column.dtype.kind in "fiu":
        is_numpy = isinstance(column.dtype, np.dtype)
        numbers = column.values if is_numpy else column.to_numpy(dtype=float, na_value=np.nan)
        if column.dtype.kind == "f" or not (np.abs(numbers) >= MAX_EXACT_INTEGER).any():
            return numbers, None
        return np.nan, pyarrow.array(
            column.astype("str"), pyarrow.large_string()
        )  # A long ID keeps its digits.
    if isinstance(column, pd.Series) and column.dtype.kind in "Mm" and column.dtype != object:
        return np.nan, pyarrow.array(column.astype("str"), pyarrow.large_string())
    cells = column.tolist()
    numbers = np.array([float(cell) if type(cell) in _NUMBER_TYPES else np.nan for cell in cells])
    text = [None if type(cell) in _NUMBER_TYPES else _format_object(cell) for cell in cells]
    return numbers, pyarrow.array(text, pyarrow.large_string()) if any(text) else None


@dataclass(frozen=True)
class Cells:
    """A rectangle of cells, stored by column so that a wide table costs no more than a long one.

    Attributes
    ----------
    row_numbers : ndarray
        Each row's number in the file, from 1.
    numbers : ndarray of shape (columns, rows)
        The cells that the reader gave as numbers, and NaN elsewhere.
    text_columns : ndarray
        The indices of the columns that hold any text.
    text : Series
        Those columns' cells, end to end. A cell that is a number is missing here.
    """

    row_numbers: np.ndarray
    numbers: np.ndarray
    text_columns: np.ndarray
    text: pd.Series

    @classmethod
    def from_columns(cls, columns: Iterable[Any], shape: tuple[int, int], first_row_number: int = 1) -> Self:
        """Collect Series or object arrays. `shape` is (rows, columns)."""
        numbers = np.empty(shape[::-1])
        texts = {}
        for index, column in enumerate(columns):
            numbers[index], text = _split_column(column)
            if text is not None:
                texts[index] = text
        chunks = [*getattr(text, "chunks", [text]) for text in texts.values()]
        flat = pyarrow.chunked_array(chunks, pyarrow.large_string()).combine_chunks()
        row_numbers = np.arange(shape[0]) + first_row_number
        return cls(row_numbers, numbers, np.array(list(texts), dtype=int), pd.Series(flat, dtype="str"))

    @classmethod
    def from_lines(cls, lines: Iterable[list[str]], *, are_columns: bool, first_row_number: int = 1) -> Self:
        """Collect a text file's split lines, as rows or as columns. Short lines are padded."""
        arrays = [pyarrow.array(line, pyarrow.large_string()) for line in lines]
        lengths = np.array(list(map(len, arrays)), dtype=int)
        flat = pyarrow.chunked_array(arrays, pyarrow.large_string()).combine_chunks()
        arrays.clear()
        offsets = np.arange(lengths.max(initial=0))
        shape = (len(lengths), len(offsets)) if are_columns else (len(offsets), len(lengths))
        if not are_columns or (lengths < len(offsets)).any():
            positions = (np.cumsum(lengths) - lengths)[:, None] + offsets
            is_padding = offsets >= lengths[:, None]
            order: Literal["C", "F"] = "C" if are_columns else "F"
            flat = flat.take(pyarrow.array(positions.ravel(order), mask=is_padding.ravel(order)))
        row_numbers = np.arange(shape[1]) + first_row_number
        return cls(row_numbers, np.full(shape, np.nan), np.arange(shape[0]), pd.Series(flat, dtype="str"))

    @property
    def row_count(self) -> int:
        """The number of rows."""
        return len(self.row_numbers)

    @cached_property
    def is_filled(self) -> np.ndarray:
        """Whether each cell, by column and row, holds anything but spaces."""
        is_filled = ~np.isnan(self.numbers)
        has_text = (self.text.str.strip().str.len() > 0).to_numpy()
        is_filled[self.text_columns] |= has_text.reshape(len(self.text_columns), self.row_count)
        return is_filled

    def get_typed_text(self, column: int) -> pd.Series | None:
        """Return a column's text cells as typed, or None if it has none."""
        position = int(np.searchsorted(self.text_columns, column))
        if position == len(self.text_columns) or self.text_columns[position] != column:
            return None
        start = position * self.row_count
        return self.text.iloc[start : start + self.row_count].reset_index(drop=True)

    def get_column(self, column: int) -> pd.Series:
        """Return a column as `from_columns` takes it: numbers, text, or objects if it holds both."""
        numbers = pd.Series(self.numbers[column])
        text = self.get_typed_text(column)
        if text is None:
            return numbers
        return text if numbers.isna().all() else text.astype(object).where(text.notna(), numbers)

    def append_columns(self, other: Self) -> Self:
        """Return these columns followed by those of `other`, which has the same rows."""
        return replace(
            self,
            numbers=np.vstack([self.numbers, other.numbers]),
            text_columns=np.r_[self.text_columns, other.text_columns + len(self.numbers)],
            text=pd.concat([self.text, other.text], ignore_index=True),
        )

    def get_row(self, row: int, max_columns: int | None = None) -> list[str]:
        """Return a row's cells as tidy text."""
        cells = self.numbers[:max_columns, row].astype(object)
        columns = self.text_columns[self.text_columns < len(cells)]
        text = self.text.array.take(np.arange(len(columns)) * self.row_count + row)
        cells[columns[~text.isna()]] = text[~text.isna()].to_numpy()
        return list(map(format_cell, cells.tolist()))

    def select(self, row_mask: np.ndarray, column_mask: np.ndarray | None = None) -> Self:
        """Return some of the rows and columns."""
        column_mask = np.ones(len(self.numbers), dtype=bool) if column_mask is None else column_mask
        if row_mask.all() and column_mask.all():
            return self
        keeps_text = column_mask[self.text_columns]
        text = self.text.array[np.outer(keeps_text, row_mask).ravel()]
        return replace(
            self,
            row_numbers=self.row_numbers[row_mask],
            numbers=self.numbers[np.ix_(column_mask, row_mask)],
            text_columns=(np.cumsum(column_mask) - 1)[self.text_columns[keeps_text]],
            text=pd.Series(text),
        )


@dataclass(frozen=True)
class MetadataJoin:
    """Which columns came from a metadata file, and which labels did not match.

    Attributes
    ----------
    label : str
        The data's column of labels.
    unmatched_labels : Series
        The labels that the file lacks, by row index.
    unused_keys : list of str
        The file's labels that the data lack.
    """

    file_name: str
    columns: range
    label: str
    unmatched_labels: pd.Series
    unused_keys: list[str]


@dataclass(frozen=True)
class RawTable:
    """The cells below a file's header, and its declarations. Mappings are keyed by column index.

    Attributes
    ----------
    names : list of str
        As written: they may be blank or repeated.
    decimal : str, optional
        The decimal mark, if the file shows it.
    types : mapping
        The columns that the file declares to be no measurements.
    value_labels : mapping
        What a statistical package says that a column's numbers stand for.
    header_labels : tuple of str
        The first cell of each line above the data.
    blank_lines : sequence of int
        The numbers of a text file's lines that have no cells, not even empty ones.
    has_free_layout : bool
        Whether the format lets blank lines, comments and footnotes stand among the rows.
    """

    names: list[str]
    cells: Cells
    decimal: str | None = "."
    notes: tuple[str, ...] = ()
    units: Mapping[int, str] = field(default_factory=dict)
    meanings: Mapping[int, str] = field(default_factory=dict)
    types: Mapping[int, ColumnType] = field(default_factory=dict)
    value_labels: Mapping[int, Mapping[Any, str]] = field(default_factory=dict)
    header_labels: tuple[str, ...] = ()
    blank_lines: Sequence[int] = ()
    has_free_layout: bool = True
    metadata: MetadataJoin | None = None

    @property
    def metadata_columns(self) -> range:
        """The indices of the columns that came from a metadata file."""
        return self.metadata.columns if self.metadata else range(0)

    def select_columns(self, indices: Sequence[int]) -> RawTable:
        """Return a copy of some columns' cells and value labels."""
        cells = Cells.from_columns(map(self.cells.get_column, indices), (self.cells.row_count, len(indices)))
        return RawTable(
            [self.names[column] or f"Unnamed: {column}" for column in indices],
            replace(cells, row_numbers=self.cells.row_numbers),
            self.decimal,
            value_labels={
                index: self.value_labels[column]
                for index, column in enumerate(indices)
                if column in self.value_labels
            },
        )
