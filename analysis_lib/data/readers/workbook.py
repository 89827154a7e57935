"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import ParseError

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from analysis_lib.data.cells import RawTable
from analysis_lib.data.numbers import UNSAVED, looks_numeric
from analysis_lib.data.options import ReadOptions
from analysis_lib.data.readers.grid import read_grid
from analysis_lib.data.readers.limits import MAX_WORKBOOK_CELLS
from analysis_lib.data.readers.workbook_structure import SheetStructure, check_sheet_size, scan_workbook
from analysis_lib.errors import InputError, format_suggestion

_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_PASSWORD_MESSAGE = "{} is protected by a password. Save a copy without one."


def _choose_sheet(
    book: CalamineWorkbook,
    load_sheet: Callable[[str], CalamineSheet],
    structures: dict[str, SheetStructure],
    file_name: str,
    options: ReadOptions,
) -> str:
    """Return the named sheet, or the only visible one that holds a table of numbers."""
    if options.sheet is not None:
        for name in book.sheet_names:
            if name.strip().casefold() == options.sheet.strip().casefold():
                return name
        raise InputError(
            f"{file_name} has no sheet '{options.sheet}'."
            f" {format_suggestion(options.sheet, book.sheet_names)}"
        )

    def rate_sheet(name: str) -> int:
        """Return 2 for a table, in which three rows have two numbers each; 1 for notes; 0 if empty."""
        structure = structures.get(name, SheetStructure())
        if structure.row_count * structure.column_count > MAX_WORKBOOK_CELLS:
            return 2 if structure.cell_count > 20 else 1  # It is too large to load and look at.
        rows = load_sheet(name).to_python(nrows=100)
        return 2 if sum(looks_numeric(row[:200]).sum() >= 2 for row in rows) >= 3 else min(len(rows), 1)

    ratings = {
        sheet.name: rate_sheet(sheet.name)
        for sheet in book.sheets_metadata
        if (sheet.visible, sheet.typ) == (SheetVisibleEnum.Visible, SheetTypeEnum.WorkSheet)
    }
    names = [name for name, rating in ratings.items() if rating == max(*ratings.values(), 1)]
    if len(names) > 1:
        raise InputError(
            f"{file_name} has several sheets. Set the parameter {options.sheet_parameter} to one of:"
            f" {', '.join(names)}."
        )
    return (names or book.sheet_names)[0]


def read_workbook(path: Path, options: ReadOptions) -> RawTable:
    """Read one sheet. A merged value fills its range, and hidden rows are read like any other."""
    loads_merges = path.suffix.lower() != ".ods"  # calamine has none for OpenDocument.
    is_archive = zipfile.is_zipfile(path)
    try:
        structures = scan_workbook(path) if is_archive else {}
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)

        @cache
        def load_sheet(name: str) -> CalamineSheet:
            check_sheet_size(path.name, name, structures.get(name, SheetStructure()))
            return book.get_sheet_by_name(name, load_merged_cells=loads_merges)

        name = _choose_sheet(book, load_sheet, structures, path.name, options)
        structure = structures.get(name, SheetStructure())
        cells = np.array(load_sheet(name).to_python(skip_empty_area=False), dtype=object, ndmin=2)
        merged_ranges = load_sheet(name).merged_cell_ranges if loads_merges else structure.merged_ranges
    except (CalamineError, zipfile.BadZipFile, ParseError, LookupError) as error:
        if isinstance(error, PasswordError) or (not is_archive and _ENCRYPTED_STREAM in path.read_bytes()):
            raise InputError(_PASSWORD_MESSAGE.format(path.name)) from None
        raise InputError(
            f"{path.name} cannot be opened as a workbook ({error}). Save it again, or as CSV."
        ) from None

    last_cell = np.max([np.subtract(cells.shape, 1), *structure.unsaved_formulas], axis=0)
    cells = np.pad(cells, [(0, extra) for extra in last_cell + 1 - cells.shape], constant_values="")
    for cell in structure.unsaved_formulas:
        cells[cell] = UNSAVED
    for (top, left), (bottom, right) in merged_ranges or ():
        cells[top : bottom + 1, left : right + 1] = cells[top : top + 1, left : left + 1]
    table = read_grid(cells, path.name, options)
    notes = [f"The sheet is '{name}'.", *table.notes]
    hidden_rows = [row + 1 for row in structure.hidden_rows if row < len(cells)]
    if hidden_rows:
        notes.append(
            f"Hidden rows are read like the others. The sheet has {len(hidden_rows):,}, from row"
            f" {hidden_rows[0]}; the parameter drop_rows can exclude them."
        )
    return replace(table, notes=tuple(notes))
