"""The one choke point between a signal and an order: the target, then every cap."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from functools import cached_property

from msgspec import Struct

from markets.fees import unit_cost
from markets.money import CENT, ONE, ZERO, Count, Dollars, Price
from markets.orders import OrderState
from markets.skips import Reason
from strategy.offer import Offer
from strategy.portfolio import Portfolio
from strategy.position import Order, Position, Status
from strategy.protocol import Protocol, Style
from strategy.signal import Signal
from strategy.sizing import kelly_count, walk
from wire.clock import eastern_day

REJECTIONS, REJECTIONS_WITHIN = 3, timedelta(hours=1)
"""After this many refusals of one bet in this long, stop asking for a while."""

Committed = Mapping[tuple[Reason, object], Dollars]
"""By cap, and by the game or date that the cap is on."""


class Plan(Struct, frozen=True, gc=False):
    price: Price
    count: Count
    target: Count
    bankroll: Dollars
    bound: Reason | None


class Exposure:
    """A portfolio's orders, indexed as the limits need them."""

    def __init__(
        self, portfolio: Portfolio, days: Mapping[str, date] | None = None, elsewhere: Committed | None = None
    ) -> None:
        """`days` has the date that each game is now on, since a bet outlives a postponement.

        `elsewhere` is what another ledger, such as one that was lost, has used of the same caps.
        """
        self.portfolio, self.days, self.elsewhere = portfolio, days or {}, elsewhere or {}

    @cached_property
    def bets(self) -> Mapping[str, list[Position]]:
        bets: dict[str, list[Position]] = {}
        for position in self.portfolio.positions.values():
            bets.setdefault(position.bet, []).append(position)
        return bets

    @cached_property
    def unfinished(self) -> list[tuple[Position, Order]]:
        """Orders that may still fill, or whose fills are not all booked."""
        return [
            (position, order)
            for position in self.portfolio.positions.values()
            if position.status is Status.OPEN
            for order in position.orders
            if order.filled > order.booked or order.pending
        ]

    @cached_property
    def resting(self) -> list[tuple[Position, Order]]:
        return [
            (p, order) for p, order in self.unfinished if order.state is OrderState.RESTING and order.pending
        ]

    @cached_property
    def committed(self) -> Committed:
        committed = defaultdict(Dollars, self.elsewhere)
        for position in self.portfolio.positions.values():
            moved_to = self.days.get(position.game, position.day)
            for order in position.orders:
                amount = order.commitment
                committed[Reason.GAME_CAP, position.game] += amount
                committed[Reason.DATE_CAP, position.day] += amount
                if moved_to != position.day and position.value is None:
                    committed[Reason.DATE_CAP, moved_to] += amount
                committed[Reason.DAY_CAP, eastern_day(order.at)] += amount
        return committed

    @cached_property
    def free_cash(self) -> Dollars:
        return self.portfolio.cash - sum(order.pending * order.cost for _, order in self.unfinished)

    def backed(self, bet: str) -> str | None:
        """The outcome that is held, or might be."""
        for position in self.bets.get(bet, ()):
            if position.status is not Status.UNFILLED:
                return position.outcome
        return None

    def rooms(self, offer: Offer, today: date, protocol: Protocol) -> dict[Reason, Dollars]:
        bankroll = self.portfolio.bankroll(today)
        caps = (
            (Reason.GAME_CAP, offer.game.id, protocol.game_cap),
            (Reason.DAY_CAP, today, protocol.day_cap),
            (Reason.DATE_CAP, offer.game.day, protocol.date_cap),
        )
        rooms = {cap: share * bankroll - self.committed.get((cap, on), ZERO) for cap, on, share in caps}
        return rooms | {Reason.NO_CASH: self.free_cash}


def plan_order(
    signal: Signal,
    exposure: Exposure,
    shard_cash: Dollars | None,
    style: Style,
    protocol: Protocol,
    now: datetime,
) -> Plan | Reason:
    offer, today = signal.offer, eastern_day(now)
    positions = exposure.bets.get(offer.bet, [])
    if block := _block(positions, now):
        return block
    orders = [order for position in positions for order in position.orders]
    bankroll = exposure.portfolio.bankroll(today)

    def cost(price: Price) -> Price:
        return unit_cost(price, signal.route.fees.multiplier)

    def target_at(price: Price) -> Count:
        if style.flat_stake is not None:
            return style.flat_stake * offer.stake // cost(price)
        return kelly_count(signal.probability, cost(price), bankroll, protocol.kelly_fraction * offer.stake)

    # The target ignores what is held, so the same signal always has the same target.
    limit, target = walk(signal.levels, target_at)
    wanted = (target - sum(order.standing for order in orders)) // ONE
    if wanted < ONE:
        return Reason.AT_TARGET if target >= ONE else Reason.TOO_SMALL

    if style.flat_stake is None:
        rooms = exposure.rooms(offer, today, protocol)
    else:
        rooms = {Reason.AT_TARGET: style.flat_stake * offer.stake - sum(order.commitment for order in orders)}
    if shard_cash is not None:
        rooms[Reason.SHARD_UNFUNDED] = shard_cash
    tightest = min(rooms, key=rooms.__getitem__)
    levels = [level for level in signal.levels if level[0] <= limit]
    price, count = walk(levels, lambda price: min(wanted, rooms[tightest] // cost(price)))
    if count < ONE:
        return tightest
    return Plan(price, count, target, bankroll, tightest if count < wanted else None)


def passed_cap(
    order: Order, offer: Offer, exposure: Exposure, style: Style, protocol: Protocol, now: datetime
) -> Reason | None:
    """A cap that a resting order counts toward, and that has since shrunk below what is committed."""
    if style.flat_stake is not None:
        return None
    rooms = exposure.rooms(offer, eastern_day(now), protocol)
    if eastern_day(order.at) != eastern_day(now):
        del rooms[Reason.DAY_CAP]
    return next((cap for cap, room in rooms.items() if room < -CENT), None)


def _block(positions: list[Position], now: datetime) -> Reason | None:
    rejections = 0
    for position in positions:
        if position.exited:
            return Reason.SOLD_BY_HAND
        if position.value is not None:
            return Reason.INACTIVE
        for order in position.orders:
            if order.state in (OrderState.INTENDED, OrderState.UNKNOWN):
                return Reason.UNKNOWN_ORDER
            rejections += order.refused and now - order.at < REJECTIONS_WITHIN
    return Reason.RECENTLY_REJECTED if rejections >= REJECTIONS else None
