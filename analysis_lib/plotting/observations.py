"""Plots of a PCA's observations: the score plot and the biplot."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from analysis_lib.errors import ParameterValueError
from analysis_lib.methods.frames import as_frame
from analysis_lib.methods.supplementary import project_supplementary
from analysis_lib.plotting.groups import Palette, draw_groups, rank_extremes
from analysis_lib.plotting.inputs import resolve_labels, resolve_plane, use_axes
from analysis_lib.plotting.style import INK, add_top_legend
from analysis_lib.plotting.variables import (
    SUPPLEMENTARY_COLOUR,
    draw_variable_arrows,
    label_marks,
    set_component_axes,
)

type PointLabels = int | Literal["all", "none"]

MAX_POINT_LABELS = 1000
MAX_CENTROIDS = 30
POINT_LABEL_COLOUR = "#555555"
ARROW_EXTENT = 0.85
"""The longest arrow, as a proportion of the distance of the furthest observation from the origin."""


def _count_point_labels(point_labels: PointLabels, row_count: int) -> int:
    label_count = {"all": row_count, "none": 0}.get(point_labels, point_labels)  # type: ignore[arg-type]
    if (
        not isinstance(label_count, int | np.integer)
        or not 0 <= min(label_count, row_count) <= MAX_POINT_LABELS
    ):
        raise ParameterValueError(
            f"point_labels is {point_labels!r}, but must be none, or name at most {MAX_POINT_LABELS:,} of the"
            f" {row_count:,} observations."
        )
    return int(label_count)


def _make_marks(points: pd.DataFrame, colour: str) -> pd.DataFrame:
    """Return the table that `label_marks` takes, with the index of `points` as labels."""
    # The prefix distinguishes a row's number from the number of an arrow in the key.
    prefix = "#" if points.index.dtype.kind in "iu" else ""
    labels = [f"{prefix}{label}" for label in points.index]
    return points.set_axis(["x", "y"], axis=1).assign(label=labels, colour=colour)


def _draw_extra_points(ax: Axes, points: pd.DataFrame, label: str, **style: Any) -> list[Line2D]:
    """Draw `points` above the observations, and return their legend entry if there are any."""
    if points.empty:
        return []
    return ax.plot(*points.to_numpy().T, linestyle="", zorder=3, label=label, **style)


def _plot_plane(
    pca: Any,
    frame: pd.DataFrame | np.ndarray,
    *,
    arrows: bool,
    hue: Any = None,
    style: Any = None,
    palette: Palette = None,
    pair: tuple[int, int] | None = None,
    ellipses: bool = True,
    point_labels: PointLabels = 3,
    supplementary: pd.DataFrame | None = None,
    new_rows: pd.DataFrame | None = None,
    ax: Axes | None = None,
) -> Axes:
    plane = resolve_plane(pca, pair)
    frame = as_frame(frame, plane.pca.mean.index)
    scores = plane.compute_scores(frame)[plane.pair]
    points = scores.to_numpy()
    hue = resolve_labels("hue", hue, frame)
    style = resolve_labels("style", style, frame)
    label_count = _count_point_labels(point_labels, len(scores))
    marks = [_make_marks(scores.iloc[rank_extremes(points)[:label_count]], POINT_LABEL_COLOUR)]

    with use_axes(ax, 4.6) as ax:
        set_component_axes(ax, plane)
        entries = draw_groups(ax, points, hue=hue, style=style, palette=palette, ellipses=ellipses)
        correlations = None
        if supplementary is not None:
            projection = project_supplementary(scores, supplementary)
            correlations = projection.correlations
            centroids = projection.centroids.loc[
                projection.v_tests.abs().max(axis=1).nlargest(MAX_CENTROIDS).index
            ]
            centroids.index = [f"{variable}: {category}" for variable, category in centroids.index]
            entries += _draw_extra_points(
                ax,
                centroids,
                "Category mean",
                marker="s",
                color=SUPPLEMENTARY_COLOUR,
                markeredgecolor="white",
                markersize=6,
            )
            marks.insert(0, _make_marks(centroids, SUPPLEMENTARY_COLOUR))
        if new_rows is not None and len(new_rows):
            new_scores = plane.compute_scores(new_rows)[plane.pair]
            entries += _draw_extra_points(
                ax, new_scores, "New row", marker="x", color=INK, rasterized=len(new_scores) > 600
            )
            if point_labels == "all":
                marks.append(_make_marks(new_scores.iloc[:MAX_POINT_LABELS], POINT_LABEL_COLOUR))
        ax.margins(0.06)
        ax.set_aspect("equal", adjustable="datalim")
        add_top_legend(ax, entries)
        tips = None
        if arrows:
            loadings = plane.loadings[plane.pair]
            scale = ARROW_EXTENT * np.hypot(*points.T).max() / np.hypot(*loadings.to_numpy().T).max()
            tips = draw_variable_arrows(ax, loadings, correlations, scale)
        label_marks(ax, tips, marks, points)
    return ax


def plot_scores(pca: Any, frame: pd.DataFrame | np.ndarray, **options: Any) -> Axes:
    """Plot the observations' scores on two components, at equal aspect.

    Parameters
    ----------
    pca : PCAResult, RotatedPCA or fitted estimator
    frame : DataFrame or ndarray
        The observations. Columns that `pca` was not fitted to are ignored.
    **options
        Those of `plot_biplot`.

    Returns
    -------
    Axes
    """
    return _plot_plane(pca, frame, arrows=False, **options)


def plot_biplot(
    pca: Any,
    frame: pd.DataFrame | np.ndarray,
    *,
    hue: Any = None,
    style: Any = None,
    palette: Palette = None,
    pair: tuple[int, int] | None = None,
    ellipses: bool = True,
    point_labels: PointLabels = 3,
    supplementary: pd.DataFrame | None = None,
    new_rows: pd.DataFrame | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the observations' scores and the variables' loadings on two components, at equal aspect.

    The arrows are the loadings times one factor, so only their directions and relative lengths count.
    Of a long table, a sample is drawn with every extreme or isolated observation.

    Parameters
    ----------
    pca : PCAResult, RotatedPCA or fitted estimator
    frame : DataFrame or ndarray
        The observations. Columns that `pca` was not fitted to are ignored.
    hue, style : str or array-like, optional
        A column of `frame`, or a value for each row, to show by colour and by marker. A float `hue` is
        continuous, and any other categorical.
    palette : str, list or dict, optional
        A seaborn palette's name, or the colours of the levels of `hue`.
    pair : tuple of two int, optional
        The components, numbered from 1. By default the first two.
    ellipses : bool
        Whether to draw a 95% prediction ellipse for each level of `hue`.
    point_labels : int, "all" or "none"
        How many of the most extreme observations to name, by the index of `frame`.
    supplementary : DataFrame, optional
        Further variables for the rows of `frame`. Float columns become dashed arrows, and others are
        drawn as their categories' mean scores.
    new_rows : DataFrame, optional
        Further observations, drawn as crosses.
    ax : Axes, optional
        By default, a new figure's.

    Returns
    -------
    Axes
    """
    return _plot_plane(
        pca,
        frame,
        arrows=True,
        hue=hue,
        style=style,
        palette=palette,
        pair=pair,
        ellipses=ellipses,
        point_labels=point_labels,
        supplementary=supplementary,
        new_rows=new_rows,
        ax=ax,
    )
