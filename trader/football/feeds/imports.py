"""`trader data import` for football's files."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from db.archive import Revision
from db.database import Database
from sports.football import internationals, players, seasons
from sports.football.competitions import POOLS
from sports.football.names import standard
from sports.football.records import INTERNATIONAL, Match
from trader.football import archive
from trader.football.feeds import editions
from trader.football.refit import refit
from trader.research.importing import distinct, rows_of, summary
from trader.settings import load_settings
from wire.clock import SystemClock, eastern_day
from wire.errors import BadInput


def read_seasons(database: Database, paths: Sequence[Path]) -> str:
    files = []
    for path in paths:
        if not (played := seasons.read_season(path)):
            raise BadInput(f"{path} has no finished match.")
        files.append(played)
    return _store(database, files)


def read_internationals(database: Database, paths: Sequence[Path]) -> str:
    scorers = [path for path in paths if "scorer" in path.name.lower()]
    results = [path for path in paths if path not in scorers]
    if not (scorers and results):
        raise BadInput(
            f"Give both {internationals.RESULTS} and {internationals.SCORERS}. "
            "The scores include extra time, and only the goals' minutes can take it out."
        )
    rows, goals = list(rows_of(results, internationals.Result)), list(rows_of(scorers, internationals.Goal))
    said = _store(database, [list(internationals.matches(rows, goals))])
    played = set(map(internationals.meeting, rows))
    if strays := [goal for goal in goals if internationals.meeting(goal) not in played]:
        said += (
            f" Left out {len(strays):,} goals of matches that are not in the results, first "
            f"{strays[0].home_team} v {strays[0].away_team} on {strays[0].date}."
        )
    return said


def read_world_cup_odds(database: Database, paths: Sequence[Path]) -> str:
    meetings = archive.Meetings(archive.published(INTERNATIONAL).read(database))
    priced, unmatched, unpriced = {}, [], 0
    for row in rows_of(paths, internationals.Priced):
        match = meetings.find(row.date, standard(INTERNATIONAL, row.home), standard(INTERNATIONAL, row.away))
        if match is None:
            unmatched.append(f"{row.home} v {row.away} on {row.date}")
        elif odds := row.odds(match.home):
            priced[match.id] = editions.merged(match, replace(match, odds=odds))
        else:
            unpriced += 1
    if unmatched and not priced:
        raise BadInput(
            f"{unmatched[0]} is not in the archive. Import or sync the international results first."
        )
    archive.published(INTERNATIONAL).put(database, ((key, match.day, match) for key, match in priced.items()))
    left_out = (
        {f"not in the international results, first {unmatched[0]}": len(unmatched)} if unmatched else {}
    )
    return summary(len(priced), "matches' odds", {**left_out, "with no odds": unpriced})


def read_players(database: Database, paths: Sequence[Path]) -> str:
    given = (row for path in paths for row in players.read_appearances(path))
    rows = distinct(given, lambda row: f"{row.day}/{row.player}")
    if not rows:
        raise BadInput(f"{paths[0]} has no appearances.")
    archive.APPEARANCES.put(database, ((key, row.day, row) for key, row in rows.items()))
    _refit(database, set(POOLS) - {INTERNATIONAL})
    return summary(len(rows), "appearances", {})


def _store(database: Database, files: Sequence[Sequence[Match]]) -> str:
    # Two nations have met twice in a day, but no two clubs.
    clubs = (match for file in files for match in file if match.pool != INTERNATIONAL)
    distinct(((match.id, match.goals) for match in clubs), lambda result: result[0])
    stored, pools = [], set[str]()
    with database.writing():
        for file in files:
            by_pool = defaultdict(list)
            for match in file:
                by_pool[match.pool].append(match)
            for pool, matches in by_pool.items():
                stored.append(archive.store(database, pool, matches))
                if respelt := stored[-1].respelt:
                    raise BadInput(f"{editions.ask_for_names(pool, respelt)}. Nothing was imported.")
            pools.update(by_pool)
    _refit(database, pools)
    count = len({key for each in stored for key in each.ids})
    revision = Revision(*map(sum, zip(*(each.revision for each in stored), strict=True)))
    return f"Imported {count:,} matches: {', '.join(sorted(pools))}{revision}."


def _refit(database: Database, pools: Iterable[str]) -> None:
    for pool in set(pools) & set(POOLS):
        refit(database, pool, eastern_day(SystemClock().now()), load_settings().models)
