"""A sport that we do not ship, whose games come from the user's model."""

from collections import Counter
from datetime import UTC, date, datetime, time

from msgspec.structs import replace

from markets.kalshi.tickers import day_code
from trader.api import FinishedGame, Game
from trader.user_models.finding import Loaded
from trader.user_models.running import ModelFailed


def checked_games(model: Loaded) -> list[Game]:
    """In order, each with its `event`."""
    name, series = model.declared.name, model.declared.series
    games = [replace(game, event=game.event or _event(series, game)) for game in model.games]
    times = Counter(game.event for game in games)
    for game in games:
        if flaw := "is given twice" if times[game.event] > 1 else _flaw(game):
            raise ModelFailed(f"The model {name} failed. Its game {game.event!r} {flaw}.")
    return sorted(games, key=lambda game: (game.day, game.start or _midnight(game.day), game.event))


def ticker(game: Game, outcome: str) -> str:
    return f"{game.event}-{outcome}".upper()


def unplayed(game: Game) -> Game:
    """With no result, and no closing line."""
    return Game(**{name: getattr(game, name) for name in Game.__struct_fields__})


def _event(series: str, game: Game) -> str:
    return f"{series}-{day_code(game.day)}{game.away}{game.home}".upper()


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def _flaw(game: Game) -> str | None:
    if game.start and game.start.utcoffset() is None:
        return "has a start with no time zone"
    if game.start and abs((game.start.date() - game.day).days) > 1:
        return "has a start that is not on its day"
    if isinstance(game, FinishedGame) and game.close is not None and not 0 < game.close < 1:
        return "has a close that is not a chance from 0 to 1"
    if not all(club.isascii() and club.isalnum() for club in (game.away, game.home)):
        return "has a club that is not letters and digits, as in Kalshi's tickers"
    return "needs two different clubs" if game.away == game.home else None
