"""The headlines of studies 03 and 05 on real tables, beside plain scikit-learn cross-validation.

Run `python -m benchmarks.regression_verdicts`. Tables are taken in the order of their names' SHA-256, and
each one's response is its last numeric column with at least ten distinct values.
"""

import argparse
import hashlib
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from analysis_lib.data import Table, load_table
from analysis_lib.errors import InputError
from analysis_lib.studies.biplot_vs_ols import analysis as biplot_vs_ols
from analysis_lib.studies.pc_regression import analysis as pc_regression
from benchmarks.real_tables import iterate_tables

STUDIES = {"03": pc_regression.compute_headline, "05": biplot_vs_ols.compute_headline}
MAX_ROWS = 600
MAX_COLUMNS = 30
MIN_DISTINCT_VALUES = 10
STRONG_R_SQUARED = 0.5
NEGATIVE_R_SQUARED = -0.1


def iterate_regression_tables() -> Iterator[tuple[str, Table]]:
    """Yield each table that `load_table` accepts with a response and at least two predictors."""
    frames = dict(iterate_tables(max_rows=MAX_ROWS, max_columns=MAX_COLUMNS))
    for name in sorted(frames, key=lambda name: hashlib.sha256(name.encode()).digest()):
        try:
            distinct_counts = load_table(frames[name]).values.nunique()
            responses = distinct_counts.index[distinct_counts >= MIN_DISTINCT_VALUES]
            if responses.empty:
                continue
            table = load_table(frames[name], response=responses[-1], needs="number")
        except InputError:
            continue
        if table.values.shape[1] >= 2:
            yield name, table


def compute_reference_r_squared(table: Table) -> float:
    """The R² of ridge regression's predictions in ten shuffled folds, which treat rows as independent."""
    pipeline = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-4, 4, 9)))
    folds = KFold(min(10, len(table.values)), shuffle=True, random_state=0)
    predictions = cross_val_predict(pipeline, table.values.to_numpy(), table.response.to_numpy(), cv=folds)
    return float(r2_score(table.response, predictions))


def evaluate_table(name: str, table: Table) -> Iterator[dict[str, object]]:
    """Yield one record for each study. A study that rejects the table has the outcome "refused"."""
    r_squared = compute_reference_r_squared(table)
    for study, compute_headline in STUDIES.items():
        record = {"table": name, "study": study, "shape": table.values.shape, "r_squared": r_squared}
        try:
            headline = compute_headline(table)
        except InputError as error:
            yield record | {"outcome": "refused", "text": str(error)}
            continue
        alternative = headline.evaluation.alternative
        outcome = "positive" if headline.beats_baseline else "negative"
        if alternative is not None and alternative.beats_baseline != headline.beats_baseline:
            outcome += ", with both readings"
        sources = ", ".join(
            " ".join(source).strip() for source in headline.evaluation.errors.dependence.sources
        )
        yield record | {"outcome": outcome, "dependence": sources or "none", "text": headline.text}


def main() -> None:
    """Print the agreement, and then each gross disagreement."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=320, help="the number of tables")
    tables = islice(iterate_regression_tables(), parser.parse_args().tables)
    records = pd.DataFrame([record for name, table in tables for record in evaluate_table(name, table)])
    bands = pd.cut(records["r_squared"], [-np.inf, NEGATIVE_R_SQUARED, 0, 0.1, STRONG_R_SQUARED, np.inf])
    print(f"{records['table'].nunique()} tables. Headlines by scikit-learn's cross-validated R²:\n")
    print(pd.crosstab([records["study"], records["outcome"]], bands).to_string())
    is_positive = records["outcome"].str.startswith("positive")
    agreement = (is_positive == (records["r_squared"] > 0)).groupby(records["study"]).mean()
    print("\nAgreement with the sign of R²:", *(f"{study} {rate:.1%}" for study, rate in agreement.items()))
    is_gross = np.where(
        is_positive, records["r_squared"] < NEGATIVE_R_SQUARED, records["r_squared"] > STRONG_R_SQUARED
    )
    print(f"\nGross disagreements, in {records['table'][is_gross].nunique()} tables:")
    for record in records[is_gross].itertuples():
        print(
            f"\n{record.table} {record.shape}, study {record.study}: {record.outcome};"
            f" R² = {record.r_squared:.2f}; dependence: {record.dependence}\n  {record.text}"
        )


if __name__ == "__main__":
    main()
