"""The base models on which each study declares its parameters. Importing this module loads no NumPy."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import PureWindowsPath
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from analysis_lib.errors import InputError, ParameterValueError, format_suggestion
from analysis_lib.runtime.frame_transfer import FRAME_PLACEHOLDER
from analysis_lib.runtime.parameter_types import (
    Boolean,
    Choice,
    DataSource,
    Integer,
    ListOf,
    Text,
    is_data_frame,
)

_MISSPELLING_SIMILARITY = 0.8
_TYPE_DESCRIPTIONS = {
    "integer": "an integer",
    "number": "a number",
    "boolean": "true or false",
    "string": "text",
    "path": "a name or path",
    "matrix": "a matrix such as 2,1;1,2",
}
# Pydantic keeps its own keyword for a bound that is declared after a validator.
_BOUND_DESCRIPTIONS = {
    "minimum": "at least",
    "ge": "at least",
    "exclusiveMinimum": "above",
    "gt": "above",
    "maximum": "at most",
    "le": "at most",
    "exclusiveMaximum": "below",
    "lt": "below",
}


def resembles_parameter(name: str, parameter_names: Collection[str]) -> bool:
    """Return whether `name` is close enough to a parameter's to be taken for its misspelling."""
    if name.startswith("_"):
        return False
    return bool(get_close_matches(name, parameter_names, n=1, cutoff=_MISSPELLING_SIMILARITY))


@cache
def _get_json_schema(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema()


def _list_alternatives(schema: Mapping[str, Any], definitions: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Flatten a JSON schema's unions and references into one schema for each allowed type."""
    if "$ref" in schema:
        return _list_alternatives(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        return [*_list_alternatives(member, definitions) for member in schema["anyOf"]]
    return [schema]


def _get_type_name(schema: Mapping[str, Any]) -> str:
    return schema.get("format") or schema.get("type", "")


def _describe_schema(schema: Mapping[str, Any], definitions: Mapping[str, Any]) -> str:
    """Describe the values that a JSON schema allows, apart from null."""
    descriptions = []
    for alternative in _list_alternatives(schema, definitions):
        type_name = _get_type_name(alternative)
        if "enum" in alternative or "const" in alternative:
            descriptions.append(" or ".join(map(str, alternative.get("enum") or [alternative["const"]])))
        elif type_name == "array":
            item_description = _describe_schema(alternative.get("items", {}), definitions)
            descriptions.append(f"a list such as a,b,c (each {item_description})")
        elif type_name != "null":
            description = _TYPE_DESCRIPTIONS.get(type_name, "any value")
            bounds = [
                f"{words} {alternative[keyword]:.15g}"
                for keyword, words in _BOUND_DESCRIPTIONS.items()
                if keyword in alternative
            ]
            descriptions.append(f"{description}, {' and '.join(bounds)}" if bounds else description)
    return ", or ".join(descriptions)


class BaseParameters(BaseModel):
    """The parameters of a notebook: for each, a type, a range, a default and a help text.

    A notebook of your own can add parameters. Assign each in the parameters cell, and subclass the model::

        class MyParameters(Parameters):
            depth: int = Field(3, ge=1, description="How many levels to draw.")

        study = Study(MyParameters, globals())
    """

    model_config = ConfigDict(frozen=True, extra="forbid", validate_default=True, defer_build=True)

    notebook_name: ClassVar[str] = "notebook"
    """The notebook's file name without its suffix, which starts the names of the output files."""

    seed: Integer = Field(0, ge=0, le=2**32 - 1, description="The seed of the random number generator.")
    title: Text | None = Field(None, description="The report's title.")
    lesson: Boolean | None = Field(
        None, description="Whether to include the lesson. By default, only for built-in data."
    )

    @field_validator("*", mode="before")
    @classmethod
    def _parse_none(cls, value: Any, info: ValidationInfo) -> Any:
        is_none_spelling = isinstance(value, str) and value in ("", "None")
        if is_none_spelling and "null" in cls.get_type_names(str(info.field_name)):
            return None
        return value

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """Convert and validate `values`. A parameter that is absent takes its default.

        Raises
        ------
        InputError
            If a name is unknown, or a value has the wrong type or is out of range.
        """
        for name in values:
            cls.check_name(name)
        try:
            return cls.model_validate(dict(values))
        except ValidationError as error:
            detail = error.errors()[0]
            if not detail["loc"]:
                raise InputError(f"The parameters are invalid: {detail['msg']}.") from None
            name = str(detail["loc"][0])
            value = "a DataFrame" if is_data_frame(values.get(name)) else repr(values.get(name))
            raise ParameterValueError(
                f"{name} cannot be {value}. It must be {cls.describe_allowed_values(name)}."
            ) from None

    @classmethod
    def check_name(cls, name: str) -> None:
        """Raise InputError, with a suggestion, unless `name` is a parameter."""
        if name not in cls.model_fields:
            raise InputError(f"There is no parameter '{name}'. {format_suggestion(name, cls.model_fields)}")

    @classmethod
    def get_type_names(cls, name: str) -> list[str]:
        """Return the JSON types that a parameter allows, in order. `path` and `matrix` count as types."""
        schema = _get_json_schema(cls)
        alternatives = _list_alternatives(schema["properties"][name], schema.get("$defs", {}))
        return [_get_type_name(alternative) for alternative in alternatives]

    @classmethod
    def describe_allowed_values(cls, name: str) -> str:
        """Return a parameter's type and range in words."""
        schema = _get_json_schema(cls)
        return _describe_schema(schema["properties"][name], schema.get("$defs", {}))

    @classmethod
    def redact_value(cls, name: str, value: Any) -> Any:
        """Return a value fit to share: a path without its directories, a DataFrame as a word."""
        if is_data_frame(value):
            return FRAME_PLACEHOLDER
        if isinstance(value, str) and "path" in cls.get_type_names(name):
            return PureWindowsPath(value).name or "."
        return value


Data = Annotated[DataSource, Field(description="A built-in table, or the path of your own.")]
Scale = Annotated[Boolean, Field(description="Whether to standardise the variables first.")]
Resamples = Annotated[Integer, Field(ge=20, le=100_000, description="The number of bootstrap replicates.")]
Response = Annotated[
    Text | None, Field(description="The response column. Each built-in table has a default.")
]
FoldCount = Annotated[Integer, Field(ge=2)]
Folds = Annotated[
    FoldCount | None,
    Field(description="The number of cross-validation folds. By default 10, or fewer for a small table."),
]
ColumnSelection = Annotated[Boolean | ListOf[Text] | None, Field(union_mode="left_to_right")]
"""True for an automatic choice of columns, false for none, or their names."""
Categories = Annotated[
    ColumnSelection,
    Field(description="Categorical columns to code as indicators, or true for all with few levels."),
]
Preprocess = Annotated[
    ListOf[Choice[Literal["snv", "derivative1", "derivative2", "log1p", "logcpm", "clr", "hellinger"]]]
    | None,
    Field(description="Steps for each row: snv, derivative1, derivative2, log1p, logcpm, clr, hellinger."),
]
Window = Annotated[Integer, Field(ge=3, description="The odd number of points in a derivative's window.")]
TopVariables = Annotated[
    Annotated[Integer, Field(ge=2)] | None,
    Field(description="How many variables of highest variance to keep. By default, all."),
]


class TableParameters(BaseParameters):
    """The parameters of every notebook that reads a table."""

    data: Data = "penguins"
    columns: ListOf[Text] | None = Field(
        None,
        description="The columns to analyse, such as a,b or the range a:f. By default, every measurement.",
    )
    include: ListOf[Text] | None = Field(
        None, description="Columns to analyse though they look like identifiers or codes."
    )
    exclude: ListOf[Text] | None = Field(None, description="Columns to exclude.")
    drop_rows: ListOf[Text] | None = Field(
        None, description="Observations to exclude, by label, or as row:7 for the file's seventh row."
    )
    where: Text | None = Field(None, description='A row filter, such as "age > 20 and age < 30".')
    label: Text | None = Field(None, description="The column of row labels.")
    sheet: Text | None = Field(None, description="The sheet of a workbook.")
    decimal: Choice[Literal["point", "comma"]] | None = Field(
        None, description="The decimal mark, if it is ambiguous in the file."
    )
    header: ListOf[Annotated[Integer, Field(ge=0, le=100_000)]] | None = Field(
        None, description="The row numbers of the header, from 1; 0 for no header."
    )
    missing: ListOf[Text] | None = Field(
        None,
        description="Further missing-value codes, such as -999,NR; none if suspected codes are valid."
        " For one column only, write q1=9.",
    )
    encoding: Text | None = Field(None, description="A text file's encoding, such as cp1251.")
    transpose: Boolean = Field(False, description="Whether the observations are the file's columns.")
    metadata: DataSource | None = Field(
        None, description="A second file, such as a sample sheet, to join on the row labels."
    )
    pivot: ListOf[Text] | None = Field(None, description="For a long table, its columns ROW,VARIABLE,VALUE.")
    levels: ListOf[Text] | None = Field(
        None, description="Worded answers in order, such as never,sometimes,often, to score 1, 2, 3."
    )
    summaries: Choice[Literal["drop", "keep"]] = Field(
        "drop", description="How to treat rows that are totals or means of other rows."
    )
    gaps: Choice[Literal["drop", "fill"]] | None = Field(
        None,
        description="For missing values: drop the rows (default, if most remain), or fill by imputation.",
    )
    group: Text | None = Field(
        None, description="The column that identifies clusters of dependent rows, such as a patient ID."
    )
    order: Text | None = Field(
        None, description="The column that gives the time order. Folds are then consecutive blocks."
    )
    dependence: Choice[Literal["find", "ignore"]] = Field(
        "find", description="Whether to detect repeated measurements and serial correlation."
    )


class NewRowsParameters(TableParameters):
    """The parameters of every notebook that also scores new rows."""

    new_rows: DataSource | None = Field(
        None, description="A file of new observations, with the same columns."
    )
    new_sheet: Text | None = Field(None, description="The sheet that holds the new rows.")


READ_OPTION_NAMES = frozenset(
    TableParameters.model_fields.keys() - {*BaseParameters.model_fields, "data"}
    | {"response", "categories", "log", "preprocess", "window", "top_variables"}
)
"""The parameters that are passed on to `load_table`, in the notebooks that have them."""
