"""Steps shared by the readers whose header is not declared: text files, workbooks and transposed frames."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, dropwhile, islice

import numpy as np

from analysis_lib.data.cells import Cells, RawTable, format_cell
from analysis_lib.data.inference.header import SAMPLE_COLUMNS, SAMPLE_ROWS, Header, find_header
from analysis_lib.data.numbers import infer_decimal_mark, looks_numeric
from analysis_lib.data.options import ReadOptions
from analysis_lib.data.readers.limits import check_size


def make_raw_table(
    names: list[str], body: Cells, header: Header, get_row: Callable[..., list[str]], decimal: str | None
) -> RawTable:
    """Join the cells below `header` with what it says. `get_row(index, max_columns)` reads the rows above."""
    return RawTable(
        names,
        body,
        decimal,
        header.notes,
        units=header.read_descriptions(get_row, "units"),
        meanings=header.read_descriptions(get_row, "meanings"),
        header_labels=tuple(*get_row(index, 1) for index in range(header.start)),
    )


def _split_header(cells: Cells, name: str, options: ReadOptions, usual_mark: str | None) -> RawTable:
    sample_size = min(cells.row_count, SAMPLE_ROWS + max(options.header or [0]))
    sample = [cells.get_row(index, SAMPLE_COLUMNS) for index in range(sample_size)]
    header = find_header(sample, name, options)
    is_typed = np.isnan(cells.numbers[:SAMPLE_COLUMNS, :sample_size].T)
    typed_sample = np.where(is_typed, np.array(sample, dtype=object), np.nan)[header.start :]
    decimal = options.decimal or infer_decimal_mark(typed_sample.tolist()) or usual_mark
    names = header.read_names(cells.get_row, len(cells.numbers))
    body = cells.select(np.arange(cells.row_count) >= header.start)
    return make_raw_table(names, body, header, cells.get_row, decimal)


def _is_title(row: Sequence[object]) -> bool:
    """Whether a line holds no number, and at most one distinct cell."""
    texts = set()
    for cell in row:
        texts.add(format_cell(cell))
        if len(texts - {""}) > 1:
            return False
    return not any(texts) or not looks_numeric(texts).any()


def read_grid(rows: np.ndarray, name: str, options: ReadOptions, usual_mark: str | None = None) -> RawTable:
    """Read a two-dimensional array of objects. With `transpose`, its columns are the observations."""
    if options.transpose:
        rows = rows[next((index for index, row in enumerate(rows) if not _is_title(row)), len(rows)) :].T
    check_size(name, *rows.shape)
    return _split_header(Cells.from_columns(rows.T, rows.shape), name, options, usual_mark)


def read_transposed_text(
    rows: Iterable[list[str]], name: str, options: ReadOptions, usual_mark: str | None
) -> RawTable:
    """Read a text file's lines as the table's columns."""
    lines = dropwhile(_is_title, filter(any, rows))
    first_lines = list(islice(lines, 2))
    # R writes no name above its row names. Lines that merely end in a separator have no last cell.
    if any(len(line) == len(first_lines[0]) + 1 and line[-1] for line in first_lines[1:]):
        first_lines[0].insert(0, "")
    cells = Cells.from_lines(chain(first_lines, lines), are_columns=True)
    check_size(name, cells.row_count, len(cells.numbers))
    return _split_header(cells, name, options, usual_mark)
