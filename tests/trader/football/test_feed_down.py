"""ESPN is silent or down: alone, and beside baseball."""

from datetime import timedelta

import pytest
from typer.testing import CliRunner

from strategy.accounting.entries import Grade
from tests.receiver import Receiver, tick
from tests.trader.football.test_tick import priced
from tests.trader.simulator.faults import rewrite, status
from tests.trader.web.scene import Visitor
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
def test_match_that_kalshi_lists_and_espn_does_not_give_fails_the_tick(ground, fault):
    ground.bargain(priced(ground))
    ground.faults.inject(fault, *SCOREBOARD, times=None)
    report = ground.tick()
    assert [failure.code for failure in report.failures][:1] == ["missing_games"]
    assert "Off-season" not in report.why and not ground.portfolio().open
    ground.faults.heal()
    assert not ground.tick().failures and ground.portfolio().open


def test_market_of_a_match_that_has_moved_raises_no_alarm(ground):
    match = priced(ground)
    ground.bargain(match)
    match.start += timedelta(days=5)
    assert not ground.tick().failures


def test_results_that_are_a_week_old_fail_every_tick_and_not_only_the_refresh(ground):
    priced(ground, hours=240)
    ground.faults.inject(status(404), "GET", ".csv", times=None)
    ground.tick(hours=8 * 24)
    assert [failure.code for failure in ground.tick().failures] == ["missing_results"]


@pytest.fixture
def beside_baseball(rig, monkeypatch, tmp_path):
    """The rig has no ESPN, so every request to it fails."""
    monkeypatch.setattr("trader.alerts.outage.data_folder", lambda: tmp_path)
    rig.restart(trader_sports="baseball,football")
    return rig


def test_one_dead_feed_keeps_the_heartbeat_and_is_named_and_hides_no_wider_failure(beside_baseball):
    rig = beside_baseball
    receiver = rig.enter_context(Receiver())
    rig.restart(trader_alert_urls=receiver.address, trader_heartbeat_url=receiver.heartbeat)
    game = rig.game()
    assert [tick(rig) for _ in range(4)] == [False] * 4
    (alert,) = receiver.about("ticks are failing")
    assert ("Only football" in alert, receiver.pings, rig.held()) == (True, 4, {game.home: 5})
    with Visitor(rig) as site:
        ready = site.get("/readyz")
        assert (ready.status_code, ready.json()["sports_down"]) == (503, ["football"])
        assert "The figures for football may be stale" in site.read("/slate")

    rig.kalshi.inject(status(404), times=None)
    tick(rig)
    assert (len(receiver.about("ticks are failing")), receiver.pings) == (2, 4)


@pytest.mark.parametrize(("baseball_plays", "status"), [(True, 3), (False, 1)])
def test_exit_status_tells_one_dead_feed_from_nothing_working(
    beside_baseball, monkeypatch, baseball_plays, status
):
    rig = beside_baseball
    if baseball_plays:
        rig.game()
    monkeypatch.setattr("trader.engine.scheduler.Daemon", lambda settings: rig.daemon)
    monkeypatch.setattr("trader.engine.scheduler.stop_on_signal", lambda network, status: None)
    assert CliRunner().invoke(app, ["tick"], catch_exceptions=False).exit_code == status


def test_baseball_is_still_graded_while_footballs_feed_is_down(beside_baseball):
    rig = beside_baseball
    game = rig.game()
    rig.tick()
    rig.finish(game)
    rig.game(hours=20)
    assert rig.tick(hours=11).sports_down == ["football"]
    assert len(rig.entries(Grade)) == 1
