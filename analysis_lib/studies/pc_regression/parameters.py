"""The parameters of notebook 03."""

from typing import Annotated, Literal

from pydantic import Field

from analysis_lib.runtime.parameter_types import Choice, Integer
from analysis_lib.runtime.parameters import (
    Categories,
    ColumnSelection,
    Data,
    FoldCount,
    NewRowsParameters,
    Preprocess,
    Resamples,
    Response,
    Scale,
    Window,
)


class Parameters(NewRowsParameters):
    """The parameters of `03_pc_regression.ipynb`. Its parameters cell repeats the defaults."""

    notebook_name = "03_pc_regression"

    data: Data = "countries"
    response: Response = None
    components: Annotated[Integer, Field(ge=0)] | None = Field(
        None, description="How many components to retain. By default, the one-standard-error rule decides."
    )
    folds: FoldCount | Choice[Literal["loo"]] | None = Field(
        None, description="How many cross-validation folds, by default up to 10; or loo for leave-one-out."
    )
    method: Choice[Literal["pcr", "ols", "ridge", "pls"]] = Field(
        "pcr", description="The model that the answer, diagnostics and predictions describe."
    )
    log: ColumnSelection = Field(
        None,
        description="Columns to log-transform, or true for the skewed ones. A built-in table"
        " has its own default.",
    )
    scale: Scale = True
    resamples: Resamples = 1000
    categories: Categories = None
    preprocess: Preprocess = None
    window: Window = 11
