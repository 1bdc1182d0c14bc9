"""The tables that the pages read, derived from the logs and the stored seasons."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from almanac.franchises import FRANCHISES
from almanac.logs import runs_by_inning
from almanac.oddities import HITS, ODDITIES, find_oddities
from almanac.seasons import Season
from almanac.store import read_table
from almanac.win_probability import Chain, count_transitions, situations

SHIPPED = Path(__file__).parent / "shipped"
_SIDES = ("away", "home")
_LOGGED = (
    *("id", "date", "year", "round", "park", "attendance", "outs", "forfeit", "completed", "home_bats_first"),
    *_SIDES,
    *(f"{side}_{name}" for side in _SIDES for name in ("runs", "line", "hits", "errors")),
)
_PLAYED = pl.Schema(
    {"id": pl.String, "stored_in": pl.String, "scheduled_innings": pl.Int64}
    | dict.fromkeys(("placed_runner", "home_bats_first", "deduced"), pl.Boolean)
    | dict.fromkeys(("tension", "home_low", "away_low"), pl.Float64)
)
"""What only a game with plays has."""
_FOR_THE_CHAIN = (
    *("game", "inning", "side", "first", "second", "third", "away_runs", "home_runs"),
    *("outs", "outs_made", "bases_after", "runs", "result"),
)


class Tables(NamedTuple):
    """In the order that they are stored. A folder holds an almanac once it has its games."""

    parks: pl.DataFrame
    transitions: pl.DataFrame
    oddities: pl.DataFrame
    games: pl.DataFrame


def stored_seasons(folder: Path) -> list[str]:
    return sorted(path.stem for path in (folder / "accounts").glob("*.parquet"))


def stored_situations(folder: Path, name: str) -> pl.DataFrame:
    plays = read_table(folder / "plays" / f"{name}.parquet", columns=_FOR_THE_CHAIN)
    return situations(plays, read_table(folder / "accounts" / f"{name}.parquet"))


def derive_tables(folder: Path, logs: pl.DataFrame, parks: pl.DataFrame) -> Tables:
    """One season is in memory at a time."""
    names = stored_seasons(folder)
    counted = [count_transitions(stored_situations(folder, name)) for name in names if name.endswith("eve")]
    years = [year for each in counted for year in each["year"].unique()]
    # With the shipped counts of other seasons, a build of few seasons still has a chain for every era.
    others = read_table(SHIPPED / "transitions.parquet").filter(~pl.col("year").is_in(years))
    transitions = pl.concat([*counted, others]).sort(pl.all())
    oddities, played = [ODDITIES.to_frame()], [_PLAYED.to_frame()]
    for name in names:
        season = Season(*(read_table(folder / table / f"{name}.parquet") for table in Season._fields))
        oddities.append(find_oddities(season.plays, season.lineups))
        rated = Chain(transitions, int(name[:4])).rate(situations(season.plays, season.accounts))
        summaries = _summaries(rated).with_columns(stored_in=pl.lit(name))
        played.append(season.accounts.join(summaries, left_on="id", right_on="game"))
    games = _games(logs.select(_LOGGED), pl.concat(played, how="diagonal_relaxed").unique("id", keep="first"))
    used = parks.filter(pl.col("park").is_in(games["park"].unique().implode()))
    return Tables(used, transitions, pl.concat(oddities).sort("game", "number", "kind"), games)


def _summaries(rated: pl.DataFrame) -> pl.DataFrame:
    """For each game, how it swung, and the line score for one that the logs lack."""
    chance, runs = pl.col("p_before"), pl.col("runs").cast(pl.String)
    halves = rated.group_by("game", "inning", "side", maintain_order=True).agg(
        pl.col("runs").sum(), hits=pl.col("result").is_in(HITS).sum()
    )
    written = pl.when(pl.col("runs") > 9).then("(" + runs + ")").otherwise(runs)
    lines = halves.group_by("game").agg(
        column
        for at, side in enumerate(_SIDES)
        for column in (
            written.filter(side=at).str.join().alias(f"{side}_line"),
            pl.col("hits").filter(side=at).sum().alias(f"{side}_hits"),
        )
    )
    swings = rated.group_by("game").agg(
        outs=pl.col("outs_made").sum(),
        tension=pl.col("leverage").mean().round(2),
        home_low=chance.min(),
        away_low=1 - chance.max(),
    )
    return swings.join(lines, "game")


def _games(logs: pl.DataFrame, accounts: pl.DataFrame) -> pl.DataFrame:
    """A postseason's plays are published before its logs, so some games are known from plays alone."""
    unlogged = accounts.join(logs, "id", "anti").select(name for name in _LOGGED if name in accounts)
    games = (
        pl.concat([logs, unlogged], how="diagonal_relaxed")
        .cast(logs.schema)
        .join(accounts.select(*_PLAYED), "id", "left", suffix="_played")
    )
    margin, fairly = pl.col("home_runs") - pl.col("away_runs"), pl.col("forfeit").is_null()
    on_the_field = pl.when(margin > 0).then(pl.lit("home")).when(margin < 0).then(pl.lit("away"))
    awarded = pl.col("forfeit").replace_strict({"H": "home", "V": "away"}, default=None)
    low = pl.when(margin > 0).then("home_low").when(margin < 0).then("away_low")
    games = games.with_columns(
        *(pl.col(side).replace(FRANCHISES).alias(f"{side}_franchise") for side in _SIDES),
        home_bats_first=pl.coalesce("home_bats_first_played", "home_bats_first"),
        winner=pl.when(fairly).then(on_the_field).otherwise(awarded),
        low=pl.when(fairly).then(low).round_sig_figs(3),
    ).drop("home_bats_first_played", "home_low", "away_low")
    return games.with_columns(deficit=pl.when(fairly & (margin != 0)).then(_deficits(games))).sort(
        "date", "id"
    )


def _deficits(games: pl.DataFrame) -> pl.Series:
    """The most runs that the winner trailed by, where both line scores add up to the score."""
    lines = games.select(runs_by_inning(pl.col(f"{side}_line")) for side in _SIDES)
    longest = lines.select(pl.col("away_line").list.len().max()).item() or 0
    away, home = (
        lines.select(pl.col(name).list.get(at, null_on_oob=True).alias(str(at)) for at in range(longest + 1))
        .fill_null(0)
        .to_numpy()
        for name in lines.columns
    )
    home_won = (games["home_runs"] > games["away_runs"]).to_numpy()[:, None]
    winner, loser = np.where(home_won, home, away), np.where(home_won, away, home)
    batted_last = home_won != games["home_bats_first"].to_numpy()[:, None]
    behind = (loser - winner).cumsum(1, np.int16) + winner * batted_last
    whole = (away.sum(1) == games["away_runs"].to_numpy()) & (home.sum(1) == games["home_runs"].to_numpy())
    return pl.Series(behind.max(1).clip(0), dtype=pl.Int8).set(pl.Series(~whole), None)
