"""Positions whose count at the exchange differs from the ledger's."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from markets.broker import Holding
from markets.contract import Contract
from markets.money import ZERO, Count
from trader.execution.account import Account
from trader.execution.account_state import PRIVATE, Private
from trader.execution.executor import Executor
from trader.execution.payouts import enter_difference
from trader.risk.read_lag import READ_LAG


def differing(account: Account) -> dict[str, Count]:
    """The exchange's count less ours, wherever we have had an order that is not settled."""
    ours: dict[str, Count] = defaultdict(Count)
    for position in account.executor.portfolio.positions.values():
        if position.value is None:
            ours[position.ticker] += position.side.signed(position.count)
    differences = {
        ticker: _holding(account, ticker).count - count - account.private.manual.get(ticker, ZERO)
        for ticker, count in ours.items()
    }
    return {ticker: difference for ticker, difference in differences.items() if difference}


def track_breaks(account: Account, contracts: Mapping[str, Contract]) -> dict[str, Count]:
    """Note since when each count has differed. Returns those that no read lag or settlement explains."""
    private = account.private
    differences = differing(account)
    lasting = {}
    since = {}
    for ticker, difference in differences.items():
        contract = contracts.get(ticker)
        if contract and contract.finalized:
            continue
        # A later trade may be why they differ now, whatever the cause was before.
        since[ticker] = max(private.differing_since.get(ticker, account.as_of), _last_trade(account, ticker))
        outlasts_lag = account.as_of - since[ticker] >= READ_LAG
        if contract and (outlasts_lag or (contract.active and _is_quiet(account, ticker))):
            lasting[ticker] = difference
    private.differing_since = since
    disputed = private.ownership.disputed
    for ticker in (account.reading.holdings.keys() & disputed.keys()) - differences.keys():
        del disputed[ticker]
    disputed |= {ticker: _holding(account, ticker) for ticker in lasting}
    account.ledger.keep(PRIVATE, private)
    return lasting


def accept_breaks(executor: Executor | None, private: Private, differences: Mapping[str, Count]) -> None:
    """From now on, take the exchange's counts for ours."""
    for ticker, difference in differences.items():
        if executor:
            shared = ticker in private.ownership.shared
            enter_difference(
                executor, ticker, difference, private.manual, shared, private.ownership.outlay(ticker)
            )
        private.differing_since.pop(ticker, None)


def _holding(account: Account, ticker: str) -> Holding:
    return account.reading.holdings.get(ticker, Holding(ZERO))


def _last_trade(account: Account, ticker: str) -> datetime:
    """When we last sent an order in this market, or anyone on the account last had a fill in it."""
    times = [order.at for position in account.executor.positions_in(ticker) for order in position.orders]
    return max(times + [fill.at for fill in account.reading.statement.fills if fill.ticker == ticker])


def _is_quiet(account: Account, ticker: str) -> bool:
    orders = [order for position in account.executor.positions_in(ticker) for order in position.orders]
    times = [_last_trade(account, ticker)]
    if updated := _holding(account, ticker).updated:
        times.append(updated)
    return not any(order.pending for order in orders) and account.as_of - max(times) >= READ_LAG
