"""The operator's own trading in the account: which games it rules out, and what it sold of ours."""

from collections import defaultdict
from datetime import datetime

from markets.broker import FillReport
from markets.kalshi.tickers import game_code
from markets.money import CASH_STEP, ONE, ZERO, Count
from markets.orders import OrderState
from strategy.accounting import entries
from strategy.rule.limits import UNRESOLVED
from trader.execution.account_state import Private
from trader.execution.corrections import withdraw_recounts
from trader.execution.executor import Executor
from trader.execution.reconcile import Reading
from trader.risk.read_lag import READ_LAG


def operators_games(executor: Executor, reading: Reading, private: Private, as_of: datetime) -> set[str]:
    """The games on which the account holds, bids on or has just traded anything that is not ours."""
    ours = {position.ticker for position in executor.portfolio.open}
    tickers = [ticker for ticker, holding in reading.holdings.items() if holding.count and ticker not in ours]
    tickers += reading.statement.unreadable
    tickers += private.inherited.tickers  # Even if flat, since the operator may have sold that ledger's bet.
    tickers += [order.ticker for order in reading.raised]
    tickers += [ticker for ticker, count in private.manual.items() if count]
    tickers += [order.ticker for order in reading.other_orders if order.state is OrderState.RESTING]
    tickers += [fill.ticker for fill in reading.other_fills if fill.at > as_of - READ_LAG]
    tickers += [position.ticker for position in executor.portfolio.positions.values() if position.exited]
    return set(map(game_code, tickers))


def book_manual_fills(executor: Executor, reading: Reading, private: Private) -> None:
    """We enter only markets that the operator is flat in, so their fills since are all that they hold."""
    entered: dict[str, datetime] = {}
    in_doubt = set()
    for position in executor.portfolio.positions.values():
        # A new market was entered on the last reading, however far that lagged behind our order.
        seen = min(position.orders[0].at, private.read_to or position.orders[0].at)
        entered.setdefault(position.ticker, private.flat_at.get(position.ticker, seen - READ_LAG))
        if any(order.state in UNRESOLVED for order in position.orders):
            in_doubt.add(position.ticker)
    private.flat_at = entered
    manual = private.manual = {t: count for t, count in private.manual.items() if t in entered}
    others = {order.id for order in reading.other_orders}
    fills = [
        fill
        for fill in reading.other_fills
        if fill.ticker in entered and fill.at >= entered[fill.ticker]
        # While an order of ours is unaccounted for, a fill of no listed order may be its own.
        if fill.ticker not in in_doubt or fill.order_id in others
    ]
    booked = executor.journal.find([f"manual:{fill.id}" for fill in fills])
    for fill in fills:
        if f"manual:{fill.id}" not in booked:
            withdraw_recounts(executor, fill.ticker, fill.at)
            theirs = manual.get(fill.ticker, ZERO)
            closed_their_own = min(fill.count, max(ZERO, fill.side.other.signed(theirs)))
            sold_ours = _book_exit(executor, reading, fill, fill.count - closed_their_own)
            manual[fill.ticker] = theirs + fill.side.signed(fill.count - sold_ours)
            executor.journal.file(f"manual:{fill.id}", executor.journal.seq)


def _book_exit(executor: Executor, reading: Reading, fill: FillReport, most: Count) -> Count:
    """Kalshi nets YES against NO, so buying the other side sells what we held at that moment."""
    later = _bought_after(executor, reading, fill)
    sold = ZERO
    for position in executor.positions_in(fill.ticker):
        # Contracts whose fills are not listed yet were bought after any fill that is.
        booked = position.bought - sum(order.filled - order.booked for order in position.orders)
        bought_later = sum(later[order.id] for order in position.orders)
        count = min(most - sold, position.count, booked - position.exited - bought_later)
        if position.side is not fill.side and count > ZERO:
            fee = fill.fee if count == fill.count else (fill.fee * count / fill.count).quantize(CASH_STEP)
            price = ONE - fill.price
            # Nothing trades after its payout, whatever the exchange's clock says.
            at = min(fill.at, position.settled_at or fill.at)
            executor.book(entries.Exit, position, price=price, count=count, fee=fee, traded_at=at)
            sold += count
    return sold


def _bought_after(executor: Executor, reading: Reading, sale: FillReport) -> dict[int, Count]:
    """By our order, since two models or two dates can each have a position in one market."""
    fills = [fill for fill in reading.statement.fills if fill.ticker == sale.ticker and fill.at > sale.at]
    orders = executor.journal.find({f"order:{fill.order_id}" for fill in fills})
    bought: dict[int, Count] = defaultdict(Count)
    for fill in fills:
        if order := orders.get(f"order:{fill.order_id}"):
            bought[order] += fill.count
    return bought
