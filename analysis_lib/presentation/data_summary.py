"""The summary of the loaded table that opens every report."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis_lib.data.table import Table
from analysis_lib.plotting import charts
from analysis_lib.plotting.style import BLUE, create_figure, use_style
from analysis_lib.presentation.figures import show_figure
from analysis_lib.presentation.tables import show_table
from analysis_lib.presentation.text import (
    display_html,
    format_bold,
    format_count,
    format_name,
    format_names,
    render_html,
    show_text,
)

MAX_LISTED_COLUMNS = 60
MAX_LISTED_CURVE_COLUMNS = 8
MAX_SUMMARISED_COLUMNS = 200
MAX_PLOTTED_SPECTRA = 30


def show_data_summary(table: Table) -> None:
    """Display which rows and columns are analysed, which are excluded, and why."""
    show_text(table.description, table.credit)
    lines = [*_describe_analysed_data(table), *_describe_exclusions(table), *table.notes]
    items = "".join(f"<li>{render_html(line)}</li>" for line in lines)
    display_html(f'<ul class="account">{items}</ul>', "\n".join(lines), kind="boxed")
    if table.times is None:
        _show_column_summary(table)
    if table.unprocessed is not None and table.positions is not None:
        _plot_spectra(table, table.unprocessed, table.positions)


def _plot_spectra(table: Table, unprocessed: pd.DataFrame, positions: pd.Series) -> None:
    """Plot some spectra before and after preprocessing, evenly spaced in their order by mean."""
    ranks = np.linspace(0, len(unprocessed) - 1, min(len(unprocessed), MAX_PLOTTED_SPECTRA)).astype(int)
    rows = np.argsort(unprocessed.to_numpy().mean(axis=1), kind="stable")[ranks]
    panels = [
        ("As read", unprocessed, table.unprocessed_positions),
        ("After preprocessing", table.values, positions),
    ]
    with use_style():
        fig, axes = create_figure(2, height=4.2, sharex=True)
        for ax, (title, frame, x) in zip(axes, panels, strict=True):
            ax.plot(x, frame.iloc[rows].to_numpy().T, color=BLUE, alpha=0.5, linewidth=0.6, rasterized=True)
            ax.set_title(title)
        charts.set_position_axis_label(axes[1], positions)
    show_figure(
        fig,
        f"{len(rows)} of the {len(unprocessed):,} spectra, before and after preprocessing.",
        "Two panels of overlaid curves.",
        caveat=table.caveat,
    )


def describe_steps(steps: Sequence[str], window: int) -> str:
    """Return a noun phrase for the steps, in order."""
    smoothing = f"(Savitzky–Golay, quadratic, over {window} points)"
    descriptions = {
        "snv": "the standard normal variate (SNV)",
        "derivative1": f"the first derivative {smoothing}",
        "derivative2": f"the second derivative {smoothing}",
        "log1p": "ln(x + 1)",
        "logcpm": "log₂(counts per million + 1)",
        "clr": "the centred log-ratio transformation",
        "hellinger": "the Hellinger transformation",
    }
    return ", then ".join(descriptions[step] for step in steps)


def _describe_analysed_data(table: Table) -> list[str]:
    row_count, column_count = table.values.shape
    if row_count == table.rows_read:
        rows = format_count(row_count, table.noun, table.nouns)
    else:
        rows = f"{row_count:,} of {table.rows_read:,} {table.nouns}"
    variables = format_names(table.values, 13 if column_count <= 100 else 3)
    lines = [
        f"{format_bold('Analysed')} from {format_name(table.name)}: {rows} "
        f"and {format_count(column_count, 'variable')} ({variables})."
    ]
    for role, column in (("Response", table.response), ("Groups", table.group), ("Colour", table.colour)):
        if column is not None:
            lines.append(f"{format_bold(role)}: {format_name(column.name)}.")
    if table.logged:
        lines.append(f"{format_bold('Log-transformed')} (base 10): {format_names(table.logged, 13)}.")
    if table.steps:
        lines.append(
            f"{format_bold('Preprocessed')}, one observation at a time:"
            f" {describe_steps(table.steps, table.window)}."
        )
    return lines


def _describe_exclusions(table: Table) -> list[str]:
    columns_by_reason = defaultdict(list)
    for column, reason in table.columns_left_out.items():
        if column != table.label:  # `table.notes` already mentions the label column.
            columns_by_reason[reason].append(column)
    exclusions = [(format_count(count, "row"), reason) for reason, count in table.rows_left_out.items()]
    exclusions += [
        (format_names(columns, 20 if len(columns) <= 100 else 3), reason)
        for reason, columns in columns_by_reason.items()
    ]
    return [f"{format_bold('Excluded')}: {subject} ({reason})." for subject, reason in exclusions]


def _show_column_summary(table: Table) -> None:
    """Display each column's range, missing-value count and skewness, which reveal most parsing errors."""
    as_read = table.values
    if table.unprocessed is not None:
        as_read = table.unprocessed.loc[:, table.unprocessed.columns.isin(table.values.columns)]
    columns = dict(as_read.iloc[:, :MAX_SUMMARISED_COLUMNS].items())
    if table.response is not None and table.response.dtype.kind == "f":
        columns = {table.response.name: table.response} | columns
    rows = []
    for column, values in columns.items():
        limits = np.array([values.min(), values.max()])
        if column in table.logged:
            limits = 10**limits
        rows.append([*limits, table.missing_counts.get(column, 0), values.skew()])
    summary = pd.DataFrame(
        rows, pd.Index(columns, name="Variable"), ["Minimum", "Maximum", "Missing", "Skewness"]
    )
    for heading, texts in (("Description", table.meanings), ("Unit", table.units)):
        if any(column in texts for column in columns):
            summary[heading] = [texts.get(column, "") for column in columns]
    caption = (
        "The variables, with their ranges and numbers of missing values. Skewness is 0 for a symmetric"
        " distribution, and beyond ±1 indicates a long tail."
    )
    if table.logged:
        caption += " It is computed after the log transformation."
    if table.steps:
        caption += " These are the values before preprocessing."
    if table.values.shape[1] > MAX_SUMMARISED_COLUMNS:
        caption += f" Only the first {MAX_SUMMARISED_COLUMNS} variables are summarised."
    is_wide = table.positions is not None or table.values.shape[1] > MAX_SUMMARISED_COLUMNS
    max_rows = MAX_LISTED_CURVE_COLUMNS if is_wide else MAX_LISTED_COLUMNS
    file = "as_read" if len(summary) > max_rows else None
    show_table(summary, caption, file, {"Skewness": 1}, max_rows=max_rows, caveat=table.caveat)
