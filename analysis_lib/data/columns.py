"""A table's columns, with the numbers that can be read from their cells."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis_lib.data.cells import RawTable, deduplicate_names, format_cell
from analysis_lib.data.numbers import MISSING, NO_RESULT, UNSAVED, parse_text
from analysis_lib.data.options import ReadOptions

CHUNK_CELL_COUNT = 1_000_000
_BOOLEAN_SPELLINGS = [("false", "true"), ("no", "yes"), ("n", "y")]
BOOLEAN_WORDS = {*pair for pair in _BOOLEAN_SPELLINGS}


def fold_answers(answers: Any) -> pd.Series:
    """Return worded answers in lower case, with single spaces."""
    return (
        pd.Series(answers, dtype="str").str.replace("[\\s\u00a0]+", " ", regex=True).str.strip().str.lower()
    )


class Columns:
    """The parsed columns of `raw`, whose array of numbers it takes over. Mappings are keyed by column index.

    Attributes
    ----------
    names : list of str
        Unique, and never blank.
    values : ndarray of shape (columns, rows)
        The numbers, with NaN for anything else.
    is_word : ndarray of bool
        The cells that are neither numbers nor missing values.
    is_percent, is_zero_padded, unclear_marks, mixed_units
        As in `ParsedText`.
    scored_columns : set of int
        The columns of worded answers that `levels` has turned into numbers.
    """

    def __init__(self, raw: RawTable, options: ReadOptions) -> None:
        self.raw = raw
        self.names = deduplicate_names([name or f"Unnamed: {index}" for index, name in enumerate(raw.names)])
        self.row_numbers = raw.cells.row_numbers
        self.values = raw.cells.numbers
        self.is_word = np.zeros(self.values.shape, dtype=bool)
        self.is_percent = np.zeros(len(self.names), dtype=bool)
        self.is_zero_padded = np.zeros(len(self.names), dtype=bool)
        self.unclear_marks: dict[int, str] = {}
        self.mixed_units: dict[int, str] = {}
        self.missing_codes = options.missing
        self._texts: dict[int, pd.Series] = {}
        self._parse_text_cells(options.decimal)
        self._mask_missing_codes()
        self.scored_columns = self._score_answers(options.levels) if options.levels else set()

    def _score_answers(self, levels: Sequence[str]) -> set[int]:
        """Score each column that has no numbers and mostly `levels`. Return those columns' indices."""
        cells = self.raw.cells
        scores = pd.Index(fold_answers(levels)).get_indexer(fold_answers(cells.text)) + 1
        scored_columns = set()
        for column, column_scores in zip(
            cells.text_columns.tolist(), scores.reshape(-1, cells.row_count), strict=True
        ):
            is_level = column_scores > 0
            if (
                is_level.sum() > (self.is_word[column] & ~is_level).sum()
                and np.isnan(self.values[column]).all()
            ):
                self.values[column, is_level] = column_scores[is_level]
                self.is_word[column, is_level] = False
                scored_columns.add(column)
        return scored_columns

    def _parse_text_cells(self, forced_mark: str | None) -> None:
        cells = self.raw.cells
        chunk_size = 1 + CHUNK_CELL_COUNT // cells.row_count
        for start in range(0, len(cells.text_columns), chunk_size):
            indices = cells.text_columns[start : start + chunk_size]
            text = cells.text.iloc[start * cells.row_count : (start + chunk_size) * cells.row_count]
            parsed = parse_text(text, self.row_numbers, self.raw.decimal, forced_mark)
            self.values[indices] = np.fmax(self.values[indices], parsed.values)
            self.is_word[indices] = parsed.is_word
            self.is_percent[indices] = parsed.is_percent
            self.is_zero_padded[indices] = parsed.is_zero_padded
            self.unclear_marks |= {indices[column]: cause for column, cause in parsed.unclear_marks.items()}
            self.mixed_units |= {indices[column]: cause for column, cause in parsed.mixed_units.items()}

    def split_missing_code(self, entry: str) -> tuple[int | None, str]:
        """Split an entry of `missing` such as q1=9 into its column, if it names one, and its code."""
        name, _, code = entry.rpartition("=")
        column = self.indices_by_folded_name.get(name.strip().casefold())
        return (None, entry) if column is None else (column, code.strip())

    def _mask_missing_codes(self) -> None:
        cells = self.raw.cells
        for column, code in map(self.split_missing_code, self.missing_codes):
            scope = slice(None) if column is None else slice(column, column + 1)
            with suppress(ValueError):
                self.values[scope][self.values[scope] == float(code.replace(",", "."))] = np.nan
            is_code = self._expand_text_mask(cells.text.str.strip() == code)
            self.is_word[scope] &= ~is_code[scope]
            self.values[scope][is_code[scope]] = np.nan

    @cached_property
    def indices(self) -> Mapping[str, int]:
        """Each column's index, by name."""
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def indices_by_folded_name(self) -> Mapping[str, int]:
        """Each column's index, by its name in lower case."""
        return {name.casefold(): index for index, name in enumerate(self.names)}

    def find_numeric(self, row_mask: np.ndarray) -> np.ndarray:
        """Return whether each column is meant as numbers, even if some of its cells are words.

        Results such as <0.01 are not counted. Other words may fill half of the cells, or two thirds if the
        column has more distinct numbers than words, unlike a column of categories.
        """
        is_numeric = ~(self.is_word & row_mask).any(axis=1)
        mixed = np.flatnonzero(~is_numeric)
        number_counts = np.count_nonzero(~np.isnan(self.values[mixed]) & row_mask, axis=1)
        mixed = mixed[number_counts > 0]
        number_counts = number_counts[number_counts > 0]
        if not len(mixed):
            return is_numeric
        word_counts = np.count_nonzero(self.is_word[mixed] & ~self.is_unquantified[mixed] & row_mask, axis=1)
        is_numeric[mixed] = word_counts <= number_counts
        for column in mixed[(number_counts < word_counts) & (word_counts <= 2 * number_counts)].tolist():
            distinct_number_count = pd.Series(self.values[column][row_mask]).nunique()
            is_numeric[column] = distinct_number_count > self.get_words(column, row_mask).nunique()
        return is_numeric

    def _expand_text_mask(self, text_mask: pd.Series) -> np.ndarray:
        """Return a mask of the text cells as a mask of all the cells."""
        cells = self.raw.cells
        mask = np.zeros_like(self.is_word)
        mask[cells.text_columns] = text_mask.to_numpy().reshape(-1, cells.row_count)
        return mask

    @cached_property
    def is_unquantified(self) -> np.ndarray:
        """Whether each cell is a laboratory's result such as <0.01 or n.d."""
        return self._expand_text_mask(self.raw.cells.text.str.fullmatch(NO_RESULT))

    def get_words(self, column: int, row_mask: np.ndarray) -> pd.Series:
        """Return the cells that are neither numbers nor missing values, by row index."""
        typed = self.raw.cells.get_typed_text(column)
        return pd.Series(dtype="str") if typed is None else typed[self.is_word[column] & row_mask].str.strip()

    def get_text(self, column: int) -> pd.Series:
        """Return a column as tidy text, for labels and classes. A blank cell is the empty string."""
        if column not in self._texts:
            labels = self.raw.value_labels.get(column, {})
            typed = self.raw.cells.get_typed_text(column)
            codes, distinct = pd.factorize(self.values[column], use_na_sentinel=False)
            names = [format_cell(labels.get(value, value)) for value in distinct.tolist()]
            text = pd.Series(pd.array(names, dtype="str")[codes])
            if typed is not None:
                codes, distinct = typed.factorize(use_na_sentinel=False)
                tidy = distinct.str.replace("[\\s\u00a0\u202f]+", " ", regex=True).str.strip()
                if labels:
                    tidy = tidy.map(lambda cell: labels.get(cell, cell))
                text = pd.Series(tidy.take(codes)).fillna(text)
            self._texts[column] = text.rename(self.names[column])
        return self._texts[column]

    def get_levels(self, column: int) -> pd.Series:
        """Return `get_text` with missing values masked. "None" is a class, and so is "-" beside "+"."""
        text = self.get_text(column)
        class_names = {"None", "none", "NONE"} | ({"-", "--"} if (text == "+").any() else set())
        entries = map(self.split_missing_code, self.missing_codes)
        codes = [code for scope, code in entries if scope in (None, column) and code.lower() != "none"]
        is_missing = text.isin([*({*MISSING} - class_names), *codes])
        numeric_codes = pd.to_numeric(pd.Series(codes), errors="coerce").dropna()
        if len(numeric_codes):
            is_missing |= pd.to_numeric(text, errors="coerce").isin(numeric_codes)
        return text.mask(is_missing)

    def get_booleans(self, column: int, row_mask: np.ndarray) -> np.ndarray | None:
        """Return a column of true and false, or yes and no, as 1 and 0. Return None for any other."""
        levels = self.get_levels(column).str.lower()
        for false, true in _BOOLEAN_SPELLINGS:
            if levels[row_mask].dropna().isin([false, true]).all():
                return levels.map({false: 0.0, true: 1.0}).to_numpy(dtype=float)
        return None

    @cached_property
    def unsaved_columns(self) -> set[int]:
        """The columns that hold a formula without a saved result."""
        cells = self.raw.cells
        return set(cells.text_columns[np.flatnonzero(cells.text == UNSAVED) // cells.row_count].tolist())
