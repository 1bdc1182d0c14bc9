"""The interface between a family of analysis and the scan."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from almanac.lab.games import Games
from almanac.lab.grouping import Floats, Rows
from almanac.lab.inference import Interval
from almanac.lab.report import Chart, Example

RESIDUAL = "residual"


class Footprint(NamedTuple):
    """A claim that the rows `inside` had `shift` more of a statistic than the rows `outside`."""

    column: int
    inside: Rows
    outside: Rows
    shift: float
    scope: str
    """Only findings of one scope can account for each other: a park's long-run effect is in no residual."""


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A test that passed, put into words. It is merged by its `topic`, and then by its `footprint`."""

    title: str
    text: str
    stat: str
    clubs: list[str]
    first_year: int
    last_year: int
    effect: float
    unit: str
    interval: Interval
    chart: Chart
    examples: Callable[[], list[Example]] = list
    footprint: Footprint | None = None
    topic: Hashable = None
    """Candidates on one topic whose years overlap say the same thing."""
    moment: tuple[int, int] | None = None
    """The years that count for that, if not all of its own."""


class Tests(NamedTuple):
    """One question, asked many times."""

    label: str
    p: Floats
    """One for every test that was made, whatever came of it."""
    describe: Callable[[int], Candidate]


class Family(NamedTuple):
    name: str
    heading: str
    asks: str
    null: str
    """What its p-values suppose, in words for the method page."""
    scan: Callable[[Games, np.random.Generator], Iterable[Tests]]


def chart(caption: str, years: Rows, values: Floats, usual: Floats | None = None) -> Chart:
    known = ~np.isnan(values)
    lines = [[float(f"{value:.3g}") for value in line[known]] for line in (values, usual) if line is not None]
    return Chart(caption, years[known].tolist(), *lines)
