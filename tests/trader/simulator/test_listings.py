from datetime import UTC, datetime
from random import Random
from statistics import fmean

import pytest
from msgspec.structs import replace

from tests.ballgames import finished, matchup
from trader.simulator.game_generator import Player, Roster, play
from trader.simulator.listings import run_ladders, strikeout_ladder
from trader.simulator.mlb import League


def roster(first, talent, whiffs):
    players = [Player(first + at, "Al Fa", talent, whiffs, False, 5) for at in range(3)]
    return Roster([players[0]] * 9, players[1], players[2:])


@pytest.mark.parametrize(
    ("lister", "talent", "whiffs", "count", "tolerance"),
    [(run_ladders, 0.05, 0, 1000, 0.04), (strikeout_ladder, 0, 0.1, 600, 0.05)],
)
def test_true_chances_are_how_often_the_contracts_pay(lister, talent, whiffs, count, tolerance):
    away, home, random = roster(10, talent, whiffs), roster(20, 0, whiffs), Random(0)
    sides = (play(away, home, random) for _ in range(count))
    template = finished(matchup(), 0, 1)
    games = [replace(template, away=visitors, home=hosts) for visitors, hosts in sides]
    listing = list(lister(League().add("BOS", "NYY", datetime(2026, 7, 1, tzinfo=UTC)), away, home))
    paid = [fmean(map(listed.pays, games)) for listed in listing]
    assert listing and paid == pytest.approx([listed.chance for listed in listing], abs=tolerance)
