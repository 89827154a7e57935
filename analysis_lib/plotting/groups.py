"""Scatter plots whose colours and markers show groups, in print and in grey too."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D
lazy import seaborn as sns

from analysis_lib.errors import ParameterValueError
from analysis_lib.plotting.labels import wrap_label
from analysis_lib.plotting.style import BLUE, GREY, INK, PALETTE

type Palette = str | Sequence[Any] | Mapping[Any, Any] | None

MAX_SCATTER_POINTS = 3000
MAX_VECTOR_POINTS = 600
"""A scatter plot of more points is rasterised, to limit the size of its SVG."""
MIN_POINTS_PER_GROUP = 30
EXTREME_POINT_COUNT = 200
MIN_ELLIPSE_ROWS = 6
"""The prediction ellipse of a smaller group has a radius of over 5 standard deviations."""
MAX_GROUPS = 40
MARKERS = "o^sDvP*X<>ph"
NORMAL_ELLIPSE_RADIUS = np.sqrt(-2 * np.log(0.05))
"""The Mahalanobis radius that contains 95% of a bivariate normal distribution."""


def rank_extremes(points: np.ndarray) -> np.ndarray:
    """Return row indices from the furthest from the mean to the nearest, in standard deviations."""
    deviations = points.std(axis=0)
    standardised = (points - points.mean(axis=0)) / np.where(deviations > 0, deviations, 1)
    return np.argsort(-(standardised**2).sum(axis=1), kind="stable")


def select_drawn_rows(points: np.ndarray, group_codes: np.ndarray) -> np.ndarray:
    """Return every row index, or for a long table a sample with the extremes and some of every group."""
    if len(points) <= MAX_SCATTER_POINTS:
        return np.arange(len(points))
    order = np.random.default_rng(0).permutation(len(points))
    group_ranks = pd.Series(order).groupby(group_codes[order]).cumcount().to_numpy()
    # The first point in each cell of a grid keeps every isolated point, even one between clusters.
    cells = (50 * (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1e-300)).astype(int) @ [1, 51]
    parts = [
        order[:MAX_SCATTER_POINTS],
        order[group_ranks < MIN_POINTS_PER_GROUP],
        np.flatnonzero(~pd.Series(cells).duplicated()),
        rank_extremes(points)[:EXTREME_POINT_COUNT],
    ]
    return np.unique(np.concatenate(parts))


def compute_prediction_ellipse(points: np.ndarray, *, allow_for_sample_size: bool = True) -> np.ndarray:
    """Return the outline that would contain 95% of new points from the same normal distribution.

    A small sample's mean and covariance are uncertain, so the radius comes from Hotelling's T², not from χ².
    """
    n = len(points)
    radius = NORMAL_ELLIPSE_RADIUS
    if allow_for_sample_size:
        radius = np.sqrt(2 * (n * n - 1) / (n * (n - 2)) * scipy.special.fdtri(2, n - 2, 0.95))
    variances, vectors = np.linalg.eigh(np.cov(points.T))
    angles = np.linspace(0, 2 * np.pi, 80)
    circle = np.c_[np.cos(angles), np.sin(angles)]
    return points.mean(axis=0) + radius * (circle * np.sqrt(variances.clip(0))) @ vectors.T


def resolve_palette(palette: Palette, levels: Sequence[Any]) -> list[Any]:
    """Return a colour for each level, from a seaborn palette's name, a list or a mapping."""
    if palette is None:
        return (
            PALETTE[: len(levels)] if len(levels) <= len(PALETTE) else sns.color_palette("husl", len(levels))
        )
    try:
        if isinstance(palette, Mapping):
            palette = [palette[level] for level in levels]
        colours = sns.color_palette(palette, len(levels) if isinstance(palette, str) else None)
    except ValueError, KeyError:
        raise ParameterValueError(
            f"palette is {palette!r}, but must be a seaborn palette's name, such as Set2, or a list of"
            " colours."
        ) from None
    if len(colours) < len(levels):
        raise ParameterValueError(f"palette has {len(colours)} colours, but there are {len(levels)} groups.")
    return colours[: len(levels)]


def _factorize(parameter: str, labels: pd.Series | None, row_count: int) -> tuple[np.ndarray, list[Any]]:
    """Return each row's code and the sorted levels. Without `labels`, all rows have code 0."""
    if labels is None:
        return np.zeros(row_count, dtype=int), []
    categorical = pd.Categorical(labels)
    if labels.dtype != "category":
        # A placeholder in brackets, such as "(missing)", goes last.
        categorical = categorical.reorder_categories(
            sorted(categorical.categories, key=lambda level: str(level).startswith("("))
        )
    levels = [*categorical.categories, *["missing"] * bool(labels.isna().any())]
    if len(levels) > MAX_GROUPS:
        raise ParameterValueError(
            f"{parameter} has {len(levels):,} levels, but at most {MAX_GROUPS} can be shown."
        )
    return categorical.codes.astype(int) % len(levels), levels


def _make_legend_entry(label: object, marker: str, **style: Any) -> Line2D:
    return Line2D(
        [], [], linestyle="", marker=marker, markersize=5, label=wrap_label(str(label), 24), **style
    )


def draw_groups(
    ax: Axes,
    points: np.ndarray,
    *,
    hue: pd.Series | None = None,
    style: pd.Series | None = None,
    palette: Palette = None,
    ellipses: bool = False,
) -> list[Line2D]:
    """Draw `points` of shape (n, 2), and return the legend's entries. A float `hue` gets a colour bar.

    So that groups differ without colour, markers follow `hue`; or, given `style`, every other hue is hollow.
    """
    continuous = hue if hue is not None and hue.dtype.kind == "f" else None
    hue_codes, hue_levels = _factorize("hue", hue if continuous is None else None, len(points))
    style_codes, style_levels = _factorize("style", style, len(points))
    colours = resolve_palette(palette, hue_levels) if hue_levels else [BLUE]
    faces = ["none" if style_levels and code % 2 else colour for code, colour in enumerate(colours)]
    combined_codes = hue_codes * MAX_GROUPS + style_codes
    drawn = select_drawn_rows(points, combined_codes)
    for combined_code in np.unique(combined_codes):
        rows = drawn[combined_codes[drawn] == combined_code]
        hue_code, style_code = divmod(combined_code, MAX_GROUPS)
        options: dict[str, Any] = {"facecolors": faces[hue_code], "edgecolors": [colours[hue_code]]}
        if continuous is not None:
            colormap = _resolve_colormap(palette)
            norm = Normalize(continuous.min(), continuous.max())
            options = {"c": continuous.iloc[rows], "cmap": colormap, "norm": norm, "plotnonfinite": True}
        collection = ax.scatter(
            points[rows, 0],
            points[rows, 1],
            marker=MARKERS[(style_code if style_levels else hue_code) % len(MARKERS)],
            s=20 if len(drawn) < 300 else 15 if len(drawn) < 1000 else 8,
            linewidths=0.8 * (faces[hue_code] == "none"),
            alpha=0.8 if len(drawn) < 1000 else 0.55 if hue is not None else 0.3,
            rasterized=len(drawn) > MAX_VECTOR_POINTS,
            **options,
        )
    if continuous is not None:
        colour_bar = ax.figure.colorbar(collection, ax=ax)
        colour_bar.set_label(wrap_label(str(continuous.name or ""), 40), parse_math=False)

    entries = []
    for code, level in enumerate(hue_levels):
        marker = MARKERS[0 if style_levels else code % len(MARKERS)]
        entries.append(_make_legend_entry(level, marker, color=colours[code], markerfacecolor=faces[code]))
        members = points[hue_codes == code]
        if ellipses and len(members) >= MIN_ELLIPSE_ROWS:
            ax.plot(*compute_prediction_ellipse(members).T, color=colours[code], linewidth=0.9)
    for code, level in enumerate(style_levels):
        entries.append(_make_legend_entry(level, MARKERS[code % len(MARKERS)], color=INK))
    return entries


def _resolve_colormap(palette: Palette) -> Any:
    """Return a continuous colormap from a palette, with grey for missing values."""
    if palette is None:
        return colormaps["viridis"].with_extremes(bad=GREY)
    colours = resolve_palette(palette, range(9 if isinstance(palette, str) else max(len(palette), 2)))
    return sns.blend_palette(colours, as_cmap=True).with_extremes(bad=GREY)
