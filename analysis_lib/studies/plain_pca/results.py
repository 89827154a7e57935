"""The entries of study 00's result record that only some runs have values for."""

from typing import Any

from analysis_lib.methods.adequacy import SamplingAdequacy
from analysis_lib.methods.group_differences import GroupTest
from analysis_lib.methods.interpretation import RotatedPCA
from analysis_lib.methods.supplementary import SupplementaryVariables


def collect_further_results(
    solution: RotatedPCA,
    adequacy: SamplingAdequacy | None,
    projection: SupplementaryVariables,
    group_test: GroupTest | None,
) -> dict[str, Any]:
    """Return the results by key. One that does not apply to the run is None."""
    correlations = projection.correlations.iloc[:, : solution.n_components]
    return {
        "kmo": adequacy and adequacy.kmo,
        "bartlett": adequacy
        and {"statistic": adequacy.statistic, "df": adequacy.df, "p_value": adequacy.p_value},
        "communalities": solution.communalities,
        "component_correlations": solution.component_correlations.to_numpy() if solution.is_oblique else None,
        "supplementary": dict(zip(correlations.index, correlations.to_numpy(), strict=True)),
        "group_test": group_test
        and {
            "statistic": group_test.statistic,
            "r_squared": group_test.r_squared,
            "p_value": group_test.p_value,
            "best_component": group_test.best_component,
            "search_p_value": group_test.search_p_value,
        },
    }
