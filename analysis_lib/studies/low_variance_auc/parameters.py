"""The parameters of notebook 06."""

from typing import Annotated

from pydantic import Field

from analysis_lib.runtime.parameter_types import DataSource, Integer, ListOf, Matrix, Number, PositiveInteger
from analysis_lib.runtime.parameters import BaseParameters


class Parameters(BaseParameters):
    """The parameters of `06_low_variance_auc.ipynb`. Its parameters cell repeats the defaults."""

    notebook_name = "06_low_variance_auc"

    covariance: Matrix | DataSource = Field(
        [[237, 134, 90, 104], [134, 86, 68, 71], [90, 68, 118, 39], [104, 71, 39, 98]],
        union_mode="left_to_right",
        description="A covariance matrix, typed out or in a file.",
    )
    signal_component: PositiveInteger | None = Field(
        None, description="The component that determines the class. By default the third, or the last of two."
    )
    kept_components: PositiveInteger | None = Field(
        None, description="The number of leading components to retain. By default two, or one of two."
    )
    effect_sizes: ListOf[Annotated[Number, Field(ge=-1e6, le=1e6)]] | None = Field(
        None, description="Log odds ratios per unit of the signal component. By default, the paper's five."
    )
    intercept: Number = Field(
        0.5,
        ge=-30,
        le=30,
        description="The log odds of being a case when the signal component's score is zero.",
    )
    subjects: Integer = Field(500, ge=4, le=1_000_000, description="The sample size of each data set.")
    repetitions: Integer = Field(
        10_000, ge=2, le=1_000_000_000, description="The number of simulated data sets for each effect size."
    )
    cutoff: Number = Field(
        0.9, gt=0, le=1, description="The cumulative proportion of variance to retain, for the power table."
    )
    alpha: Number = Field(0.05, gt=0, lt=1, description="The significance level of the power analysis.")
