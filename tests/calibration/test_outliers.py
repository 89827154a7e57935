"""False-flag rates and detection rates of study 02."""

import numpy as np
import pytest
from outlier_tables import KINDS, PLANTED_KINDS, find_flagged, make_clean_table, plant_errors
from scipy.stats import binom

from analysis_lib.data import load_table

pytestmark = pytest.mark.slow
TABLE_COUNT = 30


def test_false_flag_rate_by_kind():
    counts = {
        kind: sum(len(find_flagged(make_clean_table(kind, seed), kind)) > 0 for seed in range(TABLE_COUNT))
        for kind in KINDS
    }
    assert max(counts.values()) <= binom.ppf(0.95, TABLE_COUNT, 0.1), counts
    assert sum(counts.values()) <= binom.ppf(0.95, TABLE_COUNT * len(KINDS), 0.05), counts


@pytest.mark.parametrize("kind", PLANTED_KINDS)
def test_error_of_12_sd_is_flagged(kind):
    frames = (plant_errors(make_clean_table(kind, seed), kind, [4]) for seed in range(20))
    assert np.mean([4 in find_flagged(frame, kind) for frame in frames]) >= 0.95


@pytest.mark.parametrize("column, factor", [("mil.spending", 100), ("pop2025", 10)])
def test_mistyped_country_is_flagged(column, factor):
    values = load_table("countries").values
    is_flagged = []
    for row in values.index[::7]:
        mistyped = values[column].mask(values.index == row, values[column] * factor)
        is_flagged.append(row in find_flagged(values.assign(**{column: mistyped})))
    assert np.mean(is_flagged) >= 0.8
