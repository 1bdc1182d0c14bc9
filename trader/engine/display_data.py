"""Figures that are only shown. Nothing that fails here touches a tick."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from decimal import Decimal

import structlog
from msgspec import Struct

from db.database import Database
from db.state import Document
from markets.broker import Broker
from markets.money import ZERO, Dollars
from sports.game import Game
from trader.settings import Settings
from wire.clock import is_recent
from wire.errors import Problem
from wire.http import Network, Service

log = structlog.get_logger()

EVERY = timedelta(minutes=10)


class Wallet(Struct, frozen=True):
    at: datetime
    cash: Dollars


class OtherPrices(Struct, frozen=True):
    at: datetime
    mids: Mapping[str, Mapping[str, Decimal]]
    """By game id, then by outcome."""


WALLET = Document("wallet", Wallet)
"""The whole account's cash. It is stored only while the operator chooses to show it."""
POLYMARKET = Document("polymarket", OtherPrices)


def refresh_extras(
    settings: Settings, network: Network, database: Database, broker: Broker, games: Collection[Game]
) -> None:
    now = network.clock.now()
    with _harmless("wallet"):
        wallet = WALLET.get(database)
        if not (settings.trader_show_balance and settings.has_key):
            if wallet:
                WALLET.delete(database)
        elif _is_due(wallet, now):
            WALLET.put(database, Wallet(now, sum((broker.balances() or {}).values(), ZERO)))
    with _harmless("Polymarket"):
        if games and _is_due(POLYMARKET.get(database), now):
            # Emptied first: a failure shows no stale price, and is not met again on every tick.
            POLYMARKET.put(database, OtherPrices(now, {}))
            POLYMARKET.put(database, OtherPrices(now, polymarket_prices(settings, network, games)))


def polymarket_prices(
    settings: Settings, network: Network, games: Collection[Game]
) -> Mapping[str, Mapping[str, Decimal]]:
    from markets.polymarket import prices

    service = Service(network, "Polymarket", settings.polymarket_base_url, timeout=3, attempts=1)
    return prices(service, list(games))


def _is_due(last: Wallet | OtherPrices | None, now: datetime) -> bool:
    return last is None or not is_recent(last.at, now, EVERY)


@contextmanager
def _harmless(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.info(
            f"{what} is not shown", cause=str(error) if isinstance(error, Problem) else type(error).__name__
        )
