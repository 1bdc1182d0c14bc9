"""`trader data sync` for baseball."""

from collections.abc import Callable
from datetime import date

from db.database import Database
from sports.baseball.statsapi import StatsApi
from trader.baseball.feeds.backlog import DAYS_BACK, Backlog
from trader.baseball.feeds.corrections import Corrections
from trader.baseball.feeds.retrosheet_download import RetrosheetDownload, last_complete_season
from trader.baseball.model_states import States
from trader.settings import Settings
from wire.clock import eastern_day
from wire.errors import BadInput, FeedError, Malformed
from wire.http import Network

_USUAL_FIRST_YEAR = 2010
_EARLIEST_YEAR = 1901

Report = Callable[[str], None]


def sync(
    settings: Settings, network: Network, database: Database, first_year: int | None, report: Report
) -> int:
    """Fill the archive, and count the seasons left out. MLB is asked for games after the shipped ratings."""
    today = eastern_day(network.clock.now())
    first_year = _USUAL_FIRST_YEAR if first_year is None else first_year
    if not _EARLIEST_YEAR <= first_year <= today.year:
        raise BadInput(f"--from must be a year from {_EARLIEST_YEAR} to {today.year}")
    seasons = RetrosheetDownload(settings, network, database)
    failures, read = {}, 0
    for year in range(first_year, last_complete_season(today) + 1):
        try:
            fetched = seasons.fetch(year)
            read += fetched is not None
            report(f"Retrosheet {year}: {fetched or 'not published'}")
        except FeedError as error:
            failures[year] = error
            report(f"Retrosheet {year}: left out. {error}")
    api = StatsApi(network, settings.mlb_base_url)
    cutoff = States(database, settings.models).cutoff
    backlog = Backlog(database, network.clock, api, seasons, cutoff)
    try:
        backlog.list_days(today - DAYS_BACK)
        recent = api.schedule(today - DAYS_BACK, today, announced=False)
        backlog.note(recent.fixtures, today - DAYS_BACK, today - DAYS_BACK)
        if any(revision := Corrections(database, api).recheck(backlog, cutoff, today)):
            report(f"MLB: checked again{revision}")
        _sync_games(backlog, date(first_year, 1, 1), report)
    except FeedError as error:
        raise FeedError(
            f"{error}. What Retrosheet gave is kept, as is each game fetched: run this again for the rest."
        ) from None
    for year, cause in failures.items():
        # A spoilt file among good ones is the publisher's to mend. Anything else may pass, or be a setting.
        if not (read and isinstance(cause, Malformed)):
            raise FeedError(f"Retrosheet seasons left out: {len(failures)}, such as {year}. {cause}")
    return len(failures)


def _sync_games(backlog: Backlog, since: date, report: Report) -> None:
    def lacking() -> int:
        return sum(game.ended >= since for game in backlog.missing.values())

    total, last_error = lacking(), None
    for tried, error in enumerate(backlog.fetch(since=since), 1):
        last_error = error or last_error
        if tried % 100 == 0 and tried < total:
            report(f"MLB: {total - lacking():,} of {total:,} games")
    backlog.save()
    report(f"MLB: {total - lacking():,} of {total:,} games" if total else "MLB: no new games")
    if lacking():
        raise last_error or FeedError("MLB's Stats API failed on some games a short while ago")
