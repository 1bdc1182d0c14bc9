"""Runs the doctor again on the replies in a file from `trader doctor --capture`, at the time it was made."""

import os
from collections import defaultdict, deque

import httpx
import msgspec

from trader.ops.doctor.capture import OWN_KEY, Capture
from trader.ops.doctor.diagnosis import diagnose
from trader.settings import Settings
from trader.simulator.keys import Keys
from wire.clock import ManualClock


def replay(content):
    """The findings. A request gets the replies that it got then, in order, and after that the last again."""
    capture, replies = msgspec.json.decode(content, type=Capture), defaultdict(deque)
    for reply in capture.replies:
        replies[_request(reply.path, httpx.QueryParams(reply.query))].append(reply)

    def answer(request):
        waiting = replies[_request(request.url.path, request.url.params)]
        if not waiting:
            raise httpx.ConnectError("no reply was captured")
        reply = waiting.popleft() if len(waiting) > 1 else waiting[0]
        body = {"text": reply.text} if reply.json is None else {"json": reply.json}
        return httpx.Response(reply.status, headers={"Date": reply.date}, **body)

    settings = {name: "http://127.0.0.1:9" for name in Settings.model_fields if name.endswith("_base_url")}
    if any(reply.path.startswith("/portfolio/") for reply in capture.replies):
        settings |= {"kalshi_api_key_id": OWN_KEY, "kalshi_private_key": Keys().issue(OWN_KEY)}
    database = f"{os.environ['DATABASE_URL']}.replay"
    made = Settings(**settings, trader_sports=",".join(capture.sports), database_url=database)
    return list(diagnose(made, None, ManualClock(capture.at), httpx.MockTransport(answer)))


def _request(path, query):
    """The capture does not keep from when the account was read."""
    return path, tuple(sorted(query.remove("min_ts").multi_items()))
