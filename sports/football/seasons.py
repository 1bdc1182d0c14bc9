"""football-data.co.uk's season files: results, match statistics and odds, for any of its leagues."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from pydantic import AfterValidator, Field

from sports.football.names import standard
from sports.football.records import AVERAGE, BET365, PINNACLE, WILLIAM_HILL, Market, Match, Odds, Pair
from sports.spelling import tidy
from wire.errors import BadInput
from wire.http import DISPENSABLE
from wire.omissions import LeaveOut
from wire.table import Also, parse_table, read_table
from wire.text import decode

Count = Annotated[int, Field(ge=0, le=99)]


def _name(text: str) -> str:
    if not tidy(text).isprintable():
        raise ValueError("remove the control character from it")
    return tidy(text)


Name = Annotated[str, Field(max_length=80), AfterValidator(_name)]

_CODE = re.compile(r"[A-Z][A-Z\d]{1,5}")
_EXTRA_LEAGUES = {
    "Argentina": "ARG", "Austria": "AUT", "Brazil": "BRA", "China": "CHN", "Denmark": "DNK", "Finland": "FIN",
    "Ireland": "IRL", "Japan": "JPN", "Mexico": "MEX", "Norway": "NOR", "Poland": "POL", "Romania": "ROU",
    "Russia": "RUS", "Sweden": "SWE", "Switzerland": "SWZ", "USA": "USA",
}  # fmt: skip
"""Their files have a country where the others have a code."""


class _Source(NamedTuple):
    market: Market
    bookmaker: str
    closing: bool
    columns: tuple[str, ...]


def _sources(market: Market, ends: str, closing: bool, *books: tuple[str, str]) -> list[_Source]:
    return [_Source(market, name, closing, tuple(stem + end for end in ends.split())) for name, stem in books]


_SOURCES = (
    *_sources(Market.MATCH, "CH CD CA", True, (PINNACLE, "PS"), (AVERAGE, "Avg"), (BET365, "B365")),
    *_sources(Market.MATCH, "H D A", False, (PINNACLE, "PS"), (PINNACLE, "P"), (AVERAGE, "Avg")),
    *_sources(Market.MATCH, "H D A", False, (AVERAGE, "BbAv"), (BET365, "B365"), (WILLIAM_HILL, "WH")),
    *_sources(Market.GOALS, "C>2.5 C<2.5", True, (PINNACLE, "P"), (AVERAGE, "Avg"), (BET365, "B365")),
    *_sources(Market.GOALS, ">2.5 <2.5", False, (PINNACLE, "P"), (AVERAGE, "Avg"), (AVERAGE, "BbAv")),
    *_sources(Market.GOALS, ">2.5 <2.5", False, (BET365, "B365")),
    *_sources(Market.HANDICAP, "CAHH CAHA", True, (PINNACLE, "P"), (AVERAGE, "Avg"), (BET365, "B365")),
)
_FIELDS = {
    column: f"odds_{number}"
    for number, column in enumerate(column for source in _SOURCES for column in source.columns)
}

_Price = Annotated[float | None, DISPENSABLE]
"""The files are kept by hand, and one slip among a hundred columns of odds must not cost the season."""


class _Played(msgspec.Struct):
    day: date | None = msgspec.field(name="Date")
    home: Annotated[Name | None, Also("Home", "HT")] = msgspec.field(name="HomeTeam")
    away: Annotated[Name | None, Also("Away", "AT")] = msgspec.field(name="AwayTeam")
    FTHG: Annotated[Count | None, Also("HG")]
    FTAG: Annotated[Count | None, Also("AG")]
    Div: Name = ""
    Country: Name = ""
    HTHG: Count | None = None
    HTAG: Count | None = None
    HS: Count | None = None
    AS: Count | None = None
    HST: Count | None = None
    AST: Count | None = None
    HC: Count | None = None
    AC: Count | None = None
    HY: Count | None = None
    AY: Count | None = None
    HR: Count | None = None
    AR: Count | None = None
    AHCh: _Price = None

    def __post_init__(self) -> None:
        if self.day and self.home and self.away:
            check_result(self.home, self.away, self.FTHG, self.FTAG)
        elif (self.FTHG, self.FTAG) != (None, None):
            raise ValueError("A score needs its date and both teams. Fill them in, or remove the row.")


def check_result(home: str, away: str, home_goals: int | None, away_goals: int | None) -> None:
    if home == away:
        raise ValueError(f"{home} is on both sides.")
    if (home_goals is None) != (away_goals is None):
        raise ValueError("Only one side has a score. Fill in both, or neither.")


@cache
def _layout() -> Any:
    odds: Any = [(field, Annotated[_Price, Also(column)], None) for column, field in _FIELDS.items()]
    return msgspec.defstruct("Row", odds, bases=(_Played,))


def address(pool: str, year: int) -> str:
    """Of the season that starts in `year`."""
    if _has_one_file(pool):
        return f"/new/{pool}.csv"
    return f"/mmz4281/{year % 100:02}{(year + 1) % 100:02}/{pool}.csv"


def _has_one_file(pool: str) -> bool:
    """Leagues with three letters for a code have all their seasons in it."""
    return len(pool) == 3 and pool.isalpha()


def read_season(path: Path) -> list[Match]:
    """Its finished matches. A row without a score is a match that has not been played."""
    return list(_matches(read_table(path, _layout(), day_first=True), path))


def parse_season(content: bytes, pool: str, year: int, leave_out: LeaveOut) -> list[Match]:
    """The finished matches of the download from `address(pool, year)`."""
    name = address(pool, year)
    rows = parse_table(decode(content, name), name, _layout(), day_first=True, leave_out=leave_out)
    matches = []
    for row in rows:
        try:
            for match in _matches([row], Path(name)):
                if match.pool != pool:
                    leave_out(f"{match.id}, of another league")
                elif _has_one_file(pool) or date(year, 6, 1) <= match.day < date(year + 1, 9, 1):
                    matches.append(match)
                else:
                    leave_out(f"{match.id}, of another season")
        except BadInput:
            leave_out(f"{row.home} v {row.away}, of no league")
    return matches


def _matches(rows: Iterable[_Played], path: Path) -> Iterator[Match]:
    for row in rows:
        if not (row.day and row.home and row.away and (goals := Pair.given(row.FTHG, row.FTAG))):
            continue
        pool = row.Div.upper() or _EXTRA_LEAGUES.get(row.Country) or path.name.partition(".")[0]
        if not _CODE.fullmatch(pool):
            raise BadInput(
                f"{path} does not say which league {row.home} v {row.away} is in. Put football-data's code, "
                "such as E0, in a Div column, or name the file after it."
            )
        yellows, reds = Pair.given(row.HY, row.AY), Pair.given(row.HR, row.AR)
        counted = (row.HS, row.AS) != (0, 0)  # No match is played without a shot.
        yield Match(
            pool=pool,
            day=row.day,
            home=standard(pool, row.home),
            away=standard(pool, row.away),
            goals=goals,
            half=Pair.given(row.HTHG, row.HTAG),
            shots=Pair.given(row.HS, row.AS) if counted else None,
            on_target=Pair.given(row.HST, row.AST) if counted else None,
            corners=Pair.given(row.HC, row.AC),
            cards=Pair(yellows.home + reds.home, yellows.away + reds.away) if yellows and reds else None,
            odds=tuple(_odds(row)),
        )


def _odds(row: _Played) -> Iterator[Odds]:
    lines = {Market.MATCH: 0, Market.GOALS: 2.5, Market.HANDICAP: row.AHCh}
    for market, bookmaker, closing, columns in _SOURCES:
        prices = tuple(getattr(row, _FIELDS[column]) for column in columns)
        if is_book(prices) and (line := lines[market]) is not None:
            yield Odds(market, bookmaker, closing, prices, line)


def is_book(prices: tuple[float | None, ...]) -> bool:
    """Missing odds are blank or 0, and a slip of the keys leaves chances that are far from summing to 1."""
    chances = [1 / price for price in prices if price and price > 1]
    return len(chances) == len(prices) and 0.95 < sum(chances) < 1.25
