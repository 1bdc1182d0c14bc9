"""Kalshi's REST API over the simulated exchange's state. An `Exchange` is an app to mount at `PREFIX`."""

import re
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from email.utils import format_datetime
from typing import Annotated, Literal, NamedTuple, TypeVar

import httpx
import msgspec

from markets.contract import Side
from markets.money import ONE, ZERO, Price
from trader.simulator import kalshi_wire
from trader.simulator.account import Records
from trader.simulator.exchange_state import NEVER, SHARDS, ApiError, ExchangeState, Market
from trader.simulator.kalshi_wire import Json
from trader.simulator.keys import Keys
from wire.clock import Clock

Row = TypeVar("Row")
FixedPoint = Annotated[str, msgspec.Meta(pattern=r"^\d+(\.\d{1,6})?$")]

PREFIX = "/trade-api/v2"
SIGNED = re.compile(r"/portfolio/|/api_keys|/historical/(orders|fills)")
MARKET_FILTERS = {
    "unopened": {"initialized"},
    "open": {"active"},
    "paused": {"inactive"},
    "closed": {"closed", "determined", "disputed", "amended"},
    "settled": {"finalized"},
}


class NewOrder(msgspec.Struct):
    ticker: str
    side: Literal["bid", "ask"]
    count: FixedPoint
    price: FixedPoint
    time_in_force: Literal["good_till_canceled", "immediate_or_cancel", "fill_or_kill"]
    self_trade_prevention_type: Literal["taker_at_cross", "maker"]
    client_order_id: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9_:+=/-]{0,64}$")] = ""
    expiration_time: int = 0
    post_only: bool = False
    cancel_order_on_pause: bool = False


class Call(NamedTuple):
    now: datetime
    query: httpx.QueryParams
    body: bytes
    name: str
    """The ticker or id in the path."""
    archived: bool
    """Whether the path is in the historical tier."""


class Exchange(ExchangeState):
    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        self.keys = Keys()
        self.page_size = 1000
        self.freshness_error = timedelta(0)
        """How much newer than they are the account's records are said to be. It may be negative."""
        self._delayed: list[tuple[datetime, bytes]] = []
        self.archive_after = timedelta(days=60)
        self.archive_orders_after = timedelta(days=14)
        self.requests: deque[httpx.Request] = deque(maxlen=10_000)
        self.methods: Counter[str] = Counter()
        """Counts every request, where `requests` keeps only the latest."""
        routes: dict[str, Callable[[Call], Json]] = {
            "GET /markets/orderbooks": self._orderbooks,
            "GET /markets/trades": self._trades,
            "GET /events": self._events,
            "GET /series/{}": self._series,
            "GET (/historical)?/markets": self._markets,
            "GET (/historical)?/markets/{}": self._one_market,
            "GET /markets/{}/orderbook": self._orderbook,
            "GET (/historical|/series/[^/]+)/markets/{}/candlesticks": self._candles,
            "GET /exchange/status": self._status,
            "GET /exchange/user_data_timestamp": self._freshness,
            "GET /historical/cutoff": self._cutoff,
            "GET /(portfolio|historical)/orders": self._orders,
            "GET /portfolio/orders/{}": self._one_order,
            "GET /(portfolio|historical)/fills": self._fills,
            "GET /portfolio/positions": self._positions,
            "GET /portfolio/settlements": self._settlements,
            "GET /portfolio/balance": self._balance,
            "GET /api_keys": lambda call: self.keys.listing(),
            "POST /portfolio/events/orders": self._create,
            "DELETE /portfolio/events/orders/{}": self._delete,
        }
        self._routes = [(re.compile(key.format("(?P<name>[^/]+)")), route) for key, route in routes.items()]

    def __call__(self, request: httpx.Request) -> httpx.Response:
        with self.locked() as now:
            self._take_delayed(now)
            self.requests.append(request)
            self.methods[request.method] += 1
            try:
                status, body = 201 if request.method == "POST" else 200, self._route(request, now)
            except ApiError as refusal:
                error = {"code": refusal.code, "message": refusal.code.replace("_", " ")}
                details = {"details": refusal.details} if refusal.details else {}
                status, body = refusal.status, {"error": error | details}
            except msgspec.DecodeError as error:
                status, body = 400, {"code": "bad_request", "message": "bad request", "details": str(error)}
            except ValueError as error:
                status, body = 400, {"msg": f"Parameter validation failed: {error}"}
        headers = {"Content-Type": "application/json", "Date": format_datetime(now, usegmt=True)}
        return httpx.Response(status, headers=headers, content=msgspec.json.encode(body))

    def delay(self, create: httpx.Request, by: timedelta) -> None:
        """Hold a create back. It reaches the book just ahead of the first request after that long."""
        with self.locked() as now:
            self._delayed.append((now + by, create.content))

    def _take_delayed(self, now: datetime) -> None:
        due = [body for at, body in self._delayed if at <= now]
        self._delayed = [(at, body) for at, body in self._delayed if at > now]
        for body in due:
            with suppress(ApiError):
                self._create(Call(now, httpx.QueryParams(), body, "", archived=False))

    def _route(self, request: httpx.Request, now: datetime) -> Json:
        path = request.url.path.removeprefix(PREFIX)
        if SIGNED.match(path) or "KALSHI-ACCESS-KEY" in request.headers:
            self.keys.check(request, now)
        if request.method != "GET" and path.startswith("/portfolio/orders"):
            raise ApiError(410, "deprecated_v1_order_endpoint")
        line = f"{request.method} {path}"
        for pattern, route in self._routes:
            if found := pattern.fullmatch(line):
                name = found.groupdict().get("name", "")
                return route(
                    Call(now, request.url.params, request.content, name, path.startswith("/historical"))
                )
        raise ApiError(404, "not_found")

    def _page(
        self, call: Call, key: str, rows: Sequence[Row], encode: Callable[[Row], object], most: int = 1000
    ) -> Json:
        limit, start = int(call.query.get("limit", 100)), int(call.query.get("cursor") or 0)
        if not 0 < limit <= most:
            raise ValueError(f"limit must be from 1 to {most}")
        end = start + min(limit, self.page_size)
        return {key: [encode(row) for row in rows[start:end]], "cursor": str(end) if end < len(rows) else ""}

    def _events(self, call: Call) -> Json:
        def encode(markets: list[Market]) -> Json:
            contract = markets[0].contract
            event = kalshi_wire.event(contract, self.event_fees.get(contract.event))
            if call.query.get("with_nested_markets") == "true":
                event["markets"] = [self._market_row(market) for market in markets]
            return event

        if call.query.get("status") != "open":
            raise ApiError(400, "bad_request", "the simulator lists only open events")
        series = call.query.get("series_ticker")
        events = (list(markets.values()) for markets in self.open_events.values())
        wanted = [markets for markets in events if series in (None, markets[0].contract.series)]
        return self._page(call, "events", wanted, encode, most=200)

    def _series(self, call: Call) -> Json:
        if call.name not in self.series_fees:
            raise ApiError(404, "not_found")
        return {"series": kalshi_wire.series(call.name, self.series_fees[call.name])}

    def _markets(self, call: Call) -> Json:
        status, series, event = (call.query.get(key) for key in ("status", "series_ticker", "event_ticker"))
        if status and status not in MARKET_FILTERS:
            raise ApiError(400, "bad_request", "invalid status filter")
        tickers = call.query["tickers"].split(",") if "tickers" in call.query else self.markets
        wanted = [
            market
            for market in map(self.markets.get, tickers)
            if market
            and self._in_tier(call, market)
            and series in (None, market.contract.series)
            and event in (None, market.contract.event)
            and (not status or market.status in MARKET_FILTERS[status])
        ]
        return self._page(call, "markets", wanted, self._market_row)

    def _one_market(self, call: Call) -> Json:
        return {"market": self._market_row(self._named(call))}

    def _orderbook(self, call: Call) -> Json:
        return {"orderbook_fp": kalshi_wire.orderbook(self.shown(self._named(call).contract.ticker))}

    def _orderbooks(self, call: Call) -> Json:
        tickers = call.query.get_list("tickers")
        if not 1 <= len(tickers) <= 100:
            raise ValueError("give from 1 to 100 tickers")
        known = [ticker for ticker in tickers if ticker in self.markets]
        return {
            "orderbooks": [{"ticker": t, "orderbook_fp": kalshi_wire.orderbook(self.shown(t))} for t in known]
        }

    def _trades(self, call: Call) -> Json:
        ticker = call.query.get("ticker", "")
        numbered = list(enumerate(self.markets[ticker].trades)) if ticker in self.markets else []
        latest = _latest(call, numbered, lambda row: row[1].at)
        return self._page(call, "trades", latest, lambda row: kalshi_wire.trade(ticker, *row))

    def _candles(self, call: Call) -> Json:
        first, last, minutes = (
            int(call.query.get(key, "")) for key in ("start_ts", "end_ts", "period_interval")
        )
        periods: dict[int, list[tuple[Price, Price]]] = {}
        for at, bid, ask in self._named(call).quotes:
            end = int(at.timestamp()) + -int(at.timestamp()) % (60 * minutes)
            if first <= end <= last:
                periods.setdefault(end, []).append((bid or ZERO, ask or ONE))
        rows = [kalshi_wire.candle(end, quotes, archived=call.archived) for end, quotes in periods.items()]
        return {"ticker": call.name, "candlesticks": rows}

    def _status(self, call: Call) -> Json:
        flags = [
            {
                "exchange_active": not self.paused.get(shard),
                "trading_active": shard not in self.paused,
                "intra_exchange_transfers_active": True,
            }
            for shard in SHARDS
        ]
        shards = [{"exchange_index": shard, "description": "", **flags[shard]} for shard in SHARDS]
        return {**flags[0], "exchange_index_statuses": shards}

    def _freshness(self, call: Call) -> Json:
        return {"as_of_time": call.now - self.read_lag + self.freshness_error}

    def _cutoff(self, call: Call) -> Json:
        return {
            **dict.fromkeys(("market_settled_ts", "trades_created_ts"), call.now - self.archive_after),
            "orders_updated_ts": call.now - self.archive_orders_after,
        }

    def _orders(self, call: Call) -> Json:
        records, status = self._records(call), call.query.get("status")
        if status == "resting":
            orders = _latest(call, list(records.resting.values()), lambda order: order.report.created)
        else:
            orders = [
                records.orders[first.id] for first in _latest(call, records.placed, lambda o: o.created)
            ]
        cutoff, ticker = call.now - self.archive_orders_after, call.query.get("ticker")
        wanted = [
            order
            for order in orders
            if (not order.report.remaining and order.updated < cutoff) == call.archived
            and status in (None, kalshi_wire.STATUSES[order.report.state])
            and ticker in (None, order.report.ticker)
        ]
        return self._page(call, "orders", wanted, lambda order: kalshi_wire.order(order, self._subaccount))

    def _one_order(self, call: Call) -> Json:
        if order := self._records(call).orders.get(call.name):
            return {"order": kalshi_wire.order(order, self._subaccount)}
        raise ApiError(404, "not_found")

    def _fills(self, call: Call) -> Json:
        cutoff = call.now - self.archive_after
        ticker, order_id = call.query.get("ticker"), call.query.get("order_id")
        wanted = [
            fill
            for fill in _latest(call, self._records(call).fills, lambda fill: fill.at)
            if (fill.at < cutoff) == call.archived
            and ticker in (None, fill.ticker)
            and order_id in (None, fill.order_id)
        ]
        return self._page(
            call,
            "fills",
            wanted,
            lambda fill: kalshi_wire.fill(fill, self._shard(fill.ticker), self._subaccount),
        )

    def _positions(self, call: Call) -> Json:
        held = list(self._records(call).positions.values())
        page = self._page(
            call, "market_positions", held, lambda p: kalshi_wire.position(p, self._shard(p.ticker))
        )
        return page | {"event_positions": []}

    def _settlements(self, call: Call) -> Json:
        paid = _latest(call, self._records(call).settlements, lambda settlement: settlement.at)
        kept = [settlement for settlement in paid if settlement.at >= call.now - self.archive_after]
        return self._page(call, "settlements", kept, kalshi_wire.settlement)

    def _balance(self, call: Call) -> Json:
        records, asked = self._records(call), call.query.get("exchange_index")
        total = sum((cash for shard, cash in records.cash.items() if asked in (None, str(shard))), ZERO)
        balance: Json = {
            "balance": int(total * 100),
            "balance_dollars": f"{total:.4f}",
            "portfolio_value": int(sum(held.cost for held in records.positions.values()) * 100),
            "updated_ts": int(call.now.timestamp()),
        }
        if self.keys.subaccount is None:
            balance["balance_breakdown"] = [
                {"exchange_index": shard, "balance": f"{cash:.4f}"} for shard, cash in records.cash.items()
            ]
        return balance

    def _create(self, call: Call) -> Json:
        new = msgspec.json.decode(call.body, type=NewOrder)
        side = Side.YES if new.side == "bid" else Side.NO
        report = self.place(
            new.ticker,
            side,
            side.price(Decimal(new.price)),
            Decimal(new.count),
            new.client_order_id,
            expires=datetime.fromtimestamp(new.expiration_time, UTC) if new.expiration_time else NEVER,
            time_in_force=new.time_in_force,
            post_only=new.post_only,
            cancel_on_pause=new.cancel_order_on_pause,
            cancel_crossed=new.self_trade_prevention_type == "maker",
        )
        return kalshi_wire.created(self.account.current.orders[report.id])

    def _delete(self, call: Call) -> Json:
        ticker = call.query.get("market_ticker")
        shard = self._shard(ticker) if ticker in self.markets else int(call.query.get("exchange_index", 0))
        removed = self.cancel(call.name, shard)
        return {
            "order_id": call.name,
            "reduced_by": f"{removed:.2f}",
            "ts_ms": int(call.now.timestamp() * 1000),
        }

    @property
    def _subaccount(self) -> int:
        return self.keys.subaccount or 0

    def _records(self, call: Call) -> Records:
        return self.account.as_of(call.now - self.read_lag)

    def _shard(self, ticker: str) -> int:
        return self.markets[ticker].contract.shard

    def _market_row(self, market: Market) -> msgspec.Raw:
        return kalshi_wire.market(market, self.shown(market.contract.ticker))

    def _in_tier(self, call: Call, market: Market) -> bool:
        return ((market.contract.settled_at or NEVER) < call.now - self.archive_after) == call.archived

    def _named(self, call: Call) -> Market:
        market = self.markets.get(call.name)
        if market is None or not self._in_tier(call, market):
            raise ApiError(404, "not_found")
        return market


def _latest(call: Call, rows: list[Row], time: Callable[[Row], datetime]) -> list[Row]:
    """The rows after the call's `min_ts`, newest first, found without reading the older ones."""
    after = datetime.fromtimestamp(int(call.query.get("min_ts", 0)), UTC)
    return rows[bisect_right(rows, after, key=time) :][::-1]
