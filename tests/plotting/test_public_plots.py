"""The six public plotting functions."""

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from helpers import make_correlated_frame
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from analysis_lib import PCA, RobustPCA, fit_pca, load_table, plotting
from analysis_lib.errors import InputError

FIT_PLOTS = [plotting.plot_scree, plotting.plot_loadings, plotting.plot_correlation_circle]
FRAME_PLOTS = [plotting.plot_scores, plotting.plot_biplot]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def frame():
    return make_correlated_frame(60, 5)


def get_points(ax):
    return np.vstack([collection.get_offsets() for collection in ax.collections])


def get_text(ax):
    return "".join("".join(text.get_text().split()) for text in ax.texts)


def get_arrow_tips(ax):
    return np.array([text.xy for text in ax.texts if not text.get_text()])


@pytest.mark.parametrize("plot", [*FIT_PLOTS, *FRAME_PLOTS, plotting.plot_outlier_map])
def test_plot_draws_on_the_given_axes_and_changes_no_setting(plot, frame):
    fits = (
        [RobustPCA().fit(frame)] if plot is plotting.plot_outlier_map else [fit_pca(frame), PCA().fit(frame)]
    )
    arguments = [] if plot in FIT_PLOTS else [frame]
    assert plot(fits[0], *arguments).figure is plt.gcf()
    settings = dict(matplotlib.rcParams)
    for fit in fits:
        ax = Figure(figsize=(4, 4)).subplots()
        assert plot(fit, *arguments, ax=ax) is ax
        assert ax.has_data()
        assert list(ax.figure.get_size_inches()) == [4, 4]
    assert dict(matplotlib.rcParams) == settings


def test_biplot_draws_scores_and_loadings_at_equal_aspect(frame):
    pca = fit_pca(frame)
    ax = plotting.plot_biplot(pca, frame, pair=(1, 3))
    assert_allclose(get_points(ax), pca.scores(frame)[["PC1", "PC3"]])
    ratios = get_arrow_tips(ax) / pca.loadings[["PC1", "PC3"]].to_numpy()
    assert_allclose(ratios, abs(ratios[0, 0]))
    assert ax.get_aspect() == 1
    assert ax.get_ylabel() == f"PC3 ({pca.shares['PC3']:.1%})"


@pytest.mark.parametrize("width", [3.4, 7])
@pytest.mark.parametrize("plot", [plotting.plot_biplot, plotting.plot_correlation_circle])
@pytest.mark.parametrize("prefix", ["", "Concentration in the topsoil before sowing (mg/kg) "])
def test_every_arrow_is_named_in_full(plot, width, prefix):
    frame = make_correlated_frame(60, 13).add_prefix(prefix).add_suffix("x")
    ax = Figure(figsize=(width, 4.5), layout="constrained").subplots()
    plot(fit_pca(frame), *[frame] * (plot is plotting.plot_biplot), ax=ax)
    assert len(get_arrow_tips(ax)) == 13
    assert all(name.replace(" ", "") in get_text(ax) for name in frame)


def test_long_table_keeps_its_extreme_points():
    frame = make_correlated_frame(50_000, 4)
    frame.iloc[[123, 45_678]] = [[60, -50, 0, 5], [-40, 10, 70, 0]]
    pca = fit_pca(frame)
    ax = plotting.plot_scores(pca, frame, hue=np.arange(50_000) % 3)
    points = get_points(ax)
    scores = pca.scores(frame, 2).to_numpy()
    assert len(points) < 6000
    assert all((points == scores[row]).all(axis=1).any() for row in (123, 45_678))
    assert "#123" in get_text(ax)


def test_twelve_groups_differ_in_colour_and_in_marker():
    frame = make_correlated_frame(120, 4)
    handles = plotting.plot_scores(fit_pca(frame), frame, hue=np.arange(120) % 12).get_legend().legend_handles
    assert len({to_hex(handle.get_color()) for handle in handles}) == 12
    assert len({handle.get_marker() for handle in handles}) == 12


@pytest.mark.parametrize(("point_labels", "expected"), [("none", 0), (3, 3), ("all", 60)])
def test_point_labels_sets_how_many_rows_are_named(point_labels, expected, frame):
    assert len(plotting.plot_scores(fit_pca(frame), frame, point_labels=point_labels).texts) == expected


def test_hue_is_aligned_by_index_and_takes_a_palette(frame):
    pca = fit_pca(frame)
    hue = pd.Series(["a"] * 20 + ["b"] * 40)[::-1]
    first, _ = plotting.plot_scores(pca, frame, hue=hue, palette={"a": "red", "b": "blue"}).collections
    assert_allclose(first.get_offsets(), pca.scores(frame, 2)[:20])
    assert to_hex(first.get_facecolor()[0]) == "#ff0000"


def test_supplementary_variables_and_new_rows_are_drawn():
    table = load_table("penguins", supplementary=["island", "body mass"])
    pca = fit_pca(table.values)
    ax = plotting.plot_biplot(pca, table.values, supplementary=table.supplementary, new_rows=table.values[:4])
    assert len(get_arrow_tips(ax)) == 4
    assert "island:Dream" in get_text(ax)
    new_points = next(line for line in ax.lines if line.get_label() == "New row").get_xydata()
    assert_allclose(new_points, pca.scores(table.values[:4], 2))


@pytest.mark.parametrize(
    "options",
    [
        {"hue": "absent"},
        {"hue": [1, 2]},
        {"pair": (1, 9)},
        {"point_labels": -1},
        {"palette": "absent", "hue": [0, 1] * 30},
    ],
)
def test_invalid_option_is_named(options, frame):
    with pytest.raises(InputError, match=next(iter(options))):
        plotting.plot_biplot(fit_pca(frame), frame, **options)


def test_unfitted_estimator_is_rejected():
    with pytest.raises(InputError, match="after fit"):
        plotting.plot_scree(PCA())
