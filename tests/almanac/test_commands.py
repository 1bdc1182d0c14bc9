"""The commands, on the tables that ship and on Retrosheet's real files."""

import json
from pathlib import Path

import polars as pl
import pytest

from almanac.classics import CLASSICS
from almanac.edition import open_edition
from almanac.logs import load_logs
from almanac.replay import replay
from almanac.store import parts_folder, read_table
from almanac.tables import SHIPPED
from tests.almanac.made_up import Shelf
from tests.publisher import Publisher, trader

FOLDER = Path("almanac")


@pytest.fixture(autouse=True)
def own_folder(own_environment, monkeypatch):
    monkeypatch.setenv("TRADER_ALMANAC", str(FOLDER))


def printed(*arguments):
    ran = trader("almanac", *arguments, "--json")
    assert ran.code == 0, ran.said
    return json.loads(ran.said)


def test_with_no_build_scorigami_has_every_regular_season_game():
    scores = printed("scorigami")
    commonest = max(scores, key=lambda score: score["count"])
    assert (len(scores), sum(score["count"] for score in scores)) == (289, 212_813)
    assert [commonest[key] for key in ("winner", "loser", "count", "first")] == [3, 2, 12_158, "1901-04-29"]


def test_with_no_build_the_1986_game_gives_the_state_after_each_play():
    plays = printed("game", "nyn198610250")["plays"]
    keys = "inning", "half", "outs", "away_runs", "home_runs", "p_home"
    assert [plays[-1][key] for key in keys] == [10, "bottom", 2, 5, 6, 1]
    assert "Bill Buckner" in plays[-1]["text"]
    darkest = min(plays, key=lambda play: play["p_home"])
    assert [darkest[key] for key in keys] == [10, "bottom", 2, 5, 3, pytest.approx(0.012, abs=0.005)]
    gained = sum(play["wpa"] * (1 if play["batting"] == "home" else -1) for play in plays)
    assert gained == pytest.approx(1 - plays[0]["before"]["p_home"], abs=1e-4)


def test_pitches_before_a_steal_are_not_shown_again_after_it():
    plays = printed("game", "BOS200410170")["plays"]
    steal = next(at for at, play in enumerate(plays) if play["text"] == "Dave Roberts steals second.")
    assert plays[steal]["changes"] == ["Dave Roberts runs for Kevin Millar."]
    counts = [[(pitch["balls"], pitch["strikes"]) for pitch in play["pitches"]] for play in plays[steal:][:2]]
    assert counts == [[(1, 0)], [(1, 1), (1, 1)]]


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (("game", "NYN198613250"), "has no game 'NYN198613250'"),
        (("game", "NYN197507030"), "run trader almanac build"),
        (("calibration",), "Run `trader almanac build` first"),
        (("ship", "out"), "Run `trader almanac build` first"),
        (("build", "--from", 2000, "--to", 1999), "--from is later"),
    ],
)
def test_what_cannot_be_done_is_explained(arguments, told):
    code, said = trader("almanac", *arguments)
    assert (code, told in said) == (2, True), said


def test_without_the_extra_a_command_says_what_to_install(monkeypatch):
    monkeypatch.setattr("almanac.find_spec", lambda module: None)
    code, said = trader("almanac", "scorigami")
    assert (code, "pip install '.[almanac]'" in said) == (1, True)


def test_what_ships_is_under_five_megabytes_and_replays_every_classic_and_oddity():
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*.parquet")) < 5_000_000
    edition = open_edition(FOLDER)
    assert {*CLASSICS, *edition.oddities["game"]} <= set(edition.games.drop_nulls("stored_in")["id"])


@pytest.mark.slow
def test_every_shipped_replay_ends_on_its_score():
    edition = open_edition(FOLDER)
    for game in map(edition.game, edition.games.drop_nulls("stored_in")["id"]):
        last = replay(edition, game).plays[-1]
        assert (last.away_runs, last.home_runs) == (game.away_runs, game.home_runs)


@pytest.mark.slow
def test_real_seasons_agree_with_their_logs_and_beat_the_normal_curve(shared, monkeypatch):
    years, root = (1921, 1968, 2020), shared / "data/retrosheet"
    with Publisher(monkeypatch) as publisher:
        for year in years:
            for path in (f"gamelogs/gl{year}.zip", f"events/{year}eve.zip"):
                publisher.files[f"/{path}"] = (root / path).read_bytes()
        code, said = trader("almanac", "build")
    assert (code, "left out" in said, "3,752 games, 3,752 of them with plays" in said) == (0, False, True), (
        said
    )

    logs = load_logs(Shelf({}, FOLDER).store(max(years)))
    plays = pl.concat(read_table(parts_folder(FOLDER) / f"plays/{year}eve.parquet") for year in years)
    outs = plays.group_by(id="game").agg(pl.col("outs_made").sum())
    assert logs.join(outs, "id").filter(pl.col("outs") != pl.col("outs_made"))["id"].to_list() == []
    hitless = logs.filter((pl.col("away_hits") == 0) | (pl.col("home_hits") == 0))
    assert set(open_edition(FOLDER).oddities.filter(kind="no-hitters")["game"]) == set(hitless["id"])

    scored = printed("calibration")
    assert scored["log_loss"] < scored["baseline_log_loss"]
    assert scored["mean_leverage"] == pytest.approx(1, abs=0.05)
