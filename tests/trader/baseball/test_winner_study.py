"""On synthetic seasons, but for the last test."""

from datetime import date

import pytest
from msgspec.structs import replace

from sports.baseball.records import Batting
from strategy.baseball.method import Method
from strategy.baseball.ratings import Ratings, update
from strategy.baseball.winner import WinnerModel, p_home
from strategy.forecast import Layer
from strategy.modelfile import FROZEN, freeze, thaw
from tests.archives import fill_baseball
from tests.ballgames import finished, matchup, seasons
from trader.baseball.archive import store
from trader.baseball.research.history import History
from trader.plugins.study import Trial, find_study
from trader.research.cards import card_markdown
from trader.research.lookahead import probe
from trader.research.sheet import from_csv
from wire.errors import BadInput

pytestmark = pytest.mark.slow

STUDY = find_study("winner")
YEAR = 2004
SPRING = Trial(date(YEAR, 1, 1), date(YEAR, 2, 28))


@pytest.fixture(scope="module")
def history():
    return History(seasons([YEAR - 3], 30) + seasons([YEAR - 2, YEAR - 1], 260) + seasons([YEAR], 50), {})


def brier(predictions, opinion):
    return sum((1 - opinion(each)[each.actual]) ** 2 for each in predictions) / len(predictions)


def test_walk_forward_learns_who_is_strong(history):
    predictions = STUDY.walk(history, SPRING)
    assert len(predictions) == 200
    plain = brier(predictions, lambda each: each.baselines["home team"])
    assert brier(predictions, lambda each: each.pmf) < plain - 0.01
    assert brier(predictions, lambda each: each.baselines["Elo"]) < plain - 0.01


@pytest.mark.parametrize("trial", [SPRING, Trial(SPRING.first, SPRING.last, Layer.EARLY, lag=1)])
def test_rewriting_the_future_changes_no_forecast(history, trial):
    assert [found.leaked for found in probe(STUDY, history, trial, games=1)] == [False] * 3


def test_walk_forward_after_a_fit_is_what_a_tick_would_forecast(history, tmp_path):
    past = History([game for game in history.games if game.ended.year < YEAR], {})
    for name, fitted in STUDY.fit(past).items():
        (tmp_path / f"{name}.json").write_bytes(freeze(fitted))
    model, state = thaw("winner", WinnerModel, tmp_path).model, thaw("ratings", Ratings, tmp_path).model
    coming = history.games[len(past.games) :]
    for game in coming[:-4]:
        update(state, game)
    live = p_home(model, state, coming[-1].matchup)

    from_files = Trial(SPRING.first, SPRING.last, models=tmp_path)
    for games, trial in ((history.games, SPRING), (history.games, from_files), (coming, from_files)):
        assert STUDY.walk(History(games, {}), trial)[-1].pmf[0] == pytest.approx(live)


def test_card_gives_the_scores_that_the_walk_forward_does(history, tmp_path):
    (tmp_path / "winner.json").write_bytes(freeze(STUDY.fit(history)["winner"]))
    walked = brier(STUDY.walk(history, SPRING), lambda each: each.pmf)
    assert f"| {YEAR} | 200 | {walked:.5f} | chosen on it |" in card_markdown("winner", tmp_path)


def test_card_shows_the_residual_scan_of_its_own_model_and_of_no_other(tmp_path):
    model = thaw("winner", WinnerModel).model
    (tmp_path / "winner.json").write_bytes(freeze(model))
    checksum = thaw("winner", WinnerModel, tmp_path).checksum
    (tmp_path / "winner_scan.md").write_text(f"Nothing was amiss in `{checksum}`.")
    assert "Nothing was amiss" in card_markdown("winner", tmp_path)
    (tmp_path / "winner.json").write_bytes(freeze(replace(model, home=0.2)))
    assert "Nothing was amiss" not in card_markdown("winner", tmp_path)
    assert "have not been scanned" in card_markdown("winner", tmp_path)


def test_candidate_file_brings_its_own_constants(history, tmp_path):
    candidate = replace(thaw("winner", WinnerModel).model, method=Method(club_gain=0.05))
    (tmp_path / "winner.json").write_bytes(freeze(candidate))
    (tmp_path / "ratings.json").write_bytes((FROZEN / "ratings.json").read_bytes())
    theirs = STUDY.walk(history, Trial(SPRING.first, SPRING.last, models=tmp_path))
    assert theirs[-1].pmf != STUDY.walk(history, SPRING)[-1].pmf


def test_candidate_may_name_its_games_by_date_and_clubs(history, tmp_path):
    predictions = STUDY.walk(history, SPRING)
    game, path = predictions[0], tmp_path / "mine.csv"
    for header, row in (
        ("game_id", game.game),
        ("date,away,home,game_number", f"{game.day},{game.away},{game.home.lower()},{game.game[-1]}"),
    ):
        path.write_text(f"{header},p_home\n{row},75%\n")
        assert {key: list(pmf) for key, pmf in from_csv(STUDY, path, predictions).items()} == {
            game.key: [0.75, 0.25]
        }
    path.write_text(f"model,{header},p_home\na,{row},0.6\nb,{row},0.7\n")
    with pytest.raises(BadInput, match="a file of one model"):
        from_csv(STUDY, path, predictions)


def test_archive_of_one_season_can_be_walked_but_not_fitted():
    short = History(seasons([YEAR], 20), {})
    predictions = STUDY.walk(short, Trial(SPRING.first, SPRING.last, Layer.EARLY, trading=True))
    forecast = predictions[0].forecasts["winner"]
    assert len(predictions) == 80
    assert (forecast.layer, forecast.chances[predictions[0].home]) == (
        Layer.EARLY,
        pytest.approx(0.535, abs=1e-3),
    )
    with pytest.raises(BadInput, match="earlier --from"):
        STUDY.fit(short)


def test_games_with_only_scores_put_all_the_weight_on_the_clubs(history):
    bare = [
        replace(game, away=Batting(game.away.runs, ()), home=Batting(game.home.runs, ()))
        for game in history.games
    ]
    weights = STUDY.fit(History(bare, {}))["winner"].weights
    assert weights.club > 0
    assert weights.lineup == weights.bullpen == 0


def test_history_has_a_game_suspended_past_its_last_day_and_a_tie_is_not_predicted(database):
    with pytest.raises(BadInput, match="trader data sync"):
        STUDY.history(database, SPRING.last, None)
    suspended = finished(matchup(day=SPRING.last), 1, 2, ended=date(YEAR, 6, 1))
    tie, later = finished(matchup(day=SPRING.first), 2, 2), finished(matchup(day=date(YEAR, 3, 1)), 1, 2)
    store(database, [suspended, tie, later])
    history = STUDY.history(database, SPRING.last, None)
    assert [(game.id, game.home.appearances) for game in history.games] == [
        (game.id, game.home.appearances) for game in (tie, suspended)
    ]
    assert [each.game for each in STUDY.walk(history, SPRING)] == [suspended.id]


def test_fit_on_retrosheet_remakes_the_shipped_files(database, shared):
    fill_baseball(database, shared, range(2010, 2026))
    for name, fitted in STUDY.fit(STUDY.history(database, date.max, None)).items():
        assert freeze(fitted) == (FROZEN / f"{name}.json").read_bytes(), name
