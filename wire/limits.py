"""Bounds on what any feed may send, so that a bad reply costs little memory and leaves nothing behind."""

import zlib
from collections.abc import Iterator
from typing import Annotated

import httpx
from pydantic import Field

from wire.errors import Malformed

LONGEST_TEXT = 300
MOST_VALUES = 1_000_000
"""In one JSON reply. A whole season's schedule has about a quarter as many."""

Text = Annotated[str, Field(max_length=LONGEST_TEXT, pattern=r"^\P{Cc}*$")]
"""A name or a title that may be stored. PostgreSQL cannot store a NUL."""

_PIECE = 2**16


def check_values(name: str, body: bytes) -> None:
    """A parsed value takes up to a hundred times the memory of its text."""
    if body.count(b",") + body.count(b"[") + body.count(b"{") > MOST_VALUES:
        raise Malformed(f"{name} sent a reply with over {MOST_VALUES:,} values")


def pieces(name: str, reply: httpx.Response) -> Iterator[bytes]:
    """The body, unpacked a little at a time. httpx would unpack each chunk whole, through any stack."""
    assert isinstance(reply.stream, httpx.SyncByteStream)
    encoding = reply.headers.get("Content-Encoding", "").strip().lower()
    if encoding in ("", "identity"):
        yield from reply.stream
        return
    if encoding != "gzip":
        raise Malformed(f"{name} sent a reply in an encoding that was not asked for: {encoding[:40]!r}")
    unpacker = zlib.decompressobj(16 + zlib.MAX_WBITS)
    try:
        for chunk in reply.stream:
            yield unpacker.decompress(chunk, _PIECE)
            while piece := unpacker.decompress(unpacker.unconsumed_tail, _PIECE):
                yield piece
            if unpacker.unused_data:
                raise zlib.error
    except zlib.error:
        raise Malformed(f"{name} sent a reply that cannot be unpacked") from None


def drop_redirect_body(reply: httpx.Response) -> None:
    """httpx would read it, to any length, before it follows the redirect."""
    if reply.has_redirect_location and isinstance(reply.stream, httpx.SyncByteStream):
        reply.stream.close()
        reply.stream = httpx.ByteStream(b"")
