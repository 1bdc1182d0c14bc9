"""An invented league whose clubs differ from season to season, and in which nothing else is true."""

from datetime import date, timedelta
from functools import cache

import numpy as np
import polars as pl

from almanac.franchises import FRANCHISES
from almanac.logs import BOX_SCORE

CLUBS = np.array(["BOS", "CHA", "CLE", "DET", "NYA", "PHA", "SLA", "WS1"])
PARKS = pl.DataFrame(
    {"park": [f"{club}01" for club in CLUBS], "name": [f"{club} Field" for club in CLUBS], "state": "ZZ"}
)
_SERIES, _LENGTH = 44, 3


@cache
def league(first=1920, last=1939, seed=0):
    rng = np.random.default_rng(seed)
    seasons = last - first + 1
    pairs = rng.permuted(np.tile(np.arange(len(CLUBS)), (seasons * _SERIES, 1)), axis=1)
    away, home = np.repeat(pairs, _LENGTH, axis=0).reshape(-1, 2).T
    season, slot = np.divmod(np.arange(len(away)) // (len(CLUBS) // 2), _SERIES * _LENGTH)
    days = [
        date(first + int(s), 4, 15) + timedelta(int(n + n // 5)) for s, n in zip(season, slot, strict=True)
    ]
    strength = np.exp(rng.normal(0, 0.1, (seasons, len(CLUBS))))
    columns = {}
    for side, club in (("away", away), ("home", home)):
        form = strength[season, club]
        innings = rng.poisson(0.5 * form[:, None] * rng.gamma(0.6, 1 / 0.6, (len(club), 9)))
        columns |= {f"{side}_{name}": np.zeros(len(club), np.int16) for name in BOX_SCORE} | {
            side: CLUBS[club],
            f"{side}_franchise": [FRANCHISES[code] for code in CLUBS[club]],
            f"{side}_league": "AL",
            f"{side}_innings": pl.Series(innings.astype(np.int8)).arr.to_list(),
            f"{side}_runs": innings.sum(axis=1),
            f"{side}_homers": rng.poisson(0.3 * form),
            f"{side}_strikeouts": rng.poisson(4 / form),
            f"{side}_walks": rng.poisson(3 * form),
            f"{side}_errors": rng.poisson(1 / form),
        }
    umpire = [f"Umpire {number}" for number in rng.integers(10, 22, len(away))]
    games = pl.DataFrame(columns | {"date": days, "plate_umpire": umpire, "plate_umpire_name": umpire})
    return games.with_columns(
        id=pl.concat_str("home", pl.col("date").dt.strftime("%Y%m%d0")),
        year=pl.col("date").dt.year(),
        park=pl.col("home") + "01",
        night=pl.Series(rng.random(len(away)) < 0.4),
        number=0,
        outs=54,
        forfeit=pl.lit(None, pl.String),
        home_bats_first=False,
    ).sort("date", "id")
