"""The almanac's folder, and the publisher that fills it."""

import io
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from wire.errors import Problem
from wire.http import Service

FORMAT = 1
"""Raise it when a stored table changes. The next build then starts afresh."""


class Damaged(Problem):
    code = "almanac_damaged"


@dataclass(frozen=True)
class Store:
    folder: Path
    publisher: Service
    last_year: int
    """The latest season that can have been published."""
    report: Callable[[str], None]
    refresh: bool = False
    """Download again what is stored, for the publisher's corrections."""

    def wants(self, part: Path) -> bool:
        return self.refresh or not part.exists()

    def part(self, table: str, name: str) -> Path:
        return parts_folder(self.folder) / table / f"{name}.parquet"


def parts_folder(folder: Path) -> Path:
    return folder / f"v{FORMAT}"


def read_table(path: Path, where: pl.Expr | bool = True, columns: Sequence[str] = ("*",)) -> pl.DataFrame:
    try:
        # With `glob`, a bracket or a star in the name of the user's folder would be taken for a pattern.
        return pl.scan_parquet(path, glob=False).filter(where).select(columns).collect()
    except (pl.exceptions.PolarsError, OSError):
        raise Damaged(f"{path} is missing or damaged. Run `trader almanac build --refresh`.") from None


def write_table(table: pl.DataFrame, path: Path, level: int = 3, rows: int | None = None) -> None:
    table.write_parquet(packed := io.BytesIO(), compression_level=level, row_group_size=rows)
    write_file(path, packed.getvalue())


def write_file(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, and never a part of either."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(f".{os.getpid()}.unfinished")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
