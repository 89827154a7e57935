"""A run as the command that a user would type."""

import json
import os
import re
import shlex
from collections.abc import Mapping
from typing import Any

from analysis_lib.runner.catalogue import Edition, find_edition


def quote_shell_argument(argument: str) -> str:
    """Quote a command's argument. Where they are safe, double quotes suit every shell, cmd.exe included."""
    if re.fullmatch(r"[\w./:+-]+", argument):
        return argument
    if not re.search(r'["$`%!\\]', argument):
        return f'"{argument}"'
    if os.name == "nt":
        return '"' + argument.replace('"', '""') + '"'
    return shlex.quote(argument)


def format_cli_value(value: Any) -> str:
    """Return a parameter's value as `-p` takes it."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, list):
        return str(value)
    if len(value) > 1 and isinstance(value[0], list):
        return ";".join(map(format_cli_value, value))
    if any("," in str(item) for item in value):
        return json.dumps(value, ensure_ascii=False)
    return ",".join(map(str, value))


def format_run_command(edition: Edition, values: Mapping[str, Any]) -> str:
    """Return the command that repeats a run with these `values`, from a directory that holds its inputs."""
    if edition.label:
        arguments = ["casebook", "run", edition.name]
        defaults = find_edition(edition.name).effective_parameters
    else:
        arguments = ["casebook", "run", edition.notebook.path.name]
        defaults = Edition(edition.name, edition.notebook).effective_parameters
    for name, default in defaults.items():
        if values.get(name, default) != default:
            arguments += ["-p", name, format_cli_value(values[name])]
    return " ".join(map(quote_shell_argument, arguments))
