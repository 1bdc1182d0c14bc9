"""The simulated exchange's records as Kalshi's JSON. Rows that are read on every tick are encoded once."""

from datetime import datetime, timedelta
from functools import lru_cache

from msgspec import Raw, json

from markets.book import Book, Level
from markets.broker import FillReport
from markets.contract import Contract, Side
from markets.fees import FeeTerms
from markets.money import ONE, ZERO, Price
from markets.orders import OrderState
from markets.queue import Trade
from trader.simulator.account import Order, Position, Settlement
from trader.simulator.exchange_state import Market

Json = dict[str, object]

STATUSES = {OrderState.RESTING: "resting", OrderState.CANCELLED: "canceled", OrderState.FILLED: "executed"}
NOBODY: tuple[Level] = ((ZERO, ZERO),)


def series(ticker: str, fees: FeeTerms) -> Json:
    return {
        "ticker": ticker,
        "title": ticker,
        "frequency": "custom",
        "category": "Sports",
        "categories": ["Sports"],
        "fee_type": fees.kind,
        "fee_multiplier": float(fees.multiplier),
        **dict.fromkeys(("contract_url", "contract_terms_url"), ""),
        **dict.fromkeys(("tags", "settlement_sources", "additional_prohibitions"), ()),
    }


def event(contract: Contract, override: FeeTerms | None) -> Json:
    row: Json = {
        "event_ticker": contract.event,
        "series_ticker": contract.series,
        "title": contract.title,
        "sub_title": "",
        "collateral_return_type": "",
        "mutually_exclusive": False,
        "settlement_sources": [],
        "exchange_index": contract.shard,
    }
    if override:
        row |= {"fee_type_override": override.kind, "fee_multiplier_override": float(override.multiplier)}
    return row


def market(listed: Market, book: Book) -> Raw:
    yes, no = (book.yes or NOBODY)[0], (book.no or NOBODY)[0]
    return _market(listed.contract, listed.status, listed.listed, yes, no, listed.hidden)


@lru_cache(maxsize=4096)
def _market(
    contract: Contract, status: str, listed: datetime, yes: Level, no: Level, hidden: tuple[str, ...]
) -> Raw:
    # As on Kalshi, no field gives the start of the game, and the close lies well after it.
    close = contract.settled_at or listed + timedelta(days=6)
    row: Json = {
        "ticker": contract.ticker,
        "event_ticker": contract.event,
        "exchange_index": contract.shard,
        "market_type": "binary",
        "status": status,
        "result": _result(contract.settlement),
        "yes_bid_dollars": f"{yes[0]:.4f}",
        "yes_bid_size_fp": f"{yes[1]:.2f}",
        "yes_ask_dollars": f"{ONE - no[0]:.4f}",
        "yes_ask_size_fp": f"{no[1]:.2f}",
        "no_bid_dollars": f"{no[0]:.4f}",
        "no_ask_dollars": f"{ONE - yes[0]:.4f}",
        "notional_value_dollars": "1.0000",
        "can_close_early": True,
        "settlement_timer_seconds": 120,
        "settlement_bounds_type": "default",
        "price_level_structure": "linear_cent",
        "price_ranges": [{"start": "0.0000", "end": "1.0000", "step": "0.0100"}],
        **dict.fromkeys(("yes_sub_title", "no_sub_title"), contract.label),
        **dict.fromkeys(("created_time", "updated_time", "open_time"), listed),
        **dict.fromkeys(("close_time", "latest_expiration_time"), close),
        **dict.fromkeys(("expiration_value", "rules_primary", "rules_secondary"), ""),
        **dict.fromkeys(("volume_fp", "volume_24h_fp", "open_interest_fp"), "0.00"),
        **dict.fromkeys(("last_price_dollars", "previous_price_dollars"), "0.0000"),
        **dict.fromkeys(("previous_yes_bid_dollars", "previous_yes_ask_dollars"), "0.0000"),
    }
    if contract.strike is not None:
        row["floor_strike"] = float(contract.strike)
    if contract.strike_type:
        row["strike_type"] = contract.strike_type
    if contract.settlement is not None:
        row |= {
            "settlement_value_dollars": f"{contract.settlement:.4f}",
            "settlement_ts": contract.settled_at,
        }
    for name in hidden:
        del row[name]
    return Raw(json.encode(row))


@lru_cache(maxsize=4096)
def orderbook(book: Book) -> Raw:
    """Kalshi lists the best bid last."""
    sides = {
        f"{side}_dollars": [(f"{price:.4f}", f"{size:.2f}") for price, size in reversed(book.bids(side))]
        for side in Side
    }
    return Raw(json.encode(sides))


def candle(end: int, quotes: list[tuple[Price, Price]], *, archived: bool) -> Json:
    dollars, count = ("", "") if archived else ("_dollars", "_fp")
    bids, asks = zip(*quotes, strict=True)
    row: Json = {"end_period_ts": end, f"volume{count}": "0.00", f"open_interest{count}": "0.00"}
    for key, prices in ("yes_bid", bids), ("yes_ask", asks):
        ends = {"open": prices[0], "low": min(prices), "high": max(prices), "close": prices[-1]}
        row[key] = {name + dollars: f"{price:.4f}" for name, price in ends.items()}
    row["price"] = dict.fromkeys(("open", "low", "high", "close", "mean", "previous") if archived else ())
    return row


@lru_cache(maxsize=4096)
def order(placed: Order, subaccount: int) -> Raw:
    report = placed.report
    row = _direction(report.side, report.price, subaccount) | {
        "order_id": report.id,
        "user_id": "simulated",
        "client_order_id": report.client_id,
        "ticker": report.ticker,
        "type": "limit",
        "status": STATUSES[report.state],
        "fill_count_fp": f"{report.filled:.2f}",
        "remaining_count_fp": f"{report.remaining:.2f}",
        "initial_count_fp": f"{placed.count:.2f}",
        "created_time": report.created,
        "last_update_time": placed.updated,
        "cancel_order_on_pause": placed.cancel_on_pause,
        "exchange_index": report.shard,
    }
    for role in ("taker", "maker"):
        fills = [fill for fill in placed.fills if fill.taker == (role == "taker")]
        row[f"{role}_fill_cost_dollars"] = f"{sum(fill.price * fill.count for fill in fills):.6f}"
        row[f"{role}_fees_dollars"] = f"{sum(fill.fee for fill in fills):.6f}"
    return Raw(json.encode(row))


def created(placed: Order) -> Json:
    report = placed.report
    row: Json = {
        "order_id": report.id,
        "client_order_id": report.client_id,
        "fill_count": f"{report.filled:.2f}",
        "remaining_count": f"{report.remaining:.2f}",
        "ts_ms": int(report.created.timestamp() * 1000),
    }
    if report.filled:
        paid = sum(report.side.price(fill.price) * fill.count for fill in placed.fills)
        row["average_fill_price"] = f"{paid / report.filled:.4f}"
        row["average_fee_paid"] = f"{sum(fill.fee for fill in placed.fills) / report.filled:.4f}"
    return row


@lru_cache(maxsize=4096)
def fill(report: FillReport, shard: int, subaccount: int) -> Raw:
    row = _direction(report.side, report.price, subaccount) | {
        **dict.fromkeys(("fill_id", "trade_id"), report.id),
        **dict.fromkeys(("ticker", "market_ticker"), report.ticker),
        "order_id": report.order_id,
        "count_fp": f"{report.count:.2f}",
        "fee_cost": f"{report.fee:.6f}",
        "is_taker": report.taker,
        "created_time": report.at,
        "exchange_index": shard,
    }
    return Raw(json.encode(row))


def trade(ticker: str, number: int, made: Trade) -> Json:
    return {
        "trade_id": f"{ticker}-{number}",
        "ticker": ticker,
        "count_fp": f"{made.count:.2f}",
        "yes_price_dollars": f"{made.yes_price:.4f}",
        "no_price_dollars": f"{ONE - made.yes_price:.4f}",
        "taker_outcome_side": made.taker,
        "taker_book_side": "bid" if made.taker is Side.YES else "ask",
        "created_time": made.at,
        "is_block_trade": False,
    }


def position(held: Position, shard: int) -> Json:
    return {
        "ticker": held.ticker,
        "exchange_index": shard,
        "position_fp": f"{held.count:.2f}",
        "market_exposure_dollars": f"{held.cost:.6f}",
        "total_traded_dollars": f"{held.traded:.6f}",
        "realized_pnl_dollars": f"{held.realized:.6f}",
        "fees_paid_dollars": f"{held.fees:.6f}",
        "last_updated_ts": held.updated,
    }


def settlement(paid: Settlement) -> Json:
    contract, held = paid.contract, paid.position
    row: Json = {
        "ticker": contract.ticker,
        "event_ticker": contract.event,
        "exchange_index": contract.shard,
        "market_result": _result(contract.settlement),
        "revenue": int(paid.revenue * 100),
        "fee_cost": f"{held.fees:.6f}",
        "settled_time": paid.at,
    }
    for side in Side:
        row[f"{side}_count_fp"] = f"{held.held(side):.2f}"
        row[f"{side}_total_cost_dollars"] = f"{held.cost if held.held(side) else ZERO:.6f}"
    return row


def _direction(side: Side, price: Price, subaccount: int) -> Json:
    return {
        "outcome_side": side,
        "book_side": "bid" if side is Side.YES else "ask",
        "yes_price_dollars": f"{side.price(price):.4f}",
        "no_price_dollars": f"{ONE - side.price(price):.4f}",
        "subaccount_number": subaccount,
    }


def _result(value: Price | None) -> str:
    return "" if value is None else {ONE: "yes", ZERO: "no"}.get(value, "scalar")
