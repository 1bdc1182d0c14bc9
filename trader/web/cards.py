"""The families' model cards, as HTML."""

from functools import cache

import structlog
from markdown_it import MarkdownIt
from markupsafe import Markup

from trader.plugins.registry import family_names

log = structlog.get_logger()

_HEADINGS = {"h1": "h3", "h2": "h4", "h3": "h5"}


@cache
def card(family: str) -> Markup | None:
    """Of the model that is installed. None if this release lacks the family, or cannot read its model."""
    from trader.research.cards import card_markdown  # Only this page needs the research libraries.

    if family not in family_names():
        return None
    try:
        text = card_markdown(family)
    except Exception as error:
        log.error("a model card cannot be written", family=family, cause=str(error))
        return None
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(text)
    for token in tokens:
        token.tag = _HEADINGS.get(token.tag, token.tag)
        token.attrs.pop("style", None)  # A column's alignment, which the content security policy forbids.
        if token.type == "table_open":
            token.attrs["tabindex"] = 0
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))
