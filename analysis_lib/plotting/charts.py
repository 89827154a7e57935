"""General-purpose charts, each drawn on a given Axes."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, LogNorm, Normalize
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from analysis_lib.formatting import format_fixed
from analysis_lib.plotting.annotations import add_note
from analysis_lib.plotting.groups import MARKERS, MAX_SCATTER_POINTS, MAX_VECTOR_POINTS, draw_groups
from analysis_lib.plotting.labels import count_label_lines, measure_label_width, number_labels, wrap_labels
from analysis_lib.plotting.style import BLUE, GREY, INK, ORANGE, PALE, PALETTE, apply_layout

DENSITY_BINS = 120
DARK_CELL_VALUE = 0.7
"""A heatmap's cell of larger magnitude gets white text."""
DIVERGING_COLORMAP = LinearSegmentedColormap.from_list("diverging", [ORANGE, "white", BLUE])
SEQUENTIAL_COLORMAP = LinearSegmentedColormap.from_list("sequential", ["white", BLUE])


def get_series_colour(index: int) -> str:
    """Return the palette's colour for the series or class at `index`, cycling if necessary."""
    return PALETTE[index % len(PALETTE)]


def set_integer_x_axis(ax: Axes, label: str) -> None:
    """Label the x axis, and restrict its ticks to integers."""
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    ax.set_xlabel(label)


def _assign_bins(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each value's bin and the edges. Unlike `np.histogram2d`, this needs no binary search."""
    edges = np.histogram_bin_edges(values, DENSITY_BINS)
    bins = (DENSITY_BINS * (values - edges[0]) / (edges[-1] - edges[0])).astype(int)
    return np.minimum(bins, DENSITY_BINS - 1), edges


def _draw_density(ax: Axes, x: np.ndarray, y: np.ndarray, colour: str) -> None:
    """Draw a 2-D histogram on a log colour scale, so that a bin with one point stays visible."""
    x_bins, x_edges = _assign_bins(x)
    y_bins, y_edges = _assign_bins(y)
    counts = np.bincount(x_bins * DENSITY_BINS + y_bins, minlength=DENSITY_BINS**2).reshape(DENSITY_BINS, -1)
    colormap = LinearSegmentedColormap.from_list("density", ["#E3E3E3", GREY if colour == PALE else colour])
    mesh = ax.pcolormesh(
        x_edges, y_edges, np.ma.masked_equal(counts.T, 0), cmap=colormap, norm=LogNorm(), rasterized=True
    )
    mesh.sticky_edges.x.clear()
    mesh.sticky_edges.y.clear()


def draw_scatter(ax: Axes, x: ArrayLike, y: ArrayLike, *, colour: str = BLUE, **options: Any) -> None:
    """Draw a scatter plot, or a 2-D histogram above `MAX_SCATTER_POINTS`. `options` go to `scatter`."""
    x = np.asarray(x)
    y = np.asarray(y)
    if len(x) > MAX_SCATTER_POINTS:
        _draw_density(ax, x, y, colour)
        return
    defaults: dict[str, Any] = {
        "s": 18 if len(x) < 300 else 7,
        "alpha": 0.75,
        "linewidths": 0,
        "rasterized": len(x) > MAX_VECTOR_POINTS,
    }
    ax.scatter(x, y, color=colour, **(defaults | options))


def draw_class_scatter(ax: Axes, points: pd.DataFrame, classes: ArrayLike, order: list) -> None:
    """Draw two columns by class, with the legend's entries in `order`."""
    hue = pd.Series(pd.Categorical(np.asarray(classes), order))
    for entry in draw_groups(ax, points.to_numpy(), hue=hue):
        entry.set_label(f" {entry.get_label()}")
        ax.add_line(entry)
    ax.set(xlabel=points.columns[0], ylabel=points.columns[1])


def draw_decision_regions(ax: Axes, codes: pd.DataFrame, class_count: int) -> None:
    """Shade a grid of predicted class codes. The columns of `codes` are x values and its index y values."""
    ax.imshow(
        codes,
        cmap=ListedColormap([get_series_colour(index) for index in range(class_count)]),
        norm=Normalize(-0.5, class_count - 0.5),
        alpha=0.15,
        origin="lower",
        extent=(*codes.columns[[0, -1]], *codes.index[[0, -1]]),
        aspect="auto",
    )


def draw_bars(
    ax: Axes, values: pd.Series | pd.DataFrame, label: str, colours: list[str] | None = None
) -> None:
    """Draw horizontal bars, first row on top, coloured by column or by `colours`, one for each row."""
    frame = pd.DataFrame(values)
    thickness = 0.8 / frame.shape[1]
    for index, (name, column) in enumerate(frame.items()):
        positions = np.arange(len(frame)) - 0.4 + (index + 0.5) * thickness
        ax.barh(positions, column, thickness, color=colours or get_series_colour(index), label=f" {name}")
    set_row_labels(ax, values.index, label)


def set_row_labels(ax: Axes, rows: pd.Index, label: str) -> None:
    """Label y positions 0, 1, ... from the top with `rows`, and the x axis with `label`."""
    ax.set_yticks(range(len(rows)), wrap_labels(rows))
    ax.set(ylim=(len(rows) - 0.4, -0.6), xlabel=label, ylabel="")
    ax.tick_params(axis="y", length=0)


def draw_intervals(
    ax: Axes, estimates: pd.Series, low: ArrayLike, high: ArrayLike, *, label: str, colour: str = BLUE
) -> None:
    """Draw each estimate with its interval, and a reference line at zero."""
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.hlines(range(len(estimates)), low, high, color=colour, linewidth=2, alpha=0.55)
    ax.plot(estimates, range(len(estimates)), "o", color=colour)
    set_row_labels(ax, estimates.index, label)


def draw_curves(
    ax: Axes, means: pd.DataFrame, errors: pd.DataFrame | None = None, styles: Mapping | None = None
) -> None:
    """Draw a line for each column, with a band of ± `errors`. `styles` gives line properties by column."""
    for index, column in enumerate(means):
        style: dict[str, Any] = {
            "color": get_series_colour(index),
            "marker": MARKERS[index % len(MARKERS)] if len(means) <= 30 else "",
        }
        style |= (styles or {}).get(column, {})
        ax.plot(means.index, means[column], label=f" {column}", **style)
        if errors is not None:
            low = means[column] - errors[column]
            high = means[column] + errors[column]
            ax.fill_between(means.index, low, high, color=style["color"], alpha=0.15, linewidth=0)


def draw_heatmap(ax: Axes, values: pd.DataFrame, signed: bool = True) -> None:
    """Shade cells from -1 (0 if not `signed`) to 1, and annotate them if they are wide enough."""
    row_labels = wrap_labels(values.index)
    # Widths are in points, at about 5 for a character.
    cell_width = (
        72 * ax.figure.bbox.width / ax.figure.dpi - 30 - 5 * max(map(measure_label_width, row_labels))
    ) / values.shape[1]
    leading_zero = "." if cell_width < 34 else "0."
    # seaborn's heatmap is the same, but importing seaborn would add a fifth to a small report's time.
    ax.pcolormesh(
        values,
        cmap=DIVERGING_COLORMAP if signed else SEQUENTIAL_COLORMAP,
        vmin=-1 if signed else 0,
        vmax=1,
        rasterized=values.size > 200,
    )
    ax.set_ylim(len(values), 0)
    ax.spines[:].set_visible(False)
    for (row, column), value in np.ndenumerate(values.to_numpy()) if cell_width > 21 else ():
        if np.isfinite(value):
            ax.text(
                column + 0.5,
                row + 0.5,
                format_fixed(value, 2).replace("0.", leading_zero),
                color="white" if abs(value) > DARK_CELL_VALUE else INK,
                size=8.5 if cell_width > 24 else 7.5,
                ha="center",
                va="center",
                in_layout=False,
            )
    column_labels = wrap_labels(values.columns, 22)
    key = ""
    if count_label_lines(column_labels) > (2 if cell_width > 24 else 1):
        column_labels, key = number_labels(values.columns)
    rotation = 90 if 5 * (max(map(measure_label_width, column_labels)) + 1) > cell_width else 0
    ax.set_xticks(
        np.arange(len(column_labels)) + 0.5, column_labels, size=8.5, rotation=rotation, parse_math=False
    )
    ax.set_yticks(np.arange(len(values)) + 0.5, row_labels, size=8.5, parse_math=False)
    ax.set(xlabel="", ylabel="")
    ax.tick_params(length=0)
    if key:
        apply_layout(ax)
        add_note(ax, f"Columns: {key}")


def compute_figure_height(rows: pd.Index, margin: float = 1.1) -> float:
    """Return the height in inches of a chart with `rows` as its y tick labels."""
    return margin + len(rows) * max(0.24, 0.04 + 0.16 * count_label_lines(wrap_labels(rows)))


def draw_scree(ax: Axes, heights: pd.Series, n_components: int, label: str) -> None:
    """Draw a bar for each component, and highlight the first `n_components`."""
    colours = [BLUE if index < n_components else PALE for index in range(len(heights))]
    ax.bar(np.arange(len(heights)) + 1, heights, color=colours)
    ax.set(ylabel=label, xlim=(0.3, len(heights) + 0.7))
    set_integer_x_axis(ax, "Component")


def draw_scree_panels(axes: Iterable[Axes], proportions: dict[str, pd.Series], n_components: int) -> None:
    """Draw a scree plot of the first 30 components, in percent, for each titled series of `proportions`."""
    for index, (ax, (title, values)) in enumerate(zip(axes, proportions.items(), strict=True)):
        draw_scree(ax, 100 * values.iloc[:30], n_components, "Variance (%)" if index == 0 else "")
        ax.set_title(title)


def draw_reference_line(ax: Axes, level: float, label: str, colour: str = GREY) -> None:
    """Draw a dashed horizontal line, labelled in the right margin."""
    ax.axhline(level, color=colour, linestyle="--", linewidth=1)
    ax.text(1.01, level, label, transform=ax.get_yaxis_transform(), color=colour, va="center", size=8.5)


def set_position_axis_label(ax: Axes, positions: pd.Series) -> None:
    """Label the x axis of a curve over ordered variables. The name of `positions` is their unit."""
    unit = str(positions.name)
    if unit == "nm":
        ax.set_xlabel("Wavelength (nm)")
    elif unit:
        ax.set_xlabel(f"Variable ({wrap_labels([unit])[0]})")
    else:
        ax.set_xlabel("Variable")


def draw_arrows(ax: Axes, tips: np.ndarray, colour: str) -> None:
    """Draw an arrow from the origin to each row of `tips`."""
    arrow_style = {"arrowstyle": "->", "color": colour, "shrinkA": 0, "shrinkB": 0}
    for tip in tips:
        ax.annotate("", tip, (0, 0), arrowprops=arrow_style)
