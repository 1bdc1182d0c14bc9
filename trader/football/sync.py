"""Downloading football's results, for `trader data sync` and for the daily refresh."""

from collections.abc import Callable, Iterable
from datetime import date

from db.database import Database
from sports.football import internationals, seasons
from sports.football.competitions import POOLS
from sports.football.records import INTERNATIONAL
from strategy.football.fold import NATIONS_SPAN
from trader.football import archive
from trader.football.refit import DOWNLOADED, downloaded, refit
from trader.settings import Settings
from wire.clock import eastern_day
from wire.errors import BadInput, FeedError, Malformed, Refused
from wire.http import Network, Pace, Service
from wire.table import parse_table

SEASONS_BACK = 3
FIRST_SEASON = 1993

Report = Callable[[str], None]


def sync(
    settings: Settings, network: Network, database: Database, first_year: int | None, report: Report
) -> None:
    """The leagues that are traded, any other that has been imported, and the internationals."""
    pools = dict.fromkeys((*POOLS, *(archive.POOLS.get(database) or ())))
    Downloads(settings, network, database, report).update(pools, first_year)


class Downloads:
    def __init__(self, settings: Settings, network: Network, database: Database, report: Report) -> None:
        self._seasons = Service(network, "football-data.co.uk", settings.football_data_base_url, Pace(2, 8))
        self._results = Service(network, "the international results", settings.internationals_base_url)
        self._database, self._report = database, report
        self._today = eastern_day(network.clock.now())
        self._fetched = downloaded(database, self._today)

    def refresh(self) -> None:
        """A refresh that fails is tried again within the day, and then fetches only what it still lacks."""
        done = [pool for pool in POOLS if self._fetched.get(pool) == self._today]
        for pool in done:
            refit(self._database, pool, self._today)
        self.update(pool for pool in POOLS if pool not in done)

    def update(self, pools: Iterable[str], first_year: int | None = None) -> None:
        """Download and refit each. One that fails is refitted on what it has, and the rest go on."""
        if first_year is not None and first_year > self._today.year:
            raise BadInput(f"--from must not be later than {self._today.year}")
        failures = []
        for pool in pools:
            try:
                if pool == INTERNATIONAL:
                    self._internationals(first_year)
                else:
                    self._league(pool, first_year)
                self._note(pool)
            except FeedError as error:
                failures.append(error)
            except BadInput as error:
                failures.append(Malformed(f"A download cannot be read: {error}"))
            refit(self._database, pool, self._today)
        if failures:
            raise FeedError("; ".join(dict.fromkeys(str(error).rstrip(".") for error in failures)))

    def _league(self, pool: str, first_year: int | None) -> None:
        newest = self._today.year - (self._today.month < 7)
        first = min(newest, max(FIRST_SEASON, newest - SEASONS_BACK if first_year is None else first_year))
        for path, year in {seasons.address(pool, year): year for year in range(first, newest + 1)}.items():
            # By September a season is over, and its file is final.
            if self._fetched.get(path, date.min) >= date(year + 1, 9, 1):
                continue
            try:
                content = self._seasons.get(path)
            except Refused as error:
                # Its server answers 300 for a file that it lacks, where others have a like name.
                if error.status not in (300, 404) or (year == newest and self._today >= date(year, 9, 1)):
                    raise
                self._report(f"football-data {path}: not published")
                continue
            matches = seasons.parse_season(content, path)
            if any(match.pool != pool for match in matches):
                raise Malformed(f"football-data.co.uk sent another league's matches for {path}")
            self._report(f"football-data {path}: {archive.store(self._database, matches)}")
            if matches:
                self._note(path)

    def _internationals(self, first_year: int | None) -> None:
        first = date(first_year or self._today.year, 1, 1) - NATIONS_SPAN
        results, scorers = (
            self._results.get(f"/{name}") for name in (internationals.RESULTS, internationals.SCORERS)
        )
        matches = internationals.matches(
            (
                row
                for row in parse_table(
                    results.decode("utf-8", "replace"), internationals.RESULTS, internationals.Result
                )
                if row.date >= first
            ),
            (
                row
                for row in parse_table(
                    scorers.decode("utf-8", "replace"), internationals.SCORERS, internationals.Goal
                )
                if row.date >= first
            ),
        )
        stored = archive.store(self._database, matches)
        if not stored.matches:
            raise Malformed("The international results have no recent match")
        self._report(f"International results: {stored}")

    def _note(self, name: str) -> None:
        self._fetched[name] = self._today
        DOWNLOADED.put(self._database, self._fetched)
