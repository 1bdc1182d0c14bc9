"""The game logs as the families read them: a row for each club in each game."""

from dataclasses import dataclass
from functools import cached_property
from statistics import mode
from typing import NamedTuple

import numpy as np
import polars as pl

from almanac.franchises import club_name, franchise_name, nickname
from almanac.lab.grouping import Floats, Rows, as_enum
from almanac.lab.measures import ALLOWED, COLUMN, RECORDED, WINS
from almanac.lab.report import Example
from almanac.lab.residuals import residuals

BOX_SCORE = {"home_runs": "homers", "strikeouts": "strikeouts", "walks": "walks", "errors": "errors"}
"""The game logs' name for each statistic, after `away_` or `home_`."""
_FULL_GAME = 51
"""Outs. A shorter game, ended by rain, darkness or the rules of 2020-21, has less of everything."""
_LEAST_RECORDED = 0.97
"""Early logs lack strikeouts for many games, and not at random. Such a league's season is left out."""
_FORFEIT_MARGINS = {"H": 9, "V": -9, "T": 0}
"""The score of record, whatever it was on the field."""
_EXAMPLES = 5


class Park(NamedTuple):
    name: str
    state: str


@dataclass(frozen=True, eq=False)
class Games:
    """Rows 0 and 1 are the first game's visitor and home club, and so on, so `row ^ 1` is the opponent.

    Each array has a column for each of `MEASURES`, and NaN for what is not known.
    """

    table: pl.DataFrame
    observed: Floats
    adjusted: Floats
    """Less era and context."""
    residual: Floats
    """Less the long-run character of franchise, park and opponent too."""
    in_season: Floats
    """Less how good the club and its opponent were in that season too."""
    parks: dict[str, Park]

    @cached_property
    def year(self) -> Rows:
        return self.table["year"].to_numpy().astype(np.int32)

    def where(self, *conditions: pl.Expr, **equal: object) -> Rows:
        return self.table.lazy().filter(*conditions, **equal).select("row").collect().to_series().to_numpy()

    def park(self, code: str) -> Park:
        return self.parks.get(code, Park(f"park {code}", ""))

    def clubs(self, rows: Rows, column: str = "club") -> list[str]:
        return self.table[column].gather(rows).unique(maintain_order=True).to_list()

    def name(self, rows: Rows) -> str:
        """Of the club in these rows: its usual name, or its franchise's if it moved meanwhile."""
        clubs = self.clubs(rows)
        if len(clubs) == 1:
            return mode(club_name(clubs[0], year) for year in np.unique(self.year[rows])[::-1])
        return f"{franchise_name(self.table['franchise'][int(rows[0])])} franchise"

    def record(self, rows: Rows) -> str:
        won = self.observed[rows, WINS]
        return f"{(won == 1).sum()}\N{EN DASH}{(won == 0).sum()}"

    def examples(self, rows: Rows, counts: Floats, effect: float, noun: str) -> list[Example]:
        """The games that went furthest the finding's way. For wins, those with the widest margins."""
        if noun == "wins":
            counts = self.table["margin"].gather(rows).to_numpy()
        order = np.argsort(-np.sign(effect) * counts, kind="stable")[:_EXAMPLES]
        return [
            self.example(int(rows[at]), "" if noun == "wins" else f"{noun.capitalize()}: {counts[at]:.0f}")
            for at in order
            if not np.isnan(counts[at])
        ]

    def example(self, row: int, note: str) -> Example:
        lines = self.table.slice(row & ~1, 2).select("id", "date", "club", "score").rows()
        score = ", ".join(f"{nickname(club, day.year)} {runs}" for _, day, club, runs in lines)
        return Example(lines[0][0], lines[0][1], score, note)


def prepare(logs: pl.DataFrame, parks: pl.DataFrame, seed: int) -> Games:
    table = sides(logs)
    observed = _observed(table)
    adjusted, residual, in_season = map(_with_allowed, residuals(table, observed, seed))
    return Games(table, _with_allowed(observed), adjusted, residual, in_season, named_parks(parks))


def named_parks(parks: pl.DataFrame) -> dict[str, Park]:
    return {
        code: Park((name or code).split(";")[0], state or "")
        for code, name, state in parks.select("park", "name", "state").rows()
    }


def both_clubs(values: Floats) -> Floats:
    """Each recorded statistic for the two clubs together, but wins, which stay the row's own."""
    own = values[:, : len(RECORDED)]
    together: Floats = own + own[np.arange(len(own)) ^ 1]
    together[:, WINS] = own[:, WINS]
    return together


def home_rows(values: Floats) -> Floats:
    """`both_clubs`, once for each game: the visitors' rows are left unknown."""
    together = both_clubs(values)
    together[::2] = np.nan
    return together


def sides(logs: pl.DataFrame) -> pl.DataFrame:
    """`Games.table`. March's few games go with April's, and October's with September's."""
    date = pl.col("date").dt
    shared = ("game", "id", "date", "number", "outs", "night", "park", "home_bats_first", "forfeit")
    awarded = pl.col("forfeit").replace_strict(_FORFEIT_MARGINS, default=None)
    home_margin = awarded.fill_null(pl.col("home_runs") - pl.col("away_runs"))
    numbered = logs.with_row_index("game")
    halves = [
        numbered.select(
            *shared,
            umpire="plate_umpire",
            umpire_name="plate_umpire_name",
            home=pl.lit(side == "home"),
            club=side,
            franchise=f"{side}_franchise",
            opponent=f"{other}_franchise",
            league=f"{side}_league",
            score=f"{side}_runs",
            margin=home_margin if side == "home" else -home_margin,
            innings=f"{side}_innings",
            **{name: f"{side}_{column}" for name, column in BOX_SCORE.items()},
        )
        for side, other in (("away", "home"), ("home", "away"))
    ]
    table = pl.concat(halves, how="vertical_relaxed").sort("game", "home").with_row_index("row")
    table = table.with_columns(year=date.year(), month=date.month().clip(4, 9), weekday=date.weekday())
    labels = ("franchise", "opponent", "park", "umpire", "league", "club")
    return table.with_columns(as_enum(table[name]) for name in labels)


def _observed(table: pl.DataFrame) -> Floats:
    whole = (pl.col("outs") >= _FULL_GAME).fill_null(True) & pl.col("forfeit").is_null()
    columns = {
        "runs": pl.when(whole).then("score"),
        "wins": pl.when(pl.col("margin") != 0).then(pl.col("margin") > 0),
    }
    for name in BOX_SCORE:
        recorded = pl.col(name).is_not_null().mean().over("year", "league") >= _LEAST_RECORDED
        columns[name] = pl.when(whole & recorded).then(name)
    chosen = table.select(columns[measure.name].cast(pl.Float32).alias(measure.name) for measure in RECORDED)
    return chosen.to_numpy(order="c")


def _with_allowed(values: Floats) -> Floats:
    theirs = values[np.arange(len(values)) ^ 1]
    return np.hstack([values, theirs[:, [COLUMN[measure.opposite or ""] for measure in ALLOWED]]])
