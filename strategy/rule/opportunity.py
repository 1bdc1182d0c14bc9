"""A bet as the market offers it now: the part of the rule that is the same for every portfolio."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache

from msgspec import Struct

from markets.book import Book
from markets.contract import Contract, Link, Side
from markets.fees import FeeTerms, unit_cost
from markets.money import ONE, ZERO, Price, Probability, probability
from markets.skips import Reason, Skip
from sports.game import Contest, GameStatus
from strategy.forecast import Forecast
from strategy.rule.config import PortfolioConfig, RuleConfig

CLOSING = timedelta(minutes=30)
"""The close is the last good mid this near the league's final scheduled start."""
GIVE_UP = timedelta(days=14)
"""This long after its start, a bet is graded on whatever results it has."""

_YES, _NO = Side.YES, Side.NO
"""Looking up a member of an enum is slow on Python 3.11, and every quote comes through here."""

_NOT_TO_COME = {
    GameStatus.STARTED: Reason.STARTED,
    GameStatus.FINAL: Reason.STARTED,
    GameStatus.CALLED_OFF: Reason.CALLED_OFF,
    GameStatus.UNKNOWN: Reason.UNKNOWN_STATUS,
}


class Route(Struct, frozen=True, gc=False):
    """One way to back an outcome: a side of a contract."""

    contract: Contract
    side: Side
    outcome: str
    probability: Probability
    margin: Decimal
    """Edge that it needs on top of `min_edge`."""
    fees: FeeTerms
    book: Book
    flaw: Reason | None
    """Why the book is not sound."""
    mid: Price = ZERO
    cost: Price = ONE
    """At the best ask. Neither is known of a one-sided book."""


class Opportunity(Struct, frozen=True, gc=False):
    bet: str
    family: str
    game: Contest
    start: datetime
    """The earliest that anyone gives."""
    routes: tuple[Route, ...]
    stake: Decimal
    skip: Reason | None
    """Why no portfolio may trade it."""
    is_users: bool = False
    """Its family is a user's own."""
    valid_until: datetime | None = None
    """When its forecast lapses, if it does."""
    refused: frozenset[str] = frozenset()
    """The tickers of a race that have no route, because their edge is implausible."""

    def route(self, ticker: str, side: Side) -> Route | None:
        return next(
            (each for each in self.routes if each.contract.ticker == ticker and each.side is side), None
        )

    def expires(self, rule: RuleConfig) -> datetime:
        """When an order must end, under a portfolio's own `rule`."""
        closes = self.start - timedelta(0, 60 * rule.closes_minutes)
        return min(closes, self.valid_until) if self.valid_until else closes


def bet_key(game: str, bet: str) -> str:
    return f"{game}/{bet}"


def game_flaw(game: Contest) -> Reason | None:
    if game.status is not GameStatus.SCHEDULED:
        return _NOT_TO_COME[game.status]
    return None if game.start_known else Reason.START_UNKNOWN


def window_flaw(start: datetime, now: datetime, rule: RuleConfig) -> Reason | None:
    seconds = (start - now).total_seconds()
    if seconds < 60 * rule.closes_minutes:
        return Reason.TOO_LATE
    return Reason.TOO_EARLY if seconds > 60 * rule.opens_minutes else None


def has_lapsed(valid_until: datetime | None, now: datetime) -> bool:
    return valid_until is not None and now >= valid_until


def is_for_portfolio(opportunity: Opportunity, config: PortfolioConfig, rule: RuleConfig) -> bool:
    """A user's family is in no portfolio unasked, so that it cannot alter another's record."""
    if config.families is not None:
        return opportunity.family in config.families
    return not opportunity.is_users or (config.promoted is True and opportunity.family in rule.live_families)


def book_flaw(book: Book, side: Side, rule: RuleConfig) -> Reason | None:
    bids, other_bids = (book.yes, book.no) if side is _YES else (book.no, book.yes)
    if not other_bids:
        return Reason.NO_ASK
    if not bids:
        return Reason.NO_BID
    bid = bids[0][0]
    other_bid, size = other_bids[0]
    ask = ONE - other_bid
    if bid >= ask:
        return Reason.CROSSED
    if not rule.min_price <= ask <= rule.max_price:
        return Reason.EXTREME_PRICE
    if ask - bid > rule.max_spread:
        return Reason.WIDE
    return Reason.THIN if size < ONE else None


def is_implausible(route: Route, rule: RuleConfig) -> bool:
    return not route.flaw and route.probability - route.cost > rule.max_edge


def good_mid(book: Book, rule: RuleConfig) -> Price | None:
    """The YES mid, if the book is sound."""
    return None if book_flaw(book, Side.YES, rule) else (book.yes[0][0] + ONE - book.no[0][0]) / 2


def make_opportunity(
    family: str,
    game: Contest,
    bet: str,
    forecast: Forecast | Skip,
    markets: Iterable[tuple[Contract, Link, Book | Skip]],
    rule: RuleConfig,
    now: datetime,
    objection: Reason | None = None,
) -> Opportunity:
    """`bet` is a `Link.bet`, and `markets` are its contracts with their books, less our own orders."""
    start = game.start
    routes: list[Route] = []
    unpriced = Reason.NO_CONTRACT
    for contract, link, book in markets:
        if link.start and link.start < start:
            start = link.start
        if isinstance(forecast, Forecast):
            priced = _routes(contract, link, book, forecast, rule)
            if isinstance(priced, Reason):
                unpriced = priced
            else:
                routes += priced
    if isinstance(forecast, Forecast):
        stake = forecast.stake
    else:
        stake = ONE
        unpriced = forecast.reason
    refused = frozenset[str]()
    if isinstance(forecast, Forecast) and forecast.is_race:
        routes, refused = _without_implausible(routes, rule)
    skip = game_flaw(game) or window_flaw(start, now, rule.widest) or objection
    if not (skip or routes):
        skip = unpriced
    return Opportunity(
        bet_key(game.id, bet), family, game, start, tuple(routes), stake, skip, refused=refused
    )


def _without_implausible(routes: list[Route], rule: RuleConfig) -> tuple[list[Route], frozenset[str]]:
    """If every contract is in doubt they all stay, and the bet is refused as any other would be."""
    refused = frozenset(route.contract.ticker for route in routes if is_implausible(route, rule))
    rest = [route for route in routes if route.contract.ticker not in refused]
    return (rest, refused) if rest else (routes, frozenset())


def _routes(
    contract: Contract, link: Link, book: Book | Skip, forecast: Forecast, rule: RuleConfig
) -> tuple[Route, Route] | Reason:
    chance = forecast.chances.get(link.yes)
    if chance is None or not 0 <= chance <= 1:
        return Reason.NO_FORECAST
    if not contract.active:
        return Reason.INACTIVE
    if contract.fees is None or not contract.fees.known:
        return Reason.UNKNOWN_FEE
    if isinstance(book, Skip):
        return book.reason
    yes = probability(chance)
    fees = contract.fees.cautious()
    return (
        _route(contract, _YES, link.yes, yes, forecast.yes_margin, fees, book, rule),
        _route(contract, _NO, link.no, ONE - yes, ZERO, fees, book, rule),
    )


def _route(
    contract: Contract,
    side: Side,
    outcome: str,
    chance: Probability,
    margin: Decimal,
    fees: FeeTerms,
    book: Book,
    rule: RuleConfig,
) -> Route:
    bids, other_bids = (book.yes, book.no) if side is _YES else (book.no, book.yes)
    flaw = book_flaw(book, side, rule)
    if not (bids and other_bids):
        return Route(contract, side, outcome, chance, margin, fees, book, flaw)
    ask, cost = _ask_and_cost(other_bids[0][0], fees.multiplier)
    return Route(contract, side, outcome, chance, margin, fees, book, flaw, (bids[0][0] + ask) / 2, cost)


@lru_cache(maxsize=4096)
def _ask_and_cost(other_bid: Price, multiplier: Decimal) -> tuple[Price, Price]:
    """Keyed by the book's own number, since a new Decimal is slow to hash."""
    return ONE - other_bid, unit_cost(ONE - other_bid, multiplier)
