"""Where a sport or a family plugs in. Each is imported only when it is asked for."""

from collections.abc import Collection
from pkgutil import resolve_name
from typing import Any

from wire.errors import BadInput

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

# Each is `prices(service, games)`: Polymarket's mids, to show.
POLYMARKET_PRICES = {
    "baseball": "markets.polymarket.baseball:prices",
    "football": "markets.polymarket.football:prices",
}

# Each is `add(names)`: it takes the entries of TRADER_NAMES that have this scope.
NAMES = {"KALSHI": "markets.kalshi.series:rename", "MLB": "sports.baseball.clubs:add"}
OTHER_NAMES = "sports.football.names:add"
"""It takes the rest, by scope: football has one for each league."""

# Each is `spellings()`: the sport's clubs, by every name that a feed or an operator may give them.
CLUB_SPELLINGS = {
    "baseball": "trader.baseball.spellings:spellings",
    "football": "sports.football.names:spellings",
}

# Each is `read(database, paths) -> str`: it stores the files' rows and says what it stored.
IMPORTS = {
    "games": "trader.baseball.research.game_import:read",
    "sportsbook": "trader.baseball.research.lines:read",
    "forecasts": "trader.baseball.research.forecasts:read",
    "markets": "trader.research.markets:read",
    "quotes": "trader.research.quotes:read",
    "books": "trader.research.order_flow_files:read_books",
    "trades": "trader.research.order_flow_files:read_trades",
    "football": "trader.football.feeds.imports:read_seasons",
    "internationals": "trader.football.feeds.imports:read_internationals",
    "world-cup-odds": "trader.football.feeds.imports:read_world_cup_odds",
    "football-players": "trader.football.feeds.imports:read_players",
}

# Each is a `ModelSource`: a way in for users' own models.
MODEL_SOURCES = {
    "table": "trader.forecast_table.source:ForecastTable",
    "plug-ins": "trader.user_models.source:Plugins",
}

# By sport, then by `Family.name`. A sport's first family is its bet on who wins.
FAMILIES = {
    "baseball": {
        "winner": "trader.baseball.winner:Winner",
        "total": "trader.baseball.runs:Total",
        "spread": "trader.baseball.runs:Spread",
        "strikeouts": "trader.baseball.strikeouts:Strikeouts",
        "futures": "trader.baseball.futures:Futures",
    },
    "football": {
        "match": "trader.football.families:MatchResult",
        "goals": "trader.football.families:Goals",
        "btts": "trader.football.families:BothScore",
        "handicap": "trader.football.families:Handicap",
        "first-half": "trader.football.families:FirstHalf",
        "scorers": "trader.football.families:Scorers",
        "corners": "trader.football.families:Corners",
        "cards": "trader.football.families:Cards",
    },
}

_ALIASES = {"football": "match"}


def load(table: dict[str, str], name: str) -> Any:
    return resolve_name(table[name])


def family_names(sports: Collection[str] = SPORTS) -> list[str]:
    return [name for sport, families in FAMILIES.items() if sport in sports for name in families]


def load_family(name: str) -> Any:
    """Its class."""
    name = _ALIASES.get(name, name)
    for families in FAMILIES.values():
        if name in families:
            return load(families, name)
    raise BadInput(f"{name!r} is not a family. They are: {', '.join(family_names())}.")


def load_families(sport: str) -> list[Any]:
    return [load(FAMILIES[sport], name) for name in FAMILIES[sport]]
