"""The names of parks."""

import polars as pl

from almanac.store import Store, read_table, write_table
from wire.errors import Malformed

_COLUMNS = {"PARKID": "park", "NAME": "name", "CITY": "city", "STATE": "state"}
_UNLISTED = (
    ("BST01", "Bristol Motor Speedway", "Bristol", "TN"),
    ("SAC01", "Sutter Health Park", "West Sacramento", "CA"),
    ("SEO01", "Gocheok Sky Dome", "Seoul", "South Korea"),
    ("TAM02", "George M. Steinbrenner Field", "Tampa", "FL"),
)
"""First used after the list's 2023 edition."""


def load_parks(store: Store) -> pl.DataFrame:
    """`park`, `name`, `city` and `state`. A park may be missing, and then goes by its code."""
    path = store.part("parks", "parks")
    if store.wants(path) and (listed := store.publisher.get_if_published("/ballparks.csv")):
        try:
            parks = pl.read_csv(listed, columns=list(_COLUMNS), infer_schema=False, encoding="utf8-lossy")
        except pl.exceptions.PolarsError:
            raise Malformed(f"Retrosheet's ballparks.csv is not a table of {', '.join(_COLUMNS)}.") from None
        write_table(parks.rename(_COLUMNS), path)
    unlisted = pl.DataFrame(_UNLISTED, list(_COLUMNS.values()), orient="row")
    known = pl.concat([read_table(path), unlisted]) if path.exists() else unlisted
    return known.unique("park", keep="first", maintain_order=True)
