"""The chance of winning from one run down with three outs left, era by era.

It is a fact about whole leagues, which no shuffle within seasons would remove, so it is reported
beside the findings and is not one of them.
"""

import polars as pl
from statsmodels.stats.proportion import proportion_confint, proportions_chisquare

from almanac.lab.contrast import QUARTER_CENTURY
from almanac.lab.report import Comebacks, Era


def comebacks(logs: pl.DataFrame) -> Comebacks | None:
    """None unless there are two eras to compare."""
    swapped = pl.col("home_bats_first")
    lines = logs.filter(pl.col("forfeit").is_null()).select(
        "year",
        top=pl.when(swapped).then("home_innings").otherwise("away_innings"),
        bottom=pl.when(swapped).then("away_innings").otherwise("home_innings"),
    )
    chances = pl.concat([_one_down(lines, "top", "bottom", 8), _one_down(lines, "bottom", "top", 9)])
    year = pl.col("year")
    counted = (
        chances.group_by(era=(year - 1) // QUARTER_CENTURY)
        .agg(first=year.min(), last=year.max(), chances=pl.len(), wins=pl.col("won").sum())
        .sort("era")
    )
    if counted.height < 2:
        return None
    wins, count = counted["wins"].to_numpy(), counted["chances"].to_numpy()
    lows, highs = proportion_confint(wins, count, method="wilson")
    eras = [
        Era(first, last, tried, won, (round(float(low), 4), round(float(high), 4)))
        for (_, first, last, tried, won), low, high in zip(counted.rows(), lows, highs, strict=True)
    ]
    return Comebacks(eras, float(proportions_chisquare(wins, count)[1]))


def _one_down(lines: pl.DataFrame, batting: str, fielding: str, innings_fielded: int) -> pl.DataFrame:
    """A game that ended tied was not won."""
    ours, theirs = pl.col(batting).list, pl.col(fielding).list
    deficit = theirs.head(innings_fielded).list.sum() - ours.head(8).list.sum()
    return lines.filter(deficit == 1, ours.len() >= 9).select("year", won=ours.sum() > theirs.sum())
