"""Lets a tick go on when one of its steps fails."""

from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from db.database import DatabaseTrouble
from trader.logs import as_problem
from wire.errors import Problem

log = structlog.get_logger()

USERS_STEP = "user"
"""The first word of every step that runs a user's own model."""


class Failures(list[tuple[str, Problem]]):
    """What went wrong in a tick, each with the step that met it."""

    @property
    def of_users_models(self) -> list[Problem]:
        return [problem for step, problem in self if step.startswith(USERS_STEP)]

    @contextmanager
    def isolate(self, step: str) -> Iterator[None]:
        """Let the tick go on after this step fails. Nothing goes on without the database."""
        try:
            yield
        except DatabaseTrouble:
            raise
        except Exception as error:
            self.append((step, as_problem(error, step)))


@contextmanager
def only_shown(what: str) -> Iterator[None]:
    """Around the reading of a figure that nothing is traded on. Its failure does not fail the tick."""
    try:
        yield
    except Exception as error:
        log.info(
            f"{what} is not shown", cause=str(error) if isinstance(error, Problem) else type(error).__name__
        )
