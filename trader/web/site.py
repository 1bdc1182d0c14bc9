"""The site's pages and files, for the server and for `trader publish` alike."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.resources import files
from typing import NamedTuple, Protocol

import jinja2
import msgspec

from db.database import Database
from strategy.accounting.position import PositionStatus, is_void
from strategy.evaluation.promotion import LOOKS
from trader.reporting import exports
from trader.reporting.health import health_of
from trader.reporting.history import SettledHistory
from trader.reporting.performance import ENOUGH_GAMES
from trader.reporting.status import read_status
from trader.reporting.trading_state import TradingState
from trader.settings import Settings
from trader.web import charts, formats, slate, views
from trader.web.almanac import section
from trader.web.cards import card
from trader.web.public_trades import trade_lookups
from trader.web.query import Query, Refusal
from trader.web.views import SiteState
from wire.clock import Clock

POLICY = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'"
ASSETS = {"site.css": "text/css", "icon.svg": "image/svg+xml"}
BET_FILTERS = ("portfolio", "family", "status")


class Page(NamedTuple):
    path: str
    view: Callable[[SiteState, Query], object]
    takes: tuple[str, ...] = ()


PAGES = {
    "stake": Page("/", views.stake, ("portfolio",)),
    "slate": Page("/slate", slate.slate),
    "game": Page("/slate/{game}", slate.game, ("game",)),
    "bets": Page("/bets", views.bets, (*BET_FILTERS, "before")),
    "bet": Page("/bets/{number}", views.bet, ("number",)),
    "model": Page("/model", views.model, ("family",)),
    "picks": Page("/picks", views.picks, ("family", "before")),
    "parlays": Page("/parlays", views.parlay_report),
    "ledger": Page("/ledger", views.ledger, ("seq",)),
}
"""Each has a template of its name."""


class Links(section.Links, Protocol):
    """Gives the address of whatever a page refers to, and so learns what must be there."""

    def page(self, name: str, query: Query) -> str: ...

    def data(self, name: str) -> str: ...

    def download(self, name: str, query: Query) -> str: ...

    def asset(self, name: str) -> str: ...

    def chart(self, chart: charts.Chart) -> str: ...


class Site:
    """For one thread at a time."""

    def __init__(self, settings: Settings, database: Database, clock: Clock, links: Links) -> None:
        self._settings, self._database, self._clock = settings, database, clock
        self._history = SettledHistory(database)
        self._templates = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self.almanac = section.Section(settings, clock, self._templates, links, POLICY)
        self._templates.filters |= formats.FILTERS
        self._templates.tests["void"] = is_void
        self._templates.globals |= {
            "links": links,
            "almanac_link": self.almanac.front,
            "link": lambda name, **query: links.page(name, Query(**query)),
            "download_link": lambda name, **query: links.download(name, Query(**query)),
            "entry_link": lambda seq: f"{links.page('ledger', Query(seq=views.page_of(seq)))}#entry-{seq}",
            "page_of": views.page_of,
            "by_day": slate.by_day,
            "ladder": slate.ladder,
            "listed": slate.listed,
            "other_markets": slate.other_markets,
            "seasons": slate.seasons,
            "races": slate.races,
            "charts": charts,
            "card": partial(card, settings=settings),
            "MODES": formats.MODES,
            "STATUSES": list(PositionStatus),
            "ENOUGH_GAMES": ENOUGH_GAMES,
            "LOOKS": LOOKS,
            "POLICY": POLICY,
            "trade_lookups": trade_lookups,
            "CHAIN_CHECK": asset("check.py.txt").decode(),
        }

    def html(self, name: str, query: Query) -> bytes:
        with self._database.reading():
            state = self._read_state()
            view = PAGES[name].view(state, query)
        return self._render(name, state=state, query=query, view=view)

    def json(self, name: str, query: Query) -> bytes:
        with self._database.reading():
            view = (
                read_status(self._database)
                if name == "status"
                else PAGES[name].view(self._read_state(), query)
            )
        return msgspec.json.encode(view)

    def check_filters(self, query: Query) -> None:
        """A download that names no such portfolio or family is refused, since an empty file would mislead."""
        with self._database.reading():
            views.bet_filters(self._read_state(), query)

    def refusal_page(self, refusal: Refusal) -> bytes:
        """It reads nothing, so that it can be shown when the database is down."""
        return self._render("refusal", state=None, refusal=refusal)

    def _read_state(self) -> SiteState:
        trading = TradingState.read(self._database)
        health = health_of(trading, self._settings, self._clock.now())
        return SiteState(self._settings, self._database, self._history.catch_up(), trading, health)

    def _render(self, name: str, **context: object) -> bytes:
        template = self._templates.get_template(f"{name}.html")
        return template.render(page=name, now=self._clock.now(), **context).encode()


def download(database: Database, name: str, query: Query) -> Iterator[bytes]:
    """`ledger.jsonl`, `bets.csv` or `tax-YEAR.csv`."""
    if name.startswith("tax-"):
        return exports.tax_csv(database, int(name.removeprefix("tax-").removesuffix(".csv")))
    if name == "bets.csv":
        return exports.bets_csv(database, **given(query))
    return exports.ledger_lines(database)


def asset(name: str) -> bytes:
    return files(__package__).joinpath("static", name).read_bytes()


def given(query: Query) -> dict[str, str]:
    return {name: str(value) for name, value in msgspec.structs.asdict(query).items() if value is not None}
