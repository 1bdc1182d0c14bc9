"""Effects of known size, written into the game logs at random places, to see whether the scan finds them."""

import calendar
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from almanac.lab.contrast import DECADE
from almanac.lab.family import Candidate
from almanac.lab.games import BOX_SCORE
from wire.errors import BadInput

_SIDES = ("away", "home")
_YEAR = pl.col("year")
_INNING = 7


class Target(NamedTuple):
    """What a finding must say, to count as this effect."""

    stat: str
    first: int
    last: int
    club: str | None = None
    words: str = ""
    sign: int = 1

    def matches(self, found: Candidate) -> bool:
        """A pair's result may be told from the other club's side, and then has the other sign."""
        mirrored = self.stat == "wins" and found.clubs[:1] != [self.club]
        return (
            found.stat == self.stat
            and (found.effect * self.sign > 0) != mirrored
            and (found.first_year <= self.last and self.first <= found.last_year)
            and (self.club is None or self.club in found.clubs)
            and self.words in found.title
        )


class Planter:
    """Holds the logs as they are changed."""

    def __init__(self, logs: pl.DataFrame, rng: np.random.Generator) -> None:
        self.logs = logs
        self._rng = rng

    def weekday(self, size: float) -> Target:
        club, first, last = self._club(DECADE)
        day = int(self._rng.integers(7))
        self._add(
            "runs", size, _YEAR.is_between(first, last) & (pl.col("date").dt.weekday() == day + 1), club
        )
        return Target("runs", first, last, club, calendar.day_name[day])

    def month(self, size: float) -> Target:
        club, first, last = self._club(DECADE)
        month = int(self._rng.integers(5, 9))
        during = _YEAR.is_between(first, last) & (pl.col("date").dt.month() == month)
        self._add("walks", size, during, club)
        return Target("walks", first, last, club, calendar.month_name[month])

    def park(self, size: float) -> Target:
        club, first, last = self._club(DECADE)
        self._add("home_runs", size / 2, _YEAR.is_between(first, last) & (pl.col("home") == club))
        return Target("home_runs", first, last, club, "There were")

    def umpire(self, size: float) -> Target:
        name = pl.col("plate_umpire_name")
        careers = self.logs.group_by(name).agg(first=_YEAR.min(), last=_YEAR.max(), games=pl.len())
        umpire, first, last, _ = self._pick(careers.drop_nulls().filter(pl.col("games") >= 500))
        self._add("walks", size / 2, name == umpire)
        return Target("walks", first, last, words=umpire)

    def rival(self, size: float) -> Target:
        """Enough of the losses are turned round to raise an even record by `size`."""
        club, first, last = self._club(DECADE)
        era = _YEAR.is_between(first, last)
        visitors = self.logs.filter(era, home=club).group_by("away").len()
        rival, _ = self._pick(visitors.filter(pl.col("len") >= 0.8 * pl.col("len").max()))
        home, away = pl.col("home_runs"), pl.col("away_runs")
        lost = pl.when(home=club, away=rival).then(home < away).when(home=rival, away=club).then(away < home)
        turned = era & lost & pl.Series(self._rng.random(self.logs.height) < 2 * size)
        self.logs = self.logs.with_columns(
            home_runs=pl.when(turned).then(away).otherwise(home),
            away_runs=pl.when(turned).then(home).otherwise(away),
        )
        return Target("wins", first, last, club, "against")

    def inning(self, size: float) -> Target:
        club, first, last = self._club(DECADE)
        for side in _SIDES:
            innings = pl.col(f"{side}_innings").list
            chosen = _YEAR.is_between(first, last) & (pl.col(side) == club) & (innings.len() >= _INNING)
            added = self._draw(size, chosen)
            raised = (innings.get(_INNING - 1, null_on_oob=True) + added).cast(pl.Int8)
            line = pl.concat_list(innings.head(_INNING - 1), raised, innings.slice(_INNING))
            self.logs = self.logs.with_columns(
                pl.when(chosen).then(line).otherwise(f"{side}_innings").alias(f"{side}_innings"),
                pl.col(f"{side}_runs") + added,
            )
        return Target("runs", first, last, club, "seventh inning")

    def season(self, size: float) -> Target:
        club, first, last = self._club(DECADE)
        year = int(self._rng.integers(first + 1, last))
        self._add("runs", size, _YEAR.eq(year), club)
        return Target("runs", year, year, club, str(year))

    def step(self, size: float) -> Target:
        club, first, last = self._club(2 * DECADE)
        self._add("errors", size, _YEAR.ge(first + DECADE), club)
        return Target("errors", first + DECADE, last, club, "after")

    def absence(self, size: float) -> Target:
        club, first, _ = self._club(DECADE)
        last = first + int(size) - 1
        saturday = pl.col("date").dt.weekday() == 6
        self.logs = self.logs.remove(saturday, _YEAR.is_between(first, last), home=club)
        return Target("saturday_games", first, last, club, sign=-1)

    def _club(self, seasons: int) -> tuple[str, int, int]:
        """One that played all through a span of this many years, and that span."""
        spans = self.logs.group_by("home", first=_YEAR // seasons * seasons).agg(count=_YEAR.n_unique())
        club, first, _ = self._pick(spans.filter(count=seasons))
        return club, first, first + seasons - 1

    def _pick(self, rows: pl.DataFrame) -> tuple[Any, ...]:
        if rows.is_empty():
            raise BadInput("These game logs cover too few seasons to plant effects in.")
        return rows.sort(pl.all()).row(int(self._rng.integers(rows.height)))

    def _draw(self, mean: float, chosen: pl.Expr) -> pl.Series:
        rows = self.logs.select(chosen.fill_null(False)).to_series().to_numpy()
        return pl.Series(self._rng.poisson(mean * rows), dtype=pl.Int16)

    def _add(self, stat: str, mean: float, chosen: pl.Expr, club: str | None = None) -> None:
        """To both clubs, unless one is named."""
        for side in _SIDES:
            added = self._draw(mean, chosen & (pl.col(side) == club) if club else chosen)
            self.logs = self.logs.with_columns(pl.col(f"{side}_{BOX_SCORE.get(stat, stat)}") + added)


class Kind(NamedTuple):
    label: str
    plant: Callable[[Planter, float], Target]
    unit: str
    sizes: tuple[float, ...]


KINDS = (
    Kind("A club on one weekday, for a decade", Planter.weekday, "+{:g} runs a game", (0.75, 1.25, 1.75)),
    Kind("A club in one month, for a decade", Planter.month, "+{:g} walks a game", (0.5, 0.75, 1.25)),
    Kind("A park, for a decade", Planter.park, "+{:g} home runs a game", (0.2, 0.4, 0.6)),
    Kind("A plate umpire of 500 games or more", Planter.umpire, "+{:g} walks a game", (0.4, 0.8, 1.2)),
    Kind("A club against a rival, for a decade", Planter.rival, "+{:.0%} of games won", (0.15, 0.25, 0.35)),
    Kind("A club's seventh inning, for a decade", Planter.inning, "+{:g} runs a game", (0.1, 0.15, 0.25)),
    Kind("A club, for one season", Planter.season, "+{:g} runs a game", (1.25, 2, 2.75)),
    Kind("A club, from some year on", Planter.step, "+{:g} errors a game", (0.15, 0.3, 0.45)),
    Kind("A club with no Saturday home games", Planter.absence, "{:g} seasons", (3, 5, 8)),
)
