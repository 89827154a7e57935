"""The parameters of notebook 05."""

from pydantic import Field

from analysis_lib.runtime.parameter_types import Boolean, ListOf, PositiveInteger, Text
from analysis_lib.runtime.parameters import Data, NewRowsParameters, Response


class Parameters(NewRowsParameters):
    """The parameters of `05_biplot_vs_ols.ipynb`. Its parameters cell repeats the defaults."""

    notebook_name = "05_biplot_vs_ols"

    data: Data = "fmc"
    response: Response = None
    pair: ListOf[PositiveInteger] = Field(
        [1, 2], description="The two components to plot. The comparison with OLS always uses the first two."
    )
    samples: ListOf[Text] | None = Field(
        None, description="The observations to use as examples, by label. By default, three."
    )
    scale: Boolean = Field(
        False, description="Whether to standardise the variables first. The paper does not."
    )
