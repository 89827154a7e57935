"""The parameters of notebook 02."""

from pydantic import Field

from analysis_lib.runtime.parameter_types import Number, PositiveInteger
from analysis_lib.runtime.parameters import (
    ColumnSelection,
    Data,
    NewRowsParameters,
    Preprocess,
    Scale,
    TopVariables,
    Window,
)


class Parameters(NewRowsParameters):
    """The parameters of `02_outliers.ipynb`. Its parameters cell repeats the defaults."""

    notebook_name = "02_outliers"

    data: Data = "countries"
    components: PositiveInteger | None = Field(
        None,
        description="The number of components to retain. By default, those of above-average variance,"
        " up to 5.",
    )
    alpha: Number = Field(
        0.05,
        ge=1e-12,
        lt=1,
        description="The family-wise error rate: the probability of any flag in data without outliers.",
    )
    log: ColumnSelection = Field(
        None,
        description="Variables to log, or true for the skewed ones. By default transformations are"
        " estimated; false (as for countries) uses raw values.",
    )
    scale: Scale = True
    preprocess: Preprocess = None
    window: Window = 11
    top_variables: TopVariables = None
