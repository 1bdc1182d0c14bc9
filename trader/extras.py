"""Figures that are only shown. Nothing that fails here touches a tick."""

from collections.abc import Mapping, Sequence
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
