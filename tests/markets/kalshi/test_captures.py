"""Real replies from Kalshi, through the real client."""

import json
from decimal import Decimal

import pytest

from markets.book import Book
from markets.contract import Side
from markets.fees import FeeTerms
from markets.kalshi import replies
from markets.kalshi.history import candles
from markets.kalshi.refusals import Refusal, error_text
from markets.orders import OrderState
from tests.markets.kalshi.sandbox import HOME, START, contract, order
from tests.trader.simulator.faults import status


@pytest.fixture(scope="module")
def captures(shared):
    folder = shared / "kalshi/captures"
    return {
        f"{path.parent.name}/{path.stem}": json.loads(path.read_bytes()) for path in folder.glob("*/*.json")
    }


def having(captures, key, at_least):
    bodies = [body for body in captures.values() if isinstance(body, dict) and key in body]
    assert len(bodies) >= at_least
    return bodies


def test_every_event_listing_is_read_whole(kalshi, captures):
    kalshi.faults.inject(status(200, captures["series/KXMLBGAME"]), path="/series", times=None)
    for body in having(captures, "events", 7):
        kalshi.faults.inject(status(200, body | {"cursor": ""}), path="/events")
        listing = kalshi.venue.listing(body["events"][0]["series_ticker"])
        markets = [market for event in body["events"] for market in event["markets"]]
        assert not listing.unreadable
        assert [listed.ticker for listed in listing.contracts] == [market["ticker"] for market in markets]
        assert all(listed.fees.known and listed.label for listed in listing.contracts)


def test_every_market_is_read_and_settled_ones_pay_by_their_result(kalshi, captures):
    for body in having(captures, "markets", 7):
        kalshi.faults.inject(status(200, body | {"cursor": ""}))
        expected = {row["ticker"]: {"yes": 1, "no": 0}.get(row["result"]) for row in body["markets"]}
        assert {
            ticker: found.settlement for ticker, found in kalshi.venue.lookup(expected).items()
        } == expected


def test_every_book_is_read_with_its_best_bid_first(kalshi, captures):
    singles = [body | {"ticker": HOME} for body in having(captures, "orderbook_fp", 3)]
    for row in singles + captures["books/batch"]["orderbooks"]:
        kalshi.faults.inject(status(200, {"orderbooks": [row]}))
        (book,) = kalshi.venue.books([row["ticker"]]).values()
        assert isinstance(book, Book)
        for side in Side:
            sent = row["orderbook_fp"][f"{side}_dollars"]
            assert book.bids(side) == tuple((Decimal(price), Decimal(size)) for price, size in sent[::-1])


def test_every_candle_of_either_tier_is_read(kalshi, captures):
    for body in [
        *having(captures, "candlesticks", 5),
        {"candlesticks": [captures["candles/historical_one_candle"]]},
    ]:
        kalshi.faults.inject(status(200, body))
        read = candles(kalshi.client, contract(HOME), START, START)
        assert [candle.end.timestamp() for candle in read] == [
            row["end_period_ts"] for row in body["candlesticks"]
        ]
    assert (read[0].bid, read[0].ask) == (Decimal("0.36"), Decimal("0.37"))


@pytest.mark.parametrize(
    ("key", "model", "at_least"),
    [
        ("fills", replies.Fills, 4),
        ("market_positions", replies.Positions, 3),
        ("settlements", replies.Settlements, 1),
        ("balance_dollars", replies.Balance, 3),
        ("reduced_by", replies.Cancelled, 2),
        ("exchange_active", replies.ExchangeStatus, 1),
        ("orders_updated_ts", replies.Cutoff, 1),
        ("series", replies.OneSeries, 3),
    ],
)
def test_every_other_reply_parses(captures, key, model, at_least):
    for body in having(captures, key, at_least):
        assert isinstance(model.model_validate_json(json.dumps(body)), model)


def test_series_fee_is_exact(kalshi, captures):
    kalshi.faults.inject(status(200, captures["series/KXMLBGAME"]), path="/series")
    assert kalshi.venue.listing("KXMLBGAME").contracts[0].fees == FeeTerms(
        "quadratic_with_maker_fees", Decimal("0.5")
    )


def test_order_listings_give_every_state(kalshi, captures):
    for name in ("orders_list", "orders_list_mixed_status"):
        kalshi.faults.inject(status(200, captures[f"trading/{name}"] | {"cursor": ""}), path="/orders")
    states = {report.state for report in kalshi.broker.statement(START).orders}
    assert states == {OrderState.RESTING, OrderState.FILLED, OrderState.CANCELLED}


def test_fill_labelled_a_sale_of_yes_is_read_as_the_purchase_that_it_was(kalshi, captures):
    kalshi.faults.inject(status(200, captures["trading/mlb_flat_after_close_fills"]), path="/fills")
    opened, closed = kalshi.broker.statement(START).fills[-2:]
    assert (opened.side, opened.price, opened.fee) == (Side.NO, Decimal("0.52"), Decimal("0.0175"))
    assert closed.side is Side.YES


@pytest.mark.parametrize(
    ("name", "count", "state"),
    [
        ("create", "2", OrderState.RESTING),
        ("create_ioc_filled", "1", OrderState.FILLED),
        ("create_self_cross", "1", OrderState.CANCELLED),
    ],
)
def test_create_replies_give_the_orders_state(kalshi, captures, name, count, state):
    body = captures[f"trading/{name}"]
    kalshi.faults.inject(status(201, body))
    report = kalshi.broker.place(order(count=count, client_id=body["client_order_id"]))
    assert (report.state, round(report.created.timestamp() * 1000)) == (state, body["ts_ms"])


def test_every_error_body_has_words_and_the_telling_ones_have_causes(captures):
    errors = {
        name[7:]: json.dumps(body).encode() for name, body in captures.items() if name.startswith("errors/")
    }
    assert all(error_text(body) for body in errors.values())
    for name, code, cause in [
        ("timestamp_expired", 401, "clock_skew"),
        ("bad_signature", 401, "bad_key"),
        ("unknown_key", 401, "bad_key"),
        ("too_many_requests", 429, "rate_limited"),
        ("insufficient_balance", 400, "no_cash"),
        ("duplicate_client_order_id", 409, "duplicate_order"),
    ]:
        assert Refusal("/", code, errors[name]).code == cause
