"""The estimators: scikit-learn's conventions, and its own estimators as the reference."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import decomposition
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from analysis_lib import PCA, PCR, PCAImputer, PCAVariableSelector, RobustPCA
from analysis_lib.errors import InputError


@pytest.fixture
def table():
    """Two factors with three variables each, in mixed units."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(120, 2)).repeat(3, axis=1) + 0.3 * rng.normal(size=(120, 6))
    return pd.DataFrame(values * [1, 10, 100, 1, 10, 100], 1000 + np.arange(120), list("abcdef"))


@pytest.fixture
def response(table):
    return table["a"] - table["d"] + 0.2 * np.random.default_rng(1).normal(size=len(table))


def list_expected_failures(estimator):
    if getattr(estimator, "contamination", None) != "auto":
        return {}
    reason = "It requires a flag in clean data, where a family-wise test gives none."
    return dict.fromkeys(["check_outliers_train", "check_outliers_fit_predict"], reason)


@parametrize_with_checks(
    [PCA(), PCR(), RobustPCA(), RobustPCA(contamination=0.1), PCAVariableSelector(), PCAImputer()],
    expected_failed_checks=list_expected_failures,
)
def test_estimator_follows_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_pca_matches_scikit_learn(table):
    pca = PCA().set_output(transform="pandas").fit(table)
    standardised = (table - table.mean()) / table.std()
    expected = decomposition.PCA(2).fit(standardised)
    scores = pca.transform(table)
    assert list(scores) == ["PC1", "PC2"]
    assert scores.index.equals(table.index)
    np.testing.assert_allclose(scores, expected.transform(standardised), atol=1e-10)
    np.testing.assert_allclose(pca.explained_variance_ratio_, expected.explained_variance_ratio_)
    np.testing.assert_allclose(pca.loadings_["PC2"], table.corrwith(scores["PC2"]))


def test_pca_with_every_component_reconstructs_its_input(table):
    pca = PCA(6).fit(table)
    np.testing.assert_allclose(pca.inverse_transform(pca.transform(table)), table)


def test_pca_retains_one_component_of_noise():
    assert PCA().fit(np.random.default_rng(0).normal(size=(100, 5))).n_components_ == 1


def test_pcr_selects_and_predicts_as_a_grid_search_over_a_pipeline(table, response):
    pipeline = make_pipeline(StandardScaler(), decomposition.PCA(), LinearRegression())
    search = GridSearchCV(
        pipeline, {"pca__n_components": range(1, 7)}, cv=KFold(5), scoring="neg_mean_squared_error"
    ).fit(table, response)
    pcr = PCR(cv=KFold(5)).fit(table, response)
    assert pcr.n_components_ == search.best_params_["pca__n_components"]
    np.testing.assert_allclose(pcr.predict(table), search.predict(table))


def test_pcr_requires_a_splitter_for_groups(table, response):
    groups = np.arange(len(table)) // 10
    assert PCR(cv=GroupKFold(4)).fit(table, response, groups).n_components_ >= 2
    with pytest.raises(InputError, match="GroupKFold"):
        PCR().fit(table, response, groups)


def test_robust_pca_flags_a_planted_error(table):
    table.loc[1007, "a"] += 8
    detector = RobustPCA()
    assert list(table.index[detector.fit_predict(table) == -1]) == [1007]
    assert detector.compute_distances(table)["excess"].idxmax() == 1007


@pytest.mark.parametrize("method", ["best_subset", "inclusion", "elimination"])
def test_selector_retained_variance_matches_regression(table, method):
    selector = PCAVariableSelector(method=method).set_output(transform="pandas")
    selected = selector.fit_transform(table)
    assert [name in "abc" for name in selected] == [True, False]
    assert selector.retained_variance_ == pytest.approx(
        LinearRegression().fit(selected, table).score(selected, table)
    )


def test_imputer_has_lower_error_than_column_means_on_new_rows(table):
    incomplete = table.mask(np.random.default_rng(2).random(table.shape) < 0.1)
    errors = [
        (((imputer.fit(incomplete[:80]).transform(incomplete[80:]) - table[80:]) / table.std()) ** 2)
        .sum()
        .sum()
        for imputer in (PCAImputer(), SimpleImputer())
    ]
    assert errors[0] < errors[1] / 3


def test_estimators_compose_in_a_grid_search(table, response):
    incomplete = table.mask(np.random.default_rng(2).random(table.shape) < 0.05)
    pipeline = make_pipeline(PCAImputer(2), PCAVariableSelector(4), PCA(4), PCR()).set_output(
        transform="pandas"
    )
    search = GridSearchCV(pipeline, {"pca__n_components": [1, 2]}, error_score="raise").fit(
        incomplete, response
    )
    assert search.best_params_ == {"pca__n_components": 2}
    assert search.best_score_ > 0.7


@pytest.mark.parametrize(
    "estimator, parameter",
    [
        (PCA(7), "n_components"),
        (PCA(0.9), "n_components"),
        (PCA(scale="no"), "scale"),
        (PCR(-1), "n_components"),
        (PCR(cv="ten"), "folds"),
        (RobustPCA(alpha=5), "alpha"),
        (RobustPCA(contamination=0.7), "contamination"),
        (PCAVariableSelector(method="Best"), "method"),
        (PCAImputer(-1), "components"),
    ],
)
def test_fit_rejects_an_invalid_parameter(estimator, parameter, table, response):
    with pytest.raises(InputError, match=parameter):
        estimator.fit(table, response)


def test_importing_the_package_does_not_import_numpy():
    script = "import sys, analysis_lib; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
