import numpy as np

from analysis_lib.methods.auc_simulation import SimulationDesign, decompose_covariance, simulate_auc
from analysis_lib.runner.catalogue import find_edition
from benchmarks.harness import compare_timings, time_python, time_r

LOOP = """
area <- function(x, y) {
  ranks <- rank(suppressWarnings(glm.fit(cbind(1, x), y, family = binomial()))$linear.predictors)
  (sum(ranks[y == 1]) - sum(y) * (sum(y) + 1) / 2) / sum(y) / sum(1 - y)
}
root <- chol(s); third <- eigen(s)$vectors[, 3]; set.seed(0)
t(apply(replicate(size[1], {  # As in ours, the effect sizes share a data set and its PCA.
  x <- matrix(rnorm(size[2] * 4), size[2]) %*% root
  scores <- prcomp(x)$x; signal <- x %*% third; chance <- runif(size[2])
  sapply(effects, function(effect) {
    y <- as.numeric(chance < plogis(0.5 + effect * signal))
    c(area(scores[, 1:2], y), area(scores[, 3], y))
  })
}), 1:2, mean))
"""


def run_benchmark():
    matrix = np.array(find_edition("06").notebook.parameters["covariance"].default)
    effects = np.array([*np.log(2) / [8, 4, 2, 1], 2])
    for repetitions, subjects, repeat_count in [(1000, 120, 3), (10_000, 500, 1)]:
        design = SimulationDesign(decompose_covariance(matrix), 3, 2, list(effects), subjects)
        yield from compare_timings(
            "The AUC table",
            f"{repetitions:,} sets of {subjects}",
            repeat_count,
            time_python(simulate_auc, design, repetitions, holdout=False, workers=1),
            {
                "R `glm.fit`": time_r(
                    [], LOOP, s=matrix, effects=effects, size=np.array([repetitions, subjects])
                )
            },
            lambda actual, expected: ((actual.mean - np.array(expected)).abs() < 6 * actual.se).all(
                axis=None
            ),
        )
