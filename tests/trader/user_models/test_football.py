"""Models of football, through the real tick and the commands. Matches are synthetic unless from `shared`."""

import csv
import json
import subprocess
import sys
from datetime import date, timedelta
from decimal import Decimal
from itertools import permutations
from pathlib import Path
from zipfile import ZipFile

import pytest
from msgspec.structs import replace

from db.ledger import read_entries
from markets.skips import Reason
from sports.football.records import Match, Pair
from strategy.accounting import entries
from strategy.football.model import Method
from strategy.modelfile import freeze, thaw
from tests.archives import fill_football
from tests.trader.football.conftest import CLUBS, FootballSandbox
from tests.trader.user_models.written import plugin
from trader.engine.session import USER_MODELS
from trader.engine.slate import SLATE
from trader.findings import Health
from trader.football import archive
from trader.football.pool_state import stored
from trader.ops.doctor.own_models import own_models
from trader.plugins.study import Trial, find_study
from trader.user_models.football import pricer

pytestmark = pytest.mark.slow

FIRST = date(2031, 3, 29)
SPAN = "--from 2031-01-01 --to 2031-12-31"
BOLD = "return {game.home: 0.6, 'TIE': 0.25, game.away: 0.15}"
SHIPPED = "return game.shipped_chances"
RECORDS = """
def __init__(self):
    self.learned = []
def learn(self, game):
    self.learned.append(game)
"""
TELLS = f"""
Path(game.competition).write_bytes(msgspec.json.encode([*self.learned, game]))
{SHIPPED}
"""


def model(forecast=BOLD, body="", **parts):
    return str(plugin(forecast, body=f"sport = 'football'\n{body}", **parts))


def telling():
    """It writes down what it was given, in a file named for the competition."""
    return model(TELLS, RECORDS, top="import msgspec\nfrom pathlib import Path")


def told(competition):
    *learned, asked = json.loads(Path(competition).read_text())
    return learned, asked


@pytest.fixture
def football():
    """With the results downloaded and the strengths fitted."""
    with FootballSandbox() as football:
        football.match("Everton", "Wolves", hours=72)
        football.tick()
        yield football


def listed(football, *sides, **more):
    match = football.match(*sides, **more)
    asks = {"home": "0.46", "draw": "0.28", "away": "0.27"}
    return match, {name: football.offer(match, name, ask) for name, ask in asks.items()}


def forecasts(football, family="mine"):
    found = read_entries(football.daemon.database, entries.ForecastEntry)
    return [entry.chances for entry in found if entry.family == family]


def skips(football):
    unlinked = SLATE.get(football.daemon.database).unlinked
    return {reason for name, reason in unlinked.items() if name.endswith("@mine")}


@pytest.mark.parametrize("live_families", [[], ["mine"]])
def test_model_trades_on_paper_and_gets_real_money_only_when_it_is_named(football, live_families):
    football.start(
        trader_plugins=model(),
        trader_protocol=f"live_families = {json.dumps(live_families)}",
        trader_live=True,
        kalshi_api_key_id="key",
        kalshi_private_key=football.exchange.keys.issue("key"),
    )
    _, tickers = listed(football)
    assert not football.tick().failures
    assert forecasts(football) == [
        {"Arsenal": Decimal("0.6"), "Draw": Decimal("0.25"), "Tottenham Hotspur": Decimal("0.15")}
    ]
    assert [position.ticker for position in football.portfolio("paper/mine").open] == [tickers["home"]]
    assert list(football.exchange.positions) == [tickers["home"]] * len(live_families)


def test_tick_gives_the_shipped_forecast_and_only_the_finished_matches_of_the_same_pool(football):
    football.start(trader_plugins=telling())
    listed(football)
    listed(football, "Spain", "Mexico", "Friendly", country="Mexico")
    assert not football.tick().failures
    assert len(forecasts(football)) == 2
    assert all(each in forecasts(football, "match") for each in forecasts(football))

    learned, asked = told("E0")
    assert (asked["home"], asked["away"], asked["features"]["host"]) == ("Arsenal", "Tottenham", 1)
    assert asked["features"]["home_expected_goals"] > asked["features"]["away_expected_goals"]
    assert asked["shipped"] == asked["shipped_chances"]["Arsenal"]
    assert (len(learned), {game["home"] for game in learned}) == (24, set(CLUBS["E0"]))

    learned, asked = told("Friendly")
    assert asked["features"]["host"] == -1
    assert {game["home"] for game in learned} <= {"Spain", "Mexico", "Turkey"}
    assert {(game["home_score"], game["away_score"]) for game in learned} == {(2, 1)}


def test_tick_and_research_give_the_same_past_even_after_a_score_is_corrected(football, monkeypatch):
    football.start(trader_plugins=telling())
    listed(football)
    football.tick()
    before, database = told("E0")[0], football.daemon.database
    first, *later = archive.published("E0").read(database)
    archive.store(database, "E0", [replace(first, goals=Pair(5, 0)), *later])
    football.tick()
    after = told("E0")[0]
    assert (after[0]["home_score"], after[0]["features"]) == (5, before[0]["features"])
    assert after[-1]["features"] != before[-1]["features"]

    monkeypatch.setenv("TRADER_PLUGINS", "mine.py")
    study, last = find_study("mine"), later[-1].day
    study.walk(study.history(database, last, "E0"), Trial(last, last))
    assert told("E0")[0] == after[:-1]


def test_past_that_takes_too_long_is_worked_out_over_several_ticks(football, monkeypatch):
    def slowly(*given, work_out=pricer.work_out):
        for quarter in work_out(*given):
            football.clock.sleep(31)
            yield quarter

    monkeypatch.setattr(pricer, "work_out", slowly)
    football.start(trader_plugins=telling())
    listed(football)
    assert not football.tick().failures
    assert (skips(football), forecasts(football)) == ({Reason.CATCHING_UP}, [])
    assert not football.tick().failures
    assert len(told("E0")[0]) == 24


@pytest.mark.parametrize("reason", [Reason.STALE_RATINGS, Reason.UNKNOWN_CLUB])
def test_match_that_the_shipped_model_objects_to_is_skipped(football, reason):
    football.start(trader_plugins=model())
    database = football.daemon.database
    if reason is Reason.STALE_RATINGS:
        stored("E0").put(database, replace(stored("E0").get(database), model="an older one"))
    listed(football, "Melchester Rovers" if reason is Reason.UNKNOWN_CLUB else "Arsenal")
    football.tick()
    assert (skips(football), forecasts(football)) == ({reason}, [])


@pytest.mark.parametrize(
    ("forecast", "words"),
    [
        ("return {game.home: 0.5, 'TIE': 0.2, game.away: 0.2}", "add up to 0.9"),
        ("return {game.home: 0.6, 'TIE': 0.3, game.away: 0.2}", "add up to 1.1"),
        ("return {'home': 0.5, 'draw': 0.3, 'away': 0.2}", "keys 'Arsenal', 'TIE', 'Tottenham'"),
        ("return {**game.shipped_chances, 'BTTS': 0}", "just the keys"),
        ("return 0.6", "just the keys"),
    ],
)
def test_model_that_returns_nonsense_fails_with_the_cause_and_another_trades_on(football, forecast, words):
    football.start(trader_plugins=f"{model(forecast)},{model(name='other')}")
    listed(football)
    (failure,) = football.tick().failures
    assert "The model mine failed" in failure.message
    assert words in failure.message
    assert not forecasts(football)
    assert football.portfolio("paper/other").open


@pytest.mark.parametrize(
    ("sport", "words"),
    [("soccer", "Set `sport` to baseball or football"), ("baseball", "TRADER_SPORTS leaves out")],
)
def test_model_of_a_sport_that_is_not_running_is_told_so(football, sport, words):
    football.start(trader_plugins=str(plugin(body=f"sport = {sport!r}")))
    (failure,) = football.tick().failures
    assert words in failure.message


def test_fingerprint_changes_with_the_shipped_model(football):
    method = thaw("football", Method).model
    Path("refit").mkdir()
    Path("refit/football.json").write_bytes(freeze(replace(method, first_half=0.4)))
    names = []
    for settings in ({}, {}, {"trader_models": "refit"}):
        football.start(trader_plugins=model(), **settings)
        football.tick()
        names.append(USER_MODELS.get(football.daemon.database)["mine"])
    assert names[0] == names[1] != names[2]


def test_new_model_runs_in_the_doctor_and_the_tick(football, trader):
    assert trader("model new mine --sport football")[0] == 0
    football.start(trader_plugins="mine.py")
    listed(football)
    football.clock.sleep(11 * 60)  # The last listing of contracts is reused for ten minutes.
    (finding,) = own_models(football.daemon)
    assert finding.health is Health.OK
    assert "3 contracts priced" in finding.words
    assert not football.tick().failures
    assert len(forecasts(football)) == 1


@pytest.mark.parametrize("options", ["--sport curling", "--sport football --series KXNFLGAME"])
def test_new_model_of_an_unclear_sport_is_not_written(trader, options):
    status, said = trader(f"model new mine {options}")
    assert status != 0
    assert "--series" in said
    assert not Path("mine.py").exists()


def test_source_of_plug_ins_imports_no_sport_until_a_model_needs_one():
    code = "import sys, trader.user_models.source; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert [name for name in imported.split() if name.startswith(("trader.football", "numpy"))] == []


@pytest.fixture
def league(database, monkeypatch):
    """Two matches a day for six days, which cross from one quarter into the next."""
    monkeypatch.setenv("TRADER_PLUGINS", "mine.py")
    matches = [
        Match(pool="E0", day=FIRST + timedelta(at // 2), home=home, away=away, goals=Pair(at % 3, 1))
        for at, (home, away) in enumerate(permutations(CLUBS["E0"], 2))
    ]
    archive.store(database, "E0", matches)


def chances(name):
    with Path(name).open(encoding="utf-8-sig") as file:
        return [float(row[f"p_{end}"]) for row in csv.DictReader(file) for end in ("home", "draw", "away")]


def test_model_that_returns_the_shipped_chances_scores_as_the_shipped_one(trader, league):
    model(SHIPPED)
    for name in ("mine", "match"):
        assert trader(f"research walk-forward {name} {SPAN} --out {name}.csv")[0] == 0
    assert len(chances("mine.csv")) == 36
    assert chances("mine.csv") == pytest.approx(chances("match.csv"))


def test_chances_that_were_rounded_are_scaled_to_add_up_to_one(trader, league):
    model("return dict.fromkeys(game.shipped_chances, 0.33)")
    assert trader(f"research walk-forward mine {SPAN} --out mine.csv")[0] == 0
    assert chances("mine.csv") == pytest.approx([1 / 3] * 36, abs=1e-4)


@pytest.mark.parametrize("lag", [0, 1])
def test_model_has_learned_just_the_matches_of_earlier_days_and_is_shown_no_result(league, database, lag):
    forecast = """
    assert not hasattr(game, 'home_score')
    return {game.home: len(self.learned) / 100, 'TIE': 0.5, game.away: 0.5 - len(self.learned) / 100}
    """
    model(forecast, RECORDS)
    study, last = find_study("mine"), FIRST + timedelta(5)
    predictions = study.walk(study.history(database, last, None), Trial(FIRST, last, lag=lag))
    assert [round(100 * p.pmf[0]) for p in predictions] == [
        2 * max(0, day - lag) for day in range(6) for _ in range(2)
    ]


def test_international_is_learned_with_the_strengths_from_before_its_quarter(database, monkeypatch):
    monkeypatch.setenv("TRADER_PLUGINS", telling())
    days = [date(2031, 3, 1) + timedelta(3 * at) for at in range(14)]
    seen = []
    for april in (Pair(1, 1), Pair(6, 0)):
        match = Match(pool="INT", day=days[0], home="Spain", away="Peru", goals=april, tournament="Friendly")
        goals = {3: Pair(2, 1), 4: april}
        archive.store(database, "INT", [replace(match, day=day, goals=goals[day.month]) for day in days])
        study = find_study("mine")
        study.walk(study.history(database, days[-1], None), Trial(days[-1], days[-1]))
        learned, asked = told("Friendly")
        seen.append(([game["shipped"] for game in learned], asked["shipped"]))
    assert len(seen[0][0]) == 2
    assert seen[0][0] == seen[1][0]
    assert seen[0][1] < seen[1][1]


def test_look_ahead_check_passes_the_new_model_and_fails_an_unsteady_one(trader, league):
    assert trader("model new mine --sport football")[0] == 0
    assert "No look-ahead found" in trader(f"research look-ahead mine {SPAN} --games 3")[1]
    unsteady = "draw = random.random() / 2; return {game.home: 0.5, 'TIE': draw, game.away: 0.5 - draw}"
    model(unsteady, top="import random")
    assert "LEAK" in trader(f"research look-ahead mine {SPAN} --games 1")[1]


@pytest.mark.parametrize(
    ("forecast", "bets"), [(BOLD, 1), ("return {game.home: 0.5, 'TIE': 0.3, game.away: 0.2}", 0)]
)
def test_replay_bets_on_the_models_chances(trader, league, forecast, bets):
    model(forecast)
    event, start = "KXEPLGAME-31MAR30ARSWOL", "2031-03-30T15:00Z"
    ends = {"ARS": ("Arsenal", "yes"), "TIE": ("Tie", "no"), "WOL": ("Wolves", "no")}
    rows = [f"{event}-{end},{label},{result},{start}" for end, (label, result) in ends.items()]
    Path("markets.csv").write_text("\n".join(["ticker,player,result,scheduled_start", *rows]))
    Path("quotes.csv").write_text(f"at,ticker,bid,ask\n2031-03-30T10:00Z,{event}-ARS,0.49,0.50")
    for kind in ("markets", "quotes"):
        assert trader(f"data import {kind} {kind}.csv")[0] == 0
    status, said = trader(f"research replay --family mine {SPAN} --portfolio strict --json")
    assert status == 0, said
    assert json.loads(said)["portfolios"][0]["bets"] == bets


def test_first_months_of_real_internationals_which_cannot_be_fitted_are_left_out(
    trader, shared, database, monkeypatch
):
    with ZipFile(shared / "data/football/international/international_results.zip") as files:
        for name in ("results.csv", "goalscorers.csv"):
            header, *rows = files.read(name).decode().splitlines()
            kept = [row for row in rows if "2014" < row < "2016"]
            Path(name).write_text("\n".join([header, *kept]), "utf-8")
    assert trader("data import internationals results.csv goalscorers.csv")[0] == 0
    monkeypatch.setenv("TRADER_PLUGINS", telling())
    status, said = trader("research walk-forward mine --from 2015-03-31 --to 2015-03-31")
    assert status == 0, said
    assert "2014-07-01" < told("Friendly")[0][0]["day"] < "2015"


def test_new_model_is_compared_on_a_real_season_and_has_no_look_ahead(
    trader, shared, database, tmp_path, monkeypatch
):
    fill_football(database, shared, tmp_path)
    assert trader("model new mine --sport football")[0] == 0
    monkeypatch.setenv("TRADER_PLUGINS", "mine.py")
    span = "--competition E0 --from 2024-08-01 --to 2025-06-30"
    (ruling,) = json.loads(trader(f"research compare match --model mine {span} --json")[1])["candidates"]
    assert (ruling["games"], ruling["missing"]) == (380, 0)
    assert trader(f"research look-ahead mine {span} --games 1")[0] == 0
