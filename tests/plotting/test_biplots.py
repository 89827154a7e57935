from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import make_correlated_frame
from matplotlib.text import Text
from numpy.testing import assert_allclose

from analysis_lib.data import load_table
from analysis_lib.methods.biplot import fit_biplot
from analysis_lib.plotting.annotations import label_points
from analysis_lib.plotting.biplots import draw_biplot
from analysis_lib.plotting.style import create_figure


def find_overlaps(ax):
    ax.figure.draw_without_rendering()
    boxes = [(text.get_text(), Text.get_window_extent(text).padded(-0.5)) for text in ax.texts]
    return [
        (text, other_text)
        for (text, box), (other_text, other_box) in combinations(boxes, 2)
        if box.overlaps(other_box)
    ]


@pytest.mark.parametrize(
    "data, scale, pair", [("fmc", False, (1, 2)), ("bdims", True, (1, 2)), ("bdims", False, (3, 2))]
)
def test_projections_on_calibrated_axes_match_predictions(data, scale, pair):
    frame = load_table(data).values
    biplot = fit_biplot(frame, scale=scale, pair=pair)
    scores = biplot.project_rows(frame)
    ax = draw_biplot(biplot, scores, "weight", projected_points=scores).ax
    to_pixels = ax.transData.transform
    for name in frame:
        ticks = [line for line in ax.lines if line.get_label().startswith(f"tick {name} ")]
        values = [float(line.get_label().split()[-1].replace("−", "-").replace(",", "")) for line in ticks]
        first, last = (to_pixels(line.get_xydata()).mean(axis=0) for line in (ticks[0], ticks[-1]))
        (segments,) = (lines for lines in ax.collections if lines.get_label() == f"projection {name}")
        points, projections = (to_pixels(np.array(segments.get_segments())[:, end]) for end in (0, 1))
        direction = (last - first) / ((last - first) ** 2).sum()
        assert_allclose((points - projections) @ direction, 0, atol=1e-9)
        axis_values = values[0] + (projections - first) @ direction * (values[-1] - values[0])
        assert_allclose(axis_values, biplot.predict(frame)[name])


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("data", ["breast_cancer", "fmc", "countries"])
def test_biplot_labels_stay_in_bounds_without_overlap(data, scale):
    frame = load_table(data).values
    biplot = fit_biplot(frame, scale=scale)
    drawing = draw_biplot(biplot, biplot.project_rows(frame), frame.columns[0], labelled_rows=frame.index[:3])
    assert find_overlaps(drawing.ax) == []
    assert all(
        drawing.fig.bbox.count_contains(text.get_window_extent().corners()) == 4 for text in drawing.ax.texts
    )


def test_label_points_names_25_of_137_points_without_overlap():
    points = make_correlated_frame(137, 2).set_axis(pd.Index(load_table("countries").values.index))
    _, ax = create_figure()
    ax.scatter(points.v0, points.v1)
    label_points(ax, points.v0[:25], points.v1[:25], labels=list(points.index[:25]))
    assert len(ax.texts) == 25 and find_overlaps(ax) == []
