"""A simulated exchange, league and football feeds on loopback, with ladders as long as Kalshi's."""

import time
from collections.abc import Iterable
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import cycle, islice, permutations
from pathlib import Path
from random import Random

import httpx

from benchmarks.measure import addresses, sqlite
from markets.book import Book
from markets.contract import Contract
from markets.kalshi.baseball import WINNER_SERIES
from markets.kalshi.baseball_runs import SPREAD_SERIES, TOTAL_SERIES
from markets.kalshi.baseball_strikeouts import STRIKEOUT_SERIES
from sports.baseball.clubs import CLUBS
from trader.engine.daemon import Daemon
from trader.engine.slate import Slate
from trader.settings import Settings
from trader.simulator.exchange import PREFIX, Exchange
from trader.simulator.football import MOUNT, Feeds
from trader.simulator.listings import contract
from trader.simulator.mlb import League
from trader.simulator.server import Router, Server
from wire.clock import Clock, eastern_day

MORNING = datetime(2027, 4, 14, 13, tzinfo=UTC)

_NAMES = [club.abbreviation for club in CLUBS]
_ENGLISH = ("Arsenal", "Tottenham", "Everton", "Liverpool", "Chelsea", "Fulham")
_HALF = Decimal("0.5")
_LEVELS = 10


class World(ExitStack):
    def __init__(self, clock: Clock) -> None:
        super().__init__()
        self.clock, self.exchange, self.league, self.feeds = clock, Exchange(clock), League(), Feeds()
        self.exchange.fund(0, 1000)
        self.exchange.keeps_candles = False
        self.seconds = 0.0
        """Spent on making replies."""
        self.replies: dict[httpx.URL, httpx.Response] | None = None
        """While this is set, each address is answered once, and that reply is given again."""
        self._random, self._fair, self._bids = Random(0), {}, {}
        self._router = Router({PREFIX: self.exchange, "/api": self.league, MOUNT: self.feeds})
        url = self.enter_context(Server(self._answer)).url
        self._addresses = addresses(url + MOUNT) | {
            "kalshi_base_url": url + PREFIX,
            "mlb_base_url": f"{url}/api",
        }
        self._key = {"kalshi_api_key_id": "bench", "kalshi_private_key": self.exchange.keys.issue("bench")}

    def settings(self, database: Path, *, live: bool = False) -> dict[str, object]:
        sports = "baseball,football" if self.feeds.kickoffs else "baseball"
        own = {"database_url": sqlite(database), "trader_sports": sports, "trader_live": live}
        return self._addresses | own | (self._key if live else {})

    def daemon(self, database: Path, *, live: bool = False, **more: str) -> Daemon:
        settings = Settings.model_validate(self.settings(database, live=live) | more)
        daemon = Daemon(settings, self.clock, httpx.HTTPTransport(trust_env=False))
        self.callback(daemon.close)
        return daemon

    def list_games(self, count: int, *, ladders: bool = True) -> None:
        """Each has 2 winners, and with ladders 11 totals, 6 run lines and 7 rungs for each starter."""
        first = self.clock.now().replace(second=0, microsecond=0) + timedelta(hours=9)
        for index in range(count):
            meeting, slot = divmod(index, 15)
            clubs = _NAMES[slot], _NAMES[15 + (slot + meeting) % 15]
            game = self.league.add(*clubs, first + timedelta(hours=12 * meeting))
            listing = [contract(WINNER_SERIES, game, club, club) for club in clubs]
            for runs in range(4, 15) if ladders else ():
                listing.append(contract(TOTAL_SERIES, game, str(runs), "", runs))
            for team in (game.matchup.away, game.matchup.home) if ladders else ():
                name = self.league.names[team.starter] = f"Alfa {team.club.title()}son"
                code = f"{team.club}A{team.club}SON1"
                for runs in range(2, 5):
                    listing.append(contract(SPREAD_SERIES, game, f"{team.club}{runs}", "", runs))
                for k in range(2, 9):
                    listing.append(contract(STRIKEOUT_SERIES, game, f"{code}-{k}", f"{name}: {k}+", k))
            self.list_contracts(listing)

    def list_futures(self) -> None:
        """360 contracts, and a season's schedule to simulate."""
        year = eastern_day(self.clock.now()).year
        for index, clubs in enumerate(permutations(_NAMES, 2)):
            self.league.add(*clubs, self.clock.now() + timedelta(days=20, hours=3 * index))
        for club in CLUBS:
            races = ("", "PLAYOFFS", club.league, club.league + club.division[:4].upper())
            terms = [(f"KXMLB{race}", club.abbreviation, None) for race in races]
            terms += [(f"KXMLBWINS-{club.abbreviation}", f"T{n}", n - _HALF) for n in range(22, 38, 2)]
            for series, outcome, strike in terms:
                event, kind = f"{series}-{year % 100}", "greater" if strike else ""
                self.list_contracts(
                    [
                        Contract(
                            ticker=f"{event}-{outcome}",
                            event=event,
                            series=series,
                            strike=strike,
                            strike_type=kind,
                        )
                    ]
                )

    def list_matches(self, count: int) -> None:
        """Five contracts each, and a past to rate the clubs on."""
        now, pairs = self.clock.now(), list(permutations(_ENGLISH, 2))
        for index, pair in enumerate(islice(cycle(pairs), 90)):
            goals = self._random.randrange(4), self._random.randrange(3)
            day = now.date() - timedelta(days=92 - index)
            self.feeds.publish("E0", day, *pair, goals, (2.1, 3.5, 3.7))
            self.feeds.publish("SP1", day, "Barcelona", "Sevilla", goals, (2.1, 3.5, 3.7))
            self.feeds.publish_international(day, "Spain", "Mexico", goals)
        # A pair's two meetings are on different days, so that no contract could be of either.
        for home, away in pairs[:count]:
            start = now + timedelta(hours=8 if home < away else 40)
            self.list_contracts(
                list(self.feeds.add("Premier League", home, away, start).contracts().values())
            )

    def follow(self, slate: Slate) -> None:
        """Move the market to about the model's prices. Until then its books are too wide to trade."""
        lines = (line for game in slate.games for bet in game.bets for line in bet.lines)
        self._fair = {
            line.ticker: 100 * float(line.chance) + self._random.gauss(0, 2.5)
            for line in lines
            if line.ticker and line.chance is not None
        }
        self.requote(1)

    def requote(self, share: float, *, always_moving: bool = False) -> None:
        for ticker, fair in self._fair.items():
            if self._random.random() < share:
                near = min(97, max(2, int(fair)))
                bids = [
                    b for b in range(near - 1, near + 2) if not always_moving or b != self._bids.get(ticker)
                ]
                bid = self._bids[ticker] = self._random.choice(bids)
                self.exchange.set_book(ticker, self._book(bid, bid + 1))

    def list_contracts(self, contracts: Iterable[Contract]) -> None:
        for listed in contracts:
            self.exchange.list_contract(listed, self._book(40, 60))

    def _book(self, bid: int, ask: int) -> Book:
        def levels(best: int) -> list[tuple[Decimal, Decimal]]:
            cents = range(best, max(0, best - _LEVELS), -1)
            return [(Decimal(cent) / 100, Decimal(self._random.randint(50, 5000))) for cent in cents]

        return Book.of(levels(bid), levels(100 - ask))

    def _answer(self, request: httpx.Request) -> httpx.Response:
        began = time.perf_counter()
        replies = {} if self.replies is None else self.replies
        if request.url not in replies:
            replies[request.url] = self._router(request)
        self.seconds += time.perf_counter() - began
        return replies[request.url]
