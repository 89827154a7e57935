"""The figures that study 05's source paper prints, and their comparison with ours."""

import pandas as pd

from analysis_lib.methods.biplot import Biplot
from analysis_lib.methods.biplot_errors import BiplotErrors
from analysis_lib.presentation import Ledger
from analysis_lib.studies.biplot_vs_ols.analysis import compute_paper_errors

PUBLISHED_ROW_LABELS = ["17", "30", "51"]
"""The rows of the paper's Table 1."""


def load_published_rows() -> pd.DataFrame:
    """Load the paper's Table 1.

    Returns
    -------
    DataFrame
        Three rows, as the authors read them from their biplot.
    """
    ledger = Ledger("biplot")
    columns = ["height", "skin", "amc", "muac", "weight"]
    values = [
        [ledger.get_published_value(f"sample {row} {column}") for column in columns]
        for row in PUBLISHED_ROW_LABELS
    ]
    return pd.DataFrame(values, index=PUBLISHED_ROW_LABELS, columns=columns)


def load_published_mse(method: str) -> float:
    """Load the MSE in the paper's Table 2 for `method`, which is "OLS" or "biplot"."""
    return Ledger("biplot").get_published_value(f"{method} MSE")


def compute_hidden_response_mse(adequacy: float) -> float:
    """Convert the published biplot MSE to its value with the response hidden, from its `adequacy`."""
    return load_published_mse("biplot") / (1 - adequacy) ** 2


def build_ledger(biplot: Biplot, values: pd.DataFrame, in_sample_errors: BiplotErrors) -> Ledger:
    """Compare each published figure with the one computed from `values`."""
    ledger = Ledger("biplot", "fitted")
    predictions = biplot.predict(values.loc[PUBLISHED_ROW_LABELS])
    ledger.add_claim("quality %", 100 * biplot.quality)
    for variable in values:
        ledger.add_claim(f"adequacy {variable}", biplot.adequacy[variable])
        ledger.add_claim(f"predictivity {variable}", biplot.predictivity[variable])
        for row, value in predictions[variable].items():
            ledger.add_claim(f"sample {row} {variable}", value)
    errors = compute_paper_errors(in_sample_errors).set_axis(["OLS", "biplot"])
    for (method, statistic), value in errors.stack().items():
        ledger.add_claim(f"{method} {statistic}", value)
    return ledger
