"""What every import does with its files."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import Field

from wire.errors import BadInput
from wire.table import Row, read_table

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

Chance = Annotated[float, Field(ge=0, le=1)]


def rows_of(paths: Sequence[Path], layout: type[Row]) -> Iterator[Row]:
    for path in paths:
        yield from some(read_table(path, layout), path)


def some(rows: Iterator[Row], path: Path) -> Iterator[Row]:
    """The file's rows, unless it has none."""
    first = next(rows, None)
    if first is None:
        raise BadInput(f"{path} has a header and no rows.")
    yield first
    yield from rows


def distinct(records: Iterable[T], key: Callable[[T], K]) -> dict[K, T]:
    """A repeated record counts once. Two that differ under one key are refused, as neither can be trusted."""
    found: dict[K, T] = {}
    for record in records:
        if found.setdefault(key(record), record) != record:
            raise BadInput(f"Two rows for {key(record)} disagree. Keep one. Nothing was imported.")
    return found


def summary(count: int, what: str, left_out: Mapping[str, int]) -> str:
    notes = [f" Left out {rows:,} rows {why}." for why, rows in left_out.items() if rows]
    return f"Imported {count:,} {what}." + "".join(notes)
