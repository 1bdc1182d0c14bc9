"""A clock that was years ahead for one tick leaves nothing behind once it is put right."""

from datetime import timedelta
from decimal import Decimal as D

import pytest

from markets.contract import Contract
from markets.skips import Reason
from tests.sandbox import FEES, SHARD, book
from trader.baseball.archive import GAMES
from wire.clock import ManualClock

PAPER = "paper/strict"


@pytest.fixture
def sandbox(direct_sandbox):
    """A dry run, since the exchange refuses to be signed for by such a clock. Its paper order expires."""
    sandbox, right = direct_sandbox, direct_sandbox.clock
    sandbox.restart(trader_live=None, kalshi_api_key_id=None, kalshi_private_key=None)
    sandbox.game(size=1, hours=1)
    sandbox.tick()
    sandbox.league.add("SD", "SF", right.now() + timedelta(days=1096, hours=7))
    sandbox.clock = ManualClock(right.now() + timedelta(days=1096))
    sandbox.restart()
    sandbox.tick()
    assert sandbox.portfolio(PAPER).day.year == 2029
    sandbox.clock = right
    sandbox.restart()
    return sandbox


def test_settled_bets_still_count_toward_the_days_cap(sandbox):
    sandbox.spend_the_days_cap_and_settle()
    assert sandbox.tick().skips[Reason.DAY_CAP] == 1


def test_games_played_during_a_later_outage_reach_the_ratings(sandbox):
    sandbox.tick()
    sandbox.finish(sandbox.listed[0])
    sandbox.tick(days=10)
    assert len(GAMES.read(sandbox.daemon.database)) == 1


def test_contracts_listed_later_are_found(sandbox):
    event = f"KXMLBTOTAL-{sandbox.listed[0].game.kalshi_code}"
    terms = {"event": event, "series": "KXMLBTOTAL", "shard": SHARD, "fees": FEES}
    over = Contract(ticker=f"{event}-9", strike=D("8.5"), strike_type="greater", **terms)
    sandbox.exchange.list_contract(over, book("0.48", "0.50"))
    assert sandbox.tick(minutes=6).priced == 2
