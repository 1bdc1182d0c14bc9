"""Crossings of club, park, decade, month, weekday, day or night, and home or road."""

import calendar
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from almanac.lab.comparisons import Comparison, Words
from almanac.lab.contrast import DECADE, Contrast, Strata
from almanac.lab.family import Family, Tests
from almanac.lab.games import Games, home_rows
from almanac.lab.grouping import Rows
from almanac.words import listed

_NAMES = {"franchise": "club", "night": "day or night", "home": "home or road"}
_ONLY: dict[tuple[str, ...], pl.Expr] = {
    ("night",): pl.col("night"),
    ("home",): pl.col("home"),
    ("park",): ~pl.col("home"),
}
"""A split in two is one test, not two. A club in its own park is a matter for the family of parks."""


class Crossing(NamedTuple):
    within: tuple[str, ...]
    """The games that are compared share these, and the season."""
    split: tuple[str, ...]

    @property
    def label(self) -> str:
        if self.split == ("park",):
            return "Club and road park"
        return listed([_NAMES.get(name, name) for name in self.within + self.split]).capitalize()

    def contrast(self, strata: Strata) -> Contrast:
        return Contrast(strata, self.within + self.split, _ONLY.get(self.split))


_TIMES = (("month",), ("weekday",), ("night",), ("month", "night"), ("weekday", "night"))
CLUB_CROSSINGS = (
    *(Crossing(("franchise",), split) for split in (*_TIMES, ("month", "weekday"), ("home",))),
    *(Crossing(("franchise", "home"), split) for split in (*_TIMES[:3], ("park",))),
)
_GAME_CROSSINGS = (*(Crossing(("park",), split) for split in _TIMES[:3]), Crossing((), ("weekday",)))


def scan(games: Games, _: np.random.Generator) -> Iterator[Tests]:
    whole_games = home_rows(games.in_season)
    for values, crossings in ((games.in_season, CLUB_CROSSINGS), (whole_games, _GAME_CROSSINGS)):
        strata = cache(partial(Strata, games.table, values))
        for crossing in crossings:
            contrast = crossing.contrast(strata(crossing.within))
            comparison = Comparison(games, contrast, partial(_words, games, crossing.within))
            yield from comparison.tests(crossing.label, None, DECADE, mostly_null=bool(crossing.within))


def setting(key: dict[str, Any], park: str = "") -> str:
    phrases = [f"at {park}"] if park else []
    if "home" in key and not park:
        phrases.append("at home" if key["home"] else "on the road")
    if "night" in key:
        phrases.append("at night" if key["night"] else "by day")
    if "weekday" in key:
        phrases.append(f"on {calendar.day_name[key['weekday'] - 1]}s")
    if "month" in key:
        phrases.append(f"in {calendar.month_name[key['month']]}")
    return " ".join(phrases)


def _words(games: Games, within: Sequence[str], key: dict[str, Any], rows: Rows) -> Words:
    where = setting(key, games.park(key["park"]).name if "park" in key else "")
    if "franchise" in key:
        kind = {True: "home ", False: "road "}[key["home"]] if "home" in within else ""
        against = f"in their other {kind}games of the same seasons"
        return Words(f"The {games.name(rows)}", where, against, games.clubs(rows))
    if "park" in key:
        return Words("", where, "in the other games there in the same seasons", games.clubs(rows))
    return Words("", where, "on the other days of the same seasons", [])


FAMILY = Family(
    "subgroups",
    "Subgroups",
    "Was a club or a park different in some month, on some weekday, at night or at home?",
    "The games of one club's season, or one park's, could have come in any order. So a good team is no "
    "discovery about its Tuesdays. The null is widened until the median subgroup is unremarkable.",
    scan,
)
