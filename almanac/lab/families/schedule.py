"""When clubs did and did not play at home. It reads no box score."""

import calendar
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import stats

from almanac.lab.family import Candidate, Family, Tests, chart
from almanac.lab.games import Games
from almanac.lab.grouping import Floats, Mask, Rows, encode, ratio
from almanac.lab.inference import ratio_interval, two_sided
from almanac.lab.measures import years
from almanac.lab.report import Example
from almanac.words import listed

_LEAST_SEASONS = 3
_LEAST_DATES = 3
_EXCEPTIONS = 3
_STRAY = 0.05
"""Of the dates expected. An absence outlasts one stray game in a season, or one error in the logs."""
_NOTABLE = 1.5
"""Times as many as the other clubs, or as few. The schedule is made by people, and is never quite even."""


class _Trait(NamedTuple):
    stat: str
    noun: str
    holds: pl.Expr


_TRAITS = (
    *(
        _Trait(f"{day.lower()}_games", f"{day} games", pl.col("weekday") == number)
        for number, day in enumerate(calendar.day_name, 1)
    ),
    _Trait("night_games", "night games", pl.col("night")),
    _Trait("doubleheaders", "doubleheaders", pl.col("number") >= 2),
)


class _Spell(NamedTuple):
    club: int
    seasons: Rows
    p: float
    absent: bool = False


def scan(games: Games, _: np.random.Generator) -> Iterator[Tests]:
    dates = games.table.filter("home").group_by("club", "year", "date")
    dates_had = dates.agg(trait.holds.any().alias(trait.stat) for trait in _TRAITS)
    seasons = dates_had.group_by("club", "year").agg(pl.len(), pl.exclude("date").sum())
    clubs = seasons["club"].unique().sort().to_list()
    span = np.arange(games.year.min(), games.year.max() + 1)
    places = encode(seasons, ["club"]), seasons["year"].to_numpy() - span[0]

    def grid(column: str) -> Floats:
        values = np.zeros((len(clubs), len(span)))
        values[places] = seasons[column]
        return values

    for trait in _TRAITS:
        yield from _Calendar(games, trait, clubs, span, grid("len"), grid(trait.stat)).tests()


@dataclass(frozen=True)
class _Calendar:
    games: Games
    trait: _Trait
    clubs: list[str]
    years: Rows
    dates: Floats
    """Home dates, by club and year."""
    had: Floats
    """Those with the trait."""

    def tests(self) -> Iterator[Tests]:
        """Absences first. What is unusual in the other seasons is judged without them."""
        played = self.dates > 0
        share, variance = self._usual(played)
        absences = [each for club in range(len(self.clubs)) for each in self._absences(club, share, variance)]
        for absence in absences:
            played[absence.club, absence.seasons] = False
        label = self.trait.noun[0].upper() + self.trait.noun[1:]
        yield self._tests(f"{label} at home: years without any", absences, share)
        share, variance = self._usual(played)
        spells = [
            spell
            for club in np.flatnonzero(played.sum(axis=1) >= _LEAST_SEASONS).tolist()
            for spell in self._extremes(club, np.flatnonzero(played[club]), share, variance)
        ]
        yield self._tests(f"{label} at home: years with many or few", spells, share)

    def _usual(self, counted: Mask) -> tuple[Floats, Floats]:
        """The other clubs' share, and the variance of a season's count, raised by how much seasons wobble."""
        dates, had = self.dates * counted, self.had * counted
        share = ratio(had.sum(axis=0) - had, dates.sum(axis=0) - dates)
        pooled = ratio(had.sum(axis=0), dates.sum(axis=0))
        variance = dates * pooled * (1 - pooled)
        wobble = np.diff(ratio(had - share * dates, np.sqrt(variance), np.nan), axis=1) ** 2 / 2
        wobble = wobble[~np.isnan(wobble)]
        return share, variance * max(1, np.median(wobble) / stats.chi2.median(1) if len(wobble) else 1)

    def _p(self, club: int, seasons: Rows, share: Floats, variance: Floats) -> float:
        """Allows for the span having been chosen from all that the club has."""
        expected = (share * self.dates)[club, seasons].sum()
        spread = np.sqrt(variance[club, seasons].sum())
        z = (self.had[club, seasons].sum() - expected) / spread
        played = (self.dates[club] > 0).sum()
        return min(1, float(two_sided(z, spread / max(1, expected))) * played * (played + 1) / 2)

    def _absences(self, club: int, share: Floats, variance: Floats) -> Iterator[_Spell]:
        had, expected = self.had[club], share[club] * self.dates[club]
        bare = (had <= 1) & (self.dates[club] > 0)
        for run in np.split(np.arange(len(bare)), np.flatnonzero(np.diff(bare)) + 1):
            ends = run[bare[run] & (had[run] == 0) & (expected[run] >= 1)]
            if len(ends) >= _LEAST_SEASONS:
                seasons = np.arange(ends[0], ends[-1] + 1)
                if had[seasons].sum() <= _STRAY * expected[seasons].sum():
                    yield _Spell(club, seasons, self._p(club, seasons, share, variance), absent=True)

    def _extremes(self, club: int, seasons: Rows, share: Floats, variance: Floats) -> Iterator[_Spell]:
        """The span with the greatest excess, and that with the greatest lack."""
        starts, stops = np.triu_indices(len(seasons) + 1, _LEAST_SEASONS)
        yearly = np.array([self.had[club], share[club] * self.dates[club], variance[club]])[:, seasons]
        running = np.pad(np.cumsum(yearly, axis=1), ((0, 0), (1, 0)))
        spans = running[:, stops] - running[:, starts]
        unbroken = seasons[stops - 1] - seasons[starts] == stops - 1 - starts
        for more, less in ((0, 1), (1, 0)):
            z = ratio(spans[more] - spans[less], np.sqrt(np.maximum(0, spans[2])))
            # Most of its seasons must show it, and both ends, or it would run on through empty years.
            shows = (yearly[more] >= _NOTABLE * yearly[less]) & (yearly[more] >= _LEAST_DATES)
            shown = np.pad(np.cumsum(shows), (1, 0))
            steady = shows[starts] & shows[stops - 1] & (2 * (shown[stops] - shown[starts]) > stops - starts)
            z *= unbroken & steady & (spans[more] >= _NOTABLE * spans[less])
            best = seasons[starts[z.argmax()] : stops[z.argmax()]]
            yield _Spell(club, best, self._p(club, best, share, variance) if z.any() else 1)

    def _tests(self, label: str, spells: list[_Spell], share: Floats) -> Tests:
        """Absences that ended in the same year are told together."""
        alike: dict[object, list[_Spell]] = defaultdict(list)
        for number, spell in enumerate(spells):
            alike[("ended", spell.seasons[-1]) if spell.absent and spell.p < 1e-3 else number].append(spell)
        groups = list(alike.values())
        p = np.array([max(spell.p for spell in group) for group in groups])
        return Tests(label, p, lambda test: self._describe(groups[test], share))

    def _describe(self, spells: list[_Spell], share: Floats) -> Candidate:
        chosen = np.zeros(self.dates.shape, bool)
        for spell in spells:
            chosen[spell.club, spell.seasons] = True
        dates, had, expected = (
            (each * chosen).sum(axis=0) for each in (self.dates, self.had, share * self.dates)
        )
        seasons = np.flatnonzero(dates)
        first, last = self.years[seasons[[0, -1]]].tolist()
        members = [spell.club for spell in spells]
        clubs = [self.clubs[member] for member in members]
        effect = float((had - expected).sum() / dates.sum())
        rows = self.games.where(
            pl.col("club").is_in(clubs), pl.col("year").is_between(first, last), home=True
        )
        playing = self.games.table["club"].gather(rows)
        names = f"The {listed([self.games.name(rows[playing == club]) for club in clubs])}"
        how_many = "unusually many" if effect > 0 else "unusually few"
        if spells[0].absent:
            how_many = "almost no" if had.any() else "no"
        all_dates = self.dates[members].sum(axis=0)
        usual = expected.sum() / dates.sum()
        return Candidate(
            title=f"{names} played {how_many} {self.trait.noun} {self._place(rows)}, {years(first, last)}",
            text=f"{names} had {self.trait.noun} on {had.sum():,.0f} of {dates.sum():,.0f} home dates from "
            f"{first} to {last}. At the other clubs' rate it would have been {expected.sum():,.0f}."
            f"{self._state(rows) if len(clubs) > 1 else ''}",
            stat=self.trait.stat,
            clubs=clubs,
            first_year=first,
            last_year=last,
            effect=effect,
            unit="in the share of home dates",
            interval=ratio_interval(
                (had - expected)[seasons], dates[seasons], float(np.sqrt(usual * (1 - usual) / dates.sum()))
            ),
            chart=chart(
                f"The share of home dates with {self.trait.noun}. The line is the other clubs' share",
                self.years,
                ratio(self.had[members].sum(axis=0), all_dates, np.nan),
                share[members].mean(axis=0),
            ),
            examples=partial(self._examples, clubs, first, last, spells[0].absent),
            topic=(self.trait.stat, *clubs, effect > 0),
        )

    def _place(self, rows: Rows) -> str:
        parks = self.games.table["park"].gather(rows).drop_nulls().unique().to_list()
        named = len(parks) == 1 and parks[0] in self.games.parks
        return f"at {self.games.park(parks[0]).name}" if named else "at home"

    def _state(self, rows: Rows) -> str:
        states = {self.games.park(park).state for park in self.games.clubs(rows, "park")}
        shared = (
            f" All their parks were in one state, {min(states)}." if len(states) == 1 and all(states) else ""
        )
        return f" It ended for all of them in the same year.{shared}"

    def _examples(self, clubs: list[str], first: int, last: int, absent: bool) -> list[Example]:
        """An absence's few exceptions, and the game that ended it. Otherwise the first game of the span."""
        found = []
        for club in clubs:
            rows = self.games.where(self.trait.holds, club=club, home=True)
            year = self.games.year[rows]
            during = rows[(year >= first) & (year <= last)]
            if absent:
                found += [(row, "An exception, as the logs have it") for row in during[:_EXCEPTIONS]]
                found += [(row, "The first afterwards") for row in rows[year > last][:1]]
            else:
                found += [(row, "The first of those years") for row in during[:1]]
        return [self.games.example(int(row), note) for row, note in sorted(found)]


FAMILY = Family(
    "schedule",
    "The schedule",
    "When did a club avoid, or favour, a weekday, night games or doubleheaders?",
    "A club's home dates are like the other clubs' in that season, give or take the usual wobble from year "
    "to year. The p-value is multiplied by the number of spans of years that could have been chosen.",
    scan,
)
