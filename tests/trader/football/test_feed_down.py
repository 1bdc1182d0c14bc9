"""ESPN is silent or down: alone, and beside baseball."""

from datetime import timedelta

import pytest
from typer.testing import CliRunner

from strategy.accounting.entries import Grade
from tests.receiver import Receiver, tick
from tests.trader.football.test_tick import priced
from tests.trader.simulator.faults import rewrite, status
from tests.trader.web.visitor import Visitor
from trader.cli.main import app

SCOREBOARD = ("GET", "/eng.1/")


def in_events(change):
    return rewrite(lambda reply: [change(event) for event in reply["events"]])


@pytest.mark.parametrize(
    "fault",
    [
        rewrite(lambda reply: reply.update(events=[])),
        in_events(lambda event: event.update(contests=event.pop("competitions"))),
        in_events(lambda event: event["competitions"][0]["status"]["type"].update(name="STATUS_NEW")),
        in_events(lambda event: event.update(id="1" * 100_000)),
        rewrite(lambda reply: reply.update(events=[{"id": n} for n in range(50_000)])),
        status(404),
    ],
    ids=["nothing listed", "field renamed", "status renamed", "long id", "junk rows", "refused"],
)
def test_match_that_kalshi_lists_and_espn_does_not_give_fails_the_tick(football, fault):
    football.bargain(priced(football))
    football.faults.inject(fault, *SCOREBOARD, times=None)
    report = football.tick()
    assert [failure.code for failure in report.failures][:1] == ["missing_games"]
    assert "Off-season" not in report.why and not football.portfolio().open
    football.faults.heal()
    assert not football.tick().failures and football.portfolio().open


def test_market_of_a_match_that_has_moved_raises_no_alarm(football):
    match = priced(football)
    football.bargain(match)
    match.start += timedelta(days=5)
    assert not football.tick().failures


def test_results_that_are_a_week_old_fail_every_tick_and_not_only_the_refresh(football):
    priced(football, hours=240)
    football.faults.inject(status(404), "GET", ".csv", times=None)
    football.tick(hours=8 * 24)
    assert [failure.code for failure in football.tick().failures] == ["missing_results"]


@pytest.fixture
def beside_baseball(sandbox, monkeypatch, tmp_path):
    """The sandbox has no ESPN, so every request to it fails."""
    monkeypatch.setattr("trader.alerts.outage.data_folder", lambda: tmp_path)
    sandbox.restart(trader_sports="baseball,football")
    return sandbox


def test_one_dead_feed_keeps_the_heartbeat_and_is_named_and_hides_no_wider_failure(beside_baseball):
    sandbox = beside_baseball
    receiver = sandbox.enter_context(Receiver())
    sandbox.restart(trader_alert_urls=receiver.address, trader_heartbeat_url=receiver.heartbeat)
    game = sandbox.game()
    assert [tick(sandbox) for _ in range(4)] == [False] * 4
    (alert,) = receiver.about("ticks are failing")
    assert ("Only football" in alert, receiver.pings, sandbox.held()) == (True, 4, {game.home: 5})
    with Visitor(sandbox) as site:
        ready = site.get("/readyz")
        assert (ready.status_code, ready.json()["sports_down"]) == (503, ["football"])
        assert "The figures for football may be stale" in site.read("/slate")

    sandbox.kalshi.inject(status(404), times=None)
    tick(sandbox)
    assert (len(receiver.about("ticks are failing")), receiver.pings) == (2, 4)


@pytest.mark.parametrize(("baseball_plays", "status"), [(True, 3), (False, 1)])
def test_exit_status_tells_one_dead_feed_from_nothing_working(
    beside_baseball, monkeypatch, baseball_plays, status
):
    sandbox = beside_baseball
    if baseball_plays:
        sandbox.game()
    monkeypatch.setattr("trader.ops.scheduler.Daemon", lambda settings: sandbox.daemon)
    monkeypatch.setattr("trader.ops.scheduler.stop_on_signal", lambda network, status: None)
    assert CliRunner().invoke(app, ["tick"], catch_exceptions=False).exit_code == status


def test_baseball_is_still_graded_while_footballs_feed_is_down(beside_baseball):
    sandbox = beside_baseball
    game = sandbox.game()
    sandbox.tick()
    sandbox.finish(game)
    sandbox.game(hours=20)
    assert sandbox.tick(hours=11).sports_down == ["football"]
    assert len(sandbox.entries(Grade)) == 1
