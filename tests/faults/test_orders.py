"""Faults in placing, reading and cancelling orders, each through the tick."""

import json
from datetime import timedelta
from decimal import Decimal as D

import pytest

from markets.contract import Side
from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from tests.sandbox import CANCEL, CREATE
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


def states(sandbox):
    return [order.state for order in sandbox.orders()]


def reserved(sandbox):
    return sum(order.pending * order.cost for order in sandbox.orders())


@pytest.mark.parametrize("fault", UNCLEAR)
def test_order_whose_reply_was_lost_is_adopted_not_resent(sandbox, fault):
    sandbox.restart(trader_bankroll=390)
    game = sandbox.game()
    sandbox.kalshi.inject(fault, *CREATE)
    assert sandbox.tick().failures
    assert (states(sandbox), reserved(sandbox)) == ([OrderState.UNKNOWN], 20 * D("0.5175"))
    assert not sandbox.tick().failures
    assert (len(sandbox.exchange.orders), sandbox.held()) == (1, {game.home: 20})
    sandbox.assert_agrees_with_exchange()


def test_unknown_order_is_absent_only_once_the_exchanges_records_are_five_minutes_past_it(sandbox):
    sandbox.tick()
    sandbox.game()
    sandbox.exchange.read_lag = timedelta(minutes=20)
    sandbox.clock.sleep(20 * 60)
    sandbox.kalshi.inject(faults.lost_request, *CREATE)
    sandbox.tick()
    assert sandbox.tick(minutes=24).skips == {Reason.UNKNOWN_ORDER: 1}
    assert (states(sandbox), sandbox.exchange.orders) == ([OrderState.UNKNOWN], [])
    sandbox.tick()
    assert states(sandbox) == [OrderState.ABSENT]


def test_order_that_timed_out_but_filled_is_not_resent_however_long_reads_lag(direct_sandbox):
    sandbox = direct_sandbox
    sandbox.tick()
    game = sandbox.game()
    sandbox.exchange.read_lag = timedelta(minutes=30)
    sandbox.clock.sleep(30 * 60)
    sandbox.kalshi.inject(faults.hang(after_work=True), *CREATE)
    for _ in range(6):
        sandbox.tick(minutes=7)
    assert sandbox.exchange.positions == sandbox.held() == {game.home: 5}


def test_fill_of_an_unknown_order_seen_before_the_order_is_not_taken_for_the_operators(sandbox):
    sandbox.game()
    sandbox.kalshi.inject(faults.lost_reply, *CREATE)
    sandbox.tick()
    sandbox.kalshi.inject(faults.rewrite(lambda page: page["orders"].clear()), *ORDERS, times=None)
    sandbox.tick()
    sandbox.kalshi.heal()
    sandbox.tick(minutes=10)
    assert sandbox.tick(minutes=10).skips == {Reason.AT_TARGET: 1}
    sandbox.assert_agrees_with_exchange()


@pytest.mark.parametrize(("after_work", "held"), [(True, [5]), (False, [])])
def test_process_killed_around_a_create_ends_with_one_order_or_none(direct_sandbox, after_work, held):
    sandbox = direct_sandbox
    sandbox.game()
    sandbox.kalshi.inject(kill(after_work=after_work), *CREATE)
    with pytest.raises(Killed):
        sandbox.tick()
    sandbox.restart()
    sandbox.tick()
    assert len(sandbox.exchange.orders) == after_work
    sandbox.tick(minutes=5)
    assert (len(sandbox.exchange.orders), list(sandbox.held().values()), reserved(sandbox)) == (
        len(held),
        held,
        0,
    )
    sandbox.assert_agrees_with_exchange()


def test_order_is_never_written_off_because_reads_fail(sandbox):
    game = sandbox.game(size=1)
    sandbox.tick()
    sandbox.exchange.fill(sandbox.exchange.orders[0].id)
    sandbox.kalshi.inject(faults.status(503), *ORDERS, times=None)
    for _ in range(5):
        assert sandbox.tick(minutes=10).failures
        assert states(sandbox) == [OrderState.RESTING]
    sandbox.kalshi.heal()
    sandbox.tick()
    assert (states(sandbox), sandbox.held()) == ([OrderState.FILLED], {game.home: 5})


def test_200_with_an_error_body_makes_no_position_and_the_other_orders_stand(sandbox):
    sandbox.game(0.60)
    second = sandbox.game(0.57)
    sandbox.kalshi.inject(faults.status(200, {"error": {"code": "invalid_order", "message": "no"}}), *CREATE)
    sandbox.tick()
    assert sandbox.held() == sandbox.exchange.positions == {second.home: 5}


def test_definite_refusal_frees_the_money_and_is_not_retried_without_end(sandbox):
    sandbox.game()
    refusal = faults.status(400, {"error": {"code": "invalid_price", "message": "secret words"}})
    rule = sandbox.kalshi.inject(refusal, *CREATE, times=None)
    for _ in range(6):
        report = sandbox.tick()
    assert (rule.hits, reserved(sandbox), report.skips) == (3, 0, {Reason.RECENTLY_REJECTED: 1})
    assert "secret" not in repr(sandbox.entries(entries.Rejection))


def test_cancel_that_gets_404_because_the_order_filled_ends_filled(sandbox):
    game = sandbox.game(size=1)
    sandbox.tick()
    sandbox.believe(game, 0.50)

    def fill_first(app, request):
        sandbox.exchange.fill(sandbox.exchange.orders[0].id)
        return app(request)

    sandbox.kalshi.inject(fill_first, *CANCEL)
    sandbox.tick()
    assert sandbox.entries(entries.Cancellation, mode="live") == []
    sandbox.tick()
    assert (states(sandbox), sandbox.held()) == ([OrderState.FILLED], {game.home: 5})


def test_cancel_that_times_out_holds_its_exposure_and_blocks_the_other_side(direct_sandbox):
    sandbox = direct_sandbox
    game = sandbox.game(size=1)
    sandbox.tick()
    sandbox.believe(game, 0.40)
    sandbox.quote(game.away, "0.48", "0.50")
    sandbox.kalshi.inject(faults.hang(), *CANCEL)
    assert sandbox.tick().failures
    assert (reserved(sandbox), len(sandbox.exchange.orders)) == (4 * D("0.5175"), 1)
    sandbox.exchange.fill(sandbox.exchange.orders[0].id)
    sandbox.tick()
    assert sandbox.held() == {game.home: 5}
    sandbox.assert_agrees_with_exchange()


def test_fractional_fill_is_kept_and_the_cancelled_rest_released(sandbox):
    sandbox.restart(trader_bankroll=1910)
    game = sandbox.game(size="37.25")
    sandbox.tick()
    sandbox.believe(game, 0.50)
    sandbox.tick()
    (order,) = sandbox.orders()
    assert (order.count, order.filled, order.dead, reserved(sandbox)) == (100, D("37.25"), D("62.75"), 0)
    sandbox.assert_agrees_with_exchange()


def test_stale_read_never_moves_an_order_back(sandbox):
    sandbox.game()
    sandbox.tick()

    def as_it_was(page):
        for order in page["orders"]:
            order |= {"status": "resting", "fill_count_fp": "0.00", "remaining_count_fp": "5.00"}

    sandbox.kalshi.inject(faults.rewrite(as_it_was), *ORDERS, times=None)
    sandbox.tick()
    assert (states(sandbox), reserved(sandbox), sandbox.exchange.methods["DELETE"]) == (
        [OrderState.FILLED],
        0,
        0,
    )


def test_fills_read_twice_or_after_a_restart_are_booked_once(sandbox):
    sandbox.game()
    sandbox.kalshi.inject(
        faults.rewrite(lambda page: page["fills"].extend(page["fills"])), *FILLS, times=None
    )
    sandbox.tick()
    sandbox.restart()
    sandbox.tick()
    assert len(sandbox.entries(entries.Fill, mode="live")) == 1
    sandbox.assert_agrees_with_exchange()


def test_fills_in_the_creates_reply_count_at_once_while_reads_lag(sandbox):
    game = sandbox.game()
    sandbox.exchange.read_lag = timedelta(seconds=90)
    for _ in range(4):
        sandbox.tick()
        assert (sandbox.held(), len(sandbox.exchange.orders)) == ({game.home: 5}, 1)
    assert sandbox.entries(entries.Halt) == []
    sandbox.assert_agrees_with_exchange()


def test_no_is_sent_as_an_ask_at_the_yes_price(sandbox):
    sandbox.restart(trader_bankroll=150)
    game = sandbox.game(0.518, "0.60", "0.62")
    sandbox.tick()
    (create,) = [
        json.loads(request.content) for request in sandbox.exchange.requests if request.method == "POST"
    ]
    assert (create["side"], D(create["price"]), D(create["count"])) == ("ask", D("0.60"), 10)
    assert create["cancel_order_on_pause"] is True
    assert (sandbox.held(), sandbox.portfolio().open[0].cost) == ({game.home: -10}, D("4.168"))


def test_every_page_of_orders_is_read_and_a_failed_page_is_not_an_empty_list(sandbox):
    game, other = sandbox.game(), sandbox.game(0.5)
    sandbox.exchange.page_size = 100
    sandbox.kalshi.inject(faults.lost_reply, *CREATE)
    sandbox.tick()
    for _ in range(250):
        sandbox.exchange.place(other.home, Side.YES, D("0.01"), 1)

    def fail_later_pages(app, request):
        return (faults.status(500) if request.url.params.get("cursor") else lambda *_: app(request))(
            app, request
        )

    sandbox.kalshi.inject(fail_later_pages, *ORDERS, times=None)
    assert sandbox.tick(minutes=10).failures
    sandbox.kalshi.heal()
    sandbox.kalshi.inject(
        faults.rewrite(lambda page: page.update(cursor="again", orders=[])), *ORDERS, times=None
    )
    assert sandbox.tick().failures
    assert states(sandbox) == [OrderState.UNKNOWN]
    sandbox.kalshi.heal()
    sandbox.tick()
    assert (states(sandbox), sandbox.held()) == ([OrderState.FILLED], {game.home: 5})


def test_fills_and_settlements_are_found_in_the_historical_tier_after_three_months_off(sandbox):
    game = sandbox.game(size=1)
    sandbox.tick()
    sandbox.exchange.fill(sandbox.exchange.orders[0].id, D(3))
    sandbox.clock.sleep(10 * 3600)
    sandbox.finish(game)
    assert not sandbox.tick(days=92).failures
    assert [entry.count for entry in sandbox.entries(entries.Settlement, mode="live")] == [4]
    sandbox.assert_agrees_with_exchange()


def test_three_unknown_outcomes_stop_the_ticks_other_orders(sandbox):
    for _ in range(5):
        sandbox.game()
    sandbox.kalshi.inject(faults.status(503), *CREATE, times=None)
    assert sandbox.tick().skips == {Reason.UNKNOWN_ORDER: 3, Reason.EXCHANGE_TROUBLE: 2}
