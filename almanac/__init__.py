"""Baseball's history, from Retrosheet. No tick imports it, and all but this file needs the extra."""

from importlib.util import find_spec

from wire.errors import Problem

CREDIT = (
    "The information used here was obtained free of charge from and is copyrighted by Retrosheet. "
    'Interested parties may contact Retrosheet at "www.retrosheet.org".'
)
"""Retrosheet allows any use of its data, provided that this is shown prominently."""


class NotInstalled(Problem):
    code = "not_installed"


def require_extra(module: str = "polars") -> None:
    if find_spec(module) is None:
        raise NotInstalled(
            "The almanac needs libraries that are not installed. Install Stakebook with its almanac extra: "
            "in its checkout, run pip install '.[almanac]'."
        )
