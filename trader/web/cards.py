"""The families' model cards, as HTML.

A child process writes them, once. The studies import statsmodels and pandas, and a visitor must not
be able to leave those 100 MB in a process that trades.
"""

import json
import os
import subprocess
import sys
from functools import cache

import structlog
from markdown_it import MarkdownIt
from markupsafe import Markup

from trader.ops.logs import configure_logs
from trader.plugins.registry import STUDIES

log = structlog.get_logger()

_HEADINGS = {"h1": "h3", "h2": "h4", "h3": "h5"}
_PATIENCE = 120


@cache
def card(family: str) -> Markup | None:
    """Of the model that is installed. None if this release lacks the family, or cannot read its model."""
    if family not in _written():
        return None
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(_written()[family])
    for token in tokens:
        token.tag = _HEADINGS.get(token.tag, token.tag)
        token.attrs.pop("style", None)  # A column's alignment, which the content security policy forbids.
        if token.type == "table_open":
            token.attrs["tabindex"] = 0
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))


@cache
def _written() -> dict[str, str]:
    command, path = [sys.executable, "-P", "-m", __name__], {"PYTHONPATH": os.pathsep.join(sys.path)}
    try:
        # In a session of its own, a Ctrl-C that is meant for us does not end it in a traceback.
        cards: dict[str, str] = json.loads(
            subprocess.check_output(command, env=os.environ | path, timeout=_PATIENCE, start_new_session=True)
        )
    except (OSError, subprocess.SubprocessError) as error:
        log.error("the model cards cannot be written", cause=str(error))
        return {}
    return cards


def _write() -> None:
    from strategy.modelfile import FROZEN
    from trader.research.study import find_study

    configure_logs()
    cards = {}
    for family in STUDIES:
        try:
            cards[family] = find_study(family).card(FROZEN)
        except Exception as error:
            log.error("a model card cannot be written", family=family, cause=str(error))
    json.dump(cards, sys.stdout)


if __name__ == "__main__":
    _write()
