"""Refitting a pool's strengths on the archive. It needs NumPy, so a tick imports it only to refresh."""

from datetime import date, timedelta
from pathlib import Path

from db.database import Database
from db.state import Document
from sports.football.names import is_listed
from sports.football.records import INTERNATIONAL
from strategy.football.model_state import NATIONS_SPAN, History, features_before
from trader.football import archive
from trader.football.pool_state import PoolState, load_method, stored

DOWNLOADED = Document("football/downloaded", dict[str, date])
"""When each pool, and each file by its address, was last fetched whole."""

_OVERDUE = timedelta(days=10)
"""football-data adds results twice a week. A file that lacks one this old is not being kept up."""


def downloaded(database: Database, today: date) -> dict[str, date]:
    """Without the days that a clock wrote while it was ahead."""
    return {name: day for name, day in (DOWNLOADED.get(database) or {}).items() if day <= today}


def read_history(database: Database, pool: str, last: date, first: date = date.min) -> History:
    """What is published, and the schedule's results between teams that we know where it is not yet."""
    matches = archive.published(pool).read(database, first, last)
    teams = {team for match in matches for team in (match.home, match.away)}
    stand_ins = [
        match
        for match in archive.unpublished(database, pool, matches, last)
        if all(team in teams or is_listed(pool, team) for team in (match.home, match.away))
    ]
    players = [] if pool == INTERNATIONAL else list(archive.appearances(database, pool, teams, last))
    return History(pool, sorted([*matches, *stand_ins], key=lambda match: match.day), players)


def refit(database: Database, pool: str, today: date, models: Path) -> None:
    """Until the publisher's record is in the archive, nothing is stored."""
    first = today - NATIONS_SPAN
    matches = archive.published(pool).read(database, first, today)
    if not matches:
        return
    complete = matches[-1].day
    # The international results come out weeks apart, and a few matches hardly move a nation.
    lagging = pool != INTERNATIONAL and any(
        match.day > complete for match in archive.unpublished(database, pool, matches, today - _OVERDUE)
    )
    if not lagging:
        complete = max(complete, downloaded(database, today).get(pool, complete))
    method, model = load_method(models)
    history = read_history(database, pool, today, first)
    (features,) = features_before(method, history, [today + timedelta(days=1)])
    stored(pool).put(database, PoolState(features, complete, model))
