"""Clean tables of many kinds, and planted errors, for the calibration and the benchmark of study 02."""

import numpy as np
import pandas as pd
from null_tables import simulate_null_table

from analysis_lib.methods.dependence import find_dependence
from analysis_lib.methods.guarded import find_outliers
from analysis_lib.methods.sampling_design import SamplingDesign

SHARED_KINDS = ["normal", "skewed", "heavy-tailed", "discrete", "replicated"]
KINDS = [
    *SHARED_KINDS,
    "small",
    "wide",
    "spectra",
    "mildly skewed",
    "gamma",
    "heavy-tailed by row",
    "counts",
    "amounts, 30% zero",
    "amounts, 75% zero",
    "parts and total",
    "percentages",
    "Dirichlet percentages",
    "curved",
    "clustered",
    "autocorrelated",
    "small skewed",
]
LOGNORMAL_KINDS = ["skewed", "mildly skewed", "small skewed"]
PLANTED_KINDS = ["normal", "discrete", "replicated", "small", "wide", "spectra", *LOGNORMAL_KINDS]
CURVES = [
    lambda x, _: x**2,
    lambda x, _: x**3 / 3,
    lambda x, _: np.exp(x),
    lambda x, _: 2 * np.tanh(2 * x),
    lambda x, other: x * other,
]


def make_clean_table(kind: str, seed: int) -> pd.DataFrame:
    """Return a table without outliers. Most kinds have 45 to 180 rows and 5 to 20 correlated columns."""
    if kind in SHARED_KINDS:
        return pd.DataFrame(simulate_null_table(kind, seed).drop(columns=["y", "kind"]))
    rng = np.random.default_rng((100 + KINDS.index(kind), seed))
    shapes = {"small": ([20, 30], [2, 4, 6]), "wide": ([30, 60], [100, 300]), "spectra": ([30, 60], [100])}
    shapes["small skewed"] = shapes["small"]
    row_count, column_count = (
        int(rng.choice(sizes)) for sizes in shapes.get(kind, ([45, 90, 180], [5, 10, 20]))
    )
    factors = rng.normal(size=(row_count, 2)) @ rng.normal(size=(2, column_count))
    x = (rng.normal(size=factors.shape) + factors) / np.sqrt(3)
    match kind:
        case "spectra":
            peaks = np.exp(-(((np.linspace(0, 1, column_count) - rng.uniform(size=(4, 1))) / 0.15) ** 2))
            x = rng.normal(1, 0.2, (row_count, 4)) @ peaks + rng.normal(0, 0.002, x.shape)
        case "mildly skewed":
            x = np.exp(0.4 * x)
        case "small skewed":
            x = np.exp(0.7 * x)
        case "gamma":
            x = rng.gamma(2, np.exp(factors / 5))
        case "heavy-tailed by row":
            x /= np.sqrt(rng.chisquare(5, (row_count, 1)) / 5)
        case "counts":
            x = rng.poisson(np.exp(1 + x / 2))
        case "amounts, 30% zero":
            x = np.exp(x) * (x > np.quantile(x, 0.3, axis=0))
        case "amounts, 75% zero":
            x[:, 0] = rng.gamma(1, 6, row_count) * (x[:, 0] > np.quantile(x[:, 0], 0.75))
            x[:, 1] = np.exp(x[:, 1]) * (rng.uniform(size=row_count) > 0.75)
        case "parts and total":
            x = np.exp(3 + 0.8 * x).round(2)
            x[:, -1] = x[:, :-1].sum(axis=1)
        case "percentages":
            x = np.exp(0.7 * x)
            x = (100 * x / x.sum(axis=1, keepdims=True)).round(2)
        case "Dirichlet percentages":
            x = (100 * rng.dirichlet(rng.uniform(1, 6, column_count), row_count)).round(2)
        case "curved":
            z = x / x.std(axis=0)
            x[:, -1] = CURVES[seed % len(CURVES)](z[:, 0], z[:, 1]) + rng.normal(0, 0.25, row_count)
        case "clustered":
            x = 0.5 * x + rng.normal(size=(row_count // 5, column_count)).repeat(5, axis=0)
        case "autocorrelated":
            for index in range(1, row_count):
                x[index] = 0.9 * x[index - 1] + np.sqrt(1 - 0.9**2) * x[index]
    return pd.DataFrame(x, dtype=float).add_prefix("v")


def plant_errors(frame: pd.DataFrame, kind: str, rows: list[int], size: float = 12) -> pd.DataFrame:
    """Set one value in each of `rows` to `size` standard deviations above the mean, of a lognormal's log."""
    x = np.log(frame.to_numpy()) if kind in LOGNORMAL_KINDS else frame.to_numpy().copy()
    columns = np.arange(len(rows)) % x.shape[1]
    x[rows, columns] = (x.mean(axis=0) + size * x.std(axis=0))[columns]
    return pd.DataFrame(np.exp(x) if kind in LOGNORMAL_KINDS else x, columns=frame.columns)


def find_flagged(frame: pd.DataFrame, kind: str = "") -> pd.Index:
    """Return the rows that the defaults flag, with `group` or `order` declared where the kind has one."""
    positions = pd.Series(np.arange(len(frame)), frame.index, name="design")
    designs = {
        "clustered": SamplingDesign(group=positions // 5),
        "autocorrelated": SamplingDesign(order=positions),
    }
    return find_outliers(frame, dependence=find_dependence(frame, None, designs.get(kind)))[1].flagged
