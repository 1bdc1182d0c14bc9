"""What the tickers of every sport share: a series, then a game code that begins with the game's date."""

import re
from datetime import date
from functools import lru_cache

DAY = r"\d\d[A-Z]{3}\d\d"
"""The pattern of a date such as `26JUL07`."""

_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")


def game_code(ticker: str) -> str:
    """The part of a market's or an event's ticker that one game has in every series."""
    return ticker.split("-")[:2][-1]


@lru_cache(maxsize=4096)
def event_code(ticker: str) -> str:
    """What the exchange knows a market's game by. A market of no dated game stands alone, as its ticker."""
    code = game_code(ticker)
    return code if game_day(code) else ticker


def day_code(day: date) -> str:
    """As a game code begins, whatever the locale."""
    return f"{day:%y}{_MONTHS[day.month - 1]}{day:%d}"


@lru_cache(maxsize=4096)
def game_day(code: str) -> date | None:
    """The date that a game code was first listed for. A future's has none."""
    if not re.match(DAY, code, re.ASCII):
        return None
    try:
        return date(2000 + int(code[:2]), _MONTHS.index(code[2:5]) + 1, int(code[5:7]))
    except ValueError:
        return None
