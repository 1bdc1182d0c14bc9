"""The simulated exchange's records of its one account, as they stand and as lagging reads show them."""

from collections import deque
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeAlias

from msgspec import Struct

from markets.broker import FillReport, OrderReport
from markets.contract import Contract, Side
from markets.money import ZERO, Count, Dollars


class Order(Struct, frozen=True):
    report: OrderReport
    count: Count
    updated: datetime
    cancel_on_pause: bool
    fills: tuple[FillReport, ...] = ()


class Position(Struct, frozen=True):
    ticker: str
    updated: datetime
    count: Count = ZERO
    """Negative for NO."""
    cost: Dollars = ZERO
    traded: Dollars = ZERO
    realized: Dollars = ZERO
    fees: Dollars = ZERO

    def held(self, side: Side) -> Count:
        return max(ZERO, side.signed(self.count))

    def after(self, fill: FillReport) -> tuple["Position", Dollars]:
        """The new position and the change in cash. A YES and a NO net off, and pay $1 at once."""
        netted = min(fill.count, self.held(fill.side.other))
        released = self.cost * netted / abs(self.count) if netted else ZERO
        position = Position(
            self.ticker,
            fill.at,
            count=self.count + fill.side.signed(fill.count),
            cost=self.cost - released + (fill.count - netted) * fill.price,
            traded=self.traded + fill.count * fill.price,
            realized=self.realized + netted * (1 - fill.price) - released,
            fees=self.fees + fill.fee,
        )
        return position, netted - fill.count * fill.price - fill.fee


class Settlement(Struct, frozen=True):
    contract: Contract
    position: Position
    revenue: Dollars
    at: datetime


class Restatement(Struct, frozen=True):
    fill: FillReport


class Transfer(Struct, frozen=True):
    shard: int
    amount: Dollars


Change: TypeAlias = Order | FillReport | Position | Settlement | Restatement | Transfer


@dataclass
class Records:
    """Lists are oldest first."""

    orders: dict[str, Order] = field(default_factory=dict)
    placed: list[OrderReport] = field(default_factory=list)
    """Each order as first reported, for finding orders by time."""
    resting: dict[str, Order] = field(default_factory=dict)
    fills: list[FillReport] = field(default_factory=list)
    positions: dict[str, Position] = field(default_factory=dict)
    settled: dict[str, Settlement] = field(default_factory=dict)
    cash: dict[int, Dollars] = field(default_factory=dict)

    @property
    def settlements(self) -> list[Settlement]:
        return list(self.settled.values())

    def enter(self, change: Change) -> None:
        match change:
            case Order(report=report):
                if report.id not in self.orders:
                    self.placed.append(report)
                self.orders[report.id] = self.resting[report.id] = change
                if not report.remaining:
                    del self.resting[report.id]
            case FillReport():
                self.fills.append(change)
            case Position():
                self.positions[change.ticker] = change
            case Settlement():
                self.settled[change.contract.ticker] = change
                self.positions.pop(change.contract.ticker, None)
            case Restatement(fill=new):
                self.fills = [new if fill.id == new.id else fill for fill in self.fills]
            case Transfer():
                self.cash[change.shard] = self.cash.get(change.shard, ZERO) + change.amount


class Account:
    def __init__(self) -> None:
        self.current = Records()
        self._lagging = Records()
        self._unseen: deque[tuple[datetime, Change]] = deque()

    def record(self, at: datetime, *changes: Change) -> None:
        for change in changes:
            self.current.enter(change)
            self._unseen.append((at, change))

    def deposit(self, transfer: Transfer) -> None:
        """Seen at once, so that funding does not wait on the lag."""
        self.current.enter(transfer)
        self._lagging.enter(transfer)

    def as_of(self, moment: datetime) -> Records:
        """The records with every change up to `moment` in them."""
        while self._unseen and self._unseen[0][0] <= moment:
            self._lagging.enter(self._unseen.popleft()[1])
        return self._lagging
