"""The clubs, games, tickers and families that a block can name, and what the operator's words mean."""

import difflib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta

from msgspec import Struct

from db.state import Document
from markets.kalshi.tickers import event_code
from sports.spelling import plain
from strategy.accounting.position import Position
from strategy.accounting.targets import Scope, Subject, Target, club_key, family_key, game_keys
from trader.plugins import registry
from wire.errors import BadInput

KEPT = timedelta(days=7)
"""How long after its date a game can still be named."""
_NEAR_MISSES = 4


class KnownBet(Struct, frozen=True):
    family: str
    tickers: tuple[str, ...]


class KnownGame(Struct, frozen=True):
    day: date
    title: str
    clubs: tuple[str, ...]
    to_come: bool
    bets: dict[str, KnownBet]
    """By key."""

    @property
    def titles(self) -> list[str]:
        """The second names both games of a doubleheader."""
        return list(filter(None, (self.title, " at ".join(self.clubs))))

    def subjects(self, game: str) -> list[Subject]:
        return [
            Subject(bet.family, game, self.day, self.title, key, bet.tickers, self.clubs)
            for key, bet in self.bets.items()
        ]

    def target(self, game: str) -> Target:
        tickers = [ticker for bet in self.bets.values() for ticker in bet.tickers]
        keys = game_keys(game, self.day, self.title, tickers)
        return Target(Scope.GAME, f"{self.title} on {self.day}", keys)


class Known(Struct, frozen=True):
    """It is stored, so that `trader block` needs neither a feed nor the lock."""

    games: dict[str, KnownGame] = {}
    """By id."""
    clubs: tuple[str, ...] = ()
    """All that any schedule has named."""
    families: tuple[str, ...] = ()

    def with_positions(self, positions: Iterable[Position]) -> "Known":
        """What has an order can be named, even if no feed has listed it since."""
        games = dict(self.games)
        for held in positions:
            game = games.get(held.game) or KnownGame(held.day, held.title, (), True, {})
            bets = {held.bet: KnownBet(held.family, (held.ticker,))} | game.bets
            games[held.game] = KnownGame(game.day, game.title, game.clubs, game.to_come, bets)
        return Known(games, self.clubs, self.families)


KNOWN = Document("blocks/known", Known)


class UnknownTarget(BadInput):
    pass


def resolve(text: str, known: Known) -> list[Target]:
    """All that the text names, such as each game of a series. Raises `UnknownTarget` if there is nothing."""
    wanted = comparable(text)
    names = list(_names(known))
    if found := [target for name, target in names if wanted and comparable(name) == wanted]:
        return list(dict.fromkeys(found))
    for game_id, game in sorted(known.games.items(), key=lambda pair: pair[1].day, reverse=True):
        if wanted in map(comparable, game.titles):  # None of that name is to come, so it means the latest.
            return [game.target(game_id)]
    shown = {comparable(name): name for name, _ in reversed(names)}
    near = [name for name in shown if len(wanted) > 3 and wanted in name]
    near += difflib.get_close_matches(wanted, shown, _NEAR_MISSES)
    misses = [shown[name] for name in dict.fromkeys(near)][:_NEAR_MISSES]
    hint = f" Did you mean {' or '.join(map(repr, misses))}?" if misses else ""
    raise UnknownTarget(f"{text!r} is no club, game, ticker or family that Stakebook knows.{hint}")


def comparable(text: str) -> str:
    """Without case, accents, spaces or stops. Hyphens stay, since they divide a ticker."""
    spelt = plain(text).replace("@", "at")
    return "".join(letter for letter in spelt if letter.isalnum() or letter == "-")


def _names(known: Known) -> Iterator[tuple[str, Target]]:
    for family in dict.fromkeys((*registry.family_names(), *known.families)):
        yield family, Target(Scope.FAMILY, family, (family_key(family),))
    yield from _club_names(known)
    for game_id, game in known.games.items():
        yield from _game_names(game_id, game)


def _club_names(known: Known) -> Iterator[tuple[str, Target]]:
    """A feed may use any spelling of a club, so its block has them all."""
    spellings = defaultdict(list)
    for sport in registry.CLUB_SPELLINGS:
        for spelling, club in registry.load(registry.CLUB_SPELLINGS, sport)().items():
            spellings[club].append(spelling)
    listed = {plain(spelling) for each in spellings.values() for spelling in each}
    spellings.update({club: [club] for club in known.clubs if plain(club) not in listed})
    for club, each in spellings.items():
        target = Target(Scope.CLUB, club, tuple(sorted(set(map(club_key, each)))))
        yield from ((spelling, target) for spelling in (club, *each))


def _game_names(game_id: str, game: KnownGame) -> Iterator[tuple[str, Target]]:
    whole = game.target(game_id)
    yield game_id, whole
    for title in game.titles:
        if game.to_come:
            yield title, whole
        yield f"{title} on {game.day}", whole
        yield f"{title} {game.day}", whole
    for subject in game.subjects(game_id):
        bet = subject.target
        yield bet.name, bet
        for ticker in subject.tickers:
            yield ticker, bet
            if (code := event_code(ticker)) != ticker:
                yield f"{ticker.partition('-')[0]}-{code}", whole
                yield code, whole
