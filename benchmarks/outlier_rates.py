"""False flags and detection of study 02: `python -m benchmarks.outlier_rates --help`."""

import argparse
import sys
from collections.abc import Iterator
from importlib import import_module
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from analysis_lib.data import load_table
from analysis_lib.methods.guarded import find_outliers
from analysis_lib.methods.outliers import OutlierResult, choose_component_count, fit_robust
from analysis_lib.methods.pca import fit_pca
from benchmarks.harness import time_r

sys.path.append(str(Path(__file__).parents[1] / "tests"))
tables = import_module("outlier_tables")
FIRST_SEED = 3000
"""The tests use lower seeds, as did the development of the method."""
Case = tuple[str, str, pd.DataFrame, list[int]]
"""A line's title, a kind of table, one such table, and the positions of any planted rows."""

CLASSIC_TABLES = {
    "hbk": ("hbk", range(1, 15)),
    "wood": ("wood", [4, 6, 8, 19]),
    "starsCYG": ("starsCYG", [11, 20, 30, 34]),
    "bushfire": ("bushfire", [*range(7, 12), *range(32, 39)]),
    "telef": ("telef", range(15, 21)),
    "Animals2": ("Animals2", [6, 16, 26]),
    "kootenay": ("kootenay", [4]),
    "salinity": ("salinity", [5, 16]),
    "phosphor": ("phosphor", [17]),
    "education": ("education[, 3:6]", [50]),
    "steamUse": ("steamUse", [7, 19]),
    "radarImage": ("radarImage[, 3:5]", [1548, 1549, 1553, 1554, 1565, 1566, 1570, 1571]),
    "condroz": ("condroz", [306, 361, 362, 363, 372, 399]),
    "cushny": ("cushny", [10]),
    "exAM": ("exAM", [12]),
    "octane": ("octane[, -1]", [25, 26, 36, 37, 38, 39]),
    "pulpfiber": ("pulpfiber", [51, 52, 56, 59, 60, 61, 62]),
    "milk": ("milk", [1, 2, 41, 44, 70, 74]),
    "delivery": ("delivery", [9]),
    "aircraft": ("aircraft", [22]),
    "epilepsy": ("epilepsy[, c(2:7, 9)]", [49]),
    "foodstamp": ("foodstamp", [5]),
    "coleman": ("coleman", [3, 18]),
    "maryo": ("maryo", [9, 19]),
}
"""By table of robustbase or rrcov: an R expression for its measurements, and its known outliers from 1."""

HUBERT = """
    set.seed(1); ends <- cumsum(n * p)
    lapply(seq_along(n), function(i) {
        x <- matrix(cells[(ends[i] - n[i] * p[i] + 1):ends[i]], n[i])
        spread <- apply(x, 2, function(v) if (mad(v) > 0) mad(v) else sd(v))
        flags <- function(level)
            I(which(!PcaHubert(scale(x, FALSE, spread), k = k[i], crit.pca.distances = level)@flag) - 1)
        tryCatch(suppressWarnings(lapply(1 - 0.05 / (2 * n[i]), flags)), error = function(e) list())
    })
"""


def generate_cases(table_count: int) -> Iterator[Case]:
    """Yield `table_count` clean tables of each kind, and a quarter as many with each kind of error."""
    clean_seeds = range(FIRST_SEED, FIRST_SEED + table_count)
    planted_seeds = clean_seeds[::4]
    for kind in tables.KINDS:
        for seed in clean_seeds:
            yield f"Clean: {kind}", kind, tables.make_clean_table(kind, seed), []
    for kind in [*tables.PLANTED_KINDS, "heavy-tailed"]:
        for seed in planted_seeds:
            frame = tables.plant_errors(tables.make_clean_table(kind, seed), kind, [4])
            yield f"One error: {kind}", kind, frame, [4]
    for kind in ("normal", "skewed"):
        for seed in planted_seeds:
            frame = tables.make_clean_table(kind, seed)
            rows = list(range(len(frame) // 20))
            yield f"Errors in 5% of rows: {kind}", kind, tables.plant_errors(frame, kind, rows), rows
    countries = load_table("countries").values
    for column, factor in (("mil.spending", 100), ("pop2025", 10)):
        for row in range(0, len(countries), 7):
            mistyped = countries[column] * np.where(np.arange(len(countries)) == row, factor, 1)
            yield f"Countries: {column} × {factor}", "", countries.assign(**{column: mistyped}), [row]


def load_classic_tables() -> dict[str, pd.DataFrame]:
    loads = (
        f"{{data({name}); unname(data.matrix(data.frame({expression})))}}"
        for name, (expression, _) in CLASSIC_TABLES.items()
    )
    matrices = time_r(["robustbase", "rrcov"], f"list({', '.join(loads)})")(1).value
    return {
        name: pd.DataFrame(matrix, range(1, len(matrix) + 1), dtype=float)
        for name, matrix in zip(CLASSIC_TABLES, matrices, strict=True)
    }


def screen_raw(frame: pd.DataFrame) -> OutlierResult:
    """Screen `frame` as `log false` does."""
    return fit_robust(frame, choose_component_count(fit_pca(frame), len(frame))).flag_rows(frame)


def print_classic_tables() -> None:
    print("| Table | Known outliers | Missed | Other flags | Missed with `log false` |")
    print("| --- | --- | --- | ---: | --- |")
    for name, frame in load_classic_tables().items():
        known = CLASSIC_TABLES[name][1]
        flagged = find_outliers(frame)[1].flagged
        raw = screen_raw(frame).flagged
        excluded: list[pd.Index] = [frame.index[:0], flagged, raw]
        listed, missed, missed_raw = (
            ", ".join(str(row) for row in known if row not in rows) or "none" for rows in excluded
        )
        print(f"| `{name}` | {listed} | {missed} | {len(flagged.difference(known))} | {missed_raw} |")


def print_skew_tradeoff(table_count: int) -> None:
    """Print how often a clean lognormal table has a row as extreme as one that a transformation clears."""
    frames = load_classic_tables()
    # The last column is a total of others, which no lognormal table reproduces.
    frames["epilepsy"] = frames["epilepsy"].iloc[:, :-1]
    print(
        "| Table | Row | Raw excess | Clean tables that reach it | And that row stays furthest out | Ours |"
    )
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for name in ("delivery", "aircraft", "epilepsy"):
        frame = frames[name]
        (row,) = CLASSIC_TABLES[name][1]
        observed = screen_raw(frame).distances.at[row, "excess"]
        offsets = (frame == 0).any().to_numpy(float)
        logs = np.log(frame.drop(row).to_numpy() + offsets)
        rng = np.random.default_rng(FIRST_SEED)
        outcomes = []
        for draws in rng.multivariate_normal(logs.mean(axis=0), np.cov(logs.T), (table_count, len(frame))):
            simulated = pd.DataFrame(np.exp(draws) - offsets)
            raw = screen_raw(simulated).distances["excess"]
            ours = find_outliers(simulated)[1].distances["excess"]
            outcomes.append([raw.max() >= observed, raw[ours.idxmax()] >= observed, ours.max() > 1])
        print(
            f"| `{name}` | {row} | {observed:.1f} |", *(f"{rate:.0%} |" for rate in np.mean(outcomes, axis=0))
        )


def run_pca_hubert(frames: tuple[pd.DataFrame, ...]) -> list[list[int] | None]:
    """Return the positions that PcaHubert flags at our family-wise level, or None where it fails."""
    n, p = np.array([frame.shape for frame in frames]).T
    sizes = np.array([choose_component_count(fit_pca(frame), len(frame)) for frame in frames])
    cells = np.concatenate([frame.to_numpy().T.ravel() for frame in frames])
    results = time_r(["rrcov"], HUBERT, cells=cells, n=n, p=p, k=sizes)(1).value
    return [result[0] if result else None for result in results]


def format_rate(flagged: list[list[int] | None], planted: tuple[list[int], ...]) -> str:
    pairs = [(flags, errors) for flags, errors in zip(flagged, planted, strict=True) if flags is not None]
    rate = np.mean([np.isin(errors, flags).mean() if errors else len(flags) > 0 for flags, errors in pairs])
    return f"{rate:.1%} ({np.mean([len(set(flags) - set(errors)) for flags, errors in pairs]):.1f})"


def print_rates(table_count: int, *, with_peer: bool) -> None:
    print("| Tables | Ours |" + " `PcaHubert` |" * with_peer)
    print("| --- | ---: |" + " ---: |" * with_peer)
    for title, cases in groupby(generate_cases(table_count), key=lambda case: case[0]):
        _, kinds, frames, planted = zip(*cases, strict=True)
        ours: list[list[int] | None] = [
            list(frame.index.get_indexer(tables.find_flagged(frame, kinds[0]))) for frame in frames
        ]
        methods = [ours, run_pca_hubert(frames)] if with_peer else [ours]
        print(f"| {title} |", *(f"{format_rate(flagged, planted)} |" for flagged in methods), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["classic", "skew", "rates"], help="print one table only")
    parser.add_argument("--table-count", type=int, default=200, help="clean tables of each kind")
    parser.add_argument("--peer", action="store_true", help="add the rates of rrcov's PcaHubert")
    arguments = parser.parse_args()
    if arguments.part in (None, "classic"):
        print_classic_tables()
    if arguments.part in (None, "skew"):
        print_skew_tradeoff(arguments.table_count)
    if arguments.part in (None, "rates"):
        print_rates(arguments.table_count, with_peer=arguments.peer)


if __name__ == "__main__":
    main()
