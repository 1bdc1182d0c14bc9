"""A family's model card, as HTML."""

from functools import cache

from markdown_it import MarkdownIt
from markupsafe import Markup

from strategy.modelfile import FROZEN
from trader.registry import STUDIES
from trader.research.study import find_study

_HEADINGS = {"h1": "h3", "h2": "h4", "h3": "h5"}


@cache
def card(family: str) -> Markup | None:
    """Of the model that is installed. None for a family that only an older release had."""
    if family not in STUDIES:
        return None
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(find_study(family).card(FROZEN))
    for token in tokens:
        token.tag = _HEADINGS.get(token.tag, token.tag)
        token.attrs.pop("style", None)  # A column's alignment, which the content security policy forbids.
        if token.type == "table_open":
            token.attrs["tabindex"] = 0
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))
