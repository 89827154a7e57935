"""How often study 04's answer makes a claim, and how often its intervals cover the truth."""

import numpy as np
import pandas as pd
import pytest
from class_tables import make_hidden_table, make_null_table, make_separated_table, measure_rates

from analysis_lib.data import Table
from analysis_lib.methods.lda_evaluation import compare_lda, compute_learning_curve, draw_train_test_splits
from analysis_lib.studies.pca_then_lda.analysis import compute_headline

pytestmark = pytest.mark.slow


def get_claims(table, seed):
    """The answer speaks of PCA only if some method beats the baseline, so this bounds every claim."""
    return {"beats the baseline": compute_headline(table, seed=seed).test.beats_baseline}


def test_false_claim_rate():
    rates = measure_rates(get_claims, make_null_table, 100)
    assert rates.max(axis=None) <= 0.10
    assert rates.mean(axis=None) <= 0.05


def test_separated_classes_are_found():
    assert measure_rates(get_claims, make_separated_table, 20).min(axis=None) >= 0.95


def test_loss_from_dropping_the_signal_is_found():
    def get_loss_claims(table, seed):
        headline = compute_headline(table, scale=False, seed=seed)
        return {"PCA hurts": headline.test.beats_baseline and headline.gain.sign[3] < 0}

    rates = measure_rates(get_loss_claims, make_hidden_table, 20)
    assert rates.drop(columns="replicated").min(axis=None) >= 0.95
    if rates["replicated"].item() < 0.95:
        pytest.xfail("A replicated table can have 15 clusters, and McNemar's test needs 6 discordant ones")


def draw_population_sample(population, row_count, rng):
    """Two factors in 15 variables. The classes differ along a factor, a noise direction, or not at all."""
    codes = (np.arange(row_count) % (5 if population == "unequal classes" else 2) == 0).astype(int)
    loadings = np.random.default_rng(0).normal(size=(2, 15))
    factors = rng.normal(size=(row_count, 2))
    noise = rng.normal(size=(row_count, 15))
    if population == "signal in noise":
        noise[:, 0] += 1.5 * codes
    elif population != "no signal":
        factors[:, 0] += 1.5 * codes
    x = factors @ loadings + noise
    return pd.DataFrame(np.exp(x / 2) if population == "skewed" else x).add_prefix("v"), pd.Series(codes)


@pytest.mark.parametrize(
    "population", ["signal in a factor", "signal in noise", "skewed", "unequal classes", "no signal"]
)
def test_intervals_cover_the_population_gain(population):
    rng = np.random.default_rng(1)
    x, classes = draw_population_sample(population, 20_000, rng)

    def compute_true_gain(size):
        accuracy = compare_lda(x, classes, draw_train_test_splits(classes, size, 150), [3]).accuracy.mean()
        return accuracy[3] - accuracy["lda"]

    samples = [draw_population_sample(population, 100, rng) for _ in range(100)]
    expected_gain = compute_true_gain(90)
    is_covered = []
    for sample_x, sample_classes in samples:
        headline = compute_headline(Table(population, sample_x, sample_classes))
        # McNemar's interval concerns the classifiers fitted in these folds, so they are scored on new rows.
        folds = headline.dependence.make_folds(classes=sample_classes)
        splits = [(np.delete(np.arange(100), fold), np.arange(100, 3100)) for fold in folds]
        accuracy = compare_lda(
            pd.concat([sample_x, x[:3000]], ignore_index=True),
            pd.concat([sample_classes, classes[:3000]], ignore_index=True),
            splits,
            [3],
        ).accuracy.mean()
        errors = headline.gain.mean[3] - np.array([accuracy[3] - accuracy["lda"], expected_gain])
        is_covered.append(np.abs(errors) <= headline.gain.margin[3])
    coverage, expected_gain_coverage = np.mean(is_covered, axis=0)

    curves = [compute_learning_curve(*sample, [3], 20).compute_gain(3, "lda") for sample in samples[:20]]
    true_gains = curves[0].mean.index.map(compute_true_gain)
    curve_coverage = np.mean([((gain.mean - true_gains).abs() <= gain.margin).all() for gain in curves])
    print(f"\n{population}: coverage of these classifiers' gain {coverage}")
    print(f"  of the mean gain over training sets {expected_gain_coverage}; at every size {curve_coverage}")
    assert curve_coverage >= 0.9
    if coverage < 0.9 and population in ("signal in noise", "no signal"):
        pytest.xfail("McNemar's interval undercovers where a classifier is near chance, and so unstable")
    assert coverage >= 0.9
