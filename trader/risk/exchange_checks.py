"""The last checks before a real order. They go by the exchange's records and tickers, never the league's ids.

The order has already been sized to fit the ledger. A refusal here means that the exchange shows more.
"""

from collections.abc import Callable, Iterable
from decimal import Decimal

from msgspec.structs import replace

from markets.kalshi.tickers import event_code, game_day
from markets.money import ONE, ZERO
from markets.skips import Reason
from strategy.accounting.bet_names import question
from trader.risk.proposal import AccountView, Proposal
from trader.risk.stakes import Stake
from wire.clock import eastern_day


def account_was_just_read(order: Proposal) -> Reason | None:
    return Reason.UNRECONCILED if order.real and order.account is None else None


def if_real(check: Callable[[Proposal, AccountView], Reason | None]) -> Callable[[Proposal], Reason | None]:
    """A paper order has no account at the exchange to be checked against."""
    return lambda order: check(order, order.account) if order.account else account_was_just_read(order)


def shard_has_cash(order: Proposal, account: AccountView) -> Reason | None:
    """It goes whole or not at all, since an order that was trimmed to the cash would publish the balance."""
    free = account.free_cash.get(order.signal.route.contract.shard, ZERO)
    step = order.rule.game_cap * order.plan.bankroll
    today = eastern_day(order.now)
    spent = account.committed.get((Reason.DAY_CAP, today), ZERO)
    return None if account.rounding.affords(order.cost, free, spent, step, today) else Reason.SHARD_UNFUNDED


def records_have_caught_up(order: Proposal, account: AccountView) -> Reason | None:
    """A new or restored ledger cannot know what was placed before it, until the records reach that time."""
    return None if account.as_of >= account.must_reach else Reason.UNRECONCILED


def no_other_ledger_is_trading(order: Proposal, account: AccountView) -> Reason | None:
    return Reason.UNRECONCILED if account.has_strange_order else None


def every_stake_is_known(order: Proposal, account: AccountView) -> Reason | None:
    return Reason.UNRECONCILED if account.has_unreadable_order else None


def no_order_is_unresolved(order: Proposal, account: AccountView) -> Reason | None:
    return Reason.UNKNOWN_ORDER if any(stake.unresolved for stake in _on_bet(order, account)) else None


def other_side_is_not_backed(order: Proposal, account: AccountView) -> Reason | None:
    """Where all of an event's contracts are one bet, any other of them is another outcome."""
    event = question(order.opportunity.bet, order.opportunity.game.id)
    for stake in account.stakes:
        if stake.ticker == order.ticker:
            is_other = stake.side is not order.signal.route.side
        else:
            is_other = stake.ticker.startswith(f"{event}-")
        if is_other and stake.count:
            return Reason.OTHER_SIDE
    return None


def within_target(order: Proposal, account: AccountView) -> Reason | None:
    backed = sum(stake.count for stake in _on_bet(order, account))
    return None if backed + order.plan.count <= order.plan.target else Reason.AT_TARGET


def within_max_bet(order: Proposal, account: AccountView) -> Reason | None:
    staked = sum((stake.cost for stake in _on_bet(order, account)), order.cost)
    return None if order.rule.max_bet is None or staked <= order.rule.max_bet else Reason.MAX_BET


def within_game_cap(order: Proposal, account: AccountView) -> Reason | None:
    code = event_code(order.ticker)
    same_game = (stake for stake in account.stakes if event_code(stake.ticker) == code)
    return None if _fits(order, same_game, order.rule.game_cap) else Reason.GAME_CAP


def within_day_cap(order: Proposal, account: AccountView) -> Reason | None:
    today = eastern_day(order.now)
    same_day = (stake for stake in account.stakes if stake.placed == today)
    return None if _fits(order, same_day, order.rule.day_cap) else Reason.DAY_CAP


def within_date_cap(order: Proposal, account: AccountView) -> Reason | None:
    day = game_day(event_code(order.ticker))
    same_date = (stake for stake in account.stakes if day and game_day(event_code(stake.ticker)) == day)
    return None if _fits(order, same_date, order.rule.date_cap) else Reason.DATE_CAP


def within_open_cap(order: Proposal, account: AccountView) -> Reason | None:
    still_open = (stake for stake in account.stakes if stake.open)
    return None if _fits(order, still_open, order.rule.open_cap) else Reason.OPEN_CAP


def leaves_room_for_a_lost_ledger(order: Proposal) -> Reason | None:
    """Records that lack our latest orders would lack another ledger's too, so each takes half of the room."""
    account = order.account
    if not account or not account.unlisted:
        return None
    this_order = Stake(
        ticker=order.ticker,
        side=order.signal.route.side,
        count=order.plan.count,
        cost=order.cost,
        placed=eastern_day(order.now),
    )
    doubled = replace(account, stakes=[*account.stakes, *account.unlisted, this_order])
    is_over = any(check(order, doubled) for check in (within_day_cap, within_date_cap, within_open_cap))
    return Reason.UNRECONCILED if is_over else None


def trial_order_is_listed(order: Proposal) -> Reason | None:
    """Until then, only the trial order itself may go."""
    account = order.account
    if not account or not account.is_on_trial:
        return None
    return Reason.TRIAL_ORDER if account.awaits_trial_order or order.plan.count > ONE else None


def _on_bet(order: Proposal, account: AccountView) -> list[Stake]:
    tickers = {route.contract.ticker for route in order.opportunity.routes}
    return [stake for stake in account.stakes if stake.ticker in tickers]


def _fits(order: Proposal, stakes: Iterable[Stake], share: Decimal) -> bool:
    return sum((stake.cost for stake in stakes), order.cost) <= share * order.plan.bankroll
