"""The parameters of notebook 04."""

from pydantic import Field

from analysis_lib.runtime.parameter_types import Integer, PositiveInteger, Text
from analysis_lib.runtime.parameters import (
    Categories,
    Data,
    Folds,
    NewRowsParameters,
    Preprocess,
    Scale,
    Window,
)


class Parameters(NewRowsParameters):
    """The parameters of `04_pca_then_lda.ipynb`. Its parameters cell repeats the defaults."""

    notebook_name = "04_pca_then_lda"

    data: Data = "breast_cancer"
    response: Text | None = Field(None, description="The column of classes. A built-in table has its own.")
    components: PositiveInteger | None = Field(
        None, description="How many components to retain. By default, up to three."
    )
    repeats: Integer = Field(
        100, ge=5, le=10_000, description="How many random training sets of each size to draw."
    )
    folds: Folds = None
    scale: Scale = True
    categories: Categories = None
    preprocess: Preprocess = None
    window: Window = 11
