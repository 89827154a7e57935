import numpy as np
import pandas as pd
from joblib import cpu_count
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from analysis_lib.methods.classifiers import CLASSIFIER_LABELS, RAW, compare_classifiers, make_classifier
from analysis_lib.methods.resampling import iter_train_test_splits, make_stratified_folds
from benchmarks.harness import Timing, compare_timings, time_python, time_r
from benchmarks.inputs import get_fold_numbers, simulate_pooled_beats

INPUTS = [RAW, 0.9, 0.92, 0.95, 0.99, 1.0]
PARTY = """
rowMeans(simplify2array(mclapply(unique(fold), mc.cores = cores, function(k) {
  pca <- prcomp(x[fold != k, ]); scores <- predict(pca, x); shares <- cumsum(pca$sdev^2) / sum(pca$sdev^2)
  leading <- function(cutoff) scores[, 1:min(ncol(scores), sum(shares < cutoff) + 1)]
  inputs <- c(list(x), lapply(cutoffs, leading))
  sapply(inputs, function(given) {
    frame <- data.frame(given, y = factor(y))
    control <- cforest_unbiased(ntree = 100, mtry = min(5, ncol(frame) - 1))
    forest <- cforest(y ~ ., frame[fold != k, ], controls = control)
    mean(predict(forest, newdata = frame[fold == k, ]) == frame$y[fold == k])
  })
})))
"""


def score_pipelines(x, y, folds):
    splits = list(iter_train_test_splits(len(x), folds))
    accuracies = {}
    for name in CLASSIFIER_LABELS.keys() - {"conditional_forest"}:
        steps = [[] if item == RAW else [PCA(item if item < 1 else None)] for item in INPUTS]
        models = [make_pipeline(*first, make_classifier(name)) for first in steps]
        accuracies[name] = [cross_val_score(model, x, y, cv=splits, n_jobs=-1).mean() for model in models]
    return accuracies


def time_peers(x, y, folds):
    """scikit-learn for four of the classifiers, and R for the fifth."""
    arrays = {
        "x": x.to_numpy(),
        "y": pd.factorize(y)[0],
        "fold": get_fold_numbers(folds),
        "cutoffs": np.array(INPUTS[1:]),
    }

    def time_repeats(repeat_count):
        party = time_r(["party", "parallel"], PARTY, cores=np.array([cpu_count()]), **arrays)(repeat_count)
        sklearn_timing = time_python(score_pipelines, x, y, folds)(repeat_count)
        accuracy = pd.DataFrame(sklearn_timing.value | {"conditional_forest": party.value}, INPUTS).T
        return Timing(party.seconds + sklearn_timing.seconds, accuracy)

    return time_repeats


def run_benchmark():
    for per_class in (160, 1000):
        x, y = simulate_pooled_beats(per_class)
        folds = make_stratified_folds(y, 10)
        compare_classifiers(x, y, folds, n_estimators=1)  # Starts the workers, which both sides then use.
        yield from compare_timings(
            "Five classifiers, both cores",
            f"{len(x):,} × 200",
            1,
            time_python(compare_classifiers, x, y, folds, INPUTS, scale=False),
            {"scikit-learn and R party": time_peers(x, y, folds)},
            lambda actual, expected: (actual.mean - expected).abs().max(axis=None) < 0.03,
        )
