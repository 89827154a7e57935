"""Serial correlation in one or more time series: its test, and its removal by prewhitening."""

from typing import NamedTuple

import numpy as np
import scipy

SIGNIFICANCE_LEVEL = 0.01
MAX_LAG_COUNT = 8


class Timeline(NamedTuple):
    """Each row's series and the rank of its time, both from 0. Rows may share a series and a time."""

    series: np.ndarray
    times: np.ndarray

    def encode_time_points(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's time point, numbered by series and then time, and each time point's series."""
        keys = self.series.astype(np.int64) * (self.times.max() + 1) + self.times
        _, first_rows, points = np.unique(keys, return_index=True, return_inverse=True)
        return points, np.unique(self.series[first_rows], return_inverse=True)[1]


def _compute_deviations(column: np.ndarray, points: np.ndarray, series: np.ndarray) -> np.ndarray:
    """Return each time point's mean of `column`, minus the mean of its series."""
    point_means = np.bincount(points, column) / np.bincount(points)
    return point_means - (np.bincount(series, point_means) / np.bincount(series))[series]


def detect_autocorrelation(x: np.ndarray, timeline: Timeline) -> bool:
    """Test whether any column's lag-1 autocorrelation within series is positive, with Bonferroni's rule."""
    points, series = timeline.encode_time_points()
    has_predecessor = series[1:] == series[:-1]
    series_lengths = np.bincount(series)[series]
    critical_value = -scipy.special.ndtri(SIGNIFICANCE_LEVEL / x.shape[1])
    for column in x.T:
        deviations = _compute_deviations(column, points, series)
        squares = deviations**2
        # Centring alone makes the lagged products of a series sum to -(sum of squares) / length.
        excess = (deviations[1:] * deviations[:-1]) @ has_predecessor + (squares / series_lengths).sum()
        varies = squares.mean() > 1e-20 * np.mean(column**2)
        if varies and excess * np.sqrt(has_predecessor.sum()) > critical_value * squares.sum():
            return True
    return False


def compute_innovations(x: np.ndarray, timeline: Timeline) -> tuple[np.ndarray, np.ndarray]:
    """Replace each column's variation within series by the residuals of an autoregression.

    The residuals are rescaled to the variance that they replace, and the series keep their means. So
    differences between series keep their weight.

    Returns
    -------
    innovations : ndarray
        One row for each row of `x` that has enough predecessors in its series.
    row_mask : ndarray of bool
        Those rows.
    """
    points, series = timeline.encode_time_points()
    positions = np.arange(len(series)) - np.searchsorted(series, series)
    lag_count = int(np.clip(np.cbrt(np.median(np.bincount(series))) - 1, 1, MAX_LAG_COUNT))
    row_mask = positions[points] >= lag_count
    retained_points = points[row_mask]
    lagged_points = retained_points[:, None] - np.arange(1, lag_count + 1)
    row_series = series[points]
    innovations = np.empty((len(retained_points), x.shape[1]), order="F")
    for index, column in enumerate(x.T):
        series_means = (np.bincount(row_series, column) / np.bincount(row_series))[row_series][row_mask]
        lags = _compute_deviations(column, points, series)[lagged_points]
        lags -= lags.mean(axis=0)
        deviations = column[row_mask] - series_means
        deviations -= deviations.mean()
        residuals = deviations - lags @ np.linalg.lstsq(lags, deviations)[0]
        # A column that its past determines, such as a counter, has no innovations to rescale.
        is_stochastic = residuals.std() > 1e-8 * deviations.std()
        rescaling = deviations.std() / residuals.std() if is_stochastic else 0
        innovations[:, index] = series_means + rescaling * residuals
    return innovations, row_mask
