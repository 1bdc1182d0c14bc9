"""Shows that the scan finds nothing where there is nothing, and how large an effect it needs."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from almanac.lab.families import schedule
from almanac.lab.games import prepare
from almanac.lab.planting import KINDS, Kind, Planter
from almanac.lab.report import Power
from almanac.lab.scan import Discovery, survey
from almanac.logs import BOX_SCORE

_GROWTH = 1.25
_PLAYED = (
    *("outs", "forfeit", "home_bats_first"),
    *(f"{side}_{name}" for side in ("away", "home") for name in ("runs", "innings", *BOX_SCORE)),
)


def shuffle(logs: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Each game keeps its date, clubs, park and umpire, and takes the box score of another of its season."""
    ordered = logs.sort("date", "id")
    order = np.lexsort([rng.random(logs.height), ordered["year"].to_numpy()])
    return ordered.with_columns(pl.col(_PLAYED).gather(order))


def false_findings(
    logs: pl.DataFrame, parks: pl.DataFrame, seeds: int, progress: Callable[[str], object]
) -> list[list[str]]:
    """The schedule is still scanned, as its real findings loosen the bar for the rest, but not counted."""
    titles = []
    for seed in range(seeds):
        found = _discover(shuffle(logs, np.random.default_rng(seed)), parks, seed)
        titles.append([each.candidate.title for each in found if each.family is not schedule.FAMILY])
        progress(f"Shuffle {seed + 1}/{seeds}: {len(titles[-1])} found")
    return titles


def power(
    logs: pl.DataFrame,
    parks: pl.DataFrame,
    seeds: int,
    progress: Callable[[str], object],
    kinds: Sequence[Kind] = KINDS,
) -> list[Power]:
    """Each trial plants every kind at every size.

    A finding that the untouched logs also give earns no credit, unless its effect has clearly grown.
    """
    if not seeds:
        return []
    known = {each.candidate.title: each.candidate.effect for each in _discover(logs, parks, 0)}
    plan = [(kind, size) for kind in kinds for size in kind.sizes]
    hits: Counter[int] = Counter()
    for seed in range(seeds):
        planter = Planter(logs, np.random.default_rng(seed))
        targets = [kind.plant(planter, size) for kind, size in plan]
        new = [each.candidate for each in _discover(planter.logs, parks, seed)]
        new = [each for each in new if abs(each.effect) > _GROWTH * abs(known.get(each.title, 0))]
        found = [number for number, target in enumerate(targets) if any(map(target.matches, new))]
        hits.update(found)
        progress(f"Planting {seed + 1}/{seeds}: {len(found)} of {len(plan)} found")
    return [
        Power(kind.label, kind.unit.format(size), seeds, hits[number])
        for number, (kind, size) in enumerate(plan)
    ]


def _discover(logs: pl.DataFrame, parks: pl.DataFrame, seed: int) -> list[Discovery]:
    return survey(prepare(logs, parks, seed), seed, lambda _: None).discoveries
