"""Keeps the blocks in step with the schedule, with TRADER_BLOCK and with the operator's commands."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import partial

from msgspec.structs import replace

from db.database import Database
from db.ledger import load_portfolios
from markets.broker import Venue
from markets.skips import Reason
from sports.game import LISTED, Game, GameStatus
from strategy.accounting import entries
from strategy.accounting.entries import BlockSource, Lifting
from strategy.accounting.targets import Scope, Target, clubs_in_title, possible_clubs
from strategy.rule.opportunity import Opportunity
from trader.engine.market_data import MarketData, Priced
from trader.engine.session import ADOPTED, Session
from trader.execution.trading import cancel
from trader.risk.blocks import BLOCKS, Block, Blocks, blocks_in_force, subject_of, why_blocked
from trader.risk.known_targets import (
    KEPT,
    KNOWN,
    Known,
    KnownBet,
    KnownGame,
    UnknownTarget,
    comparable,
    resolve,
)
from wire.clock import eastern_day
from wire.errors import BadInput, FeedError, OutOfTime, Problem

_TICKER = re.compile(r"[A-Z\d]+(-[A-Z\d.]+){2,}")


def stored_targets(database: Database) -> Known:
    """As of the last tick."""
    with database.reading():
        known = KNOWN.get(database) or Known(families=tuple(ADOPTED.get(database) or ()))
        portfolios = load_portfolios(database).values()
    return known.with_positions(position for portfolio in portfolios for position in portfolio.open)


def learn_targets(known: Known, market: MarketData, families: Iterable[str], today: date) -> Known:
    """Nothing is forgotten because a feed failed."""
    games = {key: game for key, game in known.games.items() if today - game.day <= KEPT}
    contests = {bet.game.id: bet.game for bet in market.bets.values()} | dict(market.schedules.contests)
    for key, game in contests.items():
        clubs = (game.away, game.home) if isinstance(game, Game) else ()
        bets = dict(games[key].bets) if key in games else {}
        games[key] = KnownGame(game.day, game.title, clubs, game.status is GameStatus.SCHEDULED, bets)
    for key, bet in market.bets.items():
        if tickers := tuple(contract.ticker for contract, _ in bet.links):
            games[bet.game.id].bets[key] = KnownBet(bet.family.name, tickers)
    named = {club for key, game in games.items() for club in game.clubs or _listed_clubs(key, game)}
    return Known(games, tuple(sorted({*known.clubs, *named})), tuple(sorted({*known.families, *families})))


def _listed_clubs(key: str, game: KnownGame) -> list[str]:
    """Of a game that only the exchange lists: the names in its title, and the codes in its tickers."""
    if not key.startswith(LISTED):
        return []
    clubs = clubs_in_title(game.title)
    for ticker in (ticker for bet in game.bets.values() for ticker in bet.tickers):
        codes = possible_clubs(ticker)
        for pair in zip(codes[::2], codes[1::2], strict=True):
            clubs += pair if ticker.rpartition("-")[2] in pair else ()
    return clubs


def follow_blocks(session: Session, priced: Priced, venue: Venue) -> None:
    """Raises `UnknownTarget` for a slip in the setting, and leaves every bet blocked if it fails at all."""
    blocks = session.blocks
    setting = session.settings.trader_block
    blocks.setting_is_unclear = bool(setting)
    today = eastern_day(session.writer.clock.now())
    stored = KNOWN.get(session.ledger.database) or Known()
    known = learn_targets(stored, priced.market, priced.models, today)
    if known != stored:
        session.ledger.keep(KNOWN, known)
    blocks.lift_expired()
    blocks.lift(lambda block: _is_spent(block, known, priced.market, today), Lifting.PLAYED)

    if faults := [fault for given in setting if (fault := _enter_setting(blocks, given, known, venue))]:
        message = (
            f"TRADER_BLOCK: {' '.join(faults)} {session.headline.name} trades nothing until it is right."
        )
        session.headline.warnings.append(message)
        raise UnknownTarget(message)
    _lift_unset(blocks, setting)
    blocks.setting_is_unclear = False


def foreseen_blocks(
    database: Database, setting: Sequence[str], market: MarketData, now: datetime
) -> Callable[[Opportunity], Reason | None]:
    """For a preview: the blocks that a tick would now go by."""
    known = learn_targets(stored_targets(database), market, (), eastern_day(now))
    blocks = [
        block
        for block in blocks_in_force(database)
        if block.source is not BlockSource.SETTING and not (block.until and block.until <= now)
    ]
    try:
        targets = read_setting(database, setting, known)
    except UnknownTarget:
        return lambda opportunity: Reason.UNKNOWN_BLOCK
    blocks += [entries.Block(target=target, source=BlockSource.SETTING) for target in targets]
    return partial(why_blocked, blocks)


def read_setting(database: Database, setting: Sequence[str], known: Known) -> list[Target]:
    """What TRADER_BLOCK names, without entering it. Raises `UnknownTarget`."""
    blocks = BLOCKS.get(database) or ()
    targets = []
    for given in setting:
        entered = _entered_for(blocks, given)
        targets += entered
        try:
            targets += resolve(given, known)
        except UnknownTarget:
            if not entered:
                raise
    return list(dict.fromkeys(targets))


def block_cancelled_bets(session: Session, venue: Venue) -> None:
    """Those on which the operator has cancelled an order at the exchange."""
    unfinished = session.real.exposure.unfinished if session.real else ()
    try:
        cancelled = session.cancels.judge(unfinished, venue, session.writer.clock.now())
    except (FeedError, OutOfTime):
        if session.cancels.has_unexplained:
            raise
        return
    for position in cancelled:
        own = subject_of(position).target
        known = stored_targets(session.ledger.database)
        subjects = [subject for key, game in known.games.items() for subject in game.subjects(key)]
        keys = [key for each in subjects if position.ticker in each.tickers for key in each.target.keys]
        target = replace(own, keys=tuple(dict.fromkeys([*own.keys, *keys])))
        session.blocks.block(target, BlockSource.CANCEL, position.ticker)


def cancel_blocked(session: Session) -> None:
    """These alone: the shell that asks may not have the settings that the ticks have."""
    for executor in session.executors:
        cancel(executor, lambda position, _: session.why_blocked(executor, position))  # noqa: B023
    session.ledger.commit()


def unblock(blocks: Blocks, given: str, known: Known) -> list[Block]:
    """A block can be lifted by the words that made it, or that show it, after its game is forgotten."""
    wanted = comparable(given)
    chosen = [each for each in blocks.active if wanted in map(comparable, (each.given, each.target.name))]
    try:
        chosen += blocks.named(resolve(given, known))
    except UnknownTarget:
        if not chosen:
            raise
    if not chosen:
        others = "; ".join(block.target.name for block in blocks.active) or "none"
        raise BadInput(f"{given!r} has no block of its own. Those in force: {others}.")
    if all(block.source is BlockSource.SETTING for block in chosen):
        raise BadInput(f"TRADER_BLOCK names {given!r}, so the next tick would block it again. Take it out.")
    return blocks.lift(lambda each: each in chosen and each.source is not BlockSource.SETTING, Lifting.ASKED)


def _enter_setting(blocks: Blocks, given: str, known: Known, venue: Venue) -> str | None:
    """What is wrong with it. Words that once named a game stay good after it is played and forgotten."""
    entered = _entered_for(blocks.active, given)
    try:
        targets = resolve(given, known)
    except UnknownTarget as unknown:
        if entered:
            return None
        if not (targets := _settled_market(given, venue)):
            return str(unknown)
    for target in targets:
        if not any(set(target.keys) <= set(old.keys) for old in entered):
            blocks.block(target, BlockSource.SETTING, given)
    return None


def _entered_for(blocks: Iterable[Block], given: str) -> list[Target]:
    return [
        block.target
        for block in blocks
        if block.source is BlockSource.SETTING and comparable(block.given) == comparable(given)
    ]


def _settled_market(given: str, venue: Venue) -> list[Target]:
    """A new database has never seen the game, but the exchange can show that the ticker is no slip."""
    ticker = given.upper()
    with suppress(Problem):
        if _TICKER.fullmatch(ticker) and (found := venue.lookup([ticker]).get(ticker)) and found.finalized:
            return [Target(Scope.BET, ticker, (f"ticker:{ticker}",))]
    return []


def _lift_unset(blocks: Blocks, setting: Sequence[str]) -> None:
    kept = set(map(comparable, setting))
    blocks.lift(
        lambda block: block.source is BlockSource.SETTING and comparable(block.given) not in kept,
        Lifting.ASKED,
    )


def _is_spent(block: Block, known: Known, market: MarketData, today: date) -> bool:
    """Whether its game was played before today. One that was postponed keeps its block."""
    if block.source is BlockSource.SETTING or block.target.scope not in (Scope.GAME, Scope.BET):
        return False
    covered = [
        key
        for key, game in known.games.items()
        if block.target.covers(game.target(key).keys)
        or any(block.target.covers(subject.keys) for subject in game.subjects(key))
    ]
    if not covered:  # Its game is forgotten, so its markets have closed. A postponed game gets new ones.
        return block.source is BlockSource.CANCEL and today - eastern_day(block.entry.at) > KEPT
    listed = [game for key in covered if (game := market.schedules.contests.get(key))]
    return bool(listed) and all(game.status is GameStatus.FINAL and game.day < today for game in listed)
