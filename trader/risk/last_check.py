"""The last check before a real order. It goes by the exchange's records and tickers, never the league's ids.

The order has already been sized to fit the ledger. A refusal here means that the exchange shows more.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from decimal import Decimal

from msgspec import Struct

from markets.kalshi.tickers import event_code, game_day
from markets.money import Count, Dollars
from markets.skips import Reason
from strategy.rule.config import RuleConfig
from trader.execution.reconcile import READ_LAG
from trader.risk.stakes import Stake


class AccountView(Struct, frozen=True, kw_only=True):
    """The account, read after our previous order."""

    stakes: Sequence[Stake]
    has_strange_order: bool
    has_unreadable_order: bool
    """Any Stakebook ledger's. Its stake is not among `stakes`."""
    as_of: datetime
    watched_from: datetime
    """Since when this ledger has read the account without a break."""


class Proposal(Struct, frozen=True, kw_only=True):
    """An order that is about to be sent, and the limits that it must keep."""

    stake: Stake
    bet: Collection[str]
    """The tickers of its bet."""
    target: Count
    bankroll: Dollars
    rule: RuleConfig


def records_have_caught_up(order: Proposal, account: AccountView) -> bool:
    """A new or restored ledger cannot know what was placed before it, until the records reach that time."""
    return account.as_of >= account.watched_from - READ_LAG


def no_other_ledger_is_trading(order: Proposal, account: AccountView) -> bool:
    return not account.has_strange_order


def every_stake_is_known(order: Proposal, account: AccountView) -> bool:
    return not account.has_unreadable_order


def no_order_is_unresolved(order: Proposal, account: AccountView) -> bool:
    return not any(stake.unresolved for stake in account.stakes if stake.ticker in order.bet)


def other_side_is_not_backed(order: Proposal, account: AccountView) -> bool:
    other = (order.stake.ticker, order.stake.side.other)
    return not any(stake.count for stake in account.stakes if (stake.ticker, stake.side) == other)


def within_target(order: Proposal, account: AccountView) -> bool:
    backed = sum(stake.count for stake in account.stakes if stake.ticker in order.bet)
    return backed + order.stake.count <= order.target


def within_game_cap(order: Proposal, account: AccountView) -> bool:
    code = event_code(order.stake.ticker)
    same_game = (stake for stake in account.stakes if event_code(stake.ticker) == code)
    return _fits(order, same_game, order.rule.game_cap)


def within_day_cap(order: Proposal, account: AccountView) -> bool:
    same_day = (stake for stake in account.stakes if stake.placed == order.stake.placed)
    return _fits(order, same_day, order.rule.day_cap)


def within_date_cap(order: Proposal, account: AccountView) -> bool:
    day = game_day(event_code(order.stake.ticker))
    same_date = (stake for stake in account.stakes if day and game_day(event_code(stake.ticker)) == day)
    return _fits(order, same_date, order.rule.date_cap)


def within_open_cap(order: Proposal, account: AccountView) -> bool:
    return _fits(order, (stake for stake in account.stakes if stake.open), order.rule.open_cap)


CHECKS: tuple[tuple[Callable[[Proposal, AccountView], bool], Reason], ...] = (
    (records_have_caught_up, Reason.UNRECONCILED),
    (no_other_ledger_is_trading, Reason.UNRECONCILED),
    (every_stake_is_known, Reason.UNRECONCILED),
    (no_order_is_unresolved, Reason.UNKNOWN_ORDER),
    (other_side_is_not_backed, Reason.OTHER_SIDE),
    (within_target, Reason.AT_TARGET),
    (within_game_cap, Reason.GAME_CAP),
    (within_day_cap, Reason.DAY_CAP),
    (within_date_cap, Reason.DATE_CAP),
    (within_open_cap, Reason.OPEN_CAP),
)


def last_refusal(order: Proposal, account: AccountView) -> Reason | None:
    """The reason of the first check that fails."""
    return next((reason for passes, reason in CHECKS if not passes(order, account)), None)


def _fits(order: Proposal, stakes: Iterable[Stake], share: Decimal) -> bool:
    return sum((stake.cost for stake in stakes), order.stake.cost) <= share * order.bankroll
