"""What every football study learns from, and its pass over that."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from db.database import Database
from sports.football.records import INTERNATIONAL, Match, Pair
from strategy.evaluation.prediction import Prediction
from strategy.football.features import Features, Preview, preview
from strategy.football.model import Method
from strategy.football.model_state import History, features_before, nations
from strategy.forecast import Layer
from strategy.modelfile import thaw
from trader.football import archive
from trader.football.pool_state import METHOD, NATIONS, PoolState
from trader.football.refit import read_history
from trader.football.research import card
from trader.plugins.card import Card
from trader.plugins.study import Study, Timetable, Trial
from wire.errors import BadInput

WORLD_CUP = "WC"
"""As a `--competition`: the internationals, of which only the World Cup's finals are predicted."""


class Past(NamedTuple):
    pools: Sequence[History]
    tournament: str
    last: date
    whole: Callable[[str], History]
    """Reads a pool beyond `last`. Only a finished fit is shown it, to be scored."""


class FootballStudy(Study[Past]):
    model_file = METHOD
    timetable = Timetable(
        horizon=timedelta(hours=48),
        beyond_horizon="it is over 2 days to the start",
        confirmed=timedelta(hours=1),
        game_length=timedelta(hours=4),
    )
    remedy = "Check the dates, and that their season is imported, with the columns that this family counts."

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
            [each for each in histories if each.matches],
            "FIFA World Cup" if code == WORLD_CUP else "",
            last,
            partial(read_history, database, last=date.max),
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
        known = features_before(method, history, (day - timedelta(days=trial.lag) for day in days))
        for matches, features in zip(days.values(), known, strict=True):
            for match in matches:
                elevens = history.elevens(match) if trial.layer is Layer.CONFIRMED else None
                if found := preview(method, features, match.home, match.away, match.host, elevens):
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
        from strategy.football.training import held_out, train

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
            return {NATIONS: PoolState(Features(strengths), day)}
        method = train(leagues, internationals)
        scores = (held_out(method, history.whole(league.pool), history.last) for league in leagues)
        return {METHOD: replace(method, held_out=tuple(filter(None, scores)))}

    def card(self, models: Path) -> Card:
        return card.describe(*thaw(METHOD, Method, models))


def _otherwise(match: Match) -> Match:
    """With another result, other statistics and other odds."""
    other = Pair(match.goals.away + 3, match.goals.home)
    odds = tuple(replace(each, prices=each.prices[::-1]) for each in match.odds)
    return replace(
        match, goals=other, half=other, shots=other, on_target=other, corners=other, cards=other, odds=odds
    )
