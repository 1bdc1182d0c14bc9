"""`trader almanac build`. Each season is stored as it comes, so a build that is stopped carries on."""

import polars as pl

from almanac.logs import load_logs
from almanac.parks import load_parks
from almanac.seasons import Season, read_season
from almanac.store import Store, parts_folder, write_table
from almanac.tables import Tables, derive_tables
from wire.errors import Malformed
from wire.omissions import counted

ROW_GROUP = 20_000
"""A replay reads only the group that holds its game."""
_ZIPS = {"eve": "", "post": " postseason"}


def build(store: Store, years: range) -> Tables:
    """Every game log, and the play-by-play of `years`. The pages change only at the end."""
    logs = load_logs(store, postseason=True)
    unreadable = []
    for year in years:
        for kind, title in _ZIPS.items():
            try:
                if told := _store_season(store, f"{year}{kind}", logs.filter(year=year)):
                    store.report(f"Plays {year}{title}: {told}")
            except Malformed as error:
                unreadable.append(f"{year}{kind}.zip")
                store.report(f"Plays {year}{title}: not stored. {error}")
    store.report("Working out win probabilities and oddities")
    folder = parts_folder(store.folder)
    tables = derive_tables(folder, logs, load_parks(store))
    for name, table in tables._asdict().items():
        write_table(table, folder / f"{name}.parquet")
    if unreadable:
        raise Malformed(
            f"The almanac is built, but Retrosheet's {', '.join(unreadable)} could not be read. "
            "Run this again to try once more."
        )
    return tables


def _store_season(store: Store, name: str, logs: pl.DataFrame) -> str | None:
    """Says what it stored, if anything."""
    if not store.wants(store.part("accounts", name)):
        return None
    if (events := store.publisher.get_if_published(f"/events/{name}.zip")) is None:
        return None
    scores = {
        game: (away, home) for game, away, home in logs.select("id", "away_runs", "home_runs").iter_rows()
    }
    faults: list[str] = []
    season = read_season(events, scores, faults.append)
    for table, rows in zip(Season._fields, season, strict=True):
        write_table(rows, store.part(table, name), rows=ROW_GROUP)
    return f"{season.accounts.height:,} games, {season.plays.height:,} plays{counted(faults)}"
