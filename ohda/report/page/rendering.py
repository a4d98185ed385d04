"""Filling a template. Users' names reach HTML through Jinja's escaping, and Plotly through `literal`."""

import html
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from ohda.report.palette import class_colour, css

Figure = dict[str, Any]
"""As Plotly's JSON has it. Its Python classes would spend seconds on checking."""


def render(template: str, **content: object) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters["colour"] = lambda name: css(class_colour(name))
    return templates.get_template(template).render(plotly=get_plotlyjs(), **content)


def literal(text: str) -> str:
    """Plotly reads tags and entities in its labels."""
    return html.escape(text, quote=False)
