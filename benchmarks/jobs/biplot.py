import numpy as np
from sklearn.decomposition import PCA

from analysis_lib.methods.biplot_errors import compute_response_residuals
from analysis_lib.methods.resampling import make_folds
from benchmarks.harness import compare_timings, time_python
from benchmarks.inputs import simulate_factor_table


def compute_loo_residuals(frame):
    return compute_response_residuals(frame, "v0", folds=make_folds(len(frame), "loo"))[1, :, 1]


def compute_residuals_by_refit(frame):
    x = frame.to_numpy()
    residuals = []
    for i, row in enumerate(x):
        pca = PCA(2).fit(np.delete(x, i, axis=0))
        plane = pca.components_.T
        centred = row - pca.mean_
        residuals.append(centred[0] - plane[0] @ np.linalg.lstsq(plane[1:], centred[1:])[0])
    return residuals


def compute_residuals_by_downdate(frame):
    x = frame.to_numpy() - frame.to_numpy().mean(axis=0)
    cross = x.T @ x
    downdate_factor = len(x) / (len(x) - 1)
    residuals = []
    for row in x:
        plane = np.linalg.eigh(cross - downdate_factor * np.outer(row, row))[1][:, -2:]
        residuals.append(downdate_factor * (row[0] - row @ plane @ plane[0]) / (1 - plane[0] @ plane[0]))
    return residuals


def run_benchmark():
    for rows, columns in [(60, 5), (2000, 20), (5000, 9)]:
        frame = simulate_factor_table(rows, columns)
        peers = {
            "scikit-learn refits": time_python(compute_residuals_by_refit, frame),
            "NumPy, downdating": time_python(compute_residuals_by_downdate, frame),
        }
        yield from compare_timings(
            "Biplot leave-one-out",
            f"{rows:,} × {columns}",
            7,
            time_python(compute_loo_residuals, frame),
            peers,
            np.allclose,
        )
