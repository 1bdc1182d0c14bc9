"""The real client wired to the simulated exchange, with one synthetic game listed."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

from markets.book import Book
from markets.broker import OrderRequest
from markets.contract import Contract, Side
from markets.fees import FeeTerms
from markets.kalshi.auth import load_signer
from markets.kalshi.broker import KalshiBroker
from markets.kalshi.client import KalshiClient
from markets.kalshi.venue import KalshiVenue
from tests.trader.simulator.faults import Faulty
from trader.simulator.exchange import PREFIX, Exchange
from trader.simulator.server import Router
from wire.clock import ManualClock
from wire.http import Network

START = datetime(2026, 7, 10, 15, tzinfo=UTC)
URL = f"http://127.0.0.1{PREFIX}"
SERIES, EVENT = "KXMLBGAME", "KXMLBGAME-26JUL101905BOSNYY"
HOME, AWAY = f"{EVENT}-NYY", f"{EVENT}-BOS"
FEES = FeeTerms("quadratic_with_maker_fees", Decimal(1))


def book(bid="0.48", ask="0.50", size="100"):
    return Book.of([(Decimal(bid), Decimal(size))], [(1 - Decimal(ask), Decimal(size))])


def contract(ticker, **fields):
    return Contract(
        **{"ticker": ticker, "event": ticker.rsplit("-", 1)[0], "series": SERIES, "shard": 3, "fees": FEES}
        | fields
    )


def order(price="0.40", count="10", side=Side.YES, *, client_id="sb-1", ticker=HOME, hours=4):
    return OrderRequest(
        client_id=client_id,
        ticker=ticker,
        side=side,
        price=Decimal(price),
        count=Decimal(count),
        expires=START + timedelta(hours=hours),
        fees=FEES,
    )


class KalshiSandbox:
    def __init__(self):
        self.clock = ManualClock(START)
        self.exchange = Exchange(self.clock)
        self.pem = self.exchange.keys.issue("key-1")
        self.exchange.fund(3, 1000)
        for ticker in (HOME, AWAY):
            self.exchange.list_contract(contract(ticker), book())
        self.faults = Faulty(self.exchange)
        self.network = Network(self.clock, Router({PREFIX: self.faults}).transport())
        self.connect(load_signer("key-1", self.pem, self.clock))

    def connect(self, signer):
        self.client = KalshiClient(self.network, URL, signer)
        self.venue, self.broker = KalshiVenue(self.client), KalshiBroker(self.client)

    @property
    def paths(self):
        return [request.url.path.removeprefix(PREFIX) for request in self.exchange.requests]

    @property
    def elapsed(self):
        return (self.clock.now() - START).total_seconds()
