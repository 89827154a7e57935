"""The PCA estimator's `fit` and `transform`, with a given number of components."""

from contextlib import suppress

import numpy as np
from sklearn import decomposition
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from analysis_lib.estimators import PCA
from benchmarks.harness import PeerMissingError, compare_timings, time_python
from benchmarks.inputs import simulate_factor_table

N_COMPONENTS = 2


def make_peers():
    """Return each peer's estimator, or None if it is not installed."""
    pipeline = make_pipeline(StandardScaler(), decomposition.PCA(N_COMPONENTS, random_state=0))
    peers = {"scikit-learn": pipeline, "prince": None}
    with suppress(ImportError):
        import prince

        peers["prince"] = prince.PCA(n_components=N_COMPONENTS, random_state=0)
    return peers


def time_method(estimator, method, frame):
    """Time one method of `estimator`, after an untimed fit. The timing's value is the fitted estimator."""

    def call_method():
        getattr(estimator, method)(frame)
        return estimator

    def time_repeats(repeat_count):
        if estimator is None:
            raise PeerMissingError
        estimator.fit(frame)
        return time_python(call_method)(repeat_count)

    return time_repeats


def run_benchmark():
    for rows, columns, repeat_count in [(150, 4, 15), (100_000, 50, 5), (200, 5000, 5)]:
        frame = simulate_factor_table(rows, columns)

        def scores_match(actual, expected, frame=frame):
            # The peers standardise with n, not n - 1, and their randomised solvers are approximate.
            expected_deviations = np.asarray(expected.transform(frame)).std(axis=0)
            return np.allclose(actual.transform(frame).std(axis=0, ddof=1), expected_deviations, rtol=0.01)

        for method in ("fit", "transform"):
            yield from compare_timings(
                f"`PCA.{method}`",
                f"{rows:,} × {columns:,}",
                repeat_count,
                time_method(PCA(N_COMPONENTS), method, frame),
                {name: time_method(peer, method, frame) for name, peer in make_peers().items()},
                scores_match,
            )
