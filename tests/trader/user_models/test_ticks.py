import gzip
import json
import shutil
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest

from strategy.accounting import entries
from tests.ballgames import seasons
from tests.other_sports import list_event
from tests.sandbox import Sandbox
from tests.trader.user_models.test_research import COUNTS, EXAMPLES
from tests.trader.user_models.written import plugin
from trader.baseball.archive import store
from trader.engine.daemon import Daemon
from trader.findings import Health
from trader.ops.doctor.diagnosis import diagnose
from trader.ops.doctor.own_models import own_models
from trader.settings import Settings
from wire.clock import ManualClock


def forecasts(sandbox, family="mine"):
    return [entry.chances for entry in sandbox.entries(entries.ForecastEntry) if entry.family == family]


def test_baseball_model_trades_on_paper_under_its_name_though_trading_is_live(sandbox):
    sandbox.restart(trader_plugins=str(plugin("return game.shipped + 0.1")))
    game = sandbox.game(0.5)
    assert not sandbox.tick().failures
    assert list(sandbox.held("paper/mine")) == [game.home]
    assert {float(chance) for chance in forecasts(sandbox)[0].values()} == {0.6, 0.4}
    assert not sandbox.exchange.orders
    sandbox.verify()


def test_tick_gives_the_features_and_the_finished_games_from_before_and_after_the_shipped_ratings(sandbox):
    forecast = """
    assert math.isclose(sum(game.features.values()), math.log(game.shipped / (1 - game.shipped)))
    return self.learned / 100
    """
    sandbox.restart(trader_plugins=str(plugin(forecast, top="import math", body=COUNTS)))
    store(sandbox.daemon.database, seasons([2024, 2026], 2))
    sandbox.game(None)
    assert not sandbox.tick().failures
    assert float(min(forecasts(sandbox)[0].values())) == 0.16


@pytest.mark.slow
def test_model_is_run_again_only_when_it_is_edited_or_its_answer_is_old(sandbox):
    counted = "open('runs', 'a').write('.'); return {}"
    sandbox.restart(trader_plugins=str(plugin(counted.format(0.5))))
    sandbox.game(0.5)
    runs = []
    for minutes, edit in ((1, None), (1, None), (1, 0.51), (5, None)):
        if edit:
            plugin(counted.format(edit))
        sandbox.tick(minutes=minutes)
        runs.append(len(Path("runs").read_text()))
    assert runs == [1, 1, 2, 3]
    assert len({each.model for each in sandbox.entries(entries.Adoption) if each.family == "mine"}) == 2


@pytest.mark.parametrize(
    "fault",
    [
        {"forecast": "raise KeyError"},
        pytest.param({"top": "def broken(:"}, marks=pytest.mark.slow),
        pytest.param({"top": "while True: pass"}, marks=pytest.mark.slow),
        pytest.param({"forecast": "while True: pass"}, marks=pytest.mark.slow),
    ],
)
def test_broken_model_has_its_real_orders_cancelled_and_the_others_trade_on(sandbox, fault):
    sandbox.restart(
        trader_plugins=f"{plugin('return 0.6')},{plugin('return 0.6', name='other')}",
        trader_protocol='live_families = ["mine"]',
        trader_deadline=24,
    )
    sandbox.game(0.5, size=1)
    sandbox.tick()
    (order,) = sandbox.orders()
    assert order.pending
    plugin(**fault)
    later = sandbox.game(0.6)
    assert any("mine" in failure.message for failure in sandbox.tick().failures)
    assert not sandbox.orders()[0].pending
    assert later.home in sandbox.exchange.positions
    assert later.home in sandbox.held("paper/other")


@pytest.mark.parametrize("command", [Daemon.slate, own_models], ids=["slate", "doctor"])
def test_tick_does_not_reuse_what_a_model_said_in_a_shell(sandbox, monkeypatch, command):
    sandbox.game(0.5)
    sandbox.tick()
    sandbox.restart(trader_plugins=str(plugin("return float(os.getenv('DRAFT', 0.5))", top="import os")))
    monkeypatch.setenv("DRAFT", "0.6")
    list(command(sandbox.daemon))
    monkeypatch.delenv("DRAFT")
    sandbox.tick()
    assert [set(chances.values()) for chances in forecasts(sandbox)] == [{Decimal("0.5")}]


def test_halt_runs_no_plugin(sandbox):
    sandbox.game(0.6, size=1)
    sandbox.tick()
    sandbox.restart(trader_plugins=str(plugin(top="open('ran', 'w')\nraise SystemExit")))
    assert sandbox.daemon.halt() == []
    assert not sandbox.orders()[0].pending
    assert not Path("ran").exists()


@pytest.mark.parametrize("names", [("winner",), ("mine", "mine")])
def test_shipped_or_shared_name_is_refused(sandbox, names):
    files = [plugin(name=name, file=f"file{at}.py") for at, name in enumerate(names)]
    sandbox.restart(trader_plugins=",".join(map(str, files)))
    sandbox.game(0.5)
    assert names[0] in sandbox.tick().failures[0].message
    assert not any(portfolio.positions for portfolio in sandbox.verify().portfolios.values())


@pytest.mark.slow
@pytest.mark.parametrize(("score", "traded"), [("20,10", True), (",", False)])
def test_new_model_of_another_sport_trades_unless_a_club_lacks_a_result(sandbox, trader, score, traded):
    assert trader("model new hockey --series KXNHLGAME")[0] == 0
    with Path("hockey.csv").open("a") as file:
        file.write(f"2026-04-12T19:00-04:00,BOS,NYR,{score}\n2026-04-14T19:00-04:00,NYR,BOS,,\n")
    list_event(sandbox, "KXNHLGAME-26APR14NYRBOS", ["NYR", "BOS"])
    sandbox.restart(trader_plugins="hockey.py")
    assert not sandbox.tick().failures
    assert list(sandbox.held("paper/hockey")) == ["KXNHLGAME-26APR14NYRBOS-BOS"] * traded


@pytest.mark.slow
def test_example_nfl_elo_forecasts_each_real_event_of_the_first_week_and_no_exhibition(shared):
    folder = shared / "data" / "nfl"
    shutil.copy(folder / "games.csv.gz", ".")
    events = json.loads(gzip.decompress((folder / "kalshi_events_2026-08-09.json.gz").read_bytes()))["events"]
    with Sandbox(clock=ManualClock(datetime(2026, 8, 9, 16, tzinfo=UTC))) as sandbox:
        for event in events:
            clubs = [market["ticker"].rpartition("-")[2] for market in event["markets"]]
            list_event(sandbox, event["event_ticker"], clubs)
        sandbox.restart(trader_plugins=shutil.copy(EXAMPLES / "nfl_elo.py", "."))
        assert not sandbox.tick().failures
        assert len(forecasts(sandbox, "nfl-elo")) == 16
        assert sandbox.held("paper/nfl-elo")


@pytest.mark.slow
@pytest.mark.parametrize(("forecast", "fails"), [("return 0.6", False), ("return 1 / 0", True)])
def test_doctor_runs_the_model_on_the_games_to_come(sandbox, forecast, fails):
    sandbox.game(0.5)
    sandbox.tick()
    settings = Settings(**sandbox.settings, trader_plugins=str(plugin(forecast)))
    found = [
        each for each in diagnose(settings, clock=sandbox.clock) if "mine" in f"{each.check}{each.words}"
    ]
    assert found
    assert any(each.health is Health.FAILED for each in found) is fails
