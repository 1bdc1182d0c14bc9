from collections import Counter

import pytest
from msgspec.structs import replace

from markets.orders import OrderState
from strategy.accounting.position import Order
from tests.databases import sqlite_databases
from tests.faults import crash_points, faulty_season, football, soak
from trader.execution import reconcile
from trader.execution.executor import Executor
from trader.execution.outside_cancels import CancelWatch

EVENTS = (
    "orders",
    "fills",
    "unknown outcomes",
    "cancelled or expired",
    "settlements",
    "crashes",
    "creates on a ladder",
    "post-only creates",
)


def play_until_each_event_has_happened(times, ticks):
    """A change to the tick moves the faults about, so no one seed can be relied on to hold them all."""
    figures = Counter()
    for seed in range(10):
        figures += faulty_season.run(seed, ticks, sqlite_databases())
        if all(figures[event] >= times for event in EVENTS):
            return
    pytest.fail(f"Too little happened for the checks to mean anything: {figures}")


def test_short_seasons_of_faults_pass_every_check():
    play_until_each_event_has_happened(times=1, ticks=40)


@pytest.mark.slow
def test_longer_seasons_of_faults_pass_every_check():
    play_until_each_event_has_happened(times=15, ticks=300)


@pytest.mark.slow
def test_season_of_faults_passes_every_check_on_postgres(postgres_url):
    figures = soak.postgres_season(2, 200, postgres_url, None)
    assert all(figures[event] for event in EVENTS), figures


@pytest.mark.slow
def test_football_season_of_faults_passes_every_check(tmp_path):
    figures = soak.football_season(1, 200, tmp_path)
    assert all(figures[event] for event in ("orders", "fills", "unknown outcomes", "settlements")), figures


def test_football_season_has_feeds_that_fail_only_when_told_to():
    with football.AuditedFootballSandbox(over_http=False) as sandbox:
        assert sandbox.tick().failures == []


def test_scripted_day_without_a_crash_has_the_trades_that_it_tells_of():
    figures, points = crash_points.replay(None)
    assert figures["unknown outcomes"] == figures["operator's exits"] == figures["scalar settlements"] == 1
    assert (Counter(points)["before POST"], Counter(points)["after DELETE"]) == (2, 1)


@pytest.mark.slow
def test_scripted_day_ends_the_same_after_a_crash_beside_any_write_to_the_exchange(tmp_path):
    """`make soak` goes through every other point too."""
    _, points = crash_points.replay(None)
    writes = [index for index, point in enumerate(points) if point.endswith(("POST", "DELETE"))]
    for fatal in sorted({index + step for index in writes for step in (-2, -1, 0, 1, 2)}):
        assert crash_points.crash_at(fatal, f"sqlite:///{tmp_path}/{fatal}.db")["crashes"] == 1


def take_no_reply_for_no_order(monkeypatch):
    def give_up(executor, position, order, state, **update):
        if state is OrderState.UNKNOWN and order.state is OrderState.INTENDED:
            state, update = OrderState.REJECTED, {"dead": order.count}
        move(executor, position, order, state, **update)

    move = Executor.move
    monkeypatch.setattr(Executor, "move", give_up)


def leave_resting_orders_out_of_the_caps(monkeypatch):
    monkeypatch.setattr(Order, "commitment", property(lambda order: order.outlay))


def book_fills_without_their_fees(monkeypatch):
    book = reconcile._book_fill
    monkeypatch.setattr(reconcile, "_book_fill", lambda *of: book(*of[:3], replace(of[3], fee=of[3].fee * 0)))


def overlook_cancels_by_hand(monkeypatch):
    monkeypatch.setattr(CancelWatch, "note", lambda *report: None)


def forget_our_own_cancels(monkeypatch):
    monkeypatch.setattr(CancelWatch, "asking", lambda *order: None)
    monkeypatch.setattr(CancelWatch, "missed", lambda *order: None)


def findings(seed):
    try:
        faulty_season.run(seed, 20, sqlite_databases())
    except AssertionError as failure:
        return str(failure)
    return ""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bug", "finding"),
    [
        (take_no_reply_for_no_order, "duplicate order"),
        (leave_resting_orders_out_of_the_caps, "cap passed"),
        # The daemon corrects its cash by the exchange's totals, so only the fills stay wrong.
        (book_fills_without_their_fees, "fills differ"),
        (overlook_cancels_by_hand, "placed again after a cancel by hand"),
        (forget_our_own_cancels, "cancel by hand made up"),
    ],
)
def test_bug_put_in_on_purpose_is_caught(bug, finding, monkeypatch):
    bug(monkeypatch)
    assert any(finding in findings(seed) for seed in range(20))
