"""A lost database, one restored from an old backup, and a second deployment, each through the tick."""

import sqlite3
from contextlib import closing
from datetime import timedelta
from decimal import Decimal as D

import pytest

from markets.contract import Side
from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from tests.rig import CREATE
from tests.trader.simulator import faults
from trader.risk.halts import ACTIVE


@pytest.fixture
def rig(direct_rig):
    return direct_rig


def halts(rig):
    return {halt.reason: halt for halt in ACTIVE.get(rig.daemon.database) or []}


def staked(rig):
    return sum(order.filled + order.remaining for order in rig.exchange.orders) * D("0.5175")


def lose_database(rig):
    rig.restart(database_url="sqlite:///fresh.db")


def back_up():
    with closing(sqlite3.connect("stakebook.db")) as old, closing(sqlite3.connect("fresh.db")) as copy:
        old.backup(copy)


def bet_a_days_cap(rig, **terms):
    games = [rig.game(0.645, **terms) for _ in range(4)]
    rig.tick()
    return games


def lose(rig, games):
    for game in games:
        rig.finish(game, home_value=0)
    rig.tick(days=1)


@pytest.mark.parametrize("days", [5, 100])
def test_new_ledger_halts_on_orders_of_any_age_and_keeps_the_tripped_brake(rig, days):
    for _ in range(2):
        lose(rig, bet_a_days_cap(rig))
    lost, sent = -rig.portfolio().profit, len(rig.exchange.orders)
    lose_database(rig)
    rig.clock.sleep(days * 24 * 3600)
    game = rig.game()
    rig.tick()
    assert (set(halts(rig)), len(rig.exchange.orders)) == ({"strange_order", "brake"}, sent)
    assert all(f"about ${lost:.2f} down" in halt.explain() for halt in halts(rig).values())
    assert f"{sent - 3} more" in halts(rig)["strange_order"].explain()

    rig.daemon.resume()
    rig.tick()
    assert (halts(rig), rig.held(), rig.verify().portfolios["live"].profit) == ({}, {game.home: 5}, 0)


@pytest.mark.parametrize("settled_first", [True, False])
def test_lost_ledgers_losses_count_toward_the_brake_once(rig, settled_first):
    games = bet_a_days_cap(rig)
    if settled_first:
        lose(rig, games)
    lose_database(rig)
    rig.tick()
    rig.daemon.resume()
    if not settled_first:
        lose(rig, games)
    game = rig.game(0.645)
    rig.tick()
    rig.tick()
    assert halts(rig) == {}
    lose(rig, [game])
    assert (list(halts(rig)), round(rig.portfolio().drawdown, 2)) == (["brake"], D("0.06"))


@pytest.mark.parametrize("by_setting", [True, False])
def test_resuming_cancels_the_lost_ledgers_orders_and_not_the_operators(rig, by_setting):
    rig.game(size=1, hours=150)
    rig.tick()
    rig.exchange.place(rig.game(0.5, hours=150).home, Side.YES, D("0.10"), 1)
    lose_database(rig)
    rig.tick(days=5)
    assert [order.state for order in rig.exchange.orders] == [OrderState.RESTING] * 2
    if by_setting:
        rig.restart(trader_resume=halts(rig)["strange_order"].id)
        rig.tick()
    else:
        rig.daemon.resume()
    assert [order.state for order in rig.exchange.orders] == [OrderState.CANCELLED, OrderState.RESTING]


def test_lost_ledgers_bets_count_as_open_however_old_until_they_settle(rig):
    rig.restart(trader_protocol="open_cap = 0.3")
    games = bet_a_days_cap(rig)
    lose_database(rig)
    rig.tick(days=20)
    rig.daemon.resume()
    rig.tick(days=5)
    bet_a_days_cap(rig)
    assert 29 < staked(rig) <= 30
    for game in games:
        rig.finish(game)
    assert rig.tick().placed["live"] > 0


def test_lost_ledgers_postponed_bets_count_toward_their_new_date(rig):
    for listed in bet_a_days_cap(rig):
        listed.game.postpone(listed.game.start + timedelta(days=1))
    rig.game(0.645, hours=31)
    lose_database(rig)
    rig.tick(hours=20)
    rig.daemon.resume()
    assert rig.tick().skips[Reason.DATE_CAP] == 1


def test_new_ledger_waits_for_lagging_records_to_reach_its_start(rig):
    rig.tick()
    rig.lag_records(30)
    rig.clock.sleep(30 * 60)
    bet_a_days_cap(rig)
    lose_database(rig)
    assert rig.tick().skips == {Reason.UNRECONCILED: 4}
    rig.tick(minutes=30)
    assert (list(halts(rig)), len(rig.exchange.orders)) == (["strange_order"], 4)


@pytest.mark.parametrize(("lag", "age"), [(10, 20), (180, 180)], ids=["lagging", "stopped at the backup"])
def test_restored_ledger_waits_for_the_records_to_reach_its_return(rig, lag, age):
    rig.tick()
    back_up()
    rig.lag_records(lag)
    rig.clock.sleep(age * 60)
    bet_a_days_cap(rig)
    lose_database(rig)
    assert rig.tick().skips == {Reason.UNRECONCILED: 4}
    rig.lag_records(0)
    rig.tick()
    assert (list(halts(rig)), len(rig.exchange.orders)) == (["strange_order"], 4)


def test_cron_job_of_every_quarter_hour_trades_though_the_records_lag(rig):
    rig.lag_records(8)
    game = rig.game()
    for _ in range(2):
        rig.restart()
        rig.tick(minutes=15)
    assert rig.held() == {game.home: 5}


def test_lost_ledgers_orders_that_cannot_be_read_halt_and_then_hold_up_orders_until_they_can(rig):
    def spoil(page):
        for order in page["orders"]:
            order["status"] = "novel"

    bet_a_days_cap(rig)
    lose_database(rig)
    rig.kalshi.inject(faults.rewrite(spoil), "GET", "/portfolio/orders", times=None)
    rig.game(0.645, hours=30)
    rig.tick(minutes=10)
    assert len(halts(rig)["strange_order"].orders) == 4
    rig.daemon.resume()
    assert rig.tick().skips[Reason.UNRECONCILED] == 1
    rig.kalshi.heal()
    assert rig.tick().skips == {Reason.DAY_CAP: 5}
    assert (halts(rig), len(rig.exchange.orders)) == ({}, 4)


@pytest.mark.parametrize(("paid_out", "placed"), [(True, 1), (False, 0)])
def test_lost_ledgers_bets_with_no_market_record_use_the_open_cap_only_while_held(rig, paid_out, placed):
    def forget(page):
        if "markets" in page:
            page["markets"] = [market for market in page["markets"] if market["ticker"] not in old]

    rig.restart(trader_protocol="open_cap = 0.25")
    games = bet_a_days_cap(rig)
    old = {ticker for game in games for ticker in (game.home, game.away)}
    for game in games if paid_out else ():
        rig.finish(game)
    lose_database(rig)
    rig.kalshi.inject(faults.rewrite(forget), "GET", "/markets", times=None)
    rig.tick(days=20)
    rig.daemon.resume()
    rig.game()
    assert rig.tick().placed["live"] == placed


def test_old_backup_halts_on_all_that_was_placed_since_and_counts_its_losses(rig):
    rig.tick()
    back_up()
    for _ in range(2):
        lose(rig, bet_a_days_cap(rig))
    lose_database(rig)
    rig.tick(days=30)
    assert set(halts(rig)) == {"strange_order", "brake"}
    assert len(halts(rig)["strange_order"].orders) == len(rig.exchange.orders)


def test_old_backup_does_not_repeat_an_addition_to_a_bet_that_it_holds(rig):
    game = rig.game()
    rig.tick()
    back_up()
    rig.believe(game, 0.645)
    rig.tick()
    lose_database(rig)
    rig.tick()
    rig.daemon.resume()
    for _ in range(2):
        rig.tick(minutes=10)
    assert (rig.exchange.positions, rig.held(), halts(rig)) == ({game.home: 12}, {game.home: 5}, {})


def test_second_deployment_is_seen_before_the_next_order_of_the_same_tick(rig):
    games = [rig.game(0.645) for _ in range(4)]

    def the_other_orders_too(app, request):
        rig.exchange.place(games[-1].home, Side.YES, D("0.50"), 12, "stakebook-other")
        return app(request)

    rig.kalshi.inject(the_other_orders_too, *CREATE)
    assert rig.tick().skips == {Reason.UNRECONCILED: 3}
    rig.tick()
    assert [halt.reason for halt in rig.entries(entries.Halt)] == ["strange_order"]
