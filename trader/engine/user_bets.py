"""The users' own models in a tick. Each is asked for its chances, which become bets like any other."""

import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from msgspec.structs import replace

from db.database import Database
from markets.contract import Link
from markets.money import ONE, ZERO, probability
from markets.skips import Reason, Skip
from sports.game import Contest
from strategy.accounting.bet_names import users_bet
from strategy.forecast import Forecast
from strategy.rule.opportunity import bet_key, game_flaw, has_lapsed
from trader.engine.failures import USERS_STEP, Failures
from trader.engine.listings import Lister
from trader.engine.market_data import ListedBet, MarketData, UserFamily
from trader.engine.user_games import ShippedGames, game_id, is_after_tickers_date, listed_games, ticker_start
from trader.plugins.contracts import Sport
from trader.plugins.user_models import Chance, Offer
from wire.clock import Clock

_MISTAKES = (Reason.BAD_ROW, Reason.BAD_CHANCE, Reason.BAD_TIME, Reason.START_UNKNOWN)
_SHOWN = 5
_YEARS = range(2000, 2100)


@dataclass(frozen=True)
class _Priced:
    """A contract and a sound forecast of it."""

    family: UserFamily
    offer: Offer
    chance: Chance
    link: Link


def with_user_bets(
    market: MarketData,
    families: Sequence[UserFamily],
    sports: Sequence[Sport],
    lister: Lister,
    database: Database,
    clock: Clock,
    failures: Failures,
    remember: bool,
) -> MarketData:
    """`market` has the shipped families' bets, and no books yet."""
    if not families:
        return market
    shipped = ShippedGames(sports, market)
    priced: list[_Priced] = []
    skips: dict[str, Skip] = {}
    answered = []
    for family in families:
        with failures.isolate(f"{USERS_STEP} {family.name}"):
            if (listing := lister.contracts(family)) is not None:
                offers = {contract.ticker: shipped.offer(contract) for contract in listing.contracts}
                for name, found in _ask(family, {**listing.unreadable, **offers}).items():
                    if isinstance(found, Skip):
                        skips[users_bet(name, family.name)] = found
                    else:
                        priced.append(found)
                answered.append(family.name)

    now = clock.now()
    starts = [(p.offer.contract, p.link.start) for p in priced if p.link.start and not p.offer.game]
    games = listed_games(starts, sports, database, now, remember)
    bets: dict[str, tuple[Contest, list[_Priced]]] = {}
    for each in priced:
        if game := each.offer.game or games.get(each.link.game):
            bets.setdefault(bet_key(game.id, each.link.bet), (game, []))[1].append(each)
        else:
            skips[users_bet(each.offer.contract.ticker, each.family.name)] = Skip(Reason.STARTED)
    return dataclasses.replace(
        market,
        schedules=dataclasses.replace(market.schedules, listed=list(games.values())),
        bets={**market.bets, **{key: _bet(*bet, now) for key, bet in bets.items()}},
        listed_families={*market.listed_families, *answered},
        user_skips=skips,
    )


def mistakes(skips: Mapping[str, Skip]) -> list[str]:
    """For the operator: the first few forecasts that were skipped for a fault of their own."""
    found = [
        f"The forecast {name} is skipped: {skip.detail}"
        for name, skip in skips.items()
        if skip.reason in _MISTAKES and skip.detail
    ]
    more = [f"{len(found) - _SHOWN} more forecasts are skipped for faults."] if len(found) > _SHOWN else []
    return found[:_SHOWN] + more


def _ask(family: UserFamily, offers: Mapping[str, Offer | Skip]) -> dict[str, _Priced | Skip]:
    """By ticker, or by whatever else the model calls a forecast that it could not make."""
    open_ = [offer for offer in offers.values() if isinstance(offer, Offer)]
    chances = family.user.chances(open_)
    labels = Counter((offer.contract.event, offer.contract.label) for offer in open_)
    found: dict[str, _Priced | Skip] = {}
    for ticker, chance in chances.items():
        offer = offers.get(ticker, Skip(Reason.NO_CONTRACT))
        if isinstance(chance, Skip):
            found[ticker] = chance
        elif isinstance(offer, Skip):
            found[ticker] = offer
        elif flaw := _flaw(chance, offer):
            found[ticker] = flaw
        else:
            has_own_label = labels[offer.contract.event, offer.contract.label] == 1
            found[ticker] = _Priced(family, offer, chance, _link(family, offer, chance, has_own_label))
    return found


def _flaw(chance: Chance, offer: Offer) -> Skip | None:
    if not (0 < chance.yes < 1 and ZERO < probability(chance.yes) < ONE):
        return Skip(Reason.BAD_CHANCE, f"{chance.yes} is not a chance above 0 and below 1.")
    for moment in filter(None, (chance.start, chance.valid_until)):
        if moment.utcoffset() is None or moment.year not in _YEARS:
            return Skip(Reason.BAD_TIME, f"{moment} has no zone, or is not in this century.")
    if offer.game:
        return Skip(reason) if (reason := game_flaw(offer.game)) else None
    if chance.start is None:
        return Skip(Reason.START_UNKNOWN, "no shipped sport knows its game, so give its start.")
    if is_after_tickers_date(chance.start, offer.contract.ticker):
        return Skip(Reason.BAD_TIME, "its start is after the date in its ticker.")
    return None


def _link(family: UserFamily, offer: Offer, chance: Chance, has_own_label: bool) -> Link:
    """Where no shipped family knows better, all of an event's contracts are one bet."""
    contract = offer.contract
    link = offer.link
    if link is None:
        yes = contract.label if contract.label and has_own_label else contract.ticker
        game = offer.game.id if offer.game else game_id(contract)
        link = Link(game=game, bet=contract.event, yes=yes, no=f"Not {yes}")
    stated = [start for start in (link.start, chance.start, ticker_start(contract.ticker)) if start]
    start = min(stated).astimezone(UTC) if stated else None
    return replace(link, bet=users_bet(link.bet, family.name), start=start)


def _bet(game: Contest, priced: Sequence[_Priced], now: datetime) -> ListedBet:
    """One whose forecasts have all lapsed is not traded, but is still followed to its close and graded."""
    priced = [each for each in priced if not has_lapsed(each.chance.valid_until, now)] or priced
    first = priced[0]
    lapses = [each.chance.valid_until for each in priced if each.chance.valid_until]
    return ListedBet(
        first.family,
        game,
        first.link.bet,
        Forecast(chances={each.link.yes: each.chance.yes for each in priced}),
        [(each.offer.contract, each.link) for each in priced],
        min(lapses).astimezone(UTC) if lapses else None,
    )
