import gzip
import json
from collections import Counter
from datetime import date

import pytest

from sports.football import espn
from sports.football.competitions import COMPETITIONS
from sports.football.names import is_listed
from sports.football.records import Host
from sports.game import GameStatus
from tests.canned import service


def capture(shared, name):
    return json.loads(gzip.decompress((shared / f"espn/soccer_{name}.json.gz").read_bytes()))


def board(reply, competition="FIFA World Cup"):
    return espn.scoreboard(service(reply), COMPETITIONS[competition], date(2026, 5, 1), date(2026, 8, 31))


def test_world_cup_keeps_ninety_minutes_apart_from_extra_time_and_shoot_outs(shared):
    fixtures, unreadable = board(capture(shared, "scoreboard_worldcup2026_all"))
    assert (Counter(game.status for game in fixtures), unreadable) == (
        {GameStatus.FINAL: 102, GameStatus.SCHEDULED: 2},
        {},
    )
    results = [game.result for game in fixtures if game.result]
    longer = {(match.home, match.away): match for match in results if match.extra_time}
    assert len(longer) == 8
    assert all(match.goals.home == match.goals.away for match in longer.values())
    assert (longer["Belgium", "Senegal"].goals, longer["Belgium", "Senegal"].extra_time) == ((2, 2), (1, 0))
    assert sum(bool(match.shootout) for match in results) == 4


def test_hosts_are_found_by_the_ground_even_when_listed_second(shared):
    hosts = {
        (game.home, game.away): game.host
        for game in board(capture(shared, "scoreboard_worldcup2026_all")).fixtures
    }
    assert sum(host is not Host.NEITHER for host in hosts.values()) == 13
    assert (hosts["Türkiye", "United States"], hosts["Canada", "Morocco"]) == (Host.AWAY, Host.NEITHER)


def test_extra_time_without_its_goals_is_unreadable_rather_than_guessed(shared):
    reply = capture(shared, "scoreboard_worldcup2026_all")
    next(event for event in reply["events"] if event["id"] == "760493")["competitions"][0]["details"] = []
    assert list(board(reply).unreadable) == ["espn-760493"]


@pytest.mark.parametrize("name", ["STATUS_FULL_TIME", "STATUS_SCHEDULED"])
def test_match_in_play_has_started_and_has_no_result_whatever_its_status_is_called(shared, name):
    reply = capture(shared, "scoreboard_epl_final")
    reply["events"][0]["competitions"][0]["status"]["type"].update(name=name, state="in")
    game = board(reply, "Premier League").fixtures[0]
    assert (game.status, game.result) == (GameStatus.STARTED, None)


@pytest.mark.parametrize("name", ["epl_final", "epl_pregame_odds", "laliga_pregame_odds"])
def test_every_captured_club_is_known(shared, name):
    competition = "La Liga" if "liga" in name else "Premier League"
    sides = {
        side
        for game in board(capture(shared, f"scoreboard_{name}"), competition).fixtures
        for side in (game.home, game.away)
    }
    if competition == "La Liga":
        (table,) = capture(shared, "summary_laliga_pregame_401882926")["standings"]["groups"]
        sides |= {row["team"] for row in table["standings"]["entries"]}
    assert sides
    assert [side for side in sides if not is_listed(COMPETITIONS[competition].pool, side)] == []


@pytest.mark.parametrize(
    ("name", "keeper"),
    [
        ("epl_final_740966", "Bart Verbruggen"),
        ("worldcup2026_live_760495", "Jordan Pickford"),
        ("laliga_pregame_401882926", None),
        ("friendly_no_lineups_401898187", None),
    ],
)
def test_elevens_are_read_only_once_both_are_posted(shared, name, keeper):
    elevens = espn.elevens(service(capture(shared, f"summary_{name}")), COMPETITIONS["Friendly"], "espn-1")
    assert (elevens and elevens[0][0]) == keeper
