from pathlib import Path

import httpx
import pytest

from almanac import CREDIT
from almanac.build import build
from almanac.classics import CLASSICS
from almanac.store import parts_folder
from tests.almanac.made_up import HOMER, Shelf, account, halves, log_row, season
from tests.trader.web.visitor import addresses, words
from trader.web.publish import MANIFEST, publish

PATHS = (
    "", "/day", "/scorigami", "/greatest", "/oddities", "/oddities/cycles", "/franchises", "/franchises/LAD",
    "/games", "/games/NYN198610250",
)  # fmt: skip


@pytest.fixture
def get(url):
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield client.get


def read(get, path):
    return words(get(f"/almanac{path}").raise_for_status().text)


def test_every_page_credits_retrosheet_says_what_it_covers_and_passes_the_era_on(get):
    for path in PATHS:
        reply = get(f"/almanac{path}?era=expansion").raise_for_status()
        assert CREDIT in words(reply.text)
        assert "the regular seasons of 1914, 1921," in reply.text
        without_era = {
            link for link in addresses(reply.text) if link.startswith("/almanac") and "era=" not in link
        }
        assert {link for link in without_era if "." not in link} <= {f"/almanac{path}"}
        scripted = "script-src 'self'" in reply.headers["content-security-policy"]
        assert scripted == ("<script" in reply.text) == path.startswith("/games/")
        assert "style=" not in reply.text


def test_era_keeps_the_figures_to_its_years(get):
    assert "289 final scores in 212,813 games" in read(get, "/scorigami")
    scores = get("/api/almanac/scorigami?era=expansion").json()["scores"]
    assert {score[end][:4] for score in scores for end in ("first", "latest")} <= set(
        map(str, range(1961, 1977))
    )
    assert "no season of this franchise in these years" in read(get, "/franchises/AZ?era=dead-ball")


def test_franchise_is_followed_across_its_moves_and_names(get):
    page = read(get, "/franchises/SLA")
    assert "Milwaukee Brewers, 1901; St. Louis Browns, 1902\N{EN DASH}1953; Baltimore Orioles, 1954" in page
    seasons = get("/api/almanac/franchises/NYY").json()["franchise"]["seasons"]
    (year,) = [each for each in seasons if each["year"] == 1927]
    assert (year["won"], year["lost"], year["tied"], year["champion"]) == (110, 44, 1, True)
    assert sum(each["champion"] for each in seasons) == 27


def test_search_by_date_and_club_finds_the_game_and_a_date_overrules_the_era(get):
    found = get("/api/almanac/games?date=1951-10-03&franchise=sf&opponent=LAD&year=&era=statcast").json()
    assert [game["id"] for game in found["games"]] == ["NY1195110030"]
    assert "No game matches" in read(get, "/games?date=1951-12-25")
    assert "run trader almanac build" in read(get, "/games/NY1195110030")


def test_in_winter_this_day_turns_to_the_nearest_with_a_game(get):
    assert "no game on 15 January, and this is the nearest day" in read(get, "/day")
    assert "Perfect game: Don Larsen" in read(get, "/day?month=10&day=8")


def test_unknown_game_or_bad_parameter_is_a_clear_refusal(get):
    for path, status, told in (
        ("/games/NYN198613250", 404, "no such game"),
        ("/franchises/XYZ", 404, "no such franchise"),
        ("/oddities/balks", 404, "no such oddity"),
        ("/nothing/here", 404, "nothing at that address"),
        ("/games?page=99999", 404, "has no page 99999"),
        ("/games?franchise=XYZ", 400, "no such franchise"),
        ("/games?date=1986-02-30", 400, "value of date"),
        ("/games?score=3", 400, "value of score"),
        ("/games/NYN198610250?game=x", 400, "each at most once"),
        ("/day?month=2&day=30", 400, "a day that it has"),
        ("/day?month=2", 400, "a day that it has"),
        ("?era=stone-age", 400, "not an era"),
        ("/scorigami?year=1950", 400, "not a parameter"),
    ):
        page, data = get(f"/almanac{path}"), get(f"/api/almanac{path}")
        assert (page.status_code, data.status_code) == (status, status), path
        assert told in words(page.text) and told in data.json()["error"]


def test_running_site_shows_a_new_build_and_its_text_stays_text(get, folder):
    assert "tables that ship" in read(get, "/oddities")
    game, played = "BRO190105010", halves((0, [*HOMER, 'com,"$</p><script>x</script>"']))
    files = season(1901, log_row(game, 1, 0), account(game, played, name="<i onload='x'>"))
    build(Shelf(files, folder).store(1901), range(1901, 1902))
    page = get(f"/almanac/games/{game}").text
    assert "<i onload" not in page and page.count("<script") == 1
    assert "<i onload='x'> 01 hits a home run to left." in words(page)
    for path in PATHS:
        for era in ("", "?era=statcast"):
            assert "This almanac has the scores of 1901." in read(get, path + era)


def test_damaged_build_is_a_503_that_names_no_path_and_spares_the_other_pages(get, folder):
    parts_folder(folder).mkdir(parents=True)
    (parts_folder(folder) / "games.parquet").write_text("torn")
    reply = get("/almanac")
    assert (reply.status_code, str(folder) in reply.text, get("/").status_code) == (503, False, 200)


def test_without_the_extra_the_site_and_its_snapshot_say_what_to_install(get, parts, monkeypatch):
    monkeypatch.setattr("almanac.find_spec", lambda module: None)
    reply = get("/almanac/scorigami")
    publish(*parts, Path("public"))
    assert reply.status_code == 503
    for page in (reply.text, Path("public/almanac.html").read_text("utf-8")):
        assert "pip install '.[almanac]'" in words(page)


@pytest.mark.slow
def test_snapshot_has_the_classic_games_and_no_link_that_leads_nowhere(parts):
    publish(*parts, public := Path("public"))
    names = {path.name for path in public.iterdir()}
    assert {
        link for page in public.glob("*.html") for link in addresses(page.read_text("utf-8"))
    } == names - {MANIFEST}
    assert {name for name in names if name.startswith("almanac-games")} == {
        f"almanac-games-{game}.html" for game in CLASSICS
    }
