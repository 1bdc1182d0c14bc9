"""The zips that Retrosheet publishes."""

import codecs
import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from wire.errors import Malformed

MAX_DOWNLOAD = 32 << 20
MAX_UNPACKED = 128 << 20
"""Bytes. A season's play-by-play is under 3 MB zipped and 13 MB unpacked."""

_EVENTS = r"\.E[VD][ANFE]$"
"""V for a scored game and D for a deduced one; then the league, or E for the postseason."""
_GAME = re.compile(r"\n(?=id,)")


def game_records(events: bytes) -> Iterator[tuple[str, str]]:
    """The file name and the text of each game in a zip of play-by-play."""
    for name, text in unpack(events, _EVENTS):
        for record in _GAME.split("\n" + text)[1:]:
            yield name, record


def unpack(archive: bytes, pattern: str) -> Iterator[tuple[str, str]]:
    """The name and text of each file whose name matches, in either case."""
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as opened:
            if sum(member.file_size for member in opened.infolist()) > MAX_UNPACKED:
                raise Malformed(f"A Retrosheet archive unpacks to more than {MAX_UNPACKED >> 20} MB.")
            for name in opened.namelist():
                if re.search(pattern, name, re.IGNORECASE):
                    yield name, opened.read(name).removeprefix(codecs.BOM_UTF8).decode("latin-1")
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise Malformed(f"A Retrosheet archive cannot be read: {error}") from None
