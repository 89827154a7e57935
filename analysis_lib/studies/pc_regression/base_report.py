"""The base class of study 03's reports."""

import pandas as pd

from analysis_lib.methods.regression import ErrorCurve
from analysis_lib.presentation.text import (
    format_number,
    zero_rounding_noise,
)
from analysis_lib.studies.common.report import BaseReport


class RegressionReport(BaseReport):
    """The labels and formats that the parts of the report share."""

    @property
    def response_label(self) -> str:
        """The name of the response, with its unit."""
        return self.table.format_axis_label(self.y.name)

    def _describe_multiplicative_error(self, rmse: float) -> str:
        """Express a log10 `rmse` as a factor. Empty if the response is not on a log scale."""
        is_log_error = self.y.name in self.table.logged and rmse < 9
        return f" (a factor of {format_number(10**rmse, 2)} on the original scale)" if is_log_error else ""

    @staticmethod
    def _get_rounded_rmsep(curve: ErrorCurve) -> pd.Series:
        """Get the RMSE of each candidate, with rounding noise set to zero."""
        return zero_rounding_noise(curve.rmsep, curve.rmsep.iloc[0])

    def _format_error(self, error: float) -> str:
        """Format an error in the units of the response, with rounding noise set to zero."""
        return format_number(zero_rounding_noise(error, self.y.std()))
