"""What every page of the almanac is made from."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

import polars as pl

from almanac.edition import Edition
from almanac.eras import ALL, ERAS, Era
from trader.web.almanac.query import Query
from trader.web.query import Refusal


@dataclass(frozen=True)
class Scene:
    edition: Edition
    era: Era
    today: date
    folder: Path
    """TRADER_ALMANAC, which may not exist."""

    @cached_property
    def games(self) -> pl.DataFrame:
        """The era's."""
        return self.era.of(self.edition.games)


def chosen_era(query: Query) -> Era:
    if query.era is not None and query.era not in ERAS:
        raise Refusal(400, f"That is not an era. They are: {', '.join(ERAS)}.")
    return ERAS.get(query.era or "", ALL)
