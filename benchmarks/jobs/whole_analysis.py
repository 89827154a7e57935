"""Report 00 beside one R script with the same analysis. Both are whole commands, with start-up and figures.

The script has no sequential test, search for dependence, stability refits, saved model or HTML report.
`adonis2` permutes an n × n matrix, so on the long table R is stopped at a timeout: its time is a lower bound.
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from analysis_lib.methods.bootstrap import draw_bootstrap_samples
from analysis_lib.methods.component_intervals import MIN_RESAMPLES
from analysis_lib.methods.dependence import Dependence
from analysis_lib.runner.kernel import kill_process_tree
from analysis_lib.runtime.record import read_record
from benchmarks.commands import CASEBOOK, make_command_environment, run_python
from benchmarks.harness import check_r_packages, compare_timings, time_python
from benchmarks.inputs import simulate_grouped_table

R_TIMEOUT_SECONDS = 100
R_PACKAGES = ["FactoMineR", "factoextra", "psych", "vegan"]
R_SCRIPT = """
for (name in c("FactoMineR", "factoextra", "psych", "vegan")) library(name, character.only = TRUE)
options(mc.cores = parallel::detectCores())
table <- read.csv("t.csv", stringsAsFactors = TRUE)
x <- table[names(table) != "species"]
k <- fa.parallel(x, fa = "pc", n.iter = 199, sim = FALSE, quant = 0.95, plot = FALSE)$ncomp
pca <- PCA(table, ncp = k, quali.sup = ncol(table), graph = FALSE)
print(KMO(x))
print(cortest.bartlett(cor(x), nrow(x)))
replicates <- replicate(as.integer(commandArgs(TRUE)), {
    refit <- eigen(cor(x[sample(nrow(x), replace = TRUE), ]), symmetric = TRUE)
    loadings <- refit$vectors[, 1:k] %*% diag(sqrt(refit$values[1:k]))
    c(refit$values[1:k] / ncol(x), loadings %*% diag(sign(colSums(loadings * pca$var$coord))))
})
write.csv(t(apply(replicates, 1, quantile, c(0.025, 0.975))), "intervals.csv")
write.csv(cbind(pca$ind$coord, pca$ind$cos2, pca$ind$contrib), "scores.csv")
svg("figure%d.svg")
print(fviz_eig(pca))
print(fviz_contrib(pca, "var"))
print(fviz_pca_var(pca, repel = TRUE))
print(fviz_pca_biplot(pca, habillage = table$species, addEllipses = TRUE, label = "var", repel = TRUE))
dev.off()
writeLines(as.character(c(k, pca$eig[, 1])), "result.txt")
print(adonis2(scale(x) ~ table$species, method = "euclidean", permutations = 999))
"""


def count_resamples(frame):
    """Return the number of bootstrap replicates that the report draws for this table."""
    x = frame.select_dtypes("number").to_numpy()
    dependence = Dependence.make_independent(frame.index)
    return draw_bootstrap_samples([x], 500, MIN_RESAMPLES, 0, dependence).n_resamples


def run_report(directory):
    run_python(directory, *CASEBOOK, "run", "00", "-p", "data", "t.csv", "--out", "ours")
    return read_record(next(Path(directory, "ours").glob("*.ipynb"))).results


def run_r_script(directory, resample_count, timeout_seconds):
    """Return the number of components and the eigenvalues, which are written before `adonis2` starts."""
    process = subprocess.Popen(
        ["Rscript", "analysis.R", str(resample_count)],
        cwd=directory,
        env=make_command_environment(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        exit_code = process.wait(timeout_seconds)
    except subprocess.TimeoutExpired:
        kill_process_tree(process)  # R's forked workers would outlive it, and slow every later job.
    else:
        if exit_code:
            raise RuntimeError(f"analysis.R failed with exit code {exit_code}.")
        if timeout_seconds:
            raise AssertionError(f"R finished within {timeout_seconds} s, so its time is not a lower bound.")
    return np.loadtxt(Path(directory, "result.txt"))


def time_r_script(*arguments):
    def time_repeats(repeat_count):
        check_r_packages(R_PACKAGES)
        return time_python(run_r_script, *arguments)(repeat_count)

    return time_repeats


def results_match(actual, expected):
    return actual["components"] == expected[0] and np.allclose(np.square(actual["sdev"]), expected[1:])


def run_benchmark():
    for rows, columns, repeat_count, timeout_seconds in [
        (500, 20, 3, None),
        (10_000, 50, 1, R_TIMEOUT_SECONDS),
    ]:
        with TemporaryDirectory() as directory:
            frame = simulate_grouped_table(rows, columns)
            frame.to_csv(Path(directory, "t.csv"), index=False)
            Path(directory, "analysis.R").write_text(R_SCRIPT)
            peer_name = f"R {', '.join(R_PACKAGES)}" + ", stopped at the timeout" * bool(timeout_seconds)
            yield from compare_timings(
                "Report 00, whole analysis",
                f"{rows:,} × {columns}",
                repeat_count,
                time_python(run_report, directory),
                {peer_name: time_r_script(directory, count_resamples(frame), timeout_seconds)},
                results_match,
            )
