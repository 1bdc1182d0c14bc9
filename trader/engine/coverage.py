"""Whether a league's feed accounts for the games that Kalshi lists. If not, saying nothing would be a lie."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from markets.contract import Contract, Link
from markets.kalshi.tickers import game_code, game_day
from markets.skips import Reason, Skip
from sports.game import GameStatus
from trader.plugins.contracts import Schedule
from wire.errors import FeedError

_NOT_FOUND = (Reason.NO_GAME, Reason.NO_SCHEDULE)
_NOT_UNDERSTOOD = (Reason.UNKNOWN_CLUB, Reason.UNKNOWN_TICKER)


class MissingGames(FeedError):
    code = "missing_games"


class MissingResults(FeedError):
    code = "missing_results"


def check_schedule(sport: str, schedule: Schedule) -> None:
    """Raises if a part of it could not be fetched, or none of it could be read."""
    for name, skip in schedule.unreadable.items():
        if skip.reason is Reason.NO_SCHEDULE or not schedule.games:
            raise MissingGames(f"The {sport} schedule lacks {name}: {skip.detail or skip.reason.words}")


def check_listing(
    sport: str,
    schedule: Schedule,
    contracts: Sequence[Contract],
    links: Mapping[str, Link | Skip],
    unreadable: Mapping[str, Skip],
    now: datetime,
) -> None:
    """Raises if an event of the sport's main series is for a game that cannot be found or read."""
    games = {game.id: game for game in schedule.games}
    linked = {link.game for link in links.values() if isinstance(link, Link)}
    unlisted_days = {
        game.day for game in games.values() if game.status is GameStatus.SCHEDULED and game.id not in linked
    }

    def could_be_a_game(ticker: str) -> bool:
        """One that we cannot read may be a special. It is a game of ours only if some game has no market."""
        day = game_day(game_code(ticker))
        return day in unlisted_days if day else bool(unlisted_days) and not linked

    def is_unmatched(contract: Contract, reason: Reason) -> bool:
        return reason in _NOT_FOUND or (reason in _NOT_UNDERSTOOD and could_be_a_game(contract.ticker))

    lost = {ticker: skip.reason for ticker, skip in unreadable.items() if could_be_a_game(ticker)}
    for contract in contracts:
        link = links[contract.ticker]
        if isinstance(link, Link):
            # A status that we do not know is to be expected of a delay, but not before the start.
            if (game := games.get(link.game)) and game.status is GameStatus.UNKNOWN and now < game.start:
                lost[contract.event] = Reason.UNKNOWN_STATUS
        elif is_unmatched(contract, link.reason) and not schedule.excuses(contract):
            lost[contract.event] = link.reason
    if lost:
        event, reason = next(iter(lost.items()))
        faults = "".join(
            f" Game {key}: {skip.detail}." for key, skip in list(schedule.unreadable.items())[:1]
        )
        raise MissingGames(
            f"Kalshi's {sport} events that cannot be matched to the league's schedule: {len(lost)}. "
            f"The first is {event}, where {reason.words}.{faults}"
        )
