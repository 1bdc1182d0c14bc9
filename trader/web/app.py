"""The site over HTTP. Every route is a GET."""

import hashlib
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from urllib.parse import quote, urlencode

import msgspec
import structlog
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from db.database import Database, DatabaseTrouble
from trader.reporting.health import DaemonHealth, read_health
from trader.reporting.trading_state import Ticks
from trader.settings import Settings
from trader.web.almanac.section import ROOTS
from trader.web.charts import Chart
from trader.web.metrics import metrics
from trader.web.query import Query, Refusal, parse
from trader.web.request_queue import RequestQueue
from trader.web.site import ASSETS, BET_FILTERS, PAGES, POLICY, Site, asset, download, given
from wire.clock import Clock

log = structlog.get_logger()

_UNFRAMED = "frame-ancestors 'none'"
_HEADERS = {
    "Content-Security-Policy": f"{POLICY}; {_UNFRAMED}",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
_LASTING = _HEADERS | {"Cache-Control": "public, max-age=31536000, immutable"}
# An SVG file carries its own colours. It still may run no script and fetch nothing.
_PICTURE = _LASTING | {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
_JSON = "application/json"
_MACHINES = ("/api", "/healthz", "/readyz", "/metrics")
_NOTHING = "There is nothing at that address."
_LONGEST_QUERY = 1000
_CHARTS_KEPT = 500


class _Links:
    snapshot = False

    def __init__(self) -> None:
        self.assets = {name: asset(name) for name in ASSETS}
        self.charts: OrderedDict[str, Chart | bytes] = OrderedDict()
        """Those that pages have lately named: each one's figures, until it is drawn."""
        self._version = hashlib.sha256(b"".join(self.assets.values())).hexdigest()[:10]

    def page(self, name: str, query: Query) -> str:
        path, rest = PAGES[name].path, given(query)
        for key in [key for key in rest if f"{{{key}}}" in path]:
            path = path.format_map({key: quote(rest.pop(key), safe="")})
        return _address(path, rest)

    def data(self, name: str) -> str:
        return f"/api/{name}"

    def download(self, name: str, query: Query) -> str:
        return _address(f"/{name}", given(query))

    def asset(self, name: str) -> str:
        return f"/{name}?{self._version}"

    def place(self, address: str, file: str, content: Callable[[], bytes]) -> str:
        return address

    def chart(self, chart: Chart) -> str:
        self.charts.setdefault(name := chart.name, chart)
        self.charts.move_to_end(name)
        if len(self.charts) > _CHARTS_KEPT:
            self.charts.popitem(last=False)
        return f"/charts/{name}"

    def drawn(self, name: str) -> bytes:
        from trader.web.drawing import draw  # Matplotlib takes 40 MB, which a site with no visitor can spare.

        if (chart := self.charts.get(name)) is None:
            raise Refusal(404, "That chart is out of date. Load its page again.")
        self.charts[name] = picture = draw(chart) if isinstance(chart, Chart) else chart
        return picture


class _Handlers:
    def __init__(self, settings: Settings, database: Database, clock: Clock) -> None:
        self._settings, self._database, self._clock = settings, database, clock
        self._links = _Links()
        self._visitors = RequestQueue()
        self._checks = RequestQueue()
        """Health checks do not wait behind visitors."""
        self._site = Site(settings, database, clock, self._links)

    async def page(self, name: str, request: Request) -> Response:
        body = await self._visitors.run(lambda: self._site.html(name, _query(request, PAGES[name].takes)))
        return Response(body, 200, _HEADERS, "text/html")

    async def data(self, name: str, request: Request) -> Response:
        takes = PAGES[name].takes if name in PAGES else ()
        body = await self._visitors.run(lambda: self._site.json(name, _query(request, takes)))
        return Response(body, 200, _HEADERS, _JSON)

    async def almanac(self, request: Request) -> Response:
        path = request.scope["path"]
        reply = await self._visitors.run(lambda: self._site.almanac.answer(path, _parameters(request)))
        policy = {"Content-Security-Policy": f"{reply.policy}; {_UNFRAMED}"}
        return Response(reply.body, 200, (_LASTING if reply.lasting else _HEADERS) | policy, reply.media_type)

    async def chart(self, request: Request) -> Response:
        body = await self._visitors.run(lambda: self._links.drawn(request.path_params["name"]))
        return Response(body, 200, _PICTURE, "image/svg+xml")

    async def asset(self, name: str, request: Request) -> Response:
        return Response(self._links.assets[name], 200, _LASTING, ASSETS[name])

    async def download(self, request: Request) -> Response:
        file = request.scope["path"].rpartition("/")[2]
        query = _query(request, BET_FILTERS if file == "bets.csv" else list(request.path_params))
        name = f"tax-{query.year}.csv" if query.year else file
        # Either way the database is read first, so that one which is down is a 503 and not an empty file.
        is_filtered = query.portfolio or query.family
        await self._visitors.run(
            partial(self._site.check_filters, query) if is_filtered else self._read_health
        )
        pieces = self._visitors.stream(
            download(self._database, name, query) if request.method == "GET" else iter(())
        )
        headers = _HEADERS | {"Content-Disposition": f'attachment; filename="{name}"'}
        return StreamingResponse(pieces, 200, headers, "text/csv" if ".csv" in name else "application/jsonl")

    async def metrics(self, request: Request) -> Response:
        body = await self._visitors.run(lambda: metrics(self._database, self._read_health()))
        return Response(body, 200, _HEADERS, CONTENT_TYPE_LATEST)

    async def health(self, request: Request) -> Response:
        return Response(msgspec.json.encode(await self._checks.run(self._read_health)), 200, _HEADERS, _JSON)

    async def ready(self, request: Request) -> Response:
        health = await self._checks.run(self._read_health)
        status = 200 if health.ticks is Ticks.RUNNING else 503
        return Response(msgspec.json.encode(health), status, _HEADERS, _JSON)

    async def refuse(self, request: Request, error: Exception) -> Response:
        headers = _HEADERS
        match error:
            case Refusal():
                refusal = error
            case HTTPException(status_code=405):
                refusal = Refusal(405, "Nothing here can be changed.")
                headers = _HEADERS | {"Allow": "GET, HEAD"}
            case HTTPException():
                refusal = Refusal(error.status_code, _NOTHING)
            case DatabaseTrouble():
                log.error("the site cannot read the database", error=str(error))
                refusal = Refusal(503, "The database cannot be read at the moment.")
            case _:
                refusal = Refusal(500, "The site has failed. The operator's log says why.")
        if request.scope["path"].startswith(_MACHINES):
            return Response(msgspec.json.encode({"error": str(refusal)}), refusal.status, headers, _JSON)
        return Response(self._site.refusal_page(refusal), refusal.status, headers, "text/html")

    def _read_health(self) -> DaemonHealth:
        return read_health(self._settings, self._database, self._clock.now())


def create_app(settings: Settings, database: Database, clock: Clock) -> Starlette:
    handlers = _Handlers(settings, database, clock)
    routes: dict[str, Callable[[Request], Awaitable[Response]]] = {
        "/healthz": handlers.health,
        "/readyz": handlers.ready,
        "/metrics": handlers.metrics,
        "/api/status": partial(handlers.data, "status"),
        "/charts/{name}": handlers.chart,
        **dict.fromkeys(("/ledger.jsonl", "/bets.csv", "/tax-{year}.csv"), handlers.download),
        **{f"/{name}": partial(handlers.asset, name) for name in ASSETS},
        **{root + rest: handlers.almanac for root in ROOTS for rest in ("", "/{rest:path}")},
    }
    for name, page in PAGES.items():
        path = page.path.replace("{game}", "{game:path}")
        routes[path] = partial(handlers.page, name)
        routes["/api/stake" if path == "/" else f"/api{path}"] = partial(handlers.data, name)
    return Starlette(
        routes=[Route(path, handler, methods=["GET"]) for path, handler in routes.items()],
        middleware=[Middleware(_without_last_slash)],
        exception_handlers=dict.fromkeys(
            (Refusal, HTTPException, DatabaseTrouble, Exception), handlers.refuse
        ),
    )


def _without_last_slash(app: ASGIApp) -> ASGIApp:
    """Starlette's own redirect would send a visitor who came through a TLS proxy to plain HTTP."""

    async def trimmed(scope: Scope, receive: Receive, send: Send) -> None:
        if "path" in scope:
            scope["path"] = scope["path"].rstrip("/") or "/"
        await app(scope, receive, send)

    return trimmed


def _address(path: str, parameters: dict[str, str]) -> str:
    return f"{path}?{urlencode(parameters, safe='/')}" if parameters else path


def _query(request: Request, takes: Collection[str]) -> Query:
    pairs = [*request.path_params.items(), *_parameters(request)]
    return parse(pairs, takes, Query, strict=request.scope["path"].startswith("/api"))


def _parameters(request: Request) -> list[tuple[str, str]]:
    if len(request.scope["query_string"]) > _LONGEST_QUERY:
        raise Refusal(414, "That address is too long.")
    return request.query_params.multi_items()
