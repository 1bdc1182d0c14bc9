"""The costliest forecasts, from the shipped files."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from itertools import permutations
from statistics import median
from timeit import repeat, timeit

from benchmarks.measure import ROUNDS, Bench, Row
from sports.baseball.records import Matchup, Team
from strategy.baseball.ratings import Ratings
from strategy.baseball.season.model import SeasonModel, from_ratings
from strategy.baseball.season.simulation import NAMES, RUNS, simulate
from strategy.baseball.season.standings import Standings
from strategy.baseball.strikeouts.effects import Effects
from strategy.baseball.strikeouts.model import StrikeoutModel
from strategy.baseball.strikeouts.start import foresee
from strategy.modelfile import thaw
from trader.baseball.strikeout_ladder import price


def rows(bench: Bench) -> Iterator[Row]:
    ratings = thaw("ratings", Ratings).model
    yield from _seasons(ratings)
    yield _ladders(ratings)
    yield Row("`trader model card`", bench.trader("model card"))


def _seasons(ratings: Ratings) -> Iterator[Row]:
    schedule = Counter(dict.fromkeys(permutations(NAMES, 2), 3))
    model, standings = thaw("futures", SeasonModel).model, thaw("standings", Standings).model
    season = from_ratings(model, ratings, standings, ratings.through.year + 1, schedule)
    seconds = median(repeat(lambda: simulate(season), number=1, repeat=ROUNDS))
    yield Row(
        f"{RUNS:,} seasons of {schedule.total():,} games, with postseasons",
        f"{seconds:.2f} s",
        "1 s",
        seconds < 1,
    )


def _ladders(ratings: Ratings) -> Row:
    model, effects = thaw("strikeouts", StrikeoutModel).model, thaw("strikeout_effects", Effects).model
    day = effects.through + timedelta(days=150)

    def price_all() -> None:
        for pitcher in effects.pitchers:
            matchup = Matchup(
                day=day, away=Team(club="BOS"), home=Team(club="NYY", starter=pitcher), park=3313
            )
            price(model, foresee(effects, ratings, matchup, matchup.home), str(pitcher))

    each = timeit(price_all, number=1) / len(effects.pitchers)
    return Row(f"A strikeout ladder, mean of {len(effects.pitchers):,} pitchers", f"{1000 * each:.2f} ms")
