"""The ways to place an order, its states, and the one table of moves between them."""

from enum import StrEnum


class Placement(StrEnum):
    TAKE = "take"
    """At the best ask, where any remainder rests."""
    SWEEP = "sweep"
    """Through several asks, for no more than they showed. Any remainder is cancelled."""
    POST = "post"
    """A post-only bid."""


class OrderState(StrEnum):
    INTENDED = "intended"
    UNKNOWN = "unknown"
    RESTING = "resting"
    FILLED = "filled"
    CANCELLED = "cancelled"
    EXPIRED = "expired"
    REJECTED = "rejected"
    ABSENT = "absent"
    """Its outcome was unknown, and the exchange has shown that it never arrived."""


_FOUND = frozenset({OrderState.RESTING, OrderState.FILLED, OrderState.CANCELLED, OrderState.EXPIRED})

TRANSITIONS: dict[OrderState, frozenset[OrderState]] = {
    OrderState.INTENDED: _FOUND - {OrderState.EXPIRED} | {OrderState.REJECTED, OrderState.UNKNOWN},
    OrderState.UNKNOWN: _FOUND | {OrderState.ABSENT},
    OrderState.RESTING: _FOUND - {OrderState.RESTING},
    # The exchange has the last word: an order that turns up after all is ours to manage.
    OrderState.ABSENT: _FOUND,
    OrderState.REJECTED: _FOUND,
    OrderState.FILLED: frozenset(),
    OrderState.CANCELLED: frozenset(),
    OrderState.EXPIRED: frozenset(),
}


def advance(state: OrderState, seen: OrderState) -> OrderState:
    """The state after the exchange reports `seen`. A stale read never moves an order back."""
    return seen if seen in TRANSITIONS[state] else state
