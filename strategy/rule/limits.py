"""Sizes an order: to its target, and then down to what every cap has room for."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property

from msgspec import Struct

from markets.fees import unit_cost
from markets.kalshi.tickers import event_code
from markets.money import CENT, ONE, ZERO, Count, Dollars, Price
from markets.orders import OrderState, Placement
from markets.skips import Reason
from strategy.accounting.bet_names import question
from strategy.accounting.portfolio import Portfolio
from strategy.accounting.position import Order, Position, PositionStatus
from strategy.rule.config import PortfolioConfig, RuleConfig
from strategy.rule.opportunity import Opportunity
from strategy.rule.signal import Signal
from strategy.rule.sizing import kelly_count, walk
from wire.clock import eastern_day

UNRESOLVED = (OrderState.INTENDED, OrderState.UNKNOWN, OrderState.ABSENT)
"""Absent is among them because it rests on the exchange's clock, and a create can arrive late."""

Committed = Mapping[tuple[Reason, object], Dollars]
"""By cap, and by the game, event or date that the cap is on."""
GameDays = Mapping[str, Collection[date]]
"""The dates that each game may now be on, by the league's id and by the exchange's event."""


class Plan(Struct, frozen=True, gc=False):
    price: Price
    count: Count
    """Zero if there is room for none."""
    target: Count
    bankroll: Dollars
    bound: Reason | None
    """What cut it down."""
    placement: Placement = Placement.TAKE


def at_stake(order: Order) -> Dollars:
    """What an order counts toward the caps. One ruled absent may yet turn up, so it counts in full."""
    return order.count * order.cost if order.state is OrderState.ABSENT else order.commitment


class Exposure:
    """A portfolio's orders, indexed as the limits need them."""

    def __init__(
        self, portfolio: Portfolio, days: GameDays | None = None, elsewhere: Committed | None = None
    ) -> None:
        """`days` matters because a bet outlives a postponement.

        `elsewhere` is what another ledger, such as one that was lost, has used of the same caps.
        """
        self.portfolio = portfolio
        self.days = days or {}
        self.elsewhere = elsewhere or {}
        self._counted: tuple[Mapping[int, Position], Committed] = {}, self.elsewhere

    def after(self, portfolio: Portfolio) -> "Exposure":
        """Of the same portfolio, after more entries."""
        exposure = Exposure(portfolio, self.days, self.elsewhere)
        exposure._counted = self._counted
        return exposure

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
            if position.status is PositionStatus.OPEN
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
        """Positions are immutable, so only those that are not the ones last counted are counted again."""
        counted, totals = self._counted
        committed, positions = dict(totals), self.portfolio.positions
        gone = [(old, -ONE) for key, old in counted.items() if positions.get(key) is not old]
        new = [(position, ONE) for key, position in positions.items() if counted.get(key) is not position]
        for position, sign in (*gone, *new):
            for cap, amount in self._charges(position):
                if total := committed.pop(cap, ZERO) + sign * amount:
                    committed[cap] = total
        self._counted = positions, committed
        return committed

    def _charges(self, position: Position) -> Iterator[tuple[tuple[Reason, object], Dollars]]:
        event = event_code(position.ticker)
        dates = {position.day}
        if position.value is None:
            dates.update(self.days.get(position.game) or self.days.get(event, ()))
        for order in position.orders:
            amount = at_stake(order)
            for name in (position.game, event):
                yield (Reason.GAME_CAP, name), amount
            for day in dates:
                yield (Reason.DATE_CAP, day), amount
            yield (Reason.DAY_CAP, eastern_day(order.at)), amount
            if position.status is PositionStatus.OPEN:
                yield (Reason.OPEN_CAP, None), order.commitment

    @cached_property
    def absent(self) -> list[Order]:
        orders = (order for position in self.portfolio.positions.values() for order in position.orders)
        return [order for order in orders if order.state is OrderState.ABSENT]

    @cached_property
    def free_cash(self) -> Dollars:
        return self.portfolio.cash - sum(order.pending * order.cost for _, order in self.unfinished)

    def backed(self, bet: str) -> str | None:
        """The outcome that is held, or might be."""
        for position in self.bets.get(bet, ()):
            if position.status is not PositionStatus.UNFILLED:
                return position.outcome
        return None

    def on_bet(self, opportunity: Opportunity) -> list[Position]:
        """Under any model, and by the exchange's event too, since a league relists and swaps its ids."""
        tickers = {route.contract.ticker for route in opportunity.routes}
        codes = set(map(event_code, tickers))
        events = {route.contract.event for route in opportunity.routes}
        game = opportunity.game.id
        name = question(opportunity.bet, game)
        # A bet that no shipped family knows is named for its event, and takes in all of its contracts.
        return [
            position
            for position, its_name, its_code in self._questions
            if position.ticker in tickers
            or (its_name == name and (position.game == game or its_code in codes))
            or its_name in events
            or position.ticker.startswith(f"{name}-")
        ]

    @cached_property
    def _questions(self) -> list[tuple[Position, str, str]]:
        positions = self.portfolio.positions.values()
        return [(each, question(each.bet, each.game), event_code(each.ticker)) for each in positions]

    def rooms(self, opportunity: Opportunity, now: datetime, rule: RuleConfig) -> dict[Reason, Dollars]:
        today = eastern_day(now)
        bankroll = self.portfolio.bankroll(today)
        names = {opportunity.game.id, *(event_code(route.contract.ticker) for route in opportunity.routes)}
        may_arrive = sum(at_stake(order) for order in self.absent if now <= order.expires)

        def room(cap: Reason, share: Decimal, on: object) -> Dollars:
            return share * bankroll - self.committed.get((cap, on), ZERO)

        rooms = {
            Reason.GAME_CAP: min(room(Reason.GAME_CAP, rule.game_cap, name) for name in names),
            Reason.DAY_CAP: room(Reason.DAY_CAP, rule.day_cap, today),
            Reason.DATE_CAP: room(Reason.DATE_CAP, rule.date_cap, opportunity.game.day),
            Reason.OPEN_CAP: room(Reason.OPEN_CAP, rule.open_cap, None) - may_arrive,
            Reason.NO_CASH: self.free_cash - may_arrive,
        }
        if rule.max_bet is not None:
            orders = (order for position in self.on_bet(opportunity) for order in position.orders)
            rooms[Reason.MAX_BET] = rule.max_bet - sum(map(at_stake, orders))
        return rooms


def plan_order(
    signal: Signal,
    positions: Iterable[Position],
    exposure: Exposure,
    config: PortfolioConfig,
    rule: RuleConfig,
    now: datetime,
    *,
    is_trial: bool = False,
) -> Plan:
    """`positions` are those that the portfolio has on the signal's bet. A trial order is for one contract."""
    opportunity = signal.opportunity
    orders = [order for position in positions for order in position.orders]
    bankroll = exposure.portfolio.bankroll(eastern_day(now))

    def reserved(price: Price) -> Price:
        """The taker's fee is the most that any order can be charged, so the caps count it for a bid too."""
        return unit_cost(price, signal.route.fees.multiplier)

    def target_at(price: Price) -> Count:
        if signal.most is not None:
            return signal.most
        if config.flat_stake is not None:
            return config.flat_stake * opportunity.stake // reserved(price)
        fraction = rule.kelly_fraction * opportunity.stake
        return kelly_count(signal.probability, signal.cost_at(price), bankroll, fraction)

    # The target ignores what is held, so the same signal always has the same target.
    limit, target = walk(signal.levels, target_at)
    wanted = (target - sum(order.standing for order in orders)) // ONE
    if wanted < ONE:
        return Plan(limit, ZERO, target, bankroll, Reason.AT_TARGET if target >= ONE else Reason.TOO_SMALL)

    if config.flat_stake is None:
        rooms = exposure.rooms(opportunity, now, rule)
    else:
        rooms = {
            Reason.AT_TARGET: config.flat_stake * opportunity.stake
            - sum(order.commitment for order in orders)
        }
    tightest = min(rooms, key=rooms.__getitem__)
    levels = [level for level in signal.levels if level[0] <= limit]
    price, count = walk(levels, lambda price: min(wanted, rooms[tightest] // reserved(price)))
    bound = tightest if count < wanted else None
    if is_trial and count > ONE:
        price, count, bound = signal.price, ONE, Reason.TRIAL_ORDER
    if price > signal.price:
        shown = sum(size for ask, size in levels if ask <= price) // ONE
        return Plan(price, min(count, shown), target, bankroll, bound, Placement.SWEEP)
    placement = Placement.POST if signal.post_only else Placement.TAKE
    return Plan(price, max(ZERO, count), target, bankroll, bound, placement)


def passed_cap(
    order: Order,
    opportunity: Opportunity,
    exposure: Exposure,
    config: PortfolioConfig,
    rule: RuleConfig,
    now: datetime,
) -> Reason | None:
    """A cap that a resting order counts toward, and that has since shrunk below what is committed."""
    if config.flat_stake is not None:
        return None
    rooms = exposure.rooms(opportunity, now, rule)
    if eastern_day(order.at) != eastern_day(now):
        del rooms[Reason.DAY_CAP]
    return next((cap for cap, room in rooms.items() if room < -CENT), None)


def is_over_target(
    order: Order, opportunity: Opportunity, exposure: Exposure, rule: RuleConfig, now: datetime
) -> bool:
    """Whether the bet has more than this rule's Kelly stake, at the order's own price and chance."""
    bankroll = exposure.portfolio.bankroll(eastern_day(now))
    fraction = rule.kelly_fraction * opportunity.stake
    target = kelly_count(order.probability, order.expected_cost, bankroll, fraction)
    return (
        sum(each.standing for position in exposure.on_bet(opportunity) for each in position.orders) > target
    )
