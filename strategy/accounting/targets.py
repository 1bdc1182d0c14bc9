"""What a block is aimed at, and the keys by which it knows a bet.

A league relists games under new ids and a game can move to another date, so a game has several keys. A block
covers a bet if they have any key in common.
"""

import re
from collections.abc import Iterable
from datetime import date
from enum import StrEnum

from msgspec import Struct

from markets.kalshi.tickers import DAY, event_code
from sports.game import LISTED
from sports.spelling import plain
from strategy.accounting.bet_names import question

_BETWEEN_CLUBS = re.compile(r" at | v | vs\.? |, game \d$")
_PAIRING = re.compile(DAY + r"(\d{4})?(?P<clubs>[A-Z]{4,8})(G?\d)?", re.ASCII)
_CODE_LENGTHS = range(2, 5)


class Scope(StrEnum):
    CLUB = "club"
    GAME = "game"
    BET = "bet"
    FAMILY = "family"


class Target(Struct, frozen=True):
    scope: Scope
    name: str
    """For people. It is made from the feeds' names, never from what the operator typed."""
    keys: tuple[str, ...]

    def __str__(self) -> str:
        return f"the {self.scope} {self.name}"

    def covers(self, keys: Iterable[str]) -> bool:
        return not set(keys).isdisjoint(self.keys)


class Subject(Struct, frozen=True):
    """One bet on one game."""

    family: str
    game: str
    day: date
    title: str
    bet: str
    """Its key, which begins with the game's id."""
    tickers: tuple[str, ...]
    clubs: tuple[str, ...] = ()
    """The ledger has only the title, which is read for them too."""

    @property
    def keys(self) -> set[str]:
        clubs = [*self.clubs, *clubs_in_title(self.title)]
        if self.game.startswith(LISTED):
            clubs += [code for ticker in self.tickers for code in possible_clubs(ticker)]
        games = game_keys(self.game, self.day, self.title, self.tickers)
        return {family_key(self.family), *map(club_key, clubs), *games, *self.target.keys}

    @property
    def target(self) -> Target:
        """The whole bet, so that no other contract, side or model is a way round a block on one."""
        name = question(self.bet, self.game)
        keys = [f"{game}/{name}" for game in game_keys(self.game, self.day, self.title, self.tickers)]
        # Another model may have the same contracts under another name.
        keys += [f"ticker:{ticker}" for ticker in sorted(set(self.tickers))]
        if self.game.startswith(LISTED):
            # Nothing says which of its event's contracts are the same bet.
            keys += sorted({f"contracts:{ticker.rpartition('-')[0]}" for ticker in self.tickers})
        return Target(Scope.BET, f"{name} in {self.title} on {self.day}", tuple(keys))


def game_keys(game: str, day: date, title: str, tickers: Iterable[str]) -> tuple[str, ...]:
    events = sorted({f"event:{event_code(ticker)}" for ticker in tickers})
    return f"game:{game}", f"date:{day} {title}", *events


def clubs_in_title(title: str) -> list[str]:
    """Kalshi's titles may go on to name the market, as in `Atlanta vs Milwaukee: Spread`."""
    phrases = (list(filter(None, _BETWEEN_CLUBS.split(phrase))) for phrase in title.split(": "))
    return next((parts for parts in phrases if len(parts) > 1), [])


def possible_clubs(ticker: str) -> list[str]:
    """A game's code runs its two clubs' codes together, so each way to divide it counts."""
    found = _PAIRING.fullmatch(event_code(ticker))
    both = found["clubs"] if found else ""
    cuts = [cut for cut in _CODE_LENGTHS if len(both) - cut in _CODE_LENGTHS]
    return [code for cut in cuts for code in (both[:cut], both[cut:])]


def club_key(name: str) -> str:
    return f"club:{plain(name)}"


def family_key(name: str) -> str:
    return f"family:{name}"
