"""Labels inside a plot that avoid each other, and a key for names that are replaced by numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text
from numpy.typing import ArrayLike

from analysis_lib.plotting.labels import measure_label_width, number_labels, wrap_label, wrap_labels
from analysis_lib.plotting.style import GREY, INK, apply_layout, increase_figure_height

FONT_SIZE = 8.5
CHARACTER_WIDTH = 0.56 * FONT_SIZE
"""In points, on average."""
MAX_LABEL_AREA = 0.16
"""Names that would cover more than this proportion of the Axes are replaced by numbers."""
MAX_PLACED_LABELS = 150
MAX_OBSTACLES = 3000
_DISTANCES = np.repeat([3, 9, 16, 25, 36, 50, 68, 90], 16)
"""With `_ANGLES`, the candidate offsets of a label from its point, in points."""
_ANGLES = np.tile(np.linspace(-np.pi, np.pi, 16, endpoint=False), 8)


def _convert_to_points(ax: Axes, positions: ArrayLike) -> np.ndarray:
    """Convert data coordinates to typographic points."""
    return ax.transData.transform(np.reshape(positions, (-1, 2))) * 72 / ax.figure.dpi


def _measure_text(text: Text) -> np.ndarray:
    """Return the width and height in points. East Asian glyphs are wider than the default font's."""
    size = np.array(text.get_window_extent().size) * 72 / text.axes.figure.dpi  # type: ignore[union-attr]
    longest_line = max(map(len, text.get_text().split("\n")))
    return size * [measure_label_width(text.get_text()) / max(longest_line, 1), 1] + 2


def _compute_overlap(centres: np.ndarray, size: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Return the area that a box of `size` at each of `centres` shares with `boxes`, of shape (n, 2, 2)."""
    low = np.maximum(centres[:, None] - size / 2, boxes[:, 0])
    high = np.minimum(centres[:, None] + size / 2, boxes[:, 1])
    return (high - low).clip(0).prod(axis=2).sum(axis=1)


def sample_segments(starts: ArrayLike, ends: ArrayLike) -> np.ndarray:
    """Return points along each segment, as obstacles for `label_points`."""
    return np.linspace(np.broadcast_to(starts, np.shape(ends)), ends, 25).reshape(-1, 2)  # type: ignore[arg-type]


def label_points(
    ax: Axes,
    x: ArrayLike,
    y: ArrayLike,
    *,
    labels: Sequence[object],
    obstacles: np.ndarray | None = None,
    colours: Sequence[Any] | None = None,
) -> None:
    """Label every point, at the nearby position that overlaps least. Call this after all other drawing.

    Overlap with an earlier label or the edge costs most, and then `obstacles` and dashed lines.
    """
    if not len(labels):
        return
    apply_layout(ax)
    positions = np.column_stack([x, y])
    anchors = _convert_to_points(ax, positions)
    avoided = [anchors]
    if obstacles is not None:
        avoided.append(_convert_to_points(ax, obstacles[:: 1 + len(obstacles) // MAX_OBSTACLES]))
    for line in ax.lines:
        if line.get_linestyle() == "--":
            vertices = line.get_transform().transform(line.get_xydata()) * 72 / ax.figure.dpi
            avoided.append(sample_segments(vertices[:-1], vertices[1:]) if len(vertices) == 2 else vertices)
    avoided_points = np.vstack(avoided)
    frame = ax.bbox.get_points()[None] * 72 / ax.figure.dpi
    outward = (
        anchors - _convert_to_points(ax, [0, 0])
        if ax.get_xscale() == ax.get_yscale() == "linear"
        else anchors
    )
    boxes = np.empty((0, 2, 2))
    for index, label in enumerate(wrap_labels(labels, 22)):
        style: dict[str, Any] = {"size": FONT_SIZE, "ha": "center", "va": "center", "parse_math": False}
        probe = ax.text(0, 0, label, **style)
        size = _measure_text(probe)
        probe.remove()
        angles = _ANGLES + np.arctan2(outward[index, 1], outward[index, 0])
        directions = np.column_stack([np.cos(angles), np.sin(angles)])
        offsets = directions * _DISTANCES[:, None] + (1.5 * directions).clip(-1, 1) * size / 2
        centres = anchors[index] + offsets
        costs = (
            0.5 * _DISTANCES
            + 1.5 * np.abs(_ANGLES)
            + 100 * (size.prod() - _compute_overlap(centres, size, frame))
        )
        if len(labels) <= MAX_PLACED_LABELS:
            is_near = (np.abs(avoided_points - anchors[index]) < size + _DISTANCES.max()).all(axis=1)
            near_x, near_y = avoided_points[is_near].T
            is_covered = np.abs(centres[:, :1] - near_x) < size[0] / 2 + 1
            is_covered &= np.abs(centres[:, 1:] - near_y) < size[1] / 2 + 1
            covered = np.count_nonzero(is_covered, axis=1)
            costs += 50 * _compute_overlap(centres, size, boxes) + 7 * np.sqrt(covered)
        best = costs.argmin()
        boxes = np.vstack([boxes, [[centres[best] - size / 2, centres[best] + size / 2]]])
        leader = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 2}
        ax.annotate(
            label,
            positions[index],
            offsets[best],
            textcoords="offset points",
            color=INK if colours is None else colours[index],
            bbox={"boxstyle": "square,pad=0.08", "color": "white", "alpha": 0.7, "linewidth": 0},
            arrowprops=leader if _DISTANCES[best] > _DISTANCES.min() else None,
            in_layout=False,
            zorder=5,
            **style,
        )


def add_note(ax: Axes, text: str) -> None:
    """Write `text` under the x axis label, wrapped to the Axes' width."""
    width = int(ax.bbox.width * 72 / ax.figure.dpi / CHARACTER_WIDTH)
    note = ax.annotate(
        wrap_label(text, max(width, 20)).replace("\N{NO-BREAK SPACE}", " "),
        (0, 0),
        (0, -6),
        xycoords=("axes fraction", ax.xaxis.label),
        textcoords="offset points",
        annotation_clip=False,
        size=FONT_SIZE - 0.5,
        va="top",
        parse_math=False,
    )
    increase_figure_height(ax, note.get_window_extent().height / ax.figure.dpi)


def number_long_names(ax: Axes, names: Sequence[object]) -> tuple[list[str], str]:
    """Return `names` and no key if they fit inside `ax`, or else numbers and the text of their key."""
    labels = wrap_labels(names, 22)
    line_counts = np.array([label.count("\n") + 1 for label in labels])
    area = line_counts @ [measure_label_width(label) for label in labels] * CHARACTER_WIDTH * 1.2 * FONT_SIZE
    if (
        line_counts.max(initial=1) <= 2
        and area <= MAX_LABEL_AREA * (np.array(ax.bbox.size) * 72 / ax.figure.dpi).prod()
    ):
        return [str(name) for name in names], ""
    return number_labels(names)
