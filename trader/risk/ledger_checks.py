"""The pre-trade checks that go by the portfolio's own ledger. Each returns why it fails, or None."""

from datetime import timedelta

from markets.skips import Reason
from strategy.accounting.position import PositionStatus
from strategy.rule.limits import UNRESOLVED
from strategy.rule.posting import why_not_post
from trader.risk.proposal import Proposal

REJECTIONS = 3
REJECTIONS_WITHIN = timedelta(hours=1)


def not_sold_by_hand(order: Proposal) -> Reason | None:
    return Reason.SOLD_BY_HAND if any(position.exited for position in order.positions) else None


def not_settled(order: Proposal) -> Reason | None:
    return Reason.INACTIVE if any(position.value is not None for position in order.positions) else None


def other_side_is_not_backed(order: Proposal) -> Reason | None:
    backed = {each.outcome for each in order.positions if each.status is not PositionStatus.UNFILLED}
    return Reason.OTHER_SIDE if backed - {order.signal.route.outcome} else None


def no_order_is_unresolved(order: Proposal) -> Reason | None:
    unresolved = [
        sent for position in order.positions for sent in position.orders if sent.state in UNRESOLVED
    ]
    return Reason.UNKNOWN_ORDER if unresolved else None


def not_recently_rejected(order: Proposal) -> Reason | None:
    rejected = [
        sent
        for position in order.positions
        for sent in position.orders
        if sent.refused and order.now - sent.at < REJECTIONS_WITHIN
    ]
    return Reason.RECENTLY_REJECTED if len(rejected) >= REJECTIONS else None


def fits_target_and_caps(order: Proposal) -> Reason | None:
    """`plan_order` has cut the order down to fit them. It fails if not one contract is left."""
    return None if order.plan.count else order.plan.bound or Reason.TOO_SMALL


def bid_may_be_posted(order: Proposal) -> Reason | None:
    return why_not_post(order.signal, order.positions, order.rule) if order.signal.post_only else None
