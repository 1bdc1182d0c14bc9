"""The hard deadline. A tick keeps to it by itself; this is for a call that never returns."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import structlog


@contextmanager
def hard_deadline(seconds: float) -> Iterator[None]:
    """End the process with status 1 after `seconds`. Any step may be killed, so that loses nothing."""

    def give_up() -> None:
        structlog.get_logger().error(f"The tick passed its deadline of {seconds:g} s and was abandoned")
        os._exit(1)

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
