"""What calamine does not tell of a workbook: its size, hidden rows, unsaved formulas and ODS merges."""

import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from analysis_lib.data.readers.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS
from analysis_lib.errors import InputError

Cell = tuple[int, int]
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CELL = rb"""c\s[^>]*?\br=["']([A-Z]+)(\d+)"""
_FORMULA = re.compile(_CELL + rb"([^>/]*)><f\b(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v>([^<]*))?")


@dataclass
class SheetStructure:
    """One sheet's extent and special cells. Rows and columns count from 0."""

    row_count: int = 0
    column_count: int = 0
    cell_count: int = 0
    hidden_rows: list[int] = field(default_factory=list)
    unsaved_formulas: list[Cell] = field(default_factory=list)
    merged_ranges: list[tuple[Cell, Cell]] = field(default_factory=list)


def _parse_reference(letters: bytes, digits: bytes) -> Cell:
    return int(digits) - 1, sum((letter - 64) * 26**i for i, letter in enumerate(letters[::-1])) - 1


def _scan_excel_sheet(xml: bytes) -> SheetStructure:
    cells = re.findall(_CELL + rb"[^>/]*>", xml)
    column_letters = {letters for letters, _ in cells}
    formulas = [
        (_parse_reference(letters, digits), value)
        for letters, digits, attributes, value in _FORMULA.findall(xml)
        if b'"str"' not in attributes
    ]
    # Programs that cannot calculate leave the result out, or write 0 for every one.
    are_all_zero = len(formulas) > 2 and all(value == b"0" for _, value in formulas)
    hidden_rows = re.findall(rb"""<row(?=[^>]*\bhidden=["'](?:1|true))[^>]*\br=["'](\d+)""", xml)
    return SheetStructure(
        row_count=max((int(digits) for _, digits in cells), default=0),
        column_count=max((_parse_reference(letters, b"1")[1] + 1 for letters in column_letters), default=0),
        cell_count=len(cells),
        hidden_rows=[int(row) - 1 for row in hidden_rows],
        unsaved_formulas=[cell for cell, value in formulas if are_all_zero or not value],
    )


def _scan_excel(archive: zipfile.ZipFile) -> dict[str, SheetStructure]:
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    # A target is relative to xl/, or absolute. Its directory tells a worksheet from a chart sheet.
    parts = {
        link.get("Id"): posixpath.normpath(posixpath.join("/xl", link.get("Target", ""))) for link in links
    }
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    return {
        sheet.attrib["name"]: _scan_excel_sheet(archive.read(parts[link].lstrip("/")))
        for sheet in sheets
        for key, link in sheet.items()
        if key.endswith("}id")
    }


def _scan_open_document_sheet(table: ElementTree.Element) -> SheetStructure:
    structure = SheetStructure()
    row = 0
    for line in table.iter(f"{_TABLE}table-row"):
        height = int(line.get(f"{_TABLE}number-rows-repeated", 1))
        column = 0
        for cell in line:
            width, row_span, column_span = (
                int(cell.get(f"{_TABLE}number-{key}", 1))
                for key in ("columns-repeated", "rows-spanned", "columns-spanned")
            )
            if len(cell) or any(key.endswith("}value-type") for key in cell.attrib):
                structure.row_count = row + height
                structure.column_count = max(structure.column_count, column + width)
                structure.cell_count += height * width
            if row_span > 1 or column_span > 1:
                structure.merged_ranges.append(
                    ((row, column), (row + row_span - 1, column + column_span - 1))
                )
            column += width
        if line.get(f"{_TABLE}visibility", "visible") != "visible":
            structure.hidden_rows.extend(range(row, row + min(height, 10**6)))
        row += height
    return structure


def scan_workbook(path: Path) -> dict[str, SheetStructure]:
    """Return each sheet's structure, by name. A small file that unpacks to gigabytes is refused."""
    with zipfile.ZipFile(path) as archive:
        size = sum(part.file_size for part in archive.infolist())
        if size > MAX_WORKBOOK_BYTES:
            raise InputError(
                f"{path.name} unpacks to {size / 1e6:,.0f} MB; the limit is {MAX_WORKBOOK_BYTES / 1e6:.0f}"
                " MB. Save the sheet as CSV."
            )
        if "content.xml" not in archive.namelist():
            return _scan_excel(archive)
        tables = ElementTree.fromstring(archive.read("content.xml")).iter(f"{_TABLE}table")
        sheets = {table.get(f"{_TABLE}name", ""): _scan_open_document_sheet(table) for table in tables}
    # calamine loads every sheet of an OpenDocument file on opening it.
    for name, sheet in sheets.items():
        check_sheet_size(path.name, name, sheet)
    return sheets


def check_sheet_size(file_name: str, sheet_name: str, sheet: SheetStructure) -> None:
    """Refuse a sheet whose cells span too large a rectangle to load."""
    if sheet.row_count * sheet.column_count > MAX_WORKBOOK_CELLS:
        raise InputError(
            f"The cells of sheet '{sheet_name}' in {file_name} reach row {sheet.row_count:,} and column"
            f" {sheet.column_count:,}; the limit for a workbook is {MAX_WORKBOOK_CELLS:,} cells. Delete"
            " any stray"
            " cell there, or save the table as CSV."
        )
