"""Real orders, in the primary subaccount or in the one that the key is locked to."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from decimal import ROUND_DOWN, Decimal
from typing import TypeVar
from urllib.parse import quote

from markets.book import Book
from markets.broker import FillReport, Holding, OrderReport, OrderRequest, Outlay, Payout, Rejected, Statement
from markets.contract import Side
from markets.kalshi import replies
from markets.kalshi.attestation import reminder
from markets.kalshi.client import KalshiClient
from markets.kalshi.refusals import Cause, Refusal
from markets.kalshi.replies import Unreadable
from markets.money import CASH_STEP, CENT, ONE, ZERO, Count, Dollars
from markets.orders import OrderState
from markets.queue import Trade
from wire.errors import FeedError, Malformed, OutOfTime
from wire.http import Params

Row = TypeVar("Row", bound=replies.Part)

WRITES = "/portfolio/events/orders"
STATES = {"resting": OrderState.RESTING, "canceled": OrderState.CANCELLED, "executed": OrderState.FILLED}
COUNT_STEP = Decimal("0.01")
SHARDS = range(4)
PRIMARY: Params = {"subaccount": 0, "limit": 1000}
RESTING: Params = {**PRIMARY, "status": "resting"}
# Finished orders are archived after about two weeks, and fills after about two months.
SELDOM_ARCHIVED = timedelta(days=7)
DEFINITE = frozenset({400, 401, 403, 404, 409, 410, 429})
ONE_ORDER_ONLY = frozenset(
    {Cause.SHARD_UNFUNDED, Cause.NO_CASH, Cause.MARKET_INACTIVE, Cause.WOULD_CROSS, Cause.OTHER}
)


class KalshiBroker:
    def __init__(self, client: KalshiClient) -> None:
        self.client = client

    def place(self, request: OrderRequest) -> OrderReport:
        try:
            reply = self.client.write(replies.Created, "POST", WRITES, None, _order_body(request))
        except OutOfTime as error:
            raise Rejected(str(error), error.code, general=True) from None
        except Refusal as refusal:
            # A conflict that gives no reason that we know may be a repeated id, and then the order exists.
            unexplained = refusal.status == 409 and refusal.cause is Cause.OTHER
            if unexplained or refusal.cause is Cause.DUPLICATE or refusal.status not in DEFINITE:
                raise
            raise Rejected(str(refusal), refusal.code, general=refusal.cause not in ONE_ORDER_ONLY) from None
        filled, remaining = reply.fill_count, reply.remaining_count
        if filled + remaining > request.count or reply.client_order_id not in (None, "", request.client_id):
            raise Malformed("Kalshi's reply does not match the order that we sent")
        finished = OrderState.FILLED if filled == request.count else OrderState.CANCELLED
        return OrderReport(
            id=reply.order_id,
            client_id=request.client_id,
            ticker=request.ticker,
            side=request.side,
            price=request.price,
            state=OrderState.RESTING if remaining else finished,
            filled=filled,
            remaining=remaining,
            created=reply.ts_ms.astimezone(UTC),
        )

    def cancel(self, order_id: str, ticker: str) -> Count | None:
        if not order_id:
            raise ValueError("A cancel with no order id would cancel every order in the account")
        path = f"{WRITES}/{quote(order_id, safe='')}"
        try:
            # Without the ticker, Kalshi looks on shard 0 and answers 404 with the order still live.
            return self.client.write(
                replies.Cancelled, "DELETE", path, {"market_ticker": ticker}, None
            ).reduced_by
        except OutOfTime as error:
            raise Rejected(str(error), error.code) from None
        except Refusal as refusal:
            if refusal.status == 404:
                return None
            if refusal.status in DEFINITE:
                raise Rejected(str(refusal), refusal.code) from None
            raise

    def statement(self, since: datetime) -> Statement:
        client, now = self.client, self.client.clock.now()
        as_of = client.read(replies.Freshness, "/exchange/user_data_timestamp").as_of_time
        # Fills are read last, so that every fill behind a position or an order's count is among them.
        pages, recent = client.pages(replies.Positions, "/portfolio/positions", PRIMARY), _after(since)
        positions = [row for page in pages for row in page.market_positions]
        orders = self._orders("/portfolio/orders", RESTING)
        orders += self._orders("/portfolio/orders", recent)
        fills = self._fills("/portfolio/fills", recent)
        cutoff = self._cutoff(needed=since < now - SELDOM_ARCHIVED)
        if cutoff and since <= cutoff.orders_updated_ts:
            orders += self._orders("/historical/orders", recent)
        if cutoff and since <= cutoff.trades_created_ts:
            fills += self._fills("/historical/fills", recent)
        unreadable: dict[str, str] = {}
        listed = list(self._read(replies.Order, orders, unreadable))
        # A fill's time is optional. Dated now, it would look new in every statement.
        placed = {row.order_id: row.created_time for row in listed}
        reports = {
            row.fill_id: _fill_report(row, row.created_time or placed.get(row.order_id) or since)
            for row in self._read(replies.Fill, reversed(fills), unreadable)
        }
        return Statement(
            as_of=as_of.astimezone(UTC),
            orders=_furthest_on(_order_report(row, now) for row in listed),
            fills=sorted(reports.values(), key=lambda fill: fill.at),
            holdings={
                row.ticker: _holding(row) for row in self._read(replies.Position, positions, unreadable)
            },
            unreadable=unreadable,
            unreadable_orders={
                row.name("client_order_id"): row.name("ticker")
                for row in orders
                if isinstance(row, Unreadable)
            },
        )

    def resting(self) -> list[OrderReport]:
        rows, now = self._orders("/portfolio/orders", RESTING), self.client.clock.now()
        return [_order_report(row, now) for row in rows if not isinstance(row, Unreadable)]

    def balances(self) -> dict[int, Dollars]:
        path = "/portfolio/balance"
        breakdown = self.client.read(replies.Balance, path).balance_breakdown
        if breakdown is not None:
            return {row.exchange_index: row.balance for row in breakdown}
        return {
            shard: self.client.read(replies.Balance, path, {"exchange_index": shard}).balance_dollars
            for shard in SHARDS
        }

    def notices(self) -> list[str]:
        words = reminder(self.client.attested_until(), self.client.clock.now())
        return [words] if words else []

    def trades_wanted(self) -> dict[str, datetime]:
        return {}

    def observe(self, books: Mapping[str, Book], trades: Mapping[str, Sequence[Trade]] | None = None) -> bool:
        """The exchange matches orders itself, and the next statement shows the fills."""
        return False

    def settlements(self, since: datetime) -> dict[str, Payout]:
        pages = self.client.pages(replies.Settlements, "/portfolio/settlements", _after(since))
        rows = [row for page in pages for row in page.settlements if not isinstance(row, Unreadable)]
        # They come newest first. Where a market has settled twice, the later record stands.
        rows.sort(key=lambda row: row.settled_time, reverse=True)
        return {row.ticker: _payout(row) for row in reversed(rows)}

    def _read(
        self, kind: type[Row], rows: Iterable[Row | Unreadable], unreadable: dict[str, str]
    ) -> Iterator[Row]:
        """Our subaccount's rows. What is wrong with an unreadable one goes in `unreadable`, by ticker."""
        for row in rows:
            if isinstance(row, Unreadable):
                fault = f"Kalshi sent an unreadable {kind.__name__.lower()}: {row.why(kind)}"
                if not row.name("ticker"):
                    raise Malformed(fault)
                unreadable[row.name("ticker")] = fault
            elif self.client.locked or not getattr(row, "subaccount_number", None):
                yield row

    def _cutoff(self, *, needed: bool) -> replies.Cutoff | None:
        try:
            return self.client.read(replies.Cutoff, "/historical/cutoff")
        except FeedError:
            if needed:
                raise
            return None

    def _orders(self, path: str, query: Params) -> list[replies.Order | Unreadable]:
        return [row for page in self.client.pages(replies.Orders, path, query) for row in page.orders]

    def _fills(self, path: str, query: Params) -> list[replies.Fill | Unreadable]:
        return [row for page in self.client.pages(replies.Fills, path, query) for row in page.fills]


def _order_body(request: OrderRequest) -> dict[str, object]:
    limit = request.price.quantize(CASH_STEP, ROUND_DOWN)
    return {
        "ticker": request.ticker,
        "client_order_id": request.client_id,
        # The wire has only YES prices: buying NO at 0.40 is selling YES at 0.60.
        "side": "bid" if request.side is Side.YES else "ask",
        "price": str(request.side.price(limit)),
        "count": str(request.count.quantize(COUNT_STEP, ROUND_DOWN)),
        "time_in_force": "good_till_canceled",
        "expiration_time": int(request.expires.timestamp()),
        "post_only": request.post_only,
        "cancel_order_on_pause": True,
        # The alternative would cancel a resting order of the operator's.
        "self_trade_prevention_type": "taker_at_cross",
    }


def _after(since: datetime) -> Params:
    # The filter is in whole seconds, and is documented as exclusive.
    return {**PRIMARY, "min_ts": max(0, int(since.timestamp()) - 1)}


def _furthest_on(orders: Iterable[OrderReport]) -> list[OrderReport]:
    """One report of each order, oldest order first. A later read can be the staler one."""
    ranked = sorted(orders, key=lambda order: (order.state is not OrderState.RESTING, order.filled))
    return sorted({order.id: order for order in ranked}.values(), key=lambda order: (order.created, order.id))


def _holding(row: replies.Position) -> Holding:
    cost, realised, fees = row.market_exposure_dollars, row.realized_pnl_dollars, row.fees_paid_dollars
    outlay = None if cost is None or realised is None or fees is None else Outlay(cost - realised, fees)
    return Holding(row.position_fp, row.last_updated_ts, outlay)


def _payout(row: replies.Settlement) -> Payout:
    count, revenue = row.yes_count_fp - row.no_count_fp, row.revenue * CENT
    value = {"yes": ONE, "no": ZERO}.get(row.market_result or "")
    if value is None and count:
        side = Side.YES if count > ZERO else Side.NO
        value = side.price(min(ONE, revenue / abs(count)).quantize(CASH_STEP))
    yes, no, fees = row.yes_total_cost_dollars, row.no_total_cost_dollars, row.fee_cost
    outlay = None if yes is None or no is None or fees is None else Outlay(yes + no, fees)
    return Payout(
        count=count, revenue=revenue, at=row.settled_time.astimezone(UTC), value=value, outlay=outlay
    )


def _order_report(row: replies.Order, now: datetime) -> OrderReport:
    return OrderReport(
        id=row.order_id,
        client_id=row.client_order_id or "",
        ticker=row.ticker,
        side=row.outcome_side,
        price=row.outcome_side.price(row.yes_price_dollars),
        state=STATES[row.status],
        filled=row.fill_count_fp,
        remaining=row.remaining_count_fp if row.status == "resting" else ZERO,
        created=(row.created_time or now).astimezone(UTC),
        shard=row.exchange_index,
        updated=row.last_update_time and row.last_update_time.astimezone(UTC),
        fees=(row.taker_fees_dollars or ZERO) + (row.maker_fees_dollars or ZERO),
    )


def _fill_report(row: replies.Fill, at: datetime) -> FillReport:
    return FillReport(
        id=row.fill_id,
        order_id=row.order_id,
        ticker=row.ticker,
        side=row.outcome_side,
        price=row.outcome_side.price(row.yes_price_dollars),
        count=row.count_fp,
        fee=row.fee_cost,
        taker=row.is_taker,
        at=at.astimezone(UTC),
    )
