"""The parameters of notebook 01."""

from pydantic import Field

from analysis_lib.runtime.parameter_types import Number
from analysis_lib.runtime.parameters import Data, Resamples, Scale, TableParameters


class Parameters(TableParameters):
    """The parameters of `01_variable_selection.ipynb`. Its parameters cell repeats the defaults."""

    notebook_name = "01_variable_selection"

    data: Data = "mtcars"
    threshold: Number = Field(
        0.7,
        gt=0,
        description=(
            "Retain a component if its standard deviation is over this many times a typical variable's."
        ),
    )
    scale: Scale = True
    resamples: Resamples = 1000
