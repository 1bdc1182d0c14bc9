"""The real daemon against the simulated exchange and league. Every game and price here is synthetic."""

import os
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from db.ledger import load_portfolios, read_entries, verify_stored
from markets.book import Book
from markets.contract import Contract
from markets.fees import FeeTerms
from strategy.forecast import Forecast
from tests.trader.simulator.faults import Faulty
from trader.engine.daemon import Daemon
from trader.execution.account_state import PRIVATE, Private
from trader.settings import Settings
from trader.simulator import mlb
from trader.simulator.addresses import addresses
from trader.simulator.exchange import PREFIX, Exchange
from trader.simulator.mlb import League, LeagueGame
from trader.simulator.server import Router, Server
from wire.clock import ManualClock

NOON = datetime(2026, 4, 14, 16, tzinfo=UTC)
"""In New York."""
SHARD = 3
FEES = FeeTerms("quadratic_with_maker_fees", Decimal(1))
CREATE = ("POST", "/portfolio/events/orders")
CANCEL = ("DELETE", "/portfolio/events/orders")
CLUBS = "BOS NYY TB TOR BAL CLE DET KC MIN CWS HOU SEA TEX LAA ATH ATL MIA NYM PHI WSH CHC CIN MIL PIT STL AZ COL LAD SD SF".split()  # noqa: E501, SIM905


def book(bid, ask, size=1000):
    """One level a side, in YES prices. None leaves that side empty."""
    return Book.of(
        [(Decimal(bid), Decimal(1000))] if bid else [], [(1 - Decimal(ask), Decimal(size))] if ask else []
    )


@dataclass
class Listed:
    game: LeagueGame
    home: str
    """Tickers."""
    away: str
    clubs: tuple[str, str]

    @property
    def event(self):
        """Kalshi's name for the game, which lasts when the league's id does not."""
        return self.home.rpartition("-")[0]


class Opinionated:
    """A real family, but with the chances that `opinion` gives for a game, where it gives any."""

    def __init__(self, family, bet, opinion):
        self._family, self._bet, self._opinion = family, bet, opinion

    def __getattr__(self, name):
        return getattr(self._family, name)

    def forecast(self, game):
        forecasts = self._family.forecast(game)
        if (chances := self._opinion(game)) and isinstance(forecasts[self._bet], Forecast):
            return {self._bet: Forecast(chances=chances)}
        return forecasts


class Sandbox(ExitStack):
    is_past_trial = True
    """Whether the first ledger starts as one whose trial order has been listed. No later ledger does."""

    def __init__(self, database_url=None, clock=None, *, over_http=True, seed=0):
        super().__init__()
        self.clock = clock or ManualClock(NOON)
        self.exchange, self.league = Exchange(self.clock), League()
        self.kalshi, self.mlb = Faulty(self.exchange, seed), Faulty(self.league, seed)
        self.router = Router({PREFIX: self.kalshi, mlb.PREFIX: self.mlb})
        self.transport = None if over_http else self.router.transport()
        url = self.enter_context(Server(self.router)).url if over_http else "http://127.0.0.1:9"
        self.exchange.fund(SHARD, 1000)
        self.chances, self.listed, self._daemon = {}, [], None
        self.settings = addresses(url) | {
            "database_url": database_url or os.environ["DATABASE_URL"],
            "kalshi_api_key_id": "sandbox-key",
            "kalshi_private_key": self.exchange.keys.issue("sandbox-key"),
            "trader_live": True,
        }
        self.callback(self.restart)

    def restart(self, **settings):
        """The next tick is a new process's, with these settings changed. None removes one."""
        self.settings = {
            name: value for name, value in (self.settings | settings).items() if value is not None
        }
        if self._daemon:
            self._daemon.close()
        self._daemon = None

    @property
    def daemon(self):
        if self._daemon is None:
            self._daemon = Daemon(Settings(**self.settings), self.clock, self.transport)
            self.give_opinions(self._daemon.sports[0])
            if self.is_past_trial and not PRIVATE.get(self._daemon.database):
                PRIVATE.put(self._daemon.database, Private())
            self.is_past_trial = False
        return self._daemon

    def give_opinions(self, sport):
        sport.families = [Opinionated(sport.families[0], "winner", self._winner), *sport.families[1:]]

    @property
    def environment(self):
        """For a child process."""
        return os.environ | {name.upper(): str(value) for name, value in self.settings.items()}

    def game(self, p=0.57, bid="0.48", ask="0.50", size=1000, *, hours=7, clubs=None, number=0, fees=FEES):
        """List a game. The away market is wide, so that the home market is the only route."""
        away, home = clubs or CLUBS[2 * len(self.listed) % 30 :][:2]
        start = (self.clock.now() + timedelta(hours=hours)).replace(second=0, microsecond=0)
        game = self.league.add(away, home, start, number=number)
        event = f"KXMLBGAME-{game.kalshi_code}"
        for club, quoted in ((home, book(bid, ask, size)), (away, book("0.02", "0.98"))):
            contract = Contract(
                ticker=f"{event}-{club}", event=event, series="KXMLBGAME", shard=SHARD, fees=fees
            )
            self.exchange.list_contract(contract, quoted)
        self.listed.append(Listed(game, f"{event}-{home}", f"{event}-{away}", (away, home)))
        self.believe(self.listed[-1], p)
        return self.listed[-1]

    def believe(self, listed, p):
        self.chances[str(listed.game.id)] = p

    def relist(self, listed):
        """The league drops the game's id and lists it under a new one. Its tickers stay."""
        self.league.games.pop(listed.game.pk)
        self._renumber(listed, listed.game.pk + 1_000_000, self.chances[listed.game.id])

    def swap_ids(self, first, second):
        """Each game takes the other's league id, as a doubleheader's two can."""
        swapped = [(a, b.game.pk, self.chances[a.game.id]) for a, b in ((first, second), (second, first))]
        for listed, pk, chance in swapped:
            self._renumber(listed, pk, chance)

    def _renumber(self, listed, pk, chance):
        listed.game.pk = pk
        self.league.games[pk] = listed.game
        self.believe(listed, chance)

    def lag_records(self, minutes, *, admitted=True):
        """Unless the lag is admitted, `user_data_timestamp` says that the records are up to date."""
        self.exchange.read_lag = timedelta(minutes=minutes)
        self.exchange.freshness_error = timedelta(0) if admitted else self.exchange.read_lag

    def _winner(self, game):
        chance = self.chances.get(game.id)
        return None if chance is None else {game.home: chance, game.away: 1 - chance}

    def spend_the_days_cap_and_settle(self):
        """Then list one more game, for a later date."""
        games = [self.game(0.645, hours=1) for _ in range(5)]
        self.tick()
        self.clock.sleep(4 * 3600)
        for game in games:
            self.finish(game)
        self.game(0.645, hours=30)

    def quote(self, ticker, bid, ask, size=1000):
        self.exchange.set_book(ticker, book(bid, ask, size))

    def finish(self, listed, home_value=1):
        listed.game.begin()
        listed.game.finish(*((2, 3) if home_value else (3, 2)))
        self.exchange.settle(listed.home, Decimal(home_value))
        self.exchange.settle(listed.away, 1 - Decimal(home_value))

    def tick(self, *, minutes=1, hours=0, days=0):
        """Let that much time pass, then tick."""
        self.clock.sleep(timedelta(minutes=minutes, hours=hours, days=days).total_seconds())
        return self.daemon.tick()

    def portfolio(self, key="live"):
        return load_portfolios(self.daemon.database)[key]

    def held(self, key="live"):
        """Like `exchange.positions`: by ticker, negative for NO."""
        return {
            p.ticker: p.count if p.side == "yes" else -p.count for p in self.portfolio(key).open if p.count
        }

    def orders(self, key="live"):
        return [order for position in self.portfolio(key).positions.values() for order in position.orders]

    def entries(self, *kinds, mode=None):
        return [entry for entry in read_entries(self.daemon.database, *kinds) if mode in (None, entry.mode)]

    def verify(self):
        return verify_stored(self.daemon.database)

    def assert_agrees_with_exchange(self, funded=1000):
        live = self.verify().portfolios["live"]
        assert self.held() == self.exchange.positions
        assert live.cash - live.allotted == self.exchange.cash() - funded
