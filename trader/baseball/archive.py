"""Where finished baseball games are kept."""

from collections.abc import Iterable

from db.archive import Collection
from db.database import Database
from db.state import Document
from sports.baseball.records import FinishedGame

GAMES = Collection("baseball/games", FinishedGame)
"""Keyed by `FinishedGame.id`, which both sources share, and dated by the day that the game ended."""

BIRTHS = Document("baseball/births", dict[int, int])
"""Years of birth by MLBAM id, for fitting. It is stored with each season from Retrosheet."""


def store(database: Database, games: Iterable[FinishedGame]) -> None:
    GAMES.put(database, ((game.id, game.ended, game) for game in games))
