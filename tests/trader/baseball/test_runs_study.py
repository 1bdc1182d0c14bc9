"""On synthetic seasons, but for the last test."""

from datetime import UTC, date, datetime, timedelta
from statistics import fmean

import pytest
from msgspec.structs import replace

from strategy.baseball import ratings
from strategy.baseball.runs import conditions
from strategy.baseball.runs.model import RunsModel, read_sides
from strategy.evaluation.scoring import score
from strategy.forecast import Layer
from strategy.modelfile import FROZEN, freeze, thaw
from tests.archives import fill_baseball
from tests.ballgames import seasons
from trader.baseball.archive import store
from trader.baseball.model_states import CONDITIONS, RATINGS, States
from trader.baseball.research.history import History
from trader.baseball.research.runs import PLAYED_OUT, Walk
from trader.plugins.study import Trial, find_study
from trader.research.cards import card_markdown
from trader.research.lookahead import probe
from wire.clock import ManualClock
from wire.errors import BadInput

pytestmark = pytest.mark.slow

TOTAL = find_study("total")
SPREAD = find_study("spread")
YEAR = 2004
SPRING = Trial(date(YEAR, 1, 1), date(YEAR, 2, 28))


@pytest.fixture(scope="module")
def history():
    return History(seasons([YEAR - 2], 30) + seasons([YEAR - 1], 330) + seasons([YEAR], 25), {})


@pytest.fixture(autouse=True)
def fit_on_one_season(monkeypatch):
    monkeypatch.setattr("strategy.baseball.runs.fit.LEAST_GAMES", 1000)


def log_loss(predictions, opinion):
    return fmean(score(opinion(each), each.actual).log_loss for each in predictions)


def test_walk_forward_learns_who_wins_by_more(history):
    predictions = SPREAD.walk(history, SPRING)
    assert len(predictions) == 100
    rolling = log_loss(predictions, lambda each: each.baselines[PLAYED_OUT])
    assert log_loss(predictions, lambda each: each.pmf) < rolling - 0.01


@pytest.mark.parametrize("trial", [SPRING, Trial(SPRING.first, SPRING.last, Layer.EARLY, lag=1)])
def test_rewriting_the_future_changes_no_forecast(history, trial):
    assert [found.leaked for found in probe(TOTAL, history, trial, games=0)] == [False] * 2


def test_walk_forward_after_a_fit_is_what_a_tick_would_forecast(history, tmp_path):
    past = History([game for game in history.games if game.ended.year < YEAR], {})
    state = ratings.Ratings()
    for game in past.games:
        ratings.update(state, game)
    for name, fitted in (TOTAL.fit(past) | {"ratings": state}).items():
        (tmp_path / f"{name}.json").write_bytes(freeze(fitted))
    model, usual = (
        thaw("runs", RunsModel, tmp_path).model,
        thaw("conditions", conditions.Conditions, tmp_path).model,
    )
    *coming, last = history.games[len(past.games) :]
    for game in coming[:-3]:
        conditions.update(usual, game, state)
        ratings.update(state, game)
    live = model.chances(read_sides(state, usual, last.matchup), last.matchup).total

    from_files = Trial(SPRING.first, SPRING.last, models=tmp_path)
    for games, trial in ((history.games, SPRING), ([*coming, last], from_files)):
        assert TOTAL.walk(History(games, {}), trial)[-1].pmf == pytest.approx(live)


def test_ticks_learn_the_same_level_as_a_walk_forward(database):
    games, states = seasons([2031], 5), States(database)
    store(database, games)
    clock = ManualClock(datetime(2031, 2, 1, tzinfo=UTC))
    states.advance({game.id for game in games}, clock, clock.now() + timedelta(1))
    shipped = thaw(RATINGS.file, RATINGS.kind).model, thaw(CONDITIONS.file, CONDITIONS.kind).model
    walk = Walk(History(games, {}), thaw("runs", RunsModel).model, shipped)
    assert len(list(walk.forecasts(Trial(date.min, date.max)))) == len(games)
    assert states[CONDITIONS] == walk.conditions


def test_rule_that_lifts_every_line_up_leaves_no_lean_once_the_level_has_caught_up():
    """Until the rule, line-ups list the pitcher, who is always pinch-hit for. No score changes."""
    model, games = thaw("runs", RunsModel).model, seasons([YEAR], 330)

    def with_pitchers_listed(game):
        sides = game.matchup.away, game.matchup.home
        away, home = (replace(team, lineup=(*team.lineup[:8], team.starter)) for team in sides)
        return replace(game, matchup=replace(game.matchup, away=away, home=home))

    def mean_total(rule):
        played = [game if game.ended >= rule else with_pitchers_listed(game) for game in games]
        walk = Walk(History(played, {}), model, (ratings.Ratings(), conditions.Conditions()))
        totals = (chances.total for *_, chances in walk.forecasts(Trial(date(YEAR, 11, 1), date.max)))
        return fmean(sum(runs * chance for runs, chance in enumerate(total)) for total in totals)

    assert mean_total(rule=date(YEAR, 3, 1)) == pytest.approx(mean_total(rule=date.max), abs=0.05)


def test_card_gives_the_scores_that_the_walk_forward_does(history, tmp_path):
    (tmp_path / "runs.json").write_bytes(freeze(TOTAL.fit(history)["runs"]))
    totals, spreads = TOTAL.walk(history, SPRING), SPREAD.walk(history, SPRING)
    [row] = (
        line for line in card_markdown("total", tmp_path).splitlines() if line.startswith(f"| {YEAR} | 100 |")
    )
    assert f"| {-log_loss(totals, lambda each: each.pmf):.4f} |" in row
    assert f"/ {fmean(each.actual == 0 for each in spreads):.1%} |" in row


def test_archive_of_one_season_can_be_walked_and_traded_on_but_not_fitted():
    short, trial = (
        History(seasons([YEAR], 5), {}),
        Trial(SPRING.first, SPRING.last, Layer.EARLY, trading=True),
    )
    total, spread = TOTAL.walk(short, trial)[0], SPREAD.walk(short, trial)[0]
    assert total.forecasts["total runs"].chances["over 8.5 runs"] == pytest.approx(sum(total.pmf[9:]))
    assert spread.forecasts["run line"].chances[f"{spread.home} by 2 or more"] == pytest.approx(spread.pmf[0])
    with pytest.raises(BadInput, match="earlier --from"):
        TOTAL.fit(short)
    with pytest.raises(BadInput, match="no sampler"):
        TOTAL.sample(short)


def test_fit_on_retrosheet_remakes_the_shipped_files(database, shared):
    fill_baseball(database, shared, range(2010, 2026))
    for name, fitted in TOTAL.fit(TOTAL.history(database, date.max, None)).items():
        assert freeze(fitted) == (FROZEN / f"{name}.json").read_bytes(), name
