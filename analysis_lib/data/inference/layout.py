"""What surrounds a table in a text file or a sheet: blank lines, comments, footnotes and stray cells."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from analysis_lib.data.cells import Cells, ColumnType, RawTable
from analysis_lib.data.findings import Decision, Finding
from analysis_lib.data.numbers import looks_numeric

MAX_FOOTNOTE_COUNT = 30
MAX_EXAMINED_COLUMNS = 200


def find_stray_columns(raw: RawTable) -> Iterator[Finding]:
    """Find the columns with neither a name nor a cell, and the jottings beyond such a column."""
    is_named = np.array([bool(name) for name in raw.names])
    is_used = is_named | raw.cells.is_filled.any(axis=1)
    yield Finding(columns=np.flatnonzero(~is_used).tolist(), column_type=ColumnType.TEXT)
    is_past_names = np.cumsum(is_named) == is_named.sum()
    is_beside = is_used & np.logical_or.accumulate(is_past_names & ~is_used)
    if is_named.any() and is_beside.any():
        yield Finding(
            evidence=f"Cells beside the table, from column {is_beside.argmax() + 1}, were not read as data.",
            columns=np.flatnonzero(is_beside).tolist(),
            column_type=ColumnType.TEXT,
        )


def find_interleaved_lines(raw: RawTable) -> Iterator[Finding]:
    """Find comments and repeated headers: lines that hold no number other than their column's name."""
    first_cells = raw.cells.get_typed_text(0)
    if first_cells is None:
        return

    def has_number(row: int) -> bool:
        cells = raw.cells.get_row(row, MAX_EXAMINED_COLUMNS)
        return bool(
            looks_numeric(cell for cell, name in zip(cells, raw.names, strict=False) if cell != name).any()
        )

    for description, is_candidate in (
        ("start with #", first_cells.str.match(r"# \D")),
        ("repeat the names", (first_cells == raw.names[0]) & bool(raw.names[0])),
    ):
        rows = [row for row in np.flatnonzero(is_candidate).tolist() if not has_number(row)]
        if rows:
            row_number = raw.cells.row_numbers[rows[0]]
            yield Finding(
                evidence=f"Lines that {description}, such as row {row_number}, were not read as data.",
                rows=rows,
            )


def find_footnotes(cells: Cells, rows: np.ndarray, column_mask: np.ndarray) -> Iterator[Finding]:
    """Find notes among the last of `rows`: a cell or two of words, or a sparse line past a blank row."""
    rows = rows[-MAX_FOOTNOTE_COUNT:]
    if len(rows) < 2:
        return
    lines = [
        [
            cell
            for cell, is_used in zip(cells.get_row(row, MAX_EXAMINED_COLUMNS), column_mask, strict=False)
            if cell and is_used
        ]
        for row in rows
    ]
    usual_length = np.median([len(line) for line in lines])
    follows_blank = np.maximum.accumulate(np.diff(rows, prepend=rows[0]) > 1)
    start = len(rows)
    while start > 1 and (line := lines[start - 1]):
        if len(set(line)) == 1 and " " in line[0] and line not in lines[: start - 1]:
            line = line[:1]  # A sentence in merged cells fills them all.
        is_number = looks_numeric(line)
        is_wordy = not is_number.any() and len(line) <= max(1, usual_length / 2) < usual_length
        is_sentence = not is_number[0] and (":" in line[0] or line[0].count(" ") > 2 or line[0][0] in "#*")
        is_sparse_note = len(line) < usual_length and (not is_number.any() or is_sentence)
        if not (is_wordy or (follows_blank[start - 1] and is_sparse_note)):
            break
        start -= 1
    if start < len(rows):
        yield Finding(
            evidence=f"The text below the table, from row {cells.row_numbers[rows[start]]},"
            " was not read as data.",
            rows=rows[start:].tolist(),
        )


def extract_body(raw: RawTable, *, keeps_empty_rows: bool = False) -> RawTable:
    """Return the table without what surrounds it, and with a note on each thing that was skipped.

    With `keeps_empty_rows`, every line that could be an observation stays: one that looks like a footnote,
    and in a table without labels, one whose cells are all empty.
    """
    if not raw.has_free_layout or not raw.cells.numbers.size:
        return raw
    decision = Decision(raw.cells.row_count)
    decision.add(find_stray_columns(raw))
    column_mask = ~np.isin(np.arange(len(raw.names)), list(decision.column_types))
    is_filled = raw.cells.is_filled.any(axis=0, where=column_mask[:, None])
    decision.add(find_interleaved_lines(raw))
    rows = np.flatnonzero(is_filled & ~decision.excluded_rows)
    if not keeps_empty_rows:
        decision.add(find_footnotes(raw.cells, rows, column_mask))
    elif len(rows) and looks_numeric(filter(None, raw.cells.get_row(rows[0], MAX_EXAMINED_COLUMNS))).all():
        is_filled |= ~np.isin(raw.cells.row_numbers, raw.blank_lines)

    new_indices = np.cumsum(column_mask) - 1

    def reindex[T](by_column: Mapping[int, T]) -> dict[int, T]:
        return {
            int(new_indices[column]): value
            for column, value in by_column.items()
            if column < len(column_mask) and column_mask[column]
        }

    return replace(
        raw,
        names=[name for name, is_used in zip(raw.names, column_mask, strict=True) if is_used],
        cells=raw.cells.select(is_filled & ~decision.excluded_rows, column_mask),
        notes=(*raw.notes, *(finding.evidence for finding in decision.actions if finding.evidence)),
        units=reindex(raw.units),
        meanings=reindex(raw.meanings),
        types=reindex(raw.types),
    )
