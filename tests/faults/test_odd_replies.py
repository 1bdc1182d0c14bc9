"""Replies that the API's description allows, or that Kalshi has been seen to send, each through the tick."""

from datetime import timedelta
from decimal import Decimal as D

import httpx
import pytest

from markets.contract import Side
from markets.orders import OrderState
from strategy.accounting import entries
from tests.sandbox import CANCEL, CREATE
from tests.trader.simulator import faults

ZERO_TIME = "0001-01-01T00:00:00Z"


@pytest.fixture
def sandbox(direct_sandbox):
    return direct_sandbox


def for_other_series(sandbox, fault):
    def choose(app, request):
        return app(request) if request.url.params["series_ticker"] == "KXMLBGAME" else fault(app, request)

    sandbox.kalshi.inject(choose, "GET", "/events", times=None)


def answer_for_winners(app, request):
    url = request.url.copy_set_param("series_ticker", "KXMLBGAME")
    return app(httpx.Request("GET", url))


@pytest.mark.parametrize("fault", [answer_for_winners, faults.status(404)], ids=["unfiltered", "404"])
def test_series_that_the_exchange_does_not_have_is_no_failure(sandbox, fault):
    game = sandbox.game()
    for_other_series(sandbox, fault)
    assert (sandbox.tick().failures, sandbox.held()) == ([], {game.home: 5})


def test_404_for_every_series_is_a_failure(sandbox):
    sandbox.game()
    sandbox.kalshi.inject(faults.status(404), "GET", "/events", times=None)
    assert "404" in sandbox.tick().failures[0].message


def test_connection_lost_on_another_series_leaves_a_winner_order_its_place(sandbox):
    sandbox.game(size=2)
    sandbox.tick()
    for_other_series(sandbox, faults.lost_request)
    assert sandbox.tick(minutes=6).failures
    assert [order.state for order in sandbox.exchange.orders] == [OrderState.RESTING]


def test_zero_time_for_the_accounts_freshness_spoils_only_that_tick(sandbox):
    game = sandbox.game()
    sandbox.kalshi.inject(faults.status(200, {"as_of_time": ZERO_TIME}), "GET", "/user_data_timestamp")
    assert ([failure.step for failure in sandbox.tick().failures], sandbox.held()) == (["reconcile"], {})
    assert (sandbox.tick().failures, sandbox.held()) == ([], {game.home: 5})


@pytest.mark.parametrize("time", [ZERO_TIME, "9999-12-31T23:59:59Z"])
def test_impossible_times_on_markets_orders_and_fills_are_taken_as_missing(sandbox, time):
    def stamp(page):
        for row in (row for rows in page.values() if isinstance(rows, list) for row in rows):
            row.update(
                {key: time for key in ("settlement_ts", "created_time", "last_updated_ts") if key in row}
            )

    game = sandbox.game()
    sandbox.kalshi.inject(faults.rewrite(stamp), "GET", times=None)
    sandbox.tick()
    sandbox.finish(game)
    assert (sandbox.tick().failures, sandbox.portfolio().open) == ([], [])
    assert sandbox.entries(entries.Fill, mode="live")[0].traded_at.date() == sandbox.clock.now().date()
    sandbox.assert_agrees_with_exchange()


@pytest.mark.parametrize("bare", [("fills",), ("fills", "orders")])
def test_position_that_differs_halts_though_fills_have_no_time(sandbox, bare):
    def untimed(page):
        for row in (row for kind in bare for row in page.get(kind, ())):
            del row["created_time"]
        for row in page.get("market_positions", ()):
            row["position_fp"] = "3.00"

    sandbox.game()
    sandbox.kalshi.inject(faults.rewrite(untimed), "GET", "/portfolio/", times=None)
    for _ in range(4):
        sandbox.tick(minutes=6)
    assert [halt.reason for halt in sandbox.entries(entries.Halt)] == ["position_mismatch"]


def test_held_market_that_the_exchange_no_longer_lists_is_named(sandbox):
    game = sandbox.game()
    sandbox.tick()
    sandbox.finish(game)
    sandbox.kalshi.inject(faults.status(200, {"markets": []}), "GET", "/markets", times=None)
    (warning,) = sandbox.tick(days=1).warnings
    assert game.home in warning and "stays open" in warning


def test_old_order_of_another_ledger_halts_once_though_the_exchange_ignores_min_ts(sandbox):
    old = sandbox.game()
    sandbox.exchange.place(old.home, Side.YES, D("0.50"), 1, "stakebook-of-another-ledger")
    sandbox.finish(old)
    sandbox.exchange.keys.check = lambda request, now: None
    sandbox.kalshi.inject(
        lambda app, request: app(httpx.Request("GET", request.url.copy_remove_param("min_ts"))),
        "GET",
        "/portfolio/",
        times=None,
    )
    sandbox.tick(days=10)
    sandbox.daemon.resume()
    assert (sandbox.tick(days=10).failures, len(sandbox.entries(entries.Halt))) == ([], 1)


@pytest.mark.parametrize(
    "extra",
    [
        {"officials": None},
        {"officials": [{}]},
        {"lineups": {"homePlayers": None}},
        {"weather": {"temp": None}},
    ],
)
def test_line_ups_weather_or_umpires_that_cannot_be_read_are_not_announced_yet(sandbox, extra):
    game = sandbox.game()
    spoil = faults.rewrite(lambda page: [row.update(extra) for day in page["dates"] for row in day["games"]])
    sandbox.mlb.inject(spoil, "GET", "/schedule", times=None)
    sandbox.tick()
    assert sandbox.held() == {game.home: 5}


@pytest.mark.parametrize(
    "terms",
    [{"notional_value_dollars": "10.0000"}, {"market_type": "scalar"}, {"settlement_bounds_type": "floor"}],
)
def test_market_that_does_not_simply_pay_a_dollar_is_not_traded(sandbox, terms):
    sandbox.game()
    alter = faults.rewrite(
        lambda page: [m.update(terms) for event in page["events"] for m in event["markets"]]
    )
    sandbox.kalshi.inject(alter, "GET", "/events", times=None)
    assert (sandbox.tick().skips, sandbox.exchange.orders) == ({"unreadable_contract": 2}, [])


@pytest.mark.parametrize("state", ["I", "C"])
def test_game_listed_twice_under_one_day_is_to_come_only_if_both_rows_say_so(sandbox, state):
    def repeat(page):
        for day in page["dates"]:
            day["games"] += [
                row | {"status": row["status"] | {"codedGameState": state}} for row in day["games"]
            ]

    sandbox.game()
    sandbox.mlb.inject(faults.rewrite(repeat), "GET", "/schedule", times=None)
    assert (sandbox.tick().failures, sandbox.exchange.orders) == ([], [])


def test_account_records_that_are_hours_behind_are_named(sandbox):
    sandbox.exchange.read_lag = timedelta(hours=3)
    behind, waiting = sandbox.tick().warnings
    assert "over an hour behind" in behind
    assert "No real order is placed" in waiting


def test_order_that_outlives_a_confirmed_cancel_is_cancelled_again(sandbox):
    sandbox.game(size=2)
    sandbox.tick()
    sandbox.kalshi.inject(faults.status(200, {"reduced_by": "3.00"}), *CANCEL)
    sandbox.restart(trader_halt=True)
    sandbox.tick()
    assert sandbox.exchange.orders[0].remaining == 3
    sandbox.tick()
    assert sandbox.exchange.orders[0].remaining == 0
    sandbox.assert_agrees_with_exchange()


def test_create_that_was_delivered_twice_is_booked_whole_and_the_second_cancelled(sandbox):
    def twice(app, request):
        reply = app(request)
        app(request)
        return reply

    game = sandbox.game(size=7)
    sandbox.kalshi.inject(twice, *CREATE)
    sandbox.tick()
    assert "repeated" in sandbox.tick().warnings[0]
    assert [order.remaining for order in sandbox.exchange.orders] == [0, 0]
    assert sandbox.held() == {game.home: 7}
    sandbox.assert_agrees_with_exchange()
