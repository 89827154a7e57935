"""The sequential test and the tests against the baseline, beside NumPy with as many permutations."""

import numpy as np
import pandas as pd
import scipy

from analysis_lib.methods.baseline import run_permutation_test
from analysis_lib.methods.classifier_inference import compare_with_baseline
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.sequential import run_sequential_test
from analysis_lib.methods.shrinkage import RIDGE_PENALTIES
from benchmarks.harness import compare_timings, time_python
from benchmarks.inputs import simulate_factor_table


def fit_factors_with_numpy(correlations, factor_count):
    """Return maximum-likelihood loadings and unique standard deviations, by fixed-point iteration."""
    deviations = np.ones((len(correlations), 1))
    for _ in range(2000):
        eigenvalues, vectors = np.linalg.eigh(correlations / deviations / deviations.T)
        loadings = (deviations * vectors * np.sqrt(np.maximum(eigenvalues - 1, 0)))[:, ::-1][:, :factor_count]
        previous = deviations
        deviations = np.sqrt(np.maximum(1 - (loadings**2).sum(axis=1, keepdims=True), 1e-4))
        if np.abs(deviations / previous - 1).max() < 1e-4:
            break
    return loadings, deviations


def count_factors_with_numpy(x, n_permutations):
    """Like ours, it permutes once, and reuses the null covariance matrices at every step."""
    z = scipy.stats.zscore(scipy.special.ndtri(scipy.stats.rankdata(x.T, axis=1) / (len(x) + 1)), axis=1)
    correlations = np.corrcoef(z)
    max_count = min(20, len(z) - 1)
    scores = np.linalg.eigh(correlations)[1][:, -max_count:].T @ z
    noise = np.vstack([z, scipy.stats.zscore(scores, axis=1)]).astype(np.float32, order="C")
    rng = np.random.default_rng(0)
    null = np.array([rng.permuted(noise, axis=1, out=noise) @ noise.T for _ in range(n_permutations)])
    for count in range(max_count):
        loadings, deviations = fit_factors_with_numpy(correlations, count)
        weights = np.c_[np.diagflat(deviations), loadings]
        simulated = weights @ null[:, : len(z) + count, : len(z) + count] @ weights.T
        divisors = np.sqrt(np.einsum("bii->bi", simulated))[:, :, None] * deviations
        threshold = np.quantile(np.linalg.eigvalsh(simulated / divisors / divisors.mT)[:, -1 - count], 0.95)
        if np.linalg.eigvalsh(correlations / deviations / deviations.T)[-1 - count] <= threshold:
            return count
    return max_count


def compute_max_q_squared_with_numpy(x, y, folds, n_permutations):
    """Return the observed statistic, having passed every permutation through each fold as one matrix."""
    responses = np.c_[y, np.random.default_rng(0).permuted(np.tile(y, (n_permutations, 1)), axis=1).T]
    errors = 0
    for fold in folds:
        train = np.delete(np.arange(len(x)), fold)
        z = (x - x[train].mean(axis=0)) / x[train].std(axis=0)
        centred = responses - responses[train].mean(axis=0)
        products = z[train].T @ centred[train]
        variances, vectors = (array[..., ::-1] for array in np.linalg.eigh(z[train].T @ z[train]))
        slopes = vectors.T @ products / variances[:, None]
        factors = [np.arange(len(variances)) < 2**power for power in range(len(variances).bit_length() + 1)]
        factors += [variances / (variances + penalty * variances[0]) for penalty in RIDGE_PENALTIES[10::5]]
        single = products * (np.abs(products) == np.abs(products).max(axis=0)) / len(train)
        candidates = [0 * single, single, *(vectors * factor @ slopes for factor in factors)]
        errors += np.array([((centred[fold] - z[fold] @ b) ** 2).sum(axis=0) for b in candidates])
    return (1 - errors[1:].min(axis=0) / errors[0])[0]


def compute_accuracy_p_value_with_numpy(predictions, classes, n_permutations):
    rng = np.random.default_rng(0)
    labels = np.vstack([classes, rng.permuted(np.tile(classes, (n_permutations, 1)), axis=1)])
    sizes = np.bincount(classes)
    hits = np.array([(labels == k).astype(np.float32) @ (predictions == k) for k in range(len(sizes))])
    scores = np.hstack([hits.sum(axis=0), (hits / sizes[:, None, None]).sum(axis=0)])
    maxima = ((scores - scores.mean(axis=0)) / scores.std(axis=0)).max(axis=1)
    return (1 + (np.sqrt(2) * maxima[1:] >= maxima[0]).sum()) / len(labels)


def prepare_sequential_test(frame):
    count = run_sequential_test(frame).n_permutations
    return (
        f"Sequential test, {count} permutations",
        time_python(run_sequential_test, frame),
        time_python(count_factors_with_numpy, frame.to_numpy(), count),
        lambda actual, expected: actual.count == expected,
    )


def prepare_regression_test(frame):
    y = frame["v0"].to_numpy() + np.random.default_rng(0).normal(0, 5, len(frame))
    dependence = Dependence.make_independent(frame.index)
    count = run_permutation_test(frame, y, dependence).n_permutations
    folds = dependence.make_folds(None, 0)
    return (
        f"Regression against the mean, {count} permutations",
        time_python(run_permutation_test, frame, y, dependence),
        time_python(compute_max_q_squared_with_numpy, frame.to_numpy(), y, folds, count),
        lambda actual, expected: np.isclose(actual.statistic, expected, atol=1e-5),
    )


def prepare_classifier_test(frame):
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=len(frame))
    guesses = rng.integers(3, size=(len(frame), 5))
    predictions = np.where(rng.random(guesses.shape) < 0.3, classes[:, None], guesses)
    arguments = pd.DataFrame(predictions), pd.Series(classes), Dependence.make_independent(frame.index)
    count = compare_with_baseline(*arguments).permutation_count
    return (
        f"Five classifiers against the baseline, {count} permutations",
        time_python(compare_with_baseline, *arguments),
        time_python(compute_accuracy_p_value_with_numpy, predictions, classes, count),
        lambda actual, expected: np.isclose(actual.p_value, expected, atol=0.02),
    )


def run_benchmark():
    for prepare_comparison in (prepare_sequential_test, prepare_regression_test, prepare_classifier_test):
        for rows, columns, repeat_count in [(500, 20, 5), (10_000, 50, 3)]:
            job, ours, peer, results_match = prepare_comparison(simulate_factor_table(rows, columns))
            size = f"{rows:,} × {columns}"
            yield from compare_timings(job, size, repeat_count, ours, {"NumPy": peer}, results_match)
