import numpy as np
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from analysis_lib.methods.pca import fit_pca
from benchmarks.harness import compare_timings, time_python
from benchmarks.inputs import simulate_factor_table


def compute_scores(frame):
    return fit_pca(frame).scores(frame).to_numpy()


def compute_scores_with_numpy(frame, solver):
    z = frame.to_numpy() - frame.to_numpy().mean(axis=0)
    z /= np.sqrt(np.einsum("ij,ij->j", z, z) / len(z))
    if solver == "full":
        return z @ np.linalg.svd(np.linalg.qr(z, mode="r"))[2].T
    if len(z) > z.shape[1]:
        return z @ np.linalg.eigh(z.T @ z)[1][:, ::-1]
    variances, by_row = np.linalg.eigh(z @ z.T)
    return z @ (z.T @ (by_row[:, :0:-1] / np.sqrt(variances[:0:-1])))


def check_score_deviations(actual, expected):
    return np.allclose(actual.std(axis=0, ddof=1), expected.std(axis=0)[: actual.shape[1]], rtol=1e-6, atol=0)


def run_benchmark():
    # A cross-product squares the condition number, so on the ill-conditioned table the peers take an SVD.
    for rows, columns, noise in [(150, 4, 1), (100_000, 50, 1), (100_000, 50, 1e-7), (200, 5000, 1)]:
        frame = simulate_factor_table(rows, columns, noise)
        solver = "auto" if noise == 1 else "full"
        peers = {
            "scikit-learn": time_python(
                make_pipeline(StandardScaler(), PCA(svd_solver=solver)).fit_transform, frame
            ),
            "NumPy": time_python(compute_scores_with_numpy, frame, solver),
        }
        size = f"{rows:,} × {columns:,}" + ", ill-conditioned" * (noise < 1)
        yield from compare_timings(
            "PCA with scores", size, 15, time_python(compute_scores, frame), peers, check_score_deviations
        )
