"""Tell this ledger's orders from those of a lost ledger or a second deployment."""

from collections.abc import Mapping, Sequence

from markets.broker import OrderReport, Statement
from strategy.accounting.journal import Journal
from trader.execution.account_state import Private
from trader.execution.executor import CLIENT_PREFIX, Executor


def by_ledger(
    executor: Executor, private: Private, reports: Sequence[OrderReport]
) -> tuple[dict[int, list[OrderReport]], list[OrderReport]]:
    """This ledger's orders by their ids, and any other Stakebook ledger's."""
    filed = executor.journal.find(
        [f"client:{r.client_id}" for r in reports] + [f"order:{r.id}" for r in reports]
    )
    ours: dict[int, list[OrderReport]] = {}
    foreign = []
    # An absent order that turns up after its position was let go of cannot be booked any more.
    current = {order.id for p in executor.portfolio.positions.values() for order in p.orders}
    forgotten = private.unseen.unproven.keys() - current
    for report in reports:
        order_id = filed.get(f"order:{report.id}") or filed.get(f"client:{report.client_id}")
        if order_id and order_id not in forgotten:
            ours.setdefault(order_id, []).append(report)
        elif report.client_id.startswith(CLIENT_PREFIX):
            foreign.append(report)
    return ours, foreign


def unreadable_orders(statement: Statement) -> dict[str, str]:
    """Any Stakebook ledger's: their tickers, by client id."""
    return {key: t for key, t in statement.unreadable_orders.items() if key.startswith(CLIENT_PREFIX)}


def strange_orders(
    journal: Journal, foreign: Sequence[OrderReport], unreadable: Mapping[str, str]
) -> dict[str, str]:
    """Those that this ledger did not place and the operator has not accepted: tickers, by client id."""
    ours = journal.find([f"client:{client_id}" for client_id in unreadable])
    orders = {order.client_id: order.ticker for order in foreign}
    orders |= {key: ticker for key, ticker in unreadable.items() if f"client:{key}" not in ours}
    accepted = journal.find([f"accepted:{client_id}" for client_id in orders])
    return {key: ticker for key, ticker in orders.items() if f"accepted:{key}" not in accepted}
