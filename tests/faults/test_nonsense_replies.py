"""Whatever the exchange says, the ledger still verifies, and the true fills end up in it."""

import random
from decimal import Decimal as D

import pytest

from strategy.accounting import entries
from tests.publisher import trader
from tests.trader.simulator import faults
from trader.reporting.exports import bets_csv

NONSENSE = (
    "0",
    "0.00",
    "1.0000",
    "50",
    "-500",
    "1e-999998",
    "-1e999998",
    "1e11",
    "NaN",
    "0.3333333333333333",
)


def spoil_rows(sandbox, path, changes):
    def spoil(page):
        for row in (row for rows in page.values() if isinstance(rows, list) for row in rows):
            row.update({key: value for key, value in changes.items() if key in row})

    sandbox.kalshi.inject(faults.rewrite(spoil), "GET", path, times=None)


@pytest.mark.parametrize(
    "changes",
    [
        {"yes_price_dollars": "0.0000"},
        {"count_fp": "0.00"},
        {"count_fp": "1e-999998"},
        {"fee_cost": "1e-999998"},
    ],
    ids=str,
)
def test_impossible_fill_is_kept_out_counts_at_its_limit_and_is_booked_once_put_right(
    direct_sandbox, changes
):
    sandbox, game = direct_sandbox, direct_sandbox.game()
    spoil_rows(sandbox, "/portfolio/fills", changes)
    sandbox.tick()
    assert sandbox.tick().failures
    assert (sandbox.entries(entries.Fill, mode="live"), sandbox.held()) == ([], {game.home: 5})
    assert trader("ledger", "verify")[0] == 0
    sandbox.kalshi.heal()
    assert sandbox.tick().failures == []
    assert [fill.count for fill in sandbox.entries(entries.Fill, mode="live")] == [5]
    sandbox.assert_agrees_with_exchange()


def test_fill_larger_than_its_order_is_booked_after_an_entry_that_says_so(direct_sandbox):
    direct_sandbox.game()
    spoil_rows(direct_sandbox, "/portfolio/fills", {"count_fp": "8.00"})
    direct_sandbox.tick()
    *_, raised, fill = direct_sandbox.entries(entries.Acknowledgement, entries.Fill, mode="live")
    assert (raised.reason, raised.filled, fill.count) == ("raised", 8, D(8))
    assert trader("ledger", "verify")[0] == 0


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 20))]
)
def test_ledger_verifies_after_random_numbers_in_every_reply(direct_sandbox, seed):
    sandbox, chance = direct_sandbox, random.Random(seed)

    def spoil(part):
        for key, value in list(part.items() if isinstance(part, dict) else enumerate(part)):
            if isinstance(value, (dict, list)):
                spoil(value)
            elif isinstance(value, str) and value.replace(".", "", 1).isdigit() and chance.random() < 0.03:
                part[key] = chance.choice(NONSENSE)

    for method in ("GET", "POST", "DELETE"):
        sandbox.kalshi.inject(faults.rewrite(spoil), method, times=None)
    for _ in range(3):
        games = [sandbox.game(hours=1, size=size) for size in (2, 1000)]
        for _ in range(3):
            sandbox.tick(minutes=13)
        for game in games:
            sandbox.finish(game, chance.randint(0, 1))
        sandbox.tick(hours=3)
        sandbox.tick(days=1)
        sandbox.daemon.resume()
    assert sandbox.entries(entries.Settlement)
    status, said = trader("ledger", "verify")
    assert status == 0, said
    assert trader("record")[0] == 0
    assert b"live" in b"".join(bets_csv(sandbox.daemon.database))
