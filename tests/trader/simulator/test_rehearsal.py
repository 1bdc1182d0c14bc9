"""The rehearsal's season on a manual clock, and its options through the command."""

import shlex
import subprocess
import sys
from datetime import timedelta

import pytest
import typer
from typer.testing import CliRunner

from strategy.accounting.entries import Settlement
from tests.publisher import trader
from trader.engine.slate import SLATE
from trader.simulator.__main__ import rehearse
from trader.simulator.races import add_races
from trader.simulator.season import Season
from wire.clock import eastern_day


def test_hurried_games_are_traded_and_settled_within_minutes(direct_sandbox):
    sandbox = direct_sandbox
    sandbox.restart(trader_protocol="closes_minutes = 0")
    sandbox.exchange.fund(0, 1000)
    now = sandbox.clock.now()
    season = Season(sandbox.league, sandbox.exchange, 1, eastern_day(now), 3, 10)
    season.hurry(now + timedelta(minutes=3), timedelta(minutes=1))
    season.advance()
    assert len(sandbox.league.games) == 5
    sandbox.tick()
    held = sandbox.held("paper/shadow")
    sandbox.clock.sleep(180)
    season.advance()
    assert sandbox.tick().failures == []
    assert set() != held.keys() <= {entry.ticker for entry in sandbox.entries(Settlement)}
    assert len(sandbox.league.games) == 10


@pytest.mark.slow
def test_races_give_season_odds_with_market_prices(direct_sandbox):
    sandbox = direct_sandbox
    truth = add_races(sandbox.league, sandbox.exchange, 1, eastern_day(sandbox.clock.now()))
    sandbox.game()
    assert [sandbox.tick().failures for _ in range(2)] == [[], []]
    (season,) = [game for game in SLATE.get(sandbox.daemon.database).games if game.whole_season]
    title = next(bet for bet in season.bets if bet.name == "World Series")
    assert len([line for line in title.lines if line.bid and line.chance is not None]) == 30
    assert sum(truth[line.ticker] for line in title.lines) == pytest.approx(1)


@pytest.mark.parametrize("options", ["--cash -1", "--cash nan", "--cash lots", "--settle-in 1"])
def test_bad_option_is_refused(options):
    app = typer.Typer()
    app.command()(rehearse)
    result = CliRunner().invoke(app, options.split())
    assert (result.exit_code, "Invalid value" in result.output) == (2, True)


@pytest.mark.slow
def test_cash_option_funds_the_account(monkeypatch):
    command = [sys.executable, "-m", "trader.simulator", "--cash", "37.25", "--settle-in", "9"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as simulator:
        try:
            lines = iter(simulator.stdout.readline, "")
            next(lines)
            while (line := next(lines)).startswith("export"):
                monkeypatch.setenv(*shlex.split(line)[1].split("=", 1))
            _, said = trader("doctor")
        finally:
            simulator.terminate()
    assert "The first games last a minute" in line
    assert "$37.25" in said
