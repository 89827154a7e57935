import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict, permutation_test_score
from sklearn.neighbors import NearestCentroid
from statsmodels.stats.contingency_tables import mcnemar

from analysis_lib.errors import InputError
from analysis_lib.methods import classifier_inference, logistic
from analysis_lib.methods.classifier_inference import compare_accuracies, compare_with_baseline
from analysis_lib.methods.dependence import Dependence, Source


def compare_independent(predictions, classes, **options):
    classes = pd.Series(classes)
    dependence = Dependence.make_independent(classes.index)
    return compare_with_baseline(pd.DataFrame(predictions), classes, dependence, **options)


def make_predictions(hit_count, class_size):
    """Two equal classes, of which `hit_count` rows each are predicted correctly."""
    classes = np.repeat([0, 1], class_size)
    return np.where(np.arange(2 * class_size) % class_size < hit_count, classes, 1 - classes), classes


@pytest.mark.parametrize("min_rows", [5000, 50], ids=["permutations", "contingency tables"])
def test_p_value_on_a_test_set_matches_fishers_exact_test(min_rows, monkeypatch):
    monkeypatch.setattr(classifier_inference, "MIN_TABULATED_ROWS", min_rows)
    result = compare_independent(*make_predictions(29, 50), is_cross_validated=False)
    assert result.permutation_count == 999
    assert result.p_value == pytest.approx(
        stats.fisher_exact([[29, 21], [21, 29]], "greater").pvalue, abs=0.025
    )


def test_doubled_variance_covers_that_of_refitting():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(80, 10))
    classes = np.arange(80) % 2
    folds = StratifiedKFold(5)
    refitted = permutation_test_score(NearestCentroid(), x, classes, cv=folds, n_permutations=150)[1]
    predictions = cross_val_predict(NearestCentroid(), x, classes, cv=folds)
    fixed = [np.mean(predictions == rng.permutation(classes)) for _ in range(2000)]
    assert 1.2 < refitted.var() / np.var(fixed) < classifier_inference.NULL_VARIANCE_FACTOR


def test_p_value_allows_for_cross_validation_and_for_the_choice_of_method():
    predictions, classes = make_predictions(32, 50)
    noise = np.random.default_rng(0).integers(2, size=(100, 10))
    on_test_set = compare_independent(predictions, classes, is_cross_validated=False).p_value
    alone = compare_independent(predictions, classes).p_value
    assert 2 * on_test_set < alone < compare_independent(np.c_[predictions, noise], classes).p_value / 2


def test_clusters_are_permuted_whole():
    predictions, classes = (np.repeat(codes, 10) for codes in make_predictions(4, 5))
    dependence = Dependence(pd.Series(np.arange(100) // 10), np.arange(100), (Source("group"),))
    assert compare_independent(predictions, classes).beats_baseline
    assert not compare_with_baseline(pd.DataFrame(predictions), pd.Series(classes), dependence).beats_baseline


def test_balanced_accuracy_can_beat_the_baseline_alone():
    classes = np.repeat(["common", "rare"], [180, 20])
    predictions = np.repeat(["common", "rare"], [140, 60])
    result = compare_independent({"useful": predictions, "constant": "common"}, classes)
    assert result.balanced_accuracy["useful"] == pytest.approx(balanced_accuracy_score(classes, predictions))
    assert result.p_values.tolist() == [0.001, 1]


@pytest.mark.parametrize(
    "wins, losses", [(0, 0), (5, 0), (6, 0), (8, 2), (12, 2), (20, 12), (25, 8), (1, 10)]
)
def test_paired_verdict_matches_mcnemars_exact_test(wins, losses):
    rows = np.arange(200)
    gain = compare_accuracies(pd.DataFrame(rows >= losses), pd.Series(rows < 200 - wins), rows)
    is_significant = mcnemar([[0, wins], [losses, 0]]).pvalue < 0.05
    assert gain.mean[0] == pytest.approx((wins - losses) / 200)
    assert gain.sign[0] == np.sign(wins - losses) * is_significant


def test_margin_matches_the_cluster_robust_interval_of_statsmodels():
    blocks = np.arange(60) // 3
    differences = np.random.default_rng(0).integers(-1, 2, 20).repeat(3)
    gain = compare_accuracies(pd.DataFrame(differences > 0), pd.Series(differences < 0), blocks)
    model = sm.OLS(differences, np.ones(60)).fit(cov_type="cluster", cov_kwds={"groups": blocks}, use_t=True)
    assert gain.margin[0] == pytest.approx(np.ptp(model.conf_int()) / 2 + 1 / 20)


def test_unconverged_logistic_fit_is_repeated_or_raises(monkeypatch):
    scores = np.linspace(-2, 2, 40)[None, None]
    outcomes = scores + np.random.default_rng(0).normal(size=40) > 0
    expected = sm.Logit(outcomes[0, 0], sm.add_constant(scores[0, 0])).fit(disp=0).params
    monkeypatch.setattr(logistic, "MAX_NEWTON_STEPS", 1)
    assert logistic.fit_logistic(scores, outcomes)[0, 0] == pytest.approx(expected, abs=1e-5)
    monkeypatch.setattr(logistic, "MAX_TRUST_REGION_STEPS", 1)
    with pytest.raises(InputError, match="did not converge"):
        logistic.fit_logistic(scores, outcomes)
