"""How good the win probability is, on seasons that it was not fitted on."""

from pathlib import Path

import numpy as np
import polars as pl
from msgspec import Struct
from scipy.special import ndtr

from almanac.tables import stored_seasons, stored_situations
from almanac.win_probability import Chain, Floats, count_transitions
from wire.errors import BadInput

_SUREST = 1e-6
"""Log loss has no limit otherwise. It applies to both forecasts."""


class Decile(Struct):
    start: float
    plays: int
    forecast: float
    happened: float


class Calibration(Struct):
    seasons: list[int]
    games: int
    plays: int
    log_loss: float
    baseline_log_loss: float
    seasons_better: int
    mean_leverage: float
    deciles: list[Decile]


def calibrate(folder: Path) -> Calibration:
    """Each regular season is forecast from the others alone. Games that ended level are left out."""
    names = [name for name in stored_seasons(folder) if name.endswith("eve")]
    if len(names) < 2:
        raise BadInput("This needs the plays of two seasons or more. Run `trader almanac build` first.")
    transitions = pl.concat(count_transitions(stored_situations(folder, name)) for name in names)
    cells = pl.concat(_held_out(stored_situations(folder, name), transitions) for name in names)
    seasons = cells.group_by("year").agg(pl.all().sum()).sort("year")
    total = seasons.sum().row(0, named=True)
    deciles = cells.group_by("decile").agg(pl.all().sum()).sort("decile")
    return Calibration(
        seasons=seasons["year"].to_list(),
        games=total["games"],
        plays=total["plays"],
        log_loss=total["loss"] / total["plays"],
        baseline_log_loss=total["baseline_loss"] / total["plays"],
        seasons_better=seasons.filter(pl.col("loss") < pl.col("baseline_loss")).height,
        mean_leverage=total["leverage"] / total["plays"],
        deciles=[
            Decile(decile / 10, plays, forecast / plays, won / plays)
            for decile, plays, forecast, won in deciles.select("decile", "plays", "p_before", "won").rows()
        ],
    )


def _held_out(season: pl.DataFrame, transitions: pl.DataFrame) -> pl.DataFrame:
    """Sums by decile, so that no more than one season's plays are in memory."""
    year = season["year"][0]
    chain = Chain(transitions.filter(pl.col("year") != year), year)
    margin = (pl.col("runs") * (2 * pl.col("side") - 1)).sum().over("game")
    rated = chain.rate(season).filter(margin != 0).with_columns(won=margin > 0)

    def loss(forecast: str) -> pl.Expr:
        chance = pl.when("won").then(forecast).otherwise(1 - pl.col(forecast))
        return -chance.clip(_SUREST).log().sum()

    return (
        rated.with_columns(baseline=normal_curve(chain, rated), games=pl.col("game").is_first_distinct())
        .group_by("year", decile=(pl.col("p_before") * 10).floor().clip(0, 9))
        .agg(
            pl.col("games", "p_before", "won", "leverage").sum(),
            plays=pl.len(),
            loss=loss("p_before"),
            baseline_loss=loss("baseline"),
        )
    )


def normal_curve(chain: Chain, situations: pl.DataFrame) -> Floats:
    """The usual approximation: the lead plus run expectancy, on a normal curve as wide as what is left.

    It is given the same seasons as the chain, the home club's advantage, and the variance of each state.
    """
    by_side = chain.runs_to_come()
    runs = np.arange(by_side.shape[-1])
    mean = by_side @ runs
    variance = by_side @ runs**2 - mean**2
    side, state, lead, half, innings = (
        situations[name].to_numpy() for name in ("side", "state", "lead", "half", "scheduled_innings")
    )
    halves_left = np.maximum(2 * innings - 1 - half, 1 - half % 2)
    ours, theirs = halves_left // 2, (halves_left + 1) // 2
    expected = lead + mean[side, state] + ours * mean[side, 0] - theirs * mean[1 - side, 0]
    spread = np.sqrt(variance[side, state] + ours * variance[side, 0] + theirs * variance[1 - side, 0])
    # Within half a run is a tie, which is worth half a win.
    chance = (ndtr((expected - 0.5) / spread) + ndtr((expected + 0.5) / spread)) / 2
    for_home: Floats = np.where(side == 1, chance, 1 - chance)
    return for_home
