"""Selects a biplot's axes and positions their labels. Sizes are in typographic points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from analysis_lib.methods.biplot import Biplot
from analysis_lib.plotting.labels import measure_label_width
from analysis_lib.plotting.style import FIGURE_WIDTH

MAX_AXES = 30
MAX_CALIBRATED_AXES = 6
MIN_CALIBRATED_ANGLE_DEGREES = 15
LINE_HEIGHT = 10.5
CHARACTER_WIDTH = 5.4
LABEL_OFFSET = 8
"""The distance from the ellipse that bounds the axes to the one that their labels follow."""


def select_biplot_axes(biplot: Biplot, first_variable: str) -> tuple[list[str], int]:
    """Return the variables to draw, and how many of the leading ones to calibrate.

    The order is `first_variable`, then decreasing predictivity. If there are more than
    `MAX_CALIBRATED_AXES`, the calibrated ones are at least `MIN_CALIBRATED_ANGLE_DEGREES` apart.
    """
    ranked = biplot.predictivity[biplot.adequacy > 1e-14].sort_values(ascending=False, kind="stable")
    variables = sorted(ranked.index, key=lambda variable: variable != first_variable)
    if len(variables) <= MAX_CALIBRATED_AXES:
        return variables, len(variables)
    directions = biplot.vectors.div(biplot.adequacy**0.5, axis=0).loc[variables].to_numpy()
    max_cosine = np.cos(np.radians(MIN_CALIBRATED_ANGLE_DEGREES))
    calibrated: list[int] = []
    for index, direction in enumerate(directions):
        if (np.abs(directions[calibrated] @ direction) < max_cosine).all():
            calibrated.append(index)
        if len(calibrated) == MAX_CALIBRATED_AXES:
            break
    order = [*calibrated, *np.delete(np.arange(len(variables)), calibrated)]
    return [variables[index] for index in order[:MAX_AXES]], len(calibrated)


def _separate_positions(positions: np.ndarray, limit: float, min_spacing: float) -> np.ndarray:
    """Move ascending `positions` at least `min_spacing` apart, within ± `limit` if they fit."""
    offsets = min_spacing * np.arange(len(positions))
    pushed_up = np.maximum.accumulate(positions - offsets)
    pushed_down = np.minimum.accumulate((positions - offsets)[::-1])[::-1]
    limit = max(limit, min_spacing * len(positions) / 2)
    upper_limit = limit - min_spacing * (len(positions) - 1)
    return offsets + np.clip((pushed_up + pushed_down) / 2, -limit, upper_limit)


def _compute_axis_label_positions(endpoints: np.ndarray, radii: np.ndarray, min_spacing: float) -> np.ndarray:
    """Position labels just outside the ellipse, or in a column on a side that has nine or more."""
    x_radius, y_radius = radii + LABEL_OFFSET
    positions = np.zeros_like(endpoints)
    for side in (-1, 1):
        indices = np.flatnonzero((endpoints[:, 0] >= 0) == (side > 0))
        indices = indices[np.argsort(endpoints[indices, 1], kind="stable")]
        preferred_y = endpoints[indices, 1] * (1 + LABEL_OFFSET / radii[1])
        y = _separate_positions(preferred_y, y_radius + 3 * LINE_HEIGHT, min_spacing)
        x = x_radius * np.sqrt(np.maximum(1 - (y / y_radius) ** 2, 0)) if len(indices) < 9 else x_radius
        positions[indices] = np.column_stack([side * np.maximum(x, np.abs(endpoints[indices, 0]) + 5), y])
    return positions


@dataclass(frozen=True)
class BiplotLayout:
    """The geometry of a biplot, whose axes end on an ellipse around the scores."""

    points_per_unit: float
    """Typographic points per unit of score, equal in x and y."""
    endpoints: np.ndarray
    """The intersection of each axis with the ellipse, in score units."""
    label_positions: np.ndarray
    """The anchor of each axis label, in typographic points."""
    bounds: np.ndarray
    """The figure's left, bottom, width and height, in typographic points from the origin."""


def compute_biplot_layout(points: np.ndarray, directions: np.ndarray, names: Sequence[str]) -> BiplotLayout:
    """Find the largest layout in which `points` and the labelled axes fit within `FIGURE_WIDTH`."""
    figure_width = 72 * FIGURE_WIDTH
    extent = np.abs(points).max(axis=0)
    aspect = np.array([1, np.clip(extent[1] / extent[0], 0.7, 1)])
    radii = aspect * 1.08 * np.linalg.norm(points / aspect, axis=1).max()
    endpoints = directions / np.linalg.norm(directions / radii, axis=1, keepdims=True)
    label_widths = 5.1 * np.array([measure_label_width(name) for name in names])
    label_height = LINE_HEIGHT * max(name.count("\n") + 1 for name in names)
    for half_width in range(int(min(180, 160 / aspect[1])), 0, -5):
        points_per_unit = half_width / radii[0]
        positions = _compute_axis_label_positions(
            endpoints * points_per_unit, radii * points_per_unit, label_height
        )
        label_edges = positions[:, 0] + np.sign(positions[:, 0]) * label_widths
        edges = np.r_[label_edges, -half_width - 15, half_width + 15]
        if np.ptp(edges) < figure_width - 12:
            break
    top = max(radii[1] * points_per_unit + 10, np.abs(positions[:, 1]).max()) + 4 + label_height
    left = (edges.min() + edges.max() - figure_width) / 2
    return BiplotLayout(points_per_unit, endpoints, positions, np.array([left, -top, figure_width, 2 * top]))


class LabelPlacer:
    """Draws small labels greedily, skipping any that would overlap an earlier one."""

    def __init__(self, ax: Axes, points_per_unit: float) -> None:
        self._ax = ax
        self._points_per_unit = points_per_unit
        self._boxes = np.empty((0, 4))  # Centre x, centre y, half width, half height.

    def reserve_box(self, centre: np.ndarray, text: str) -> bool:
        """Reserve the bounding box of `text` at `centre`. Return False if it overlaps a reserved one."""
        half_width = CHARACTER_WIDTH * measure_label_width(text) / 2 + 1
        half_height = LINE_HEIGHT * (text.count("\n") + 1) / 2 - 1
        box = np.r_[centre, half_width, half_height]
        if (np.abs(self._boxes[:, :2] - centre) < self._boxes[:, 2:] + box[2:]).all(axis=1).any():
            return False
        self._boxes = np.vstack([self._boxes, box])
        return True

    def draw_label(
        self, point: np.ndarray, text: str, directions: Sequence[np.ndarray], **style: object
    ) -> bool:
        """Draw `text` beside `point` in the first free one of `directions`. Return False if none is free."""
        background = {"color": "white", "alpha": 0.7, "pad": 0, "linewidth": 0}
        offset = [CHARACTER_WIDTH * measure_label_width(text) / 2 + 4, LINE_HEIGHT / 2 + 3]
        for direction in directions:
            centre = point * self._points_per_unit + direction * offset
            if self.reserve_box(centre, text):
                x, y = centre / self._points_per_unit
                label = self._ax.text(
                    x, y, text, ha="center", va="center", size=8.5, zorder=5, bbox=background
                )
                label.set(**style)
                return True
        return False
