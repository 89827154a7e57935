"""The parameters of notebook 07."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from analysis_lib.runtime.parameter_types import Boolean, Choice, DataSource, Integer, ListOf, Number, Text
from analysis_lib.runtime.parameters import Categories, Folds, TableParameters

ClassifierName = Literal["random_forest", "conditional_forest", "naive_bayes", "logistic", "qda"]


class Parameters(TableParameters):
    """The parameters of `07_ecg_classification.ipynb`. Its parameters cell repeats the defaults."""

    notebook_name = "07_ecg_classification"

    data: DataSource = Field(
        "simulated",
        description="The word simulated or mitdb, a directory of WFDB records, or a table with classes.",
    )
    response: Text | None = Field(None, description="A table's column of classes.")
    cutoffs: ListOf[Annotated[Number, Field(gt=0, le=1)]] = Field(
        [0.9, 0.92, 0.95, 0.99, 1.0],
        description="The proportions of variance to retain; 1 retains every component.",
    )
    classifiers: ListOf[Choice[ClassifierName]] = Field(
        list(get_args(ClassifierName)), description="The classifiers to compare."
    )
    per_class: Annotated[Integer, Field(ge=3)] | None = Field(
        None,
        description="The maximum sample size per class. By default 150 simulated beats, or else 1,000.",
    )
    trees: Integer = Field(100, ge=1, le=10_000, description="The number of trees in each forest.")
    scale: Boolean | None = Field(
        None,
        description="Whether to standardise the variables. By default true, except for heartbeats.",
    )
    lead: Text = Field("MLII", description="The ECG lead to read from each record.")
    annotator: Text | None = Field(
        None,
        description="The suffix of the records' annotation files. By default atr, or the only one there is.",
    )
    beat_types: ListOf[Text] = Field(
        ["N", "L", "R", "V", "A"], description="The annotation symbols of the beats to use."
    )
    folds: Folds = None
    categories: Categories = None
