"""A model of a sport that we do not ship, in the tick."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial

import msgspec

from markets.skips import Reason, Skip
from trader.api import FinishedGame, Game
from trader.plugins.user_models import Chance
from trader.user_models.finding import Loaded, load
from trader.user_models.messages import Declared, Stamp
from trader.user_models.own_sport.games import checked_games, ticker
from trader.user_models.pricing import Pricer, ReadyModel
from trader.user_models.running import ModelFailed

AHEAD = timedelta(days=45)
"""Kalshi lists the NFL's first games five weeks ahead."""
AWAITED = timedelta(days=30)
"""For this long, a club is not traded if one of its games has begun and has no result."""


class _Answer(msgspec.Struct):
    fingerprint: str
    chances: dict[str, tuple[float | None, datetime]]
    """By ticker, with the start. None where a club's last result is missing."""


class OwnSportPricer(Pricer):
    def ready(self, declared: Declared) -> ReadyModel:
        question, run = f"own-sport/{declared.name}", partial(self._run, declared)
        answer = self._context.answer(declared.plugin, question, _Answer, run)
        said = {key: _chance(*each) for key, each in answer.chances.items()}
        return ReadyModel(declared.name, answer.fingerprint, [declared.series], lambda offers: said)

    def _run(self, declared: Declared) -> tuple[_Answer, dict[str, Stamp]]:
        model = load(declared, self._context.seconds())
        return _Answer(model.fingerprint, dict(self._chances(model))), model.read.stamps

    def _chances(self, model: Loaded) -> Iterator[tuple[str, tuple[float | None, datetime]]]:
        now, games = self._context.network.clock.now(), checked_games(model)
        finished = [game for game in games if isinstance(game, FinishedGame)]
        if early := next((game for game in finished if _is_ahead(game, now)), None):
            raise ModelFailed(
                f"The model {model.declared.name} has a result for {early.event}, still to come."
            )
        waiting = [(game, game.start) for game in games if game.start and not isinstance(game, FinishedGame)]
        behind = {
            club for game, at in waiting if now - AWAITED < at <= now for club in (game.away, game.home)
        }
        asked = [(game, start) for game, start in waiting if now < start <= now + AHEAD]
        forecasts = model.forecasts([*finished, *(game for game, _ in asked)], self._context.seconds())
        for (game, start), chances in zip(asked, forecasts, strict=True):
            for outcome, chance in (chances or {}).items():
                yield ticker(game, outcome), (None if behind & {game.away, game.home} else chance, start)


def _is_ahead(game: Game, now: datetime) -> bool:
    return game.start > now if game.start else game.day > (now + timedelta(hours=14)).date()


def _chance(yes: float | None, start: datetime) -> Chance | Skip:
    return Skip(Reason.STALE_RATINGS) if yes is None else Chance(yes, start)
