"""Patterns in a column's values that measurements rarely have."""

from functools import cached_property
from math import lgamma, log

import numpy as np

COINCIDENCE_PROBABILITY = 1e-3
MIN_COUNTER_LENGTH = 8
MAX_CLASS_COUNT = 12
_UNIX_TIMES = [(5e8, 3e9), (5e11, 3e12)]


class ValueProfile:
    """The patterns in one column's finite values."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values[np.isfinite(values)]
        self.size = len(self.values)
        self.low = self.values.min(initial=np.inf)
        self.high = self.values.max(initial=-np.inf)

    @cached_property
    def is_integer(self) -> bool:
        return self.size > 0 and not (self.values[:50] % 1).any() and not (self.values % 1).any()

    @cached_property
    def level_sizes(self) -> np.ndarray:
        return np.unique(self.values, return_counts=True)[1]

    @property
    def is_unique(self) -> bool:
        return len(self.level_sizes) == self.size

    @property
    def is_consecutive(self) -> bool:
        """Whether the levels are whole numbers with none skipped."""
        return self.is_integer and self.high - self.low + 1 == len(self.level_sizes)

    @property
    def is_numbering(self) -> bool:
        """Whether the values are each of 0 or 1 to n once, in any order."""
        fills_range = self.size >= MIN_COUNTER_LENGTH and self.high - self.low + 1 == self.size
        return fills_range and self.low in (0, 1, 101, 1001, 10001) and self.is_consecutive

    @property
    def is_counting(self) -> bool:
        """Whether the values count up by 1 from 0 or 1, perhaps with omissions or afresh in each group."""
        steps = np.diff(self.values)
        return self.is_integer and self.low in (0, 1) and len(steps) > 4 and np.mean(steps == 1) >= 0.5

    @property
    def is_evenly_spaced(self) -> bool:
        steps = np.diff(self.values)
        return self.is_integer and len(steps) > 4 and steps[0] > 0 and bool((steps == steps[0]).all())

    @property
    def is_monotone(self) -> bool:
        steps = np.diff(self.values)
        return bool((steps > 0).all() or (steps < 0).all())

    @property
    def is_rising(self) -> bool:
        return self.size >= MIN_COUNTER_LENGTH and bool((np.diff(self.values) > 0).all())

    @property
    def is_improbably_unique(self) -> bool:
        """Whether so many whole numbers from so narrow a range would have repeated by chance."""
        log_probability = -self.size * (self.size - 1) / 2 / (self.high - self.low + 1)
        return self.is_integer and log_probability < log(COINCIDENCE_PROBABILITY) and self.is_unique

    @property
    def is_improbably_balanced(self) -> bool:
        """Whether the levels have equal sizes that chance would hardly give."""
        sizes = self.level_sizes
        return compute_log_balance_probability(sizes) < log(COINCIDENCE_PROBABILITY) and sizes[0] > 1

    @property
    def run_count(self) -> int:
        return 1 + int(np.count_nonzero(np.diff(self.values)))

    @property
    def is_in_runs(self) -> bool:
        """Whether each level's rows are adjacent, as when a file is typed group by group."""
        return (
            1 < self.run_count == len(self.level_sizes) <= self.size / 2 and self.size >= MIN_COUNTER_LENGTH
        )

    @property
    def is_class_code(self) -> bool:
        """Whether a few levels count from 0 or 1."""
        return (
            self.low in (0, 1) and self.high < min(MAX_CLASS_COUNT + 1, self.size / 2) and self.is_consecutive
        )

    def lies_within(self, low: float, high: float) -> bool:
        return self.size > 0 and low <= self.low and self.high <= high

    @property
    def is_timestamp(self) -> bool:
        """Whether the values are dates written as YYYYMMDD, or Unix seconds or milliseconds."""
        if self.is_integer and self.lies_within(19_000_101, 21_001_231):
            return bool(
                np.isin(self.values // 100 % 100, range(1, 13)).all() and (self.values % 100 <= 31).all()
            )
        return any(self.lies_within(*bounds) for bounds in _UNIX_TIMES)


def compute_log_balance_probability(sizes: np.ndarray) -> float:
    """Return the log probability that equally likely levels get equal sizes, or 0 if `sizes` differ."""
    if len(sizes) < 2 or (sizes != sizes[0]).any():
        return 0
    return lgamma(sizes.sum() + 1) - len(sizes) * lgamma(sizes[0] + 1) - sizes.sum() * log(len(sizes))
