from collections import Counter
from itertools import permutations

import pytest

from sports.baseball.clubs import BY_ABBREVIATION
from strategy.baseball.season.model import Season
from strategy.baseball.season.simulation import NAMES, simulate

EVEN = dict.fromkeys(NAMES, 0.0)
ROUND_ROBIN = Counter(dict.fromkeys(permutations(NAMES, 2), 3))
AL = "NYY HOU CLE BOS TB SEA TOR MIN BAL".split()  # noqa: SIM905


def finished(year, home=0.0):
    """Even clubs, with the American League's best in the order of `AL` and no game left."""
    wins = {name: index for index, name in enumerate(NAMES)} | {name: 100 - i for i, name in enumerate(AL)}
    return simulate(Season(year, EVEN, 0, home, wins, Counter()), runs=20_000)


@pytest.mark.parametrize(("year", "qualifiers"), [(2019, 10), (2020, 16), (2021, 10), (2022, 12)])
def test_odds_sum_as_they_must(year, qualifiers):
    talents = {name: index / 30 for index, name in enumerate(NAMES)}
    odds = simulate(Season(year, talents, 0.2, 0.13, {}, ROUND_ROBIN), runs=500)
    totals = [
        sum(getattr(o, key) for o in odds.values()) for key in ("mean_wins", "playoffs", "pennant", "title")
    ]
    assert totals == pytest.approx([ROUND_ROBIN.total(), qualifiers, 2, 1])
    divisions = Counter()
    for name, own in odds.items():
        divisions[BY_ABBREVIATION[name].league, BY_ABBREVIATION[name].division] += own.division
        assert own.title <= own.pennant <= own.playoffs == pytest.approx(own.division + own.wild_card)
    assert list(divisions.values()) == pytest.approx([1] * 6)


@pytest.mark.parametrize(
    ("year", "eighths"),
    [
        (2021, [2, 2, 2, 1, 1, 0, 0, 0, 0]),
        (2022, [2, 2, 1, 1, 1, 1, 0, 0, 0]),
        (2020, [1, 1, 1, 1, 1, 1, 1, 1, 0]),
    ],
)
def test_bracket_gives_the_byes_of_its_season(year, eighths):
    odds = finished(year)
    assert [odds[name].pennant for name in AL] == pytest.approx([share / 8 for share in eighths], abs=0.012)


def test_when_home_sides_always_win_the_best_record_takes_the_title():
    assert finished(2024, home=50)["NYY"].title == 1


def test_doubt_widens_the_range_and_leaves_the_mean():
    sure, unsure = (
        simulate(Season(2024, EVEN | {"LAD": 0.6}, spread, 0, {}, ROUND_ROBIN), runs=4000)["LAD"]
        for spread in (0, 0.2)
    )
    assert [sure.mean_wins, unsure.mean_wins] == pytest.approx([174 * 0.6457] * 2, abs=0.5)
    assert unsure.most_wins - unsure.least_wins > sure.most_wins - sure.least_wins + 10
