"""Ties Kalshi's baseball contracts to games: exactly one game, or a reason."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from markets.contract import Contract, Link
from markets.kalshi.baseball_tickers import GameCode, Ticker, read_ticker
from markets.skips import Reason, Skip
from sports.baseball.clubs import TICKER_CODES
from sports.baseball.records import Fixture
from sports.game import Game

WINNER_SERIES = "KXMLBGAME"
WINNER = "winner"


class Terms(NamedTuple):
    """A contract's bet and outcomes, as in `Link`."""

    bet: str
    yes: str
    no: str


ReadTerms = Callable[[Contract, str, Fixture], Terms | Skip]
"""A series' own grammar. The text is the part of the ticker that follows the game code."""


def link_contracts(
    contracts: Iterable[Contract], games: Iterable[Game], read_terms: ReadTerms
) -> dict[str, Link | Skip]:
    meetings: dict[tuple[str, str], list[Fixture]] = defaultdict(list)
    for game in games:
        if isinstance(game, Fixture):
            meetings[game.away, game.home].append(game)

    tickers = [(contract, read_ticker(contract.ticker)) for contract in contracts]
    codes = {ticker.game for _, ticker in tickers if not isinstance(ticker, Skip)}
    found = {code: _find_game(code, meetings[code.away, code.home]) for code in codes}
    claims = Counter(game.id for game in found.values() if isinstance(game, Fixture))

    def link(contract: Contract, ticker: Ticker | Skip) -> Link | Skip:
        if isinstance(ticker, Skip):
            return ticker
        code, game = ticker.game, found[ticker.game]
        if isinstance(game, Skip):
            return game
        # Of two events that fit one game, one must be for a game that the schedule lacks.
        if claims[game.id] > 1 and not (game.start_known and game.start == code.start):
            return Skip(Reason.AMBIGUOUS, f"{code.away} at {code.home} on {code.day}")
        terms = read_terms(contract, ticker.outcome, game)
        if isinstance(terms, Skip):
            return terms
        return Link(game=game.id, bet=terms.bet, yes=terms.yes, no=terms.no, start=code.start)

    return {contract.ticker: link(contract, ticker) for contract, ticker in tickers}


def winner_terms(contract: Contract, outcome: str, game: Fixture) -> Terms | Skip:
    club = TICKER_CODES.get(outcome)
    if club is None or club not in (game.away, game.home):
        return Skip(Reason.UNKNOWN_CLUB, contract.ticker)
    return Terms(WINNER, club, game.home if club == game.away else game.away)


def _find_game(code: GameCode, meetings: Sequence[Fixture]) -> Fixture | Skip:
    """A ticker keeps its date and time when its game moves, even onto a day that has its own ticker."""
    near = [game for game in meetings if code.day in (game.day, game.moved_from)]
    if not near:
        return Skip(Reason.NO_GAME, f"{code.away} at {code.home} on {code.day}")
    on_time = [game for game in near if game.start_known and game.start == code.start]
    fitting = [game for game in near if _fits(code, game, alone=len(near) == 1)]
    if len(fitting) != 1 or on_time not in ([], fitting):
        return Skip(Reason.AMBIGUOUS, f"{code.away} at {code.home} on {code.day}")
    game = fitting[0]
    # Its contracts may yet be settled at a price of Kalshi's choosing, and their stated start is wrong.
    if game.day != code.day:
        return Skip(Reason.CALLED_OFF if game.day > code.day else Reason.MOVED, f"now on {game.day}")
    return game


def _fits(code: GameCode, game: Fixture, *, alone: bool) -> bool:
    if game.day != code.day:
        return alone
    if code.number:
        return game.number == code.number
    on_time = game.start_known and game.start == code.start
    single = alone and not game.number
    # An unnumbered ticker is for the game that was always on this day, or for a make-up that is alone.
    if game.moved_from not in (None, code.day):
        return single and on_time
    return single or on_time
