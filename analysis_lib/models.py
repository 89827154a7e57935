"""A fitted model with its reading rules: it scores new rows, and is saved as plain JSON."""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self, get_type_hints

import numpy as np
import pandas as pd

from analysis_lib.data.new_rows import TableSchema, load_new_rows
from analysis_lib.data.options import ReadOptions
from analysis_lib.data.readers import Source
from analysis_lib.errors import InputError
from analysis_lib.inputs import read_bytes
from analysis_lib.methods.discriminant import LDA, LinearDiscriminant
from analysis_lib.methods.error_scale import ErrorScale
from analysis_lib.methods.interpretation import RotatedPCA
from analysis_lib.methods.outliers import OutlierModel
from analysis_lib.methods.pca import PCAResult
from analysis_lib.methods.power_transform import ColumnPreprocessing
from analysis_lib.methods.prediction import Predictor
from analysis_lib.migrations import migrate_model

FORMAT = 2


@dataclass(frozen=True)
class OutlierPipeline:
    """An outlier model, and the preprocessing that it expects."""

    scales: ColumnPreprocessing
    model: OutlierModel


Fit = RotatedPCA | OutlierPipeline | Predictor | LDA
FIT_CLASSES: dict[str, type] = {
    "components": RotatedPCA,
    "outliers": OutlierPipeline,
    "regression": Predictor,
    "classes": LDA,
}

STORED_FIELDS: dict[type, dict[str, str]] = {
    TableSchema: {
        "reading": "reading",
        "columns": "columns",
        "response": "response",
        "response_label": "response_label",
        "label": "label",
        "levels": "levels",
        "logged": "logged",
        "percent": "percent",
        "steps": "steps",
        "window": "window",
        "step_inputs": "step_inputs",
        "discarded": "discarded",
    },
    ReadOptions: {
        "sheet": "sheet",
        "decimal": "decimal",
        "header": "header",
        "missing": "missing",
        "encoding": "encoding",
        "transpose": "transpose",
        "summaries": "summaries",
        "text": "text",
        "sheet_parameter": "sheet_parameter",
        "pivot": "pivot",
        "levels": "levels",
    },
    PCAResult: {"mean": "mean", "spread": "scale", "sdev": "sdev", "coefficients": "coefficients"},
    RotatedPCA: {
        "pca": "pca",
        "kept": "n_components",
        "turn": "rotation",
        "pair": "pair",
        "rotate": "method",
    },
    OutlierPipeline: {"scales": "scales", "model": "model"},
    ColumnPreprocessing: {"changed": "transforms", "set_aside": "set_aside", "checks": "checks"},
    OutlierModel: {
        "pca": "pca",
        "components": "n_components",
        "score_cutoff": "score_cutoff",
        "orthogonal_cutoff": "orthogonal_cutoff",
        "fitted_rows": "fitted_row_count",
        "cell_cutoff": "cell_cutoff",
        "stretches": "tail_factors",
        "column_limits": "column_limits",
        "inflation": "cutoff_inflation",
    },
    Predictor: {
        "method": "method",
        "mean": "mean",
        "spread": "column_scales",
        "level": "response_mean",
        "coefficients": "coefficients",
        "half_width": "half_width",
        "smearing": "smearing_factor",
        "vectors": "rotations",
        "x_loadings": "x_loadings",
        "variances": "variances",
        "limits": "distance_limits",
        "error_scale": "error_scale",
        "n_components": "n_components",
    },
    ErrorScale: {"weights": "weights", "knots": "knots", "factors": "factors", "predictor": "predictor"},
    LDA: {"rule": "discriminant", "variables": "variables", "classes": "classes"},
    LinearDiscriminant: {
        "mean": "mean",
        "weights": "weights",
        "offsets": "offsets",
        "shrinkage": "shrinkage",
    },
}
"""The schema of a model file: for each class, the key in the file and the attribute that it holds.

Attributes may be renamed freely. A change of keys needs a new `FORMAT`, and a step in `migrate_model`.
"""


def _serialize(value: Any) -> Any:
    """Convert a fit, or a part of one, to the types of JSON."""
    if fields := STORED_FIELDS.get(type(value)):
        return {key: _serialize(getattr(value, attribute)) for key, attribute in fields.items()}
    if isinstance(value, pd.DataFrame | pd.Series):
        columns = {"columns": value.columns.tolist()} if value.ndim == 2 else {}
        return {"index": value.index.tolist(), **columns, "data": value.to_numpy().tolist()}
    if isinstance(value, set | frozenset):
        return sorted(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _deserialize(target_type: Any, stored: Any) -> Any:
    """Invert `_serialize`. The classes come from annotations, never from the file."""
    if fields := STORED_FIELDS.get(target_type):
        types = get_type_hints(target_type)
        return target_type(**{name: _deserialize(types[name], stored[key]) for key, name in fields.items()})
    if target_type in (pd.DataFrame, pd.Series):
        return target_type(**stored)
    if target_type is np.ndarray:
        return np.array(stored)
    return pd.Index(stored) if target_type is pd.Index else stored


def _compute_checksum(content: dict[str, Any]) -> str:
    """Hash the content alone, so that a program may reformat the file, or write 1.0 as 1."""
    normalized = json.loads(json.dumps(content), parse_int=float)
    return hashlib.sha256(json.dumps(normalized, sort_keys=True).encode()).hexdigest()


def _truncate_pca(pca: PCAResult, n_components: int) -> PCAResult:
    return replace(
        pca, sdev=pca.sdev.iloc[:n_components], coefficients=pca.coefficients.iloc[:, :n_components]
    )


def _drop_unused_components(fit: Fit) -> Fit:
    if isinstance(fit, RotatedPCA):
        return replace(fit, pca=_truncate_pca(fit.pca, len(fit.rotation)))
    if isinstance(fit, OutlierPipeline) and not fit.model.cell_cutoff:
        pca = _truncate_pca(fit.model.pca, fit.model.n_components)
        return replace(fit, model=replace(fit.model, pca=pca))
    return fit


def _tabulate_predictions(predictor: Predictor, rows: pd.DataFrame, schema: TableSchema) -> pd.DataFrame:
    """Predict `rows`, and back-transform a response that was fitted on a log scale."""
    predictions = predictor.predict(rows)
    columns = {f"predicted {schema.response_label}": predictions["predicted"]}
    intervals = predictions[["lower", "upper"]]
    if schema.response in schema.logged:
        median = 10 ** predictions["predicted"]
        intervals = 10**intervals
        columns[f"predicted {schema.response}"] = median
        columns[f"mean {schema.response}"] = median * predictor.smearing_factor
    diagnostics = predictions[["outside", "t_squared", "q_residual"]]
    return pd.concat([pd.DataFrame(columns), intervals, diagnostics], axis=1)


@dataclass(frozen=True)
class Model:
    """What study 00, 02, 03 or 04 has fitted. It holds no training row.

    Attributes
    ----------
    schema : TableSchema
        How the training table was read.
    fit : RotatedPCA, OutlierPipeline, Predictor or LDA
    caveat : str
        Set if the training data were synthetic, or a stand-in.
    """

    schema: TableSchema
    fit: Fit
    caveat: str = ""

    def __repr__(self) -> str:
        return f"Model({type(self.fit).__name__} on {len(self.schema.variables):,} variables)"

    def score_rows(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return the results for rows that `load_new_rows` has read."""
        fit = self.fit
        if isinstance(fit, RotatedPCA):
            results = fit.compute_scores(rows)
        elif isinstance(fit, OutlierPipeline):
            results = fit.model.distances(fit.scales.apply(rows))
        elif isinstance(fit, Predictor):
            results = _tabulate_predictions(fit, rows, self.schema)
        else:
            probabilities = fit.predict_proba(rows)
            predicted = probabilities.idxmax(axis=1).rename(f"predicted {self.schema.response}")
            results = pd.concat([predicted, probabilities.add_prefix("probability ")], axis=1)
        return results.rename_axis("row")

    def apply(
        self, data: Source, *, sheet: str | None = None, decimal: Literal["point", "comma"] | None = None
    ) -> pd.DataFrame:
        """Read new rows as the training table was read, and score them.

        Parameters
        ----------
        data : path or DataFrame
            Rows with the training table's columns, in any order.
        sheet : str, optional
            The sheet of a workbook.
        decimal : {"point", "comma"}, optional
            The decimal mark, if the file leaves it unclear.

        Returns
        -------
        DataFrame
            The table that `casebook apply` writes: one row for each row of `data`.
        """
        rows = load_new_rows(data, self.schema, decimal=decimal, sheet=sheet)
        return rows.restore_incomplete(self.score_rows(rows.values))

    def to_json(self) -> str:
        """Return the text of a model file."""
        content = {
            "format": FORMAT,
            "model": next(name for name, cls in FIT_CLASSES.items() if isinstance(self.fit, cls)),
            "caveat": self.caveat,
            "layout": _serialize(self.schema),
            "fit": _serialize(_drop_unused_components(self.fit)),
        }
        return json.dumps(content | {"sha256": _compute_checksum(content)}, allow_nan=False) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes, file_name: str = "The file") -> Self:
        """Parse the text of a model file, in any released format. Errors name `file_name`."""
        try:
            content = json.loads(text)
            if "results" in content:
                raise InputError(f"{file_name} holds a run's results. Its model is in NAME.model.json.")
            if content["format"] > FORMAT:
                raise InputError(
                    f"{file_name} is in model format {content['format']}, and this version reads up to"
                    f" {FORMAT}. Upgrade PCA Casebook."
                )
            if content.pop("sha256") == _compute_checksum(content):
                content = migrate_model(content)
                fit = _deserialize(FIT_CLASSES[content["model"]], content["fit"])
                return cls(_deserialize(TableSchema, content["layout"]), fit, content["caveat"])
        except InputError:
            raise
        except ValueError, LookupError, TypeError, RecursionError:
            pass
        raise InputError(
            f"{file_name} is not a saved model, or is damaged or edited. Run its notebook again."
        )


def load_model(path: str | Path) -> Model:
    """Open a saved model.

    Parameters
    ----------
    path : str or Path
        A run's `NAME.model.json`, from this or an earlier release.

    Returns
    -------
    Model
    """
    return Model.from_json(read_bytes(Path(path).expanduser()), str(path))
