"""Numbers as people write them: decimal commas, thousands separators, currency and per cent signs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase

import numpy as np
import pandas as pd

UNSAVED = "#UNSAVED!"
"""Stands in a workbook's cell whose formula has no saved result."""
_MISSING_CODES = [
    *["", "NA", "N/A", "NaN", "null", "None", "Missing", "<NA>", "-", "–", "—", ".", "..", "?"],
    *["#N/A", "#DIV/0!", "#NULL!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#SPILL!", "#CALC!", UNSAVED],
    *["#NV", "#WERT!", "#ZAHL!", "#BEZUG!", "#N/D", "#VALEUR!", "#NOMBRE!", "#VALOR!", "#VALORE!"],
    *["#¡DIV/0!", "#¡VALOR!", "#¡REF!", "#N/B", "#DEEL/0!", "#WAARDE!", "#Н/Д", "#ДЕЛ/0!", "#ЗНАЧ!"],
    *["Err:502", "Err:503", "NaT", "--"],
    *(f".{letter}" for letter in ascii_lowercase),  # Stata's and SAS's kinds of missing value.
]
MISSING = sorted({form for code in _MISSING_CODES for form in (code, code.lower(), code.upper())})
CENSORED = r"\s*[<>≤≥]=?\s*[\d.,]+\s*"
DATE = r"(\d\d?[./-])?\d\d?[./-](19|20)\d\d|(19|20)\d\d[/-]\d\d?([/-]\d\d?)?([ T].*)?"
NO_RESULT = rf"(?i)\s*(n\.? ?[da]\.?|bdl|<? ?lo[dq]|{CENSORED})\s*"
"""How a laboratory writes a result that it could not quantify."""
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_MARK_SIGNS = {".": 1, ",": -1, None: 0}
_SYMBOL = "[$€£¥₹%]"
_SPACERS = " '’\u00a0\u202f"


def _make_pattern(decimal: str) -> str:
    """Numbers with this decimal mark. Groups before the last may have two digits, as in India."""
    other = "," if decimal == "." else "."
    whole = rf"[1-9]\d{{0,2}}(?:[{other}{_SPACERS}]\d{{2,3}})*[{other}{_SPACERS}]\d{{3}}|\d+"
    return rf"[+-]?(?:(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?|[iI]nf(?:inity)?)"


def _strip_symbols(text: pd.Series) -> pd.Series:
    """Remove padding and symbols, and write the accountant's (5) and 5.00- as -5.

    A bare 5- stays a word, since it may be a school grade.
    """
    text = text.str.strip()
    is_full_width = text.str.contains("[！-～]")
    if is_full_width.any():
        text = text.mask(is_full_width, text[is_full_width].str.translate(_FULL_WIDTH))
    text = text.str.replace(f"[ \u00a0\u202f]*{_SYMBOL}[ \u00a0\u202f]*", "", regex=True)
    text = text.str.replace("−", "-").str.replace(r"^(\d[\d.,]*[.,]\d+)-$", r"-\1", regex=True)
    return text.str.replace(r"^\(([\d.,]+)\)$", r"-\1", regex=True)


def _match_pattern(text: pd.Series, pattern: str) -> np.ndarray:
    return text.str.fullmatch(pattern).to_numpy(dtype=bool)


def _convert_to_floats(digits: pd.Series) -> np.ndarray:
    return digits.astype("float64[pyarrow]").to_numpy(dtype=float)


def looks_numeric(cells: Iterable[object]) -> np.ndarray:
    """Return which cells are numbers under either decimal mark."""
    bare = _strip_symbols(pd.Series(list(cells), dtype="str"))
    return _match_pattern(bare, f"{_make_pattern('.')}|{_make_pattern(',')}")


def match_plain_numbers(text: pd.Series, decimal: str | None) -> np.ndarray:
    """Return which cells are numbers with no separator or symbol. A leading zero marks a code such as 007."""
    fraction = rf"|(0|[1-9]\d*)?[{decimal}]\d+" if decimal else ""
    return _match_pattern(text, rf"-?(0|[1-9]\d*{fraction})([eE][+-]?\d+)?")


class _MarkEvidence:
    """What cells without symbols say of the decimal mark. `columns` gives each cell's column."""

    def __init__(self, bare: pd.Series, columns: np.ndarray, column_count: int) -> None:
        self.fits_point = _match_pattern(bare, _make_pattern("."))
        self.fits_comma = _match_pattern(bare, _make_pattern(","))
        self.is_date = _match_pattern(bare, DATE)
        self.votes = np.where(self.is_date, 0, self.fits_point.astype(int) - self.fits_comma)
        self.is_unclear = self.fits_point & self.fits_comma & bare.str.contains("[.,]").to_numpy(dtype=bool)
        self.cell_counts = np.bincount(columns, minlength=column_count)
        self.leads = np.bincount(columns, self.votes, column_count)
        self.unclear_counts = np.bincount(columns, self.is_unclear, column_count)
        # 1 for a point, -1 for a comma. One cell against many unclear ones may be a typo.
        self.proven = np.sign(self.leads) * ((np.abs(self.leads) > 1) | (self.unclear_counts < 5))

    def choose_marks(self, usual: str | None) -> np.ndarray:
        """Return the file's mark for each column, unless many cells, and more than are unclear, deny it."""
        is_outvoted = np.abs(self.leads) > np.maximum(self.unclear_counts, 1 + self.cell_counts / 4)
        overrules = (self.proven != 0) & ((usual is None) | is_outvoted)
        return np.where(overrules, self.proven, _MARK_SIGNS[usual])


def infer_decimal_mark(rows: Sequence[Sequence[object]]) -> str | None:
    """Return the decimal mark that most columns prove, if any: 1,5 proves a comma, but 1,234 nothing."""
    typed = [(index, cell) for row in rows for index, cell in enumerate(row[:500]) if isinstance(cell, str)]
    bare = _strip_symbols(pd.Series([cell for _, cell in typed], dtype="str"))
    evidence = _MarkEvidence(bare, np.array([index for index, _ in typed], dtype=int), 500)
    return {1: ".", -1: ","}.get(np.sign(evidence.proven.sum()))


@dataclass(frozen=True)
class ParsedText:
    """Columns of text, read as numbers as far as they can be. Arrays are by column, then row.

    Attributes
    ----------
    is_word : ndarray of bool
        The cells that are neither numbers nor missing values.
    is_percent, is_zero_padded : ndarray of bool
        By column, whether any cell is written like 17% or 007.
    unclear_marks, mixed_units : dict
        By column, a description of the cells that make its values doubtful.
    """

    values: np.ndarray
    is_word: np.ndarray
    is_percent: np.ndarray
    is_zero_padded: np.ndarray
    unclear_marks: dict[int, str] = field(default_factory=dict)
    mixed_units: dict[int, str] = field(default_factory=dict)


def _replace_accounting_zeros(text: pd.Series, columns: np.ndarray) -> pd.Series:
    """An accounting format writes zero as a dash: beside a currency sign, or padded to the decimal mark."""
    is_zero = _match_pattern(text, r"\s*[$€£¥₹]\s*-\s*|\s*-\s*[$€£¥₹]\s*")
    is_padded = _match_pattern(text, r"\s*- {2,}")
    if is_padded.any():
        is_other = ~is_padded & ~_match_pattern(text, r".*\d\)? ?")
        is_zero = is_zero | (is_padded & ~np.isin(columns, columns[is_other]))
    return text.mask(is_zero, "0")


def _describe_mixed_units(symbols: pd.Series, columns: np.ndarray, rows: np.ndarray) -> dict[int, str]:
    """Accounts mark only some amounts with their currency, but a bare 0.17 beside 17% is another unit."""
    cells = pd.DataFrame({"column": columns, "row": rows, "symbol": symbols.array})
    counted = (cells["symbol"] != "") | cells["column"].isin(cells["column"][cells["symbol"] == "%"])
    kinds = cells[counted].drop_duplicates(["column", "symbol"])
    return {
        column: ", and ".join(
            f"{cell.symbol or 'no sign'} in row {cell.row}" for cell in examples.head(2).itertuples()
        )
        for column, examples in kinds[kinds["column"].duplicated(keep=False)].groupby("column")
    }


def parse_text(text: pd.Series, row_numbers: np.ndarray, usual: str | None, forced: str | None) -> ParsedText:
    """Parse several columns at once. As in a spreadsheet, 17% is 0.17.

    Parameters
    ----------
    text : Series
        The columns' cells, end to end.
    row_numbers : ndarray
        Each row's number in the file, for messages.
    usual, forced : str, optional
        A column's decimal mark is `forced`, or else the one that it proves, or else the file's `usual` one.
    """
    row_count = len(row_numbers)
    shape = (len(text) // row_count, row_count)
    values = np.full(len(text), np.nan)
    is_blank = text.isna().to_numpy() | (text == "").to_numpy()
    is_plain = match_plain_numbers(text, forced or usual)
    in_plain_column = np.repeat((is_plain | is_blank).reshape(shape).all(axis=1), row_count)
    is_plain = is_plain & in_plain_column
    values[is_plain] = _convert_to_floats(text[is_plain].str.replace(",", "."))

    # Only the other columns' cells that may be numbers are worth the slower steps.
    positions = np.flatnonzero(~in_plain_column & ~is_blank)
    typed = text.iloc[positions]
    is_word = np.zeros(len(text), dtype=bool)
    is_word[positions] = ~typed.str.strip().isin(MISSING)
    is_candidate = _match_pattern(typed, r"[^A-Za-z]*(?:[eE]|[iI]nf(?:inity)?)?[^A-Za-z]*")
    positions = positions[is_candidate]
    typed = _replace_accounting_zeros(typed[is_candidate], positions // row_count)
    is_present = ~typed.str.strip().isin(MISSING).to_numpy()
    typed = typed[is_present]
    positions = positions[is_present]
    columns = positions // row_count
    rows = row_numbers[positions % row_count]

    bare = _strip_symbols(typed)
    evidence = _MarkEvidence(bare, columns, shape[0])
    marks = np.full(shape[0], _MARK_SIGNS[forced]) if forced else evidence.choose_marks(usual)
    date_counts = np.bincount(columns, evidence.is_date, shape[0])
    is_date_column = (date_counts > 2) & (date_counts == evidence.cell_counts)
    uses_comma = marks[columns] < 0
    is_number = np.where(uses_comma, evidence.fits_comma, evidence.fits_point) & ~is_date_column[columns]
    for mark, separator, mask in ((".", ",", is_number & ~uses_comma), (",", ".", is_number & uses_comma)):
        digits = bare[mask].str.replace(f"[{separator}{_SPACERS}]", "", regex=True)
        values[positions[mask]] = _convert_to_floats(digits.str.replace(mark, "."))
    is_word[positions[is_number]] = False

    unclear_marks = {}
    for column in np.flatnonzero((marks == 0) & (evidence.unclear_counts > 0)).tolist():
        own = slice(*np.searchsorted(columns, [column, column + 1]))
        examples = [*np.flatnonzero(evidence.is_unclear[own])[:1], *np.flatnonzero(evidence.votes[own])[:1]]
        unclear_marks[column] = " and ".join(
            f"'{bare.array[own][i]}' in row {rows[own][i]}" for i in examples
        )

    has_unit = is_number & (values[positions] != 0)
    symbols = typed[has_unit].str.replace("％", "%").str.replace(f"[^{_SYMBOL[1:]}", "", regex=True)
    percent_positions = positions[has_unit][(symbols == "%").to_numpy()]
    values[percent_positions] /= 100
    return ParsedText(
        values.reshape(shape),
        is_word.reshape(shape),
        np.bincount(percent_positions // row_count, minlength=shape[0]) > 0,
        np.bincount(columns, _match_pattern(bare, r"0\d{2,}"), shape[0]) > 0,
        unclear_marks,
        _describe_mixed_units(symbols, columns[has_unit], rows[has_unit]),
    )
