"""Does the work of requests on one thread, in the order that they came."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from trader.web.query import Refusal

T = TypeVar("T")

_MOST_WAITING = 200


class RequestQueue:
    """However many visitors come, it takes one database connection, which leaves the rest to ticks."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "site")
        self._waiting = 0

    async def run(self, work: Callable[[], T]) -> T:
        if self._waiting >= _MOST_WAITING:
            raise Refusal(429, "The site is busy. Try again in a moment.")
        return await self._in_turn(work)

    async def stream(self, pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
        """A download that has begun is never turned away."""
        while piece := await self._in_turn(lambda: next(pieces, b"")):
            yield piece

    async def _in_turn(self, work: Callable[[], T]) -> T:
        self._waiting += 1
        try:
            return await asyncio.wrap_future(self._thread.submit(work))
        finally:
            self._waiting -= 1
