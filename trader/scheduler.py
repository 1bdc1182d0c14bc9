"""Running a tick and saying how it went."""

import structlog

from db.database import Busy
from trader.daemon import Daemon
from wire.errors import BadInput, Problem

log = structlog.get_logger()


def run_tick(daemon: Daemon) -> bool:
    """Whether it went well. A tick that another process is running counts as well."""
    try:
        report = daemon.tick()
    except Busy:
        log.info("Another tick holds the lock, so this one did nothing")
        return True
    except BadInput:
        raise
    except Problem as problem:
        log.error(str(problem))
        return False
    for failure in report.failures:
        log.error(failure.message, step=failure.step)
    skips = {reason.value: count for reason, count in report.skips.items()}
    log.info(
        "tick",
        why=report.why,
        portfolio=report.portfolio,
        games=report.games,
        placed=report.placed,
        skips=skips,
    )
    return not report.failures
