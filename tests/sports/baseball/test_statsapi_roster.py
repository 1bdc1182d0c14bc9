"""The one captured roster is a whole season's. Each other reply here is synthetic."""

import httpx
import pytest

from sports.baseball.records import ActiveRoster
from sports.baseball.statsapi import StatsApi
from tests.sandbox import NOON
from tests.trader.simulator.faults import Faulty, rewrite
from trader.simulator.mlb import League
from wire.clock import ManualClock
from wire.errors import Malformed
from wire.http import Network

ROSTER = ActiveRoster(tuple(range(1, 10)), (10, 11, 12))
JUDGE, COLE, BERTI = 592450, 543037, 542932


def yankees(app):
    network = Network(ManualClock(NOON), httpx.MockTransport(app))
    return StatsApi(network, "http://feeds.test/api").roster("NYY", 2026)


def changed(change):
    league = League()
    league.rosters["NYY"] = ROSTER
    (faulty := Faulty(league)).inject(rewrite(change))
    return faulty


def test_captured_roster_gives_only_those_who_are_active(shared):
    body = (shared / "mlb-statsapi" / "reference" / "roster_147_2024.json").read_bytes()
    roster = yankees(lambda request: httpx.Response(200, content=body))
    assert (len(roster.batters), len(roster.pitchers)) == (13, 13)
    assert JUDGE in roster.batters and COLE in roster.pitchers and BERTI not in roster.batters
    assert (roster.names[JUDGE], len(roster.names)) == ("Aaron Judge", 26)


def test_request_names_the_club_the_type_and_the_season():
    yankees(league := League())
    assert str(league.requests[0]).endswith("/v1/teams/147/roster?rosterType=active&season=2026")


def test_two_way_player_is_a_batter_and_a_player_listed_twice_counts_once():
    def change(reply):
        reply["roster"][-1]["position"] = {"code": "Y", "abbreviation": "TWP"}
        reply["roster"].append(reply["roster"][0])

    roster = yankees(changed(change))
    assert (roster.batters, roster.pitchers) == ((*ROSTER.batters, 12), (10, 11))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda reply: reply.pop("roster"), "too few are active"),
        (lambda reply: reply.update(roster=reply["roster"][:9]), "pitchers: 0"),
        (lambda reply: reply["roster"][0].update(status={"code": "D10"}), "batters: 8"),
        (lambda reply: reply.update(teamId=111), "team 111"),
        (lambda reply: reply["roster"][0].pop("position"), "position"),
        (lambda reply: reply.update(roster=reply["roster"] * 20), "at most 200"),
    ],
)
def test_roster_that_is_empty_cut_short_or_another_clubs_is_refused(change, cause):
    with pytest.raises(Malformed, match=cause):
        yankees(changed(change))
