"""Every figure of every notebook, on tables with long or wide names."""

from itertools import combinations

import numpy as np
import pytest
from helpers import TABLE_NOTEBOOKS, get_quick_parameters, make_correlated_frame, run_as_script
from matplotlib.figure import Figure
from matplotlib.text import Text

NAMES = {
    "long and alike": [
        f"Concentration of total {analyte} in surface water (mg/L)"
        for analyte in ("nitrogen", "nitrate", "nitrite", "phosphorus", "phosphate", "iron")
    ],
    "Japanese": [f"湖の表層水における全窒素の濃度の年間平均値その{end}" for end in "一二三四五六"],
    "unbroken": [f"sensor_array_north_wing_third_floor_channel_{i}_calibrated" for i in range(6)],
}


def find_layout_defects(fig):
    """Yield text that is truncated or outside the figure, and tick labels or legend entries that collide."""
    ticks = [
        [tick.label1 for tick in axis._update_ticks() if tick.label1.get_visible() and tick.label1.get_text()]
        for ax in fig.axes
        if ax.axison
        for axis in (ax.xaxis, ax.yaxis)
    ]
    legends = [*fig.legends, *(ax.get_legend() for ax in fig.axes if ax.get_legend())]
    groups = [*ticks, *(legend.get_texts() for legend in legends)]
    other_texts = [
        text for ax in fig.axes for text in (*ax.texts, ax.xaxis.label, ax.yaxis.label, ax._left_title)
    ]
    for text in filter(Text.get_text, [*other_texts, *(text for group in groups for text in group)]):
        if text.get_visible() and fig.bbox.padded(2).count_contains(text.get_window_extent().corners()) < 4:
            yield f"outside: {text.get_text()}"
        if "…" in text.get_text():
            yield f"truncated: {text.get_text()}"
    for first, second in (pair for group in groups for pair in combinations(group, 2)):
        if first.get_text() == second.get_text() or first.get_window_extent().padded(-1).overlaps(
            second.get_window_extent()
        ):
            yield f"overlap: {first.get_text()} | {second.get_text()}"


@pytest.mark.parametrize(
    "kind", [pytest.param(kind, marks=[pytest.mark.slow] * bool(i)) for i, kind in enumerate(NAMES)]
)
@pytest.mark.filterwarnings("error:constrained_layout")
@pytest.mark.parametrize("notebook", TABLE_NOTEBOOKS)
def test_labels_stay_in_bounds_without_overlap(notebook, kind, shown, monkeypatch):
    names = NAMES[kind]
    defects_by_figure = []
    savefig = Figure.savefig
    frame = (np.exp(make_correlated_frame(60, 6) / 4) * [3e5, 1, 1, 1e-4, 50, 1]).set_axis(names, axis=1)
    frame = frame.assign(
        who=[f"{names[0]} {i}" for i in range(60)], kind=[f"{name} class" for name in names[:3]] * 20
    )
    frame.to_csv("t.csv", index=False)

    def save_and_check(fig, *args, **kwargs):
        savefig(fig, *args, **kwargs)
        fig.draw_without_rendering()
        defects_by_figure.append(list(find_layout_defects(fig)))

    monkeypatch.setattr(Figure, "savefig", save_and_check)
    run_as_script(notebook, data="t.csv", **get_quick_parameters(notebook, names[0], "kind"))
    assert len(defects_by_figure) > 5
    assert [defect for defects in defects_by_figure for defect in defects] == []
