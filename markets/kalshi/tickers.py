"""What the tickers of every sport share: a series, then a game code that begins with the game's date."""

import re
from datetime import date, datetime
from functools import lru_cache

_DATED = re.compile(r"(?P<day>\d\d[A-Z]{3}\d\d)[A-Z0-9]+", re.ASCII)


def game_code(ticker: str) -> str:
    """The part of a market's or an event's ticker that one game has in every series."""
    return ticker.split("-")[:2][-1]


@lru_cache(maxsize=1024)
def game_day(ticker: str) -> date | None:
    """The date that the game was first listed for. A future has none."""
    code = _DATED.fullmatch(game_code(ticker))
    try:
        return datetime.strptime(code["day"], "%y%b%d").date() if code else None  # noqa: DTZ007
    except ValueError:
        return None
