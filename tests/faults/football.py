"""The season of faults, played with football's feeds, tickers and three-way market."""

from datetime import timedelta
from itertools import cycle, permutations
from types import SimpleNamespace

from msgspec.structs import replace

from tests.faults.audited_sandbox import AuditedSandbox
from tests.faults.faulty_season import FaultySeason
from tests.sandbox import Listed, Opinionated
from trader.simulator.exchange_state import NEVER
from trader.simulator.football import MOUNT, Feeds
from wire.clock import eastern_day

CLUBS = ("Arsenal", "Everton", "Chelsea", "Fulham", "Liverpool", "Brentford", "Burnley", "Sunderland")
ODDS = (2.1, 3.5, 3.7)
DRAWN = 0.3
"""Of the chance that the home side does not win."""
STATUSES = {
    "S": "STATUS_SCHEDULED",
    "I": "STATUS_FIRST_HALF",
    "F": "STATUS_FULL_TIME",
    "D": "STATUS_POSTPONED",
}


class Match:
    """ESPN's match, steered as the faulty season steers a baseball game."""

    def __init__(self, kickoff, feeds):
        self.kickoff, self.code, self._feeds = kickoff, "S", feeds
        self.matchup = SimpleNamespace(day=eastern_day(kickoff.start))

    @property
    def id(self):
        return f"espn-{self.kickoff.id}"

    @property
    def start(self):
        return self.kickoff.start

    def move(self, start):
        self.kickoff.start = start

    def begin(self):
        self._become("I")

    def finish(self, away, home):
        self.kickoff.score = home, away
        self._become("F")
        self._feeds.publish("E0", self.start.date(), self.kickoff.home, self.kickoff.away, (home, away), ODDS)

    def postpone(self, to):
        self._become("D")

    def _become(self, code):
        self.code, self.kickoff.status = code, STATUSES[code]


class AuditedFootballSandbox(AuditedSandbox):
    shard = 0

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.feeds, self._pairs = Feeds(), cycle(permutations(CLUBS, 2))
        self.mlb.app, self.router.apps[MOUNT] = self.feeds, self.mlb
        feeds = self.settings["espn_base_url"] + MOUNT
        addresses = dict.fromkeys(
            ("espn_base_url", "football_data_base_url", "internationals_base_url"), feeds
        )
        self.restart(trader_sports="football", **addresses)
        today = self.clock.now().date()
        for days, (home, away) in enumerate(permutations(CLUBS, 2), 10):
            self.feeds.publish("E0", today - timedelta(days), home, away, (1, 1), ODDS)
        # Neither is traded here, but the daily refresh fails without them.
        self.feeds.publish("SP1", today - timedelta(10), "Getafe", "Sevilla", (1, 1), ODDS)
        self.feeds.publish_international(today - timedelta(10), "Peru", "Chile", (1, 1))

    def game(self, hours, fees):
        home, away = next(self._pairs)
        start = (self.clock.now() + timedelta(hours=hours)).replace(second=0, microsecond=0)
        kickoff = self.feeds.add("Premier League", home, away, start)
        contracts = [replace(kickoff.contracts()[side], fees=fees) for side in ("home", "away")]
        for contract in contracts:
            self.exchange.list_contract(contract)
        self.listed.append(
            Listed(Match(kickoff, self.feeds), *(each.ticker for each in contracts), (away, home))
        )
        listed = self.follow(self.listed[-1])
        self._starts[listed.event] = NEVER  # Its ticker states no time, so only the league's counts.
        return listed

    def relist(self, listed):
        chance = self.chances[listed.game.id]
        listed.game.kickoff.id += 1_000_000
        self.believe(listed, chance)

    def swap_ids(self, first, second):
        chances = self.chances[first.game.id], self.chances[second.game.id]
        first.game.kickoff.id, second.game.kickoff.id = second.game.kickoff.id, first.game.kickoff.id
        self.believe(first, chances[0])
        self.believe(second, chances[1])

    def give_opinions(self, sport):
        sport.families = [Opinionated(sport.families[0], "match", self._result)]

    def _result(self, game):
        chance = self.chances[game.id]
        return {game.home: chance, "Draw": DRAWN * (1 - chance), game.away: (1 - DRAWN) * (1 - chance)}

    def yes_chance(self, ticker):
        listed = self._by_ticker[ticker]
        chance = self.chances[listed.game.id]
        return chance if ticker == listed.home else (1 - DRAWN) * (1 - chance)

    def starters(self, game):
        return ()


class FaultyFootballSeason(FaultySeason):
    ladders = 0

    def scratch(self, fixture):
        """Football has no starter."""


KINDS = AuditedFootballSandbox, FaultyFootballSeason
