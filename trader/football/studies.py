"""Football's families, for research."""

from abc import abstractmethod
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from functools import cache, partial
from itertools import groupby
from math import expm1
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from db.database import Database
from markets.contract import Contract, Link
from markets.kalshi.football import Meeting, link_contracts, series
from markets.skips import Skip
from sports.football.competitions import COMPETITIONS
from sports.football.records import BET365, INTERNATIONAL, PINNACLE, Market, Match, Odds, Pair
from strategy.football import dixoncoles, forecasts
from strategy.football.fold import History, nations, outlooks
from strategy.football.grid import SIZE, Grid, margin, outcome
from strategy.football.model import Method
from strategy.football.outlook import Outlook, Preview, preview
from strategy.football.strengths import Strengths
from strategy.forecast import Layer
from strategy.modelfile import thaw
from strategy.research.prediction import Key, Opinion, OverUnder, Prediction
from trader.football import archive, card
from trader.football.refit import read_history
from trader.football.standing import METHOD, NATIONS, Standing
from trader.research.study import CLOSE, Study, Trial
from wire.errors import BadInput

WORLD_CUP = "WC"
"""As a `--competition`: the internationals, of which only the World Cup's finals are predicted."""

_RECENT_MATCHES = 1000
_FEWEST_TO_FIT = 200


class Past(NamedTuple):
    pools: Sequence[History]
    tournament: str = ""


class FootballStudy(Study[Past]):
    """What every football family shares: the history, the fold over it and the frozen method."""

    model_file = METHOD
    family: str

    def history(self, database: Database, last: date, competition: str | None) -> Past:
        archived, code = archive.POOLS.get(database) or [], (competition or "").strip().upper()
        pools = [INTERNATIONAL if code == WORLD_CUP else code] if code else archived
        if not archived or pools[0] not in archived:
            raise BadInput(
                f"The archive has no {code or 'football'} matches"
                + (f", only {', '.join(archived)}" if archived else "")
                + ". Run `trader data sync` with TRADER_SPORTS=football, "
                "or `trader data import football FILE...`."
            )
        histories = [read_history(database, pool, last) for pool in pools]
        return Past(
            [each for each in histories if each.matches], "FIFA World Cup" if code == WORLD_CUP else ""
        )

    def walk(self, history: Past, trial: Trial) -> Sequence[Prediction]:
        predictions = (
            prediction for pool in history.pools for prediction in self._walk(history, pool, trial)
        )
        return sorted(predictions, key=lambda prediction: prediction.day)

    @abstractmethod
    def _walk(self, past: Past, history: History, trial: Trial) -> Iterator[Prediction]:
        """One pool's predictions."""

    def previews(self, past: Past, history: History, trial: Trial) -> Iterator[tuple[Match, Preview]]:
        method = thaw(METHOD, Method, trial.models).model
        chosen = (
            m
            for m in history.matches
            if trial.first <= m.day <= trial.last and past.tournament in ("", m.tournament)
        )
        days = {day: list(matches) for day, matches in groupby(chosen, lambda match: match.day)}
        known = outlooks(method, history, (day - timedelta(days=trial.lag) for day in days))
        for matches, outlook in zip(days.values(), known, strict=True):
            for match in matches:
                elevens = history.elevens(match) if trial.layer is Layer.CONFIRMED else None
                if found := preview(method, outlook, match.home, match.away, match.host, elevens):
                    yield match, found

    def rewrite(self, history: Past, target: Prediction, trial: Trial) -> Past:
        unknown = target.day - timedelta(days=trial.lag)
        pools = []
        for pool in history.pools:
            changed = [_otherwise(match) for match in pool.matches if match.id == target.game]
            named = [
                replace(row, minutes=1, goals=int(not row.goals), npxg=2.0, penalties=1)
                for row in pool.appearances
                if row.day == target.day and row.position and trial.layer is Layer.CONFIRMED
            ]
            matches = [match for match in pool.matches if match.day < unknown]
            rows = [row for row in pool.appearances if row.day < unknown]
            pools.append(History(pool.pool, matches + changed, rows + named))
        return history._replace(pools=pools)

    def fit(self, history: Past) -> dict[str, object]:
        from strategy.football.training import train

        leagues = [pool for pool in history.pools if pool.pool != INTERNATIONAL]
        internationals = [
            match for pool in history.pools if pool.pool == INTERNATIONAL for match in pool.matches
        ]
        if not internationals:
            raise BadInput(
                "Fitting needs the international results. Sync or import them, and leave out --competition."
            )
        if not leagues:
            day = internationals[-1].day
            strengths = nations(thaw(METHOD, Method).model.nations, internationals, day + timedelta(days=1))
            return {NATIONS: Standing(Outlook(strengths), day)}
        return {METHOD: train(leagues, internationals)}

    def card(self, models: Path) -> str:
        return card.describe(thaw(METHOD, Method, models))


class MatchStudy(FootballStudy):
    """A family with one prediction for a match."""

    def __init__(
        self,
        family: str,
        chances: Callable[[Preview], Sequence[float] | None],
        actual: Callable[[Match], int | None],
        *,
        outcomes: Sequence[str] = (),
        lines: Sequence[float] = (),
        market: Market | None = None,
    ) -> None:
        self.family, self.outcomes, self.lines, self.series = family, outcomes, lines, tuple(series(family))
        self.columns = ("date", "home", "away", *([f"p_{name}" for name in outcomes] or ["mean", "pmf"]))
        self._chances, self._actual, self._market = chances, actual, market

    def _walk(self, past: Past, history: History, trial: Trial) -> Iterator[Prediction]:
        results = [
            (match.day, actual) for match in history.matches if (actual := self._actual(match)) is not None
        ]
        textbook = cache(partial(_textbook, history.matches))
        for match, found in self.previews(past, history, trial):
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


class ScorerStudy(FootballStudy):
    """Whether each starter scores. The files have no goal times, so the first scorer cannot be graded."""

    family = "scorers"
    outcomes = ("scores", "blank")
    columns = ("date", "home", "away", "side", "p_scores")

    def walk(self, history: Past, trial: Trial) -> Sequence[Prediction]:
        if trial.layer is Layer.EARLY:
            raise BadInput("Scorers are graded on the starters, so only in the confirmed layer.")
        return super().walk(history, trial)

    def _walk(self, past: Past, history: History, trial: Trial) -> Iterator[Prediction]:
        starts = defaultdict(list)
        for row in history.appearances:
            if row.position:
                starts[row.player].append(row)
        for match, found in self.previews(past, history, trial):
            if found.layer is not Layer.CONFIRMED:
                continue
            for club, rates in zip((match.home, match.away), forecasts.scorer_rates(found), strict=True):
                for row in history.sides[match.day, club]:
                    if row.position and row.name in rates:
                        earlier = [
                            each.goals > 0
                            for each in starts[row.player]
                            if (match.day - each.day).days > trial.lag
                        ]
                        # As if he had first scored in one start of ten.
                        usual, chance = (sum(earlier) + 1) / (len(earlier) + 10), -expm1(-rates[row.name])
                        yield Prediction(
                            game=match.id,
                            side=f"{row.name} ({club})",
                            day=match.day,
                            away=match.away,
                            home=match.home,
                            pmf=(chance, 1 - chance),
                            actual=int(not row.goals),
                            baselines={"share of starts scored in": (usual, 1 - usual)},
                        )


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


def _otherwise(match: Match) -> Match:
    """With another result, other statistics and other odds."""
    other = Pair(match.goals.away + 3, match.goals.home)
    odds = tuple(replace(each, prices=each.prices[::-1]) for each in match.odds)
    return replace(
        match, goals=other, half=other, shots=other, on_target=other, corners=other, cards=other, odds=odds
    )


_THREE_WAY = ("home", "draw", "away")

MATCH = MatchStudy(
    "match",
    lambda found: found.grid.outcomes(),
    lambda match: outcome(*match.goals),
    outcomes=_THREE_WAY,
    market=Market.MATCH,
)
GOALS = MatchStudy(
    "goals",
    lambda found: found.grid.totals(),
    lambda match: sum(match.goals),
    lines=(1.5, 2.5, 3.5),
    market=Market.GOALS,
)
BTTS = MatchStudy(
    "btts",
    lambda found: (both := found.grid.both_score(), 1 - both),
    lambda match: int(not all(match.goals)),
    outcomes=("yes", "no"),
)
HANDICAP = MatchStudy(
    "handicap",
    lambda found: found.grid.margins(),
    lambda match: max(0, margin(*match.goals)),
    lines=[SIZE - 1 + line for line in (-1.5, -0.5, 0.5, 1.5)],
    market=Market.HANDICAP,
)
"""Its count is the home side's margin plus 15."""
FIRST_HALF = MatchStudy(
    "first-half",
    lambda found: found.first_half.outcomes(),
    lambda match: match.half and outcome(*match.half),
    outcomes=_THREE_WAY,
)
CORNERS = MatchStudy(
    "corners",
    forecasts.corner_counts,
    lambda match: match.corners and sum(match.corners),
    lines=forecasts.CORNER_LINES,
)
CARDS = MatchStudy(
    "cards", forecasts.card_counts, lambda match: match.cards and sum(match.cards), lines=forecasts.CARD_LINES
)
SCORERS = ScorerStudy()
