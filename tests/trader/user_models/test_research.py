import csv
import gzip
import shutil
from datetime import date, timedelta
from pathlib import Path

import pytest

from tests.archives import fill_baseball
from tests.ballgames import seasons
from tests.trader.user_models.written import plugin
from trader.baseball.archive import store
from trader.plugins.study import Trial, find_study

EXAMPLES = Path(__file__).parents[3] / "examples"
SPAN = "--from 2031-01-01 --to 2031-12-31"
COUNTS = """
learned = 0
def learn(self, game):
    self.learned += 1
"""
LEAGUE = """
series = "KXTOY"
def games(self):
    for day in range(1, 5):
        game = Game(day=date(2031, 1, day), away="A", home="B")
        RESULTS[game.day] = day % 2
        yield game.finished(away=0.5, home=day % 2, close=0.7)
"""


@pytest.fixture
def own(monkeypatch):
    def write(*forecast, **parts):
        monkeypatch.setenv("TRADER_PLUGINS", str(plugin(*forecast, **parts)))

    return write


def chances(name):
    with Path(name).open(encoding="utf-8-sig") as file:
        return [float(row["p_home"]) for row in csv.DictReader(file)]


def test_model_that_adds_up_the_features_scores_as_the_shipped_one(trader, own, database):
    store(database, seasons([2031], 5))
    own("return 1 / (1 + math.exp(-sum(game.features.values())))", top="import math")
    for name in ("mine", "winner"):
        assert trader(f"research walk-forward {name} {SPAN} --layer early --out {name}.csv")[0] == 0
    assert chances("mine.csv") == pytest.approx(chances("winner.csv"))


@pytest.mark.parametrize("lag", [0, 1])
def test_model_has_learned_just_the_games_of_earlier_days_and_is_shown_no_result(own, database, lag):
    store(database, seasons([2031], 4))
    own("assert not hasattr(game, 'home_score'); return self.learned / 100", body=COUNTS)
    study, first = find_study("mine"), date(2031, 1, 1)
    last = first + timedelta(3)
    predictions = study.walk(study.history(database, last, None), Trial(first, last, lag=lag))
    assert [round(100 * p.pmf[0]) for p in predictions] == [
        4 * max(0, day - lag) for day in range(4) for _ in range(4)
    ]


def test_own_sport_needs_no_database_and_its_forecasts_cannot_see_what_games_kept(trader, own):
    own("return RESULTS.get(game.day, 0.5)", top="from datetime import date\nRESULTS = {}", body=LEAGUE)
    status, said = trader(f"research walk-forward mine {SPAN} --out out.csv")
    assert status == 0, said
    assert chances("out.csv") == [0.5] * 4
    assert "0.29000" in said


@pytest.mark.slow
def test_look_ahead_check_fails_an_unsteady_model_and_names_the_files_that_it_cannot_change(
    trader, own, database
):
    store(database, seasons([2031], 3))
    own("return random.random()", top="import random")
    assert trader(f"research look-ahead mine {SPAN} --games 1")[0] == 1
    Path("injuries.csv").touch()
    own(top="open('injuries.csv')")
    status, said = trader(f"research look-ahead mine {SPAN} --games 1")
    assert status == 0
    assert "injuries.csv" in said


def test_new_model_runs_and_is_compared_and_is_never_overwritten(trader, database, monkeypatch):
    store(database, seasons([2031], 5))
    assert trader("model new my-form")[0] == 0
    monkeypatch.setenv("TRADER_PLUGINS", "my-form.py")
    assert "Rejected: my-form covers fewer" in trader(f"research compare winner --model my-form {SPAN}")[1]
    assert "exists" in trader("model new my-form")[1]
    assert "cannot be named winner" in trader("model new winner")[1]


@pytest.mark.slow
def test_example_nfl_elo_beats_a_coin_and_trails_the_closing_line(trader, shared, monkeypatch):
    shutil.copy(shared / "data" / "nfl" / "games.csv.gz", ".")
    monkeypatch.setenv("TRADER_PLUGINS", shutil.copy(EXAMPLES / "nfl_elo.py", "."))
    span = "nfl-elo --from 2006-01-01 --to 2026-03-01"
    rows = [line.split() for line in trader(f"research walk-forward {span}")[1].splitlines()]
    _, games, ours, close, *_ = next(row for row in rows if row[:1] == ["close"])
    assert (games, round(float(close), 4)) == ("5,281", 0.2111)
    assert float(close) < float(ours) < 0.225
    assert trader(f"research look-ahead {span} --games 2")[0] == 0


@pytest.mark.slow
def test_example_xwoba_gets_a_verdict_and_is_unmoved_by_the_future_in_its_file(
    trader, shared, database, monkeypatch
):
    fill_baseball(database, shared, [2025])
    monkeypatch.setenv("TRADER_PLUGINS", shutil.copy(EXAMPLES / "xwoba.py", "."))
    span = "--from 2025-06-01 --to 2025-06-15"
    with gzip.open(shared / "data" / "statcast" / "pa_2025_2026.csv.gz", "rt") as file:
        header, *rows = file
    for name, until in (("whole", "2027"), ("cut", "2025-06-15"), ("none", "2025")):
        kept = "".join(row for row in rows if row.split(",", 2)[1] < until)
        Path("statcast.csv.gz").write_bytes(gzip.compress((header + kept).encode(), 1))
        assert trader(f"research walk-forward xwoba {span} --out {name}.csv")[0] == 0
        if name == "cut":
            assert "the Brier score of xwoba" in trader(f"research compare winner --model xwoba {span}")[1]
    assert chances("whole.csv") == chances("cut.csv") != chances("none.csv")


def test_each_example_is_under_100_lines():
    assert max(len(path.read_text().splitlines()) for path in EXAMPLES.glob("*.py")) < 100


def test_games_file_is_read_as_a_spreadsheet_saves_it_and_a_new_result_keeps_the_fingerprint(trader, own):
    own(body="series = 'KXTOY'\ngames_file = 'games.csv'")
    table = "Start;Away;Home;Away score;Home score\r\n2031-01-02T01:15Z; den ;KC;{}\r\n"
    cards = []
    for score in (";", "10;20"):
        Path("games.csv").write_text(table.format(score), "utf-8-sig")
        cards.append(trader("model card mine"))
    assert cards[0] == cards[1]
    assert trader(f"research walk-forward mine {SPAN} --out out.csv")[0] == 0
    assert "KXTOY-31JAN01DENKC" in Path("out.csv").read_text()
