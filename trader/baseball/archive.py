"""Where finished baseball games are kept."""

from collections.abc import Iterable
from datetime import date

from db.archive import Collection, Revision
from db.database import Database
from db.state import Document
from sports.baseball.records import FinishedGame

GAMES = Collection("baseball/games", FinishedGame)
"""Keyed by `FinishedGame.id`, which both sources share, and dated by the day that the game ended."""

BIRTHS = Document("baseball/births", dict[int, int])
"""Years of birth by MLBAM id, for fitting. It is stored with each season from Retrosheet."""

SEASONS = Document("baseball/seasons", dict[int, date])
"""The last day that Retrosheet has given of each."""

REVISIONS = Document("baseball/revisions", int)
"""How often stored games have been changed. States that were applied before the last time are stale."""


def revise(database: Database, old: Iterable[FinishedGame], new: Iterable[FinishedGame]) -> Revision:
    with database.writing():
        records = ((game.id, game.ended, game) for game in new)
        revision = GAMES.revise(database, {game.id: game for game in old}, records)
        if any(revision):
            REVISIONS.put(database, (REVISIONS.get(database) or 0) + 1)
    return revision


def store(database: Database, games: Iterable[FinishedGame]) -> None:
    GAMES.put(database, ((game.id, game.ended, game) for game in games))
