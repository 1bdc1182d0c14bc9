"""One scripted day of trading, replayed with a crash before and after each commit and request in turn."""

from collections import Counter
from decimal import Decimal
from itertools import count

from markets.contract import Side
from tests.faults.audit import audit
from tests.faults.audited_sandbox import AuditedSandbox
from tests.sandbox import CREATE
from tests.trader.simulator.faults import lost_reply


def _trade_the_day(sandbox):
    """A lost reply, partial fills, a cancel, an operator's exit, and a scalar and a plain settlement."""
    exchange = sandbox.exchange
    kept, postponed = sandbox.game(0.60, size="20.25"), sandbox.game(0.42, "0.40", "0.60")
    sandbox.quote(postponed.away, "0.48", "0.50", "7.5")
    sandbox.kalshi.inject(lost_reply, *CREATE)
    yield
    for order in exchange.orders:
        exchange.fill(order.id, Decimal("3.1"))
    postponed.game.postpone()
    yield
    for order in [order for order in exchange.orders if order.ticker == kept.home]:
        exchange.fill(order.id)
        exchange.place(kept.home, Side.NO, Decimal("0.52"), 4)
        sandbox.figures["manual orders"] += 1
    exchange.settle(postponed.away, Decimal("0.47"))
    exchange.settle(postponed.home, Decimal("0.53"))
    yield
    sandbox.finish(kept)
    yield


def replay(database_url, fatal=None):
    """Die at the `fatal`th point, and tick again at once. Returns the figures and the points met."""
    points, numbers = [], count()

    def dies_at(point):
        points.append(point)
        return next(numbers) == fatal

    with AuditedSandbox(database_url, over_http=False) as sandbox:
        sandbox.is_past_trial, sandbox.dies_at = True, dies_at
        for _ in _trade_the_day(sandbox):
            if sandbox.tick(minutes=6) is None:
                sandbox.tick(seconds=1)
                sandbox.tick(minutes=6)
        return audit(sandbox), points


def crash_at(fatal, database_url):
    """However it dies, the day ends with the same trades, less one that was intended and never sent."""
    figures, points = replay(database_url, fatal)
    placed = 2 - figures["rejected or absent"]
    assert placed == 2 or (placed == 1 and points[fatal] in ("after commit", "before POST")), figures
    ending = [figures[name] for name in ("crashes", "orders", "operator's exits", "settlements", "halts")]
    assert ending == [1, placed, figures["manual orders"], placed, 0], f"crash at point {fatal}: {figures}"
    return Counter(figures, replays=1)
