import gc
import threading
import time
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from apscheduler.schedulers.background import BackgroundScheduler

from tests.receiver import Receiver
from tests.sandbox import Sandbox
from trader.alerts.outage import Outage
from trader.ops.scheduler import TickRunner, every


@pytest.fixture
def schedulers(monkeypatch):
    """Each scheduler that is started."""
    started, start = [], BackgroundScheduler.start
    monkeypatch.setattr(BackgroundScheduler, "start", lambda self: (started.append(self), start(self)))
    return started


def test_first_tick_is_at_once_and_beats_stay_even_when_the_clocks_change(schedulers, monkeypatch):
    monkeypatch.setenv("TZ", "America/New_York")
    ran = threading.Event()
    with every(3600, ran.set):
        assert ran.wait(30)
        (job,) = schedulers[0].get_jobs()
    beats = [datetime(2026, 10, 31, tzinfo=UTC)]
    for _ in range(72):
        beats.append(job.trigger.get_next_fire_time(beats[-1], beats[-1]))
    assert {later.timestamp() - earlier.timestamp() for earlier, later in pairwise(beats)} == {3600}


@pytest.mark.parametrize("late", [timedelta(seconds=5), timedelta(hours=5, minutes=1)])
def test_late_tick_runs_once(schedulers, late):
    runs = threading.Semaphore(0)
    with every(3600, runs.release):
        assert runs.acquire(timeout=30)
        time.sleep(0.1)
        schedulers[0].get_jobs()[0].modify(next_run_time=datetime.now(UTC) - late)
        assert runs.acquire(timeout=30)
    assert not runs.acquire(blocking=False)


def test_slow_ticks_never_overlap_or_queue_and_a_failing_one_ends_nothing():
    steps, thrice = [], threading.Event()

    def slow():
        steps.append("in")
        time.sleep(0.05)
        steps.append("out")
        if len(steps) >= 6:
            thrice.set()
        raise RuntimeError

    with every(0.005, slow):
        assert thrice.wait(30)
    assert steps == ["in", "out"] * (len(steps) // 2)


@pytest.mark.slow
def test_resident_ticker_keeps_nothing_from_tick_to_tick(tmp_path):
    with Sandbox(over_http=False) as sandbox, Receiver() as receiver:
        sandbox.restart(trader_alert_urls=receiver.address)
        sandbox.game(hours=30)
        ticker, sizes = TickRunner(sandbox.daemon, Outage("", sandbox.clock)), []
        for _ in range(2):
            for _ in range(200):
                sandbox.clock.sleep(60)
                assert ticker.tick()
            sandbox.exchange.requests.clear()
            sandbox.league.requests.clear()
            gc.collect()
            sizes.append((len(gc.get_objects()), threading.active_count()))
    assert sizes[1][0] - sizes[0][0] < 200
    assert sizes[1][1] <= sizes[0][1]
