"""`trader data sync` against a Retrosheet whose files have blemishes, and are corrected."""

import csv
import re
import zipfile
from contextlib import closing

import pytest

from db.database import Database
from tests.publisher import Publisher, trader, zipped
from trader.baseball.archive import GAMES

STARTS = "".join(f"start,p{side}{n},X,{side},{n},{n}\n" for side in (0, 1) for n in range(1, 10))
HOMER = "play,1,0,p01,00,X,HR/F7\n"


@pytest.fixture
def site(monkeypatch):
    with Publisher(monkeypatch) as publisher:
        yield publisher


def publish(site, year, runs, plays=None):
    """Boston's runs at New York, by day of July. `plays` replaces a day's play-by-play."""
    events, log = "", ""
    for day, scored in runs.items():
        events += f"id,NYA{year}07{day:02}0\ninfo,visteam,BOS\ninfo,hometeam,NYA\ninfo,site,NYC21\n{STARTS}"
        events += (plays or {}).get(day, HOMER * scored)
        log += f"{year}07{day:02},0,,BOS,,,NYA,,,{scored},0" + "," * 150 + "\n"
    site.files[f"/events/{year}eve.zip"] = zipped({f"{year}NYA.EVA": events})
    site.files[f"/gamelogs/gl{year}.zip"] = zipped({f"gl{year}.txt": log})


def runs(database):
    return {game.id[3:11]: game.away.runs for game in GAMES.read(database)}


@pytest.mark.parametrize(
    "plays",
    [HOMER + "play,1,0,p02,00,X,43,2-3\n", HOMER + "play,1,0,p02,00,X,ZZ\n", 'sub,p,"A,0,1,1\n' + HOMER, ""],
    ids=["stray comma", "unknown play", "open quote", "a run short of the log"],
)
def test_blemish_costs_only_its_game(site, database, plays):
    publish(site, 2020, {1: 2, 2: 1, 3: 4}, {2: plays})
    code, said = trader("data", "sync", "--from", 2020)
    assert (code, runs(database)) == (0, {"20200701": 2, "20200703": 4})
    assert "Retrosheet 2020: 2 games; no postseason; 1 left out, first game NYA202007020" in said


@pytest.mark.parametrize("path", ["/events/{}eve.zip", "/gamelogs/gl{}.zip"])
@pytest.mark.parametrize("wrong", ["a page", "another year's"])
def test_wrong_file_costs_only_its_season(site, database, path, wrong):
    for year in (2019, 2020, 2021):
        publish(site, year, {1: 2})
    site.files[path.format(2020)] = b"<html>" if wrong == "a page" else site.files[path.format(2019)]
    code, said = trader("data", "sync", "--from", 2019)
    assert (code, runs(database)) == (0, {"20190701": 2, "20210701": 2})
    assert "Retrosheet 2020: left out" in said and "Seasons left out: 1." in said


def test_blemishes_in_the_register_and_the_postseason_cost_no_regular_game(site, database):
    publish(site, 2020, {1: 2})
    site.files["/events/2020post.zip"] = b"<html>"
    site.files["/data/people-0.csv"] = b"key_retro,key_mlbam,birth_year\np01,7,1990\np02,x,1990\n"
    code, said = trader("data", "sync", "--from", 2020)
    assert (code, GAMES.read(database)[0].matchup.away.lineup[0]) == (0, 7)
    assert "2 left out, first p02 in the player register" in said


def test_old_database_equals_a_new_one_after_corrections(site, database, monkeypatch):
    publish(site, 2020, {1: 2, 2: 1, 3: 4, 9: 1})
    trader("data", "sync", "--from", 2020)
    publish(site, 2020, {1: 3, 3: 4, 4: 1})
    assert "1 corrected; 2 withdrawn" in trader("data", "sync", "--from", 2020).said
    monkeypatch.setenv("DATABASE_URL", "sqlite:///new.db")
    trader("data", "sync", "--from", 2020)
    with closing(Database("sqlite:///new.db")) as new:
        assert GAMES.read(database) == GAMES.read(new)
    assert runs(database) == {"20200701": 3, "20200703": 4, "20200704": 1}


def logged_scores(path):
    with zipfile.ZipFile(path) as opened:
        rows = csv.reader(opened.read(opened.namelist()[0]).decode("latin-1").splitlines())
    return {row[6] + row[0] + row[1]: (int(row[9]), int(row[10])) for row in rows}


@pytest.mark.slow
def test_every_real_season_syncs_with_the_game_logs_scores(site, database, shared):
    folder = shared / "data" / "retrosheet"
    site.files = {f"/{path.relative_to(folder)}": path.read_bytes() for path in folder.glob("*/*.zip")}
    years = {path.name[:4] for path in folder.glob("events/*eve.zip")}
    logged = {}
    for name in (*years, "wc", "dv", "lc", "ws"):
        logged |= logged_scores(folder / "gamelogs" / f"gl{name}.zip")
    code, said = trader("data", "sync", "--from", 1901)
    stored = {game.id: (game.away.runs, game.home.runs) for game in GAMES.read(database)}
    assert (code, len(re.findall("(?m)^Retrosheet.*left out", said))) == (0, 1)
    # The postseason's logs end in 2023, and a third of 1914 has no play-by-play.
    assert {key[3:8] for key in stored.keys() - logged} <= {"20250", "20251"}
    assert {key for key in logged.keys() - stored if key[3:7] in years - {"1914"}} == {"SLN192106150"}
    assert all(score == logged.get(key, score) for key, score in stored.items())
    assert sum(key[3:7] == "1914" for key in stored) == 1235 + 4
