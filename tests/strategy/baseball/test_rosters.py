"""Line-ups and bullpens projected from rosters, on the shipped ratings and on synthetic games."""

import pytest
from msgspec.structs import replace

from sports.baseball.records import ActiveRoster, Team
from strategy.baseball.features import Features
from strategy.baseball.lineups import SLOT_SHARES
from strategy.baseball.ratings import Ratings, update
from strategy.modelfile import thaw
from tests.ballgames import OPENING_DAY, finished, matchup, shipped_roster, team

SHIPPED = thaw("ratings", Ratings).model
SPRING = Features(SHIPPED, SHIPPED.through.year + 1)
JUDGE, SKENES, MILLER = 592450, 694973, 695243
"""The best batter, a starter and a closer."""
OPPONENT = Team(club="BOS", starter=1)
ROCKIES = shipped_roster("COL")


def club(name, roster):
    return Team(club=name, starter=2, roster=roster)


def order(name, roster):
    return SPRING.order(club(name, roster), OPPONENT, 0)


def test_star_who_moved_in_winter_plays_every_day_for_his_new_club_and_never_for_his_old():
    yankees = shipped_roster("NYY")
    assert JUDGE in order("NYY", None)
    assert JUDGE not in order("NYY", replace(yankees, batters=tuple(set(yankees.batters) - {JUDGE})))
    joined = order("COL", replace(ROCKIES, batters=(*ROCKIES.batters, JUDGE)))
    assert max(joined, key=joined.get) == JUDGE
    assert joined[JUDGE] > 0.9 / 9


@pytest.mark.parametrize("size", [9, 10, 13, 40])
def test_roster_of_any_size_shares_out_every_turn_and_gives_nobody_more_than_a_leadoff_hitters(size):
    batters = (*shipped_roster("NYY").batters[:9], *range(10, 41))[:size]
    shares = order("NYY", ActiveRoster(batters, ()))
    assert sum(shares.values()) == pytest.approx(1)
    assert 0 <= min(shares.values()) <= max(shares.values()) <= SLOT_SHARES[0]


def test_spring_camps_prospects_hardly_dilute_the_regulars():
    regulars = shipped_roster("NYY")
    camp = ActiveRoster((*regulars.batters, *range(10, 20)), (*regulars.pitchers, *range(20, 30)))
    assert order("NYY", camp)[JUDGE] == pytest.approx(order("NYY", regulars)[JUDGE], rel=0.03)
    assert SPRING.bullpen(club("NYY", camp)) == SPRING.bullpen(club("NYY", regulars))


def test_regular_back_from_injury_counts_as_before_it_and_a_reserve_stays_one():
    state, usual = Ratings(), team("BOS")
    hurt = replace(usual, lineup=(120, *usual.lineup[1:]))
    rested = replace(hurt, lineup=(*hurt.lineup[:8], 121))
    for side in [usual] * 4 + [rested, hurt, hurt, hurt] * 2:
        update(state, finished(replace(matchup(), away=side), 1, 2))
    state.batters[120].runs = state.batters[101].runs = state.batters[121].runs = 0.0
    unposted = replace(usual, lineup=())
    back = replace(unposted, roster=ActiveRoster((*usual.lineup, 121), ()))
    features = Features(state, OPENING_DAY.year)
    without, known = (features.order(side, team("NYY"), 0) for side in (unposted, back))
    assert without[101] < 0.02 < 0.09 < known[101]
    assert known[121] < 0.06
    assert 120 not in known


def test_closer_who_arrives_helps_the_bullpen_at_once_and_a_starter_does_not():
    def bullpen(*arrivals):
        return SPRING.bullpen(club("COL", replace(ROCKIES, pitchers=(*ROCKIES.pitchers, *arrivals))))

    assert bullpen(MILLER) < bullpen() - 0.005
    assert bullpen(SKENES) == bullpen()


def test_closer_who_has_left_no_longer_helps():
    padres = shipped_roster("SD")
    left = replace(padres, pitchers=tuple(set(padres.pitchers) - {MILLER}))
    assert SPRING.bullpen(club("SD", left)) > SPRING.bullpen(club("SD", padres)) + 0.005


def test_posted_lineup_is_believed_over_the_roster():
    posted = replace(club("COL", ROCKIES), lineup=tuple(range(1, 10)))
    assert list(SPRING.order(posted, OPPONENT, 0)) == list(range(1, 10))
