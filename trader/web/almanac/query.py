"""What a visitor may ask of the almanac."""

import datetime
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

from trader.web.query import Name


class Query(Struct, frozen=True):
    game: Name | None = None
    franchise: Name | None = None
    opponent: Name | None = None
    kind: Name | None = None
    finding: Name | None = None
    date: datetime.date | None = None
    year: Annotated[int, Meta(ge=1901, le=2200)] | None = None
    month: Annotated[int, Meta(ge=1, le=12)] | None = None
    day: Annotated[int, Meta(ge=1, le=31)] | None = None
    score: Annotated[str, Meta(pattern=r"\A[0-9]{1,2}-[0-9]{1,2}\Z")] | None = None
    page: Annotated[int, Meta(ge=1, le=100_000)] | None = None
    era: Name | None = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}
