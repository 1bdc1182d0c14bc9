"""What one tick knows of games, contracts, books and forecasts. `fetching` makes these values."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property

from msgspec.structs import replace

from markets.book import Book
from markets.contract import Contract, Link
from markets.kalshi.tickers import event_code, game_day
from markets.skips import Reason, Skip
from sports.game import Contest, GameStatus, ListedGame
from strategy.forecast import Forecast
from strategy.rule.config import RuleConfig
from strategy.rule.limits import GameDays
from strategy.rule.opportunity import Opportunity, has_lapsed, make_opportunity
from trader.engine.failures import USERS_STEP
from trader.plugins.contracts import Family, Schedule
from trader.plugins.user_models import UserModel

POSTPONED_BY = (1, 2)
"""Days. Kalshi keeps a postponed game's markets open for this long, and they then link to no game."""
_USER_SKIPS_ENTERED = 50
"""In one tick. A table of junk must not fill the ledger."""
_EXPECTED = (Reason.NO_CONTRACT, Reason.STARTED)
"""A sound table has these too, for games that are far off or over."""


@dataclass(frozen=True)
class Schedules:
    sports: Collection[str]
    """Every sport that is traded, whether or not its schedule could be fetched."""
    by_sport: Mapping[str, Schedule]
    listed: Sequence[ListedGame] = ()
    """Those to come. They are known only once the users' models have been asked."""

    @cached_property
    def contests(self) -> Mapping[str, Contest]:
        scheduled = (game for schedule in self.by_sport.values() for game in schedule.contests)
        return {game.id: game for game in (*scheduled, *self.listed)}

    @cached_property
    def unreadable(self) -> Mapping[str, Skip]:
        """By game id."""
        return {game: skip for each in self.by_sport.values() for game, skip in each.unreadable.items()}

    @property
    def complete(self) -> bool:
        return len(self.by_sport) == len(self.sports)

    @cached_property
    def games(self) -> Sequence[Contest]:
        return [*(game for schedule in self.by_sport.values() for game in schedule.games), *self.listed]

    @property
    def to_come(self) -> list[Contest]:
        return [game for game in self.games if game.status is GameStatus.SCHEDULED]

    def has_games_on(self, day: date) -> bool:
        """One that is still under way counts, whatever its date."""
        return any(game.day == day or game.status is GameStatus.STARTED for game in self.games)

    def sports_down(self, failed: Iterable[str]) -> list[str]:
        """Whose steps these are, if each is one sport's own and some other sport has games to trade."""
        owners = {step.partition(" ")[0] for step in failed}
        going = {game.sport for game in self.to_come} - owners
        if not (going and owners <= {*self.sports, USERS_STEP}):
            return []
        return sorted("a user's model" if owner == USERS_STEP else owner for owner in owners)


@dataclass(frozen=True)
class UserFamily:
    """A user's model, as it was when this tick loaded it."""

    name: str
    model: str
    series: Sequence[str]
    user: UserModel
    relist: timedelta = timedelta(0)


@dataclass(frozen=True)
class ListedBet:
    """The contracts of one bet, and what the model and the market say of it."""

    family: Family | UserFamily
    game: Contest
    name: str
    forecast: Forecast | Skip
    links: list[tuple[Contract, Link]] = field(default_factory=list)
    valid_until: datetime | None = None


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
    user_skips: Mapping[str, Skip] = field(default_factory=dict)
    """The users' forecasts that are in no bet, by `users_bet` of the ticker."""

    def opportunities(self, rule: RuleConfig, now: datetime) -> dict[str, Opportunity]:
        return {key: self._opportunity(bet, rule, now) for key, bet in self.bets.items() if bet.links}

    def _opportunity(self, bet: ListedBet, rule: RuleConfig, now: datetime) -> Opportunity:
        missing = Skip(Reason.NO_BOOK)
        markets = [(contract, link, self.books.get(contract.ticker, missing)) for contract, link in bet.links]
        is_users = isinstance(bet.family, UserFamily)
        # The objections are to the shipped models. A user's is shown them, and may heed them.
        objection = None if is_users else self.objections.get(bet.game.id, Reason.NO_FORECAST)
        made = make_opportunity(
            bet.family.name, bet.game, bet.name, bet.forecast, markets, rule, now, objection
        )
        if not is_users:
            return made
        skip = Reason.LAPSED if has_lapsed(bet.valid_until, now) else made.skip
        return replace(made, skip=skip, is_users=True, valid_until=bet.valid_until)

    @cached_property
    def skipped(self) -> Mapping[str, Skip]:
        """What is in no bet, for the ledger and the slate."""
        faults_first = sorted(self.user_skips.items(), key=lambda pair: pair[1].reason in _EXPECTED)
        return {**self.unlinked, **dict(faults_first[:_USER_SKIPS_ENTERED])}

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
