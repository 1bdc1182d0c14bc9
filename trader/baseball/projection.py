"""What `trader season` simulates: this season from where it stands, or a past one from its opening day."""

from datetime import date, timedelta
from pathlib import Path
from statistics import median
from typing import Annotated

from msgspec import Struct
from pydantic import Field

from db.database import Database
from sports.baseball.clubs import CLUBS
from sports.baseball.statsapi import StatsApi
from strategy.baseball.ratings import Ratings
from strategy.baseball.season.fit import Hindsight
from strategy.baseball.season.model import FIRST_YEAR, Season, SeasonModel, from_ratings
from strategy.baseball.season.standings import Standings
from strategy.modelfile import thaw
from trader.baseball.archive import BIRTHS
from trader.baseball.feeds.retrosheet_download import RetrosheetDownload
from trader.baseball.futures import coming_season, pairings, regular_season
from trader.baseball.research.naming import club_code
from trader.baseball.research.packed_games import read_packed
from trader.baseball.sport import Baseball
from trader.settings import Settings
from wire.clock import eastern_day
from wire.errors import BadInput, Problem
from wire.http import Network
from wire.table import read_table


class War(Struct):
    team: str
    war: Annotated[float, Field(ge=-30, le=100)]

    def __post_init__(self) -> None:
        club_code(self.team)


def read_war(path: Path) -> dict[str, War]:
    """By our name for each club."""
    rows: dict[str, War] = {}
    for row in read_table(path, War):
        if rows.setdefault(club_code(row.team), row) is not row:
            raise BadInput(f"{path} has {row.team} twice.")
    if missing := sorted({club.abbreviation for club in CLUBS} - rows.keys()):
        raise BadInput(f"{path} lacks {', '.join(missing)}. It needs all 30 clubs.")
    if median(row.war for row in rows.values()) < 5:
        raise BadInput(f"{path}: the median WAR is under 5. Give each club's total for a whole season.")
    return rows


def load_season(
    settings: Settings, network: Network, database: Database, year: int | None, *, rated: bool
) -> Season:
    """Unless it is to be `rated`, a past season needs no archive, and its talents mean nothing."""
    now = network.clock.now()
    current, api = coming_season(eastern_day(now)), StatsApi(network, settings.mlb_base_url)
    year = current if year is None else year
    if not FIRST_YEAR <= year <= current:
        raise BadInput(f"--year must be from {FIRST_YEAR}, when today's divisions began, to {current}.")
    planned = RetrosheetDownload(settings, network, database).planned(year) if year < current else None
    if not (schedule := planned or pairings(regular_season(api, year))):
        raise Problem(f"The whole schedule of {year} is not published.")
    if year < current:
        return from_ratings(*_on_opening_day(database, year, rated=rated), year, schedule)
    baseball = Baseball(settings, network, database)
    with database.lock(wait=settings.trader_deadline):
        progress = baseball.advance(baseball.schedule(), now + timedelta(seconds=30))
    if progress.behind:
        raise Problem(
            f"The ratings are catching up ({progress.done} of {progress.total}). Run `trader data sync`."
        )
    return baseball.futures.as_it_stands(year, schedule)


def _on_opening_day(database: Database, year: int, *, rated: bool) -> tuple[SeasonModel, Ratings, Standings]:
    model, shipped = thaw("futures", SeasonModel).model, thaw("ratings", Ratings).model
    if not rated:
        return model, shipped, Standings()
    if shipped.through.year == year - 1:
        return model, shipped, thaw("standings", Standings).model
    games = read_packed(database, date(year - 1, 12, 31))
    if not games or games[-1].ended.year != year - 1:
        raise BadInput(f"The archive lacks the season of {year - 1}. Run `trader data sync`, or give --war.")
    past = Hindsight(Ratings(births=BIRTHS.get(database) or {})).after(games)
    return past.fit() or model, past.ratings, past.standings
