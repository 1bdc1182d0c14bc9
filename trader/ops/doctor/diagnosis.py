"""Every check, in order."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from tempfile import TemporaryDirectory

import httpx
from pydantic import SecretStr

from trader.engine.daemon import Daemon
from trader.findings import Finding, Health, Timed, attempt, failed
from trader.ops.doctor import local
from trader.ops.doctor.account import KEY_SETTINGS, AccountChecks
from trader.ops.doctor.feeds import Feeds
from trader.ops.doctor.limits import standing
from trader.ops.doctor.own_models import own_models
from trader.plugins.contracts import Sport
from trader.settings import Settings
from wire.clock import Clock
from wire.errors import BadInput
from wire.http import Heard


def diagnose(
    settings: Settings,
    on_reply: Callable[[Heard], None] | None = None,
    clock: Clock | None = None,
    transport: httpx.BaseTransport | None = None,
) -> Iterator[Finding]:
    """A part that is broken is reported and then stood in for, so that the rest can be tried."""
    with TemporaryDirectory() as scratch:
        stand_ins: dict[str, object] = {}
        yield (found := attempt("protocol", lambda: local.protocol(settings)))
        if found.health is Health.FAILED:
            stand_ins["trader_protocol"] = ""
        yield (found := attempt("database", lambda: local.database(settings)))
        if found.health is Health.FAILED:
            stand_ins["database_url"] = SecretStr(f"sqlite:///{scratch}/stand-in.db")
        try:
            daemon = Daemon(settings.model_copy(update=stand_ins), clock, transport)
            key_loads = True
        except BadInput as problem:
            yield failed("key", problem)
            daemon = Daemon(
                settings.model_copy(update=stand_ins | dict.fromkeys(KEY_SETTINGS)), clock, transport
            )
            key_loads = False
        with closing(daemon):
            daemon.network.on_reply = on_reply
            timed = Timed(daemon.network)
            feeds, account = Feeds(daemon, timed), AccountChecks(daemon, timed)
            yield from feeds.findings(_sports(daemon))
            yield timed.attempt("clock", account.clock)
            if key_loads:
                yield from account.findings(records=True)
            yield attempt("model", lambda: local.models(daemon, feeds.schedules))
            yield from own_models(daemon)
            if settings.trader_block:
                yield attempt("blocks", lambda: local.blocks(daemon))
            yield attempt("alerts", lambda: local.alerts(settings))
            if not stand_ins:
                yield from standing(daemon)


def _sports(daemon: Daemon) -> list[Sport]:
    """If they cannot be loaded, the check of the models says why."""
    with suppress(Exception):
        return daemon.sports
    return []
