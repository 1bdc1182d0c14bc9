"""A lost database, one restored from an old backup, and a second deployment, each through the tick."""

from datetime import timedelta
from decimal import Decimal as D

import pytest

from markets.contract import Side
from markets.fees import FeeTerms
from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from tests.databases import copy_sqlite_file
from tests.sandbox import CREATE, FEES
from tests.trader.simulator import faults
from trader.risk.halts import ACTIVE

pytestmark = pytest.mark.slow


@pytest.fixture
def sandbox(direct_sandbox):
    return direct_sandbox


def halts(sandbox):
    return {halt.reason: halt for halt in ACTIVE.get(sandbox.daemon.database) or []}


def staked(sandbox):
    return sum(order.filled + order.remaining for order in sandbox.exchange.orders) * D("0.5175")


def lose_database(sandbox):
    sandbox.restart(database_url="sqlite:///fresh.db")


def bet_a_days_cap(sandbox, **terms):
    games = [sandbox.game(0.645, **terms) for _ in range(4)]
    sandbox.tick()
    return games


def lose(sandbox, games):
    for game in games:
        sandbox.finish(game, home_value=0)
    sandbox.tick(days=1)


@pytest.mark.parametrize("days", [5, 100])
def test_new_ledger_halts_on_orders_of_any_age_and_keeps_the_tripped_brake(sandbox, days):
    for _ in range(2):
        lose(sandbox, bet_a_days_cap(sandbox))
    lost, sent = -sandbox.portfolio().profit, len(sandbox.exchange.orders)
    lose_database(sandbox)
    sandbox.clock.sleep(days * 24 * 3600)
    game = sandbox.game()
    sandbox.tick()
    assert (set(halts(sandbox)), len(sandbox.exchange.orders)) == ({"strange_order", "brake"}, sent)
    assert all(f"about ${lost:.2f} down" in halt.explain() for halt in halts(sandbox).values())
    assert f"{sent - 3} more" in halts(sandbox)["strange_order"].explain()

    sandbox.daemon.resume()
    sandbox.tick()
    assert (halts(sandbox), sandbox.held(), sandbox.verify().portfolios["live"].profit) == (
        {},
        {game.home: 5},
        0,
    )


@pytest.mark.parametrize("settled_first", [True, False])
def test_lost_ledgers_losses_count_toward_the_brake_once(sandbox, settled_first):
    games = bet_a_days_cap(sandbox)
    if settled_first:
        lose(sandbox, games)
    lose_database(sandbox)
    sandbox.tick()
    sandbox.daemon.resume()
    if not settled_first:
        lose(sandbox, games)
    game = sandbox.game(0.645)
    sandbox.tick()
    sandbox.tick()
    assert halts(sandbox) == {}
    lose(sandbox, [game])
    assert (list(halts(sandbox)), round(sandbox.portfolio().drawdown, 2)) == (["brake"], D("0.06"))


@pytest.mark.parametrize("by_setting", [True, False])
def test_resuming_cancels_the_lost_ledgers_orders_and_not_the_operators(sandbox, by_setting):
    sandbox.game(size=1, hours=150)
    sandbox.tick()
    sandbox.exchange.place(sandbox.game(0.5, hours=150).home, Side.YES, D("0.10"), 1)
    lose_database(sandbox)
    sandbox.tick(days=5)
    assert [order.state for order in sandbox.exchange.orders] == [OrderState.RESTING] * 2
    if by_setting:
        sandbox.restart(trader_resume=halts(sandbox)["strange_order"].id)
        sandbox.tick()
    else:
        sandbox.daemon.resume()
    assert [order.state for order in sandbox.exchange.orders] == [OrderState.CANCELLED, OrderState.RESTING]


def test_lost_ledgers_bets_count_as_open_however_old_until_they_settle(sandbox):
    sandbox.restart(trader_protocol="open_cap = 0.3")
    games = bet_a_days_cap(sandbox)
    lose_database(sandbox)
    sandbox.tick(days=20)
    sandbox.daemon.resume()
    sandbox.tick(days=5)
    bet_a_days_cap(sandbox)
    assert 29 < staked(sandbox) <= 30
    for game in games:
        sandbox.finish(game)
    assert sandbox.tick().placed["live"] > 0


def test_lost_ledgers_postponed_bets_count_toward_their_new_date(sandbox):
    for listed in bet_a_days_cap(sandbox):
        listed.game.postpone(listed.game.start + timedelta(days=1))
    sandbox.game(0.645, hours=31)
    lose_database(sandbox)
    sandbox.tick()
    sandbox.daemon.resume()
    assert sandbox.tick(hours=20).skips[Reason.DATE_CAP] == 1


def test_new_ledger_waits_for_lagging_records_to_reach_its_start(sandbox):
    sandbox.tick()
    sandbox.lag_records(30)
    sandbox.clock.sleep(30 * 60)
    bet_a_days_cap(sandbox)
    lose_database(sandbox)
    assert sandbox.tick().skips == {Reason.UNRECONCILED: 4}
    sandbox.tick(minutes=30)
    assert (list(halts(sandbox)), len(sandbox.exchange.orders)) == (["strange_order"], 2)


@pytest.mark.parametrize(("lag", "age"), [(10, 20), (180, 180)], ids=["lagging", "stopped at the backup"])
def test_restored_ledger_waits_for_the_records_to_reach_its_return(sandbox, lag, age):
    sandbox.tick()
    copy_sqlite_file()
    sandbox.lag_records(lag)
    sandbox.clock.sleep(age * 60)
    bet_a_days_cap(sandbox)
    lose_database(sandbox)
    assert sandbox.tick().skips == {Reason.UNRECONCILED: 4}
    sandbox.lag_records(0)
    sandbox.tick()
    assert (list(halts(sandbox)), len(sandbox.exchange.orders)) == (["strange_order"], 2)


def test_ledger_resumed_during_a_short_lag_waits_to_see_the_lost_ones_last_order(sandbox):
    sandbox.game()
    sandbox.tick()
    sandbox.lag_records(3)
    sandbox.clock.sleep(600)
    hidden = sandbox.game()
    sandbox.tick()
    lose_database(sandbox)
    sandbox.tick(minutes=0.5)
    sandbox.daemon.resume()
    sandbox.tick(minutes=0.5)
    assert [order.ticker for order in sandbox.exchange.orders].count(hidden.home) == 1

    sandbox.tick(minutes=5)
    sandbox.daemon.resume()
    sandbox.game(hours=30)
    assert sandbox.tick(minutes=4).placed["live"] == 1


def hide_orders(sandbox, admitted, minutes):
    sandbox.lag_records(minutes, admitted=admitted)
    sandbox.clock.sleep(minutes * 60)


@pytest.mark.parametrize("restored", [False, True])
@pytest.mark.parametrize("replies_lost", [False, True])
@pytest.mark.parametrize(("admitted", "minutes"), [(False, 30), (True, 4)])
def test_ledgers_that_cannot_see_each_other_share_the_caps(
    sandbox, admitted, minutes, replies_lost, restored
):
    hide_orders(sandbox, admitted, minutes)
    sandbox.tick()
    if restored:
        copy_sqlite_file()
    if replies_lost:
        sandbox.kalshi.inject(faults.status(504, after_work=True), *CREATE, times=None)
    bet_a_days_cap(sandbox)
    first = staked(sandbox)
    lose_database(sandbox)
    for _ in range(15):
        sandbox.tick(minutes=minutes / 12)
    assert 0 < first < staked(sandbox) <= 25
    assert "strange_order" in halts(sandbox)


def test_restored_ledger_shares_what_its_listed_orders_left_of_the_cap(sandbox):
    for _ in range(2):
        sandbox.game(0.645)
    sandbox.tick()
    hide_orders(sandbox, False, 30)
    sandbox.tick()
    copy_sqlite_file()
    for _ in range(6):
        sandbox.game()
    sandbox.tick()
    lose_database(sandbox)
    sandbox.tick()
    assert 20 < staked(sandbox) <= 25


def test_rest_of_the_cap_is_used_once_the_records_show_our_orders(sandbox):
    hide_orders(sandbox, False, 30)
    bet_a_days_cap(sandbox)
    assert sandbox.tick().skips[Reason.UNRECONCILED] == 2
    for _ in range(2):
        sandbox.tick(minutes=31)
    assert (len(sandbox.exchange.orders), halts(sandbox)) == (4, {})


def test_orders_that_never_arrived_hold_up_others_for_an_hour_at_most(sandbox):
    sandbox.kalshi.inject(faults.lost_request, *CREATE, times=2)
    bet_a_days_cap(sandbox)
    sandbox.tick(minutes=55)
    assert sandbox.exchange.orders == []
    sandbox.tick(minutes=6)
    assert len(sandbox.exchange.orders) == 2


def test_one_lost_request_holds_up_no_other_order(sandbox):
    sandbox.restart(trader_protocol="kelly_fraction = 0.3")
    sandbox.kalshi.inject(faults.lost_request, *CREATE)
    for _ in range(3):
        sandbox.game(0.645)
    assert sandbox.tick().placed["live"] == 2


def test_accepted_order_that_stays_unlisted_shows_that_earlier_absent_ones_may_be_hidden(sandbox):
    hide_orders(sandbox, False, 300)
    sandbox.kalshi.inject(faults.status(504, after_work=True), *CREATE, times=4)
    for _ in range(9):
        sandbox.game()
    for _ in range(4):
        sandbox.tick(minutes=61)
    assert len(sandbox.exchange.orders) == 5


def test_records_that_lag_by_under_a_second_cost_no_order(sandbox):
    sandbox.lag_records(0.4 / 60)
    bet_a_days_cap(sandbox)
    assert 24 < staked(sandbox) <= 25


def test_cron_job_of_every_quarter_hour_trades_though_the_records_lag(sandbox):
    sandbox.lag_records(8)
    game = sandbox.game()
    for _ in range(2):
        sandbox.restart()
        sandbox.tick(minutes=15)
    assert sandbox.held() == {game.home: 5}


def test_lost_ledgers_orders_that_cannot_be_read_halt_and_then_hold_up_orders_until_they_can(sandbox):
    def spoil(page):
        for order in page["orders"]:
            order["status"] = "novel"

    bet_a_days_cap(sandbox)
    lose_database(sandbox)
    sandbox.kalshi.inject(faults.rewrite(spoil), "GET", "/portfolio/orders", times=None)
    sandbox.game(0.645, hours=30)
    sandbox.tick(minutes=10)
    assert len(halts(sandbox)["strange_order"].orders) == 4
    sandbox.daemon.resume()
    assert sandbox.tick().skips[Reason.UNRECONCILED] == 1
    sandbox.kalshi.heal()
    assert sandbox.tick().skips == {Reason.DAY_CAP: 5}
    assert (halts(sandbox), len(sandbox.exchange.orders)) == ({}, 4)


@pytest.mark.parametrize(("paid_out", "placed"), [(True, 2), (False, 0)])
def test_lost_ledgers_bets_with_no_market_record_use_the_open_cap_only_while_held(sandbox, paid_out, placed):
    def forget(page):
        if "markets" in page:
            page["markets"] = [market for market in page["markets"] if market["ticker"] not in old]

    sandbox.restart(trader_protocol="open_cap = 0.25")
    games = bet_a_days_cap(sandbox)
    old = {ticker for game in games for ticker in (game.home, game.away)}
    for game in games if paid_out else ():
        sandbox.finish(game)
    lose_database(sandbox)
    sandbox.kalshi.inject(faults.rewrite(forget), "GET", "/markets", times=None)
    sandbox.tick(days=20)
    sandbox.daemon.resume()
    sandbox.game()
    assert sandbox.tick().placed["live"] == placed


def test_old_backup_halts_on_all_that_was_placed_since_and_counts_its_losses(sandbox):
    sandbox.tick()
    copy_sqlite_file()
    for _ in range(2):
        lose(sandbox, bet_a_days_cap(sandbox))
    lose_database(sandbox)
    sandbox.tick(days=30)
    assert set(halts(sandbox)) == {"strange_order", "brake"}
    assert len(halts(sandbox)["strange_order"].orders) == len(sandbox.exchange.orders)


def test_old_backup_does_not_repeat_an_addition_to_a_bet_that_it_holds(sandbox):
    game = sandbox.game()
    sandbox.tick()
    copy_sqlite_file()
    sandbox.believe(game, 0.645)
    sandbox.tick()
    lose_database(sandbox)
    sandbox.tick()
    sandbox.daemon.resume()
    for _ in range(2):
        sandbox.tick(minutes=10)
    assert (sandbox.exchange.positions, sandbox.held(), halts(sandbox)) == (
        {game.home: 12},
        {game.home: 5},
        {},
    )


def test_second_deployment_is_seen_before_the_next_order_of_the_same_tick(sandbox):
    games = [sandbox.game(0.645) for _ in range(4)]

    def the_other_orders_too(app, request):
        sandbox.exchange.place(games[-1].home, Side.YES, D("0.50"), 12, "stakebook-other")
        return app(request)

    sandbox.kalshi.inject(the_other_orders_too, *CREATE)
    assert sandbox.tick().skips == {Reason.UNRECONCILED: 3}
    sandbox.tick()
    assert [halt.reason for halt in sandbox.entries(entries.Halt)] == ["strange_order"]


def test_lost_ledgers_open_bets_count_toward_the_day_whatever_date_the_exchange_gives_them(sandbox):
    def backdate(reply):
        for order in reply["orders"]:
            order["created_time"] = (sandbox.clock.now() - timedelta(days=2)).isoformat()

    bet_a_days_cap(sandbox)
    sandbox.kalshi.inject(faults.rewrite(backdate), "GET", "/portfolio/orders", times=None)
    lose_database(sandbox)
    sandbox.tick(minutes=10)
    assert sandbox.daemon.resume()
    bet_a_days_cap(sandbox, hours=30)
    assert 24 < staked(sandbox) <= 25

    sandbox.tick(hours=13)
    assert staked(sandbox) > 25


def start_afresh(sandbox):
    lose_database(sandbox)
    sandbox.tick(minutes=20)
    sandbox.daemon.resume()


def test_lost_ledgers_orders_count_with_the_fees_that_they_paid(sandbox):
    for _ in range(3):
        sandbox.game(0.66, fees=FeeTerms(FEES.kind, D(2)))
    sandbox.tick()
    start_afresh(sandbox)
    sandbox.game(0.645)
    sandbox.tick()
    assert len({order.ticker for order in sandbox.exchange.orders}) == 4
    assert 25 - D("0.5175") < sum(fill.count * fill.price + fill.fee for fill in sandbox.exchange.fills) <= 25


def test_lost_ledgers_bet_that_the_operator_sold_is_not_bought_again(sandbox):
    game = sandbox.game()
    sandbox.tick()
    sandbox.exchange.place(game.home, Side.NO, D("0.52"), 5)
    start_afresh(sandbox)
    assert sandbox.tick().skips == {Reason.ACCOUNT: 1}
    assert len(sandbox.exchange.orders) == 2
