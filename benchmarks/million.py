"""A synthetic ledger of any length, written through the real accounting and hash chain.

    python -m benchmarks.million sqlite:///million.db [ENTRIES]

It is shaped like years of trading: 15 games a day with four bets on each, one live and four paper
portfolios, forecasts and skips that change, partial fills, cancellations, closes and grades.
"""

import random
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from math import exp, factorial
from typing import Any

from msgspec.structs import replace

from db.database import Database
from db.ledger import Ledger
from markets.contract import Side
from markets.fees import FeeTerms, charge, unit_cost
from markets.money import ONE, ZERO, probability
from markets.orders import OrderState
from markets.skips import Reason
from sports.baseball.clubs import CLUBS
from strategy.accounting import entries
from strategy.accounting.entries import Mode
from strategy.accounting.position import Position
from strategy.evaluation.promotion import EXEMPT_FAMILY
from strategy.forecast import Distribution, Layer
from strategy.rule.config import load_rule
from strategy.rule.entry_writer import EntryWriter
from strategy.rule.signal import Decision, passes
from trader.engine.session import ADOPTED, EXCHANGE
from trader.engine.slate import SLATE, Slate, SlateBet, SlateGame, SlateLine
from trader.engine.tick_report import REPORT, Report
from wire.clock import ManualClock, eastern_day
from wire.errors import BadInput

FIRST_MORNING = datetime(2021, 4, 1, 13, tzinfo=UTC)
_PORTFOLIOS = [(Mode.LIVE, "strict", Decimal("0.05"))] + [
    (Mode.PAPER, name, Decimal(min_edge))
    for name, min_edge in (("strict", "0.05"), ("loose", "0.02"), ("shadow", "0"), ("early", "0.04"))
]
_LADDERS = {"winner": 0, "total": 8.9, "spread": 2.8, "strikeouts": 5.2}
"""The mean of each family's count. The winner has none."""
_RULE_CHANGES_EVERY = 365


@dataclass
class _Bet:
    game: SlateGame
    family: str
    lines: list[SlateLine]
    """The first is the one that is backed."""

    @property
    def key(self) -> str:
        return f"{self.game.id}/{self.family}"

    @property
    def edge(self) -> Decimal:
        return (self.lines[0].chance or ZERO) - unit_cost(self.lines[0].ask or ONE, ONE)


class _Seasons:
    def __init__(self, database: Database) -> None:
        self.ledger, self.clock = Ledger(database), ManualClock(FIRST_MORNING)
        if self.ledger.seq:
            raise BadInput("That database has a ledger already. Name an empty one.")
        self._random, self._days = random.Random(0), 0
        protocols: dict[str, entries.Adoption] = {}
        self._writers = {
            mode: EntryWriter(self.ledger, self.clock, mode, load_rule(), protocols)
            for mode in (Mode.PAPER, Mode.LIVE)
        }
        self._record = self._writers[Mode.PAPER].record
        self._record(entries.Opening(format=entries.FORMAT, exchange="prod"))
        self.ledger.keep(EXCHANGE, "prod")

    def morning(self) -> list[_Bet]:
        if self._days % _RULE_CHANGES_EVERY == 0:
            self._new_year()
        self._days += 1
        bets = list(self._bets())
        for bet in bets:
            self._forecast(bet, Layer.EARLY)
            self._record(entries.SkipEntry(bet=bet.key, portfolio=None, reason=Reason.WIDE.value), bet.family)
            for mode, name, min_edge in _PORTFOLIOS:
                if mode is Mode.LIVE and bet.family != EXEMPT_FAMILY:
                    skip = entries.SkipEntry(
                        bet=bet.key, portfolio=name, reason=Reason.GATE_CLOSED, edge=bet.edge
                    )
                    self._writers[mode].record(skip, bet.family)
                elif passes(bet.edge, min_edge):
                    self._order(bet, mode, name)
                else:
                    skip = entries.SkipEntry(
                        bet=bet.key, portfolio=name, reason=Reason.NO_EDGE, edge=bet.edge
                    )
                    self._writers[mode].record(skip, bet.family)
        self.ledger.commit()
        return bets

    def night(self, bets: list[_Bet]) -> None:
        self.clock.sleep(8 * 3600)
        for bet in bets:
            self._forecast(bet, Layer.CONFIRMED)
        self.clock.sleep(6 * 3600)
        held = [(p, position) for p in self.ledger.portfolios.values() for position in p.open]
        for bet in bets:
            drift, luck = Decimal(self._random.randint(-2, 2)) / 100, self._random.random()
            marks = [_mark(line, drift, luck) for line in bet.lines]
            for portfolio, position in held:
                if position.bet == bet.key:
                    self._settle(portfolio.mode, portfolio.name, position, marks[0])
            about: Any = {
                "bet": bet.key,
                "family": bet.family,
                "title": bet.game.title,
                "start": bet.game.start,
            }
            self._record(
                entries.Grade(**about, game=bet.game.id, model=_model(bet.family), marks=tuple(marks))
            )
        self.clock.sleep(10 * 3600)

    def _new_year(self) -> None:
        writer = self._writers[Mode.PAPER]
        writer.rule = load_rule(f"max_spread = 0.06{self._days // _RULE_CHANGES_EVERY}")
        adopted = [self._record(writer.protocol_for(family, _model(family)), family) for family in _LADDERS]
        self.ledger.keep(ADOPTED, {adoption.family: adoption.protocol for adoption in adopted})
        for mode, name, _ in _PORTFOLIOS:
            self._writers[mode].record(entries.Deposit(portfolio=name, amount=Decimal(2000)))

    def _bets(self) -> Iterator[_Bet]:
        clubs = [club.abbreviation for club in self._random.sample(CLUBS, len(CLUBS))]
        for number, (away, home) in enumerate(zip(clubs[::2], clubs[1::2], strict=True)):
            start = self.clock.now() + timedelta(hours=9, minutes=5 * number)
            notes = {"away starter": f"{away} Pitcher", "home starter": f"{home} Pitcher"}
            name = f"{self._days}{number:02}"
            game = SlateGame(name, "baseball", f"{away} at {home}", start, True, away, home, False, notes, [])
            for family, mean in _LADDERS.items():
                fair = self._random.uniform(0.35, 0.65)
                steps = {f"over {int(mean) - 1.5 + n}": fair + 0.2 - 0.1 * n for n in (2, 0, 1, 3, 4)}
                lean = self._random.gauss(0.01, 0.035)
                chances = steps if mean else {home: fair, away: 1 - fair}
                lines = [
                    _line(outcome, chance, lean * (1 if mean or outcome == home else -1), f"{family}-{name}")
                    for outcome, chance in chances.items()
                ]
                yield _Bet(game, family, lines)

    def _forecast(self, bet: _Bet, layer: Layer) -> None:
        chances = {line.outcome: line.chance or ZERO for line in bet.lines}
        about: Any = {"bet": bet.key, "family": bet.family, "title": bet.game.title, "start": bet.game.start}
        self._record(entries.ForecastEntry(**about, layer=layer, chances=chances), bet.family)

    def _order(self, bet: _Bet, mode: Mode, name: str) -> None:
        line: Any = bet.lines[0]
        game, record, seq = bet.game, self._writers[mode].record, self.ledger.seq + 1
        count, fee = Decimal(self._random.randint(4, 24)), unit_cost(line.ask, ONE) - line.ask
        about: Any = dict(portfolio=name, position=seq, bet=bet.key, ticker=line.ticker, side=Side.YES)  # noqa: C408
        intent = entries.Intent(
            **about, family=bet.family, game=game.id, title=game.title, day=eastern_day(game.start),
            scheduled=game.start, expires=game.start - timedelta(minutes=10), shard=0, outcome=line.outcome,
            price=line.ask, count=count, probability=line.chance, fee=fee, multiplier=ONE, edge=bet.edge,
            bid=line.bid, asks=((line.ask, count),), bankroll=Decimal(2000), target=count, bound=None,
        )  # fmt: skip
        protocol = record(intent, bet.family).protocol
        filled = self._random.choice((ZERO, count // 2, *[count] * 6))
        state = OrderState.FILLED if filled == count else OrderState.RESTING
        record(entries.Acknowledgement(**about, order=seq, state=state, filled=filled), under=protocol)
        if filled:
            traded: Any = {
                "price": line.ask,
                "count": filled,
                "fee": charge(line.ask, filled, FeeTerms("quadratic", ONE))[0],
                "traded_at": self.clock.now(),
            }
            record(entries.Fill(**about, **traded, order=seq, taker=True), under=protocol)

    def _settle(self, mode: Mode, name: str, position: Position, mark: entries.Mark) -> None:
        about: Any = {"portfolio": name, "position": position.id, "bet": position.bet}
        about |= {"ticker": position.ticker, "side": position.side}
        order, record = position.orders[0], self._writers[mode].record
        if order.pending:
            update: Any = {"state": OrderState.EXPIRED, "filled": order.filled, "dead": order.pending}
            record(entries.Cancellation(**about, **update, order=order.id), under=order.protocol)
        if position.bought:
            record(entries.Close(**about, price=mark.close or ZERO), under=order.protocol)
            profit = replace(position, value=mark.value).profit
            paid: Any = {"value": mark.value, "count": position.count, "profit": profit}
            record(entries.Settlement(**about, **paid, settled_at=self.clock.now()), under=order.protocol)


def _model(family: str) -> str:
    return f"synthetic {family}"


def _line(outcome: str, fair: float, lean: float, event: str) -> SlateLine:
    bid = Decimal(int(100 * fair)) / 100
    ticker = f"SYNTHETIC-{event}-{outcome}".upper().replace(" ", "")
    return SlateLine(
        outcome, probability(min(0.99, max(0.01, fair + lean))), ticker, bid, bid + Decimal("0.01")
    )


def _mark(line: SlateLine, drift: Decimal, luck: float) -> entries.Mark:
    close = (line.mid or ZERO) + drift
    return entries.Mark(line.outcome, dict.fromkeys(Layer, line.chance or ZERO), close, Decimal(luck < close))


def _slate(bets: list[_Bet]) -> Slate:
    for bet in bets:
        mean = _LADDERS[bet.family]
        pmf = tuple(exp(-mean) * mean**count / factorial(count) for count in range(25))
        drawn = (Distribution(bet.family.capitalize(), pmf),) if mean else ()
        backed = bet.lines[0].outcome
        decisions = {
            mode.key(name): Decision(None if bet.edge >= min_edge else Reason.NO_EDGE, backed, bet.edge)
            for mode, name, min_edge in _PORTFOLIOS
        }
        bet.game.bets.append(
            SlateBet(bet.key, bet.family, bet.family, Layer.EARLY, bet.lines, drawn, None, decisions)
        )
    return Slate(list({bet.game.id: bet.game for bet in bets}.values()))


def generate(database: Database, length: int = 1_000_000) -> datetime:
    """Fill an empty database with at least that many entries. Gives the time of the last tick."""
    seasons = _Seasons(database)
    bets = seasons.morning()
    while seasons.ledger.seq < length:
        seasons.night(bets)
        bets = seasons.morning()
    now = seasons.clock.now()
    report = Report(
        at=now, seconds=0.4, portfolio=Mode.LIVE.value, why="This ledger is synthetic.", games=15,
        priced=len(bets), placed={}, skips={}, failures=[], warnings=[], last_good=now, failed_in_a_row=0,
    )  # fmt: skip
    seasons.ledger.keep(REPORT, report)
    seasons.ledger.keep(SLATE, _slate(bets))
    seasons.ledger.commit()
    return now


if __name__ == "__main__":
    with closing(Database(sys.argv[1])) as opened:
        generate(opened, *map(int, sys.argv[2:3]))
