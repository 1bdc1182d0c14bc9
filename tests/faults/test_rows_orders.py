"""Faults in placing, reading and cancelling orders, each through the tick."""

import json
from datetime import timedelta
from decimal import Decimal as D

import pytest

from markets.contract import Side
from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from tests.rig import CANCEL, CREATE
from tests.trader.simulator import faults

ORDERS, FILLS = ("GET", "/portfolio/orders"), ("GET", "/portfolio/fills")
UNCLEAR = [
    faults.lost_reply,
    *(faults.status(code, after_work=True) for code in (408, 500, 502, 504)),
    faults.status(201, b"<html>", after_work=True),
    faults.status(201, {}, after_work=True),
    faults.status(409, {"error": {"code": "order_already_exists"}}, after_work=True),
]


class Killed(BaseException):
    pass


def kill(*, after_work):
    def fault(app, request):
        if after_work:
            app(request)
        raise Killed

    return fault


def states(rig):
    return [order.state for order in rig.orders()]


def reserved(rig):
    return sum(order.pending * order.cost for order in rig.orders())


@pytest.mark.parametrize("fault", UNCLEAR)
def test_order_whose_reply_was_lost_is_adopted_not_resent(rig, fault):
    rig.restart(trader_bankroll=390)
    game = rig.game()
    rig.kalshi.inject(fault, *CREATE)
    assert rig.tick().failures
    assert (states(rig), reserved(rig)) == ([OrderState.UNKNOWN], 20 * D("0.5175"))
    assert not rig.tick().failures
    assert (len(rig.exchange.orders), rig.held()) == (1, {game.home: 20})
    rig.assert_agrees_with_exchange()


def test_unknown_order_is_absent_only_once_the_exchanges_records_are_five_minutes_past_it(rig):
    rig.tick()
    rig.game()
    rig.exchange.read_lag = timedelta(minutes=20)
    rig.clock.sleep(20 * 60)
    rig.kalshi.inject(faults.lost_request, *CREATE)
    rig.tick()
    assert rig.tick(minutes=24).skips == {Reason.UNKNOWN_ORDER: 1}
    assert (states(rig), rig.exchange.orders) == ([OrderState.UNKNOWN], [])
    rig.tick()
    assert states(rig) == [OrderState.ABSENT]


def test_order_that_timed_out_but_filled_is_not_resent_however_long_reads_lag(direct_rig):
    rig = direct_rig
    rig.tick()
    game = rig.game()
    rig.exchange.read_lag = timedelta(minutes=30)
    rig.clock.sleep(30 * 60)
    rig.kalshi.inject(faults.hang(after_work=True), *CREATE)
    for _ in range(6):
        rig.tick(minutes=7)
    assert rig.exchange.positions == rig.held() == {game.home: 5}


def test_fill_of_an_unknown_order_seen_before_the_order_is_not_taken_for_the_operators(rig):
    rig.game()
    rig.kalshi.inject(faults.lost_reply, *CREATE)
    rig.tick()
    rig.kalshi.inject(faults.rewrite(lambda page: page["orders"].clear()), *ORDERS, times=None)
    rig.tick()
    rig.kalshi.heal()
    rig.tick(minutes=10)
    assert rig.tick(minutes=10).skips == {Reason.AT_TARGET: 1}
    rig.assert_agrees_with_exchange()


@pytest.mark.parametrize(("after_work", "held"), [(True, [5]), (False, [])])
def test_process_killed_around_a_create_ends_with_one_order_or_none(direct_rig, after_work, held):
    rig = direct_rig
    rig.game()
    rig.kalshi.inject(kill(after_work=after_work), *CREATE)
    with pytest.raises(Killed):
        rig.tick()
    rig.restart()
    rig.tick()
    assert len(rig.exchange.orders) == after_work
    rig.tick(minutes=5)
    assert (len(rig.exchange.orders), list(rig.held().values()), reserved(rig)) == (len(held), held, 0)
    rig.assert_agrees_with_exchange()


def test_order_is_never_written_off_because_reads_fail(rig):
    game = rig.game(size=1)
    rig.tick()
    rig.exchange.fill(rig.exchange.orders[0].id)
    rig.kalshi.inject(faults.status(503), *ORDERS, times=None)
    for _ in range(5):
        assert rig.tick(minutes=10).failures
        assert states(rig) == [OrderState.RESTING]
    rig.kalshi.heal()
    rig.tick()
    assert (states(rig), rig.held()) == ([OrderState.FILLED], {game.home: 5})


def test_200_with_an_error_body_makes_no_position_and_the_other_orders_stand(rig):
    rig.game(0.60)
    second = rig.game(0.57)
    rig.kalshi.inject(faults.status(200, {"error": {"code": "invalid_order", "message": "no"}}), *CREATE)
    rig.tick()
    assert rig.held() == rig.exchange.positions == {second.home: 5}


def test_definite_refusal_frees_the_money_and_is_not_retried_without_end(rig):
    rig.game()
    refusal = faults.status(400, {"error": {"code": "invalid_price", "message": "secret words"}})
    rule = rig.kalshi.inject(refusal, *CREATE, times=None)
    for _ in range(6):
        report = rig.tick()
    assert (rule.hits, reserved(rig), report.skips) == (3, 0, {Reason.RECENTLY_REJECTED: 1})
    assert "secret" not in repr(rig.entries(entries.Rejection))


def test_cancel_that_gets_404_because_the_order_filled_ends_filled(rig):
    game = rig.game(size=1)
    rig.tick()
    rig.believe(game, 0.50)

    def fill_first(app, request):
        rig.exchange.fill(rig.exchange.orders[0].id)
        return app(request)

    rig.kalshi.inject(fill_first, *CANCEL)
    rig.tick()
    assert rig.entries(entries.Cancellation, mode="live") == []
    rig.tick()
    assert (states(rig), rig.held()) == ([OrderState.FILLED], {game.home: 5})


def test_cancel_that_times_out_holds_its_exposure_and_blocks_the_other_side(direct_rig):
    rig = direct_rig
    game = rig.game(size=1)
    rig.tick()
    rig.believe(game, 0.40)
    rig.quote(game.away, "0.48", "0.50")
    rig.kalshi.inject(faults.hang(), *CANCEL)
    assert rig.tick().failures
    assert (reserved(rig), len(rig.exchange.orders)) == (4 * D("0.5175"), 1)
    rig.exchange.fill(rig.exchange.orders[0].id)
    rig.tick()
    assert rig.held() == {game.home: 5}
    rig.assert_agrees_with_exchange()


def test_fractional_fill_is_kept_and_the_cancelled_rest_released(rig):
    rig.restart(trader_bankroll=1910)
    game = rig.game(size="37.25")
    rig.tick()
    rig.believe(game, 0.50)
    rig.tick()
    (order,) = rig.orders()
    assert (order.count, order.filled, order.dead, reserved(rig)) == (100, D("37.25"), D("62.75"), 0)
    rig.assert_agrees_with_exchange()


def test_stale_read_never_moves_an_order_back(rig):
    rig.game()
    rig.tick()

    def as_it_was(page):
        for order in page["orders"]:
            order |= {"status": "resting", "fill_count_fp": "0.00", "remaining_count_fp": "5.00"}

    rig.kalshi.inject(faults.rewrite(as_it_was), *ORDERS, times=None)
    rig.tick()
    assert (states(rig), reserved(rig), rig.exchange.methods["DELETE"]) == ([OrderState.FILLED], 0, 0)


def test_fills_read_twice_or_after_a_restart_are_booked_once(rig):
    rig.game()
    rig.kalshi.inject(faults.rewrite(lambda page: page["fills"].extend(page["fills"])), *FILLS, times=None)
    rig.tick()
    rig.restart()
    rig.tick()
    assert len(rig.entries(entries.Fill, mode="live")) == 1
    rig.assert_agrees_with_exchange()


def test_fills_in_the_creates_reply_count_at_once_while_reads_lag(rig):
    game = rig.game()
    rig.exchange.read_lag = timedelta(seconds=90)
    for _ in range(4):
        rig.tick()
        assert (rig.held(), len(rig.exchange.orders)) == ({game.home: 5}, 1)
    assert rig.entries(entries.Halt) == []
    rig.assert_agrees_with_exchange()


def test_no_is_sent_as_an_ask_at_the_yes_price(rig):
    rig.restart(trader_bankroll=150)
    game = rig.game(0.518, "0.60", "0.62")
    rig.tick()
    (create,) = [json.loads(request.content) for request in rig.exchange.requests if request.method == "POST"]
    assert (create["side"], D(create["price"]), D(create["count"])) == ("ask", D("0.60"), 10)
    assert create["cancel_order_on_pause"] is True
    assert (rig.held(), rig.portfolio().open[0].cost) == ({game.home: -10}, D("4.168"))


def test_every_page_of_orders_is_read_and_a_failed_page_is_not_an_empty_list(rig):
    game, other = rig.game(), rig.game(0.5)
    rig.exchange.page_size = 100
    rig.kalshi.inject(faults.lost_reply, *CREATE)
    rig.tick()
    for _ in range(250):
        rig.exchange.place(other.home, Side.YES, D("0.01"), 1)

    def fail_later_pages(app, request):
        return (faults.status(500) if request.url.params.get("cursor") else lambda *_: app(request))(
            app, request
        )

    rig.kalshi.inject(fail_later_pages, *ORDERS, times=None)
    assert rig.tick(minutes=10).failures
    rig.kalshi.heal()
    rig.kalshi.inject(
        faults.rewrite(lambda page: page.update(cursor="again", orders=[])), *ORDERS, times=None
    )
    assert rig.tick().failures
    assert states(rig) == [OrderState.UNKNOWN]
    rig.kalshi.heal()
    rig.tick()
    assert (states(rig), rig.held()) == ([OrderState.FILLED], {game.home: 5})


def test_fills_and_settlements_are_found_in_the_historical_tier_after_three_months_off(rig):
    game = rig.game(size=1)
    rig.tick()
    rig.exchange.fill(rig.exchange.orders[0].id, D(3))
    rig.clock.sleep(10 * 3600)
    rig.finish(game)
    assert not rig.tick(days=92).failures
    assert [entry.count for entry in rig.entries(entries.Settlement, mode="live")] == [4]
    rig.assert_agrees_with_exchange()


def test_three_unknown_outcomes_stop_the_ticks_other_orders(rig):
    for _ in range(5):
        rig.game()
    rig.kalshi.inject(faults.status(503), *CREATE, times=None)
    assert rig.tick().skips == {Reason.UNKNOWN_ORDER: 3, Reason.EXCHANGE_TROUBLE: 2}
