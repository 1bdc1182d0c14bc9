"""For a week, compare what was settled and graded with the exchange, which may change a result."""

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from datetime import UTC, datetime, timedelta

from msgspec import Struct
from msgspec.structs import asdict, replace

from db.ledger import Ledger, read_entries
from db.state import Document
from markets.contract import Contract
from markets.money import Price
from strategy.accounting import entries
from strategy.accounting.entries import REVIEW
from strategy.accounting.position import NOTHING, Discrepancy, Position, PositionStatus
from strategy.rule.entry_writer import EntryWriter
from strategy.rule.opportunity import GIVE_UP
from trader.execution.corrections import correct
from trader.execution.executor import Executor
from trader.execution.payouts import extra_payout
from wire.clock import is_recent

FEW_MARKETS = 200
"""Two requests' worth. With more than this, paper positions and grades are compared once in `SELDOM`."""
SELDOM = timedelta(hours=1)


class Graded(Struct, array_like=True):
    until: datetime
    marks: dict[str, tuple[str, Price]]
    """By ticker: the outcome, and the value that it is now graded at."""


class Progress(Struct):
    compared_all: datetime = datetime.min.replace(tzinfo=UTC)
    closed: set[int] = set()
    """Positions that have been compared since their week ended."""


_GRADED = Document("review/grades", dict[int, Graded])
_PROGRESS = Document("review", Progress)


class Review:
    """The last comparison comes after the week's end, however long after that the next tick is."""

    def __init__(self, ledger: Ledger, writer: EntryWriter, executors: Sequence[Executor]) -> None:
        self._ledger = ledger
        self._writer = writer
        self._executors = executors
        self._progress = _PROGRESS.get(ledger.database) or Progress()
        self._graded = _GRADED.get(ledger.database) or {}

    def positions(self, executor: Executor) -> list[Position]:
        """Those that are still to be compared."""
        now = self._writer.clock.now()
        return [
            position
            for position in executor.portfolio.positions.values()
            if position.status is PositionStatus.SETTLED
            and (now <= _until(position) or position.id not in self._progress.closed)
        ]

    def overdue(self, executor: Executor) -> list[Position]:
        """Those that await their last comparison. The portfolio's next order would let go of them."""
        return [
            position for position in self.positions(executor) if self._writer.clock.now() > _until(position)
        ]

    def tickers(self, real: Executor | None) -> set[str]:
        """The markets to look up in this tick."""
        now = self._writer.clock.now()
        every = {position.ticker for executor in self._executors for position in self.positions(executor)}
        every.update(ticker for graded in self._graded.values() for ticker in graded.marks)
        if len(every) <= FEW_MARKETS:
            return every
        if not is_recent(self._progress.compared_all, now, SELDOM):
            self._progress.compared_all = now
            self._ledger.keep(_PROGRESS, self._progress)
            return every
        urgent = [position for executor in self._executors for position in self.overdue(executor)]
        return {position.ticker for position in urgent + (self.positions(real) if real else [])}

    def follow(self, grade: entries.Grade, tickers: Mapping[str, str]) -> None:
        """Begin a grade's week. `tickers` gives the outcome of each of its markets."""
        values = {mark.outcome: mark.value for mark in grade.marks}
        marks = {
            ticker: (outcome, values[outcome]) for ticker, outcome in tickers.items() if outcome in values
        }
        self._graded[grade.seq] = Graded(grade.at + REVIEW, marks)
        self._ledger.keep(_GRADED, self._graded)

    def revalue(self, asked: Set[str], contracts: Mapping[str, Contract]) -> None:
        """Correct each position and grade whose market now has another value. `asked` were looked up."""
        values = {t: each.settlement for t, each in contracts.items() if each.settlement is not None}
        for executor in self._executors:
            _revalue(executor, self.positions(executor), values)
        now = self._writer.clock.now()
        for seq, graded in list(self._graded.items()):
            marks = {t: (outcome, values.get(t, value)) for t, (outcome, value) in graded.marks.items()}
            # By outcome, as the grade has them: a stored bet may have two markets for one.
            if dict(marks.values()) != dict(graded.marks.values()):
                self._regrade(seq, dict(marks.values()))
                self._graded[seq] = Graded(now + REVIEW, marks)
                self._ledger.keep(_GRADED, self._graded)
            elif now > graded.until and (marks.keys() <= contracts.keys() or _is_lost(graded, asked, now)):
                del self._graded[seq]
                self._ledger.keep(_GRADED, self._graded)

    def close(self, executor: Executor, compared: Collection[str]) -> None:
        if done := {position.id for position in self.overdue(executor) if position.ticker in compared}:
            remembered = {number for each in self._executors for number in each.portfolio.positions}
            self._progress.closed = (self._progress.closed | done) & remembered
            self._ledger.keep(_PROGRESS, self._progress)

    def _regrade(self, seq: int, values: Mapping[str, Price]) -> None:
        grade = next(read_entries(self._ledger.database, entries.Grade, after=seq - 1))
        marks = tuple(replace(mark, value=values[mark.outcome]) for mark in grade.marks)
        regrade = entries.Regrade(**asdict(replace(grade, marks=marks)), grade=seq)
        self._writer.record(regrade, under=grade.protocol)


def _is_lost(graded: Graded, asked: Set[str], now: datetime) -> bool:
    """Its markets were asked for in this tick, and the exchange no longer knows them."""
    return graded.marks.keys() <= asked and now > graded.until + GIVE_UP


def _until(position: Position) -> datetime:
    return position.review_until or (position.settled_at or position.orders[-1].at) + REVIEW


def _revalue(executor: Executor, positions: Iterable[Position], values: Mapping[str, Price]) -> None:
    changed = [
        (position.count * (value - position.value), position, value)
        for position in positions
        if position.value is not None and position.ticker in values
        if (value := position.side.price(values[position.ticker])) != position.value
    ]
    # Losses first, or a gain would make a peak that never was.
    for _, position, value in sorted(changed, key=lambda change: change[0]):
        correct(executor, position, Discrepancy.RESULT, NOTHING - extra_payout(position), value)
