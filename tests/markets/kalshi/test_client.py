from datetime import timedelta

import pytest

from markets.kalshi.auth import load_signer
from markets.kalshi.refusals import Refusal
from tests.markets.kalshi.scene import HOME, SERIES, START, Scene, contract, order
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
def test_every_shape_of_error_is_understood_even_under_a_200(scene, code, body):
    scene.faults.inject(status(code, body))
    with pytest.raises(Refusal, match="maintenance"):
        scene.broker.balances()


def test_200_with_an_error_beside_an_empty_list_is_not_an_empty_list(scene):
    scene.faults.inject(status(200, {"orders": [], "cursor": "", "error": "timed out"}), path="/orders")
    with pytest.raises(Refusal, match="timed out"):
        scene.broker.statement(START)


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
def test_refusal_names_its_cause_and_only_a_passing_one_is_retried(scene, code, body, cure, attempts):
    rule = scene.faults.inject(status(code, body), times=None)
    with pytest.raises(Refusal, match=cure):
        scene.venue.trading_shards()
    assert rule.hits == attempts


def test_clock_twelve_minutes_fast_is_named_and_measured(scene):
    fast = scene.network.clock = ManualClock(START + timedelta(minutes=12))
    scene.connect(load_signer("key-1", scene.pem, fast))
    with pytest.raises(Refusal, match="clock is off"):
        scene.broker.balances()
    assert scene.client.clock_skew() == timedelta(minutes=12)


def test_skew_is_unknown_when_the_reply_has_no_date(scene):
    scene.faults.inject(status(200, {}))
    assert scene.client.clock_skew() is None


@pytest.mark.parametrize("key_id", ["key-1", "a-key-of-the-demo-exchange"])
def test_wrong_key_closes_the_account_but_not_the_prices(scene, key_id):
    scene.connect(load_signer(key_id, Scene().pem, scene.clock))
    with pytest.raises(Refusal, match="KALSHI_ENV"):
        scene.broker.balances()
    assert len(scene.venue.listing(SERIES).contracts) == 2


def test_without_a_key_nothing_is_sent_to_the_account(scene):
    scene.connect(None)
    for call in (scene.broker.balances, lambda: scene.broker.place(order())):
        with pytest.raises(BadInput, match="KALSHI_API_KEY_ID"):
            call()
    assert not scene.exchange.requests


def test_scopes_tell_whether_a_key_may_trade(scene):
    assert (scene.client.keys().find("key-1").may_trade, scene.client.keys().find("unlisted")) == (True, None)
    scene.faults.inject(rewrite(lambda body: body["api_keys"][0].update(scopes=["read"])))
    assert scene.client.keys().find("key-1").may_trade is False


def test_repeated_cursor_ends_a_public_listing_but_fails_the_accounts(scene):
    scene.exchange.list_contract(contract("KXMLBGAME-OTHER-SD"))
    scene.exchange.page_size = 1
    scene.faults.inject(rewrite(lambda body: body.update(cursor="1")), times=None)
    assert len(scene.venue.listing(SERIES).contracts) == 3
    with pytest.raises(Malformed, match="incomplete"):
        scene.broker.statement(START)


def test_keyless_tick_never_sleeps_but_a_long_run_is_held_to_two_calls_a_second(scene):
    scene.connect(None)
    for _ in range(40):
        scene.venue.books([HOME])
    assert scene.elapsed == 0
    for _ in range(20):
        scene.venue.books([HOME])
    assert scene.elapsed == pytest.approx(10)


def test_balance_is_read_once_a_second(scene):
    for _ in range(3):
        scene.broker.balances()
    assert scene.elapsed == pytest.approx(2)


def test_orders_beyond_the_tenth_wait_for_the_write_bucket(scene):
    for number in range(15):
        scene.broker.place(order(client_id=f"sb-{number}"))
    assert scene.elapsed == pytest.approx(0.5)
