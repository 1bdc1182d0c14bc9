"""The signal: which route, if any, has the edge that a portfolio asks for."""

from datetime import datetime
from decimal import ROUND_FLOOR, Decimal
from math import log1p

from msgspec import Struct
from msgspec.structs import replace

from markets.book import Level
from markets.fees import unit_cost
from markets.money import CASH_STEP, CENT, ONE, ZERO, Count, Price, Probability
from markets.orders import Placement
from markets.skips import Reason
from strategy.accounting.position import Order, Position
from strategy.rule.config import PortfolioConfig, RuleConfig
from strategy.rule.opportunity import Opportunity, Route, is_implausible, window_flaw
from strategy.rule.sizing import kelly_fraction


class Signal(Struct, frozen=True, gc=False):
    opportunity: Opportunity
    route: Route
    probability: Probability
    edge: Decimal
    """At `price`."""
    levels: tuple[Level, ...]
    """The asks that have the least edge, cheapest first. A post-only bid has its own price alone."""
    post_only: bool = False
    most: Count | None = None
    """A target that was already set, at a higher price."""

    @property
    def price(self) -> Price:
        return self.levels[0][0]

    @property
    def fee_share(self) -> Decimal:
        return self.route.fees.maker_share if self.post_only else ONE

    def cost_at(self, price: Price) -> Price:
        """Of one contract, with the fee that it is judged on."""
        return _cost(self.route, price, self.post_only)

    def after_trial(self) -> "Signal":
        """For the rest of the bet, once a trial order has taken one contract at the best price."""
        (price, size), *deeper = self.levels
        return replace(self, levels=((price, max(ZERO, size - ONE)), *deeper))

    def after_sweep(self, target: Count) -> "Signal":
        """For what a sweep left of its `target`, which waits at the best ask that was found."""
        return replace(self, levels=self.levels[:1], most=target)


class Decision(Struct, frozen=True, gc=False):
    """What a portfolio made of a bet."""

    reason: Reason | None
    """None if it placed an order."""
    outcome: str | None = None
    edge: Decimal | None = None
    """The best that was seen, on `outcome`."""


def find_signal(
    opportunity: Opportunity, backed: str | None, config: PortfolioConfig, rule: RuleConfig, now: datetime
) -> Signal | Decision:
    """The best route by expected log growth, which among routes to one outcome is the cheapest.

    A portfolio that has `backed` an outcome may only add to it.
    """
    if skip := opportunity.skip or window_flaw(opportunity.start, now, rule):
        return Decision(skip)
    min_edge = rule.min_edge_of(config)
    weight = _weight(opportunity, config, now)
    posts = config.entry == "post"
    signals = []
    spoiled = best = None
    best_edge = -ONE
    for route in opportunity.routes:
        if route.flaw:
            if passes(_belief(route, weight) - route.cost, min_edge):
                spoiled = route.flaw
            continue
        if is_implausible(route, rule):
            return _refusal(opportunity)
        chance = _belief(route, weight)
        bid = _price_to_post(route, chance, min_edge) if posts else None
        edge = chance - (_cost(route, bid, posts) if bid else route.cost)
        if best is None or edge > best_edge:
            best = route
            best_edge = edge
        if passes(edge, min_edge + route.margin):
            levels = ((bid, ZERO),) if bid else _levels(route, chance, min_edge, rule)
            signals.append(Signal(opportunity, route, chance, edge, levels, posts))
    if best is None or (spoiled and not signals):
        return Decision(spoiled or opportunity.routes[0].flaw)
    if not signals:
        return Decision(Reason.NO_EDGE, best.outcome, best_edge)
    allowed = [signal for signal in signals if backed in (None, signal.route.outcome)]
    if not allowed:
        return Decision(Reason.OTHER_SIDE, best.outcome, best_edge)
    return max(allowed, key=lambda signal: _growth(signal, rule))


def why_cancel(
    position: Position,
    order: Order,
    opportunity: Opportunity,
    config: PortfolioConfig,
    rule: RuleConfig,
    now: datetime,
) -> Reason | None:
    """None if a resting order still qualifies at its own price."""
    if skip := opportunity.skip or window_flaw(opportunity.start, now, rule):
        return skip
    if (opportunity.game.start, opportunity.expires(rule)) != (order.scheduled, order.expires):
        return Reason.MOVED
    if position.ticker in opportunity.refused or any(
        is_implausible(each, rule) for each in opportunity.routes
    ):
        return Reason.IMPLAUSIBLE_EDGE
    if not rule.min_price <= order.price <= rule.max_price:
        return Reason.EXTREME_PRICE
    route = opportunity.route(position.ticker, position.side)
    if route is None:
        return Reason.NO_BOOK
    weight = _weight(opportunity, config, now)
    bid = route.book.bid(route.side)
    # An order may rest because it took the asks, so only the other bids can show that it stands alone.
    alone = bid is None or order.price - bid > rule.max_spread
    if route.flaw and (route.flaw is Reason.CROSSED or alone or weight < ONE):
        return route.flaw
    cost = _cost(route, order.price, order.placement is Placement.POST)
    if route.probability - cost > rule.max_edge:
        return Reason.IMPLAUSIBLE_EDGE
    has_edge = passes(_belief(route, weight) - cost, rule.min_edge_of(config) + route.margin)
    return None if has_edge else Reason.NO_EDGE


def passes(edge: Decimal, min_edge: Decimal) -> bool:
    return edge >= min_edge and edge > ZERO


def _cost(route: Route, price: Price, post_only: bool) -> Price:
    fees = route.fees
    return unit_cost(price, fees.multiplier * fees.maker_share if post_only else fees.multiplier)


def _price_to_post(route: Route, chance: Probability, min_edge: Decimal) -> Price:
    """The next whole cent above the best bid, if it is under the ask and has the edge. Else the best bid."""
    bid = route.book.bids(route.side)[0][0]
    ask = ONE - route.book.bids(route.side.other)[0][0]
    inside = bid.quantize(CENT, ROUND_FLOOR) + CENT
    has_edge = passes(chance - _cost(route, inside, post_only=True), min_edge + route.margin)
    return inside if inside < ask and has_edge else bid


def _refusal(opportunity: Opportunity) -> Decision:
    """It gives the largest edge, which shows how wrong the data may be."""
    sound = (route for route in opportunity.routes if not route.flaw)
    worst = max(sound, key=lambda route: route.probability - route.cost)
    return Decision(Reason.IMPLAUSIBLE_EDGE, worst.outcome, worst.probability - worst.cost)


def _weight(opportunity: Opportunity, config: PortfolioConfig, now: datetime) -> Decimal:
    return config.weight((opportunity.start - now).total_seconds() / 3600) if config.weights else ONE


def _belief(route: Route, weight: Decimal) -> Probability:
    if weight is ONE:
        return route.probability
    return (route.mid + weight * (route.probability - route.mid)).quantize(CASH_STEP)


def _levels(route: Route, chance: Probability, min_edge: Decimal, rule: RuleConfig) -> tuple[Level, ...]:
    highest = min(rule.max_price, route.book.bids(route.side)[0][0] + rule.max_spread)
    levels = []
    for bid, size in route.book.bids(route.side.other):
        ask = ONE - bid
        edge = chance - unit_cost(ask, route.fees.multiplier)
        if ask > highest or not passes(edge, min_edge + route.margin):
            break
        levels.append((ask, size))
    return tuple(levels)


def _growth(signal: Signal, rule: RuleConfig) -> float:
    exact_cost = signal.probability - signal.edge
    chance = float(signal.probability)
    cost = float(exact_cost)
    stake = min(0.99, float(rule.kelly_fraction * kelly_fraction(signal.probability, exact_cost)))
    return chance * log1p(stake * (1 - cost) / cost) + (1 - chance) * log1p(-stake)
