"""Whole seasons, from Retrosheet into the archive."""

from collections import Counter
from datetime import date
from functools import cached_property
from typing import NamedTuple

import structlog

from db.archive import Revision
from db.database import Database
from sports.baseball import register, retrosheet, retrosheet_zips
from sports.baseball.records import FinishedGame
from trader.baseball.archive import BIRTHS, GAMES, SEASONS, revise
from trader.settings import Settings
from wire.errors import Malformed
from wire.http import Network, Service
from wire.omissions import counted

log = structlog.get_logger()


def last_complete_season(today: date) -> int:
    """Retrosheet publishes a season some weeks after the World Series, at the earliest."""
    return today.year if today.month == 12 else today.year - 1


class Fetched(NamedTuple):
    games: list[FinishedGame]
    revision: Revision
    left_out: list[str]

    def __str__(self) -> str:
        postseason = any(game.matchup.postseason for game in self.games)
        lacking = "" if postseason else "; no postseason"
        return f"{len(self.games):,} games{lacking}{self.revision}{counted(self.left_out)}"


class RetrosheetDownload:
    def __init__(self, settings: Settings, network: Network, database: Database) -> None:
        self._database = database
        self._site = Service(
            network,
            "Retrosheet",
            settings.retrosheet_base_url,
            max_bytes=retrosheet_zips.MAX_DOWNLOAD,
            attempts=2,
        )
        self._register = Service(network, "the Chadwick register", settings.register_base_url)
        self._unread_people: list[str] = []

    def archived(self) -> dict[int, date]:
        """The last day that Retrosheet gave of each season."""
        return SEASONS.get(self._database) or {}

    def fetch(self, year: int) -> Fetched | None:
        """Archive a season as it now stands, in place of what any source gave before, if it is published."""
        regular = self._site.get_if_published(f"/events/{year}eve.zip")
        game_log = regular and self._site.get_if_published(f"/gamelogs/gl{year}.zip")
        if regular is None or game_log is None:
            return None
        players = {person.retrosheet: person.mlbam for person in self._people}
        left_out = list(self._unread_people)
        self._unread_people.clear()
        read = retrosheet.read_games(regular, game_log, players, left_out.append)
        if postseason := self._site.get_if_published(f"/events/{year}post.zip"):
            try:
                read += retrosheet.read_games(postseason, game_log, players, left_out.append)
            except Malformed as error:
                left_out.append(f"the postseason: {error}")
        games = [game for game in read if game.matchup.day.year == year]
        left_out += (f"game {game.id}, of another year" for game in read if game.matchup.day.year != year)
        if all(game.matchup.postseason for game in games):
            raise Malformed(f"Retrosheet's files for {year} hold games of another year")
        fetched = Fetched(games, self._archive(year, games), list(dict.fromkeys(left_out)))
        if left_out:
            log.info("season fetched in part", year=year, outcome=str(fetched))
        return fetched

    def planned(self, year: int) -> Counter[tuple[str, str]] | None:
        """The season's games as first scheduled, by visitor and host, if Retrosheet has them."""
        schedule = self._site.get_if_published(f"/schedule/{year}SKED.zip")
        if not schedule:
            return None
        return retrosheet.read_planned(schedule, lambda fault: log.warning("row left out", fault=fault))

    def _archive(self, year: int, games: list[FinishedGame]) -> Revision:
        """Games that Retrosheet has not reached, such as an unpublished postseason, stay as they are."""
        last = max(game.ended for game in games)
        parts = {game.matchup.postseason for game in games}
        with self._database.writing():
            reached = max(last, self.archived().get(year, last))
            held = GAMES.read(self._database, date(year, 1, 1), reached)
            revision = revise(self._database, (old for old in held if old.matchup.postseason in parts), games)
            BIRTHS.put(self._database, {person.mlbam: person.born for person in self._people if person.born})
            SEASONS.put(self._database, self.archived() | {year: last})
        return revision

    @cached_property
    def _people(self) -> list[register.Person]:
        return [
            person
            for part in register.PARTS
            for person in register.read_people(self._register.get(f"/{part}"), self._unread_people.append)
        ]
