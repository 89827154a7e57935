"""Tables whose responses are independent of their predictors, for calibrating false positive rates."""

import numpy as np
import pandas as pd

KINDS = ["normal", "skewed", "heavy-tailed", "discrete", "replicated", "unequal classes"]


def simulate_null_table(kind, seed):
    """Return correlated variables v0, v1, ..., and an unrelated number `y` and class `kind`."""
    rng = np.random.default_rng((KINDS.index(kind), seed))
    row_count = int(rng.choice([45, 90, 180]))
    column_count = int(rng.choice([5, 10, 20]))
    x = rng.normal(size=(row_count, column_count))
    x = (x + rng.normal(size=(row_count, 2)) @ rng.normal(size=(2, column_count))) / np.sqrt(3)
    x = np.c_[x, rng.normal(size=row_count)]
    if kind == "skewed":
        x = np.exp(x)
    elif kind == "heavy-tailed":
        x /= np.sqrt(rng.chisquare(4, x.shape) / 4)
    elif kind == "discrete":
        x = np.clip(np.round(3 + 1.2 * x), 1, 5)
    proportions = [0.8, 0.13, 0.07] if kind == "unequal classes" else [0.5, 0.5]
    quantiles = (np.arange(row_count) + 0.5) / row_count
    classes = rng.permutation(np.searchsorted(np.cumsum(proportions), quantiles))
    if kind == "replicated":
        x = x[: row_count // 3].repeat(3, axis=0)
        classes = (np.arange(row_count // 3) % 2).repeat(3)
        x[:, :-1] += rng.choice([0, 0.02, 0.1]) * rng.normal(size=(row_count, column_count))
    frame = pd.DataFrame(x[:, :-1]).add_prefix("v")
    return frame.assign(y=x[:, -1], kind=np.array(["a", "b", "c"])[classes])
