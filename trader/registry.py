"""Where a sport or a family plugs in. Each is imported only when it is asked for."""

from pkgutil import resolve_name
from typing import Any

SPORTS = {
    "baseball": "trader.baseball.sport:Baseball",
    "football": "trader.football.sport:Football",
}

SYNCS = {
    "baseball": "trader.baseball.sync:sync",
    "football": "trader.football.sync:sync",
}

# Each is `sources(settings, network, schedule)`: the doctor's checks of a sport's other requests, by name.
SOURCES = {
    "baseball": "trader.baseball.sources:sources",
    "football": "trader.football.sources:sources",
}

# Each is `read(database, paths) -> str`: it stores the files' rows and says what it stored.
IMPORTS = {
    "sportsbook": "trader.research.baseball.lines:read",
    "forecasts": "trader.research.baseball.forecasts:read",
    "markets": "trader.research.markets:read",
    "quotes": "trader.research.quotes:read",
    "football": "trader.football.imports:read_seasons",
    "internationals": "trader.football.imports:read_internationals",
    "world-cup-odds": "trader.football.imports:read_world_cup_odds",
    "football-players": "trader.football.imports:read_players",
}

STUDIES = {
    "winner": "trader.baseball.studies.winner:STUDY",
    "total": "trader.baseball.studies.runs:TOTAL",
    "spread": "trader.baseball.studies.runs:SPREAD",
    "strikeouts": "trader.baseball.studies.strikeouts:STUDY",
    "futures": "trader.baseball.studies.futures:STUDY",
    "football": "trader.football.studies:MATCH",
    "match": "trader.football.studies:MATCH",
    "goals": "trader.football.studies:GOALS",
    "btts": "trader.football.studies:BTTS",
    "handicap": "trader.football.studies:HANDICAP",
    "first-half": "trader.football.studies:FIRST_HALF",
    "scorers": "trader.football.studies:SCORERS",
    "corners": "trader.football.studies:CORNERS",
    "cards": "trader.football.studies:CARDS",
}


def load(table: dict[str, str], name: str) -> Any:
    return resolve_name(table[name])
