"""An order that the operator cancels at Kalshi, and each other way for one to end early."""

from datetime import timedelta
from decimal import Decimal as D

import pytest

from markets.contract import Side
from markets.skips import Reason
from strategy.accounting import entries
from tests.commands import operator
from tests.faults.audited_sandbox import AuditedSandbox
from tests.receiver import Receiver, tick
from tests.sandbox import CANCEL, CREATE, SHARD
from tests.trader.simulator import faults
from trader.ops.verify import verify_database

pytestmark = pytest.mark.slow


def rest(sandbox, **terms):
    """One contract is bought, and four rest."""
    game = sandbox.game(size=1, **terms)
    sandbox.tick()
    sandbox.clock.sleep(20)
    return game, sandbox.exchange.orders[-1]


def placed_again(sandbox, game):
    """Whether more is bought once the offers are back, and it is blocked if not."""
    before = len(sandbox.exchange.orders)
    sandbox.quote(game.home, "0.48", "0.50")
    assert [sandbox.tick().failures for _ in range(2)] == [[], []]
    again = len(sandbox.exchange.orders) > before
    assert again != bool(sandbox.entries(entries.Block))
    return again


def test_cancelled_order_is_told_once_and_not_placed_by_either_route_until_unblocked(sandbox):
    receiver = sandbox.enter_context(Receiver())
    sandbox.restart(trader_alert_urls=receiver.address)
    game, order = rest(sandbox)
    sandbox.exchange.cancel(order.id)
    sandbox.quote(game.away, "0.52", "0.54")
    tick(sandbox)
    sandbox.restart()
    sandbox.relist(game)
    tick(sandbox)
    report = sandbox.tick()
    assert (len(sandbox.exchange.orders), report.skips[Reason.CANCELLED_BY_HAND]) == (1, 1)
    assert not any(order.pending for order in sandbox.orders("paper/strict"))
    (told,) = receiver.about("cancelled by hand")
    assert f"trader unblock {game.home}" in told

    assert operator(sandbox, "unblock", game.home)[0] == 0
    assert sandbox.tick().placed["live"] == 1
    verify_database(sandbox.daemon.database, {})


def test_all_four_that_are_cancelled_at_once_stay_cancelled(direct_sandbox):
    games = [direct_sandbox.game(size=1) for _ in range(4)]
    direct_sandbox.tick()
    for order in direct_sandbox.exchange.orders:
        direct_sandbox.exchange.cancel(order.id)
    assert not any(placed_again(direct_sandbox, game) for game in games)


def test_order_whose_reply_was_lost_and_which_was_then_cancelled_stays_so(direct_sandbox):
    direct_sandbox.kalshi.inject(faults.lost_reply, *CREATE)
    game, order = rest(direct_sandbox)
    direct_sandbox.exchange.cancel(order.id)
    assert not placed_again(direct_sandbox, game)


@pytest.mark.parametrize("reply", [None, {"reduced_by": "0.00"}])
def test_cancel_that_beats_our_own_while_records_lag_is_still_the_operators(direct_sandbox, reply):
    sandbox = direct_sandbox
    game, order = rest(sandbox)
    sandbox.tick(minutes=5)
    sandbox.lag_records(2)
    if reply:
        sandbox.kalshi.inject(faults.status(200, reply), *CANCEL)
    sandbox.exchange.cancel(order.id)
    sandbox.believe(game, 0.5)
    sandbox.tick(minutes=0.1)
    sandbox.believe(game, 0.57)
    assert not placed_again(sandbox, game)


@pytest.mark.parametrize(("seconds", "is_ours"), [(40, True), (50, False), (360, False)])
def test_cancel_after_one_of_ours_got_no_answer_is_ours_only_if_it_is_soon(direct_sandbox, seconds, is_ours):
    sandbox = direct_sandbox
    game, order = rest(sandbox)
    sandbox.kalshi.inject(faults.lost_request, *CANCEL)
    sandbox.believe(game, 0.5)
    sandbox.tick()
    sandbox.believe(game, 0.57)
    sandbox.clock.sleep(seconds)
    sandbox.exchange.cancel(order.id)
    assert placed_again(sandbox, game) is is_ours


@pytest.mark.parametrize(("status", "is_ours"), [(429, False), (503, True)])
def test_cancel_just_after_ours_failed_is_the_operators_if_ours_was_refused(direct_sandbox, status, is_ours):
    sandbox = direct_sandbox
    game, order = rest(sandbox)
    sandbox.kalshi.inject(faults.status(status), *CANCEL)
    sandbox.believe(game, 0.5)
    assert [failure.step for failure in sandbox.tick().failures] == ["cancel"]
    sandbox.believe(game, 0.57)
    sandbox.clock.sleep(20)
    sandbox.exchange.cancel(order.id)
    assert placed_again(sandbox, game) is is_ours


def die_while_cancelling(sandbox, at):
    game, order = rest(sandbox)
    sandbox.believe(game, 0.5)
    sandbox.dies_at = lambda point: point == at
    assert sandbox.tick() is None
    sandbox.believe(game, 0.57)
    return game, order


def test_cancel_a_minute_after_the_process_died_with_ours_unsent_is_the_operators():
    with AuditedSandbox(over_http=False, bankroll=100) as sandbox:
        game, order = die_while_cancelling(sandbox, "before DELETE")
        sandbox.clock.sleep(60)
        sandbox.exchange.cancel(order.id)
        assert not placed_again(sandbox, game)


def test_cancel_some_minutes_before_a_pause_is_the_operators(direct_sandbox):
    sandbox = direct_sandbox
    (game, order), (other, _) = rest(sandbox), rest(sandbox)
    sandbox.exchange.cancel(order.id)
    sandbox.clock.sleep(120)
    sandbox.exchange.pause()
    sandbox.tick()
    sandbox.exchange.resume()
    for listed in (game, other):
        sandbox.quote(listed.home, "0.48", "0.50")
    sandbox.tick()
    assert [order.ticker for order in sandbox.exchange.orders[2:]] == [other.home]
    assert [entry.target.name for entry in sandbox.entries(entries.Block)] == [
        "winner in BOS at NYY on 2026-04-14"
    ]


def test_cancel_that_cannot_be_explained_yet_stops_orders_and_is_judged_later(direct_sandbox):
    sandbox = direct_sandbox
    game, order = rest(sandbox)
    sandbox.exchange.cancel(order.id)
    sandbox.kalshi.inject(faults.status(500), "GET", "/exchange/status", times=None)
    assert sandbox.tick().failures
    sandbox.kalshi.heal()
    sandbox.restart()
    assert not placed_again(sandbox, game)


def test_own_cancel_whose_reply_was_lost_is_placed_again(direct_sandbox):
    game, _ = rest(direct_sandbox)
    direct_sandbox.kalshi.inject(faults.lost_reply, *CANCEL)
    direct_sandbox.believe(game, 0.5)
    direct_sandbox.tick()
    direct_sandbox.believe(game, 0.57)
    assert placed_again(direct_sandbox, game)


def drop_update_times(sandbox, *statuses):
    def drop(page):
        for order in page["orders"]:
            if order["status"] in statuses:
                del order["last_update_time"]

    sandbox.kalshi.inject(faults.rewrite(drop), "GET", "/portfolio/orders", times=None)


def cancel_unanswered(sandbox, game, fault):
    sandbox.kalshi.inject(fault, *CANCEL)
    sandbox.believe(game, 0.5)
    sandbox.tick()
    sandbox.believe(game, 0.57)


@pytest.mark.parametrize("timeless", [["canceled"], ["canceled", "resting"]])
def test_end_with_no_time_is_not_put_down_to_a_cancel_that_the_order_outlived(direct_sandbox, timeless):
    drop_update_times(direct_sandbox, *timeless)
    game, order = rest(direct_sandbox)
    cancel_unanswered(direct_sandbox, game, faults.lost_request)
    direct_sandbox.tick(minutes=10)
    direct_sandbox.exchange.cancel(order.id)
    assert not placed_again(direct_sandbox, game)


@pytest.mark.parametrize(("timeless", "denied_lag"), [("canceled", 0), ("resting", 2)])
def test_own_unanswered_cancel_is_known_though_a_time_is_missing(direct_sandbox, timeless, denied_lag):
    drop_update_times(direct_sandbox, timeless)
    game, _ = rest(direct_sandbox)
    direct_sandbox.tick(minutes=5)
    direct_sandbox.lag_records(denied_lag, admitted=False)
    cancel_unanswered(direct_sandbox, game, faults.lost_reply)
    direct_sandbox.tick()
    direct_sandbox.tick(minutes=3)
    assert placed_again(direct_sandbox, game)


def test_own_cancel_after_which_the_process_died_is_placed_again():
    with AuditedSandbox(over_http=False, bankroll=100) as sandbox:
        game, _ = die_while_cancelling(sandbox, "after DELETE")
        assert placed_again(sandbox, game)


@pytest.mark.parametrize("lag", [0, 2])
@pytest.mark.parametrize("cancels_too", [False, True])
def test_order_ended_by_a_pause_is_placed_again(direct_sandbox, lag, cancels_too):
    game, _ = rest(direct_sandbox)
    direct_sandbox.tick(minutes=5)
    direct_sandbox.lag_records(lag)
    direct_sandbox.exchange.pause(SHARD, cancels_too=cancels_too)
    direct_sandbox.tick()
    direct_sandbox.exchange.resume()
    assert placed_again(direct_sandbox, game)


def test_order_ended_by_weekly_maintenance_that_no_tick_saw_is_placed_again(direct_sandbox):
    sandbox = direct_sandbox
    game, _ = rest(sandbox, hours=55)
    sandbox.clock.sleep(timedelta(hours=39).total_seconds())  # Thursday, 03:01.
    sandbox.exchange.pause()
    sandbox.clock.sleep(2 * 3600)
    sandbox.exchange.resume()
    assert placed_again(sandbox, game)


def test_order_ended_with_a_markets_halt_is_placed_again(direct_sandbox):
    game, _ = rest(direct_sandbox)
    direct_sandbox.exchange.set_status(game.home, "inactive")
    direct_sandbox.kalshi.inject(faults.status(409), *CANCEL)
    direct_sandbox.tick()
    direct_sandbox.clock.sleep(600)
    direct_sandbox.exchange.set_status(game.home, "active")
    assert placed_again(direct_sandbox, game)


@pytest.mark.parametrize("ending", ["expiry", "close", "self-trade"])
def test_other_ending_is_not_put_down_to_the_operator(direct_sandbox, ending):
    sandbox = direct_sandbox
    game, _ = rest(sandbox)
    if ending == "expiry":
        sandbox.clock.sleep(timedelta(hours=6, minutes=52).total_seconds())
    elif ending == "close":
        sandbox.exchange.set_status(game.home, "closed")
    else:
        sandbox.exchange.place(game.home, Side.NO, D("0.50"), 1, cancel_crossed=True)
    sandbox.tick(), sandbox.tick()
    assert len(sandbox.entries(entries.Cancellation, mode="live")) == 1
    assert sandbox.entries(entries.Block) == []
