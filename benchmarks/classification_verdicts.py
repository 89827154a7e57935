"""Notebook 04's verdicts on real tables, beside plain scikit-learn cross-validation.

Run `python -m benchmarks.classification_verdicts`. It prints the agreement and each gross disagreement.
"""

import argparse
import warnings
from collections import Counter

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from analysis_lib.data import Table, load_table
from analysis_lib.errors import InputError
from analysis_lib.studies.pca_then_lda.analysis import compute_headline
from benchmarks.real_tables import iterate_tables

MAX_CLASS_COUNT = 6
MIN_CLASS_SIZE = 10
STRONG_SKILL = 0.5
"""Skill is balanced accuracy, rescaled so that the majority-class baseline has 0 and no errors give 1."""
GROSS_ACCURACY_GAP = 0.2


def select_response(frame: pd.DataFrame) -> str | None:
    """Return the first text column with 2 to 6 classes of 10 rows or more, if two columns are numeric."""
    if frame.select_dtypes("number").shape[1] < 2:
        return None
    for name, column in frame.select_dtypes(exclude="number").items():
        sizes = column.value_counts()
        if 2 <= len(sizes) <= MAX_CLASS_COUNT and sizes.min() >= MIN_CLASS_SIZE:
            return str(name)
    return None


def compare_verdicts(table: Table) -> dict[str, object]:
    """Return our headline and scikit-learn's LDA, whose folds take the rows as independent."""
    ours = compute_headline(table)
    classes = table.response
    folds = StratifiedKFold(min(10, classes.value_counts().min()), shuffle=True, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        predictions = cross_val_predict(LinearDiscriminantAnalysis(), table.values, classes, cv=folds)
    chance = 1 / classes.nunique()
    other = ours.alternative
    return {
        "rows": len(classes),
        "clusters": ours.dependence.n_clusters,
        "dependence": ", ".join(" ".join(source).strip() for source in ours.dependence.sources),
        "baseline": ours.accuracy["baseline"],
        "our_lda": ours.accuracy["lda"],
        "sklearn_lda": np.mean(predictions == classes),
        "our_skill": (ours.test.balanced_accuracy.max() - chance) / (1 - chance),
        "sklearn_skill": balanced_accuracy_score(classes, predictions, adjusted=True),
        "p_value": ours.test.p_value,
        "beats_baseline": ours.test.beats_baseline,
        "other_reading": None if other is None else other.test.beats_baseline,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, help="stop after comparing this many tables")
    max_table_count = parser.parse_args().tables
    rows = {}
    refusals: Counter[str] = Counter()
    for name, frame in iterate_tables(max_rows=2000, max_columns=60):
        if (response := select_response(frame)) is None:
            continue
        stage = "load_table"
        try:
            table = load_table(frame, response=response, needs="class")
            stage = "the analysis"
            rows[f"{name} ({response})"] = compare_verdicts(table)
        except InputError as error:
            refusals[stage] += 1
            print(f"Refused by {stage}: {name} ({response}): {error}")
        if len(rows) == max_table_count:
            break

    results = pd.DataFrame.from_dict(rows, orient="index")
    gap = (results["our_lda"] - results["sklearn_lda"]).abs()
    is_strong = results["sklearn_skill"] > STRONG_SKILL
    is_null = results["sklearn_skill"] <= 0
    is_claimed = results["beats_baseline"]
    print(f"\n{len(results)} tables compared; refusals: {dict(refusals)}")
    print(f"LDA's accuracies are within 0.05 in {(gap <= 0.05).sum()}; the median gap is {gap.median():.3f}")
    print(f"scikit-learn's skill is strong in {is_strong.sum()}; we claim {is_claimed[is_strong].sum()}")
    print(f"scikit-learn's skill is at most 0 in {is_null.sum()}; we claim {is_claimed[is_null].sum()}")
    disagreements = {
        "No claim despite strong skill": is_strong & ~is_claimed,
        "A claim despite no skill": is_null & is_claimed,
        f"Accuracies over {GROSS_ACCURACY_GAP} apart": gap > GROSS_ACCURACY_GAP,
    }
    for title, row_mask in disagreements.items():
        print(f"\n{title}: {row_mask.sum()}")
        if row_mask.any():
            print(results[row_mask].round(3).to_string())


if __name__ == "__main__":
    main()
