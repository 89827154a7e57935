"""Rows that summarise others. Their numbers identify them, in any language and with no label at all."""

import re
import warnings
from collections.abc import Callable, Iterator

import numpy as np

from analysis_lib.data.columns import Columns
from analysis_lib.data.findings import Finding, format_values

CERTAIN_PROBABILITY = 1e-4
"""A row is a summary if some ordinary row would match as closely with less than this probability."""
MATCH_PROBABILITY = 0.5
"""Beside a proven summary, or under a label such as Mean, any match will do."""
SUBTOTAL_PROBABILITY = 0.01
"""One subtotal may be this probable by chance, as all of a table's subtotals are weighed together."""
EDGE_ROW_COUNT = 8
PROBE_COUNT = 4
MAX_SINGLE_ROW_GROUPS = 30
MAX_EXAMINED_COLUMNS = 60
_TOTAL = re.compile(
    r"(?i)(grand |sub-?)?(totals?|sum|average|median|mean( ?[±(].*)?"
    r"|(ins)?gesamt|summe|totale|totaal|итого|всего|合计|合計|합계):?"
)
_SUMMARY_WORD = re.compile(_TOTAL.pattern + r"|(min(imum)?|max(imum)?|sd|std(ev)?):?")
"""These need numbers that agree, as Max is also a person and SD a state."""
_SUM_AND_MEAN: list[Callable] = [np.nansum, np.nanmean]
_OTHER_STATISTICS: list[Callable] = [
    np.nanmedian,
    np.nanmin,
    np.nanmax,
    lambda x, axis: np.nanpercentile(x, 25, axis),
    lambda x, axis: np.nanpercentile(x, 75, axis),
    np.nanstd,
    lambda x, axis: np.nanstd(x, axis, ddof=1),
    lambda x, axis: np.nanvar(x, axis, ddof=1),
    lambda x, axis: np.nanstd(x, axis, ddof=1) / np.sqrt(len(x)),
    lambda x, axis: np.isfinite(x).sum(axis),
]


def _compute_resolution(values: np.ndarray) -> np.ndarray:
    """By column, the coarsest power of ten, up to 1, that all the values are written to."""
    powers = 10.0 ** -np.arange(13)
    scaled = np.nan_to_num(values)[..., None] / powers
    exact = (np.abs(scaled - scaled.round()) <= 1e-14 * np.abs(scaled)).all(axis=0)
    return np.where(exact.any(axis=1), powers[exact.argmax(axis=1)], powers[-1])


class _Measurements:
    """The measurements, taken a few rows at a time so that a long table is never copied."""

    def __init__(self, columns: list[np.ndarray]) -> None:
        self.columns = columns
        self.n = len(columns[0])
        sample = self.get_rows(np.arange(1, self.n - 1, 1 + self.n // 200))
        self.step = _compute_resolution(sample)
        # Proportional columns, such as a standard's absorbances, give their evidence only once.
        profiles = np.nan_to_num(sample / np.nansum(np.abs(sample), axis=0)).T
        is_proportional = np.isclose(profiles[:, None], profiles, rtol=0.01, atol=0).all(axis=2)
        self.is_distinct = ~np.tril(is_proportional, -1).any(axis=1)
        # The columns in which a match by chance is rarest.
        self.probes = np.argsort(self.step / np.nan_to_num(np.nanstd(sample, axis=0)))[:PROBE_COUNT]

    def get_rows(self, rows: np.ndarray) -> np.ndarray:
        return np.column_stack([column[rows] for column in self.columns])

    def compute_match_probability(self, index: int, rows: np.ndarray, statistics: list[Callable]) -> float:
        """How likely an ordinary row is to come this close to what the `statistics` make of `rows`."""
        row = self.get_rows(np.array([index]))[0]
        block = self.get_rows(rows)
        present = np.isfinite(row)
        sd = np.nanstd(block, axis=0)
        if not present.any() or not len(rows):
            return 1.0
        tolerance = _compute_resolution(row[None]) / 2 + 1e-9 * np.abs(row)
        tolerance = (
            np.minimum(tolerance, 10 * self.step) if len(rows) < self.n - EDGE_ROW_COUNT else tolerance
        )
        rounding = np.where(self.step < 1, self.step * min(1, len(rows) ** 0.5 / 4), 0)
        sums = np.abs(row - np.nansum(block, axis=0)) <= tolerance + rounding
        near = np.any(
            [np.abs(row - statistic(block, axis=0)) <= tolerance for statistic in statistics], axis=0
        )
        # A total may stand beside a rate or a blank. Any other summary must hold in every column.
        is_informative = present & (row != 0)
        matched = (
            near
            if near[present].all()
            else sums & ((sums & is_informative).sum() >= max(2, 0.6 * is_informative.sum()))
        )
        common = (np.abs(block - row) <= tolerance).mean(axis=0)
        probabilities = np.fmax(2 * tolerance / (sd * np.where(sums, len(rows) ** 0.5, 1)), common)
        # A total also lies far beyond the rows, as hardly one row of the table does.
        probabilities = np.where(
            sums & (np.abs(row) > 2.5 * np.nanmax(np.abs(block), axis=0)),
            np.fmin(probabilities, 1) / len(rows),
            probabilities,
        )
        # A designed experiment's centre point is the mean of each factor by construction.
        is_centre = np.abs(2 * row - np.nanmin(block, axis=0) - np.nanmax(block, axis=0)) <= 1e-9 * np.abs(
            row
        )
        probabilities = np.where(self.is_distinct & ~(is_centre & (len(rows) > 2)), probabilities, 1)
        # Columns that repeat each other, as a counter and its copy do, give their evidence only once.
        distinct = np.unique(np.where(matched & present, row, np.nan), return_index=True)[1]
        return min(
            float(np.prod(np.where(matched & present, np.minimum(probabilities, 1), 1)[distinct])),
            MATCH_PROBABILITY if matched.any() else 1,
        )

    def _find_candidates(self, order: np.ndarray) -> Iterator[int]:
        """Yield where the probes hold the running sum or mean. Growing windows keep the cost linear."""
        low = 2
        while low < len(order):
            high = min(len(order), max(64, 8 * low))
            sums = means = np.zeros(high - low, dtype=int)
            for j in self.probes:
                values = self.columns[j][order[:high]]
                before = np.nancumsum(values)[low - 1 : -1]
                here = values[low:]
                counts = np.cumsum(np.isfinite(values))[low - 1 : -1]
                tolerance = self.step[j] + 1e-9 * np.abs(here)
                sums = sums + ((np.abs(before - here) <= tolerance) & (here != 0))
                means = means + ~(np.abs(before / counts - here) > tolerance / 2)
            yield from (low + np.flatnonzero((sums >= 2) | (means == len(self.probes))))[:20]
            low = high

    def _find_next_subtotal(self, order: np.ndarray) -> tuple[int, float]:
        """The position of the first sum or mean of all the rows before it, or 0; and its probability."""
        for i in self._find_candidates(order):
            if (
                probability := self.compute_match_probability(order[i], order[:i], _SUM_AND_MEAN)
            ) * i < SUBTOTAL_PROBABILITY:
                return i, probability
        return 0, 1.0

    def find_subtotals(self, order: np.ndarray) -> tuple[list[int], int]:
        """Return each sum or mean of the rows since the last one in `order`, and how many rows follow them.

        A group of one row is only repeated by its subtotal, which counts if other groups bear it out.
        """
        summaries: list[int] = []
        repeats: list[int] = []
        log_evidence = 0.0
        while len(order) > 1 and len(repeats) < MAX_SINGLE_ROW_GROUPS:
            repeated = np.array_equal(*np.nan_to_num(self.get_rows(order[:2])))
            end, probability = self._find_next_subtotal(order[:200] if repeated else order)
            if end:
                after = end + 1
                while after < len(order) and self._is_summary(order[after], order[:end]):
                    after += 1
                summaries += [*repeats, *order[end:after]]
                repeats = []
                order = order[after:]
                log_evidence = log_evidence - np.log(probability * self.n)
            elif repeated:
                repeats = [*repeats, order[1]]
                order = order[2:]
            else:
                break
        if log_evidence < -np.log(CERTAIN_PROBABILITY):
            return [], 0
        return (summaries + repeats if len(order) <= EDGE_ROW_COUNT else summaries), len(order)

    def _is_summary(self, index: int, rows: np.ndarray) -> bool:
        return (
            self.compute_match_probability(index, rows, _SUM_AND_MEAN + _OTHER_STATISTICS)
            <= MATCH_PROBABILITY
        )

    def _may_summarise(self, candidates: np.ndarray, rows: np.ndarray) -> bool:
        """Whether any of `candidates` is near the sum or mean of `rows` in a probe column. This is cheap."""
        for probe in self.probes:
            values = self.columns[probe][candidates]
            tolerance = _compute_resolution(values[None]) + self.step[probe] + 1e-9 * np.abs(values)
            for statistic in _SUM_AND_MEAN:
                if not (np.abs(values - statistic(self.columns[probe][rows])) > tolerance).all():
                    return True
        return False

    def find_final_summaries(self, order: np.ndarray, is_marked: np.ndarray) -> list[int]:
        """The last rows, if each sums up all the rest. A `is_marked` row needs less proof."""
        for count in range(min(EDGE_ROW_COUNT, len(order) - 3), 0, -1):
            rest = order[:-count]
            last = order[-count:]
            # On a very long table, `find_subtotals` is the affordable test.
            if not is_marked[last].all() and (self.n > 20_000 or not self._may_summarise(last, rest)):
                continue
            probabilities = (self.compute_match_probability(index, rest, _SUM_AND_MEAN) for index in last)
            is_proven = is_marked[last].all() or min(probabilities) < CERTAIN_PROBABILITY
            if is_proven and all(self._is_summary(index, rest) for index in last):
                return list(last)
        return []


def _match_labels(columns: Columns, rows: np.ndarray, pattern: re.Pattern[str]) -> np.ndarray:
    """Return which of `rows` bear a word such as Total that no other of the last rows has."""
    matches = np.zeros(len(columns.row_numbers), dtype=bool)
    for column in np.flatnonzero(columns.is_word[:, rows].any(axis=1))[:MAX_EXAMINED_COLUMNS]:
        typed = columns.raw.cells.get_typed_text(column)
        assert typed is not None
        for row, cell in typed.iloc[rows].dropna().items():
            matches[row] |= bool(pattern.fullmatch(cell.strip())) and (typed.iloc[-500:] == cell).sum() <= 1
    return matches


def _find_matching_rows(rows: _Measurements, is_marked: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """Return a mask of the proven summaries, and the subtotals that leave most of the table unexplained."""
    is_summary = np.zeros(rows.n, dtype=bool)
    order = np.arange(rows.n)
    for direction in (order, order[::-1]):
        is_summary[rows.find_final_summaries(direction[~is_summary[direction]], is_marked)] = True
    order = order[~is_summary]
    # Skipping the first row lets subtotals be found under a grand total.
    directions = [order, order[::-1], *([order[1:], order[-2::-1]] if rows.n < 200_000 else [])]
    subtotals, unexplained_count = max(
        map(rows.find_subtotals, directions), key=lambda result: len(result[0])
    )
    if 2 * unexplained_count > len(order):
        return is_summary, subtotals
    is_summary[subtotals] = True
    if subtotals:
        for direction in directions[:2]:
            is_summary[rows.find_final_summaries(direction[~is_summary[direction]], is_marked)] = True
    return is_summary, []


def find_summary_rows(columns: Columns, measurements: np.ndarray) -> Iterator[Finding]:
    """Find totals, subtotals, means and the like, above or below the rows that they summarise."""
    row_count = len(columns.row_numbers)
    if row_count < 4:
        return
    # A column whose numbers are doubtful, such as the labels 25% and 50%, says nothing here.
    doubtful = [*columns.unclear_marks, *columns.mixed_units]
    measurements = measurements[~np.isin(measurements, doubtful)][:MAX_EXAMINED_COLUMNS]
    edges = np.unique(np.r_[:EDGE_ROW_COUNT, -EDGE_ROW_COUNT:0] % row_count)
    is_marked = _match_labels(columns, edges, _SUMMARY_WORD)
    is_summary = np.zeros(row_count, dtype=bool)
    uncertain_rows: list[int] = []
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        if len(measurements) >= 2:
            rows = _Measurements([columns.values[column] for column in measurements])
            is_summary, uncertain_rows = _find_matching_rows(rows, is_marked)
        # A labelled total may also count rows that the file does not show. It then exceeds all the others.
        for row in np.flatnonzero(_match_labels(columns, edges, _TOTAL) & ~is_summary).tolist():
            is_other = ~is_summary & ~is_marked
            values = columns.values[measurements, row]
            largest = [
                np.fmax.reduce(columns.values[column], where=is_other, initial=0) for column in measurements
            ]
            if 2 * np.sum(values > 1.5 * np.array(largest)) > np.isfinite(values).sum():
                is_summary[row] = True
            else:
                uncertain_rows.append(row)

    if is_summary.any():
        listed = _list_rows(columns.row_numbers[is_summary])
        yield Finding(
            evidence=f"Excluded as a total or other summary of the other rows: the file's {listed}."
            " To keep such rows, set the parameter summaries to keep.",
            rows=np.flatnonzero(is_summary).tolist(),
            description=f"the file's {listed} (a summary of other rows)",
        )
    if uncertain_rows:
        row_numbers = np.sort(columns.row_numbers[uncertain_rows])
        yield Finding(
            evidence=f"The file's {_list_rows(row_numbers)} may be a total or mean of other rows.",
            remedy="If so, set the parameter drop_rows to"
            f" {format_values(f'row:{row}' for row in row_numbers)}; if not, set summaries to keep.",
            rows=uncertain_rows,
        )


def _list_rows(row_numbers: np.ndarray) -> str:
    listed = ", ".join(map(str, row_numbers[:12])) + ", …" * (len(row_numbers) > 12)
    return f"row{'s' * (len(row_numbers) > 1)} {listed}"
