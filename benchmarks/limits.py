"""How soon a reply, an archive or a file that is past its size limit is refused. Times are whole process."""

import gzip
import zipfile
from collections.abc import Iterator

import httpx

from benchmarks.measure import MEGABYTE, Bench, Cost, Row, addresses
from db import backup, chain
from sports.baseball import retrosheet_zips
from trader.simulator.server import Server
from wire import table
from wire.http import Service

_AT_ONCE = 3
"""Seconds, of which about one is the start of the process."""


def rows(bench: Bench) -> Iterator[Row]:
    def served(line: str, body: bytes) -> Cost:
        with Server(lambda request: httpx.Response(200, content=body)) as server:
            return bench.trader(line, status=1, **addresses(server.url))

    reply, packed = served("slate", bytes(Service.max_bytes + 1)), bench.folder / "large.zip"
    yield _row("A reply", Service.max_bytes, reply, "over the limit")
    download = served("season --year 2021", bytes(retrosheet_zips.MAX_DOWNLOAD + 1))
    yield _row("A Retrosheet download", retrosheet_zips.MAX_DOWNLOAD, download, "over the limit")
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("2021schedule.csv", bytes(retrosheet_zips.MAX_UNPACKED + 1))
    unpacked = served("season --year 2021", packed.read_bytes())
    yield _row("A Retrosheet archive, unpacked", retrosheet_zips.MAX_UNPACKED, unpacked, "unpacks to more")
    for work, limit, line, name, status, words in (
        ("An imported file", table.MAX_BYTES, "data import quotes", "large.csv", 2, "larger than"),
        ("The same, gzipped", table.MAX_BYTES, "data import quotes", "large.csv.gz", 2, "larger than"),
        (
            "A line of an exported ledger",
            chain.MAX_LINE,
            "ledger verify",
            "large.jsonl",
            1,
            "its line is not",
        ),
        ("A line of a backup", backup.MAX_LINE, "ledger restore", "large.backup.gz", 2, "backup"),
    ):
        path, content = bench.folder / name, b"x" * (limit + 1)
        path.write_bytes(gzip.compress(content, 1) if path.suffix == ".gz" else content)
        yield _row(work, limit, bench.trader(line, path, status=status), words)
        path.unlink()


def _row(work: str, limit: int, cost: Cost, words: str) -> Row:
    met = words in cost.logged and cost.seconds <= _AT_ONCE
    return Row(f"{work}, over {limit // MEGABYTE} MB", cost, f"Refused in {_AT_ONCE} s", met)
