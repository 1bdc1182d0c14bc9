"""An operator's overrides of the rule: as they are typed, and laid over the defaults."""

import re
from typing import Any

from wire.errors import BadInput


def as_lines(inline: str) -> str:
    """Dashboards turn line ends into escapes or spaces, and people part keys with semicolons or commas."""
    text = re.sub(r"(\\+r)?\\+n", "\n", inline)
    if "\n" in text:
        return text
    if re.search("#.*=", text):
        raise BadInput(
            "TRADER_PROTOCOL is on one line, so its # hides the keys after it. Remove the comment."
        )
    return text if "{" in text else re.sub(r"[\s;,]+(?=[\w.]+\s*=|\[portfolios|$)", "\n", text)


def merged(defaults: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    result = defaults | changes
    for key, default in defaults.items():
        if isinstance(default, dict) and isinstance(changes.get(key), dict):
            result[key] = merged(default, changes[key])
    return result
