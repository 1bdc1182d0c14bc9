"""The Chadwick Bureau's Persons Register, which links Retrosheet's player ids to MLB's."""

import csv
import io
from typing import NamedTuple

from wire.errors import Malformed
from wire.omissions import LeaveOut, refuse

PARTS = tuple(f"data/people-{digit}.csv" for digit in "0123456789abcdef")
"""Paths from the root of the register's repository."""


class Person(NamedTuple):
    retrosheet: str
    mlbam: int
    born: int | None
    """The year."""


def read_people(part: bytes, leave_out: LeaveOut = refuse) -> list[Person]:
    """Those in one part who have both ids. Most of the register never played in the majors."""
    people = []
    rows = csv.DictReader(io.StringIO(part.decode("utf-8-sig", "replace"), newline=""))
    try:
        if not {"key_retro", "key_mlbam", "birth_year"} <= set(rows.fieldnames or ()):
            raise Malformed("A player register file lacks the columns key_retro, key_mlbam and birth_year.")
        for row in rows:
            retrosheet, mlbam, born = row["key_retro"], row["key_mlbam"], row["birth_year"]
            if retrosheet and mlbam:
                try:
                    people.append(Person(retrosheet, int(mlbam), int(born) if born else None))
                except ValueError as error:
                    leave_out(f"{retrosheet[:20]} in the player register: {error}")
    except csv.Error as error:
        raise Malformed(f"A player register file cannot be read: {error}") from None
    return people
