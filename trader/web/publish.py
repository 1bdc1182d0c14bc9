"""The site as one flat folder of files with relative links, for any host or for none."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Iterable
from multiprocessing.pool import AsyncResult, Pool
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import msgspec

from db.database import Database
from db.ledger import hash_of
from trader.settings import Settings
from trader.web.charts import Chart
from trader.web.query import Query
from trader.web.site import Site, asset, download, given
from wire.clock import Clock, ManualClock
from wire.errors import BadInput

MANIFEST = ".stakebook-files"
"""Names the files that were published, which alone may be replaced or removed."""
INDEX = "index.html"
_EXPORT = "ledger.jsonl"
_PATIENCE = 120


class _Head(msgspec.Struct):
    seq: int
    hash: str


class _Crawl:
    """Each address that it gives a page becomes a file to write."""

    snapshot = True

    def __init__(self, settings: Settings, database: Database, clock: Clock, artist: Pool) -> None:
        self._database, self._site = database, Site(settings, database, clock, self)
        self._waiting: deque[tuple[str, Callable[[], Iterable[bytes]]]] = deque()
        self._names: set[str] = set()
        self._artist = artist
        self._charts: dict[str, AsyncResult[bytes]] = {}

    def write(self, folder: Path) -> set[str]:
        self.page("stake", Query())
        while self._waiting:
            name, content = self._waiting.popleft()
            with (folder / name).open("wb") as file:
                file.writelines(content())
        for name, drawn in self._charts.items():
            (folder / name).write_bytes(drawn.get(_PATIENCE))
        return self._names | self._charts.keys()

    def page(self, name: str, query: Query) -> str:
        file = _file_name(f"{name}.html", query)
        return self._add(INDEX if file == "stake.html" else file, lambda: [self._site.html(name, query)])

    def data(self, name: str) -> str:
        return self._add(f"{name}.json", lambda: [self._site.json(name, Query())])

    def download(self, name: str, query: Query) -> str:
        return self._add(_file_name(name, query), lambda: download(self._database, name, query))

    def asset(self, name: str) -> str:
        return self._add(name, lambda: [asset(name)])

    def place(self, address: str, file: str, content: Callable[[], bytes]) -> str:
        return self._add(file, lambda: [content()])

    def chart(self, chart: Chart) -> str:
        if (name := chart.name) not in self._charts:
            self._charts[name] = self._artist.apply_async(_draw, (chart,))
        return name

    def _add(self, name: str, content: Callable[[], Iterable[bytes]]) -> str:
        if name not in self._names:
            self._names.add(name)
            self._waiting.append((name, content))
        return name


def _file_name(name: str, query: Query) -> str:
    stem, _, suffix = name.partition(".")
    parts = (quote(value.replace("/", "."), safe="").replace("%", "_") for value in given(query).values())
    return f"{'-'.join((stem, *parts))}.{suffix}"


def _draw(chart: Chart) -> bytes:
    from trader.web.drawing import draw

    return draw(chart)


def _artist() -> Pool:
    """Charts take as long as pages, so another process draws them meanwhile. Ctrl-C is left to this one."""
    return multiprocessing.get_context("spawn").Pool(1, signal.signal, (signal.SIGINT, signal.SIG_IGN))


def publish(
    settings: Settings, database: Database, clock: Clock, folder: Path, *, replace: bool = False
) -> int:
    """Write the site as it stands at one moment, and say how many files that took."""
    manifest = folder / MANIFEST
    try:
        folder.mkdir(parents=True, exist_ok=True)
        ours = set(manifest.read_text("utf-8", "replace").split()) if manifest.exists() else set()
        present = {path.name for path in folder.iterdir()}
        if _EXPORT in ours & present and not replace:
            _check_continues(database, folder / _EXPORT)
        with TemporaryDirectory(prefix=".publishing-", dir=folder) as scratch:
            with _artist() as artist, database.reading():
                names = _Crawl(settings, database, ManualClock(clock.now()), artist).write(Path(scratch))
            if theirs := (names & present) - ours:
                raise BadInput(
                    f"{folder / min(theirs)} was not written by `trader publish`, which would replace it. "
                    "Move it, or name another folder. Nothing was changed."
                )
            # Both old and new are listed while the files move, so that an interrupted run can be repeated.
            manifest.write_text("\n".join(sorted(names | ours)), "utf-8")
            for name in sorted(names, key=lambda name: (name.endswith(".html"), name == INDEX)):
                Path(scratch, name).replace(folder / name)
        for name in (ours & present) - names:
            (folder / name).unlink()
        manifest.write_text("\n".join(sorted(names)), "utf-8")
    except OSError as error:
        raise BadInput(f"The site cannot be written in {folder}: {error.strerror}.") from None
    return len(names)


def _check_continues(database: Database, export: Path) -> None:
    """The published ledger may be the only copy left of a record, so only its own sequel replaces it."""
    with export.open("rb") as file:
        last = b"".join(deque((line for line in file if line.strip()), maxlen=1))
    if not last:
        return
    try:
        published = msgspec.json.decode(last, type=_Head)
    except (ValueError, RecursionError):
        fault = "its last line cannot be read"
    else:
        ours = hash_of(database, published.seq) if 0 < published.seq < 2**63 else None
        if ours == published.hash:
            return
        differs = "differs from" if ours else "is not in"
        fault = f"its last entry, {published.seq}, {differs} the ledger of {database.name}"
    raise BadInput(
        f"{export} is not an earlier copy of this ledger: {fault}. Check DATABASE_URL, "
        "or add --replace to publish over it. Nothing was changed."
    )
