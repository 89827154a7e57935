"""Migrations of stored files, from each released format to the current one."""

import csv
from pathlib import Path
from typing import Any


def migrate_model(content: dict[str, Any]) -> dict[str, Any]:
    """Return the content of a model file in format 2. Its keys are listed in `models.STORED_FIELDS`."""
    if content["format"] == 2:
        return content
    fit = content["fit"]
    if content["model"] == "outliers":
        # Format 1 also counted the replicates that the fit skipped, which take no part in scoring.
        model = {key: value for key, value in fit["model"].items() if key != "replicates"}
        fit = {
            "scales": fit["scales"] | {"checks": {}},
            "model": model | {"column_limits": {}, "inflation": 1.0},
        }
    elif content["model"] == "components":
        fit = fit | {"rotate": "varimax" if "RC1" in fit["turn"]["columns"] else "none"}
    elif content["model"] == "regression":
        constant_width = {"weights": [], "knots": [], "factors": [], "predictor": ""}
        fit = fit | {"error_scale": constant_width, "n_components": None, "x_loadings": fit["vectors"]}
    layout = content["layout"] | {"steps": [], "window": 0, "step_inputs": [], "discarded": []}
    layout["reading"] = layout["reading"] | {"pivot": [], "levels": []}
    return content | {"format": 2, "layout": layout, "fit": fit}


def _is_release_0_1_record(record: dict[str, Any]) -> bool:
    # Releases 0.1 and 0.2 both wrote format 1, but only the later wrote a title.
    return "title" not in record


def migrate_record(record: dict[str, Any]) -> dict[str, Any]:
    """Return a stored record with the parameters that repeat its run under the current defaults."""
    if not _is_release_0_1_record(record):
        return record
    parameters = dict(record["parameters"])
    if parameters.get("data") == "countries" and "response" in parameters and not parameters.get("columns"):
        first_column = "pop2025" if parameters["response"] is None else "mil.spending"
        parameters["columns"] = [f"{first_column}:xports"]
    if "data" in parameters:
        parameters = {"dependence": "ignore", "gaps": "drop"} | parameters
    # The recorded command lacks those parameters, so it no longer repeats the run.
    return record | {"parameters": parameters, "command": None}


def convert_rerun_results(
    record: dict[str, Any], results: dict[str, Any], output_prefix: Path
) -> dict[str, Any]:
    """Return a rerun's `results` in the form that the release which wrote `record` used.

    Release 0.1 listed every flagged row by its label. Later releases write `#37` for a row that the page does
    not name, and keep its label in the rerun's `output_prefix.distances.csv`.
    """
    distances_path = Path(f"{output_prefix}.distances.csv")
    if not (_is_release_0_1_record(record) and distances_path.exists()):
        return results
    with distances_path.open(encoding="utf-8-sig", newline="") as file:
        labels = [row[0] for row in csv.reader(file)]
    label_by_reference = {f"#{position}": label for position, label in enumerate(labels)}
    label_by_reference |= {label: label for label in labels}
    return results | {
        key: [label_by_reference.get(row, row) for row in results[key]]
        for key in ("flagged", "flagged_classical")
    }
