"""The parameters of notebook 00."""

from typing import Literal

from pydantic import Field

from analysis_lib.runtime.parameter_types import Choice, ListOf, NonNegativeInteger, PositiveInteger, Text
from analysis_lib.runtime.parameters import (
    ColumnSelection,
    Data,
    NewRowsParameters,
    Preprocess,
    Resamples,
    Scale,
    TopVariables,
    Window,
)


class Parameters(NewRowsParameters):
    """The parameters of `00_pca.ipynb`. Its parameters cell repeats the defaults."""

    notebook_name = "00_pca"

    data: Data = "penguins"
    components: PositiveInteger | None = Field(
        None, description="The number of components to retain. By default, chosen by parallel analysis."
    )
    colour: Text | None = Field(
        None,
        description="A column shown by colour. By default, a text column with few levels.",
    )
    marker: Text | None = Field(None, description="A column of groups, shown by marker shape.")
    palette: ListOf[Text] | None = Field(None, description="A seaborn palette's name, or a list of colours.")
    point_labels: NonNegativeInteger | Choice[Literal["all", "none"]] = Field(
        3, description="How many of the most extreme observations to name; or all, or none."
    )
    supplementary: ListOf[Text] | None = Field(
        None, description="Columns to project onto the components, without fitting them."
    )
    rotate: Choice[Literal["none", "varimax", "promax", "oblimin"]] = Field(
        "none", description="The rotation of the retained components: none, varimax, promax or oblimin."
    )
    pair: ListOf[PositiveInteger] = Field([1, 2], description="The two components to plot.")
    scale: Scale = True
    log: ColumnSelection = Field(False, description="Columns to log-transform, or true for the skewed ones.")
    resamples: Resamples = 500
    preprocess: Preprocess = None
    window: Window = 11
    top_variables: TopVariables = None
