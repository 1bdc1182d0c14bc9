"""Post-only bids: when one is pulled, and how far one follows the market."""

from collections.abc import Iterable
from decimal import Decimal

from markets.money import CENT
from markets.orders import Placement
from markets.skips import Reason
from strategy.accounting.position import Order, Position
from strategy.rule.config import RuleConfig
from strategy.rule.opportunity import Opportunity, Route
from strategy.rule.signal import Decision, Signal

TOLERANCE = CENT
"""A bid keeps its place through a move of this much, either way."""
CHASE = Decimal("0.03")
"""No bid on a bet is higher than an earlier one by more than this."""


def why_pull(position: Position, order: Order, opportunity: Opportunity) -> Reason | None:
    """News since a bid was posted. Whoever sells to it now probably knows more than the model does."""
    if order.placement is not Placement.POST:
        return None
    if order.starters != opportunity.game.starters:
        return Reason.STARTER_CHANGED
    if any(order.mid - route.mid > TOLERANCE for route in _routes_of(position, opportunity)):
        return Reason.MARKET_FELL
    return None


def _routes_of(position: Position, opportunity: Opportunity) -> list[Route]:
    """Its own, or if the bet is now priced without that contract, the sound ones to the same outcome."""
    if own := opportunity.route(position.ticker, position.side):
        return [own]
    return [route for route in opportunity.routes if route.outcome == position.outcome and not route.flaw]


def why_not_post(signal: Signal, positions: Iterable[Position], rule: RuleConfig) -> Reason | None:
    """`positions` are the bet's. Whatever would pull one of its earlier bids also rules out a new one."""
    for position in positions:
        for order in position.orders:
            if reason := why_pull(position, order, signal.opportunity):
                return reason
            if order.placement is Placement.POST and signal.price - order.price > CHASE:
                return Reason.CHASE_LIMIT
    # The book was judged at its ask, and a bid is cheaper than that.
    if signal.price < rule.min_price:
        return Reason.EXTREME_PRICE
    if signal.route.probability - signal.cost_at(signal.price) > rule.max_edge:
        return Reason.IMPLAUSIBLE_EDGE
    return None


def is_outbid(
    order: Order, found: Signal | Decision, positions: Iterable[Position], rule: RuleConfig
) -> bool:
    """Whether the market has left a bid behind, and `found` gives a higher one to take its place."""
    if not (isinstance(found, Signal) and found.post_only):
        return False
    return found.price - order.price > TOLERANCE and not why_not_post(found, positions, rule)
