"""The script that compares the winner model's two candidates, on real seasons."""

from datetime import date

import pytest

from benchmarks.evidence.first_candidate import STUDY, additions_off
from strategy.forecast import Layer
from tests.archives import fill_baseball
from trader.plugins.study import Trial
from trader.research.past_markets import Hindcasts

APRIL = Trial(date(2015, 4, 1), date(2015, 4, 30))


@pytest.mark.slow
def test_additions_are_off_in_a_replays_forecasts_and_then_back_on(database, shared):
    fill_baseball(database, shared, [2014, 2015])
    history = STUDY.history(database, APRIL.last, None)

    def fielders_count():
        games = Hindcasts(STUDY, history, APRIL).walk(Layer.EARLY, 1)
        return any(game.terms["fielding"] for game in games)

    with additions_off():
        assert not fielders_count()
    assert fielders_count()
