"""The game code in Kalshi's baseball tickers, such as the `26JUL071415MILSTLG1` of `KXMLBGAME-...-MIL`."""

import re
from datetime import UTC, date, datetime, time
from typing import NamedTuple

from markets.kalshi.tickers import DAY, game_day
from markets.skips import Reason, Skip
from sports.baseball.clubs import TICKER_CODES
from wire.clock import EASTERN

_TICKER = re.compile(r"[A-Z0-9]+-(?P<code>[^-]+)-(?P<outcome>.+)")
_CODE = re.compile(DAY + r"(?P<time>\d{4})?(?P<clubs>[A-Z]{4,8}?)(?:G?(?P<number>[12]))?", re.ASCII)


class GameCode(NamedTuple):
    """A game as it was first scheduled. One game has the same code in every series."""

    day: date
    start: datetime | None
    """Tickers of 2025 have none."""
    away: str
    home: str
    number: int = 0
    """1 or 2 if the ticker says that it is a doubleheader's. It does not always."""


class Ticker(NamedTuple):
    game: GameCode
    outcome: str
    """All that follows the game code. Each series has its own grammar for it."""


def read_ticker(ticker: str) -> Ticker | Skip:
    match = _TICKER.fullmatch(ticker)
    if not match:
        return Skip(Reason.UNKNOWN_TICKER, ticker)
    game = _read_code(match["code"])
    return Skip(game, ticker) if isinstance(game, Reason) else Ticker(game, match["outcome"])


def _read_code(code: str) -> GameCode | Reason:
    match, day = _CODE.fullmatch(code), game_day(code)
    if not (match and day):
        return Reason.UNKNOWN_TICKER
    try:
        clock = time(int(match["time"][:2]), int(match["time"][2:])) if match["time"] else None
    except ValueError:
        return Reason.UNKNOWN_TICKER
    # Codes have two to four letters, and nothing stands between them.
    splits = [(match["clubs"][:cut], match["clubs"][cut:]) for cut in (2, 3, 4)]
    known = TICKER_CODES.keys()
    pairs = [(TICKER_CODES[away], TICKER_CODES[home]) for away, home in splits if {away, home} <= known]
    if len(pairs) != 1:
        return Reason.UNKNOWN_CLUB
    start = None if clock is None else datetime.combine(day, clock, EASTERN).astimezone(UTC)
    return GameCode(day, start, *pairs[0], int(match["number"] or 0))
