"""What the pages, `status` and the alerts say in each state of trading. Every game and price is synthetic."""

import re

import pytest

from tests.publisher import trader
from tests.receiver import Receiver, tick
from tests.trader.simulator.faults import status
from tests.trader.web.visitor import TABS

PAPER = "/?portfolio=paper/strict"


def dot(site, path):
    return re.search(r'class="last-tick (\w+)"', site.get(path).text)[1]


def turn_live_off(sandbox):
    sandbox.restart(trader_live=False)
    sandbox.game(p=0.59)
    sandbox.tick()


def trip_the_brake(sandbox):
    for _ in range(2):
        games = [sandbox.game(0.645) for _ in range(5)]
        sandbox.tick()
        for game in games:
            sandbox.finish(game, 0)
        sandbox.tick(days=1)
    sandbox.game(p=0.59)
    sandbox.tick()


def halt(sandbox):
    sandbox.daemon.halt()


def halt_and_stop(sandbox):
    sandbox.daemon.halt()
    sandbox.clock.sleep(3600)


def halt_and_resume(sandbox):
    sandbox.daemon.halt()
    sandbox.tick()
    sandbox.daemon.resume()


def fail_the_schedule(sandbox):
    sandbox.mlb.inject(status(503), "GET", "/schedule", times=None)
    sandbox.tick()


@pytest.mark.parametrize(
    ("change", "live", "paper", "never", "dots"),
    [
        (lambda sandbox: None, "Placed 1 order.", "Placed 1 paper order.", "halted", "running running"),
        (turn_live_off, "Live trading is off, so", "Placed 1 paper order.", "Real orders", "idle running"),
        (trip_the_brake, "Halted: equity has", "Placed 1 paper", "Trading is halted That", "idle running"),
        (halt, "Open positions still settle", "Halted: the operator gave", "Placed", "idle idle"),
        (halt_and_stop, "Nothing settles until", "Ticks have stopped", "still settle", "stopped stopped"),
        (halt_and_resume, "has since been lifted", "has since been lifted", "Halted", "running running"),
        (fail_the_schedule, "The last tick failed", "Blocked by a failure", "No game is", "failing failing"),
    ],
)
def test_each_portfolios_page_says_only_what_holds_for_it(
    site, direct_sandbox, change, live, paper, never, dots
):
    direct_sandbox.game(p=0.59)
    direct_sandbox.tick()
    change(direct_sandbox)
    assert live in site.read("/")
    assert paper in site.read(PAPER)
    assert [dot(site, "/"), dot(site, PAPER)] == dots.split()
    for path in ("/", PAPER, "/slate", "/bets?portfolio=live"):
        assert never not in site.read(path)
        assert "`" not in site.read(path)


def test_empty_ledger_claims_no_trading_and_no_fault(site):
    assert "No tick has run yet" in site.read("/")
    assert dot(site, "/") == "not_started"
    assert not any('role="alert"' in site.get(path).text for path in TABS)


def test_each_portfolio_shows_its_own_count_of_orders(site, direct_sandbox):
    direct_sandbox.game(p=0.59), direct_sandbox.game(p=0.53), direct_sandbox.game(p=0.53)
    direct_sandbox.tick()
    assert "Placed 1 order." in site.read("/")
    assert site.json("/api/stake?portfolio=paper/shadow")["why"] == "Placed 3 paper orders."


def test_brake_is_told_as_a_halt_of_real_money_alone(site, direct_sandbox, monkeypatch, tmp_path):
    monkeypatch.setattr("trader.alerts.outage.data_folder", lambda: tmp_path)
    receiver = direct_sandbox.enter_context(Receiver())
    direct_sandbox.restart(trader_alert_urls=receiver.address)
    trip_the_brake(direct_sandbox)
    tick(direct_sandbox)
    told = "That is because equity has fallen too far below its peak. Paper portfolios go on."
    assert f"Real money is halted {told}" in site.read(PAPER)
    assert f"Real money is halted. {told}" in receiver.about("halted")[0]
    assert f"Real money is halted. {told}" in receiver.about("daily summary")[0]

    direct_sandbox.restart(trader_live=False)
    direct_sandbox.game(p=0.59)
    assert direct_sandbox.daemon.slate()[0].games[-1].decision("paper/strict").reason is None


def test_status_says_that_live_is_off_and_that_nothing_settles_without_ticks(direct_sandbox):
    direct_sandbox.tick()
    turn_live_off(direct_sandbox)
    assert "Placed 1 paper order." in trader("status")[1]
    direct_sandbox.daemon.halt()
    said = trader("status")[1]  # On the real clock, long after the sandbox's last tick.
    assert all(each in said for each in ("Live trading is off", "Ticks have stopped", "Nothing settles"))
