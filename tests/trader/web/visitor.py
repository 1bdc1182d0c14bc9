"""The real site on loopback, over the sandbox's database. Every game and price here is synthetic."""

import re
from contextlib import ExitStack
from html import unescape

import httpx

from trader.settings import Settings
from trader.web.server import serving

TABS = ("/", "/slate", "/bets", "/model", "/picks", "/parlays", "/ledger")


class Visitor(ExitStack):
    def __init__(self, sandbox, **settings):
        super().__init__()
        own = Settings(**sandbox.settings | settings | {"port": 0})
        self.url = self.enter_context(serving(own, sandbox.daemon.database, sandbox.clock))
        self.client = self.enter_context(httpx.Client(base_url=self.url, trust_env=False, timeout=60))
        self.get = self.client.get

    def read(self, path):
        """The page's words, without its markup."""
        return words(self.get(path).raise_for_status().text)

    def json(self, path):
        return self.get(path).raise_for_status().json()


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split()).replace(" .", ".").replace(" ,", ",")


def addresses(html):
    return {unescape(found) for found in re.findall(r'(?:href|src|srcset)="([^"#]+)', html)}


def trade_a_little(sandbox):
    """Live: 7 contracts won at 50 cents and 7 lost, then one position held with an order resting."""
    won, lost = sandbox.game(p=0.59), sandbox.game(p=0.59)
    sandbox.tick()
    for listed in (won, lost):
        sandbox.quote(listed.home, "0.54", "0.56")
    sandbox.tick(hours=6, minutes=45)
    for listed in (won, lost):
        listed.game.begin()
    sandbox.tick(minutes=20)
    sandbox.finish(won, 1)
    sandbox.finish(lost, 0)
    sandbox.game(p=0.59, size=3, hours=20)
    assert not sandbox.tick(hours=3).failures
