"""Study 00's counts on real tables, beside Bartlett's test of sphericity.

    python -m benchmarks.component_verdicts

A gross disagreement is a table in which neither count finds a component though two variables correlate
beyond 0.7, or one in which both do though Bartlett's p-value is above 0.5.
"""

from itertools import islice

import numpy as np
import pandas as pd
from scipy import stats

from analysis_lib.data import load_table
from analysis_lib.errors import InputError
from analysis_lib.methods.dependence import find_dependence
from analysis_lib.methods.parallel import parallel_analysis
from analysis_lib.methods.sequential import run_sequential_test
from benchmarks.real_tables import iterate_tables


def evaluate_table(frame: pd.DataFrame) -> dict[str, object] | None:
    """Return both counts and the reference statistics, or None if `frame` has under three variables."""
    try:
        table = load_table(frame)
    except InputError:
        return None
    values = table.values
    row_count, column_count = values.shape
    if not 3 <= column_count < row_count:
        return None
    dependence = find_dependence(values, design=table.design)
    parallel = parallel_analysis(values, dependence=dependence)
    correlations = values.corr().to_numpy()
    statistic = -(row_count - 1 - (2 * column_count + 5) / 6) * np.linalg.slogdet(correlations)[1]
    return {
        "rows": row_count,
        "variables": column_count,
        "parallel": parallel.count,
        "sequential": run_sequential_test(values, n_permutations=199, dependence=dependence).count,
        "alternative": parallel.alternative_count,
        "max_correlation": np.abs(np.tril(correlations, -1)).max(),
        "bartlett_p": stats.chi2.sf(statistic, column_count * (column_count - 1) / 2),
        "dependence": " ".join(f"{kind}:{column}" for kind, column in dependence.sources),
    }


def main() -> None:
    evaluated = {name: evaluate_table(frame) for name, frame in islice(iterate_tables(), 0, None, 2)}
    results = pd.DataFrame.from_dict({name: row for name, row in evaluated.items() if row}, orient="index")
    counts = results[["parallel", "sequential"]]
    print(f"{len(results)} tables; dependence found in {(results['dependence'] != '').sum()}")
    print(pd.crosstab((counts > 0).any(axis=1).rename("a component"), results["bartlett_p"] < 0.05))
    denied = (counts == 0).all(axis=1) & (results["max_correlation"] > 0.7)
    invented = (counts > 0).all(axis=1) & (results["bartlett_p"] > 0.5)
    print(results[denied | invented].round(2).to_string())


if __name__ == "__main__":
    main()
