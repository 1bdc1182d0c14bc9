"""The almanac's part of the site. Polars is loaded when its first page is asked for, and not before."""

import hashlib
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib.resources import files
from typing import Any, NamedTuple, Protocol
from urllib.parse import quote, urlencode

import jinja2
import msgspec
import structlog

from trader.settings import Settings
from trader.web import lab
from trader.web.almanac.query import Query
from trader.web.query import Refusal, parse
from wire.clock import Clock, eastern_day
from wire.errors import Problem

log = structlog.get_logger()

ROOTS = ("/almanac", "/api/almanac", "/lab", "/api/lab")
"""Every address under these is the almanac's."""
_ASSETS = {"almanac.css": "text/css", "lab.css": "text/css", "replay.js": "text/javascript"}


class Reply(NamedTuple):
    body: bytes
    media_type: str
    policy: str
    lasting: bool = False


class Links(Protocol):
    snapshot: bool

    def place(self, address: str, file: str, content: Callable[[], bytes]) -> str:
        """A server gives the address. A snapshot gives the file, and writes the content there."""


class Section:
    def __init__(
        self, settings: Settings, clock: Clock, site: jinja2.Environment, links: Links, policy: str
    ) -> None:
        self._settings, self._clock, self._links = settings, clock, links
        self._policy = policy
        folders = [jinja2.PackageLoader(package) for package in (__package__, lab.__name__)]
        own = jinja2.PrefixLoader({"almanac": jinja2.ChoiceLoader(folders)})
        self._templates = site.overlay(loader=jinja2.ChoiceLoader(list(filter(None, (own, site.loader)))))

    def front(self) -> str:
        """For the site's own pages to link to."""
        return self._links.place("/almanac", "almanac.html", self._front_file)

    def answer(self, path: str, given: Iterable[tuple[str, str]]) -> Reply:
        if (name := path.removeprefix("/almanac/")) in _ASSETS:
            return Reply(_asset(name), _ASSETS[name], self._policy, lasting=True)
        from almanac import NotInstalled, require_extra

        try:
            require_extra()
            from trader.web.almanac.pages import PAGES, find_page

            as_json = path.startswith("/api")
            name, in_path = find_page(path.removeprefix("/api"))
            query = parse([*in_path.items(), *given], (*PAGES[name].takes, "era"), Query, strict=as_json)
            return self._reply(name, query, as_json=as_json)
        except NotInstalled as error:
            raise Refusal(503, str(error)) from None
        except Problem as error:
            log.error("the site cannot read the almanac", error=str(error))
            raise Refusal(503, "The almanac cannot be read. The operator's log says why.") from None

    def _front_file(self) -> bytes:
        """The record is published even when the almanac cannot be."""
        try:
            return self.answer("/almanac", ()).body
        except Refusal as refusal:
            return self._render("refusal.html", refusal=refusal)

    def _reply(self, name: str, query: Query, *, as_json: bool = False) -> Reply:
        from almanac import CREDIT
        from almanac.edition import open_edition
        from trader.web.almanac.pages import FOR_TEMPLATES, PAGES
        from trader.web.almanac.scene import Scene, chosen_era

        today, folder = eastern_day(self._clock.now()), self._settings.almanac
        scene = Scene(open_edition(folder), chosen_era(query), today, folder)
        view = PAGES[name].view(scene, query)
        if as_json:
            body = msgspec.json.encode({**view, "coverage": scene.edition.coverage, "credit": CREDIT})
            return Reply(body, "application/json", self._policy)
        policy = self._policy.replace("form-action 'none'", "form-action 'self'")
        policy += "; script-src 'self'" * PAGES[name].scripted
        to = partial(self._to, era=query.era)
        context = {"almanac": scene, "query": query, "name": name, "to": to, "asset": self._asset_link}
        context["almanac_link"] = partial(to, "front")  # So that the site's own tab keeps the era too.
        body = self._render(f"almanac/{name}.html", POLICY=policy, **FOR_TEMPLATES | context | view)
        return Reply(body, "text/html", policy)

    def _render(self, template: str, **context: Any) -> bytes:
        """The frame is given no state, so the page reads nothing from the database."""
        frame = {"page": "almanac", "state": None, "now": self._clock.now()}
        return self._templates.get_template(template).render(frame | context).encode()

    def _to(self, name: str, **asked: Any) -> str | None:
        """The address of a page, or None if this is a snapshot that leaves it out."""
        from trader.web.almanac.pages import PAGES

        page, given = PAGES[name], {key: str(value) for key, value in asked.items() if value is not None}
        if self._links.snapshot and not page.published(Query(**asked)):
            return None
        path = page.path.format_map({key: quote(value, safe="") for key, value in given.items()})
        rest = {key: value for key, value in given.items() if f"{{{key}}}" not in page.path}
        return self._links.place(
            f"{path}?{urlencode(rest)}" if rest else path,
            "-".join([*filter(None, path.split("/")), *rest.values()]) + ".html",
            lambda: self._reply(name, Query(**asked)).body,
        )

    def _asset_link(self, name: str) -> str:
        version = hashlib.sha256(_asset(name)).hexdigest()[:10]
        return self._links.place(f"/almanac/{name}?{version}", name, partial(_asset, name))


@cache
def _asset(name: str) -> bytes:
    return files(__package__).joinpath("static", name).read_bytes()
