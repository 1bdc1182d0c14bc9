"""What a visitor may ask of the almanac."""

import datetime
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

_Word = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f]{1,80}\Z")]


class Query(Struct, frozen=True):
    game: _Word | None = None
    franchise: _Word | None = None
    opponent: _Word | None = None
    kind: _Word | None = None
    finding: _Word | None = None
    date: datetime.date | None = None
    year: Annotated[int, Meta(ge=1901, le=2200)] | None = None
    month: Annotated[int, Meta(ge=1, le=12)] | None = None
    day: Annotated[int, Meta(ge=1, le=31)] | None = None
    score: Annotated[str, Meta(pattern=r"\A[0-9]{1,2}-[0-9]{1,2}\Z")] | None = None
    page: Annotated[int, Meta(ge=1, le=100_000)] | None = None
    era: _Word | None = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}
