"""Runs every family, corrects for all the tests together, and merges what survives."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from textwrap import shorten
from typing import NamedTuple

import numpy as np
import polars as pl
from statsmodels.stats.multitest import fdrcorrection

from almanac.lab.comebacks import comebacks
from almanac.lab.families import FAMILIES
from almanac.lab.family import Candidate, Family, Tests
from almanac.lab.games import Games, prepare
from almanac.lab.grouping import Floats, Rows
from almanac.lab.merging import merge
from almanac.lab.report import FALSE_DISCOVERY_RATE, Article, Finding, Question, Report, Tally

_LONGEST_SLUG = 76


class Discovery(NamedTuple):
    family: Family
    question: Tests
    candidate: Candidate
    q: float
    merged: list[tuple[Tests, Candidate]]


class Survey(NamedTuple):
    asked: list[tuple[Family, Tests]]
    discoveries: list[Discovery]
    """The surest first."""


def scan(logs: pl.DataFrame, parks: pl.DataFrame, seed: int, progress: Callable[[str], object]) -> Report:
    progress(f"Fitting residuals to {logs.height:,} games")
    games = prepare(logs, parks, seed)
    asked, discoveries = survey(games, seed, progress)
    progress(f"Resampling {len(discoveries):,} findings")
    rng = np.random.default_rng(seed)
    slugs = _slugs([each.candidate.title for each in discoveries])
    return Report(
        first_year=int(games.year.min()),
        last_year=int(games.year.max()),
        games=logs.height,
        seed=seed,
        articles=[_article(each, slug, rng) for each, slug in zip(discoveries, slugs, strict=True)],
        tallies=[_tally(family, asked, discoveries) for family in FAMILIES],
        comebacks=comebacks(logs),
    )


def survey(games: Games, seed: int, progress: Callable[[str], object]) -> Survey:
    asked = list(_ask(games, seed, progress))
    sizes = [len(tests.p) for _, tests in asked]
    p = np.concatenate([np.empty(0), *(tests.p for _, tests in asked)])
    question = np.repeat(np.arange(len(asked)), sizes)
    family_of_test = np.array([FAMILIES.index(family) for family, _ in asked], int)[question]
    starts = np.cumsum([0, *sizes])
    passed = np.flatnonzero(q_values(p, family_of_test) <= FALSE_DISCOVERY_RATE)
    passed = passed[np.argsort(p[passed], kind="stable")]
    progress(f"Merging the {len(passed):,} of {len(p):,} tests that passed")
    sources = [asked[number] for number in question[passed]]
    places = (passed - starts[question[passed]]).tolist()
    candidates = [tests.describe(place) for (_, tests), place in zip(sources, places, strict=True)]
    speakers = np.array(merge(games, candidates, p[passed].tolist()), int)
    echoes = speakers != np.arange(len(passed))
    # One real effect can pass dozens of overlapping tests, and each would loosen the bar for the rest.
    p[passed[echoes]] = 1
    q = q_values(p, family_of_test)[passed]
    discoveries = [
        Discovery(
            sources[index][0],
            sources[index][1],
            candidates[index],
            float(q[index]),
            [(sources[echo][1], candidates[echo]) for echo in np.flatnonzero(echoes & (speakers == index))],
        )
        for index in np.argsort(q, kind="stable")
        if q[index] <= FALSE_DISCOVERY_RATE
    ]
    return Survey(asked, discoveries)


def _ask(games: Games, seed: int, progress: Callable[[str], object]) -> Iterator[tuple[Family, Tests]]:
    for number, family in enumerate(FAMILIES, 1):
        questions = [tests for tests in family.scan(games, np.random.default_rng(seed)) if len(tests.p)]
        count = sum(len(tests.p) for tests in questions)
        progress(f"{number}/{len(FAMILIES)} {family.heading}: {count:,} tests")
        yield from ((family, tests) for tests in questions)


def q_values(p: Floats, families: Rows) -> Floats:
    """Benjamini-Hochberg over everything, and again within each family, whichever is stricter.

    Over everything alone, the hundreds of real effects of parks would buy false ones for Tuesdays.
    """
    q: Floats = fdrcorrection(p)[1]
    for family in np.unique(families):
        members = families == family
        q[members] = np.maximum(q[members], fdrcorrection(p[members])[1])
    return q


def _article(discovery: Discovery, slug: str, rng: np.random.Generator) -> Article:
    candidate = discovery.candidate
    low, high = candidate.interval(rng)
    finding = Finding(
        family=discovery.family.name,
        title=candidate.title,
        stat=candidate.stat,
        clubs=candidate.clubs,
        first_year=candidate.first_year,
        last_year=candidate.last_year,
        effect=round(candidate.effect, 4),
        interval=(round(low, 4), round(high, 4)),
        q=float(f"{discovery.q:.2g}"),
    )
    return Article(
        slug=slug,
        finding=finding,
        text=candidate.text,
        unit=candidate.unit,
        chart=candidate.chart,
        examples=candidate.examples(),
        question=discovery.question.label,
        merged=[each.title for _, each in discovery.merged],
    )


def _slugs(titles: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    slugs = []
    for title in titles:
        words = " ".join(re.findall("[a-z0-9]+", title.lower().replace("'", "")))
        slug = shorten(words, _LONGEST_SLUG, placeholder="").replace(" ", "-")
        seen[slug] += 1
        slugs.append(slug if seen[slug] == 1 else f"{slug}-{seen[slug]}")
    return slugs


def _tally(family: Family, asked: Sequence[tuple[Family, Tests]], discoveries: Sequence[Discovery]) -> Tally:
    questions = []
    for tests in (tests for asker, tests in asked if asker is family):
        found = sum(each.question is tests for each in discoveries)
        merged = sum(source is tests for each in discoveries for source, _ in each.merged)
        questions.append(Question(tests.label, len(tests.p), found, merged))
    return Tally(family.name, family.heading, family.asks, family.null, questions)
