"""The states that finished games advance: each is its shipped file, with the archive folded in, in order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any, Concatenate, Generic, TypeVar, cast

from msgspec import Struct
from msgspec.structs import replace

from db.database import Database
from db.state import Document
from sports.baseball.records import FinishedGame
from strategy.baseball.ratings import Ratings, update
from strategy.baseball.runs import conditions
from strategy.baseball.season import standings
from strategy.baseball.strikeouts import effects
from strategy.modelfile import DamagedModel, Frozen, model_name, thaw
from strategy.source import model_fingerprint
from trader.baseball.archive import GAMES, REVISIONS
from wire.clock import Clock

State = TypeVar("State")

_DAY = timedelta(days=1)
_BATCH = timedelta(days=60)
"""How much of the archive is read, folded and saved at a time."""


@dataclass(frozen=True)
class ModelState(Generic[State]):
    file: str
    """The shipped state, in `strategy/frozen`. Its field `through` is the last day that it covers."""
    kind: type[State]
    update: Callable[Concatenate[State, FinishedGame, ...], None]
    """Works in place."""
    reads: Sequence["ModelState[Any]"] = ()
    """States that `update` is given too, as they stood before the game. They come later in `FOLDS`."""

    @property
    def stored(self) -> Document[State]:
        return Document(f"baseball/state/{self.file}", self.kind)


RATINGS = ModelState("ratings", Ratings, update)
EFFECTS = ModelState("strikeout_effects", effects.Effects, effects.update)
CONDITIONS = ModelState("conditions", conditions.Conditions, conditions.update, reads=(RATINGS,))
STANDINGS = ModelState("standings", standings.Standings, standings.update)

MODEL_STATES: Sequence[ModelState[Any]] = (CONDITIONS, RATINGS, STANDINGS, EFFECTS)
"""Add a family's own state here, and it is caught up, stored and rebuilt with the rest."""


class _Dated(Struct):
    through: date


class _Folded(Struct, frozen=True):
    """What the stored states are made of. It is far smaller than they are, and is saved with them."""

    checksums: tuple[str, ...]
    day: date
    """The day to read the archive from."""
    games: tuple[str, ...] = ()
    revisions: int = 0


_FOLDED = Document("baseball/folded", _Folded)


class States:
    def __init__(self, database: Database, folds: Sequence[ModelState[Any]] = MODEL_STATES) -> None:
        self.database = database
        self._folds = folds
        self._loaded: _Folded | None = None
        self._states: dict[str, Any] = {}

    def __getitem__(self, fold: ModelState[State]) -> State:
        """As of the last `load` or `advance`."""
        if self._loaded is None:
            self.load()
        return cast(State, self._states[fold.file])

    @property
    def cutoff(self) -> date:
        """Games that ended after this day are not in every shipped file."""
        return min(file.model.through for file in self._shipped.values())

    def name_model(self, checksum: str, modules: Sequence[str], *reads: ModelState[Any]) -> str:
        """The name of a model that has this file, is priced by these modules, and reads these states."""
        return model_name(
            checksum, model_fingerprint(*modules), *(self._origins[fold.file] for fold in reads)
        )

    def load(self) -> tuple[str, ...]:
        """Gives the ids of the games that are folded in. It decodes a state only if that has changed."""
        return self._load().games

    def advance(self, archived: set[str], clock: Clock, until: datetime) -> tuple[str, ...]:
        """Like `load`, after folding what is new among the `archived` games: some, however late it is."""
        folded = self._load()
        pending = archived.difference(folded.games)
        if pending and not pending <= GAMES.keys(self.database, folded.day):
            # A game has turned up after later ones were folded, and order matters.
            folded = self._start_again()
            pending = archived & GAMES.keys(self.database, folded.day)
        first = folded.day
        while pending:
            batch = [game for game in GAMES.read(self.database, first, first + _BATCH) if game.id in pending]
            first += _BATCH + _DAY
            if batch:
                folded = self._fold(folded, batch)
                pending -= {game.id for game in batch}
                if clock.now() >= until:
                    break
        return folded.games

    @cached_property
    def _shipped(self) -> dict[str, Frozen[_Dated]]:
        return {fold.file: thaw(fold.file, _Dated) for fold in self._folds}

    @cached_property
    def _origins(self) -> dict[str, str]:
        """What each state is made by: its shipped file, and the code that advances it."""
        return {
            fold.file: model_name(
                self._shipped[fold.file].checksum, model_fingerprint(fold.update.__module__)
            )
            for fold in self._folds
        }

    @property
    def _unfolded(self) -> _Folded:
        checksums = tuple(self._origins.values())
        return _Folded(checksums, self.cutoff + _DAY, revisions=REVISIONS.get(self.database) or 0)

    def _load(self) -> _Folded:
        with self.database.reading():
            folded, fresh = _FOLDED.get(self.database), self._unfolded
            if folded is None or (folded.checksums, folded.revisions) != (fresh.checksums, fresh.revisions):
                return self._start_again()
            if folded != self._loaded:
                self._states = {fold.file: fold.stored.get(self.database) for fold in self._folds}
                self._loaded = folded
            return folded

    def _start_again(self) -> _Folded:
        fresh = self._unfolded
        if self._loaded != fresh:
            self._states = {fold.file: self._thaw(fold) for fold in self._folds}
            self._loaded = fresh
        return fresh

    def _thaw(self, fold: ModelState[State]) -> State:
        state, checksum = thaw(fold.file, fold.kind)
        if checksum != self._shipped[fold.file].checksum:
            raise DamagedModel(
                f"The model file {fold.file}.json has changed since start-up. Restart Stakebook."
            )
        return state

    def _fold(self, before: _Folded, games: Sequence[FinishedGame]) -> _Folded:
        self._loaded = None  # Should this fail, what is in memory is ahead of what is stored.
        for game in games:
            for fold in self._folds:
                if game.ended > self._shipped[fold.file].model.through:
                    read = (self._states[other.file] for other in fold.reads)
                    fold.update(self._states[fold.file], game, *read)
        after = replace(before, day=games[-1].ended, games=(*before.games, *(game.id for game in games)))
        with self.database.writing():
            for fold in self._folds:
                fold.stored.put(self.database, self._states[fold.file])
            _FOLDED.put(self.database, after)
        self._loaded = after
        return after
