"""Compare real positions with the account's own records: its trades, and what each market paid it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import timedelta

from msgspec import Struct

from markets.broker import FillReport, Holding, Outlay, Payout
from markets.contract import Side
from markets.money import CASH_STEP, CENT, ONE, ZERO, Count
from strategy.accounting.entries import REVIEW
from strategy.accounting.position import NOTHING, Discrepancy, Position, Totals
from trader.execution.corrections import correct, corrected, recount, withdraw_recount
from trader.execution.executor import Executor
from trader.execution.reconcile import Reading

PAYOUT_OVERDUE = timedelta(hours=1)


class Ownership(Struct):
    """Never public. What tells our part of a market from the operator's, by ticker."""

    shared: set[str] = set()
    """Markets in which the operator has done more than sell what we held."""
    disputed: dict[str, Holding] = {}
    """The exchange's record, when its count last differed from ours."""

    def note(self, executor: Executor, others: Iterable[FillReport]) -> None:
        """`others` are the account's fills that are not ours, once any sales among them are booked."""
        beyond_sales: dict[str, Count] = defaultdict(Count)
        for position in executor.portfolio.positions.values():
            beyond_sales[position.ticker] -= _traded(position).sold
        for fill in others:
            if fill.ticker in beyond_sales:
                beyond_sales[fill.ticker] += fill.count
        self.shared = {t for t, count in beyond_sales.items() if count > ZERO or t in self.shared}
        self.disputed = {t: holding for t, holding in self.disputed.items() if t in beyond_sales}

    def outlay(self, ticker: str) -> Outlay | None:
        holding = self.disputed.get(ticker)
        return holding.outlay if holding and ticker not in self.shared else None


def enter_difference(
    executor: Executor,
    ticker: str,
    difference: Count,
    manual: dict[str, Count],
    shared: bool,
    outlay: Outlay | None,
) -> None:
    """Make the ledger's count the exchange's. What cannot be ours is put down to the operator."""
    for position in executor.positions_in(ticker):
        difference += position.side.signed(withdraw_recount(executor, position))
    traded = executor.positions_in(ticker)
    ours = ZERO
    if traded:
        side = max(reversed(traded), key=lambda position: position.count).side
        positions = [position for position in traded if position.side is side]
        more = side.signed(difference)
        theirs = max(ZERO, side.signed(manual.get(ticker, ZERO)))
        held = sum((position.count for position in positions), ZERO)
        ours = max(-held, min(ZERO, more + theirs) if shared else more)
        if ours:
            recount(executor, positions, ours, outlay if ours == more and positions == traded else None)
        ours = side.signed(ours)
    if ours != difference:
        manual[ticker] = manual.get(ticker, ZERO) + difference - ours


def compare_trades(executor: Executor, reading: Reading, shared: Collection[str]) -> None:
    """Follow a changed price or fee, wherever the statement lists every trade that was booked."""
    fills = reading.statement.fills
    orders = executor.journal.find({f"order:{fill.order_id}" for fill in fills})
    by_order = defaultdict(list)
    sales = defaultdict(list)
    for fill in fills:
        by_order[orders.get(f"order:{fill.order_id}")].append(fill)
    for fill in reading.other_fills:
        sales[fill.ticker].append(fill)
    for position in executor.portfolio.positions.values():
        booked = _traded(position)
        bought = _added_up(fill for order in position.orders for fill in by_order[order.id])
        if bought.bought == booked.bought:
            change = Totals(cost=bought.cost - booked.cost, fee=bought.fee - booked.fee)
            _bring_to(executor, position, Discrepancy.FILL, change)
        # A sale is listed as a purchase of the other side.
        sold = _added_up(sales[position.ticker])
        if booked.sold and sold.bought == booked.sold and position.ticker not in shared:
            proceeds = sold.bought - sold.cost
            change = Totals(proceeds=proceeds - booked.proceeds, fee=sold.fee - position.exit_fees)
            _bring_to(executor, position, Discrepancy.SALE, change)


class Payouts:
    """The account's settlement records, against the positions that the ledger has settled."""

    def __init__(self, executor: Executor, ownership: Ownership, manual: dict[str, Count]) -> None:
        self._executor = executor
        self._ownership = ownership
        self._manual = manual

    def compare(self, tickers: Iterable[str], paid: Mapping[str, Payout]) -> None:
        for ticker in sorted(tickers):
            positions = self._positions(ticker)
            if not positions or any(position.count and position.value is None for position in positions):
                continue
            payout = paid.get(ticker) or self._unlisted(positions[-1])
            if payout and not self._is_stale(positions[-1], payout):
                self._compare_count(ticker, payout)
                self._compare_revenue(ticker, payout)
                self._compare_fees(ticker, payout)

    def _positions(self, ticker: str) -> list[Position]:
        """The one that corrections go to is last."""
        found = (position for position in self._executor.positions_in(ticker) if position.bought)
        return sorted(found, key=lambda position: (position.value is not None, position.id))

    def _unlisted(self, position: Position) -> Payout | None:
        """Kalshi lists no settlement where nothing was held, and none that is old."""
        settled_at = position.settled_at
        if not (settled_at and position.count) or self._executor.clock.now() - settled_at < PAYOUT_OVERDUE:
            return None
        disputed = self._ownership.disputed.get(position.ticker)
        if disputed and not disputed.count:
            return Payout(count=ZERO, revenue=ZERO, at=settled_at)
        if position.payout and self._executor.clock.now() - settled_at < REVIEW:
            self._executor.warnings.append(
                f"Kalshi lists no readable payout for {position.ticker}, which the ledger counts as paid. "
                "Check your statement."
            )
        return None

    def _is_stale(self, position: Position, payout: Payout) -> bool:
        """Whether it still gives a result that the market has since changed."""
        if Discrepancy.RESULT not in position.corrections or payout.value is None or position.value is None:
            return False
        if abs(position.side.price(payout.value) - position.value) * abs(payout.count) < CENT:
            return False
        self._executor.warnings.append(
            f"Kalshi has changed the result of {position.ticker}, but its record of your payout has not "
            "followed. The ledger goes by the new result."
        )
        return True

    def _compare_count(self, ticker: str, payout: Payout) -> None:
        positions = self._positions(ticker)
        shared = ticker in self._ownership.shared
        ours = sum(position.side.signed(position.count) for position in positions)
        difference = payout.count - ours - self._manual.get(ticker, ZERO)
        disputed = self._ownership.disputed.get(ticker)
        outlay = None
        if disputed and disputed.count == payout.count:
            outlay = self._ownership.outlay(ticker)
        if not (outlay or shared or any(position.exited for position in positions)):
            outlay = payout.outlay
        if difference:
            enter_difference(self._executor, ticker, difference, self._manual, shared, outlay)
        elif outlay and _has_unlisted_fills(positions) and not positions[-1].recounted_at:
            recount(self._executor, positions, ZERO, outlay)

    def _compare_revenue(self, ticker: str, payout: Payout) -> None:
        positions = self._positions(ticker)
        last = positions[-1]
        if last.value is None:
            return
        side = Side.YES if payout.count > ZERO else Side.NO
        gap = payout.revenue - abs(payout.count) * side.price(last.side.price(last.value))
        if abs(gap) < CENT:  # Kalshi reports whole cents.
            gap = ZERO
        ours = sum(position.count for position in positions if position.side is side)
        share = min(ONE, ours / abs(payout.count)) if payout.count else ZERO
        so_far = sum((extra_payout(position) for position in positions), NOTHING)
        change = Totals(proceeds=(gap * share).quantize(CASH_STEP)) - so_far
        correct(self._executor, last, Discrepancy.PAYOUT, change)

    def _compare_fees(self, ticker: str, payout: Payout) -> None:
        """The record repeats the trades' fees, so only what it has beyond them is new."""
        positions = self._positions(ticker)
        if payout.outlay is None or ticker in self._ownership.shared or _has_unlisted_fills(positions):
            return
        booked = sum(position.fees for position in positions) - corrected(positions[-1], Discrepancy.FEE).fee
        beyond = (payout.outlay.fees - booked).quantize(CASH_STEP)
        _bring_to(
            self._executor, positions[-1], Discrepancy.FEE, Totals(fee=beyond if beyond >= CENT else ZERO)
        )


def extra_payout(position: Position) -> Totals:
    """What the ledger shows as paid beyond the count times the value."""
    return corrected(position, Discrepancy.PAYOUT, Discrepancy.RESULT)


def _bring_to(executor: Executor, position: Position, reason: Discrepancy, total: Totals) -> None:
    correct(executor, position, reason, total - corrected(position, reason))


def _has_unlisted_fills(positions: Sequence[Position]) -> bool:
    return any(order.filled > order.booked for position in positions for order in position.orders)


def _traded(position: Position) -> Totals:
    """Its fills and exits as they were first booked. `fee` is that of the fills."""
    corrections = corrected(position, *Discrepancy)
    return Totals(
        bought=sum((order.booked for order in position.orders), ZERO),
        cost=sum((order.paid - order.fees for order in position.orders), ZERO),
        fee=sum((order.fees for order in position.orders), ZERO),
        sold=position.exited - corrections.sold,
        proceeds=position.proceeds + position.exit_fees - corrections.proceeds,
    )


def _added_up(fills: Iterable[FillReport]) -> Totals:
    return sum((Totals(bought=f.count, cost=f.count * f.price, fee=f.fee) for f in fills), NOTHING)
