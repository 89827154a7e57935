"""What every page shares: the templates, with their styles, script and font inlined."""

import base64
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

_TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")


@cache
def _get_jinja_environment() -> Environment:
    """Return the environment. Templates include the styles and scripts, so that a page makes no request."""
    loader = FileSystemLoader([_TEMPLATE_DIRECTORY, _TEMPLATE_DIRECTORY.parents[1] / "presentation"])
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.globals["maths_font"] = base64.b64encode(
        (_TEMPLATE_DIRECTORY / "maths.woff2").read_bytes()
    ).decode()
    environment.filters["escape_css"] = lambda text: "".join(f"\\{ord(character):06x}" for character in text)
    return environment


def render_page(template: str, **values: object) -> str:
    """Return a page's HTML. Every value is escaped, unless the template marks it safe."""
    return _get_jinja_environment().get_template(template).render(**values)
