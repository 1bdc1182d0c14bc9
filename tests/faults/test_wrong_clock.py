"""A clock that was years ahead for one tick leaves nothing behind once it is put right."""

from datetime import timedelta
from decimal import Decimal as D

import pytest

from markets.contract import Contract
from markets.skips import Reason
from tests.rig import FEES, SHARD, book
from trader.baseball.archive import GAMES
from wire.clock import ManualClock

PAPER = "paper/strict"


@pytest.fixture
def rig(direct_rig):
    """A dry run, since the exchange refuses to be signed for by such a clock. Its paper order expires."""
    rig, right = direct_rig, direct_rig.clock
    rig.restart(trader_live=None, kalshi_api_key_id=None, kalshi_private_key=None)
    rig.game(size=1, hours=1)
    rig.tick()
    rig.league.add("SD", "SF", right.now() + timedelta(days=1096, hours=7))
    rig.clock = ManualClock(right.now() + timedelta(days=1096))
    rig.restart()
    rig.tick()
    assert rig.portfolio(PAPER).day.year == 2029
    rig.clock = right
    rig.restart()
    return rig


def test_settled_bets_still_count_toward_the_days_cap(rig):
    rig.spend_the_days_cap_and_settle()
    assert rig.tick().skips[Reason.DAY_CAP] == 1


def test_games_played_during_a_later_outage_reach_the_ratings(rig):
    rig.tick()
    rig.finish(rig.listed[0])
    rig.tick(days=10)
    assert len(GAMES.read(rig.daemon.database)) == 1


def test_contracts_listed_later_are_found(rig):
    event = f"KXMLBTOTAL-{rig.listed[0].game.kalshi_code}"
    terms = {"event": event, "series": "KXMLBTOTAL", "shard": SHARD, "fees": FEES}
    over = Contract(ticker=f"{event}-9", strike=D("8.5"), strike_type="greater", **terms)
    rig.exchange.list_contract(over, book("0.48", "0.50"))
    assert rig.tick(minutes=6).priced == 2
