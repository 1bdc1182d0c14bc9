"""The families' model cards, as HTML."""

from functools import cache
from pathlib import Path

import structlog
from markdown_it import MarkdownIt
from markupsafe import Markup

from trader.plugins.registry import family_names
from trader.settings import Settings

log = structlog.get_logger()

_HEADINGS = {"h1": "h3", "h2": "h4", "h3": "h5"}


def card(family: str, settings: Settings) -> Markup | None:
    """Of the model that trades. None if this release lacks the family, or cannot read its model."""
    if family not in family_names():
        return None
    try:
        return _html(family, settings.models)
    except Exception as error:
        log.error("a model card cannot be written", family=family, cause=str(error))
        return None


@cache
def _html(family: str, refits: Path) -> Markup:
    from trader.research.cards import traded_card  # Only this page needs the research libraries.

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(traded_card(family, refits))
    for token in tokens:
        token.tag = _HEADINGS.get(token.tag, token.tag)
        token.attrs.pop("style", None)  # A column's alignment, which the content security policy forbids.
        if token.type == "table_open":
            token.attrs["tabindex"] = 0
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))
