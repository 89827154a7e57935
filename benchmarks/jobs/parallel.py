import numpy as np

from analysis_lib.methods.parallel import parallel_analysis
from benchmarks.harness import compare_timings, time_python, time_r
from benchmarks.inputs import simulate_factor_table

# sim = TRUE, psych's default, resamples the data and draws normal tables too. Resampling alone is our work.
PSYCH = """options(mc.cores = 1)
invisible(capture.output(found <- fa.parallel(x, fa = "pc", n.iter = 200, sim = FALSE, plot = FALSE)))
found$ncomp"""


def count_components_with_numpy(frame):
    z = ((frame - frame.mean()) / frame.std()).to_numpy().T.copy()
    rng = np.random.default_rng(0)
    observed = np.linalg.eigvalsh(z @ z.T)
    permuted = [np.linalg.eigvalsh(rng.permuted(z, axis=1, out=z) @ z.T) for _ in range(200)]
    return np.cumprod((observed > np.quantile(permuted, 0.95, axis=0))[::-1]).sum()


def run_benchmark():
    for rows, columns, repeat_count in [(500, 20, 15), (10_000, 50, 3)]:
        frame = simulate_factor_table(rows, columns)
        yield from compare_timings(
            "Parallel analysis, 200 draws",
            f"{rows:,} × {columns}",
            repeat_count,
            time_python(parallel_analysis, frame, n_permutations=200),
            {
                "R psych": time_r(["psych"], PSYCH, x=frame.to_numpy()),
                "NumPy": time_python(count_components_with_numpy, frame),
            },
            lambda actual, expected: actual.count == expected and len(actual.permuted) == 200,
        )
