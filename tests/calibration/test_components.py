"""How often studies 00 and 01 find components: under the null hypothesis, and with simulated factors."""

import numpy as np
import pandas as pd
import pytest
from component_tables import KINDS, WIDE_KINDS, simulate_table, simulate_wide_table

from analysis_lib.data import load_table
from analysis_lib.methods.dependence import find_dependence
from analysis_lib.methods.parallel import parallel_analysis
from analysis_lib.methods.sequential import run_sequential_test

pytestmark = pytest.mark.slow
TABLE_COUNT = 100


def count_components(frame, seed):
    table = load_table(frame)
    dependence = find_dependence(table.values, design=table.design)
    return {
        "parallel": parallel_analysis(table.values, seed=seed, dependence=dependence).count,
        "sequential": run_sequential_test(
            table.values, n_permutations=199, seed=seed, dependence=dependence
        ).count,
    }


def measure_rates(conditions, table_count, kinds=KINDS, **options):
    """Return and print, by kind of table, the rate of each condition on the two counts."""
    rates = {}
    for kind in kinds:
        tables = (simulate_table(kind, seed, **options) for seed in range(table_count))
        counts = pd.DataFrame(map(count_components, tables, range(table_count), strict=True))
        rates[kind] = {condition: counts.eval(condition).mean() for condition in conditions}
    rates = pd.DataFrame(rates).T
    print(f"\n{options}\n{np.round(100 * pd.concat([rates, rates.mean().to_frame('all').T]), 1).to_string()}")
    return rates


def test_unrelated_variables_rarely_give_a_component():
    rates = measure_rates(["parallel > 0", "sequential > 0"], TABLE_COUNT)
    assert (rates <= 0.10).all(axis=None)
    assert (rates.mean() <= 0.06).all()


def test_two_strong_factors_are_found_and_a_third_rarely():
    conditions = ["parallel > 0", "parallel == 2", "parallel > 2", "sequential > 2"]
    rates = measure_rates(conditions, TABLE_COUNT // 2, factor_count=2)
    assert (rates["parallel > 0"] >= 0.95).all()
    assert (rates[["parallel > 2", "sequential > 2"]] <= 0.10).all(axis=None)


def test_the_sequential_test_finds_a_factor_masked_by_a_dominant_one():
    kinds = ["normal", "skewed", "heavy-tailed"]
    rates = measure_rates(["parallel >= 2", "sequential >= 2"], 40, kinds, factor_count=2, dominant=True)
    assert (rates["sequential >= 2"] >= 0.95).all()


def measure_wide_rates(group_count, table_count):
    """Return and print, by kind of wide table, how often each rule finds a component."""
    rates = {}
    for kind in WIDE_KINDS:
        tables = [simulate_wide_table(kind, seed, group_count) for seed in range(table_count)]
        rates[kind] = {
            rule.__name__: np.mean(
                [rule(table, n_permutations=19, seed=seed).count > 0 for seed, table in enumerate(tables)]
            )
            for rule in (parallel_analysis, run_sequential_test)
        }
    rates = pd.DataFrame(rates).T
    print(f"\nWide tables of {group_count} groups\n{(100 * rates).round(1).to_string()}")
    return rates


def test_wide_tables_give_a_component_only_if_groups_differ():
    assert (measure_wide_rates(1, TABLE_COUNT) <= 0.10).all(axis=None)
    assert (measure_wide_rates(2, TABLE_COUNT // 2) >= 0.90).all(axis=None)
