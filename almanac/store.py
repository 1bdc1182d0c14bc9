"""The almanac's folder, and the publisher that fills it."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from wire.errors import Refused
from wire.http import Service

FORMAT = 1
"""Raise it when a stored table changes. The next build then starts afresh."""


@dataclass(frozen=True)
class Store:
    folder: Path
    publisher: Service
    last_year: int
    """The latest season that can have been published."""
    report: Callable[[str], object]

    def download(self, path: str) -> bytes | None:
        """None if it is not published."""
        try:
            return self.publisher.get(path)
        except Refused as error:
            if error.status != 404:
                raise
            return None

    def part(self, table: str, name: str) -> Path:
        return parts_folder(self.folder) / table / f"{name}.parquet"


def parts_folder(folder: Path) -> Path:
    return folder / f"v{FORMAT}"


def write_table(table: pl.DataFrame, path: Path, level: int = 3) -> None:
    """A reader sees the old file or the new one, and never a part of either."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(f".{os.getpid()}.unfinished")
    table.write_parquet(unfinished, compression_level=level)
    unfinished.replace(path)
