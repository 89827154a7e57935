"""Tables with a class column, on which studies 04 and 07 are calibrated."""

import numpy as np
import pandas as pd
from null_tables import simulate_null_table

from analysis_lib.data import Table
from analysis_lib.methods.sampling_design import SamplingDesign

SHARED_KINDS = ["normal", "skewed", "heavy-tailed", "discrete", "replicated", "unequal classes"]
OWN_KINDS = ["noisy replicates", "tight clusters", "wide", "time series"]
KINDS = SHARED_KINDS + OWN_KINDS


def make_null_table(kind, seed):
    """Return a `Table` whose classes are unrelated to its variables."""
    if kind in SHARED_KINDS:
        frame = simulate_null_table(kind, seed)
        return Table(kind, frame.filter(regex=r"^v\d"), frame["kind"])
    rng = np.random.default_rng((100 + OWN_KINDS.index(kind), seed))
    design = SamplingDesign()
    if kind == "noisy replicates":
        sample_count = rng.choice([20, 40])
        x = rng.normal(size=(sample_count, rng.choice([20, 40]))).repeat(3, axis=0)
        x += rng.choice([0.3, 0.5]) * rng.normal(size=x.shape)
        codes = (np.arange(sample_count) % 2).repeat(3)
    elif kind == "tight clusters":
        x = rng.normal(size=(4, 30)).repeat(12, axis=0) + 0.2 * rng.normal(size=(48, 30))
        codes = rng.permutation(48) % 4
    elif kind == "wide":
        x = rng.normal(size=(30, 60))
        codes = np.arange(30) % 2
    else:
        series = rng.normal(size=(200, 7))
        for row in range(1, len(series)):
            series[row] += 0.8 * series[row - 1]
        x = series[:, 1:]
        codes = (series[:, 0] > np.median(series[:, 0])).astype(int)
        design = SamplingDesign(order=pd.Series(np.arange(len(x)), name="day"))
    classes = pd.Series(np.array(list("abcd"))[codes], name="kind")
    return Table(kind, pd.DataFrame(x).add_prefix("v"), classes, design=design)


def make_separated_table(kind, seed, shift=2):
    """Move class a by `shift` standard deviations in every variable. Tight clusters become the classes."""
    table = make_null_table(kind, seed)
    if kind == "tight clusters":
        return Table(kind, table.values, table.response.sort_values(ignore_index=True))
    offsets = shift * np.outer(table.response == "a", table.values.std())
    return Table(kind, table.values + offsets, table.response, design=table.design)


def make_hidden_table(kind, seed):
    """Put the classes 8 standard deviations apart in a column whose variance unscaled PCA ignores."""
    table = make_null_table(kind, seed)
    values = table.values
    codes = pd.factorize(table.response, sort=True)[0]
    hidden = 1e-3 * (values["v0"] / values["v0"].std() + 8 * codes)
    return Table(kind, values.assign(v0=hidden), table.response, design=table.design)


def measure_rates(get_claims, make_table, table_count, kinds=KINDS):
    """Print and return how often `get_claims(table, seed)` makes each claim, by kind of table."""
    rates = pd.DataFrame(
        {
            kind: pd.DataFrame(
                [get_claims(make_table(kind, seed), seed) for seed in range(table_count)]
            ).mean()
            for kind in kinds
        }
    )
    print(f"\n{make_table.__name__}\n{rates.assign(all=rates.mean(axis=1)).round(3).to_string()}")
    return rates
