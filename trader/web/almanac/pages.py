"""The almanac's pages. Each has a template of its name, and each also takes `era`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from starlette.routing import compile_path

from almanac import CREDIT
from almanac.classics import CLASSICS
from almanac.eras import ALL, ERAS
from almanac.oddities import KINDS
from trader.web.almanac import views, wording
from trader.web.almanac.query import Query
from trader.web.almanac.scene import Scene
from trader.web.lab import views as lab
from trader.web.query import Refusal


class Page(NamedTuple):
    path: str
    view: Callable[[Scene, Query], dict[str, Any]]
    """Gives the template's variables, which are also the page's JSON."""
    takes: tuple[str, ...] = ()
    published: Callable[[Query], bool] = lambda query: True
    """Whether a snapshot has it."""
    scripted: bool = False


PAGES = {
    "front": Page("/almanac", views.front),
    "search": Page(
        "/almanac/games",
        views.search,
        ("date", "year", "franchise", "opponent", "score", "page"),
        lambda query: False,
    ),
    "game": Page("/almanac/games/{game}", views.game, ("game",), lambda query: query.game in CLASSICS, True),
    "scorigami": Page("/almanac/scorigami", views.scores),
    "day": Page("/almanac/day", views.day, ("month", "day"), lambda query: query.month is None),
    "franchises": Page("/almanac/franchises", views.all_franchises),
    "franchise": Page("/almanac/franchises/{franchise}", views.franchise, ("franchise",)),
    "greatest": Page("/almanac/greatest", views.greatest_games),
    "oddities": Page("/almanac/oddities", views.oddities),
    "oddity": Page("/almanac/oddities/{kind}", views.oddity, ("kind",)),
    "lab": Page("/lab", lab.front),
    "lab_method": Page("/lab/method", lab.method),
    "lab_family": Page("/lab/families/{kind}", lab.family, ("kind",)),
    "lab_finding": Page("/lab/findings/{finding}", lab.finding, ("finding",)),
}
FOR_TEMPLATES: dict[str, Any] = {
    "ALL": ALL,
    "CLASSICS": CLASSICS,
    "CREDIT": CREDIT,
    "ERAS": ERAS,
    "KINDS": KINDS,
    "say": wording,
}
_PATTERNS = {name: compile_path(page.path)[0] for name, page in PAGES.items()}


def find_page(path: str) -> tuple[str, dict[str, str]]:
    """Its name, and the parameters in its path."""
    for name, pattern in _PATTERNS.items():
        if found := pattern.match(path.removesuffix("/")):
            return name, found.groupdict()
    raise Refusal(404, "The almanac has nothing at that address.")
