"""Where a sport or a family plugs in. Each is imported only when it is asked for."""

from pkgutil import resolve_name
from typing import Any

SPORTS = {
    "baseball": "trader.baseball.sport:Baseball",
    "football": "trader.football.sport:Football",
}

SYNCS = {
    "baseball": "trader.baseball.feeds.sync:sync",
    "football": "trader.football.feeds.sync:sync",
}

# Each is `sources(settings, network, schedule)`: the doctor's checks of a sport's other requests, by name.
SOURCES = {
    "baseball": "trader.baseball.feeds.sources:sources",
    "football": "trader.football.feeds.sources:sources",
}

# Each is `read(database, paths) -> str`: it stores the files' rows and says what it stored.
IMPORTS = {
    "sportsbook": "trader.baseball.research.lines:read",
    "forecasts": "trader.baseball.research.forecasts:read",
    "markets": "trader.research.markets:read",
    "quotes": "trader.research.quotes:read",
    "football": "trader.football.feeds.imports:read_seasons",
    "internationals": "trader.football.feeds.imports:read_internationals",
    "world-cup-odds": "trader.football.feeds.imports:read_world_cup_odds",
    "football-players": "trader.football.feeds.imports:read_players",
}

STUDIES = {
    "winner": "trader.baseball.research.winner:STUDY",
    "total": "trader.baseball.research.runs:TOTAL",
    "spread": "trader.baseball.research.runs:SPREAD",
    "strikeouts": "trader.baseball.research.strikeouts:STUDY",
    "futures": "trader.baseball.research.futures:STUDY",
    "football": "trader.football.research:MATCH",
    "match": "trader.football.research:MATCH",
    "goals": "trader.football.research:GOALS",
    "btts": "trader.football.research:BTTS",
    "handicap": "trader.football.research:HANDICAP",
    "first-half": "trader.football.research:FIRST_HALF",
    "scorers": "trader.football.research:SCORERS",
    "corners": "trader.football.research:CORNERS",
    "cards": "trader.football.research:CARDS",
}


def load(table: dict[str, str], name: str) -> Any:
    return resolve_name(table[name])


def family_names() -> list[str]:
    return list(STUDIES)
