"""Logs go to stderr: JSON, unless it is a terminal."""

import logging
import re
import sys
from collections.abc import Iterable
from contextlib import suppress

from wire.errors import Problem

_secrets: set[str] = set()


def conceal(secrets: Iterable[str]) -> None:
    """A last defence, should a library's exception quote one of them. Short ones would match plain words."""
    _secrets.update(secret for secret in secrets if len(secret) >= 12)


def redact(text: str) -> str:
    for secret in sorted(_secrets, key=len, reverse=True):
        text = text.replace(secret, "[hidden]")
    return re.sub(r"(://[^\s:/@]*:)[^\s/@]+@", r"\1[hidden]@", text)


def as_problem(error: Exception, step: str) -> Problem:
    """What the operator is told. An unforeseen error may quote anything, so only the log has its text."""
    import structlog

    if isinstance(error, Problem):
        return error
    structlog.get_logger().error("unexpected error", step=step, exc_info=error)
    return Problem(f"An unexpected {type(error).__name__} in {step}; see the log")


class _Stderr:
    def _write(self, line: str) -> None:
        # A closed pipe or a full disk must not stop a tick between an order and its record.
        with suppress(OSError):
            sys.stderr.write(redact(line) + "\n")
            sys.stderr.flush()

    debug = info = warning = error = critical = _write


class _Libraries(logging.Handler):
    """Passes on the warnings of libraries that use the standard logger."""

    def emit(self, record: logging.LogRecord) -> None:
        import structlog

        # These two quote the addresses that they send alerts to.
        if not record.name.startswith(("apprise", "urllib3")):
            say = (
                structlog.get_logger().error
                if record.levelno >= logging.ERROR
                else structlog.get_logger().warning
            )
            say(record.getMessage(), **({"exc_info": record.exc_info} if record.exc_info else {}))


def configure_logs(level: str = "info") -> None:
    import structlog

    if sys.stderr.isatty():
        ending: list[structlog.typing.Processor] = [
            structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback, sort_keys=False)
        ]
    else:
        ending = [structlog.processors.format_exc_info, structlog.processors.JSONRenderer(default=str)]
    structlog.configure(
        processors=[structlog.processors.add_log_level, structlog.processors.TimeStamper("iso"), *ending],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _Stderr(),
    )
    logging.basicConfig(handlers=[_Libraries(logging.WARNING)])
