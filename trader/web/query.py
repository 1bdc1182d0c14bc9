"""What a visitor may ask for."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Annotated, Any, TypeVar

import msgspec

from strategy.accounting.position import PositionStatus

Asked = TypeVar("Asked", bound=msgspec.Struct)

_Number = Annotated[int, msgspec.Meta(ge=1, le=10**12)]
Name = Annotated[str, msgspec.Meta(pattern=r"\A[^\x00-\x1f]{1,80}\Z")]
_TRACKING = ("utm_", "fbclid", "gclid", "ref")
"""Other sites add these to a link that is shared."""


class Refusal(Exception):
    """The message is shown to the visitor."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Query(msgspec.Struct, frozen=True):
    portfolio: Name | None = None
    family: Name | None = None
    status: PositionStatus | None = None
    game: Name | None = None
    number: _Number | None = None
    before: _Number | None = None
    seq: _Number | None = None
    year: Annotated[int, msgspec.Meta(ge=2000, le=2200)] | None = None


def parse(
    given: Iterable[tuple[str, str]], allowed: Collection[str], kind: type[Asked], *, strict: bool
) -> Asked:
    """Trackers go by too many names to list, so only `strict`, for programs, refuses one that is not ours."""
    pairs = [
        (name, value)
        for name, value in given
        if name in kind.__struct_fields__ or (strict and not name.startswith(_TRACKING))
    ]
    values = dict(pairs)
    if len(values) < len(pairs) or not values.keys() <= set(allowed):
        takes = f"{', '.join(allowed)}, each at most once" if allowed else "none"
        raise Refusal(400, f"That is not a parameter of this address. It takes {takes}.")
    return kind(**{name: _value(name, text, kind) for name, text in pairs if text})


def _value(name: str, text: str, kind: type[msgspec.Struct]) -> Any:
    with suppress(msgspec.ValidationError):
        # Where a number may be None, msgspec takes the word null for that.
        if (value := getattr(msgspec.convert({name: text}, kind, strict=False), name)) is not None:
            return value
    raise Refusal(400, f"The value of {name} is not one that it can take.")


def chosen(value: str | None, among: Collection[str], what: str) -> str | None:
    if value is not None and value not in among:
        raise Refusal(404, f"This ledger has no such {what}.")
    return value
