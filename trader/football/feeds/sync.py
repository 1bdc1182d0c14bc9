"""Downloading football's results, for `trader data sync` and for the daily refresh."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta

from db.database import Database
from sports.football import internationals, seasons
from sports.football.competitions import POOLS
from sports.football.records import INTERNATIONAL, Match
from strategy.football.model_state import NATIONS_SPAN
from trader.football import archive
from trader.football.feeds import editions
from trader.football.refit import DOWNLOADED, downloaded, refit
from trader.settings import Settings
from wire.clock import eastern_day
from wire.errors import BadInput, FeedError, Malformed, Refused, Unreachable
from wire.http import Network, Pace, Service
from wire.omissions import counted
from wire.table import Row, parse_table

SEASONS_BACK = 3
FIRST_SEASON = 1993
_RECHECK = timedelta(days=7)
"""How often the daily refresh looks for corrections to a season that is over."""

Report = Callable[[str], None]


def sync(
    settings: Settings, network: Network, database: Database, first_year: int | None, report: Report
) -> int:
    """The leagues that are traded or were imported, and the internationals. Counts the seasons left out."""
    pools = dict.fromkeys((*POOLS, *(archive.POOLS.get(database) or ())))
    downloads = Downloads(settings, network, database, report)
    downloads.update(pools, first_year)
    return downloads.seasons_left_out


class Downloads:
    def __init__(self, settings: Settings, network: Network, database: Database, report: Report) -> None:
        self._models = settings.models
        self._seasons = Service(network, "football-data.co.uk", settings.football_data_base_url, Pace(2, 8))
        self._results = Service(network, "the international results", settings.internationals_base_url)
        self._database, self._report = database, report
        self._today = eastern_day(network.clock.now())
        self._fetched = downloaded(database, self._today)
        self._settled: set[str] = set()
        self.seasons_left_out = 0

    def refresh(self) -> None:
        """A refresh that fails is tried again within the day, and then fetches only what it still lacks."""
        self._settled = {path for path, day in self._fetched.items() if self._today - day < _RECHECK}
        done = [pool for pool in POOLS if self._fetched.get(pool) == self._today]
        for pool in done:
            refit(self._database, pool, self._today, self._models)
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
            refit(self._database, pool, self._today, self._models)
        if failures:
            raise FeedError("; ".join(dict.fromkeys(str(error).rstrip(".") for error in failures)))

    def _league(self, pool: str, first_year: int | None) -> None:
        newest = self._today.year - (self._today.month < 7)
        first = min(newest, max(FIRST_SEASON, newest - SEASONS_BACK if first_year is None else first_year))
        failures = []
        for path, year in {seasons.address(pool, year): year for year in range(first, newest + 1)}.items():
            # By September a season is over.
            if path in self._settled and self._fetched[path] >= date(year + 1, 9, 1):
                continue
            try:
                self._season(pool, year, due=year == newest and self._today >= date(year, 9, 1))
            except (FeedError, BadInput) as error:
                self._report(f"football-data {path}: not read in full. {error}")
                # The strengths can do without a past season that the publisher has spoilt.
                if isinstance(error, BadInput) and year < newest:
                    self.seasons_left_out += 1
                elif isinstance(error, Unreachable):
                    raise
                else:
                    failures.append(error)
        if failures:
            raise failures[-1]

    def _season(self, pool: str, year: int, *, due: bool) -> None:
        path = seasons.address(pool, year)
        try:
            content = self._seasons.get(path)
        except Refused as error:
            # Its server answers 300 for a file that it lacks, where others have a like name.
            if due or error.status not in (300, 404):
                raise
            self._report(f"football-data {path}: not published")
            return
        left_out: list[str] = []
        matches = seasons.parse_season(content, pool, year, left_out.append)
        if left_out and not matches:
            raise BadInput(f"{path} has no match that can be used{counted(left_out)}")
        self._store(f"football-data {path}", pool, matches, path, left_out)
        if matches:
            self._note(path)

    def _internationals(self, first_year: int | None) -> None:
        first = date(first_year or self._today.year, 1, 1) - NATIONS_SPAN
        left_out: list[str] = []

        def rows(name: str, layout: type[Row]) -> Iterable[Row]:
            text = self._results.get(f"/{name}").decode("utf-8", "replace")
            return parse_table(text, name, layout, leave_out=left_out.append)

        results = [row for row in rows(internationals.RESULTS, internationals.Result) if row.date >= first]
        goals = [row for row in rows(internationals.SCORERS, internationals.Goal) if row.date >= first]
        if not (matches := list(internationals.matches(results, goals))):
            raise Malformed("The international results have no recent match")
        self._store("International results", INTERNATIONAL, matches, internationals.RESULTS, left_out, first)

    def _store(
        self,
        title: str,
        pool: str,
        matches: Sequence[Match],
        source: str,
        left_out: list[str],
        since: date = date.min,
    ) -> None:
        stored = archive.store(self._database, pool, matches, source, since)
        self._report(f"{title}: {len(stored.ids):,} matches{stored.revision}{counted(left_out)}")
        if stored.respelt:
            raise Malformed(editions.ask_for_names(pool, stored.respelt))

    def _note(self, name: str) -> None:
        self._fetched[name] = self._today
        DOWNLOADED.put(self._database, self._fetched)
