import pytest

from almanac.oddities import find_oddities
from almanac.seasons import read_season
from tests.almanac.made_up import QUIET, account, halves
from tests.publisher import zipped
from wire.omissions import refuse

RELIEVER = 'sub,lefty,"Lou Lefty",1,1,1'
HITLESS = [(at, QUIET) for at in range(0, 18, 2)]
STRIKES = ["CSS,K", "C1FS,K", "FFT,K"]
ON = ["S7", "S7.1-2"]


def found(played):
    season = read_season(zipped({"1950BRO.EVN": account("BRO195005010", played)}), {}, refuse)
    return {(kind, who) for kind, who in find_oddities(season.plays, season.lineups)["kind", "who"].rows()}


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ([], set()),
        (HITLESS, {("no-hitters", "Player 11"), ("perfect-games", "Player 11")}),
        ([*HITLESS, (4, ["FLE2", *QUIET])], {("no-hitters", "Player 11"), ("perfect-games", "Player 11")}),
        ([*HITLESS, (4, ["W", "64(1)3/GDP", "K"])], {("no-hitters", "Player 11")}),
        ([*HITLESS, (4, ["K+WP.B-1", RELIEVER, *QUIET])], {("no-hitters", "Player 11 and Lou Lefty")}),
        ([(0, STRIKES)], {("immaculate-innings", "Player 11")}),
        ([(0, ["CFFS,K", *STRIKES[1:]])], set()),
        ([(0, ["CVSS,K", *STRIKES[1:]])], set()),
        ([(0, ["K", "K", "K"])], set()),
        ([(0, [*STRIKES[:2], RELIEVER, STRIKES[2]])], set()),
        ([(0, [*ON, "6(B)6(2)6(1)/LTP"])], {("unassisted-triple-plays", "Player 16")}),
        ([(0, [*ON, "4/LTP.2X2(4);1X1(4)"])], {("unassisted-triple-plays", "Player 14")}),
        ([(0, [*ON, "4(B)4(1)6(2)/LTP"])], set()),
        ([(0, [*ON, "99(B)99(2)99(1)/TP"])], set()),
        (
            [(0, ["S7", "OA.1X1(3)", 'com,"$out on the hidden"', 'com,"ball trick"', "K", "K"])],
            {("hidden-ball-tricks", "out on the hidden ball trick")},
        ),
        ([(0, ["S7", "PO1(3)", 'com,"Hidden ball?"', "K", "K"])], set()),
        ([(0, ["S7", "K", 'com,"$he tried the hidden ball trick"', "K", "K"])], set()),
    ],
)
def test_oddity_is_found_and_its_near_miss_is_not(changed, expected):
    assert found(halves(*changed)) == expected


def test_eight_hitless_innings_are_no_no_hitter():
    assert found(halves(*HITLESS, count=16)) == set()


@pytest.mark.parametrize(("last", "expected"), [("HR", {("cycles", "Player 01")}), ("T9", set())])
def test_cycle_needs_all_four_hits_from_one_batter(last, expected):
    nine_batters = ["W"] * 5 + QUIET
    changed = [(2 * at, [hit, *nine_batters]) for at, hit in enumerate(("S7", "D8", "T9", last))]
    assert found(halves(*changed)) == expected
