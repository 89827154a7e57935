"""CSV and TSV files, as spreadsheets in any country save them."""

import csv
import re
import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from io import StringIO
from itertools import chain, islice, starmap
from pathlib import Path
from statistics import median_high

import chardet
import numpy as np
import pandas as pd

from analysis_lib.data.cells import Cells, RawTable, format_cell
from analysis_lib.data.inference.header import SAMPLE_COLUMNS, SAMPLE_ROWS, find_header
from analysis_lib.data.numbers import infer_decimal_mark, looks_numeric, match_plain_numbers
from analysis_lib.data.options import ReadOptions
from analysis_lib.data.readers.grid import make_raw_table, read_transposed_text
from analysis_lib.data.readers.limits import check_size, read_chunks
from analysis_lib.data.readers.regular_text import PLAIN_MISSING, read_regular_body
from analysis_lib.errors import InputError

MAX_PANDAS_WIDTH = 2000
"""pandas pays for each column, so a wider table is quicker to parse as one block of text."""
MIN_ARROW_BYTES = 10_000_000
"""A smaller file gains too little from `read_regular_body`."""
LONG_LINE_LENGTH = 10_000
LONG_LINE_SAMPLE_SIZE = 10
_UNCLOSED_QUOTE = "{} has a quotation mark that is never closed. Remove it."
# A few bytes cannot tell one-byte encodings apart, and a wrong one turns £ into a letter. So one is listed.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp932", "gb18030", "cp949"]


def _detect_encoding(path: Path) -> str:
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(1 << 18) + file.readline(), b"")
        lines = (line for block in blocks if not block.isascii() for line in block.splitlines(True))
        sample = b"".join(islice((line for line in lines if not line.isascii()), 200))
    return chardet.detect(sample, include_encodings=ENCODINGS)["encoding"] or "utf-8"


def _split_fields(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    csv.field_size_limit(2**31 - 1)  # Under the wrong separator, a wide table's line is one cell.
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _find_separator(lines: list[str]) -> str:
    """The separator that splits most lines alike. A comma loses a tie, as it may be the decimal mark."""
    lines = [line for line in lines if line.strip() and not line.startswith("# ")] or lines

    @cache
    def count_regular_lines(separator: str) -> int:
        return max(
            Counter(len(row) for row in _split_fields(lines, separator) if len(row) > 1).values(), default=0
        )

    def count_numbers(separator: str) -> int:
        return int(looks_numeric(cell for row in _split_fields(lines[:20], separator) for cell in row).sum())

    best = max("\t;|,", key=count_regular_lines)
    if not count_regular_lines(" "):
        return best
    spaced = not count_regular_lines(best) or (
        best not in lines[0] and count_numbers(" ") > count_numbers(best)
    )
    return " " if spaced else best


def _has_unnamed_row_names(width: int, first_line: str, sample: list[list[str]], separator: str) -> bool:
    """R writes no name above its row names: words, quoted numbers, or whole numbers that rise."""
    has_extra_cell = len(sample) > 1 and all(len(row) == width + 1 for row in sample)
    if not has_extra_cell or 2 * sum(row[-1] != "" for row in sample) <= len(sample):
        return False
    first_cells = [row[0] for row in sample]
    is_counter = False
    if all(cell.isdecimal() for cell in first_cells):
        steps = np.diff([int(cell) for cell in first_cells])
        # Between commas, the extra cell may be the second half of a number with a decimal comma.
        is_counter = bool(
            (steps == 1).all() and int(first_cells[0]) < 2 if separator == "," else (steps > 0).all()
        )
    return is_counter or not looks_numeric(first_cells).any() or first_line.startswith('"')


def _make_long_row_error(name: str, row: int) -> InputError:
    return InputError(
        f"Row {row} of {name} has more cells than the header has names. Put quotation marks round any cell "
        "that holds the separator, or if the names are in another row, set the parameter header."
    )


def _read_body(path: Path, name: str, start: int, is_plain: np.ndarray, **dialect: str) -> Cells:
    """Read from row index `start`. pandas parses the `is_plain` columns, and leaves the others as text."""
    width = len(is_plain)
    with warnings.catch_warnings():
        # A word far down a numeric column makes it mixed; the word is named later.
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        warnings.simplefilter("error", pd.errors.ParserWarning)
        try:
            # One spare column shows rows that are longer than the header.
            body = pd.read_csv(
                path,
                skiprows=start,
                names=range(width + 1),
                index_col=False,
                skip_blank_lines=False,
                compression=None,
                skipinitialspace=True,
                dtype={index: "str" for index in range(width) if not is_plain[index]},
                keep_default_na=False,
                na_values={
                    index: PLAIN_MISSING if plain else [""] for index, plain in enumerate([*is_plain, False])
                },
                **dialect,
            )
        except pd.errors.ParserWarning:
            raise _make_long_row_error(name, start + 1) from None
        except pd.errors.ParserError as error:
            match = re.search(r"fields in line (\d+)", str(error))
            if match:
                raise _make_long_row_error(name, int(match[1])) from None
            raise InputError(_UNCLOSED_QUOTE.format(name)) from None
    overflow = body[width].dropna()
    if len(overflow):
        raise _make_long_row_error(name, overflow.index[0] + start + 1)
    check_size(name, len(body), width)
    columns = map(body.pop, range(width))  # Each is freed once it is copied.
    return Cells.from_columns(columns, (len(body), width), start + 1)


def _read_wide_body(path: Path, name: str, start: int, width: int, separator: str, encoding: str) -> Cells:
    """Read from row index `start`, and leave every cell as text."""

    def fit_line(row_number: int, line: list[str]) -> list[str]:
        if any(line[width:]):
            raise _make_long_row_error(name, row_number)
        return line[:width] + [""] * (width - len(line))

    with path.open(encoding=encoding, newline="") as file:
        lines = enumerate(islice(_split_file(file, separator, name), start, None), start + 1)
        return Cells.from_lines(starmap(fit_line, lines), are_columns=False, first_row_number=start + 1)


def _read_sample(lines: Iterable[str], max_line_count: int) -> list[str]:
    """Return the first lines: fewer than `max_line_count` if they are very long."""
    sample: list[str] = []
    long_line_count = 0
    for line in islice(lines, max_line_count):
        sample.append(line.removeprefix("\ufeff"))
        long_line_count += len(line) > LONG_LINE_LENGTH
        if long_line_count == LONG_LINE_SAMPLE_SIZE:
            break
    return sample


def _split_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (re.sub("^# ", "#", line).rstrip() for line in lines)
    return _split_fields(lines, separator)


def _split_file(lines: Iterable[str], separator: str, name: str) -> Iterator[list[str]]:
    """Split every line of a file. A sentinel line shows whether an open quotation mark swallowed the rest."""
    for row in _split_rows(chain(lines, ["\0"]), separator):
        if row == ["\0"]:
            return
        if not (row and row[-1].endswith("\0")):
            yield row
    raise InputError(_UNCLOSED_QUOTE.format(name))


def _find_blank_lines(path: Path, separator: str, encoding: str) -> list[int]:
    with path.open(encoding=encoding, newline="") as file:
        return [number for number, row in enumerate(_split_rows(file, separator), 1) if len(row) < 2]


def limit_size(chunks: Iterable[bytes], name: str, options: ReadOptions) -> Iterator[bytes]:
    """Pass on a text table's bytes, and refuse it as soon as its lines pass the size limits."""
    width = None
    line_count = 0
    for chunk in chunks:
        if width is None:
            # Separators are ASCII, so any one-byte decoding shows the width.
            lines = _read_sample(StringIO(chunk.decode("latin-1"), newline=""), SAMPLE_ROWS)
            width = median_high(map(len, _split_rows(lines, _find_separator(lines))))
        line_count += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n"))) or chunk.count(b"\r")
        shape = (max(line_count - SAMPLE_ROWS, 0), width - 1)  # Titles and labels are not counted.
        check_size(name, *(shape[::-1] if options.transpose else shape), is_partial=True)
        yield chunk


def read_delimited(path: Path, name: str, options: ReadOptions) -> RawTable:
    """Read a text table."""
    with path.open("rb") as stream:
        deque(limit_size(read_chunks(stream), name, options), maxlen=0)
    encoding = options.encoding or _detect_encoding(path)
    with path.open(encoding=encoding, newline="") as file:
        lines = _read_sample(file, SAMPLE_ROWS + max(options.header or [0]))
        if any("\0" in line for line in lines):
            raise InputError(f"{name} is not a text table. Save it as CSV (UTF-8), Excel or Parquet.")
        separator = _find_separator(lines)
        rows = list(_split_rows(lines, separator))
        has_commas = any("," in cell for row in rows[-len(rows) // 2 :] for cell in row)
        usual_mark = "." if separator in ", " and not has_commas else None
        if options.transpose:
            table = read_transposed_text(
                _split_file(chain(lines, file), separator, name), name, options, usual_mark
            )
        else:
            table = _read_untransposed(path, name, options, lines, separator, usual_mark, encoding)
            if not table.cells.is_filled.any(axis=0).all():
                table = replace(table, blank_lines=_find_blank_lines(path, separator, encoding))
    if encoding.lower().startswith(("utf-8", "utf8", "ascii")):
        return table
    note = f"The text was read as {encoding}. If names look garbled, set the parameter encoding."
    return replace(table, notes=(note, *table.notes))


def _read_untransposed(
    path: Path,
    name: str,
    options: ReadOptions,
    lines: list[str],
    separator: str,
    usual_mark: str | None,
    encoding: str,
) -> RawTable:
    """Read a table whose rows are observations, given its first `lines`."""
    rows = list(_split_rows(lines, separator))

    def get_row(index: int, max_columns: int | None = None) -> list[str]:
        return list(map(format_cell, rows[index][:max_columns]))

    header = find_header([get_row(index, SAMPLE_COLUMNS) for index in range(len(rows))], name, options)
    names = header.read_names(get_row, max(map(len, rows)))
    sample = [row for row in rows[header.start :] if any(row)]
    if sample and _has_unnamed_row_names(len(names), lines[header.start], sample, separator):
        names = ["", *names]
    decimal = options.decimal or infer_decimal_mark(sample) or usual_mark

    width = len(names)
    check_size(name, 0, width)
    if width > MAX_PANDAS_WIDTH:
        text_cells = _read_wide_body(path, name, header.start, width, separator, encoding)
        return make_raw_table(names, text_cells, header, get_row, decimal)
    text = pd.Series([*(row + [""] * width)[:width] for row in sample], dtype="str")
    is_plain_cell = match_plain_numbers(text, decimal) | text.isin(PLAIN_MISSING).to_numpy()
    as_typed = {format_cell(column).casefold() for column in options.text}
    is_plain = is_plain_cell.reshape(len(sample), width).all(axis=0) & (decimal is not None)
    is_plain &= [column.casefold() not in as_typed for column in names]
    dialect = {"sep": separator, "decimal": decimal or ".", "encoding": encoding}
    cells = None
    # Arrow skips the header by lines, so no cell of it may span two.
    if path.stat().st_size >= MIN_ARROW_BYTES and len(rows) == len(lines):
        cells = read_regular_body(path, name, header.start, is_plain, **dialect)
    cells = cells or _read_body(path, name, header.start, is_plain, **dialect)
    return make_raw_table(names, cells, header, get_row, decimal)
