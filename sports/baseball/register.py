"""The Chadwick Bureau's Persons Register, which links Retrosheet's player ids to MLB's."""

import csv
import io
from typing import NamedTuple

from wire.errors import Malformed

PARTS = tuple(f"data/people-{digit}.csv" for digit in "0123456789abcdef")
"""Paths from the root of the register's repository."""


class Person(NamedTuple):
    retrosheet: str
    mlbam: int
    born: int | None
    """The year."""


def read_people(part: bytes) -> list[Person]:
    """Those in one part who have both ids. Most of the register never played in the majors."""
    try:
        rows = csv.DictReader(io.StringIO(part.decode("utf-8-sig"), newline=""))
        if not {"key_retro", "key_mlbam", "birth_year"} <= set(rows.fieldnames or ()):
            raise Malformed("A player register file lacks the columns key_retro, key_mlbam and birth_year.")
        return [
            Person(
                row["key_retro"], int(row["key_mlbam"]), int(row["birth_year"]) if row["birth_year"] else None
            )
            for row in rows
            if row["key_retro"] and row["key_mlbam"]
        ]
    except (ValueError, csv.Error) as error:
        raise Malformed(f"A player register file cannot be read: {error}") from None
