"""Pass a DataFrame to a kernel with its index and dtypes intact, which papermill cannot do.

The pickle's path travels in the kernel's environment, never in a parameter. So no parameter file or record
can make a kernel unpickle anything.
"""

import os
import pickle
from pathlib import Path
from typing import Any

from analysis_lib.errors import InputError

FRAME_PLACEHOLDER = "DataFrame"
"""The parameter value that stands for a frame, in an executed notebook and in a record."""


def _get_variable_name(parameter_name: str) -> str:
    return f"CASEBOOK_FRAME_{parameter_name.upper()}"


def export_frame(frame: Any, parameter_name: str, directory: Path) -> dict[str, str]:
    """Pickle `frame` into a private `directory`. Return the environment that lets a kernel import it."""
    path = directory / f"{parameter_name}.pickle"
    try:
        path.write_bytes(pickle.dumps(frame))
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise InputError(f"The DataFrame given as {parameter_name} cannot be pickled: {error}.") from None
    return {_get_variable_name(parameter_name): str(path)}


def resolve_frame_placeholder(parameter_name: str, value: Any) -> Any:
    """Return the frame that the runner exported for this parameter, or else `value` itself."""
    path = os.environ.get(_get_variable_name(parameter_name))
    if path and isinstance(value, str) and value == FRAME_PLACEHOLDER:
        return pickle.loads(Path(path).read_bytes())
    return value
