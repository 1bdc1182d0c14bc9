"""`trader ledger verify` against post-only bids that no tick could have placed."""

import json

import pytest

from db.ledger import stored_chain
from tests.db.test_forgery import assert_last_is_refused, last, verify
from tests.sandbox import Sandbox


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    """A paper bid at 0.48 under an ask of 0.49, which the market then goes through."""
    with Sandbox(f"sqlite:///{tmp_path_factory.mktemp('bids') / 'a.db'}", over_http=False) as sandbox:
        game = sandbox.game(0.56, "0.48", "0.49", hours=30)
        sandbox.tick()
        sandbox.quote(game.home, "0.46", "0.47")
        sandbox.tick()
        return [json.loads(body) for _, body in stored_chain(sandbox.daemon.database)]


def test_honest_bid_verifies(honest):
    assert verify(honest)[0] == 0


TAKEN = {"placement": "take", "fee_share": "1", "price": "0.49", "fee": "0.0175", "edge": "0.0525"}


@pytest.mark.parametrize(
    ("kind", "changes", "fault"),
    [
        ("intent", {"placement": "take"}, "share of the taker's fee"),
        ("intent", {"fee_share": "0.1"}, "share of the taker's fee"),
        ("intent", {"fee": "0", "edge": "0.08"}, "its fee does not follow"),
        ("intent", {"asks": [["0.48", "5"]], "bid": "0.47"}, "does not follow from its book"),
        ("intent", {"bid": "0.45"}, "does not follow from its book"),
        ("intent", TAKEN, "does not place orders that way"),
        ("intent", TAKEN | {"placement": "sweep", "asks": [["0.49", "1"]]}, "does not follow from its book"),
        ("fill", {"taker": True}, "takes no offer"),
    ],
)
def test_bid_or_fill_that_breaks_the_rules_of_posting_is_named(honest, kind, changes, fault):
    entry = last(honest, kind, portfolio="maker")
    assert_last_is_refused([*honest[: entry["seq"] - 1], entry | changes], fault)
