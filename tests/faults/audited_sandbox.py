"""A sandbox that notes what was true whenever an order left, and that can die at any commit or request."""

import json
from bisect import insort
from collections import Counter, defaultdict
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from operator import itemgetter

import httpx
import sqlalchemy as sa

from db import schema
from db.database import Database
from markets.contract import Contract, Side
from markets.kalshi.baseball import WINNER_SERIES
from markets.kalshi.baseball_runs import TOTAL, TOTAL_SERIES, over
from tests.promotion import enter_forward_record
from tests.sandbox import SHARD, Opinionated, Sandbox
from trader.risk.promotion import latest_verdicts
from trader.simulator.exchange_state import ApiError
from wire.errors import Problem

OURS = "stakebook-"
RUNGS = (8, 9, 10)
MAKER = """
live_portfolio = "maker"
portfolios.maker.closes_minutes = 10
portfolios.maker.families = ["winner", "total", "match"]
"""
NOTICED = timedelta(minutes=10)
"""Longer than any read lag that the exchange admits to."""


class Crash(BaseException):
    """Nothing in the product catches it."""


@dataclass
class Sent:
    """A create as it left, whether or not it arrived. Its price and chance are for its own side."""

    at: datetime
    client_id: str
    ticker: str
    side: Side
    price: Decimal
    count: Decimal
    expires: datetime
    game: str
    day: date
    start: datetime
    bet: str
    outcome: object
    post_only: bool
    starters: tuple
    records_reach: datetime
    """In truth, whatever the exchange said."""


class AuditedSandbox(Sandbox):
    is_past_trial = False
    promotes_totals = True
    shard = SHARD

    def __init__(self, database_url=None, clock=None, *, bankroll=1000, kelly="0.25", posts=False, **options):
        super().__init__(database_url, clock, **options)
        self.bankroll, self.kelly = Decimal(bankroll), Decimal(kelly)
        self.exchange.fund(self.shard, 10 * bankroll)
        self.funded = self.exchange.cash()
        self.posts = posts
        """Whether real money follows `maker`, in every family and until the usual cut-off."""
        self.restart(trader_bankroll=bankroll, trader_protocol=f"kelly_fraction = {kelly}" + MAKER * posts)
        self.sent, self.chance_when_sent, self.findings, self.figures = [], {}, [], Counter()
        self.halted = False
        """Whether the operator has been told that trading is halted."""
        self.blocked = set()
        """The clubs that the operator has been told are blocked."""
        self.cancelled_by_hand, self.cancels_sent, self.pauses = {}, defaultdict(list), []
        """When each happened. The first two are by client id."""
        self.crashed_at = []
        self.tickers = {}
        """By Kalshi's event."""
        self.first_of_this_ledger = 0
        """In `sent`. Those before it were sent by ledgers that have been lost."""
        self.values = defaultdict(list)
        """By ticker, each value that it has been settled at, and when."""
        self.misled = False
        """Whether the exchange has ever given a false time for its records."""
        self.dies_at = lambda point: False
        self._dead, self._late, self._by_ticker, self._starts, self._observer = False, [], {}, {}, None
        self.kalshi.hook = self.mlb.hook = self._around_request

    def game(self, *arguments, **options):
        return self.follow(super().game(*arguments, **options))

    def follow(self, listed):
        self._by_ticker |= {listed.home: listed, listed.away: listed}
        self._starts[listed.event] = listed.game.start
        self.tickers[listed.event] = [listed.home, listed.away]
        return listed

    def settle(self, ticker, value):
        """Or change the value that it was settled at."""
        self.exchange.settle(ticker, value)
        self.values[ticker].append((self.clock.now(), Decimal(value)))

    def lose_database(self, new_url):
        self.restart(database_url=new_url)
        self._observer, self.halted, self.blocked = None, False, set()
        self.first_of_this_ledger = len(self.sent)
        self.figures["lost databases"] += 1

    @property
    def ours(self):
        """The client ids that the present ledger has sent."""
        return {sent.client_id for sent in self.sent[self.first_of_this_ledger :]}

    def list_ladder(self, listed, fees):
        event = f"{TOTAL_SERIES}-{listed.game.kalshi_code}"
        terms = {
            "event": event,
            "series": TOTAL_SERIES,
            "shard": SHARD,
            "fees": fees,
            "strike_type": "greater",
        }
        for runs in RUNGS:
            ticker = f"{event}-{runs}"
            self.exchange.list_contract(Contract(ticker=ticker, strike=runs - Decimal("0.5"), **terms))
            self._by_ticker[ticker] = listed
            self.tickers[listed.event].append(ticker)

    def _totals(self, game):
        return {over(runs): self.over(game.id, runs) for runs in RUNGS}

    def over(self, game, runs):
        """It moves with the home side's chance, so that one change of mind reprices both bets."""
        return min(0.97, max(0.03, self.chances.get(game, 0.5) + (9 - runs) / 10))

    def yes_chance(self, ticker):
        listed = self._by_ticker[ticker]
        if ticker.startswith(TOTAL_SERIES):
            return self.over(listed.game.id, int(ticker.rpartition("-")[2]))
        return self.chances[listed.game.id] if ticker == listed.home else 1 - self.chances[listed.game.id]

    @property
    def observer(self):
        """The database as another process sees it."""
        if self._observer is None:
            self._observer = self.enter_context(closing(Database(self.settings["database_url"])))
        return self._observer

    @property
    def daemon(self):
        if self._daemon is None:
            daemon = super().daemon
            if self.promotes_totals and not latest_verdicts(daemon.database):
                unproven = daemon.sports[0].families[-1]
                enter_forward_record(daemon, unproven.name, unproven.model)
            daemon.database.writing = self._around_commits(daemon.database.writing)
        return self._daemon

    def give_opinions(self, sport):
        super().give_opinions(sport)
        winner, total, *_ = sport.families  # No other family's contracts are listed.
        sport.families = [winner, Opinionated(total, TOTAL, self._totals)]

    def survive(self, action):
        """What `action` returns, or None if the process died in it."""
        try:
            return action()
        except Crash:
            self.figures["crashes"] += 1
            self.crashed_at.append(self.clock.now())
            self._dead = False
            self.restart()

    def tick(self, **time):
        self.wait(timedelta(**time or {"minutes": 1}))
        self.figures["ticks"] += 1
        report = self.survive(self.daemon.tick)
        if report and any(failure.code == Problem.code for failure in report.failures):
            self.find("unexpected error", report.failures)
        if report and not report.failures:
            self._check_resting()
        return report

    def wait(self, time):
        until = self.clock.now() + time
        while self._late and self._late[0][0] <= until:
            due, sent = self._late.pop(0)
            self.clock.sleep(max(0, (due - self.clock.now()).total_seconds()))
            with suppress(ApiError):
                terms = {"expires": sent.expires, "cancel_on_pause": True, "post_only": sent.post_only}
                self.exchange.place(sent.ticker, sent.side, sent.price, sent.count, sent.client_id, **terms)
        self.clock.sleep(max(0, (until - self.clock.now()).total_seconds()))

    def wait_for_late_creates(self):
        if self._late:
            self.wait(self._late[-1][0] - self.clock.now())

    def late_create(self, minutes):
        """A fault: the create times out, and reaches the book that much later."""

        def fault(app, request):
            insort(
                self._late, (self.clock.now() + timedelta(minutes=minutes), self.sent[-1]), key=itemgetter(0)
            )
            self.figures["late arrivals"] += 1
            raise httpx.ReadTimeout("the request is stuck")

        return fault

    def find(self, check, detail):
        self.findings.append(f"{check}: {detail} (at {self.clock.now():%d %b %H:%M:%S})")

    def multiplier(self, ticker):
        return max(1, self.exchange.markets[ticker].contract.fees.multiplier)

    def cost(self, ticker, price, *, maker=False):
        """Of one contract with its fee, unrounded."""
        return price + Decimal("0.0175" if maker else "0.07") * self.multiplier(ticker) * price * (1 - price)

    def chance(self, sent):
        yes = round(Decimal(self.yes_chance(sent.ticker)), 4)
        return yes if sent.side is Side.YES else 1 - yes

    def _point(self, name):
        # A dead process does nothing more, whatever its `finally` blocks say.
        self._dead = self._dead or self.dies_at(name)
        if self._dead:
            raise Crash(name)

    def _around_commits(self, writing):
        depth = 0

        @contextmanager
        def mortal():
            nonlocal depth
            depth += 1
            try:
                with writing() as connection:
                    yield connection
                    if depth == 1:
                        self._point("before commit")
                if depth == 1:
                    self._point("after commit")
            finally:
                depth -= 1

        return mortal

    def _around_request(self, app, request):
        self._point(f"before {request.method}")
        if self._late:
            self.wait(timedelta(0))
        if request.method == "POST":
            self._note_create(json.loads(request.content))
        elif request.method == "DELETE":
            order = self.exchange.account.current.orders[request.url.path.rpartition("/")[2]].report
            self.cancels_sent[order.client_id].append(self.clock.now())
            if not order.client_id.startswith(OURS):
                self.find("manual order cancelled", order)
        try:
            return app(request)
        finally:
            self._point(f"after {request.method}")

    def _note_create(self, body):
        listed, buys_yes = self._by_ticker[body["ticker"]], body["side"] == "bid"
        bet = body["ticker"].partition("-")[0]
        sent = Sent(
            at=self.clock.now(),
            client_id=body["client_order_id"],
            ticker=body["ticker"],
            side=Side.YES if buys_yes else Side.NO,
            price=Decimal(body["price"]) if buys_yes else 1 - Decimal(body["price"]),
            count=Decimal(body["count"]),
            expires=datetime.fromtimestamp(body["expiration_time"], UTC),
            game=listed.event,
            day=listed.game.matchup.day,
            start=listed.game.start,
            bet=bet,
            outcome=buys_yes == (body["ticker"] == listed.home)
            if bet == WINNER_SERIES
            else (body["ticker"], buys_yes),
            post_only=body["post_only"],
            starters=self.starters(listed.game),
            records_reach=self.clock.now() - self.exchange.read_lag,
        )
        self.sent.append(sent)
        self.chance_when_sent[sent.client_id] = self.chance(sent)
        if objection := self._objection(sent):
            self.find(objection, sent)
        with self.observer.reading() as connection:
            saved = sa.select(schema.receipts).where(schema.receipts.c.key == f"client:{sent.client_id}")
            if not connection.execute(saved).first():
                self.find("order without a saved intent", sent)
        noticed = max(NOTICED, self.exchange.read_lag + timedelta(minutes=2))
        for order in self.exchange.orders:
            theirs = order.ticker in self.tickers[sent.game] and not order.client_id.startswith(OURS)
            if theirs and (order.filled or order.remaining) and order.created < sent.at - noticed:
                self.find("order on the operator's game", sent)

    def starters(self, game):
        return game.matchup.away.starter, game.matchup.home.starter

    def _objection(self, sent):
        """Why this order should not be on the book now."""
        game = self._by_ticker[sent.ticker].game
        start = min(game.start, self._starts[sent.game])
        if self.halted:
            return "order while halted"
        if self.blocked.intersection(self._by_ticker[sent.ticker].clubs):
            return "order on a blocked club"
        if game.code != "S" or self.clock.now() >= start:
            return "order after first pitch, or on a game that is off"
        if sent.expires > start - timedelta(minutes=10) or game.start != sent.start:
            return "order outlives the entry window"
        if None in self.starters(game):
            return "order with no starter named"
        if sent.post_only != self.posts:
            return "order is post-only when it should not be, or the reverse"
        if sent.post_only and sent.starters != self.starters(game):
            return "bid outlives a starter"
        edge = self.chance(sent) - self.cost(sent.ticker, sent.price, maker=sent.post_only)
        return None if Decimal("0.05") <= edge <= Decimal("0.1501") else "order outside the gate"

    def _check_resting(self):
        """A good tick leaves nothing on the book that it could see and should have cancelled."""
        seen_by = self.clock.now() - self.exchange.read_lag - timedelta(minutes=4)
        resting = self.exchange.account.current.resting.values()
        old = {order.report.client_id for order in resting if order.report.created < seen_by}
        for sent in self.sent[self.first_of_this_ledger :] if old else ():
            if sent.client_id in old and (objection := self._objection(sent)):
                self.find(f"not cancelled, {objection}", sent)
