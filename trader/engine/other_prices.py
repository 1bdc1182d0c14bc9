"""Polymarket's prices, which are shown beside Kalshi's and never traded on."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from decimal import Decimal

from msgspec import Struct

from db.database import Database
from db.state import Document
from sports.game import Contest, Game
from trader.plugins.registry import POLYMARKET_PRICES, load
from trader.settings import Settings
from wire.clock import is_recent
from wire.http import Network, Service

EVERY = timedelta(minutes=10)


class OtherPrices(Struct, frozen=True):
    at: datetime
    mids: Mapping[str, Mapping[str, Decimal]]
    """By game id, then by outcome."""


POLYMARKET = Document("polymarket", OtherPrices)


def refresh_other_prices(
    settings: Settings, network: Network, database: Database, games: Collection[Contest]
) -> None:
    now = network.clock.now()
    last = POLYMARKET.get(database)
    if games and (last is None or not is_recent(last.at, now, EVERY)):
        # Emptied first: a failure shows no stale price, and is not met again on every tick.
        POLYMARKET.put(database, OtherPrices(now, {}))
        POLYMARKET.put(database, OtherPrices(now, polymarket_prices(settings, network, games)))


def polymarket_prices(
    settings: Settings, network: Network, games: Collection[Contest]
) -> Mapping[str, Mapping[str, Decimal]]:
    service = Service(network, "Polymarket", settings.polymarket_base_url, timeout=3, attempts=1)
    found: dict[str, Mapping[str, Decimal]] = {}
    for sport in POLYMARKET_PRICES:
        if own := [game for game in games if isinstance(game, Game) and game.sport == sport]:
            found |= load(POLYMARKET_PRICES, sport)(service, own)
    return found
