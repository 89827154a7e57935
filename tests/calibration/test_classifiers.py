"""How often study 07's answer makes a claim.

For speed only naive Bayes, logistic regression and QDA are run, except in the test of forests.
"""

from functools import partial

import pytest
from class_tables import make_hidden_table, make_null_table, make_separated_table, measure_rates

from analysis_lib.methods.classifiers import RAW, compare_classifiers
from analysis_lib.methods.dependence import find_dependence
from analysis_lib.methods.sensitivity import analyse_sensitivity

pytestmark = pytest.mark.slow


def get_claims(table, seed, classifiers=("naive_bayes", "logistic", "qda"), scale=True):
    x = table.values
    dependence = find_dependence(x, table.response, table.design)
    folds = dependence.make_folds(None, seed, table.response)
    settings = {"workers": 1, "scale": scale, "n_estimators": 10}
    comparison = compare_classifiers(
        x, table.response, folds, [RAW, 0.99], classifiers, dependence=dependence, **settings
    )
    signs = comparison.compute_effect_signs(0.99)
    if signs.get("qda"):  # The sensitivity analysis can only withdraw a claim about QDA.
        signs = analyse_sensitivity(comparison, x, [RAW, 0.99], **settings).get_robust_effects(0.99)
    return {
        "beats the baseline": comparison.compare_with_baseline(0.99).beats_baseline,
        "PCA helps": (signs > 0).any(),
        "PCA hurts": (signs < 0).any(),
    }


def test_false_claim_rate():
    rates = measure_rates(get_claims, make_null_table, 40)
    assert rates.max(axis=None) <= 0.10
    assert rates.mean(axis=1).max() <= 0.05


def test_false_claim_rate_of_forests():
    get_forest_claims = partial(get_claims, classifiers=["random_forest", "conditional_forest"])
    rates = measure_rates(get_forest_claims, make_null_table, 30, ["normal", "unequal classes"])
    assert rates.max(axis=None) <= 0.10


def test_separated_classes_are_found():
    assert measure_rates(get_claims, make_separated_table, 20).loc["beats the baseline"].min() >= 0.95


def test_loss_from_dropping_the_signal_is_found():
    rates = measure_rates(partial(get_claims, scale=False), make_hidden_table, 20)
    assert rates.loc["PCA hurts"].drop("replicated").min() >= 0.95
    if rates.at["PCA hurts", "replicated"] < 0.95:
        pytest.xfail("A replicated table can have 15 clusters, and McNemar's test needs 6 discordant ones")
