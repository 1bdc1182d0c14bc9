"""Walk-forward, compare, gates, fit and card, on a synthetic season in which the home club wins 60%."""

import csv
import json
from pathlib import Path

import pytest

from strategy.modelfile import freeze
from tests.trader.research.toy import game, season
from trader.baseball.archive import store

SPAN = "--from 2026-04-01 --to 2026-12-01"
GAMES = season(200)


@pytest.fixture(autouse=True)
def archive(database):
    store(database, GAMES)


def lines(games, odds="100,-100", total="7,-110,-110"):
    header = "date,away,home,away_ml_close,home_ml_close,total_close,over_close,under_close\n"
    return header + "".join(f"{game.ended},BOS,NYA,{odds},{total}\n" for game in games)


def candidate(chance, games=GAMES):
    return "game_id,p_home\n" + "".join(f"{game.id},{chance(game)}\n" for game in games)


def informed(game):
    return 0.7 if game.home.runs > game.away.runs else 0.5


def test_walk_forward_scores_each_rival_on_the_games_that_it_covers(trader):
    trader("data import sportsbook lines.csv", lines=lines(GAMES[:10], "300,-300"))
    ran = trader(f"research walk-forward winner {SPAN} --out out.csv --plot plot.svg")
    assert ran.row("200") == ["200", "0.24000", "0.67301"]
    assert ran.row("coin")[1:4] == ["200", "0.24000", "0.25000"]
    assert ran.row("close")[1:4] == ["10", "0.24000", "0.26250"]
    assert Path("out.csv").read_text().splitlines()[:2] == [
        "game_id,p_home,date,away,home,result,close_p_home",
        "NYA202604010,0.6,2026-04-01,BOS,NYY,home,0.75",
    ]
    assert "<svg" in Path("plot.svg").read_text()


@pytest.mark.parametrize(("games", "reading"), [(3, "too few games"), (30, "worse")])
def test_rival_that_was_right_every_time_is_called_better_only_on_enough_games(trader, games, reading):
    won = [game for game in GAMES if game.home.runs > game.away.runs]
    trader("data import sportsbook lines.csv", lines=lines(won[:games], "300,-300"))
    assert reading in trader(f"research walk-forward winner {SPAN}").row("close")


def test_against_keeps_only_the_games_that_the_rival_covers(trader):
    trader("data import sportsbook lines.csv", lines=lines(GAMES[:10]))
    assert trader(f"research walk-forward winner {SPAN} --against Close").row("coin")[1] == "10"


def test_count_is_scored_at_the_books_line_without_pushes_and_written_with_its_pmf(trader):
    trader("data import sportsbook lines.csv", lines=lines(GAMES))
    ran = trader(f"research walk-forward total {SPAN} --out out.csv")
    assert ran.row("close")[1:4] == ["80", "0.25000", "0.25000"]
    assert ran.row("200")[3:] == ["1.265", "0.800", "+0.800"]
    assert ran.row("over 6.5")[2:4] == ["0.600", "0.600"]
    first = next(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert (float(first["mean"]), json.loads(first["pmf"])) == (7, [0] * 5 + [0.2] * 5)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"research walk-forward winnr {SPAN}", "not a family"),
        ("research walk-forward winner --from 2026-05-01 --to 2026-04-01", "is after"),
        ("research walk-forward winner --from 01/05/2026 --to 2026-06-01", "2025-04-30"),
        ("research walk-forward winner --from 2020-01-01 --to 2020-02-01", "trader data sync"),
        (f"research walk-forward winner {SPAN} --out no/such.csv", "no folder"),
        (f"research walk-forward winner {SPAN} --plot plot.doc", ".svg or .png"),
        (f"research walk-forward winner {SPAN} --against close", "There are: coin"),
        (f"research compare winner {SPAN}", "--forecasts or --model"),
        (f"research replay {SPAN}", "data import markets"),
        (f"research replay {SPAN} --portfolio bold", "strict, unproven, loose"),
    ],
)
def test_mistake_exits_2_and_says_what_to_do(trader, line, words):
    ran = trader(line)
    assert ran.code == 2
    assert words in ran.err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (candidate(informed), "Accepted"),
        (candidate(lambda game: 0.6), "not shown to be better"),
        (candidate(lambda game: 0.3), "not shown to be better"),
        (candidate(informed, GAMES[:20]), "fewer than 100 games. It lacks 180"),
    ],
    ids=["better", "the same", "worse", "few games"],
)
def test_candidate_is_accepted_only_if_better_beyond_luck(trader, text, words):
    assert words in trader(f"research compare winner {SPAN} --forecasts new.csv", new=text).out


def test_counts_own_output_reads_back_as_an_equal_candidate(trader):
    trader(f"research walk-forward total {SPAN} --out out.csv")
    ran = trader(f"research compare total {SPAN} --forecasts out.csv")
    assert ran.row("the frozen model")[1:4] == ["200", "0.24000", "0.24000"]


def test_candidate_whose_chances_do_not_add_up_is_refused(trader):
    ran = trader(f"research compare total {SPAN} --forecasts new.csv", new='game_id,pmf\nX,"[0.9,0.9]"\n')
    assert "line 2: the chances add up to 1.800" in ran.err


def test_model_file_is_walked_in_place_of_the_frozen_one_unless_damaged(trader):
    Path("new.json").write_bytes(freeze(0.9))
    assert trader(f"research compare winner {SPAN} --model new.json").row("the frozen model")[2] == "0.33000"
    Path("new.json").write_bytes(freeze(0.9).replace(b"0.9", b"0.8"))
    ran = trader(f"research compare winner {SPAN} --model new.json")
    assert (ran.code, "new.json does not match" in ran.err) == (2, True)


def test_fit_writes_a_model_that_card_reads_and_does_not_overwrite_it_unasked(trader):
    assert trader("model fit winner --out mine --to 2026-04-04").code == 0
    assert trader("model fit winner --out mine --to 2026-12-01").code == 2
    assert "\nThe home club wins 75%.\n" in trader("model card winner --models mine").out
    trader("model fit winner --out mine --to 2026-12-01 --overwrite")
    assert "\nThe home club wins 60%.\n" in trader("model card winner --models mine").out


def test_gates_says_no_evidence_without_closes_and_judges_imported_ones_apart(trader):
    assert trader(f"research gates {SPAN}").out.count("no evidence: no game has a closing price") >= 2
    trader("data import sportsbook lines.csv", lines=lines(GAMES, "-400,400"))
    ran = trader(f"research gates {SPAN}")
    assert ran.row("winner")[1] == "0"
    assert "  cleared at 200 games: -0.16000" in ran.out.partition("Imported closes")[2]


def test_json_has_the_figures_of_the_tables_and_nothing_else(trader):
    trader("data import sportsbook lines.csv", lines=lines(GAMES, "-400,400"))
    card = json.loads(trader(f"research walk-forward winner {SPAN} --by club --out out.csv --json").out)
    assert (card["forecasts"], card["brier"]) == (200, pytest.approx(0.24))
    assert card["against"]["close"]["brier"]["estimate"] == pytest.approx(-0.16)
    clubs = {bias["group"]: bias["observed"] for bias in card["breakdowns"][0]["groups"]}
    assert clubs == {"NYY": 0.6, "BOS": 0.4}
    (ruling,) = json.loads(trader(f"research compare winner {SPAN} --forecasts out.csv --json").out)[
        "candidates"
    ]
    assert (ruling["accepted"], ruling["games"], ruling["brier"]["estimate"]) == (False, 200, 0)
    assert json.loads(trader(f"research look-ahead winner {SPAN} --games 1 --json").out)["leaks"] == 0
    winner = json.loads(trader(f"research gates {SPAN} --json").out)["imported"][0]
    assert (winner["family"], winner["look"]["difference"]) == ("winner", pytest.approx(-0.16))


def test_by_names_the_month_that_is_wrong_and_refuses_a_grouping_that_the_family_lacks(trader, database):
    store(database, [game(day, 9, 0) for day in range(30)])
    ran = trader(f"research walk-forward winner {SPAN} --by month")
    assert (ran.row("April (NYY)")[2:4], ran.row("April (NYY)")[-1]) == (["0.600", "0.000"], "too high")
    assert "Wrong beyond luck in 1 of 6 groups" in ran.out
    assert "Choose from: month, club" in trader(f"research walk-forward winner {SPAN} --by park").err
