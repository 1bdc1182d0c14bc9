"""The account's cash, for an operator who chooses to show it. It is never traded on."""

from datetime import datetime, timedelta

from msgspec import Struct

from db.database import Database
from db.state import Document
from markets.broker import Broker
from markets.money import ZERO, Dollars
from trader.settings import Settings
from wire.clock import is_recent

EVERY = timedelta(minutes=10)


class Wallet(Struct, frozen=True):
    at: datetime
    cash: Dollars


WALLET = Document("wallet", Wallet)
"""The whole account's cash. It is stored only while the operator chooses to show it."""


def refresh_wallet(settings: Settings, database: Database, broker: Broker, now: datetime) -> None:
    wallet = WALLET.get(database)
    if not (settings.trader_show_balance and settings.has_key):
        if wallet:
            WALLET.delete(database)
    elif wallet is None or not is_recent(wallet.at, now, EVERY):
        WALLET.put(database, Wallet(now, sum((broker.balances() or {}).values(), ZERO)))
