"""Checks a ledger: in the database, or exported to a file or an address, which needs no settings."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import httpx

from db import chain
from db.database import Database
from db.ledger import checked_document, verify_stored
from trader.engine.session import ADOPTED, EXCHANGE
from trader.risk.blocks import BLOCKS
from trader.risk.halts import ACTIVE
from wire.clock import SystemClock
from wire.errors import BadInput, Problem
from wire.http import Network

_WITNESS = re.compile(r"([1-9][0-9]{0,14}):([0-9a-f]{64})")
_EXPORT = "ledger.jsonl"
_LARGEST_DOWNLOAD = 16 * 2**30
_TIMEOUT = 60


def read_witnesses(heads: Iterable[str]) -> dict[int, str]:
    witnesses: dict[int, str] = {}
    for text in heads:
        found = _WITNESS.fullmatch(text.strip().lower())
        if not found:
            raise BadInput(
                f"--witness {text!r} is not SEQ:HASH: an entry's number, a colon, and 64 hex digits."
            )
        if witnesses.setdefault(int(found[1]), found[2]) != found[2]:
            raise Problem(f"Two witnesses saw different hashes for entry {found[1]}, so no ledger fits both.")
    return witnesses


def verify_database(database: Database, witnesses: Mapping[int, str]) -> chain.Audit:
    """The ledger and its tables, and the stored documents that decide whether real money is traded."""
    with database.reading():
        audit = verify_stored(database, witnesses)
        exchange = checked_document(database, EXCHANGE, audit.seq)
        halts = checked_document(database, ACTIVE, audit.seq) or []
        blocks = checked_document(database, BLOCKS, audit.seq) or []
        adopted = checked_document(database, ADOPTED, audit.seq) or {}
    if adopted != {family: adoption.protocol for family, adoption in audit.sequence.adopted.items()}:
        raise chain.BrokenLedger(audit.seq, "the stored protocols are not the last that were entered")
    if exchange != audit.sequence.exchange:
        raise chain.BrokenLedger(1, "the stored exchange is not the one that it opened on")
    if sorted((halt.reason, halt.id) for halt in halts) != sorted(audit.sequence.halts.items()):
        raise chain.BrokenLedger(audit.seq, "the stored halts are not those that the entries leave in force")
    if [block.entry for block in blocks] != list(audit.sequence.blocks.values()):
        raise chain.BrokenLedger(audit.seq, "the stored blocks are not those that the entries leave in force")
    return audit


def verify_export(source: str, witnesses: Mapping[int, str]) -> chain.Audit:
    """`source` is the path or address of an export or of a site, or `-` for standard input."""
    try:
        with _opened(source) as file:
            audit = chain.verify(
                chain.from_lines(iter(partial(file.readline, chain.MAX_LINE), b"")), witnesses
            )
    except OSError as error:
        raise BadInput(f"{error.filename or source} cannot be read: {error.strerror}") from None
    if not audit.seq:
        raise Problem(f"{source} holds no entries, so nothing was checked. A failed export looks like this.")
    return audit


@contextmanager
def _opened(source: str) -> Iterator[IO[bytes]]:
    if source == "-":
        yield sys.stdin.buffer
    elif source.lower().startswith(("http://", "https://")):
        with TemporaryFile() as file:
            _download(source, file)
            file.seek(0)
            yield file
    else:
        path = Path(source)
        with (path / _EXPORT if path.is_dir() else path).open("rb") as stored:
            yield stored


def _download(address: str, file: IO[bytes]) -> None:
    try:
        url = httpx.URL(address)
        url = url.join(_EXPORT) if url.path.endswith("/") else url
        with (
            closing(Network(SystemClock())) as network,
            network.client.stream("GET", url, follow_redirects=True, timeout=_TIMEOUT) as reply,
        ):
            if not reply.is_success:
                raise Problem(f"{url} answered HTTP {reply.status_code}, so nothing was checked.")
            if "html" in reply.headers.get("Content-Type", ""):
                raise BadInput(f"{url} is a web page. Give the address of the site's ledger.jsonl.")
            for piece in reply.iter_bytes():
                if file.write(piece) and file.tell() > _LARGEST_DOWNLOAD:
                    raise Problem(
                        f"{url} is over {_LARGEST_DOWNLOAD // 2**30} GB. Download it, and give the file."
                    )
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError):
        raise BadInput(f"{address} is not a web address.") from None
    except httpx.HTTPError as error:
        raise Problem(f"{address} could not be downloaded whole, so nothing was checked: {error}") from None
