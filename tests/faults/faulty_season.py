"""A seeded, synthetic season in which the games, the market, the network and the operator all misbehave."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from random import Random

from markets.book import Book
from markets.contract import Side
from markets.fees import FeeTerms
from tests.faults.audit import audit, audit_ledger, reckon
from tests.faults.audited_sandbox import OURS, AuditedSandbox
from tests.sandbox import CANCEL, CREATE, FEES, Listed
from tests.trader.simulator.faults import hang, lost_reply, lost_request, status
from trader.risk.blocks import Request, request_block
from trader.risk.halts import REQUESTED
from trader.risk.known_targets import Known, resolve
from trader.simulator.exchange_state import ApiError
from wire.clock import eastern_day

GAMES_AT_ONCE = 5
NETWORK_FAULTS = (
    lost_request,
    lost_reply,
    hang(after_work=True),
    status(500),
    status(503, after_work=True),
    status(504, b"<html>", after_work=True),
    status(429, {"error": "too many requests"}),
    status(200, b"{}", after_work=True),
)


@dataclass
class Fixture:
    listed: Listed
    settles: datetime
    value: Decimal | None = None
    """A fair price, if the game is off."""
    touched: bool = False
    """By the operator."""


class Market:
    """What happens to games and their contracts between ticks."""

    ladders = 0
    """The share of games that have totals too."""

    def __init__(self, sandbox, random):
        self.sandbox, self.exchange, self.random = sandbox, sandbox.exchange, random
        self.fixtures, self.settled = [], []

    def opinion(self, listed):
        return self.random.uniform(0.2, 0.88)

    def hours_ahead(self):
        return self.random.choice([0.4, 2, 4, 7, 14])

    def list_game(self):
        random = self.random
        fees = FeeTerms(FEES.kind, Decimal(random.choice(["1", "1", "1", "0.5", "2"])))
        listed = self.sandbox.game(hours=self.hours_ahead(), fees=fees)
        self.sandbox.believe(listed, self.opinion(listed))
        if random.random() < self.ladders:
            self.sandbox.list_ladder(listed, fees)
        fixture = Fixture(listed, listed.game.start + timedelta(hours=random.uniform(3, 4)))
        self.fixtures.append(fixture)
        self.requote(fixture)
        return fixture

    def upcoming(self):
        return [f for f in self.fixtures if f.listed.game.code == "S" and f.value is None]

    def requote(self, fixture):
        random, listed = self.random, fixture.listed
        error = random.gauss(0.03, 0.08)
        for ticker in self.sandbox.tickers[listed.event]:
            fair = 100 * (self.sandbox.yes_chance(ticker) + (error if ticker == listed.away else -error))
            bid = min(93, max(5, round(fair + random.uniform(-2, 1))))
            ask = bid + random.choice([1, 1, 1, 2, 3, 9])
            self.exchange.set_book(ticker, Book.of(self._levels(bid), self._levels(100 - ask)))

    def rethink(self, fixture):
        chance = self.sandbox.chances[fixture.listed.game.id] + self.random.gauss(0, 0.04)
        self.sandbox.believe(fixture.listed, min(0.95, max(0.05, chance)))

    def fill(self, fixture):
        for order in self.exchange.orders:
            if order.remaining and order.ticker in self.sandbox.tickers[fixture.listed.event]:
                part = Decimal(self.random.randint(1, 1500)) / 100
                self.exchange.fill(order.id, min(part, order.remaining))

    def sell_in_public(self, fixture):
        """To the best bid on one side of each market, which moves real and paper orders up their queues."""
        for ticker in self.sandbox.tickers[fixture.listed.event]:
            side = self.random.choice(list(Side))
            if bid := self.exchange.shown(ticker).bid(side):
                self.exchange.trade(ticker, side.other, side.price(bid), self.random.randint(1, 40))

    def move(self, fixture):
        game = fixture.listed.game
        start = game.start + timedelta(minutes=self.random.choice([-90, -30, 20, 60]))
        if eastern_day(start) == eastern_day(game.start):
            game.move(start)

    def scratch(self, fixture):
        home = fixture.listed.game.matchup.home
        fixture.listed.game.name_starter(home.club, self.random.choice([None, 9_000_001, 9_000_002]))

    def postpone(self, fixture):
        game = fixture.listed.game
        game.postpone(self.random.choice([None, game.start + timedelta(days=1)]))
        fixture.value = Decimal(self.random.randint(20, 80)) / 100

    def relist(self, fixture):
        other = self.random.choice(self.upcoming())
        if other is fixture or self.random.random() < 0.5:
            self.sandbox.relist(fixture.listed)
        else:
            self.sandbox.swap_ids(fixture.listed, other.listed)
        self.sandbox.figures["relisted games"] += 1

    def trade_by_hand(self, fixture):
        """Sell some, all or more than all of our position, or else buy or bid for themselves. Once a game."""
        random, held = self.random, self.exchange.positions
        tickers = self.sandbox.tickers[fixture.listed.event]
        ticker = random.choice([ticker for ticker in tickers if ticker in held] or tickers)
        side = random.choice(list(Side))
        count = (abs(held.get(ticker, 8)) * Decimal(random.choice(["0.5", "1", "1", "1.5"]))).quantize(
            Decimal("0.01")
        )
        price = random.choice([Decimal("0.99"), Decimal("0.99"), Decimal("0.30")])
        if not fixture.touched:
            try:
                self.exchange.place(ticker, side, price, count)
            except ApiError:
                return
            fixture.touched = True
            self.sandbox.figures["manual orders"] += 1

    def cancel_by_hand(self, fixture):
        tickers = self.sandbox.tickers[fixture.listed.event]
        for order in self.exchange.orders:
            if order.remaining and order.ticker in tickers and order.client_id.startswith(OURS):
                self.exchange.cancel(order.id)
                self.sandbox.cancelled_by_hand[order.client_id] = self.sandbox.clock.now()
                self.sandbox.figures["cancels by hand"] += 1

    def settle(self, fixture):
        listed = fixture.listed
        value = fixture.value
        if value is None:
            value = int(self.random.random() < self.sandbox.chances[listed.game.id])
        self.pay(listed, value)
        self.fixtures.remove(fixture)
        self.settled.append((self.sandbox.clock.now(), listed, value))

    def pay(self, listed, value):
        for ticker in self.sandbox.tickers[listed.event]:
            self.sandbox.settle(ticker, 1 - value if ticker == listed.away else value)

    def _levels(self, best):
        return [
            (Decimal(cents) / 100, Decimal(self.random.randint(80, 2500)) / 100)
            for cents in range(best, max(0, best - self.random.randint(1, 3)), -1)
        ]


class FaultySeason(Market):
    ladders = 0.5

    def __init__(self, sandbox, random, new_database):
        """`new_database` gives the address of an empty one."""
        super().__init__(sandbox, random)
        self._new_database = new_database
        self.events = {
            self.requote: 0.9,
            self.rethink: 0.3,
            self.fill: 0.5,
            self.sell_in_public: 0.3,
            self.move: 0.03,
            self.scratch: 0.03,
            self.postpone: 0.02,
            self.relist: 0.02,
            self.trade_by_hand: 0.06,
            self.cancel_by_hand: 0.1,
            self._block: 0.01,
        }
        self.upsets = {
            self._change_weather: 0.1,
            self._pause: 0.008,
            self._halt: 0.01,
            self._resume: 0.25,
            self._unblock: 0.1,
            self._correct_a_settlement: 0.03,
            self._lose_database: 0.002,
            sandbox.restart: 0.003,
            lambda: reckon(sandbox): 0.008,
        }
        self._change_weather()

    def step(self):
        """Time passes, things happen, and the daemon ticks."""
        random, sandbox = self.random, self.sandbox
        minutes = random.choices([1, 5, 30, 300, 20 * 1440], [560, 230, 180, 29, 1])[0]
        sandbox.wait(timedelta(minutes=minutes))
        self._play()
        if len(self.upcoming()) < GAMES_AT_ONCE and random.random() < 0.4:
            self.list_game()
        for event, chance in self.events.items():
            if random.random() < chance and (upcoming := self.upcoming()):
                event(random.choice(upcoming))
        for upset, chance in self.upsets.items():
            if random.random() < chance:
                upset()
        sandbox.tick(seconds=1)

    def _play(self):
        now = self.sandbox.clock.now()
        for listed in self.sandbox.listed:
            if listed.game.code == "S" and now >= listed.game.start:
                listed.game.begin()
            if listed.game.code == "I" and now >= listed.game.start + timedelta(hours=2.5):
                listed.game.finish(*self.random.sample(range(9), 2))
        for fixture in [fixture for fixture in self.fixtures if now >= fixture.settles]:
            self.settle(fixture)

    def _change_weather(self):
        random, sandbox = self.random, self.sandbox
        sandbox.kalshi.heal()
        sandbox.mlb.heal()
        self._set_exchanges_clock()
        rough = random.choice([0, 0.03, 0.1])
        late = sandbox.late_create(random.choice([1.5, 8, 45]))
        sandbox.kalshi.inject(late, *CREATE, times=None, chance=rough)
        for fault in NETWORK_FAULTS if rough else ():
            for write in (CREATE, CANCEL):
                sandbox.kalshi.inject(fault, *write, times=None, chance=rough)
            for service in (sandbox.kalshi, sandbox.mlb):
                service.inject(fault, "GET", times=None, chance=rough / 20)
        if random.random() < 0.15:
            path = random.choice(["/portfolio/fills", "/portfolio/orders", "/markets", "/events", "/"])
            sandbox.kalshi.inject(random.choice(NETWORK_FAULTS), "GET", path, times=random.randint(4, 40))
        odds = {"GET": rough / 200, "commit": rough / 50, "POST": rough, "DELETE": rough}
        fate = Random(random.random())  # Its own, so that one more commit in a tick changes no game.
        sandbox.dies_at = lambda point: fate.random() < odds[point.split()[1]]

    def _set_exchanges_clock(self):
        """Its records lag. Now and then it says that they do not, or gives a time that is hours out."""
        random, sandbox = self.random, self.sandbox
        sandbox.lag_records(random.choice([0, 0, 2, 70, 200, 480]) / 60)
        if random.random() < 0.15:
            sandbox.lag_records(random.choice([0, 8, 30]), admitted=False)
            self.exchange.freshness_error += timedelta(hours=random.choice([0, 0, 3, -3]))
            sandbox.misled = True
            sandbox.figures["spells of a false clock"] += 1

    def _correct_a_settlement(self):
        recent = [each for each in self.settled if self.sandbox.clock.now() - each[0] < timedelta(days=2)]
        if recent:
            _, listed, value = chosen = self.random.choice(recent)
            self.settled.remove(chosen)
            self.pay(listed, self.random.choice([1 - value, Decimal("0.5")]))
            self.sandbox.figures["corrected games"] += 1

    def _lose_database(self):
        """With whatever was in doubt or resting. The old ledger is audited as it stands."""
        audit_ledger(self.sandbox)
        self.sandbox.lose_database(self._new_database())

    def _block(self, fixture):
        sandbox = self.sandbox
        club = self.random.choice(fixture.listed.clubs)
        request_block(sandbox.observer, Request(club, resolve(club, Known(clubs=(club,))), None))
        sandbox.blocked.add(club)
        sandbox.figures["blocks"] += 1
        sandbox.survive(sandbox.daemon.block)

    def _unblock(self):
        sandbox = self.sandbox
        if sandbox.blocked:
            club = min(sandbox.blocked)
            sandbox.blocked.remove(club)
            sandbox.survive(lambda: sandbox.daemon.unblock(club))

    def _pause(self):
        self.sandbox.pauses.append(self.sandbox.clock.now())
        self.exchange.pause(cancels_too=self.random.random() < 0.5)

    def _halt(self):
        sandbox = self.sandbox
        sandbox.halted = True
        if self.random.random() < 0.5:
            sandbox.restart(trader_halt=True)
        else:
            REQUESTED.put(sandbox.observer, True)
            sandbox.survive(sandbox.daemon.halt)

    def _resume(self):
        """Also after the brake."""
        sandbox = self.sandbox
        self.exchange.resume()
        if sandbox.settings.get("trader_halt"):
            sandbox.restart(trader_halt=None)
        if sandbox.halted or self.random.random() < 0.1:
            sandbox.halted = False
            sandbox.survive(sandbox.daemon.resume)


def run(seed, ticks, new_database, kinds=(AuditedSandbox, FaultySeason)):
    """Play one season and audit it. The seed also picks the bankroll, and a stake from slight to reckless.

    In every third season, real money posts bids.
    """
    make_sandbox, make_season = kinds
    random = Random(seed)
    terms = {
        "bankroll": random.choice([200, 1000, 2500]),
        "kelly": random.choice(["0.05", "0.1", "0.25", "0.6"]),
        "posts": seed % 3 == 2,
    }
    with make_sandbox(new_database(), over_http=False, seed=seed, **terms) as sandbox:
        sandbox.exchange.keys.check = lambda request, now: None  # Only for speed.
        sandbox.exchange.page_size = random.choice([1000, 1000, 40])
        season = make_season(sandbox, random, new_database)
        for _ in range(GAMES_AT_ONCE):
            season.list_game()
        while sandbox.figures["ticks"] < ticks:
            season.step()
        return audit(sandbox)
