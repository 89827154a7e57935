"""Choose for each clearly skewed column a power transformation to central normality.

This is a short form of Raymaekers and Rousseeuw's (2021) estimator: a robust start, then a fixed number of
reweighting steps that maximise Box and Cox's likelihood of the values that are not outlying.
"""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import scipy

from analysis_lib.methods.column_checks import ColumnCheck, compute_check_values
from analysis_lib.methods.frames import as_frame, to_float_array
from analysis_lib.methods.pca import fit_pca

CANDIDATES = pd.DataFrame(
    [
        ("as it is", 1, 0, 0),
        ("log", 0, 0, 3),
        ("cube root", 1 / 3, 0, 4),
        ("log above a floor", 0, 1, 8),
        ("cube root above a floor", 1 / 3, 1, 6),
        ("log below a ceiling", 0, -1, 8),
        ("cube root below a ceiling", 1 / 3, -1, 6),
    ],
    columns=["scale", "power", "side", "penalty"],
)
"""A transformation must raise the log-likelihood by its `penalty`, so that a symmetric column keeps none."""
MIN_ROW_COUNT = 12
"""The fewest rows from which a transformation is chosen."""
MAX_QUANTILE_COUNT = 1000
REWEIGHTING_STEP_COUNT = 3
SHARED_FRACTION = 0.9
"""The prior probability that a column takes the transformation that its table shares."""
MIN_SPECTRUM_LENGTH = 20
MIN_SPECTRUM_CORRELATION = 0.9


def apply_power_transform(x: np.ndarray, power: float, side: float, origin: np.ndarray | float) -> np.ndarray:
    """Return an increasing power of the distance from `origin`, which is not finite outside its domain."""
    if power == 1:
        return x
    sign = side or 1
    with np.errstate(all="ignore"):
        distance = sign * (x - origin)
        return sign * (distance**power if power else np.log10(distance))


def _make_empty_transforms() -> pd.DataFrame:
    return CANDIDATES.iloc[:0, :3].assign(origin=0.0, beyond=0.0)


@dataclass(frozen=True)
class ColumnPreprocessing:
    """The preprocessing that was chosen for a table, to apply to any rows.

    Attributes
    ----------
    transforms : DataFrame
        By transformed column: its `scale`, `power`, `side` and `origin`, and `beyond`, which replaces a
        value outside the domain.
    set_aside : list of str
        Columns that are not tested: indicators.
    checks : dict
        By column, the univariate test that replaces it in the PCA.
    """

    transforms: pd.DataFrame = field(default_factory=_make_empty_transforms)
    set_aside: list[str] = field(default_factory=list)
    checks: dict[str, ColumnCheck] = field(default_factory=dict)

    def __repr__(self) -> str:
        return (
            f"ColumnPreprocessing(columns: {len(self.transforms)} transformed, "
            f"{len(self.checks)} tested outside the PCA, {len(self.set_aside)} not tested)"
        )

    def apply(self, frame: pd.DataFrame | np.ndarray) -> pd.DataFrame:
        """Preprocess any rows.

        Parameters
        ----------
        frame : DataFrame or ndarray
            Raw values. Columns are matched by name.

        Returns
        -------
        DataFrame
            The transformed rows, with each column of `checks` replaced by the value that is tested.
        """
        frame = as_frame(frame)
        kept = frame.drop(columns=self.set_aside, errors="ignore")
        transformed = _replace_columns(kept, self._apply_power_transforms(frame))
        tested = {
            column: compute_check_values(check, column, transformed if check["kind"] == "curved" else frame)
            for column, check in self.checks.items()
        }
        return _replace_columns(transformed, tested)

    def select_pca_columns(self, values: pd.DataFrame) -> pd.DataFrame:
        """Return the columns of `values` that enter the PCA."""
        return values.drop(columns=list(self.checks)) if self.checks else values

    def _apply_power_transforms(self, frame: pd.DataFrame) -> dict[str, np.ndarray]:
        columns = {}
        for x, row in zip(
            to_float_array(frame, self.transforms.index).T, self.transforms.itertuples(), strict=True
        ):
            y = apply_power_transform(x, row.power, row.side, row.origin)
            columns[row.Index] = np.where(np.isfinite(y), y, row.beyond)
        return columns

    def simulate_null_table(self, frame: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
        """Return a table without outliers: multivariate normal once transformed.

        Parameters
        ----------
        frame : DataFrame
            Raw values, whose row count, and transformed means and covariances, are reproduced.
        seed : int
            Seeds the simulation.

        Returns
        -------
        DataFrame
            Raw values.
        """
        values = replace(self, checks={}).apply(frame)
        pca = fit_pca(values[(values[self.transforms.index] != self.transforms["beyond"]).all(axis=1)])
        draws = np.random.default_rng(seed).normal(size=(len(frame), pca.rank))
        simulated = pca.reconstruct(pd.DataFrame(draws, columns=pca.sdev.index) * pca.sdev)
        columns = {}
        for row in self.transforms.itertuples():
            sign = row.side or 1
            y = sign * simulated[row.Index].to_numpy()
            distance = np.abs(y) ** (1 / row.power) if row.power else 10 ** np.minimum(y, 100)
            columns[row.Index] = row.origin + sign * distance
        return _replace_columns(simulated, columns)


def _replace_columns(frame: pd.DataFrame, columns: dict[str, np.ndarray]) -> pd.DataFrame:
    if not columns:
        return frame
    parts = [frame.drop(columns=list(columns)), pd.DataFrame(columns, frame.index)]
    return pd.concat(parts, axis=1)[frame.columns]


def is_spectrum(frame: pd.DataFrame) -> bool:
    """Whether the columns sample one smooth curve: they are many, and neighbours are nearly collinear."""
    if frame.shape[1] < MIN_SPECTRUM_LENGTH:
        return False
    ranks = scipy.stats.rankdata(to_float_array(frame)[:MAX_QUANTILE_COUNT], axis=0)
    ranks -= ranks.mean(axis=0)
    ranks /= np.maximum(np.linalg.norm(ranks, axis=0), 1e-300)
    return bool(np.median((ranks[:, 1:] * ranks[:, :-1]).sum(axis=0)) > MIN_SPECTRUM_CORRELATION)


def _estimate_lower_bounds(ordered: np.ndarray) -> np.ndarray:
    """Return, by row of sorted values, a point a little below the minimum that is not a gross error."""
    low, high = np.quantile(ordered, [0.05, 0.95], axis=1, method="nearest", keepdims=True)
    minimum = np.where(ordered >= low - (high - low), ordered, np.inf).min(axis=1, keepdims=True)
    second = np.where(ordered > minimum, ordered, np.inf).min(axis=1, keepdims=True)
    return minimum - np.maximum(low - minimum, np.where(np.isfinite(second), second - minimum, 1) / 2)


def _compute_likelihood_gains(x: np.ndarray, origins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return, by candidate and row of sorted values, the log-likelihood gain and the value for `beyond`."""
    row_count = x.shape[1]
    columns = np.arange(len(x))
    powers = CANDIDATES["power"].to_numpy()
    sides = CANDIDATES["side"].to_numpy()
    y = np.array([apply_power_transform(x, *args) for args in zip(powers, sides, origins, strict=True)])
    low, median, high = (y[:, :, [round(level * (row_count - 1))]] for level in (0.15, 0.5, 0.85))
    sd = (high - low) / (2 * scipy.special.ndtri(0.85))
    z = np.nan_to_num((y - median) / sd, nan=1e9, posinf=1e9, neginf=-1e9)
    log_jacobians = (powers - 1)[:, None, None] * np.log(np.abs(x - origins))
    log_jacobians += np.log(np.where(powers, powers, 1 / np.log(10)))[:, None, None]
    log_jacobians[0] = 0

    is_allowed = np.ones((len(CANDIDATES), len(x)), dtype=bool)
    # A zero is part of a column, where a value far below the floor is an error in it.
    is_allowed[1:3] = np.where(x > origins[sides == 1][0], x, np.inf).min(axis=1) > 0
    is_allowed[3:] = (sides[3:, None, None] * (x - origins[3:]) > 0).all(axis=2)
    # Ties inflate the likelihood of a log, which would separate the lowest rating or count from the rest.
    is_discrete = np.count_nonzero(np.diff(x), axis=1) < min(12, row_count / 2)
    is_allowed[np.ix_(powers == 0, is_discrete)] = False

    normal_scores = scipy.special.ndtri((np.arange(row_count) + 0.5) / row_count)
    misfit = np.minimum((z - normal_scores) ** 2, 0.25).mean(axis=2)
    best = np.where(is_allowed, misfit, np.inf).argmin(axis=0)
    cutoff = max(3, -scipy.special.ndtri(0.25 / row_count))
    for _ in range(REWEIGHTING_STEP_COUNT):
        # An inlier of the raw values remains one, or a candidate would gain by making it an outlier.
        is_inlier = (np.abs(z[best, columns]) < cutoff) | (np.abs(z[0]) < cutoff)
        likelihoods = log_jacobians.sum(axis=2, where=is_inlier)
        likelihoods -= is_inlier.sum(axis=1) * np.log(y.std(axis=2, where=is_inlier))
        # In a long table any skew is significant, so the gain is measured for at most 500 rows.
        gains = (likelihoods - likelihoods[0]) / max(1, row_count / 500)
        gains = np.where(is_allowed & np.isfinite(gains), gains, -np.inf)
        gains[0] = 0
        best = (gains - CANDIDATES[["penalty"]].to_numpy()).argmax(axis=0)
    return gains, (median - 1000 * sd * np.where(sides < 0, -1, 1)[:, None, None])[:, :, 0]


def _select_candidates(gains: np.ndarray, *, is_shared: bool) -> np.ndarray:
    """Return each column's index in `CANDIDATES`. With `is_shared`, all the columns get the same one."""
    penalties = CANDIDATES["penalty"].to_numpy(float, copy=True)
    if is_shared:
        is_eligible = np.isfinite(gains).all(axis=1) & (CANDIDATES["side"] == 0)
        net_gains = np.where(is_eligible, np.median(gains, axis=1) - penalties, -np.inf)
        return np.full(gains.shape[1], net_gains.argmax())
    net_gains = gains - penalties[:, None]
    # If a shared candidate is likelier than independent choices, a column takes it unless the column's own
    # likelihood outweighs the prior odds. One scale also keeps ratios linear.
    independent = scipy.special.logsumexp(net_gains, axis=0)
    independent -= scipy.special.logsumexp(-penalties)
    shared = np.logaddexp(np.log(SHARED_FRACTION) + gains, np.log1p(-SHARED_FRACTION) + independent)
    sides = CANDIDATES["side"].to_numpy()
    # An origin is fitted to each column, which gains about 1 even for a symmetric one.
    evidence = (shared - independent).sum(axis=1) - penalties - np.abs(sides) * gains.shape[1]
    common = evidence.argmax()
    if common > 0:
        net_gains[1:] -= np.where(gains[common] > 0, 10, 0)
        net_gains[common] = gains[common] + scipy.special.logit(SHARED_FRACTION)
    return net_gains.argmax(axis=0)


def choose_power_transforms(frame: pd.DataFrame) -> ColumnPreprocessing:
    """Choose a transformation for each clearly skewed column, or one for all the columns of a spectrum.

    Parameters
    ----------
    frame : DataFrame
        Independent rows. With fewer than `MIN_ROW_COUNT`, no column is transformed.

    Returns
    -------
    ColumnPreprocessing
        With `transforms` alone set.
    """
    row_count = len(frame)
    if row_count < MIN_ROW_COUNT or frame.empty:
        return ColumnPreprocessing()
    quantile_count = min(row_count, MAX_QUANTILE_COUNT)
    positions = ((np.arange(quantile_count) + 0.5) * row_count / quantile_count).astype(int)
    positions[[0, -1]] = 0, row_count - 1
    x = np.array([np.sort(column)[positions] for column in to_float_array(frame).T])
    by_side = {
        0: np.zeros((len(x), 1)),
        1: _estimate_lower_bounds(x),
        -1: -_estimate_lower_bounds(-x[:, ::-1]),
    }
    origins = np.array([by_side[side] for side in CANDIDATES["side"]])
    columns = np.arange(len(x))
    with np.errstate(all="ignore"):
        parts = [
            _compute_likelihood_gains(x[part], origins[:, part])
            for part in np.array_split(columns, 1 + len(x) // 250)
        ]
    gains, beyond = np.concatenate(parts, axis=2)
    best = _select_candidates(gains, is_shared=is_spectrum(frame))
    chosen = CANDIDATES.iloc[best, :3].set_axis(frame.columns)
    chosen = chosen.assign(origin=origins[best, columns, 0], beyond=beyond[best, columns])
    return ColumnPreprocessing(chosen[best > 0])
