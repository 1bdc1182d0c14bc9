"""`data import games` and `data export`, on synthetic games."""

import csv
from datetime import date
from pathlib import Path

import pytest
from msgspec.structs import replace

from benchmarks.evidence import season2026
from sports.baseball.records import Weather
from tests.trader.research.toy import game
from trader.baseball.archive import GAMES, SEASONS, store
from trader.baseball.research.imported_games import IMPORTED, standing
from trader.baseball.research.winner import WinnerStudy

HEADER = "date,away,home,away_runs,home_runs,game_number\n"
OPENER = "2026-04-01,BOS,NYY,2,5,\n"


@pytest.fixture(autouse=True)
def after_the_season(monkeypatch):
    monkeypatch.setattr("trader.baseball.research.game_import.eastern_day", lambda _: date(2026, 12, 1))


def studied(database):
    return WinnerStudy((), None).history(database, date(2026, 12, 31), None)


def ids(database):
    return [each.id for each in studied(database).games]


def test_schedule_and_starters_as_mlb_names_them_become_games_that_only_research_reads(trader, database):
    schedule = (
        "game_pk,official_date,game_date,game_number,status,game_type,away_retro,home_retro,away_score,home_score\n"
        "6,2026-03-20,2026-03-20T17:05:00Z,1,Final,S,BOS,NYA,9,1\n"
        "7,2026-04-01,2026-04-02T00:05:00Z,1,Final,R,BOS,NYA,2,5\n"
        "8,2026-04-02,2026-04-02T17:05:00Z,1,In Progress,R,BOS,NYA,1,0\n"
        "9,2026-12-25,2026-12-25T17:05:00Z,1,Scheduled,R,BOS,NYA,,\n"
    )
    starters = "game_pk,side,starter_id\n7,away,11\n7.0,home,12\n9,home,13\n"
    ran = trader("data import games starters.csv games.csv", games=schedule, starters=starters)
    assert "Imported 1 games, for research only. Left out 2 rows with no final score." in ran.out
    (found,) = studied(database).games
    assert (found.id, found.matchup.park, found.away.runs, found.home.runs) == ("NYA202604010", 3313, 2, 5)
    assert (found.matchup.away.starter, found.matchup.home.starter) == (11, 12)
    assert GAMES.keys(database) == set()


def test_script_that_the_manual_sets_research_up_with_stores_the_partial_season(shared, tmp_path, capsys):
    season2026.main(shared, f"sqlite:///{tmp_path / 'research.db'}")
    assert capsys.readouterr().out == "Stored 1,934 partial games of 2026.\n"


def test_model_file_is_not_fitted_on_imported_games(trader, database):
    store(database, [game(5)])
    trader("data import games a.csv", a=HEADER + OPENER)
    fitted_on = WinnerStudy((), None).published(studied(database))
    assert [each.id for each in fitted_on.games] == ["NYA202604060"]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("2026-04-02,BOS,XXX,2,5,", "line 3: home is 'XXX'"),
        ("2026-04-02,BOS,NYY,2,,", "only one club has a score"),
        ("2026-04-02,NYY,NYY,2,5,", "both clubs"),
        ("2026-04-02,BOS,NYY,-2,5,", "line 3: away_runs"),
        ("2026-04-01,BOS,NYY,3,5,", "doubleheader"),
        ("2027-04-01,BOS,NYY,3,5,", "yet to come"),
    ],
)
def test_one_bad_row_refuses_the_whole_import(trader, database, row, words):
    ran = trader("data import games a.csv", a=f"{HEADER}{OPENER}{row}\n")
    assert (ran.code, words in ran.err, IMPORTED.keys(database)) == (2, True, set())


def test_status_that_is_not_known_is_refused_and_not_taken_for_unplayed(trader):
    ran = trader(
        "data import games a.csv",
        a=HEADER.replace("game_number", "status") + "2026-04-01,BOS,NYY,2,5,Played\n",
    )
    assert "line 2: status is 'Played'" in ran.err


def test_starter_of_a_game_that_no_file_has_is_refused(trader, database):
    ran = trader("data import games a.csv b.csv", a=HEADER + OPENER, b="game_id,side,starter\n7,home,1\n")
    assert (ran.code, "game '7'" in ran.err, IMPORTED.keys(database)) == (2, True, set())


def test_game_that_a_publisher_gave_is_left_as_it_is(trader, database):
    store(database, [game(0, 3, 9)])
    assert (
        "1 rows of games that Retrosheet or MLB has given"
        in trader("data import games a.csv", a=HEADER + OPENER).out
    )
    assert [each.home.runs for each in studied(database).games] == [9]


@pytest.mark.parametrize(
    "published",
    [
        game(0),
        game(0, 2, 6),
        game(0, number=1),
        game(0, number=2),
        game(-1),
        game(-21, suspended=20),
        game(-20, suspended=20),
        game(0, 5, 2, away="NYY", home="BOS"),
    ],
    ids=[
        *("alike", "corrected", "numbered 1", "numbered 2", "dated by UTC"),
        *("resumed, by UTC", "resumed", "hosts swapped"),
    ],
)
def test_game_that_a_publisher_gives_later_is_counted_once(trader, database, published):
    trader("data import games a.csv", a=HEADER + OPENER)
    assert ids(database) == ["NYA202604010"]
    store(database, [published])
    assert ids(database) == [published.id]


@pytest.mark.parametrize("imported_first", [True, False])
def test_score_repeated_on_two_nights_and_dated_by_utc_is_two_games(trader, database, imported_first):
    rows = "2026-04-02,BOS,NYY,2,5,\n2026-04-03,BOS,NYY,2,5,\n"
    store(database, [] if imported_first else [game(0), game(1)])
    trader("data import games a.csv", a=HEADER + rows)
    store(database, [game(0), game(1)])
    assert ids(database) == ["NYA202604010", "NYA202604020"]


@pytest.mark.parametrize(("starters", "games"), [("1,2", 1), ("1,3", 2), (",", 2)])
def test_starters_and_score_give_away_a_game_under_its_postponed_date(trader, database, starters, games):
    header = HEADER.replace("game_number", "away_starter,home_starter")
    trader("data import games a.csv", a=f"{header}2026-04-01,BOS,NYY,2,5,{starters}\n")
    store(database, [game(0, away="CHC", home="STL"), game(60)])
    assert len(ids(database)) == 1 + games


@pytest.mark.parametrize("later", [1, 60])
@pytest.mark.parametrize(("day_is_published", "games"), [(True, 1), (False, 2)])
def test_rematch_is_a_game_of_its_own_unless_the_publisher_has_its_day_without_it(
    trader, database, later, day_is_published, games
):
    header = HEADER.replace("game_number", "away_starter,home_starter")
    trader("data import games a.csv", a=f"{header}2026-04-01,BOS,NYY,2,5,1,2\n")
    store(database, [game(0, away="CHC", home="STL")] * day_is_published + [game(later)])
    assert sum(name.startswith("NYA") for name in ids(database)) == games


@pytest.mark.parametrize(("first", "second"), [("", ""), ("", "7"), ("7", ""), ("a", "7")])
def test_game_with_the_starters_and_score_of_a_stored_one_is_refused(trader, database, first, second):
    row = "game_id,date,away,home,away_runs,home_runs,away_starter,home_starter\n{},{},BOS,NYY,2,5,1,2\n"
    trader("data import games a.csv", a=row.format(first, "2026-04-01"))
    ran = trader("data import games a.csv", a=row.format(second, "2026-05-31"))
    assert (ran.code, "remove-games" in ran.err, ids(database)) == (2, True, ["NYA202604010"])


def test_game_with_no_id_moves_by_the_id_that_its_export_gave_it(trader, database):
    trader("data import games a.csv", a=HEADER + "2026-04-01,BOS,NYY,2,5,1\n")
    trader("data export out")
    trader("data import games a.csv", a=Path("out/games.csv").read_text().replace("04-01", "04-20"))
    assert ids(database) == ["NYA202604200"]


def test_same_score_on_the_next_day_and_the_other_half_of_a_doubleheader_still_count(trader, database):
    rows = "2026-04-02,BOS,NYY,2,5,1\n2026-04-02,BOS,NYY,2,5,2\n"
    trader("data import games a.csv", a=HEADER + OPENER + rows)
    store(database, [game(0), game(1, number=2)])
    assert ids(database) == ["NYA202604010", "NYA202604021", "NYA202604022"]


@pytest.mark.parametrize("name", ["7", "NYA202604020"], ids=["the file's id", "the export's id"])
def test_game_imported_again_under_another_date_moves_with_its_starter(trader, database, name):
    header = "game_id,date,away,home,away_runs,home_runs,home_starter\n"
    trader("data import games a.csv", a=header + "7,2026-04-02,BOS,NYY,2,5,12\n")
    ran = trader("data import games a.csv", a=header + f"{name},2026-03-02,BOS,NYY,2,5,\n")
    (found,) = standing(database)
    assert (found.id, found.ended, found.matchup.home.starter) == ("NYA202603020", date(2026, 3, 2), 12)
    assert "Corrected the date or number of 1 games" in ran.out


def test_series_that_moves_by_a_day_keeps_each_game_once(trader, database):
    rows = (
        "game_id,date,away,home,away_runs,home_runs\n7,2026-04-0{},BOS,NYY,2,5\n8,2026-04-0{},BOS,NYY,1,0\n"
    )
    trader("data import games a.csv", a=rows.format(2, 3))
    trader("data import games a.csv", a=rows.format(1, 2))
    assert [(each.ended.day, each.home.runs) for each in standing(database)] == [(1, 5), (2, 0)]


@pytest.mark.parametrize(
    ("second", "games"), [("8,2026-04-02,BOS,NYY,2,5", 2), ("7,2026-05-02,BOS,NYY,2,6", 1)]
)
def test_new_id_is_a_new_game_and_an_old_id_with_a_new_date_and_score_is_refused(
    trader, database, second, games
):
    header = "game_id,date,away,home,away_runs,home_runs\n"
    trader("data import games a.csv", a=header + "7,2026-04-01,BOS,NYY,2,5\n")
    trader("data import games a.csv", a=f"{header}{second}\n")
    assert ids(database) == ["NYA202604010", "NYA202604020"][:games]


@pytest.mark.parametrize("day", ["02", "20"])
def test_corrected_date_without_an_id_is_refused_until_the_old_game_is_removed(trader, database, day):
    other = "2026-04-01,SEA,TEX,1,0,\n"
    trader("data import games a.csv", a=HEADER + OPENER + other)
    ran = trader("data import games a.csv", a=f"{HEADER}2026-04-{day},BOS,NYY,2,5,\n{other}")
    assert (ran.code, ids(database)) == (2, ["NYA202604010", "TEX202604010"])
    assert "Removed 1 imported" in trader(ran.err.split("`")[1].removeprefix("trader ")).out
    trader("data import games a.csv")
    assert ids(database) == ["TEX202604010", f"NYA202604{day}0"]


def test_removal_keeps_to_its_dates_and_spares_published_games(trader, database):
    store(database, [game(2)])
    trader("data import games a.csv", a=HEADER + OPENER + "2026-04-02,BOS,NYY,1,0,\n")
    assert trader("data remove-games --from 2026-04-01 --to 2026-04-30 --club XXX").code == 2
    trader("data remove-games --from 2026-04-02 --to 2026-04-30")
    assert ids(database) == ["NYA202604010", "NYA202604030"]


def test_retrosheets_season_replaces_even_a_game_that_it_does_not_have(trader, database):
    trader("data import games a.csv", a=HEADER + OPENER + "2026-10-20,BOS,NYY,1,0,\n")
    store(database, [game(9)])
    SEASONS.put(database, {2026: date(2026, 9, 27)})
    assert ids(database) == ["NYA202604100", "NYA202610200"]


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_export_reads_back_whole_and_a_bare_correction_loses_none_of_it(trader, database, form):
    odd = replace(
        game(1, number=1).matchup,
        night=False,
        innings=7,
        postseason=True,
        weather=Weather(61, -3.5),
        umpire="joewest",
        park=-77,
    )
    games = [game(0, suspended=1), replace(game(1, number=1), matchup=odd), game(1, 1, 1, number=2)]
    store(database, games)
    assert trader(f"data export out --format {form}").code == 0
    GAMES.revise(database, {each.id: each for each in games}, [])
    assert trader(f"data import games out/plate_appearances.{form} out/games.{form}").code == 0
    assert sorted(standing(database), key=lambda each: each.id) == games
    trader("data import games a.csv", a=HEADER + "2026-04-01,BOS,NYY,2,6,\n")
    assert min(standing(database), key=lambda each: each.id) == game(0, 2, 6, suspended=1)


def test_export_keeps_to_its_dates_marks_imported_games_and_runs_no_formula(trader, database):
    store(database, [replace(game(day), matchup=replace(game(day).matchup, umpire="=1+1")) for day in (1, 2)])
    trader("data import games a.csv", a=HEADER + OPENER)
    trader("data export out --to 2026-04-02")
    rows = csv.DictReader(Path("out/games.csv").read_text().splitlines())
    assert [(row["date"], row["umpire"], row["imported"]) for row in rows] == [
        ("2026-04-01", "", "True"),
        ("2026-04-02", "'=1+1", "False"),
    ]
    assert len(Path("out/plate_appearances.csv").read_text().splitlines()) == 61


@pytest.mark.parametrize(
    ("options", "words"), [("", "--overwrite"), ("--overwrite --from 2027-01-01", "no baseball games")]
)
def test_export_that_is_refused_leaves_the_folder_as_it_was(trader, database, options, words):
    store(database, [game(0)])
    trader("data export out")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    assert words in trader(f"data export out {options}").err
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_parquet_without_polars_says_what_to_install(trader, monkeypatch):
    monkeypatch.setattr("wire.parquet.find_spec", lambda _: None)
    assert "pip install '.[almanac]'" in trader("data export out --format parquet").err
