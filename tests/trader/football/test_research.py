import csv
from datetime import date, timedelta
from pathlib import Path

import pytest
from typer.testing import CliRunner

from db.database import Database
from sports.football.records import AVERAGE, BET365, PINNACLE, Market, Match, Pair
from sports.football.seasons import read_season
from strategy.evaluation.scoring import compare
from strategy.football import model_state
from strategy.football.grid import outcome
from strategy.football.model import Method
from strategy.forecast import Layer
from strategy.modelfile import freeze, thaw
from trader.cli.main import app
from trader.football import archive
from trader.football.feeds import imports
from trader.plugins.study import CLOSE, Trial, find_study
from trader.research.cards import card_markdown
from trader.research.evaluation import evaluate
from trader.research.lookahead import probe
from wire.errors import BadInput

MATCH = find_study("match")
HEADER = "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG"


def synthetic(name, *lines):
    Path(name).write_text("\r\n".join([*lines, ""]), encoding="utf-8-sig")
    return Path(name)


def test_unseen_league_with_only_scores_gets_a_row_for_every_match_from_its_first():
    rows = [
        "D1,01/08/15,Köln,Mainz,2,1",
        "D1,02/08/15,Mainz,Ulm,0,0",
        "D1,20/08/16,Neu\xa0Ulm,Köln,0,3",
        "D1,27/08/16,Ulm,Neu,,",
    ]
    file = synthetic("season.csv", HEADER, *rows)
    walk = "research walk-forward football --competition d1 --from 2015-01-01 --to 2017-01-01 --out p.csv"
    for command in (f"data import football {file}", walk):
        assert CliRunner().invoke(app, command, catch_exceptions=False).exit_code == 0
    header, *found = csv.reader(Path("p.csv").read_text("utf-8").splitlines())
    assert header[:6] == ["date", "home", "away", "p_home", "p_draw", "p_away"]
    assert [row[:2] for row in found] == [
        ["2015-08-01", "Köln"],
        ["2015-08-02", "Mainz"],
        ["2016-08-20", "Neu Ulm"],
    ]
    assert [sum(map(float, row[3:6])) for row in found] == pytest.approx([1, 1, 1])


@pytest.mark.parametrize(
    ("file", "column", "cell", "pool"),
    [
        ("download (1).csv", "Country", "Switzerland", "SWZ"),
        ("KOR.csv", "Country", "South Korea", "KOR"),
        ("E0.csv", "Div", "test12", "TEST12"),
    ],
)
def test_league_is_the_rows_division_or_country_or_else_the_files_name(file, column, cell, pool):
    (match,) = read_season(synthetic(file, f"{column},Date,Home,Away,HG,AG", f"{cell},13/04/2025,A,B,1,2"))
    assert match.pool == pool


def test_file_that_names_no_league_is_refused():
    with pytest.raises(BadInput, match="which league"):
        read_season(synthetic("download.csv", "Date,Home,Away,HG,AG", "13/04/2025,A,B,1,2"))


def test_stub_rows_mistyped_odds_and_uncounted_shots_do_not_spoil_a_season():
    header = HEADER + ",HS,AS,HST,AST,B365H,B365D,B365A,WHH,WHD,WHA"
    rows = (
        "I2,15/08/04,Bari,Como,1,0,0,0,0,0,#,3.5,4,2,3.4,3.9",
        "I2,,,,,",
        "I2,22/08/04,Como,Bari,0,0,3,0,0,0",
    )
    first, second = read_season(synthetic("a.csv", header, *rows))
    assert (first.shots, first.on_target, [odds.prices for odds in first.odds]) == (
        None,
        None,
        [(2, 3.4, 3.9)],
    )
    assert (second.shots, second.on_target) == ((3, 0), (0, 0))


def test_later_file_adds_odds_and_keeps_the_columns_that_it_lacks(database):
    rich = synthetic(
        "a.csv", HEADER + ",HS,AS,B365CH,B365CD,B365CA", "E0,15/08/2025,Wolves,Leeds,1,0,9,8,2,3.5,4"
    )
    thin = synthetic("b.csv", HEADER + ",PSCH,PSCD,PSCA", "E0,15/08/2025,Wolves,Leeds United,1,0,2.1,3.5,4")
    for file in (rich, thin):
        imports.read_seasons(database, [file])
    (match,) = archive.published("E0").read(database)
    assert (match.goals, match.shots, len(match.odds)) == ((1, 0), (9, 8), 2)
    assert match.best_odds(Market.MATCH).bookmaker == PINNACLE


@pytest.mark.parametrize("pinnacle", ["0,0,0", ",,", "21,3.5,4"])
def test_close_that_pinnacle_lacks_is_not_filled_from_another_book(database, pinnacle):
    row = f"E0,15/08/2025,Wolves,Leeds,1,0,{pinnacle},2,3.5,4"
    imports.read_seasons(database, [synthetic("a.csv", HEADER + ",PSCH,PSCD,PSCA,AvgCH,AvgCD,AvgCA", row)])
    assert set(evaluate(database, "match", Trial(date(2025, 1, 1), date(2026, 1, 1))).others) == {
        "recent frequency",
        AVERAGE,
    }


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("E0,15/08/2025,Wolves,Leeds,1,", "line 2: Only one side"),
        ("E0,,Wolves,Leeds,1,0", "line 2: A score needs its date"),
        ("E0,15/08/2025,Wolves,,1,0", "line 2: A score needs its date"),
        ("E0,15/08/2025,Leeds,Leeds,1,0", "both sides"),
        ("E0,15/08/2025,Wolves,Leeds,-1,0", "FTHG"),
        ("E0,15/08/2025,Wolves\x00,Leeds,1,0", "control character"),
        ("", "no finished match"),
    ],
)
def test_bad_season_file_is_refused_with_its_cause(database, row, said):
    with pytest.raises(BadInput, match=said):
        imports.read_seasons(database, [synthetic("a.csv", HEADER, row)])


def test_extra_time_is_taken_out_and_odds_follow_their_teams(database):
    results = synthetic(
        "results.csv",
        "date,home_team,away_team,home_score,away_score,tournament,neutral",
        "2026-07-01,United States,Peru,2,1,Cup,TRUE",
        "2026-09-01,Peru,Chile,NA,NA,Cup,TRUE",
    )
    goals = [
        f"2026-07-01,United States,Peru,{goal}"
        for goal in ("Peru,45", "United States,90", "United States,93")
    ]
    scorers = synthetic("goalscorers.csv", "date,home_team,away_team,team,minute", *goals)
    with pytest.raises(BadInput, match="extra time"):
        imports.read_internationals(database, [results])
    imports.read_internationals(database, [results, scorers])
    sheet = synthetic(
        "odds.csv",
        "Home,Away,Date,H-Avg,D-Avg,A-Avg",
        "Peru,USA,2026-07-02,4,3.5,2",
        "Peru,Mars,2026-07-02,4,3.5,2",
    )
    assert "Peru v Mars" in imports.read_world_cup_odds(database, [sheet])
    (match,) = archive.published("INT").read(database)
    assert (match.half, match.goals, match.extra_time, match.odds[0].prices) == (
        (0, 1),
        (1, 1),
        (1, 0),
        (2, 3.5, 4),
    )


def test_competition_that_is_not_archived_is_refused_with_those_that_are(database):
    imports.read_seasons(database, [synthetic("a.csv", HEADER, "E0,15/08/2025,Wolves,Leeds,1,0")])
    with pytest.raises(BadInput, match="no I1 matches, only E0"):
        MATCH.history(database, date.max, "I1")


def test_scorers_without_a_players_file_say_what_to_import(database):
    imports.read_seasons(database, [synthetic("a.csv", HEADER, "E0,15/08/2025,Wolves,Leeds,1,0")])
    with pytest.raises(BadInput, match="import football-players"):
        evaluate(database, "scorers", Trial(date(2025, 1, 1), date(2026, 1, 1)))


def test_fit_on_too_few_matches_says_what_it_needs(database):
    imports.read_seasons(database, [synthetic("a.csv", HEADER, "E0,15/08/2025,Wolves,Leeds,1,0")])
    archive.store(
        database,
        "INT",
        [Match(pool="INT", day=date(2025, 9, 1), home="Peru", away="Chile", goals=Pair(1, 0))],
    )
    with pytest.raises(BadInput, match="half-time scores and corners"):
        MATCH.fit(MATCH.history(database, date.max, None))


def test_fit_is_scored_on_later_matches_with_a_close_as_the_walk_forward_scores_them(
    database, monkeypatch, tmp_path
):
    rows = [f"E0,{day}/08/2025,Wolves,Leeds,{day % 3},1,2,3.5,4" for day in range(15, 20)]
    unpriced = "E0,25/08/2025,Leeds,Wolves,1,0,,,"
    imports.read_seasons(database, [synthetic("a.csv", HEADER + ",PSCH,PSCD,PSCA", *rows, unpriced)])
    archive.store(
        database,
        "INT",
        [Match(pool="INT", day=date(2025, 8, 1), home="Peru", away="Chile", goals=Pair(1, 0))],
    )
    trained_on = []

    def train(leagues, internationals):
        trained_on.append(len(leagues[0].matches))
        return thaw("football", Method).model

    def card(last):
        fitted = MATCH.fit(MATCH.history(database, last, None))
        (tmp_path / "football.json").write_bytes(freeze(fitted["football"]))
        return card_markdown("match", tmp_path)

    monkeypatch.setattr("strategy.football.training.train", train)
    walked = evaluate(database, "match", Trial(date(2025, 8, 17), date(2026, 1, 1), Layer.EARLY))
    _, ours, close, *_ = compare(walked.others[CLOSE])
    row = f"| E0 | 2025-08-17 to 2025-08-19 | 3 | {ours.brier:.4f} | {close.brier:.4f} |"
    assert row in card(date(2025, 8, 16))
    assert "no held-out score" in card(date(2025, 8, 19))
    assert trained_on == [2, 5]


def test_goals_of_a_match_that_the_results_spell_otherwise_are_reported(database):
    results = synthetic(
        "results.csv",
        "date,home_team,away_team,home_score,away_score,tournament,neutral",
        "2026-07-01,Peru,Chile,1,0,Cup,TRUE",
    )
    scorers = synthetic(
        "goalscorers.csv", "date,home_team,away_team,team,minute", "2026-07-01,Peru.,Chile,Peru.,100"
    )
    assert "first Peru. v Chile on 2026-07-01" in imports.read_internationals(database, [results, scorers])


def test_resaved_season_with_other_spellings_adds_only_the_missing_matches(database, real_files, shared):
    resaved = shared / "data/football/football-data/SP1_2526_complete_resaved.csv.gz"
    assert (
        imports.read_seasons(database, [real_files / "2526/SP1.csv", resaved]) == "Imported 380 matches: SP1."
    )


@pytest.fixture(scope="module")
def archived(real_files, tmp_path_factory):
    database = Database(f"sqlite:///{tmp_path_factory.mktemp('archive') / 'football.db'}")
    imports.read_seasons(database, sorted(real_files.glob("2*/SP1.csv")))
    imports.read_internationals(database, [real_files / "results.csv", real_files / "goalscorers.csv"])
    imports.read_world_cup_odds(database, [real_files / "WorldCup2026.csv"])
    yield database
    database.close()


@pytest.mark.slow
def test_world_cup_has_96_closes_and_the_final_was_a_draw(archived):
    found = evaluate(archived, "match", Trial(date(2026, 6, 1), date(2026, 7, 31)), "WC")
    assert (len(found.predictions), len(found.others[BET365])) == (104, 96)
    assert found.predictions[-1].actual == outcome(0, 0)


@pytest.mark.slow
@pytest.mark.parametrize("competition", ["SP1", "WC"])
def test_look_ahead_check_passes_and_catches_an_update_that_sees_the_day_itself(
    archived, monkeypatch, competition
):
    history = MATCH.history(archived, date(2023, 6, 1), competition)
    trial = Trial(date(2022, 11, 8), date(2022, 11, 22), Layer.EARLY)
    assert not any(each.leaked for each in probe(MATCH, history, trial, 1))
    monkeypatch.setattr(
        "trader.football.research.history.features_before",
        lambda method, past, days: model_state.features_before(
            method, past, (day + timedelta(days=1) for day in days)
        ),
    )
    assert all(each.leaked for each in probe(MATCH, history, trial, 1))
