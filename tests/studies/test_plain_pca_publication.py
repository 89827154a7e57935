"""Study 00's biplot, group tests, supplementary variables and checks, in whole runs."""

import numpy as np
import pandas as pd
import pytest
from helpers import (
    extract_prose,
    load_r_result,
    load_r_table,
    make_correlated_frame,
    run_as_script,
    run_report,
)

from analysis_lib import load_model, load_table
from analysis_lib.errors import InputError


def run_study(shown, **parameters):
    """Return the notebook's variables, and its answer."""
    shown.clear()
    namespace = run_as_script("00", resamples=40, **parameters)
    return namespace, next(
        text for text in shown if text.startswith(("Parallel analysis retains", "As requested"))
    )


def test_crabs_report_leads_with_the_biplot_and_names_the_dropped_component(tmp_path):
    load_r_table("crabs").drop(columns="index").to_csv(tmp_path / "crabs.csv", index=False)
    record, page = run_report(
        "00", tmp_path / "out", data=tmp_path / "crabs.csv", colour="sex", marker="sp", resamples=40
    )
    expected = load_r_result("permanova")["crabs"]
    test = record["results"]["group_test"]
    assert (test["statistic"], test["r_squared"]) == pytest.approx(
        (expected["statistic"], expected["r_squared"])
    )
    assert test["best_component"] == "PC2"
    prose = extract_prose(page)
    assert (
        prose.index("separated best by PC2") < prose.index("Figure 1. The biplot") < prose.index("The data")
    )
    assert "PERMANOVA (Anderson 2001)" in prose
    observations = pd.read_csv(tmp_path / "out" / "00_pca.observations.csv")
    assert observations["contribution PC1"].sum() == pytest.approx(100, abs=1e-3)


def test_dropped_component_gets_a_figure(shown):
    _, answer = run_study(shown, data=load_r_table("crabs").drop(columns="index"), colour="sp")
    assert "separated best by PC3" in answer and "is not retained" in answer
    assert any(text.startswith("The scores on PC1 and PC3") for text in shown)


def test_unrelated_groups_are_not_said_to_differ_in_any_row_order(shown):
    frame = make_correlated_frame(60, 5).assign(arm=["a", "b", None] * 20)
    namespace, answer = run_study(shown, data=frame)
    assert "which is not significant (PERMANOVA" in answer
    assert len(namespace["groups"]) == 40
    assert run_study(shown, data=frame[::-1])[0]["group_test"].p_value == namespace["group_test"].p_value


def test_groups_that_are_each_one_declared_cluster_are_not_tested(shown):
    frame = make_correlated_frame(60, 5).assign(tank=np.arange(60) // 12, diet=np.repeat(list("abcde"), 12))
    _, answer = run_study(shown, data=frame, colour="diet", group="tank")
    assert "too few independent units" in answer


def test_oblique_run_records_its_results_and_saves_a_model(tmp_path):
    record, page = run_report("00", tmp_path, data="bfi", rotate="oblimin", lesson="false", resamples=40)
    results = record["results"]
    assert results["kmo"] == pytest.approx(load_r_result("adequacy")["kmo"])
    assert results["bartlett"]["df"] == 300
    assert list(results["communalities"].values()) == pytest.approx(
        load_r_result("oblique")["oblimin"]["communalities"]
    )
    scores = load_model(tmp_path / "00_pca.model.json").apply(load_table("bfi").values)
    np.testing.assert_allclose(scores.filter(like="RC").corr(), results["component_correlations"], atol=1e-9)
    assert "direct oblimin" in page and "The correlation circle" not in page


def test_supplementary_columns_are_not_fitted_and_cost_no_row(shown):
    frame = make_correlated_frame(50, 5).assign(site=list("ab") * 25)
    frame.loc[:4, ["v0", "site"]] = np.nan
    namespace, _ = run_study(
        shown, data=frame, supplementary="v0,site", new_rows=frame[:3], point_labels="all"
    )
    assert namespace["values"].shape == (50, 4)
    expected = np.corrcoef(frame["v0"][5:], namespace["scores"]["PC1"].iloc[5:])[0, 1]
    assert namespace["projection"].correlations.loc["v0", "PC1"] == pytest.approx(expected)
    assert len(namespace["projection"].centroids) == 2


@pytest.mark.parametrize(
    "parameters",
    [{"palette": "absent"}, {"palette": "red,blue"}, {"marker": "absent"}, {"point_labels": "some"}],
)
def test_invalid_plot_parameter_is_named(parameters, shown):
    with pytest.raises(InputError, match=next(iter(parameters))):
        run_study(shown, **parameters)
