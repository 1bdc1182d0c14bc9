"""The gate: which route, if any, has the edge that a portfolio asks for."""

from datetime import datetime
from decimal import Decimal
from math import log1p

from msgspec import Struct

from markets.book import Level
from markets.fees import unit_cost
from markets.money import CASH_STEP, ONE, ZERO, Probability
from markets.skips import Reason
from strategy.accounting.position import Order, Position
from strategy.rule.config import PortfolioConfig, RuleConfig
from strategy.rule.opportunity import Opportunity, Route
from strategy.rule.sizing import kelly_fraction


class Signal(Struct, frozen=True, gc=False):
    opportunity: Opportunity
    route: Route
    probability: Probability
    edge: Decimal
    """At the best ask."""
    levels: tuple[Level, ...]
    """The asks that pass the gate, cheapest first."""


class Decision(Struct, frozen=True, gc=False):
    """What a portfolio made of a bet."""

    reason: Reason | None
    """None if it placed an order."""
    outcome: str | None = None
    edge: Decimal | None = None
    """The best that was seen, on `outcome`."""


def find_signal(
    opportunity: Opportunity, backed: str | None, config: PortfolioConfig, protocol: RuleConfig, now: datetime
) -> Signal | Decision:
    """The best route by expected log growth, which among routes to one outcome is the cheapest.

    A portfolio that has `backed` an outcome may only add to it.
    """
    if opportunity.skip:
        return Decision(opportunity.skip)
    gate, weight = protocol.gate(config), _weight(opportunity, config, now)
    signals, spoiled, best, best_edge = [], None, None, -ONE
    for route in opportunity.routes:
        if route.flaw:
            if passes(_belief(route, weight) - route.cost, gate):
                spoiled = route.flaw
            continue
        if _is_implausible(route, protocol):
            return Decision(Reason.IMPLAUSIBLE_EDGE, route.outcome, route.probability - route.cost)
        chance = _belief(route, weight)
        edge = chance - route.cost
        if best is None or edge > best_edge:
            best, best_edge = route, edge
        if passes(edge, gate + route.margin):
            signals.append(Signal(opportunity, route, chance, edge, _levels(route, chance, gate, protocol)))
    if best is None or (spoiled and not signals):
        return Decision(spoiled or opportunity.routes[0].flaw)
    if not signals:
        return Decision(Reason.NO_EDGE, best.outcome, best_edge)
    allowed = [signal for signal in signals if backed in (None, signal.route.outcome)]
    if not allowed:
        return Decision(Reason.OTHER_SIDE, best.outcome, best_edge)
    return max(allowed, key=lambda signal: _growth(signal, protocol))


def why_cancel(
    position: Position,
    order: Order,
    opportunity: Opportunity,
    config: PortfolioConfig,
    protocol: RuleConfig,
    now: datetime,
) -> Reason | None:
    """None if a resting order still qualifies at its own price."""
    if opportunity.skip:
        return opportunity.skip
    if (opportunity.game.start, opportunity.expires) != (order.scheduled, order.expires):
        return Reason.MOVED
    if any(_is_implausible(route, protocol) for route in opportunity.routes):
        return Reason.IMPLAUSIBLE_EDGE
    if not protocol.min_price <= order.price <= protocol.max_price:
        return Reason.EXTREME_PRICE
    for route in opportunity.routes:
        if route.contract.ticker != position.ticker or route.side is not position.side:
            continue
        weight, bid = _weight(opportunity, config, now), route.book.bid(route.side)
        # An order rests because it took the asks, so only the other bids can show that it stands alone.
        alone = bid is None or order.price - bid > protocol.max_spread
        if route.flaw and (route.flaw is Reason.CROSSED or alone or weight < ONE):
            return route.flaw
        cost = unit_cost(order.price, route.fees.multiplier)
        if route.probability - cost > protocol.max_edge:
            return Reason.IMPLAUSIBLE_EDGE
        return (
            None
            if passes(_belief(route, weight) - cost, protocol.gate(config) + route.margin)
            else Reason.NO_EDGE
        )
    return Reason.NO_BOOK


def passes(edge: Decimal, gate: Decimal) -> bool:
    return edge >= gate and edge > ZERO


def _is_implausible(route: Route, protocol: RuleConfig) -> bool:
    return not route.flaw and route.probability - route.cost > protocol.max_edge


def _weight(opportunity: Opportunity, config: PortfolioConfig, now: datetime) -> Decimal:
    return config.weight((opportunity.start - now).total_seconds() / 3600) if config.weights else ONE


def _belief(route: Route, weight: Decimal) -> Probability:
    if weight is ONE:
        return route.probability
    return (route.mid + weight * (route.probability - route.mid)).quantize(CASH_STEP)


def _levels(route: Route, chance: Probability, gate: Decimal, protocol: RuleConfig) -> tuple[Level, ...]:
    levels = []
    for bid, size in route.book.bids(route.side.other):
        ask = ONE - bid
        edge = chance - unit_cost(ask, route.fees.multiplier)
        if ask > protocol.max_price or not passes(edge, gate + route.margin):
            break
        levels.append((ask, size))
    return tuple(levels)


def _growth(signal: Signal, protocol: RuleConfig) -> float:
    chance, cost = float(signal.probability), float(signal.route.cost)
    stake = min(0.99, float(protocol.kelly_fraction * kelly_fraction(signal.probability, signal.route.cost)))
    return chance * log1p(stake * (1 - cost) / cost) + (1 - chance) * log1p(-stake)
