"""The pre-trade risk check: all that can stop an order, whether live, on paper, in a replay or in the demo.

The checks run in order, and the first to fail gives the reason. Only an `Approved` order can be sent.
"""

from collections.abc import Callable

from msgspec import Struct

from markets.skips import Reason
from trader.risk import exchange_checks as exchange
from trader.risk import ledger_checks as ledger
from trader.risk import permission_checks as permission
from trader.risk.exchange_checks import if_real
from trader.risk.proposal import Candidate, Proposal

Check = Callable[[Proposal], Reason | None]

CHECKS: tuple[Check, ...] = (
    # What the portfolio's own ledger shows.
    ledger.not_sold_by_hand,
    ledger.not_settled,
    ledger.other_side_is_not_backed,
    ledger.no_order_is_unresolved,
    ledger.not_recently_rejected,
    ledger.fits_target_and_caps,  # Each cap, `max_bet` and the portfolio's cash.
    ledger.bid_may_be_posted,
    # Whether the portfolio may trade this bet now.
    permission.exchange_is_answering,
    permission.not_halted,  # By the operator, the brake, a strange order or a position break.
    permission.not_blocked,  # By `trader block`, TRADER_BLOCK, or a cancel at the exchange.
    permission.live_trading_is_on,
    permission.tick_has_time_left,
    permission.old_positions_are_reviewed,
    permission.portfolio_has_family,
    permission.promotion_allows_family,
    permission.account_is_reconciled,
    permission.not_the_operators_game,
    permission.entry_window_is_open,
    permission.forecast_has_not_lapsed,
    # What the exchange shows of the account, read since our previous order.
    exchange.account_was_just_read,
    if_real(exchange.shard_has_cash),
    if_real(exchange.records_have_caught_up),
    if_real(exchange.no_other_ledger_is_trading),
    if_real(exchange.every_stake_is_known),
    if_real(exchange.no_order_is_unresolved),
    if_real(exchange.other_side_is_not_backed),
    if_real(exchange.within_target),
    if_real(exchange.within_max_bet),
    if_real(exchange.within_game_cap),
    if_real(exchange.within_day_cap),
    if_real(exchange.within_date_cap),
    if_real(exchange.within_open_cap),
    exchange.trial_order_is_listed,
    exchange.leaves_room_for_a_lost_ledger,
)

# The operator's games are not among these: counts differ for a moment after any part fill, and that
# must not cost the rest of the order its place.
ALSO_WHILE_RESTING: tuple[Callable[[Candidate], Reason | None], ...] = (
    permission.not_halted,
    permission.not_blocked,
    permission.live_trading_is_on,
    permission.tick_has_time_left,
    permission.old_positions_are_reviewed,
    permission.portfolio_has_family,
    permission.promotion_allows_family,
    permission.account_is_reconciled,
)


class Approved(Struct, frozen=True):
    """An order that has passed every check. Only `check_order` makes one."""

    order: Proposal


def check_order(order: Proposal) -> Approved | Reason:
    for check in CHECKS:
        if reason := check(order):
            return reason
    return Approved(order)


def check_resting(bet: Candidate) -> Reason | None:
    """Why an order that rests on this bet must be cancelled."""
    return next((reason for check in ALSO_WHILE_RESTING if (reason := check(bet))), None)


def lacks_only_a_reading(order: Proposal) -> bool:
    """Whether reading the exchange could let the order go. If not, the requests are spared."""
    return order.real and _first_to_fail(order) is exchange.account_was_just_read


def lacks_only_a_listing(order: Proposal) -> bool:
    """Whether the order could go once the exchange lists our latest."""
    return _first_to_fail(order) in (exchange.trial_order_is_listed, exchange.leaves_room_for_a_lost_ledger)


def _first_to_fail(order: Proposal) -> Check | None:
    return next((check for check in CHECKS if check(order)), None)
