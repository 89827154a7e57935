"""Displays DataFrames as HTML tables with CSV downloads."""

import base64
import io
from collections.abc import Callable, Collection, Mapping
from numbers import Integral, Real
from typing import Any

import pandas as pd

from analysis_lib.data.writing import write_csv
from analysis_lib.formatting import format_fixed, format_number
from analysis_lib.presentation.text import HIDDEN_UNLESS_TRUSTED, display_captioned, display_html, render_html

MAX_ROWS = 30
MAX_COLUMNS = 12
MAX_EMBEDDED_CELLS = 20_000

type CellFormat = int | Callable[[Any], str] | None
"""A number of decimals, a formatting function, or None for three significant digits."""
type Cells = Collection[tuple[Any, Any]]
"""Cells of a table, as (row label, column label)."""


def _format_cell(value: Any, cell_format: CellFormat) -> str:
    if callable(cell_format):
        return cell_format(value)
    if isinstance(value, Integral):
        return f"{value:,}"
    if isinstance(value, Real):
        return format_number(float(value)) if cell_format is None else format_fixed(float(value), cell_format)
    return str(value)


def render_table(
    frame: pd.DataFrame,
    label: str,
    formats: CellFormat | Mapping[str, CellFormat] = None,
    *,
    highlight: Cells = (),
    faded: Cells = (),
) -> str:
    """Return all of `frame` as a scrollable HTML table, whose accessible name is `label`."""
    class_attributes = [
        "" if any(isinstance(value, Real) for value in frame[column]) else ' class="words"'
        for column in frame.columns
    ]
    header = "".join(
        f'<th scope="col"{attribute}>{render_html(column)}</th>'
        for column, attribute in zip(frame.columns, class_attributes, strict=True)
    )
    lines = [
        f'<thead><tr><th scope="col" class="words">{render_html(frame.index.name or "Name")}</th>',
        f"{header}</tr></thead><tbody>",
    ]
    for row, *values in frame.itertuples():
        cells = ""
        for column, value, attribute in zip(frame.columns, values, class_attributes, strict=True):
            cell_format = formats.get(column) if isinstance(formats, Mapping) else formats
            content = render_html(_format_cell(value, cell_format))
            if (row, column) in highlight:
                content = f"<mark>{content}</mark>"
            elif (row, column) in faded:
                content = f"<s>{content}</s>"
            cells += f"<td{attribute}>{content}</td>"
        lines.append(f'<tr><th scope="row" class="words">{render_html(row)}</th>{cells}</tr>')
    attributes = f'class="scroll" tabindex="0" role="group" aria-label="{render_html(label)}"'
    return f"<div {attributes}><table>{''.join(lines)}</tbody></table></div>"


def _create_download(frame: pd.DataFrame, file: str) -> tuple[str, list[str]]:
    """Return a link that embeds `frame` as CSV, and the output metadata `[file, CSV text]`."""
    buffer = io.BytesIO()
    write_csv(frame, buffer)
    url = f"data:text/csv;base64,{base64.b64encode(buffer.getvalue()).decode()}"
    link = (
        f'<a class="download" {HIDDEN_UNLESS_TRUSTED} download="{render_html(file)}.csv" href="{url}">'
        "Download CSV</a>"
    )
    return link, [file, buffer.getvalue().decode()]


def show_download_link(text: str, frame: pd.DataFrame, file: str) -> None:
    """Display `text`, followed by a link to download `frame`."""
    link, metadata = _create_download(frame, file)
    display_html(f"<p>{render_html(text)} {link}</p>", text, table=metadata)


def show_table_html(
    css_class: str, body: str, caption: str, caveat: str, frame: pd.DataFrame, file: str
) -> None:
    """Display `body`, the markup of a table, with a caption and a link to download `frame`."""
    link, metadata = _create_download(frame, file)
    display_captioned("Table", css_class, body + link, caption, caveat, table=metadata)


def show_table(
    frame: pd.DataFrame,
    caption: str,
    file: str | None,
    formats: CellFormat | Mapping[str, CellFormat] = None,
    highlight: Cells = (),
    faded: Cells = (),
    *,
    max_rows: int = MAX_ROWS,
    caveat: str = "",
) -> None:
    """Display the leading rows and columns of a table, with a caption and a CSV download.

    Parameters
    ----------
    frame : DataFrame
        The table. At most `MAX_COLUMNS` columns are displayed.
    caption : str
        Plain text.
    file : str or None
        The download's name, without a suffix. Pass None, for no download, if `frame` has a row for each
        observation: reports are shared, so they must not embed a user's data.
    formats : int, callable or mapping, optional
        A number of decimals or a formatting function, for all columns or by column.
    highlight, faded : collection of (row label, column label)
        The cells to emphasise, and to de-emphasise.
    max_rows : int
        The maximum number of rows to display.
    caveat : str
        A warning about the data, appended to the caption.
    """
    visible = frame.iloc[:max_rows, :MAX_COLUMNS]
    for noun, visible_count, total in zip(("rows", "columns"), visible.shape, frame.shape, strict=True):
        if visible_count < total:
            caption += f" The first {visible_count} of {total:,} {noun} are shown."
    body = render_table(visible, "Table", formats, highlight=highlight, faded=faded)
    if not file:
        display_captioned("Table", "table", body, caption, caveat)
    elif frame.size <= MAX_EMBEDDED_CELLS:
        show_table_html("table", body, caption, caveat, frame, file)
    else:
        show_table_html("table", body, f"{caption} The download contains only these.", caveat, visible, file)
