"""`--vary KEY=A,B,...`: every combination of the values, each as a whole protocol."""

import tomllib
from collections.abc import Sequence
from decimal import Decimal
from itertools import product
from math import prod
from typing import Any, NamedTuple

from strategy.rule.config import RuleConfig, load_rule
from wire.errors import BadInput

MOST_SETTINGS = 2000


class Setting(NamedTuple):
    values: dict[str, str]
    """By key, in words."""
    rule: RuleConfig


def settings_of(varied: Sequence[str], protocol: str) -> list[Setting]:
    """Each is checked as `TRADER_PROTOCOL` is, and laid over it."""
    load_rule(protocol)  # So that a fault of its own is not blamed on a setting.
    choices: dict[str, list[Any]] = {}
    for text in varied:
        key, values = _parsed(text)
        if choices.setdefault(key, values) is not values:
            raise BadInput(f"--vary names {key} twice. Give all its values at once.")
    if (count := prod(map(len, choices.values()))) > MOST_SETTINGS:
        raise BadInput(f"That is {count:,} settings. A sweep takes up to {MOST_SETTINGS:,}.")
    return [_setting(dict(zip(choices, row, strict=True)), protocol) for row in product(*choices.values())]


def _parsed(text: str) -> tuple[str, list[Any]]:
    key, _, listed = (part.strip() for part in text.partition("="))
    try:
        values = tomllib.loads(f"values = [{listed}]", parse_float=Decimal)["values"]
    except tomllib.TOMLDecodeError:  # A shell strips the quotes from words.
        values = [word.strip() for word in listed.split(",")]
    if not (key and values):
        raise BadInput(f"--vary {text!r} needs a key and its values, as in --vary min_edge=0.03,0.05")
    return key, [value for at, value in enumerate(values) if value not in values[:at]]


def _setting(values: dict[str, Any], protocol: str) -> Setting:
    words = {key: _shown(value) for key, value in values.items()}
    try:
        return Setting(words, load_rule(protocol, values))
    except BadInput as error:
        raise BadInput(f"With {in_words(words)}: {error}") from None


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    return str(value).replace("Infinity", "inf").replace("True", "true").replace("False", "false")


def in_words(values: dict[str, str]) -> str:
    return ", ".join(f"{key} = {value}" for key, value in values.items())
