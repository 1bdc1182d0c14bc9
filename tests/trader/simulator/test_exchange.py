from datetime import timedelta
from decimal import Decimal as D

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from markets.contract import Side
from markets.fees import FeeTerms
from markets.kalshi.auth import load_signer
from markets.orders import OrderState
from tests.markets.kalshi.sandbox import AWAY, EVENT, HOME, SERIES, START, URL, KalshiSandbox, book, order
from trader.simulator.exchange import PREFIX
from trader.simulator.exchange_state import ApiError

WRITES = "/portfolio/events/orders"
BID = {
    "ticker": HOME,
    "side": "bid",
    "count": "10",
    "price": "0.40",
    "time_in_force": "good_till_canceled",
    "self_trade_prevention_type": "taker_at_cross",
}


@pytest.fixture
def kalshi():
    return KalshiSandbox()


def send(kalshi, method, path, body=None, signed_path=None):
    headers = load_signer("key-1", kalshi.pem, kalshi.clock)(
        method, PREFIX + (signed_path or path.split("?")[0])
    )
    return kalshi.exchange(httpx.Request(method, URL + path, json=body, headers=headers))


def refusal(reply):
    return reply.status_code, reply.json().get("error", reply.json()).get("code")


def test_account_needs_a_signature_over_the_path_without_its_query(kalshi):
    path = "/portfolio/orders?limit=5"
    assert send(kalshi, "GET", path).status_code == 200
    assert refusal(send(kalshi, "GET", path, signed_path=path)) == (401, "authentication_error")
    assert refusal(kalshi.exchange(httpx.Request("GET", URL + path))) == (
        401,
        "signature_is_missing_from_headers",
    )


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"count": 10}, (400, "bad_request")),
        ({"client_order_id": "a.b"}, (400, "bad_request")),
        ({"count": "0.001"}, (400, "invalid_order_size")),
        ({"price": "0.405"}, (400, "invalid_price")),
        ({"price": "1.00"}, (400, "invalid_price")),
        ({"expiration_time": int(START.timestamp())}, (400, "EXPIRED_TIMESTAMP")),
        ({"count": "2500"}, (400, "insufficient_balance")),
        ({"price": "0.50", "post_only": True}, (400, "invalid_order")),
        ({"time_in_force": "fill_or_kill"}, (409, "fill_or_kill_insufficient_resting_volume")),
        ({"ticker": "UNLISTED"}, (404, "market_not_found")),
    ],
)
def test_bad_order_gets_kalshis_error_and_leaves_no_trace(kalshi, change, expected):
    assert refusal(send(kalshi, "POST", WRITES, BID | change)) == expected
    assert not kalshi.exchange.orders


@pytest.mark.parametrize("path", ["/markets?limit=1001", "/markets?status=finalized", "/markets/orderbooks"])
def test_bad_query_is_a_400(kalshi, path):
    assert send(kalshi, "GET", path).status_code == 400


def test_old_write_paths_are_gone(kalshi):
    assert refusal(send(kalshi, "POST", "/portfolio/orders", BID)) == (410, "deprecated_v1_order_endpoint")


def test_cancel_without_the_ticker_looks_on_shard_zero_and_leaves_the_order_live(kalshi):
    placed = kalshi.broker.place(order())
    assert refusal(send(kalshi, "DELETE", f"{WRITES}/{placed.id}")) == (404, "not_found")
    assert kalshi.exchange.orders[0].state is OrderState.RESTING


def test_client_id_is_refused_again_only_while_its_order_is_open(kalshi):
    first = kalshi.broker.place(order())
    repeat = BID | {"client_order_id": first.client_id}
    assert refusal(send(kalshi, "POST", WRITES, repeat)) == (409, "order_already_exists")
    kalshi.exchange.fill(first.id)
    assert send(kalshi, "POST", WRITES, repeat).status_code == 201


def test_resting_orders_hold_back_cash_without_moving_the_balance(kalshi):
    kalshi.exchange.place(HOME, Side.YES, D("0.40"), 2000)
    with pytest.raises(ApiError, match="insufficient_balance"):
        kalshi.exchange.place(AWAY, Side.YES, D("0.40"), 600)
    assert kalshi.exchange.cash(3) == 1000


def test_immediate_order_leaves_nothing_resting(kalshi):
    body = BID | {"price": "0.50", "count": "130", "time_in_force": "immediate_or_cancel"}
    reply = send(kalshi, "POST", WRITES, body).json()
    assert (reply["fill_count"], reply["remaining_count"], reply["average_fee_paid"]) == (
        "100.00",
        "0.00",
        "0.0175",
    )


def test_public_book_loses_what_we_took_and_shows_what_we_rest(kalshi):
    kalshi.broker.place(order("0.50", "130"))
    shown = kalshi.venue.books([HOME])[HOME]
    assert (shown.yes, shown.no) == (((D("0.50"), 30), (D("0.48"), 100)), ())


def test_event_override_and_maker_share_set_the_fee(kalshi):
    kalshi.exchange.event_fees[EVENT] = FeeTerms("quadratic_with_maker_fees", D("0.5"))
    kalshi.broker.place(order("0.50", "200"))
    kalshi.exchange.set_book(HOME, book("0.40", "0.45"))
    assert [(fill.taker, fill.fee) for fill in kalshi.exchange.fills] == [
        (True, D("0.875")),
        (False, D("0.2188")),
    ]


def test_selling_a_position_nets_it_off_and_pays_at_once(kalshi):
    kalshi.exchange.place(HOME, Side.YES, D("0.50"), 10)
    kalshi.exchange.place(HOME, Side.NO, D("0.52"), 10)
    assert kalshi.exchange.positions == {}
    assert kalshi.exchange.cash() == 1000 - D("0.20") - D("0.175") - D("0.1748")


def test_reads_lag_by_exactly_what_the_timestamp_admits(kalshi):
    kalshi.exchange.read_lag = timedelta(seconds=90)
    kalshi.broker.place(order("0.50", "130", hours=1))
    for seconds, states in (89, []), (90, ["resting"]), (3689, ["resting"]), (3690, ["cancelled"]):
        kalshi.clock.time = START + timedelta(seconds=seconds)
        statement = kalshi.broker.statement(START)
        assert [report.state for report in statement.orders] == states
        assert bool(statement.fills) == bool(statement.holdings) == (statement.as_of >= START)


def test_pause_pulls_only_the_orders_that_asked_and_a_full_one_blocks_cancels(kalshi):
    kalshi.broker.place(order())
    manual = kalshi.exchange.place(HOME, Side.YES, D("0.40"), 1)
    kalshi.exchange.pause(3)
    assert [report.state for report in kalshi.exchange.orders] == ["cancelled", "resting"]
    assert refusal(send(kalshi, "POST", WRITES, BID)) == (409, "trading_is_paused")
    kalshi.exchange.pause(cancels_too=True)
    with pytest.raises(ApiError, match="exchange_is_paused"):
        kalshi.exchange.cancel(manual.id)
    kalshi.exchange.resume()
    assert kalshi.exchange.cancel(manual.id) == 1


def test_settling_cancels_orders_pays_the_position_and_unlists_the_event(kalshi):
    kalshi.broker.place(order("0.52", "130", Side.NO))
    before = kalshi.exchange.cash()
    kalshi.exchange.settle(HOME, D("0.47"))
    assert (kalshi.exchange.cash() - before, kalshi.exchange.positions) == (53, {})
    assert kalshi.exchange.orders[0].state is OrderState.CANCELLED
    assert refusal(send(kalshi, "POST", WRITES, BID)) == (409, "market_inactive")
    kalshi.exchange.settle(AWAY, D("0.53"))
    assert not kalshi.venue.listing(SERIES).contracts


@given(
    st.lists(
        st.tuples(st.sampled_from(Side), st.integers(45, 55), st.integers(1, 6000), st.integers(44, 54)),
        max_size=12,
    ),
    st.sampled_from([D(0), D(1), D("0.47")]),
)
def test_cash_after_settlement_is_what_the_fills_add_up_to(steps, value):
    exchange = KalshiSandbox().exchange
    for side, cents, hundredths, bid in steps:
        exchange.place(HOME, side, D(cents) / 100, D(hundredths) / 100)
        exchange.set_book(HOME, book(D(bid) / 100, D(bid + 2) / 100, "25"))
    exchange.settle(HOME, value)
    profit = sum(fill.count * (fill.side.price(value) - fill.price) - fill.fee for fill in exchange.fills)
    assert exchange.cash() == 1000 + profit
    assert sum(report.filled for report in exchange.orders) == sum(fill.count for fill in exchange.fills)
