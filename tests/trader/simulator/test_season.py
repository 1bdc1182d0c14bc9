from datetime import UTC, date, datetime, timedelta
from random import Random
from statistics import fmean

import pytest

from markets.contract import Side
from strategy.baseball.ratings import Ratings, update
from strategy.baseball.winner import WinnerModel, p_home
from strategy.modelfile import thaw
from trader.simulator.exchange import Exchange
from trader.simulator.game_generator import Player, Roster, home_chance, play
from trader.simulator.mlb import League
from trader.simulator.season import Season
from wire.clock import ManualClock


def seasons(hours, days=12, clubs=30):
    """The league, exchange and season, every so many hours."""
    clock = ManualClock(datetime(2030, 3, 31, 13, tzinfo=UTC))
    league, exchange = League(), Exchange(clock)
    season = Season(league, exchange, 7, date(2030, 4, 1), days, clubs)
    for _ in range((days + 3) * 24 // hours):
        season.advance()
        yield league, exchange, season
        clock.sleep(timedelta(hours=hours).total_seconds())


def test_worked_out_chance_is_how_often_the_side_wins():
    def roster(talent):
        player = Player(1, "", talent, 0, False, 5)
        return Roster([player] * 9, player, [player])

    away, home, random = roster(0), roster(0.08), Random(0)
    games = [play(away, home, random) for _ in range(1500)]
    assert home_chance(away, home) > 0.65
    assert fmean(h.runs > a.runs for a, h in games) == pytest.approx(home_chance(away, home), abs=0.03)
    assert 8 < fmean(a.runs + h.runs for a, h in games) < 10


def test_games_do_not_depend_on_when_the_season_is_advanced_and_every_contract_settles():
    (often, exchange, _), (seldom, _, _) = (list(seasons(hours, days=4))[-1] for hours in (5, 24))
    assert [game.result for game in often.games.values()] == [game.result for game in seldom.games.values()]
    for game in often.games.values():
        paid = exchange.markets[f"KXMLBGAME-{game.kalshi_code}-{game.matchup.home.club}"].contract.settlement
        assert paid == (game.result.home.runs > game.result.away.runs) if game.result else 0 < paid < 1


def test_market_is_nearer_the_truth_than_the_model_and_sharpens_toward_the_start():
    model, ratings, folded = thaw("winner", WinnerModel).model, thaw("ratings", Ratings).model, set()
    errors = {"model": [], "early": [], "late": []}
    for league, exchange, season in seasons(hours=6):
        truth = season.truth()
        for game in league.games.values():
            if game.result and game.pk not in folded:
                folded.add(game.pk)
                update(ratings, game.result)
            if game.code == "S":
                ticker = f"KXMLBGAME-{game.kalshi_code}-{game.matchup.home.club}"
                book = exchange.markets[ticker].book
                mid = float(book.bid(Side.YES) + book.ask(Side.YES)) / 2
                late = game.start - exchange.clock.now() < timedelta(hours=12)
                errors["late" if late else "early"].append((mid - truth[ticker]) ** 2)
                errors["model"].append((p_home(model, ratings, game.matchup) - truth[ticker]) ** 2)
    assert fmean(errors["late"]) < fmean(errors["early"]) < fmean(errors["model"])
