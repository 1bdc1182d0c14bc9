"""Remakes the tables that ship in the package, from a build."""

from pathlib import Path

import polars as pl

from almanac.classics import CLASSICS
from almanac.edition import SHIPPED_PLAYS, Edition
from almanac.history import greatest
from almanac.store import read_table, write_table
from almanac.tables import Tables
from wire.errors import BadInput

_TIGHTEST = 19


def ship(built: Path, out: Path) -> int:
    """The plays of the classics, the oddities and the greatest games go too. Gives the bytes written."""
    edition = Edition(built) if (built / "games.parquet").is_file() else None
    played = edition.games.drop_nulls("stored_in") if edition else pl.DataFrame({"id": []})
    if edition is None or CLASSICS.keys() - set(played["id"]):
        raise BadInput("This needs a build that has every classic game. Run `trader almanac build` first.")
    best = greatest(edition.games)
    listed = (game.id for game in (*best.comebacks, *best.deficits, *best.tensest))
    chosen = played.filter(pl.col("id").is_in([*CLASSICS, *edition.oddities["game"], *listed]))
    ids = chosen["id"].to_list()
    tables = {name: read_table(built / f"{name}.parquet") for name in Tables._fields}
    tables["games"] = edition.games.with_columns(
        stored_in=pl.when(pl.col("id").is_in(ids)).then(pl.lit(SHIPPED_PLAYS))
    )
    for table in ("plays", "lineups"):
        tables[f"{table}/{SHIPPED_PLAYS}"] = pl.concat(
            read_table(built / table / f"{name}.parquet", pl.col("game").is_in(ids))
            for name in chosen["stored_in"].unique().sort()
        )
    for name, rows in tables.items():
        write_table(rows, out / f"{name}.parquet", _TIGHTEST, rows.height)
    return sum((out / f"{name}.parquet").stat().st_size for name in tables)
