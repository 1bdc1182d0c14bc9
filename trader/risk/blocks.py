"""Blocks. Each keeps real money and its paper twin off a club, a game, a bet or a family."""

import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta

from msgspec import Struct

from db.database import Database
from db.ledger import Ledger
from db.state import Document, documents_under
from markets.skips import Reason
from sports.game import Game
from strategy.accounting import entries
from strategy.accounting.entries import BlockSource, Lifting
from strategy.accounting.position import Position
from strategy.accounting.targets import Subject, Target
from strategy.rule.entry_writer import EntryWriter
from strategy.rule.opportunity import Opportunity
from wire.clock import EASTERN

_REQUESTED = "blocks/requested/"
"""Each request is a document of its own, stored without the lock, so that it stops a tick that is running."""


class Request(Struct, frozen=True):
    given: str
    targets: list[Target]
    hours: float | None


class Block(Struct, frozen=True):
    entry: entries.Block
    given: str
    """Private: what the operator typed, or the ticker of the order that they cancelled."""

    @property
    def target(self) -> Target:
        return self.entry.target

    @property
    def source(self) -> BlockSource:
        return self.entry.source


BLOCKS = Document("blocks", list[Block])


def request_block(database: Database, request: Request) -> None:
    Document(f"{_REQUESTED}{time.time_ns()}-{uuid.uuid4().hex}", Request).put(database, request)


def blocks_in_force(database: Database) -> list[entries.Block]:
    """Those that are asked for and not yet entered have no `seq`."""
    with database.reading():
        entered = [block.entry for block in BLOCKS.get(database) or ()]
        return entered + _requested(database)


def describe(block: entries.Block) -> str:
    """Fit to be public."""
    why = {
        BlockSource.COMMAND: "by the operator",
        BlockSource.SETTING: "by TRADER_BLOCK",
        BlockSource.CANCEL: "since its order was cancelled outside Stakebook",
    }[block.source]
    until = f", until {block.until.astimezone(EASTERN):%a %d %b %H:%M %Z}" if block.until else ""
    return f"The {block.target.scope} {block.target.name} is blocked {why}{until}."


def why_blocked(blocks: Sequence[entries.Block], bet: Opportunity | Position) -> Reason | None:
    keys = subject_of(bet).keys if blocks else ()
    sources = {block.source for block in blocks if block.target.covers(keys)}
    if sources == {BlockSource.CANCEL}:
        return Reason.CANCELLED_BY_HAND
    return Reason.BLOCKED if sources else None


def subject_of(bet: Opportunity | Position) -> Subject:
    if isinstance(bet, Position):
        return Subject(bet.family, bet.game, bet.day, bet.title, bet.bet, (bet.ticker,))
    game = bet.game
    tickers = tuple(route.contract.ticker for route in bet.routes)
    clubs = (game.away, game.home) if isinstance(game, Game) else ()
    return Subject(bet.family, game.id, game.day, game.title, bet.bet, tickers, clubs)


class Blocks:
    """A block is in force from its entry to that of its lifting, whatever the clock says in between."""

    def __init__(self, ledger: Ledger, writer: EntryWriter) -> None:
        self._ledger = ledger
        self._writer = writer
        self.active = BLOCKS.get(ledger.database) or []
        self.setting_is_unclear = False
        """TRADER_BLOCK names something unknown. It could mean any bet, so all are blocked."""

    def why(self, bet: Opportunity | Position) -> Reason | None:
        if self.setting_is_unclear:
            return Reason.UNKNOWN_BLOCK
        entered = [block.entry for block in self.active]
        return why_blocked(entered + _requested(self._ledger.database), bet)

    def enter_requests(self) -> None:
        database = self._ledger.database
        for document, request in documents_under(database, _REQUESTED, Request):
            for target in request.targets:
                self.block(target, BlockSource.COMMAND, request.given, request.hours)
            with database.writing():
                document.delete(database)
                self._ledger.commit()

    def block(self, target: Target, source: BlockSource, given: str, hours: float | None = None) -> None:
        """It takes the place of one from the same source that it includes."""

        def is_replaced(old: Block) -> bool:
            # Two entries of the setting may name one thing, and each needs a block to remember it by.
            same_entry = source is not BlockSource.SETTING or old.given == given
            return old.source is source and same_entry and set(old.target.keys) <= set(target.keys)

        now = self._writer.clock.now()
        until = now + timedelta(hours=hours) if hours else None
        self.lift(is_replaced, Lifting.REPLACED)
        entry = self._writer.record(entries.Block(target=target, source=source, until=until), at=now)
        self.active.append(Block(entry, given))
        self._ledger.keep(BLOCKS, self.active)

    def lift(self, chosen: Callable[[Block], bool], reason: Lifting) -> list[Block]:
        lifted = list(filter(chosen, self.active))
        for block in lifted:
            self._writer.record(entries.Unblock(block=block.entry.seq, target=block.target, reason=reason))
            self.active.remove(block)
            self._ledger.keep(BLOCKS, self.active)
        return lifted

    def lift_expired(self) -> None:
        now = self._writer.clock.now()
        self.lift(lambda block: block.entry.until is not None and block.entry.until <= now, Lifting.EXPIRED)

    def named(self, targets: Iterable[Target]) -> list[Block]:
        """The blocks on these very things, and not wider or narrower ones."""
        keys = {key for target in targets for key in target.keys}
        return [block for block in self.active if block.target.covers(keys)]


def _requested(database: Database) -> list[entries.Block]:
    return [
        entries.Block(target=target, source=BlockSource.COMMAND)
        for _, request in documents_under(database, _REQUESTED, Request)
        for target in request.targets
    ]
