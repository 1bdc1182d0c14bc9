"""`trader lab`, on Retrosheet's real game logs served from loopback."""

import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from almanac.lab.report import REPORT_FILE, SHIPPED, Proof, Report, read
from db.database import Database
from tests.archives import fill_baseball
from tests.publisher import Publisher, trader
from trader.settings import load_settings

KEYS = ["family", "title", "stat", "clubs", "first_year", "last_year", "effect", "interval", "q"]
ROOT = Path(__file__).parents[3]


@pytest.fixture
def publish(own_environment, shared, monkeypatch):
    monkeypatch.setenv("TRADER_ALMANAC", "almanac-folder")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    with Publisher(monkeypatch) as publisher:
        yield lambda years: publisher.files.update(
            (path, (shared / f"data/retrosheet{path}").read_bytes())
            for path in map("/gamelogs/gl{}.zip".format, years)
        )


@pytest.mark.slow
def test_scan_of_every_season_finds_what_is_known_and_what_ships(publish):
    publish(range(1901, 2026))
    ran = subprocess.run(
        [sys.executable, "-m", "trader", "lab", "run", "--json"], capture_output=True, text=True
    )
    assert ran.returncode == 0 and "13/13" in ran.stderr and "Warning" not in ran.stderr, ran.stderr
    findings = json.loads(ran.stdout)["findings"]
    assert all(list(each) == KEYS for each in findings)
    assert all(each["interval"][0] <= each["effect"] <= each["interval"][1] for each in findings)
    assert max(each["q"] for each in findings) <= 0.05
    assert {
        ("schedule", "sunday_games", "PHA PHI PIT", 1933, True),
        ("schedule", "night_games", "CHN", 1987, True),
        ("winters", "wins", "PHA", 1915, True),
    } <= {(f["family"], f["stat"], " ".join(f["clubs"]), f["last_year"], f["effect"] < 0) for f in findings}
    shipped = [article.finding for article in read(SHIPPED / REPORT_FILE, Report).articles]
    assert {each.title for each in shipped if each.q < 0.001} <= {each["title"] for each in findings}


def test_scan_of_a_few_seasons_prints_tables_and_leaves_its_report_for_the_site(publish):
    publish(range(1913, 1917))
    code, said = trader("lab", "run")
    assert (code, "The 1915 Philadelphia Athletics" in said, "Retrosheet" in said) == (0, True, True), said
    assert read(Path("almanac-folder", REPORT_FILE), Report).games == 6225


def test_publisher_with_no_logs_is_a_clear_error(publish):
    code, said = trader("lab", "run")
    assert (code, "has no game logs" in said) == (1, True)


@pytest.mark.slow
def test_proof_on_twenty_real_seasons_finds_nothing_shuffled_and_the_largest_planted(publish):
    publish(range(1920, 1940))
    code, said = trader("lab", "prove", "--shuffles", 3, "--plantings", 1, "--out", "proof")
    assert (code, "the scan made 0 false findings" in said) == (0, True), said
    assert sum(each.found for each in read(Path("proof"), Proof).power[2::3]) >= 6


@pytest.mark.slow
def test_winner_scan_asks_for_lines_and_then_counts_the_games_on_each_side_of_the_split(publish, shared):
    publish(years := range(2015, 2023))
    with closing(Database(load_settings().database)) as database:
        fill_baseball(database, shared, years)
    code, said = trader("lab", "winner")
    assert (code, "trader data import sportsbook" in said) == (2, True)
    assert trader("data", "import", "sportsbook", shared / "data/prices/sportsbook_mlb.csv.gz").code == 0
    assert trader("lab", "winner", "--out", "scan.md").code == 0
    assert all(span in Path("scan.md").read_text() for span in ("games of 2017-2019", "games of 2020-2022"))
