"""What the operator or the league changes while orders rest and positions are open, each through the tick."""

from datetime import timedelta
from decimal import Decimal as D

import pytest

from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from tests.sandbox import CREATE
from tests.trader.simulator import faults


@pytest.fixture
def sandbox(direct_sandbox):
    return direct_sandbox


def resting(sandbox):
    return [order for order in sandbox.exchange.orders if order.state is OrderState.RESTING]


def lose_overnight(sandbox):
    """About a quarter of the bankroll."""
    games = [sandbox.game(0.645) for _ in range(5)]
    sandbox.tick()
    for game in games:
        sandbox.finish(game, home_value=0)
    sandbox.game(hours=30)


def test_deposit_does_not_hide_losses_that_came_before_it_from_the_brake(sandbox):
    sandbox.restart(trader_protocol="brake = 0.2")
    lose_overnight(sandbox)
    sandbox.restart(trader_bankroll=1000)
    assert sandbox.tick(hours=20).placed["live"] == 0
    assert [halt.reason for halt in sandbox.entries(entries.Halt)] == ["brake"]
    assert sandbox.portfolio().allotted == 1000


def test_withdrawal_does_not_magnify_losses_that_came_before_it(sandbox):
    lose_overnight(sandbox)
    sandbox.restart(trader_bankroll=60)
    sandbox.tick(hours=20)
    assert (sandbox.entries(entries.Halt), round(sandbox.portfolio().drawdown, 2)) == ([], D("0.25"))


@pytest.mark.parametrize(
    ("change", "most"),
    [
        ({"trader_bankroll": 100}, 25),
        ({"trader_bankroll": 0}, 0),
        ({"trader_protocol": "game_cap = 0.01"}, 30),
        ({"trader_protocol": "day_cap = 0.1"}, 100),
    ],
)
def test_lowered_bankroll_or_cap_cuts_the_orders_that_rest(sandbox, change, most):
    sandbox.restart(trader_bankroll=1000)
    for _ in range(3):
        sandbox.game(0.645, size=1)
    sandbox.tick()
    assert sum(order.remaining * order.price for order in resting(sandbox)) > 150
    sandbox.restart(**change)
    sandbox.tick()
    assert sum(order.remaining * order.price for order in resting(sandbox)) <= most
    sent = len(sandbox.exchange.orders)
    sandbox.tick()
    assert len(sandbox.exchange.orders) == sent


def test_orders_that_a_lowered_cap_still_has_room_for_keep_their_place(sandbox):
    sandbox.restart(trader_bankroll=1000)
    best, _ = sandbox.game(0.645, size=1), sandbox.game(0.60, size=1)
    sandbox.tick()
    sandbox.restart(trader_protocol="day_cap = 0.07")
    sandbox.tick()
    assert [(order.ticker, order.state) for order in sandbox.exchange.orders[:1]] == [(best.home, "resting")]
    assert sandbox.exchange.orders[1].state is OrderState.CANCELLED


@pytest.mark.parametrize("change", [{"remaining_count_fp": "100.00"}, {"yes_price_dollars": "0.6000"}])
def test_order_of_ours_that_was_raised_by_hand_is_cancelled_and_its_game_left_alone(sandbox, change):
    game = sandbox.game(size=2)
    sandbox.tick()
    amended = faults.rewrite(
        lambda page: [order.update(change) for order in page["orders"] if order["status"] == "resting"]
    )
    sandbox.kalshi.inject(amended, "GET", "/portfolio/orders", times=None)
    report = sandbox.tick()
    assert (len(sandbox.exchange.orders), resting(sandbox)) == (1, [])
    assert game.home in report.warnings[0] and "outside Stakebook" in report.warnings[0]
    sandbox.tick()
    assert sandbox.entries(entries.Cancellation, mode="live") and not sandbox.entries(entries.Block)


def test_order_in_doubt_is_cancelled_by_a_halt_though_positions_cannot_be_read(sandbox):
    sandbox.game(size=2)
    sandbox.kalshi.inject(faults.lost_reply, *CREATE)
    sandbox.tick()
    sandbox.kalshi.inject(faults.status(500), "GET", "/portfolio/positions", times=None)
    sandbox.restart(trader_halt=True)
    assert (bool(sandbox.tick().failures), resting(sandbox)) == (True, [])
    sandbox.kalshi.heal()
    sandbox.tick()
    sandbox.assert_agrees_with_exchange()


def test_bets_on_postponed_games_count_toward_their_new_date(sandbox):
    games = [sandbox.game(0.645) for _ in range(5)]
    sandbox.tick()
    for listed in games:
        listed.game.postpone(listed.game.start + timedelta(days=1))
    sandbox.game(0.645, hours=31)
    assert sandbox.tick(hours=20).skips[Reason.DATE_CAP] == 1


def test_losses_that_come_in_while_the_bankroll_is_zero_trip_the_brake(sandbox):
    games = [sandbox.game(0.645) for _ in range(5)]
    sandbox.tick()
    sandbox.restart(trader_bankroll=0)
    sandbox.tick()
    for game in games:
        sandbox.finish(game, home_value=0)
    sandbox.tick(hours=20)
    assert [halt.reason for halt in sandbox.entries(entries.Halt)] == ["brake"]
    sandbox.restart(trader_bankroll=100)
    sandbox.tick()
    sandbox.daemon.resume()
    sandbox.game(0.645, hours=30)
    assert sandbox.tick(days=1).placed["live"] == 1
