"""`trader almanac`: baseball's history, from Retrosheet."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from almanac.store import Store


@contextmanager
def opened_store() -> Iterator["Store"]:
    """It reports progress on stderr."""
    from almanac import require_extra

    require_extra()
    from almanac.store import Store
    from sports.baseball.retrosheet_zips import MAX_DOWNLOAD
    from trader.settings import load_settings
    from wire.clock import SystemClock
    from wire.http import Network, Service

    settings = load_settings()
    with closing(Network(SystemClock())) as network:
        publisher = Service(network, "Retrosheet", settings.retrosheet_base_url, max_bytes=MAX_DOWNLOAD)
        yield Store(settings.almanac, publisher, network.clock.now().year, partial(typer.echo, err=True))
