"""The game that a user's contract is on: a shipped sport's if one knows it, or else Kalshi's own event."""

import re
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime, time, timedelta

from db.database import Database
from db.state import Document
from markets.contract import Contract
from markets.kalshi.series import our_name
from markets.kalshi.tickers import DAY, event_code, game_day
from markets.skips import Reason, Skip
from sports.game import LISTED, ListedGame
from strategy.forecast import Forecast
from strategy.rule.opportunity import GIVE_UP
from trader.engine.market_data import MarketData
from trader.plugins.contracts import Sport
from trader.plugins.user_models import Offer
from wire.clock import EASTERN, eastern_day

_OF_A_GAME = re.compile(DAY + r"(?P<time>([01]\d|2[0-3])[0-5]\d)?.*[A-Z]", re.ASCII)
"""A code that goes on to name who plays. A bare date is shared by events that have nothing in common."""
_END_OF_DATE = timedelta(hours=30)
"""From midnight in New York. A ticker's date may be the local one, and this is midnight in Hawaii."""

_STARTS = Document("user_starts", dict[str, datetime])
"""By game id, the last start that was given, for games that were once seen to be ahead."""


class ShippedGames:
    """What the shipped sports made of this tick's contracts."""

    def __init__(self, sports: Iterable[Sport], market: MarketData) -> None:
        self._market = market
        self._links = {
            contract.ticker: (bet, link) for bet in market.bets.values() for contract, link in bet.links
        }
        self._games = {event_code(ticker): bet.game for ticker, (bet, _) in self._links.items()}
        self._unlinked = {event_code(name): skip for name, skip in market.unlinked.items()}
        self._leagues = {
            series.removesuffix("GAME"): sport for sport in sports for series in sport.families[0].series
        }

    def offer(self, contract: Contract) -> Offer | Skip:
        """A contract that a shipped sport should know, and does not, may be for a game that has moved."""
        market = self._market
        if contract.ticker in self._links:
            bet, link = self._links[contract.ticker]
            forecast = bet.forecast if isinstance(bet.forecast, Forecast) else None
            objection = market.objections.get(bet.game.id, Reason.NO_FORECAST)
            return Offer(contract, bet.game, link, forecast, objection)
        series = our_name(contract.series)
        sport = next((sport for league, sport in self._leagues.items() if series.startswith(league)), None)
        code = event_code(contract.ticker)
        if sport is None:
            return Offer(contract)
        if game := self._games.get(code):
            return Offer(contract, game, objection=market.objections.get(game.id, Reason.NO_FORECAST))
        if sport.name not in market.schedules.by_sport:
            return Skip(Reason.NO_SCHEDULE)
        if not _OF_A_GAME.match(code):
            return Offer(contract)
        if sport.families[0].name not in market.listed_families:
            return Skip(Reason.NO_LISTING)
        return self._unlinked.get(code) or Offer(contract)


def game_id(contract: Contract) -> str:
    """Of a game that no shipped sport knows. One game has the same code in every series."""
    code = event_code(contract.ticker)
    return LISTED + (code if _OF_A_GAME.match(code) else contract.event)


def ticker_start(ticker: str) -> datetime | None:
    """The start that a game's ticker states, which is in US Eastern time."""
    code = event_code(ticker)
    day = game_day(code)
    found = _OF_A_GAME.match(code)
    if not (day and found and found["time"]):
        return None
    return datetime.combine(day, time.fromisoformat(found["time"]), EASTERN).astimezone(UTC)


def is_after_tickers_date(start: datetime, ticker: str) -> bool:
    day = game_day(event_code(ticker))
    return day is not None and start > datetime.combine(day, time(), EASTERN) + _END_OF_DATE


def listed_games(
    starts: Collection[tuple[Contract, datetime]],
    sports: Iterable[Sport],
    database: Database,
    now: datetime,
    remember: bool,
) -> Mapping[str, ListedGame]:
    """By id, the games of these contracts that are still to come, each with its earliest start.

    A game whose start has passed stays begun, whatever a forecast says of it afterwards. A start that was
    already past when its game was first named is not kept, so that a slip in a new row can be put right.
    """
    stored = _STARTS.get(database) or {}
    begun = {game: start for game, start in stored.items() if now - GIVE_UP < start <= now}
    earliest = dict(begun)
    titles: dict[str, str] = {}
    for contract, start in starts:
        game = game_id(contract)
        earliest[game] = min(start, earliest.get(game, start))
        titles.setdefault(game, contract.title or contract.event)
    coming = {game: start for game, start in earliest.items() if start > now}
    ahead = {game: earliest.get(game, start) for game, start in stored.items() if start > now}
    known = ahead | coming | begun
    if remember and known != stored:
        _STARTS.put(database, known)
    futures_series = {series for sport in sports for series in sport.futures_series}
    futures = {game_id(contract) for contract, _ in starts if our_name(contract.series) in futures_series}
    return {
        game: ListedGame(
            id=game,
            sport="other",
            day=eastern_day(start),
            start=start,
            name=titles[game],
            is_future=game in futures,
        )
        for game, start in coming.items()
    }
