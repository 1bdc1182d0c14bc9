"""A service that gives set replies."""

from datetime import UTC, datetime

import httpx

from wire.clock import ManualClock
from wire.http import Network, Service


def service(*replies, now=datetime(2026, 8, 29, 12, tzinfo=UTC), requests=None):
    """Each request gets the next reply as JSON, and the last is repeated."""
    requests = [] if requests is None else requests

    def answer(request):
        requests.append(request)
        return httpx.Response(200, json=replies[min(len(requests), len(replies)) - 1])

    return Service(
        Network(ManualClock(now), httpx.MockTransport(answer)), "a canned service", "http://127.0.0.1:9"
    )
