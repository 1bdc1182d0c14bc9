"""The range of every number and time in an entry. A new field is checked without being named here."""

from datetime import datetime
from decimal import Decimal
from functools import cache

from msgspec import Struct, structs

from markets.money import ONE, ZERO
from strategy.audit.invalid import InvalidEntry

_LARGEST = Decimal(10**15)
_FINEST = 12
"""Decimal places. Dividing by anything smaller could overflow."""
_DEEPEST = 8
_YEARS = range(1900, 3000)

_SIGNED = -_LARGEST, _LARGEST
_FRACTIONS = (
    *("price", "probability", "bid", "value", "chances"),
    *("marks.chances", "marks.close", "marks.value"),
)
_AMOUNTS = ("count", "fee", "filled", "dead", "multiplier", "asks", "bankroll", "target")
_RANGES = {
    **dict.fromkeys(_FRACTIONS, (ZERO, ONE)),
    **dict.fromkeys(_AMOUNTS, (ZERO, _LARGEST)),
    "edge": (-_LARGEST, ONE),
}
"""By a field's path. Any other number is `_SIGNED`."""
_LEAGUES_TIMES = ("start", "scheduled", "expires")
"""They are entered as the league gave them, however far off."""


def check_fields(struct: Struct, strict: bool, within: str = "") -> None:
    for name, path in _paths(type(struct), within):
        _check(getattr(struct, name), path, strict, 0)


@cache
def _paths(kind: type[Struct], within: str) -> list[tuple[str, str]]:
    plain = (str, int)  # Enums and flags are of these, and decoding has checked them.
    return [
        (field.name, within + field.name)
        for field in structs.fields(kind)
        if not (isinstance(field.type, type) and issubclass(field.type, plain))
    ]


def _check(value: object, path: str, strict: bool, depth: int) -> None:
    if isinstance(value, Decimal):
        low, high = _RANGES.get(path, _SIGNED)
        if not (value.is_finite() and low <= value <= high):
            raise InvalidEntry(f"its {path} is not a number from {low:,} to {high:,}")
        if strict and value and value.adjusted() < -_FINEST:
            raise InvalidEntry(f"its {path} is too near zero to be a real amount")
    elif isinstance(value, datetime):
        if value.tzinfo is None or not (value.year in _YEARS or path in _LEAGUES_TIMES):
            raise InvalidEntry(f"its {path} is not a plausible time with its zone")
    elif isinstance(value, (dict, tuple, list)):
        if depth == _DEEPEST:
            raise InvalidEntry(f"its {path} are nested too deeply")
        for each in value.values() if isinstance(value, dict) else value:
            _check(each, path, strict, depth + 1)
    elif isinstance(value, Struct):
        check_fields(value, strict, f"{path}.")
