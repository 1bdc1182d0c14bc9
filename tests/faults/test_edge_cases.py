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
from tests.rig import CANCEL, CREATE, SHARD, book
from tests.trader.simulator import faults
from trader.risk.halts import ACTIVE


@pytest.fixture
def rig(direct_rig):
    return direct_rig


def halts(rig):
    return ACTIVE.get(rig.daemon.database) or []


def bid_by_hand_on_something_else(rig):
    contract = Contract(ticker="KXRAIN-26APR14-T1", event="KXRAIN-26APR14", series="KXRAIN", shard=SHARD)
    rig.exchange.list_contract(contract, book("0.40", "0.50"))
    rig.exchange.place(contract.ticker, Side.YES, D("0.10"), 1)


def test_fill_is_found_in_the_historical_tier_wherever_the_exchange_puts_its_cutoff(rig):
    game = rig.game(size=1)
    rig.tick()
    rig.exchange.fill(rig.exchange.orders[0].id)
    rig.finish(game)
    rig.exchange.archive_after = rig.exchange.archive_orders_after = timedelta(days=1)
    rig.tick(days=2)
    rig.tick(minutes=10)
    rig.assert_agrees_with_exchange()


def test_ticker_of_a_game_that_the_schedule_lacks_is_not_a_route_to_the_clubs_other_game(rig):
    early = rig.game(hours=2, clubs=("BOS", "NYY"))
    rig.game(0.57, "0.56", "0.58", hours=7, clubs=("BOS", "NYY"))
    del rig.league.games[early.game.pk]
    rig.tick()
    assert rig.held() == {}


def test_fill_is_booked_from_orders_without_the_optional_created_time(rig):
    game = rig.game()
    bare = faults.rewrite(lambda page: [order.pop("created_time") for order in page["orders"]])
    rig.kalshi.inject(bare, "GET", "/portfolio/orders", times=None)
    rig.tick()
    rig.finish(game)
    assert rig.tick().failures == []
    rig.assert_agrees_with_exchange()


@pytest.mark.parametrize("oddity", [{"status": "pending"}, {"client_order_id": None}], ids=["status", "id"])
def test_odd_manual_order_in_another_market_does_not_hold_up_our_settlement(rig, oddity):
    game = rig.game()
    rig.tick()
    bid_by_hand_on_something_else(rig)
    odd = faults.rewrite(lambda page: [o.update(oddity) for o in page["orders"] if "RAIN" in o["ticker"]])
    rig.kalshi.inject(odd, "GET", "/portfolio/orders", times=None)
    rig.finish(game)
    rig.tick(days=10)
    assert rig.held() == {}


def test_resume_setting_left_from_one_lost_volume_does_not_clear_the_halt_after_the_next(rig, tmp_path):
    rig.game()
    rig.tick()
    rig.restart(database_url=f"sqlite:///{tmp_path / 'second.db'}")
    rig.tick()
    rig.restart(trader_resume=halts(rig)[0].id)
    rig.tick()
    rig.restart(database_url=f"sqlite:///{tmp_path / 'third.db'}")
    rig.tick()
    rig.tick()
    assert [halt.reason for halt in halts(rig)] == ["strange_order"]


def test_yesterdays_losses_lower_the_bankroll_though_they_are_booked_today(rig):
    games = [rig.game(0.66) for _ in range(4)]
    rig.tick()
    rig.clock.sleep(10 * 3600)
    for game in games:
        rig.finish(game, 0)
    rig.clock.sleep(12 * 3600)
    for _ in range(4):
        rig.game(0.66)
    rig.tick()
    live = rig.portfolio()
    assert sum(position.cost for position in live.open) <= D("0.25") * live.equity


def test_part_filled_order_keeps_its_place_while_reads_lag_by_a_tick(rig):
    rig.game(size=2)
    rig.exchange.read_lag = timedelta(seconds=90)
    rig.tick(minutes=5)
    rig.tick()
    assert [order.state for order in rig.exchange.orders] == [OrderState.RESTING]


@pytest.mark.parametrize("trouble", ["cancel gets 404", "order not listed yet"])
def test_halt_command_does_not_report_success_while_an_order_may_rest(rig, trouble):
    rig.game(size=1)
    if trouble == "cancel gets 404":
        rig.kalshi.inject(faults.status(404, {"error": {"code": "not_found"}}), *CANCEL, times=None)
    else:
        rig.exchange.read_lag = timedelta(seconds=30)
        rig.kalshi.inject(faults.lost_reply, *CREATE)
    rig.tick()
    undone = rig.daemon.halt()
    assert undone or rig.exchange.orders[0].state is not OrderState.RESTING


def test_rate_limit_that_has_passed_does_not_block_a_bet_for_an_hour(rig):
    game = rig.game()
    rig.kalshi.inject(faults.status(429, {"error": {"code": "too_many_requests"}}), *CREATE, times=3)
    for _ in range(5):
        rig.tick()
    assert rig.held() == {game.home: 5}


def test_finalized_market_with_no_value_settles_and_is_no_position_mismatch(rig):
    game = rig.game()
    rig.tick()
    rig.finish(game)
    bare = faults.rewrite(lambda page: [m.pop("settlement_value_dollars") for m in page.get("markets", ())])
    rig.kalshi.inject(bare, "GET", "/v2/markets", times=None)
    rig.tick(minutes=10)
    report = rig.tick(minutes=10)
    assert (halts(rig), report.failures, rig.portfolio().open) == ([], [], [])


def test_drawdown_outlasts_a_bankroll_that_is_lowered_and_put_back(rig):
    games = [rig.game(0.66) for _ in range(4)]
    rig.tick()
    for game in games:
        rig.finish(game, 0)
    rig.tick()
    drawdown = rig.portfolio().drawdown
    for bankroll in (20, 100):
        rig.restart(trader_bankroll=bankroll)
        rig.tick()
    assert round(rig.portfolio().drawdown, 3) == round(drawdown, 3)


def test_order_that_is_dead_on_arrival_is_not_sent_again_without_end(rig):
    rig.game()
    dead = {"order_id": "dead", "fill_count": "0.00", "remaining_count": "0.00", "ts_ms": 1776182460000}
    rule = rig.kalshi.inject(faults.status(201, dead), *CREATE, times=None)
    for _ in range(6):
        rig.tick()
    assert rule.hits <= 3


def test_exchange_timestamp_that_is_ahead_of_our_clock_rules_no_order_absent_early(rig):
    game = rig.game()
    rig.kalshi.inject(faults.lost_request, *CREATE)
    rig.tick()
    rig.believe(game, 0.5)
    ahead = faults.status(200, {"as_of_time": (rig.clock.now() + timedelta(minutes=10)).isoformat()})
    rig.kalshi.inject(ahead, "GET", "/user_data_timestamp", times=None)
    rig.tick()
    assert [order.state for order in rig.orders()] == [OrderState.UNKNOWN]
    rig.tick(minutes=4)
    assert [order.state for order in rig.orders()] == [OrderState.ABSENT]


def test_contracts_from_an_order_written_off_as_unfilled_are_a_position_mismatch(rig):
    rig.game()
    rig.kalshi.inject(faults.lost_reply, *CREATE)
    for rows in ("orders", "fills"):
        rig.kalshi.inject(faults.status(200, {rows: []}), "GET", f"/portfolio/{rows}", times=None)
    for _ in range(4):
        rig.tick(minutes=10)
    assert rig.held() == rig.exchange.positions or halts(rig)


def test_public_ledger_does_not_say_which_games_the_operator_holds(rig):
    game = rig.game()
    rig.exchange.place(game.home, Side.YES, D("0.50"), 7)
    rig.tick(minutes=30)
    lagging = rig.game(size=2)
    rig.exchange.read_lag = timedelta(seconds=90)
    rig.tick()
    rig.believe(lagging, 0.6)
    rig.quote(lagging.home, "0.48", "0.51")
    rig.tick()
    assert rig.entries(entries.SkipEntry, mode="live") == []


def test_unreadable_fill_in_a_market_of_ours_stops_placing_until_it_can_be_read(rig):
    rig.game()
    rig.tick()
    later = rig.game()
    bare = faults.rewrite(lambda page: [fill.pop("fee_cost") for fill in page["fills"]])
    rig.kalshi.inject(bare, "GET", "/portfolio/fills")
    assert "fee_cost" in rig.tick().failures[0].message
    assert later.home not in rig.held()
    rig.tick()
    assert later.home in rig.held()


def test_resting_order_is_cancelled_once_the_operator_enters_its_game(rig):
    game = rig.game(size=1)
    rig.tick()
    rig.exchange.place(game.away, Side.YES, D("0.10"), 1)
    rig.tick()
    assert [order.state for order in rig.exchange.orders] == [OrderState.CANCELLED, OrderState.RESTING]


def test_damaged_model_file_still_lets_a_tick_cancel_and_settle(rig, monkeypatch):
    settled = rig.game()
    rig.game(size=1)
    rig.tick()
    rig.finish(settled)
    del rig.daemon.sports
    monkeypatch.setattr(modelfile, "hashlib", SimpleNamespace(sha256=hashlib.sha1))
    assert [failure.code for failure in rig.tick().failures] == ["damaged_model"]
    assert [order.state for order in rig.exchange.orders] == [OrderState.FILLED, OrderState.CANCELLED]
    assert rig.portfolio().profit > 0
