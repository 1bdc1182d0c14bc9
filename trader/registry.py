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

# Each is `read(database, paths) -> str`: it stores the files' rows and says what it stored.
IMPORTS = {
    "sportsbook": "trader.research.baseball.lines:read",
    "forecasts": "trader.research.baseball.forecasts:read",
    "markets": "trader.research.markets:read",
    "quotes": "trader.research.quotes:read",
    "football": "trader.football.imports:read_seasons",
}

STUDIES = {
    "winner": "trader.baseball.studies.winner:STUDY",
    "total": "trader.baseball.studies.runs:TOTAL",
    "spread": "trader.baseball.studies.runs:SPREAD",
    "strikeouts": "trader.baseball.studies.strikeouts:STUDY",
    "futures": "trader.baseball.studies.futures:STUDY",
    "football": "trader.football.studies:MATCH",
}


def load(table: dict[str, str], name: str) -> Any:
    return resolve_name(table[name])
