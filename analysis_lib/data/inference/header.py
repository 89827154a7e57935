"""Find the names among a file's first rows: past titles and comments, and over several rows."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from analysis_lib.data.numbers import MISSING, NO_RESULT, looks_numeric
from analysis_lib.data.options import ReadOptions
from analysis_lib.errors import InputError

SAMPLE_ROWS = 100
SAMPLE_COLUMNS = 500
MAX_UNIT_LENGTH = 14
_YEAR = re.compile(r"(1[6-9]|20)\d\d")
_NO_RESULT = re.compile(NO_RESULT)


@dataclass(frozen=True)
class Header:
    """The indices of the rows above the data. `start` is that of the first row of data."""

    name_rows: list[int]
    start: int
    index_count: int = 0
    """How many index columns are named in the row below `name_rows`, as pandas writes them."""
    description_rows: dict[str, int] = field(default_factory=dict)
    """The row of "units", and that of "meanings"."""
    notes: tuple[str, ...] = ()

    def read_names(self, get_row: Callable[[int], list[str]], width: int) -> list[str]:
        """Return the column names. Without any name rows, they are V1 to V`width`."""
        if not self.name_rows:
            return [f"V{index + 1}" for index in range(width)]
        rows = list(map(get_row, self.name_rows))
        names = _join_names(_pad_rows(rows))
        if names and names[0].startswith("#") and len(names[0]) > 1:
            names[0] = names[0].lstrip("# ")
        if self.index_count:
            names[: self.index_count] = get_row(self.name_rows[-1] + 1)[: self.index_count]
        return names

    def read_descriptions(self, get_row: Callable[[int], list[str]], kind: str) -> dict[int, str]:
        """Return the columns' "units" or "meanings", by column index."""
        cells = get_row(self.description_rows[kind]) if kind in self.description_rows else []
        return {index: re.sub(r"^[(\[](.*)[)\]]$", r"\1", cell) for index, cell in enumerate(cells) if cell}


def _pad_rows(rows: Sequence[Sequence[str]]) -> np.ndarray:
    width = max(map(len, rows))
    return np.array([[*row, *[""] * (width - len(row))] for row in rows], dtype=object).reshape(
        len(rows), width
    )


def _join_names(parts: np.ndarray) -> list[str]:
    """Join each column's name down the rows of `parts`. A heading extends right over the names beneath it."""
    parts = parts.copy()
    for upper, lower in zip(parts[-2::-1], parts[:0:-1], strict=True):
        for j in range(1, len(upper)):
            upper[j] = upper[j] or (upper[j - 1] if lower[j - 1] and lower[j] else "")
    return [" ".join(dict.fromkeys(filter(None, column))) for column in parts.T]


def _are_names(numbers: np.ndarray) -> bool:
    """Whether numbers in a header can be names: years, or a regular series such as wavelengths."""
    if all(map(_YEAR.fullmatch, numbers)):
        return True
    steps = np.diff(pd.to_numeric(pd.Series(numbers).str.replace(",", "."), errors="coerce"))
    return len(steps) >= 2 and steps[0] != 0 and np.allclose(steps, steps[0], rtol=0.01 * min(len(steps), 50))


class _TopRows:
    """A file's first rows, and what kind of row each can be."""

    def __init__(self, rows: Sequence[Sequence[str]], missing_codes: Sequence[str]) -> None:
        self.text = _pad_rows(rows)
        self.filled = self.text != ""
        self.numeric = looks_numeric(self.text.ravel()).reshape(self.text.shape)
        past_titles = min(len(rows) // 3, int(self.numeric.any(axis=1).argmax()))
        lower = self.filled.any(axis=1) & (np.arange(len(rows)) >= past_titles)
        self.measured = 2 * self.numeric[lower].sum(axis=0) > self.filled[lower].sum(axis=0)
        self._missing_codes = {*MISSING, *missing_codes}

    def holds_data(self, i: int) -> bool:
        """Whether a row is an observation. A short series such as 1, 2, 3 is, if each value recurs."""
        at = self.numeric[i] & self.measured
        numbers = self.text[i, at]
        recurring = len(numbers) < 6 and (self.text[i + 1 :, at] == numbers).any(axis=0).all()
        return 2 * len(numbers) > self.measured.sum() and (recurring or not _are_names(numbers))

    def _skip_settings(self) -> int:
        """The row of words after a block of NAME, VALUE lines and a blank one, as instruments write; or 0."""
        counts = self.filled.sum(axis=1)
        for i in range(2, len(counts) // 2):
            if counts[i - 1] > 2 or self.holds_data(i - 1):
                break
            names = counts[i] > 1 and not self.numeric[i].any() and self.numeric[i + 1].any()
            if names and not counts[i - 1] and (counts[:i] == 2).sum() > 1:
                return i
        return 0

    def count_index_names(self, i: int, above: Sequence[int]) -> int:
        """How many index columns this row names, as pandas writes it below several rows of names."""
        count = int(self.filled[i].sum())
        if len(above) < 2 or self.numeric[i].any() or self.filled[i, count:].any():
            return 0
        # Above the index stand the names of the header's own levels, or nothing.
        levels = all(len(set(column) - {""}) in (0, len(above)) for column in self.text[above, :count].T)
        return count if levels and self.measured[count:].sum() > 1 else 0

    def find_first_full_row(self) -> int:
        """The first row that is nearly as full as any. A merged title counts as one cell."""
        counts = self.filled.sum(axis=1)
        usual = np.sort(counts[counts > 0])[np.count_nonzero(counts) * 3 // 4]
        full = [
            i
            for i, row in list(enumerate(self.text))[self._skip_settings() :]
            if counts[i] >= max(min(2, usual), 0.75 * usual - 1)
            and (usual == 1 or self.numeric[i].any() or len(set(row) - {""}) > 1)
        ]
        if not full:
            return int(counts.argmax())
        at = next((i for i in full if not self.text[i, 0].startswith("#")), full[0])
        # NumPy writes its names as a comment, and some tables call their first column #.
        above = at - 1 in full and (self.numeric[at, self.measured].any() or self.text[at - 1, 0] == "#")
        return at - above

    def continues_header(self, i: int, above: int) -> bool:
        """Whether a row is more of the header: words over the measurements, or years under their headings."""
        cells = self.text[i, self.measured]
        numeric = self.numeric[i, self.measured]
        if not numeric.any():
            # A word that also stands among the numbers below is a result, such as "absent".
            below = self.text[i + 1 :, self.measured][self.numeric[i + 1 :, self.measured].any(axis=1)]
            words = set(cells) - self._missing_codes - set(below.ravel())
            return not all(map(_NO_RESULT.fullmatch, words))
        labels = ~self.measured
        same = (self.text[i] == self.text[above]) | ~self.filled[i]
        unlabelled = (labels & self.filled[i + 1 :].any(axis=0)).any() and same[labels].all()
        years = numeric.sum() > 1 and all(map(_YEAR.fullmatch, cells[numeric]))
        return sum([unlabelled, years, not self.identifies_measurements([above])]) >= 2

    def identifies_measurements(self, rows: Sequence[int]) -> bool:
        """Whether the names in `rows` are distinct. An unnamed first column may hold row numbers."""
        names = np.array(_join_names(self.text[list(rows)]), dtype=object)
        own = names[self.measured & ((np.arange(len(names)) > 0) | (names != ""))]
        return len(set(own) - {""}) == len(own)


def _find_name_rows(top: _TopRows, name: str) -> list[int]:
    """The rows that hold the names, where the user has not said."""
    at = top.find_first_full_row()
    if top.holds_data(at):
        raise InputError(
            f"Row {at + 1} of {name} holds numbers where the column names should be. Set the parameter header"
            f" to {at + 1} if these are the names, or to 0 if the file has none."
        )
    rows = [at]
    while rows[0] and not top.identifies_measurements(rows) and top.filled[rows[0] - 1, 1:].any():
        rows.insert(0, rows[0] - 1)
    while rows[-1] + 2 < len(top.text) and top.continues_header(rows[-1] + 1, rows[-1]):
        if top.count_index_names(rows[-1] + 1, rows):
            break
        numbers = top.numeric[rows[-1] + 1, top.measured].any()
        if top.identifies_measurements(rows) and not numbers:
            break
        rows.append(rows[-1] + 1)
    return rows


def find_header(rows: Sequence[Sequence[str]], name: str, options: ReadOptions) -> Header:
    """Find the header in a file's first rows. Words below complete names are their units or meanings.

    `rows` hold tidy text, and need only the first `SAMPLE_COLUMNS` cells.
    """
    if not any(map(any, rows)):
        raise InputError(f"{name} is empty.")
    top = _TopRows(rows, options.missing)
    if options.header is not None and max(options.header) == 0:
        start = min([top.find_first_full_row(), *np.flatnonzero(top.numeric[:, top.measured].any(axis=1))])
        return Header([], int(start))
    name_rows = (
        sorted({row - 1 for row in options.header if row}) if options.header else _find_name_rows(top, name)
    )
    if name_rows[-1] >= len(rows):
        raise InputError(f"header is {name_rows[-1] + 1}, but {name} has only {len(rows)} rows.")
    start = name_rows[-1] + 1
    index_count = top.count_index_names(start, name_rows) if start < len(rows) else 0
    header_rows = [*name_rows, start] if index_count else name_rows
    start = header_rows[-1] + 1
    location = f"row{'s' * (len(header_rows) > 1)} {' and '.join(str(row + 1) for row in header_rows)}"
    notes = [] if header_rows == [0] else [f"The column names are in {location}."]
    description_rows: dict[str, int] = {}
    for row in range(start, len(rows) - 1):
        if not top.filled[row].any():
            continue
        if top.numeric[row, top.measured].any() or not top.continues_header(row, header_rows[-1]):
            break
        is_short = max(map(len, top.text[row, top.measured])) <= MAX_UNIT_LENGTH
        kind = "units" if is_short and "?" not in "".join(top.text[row]) else "meanings"
        description_rows.setdefault(kind, row)
        notes.append(f"Row {row + 1} holds {kind} in words, and was not read as data.")
        start = row + 1
    return Header(name_rows, start, index_count, description_rows, tuple(notes))
