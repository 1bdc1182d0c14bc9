"""The real daemon against the simulated exchange and football feeds. Every match here is synthetic."""

import os
import zipfile
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import permutations

import pytest

from db.ledger import load_portfolios
from tests.sandbox import book
from tests.trader.simulator.faults import Faulty
from trader.engine.daemon import Daemon
from trader.engine.slate import SLATE
from trader.settings import Settings
from trader.simulator.exchange import PREFIX, Exchange
from trader.simulator.football import MOUNT, Feeds
from trader.simulator.server import Router, Server
from wire.clock import ManualClock

NOW = datetime(2026, 10, 17, 8, tzinfo=UTC)
CLUBS = {
    "E0": ("Arsenal", "Tottenham", "Everton", "Wolves"),
    "SP1": ("Barcelona", "Alaves", "Getafe", "Sevilla"),
}


class FootballSandbox(ExitStack):
    def __init__(self):
        super().__init__()
        self.clock, self.feeds = ManualClock(NOW), Feeds()
        self.exchange, self.faults = Exchange(self.clock), Faulty(self.feeds)
        self.exchange.fund(0, 1000)
        url = self.enter_context(Server(Router({PREFIX: self.exchange, MOUNT: self.faults}))).url
        self.settings = {
            name: url + MOUNT for name in Settings.model_fields if name.endswith("_base_url")
        } | {
            "kalshi_base_url": url + PREFIX,
            "database_url": os.environ["DATABASE_URL"],
            "trader_sports": "football",
        }
        self.start()
        for pool, clubs in CLUBS.items():
            for week, (home, away) in enumerate([*permutations(clubs, 2)] * 2):
                self.feeds.publish(
                    pool, NOW.date() - timedelta(days=75 - 3 * week), home, away, (1, 1), (2.1, 3.5, 3.7)
                )
        for week, (home, away) in enumerate([*permutations(("Spain", "Mexico", "Turkey"), 2)] * 3):
            self.feeds.publish_international(NOW.date() - timedelta(weeks=30 - week), home, away, (2, 1))

    def start(self, **settings):
        self.daemon = self.enter_context(closing(Daemon(Settings(**self.settings | settings), self.clock)))

    def match(self, home="Arsenal", away="Tottenham Hotspur", competition="Premier League", hours=8, **more):
        return self.feeds.add(competition, home, away, self.clock.now() + timedelta(hours=hours), **more)

    def offer(self, match, name, ask):
        contract = match.contracts()[name]
        self.exchange.list_contract(contract, book(Decimal(ask) - Decimal("0.01"), ask))
        return contract.ticker

    def tick(self, minutes=11, hours=0):
        self.clock.sleep(60 * minutes + 3600 * hours)
        return self.daemon.tick()

    def bets(self, match):
        (game,) = (game for game in SLATE.get(self.daemon.database).games if game.id == f"espn-{match.id}")
        return {bet.name: bet for bet in game.bets}

    def chances(self, match, bet="match"):
        return {line.outcome: line.chance for line in self.bets(match)[bet].lines}

    def bargain(self, match, name="home", outcome=None, bet="match"):
        """List a contract ten cents under the model's price."""
        return self.offer(
            match, name, round(self.chances(match, bet)[outcome or match.home], 2) - Decimal("0.10")
        )

    def portfolio(self, key="paper/unproven"):
        return load_portfolios(self.daemon.database)[key]


@pytest.fixture
def football():
    with FootballSandbox() as football:
        yield football


@pytest.fixture(scope="session")
def real_files(shared, tmp_path_factory):
    """The season files, the international results and the World Cup sheets, unpacked."""
    folder = tmp_path_factory.mktemp("football")
    for archive in (shared / "data/football").glob("*/*.zip"):
        zipfile.ZipFile(archive).extractall(folder)
    return folder
