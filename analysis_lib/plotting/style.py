"""The palette, matplotlib settings and layout that every figure shares."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, cast

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.scale import SymmetricalLogTransform
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from analysis_lib.plotting.labels import count_label_lines, measure_label_width, wrap_labels

# Okabe and Ito's colour-blind-safe palette. `PALETTE` adds five of Tol's muted colours.
BLUE = "#0072B2"
ORANGE = "#D55E00"
GREEN = "#009E73"
PURPLE = "#CC79A7"
GOLD = "#E69F00"
SKY = "#56B4E9"
INK = "#222222"
GREY = "#767676"
PALE = "#CFCFCF"
PALETTE = [BLUE, ORANGE, GREEN, PURPLE, GOLD, SKY, INK, "#882255", "#999933", "#332288", "#117733", "#AA4499"]
FIGURE_WIDTH = 5.4
"""In inches. In points this is about a phone's width, so a phone shows a figure's text at full size."""
RESIZABLE_ID = "casebook-figure"

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": f"cycler(color={PALETTE})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.edgecolor": GREY,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.formatter.useoffset": False,
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.markersize": 4.5,
    "xtick.color": "#444444",
    "ytick.color": "#444444",
    # A `$` in a name must not start mathtext.
    "text.parse_math": False,
    # SVG keeps text as text, so the browser supplies glyphs for any script.
    "svg.fonttype": "none",
    "svg.hashsalt": "casebook",
}


@contextmanager
def ignore_missing_glyphs() -> Iterator[None]:
    """Silence matplotlib's warnings of glyphs that its font lacks, which an SVG's viewer supplies."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


@contextmanager
def use_style() -> Iterator[None]:
    """Apply `STYLE` over matplotlib's defaults within the block, and silence missing-glyph warnings."""
    with matplotlib.style.context(["default", STYLE]), ignore_missing_glyphs():
        yield


def create_figure(rows: int = 1, columns: int = 1, height: float = 3.2, **options: Any) -> tuple[Figure, Any]:
    """Return a figure of `FIGURE_WIDTH` by `height` inches, and its axes. `options` go to `subplots`."""
    fig = Figure(figsize=(FIGURE_WIDTH, height), layout="constrained", gid=RESIZABLE_ID)
    return fig, fig.subplots(rows, columns, **options)


def add_legend(ax: Axes) -> None:
    """Put the legend of `ax` above the panels, in as many columns as fit."""
    handles, labels = ax.get_legend_handles_labels()
    if ax.legend_:
        ax.legend_.remove()
    labels = wrap_labels([label.strip() for label in labels], 36)
    column_count = max(1, 72 // (max(map(measure_label_width, labels)) + 6))
    fig = cast(Figure, ax.figure)
    fig.set_figheight(
        fig.get_figheight() + 0.16 * (1 + count_label_lines(labels)) * ((len(labels) - 1) // column_count)
    )
    fig.legend(
        handles, labels, loc="outside upper center", ncols=column_count, columnspacing=1.4, handletextpad=0.5
    )


def _set_symlog_ticks(axis: Axis, linear_threshold: float) -> None:
    """Put ticks at zero and at round values outside the linear region of a symlog axis."""
    low, high = sorted(axis.get_view_interval())
    locator = LogLocator(subs=(1, 2, 5) if low >= 0 and high < 100 * linear_threshold else (1,))
    candidates = locator.tick_values(linear_threshold / 2, max(high, -low))
    ticks = [tick for tick in candidates if tick > linear_threshold / 3]
    if low < 0:
        ticks = [sign * tick for tick in ticks[1::2] for sign in (-1, 1)]
    axis.set_ticks([0, *(tick for tick in ticks if low < tick < high)])


def _format_ticks(axis: Axis) -> None:
    """Label a log axis without mathtext, and limit a linear x axis to the tick labels that fit."""
    low, high = sorted(axis.get_view_interval())
    width_fraction = axis.axes.get_position().width
    locator = axis.get_major_locator()
    transform = axis.get_transform()
    if isinstance(locator, LogLocator) and np.log10(high / low) < 2.9 * width_fraction:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    if isinstance(transform, SymmetricalLogTransform):
        _set_symlog_ticks(axis, transform.linthresh)
    if axis.get_scale() in ("log", "symlog"):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}".replace("-", "−")))
        axis.set_minor_locator(NullLocator())
    elif isinstance(locator, MaxNLocator) and axis is axis.axes.xaxis:
        label_length = max(map(len, axis.get_major_formatter().format_ticks(list(locator()))))
        bin_count = int(np.clip(56 * width_fraction / (label_length + 2), 1, 9))
        locator.set_params(nbins=bin_count, min_n_ticks=min(bin_count, 2))


@contextmanager
def freeze_layout(fig: Figure) -> Iterator[None]:
    """Run the layout engine once and remove it, which saves `savefig` a draw. The block uses `STYLE`."""
    with use_style():
        engine = fig.get_layout_engine()
        if engine:
            for ax in fig.axes:
                _format_ticks(ax.xaxis)
                _format_ticks(ax.yaxis)
            engine.execute(fig)
            fig.set_layout_engine(None)
        yield


def apply_layout(ax: Axes) -> None:
    """Give `ax` its final size and limits, so that positions can be measured."""
    ax.autoscale_view()
    fig = cast(Figure, ax.get_figure(root=True))
    engine = fig.get_layout_engine()
    if engine:
        engine.execute(fig)
    ax.apply_aspect()


def increase_figure_height(ax: Axes, inches: float) -> None:
    """Make the figure of `ax` taller, unless the user created it."""
    fig = cast(Figure, ax.get_figure(root=True))
    if fig.get_gid() == RESIZABLE_ID:
        fig.set_figheight(fig.get_figheight() + inches)


def add_top_legend(ax: Axes, entries: Sequence[Artist]) -> None:
    """Put a legend of `entries` above `ax`, in as many columns as fit its width."""
    if not entries:
        return
    labels = [str(entry.get_label()) for entry in entries]
    entry_width = 5 * max(map(measure_label_width, labels)) + 26
    column_count = max(1, int(ax.bbox.width * 72 / ax.figure.dpi / entry_width))
    legend = ax.legend(
        entries,
        # The leading space stops matplotlib from hiding a name that starts with an underscore.
        [" " + label.replace("\n", "\n ") for label in labels],
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=column_count,
        frameon=False,
        fontsize=8.5,
        columnspacing=1,
        handlelength=1,
        handletextpad=0.2,
        borderaxespad=0.1,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    increase_figure_height(ax, legend.get_window_extent().height / ax.figure.dpi - 0.2)
