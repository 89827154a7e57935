"""Seeded synthetic tables of many kinds, with a known number of factors."""

import numpy as np
import pandas as pd

KINDS = [
    "normal",
    "skewed",
    "heavy-tailed",
    "discrete",
    "exact copies",
    "noisy replicates",
    "labelled subjects",
    "random walks",
    "noisy autoregression",
    "panel",
    "rankings",
    "percentages",
]
WIDE_KINDS = ["equal noise", "unequal noise", "sequencing counts"]


def simulate_wide_table(kind, seed, group_count=1):
    """Return 6 to 48 rows of 2,000 variables. The groups' means vary about half as much as the noise."""
    rng = np.random.default_rng((WIDE_KINDS.index(kind), seed, group_count))
    row_count = int(rng.choice([6, 12, 48]))
    means = rng.normal(0, 0.5, (group_count, 2000))[np.arange(row_count) % group_count]
    if kind == "sequencing counts":
        log_means = rng.normal(4, 1.5, 2000) + means / 3 + rng.normal(0, 0.3, (row_count, 1))
        counts = rng.poisson(rng.gamma(10, np.exp(log_means) / 10)) + 0.5
        return pd.DataFrame(np.log2(counts / counts.sum(axis=1, keepdims=True)))
    noise_scales = np.exp(rng.normal(0, 0.15 * (kind == "unequal noise"), (row_count, 1)))
    return pd.DataFrame(means + noise_scales * rng.normal(size=means.shape))


def simulate_table(kind, seed, factor_count=0, dominant=False):
    """Return 60 to 240 rows of 6 to 20 variables. Each factor gives its variables a correlation of 0.8."""
    rng = np.random.default_rng((KINDS.index(kind), seed, factor_count))
    row_count = int(rng.choice([60, 120, 240]))
    column_count = int(rng.choice([6, 10, 20]))
    is_constrained = kind in ("rankings", "percentages")

    def draw_rows(count):
        x = rng.normal(size=(count, column_count))
        if not factor_count:
            return x
        factors = rng.normal(size=(count, factor_count))
        indices = np.arange(column_count)
        if dominant:
            return (x + 4 * factors[:, :1] + factors[:, 1:2] * (-1) ** indices) / np.sqrt(18)
        # A fixed sum would cancel a factor whose loadings all had one sign.
        signs = (-1) ** (indices // factor_count) if is_constrained else 1
        return (x + 2 * signs * factors[:, indices % factor_count]) / np.sqrt(5)

    x = draw_rows(row_count)
    labels = {}
    if kind == "skewed":
        x = np.exp(x)
    elif kind == "heavy-tailed":
        x /= np.sqrt(rng.chisquare(4, x.shape) / 4)
    elif kind == "discrete":
        x = np.clip(np.round(3 + 1.2 * x), 1, 5)
    elif kind == "exact copies":
        x = x[: row_count // 3].repeat(3, axis=0).round(rng.choice([1, 4]))
    elif kind == "noisy replicates":
        noise = rng.choice([0.02, 0.1, 0.2]) * rng.normal(size=x.shape)
        x = x[: row_count // 3].repeat(3, axis=0) + noise
    elif kind == "labelled subjects":
        subjects = rng.integers(row_count // 4, size=row_count)
        x = x + rng.choice([0, 1, 3]) * draw_rows(row_count)[subjects]
        labels = {"subject": [f"S{subject}" for subject in subjects]}
    elif kind in ("random walks", "noisy autoregression"):
        for row in range(1, row_count):
            x[row] += (1 if kind == "random walks" else 0.9) * x[row - 1]
        x += (kind == "noisy autoregression") * draw_rows(row_count)
        labels = {"date": pd.date_range("2020-01-01", periods=row_count).strftime("%Y-%m-%d")}
    elif kind == "panel":
        walks = x.reshape(-1, 6, column_count).cumsum(axis=1)
        x = (walks + rng.choice([0, 5]) * draw_rows(len(walks))[:, None]).reshape(x.shape)
        rows = np.arange(row_count)
        labels = {"country": [f"C{row // 6}" for row in rows], "year": 2010 + rows % 6}
    elif kind == "rankings":
        x = (x + rng.normal(size=column_count) / 2).argsort(axis=1).argsort(axis=1) + 1
    elif kind == "percentages":
        x = np.exp(x / 3 + rng.normal(size=column_count) / 2)
        x = (100 * x / x.sum(axis=1, keepdims=True)).round(1)
    return pd.DataFrame(x).add_prefix("v").assign(**labels)
