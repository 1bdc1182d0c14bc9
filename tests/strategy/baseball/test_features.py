"""Projected line-ups, fielders and openers, on synthetic games."""

from datetime import date, timedelta

import pytest
from msgspec.structs import replace

from sports.baseball.records import Batting, Contact, Result, Team
from strategy.baseball.features import Features
from strategy.baseball.lineups import SLOT_SHARES
from strategy.baseball.ratings import Ratings, update
from tests.ballgames import OPENING_DAY, finished, matchup, team

YEAR = OPENING_DAY.year
BOS, NYY = team("BOS"), team("NYY")
UNPOSTED = replace(BOS, lineup=())
LEFTY = replace(NYY, starter=299)
PARK = matchup().park


def with_ninth(side, batter):
    return replace(side, lineup=(*side.lineup[:8], batter))


def game(away=BOS, home=NYY, day=OPENING_DAY, **turns):
    """`turns` changes each of the visitors' plate appearances."""
    played = finished(replace(matchup(day=day), away=away, home=home), 1, 2)
    changes = turns | {"throws_left": home.starter == LEFTY.starter}
    return replace(
        played, away=Batting(1, tuple(replace(turn, **changes) for turn in played.away.appearances))
    )


def after(*games):
    state = Ratings()
    for each in games:
        update(state, each)
    return state


def test_batter_who_starts_only_against_left_handers_is_projected_against_one():
    features = Features(after(*[game(with_ninth(BOS, 120), LEFTY), game()] * 6), YEAR)
    against_left, against_right = (features.order(UNPOSTED, side, PARK) for side in (LEFTY, NYY))
    assert against_left[120] > 3 * against_left[109]
    assert against_right[109] > 3 * against_right[120]
    assert sum(against_left.values()) == pytest.approx(1)


def test_one_lineup_of_the_new_season_outweighs_all_of_the_last():
    state = after(*[game()] * 12, game(with_ninth(BOS, 120), day=date(YEAR + 1, 4, 1)))
    order = Features(state, YEAR + 1).order(UNPOSTED, NYY, PARK)
    assert order[120] > 5 * order[109]


def test_todays_starter_bats_only_in_a_park_where_pitchers_do():
    features = Features(after(game(with_ninth(BOS, BOS.starter), with_ninth(NYY, NYY.starter))), YEAR)
    there, elsewhere = (features.order(replace(UNPOSTED, starter=150), NYY, park) for park in (PARK, 1))
    assert there[150] == SLOT_SHARES[-1]
    assert set(there) - {150} == set(elsewhere) == set(BOS.lineup[:8])
    assert [sum(there.values()), sum(elsewhere.values())] == pytest.approx([1, 1])


def test_two_way_starter_stays_in_the_projected_lineup_on_other_days():
    features = Features(after(game(with_ninth(BOS, BOS.starter))), YEAR)
    order = features.order(replace(UNPOSTED, starter=150), NYY, PARK)
    assert set(order) == {*BOS.lineup[:8], BOS.starter}


@pytest.mark.parametrize(("result", "sign"), [(Result.SINGLE, 1), (Result.OUT, -1)])
def test_ground_balls_rate_the_fielders_wherever_they_play_next(result, sign):
    features = Features(after(game(result=result, contact=Contact.GROUND)), YEAR)
    moved = replace(matchup(), home=Team(club="TB", lineup=NYY.lineup))
    visitors, hosts = features.attacks(moved)
    assert sign * visitors.fielding > 0
    assert hosts.fielding == 0


def test_fielding_fades_alike_before_and_after_the_new_seasons_first_game():
    state, spring = after(game(result=Result.SINGLE, contact=Contact.GROUND)), date(YEAR + 1, 4, 1)
    faded = 0.8 * Features(state, YEAR).attacks(matchup())[0].fielding
    assert Features(state, YEAR + 1).attacks(matchup())[0].fielding == pytest.approx(faded)
    update(state, finished(matchup("TB", "TOR", spring), 1, 2))
    assert Features(state, YEAR + 1).attacks(matchup())[0].fielding == pytest.approx(faded)


def test_reliever_who_opens_leaves_most_of_the_game_to_the_bullpen():
    def short_outing(day):
        played = game(day=OPENING_DAY + timedelta(day))
        *turns, last = played.away.appearances
        return replace(played, away=Batting(1, (*turns, *[replace(last, pitcher=250)] * 5)))

    features = Features(after(*map(short_outing, range(5))), YEAR)
    opened = features.attacks(replace(matchup(), home=replace(NYY, starter=250)))[0]
    assert opened.starter == pytest.approx(10 * features.pitcher(250).runs)
    assert opened.bullpen == pytest.approx(28 * features.bullpen(replace(NYY, starter=250)))
