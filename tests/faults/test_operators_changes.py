"""What the operator or the league changes while orders rest and positions are open, each through the tick."""

from datetime import timedelta
from decimal import Decimal as D

import pytest

from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from tests.rig import CREATE
from tests.trader.simulator import faults


@pytest.fixture
def rig(direct_rig):
    return direct_rig


def resting(rig):
    return [order for order in rig.exchange.orders if order.state is OrderState.RESTING]


def lose_overnight(rig):
    """About a quarter of the bankroll."""
    games = [rig.game(0.645) for _ in range(5)]
    rig.tick()
    for game in games:
        rig.finish(game, home_value=0)
    rig.game(hours=30)


def test_deposit_does_not_hide_losses_that_came_before_it_from_the_brake(rig):
    rig.restart(trader_protocol="brake = 0.2")
    lose_overnight(rig)
    rig.restart(trader_bankroll=1000)
    assert rig.tick(hours=20).placed["live"] == 0
    assert [halt.reason for halt in rig.entries(entries.Halt)] == ["brake"]
    assert rig.portfolio().allotted == 1000


def test_withdrawal_does_not_magnify_losses_that_came_before_it(rig):
    lose_overnight(rig)
    rig.restart(trader_bankroll=60)
    rig.tick(hours=20)
    assert (rig.entries(entries.Halt), round(rig.portfolio().drawdown, 2)) == ([], D("0.25"))


@pytest.mark.parametrize(
    ("change", "most"),
    [
        ({"trader_bankroll": 100}, 25),
        ({"trader_bankroll": 0}, 0),
        ({"trader_protocol": "game_cap = 0.01"}, 30),
        ({"trader_protocol": "day_cap = 0.1"}, 100),
    ],
)
def test_lowered_bankroll_or_cap_cuts_the_orders_that_rest(rig, change, most):
    rig.restart(trader_bankroll=1000)
    for _ in range(3):
        rig.game(0.645, size=1)
    rig.tick()
    assert sum(order.remaining * order.price for order in resting(rig)) > 150
    rig.restart(**change)
    rig.tick()
    assert sum(order.remaining * order.price for order in resting(rig)) <= most
    sent = len(rig.exchange.orders)
    rig.tick()
    assert len(rig.exchange.orders) == sent


def test_orders_that_a_lowered_cap_still_has_room_for_keep_their_place(rig):
    rig.restart(trader_bankroll=1000)
    best, _ = rig.game(0.645, size=1), rig.game(0.60, size=1)
    rig.tick()
    rig.restart(trader_protocol="day_cap = 0.07")
    rig.tick()
    assert [(order.ticker, order.state) for order in rig.exchange.orders[:1]] == [(best.home, "resting")]
    assert rig.exchange.orders[1].state is OrderState.CANCELLED


@pytest.mark.parametrize("change", [{"remaining_count_fp": "100.00"}, {"yes_price_dollars": "0.6000"}])
def test_order_of_ours_that_was_raised_by_hand_is_cancelled_and_its_game_left_alone(rig, change):
    game = rig.game(size=2)
    rig.tick()
    amended = faults.rewrite(
        lambda page: [order.update(change) for order in page["orders"] if order["status"] == "resting"]
    )
    rig.kalshi.inject(amended, "GET", "/portfolio/orders", times=None)
    report = rig.tick()
    assert (len(rig.exchange.orders), resting(rig)) == (1, [])
    assert game.home in report.warnings[0] and "outside Stakebook" in report.warnings[0]


def test_order_in_doubt_is_cancelled_by_a_halt_though_positions_cannot_be_read(rig):
    rig.game(size=2)
    rig.kalshi.inject(faults.lost_reply, *CREATE)
    rig.tick()
    rig.kalshi.inject(faults.status(500), "GET", "/portfolio/positions", times=None)
    rig.restart(trader_halt=True)
    assert (bool(rig.tick().failures), resting(rig)) == (True, [])
    rig.kalshi.heal()
    rig.tick()
    rig.assert_agrees_with_exchange()


def test_bets_on_postponed_games_count_toward_their_new_date(rig):
    games = [rig.game(0.645) for _ in range(5)]
    rig.tick()
    for listed in games:
        listed.game.postpone(listed.game.start + timedelta(days=1))
    rig.game(0.645, hours=31)
    assert rig.tick(hours=20).skips[Reason.DATE_CAP] == 1


def test_losses_that_come_in_while_the_bankroll_is_zero_trip_the_brake(rig):
    games = [rig.game(0.645) for _ in range(5)]
    rig.tick()
    rig.restart(trader_bankroll=0)
    rig.tick()
    for game in games:
        rig.finish(game, home_value=0)
    rig.tick(hours=20)
    assert [halt.reason for halt in rig.entries(entries.Halt)] == ["brake"]
    rig.restart(trader_bankroll=100)
    rig.tick()
    rig.daemon.resume()
    rig.game(0.645, hours=30)
    assert rig.tick(days=1).placed["live"] == 1
