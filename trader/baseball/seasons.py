"""Whole seasons, from Retrosheet into the archive."""

from collections import Counter
from datetime import date
from functools import cached_property

from db.database import Database
from db.state import Document
from sports.baseball import register, retrosheet
from sports.baseball.records import FinishedGame
from trader.baseball.archive import BIRTHS, GAMES, store
from trader.settings import Settings
from wire.errors import Malformed, Refused
from wire.http import Network, Service

_ARCHIVED = Document("baseball/seasons", dict[int, date])


def last_complete_season(today: date) -> int:
    """Retrosheet publishes a season some weeks after the World Series, at the earliest."""
    return today.year if today.month == 12 else today.year - 1


class Seasons:
    def __init__(self, settings: Settings, network: Network, database: Database) -> None:
        self._database = database
        self._site = Service(
            network, "Retrosheet", settings.retrosheet_base_url, max_bytes=retrosheet.MAX_DOWNLOAD, attempts=2
        )
        self._register = Service(network, "the Chadwick register", settings.register_base_url)

    def archived(self) -> dict[int, date]:
        """The last day that Retrosheet gave of each season."""
        return _ARCHIVED.get(self._database) or {}

    def fetch(self, year: int) -> list[FinishedGame]:
        """Archive a season and give its games, or none if it is not published. Its postseason may not be."""
        regular = self._published(f"/events/{year}eve.zip")
        log = regular and self._published(f"/gamelogs/gl{year}.zip")
        if regular is None or log is None:
            return []
        players = {person.retrosheet: person.mlbam for person in self._people}
        games = retrosheet.read_games(regular, log, players)
        if postseason := self._published(f"/events/{year}post.zip"):
            games += retrosheet.read_games(postseason, log, players)
        if any(game.matchup.day.year != year for game in games):
            raise Malformed(f"Retrosheet's files for {year} hold games of another year")
        with self._database.writing():
            # What the Stats API gave may be in the ratings already, so it stays.
            held = set(map(_meeting, GAMES.read(self._database, date(year, 1, 1), date(year, 12, 31))))
            store(self._database, (game for game in games if _meeting(game) not in held))
            BIRTHS.put(self._database, {person.mlbam: person.born for person in self._people if person.born})
            _ARCHIVED.put(self._database, self.archived() | {year: max(game.ended for game in games)})
        return games

    def planned(self, year: int) -> Counter[tuple[str, str]] | None:
        """The season's games as first scheduled, by visitor and host, if Retrosheet has them."""
        schedule = self._published(f"/schedule/{year}SKED.zip")
        return retrosheet.read_planned(schedule) if schedule else None

    @cached_property
    def _people(self) -> list[register.Person]:
        return [
            person
            for part in register.PARTS
            for person in register.read_people(self._register.get(f"/{part}"))
        ]

    def _published(self, path: str) -> bytes | None:
        try:
            return self._site.get(path)
        except Refused as error:
            if error.status != 404:
                raise
            return None


def _meeting(game: FinishedGame) -> tuple[date, int, frozenset[str]]:
    """Surer than the id: the sources can differ on who was at home, and on a doubleheader cut short."""
    matchup = game.matchup
    return matchup.day, matchup.number or 1, frozenset((matchup.away.club, matchup.home.club))
