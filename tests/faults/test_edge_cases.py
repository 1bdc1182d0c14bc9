"""Odd but legal replies, and what a long-running deployment meets, each through the tick."""

import hashlib
from datetime import timedelta
from decimal import Decimal as D
from types import SimpleNamespace

import pytest

from markets.contract import Contract, Side
from markets.orders import OrderState
from strategy import modelfile
from strategy.accounting import entries
from tests.sandbox import CANCEL, CREATE, SHARD, book
from tests.trader.simulator import faults
from trader.risk.halts import ACTIVE


@pytest.fixture
def sandbox(direct_sandbox):
    return direct_sandbox


def halts(sandbox):
    return ACTIVE.get(sandbox.daemon.database) or []


def bid_by_hand_on_something_else(sandbox):
    contract = Contract(ticker="KXRAIN-26APR14-T1", event="KXRAIN-26APR14", series="KXRAIN", shard=SHARD)
    sandbox.exchange.list_contract(contract, book("0.40", "0.50"))
    sandbox.exchange.place(contract.ticker, Side.YES, D("0.10"), 1)


def test_fill_is_found_in_the_historical_tier_wherever_the_exchange_puts_its_cutoff(sandbox):
    game = sandbox.game(size=1)
    sandbox.tick()
    sandbox.exchange.fill(sandbox.exchange.orders[0].id)
    sandbox.finish(game)
    sandbox.exchange.archive_after = sandbox.exchange.archive_orders_after = timedelta(days=1)
    sandbox.tick(days=2)
    sandbox.tick(minutes=10)
    sandbox.assert_agrees_with_exchange()


def test_ticker_of_a_game_that_the_schedule_lacks_is_not_a_route_to_the_clubs_other_game(sandbox):
    early = sandbox.game(hours=2, clubs=("BOS", "NYY"))
    sandbox.game(0.57, "0.56", "0.58", hours=7, clubs=("BOS", "NYY"))
    del sandbox.league.games[early.game.pk]
    sandbox.tick()
    assert sandbox.held() == {}


def test_fill_is_booked_from_orders_without_the_optional_created_time(sandbox):
    game = sandbox.game()
    bare = faults.rewrite(lambda page: [order.pop("created_time") for order in page["orders"]])
    sandbox.kalshi.inject(bare, "GET", "/portfolio/orders", times=None)
    sandbox.tick()
    sandbox.finish(game)
    assert sandbox.tick().failures == []
    sandbox.assert_agrees_with_exchange()


@pytest.mark.parametrize("oddity", [{"status": "pending"}, {"client_order_id": None}], ids=["status", "id"])
def test_odd_manual_order_in_another_market_does_not_hold_up_our_settlement(sandbox, oddity):
    game = sandbox.game()
    sandbox.tick()
    bid_by_hand_on_something_else(sandbox)
    odd = faults.rewrite(lambda page: [o.update(oddity) for o in page["orders"] if "RAIN" in o["ticker"]])
    sandbox.kalshi.inject(odd, "GET", "/portfolio/orders", times=None)
    sandbox.finish(game)
    sandbox.tick(days=10)
    assert sandbox.held() == {}


def test_resume_setting_left_from_one_lost_volume_does_not_clear_the_halt_after_the_next(sandbox, tmp_path):
    sandbox.game()
    sandbox.tick()
    sandbox.restart(database_url=f"sqlite:///{tmp_path / 'second.db'}")
    sandbox.tick()
    sandbox.restart(trader_resume=halts(sandbox)[0].id)
    sandbox.tick()
    sandbox.restart(database_url=f"sqlite:///{tmp_path / 'third.db'}")
    sandbox.tick()
    sandbox.tick()
    assert [halt.reason for halt in halts(sandbox)] == ["strange_order"]


def test_yesterdays_losses_lower_the_bankroll_though_they_are_booked_today(sandbox):
    games = [sandbox.game(0.66) for _ in range(4)]
    sandbox.tick()
    sandbox.clock.sleep(10 * 3600)
    for game in games:
        sandbox.finish(game, 0)
    sandbox.clock.sleep(12 * 3600)
    for _ in range(4):
        sandbox.game(0.66)
    sandbox.tick()
    live = sandbox.portfolio()
    assert sum(position.cost for position in live.open) <= D("0.25") * live.equity


def test_part_filled_order_keeps_its_place_while_reads_lag_by_a_tick(sandbox):
    sandbox.game(size=2)
    sandbox.exchange.read_lag = timedelta(seconds=90)
    sandbox.tick(minutes=5)
    sandbox.tick()
    assert [order.state for order in sandbox.exchange.orders] == [OrderState.RESTING]


@pytest.mark.parametrize("trouble", ["cancel gets 404", "order not listed yet"])
def test_halt_command_does_not_report_success_while_an_order_may_rest(sandbox, trouble):
    sandbox.game(size=1)
    if trouble == "cancel gets 404":
        sandbox.kalshi.inject(faults.status(404, {"error": {"code": "not_found"}}), *CANCEL, times=None)
    else:
        sandbox.exchange.read_lag = timedelta(seconds=30)
        sandbox.kalshi.inject(faults.lost_reply, *CREATE)
    sandbox.tick()
    undone = sandbox.daemon.halt()
    assert undone or sandbox.exchange.orders[0].state is not OrderState.RESTING


def test_rate_limit_that_has_passed_does_not_block_a_bet_for_an_hour(sandbox):
    game = sandbox.game()
    sandbox.kalshi.inject(faults.status(429, {"error": {"code": "too_many_requests"}}), *CREATE, times=3)
    for _ in range(5):
        sandbox.tick()
    assert sandbox.held() == {game.home: 5}


def test_finalized_market_with_no_value_settles_and_is_no_position_mismatch(sandbox):
    game = sandbox.game()
    sandbox.tick()
    sandbox.finish(game)
    bare = faults.rewrite(lambda page: [m.pop("settlement_value_dollars") for m in page.get("markets", ())])
    sandbox.kalshi.inject(bare, "GET", "/v2/markets", times=None)
    sandbox.tick(minutes=10)
    report = sandbox.tick(minutes=10)
    assert (halts(sandbox), report.failures, sandbox.portfolio().open) == ([], [], [])


def test_drawdown_outlasts_a_bankroll_that_is_lowered_and_put_back(sandbox):
    games = [sandbox.game(0.66) for _ in range(4)]
    sandbox.tick()
    for game in games:
        sandbox.finish(game, 0)
    sandbox.tick()
    drawdown = sandbox.portfolio().drawdown
    for bankroll in (20, 100):
        sandbox.restart(trader_bankroll=bankroll)
        sandbox.tick()
    assert round(sandbox.portfolio().drawdown, 3) == round(drawdown, 3)


def test_order_that_is_dead_on_arrival_is_not_sent_again_without_end(sandbox):
    sandbox.game()
    dead = {"order_id": "dead", "fill_count": "0.00", "remaining_count": "0.00", "ts_ms": 1776182460000}
    rule = sandbox.kalshi.inject(faults.status(201, dead), *CREATE, times=None)
    for _ in range(6):
        sandbox.tick()
    assert rule.hits <= 3


def test_exchange_timestamp_that_is_ahead_of_our_clock_rules_no_order_absent_early(sandbox):
    game = sandbox.game()
    sandbox.kalshi.inject(faults.lost_request, *CREATE)
    sandbox.tick()
    sandbox.believe(game, 0.5)
    ahead = faults.status(200, {"as_of_time": (sandbox.clock.now() + timedelta(minutes=10)).isoformat()})
    sandbox.kalshi.inject(ahead, "GET", "/user_data_timestamp", times=None)
    sandbox.tick()
    assert [order.state for order in sandbox.orders()] == [OrderState.UNKNOWN]
    sandbox.tick(minutes=4)
    assert [order.state for order in sandbox.orders()] == [OrderState.ABSENT]


def test_contracts_from_an_order_written_off_as_unfilled_are_a_position_mismatch(sandbox):
    sandbox.game()
    sandbox.kalshi.inject(faults.lost_reply, *CREATE)
    for rows in ("orders", "fills"):
        sandbox.kalshi.inject(faults.status(200, {rows: []}), "GET", f"/portfolio/{rows}", times=None)
    for _ in range(4):
        sandbox.tick(minutes=10)
    assert sandbox.held() == sandbox.exchange.positions or halts(sandbox)


def test_public_ledger_does_not_say_which_games_the_operator_holds(sandbox):
    game = sandbox.game()
    sandbox.exchange.place(game.home, Side.YES, D("0.50"), 7)
    sandbox.tick(minutes=30)
    lagging = sandbox.game(size=2)
    sandbox.exchange.read_lag = timedelta(seconds=90)
    sandbox.tick()
    sandbox.believe(lagging, 0.6)
    sandbox.quote(lagging.home, "0.48", "0.51")
    sandbox.tick()
    assert sandbox.entries(entries.SkipEntry, mode="live") == []


def test_unreadable_fill_in_a_market_of_ours_stops_placing_until_it_can_be_read(sandbox):
    sandbox.game()
    sandbox.tick()
    later = sandbox.game()
    bare = faults.rewrite(lambda page: [fill.pop("fee_cost") for fill in page["fills"]])
    sandbox.kalshi.inject(bare, "GET", "/portfolio/fills")
    assert "fee_cost" in sandbox.tick().failures[0].message
    assert later.home not in sandbox.held()
    sandbox.tick()
    assert later.home in sandbox.held()


def test_resting_order_is_cancelled_once_the_operator_enters_its_game(sandbox):
    game = sandbox.game(size=1)
    sandbox.tick()
    sandbox.exchange.place(game.away, Side.YES, D("0.10"), 1)
    sandbox.tick()
    assert [order.state for order in sandbox.exchange.orders] == [OrderState.CANCELLED, OrderState.RESTING]


def test_damaged_model_file_still_lets_a_tick_cancel_and_settle(sandbox, monkeypatch):
    settled = sandbox.game()
    sandbox.game(size=1)
    sandbox.tick()
    sandbox.finish(settled)
    del sandbox.daemon.sports
    monkeypatch.setattr(modelfile, "hashlib", SimpleNamespace(sha256=hashlib.sha1))
    assert [failure.code for failure in sandbox.tick().failures] == ["damaged_model"]
    assert [order.state for order in sandbox.exchange.orders] == [OrderState.FILLED, OrderState.CANCELLED]
    assert sandbox.portfolio().profit > 0
