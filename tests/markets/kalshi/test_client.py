from datetime import timedelta

import pytest

from markets.kalshi.auth import load_signer
from markets.kalshi.refusals import Refusal
from tests.markets.kalshi.sandbox import HOME, SERIES, START, KalshiSandbox, contract, order
from tests.trader.simulator.faults import rewrite, status
from wire.clock import ManualClock
from wire.errors import BadInput, Malformed


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"code": "trading_is_paused", "message": "no"}},
        {"code": "trading_is_paused", "message": "no"},
        {"msg": "Trading is paused"},
        {"error": "trading is paused"},
    ],
)
@pytest.mark.parametrize("code", [409, 200])
def test_every_shape_of_error_is_understood_even_under_a_200(kalshi, code, body):
    kalshi.faults.inject(status(code, body))
    with pytest.raises(Refusal, match="maintenance"):
        kalshi.broker.balances()


def test_200_with_an_error_beside_an_empty_list_is_not_an_empty_list(kalshi):
    kalshi.faults.inject(status(200, {"orders": [], "cursor": "", "error": "timed out"}), path="/orders")
    with pytest.raises(Refusal, match="timed out"):
        kalshi.broker.statement(START)


@pytest.mark.parametrize(
    ("code", "body", "cure", "attempts"),
    [
        (403, {"error": {"code": "Trading is not available in Nevada"}}, "location or region", 1),
        (403, b"<html>Forbidden</html>", "location or region", 1),
        (403, {"error": {"code": "permission_denied"}}, "lacks permission", 2),  # Signed, then unsigned.
        (410, {"error": {"code": "deprecated_v1_order_endpoint"}}, "upgrade", 1),
        (429, {"error": "too many requests"}, "rate limit", 4),
        (503, b"", "maintenance", 4),
    ],
)
def test_refusal_names_its_cause_and_only_a_passing_one_is_retried(kalshi, code, body, cure, attempts):
    rule = kalshi.faults.inject(status(code, body), times=None)
    with pytest.raises(Refusal, match=cure):
        kalshi.venue.trading_shards()
    assert rule.hits == attempts


def test_clock_twelve_minutes_fast_is_named_and_measured(kalshi):
    fast = kalshi.network.clock = ManualClock(START + timedelta(minutes=12))
    kalshi.connect(load_signer("key-1", kalshi.pem, fast))
    with pytest.raises(Refusal, match="clock is off"):
        kalshi.broker.balances()
    assert kalshi.client.clock_skew() == timedelta(minutes=12)


def test_skew_is_unknown_when_the_reply_has_no_date(kalshi):
    kalshi.faults.inject(status(200, {}))
    assert kalshi.client.clock_skew() is None


@pytest.mark.parametrize("key_id", ["key-1", "a-key-of-the-demo-exchange"])
def test_wrong_key_closes_the_account_but_not_the_prices(kalshi, key_id):
    kalshi.connect(load_signer(key_id, KalshiSandbox().pem, kalshi.clock))
    with pytest.raises(Refusal, match="KALSHI_ENV"):
        kalshi.broker.balances()
    assert len(kalshi.venue.listing(SERIES).contracts) == 2


def test_without_a_key_nothing_is_sent_to_the_account(kalshi):
    kalshi.connect(None)
    for call in (kalshi.broker.balances, lambda: kalshi.broker.place(order())):
        with pytest.raises(BadInput, match="KALSHI_API_KEY_ID"):
            call()
    assert not kalshi.exchange.requests


def test_scopes_tell_whether_a_key_may_trade(kalshi):
    assert (kalshi.client.keys().find("key-1").may_trade, kalshi.client.keys().find("unlisted")) == (
        True,
        None,
    )
    kalshi.faults.inject(rewrite(lambda body: body["api_keys"][0].update(scopes=["read"])))
    assert kalshi.client.keys().find("key-1").may_trade is False


def test_repeated_cursor_ends_a_public_listing_but_fails_the_accounts(kalshi):
    kalshi.exchange.list_contract(contract("KXMLBGAME-OTHER-SD"))
    kalshi.exchange.page_size = 1
    kalshi.faults.inject(rewrite(lambda body: body.update(cursor="1")), times=None)
    assert len(kalshi.venue.listing(SERIES).contracts) == 3
    with pytest.raises(Malformed, match="incomplete"):
        kalshi.broker.statement(START)


def test_keyless_tick_never_sleeps_but_a_long_run_is_held_to_two_calls_a_second(kalshi):
    kalshi.connect(None)
    for _ in range(40):
        kalshi.venue.books([HOME])
    assert kalshi.elapsed == 0
    for _ in range(20):
        kalshi.venue.books([HOME])
    assert kalshi.elapsed == pytest.approx(10)


def test_balance_is_read_once_a_second(kalshi):
    for _ in range(3):
        kalshi.broker.balances()
    assert kalshi.elapsed == pytest.approx(2)


def test_orders_beyond_the_tenth_wait_for_the_write_bucket(kalshi):
    for number in range(15):
        kalshi.broker.place(order(client_id=f"sb-{number}"))
    assert kalshi.elapsed == pytest.approx(0.5)
