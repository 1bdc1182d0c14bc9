"""Which of Kalshi's football events may rightly have no match in ESPN's schedule."""

from dataclasses import dataclass
from datetime import date, timedelta

from markets.contract import Contract
from markets.kalshi.football import Meeting, link_contracts, series
from markets.kalshi.series import our_name
from markets.kalshi.tickers import game_code, game_day
from markets.skips import Reason, Skip
from sports.football.competitions import COMPETITIONS
from sports.football.records import INTERNATIONAL, Fixture
from trader.plugins.contracts import Schedule

_DAY = timedelta(days=1)
"""Kalshi and ESPN may date one match a day apart."""


@dataclass(frozen=True, kw_only=True)
class FootballSchedule(Schedule):
    first: date
    last: date

    def excuses(self, contract: Contract) -> bool:
        competition = series("match").get(our_name(contract.series))
        day = game_day(game_code(contract.ticker))
        if competition is None or day is None:
            return False
        if not self.first + _DAY <= day <= self.last - _DAY:
            return True
        fixtures = [
            game
            for game in self.games
            if isinstance(game, Fixture) and COMPETITIONS[game.competition] == competition
        ]
        # ESPN does not carry every friendly, and names a knockout match's sides later than Kalshi may.
        if competition.pool == INTERNATIONAL:
            return any(abs(game.day - day) <= _DAY for game in fixtures)
        # The market of a match that has moved stays open under its old date.
        redated = (Meeting(game.id, competition, day, game.home, game.away) for game in fixtures)
        link = link_contracts("match", [contract], redated)[contract.ticker]
        return not isinstance(link, Skip) or link.reason is Reason.AMBIGUOUS
