"""The study of a family with one prediction for a match, beside baselines and bookmakers."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from functools import cache, partial

from db.database import Database
from markets.contract import Contract, Link
from markets.kalshi.football import Meeting, link_contracts, series
from markets.skips import Skip
from sports.football.competitions import COMPETITIONS
from sports.football.records import BET365, INTERNATIONAL, PINNACLE, Market, Match, Odds
from strategy.evaluation.prediction import Key, Opinion, OverUnder, Prediction
from strategy.football import dixoncoles, forecasts
from strategy.football.features import Preview
from strategy.football.grid import Grid, margin
from strategy.football.model_state import History
from strategy.football.strengths import Strengths
from trader.football import archive
from trader.football.research.history import FootballStudy, Past
from trader.football.target import Target
from trader.plugins.study import CLOSE, Trial

_RECENT_MATCHES = 1000
_FEWEST_TO_FIT = 200


class MatchStudy(FootballStudy):
    def __init__(self, family: str, target: Target) -> None:
        self.family, self.series = family, tuple(series(family))
        self._chances, self._actual, self.outcomes, self.lines, self._market = target
        if family == "handicap":
            self.opposed = True
            self.counted = f"the goal margin plus {margin(0, 0)}"
        chances = [f"p_{name}" for name in self.outcomes] or ["mean", "pmf"]
        self.columns = ("date", "home", "away", *chances)

    def _walk(self, past: Past, history: History, trial: Trial) -> Iterator[Prediction]:
        return self._predictions(history, trial, self.previews(past, history, trial))

    def _predictions(
        self, history: History, trial: Trial, previews: Iterable[tuple[Match, Preview]]
    ) -> Iterator[Prediction]:
        results = [
            (match.day, actual) for match in history.matches if (actual := self._actual(match)) is not None
        ]
        textbook = cache(partial(_textbook, history.matches))
        for match, found in previews:
            pmf, actual = self._chances(found), self._actual(match)
            if pmf is None or actual is None:
                continue
            known = match.day - timedelta(days=trial.lag)
            before = bisect_left(results, (known,))
            baselines = {
                "recent frequency": _frequency(results[max(0, before - _RECENT_MATCHES) : before], len(pmf))
            }
            if self.family == "match" and history.pool != INTERNATIONAL:
                plain = textbook(known - timedelta(days=known.weekday()))
                if plain and (rates := plain.rates(match.home, match.away)):
                    baselines["plain Dixon-Coles"] = Grid(rates).outcomes()
            forecast = (
                forecasts.FORECASTERS[self.family](found, match.home, match.away) if trial.trading else None
            )
            yield Prediction(
                game=match.id,
                day=match.day,
                away=match.away,
                home=match.home,
                pmf=pmf,
                actual=actual,
                baselines=baselines,
                forecasts={self.family: forecast} if forecast else {},
                facts={"away_goals": match.goals[1], "home_goals": match.goals[0]},
                terms={"away_goals": found.rates.away, "home_goals": found.rates.home},
            )

    def rivals(
        self, database: Database, predictions: Sequence[Prediction]
    ) -> Mapping[str, Mapping[Key, Opinion]]:
        """Each bookmaker by name. `CLOSE` is always Pinnacle for a league, and Bet365 for nations."""
        closes: dict[str, dict[Key, Opinion]] = defaultdict(dict)
        games = {prediction.game for prediction in predictions}
        for pool in sorted({game.partition("/")[0] for game in games}):
            for match in archive.published(pool).read(database, predictions[0].day, predictions[-1].day):
                for odds in match.odds if match.id in games else ():
                    if odds.closing and odds.market is self._market and (opinion := _opinion(odds)):
                        closes[odds.bookmaker][match.id, ""] = opinion
                        if odds.bookmaker == (BET365 if pool == INTERNATIONAL else PINNACLE):
                            closes[CLOSE][match.id, ""] = opinion
        return closes

    def link(self, contracts: Sequence[Contract], history: Past) -> Mapping[str, Link | Skip]:
        meetings = (
            Meeting(match.id, competition, match.day, match.home, match.away)
            for pool in history.pools
            for competition in COMPETITIONS.values()
            for match in pool.matches
            if competition.pool == pool.pool and match.tournament in ("", competition.name)
        )
        return link_contracts(self.family, contracts, meetings)


def _textbook(matches: Sequence[Match], monday: date) -> Strengths | None:
    past, weights = dixoncoles.textbook_window(matches, monday)
    try:
        return dixoncoles.fit(past, weights) if len(past) >= _FEWEST_TO_FIT else None
    except dixoncoles.NoFit:
        return None


def _frequency(results: Sequence[tuple[date, int]], size: int) -> Sequence[float]:
    counts = Counter(actual for _, actual in results)
    return [(counts[index] + 1 / size) / (len(results) + 1) for index in range(size)]


def _opinion(odds: Odds) -> Opinion | None:
    """A quarter line is two bets, and has no one outcome to score."""
    if odds.market is Market.MATCH:
        return odds.chances
    line = odds.line if odds.market is Market.GOALS else margin(0, 0) - odds.line
    return None if line % 0.5 else OverUnder(line, odds.chances[0])
