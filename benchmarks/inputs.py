"""Seeded synthetic tables for the jobs."""

import numpy as np
import pandas as pd

from analysis_lib.data.heartbeats import simulate_beats
from analysis_lib.data.labelled import sample_per_class
from analysis_lib.methods.resampling import Folds


def simulate_factor_table(rows: int, columns: int, noise: float = 1.0) -> pd.DataFrame:
    """Correlated columns: a few common factors, and noise. Less noise makes it worse conditioned."""
    rng = np.random.default_rng((rows, columns))
    factors = min(8, columns // 2)
    values = rng.normal(size=(rows, factors)) @ rng.normal(size=(factors, columns))
    return pd.DataFrame(values + noise * rng.normal(size=values.shape)).add_prefix("v")


def simulate_grouped_table(rows: int, columns: int) -> pd.DataFrame:
    """A factor table, and a text column `species` of three groups that depend on its first column."""
    frame = simulate_factor_table(rows, columns).round(5)
    noisy_column = frame["v0"] + np.random.default_rng(0).normal(0, 3, rows)
    return frame.assign(species=pd.qcut(noisy_column, 3, ["a", "b", "c"]))


def simulate_pooled_beats(per_class: int) -> tuple[pd.DataFrame, pd.Series]:
    """Simulated heartbeats of five classes, pooled from four sets of patients."""
    tables = [sample_per_class(simulate_beats(seed=seed), per_class // 4) for seed in range(4)]
    x, y = (
        pd.concat([getattr(table, part) for table in tables], ignore_index=True)
        for part in ("values", "response")
    )
    return x, y


def get_fold_numbers(folds: Folds) -> np.ndarray:
    """Each row's fold, for R."""
    return np.repeat(np.arange(len(folds)), [len(fold) for fold in folds])[np.argsort(np.concatenate(folds))]
