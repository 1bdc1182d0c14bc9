"""What each of the Lab's pages shows. The era filter keeps the findings whose years touch the era."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from almanac.franchises import FRANCHISES, franchise_name
from almanac.lab.report import FALSE_DISCOVERY_RATE, PROOF_FILE, SHIPPED, Article, Proof, Report, latest, read
from trader.web.almanac.query import Query
from trader.web.almanac.scene import Scene
from trader.web.lab.bars import lay_out
from trader.web.query import Refusal

_ON_THE_FRONT = 4
_RELATED = 5


def front(scene: Scene, query: Query) -> dict[str, Any]:
    """The lead is the surest finding about a club, since a visitor comes for clubs."""
    report = _report(scene)
    articles = _of_era(scene, report)
    lead = next((each for each in articles if each.finding.clubs), None)
    columns = [
        {"tally": tally, "count": len(found), "articles": found[:_ON_THE_FRONT]}
        for tally in report.tallies
        for found in [[each for each in articles if each.finding.family == tally.family]]
    ]
    return _totals(report) | {
        "lead": lead,
        "layout": lead and lay_out(lead),
        "columns": columns,
        "comebacks": report.comebacks,
    }


def family(scene: Scene, query: Query) -> dict[str, Any]:
    report = _report(scene)
    tally = next((each for each in report.tallies if each.family == query.kind), None)
    if tally is None:
        names = ", ".join(each.family for each in report.tallies)
        raise Refusal(404, f"The Lab has no such family. They are: {names}.")
    return {
        "tally": tally,
        "articles": [each for each in _of_era(scene, report) if each.finding.family == tally.family],
    }


def finding(scene: Scene, query: Query) -> dict[str, Any]:
    report = _report(scene)
    article = next((each for each in report.articles if each.slug == query.finding), None)
    if article is None:
        raise Refusal(404, "The Lab has no such finding. A later scan may have dropped it.")
    franchises = _franchises(article)
    return _totals(report) | {
        "article": article,
        "layout": lay_out(article),
        "tally": next(each for each in report.tallies if each.family == article.finding.family),
        "franchises": {code: franchise_name(code) for code in franchises},
        # A scan may have read a season that is newer than the almanac.
        "last_game": scene.edition.games["date"].max(),
        "related": [
            each
            for each in report.articles
            if each is not article and set(franchises) & set(_franchises(each))
        ][:_RELATED],
    }


def method(scene: Scene, query: Query) -> dict[str, Any]:
    report = _report(scene)
    return _totals(report) | {"tallies": report.tallies, "proof": read(SHIPPED / PROOF_FILE, Proof)}


def _totals(report: Report) -> dict[str, Any]:
    return {
        "first_year": report.first_year,
        "last_year": report.last_year,
        "games": report.games,
        "tests": report.tests,
        "findings": len(report.articles),
        "false_discovery_rate": FALSE_DISCOVERY_RATE,
    }


def _franchises(article: Article) -> list[str]:
    return list(dict.fromkeys(FRANCHISES[club] for club in article.finding.clubs if club in FRANCHISES))


def _of_era(scene: Scene, report: Report) -> list[Article]:
    era = scene.era
    return [
        each
        for each in report.articles
        if each.finding.first_year <= era.last and era.first <= each.finding.last_year
    ]


def _report(scene: Scene) -> Report:
    path = latest(scene.folder)
    return _read(path, path.stat().st_mtime_ns)


@lru_cache(1)
def _read(path: Path, written: int) -> Report:
    return read(path, Report)
