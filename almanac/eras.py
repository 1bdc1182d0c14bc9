"""The spans of seasons that a visitor can keep to."""

from typing import NamedTuple

import polars as pl


class Era(NamedTuple):
    name: str
    first: int
    last: int

    @property
    def years(self) -> str:
        return f"{self.first}\N{EN DASH}{self.last}" if self.last < ALL.last else f"{self.first} on"

    def of(self, games: pl.DataFrame) -> pl.DataFrame:
        return games if self == ALL else games.filter(pl.col("year").is_between(self.first, self.last))


ALL = Era("All years", 1901, 9999)
ERAS = {
    "dead-ball": Era("Dead ball", 1901, 1919),
    "live-ball": Era("Live ball", 1920, 1946),
    "integration": Era("Integration", 1947, 1960),
    "expansion": Era("Expansion", 1961, 1976),
    "free-agency": Era("Free agency", 1977, 1993),
    "long-ball": Era("Long ball", 1994, 2014),
    "statcast": Era("Statcast", 2015, ALL.last),
}
