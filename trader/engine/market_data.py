"""What one tick knows of games, contracts, books and forecasts. `fetching` makes these values."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property

from markets.book import Book
from markets.contract import Contract, Link
from markets.kalshi.tickers import event_code, game_day
from markets.skips import Reason, Skip
from sports.game import Contest, Game, GameStatus
from strategy.forecast import Forecast
from strategy.rule.config import RuleConfig
from strategy.rule.limits import GameDays
from strategy.rule.opportunity import Opportunity, make_opportunity
from trader.plugins.contracts import Family, Schedule

POSTPONED_BY = (1, 2)
"""Days. Kalshi keeps a postponed game's markets open for this long, and they then link to no game."""


@dataclass(frozen=True)
class Schedules:
    sports: Collection[str]
    """Every sport that is traded, whether or not its schedule could be fetched."""
    by_sport: Mapping[str, Schedule]

    @cached_property
    def contests(self) -> Mapping[str, Contest]:
        return {game.id: game for schedule in self.by_sport.values() for game in schedule.contests}

    @cached_property
    def unreadable(self) -> Mapping[str, Skip]:
        """By game id."""
        return {game: skip for each in self.by_sport.values() for game, skip in each.unreadable.items()}

    @property
    def complete(self) -> bool:
        return len(self.by_sport) == len(self.sports)

    @property
    def to_come(self) -> list[Game]:
        games = (game for schedule in self.by_sport.values() for game in schedule.games)
        return [game for game in games if game.status is GameStatus.SCHEDULED]

    def sports_down(self, failed: Iterable[str]) -> list[str]:
        """Whose steps these are, if each is one sport's own and some other sport has games to trade."""
        owners = {step.partition(" ")[0] for step in failed}
        going = {game.sport for game in self.to_come} - owners
        return sorted(owners) if going and owners <= set(self.sports) else []


@dataclass(frozen=True)
class ListedBet:
    """The contracts of one bet, and what the model and the market say of it."""

    family: Family
    game: Contest
    name: str
    forecast: Forecast | Skip
    links: list[tuple[Contract, Link]] = field(default_factory=list)


@dataclass(frozen=True)
class MarketData:
    schedules: Schedules
    unlinked: Mapping[str, Skip]
    """By event ticker for contracts, and by game id for games that cannot be read."""
    bets: Mapping[str, ListedBet] = field(default_factory=dict)
    books: Mapping[str, Book | Skip] = field(default_factory=dict)
    """Less our own resting orders."""
    objections: Mapping[str, Reason | None] = field(default_factory=dict)
    """By game id. A game that is missing from it is not traded."""
    listed_families: Collection[str] = ()

    def opportunities(self, rule: RuleConfig, now: datetime) -> dict[str, Opportunity]:
        missing = Skip(Reason.NO_BOOK)
        return {
            key: make_opportunity(
                bet.family.name,
                bet.game,
                bet.name,
                bet.forecast,
                [(contract, link, self.books.get(contract.ticker, missing)) for contract, link in bet.links],
                rule,
                now,
                self.objections.get(bet.game.id, Reason.NO_FORECAST),
            )
            for key, bet in self.bets.items()
            if bet.links
        }

    def why_unlisted(self, bet: ListedBet) -> Reason:
        return Reason.NO_CONTRACT if bet.family.name in self.listed_families else Reason.NO_LISTING

    @cached_property
    def game_days(self) -> GameDays:
        days: dict[str, Collection[date]] = {}
        for code in map(event_code, self.unlinked):
            if first := game_day(code):
                days[code] = [first + timedelta(days=late) for late in POSTPONED_BY]
        for bet in self.bets.values():
            days.update((event_code(contract.ticker), [bet.game.day]) for contract, _ in bet.links)
        return days | {game.id: [game.day] for game in self.schedules.contests.values()}

    @cached_property
    def good_books(self) -> Mapping[str, Book]:
        return {ticker: book for ticker, book in self.books.items() if isinstance(book, Book)}


@dataclass(frozen=True)
class Priced:
    """The market data, and what the models and the rule make of it."""

    market: MarketData
    models: Mapping[str, str]
    """By family."""
    promoted_families: Collection[str]
    opportunities: Mapping[str, Opportunity]
