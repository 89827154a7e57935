"""Biplots, with calibrated axes or with arrows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis_lib.formatting import format_fixed, format_percent
from analysis_lib.methods.biplot import Biplot
from analysis_lib.plotting import charts
from analysis_lib.plotting.annotations import label_points
from analysis_lib.plotting.biplot_layout import (
    CHARACTER_WIDTH,
    LINE_HEIGHT,
    BiplotLayout,
    LabelPlacer,
    compute_biplot_layout,
    select_biplot_axes,
)
from analysis_lib.plotting.labels import (
    count_label_lines,
    measure_label_width,
    number_labels,
    wrap_label,
    wrap_labels,
)
from analysis_lib.plotting.style import GREY, INK, PALE, create_figure

MIN_TICK_RADIUS = 14
"""In points. Nearer the origin, where the axes cross, a tick could belong to any of them."""
MIN_SOLID_PREDICTIVITY = 0.3
"""An axis of lower predictivity is dashed."""
# Darker than the palette, so that small tick labels stay legible.
AXIS_COLOURS = ["#B34700", "#005A8F", "#00714F", "#9C3F78", "#7A5C00", "#4B3F9E"]
_LABEL_DIRECTIONS = [np.array(direction) for direction in ([0, 1], [0, -1], [1, 0], [-1, 0])]


@dataclass(frozen=True)
class BiplotDrawing:
    """The result of `draw_biplot`."""

    fig: Figure
    ax: Axes
    layout: BiplotLayout
    colours: dict[str, str]
    """The colour of each drawn variable, in drawing order."""
    caption: str
    """Sentences that explain how the axes are drawn."""


def _get_point_opacity(points: pd.DataFrame) -> float:
    """Return a lower alpha for many points, so that ticks and labels stay legible."""
    return 0.5 if len(points) <= 200 else 0.35


def _describe_axes(biplot: Biplot, variables: list[str], calibrated_count: int) -> str:
    x_label, y_label = (f"{name} ({format_percent(biplot.pca.shares[name])})" for name in biplot.pair)
    caption = f"{x_label} is horizontal and {y_label} vertical, on the same scale."
    caption += " Each axis is labelled at its high end."
    if (biplot.predictivity[variables] < MIN_SOLID_PREDICTIVITY).any():
        caption += (
            f" An axis is dashed if the plane explains under {format_percent(MIN_SOLID_PREDICTIVITY)}"
            " of its variable's variance."
        )
    if len(variables) > calibrated_count:
        caption += " Only the coloured axes are calibrated."
    if len(variables) < len(biplot.vectors):
        caption += f" {len(variables)} of {len(biplot.vectors):,} axes are drawn."
    return caption


def _create_biplot_figure(layout: BiplotLayout, key: str) -> tuple[Figure, Axes]:
    """Return a figure filled by one frameless Axes on the scale of `layout`, with any `key` at the bottom."""
    key = wrap_label(key, 76)
    key_height = (LINE_HEIGHT * count_label_lines([key]) + 6) if key else 0
    bounds = layout.bounds + np.array([0, -key_height, 0, key_height])
    left, bottom, width, height = bounds / layout.points_per_unit
    fig, ax = create_figure(height=bounds[3] / 72)
    ax.annotate(key, (8, 3), xycoords="figure points", size=8, va="bottom")
    fig.set_layout_engine(None)
    ax.set(position=[0, 0, 1, 1], xlim=(left, left + width), ylim=(bottom, bottom + height))
    ax.set_axis_off()
    return fig, ax


def _draw_axis_label(drawing: BiplotDrawing, placer: LabelPlacer, index: int, text: str, colour: str) -> None:
    """Label the axis at `index`, with a leader line from its endpoint."""
    layout = drawing.layout
    position = layout.label_positions[index]
    leader = np.array([layout.endpoints[index], position / layout.points_per_unit])
    drawing.ax.plot(*leader.T, color=PALE, linewidth=0.5)
    outward = np.array([1 if position[0] > 0 else -1, 0])
    x, y = (position + outward) / layout.points_per_unit
    drawing.ax.text(
        x, y, text, ha="left" if position[0] > 0 else "right", va="center", size=8.5, color=colour
    )
    placer.reserve_box(position + outward * CHARACTER_WIDTH * measure_label_width(text) / 2, text)


def _draw_axis_ticks(
    drawing: BiplotDrawing,
    placer: LabelPlacer,
    biplot: Biplot,
    variable: str,
    calibrated_endpoints: np.ndarray,
    interpolation: bool,
) -> None:
    """Tick an axis at round values of `variable`, with labels on the side away from the nearest axis."""
    endpoint = calibrated_endpoints[list(drawing.colours).index(variable)]
    colour = drawing.colours[variable]
    mean = biplot.pca.mean[variable]
    vector_length = np.linalg.norm(biplot.vectors.loc[variable])
    calibration = 1 / vector_length if interpolation else vector_length
    half_range = np.linalg.norm(endpoint) * biplot.pca.scale[variable] * calibration
    candidates = np.array(MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(-half_range, half_range))
    step = candidates[1] - candidates[0]
    first_multiple = np.ceil((mean - 0.97 * half_range) / step)
    values = step * np.arange(first_multiple, (mean + 0.97 * half_range) // step + 1)
    decimals = max(0, int(-np.floor(np.log10(step) + 1e-9)))

    normal = np.array([-endpoint[1], endpoint[0]]) / np.linalg.norm(endpoint)
    directions = calibrated_endpoints / np.linalg.norm(calibrated_endpoints, axis=1, keepdims=True)
    # The axis itself sorts first.
    nearest = directions[np.argsort(np.abs(directions @ normal))[min(1, len(directions) - 1)]]
    positions = biplot.compute_marker_positions(variable, values, interpolation=interpolation)
    for value, point in zip(values, positions, strict=True):
        text = format_fixed(value, decimals)
        label_direction = -normal if (nearest @ normal) * (nearest @ point) > 0 else normal
        is_central = np.linalg.norm(point) * drawing.layout.points_per_unit < MIN_TICK_RADIUS
        if not is_central and placer.draw_label(point, text, [label_direction], color=colour):
            tick = point + np.outer([-2.5, 2.5], normal) / drawing.layout.points_per_unit
            drawing.ax.plot(*tick.T, color=colour, linewidth=0.9, label=f"tick {variable} {text}")


def _draw_projections(
    drawing: BiplotDrawing, variable: str, endpoint: np.ndarray, points: np.ndarray
) -> None:
    """Join each of `points` to its orthogonal projection on the axis of `variable`."""
    projections = np.outer(points @ endpoint, endpoint) / (endpoint @ endpoint)
    lines = LineCollection(
        list(np.stack([points, projections], axis=1)),
        colors=drawing.colours[variable],
        linewidths=0.7,
        linestyles=":",
        label=f"projection {variable}",
    )
    drawing.ax.add_collection(lines)


def draw_biplot(
    biplot: Biplot,
    points: pd.DataFrame,
    first_variable: str,
    axis_labels: dict[str, str] | None = None,
    labelled_rows: Sequence[object] = (),
    projected_points: pd.DataFrame | None = None,
    projection_axes: Sequence[str] | None = None,
    *,
    interpolation: bool = False,
) -> BiplotDrawing:
    """Draw a biplot with calibrated axes, in a new figure.

    Parameters
    ----------
    biplot : Biplot
        The fitted biplot.
    points : DataFrame
        The scores to draw, in two columns.
    first_variable : str
        The variable whose axis has priority. The others follow by decreasing predictivity.
    axis_labels : dict, optional
        Labels by variable, in place of the variables' names.
    labelled_rows : sequence
        The index labels of the `points` to name.
    projected_points : DataFrame, optional
        Scores to join to their orthogonal projections on the axes.
    projection_axes : sequence of str, optional
        The variables to project on. By default, all calibrated ones.
    interpolation : bool
        Whether to calibrate the axes for interpolation instead of prediction.

    Returns
    -------
    BiplotDrawing
    """
    variables, calibrated_count = select_biplot_axes(biplot, first_variable)
    names = [(axis_labels or {}).get(variable, variable) for variable in variables]
    labels = wrap_labels(names, 13 if len(variables) <= 10 else 16)
    key = ""
    if count_label_lines(labels) > (3 if len(variables) <= 10 else 1):
        labels, key = number_labels(names)
    scores = points.to_numpy()
    layout = compute_biplot_layout(scores, biplot.vectors.loc[variables].to_numpy(), labels)
    fig, ax = _create_biplot_figure(layout, key)
    colours = dict(zip(variables, AXIS_COLOURS[:calibrated_count] + [GREY] * len(variables), strict=False))
    drawing = BiplotDrawing(fig, ax, layout, colours, _describe_axes(biplot, variables, calibrated_count))
    placer = LabelPlacer(ax, layout.points_per_unit)

    charts.draw_scatter(ax, *scores.T, colour=GREY, alpha=_get_point_opacity(points), zorder=2)
    for index, (variable, endpoint) in enumerate(zip(variables, layout.endpoints, strict=True)):
        line_style = "--" if biplot.predictivity[variable] < MIN_SOLID_PREDICTIVITY else "-"
        line_colour = colours[variable] if index < calibrated_count else PALE
        ax.plot(*np.array([-endpoint, endpoint]).T, line_style, color=line_colour, linewidth=0.8, zorder=1)
        _draw_axis_label(drawing, placer, index, labels[index], colours[variable])
    for row, text in zip(labelled_rows, wrap_labels(labelled_rows, 18), strict=True):
        point = points.loc[row].to_numpy()
        ax.plot(*point, "o", color=INK, zorder=4)
        placer.draw_label(point, text, _LABEL_DIRECTIONS, color=INK, weight="bold")
    calibrated_endpoints = layout.endpoints[:calibrated_count]
    for variable, endpoint in zip(variables, calibrated_endpoints, strict=False):
        _draw_axis_ticks(drawing, placer, biplot, variable, calibrated_endpoints, interpolation)
        if projected_points is not None and (projection_axes is None or variable in projection_axes):
            _draw_projections(drawing, variable, endpoint, projected_points.to_numpy())
    return drawing


def draw_arrow_biplot(ax: Axes, biplot: Biplot, points: pd.DataFrame) -> None:
    """Draw Gabriel's biplot, with the ten longest arrows."""
    tips = biplot.vectors.loc[biplot.adequacy.nlargest(10).index]
    tips *= points.abs().max().min() / biplot.adequacy.max() ** 0.5
    charts.draw_scatter(ax, *points.to_numpy().T, colour=GREY, alpha=_get_point_opacity(points))
    charts.draw_arrows(ax, tips.to_numpy(), AXIS_COLOURS[0])
    half_height = max(1.15 * tips.iloc[:, 1].abs().max(), np.ptp(points.iloc[:, 0]) / 5)
    ax.update_datalim([*1.15 * tips.to_numpy(), (0, half_height), (0, -half_height)])
    ax.set(xlabel=biplot.pair[0], ylabel=biplot.pair[1])
    ax.set_aspect("equal")
    ax.autoscale_view()
    label_points(ax, tips.iloc[:, 0], tips.iloc[:, 1], labels=list(tips.index))
