"""One model of a table: its rows, and the contracts that they are for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from markets.kalshi.baseball import WINNER, WINNER_SERIES
from markets.kalshi.series import our_name
from markets.skips import Reason, Skip
from sports.baseball.records import Fixture
from trader.plugins.user_models import TABLE, Chance, Offer

_CONTRADICTED = Skip(Reason.BAD_ROW, "two rows for it disagree. Keep one.")


class Meeting(NamedTuple):
    """An MLB game, as a row names it."""

    day: date
    away: str
    home: str
    number: int

    def __str__(self) -> str:
        return f"{self.away} at {self.home} on {self.day}" + (f", game {self.number}" if self.number else "")


@dataclass
class TableModel:
    name: str
    by_ticker: dict[str, Chance | Skip] = field(default_factory=dict)
    by_meeting: dict[Meeting, Chance | Skip] = field(default_factory=dict)
    """The home club's chance."""
    faults: dict[str, Skip] = field(default_factory=dict)

    @property
    def model(self) -> str:
        """Nothing is known of what made the rows, so it is the same for as long as the name is."""
        return TABLE + self.name

    @property
    def series(self) -> Sequence[str]:
        return [WINNER_SERIES] if self.by_meeting else sorted(set(map(_series, self.by_ticker)))

    def add(self, subject: str | Meeting, forecast: Chance | Skip) -> None:
        if isinstance(subject, Meeting):
            self.by_meeting[subject] = _agreed(self.by_meeting.get(subject), forecast)
        else:
            self.by_ticker[subject] = _agreed(self.by_ticker.get(subject), forecast)

    def chances(self, offers: Sequence[Offer]) -> Mapping[str, Chance | Skip]:
        return self.faults | (self._of_meetings(offers) if self.by_meeting else self.by_ticker)

    def _of_meetings(self, offers: Sequence[Offer]) -> dict[str, Chance | Skip]:
        winners = defaultdict(list)
        for offer in offers:
            if isinstance(game := offer.game, Fixture) and offer.link and offer.link.bet == WINNER:
                winners[game.day, game.away, game.home].append((offer.contract.ticker, offer.link.yes, game))
        chances: dict[str, Chance | Skip] = {}
        for meeting, home in self.by_meeting.items():
            listed = winners[meeting.day, meeting.away, meeting.home]
            # Some sources number a single game 1. A row with no number never names half of a doubleheader.
            own = [each for each in listed if meeting.number in (each[2].number, each[2].number or 1)]
            if not own:
                chances[str(meeting)] = home if isinstance(home, Skip) else _unmatched(meeting, bool(listed))
            for ticker, club, _ in own:
                forecast = home
                if isinstance(home, Chance) and club == meeting.away:
                    forecast = replace(home, yes=1 - home.yes)
                chances[ticker] = _agreed(chances.get(ticker), forecast)
        return chances


def _unmatched(meeting: Meeting, clubs_meet: bool) -> Skip:
    if clubs_meet and not meeting.number:
        return Skip(Reason.BAD_ROW, "the clubs meet twice that day. Give its game_number.")
    return Skip(Reason.NO_CONTRACT)


def _agreed(earlier: Chance | Skip | None, forecast: Chance | Skip) -> Chance | Skip:
    return forecast if earlier in (None, forecast) else _CONTRADICTED


def _series(ticker: str) -> str:
    """A series' own ticker may hold a hyphen, as in KXMLBWINS-NYY-26-T90."""
    parts = ticker.split("-")
    return our_name("-".join(parts[:2]) if len(parts) > 3 and parts[1].isalpha() else parts[0])
