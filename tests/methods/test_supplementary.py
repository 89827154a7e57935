"""Supplementary variables and rows, and the observations' statistics, against R's FactoMineR."""

import numpy as np
import pytest
from helpers import load_r_result, load_r_table
from numpy.testing import assert_allclose

from analysis_lib import fit_pca
from analysis_lib.methods.supplementary import compute_observation_statistics, project_supplementary


@pytest.fixture(scope="module")
def crabs():
    return load_r_table("crabs")


def test_projection_matches_factominer(crabs):
    expected = load_r_result("supplementary")
    active = crabs.iloc[10:][["FL", "RW", "CL", "CW"]]
    pca = fit_pca(active)
    signs = np.sign((pca.loadings.iloc[:, :3] * np.array(expected["loadings"])).sum().to_numpy())
    # FactoMineR's variances divide by n, so its scores are larger by this factor.
    factor = signs * np.sqrt(len(active) / (len(active) - 1))
    actual = project_supplementary(pca.scores(active, 3), crabs.iloc[10:][["BD", "sp", "sex"]])
    assert_allclose(actual.correlations * signs, expected["correlations"])
    assert_allclose(actual.centroids * factor, expected["centroids"])
    assert_allclose(actual.v_tests * signs, expected["v_tests"])
    assert_allclose(pca.scores(crabs.iloc[:10], 3) * factor, expected["new_rows"])
    statistics = compute_observation_statistics(pca, active, 3)
    assert_allclose(statistics, np.hstack([expected["contributions"], expected["cos2"]]))


def test_missing_value_omits_its_row_for_one_variable(crabs):
    scores = fit_pca(crabs[["FL", "RW", "CL"]]).scores(crabs)
    variables = crabs[["BD", "CW", "sp"]].copy()
    variables.loc[:20, ["BD", "sp"]] = np.nan
    actual = project_supplementary(scores, variables)
    assert actual.correlations.loc["BD", "PC1"] == pytest.approx(scores["PC1"][20:].corr(crabs["BD"]))
    assert actual.correlations.loc["CW", "PC1"] == pytest.approx(scores["PC1"].corr(crabs["CW"]))
    assert_allclose(actual.centroids.loc[("sp", "B")], scores.iloc[20:100].mean())
