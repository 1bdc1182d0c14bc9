"""Where finished baseball games are kept."""

from collections.abc import Iterable

from db.archive import Collection
from db.database import Database
from sports.baseball.records import FinishedGame

GAMES = Collection("baseball/games", FinishedGame)
"""Keyed by `FinishedGame.id`, which both sources share, and dated by the day that the game ended."""


def store(database: Database, games: Iterable[FinishedGame]) -> None:
    GAMES.put(database, ((game.id, game.ended, game) for game in games))
