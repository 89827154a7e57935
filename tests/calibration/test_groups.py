"""How often study 00 says that groups differ, with and without a real difference."""

import numpy as np
import pandas as pd
import pytest
from component_tables import KINDS, simulate_table

from analysis_lib import fit_pca, load_table
from analysis_lib.methods.dependence import find_dependence
from analysis_lib.methods.group_differences import run_permanova

pytestmark = pytest.mark.slow


def draw_group_codes(kind, frame, rng):
    """Assign whole independent units, or runs of a series, to two or three groups of unequal size."""
    units = np.arange(len(frame))
    if kind in ("exact copies", "noisy replicates"):
        units //= 3
    elif "date" in frame:
        units //= 10
    elif kind in ("labelled subjects", "panel"):
        units = pd.factorize(frame["subject" if "subject" in frame else "country"])[0]
    pattern = [0, 0, 1, 2] if rng.random() < 0.5 else [0, 1]
    return rng.permutation(np.resize(pattern, units.max() + 1))[units]


def compare_groups(kind, seed, shift):
    frame = simulate_table(kind, seed, factor_count=2)
    codes = draw_group_codes(kind, frame, np.random.default_rng(seed))
    if shift:
        # v0 and v2 share a factor, so their difference lies in a component of low variance.
        step = shift * (frame["v0"] - frame["v2"]).std() / 2 * (codes == 0)
        frame = frame.assign(v0=frame["v0"] + step, v2=frame["v2"] - step)
    table = load_table(frame.assign(arm=np.array(list("abc"))[codes]), colour="arm")
    dependence = find_dependence(table.values, table.colour, design=table.design)
    scores = fit_pca(table.values).scores(table.values)
    test = run_permanova(scores, table.colour, n_permutations=499, seed=seed, dependence=dependence)
    return {
        "permanova": test.is_significant,
        "either": test.is_significant or test.is_best_component_significant,
    }


def measure_rates(kinds, table_count, shift):
    """Return and print, by kind of table, how often each test is significant."""
    rates = pd.DataFrame(
        {
            kind: pd.DataFrame(compare_groups(kind, seed, shift) for seed in range(table_count)).mean()
            for kind in kinds
        }
    ).T
    print(
        "\nshift"
        f" {shift}\n{np.round(100 * pd.concat([rates, rates.mean().to_frame('all').T]), 1).to_string()}"
    )
    return rates


def test_unrelated_groups_rarely_differ():
    rates = measure_rates(KINDS, 100, 0)
    assert (rates["either"] <= 0.10).all()
    assert rates["either"].mean() <= 0.06


def test_difference_in_a_small_component_is_found():
    kinds = ["normal", "skewed", "heavy-tailed", "discrete", "noisy replicates"]
    rates = measure_rates(kinds, 40, 3)["either"]
    # A third of the replicated tables have only 20 independent samples, for up to 20 variables.
    assert (rates.drop("noisy replicates") >= 0.95).all()
    assert rates.mean() >= 0.95
