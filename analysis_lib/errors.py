"""The errors that mean that the input is at fault, not the program."""

from collections.abc import Iterable
from difflib import get_close_matches

_MAX_LISTED_CHOICES = 15


class InputError(ValueError):
    """A user's mistake. The message names the cause and the remedy in a line or two."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through the library."""
        return [f"InputError: {self}"]


class ParameterValueError(InputError):
    """A parameter's value is not allowed. The message quotes no data, so a page may repeat it."""


class StaleRunError(InputError):
    """A result was requested from variables that no longer match the notebook's parameters or table."""


class ConvergenceError(InputError):
    """An iteration reached its limit on these data without converging."""


def format_suggestion(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that offers the nearest choice, or lists the choices when none is near."""
    choice_by_key = {choice.casefold(): choice for choice in choices}
    if matches := get_close_matches(word.casefold(), choice_by_key, n=1):
        return f"Did you mean '{choice_by_key[matches[0]]}'?"
    names = list(choice_by_key.values())
    ending = ", …" if len(names) > _MAX_LISTED_CHOICES else "."
    return f"Choose from: {', '.join(names[:_MAX_LISTED_CHOICES])}{ending}"
