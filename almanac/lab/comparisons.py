"""Turns a contrast's verdicts into candidates, in the words that a family gives it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from almanac.lab.contrast import DECADE, QUARTER_CENTURY, Contrast, Verdicts, judge
from almanac.lab.family import RESIDUAL, Candidate, Footprint, Tests, chart
from almanac.lab.games import Games
from almanac.lab.grouping import Floats, Rows
from almanac.lab.inference import ratio_interval
from almanac.lab.measures import COLUMN, MEASURES, WINS, Measure, amount, did, games_had, per_game, years
from almanac.lab.report import Chart

_SPANS = {None: "over all seasons", DECADE: "by decade", QUARTER_CENTURY: "by quarter-century"}


class Words(NamedTuple):
    who: str
    """Such as "The Boston Braves". Empty where the statistic is both clubs' together."""
    setting: str
    """Such as "on Tuesdays"."""
    against: str
    """Such as "in their other games of the same seasons"."""
    clubs: list[str]
    than: str = ""
    """For the title, such as "than usual"."""


@dataclass(frozen=True)
class Comparison:
    games: Games
    contrast: Contrast
    words: Callable[[dict[str, Any], Rows], Words]
    """From a subject's key and its rows."""
    measures: Sequence[Measure] = MEASURES
    scope: str = RESIDUAL
    """Of what both clubs had together. No residual is free of a park's edge for its home club."""
    counts: Floats | None = None
    """What the columns count, if not `MEASURES`. Such findings are merged only with their own subject's."""

    def tests(self, label: str, *spans: int | None, mostly_null: bool = False) -> Iterator[Tests]:
        for span in spans:
            verdicts = judge(self.contrast, span, mostly_null=mostly_null)
            yield Tests(f"{label}, {_SPANS[span]}", verdicts.p, partial(self._describe, verdicts))

    def _describe(self, verdicts: Verdicts, test: int) -> Candidate:
        contrast, sums = self.contrast, self.contrast.seasons
        column = int(verdicts.column[test])
        measure = self.measures[column]
        effect = float(verdicts.effect[test])
        seasons = verdicts.seasons(test)
        seasons = seasons[sums.weight[seasons, column] > 0]
        rows = contrast.known(contrast.inside(seasons), column)
        first, last = contrast.year[seasons[[0, -1]]].tolist()
        key = contrast.key(seasons[0])
        words = self.words(key, rows)
        together = not words.who and column != WINS
        counts = (self.games.observed if self.counts is None else self.counts)[:, column]
        counts = counts[rows] + counts[rows ^ 1] if together else counts[rows]
        unit = per_game(measure, together)
        return Candidate(
            title=f"{_claim(words, measure, effect)}, {years(first, last)}",
            text=_sentence(
                f"In {len(rows):,} games {words.setting} from {first} to {last},",
                f"{_holder(words.who, together)} had {amount(measure, effect)} than {words.against}.",
                _level(measure, counts),
            ),
            stat=measure.name,
            clubs=words.clubs,
            first_year=first,
            last_year=last,
            effect=effect,
            unit=unit,
            interval=ratio_interval(
                sums.excess[seasons, column], sums.weight[seasons, column], float(verdicts.error[test])
            ),
            chart=self._chart(seasons, column, unit),
            examples=partial(self.games.examples, rows, counts, effect, measure.noun),
            footprint=self._footprint(rows, column, effect, together),
            topic=None if self.counts is None else (*key.values(), measure),
        )

    def _chart(self, seasons: Rows, column: int, unit: str) -> Chart:
        """All the subject's seasons, but for those so short that their bars would dwarf the rest."""
        subject, sums = self.contrast.subject, self.contrast.seasons
        life = np.flatnonzero(subject == subject[seasons[0]])
        life = life[sums.weight[life, column] > np.median(sums.weight[seasons, column]) / 4]
        effects = sums.excess[life, column] / sums.weight[life, column]
        return chart(f"The difference in each season, in {unit}", self.contrast.year[life], effects)

    def _footprint(self, rows: Rows, column: int, effect: float, together: bool) -> Footprint | None:
        if self.counts is not None:
            return None
        scope = self.scope if together else RESIDUAL
        return footprint(MEASURES[column], rows, self.contrast.outside(rows, column), effect, scope, together)


def footprint(
    measure: Measure, inside: Rows, outside: Rows, effect: float, scope: str, together: bool
) -> Footprint:
    """In terms of a recorded statistic, for one club at a time."""
    if together:
        inside, outside = (np.concatenate([rows, rows ^ 1]) for rows in (inside, outside))
        return Footprint(COLUMN[measure.name], inside, outside, effect / 2, scope)
    if measure.opposite:
        return Footprint(COLUMN[measure.opposite], inside ^ 1, outside ^ 1, effect, scope)
    return Footprint(COLUMN[measure.name], inside, outside, effect, scope)


def _sentence(*phrases: str) -> str:
    return " ".join(" ".join(phrases).split())


def _claim(words: Words, measure: Measure, effect: float) -> str:
    ending = _sentence(words.than, words.setting)
    if words.who:
        return _sentence(words.who, did(measure, effect), ending)
    return games_had(measure, effect, ending)


def _holder(who: str, together: bool) -> str:
    if who:
        return who[0].lower() + who[1:]
    return "the two clubs together" if together else "the home club"


def _level(measure: Measure, counts: Floats) -> str:
    if measure.name == "wins":
        return f"The record in those games was {(counts == 1).sum():,}\N{EN DASH}{(counts == 0).sum():,}."
    return f"The average in those games was {np.nanmean(counts):.2f}."
