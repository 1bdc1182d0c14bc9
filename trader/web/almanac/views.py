"""What each page of the almanac shows."""

from datetime import date
from itertools import groupby
from typing import Any

import polars as pl

from almanac import history
from almanac.edition import as_games
from almanac.franchises import FRANCHISES, franchise_name
from almanac.logs import REGULAR
from almanac.oddities import KINDS
from almanac.replay import replay
from trader.web.almanac.query import Query
from trader.web.almanac.scene import Scene
from trader.web.query import Refusal

View = dict[str, Any]

PAGE = 50
_FEW = 5
_LEAP_YEAR = 2000
"""Days of the year are dates in this one, which has them all."""
_ANNIVERSARY = 25
_CLUB_FIELDS = ("franchise", "opponent")
_NAMES = dict(
    sorted(((code, franchise_name(code)) for code in set(FRANCHISES.values())), key=lambda each: each[::-1])
)


def front(scene: Scene, query: Query) -> View:
    """The lead story is another of the era's classics each day."""
    classics = [game for game in scene.edition.classics if scene.era.first <= game.year <= scene.era.last]
    scores = history.scorigami(scene.era.of(scene.edition.regular))
    found = history.oddities(scene.edition, scene.games)
    lead = classics[scene.today.toordinal() % len(classics)] if classics else None
    return {
        "lead": lead and replay(scene.edition, lead),
        "classics": classics,
        "scores": len(scores),
        "commonest": max(scores, key=lambda score: score.count, default=None),
        "newest": max(scores, key=lambda score: score.first, default=None),
        "counts": {kind: sum(each.kind == kind for each in found) for kind in KINDS},
        "best": history.greatest(scene.games, 3),
    }


def game(scene: Scene, query: Query) -> View:
    found = scene.edition.game((query.game or "").upper())
    if found is None:
        raise Refusal(
            404,
            "The almanac has no such game. An id is the home club, the date, and 0 or the game's number in a "
            "doubleheader, as in NYN198610250.",
        )
    told = replay(scene.edition, found)
    return {
        "game": found,
        "plays": told.plays,
        "missing": told.missing,
        "park": scene.edition.parks.get(found.park or ""),
        "oddities": history.oddities(scene.edition, scene.edition.games.filter(id=found.id)),
    }


def search(scene: Scene, query: Query) -> View:
    """A date or a year that is asked for overrules the era."""
    games = scene.edition.games if query.date or query.year else scene.games
    chosen = {field: _franchise(club, 400) for field in _CLUB_FIELDS if (club := getattr(query, field))}
    for code in chosen.values():
        games = history.of_franchise(games, code)
    if query.date:
        games = games.filter(date=query.date)
    if query.year:
        games = games.filter(year=query.year)
    if query.score:
        losing, winning = sorted(map(int, query.score.split("-")))
        games = games.filter(history.WINNING.eq(winning), history.LOSING.eq(losing), round=REGULAR)
    number, pages = query.page or 1, max(1, -(-games.height // PAGE))
    if number > pages:
        raise Refusal(404, f"That search has no page {number}. Its last is {pages}.")
    # A season reads from its opening day, and anything longer from the latest game back.
    in_order = games if query.date or query.year else games.reverse()
    shown = in_order.slice((number - 1) * PAGE, PAGE)
    return {
        "games": as_games(shown),
        "found": games.height,
        "number": number,
        "pages": pages,
        "clubs": _NAMES,
        "chosen": dict.fromkeys(_CLUB_FIELDS) | chosen,
    }


def scores(scene: Scene, query: Query) -> View:
    return {"scores": history.scorigami(scene.era.of(scene.edition.regular))}


def day(scene: Scene, query: Query) -> View:
    """In winter it turns to the nearest day that has had a game."""
    asked = _day_of_year(scene, query)
    days = scene.games["date"].unique().dt.replace(year=_LEAP_YEAR).unique().sort().to_list() or [asked]
    shown = min(days, key=lambda each: min((each - asked).days % 366, (asked - each).days % 366))
    dates = pl.col("date").dt
    games = scene.games.filter(dates.day() == shown.day, dates.month() == shown.month)
    ago = scene.today.year - pl.col("year")
    ids = set(games["id"])
    return {
        "asked": asked,
        "shown": shown,
        "earlier": max((each for each in days if each < shown), default=days[-1]),
        "later": min((each for each in days if each > shown), default=days[0]),
        "years": games.group_by("date").len().sort("date").rows(),
        "postseason": as_games(games.filter(round="ws")),
        "anniversaries": as_games(games.filter(ago > 0, ago % _ANNIVERSARY == 0)),
        "best": history.greatest(games, _FEW),
        "oddities": history.oddities(scene.edition, games),
        "firsts": [score for score in history.scorigami(scene.edition.regular) if score.first_game in ids],
    }


def all_franchises(scene: Scene, query: Query) -> View:
    return {"franchises": history.franchises(scene.games)}


def franchise(scene: Scene, query: Query) -> View:
    code = _franchise(query.franchise or "", 404)
    games = history.of_franchise(scene.games, code)
    found = next(iter(history.franchises(games, code)), None)
    seasons = found.seasons if found else []
    won = games.filter(
        pl.when(winner="home").then("home_franchise").when(winner="away").then("away_franchise") == code
    )
    return {
        "franchise": found or history.Franchise(code, _NAMES[code], []),
        "names": [
            (name, [each.year for each in run]) for name, run in groupby(seasons, lambda each: each.name)
        ],
        "best": history.greatest(won, _FEW),
        "routs": as_games(won.sort(history.LOSING - history.WINNING, "date").head(_FEW)),
    }


def greatest_games(scene: Scene, query: Query) -> View:
    return {"best": history.greatest(scene.games)}


def oddities(scene: Scene, query: Query) -> View:
    found = history.oddities(scene.edition, scene.games)
    return {"found": {kind: [each for each in found if each.kind == kind] for kind in KINDS}}


def oddity(scene: Scene, query: Query) -> View:
    if query.kind not in KINDS:
        raise Refusal(404, f"The almanac has no such oddity. It has: {', '.join(KINDS)}.")
    return {"found": oddities(scene, query)["found"][query.kind]}


def _franchise(written: str, status: int) -> str:
    """By its own code, or by Retrosheet's for any of its clubs."""
    code = FRANCHISES.get(written.upper(), written.upper())
    if code not in _NAMES:
        raise Refusal(status, f"The almanac has no such franchise. It has: {', '.join(sorted(_NAMES))}.")
    return code


def _day_of_year(scene: Scene, query: Query) -> date:
    if query.month is None and query.day is None:
        return scene.today.replace(year=_LEAP_YEAR)
    try:
        return date(_LEAP_YEAR, query.month or 0, query.day or 0)
    except ValueError:
        raise Refusal(400, "Give a month and a day that it has, as in month=10 and day=25.") from None
