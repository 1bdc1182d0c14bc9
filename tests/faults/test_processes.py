from random import Random

import pytest

from tests.faults.audit import audit
from tests.faults.audited_sandbox import AuditedSandbox
from tests.faults.processes import ModelledMarket, RealClock, finish, kill_ticks, start_tick

pytestmark = pytest.mark.slow


def test_ticks_killed_at_work_leave_books_that_match_the_exchange(database_url, tmp_path):
    figures = kill_ticks(0, 4, tmp_path, database_url)
    assert (figures["kills"], figures["orders"] >= 2) == (4, True)


def test_four_ticks_at_once_migrate_an_empty_database_and_place_each_order_once(database_url, tmp_path):
    with AuditedSandbox(database_url, RealClock(), bankroll=2500, kelly="0.05") as sandbox:
        market, logs = ModelledMarket(sandbox, Random(0)), []
        for _ in range(2):
            for _ in range(3):
                market.list_bargain()
            children = [start_tick(sandbox, tmp_path) for _ in range(4)]
            logs += map(finish, children)
            assert [child.returncode for child in children] == [0] * 4, logs
        trial, *others = sandbox.sent
        assert trial.count == 1
        assert sorted(sent.ticker for sent in others) == sorted(listed.home for listed in sandbox.listed)
        assert any("Another tick holds the lock" in log for log in logs)
        assert audit(sandbox)["orders"] == 7
