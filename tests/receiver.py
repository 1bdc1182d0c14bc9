"""A loopback server that takes alerts and heartbeats, and a sandbox's ticks with all that follows them."""

import json
from contextlib import ExitStack

import httpx

from tests.trader.simulator.faults import Faulty
from trader.alerts.outage import Outage
from trader.ops.scheduler import TickRunner
from trader.simulator.server import Server

TOKEN = "s3cr3t-t0ken-in-the-path"


class Receiver(ExitStack):
    def __init__(self):
        super().__init__()
        self.alerts, self.pings = [], 0
        self.faults = Faulty(self._take)
        url = self.enter_context(Server(self.faults)).url
        self.address = f"{url.replace('http', 'json')}/alerts/{TOKEN}"
        self.heartbeat = f"{url}/ping/{TOKEN}"

    def about(self, subject):
        """The bodies of the alerts whose title ends so."""
        return [alert["message"] for alert in self.alerts if alert["title"].endswith(subject)]

    def _take(self, request):
        if request.url.path.startswith("/ping"):
            self.pings += 1
        else:
            self.alerts.append(json.loads(request.content))
        return httpx.Response(200)


def tick(sandbox, minutes=1, hours=0):
    """As a new process of a cron would."""
    sandbox.clock.sleep(60 * minutes + 3600 * hours)
    return TickRunner(
        sandbox.daemon, Outage(sandbox.settings.get("trader_alert_urls", ""), sandbox.clock)
    ).tick()
