"""A tick's time, shared out among its steps."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from wire.http import Network

# Shares of the deadline. Reading stops early so that a feed that hangs leaves time to cancel.
BIDS = 0.05
PUBLIC_TRADES = 0.05
QUICK_CATCH_UP = 0.1
CATCH_UP = 0.5
READING = 0.7
ACTING = 0.85


@dataclass(frozen=True)
class Budget:
    network: Network
    began: datetime
    length: timedelta

    def end_of(self, share: float) -> datetime:
        return self.began + share * self.length

    @contextmanager
    def within(self, share: float, latest: datetime | None = None) -> Iterator[None]:
        """Inside, no request goes on past this share of the deadline, nor past `latest`."""
        outer = self.network.deadline
        self.network.deadline = min(self.end_of(share), latest or self.end_of(share))
        try:
            yield
        finally:
            self.network.deadline = outer
