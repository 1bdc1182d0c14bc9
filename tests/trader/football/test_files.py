"""Files of results as publishers and users really have them: respelt, corrected, blemished, re-encoded."""

from datetime import date
from pathlib import Path

import pytest

from markets.skips import Reason
from tests.publisher import Publisher, trader
from tests.trader.football.conftest import NOW
from trader.football import archive
from trader.football.feeds.editions import teams

HEADER = "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG"
FIRST = ("SP1,15/08/2020,Ath Madrid,Getafe,3,0", "SP1,22/08/2020,La Coruna,Ath Madrid,0,2")
THIRD = "SP1,29/08/2020,Getafe,La Coruna,1,1"
SEASON, RUNNING = "/mmz4281/2021/SP1.csv", "/mmz4281/2627/E0.csv"
RESULTS = b"date,home_team,away_team,home_score,away_score,tournament,neutral\n"


def table(*rows):
    return "\r\n".join([HEADER, *rows, ""])


def imported(*rows, encoding="utf-8"):
    Path("league.csv").write_text(table(*rows), encoding)
    return trader("data", "import", "football", "league.csv")


def results(database, pool="SP1"):
    return [(match.day.day, match.home, *match.goals) for match in archive.published(pool).read(database)]


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("TRADER_SPORTS", "football")
    monkeypatch.setattr("wire.clock.SystemClock.now", lambda self: NOW.replace(year=2021, month=8))
    monkeypatch.setattr("wire.clock.SystemClock.sleep", lambda self, seconds: None)
    with Publisher(monkeypatch) as publisher:
        publisher.files["/results.csv"] = RESULTS + b"2021-01-05,Peru,Chile,1,0,Friendly,FALSE\n"
        publisher.files["/goalscorers.csv"] = b"date,home_team,away_team,team,minute\n"
        yield publisher


def synced(site, *rows):
    site.files[SEASON] = table(*rows).encode()
    return trader("data", "sync", "--from", 2019)


def test_known_respelling_is_the_same_club(database):
    imported(*FIRST)
    respelt = (row.replace("Ath M", "Atl. M").replace("La Cor", "Dep. A Cor") for row in (*FIRST, THIRD))
    assert imported(*respelt).code == 0
    matches = archive.published("SP1").read(database)
    assert (len(matches), len(teams(matches))) == (3, 3)


def test_unknown_respelling_is_refused_by_name_until_the_setting_has_it(database, monkeypatch):
    imported(*FIRST)
    respelt = [row.replace("Ath Madrid", "Atleti") for row in (*FIRST, THIRD)]
    code, said = imported(*respelt)
    assert (code, len(results(database))) == (2, 2)
    assert "Add 'SP1: Atleti = ITS OLD NAME' to TRADER_NAMES" in said
    monkeypatch.setenv("TRADER_NAMES", "SP1: Atleti = Ath Madrid")
    assert imported(*respelt).code == 0
    assert results(database) == [(15, "Ath Madrid", 3, 0), (22, "La Coruna", 0, 2), (29, "Getafe", 1, 1)]


def test_download_with_an_unknown_respelling_names_it_and_loses_nothing(site, database):
    synced(site, *FIRST)
    code, said = synced(site, *(row.replace("Ath Madrid", "Atleti") for row in (*FIRST, THIRD)))
    assert (code, "SP1: Atleti" in said) == (1, True)
    assert results(database) == [(15, "Ath Madrid", 3, 0), (22, "La Coruna", 0, 2), (29, "Getafe", 1, 1)]


def test_name_that_first_appears_in_mid_season_is_refused():
    rows = [
        f"E0,{1 + 7 * week:02}/09/2020,Club {n},Club {n + 5},1,{week}" for week in range(4) for n in range(5)
    ]
    code, said = imported(*rows, "E0,29/09/2020,Club Zero,Club 6,1,0")
    assert (code, "Club Zero may be a new spelling" in said) == (2, True)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_name_keeps_its_apostrophe_and_is_one_club_with_either_kind(database, encoding):
    lynn = "King\N{RIGHT SINGLE QUOTATION MARK}s Lynn"
    imported(f"EC,03/10/2020,{lynn},Woking,1,0", encoding=encoding)
    imported("EC,03/10/2020,King's Lynn,Woking,1,0", "EC,10/10/2020,King's Lynn,Barnet,2,2")
    assert results(database, "EC") == [(3, lynn, 1, 0), (10, lynn, 2, 2)]


@pytest.mark.parametrize("by_import", [True, False])
@pytest.mark.parametrize(
    ("rows", "expected", "words"),
    [
        (
            (FIRST[0].replace("3,0", "3,1"), FIRST[1], THIRD),
            [(15, 3, 1), (22, 0, 2), (29, 1, 1)],
            "1 corrected",
        ),
        ((*FIRST, THIRD.replace("29/", "27/")), [(15, 3, 0), (22, 0, 2), (27, 1, 1)], "1 corrected"),
        ((FIRST[0], THIRD), [(15, 3, 0), (29, 1, 1)], "1 withdrawn"),
    ],
    ids=["score", "date", "withdrawal"],
)
def test_later_edition_replaces_the_earlier(site, database, by_import, rows, expected, words):
    take = imported if by_import else lambda *rows: synced(site, *rows)
    take(*FIRST, THIRD)
    assert words in take(*rows).said
    assert [(day, *goals) for day, _, *goals in results(database)] == expected


def test_extract_withdraws_nothing(database):
    rows = [f"D1,{day:02}/09/2020,Mainz,Ulm,{day},0" for day in range(1, 9)]
    imported(*rows)
    imported(rows[0], rows[-1])
    assert len(results(database, "D1")) == 8


def test_two_rows_that_disagree_import_nothing(database):
    code, said = imported(*FIRST, FIRST[0].replace("3,0", "4,0"))
    assert (code, "disagree" in said, results(database)) == (2, True, [])


@pytest.mark.parametrize(
    "row",
    [THIRD + ",x,y", THIRD.replace("Get", '"Get'), THIRD.replace("SP1", "I1"), THIRD.replace("2020", "2002")],
    ids=["stray cells", "open quote", "another league", "another season"],
)
def test_blemish_costs_a_download_only_its_row(site, database, row):
    code, said = synced(site, FIRST[0], row, FIRST[1])
    assert (code, len(results(database))) == (0, 2)
    assert "2 matches; 1 left out" in said


def test_blemish_costs_an_import_everything(database):
    assert (imported(FIRST[0], THIRD + ",x,y", FIRST[1]).code, results(database)) == (2, [])


@pytest.mark.parametrize("content", [table("I1,15/08/2019,Roma,Como,1,0"), table(*FIRST)[:9], "<html>"])
def test_wrong_file_costs_only_its_season(site, database, content):
    site.files["/mmz4281/1920/SP1.csv"] = content.encode()
    code, said = synced(site, *FIRST)
    assert (code, len(results(database)), "Seasons left out: 1." in said) == (0, 2, True)


def test_internationals_lose_only_a_bad_row_and_follow_corrections(site, database):
    site.files["/results.csv"] += b"2021-01-09,Peru,Cuba,2,0,Friendly,FALSE\n"
    synced(site)
    site.files["/results.csv"] = RESULTS + (
        b"2021-01-04,Peru,Chile,1,1,Friendly,FALSE\n2021-01-06,Per\xfa,Fiji,1,0,Friendly,FALSE\n"
    )
    assert "1 matches; 2 withdrawn; 1 left out" in synced(site).said
    assert results(database, "INT") == [(4, "Peru", 1, 1)]


def chances_in_a_new_database(football, match):
    football.start(database_url="sqlite:///new.db")
    football.tick()
    football.tick()
    return football.chances(match)


def test_forecast_after_a_publishers_corrections_is_a_new_databases(football):
    match = football.match(hours=40)
    football.tick()
    football.tick()
    before, rows = football.chances(match), football.feeds.files[RUNNING]
    rows[1] = rows[1].replace(",1,1,", ",0,6,")
    rows[2] = rows[2].replace("06/08", "07/08")
    rows.pop()
    football.tick(hours=24)
    football.tick()
    assert before != football.chances(match) == chances_in_a_new_database(football, match)


@pytest.mark.parametrize("change", ["score", "abandoned", "unlisted"])
def test_forecast_after_espn_changes_a_result_is_a_new_databases(football, change):
    played, match = football.match("Everton", "Arsenal", hours=-5), football.match()
    played.finish(0, 6)
    football.tick()
    football.tick()
    before = football.chances(match)
    played.finish(6, 0)
    if change == "abandoned":
        played.status = "STATUS_ABANDONED"
    elif change == "unlisted":
        football.feeds.kickoffs.remove(played)
    football.tick()
    assert before != football.chances(match) == chances_in_a_new_database(football, match)


def test_espns_old_result_does_not_bring_back_a_match_that_the_publisher_lacks(football):
    football.match("Everton", "Arsenal", hours=-5).finish(0, 6)
    match = football.match(hours=300)
    football.tick()
    football.feeds.publish("E0", date(2026, 10, 25), "Wolves", "Everton", (1, 1), (2, 4, 4))
    football.tick(hours=9 * 24)
    football.tick()
    assert football.chances(match) == chances_in_a_new_database(football, match)


def test_league_match_abroad_has_no_home_edge_and_no_real_money(football, monkeypatch):
    monkeypatch.setattr("trader.engine.tick.live_families", lambda *_: {"match"})
    key = football.exchange.keys.issue("key")
    football.start(trader_live=True, kalshi_api_key_id="key", kalshi_private_key=key)
    abroad, home = (
        football.match(hours=hours, country=where) for hours, where in ((8, "USA"), (80, "England"))
    )
    football.tick()
    football.tick()
    football.bargain(abroad)
    football.tick()
    assert football.chances(abroad)["Arsenal"] < football.chances(home)["Arsenal"]
    assert football.bets(abroad)["match"].decisions["live"].reason is Reason.NEUTRAL_GROUND
    assert (bool(football.portfolio("paper/unproven").open), football.exchange.orders) == (True, [])
