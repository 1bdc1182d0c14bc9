"""Real `trader tick` processes, on the real clock and over loopback HTTP."""

import os
import signal
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from msgspec.structs import replace

from strategy.baseball import winner
from strategy.baseball.ratings import Ratings
from strategy.modelfile import thaw
from tests.faults.audit import audit
from tests.faults.audited_sandbox import AuditedSandbox
from tests.faults.faulty_season import Market

PATIENCE = 90
ROOT = Path(__file__).resolve().parents[2]


class RealClock:
    """The system's time, until the last child has gone and the audit skips ahead."""

    ahead = timedelta(0)

    def now(self):
        return datetime.now(UTC) + self.ahead

    def sleep(self, seconds):
        self.ahead += timedelta(seconds=seconds)


class ModelledMarket(Market):
    """A child trades on the shipped model, so prices are set around that model's chances."""

    def __init__(self, sandbox, random):
        super().__init__(sandbox, random)
        self._model, self._ratings = thaw("winner", winner.WinnerModel).model, thaw("ratings", Ratings).model

    def opinion(self, listed):
        matchup = listed.game.matchup
        away, home = (
            replace(team, roster=self.sandbox.league.roster_of(team.club))
            for team in (matchup.away, matchup.home)
        )
        return winner.p_home(self._model, self._ratings, replace(matchup, away=away, home=home))

    def hours_ahead(self):
        """The clubs come round again within a real minute, and two games must not share a ticker."""
        return super().hours_ahead() + len(self.sandbox.listed) / 300

    def list_bargain(self):
        """About eight points of edge, of which the book fills a part."""
        listed = self.list_game().listed
        ask = round(100 * self.sandbox.chances[listed.game.id]) - 10
        self.sandbox.quote(listed.home, f"0.{ask - 1}", f"0.{ask}", "3.25")
        self.sandbox.quote(listed.away, "0.02", "0.98")

    def stir(self):
        """No game gets a result, which would move the model. Its markets settle all the same."""
        for event in (self.requote, self.fill, self.fill):
            if upcoming := self.upcoming():
                event(self.random.choice(upcoming))
        if len(self.fixtures) > 3:
            oldest = self.fixtures[0]
            oldest.listed.game.begin()
            self.settle(oldest)
        self.list_bargain()


def start_tick(sandbox, folder):
    """It gets no setting from this machine: not from the environment, and not from a `.env` file."""
    settings = {name.upper(): str(value) for name, value in sandbox.settings.items()}
    inherited = {name: os.environ[name] for name in ("PATH", "HOME", "SYSTEMROOT") if name in os.environ}
    return subprocess.Popen(
        [sys.executable, "-m", "trader", "tick"],
        env=inherited | settings | {"PYTHONPATH": str(ROOT)},
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(child):
    """Its log, once it has ended by itself or been ended for taking too long."""
    try:
        return child.communicate(timeout=PATIENCE)[1]
    finally:
        child.kill()


class Trigger:
    """Fires at a tick's nth request to the exchange, or at its first write."""

    def __init__(self, sandbox):
        self._hook, sandbox.kalshi.hook = sandbox.kalshi.hook, self
        self.fired = threading.Event()
        self.aim(0)

    def aim(self, requests):
        """None waits for a write."""
        self._left, self.seen = requests, 0
        self.fired.clear()

    def __call__(self, app, request):
        self.seen += 1
        if self.seen == self._left or (self._left is None and request.method != "GET"):
            self.fired.set()
        return self._hook(app, request)


def kill_ticks(seed, kills, folder, database_url=None):
    """SIGKILL ticks while they work, until so many have died, and audit what is left."""
    random, url = Random(seed), database_url or f"sqlite:///{folder}/killed.db"
    with AuditedSandbox(url, RealClock(), bankroll=2500, kelly="0.05") as sandbox:
        market, trigger = ModelledMarket(sandbox, random), Trigger(sandbox)
        for _ in range(2):  # The first catches the ratings up, and the second shows how long a tick is.
            market.list_bargain()
            trigger.aim(0)
            finish(start_tick(sandbox, folder))
        requests = trigger.seen
        for _ in range(4 * kills):
            market.stir()
            at_write = random.random() < 0.5
            trigger.aim(None if at_write else random.randint(1, requests))
            child = start_tick(sandbox, folder)
            give_up = time.monotonic() + PATIENCE
            while not trigger.fired.wait(0.05) and child.poll() is None and time.monotonic() < give_up:
                pass
            time.sleep(random.uniform(0, 0.01 if at_write else 0.06))
            child.kill()
            log = finish(child)
            if child.returncode == -signal.SIGKILL and trigger.fired.is_set():
                sandbox.figures["kills"] += 1
            elif child.returncode:
                sandbox.find("a tick failed or hung", log)
            if sandbox.figures["kills"] == kills:
                break
        return audit(sandbox)
