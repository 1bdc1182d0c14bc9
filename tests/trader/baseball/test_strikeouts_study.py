"""On synthetic seasons."""

from datetime import date, timedelta
from decimal import Decimal
from random import Random
from statistics import fmean

import pytest
from msgspec.structs import replace

from markets.contract import Contract
from sports.baseball.records import Result
from strategy.baseball import ratings
from strategy.baseball.strikeouts import effects
from strategy.baseball.strikeouts.convergence import NotConverged
from strategy.baseball.strikeouts.effects import Effects
from strategy.baseball.strikeouts.model import StrikeoutModel, distribution
from strategy.baseball.strikeouts.start import foresee
from strategy.forecast import Layer
from strategy.modelfile import freeze, thaw
from tests.ballgames import HUNDREDS, batting, seasons
from trader.baseball.archive import store
from trader.baseball.research import strikeouts
from trader.baseball.research.history import History
from trader.cli.model import fit
from trader.plugins.study import Trial, find_study
from trader.research.cards import card_markdown
from trader.research.lookahead import probe
from wire.errors import BadInput

pytestmark = pytest.mark.slow

STUDY = find_study("strikeouts")
YEAR = 2004
SPRING = Trial(date(YEAR, 1, 1), date(YEAR, 2, 28))


@pytest.fixture(scope="module")
def history():
    """Boston's pitchers strike out 15% of batters, New York's 22%, Tampa Bay's 29% and Toronto's 36%."""
    dice = Random(2)

    def side(ours, theirs, runs):
        rate = 0.08 + 0.0007 * HUNDREDS[theirs.club]
        results = dice.choices((Result.STRIKEOUT, Result.OUT), (rate, 1 - rate), k=dice.randint(20, 26))
        return batting(ours, theirs, results, runs)

    def replayed(game):
        away, home = game.matchup.away, game.matchup.home
        return replace(game, away=side(away, home, game.away.runs), home=side(home, away, game.home.runs))

    return History([replayed(game) for game in seasons([YEAR - 1], 60) + seasons([YEAR], 20)], {})


def write(files, folder):
    for name, fitted in files.items():
        (folder / f"{name}.json").write_bytes(freeze(fitted))


def test_walk_forward_learns_each_starters_rate(history):
    predictions = STUDY.walk(history, SPRING)
    assert len({each.key for each in predictions}) == 160
    for club, strikeouts_due in (("BOS", 0.15 * 22.6), ("TOR", 0.36 * 22.6)):
        his = [each.mean for each in predictions if getattr(each, each.side) == club]
        assert fmean(his) == pytest.approx(strikeouts_due, abs=0.6)


@pytest.mark.parametrize("trial", [SPRING, Trial(SPRING.first, SPRING.last, Layer.EARLY, lag=1)])
def test_rewriting_the_future_changes_no_forecast(history, trial):
    assert [found.leaked for found in probe(STUDY, history, trial, games=1)] == [False] * 3


def test_archive_that_begins_in_the_season_is_fitted_up_to_the_trial_or_refused(history):
    late = Trial(date(YEAR - 1, 2, 25), date(YEAR - 1, 2, 25))
    assert [found.leaked for found in probe(STUDY, history, late, games=1)] == [False] * 3
    with pytest.raises(BadInput, match="200 earlier games"):
        STUDY.walk(history, Trial(date(YEAR - 1, 1, 1), late.first - timedelta(20)))


@pytest.mark.parametrize("lag", [0, 1])
def test_trial_from_the_archives_first_day_begins_once_200_games_are_known(history, lag):
    days = [each.day for each in STUDY.walk(history, Trial(date(YEAR - 1, 1, 1), SPRING.last, lag=lag))]
    assert (days[0], days[-1]) == (date(YEAR - 1, 1, 1) + timedelta(50 + lag), history.games[-1].ended)


def test_walk_forward_after_a_fit_is_what_a_tick_would_forecast(history, tmp_path):
    past, coming, rated = history.games[:240], history.games[240:], ratings.Ratings()
    for game in past:
        ratings.update(rated, game)
    write(STUDY.fit(History(past, {})) | {"ratings": rated}, tmp_path)
    model, state = (
        thaw("strikeouts", StrikeoutModel, tmp_path).model,
        thaw("strikeout_effects", Effects, tmp_path).model,
    )
    for game in coming[:-4]:
        effects.update(state, game)
        ratings.update(rated, game)
    last = coming[-1].matchup
    live = distribution(model, foresee(state, rated, last, last.home))

    from_files = Trial(SPRING.first, SPRING.last, models=tmp_path)
    for games, trial in ((history.games, SPRING), (coming, from_files)):
        assert STUDY.walk(History(games, {}), trial)[-1].pmf == pytest.approx(live, abs=1e-4)


def test_card_gives_the_scores_that_the_walk_forward_does(history, tmp_path):
    write(STUDY.fit(history), tmp_path)
    errors = [each.mean - each.actual for each in STUDY.walk(history, SPRING)]
    card = card_markdown("strikeouts", tmp_path)
    assert (
        f"160 starts of {YEAR} with posted line-ups: RMSE {fmean(e * e for e in errors) ** 0.5:.3f}" in card
    )
    assert "Overs need one more point" in card


def test_fit_that_has_not_converged_writes_no_file(history, database, tmp_path, monkeypatch):
    def stuck(trials):
        raise NotConverged("stuck")

    monkeypatch.setattr(strikeouts, "nuts", stuck)
    store(database, history.games)
    with pytest.raises(NotConverged):
        fit("strikeouts", tmp_path / "models", nuts=True)
    assert not list((tmp_path / "models").iterdir())


def test_settled_contract_finds_the_forecast_that_a_replay_trades(history):
    game = history.games[-1]
    away, home = game.matchup.away.club, game.matchup.home.club
    ticker = f"KXMLBKS-04JAN20{away}{home}G2-{home}ANAME1-5"
    contract = Contract(ticker=ticker, event="", series="", strike=Decimal("4.5"), settlement=Decimal(1))
    link = STUDY.link([contract], history)[ticker]
    last = STUDY.walk(history, Trial(SPRING.first, SPRING.last, trading=True))[-1]
    assert (link.game, last.side) == (last.game, "home")
    assert last.forecasts[link.bet].chances[link.yes] == pytest.approx(sum(last.pmf[5:]))
