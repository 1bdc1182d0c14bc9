"""The states that finished games advance: each is its shipped file, updated with the archive in order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, Concatenate, Generic, TypeVar, cast

from msgspec import Raw, Struct
from msgspec.structs import replace

from db.database import Database
from db.state import Document
from sports.baseball.records import FinishedGame
from strategy.baseball.ratings import Ratings, update
from strategy.baseball.runs import conditions
from strategy.baseball.season import standings
from strategy.baseball.strikeouts import effects
from strategy.modelfile import FROZEN, DamagedModel, Frozen, folder_of, model_name, thaw
from strategy.source import model_fingerprint
from trader.baseball.archive import GAMES, REVISIONS
from trader.baseball.feeds.rosters import Rosters
from wire.clock import Clock

State = TypeVar("State")

_DAY = timedelta(days=1)
_BATCH = timedelta(days=60)
"""How much of the archive is read, applied and saved at a time."""


@dataclass(frozen=True)
class ModelState(Generic[State]):
    file: str
    """The shipped state, in `strategy/frozen`. Its field `through` is the last day that it covers."""
    kind: type[State]
    update: Callable[Concatenate[State, FinishedGame, ...], None]
    """Works in place."""
    reads: Sequence["ModelState[Any]"] = ()
    """States that `update` is given too, as they stood before the game. They come later in `MODEL_STATES`."""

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


class _Applied(Struct, frozen=True):
    """What the stored states are made of. It is far smaller than they are, and is saved with them."""

    checksums: tuple[str, ...]
    day: date
    """The day to read the archive from."""
    games: tuple[str, ...] = ()
    revisions: int = 0


_APPLIED = Document("baseball/folded", _Applied)


class States:
    def __init__(
        self,
        database: Database,
        folder: Path = FROZEN,
        model_states: Sequence[ModelState[Any]] = MODEL_STATES,
    ) -> None:
        """The files in `folder` take the place of those that ship."""
        self.database = database
        self._folder = folder
        self.rosters = Rosters(database)
        self._model_states = model_states
        self._loaded: _Applied | None = None
        self._states: dict[str, Any] = {}

    def __getitem__(self, model_state: ModelState[State]) -> State:
        """As of the last `load` or `advance`."""
        if self._loaded is None:
            self.load()
        return cast(State, self._states[model_state.file])

    @property
    def cutoff(self) -> date:
        """Games that ended after this day are not in every shipped file."""
        return min(file.model.through for file in self._shipped.values())

    def thaw(self, name: str, kind: type[State]) -> Frozen[State]:
        return thaw(name, kind, folder_of(name, self._folder))

    def name_model(self, checksum: str, modules: Sequence[str], *reads: ModelState[Any]) -> str:
        """The name of a model that has this file, is priced by these modules, and reads these states."""
        name = model_name(
            checksum, model_fingerprint(*modules), *(self._origins[each.file] for each in reads)
        )
        # Or shipped coefficients on other ratings would pass for the model that needs no promotion.
        return f"refit/{name}" if any(self._is_refit(each.file) for each in reads) else name

    def load(self) -> tuple[str, ...]:
        """Gives the ids of the games that have been applied. It decodes a state only if that has changed."""
        return self._load().games

    def advance(self, archived: set[str], clock: Clock, until: datetime) -> tuple[str, ...]:
        """Like `load`, after applying what is new among the `archived` games: some, however late it is."""
        applied = self._load()
        pending = archived.difference(applied.games)
        if pending and not pending <= GAMES.keys(self.database, applied.day):
            # A game has turned up after later ones were applied, and order matters.
            applied = self._start_again()
            pending = archived & GAMES.keys(self.database, applied.day)
        first = applied.day
        while pending:
            batch = [game for game in GAMES.read(self.database, first, first + _BATCH) if game.id in pending]
            first += _BATCH + _DAY
            if batch:
                applied = self._apply(applied, batch)
                pending -= {game.id for game in batch}
                if clock.now() >= until:
                    break
        return applied.games

    def _is_refit(self, file: str) -> bool:
        return self._folder != FROZEN and self._shipped[file].checksum != thaw(file, Raw).checksum

    @cached_property
    def _shipped(self) -> dict[str, Frozen[_Dated]]:
        return {each.file: self.thaw(each.file, _Dated) for each in self._model_states}

    @cached_property
    def _origins(self) -> dict[str, str]:
        """What each state is made by: its shipped file, and the code that advances it."""
        code = {each.file: model_fingerprint(each.update.__module__) for each in self._model_states}
        return {file: model_name(shipped.checksum, code[file]) for file, shipped in self._shipped.items()}

    @property
    def _as_shipped(self) -> _Applied:
        checksums = tuple(self._origins.values())
        return _Applied(checksums, self.cutoff + _DAY, revisions=REVISIONS.get(self.database) or 0)

    def _load(self) -> _Applied:
        with self.database.reading():
            applied, fresh = _APPLIED.get(self.database), self._as_shipped
            origin = fresh.checksums, fresh.revisions
            if applied is None or (applied.checksums, applied.revisions) != origin:
                return self._start_again()
            if applied != self._loaded:
                self._states = {each.file: each.stored.get(self.database) for each in self._model_states}
                self._loaded = applied
            return applied

    def _start_again(self) -> _Applied:
        fresh = self._as_shipped
        if self._loaded != fresh:
            self._states = {each.file: self._thaw(each) for each in self._model_states}
            self._loaded = fresh
        return fresh

    def _thaw(self, model_state: ModelState[State]) -> State:
        state, checksum = self.thaw(model_state.file, model_state.kind)
        if checksum != self._shipped[model_state.file].checksum:
            raise DamagedModel(
                f"The model file {model_state.file}.json has changed since start-up. Restart Stakebook."
            )
        return state

    def _apply(self, before: _Applied, games: Sequence[FinishedGame]) -> _Applied:
        self._loaded = None  # Should this fail, what is in memory is ahead of what is stored.
        for game in games:
            for model_state in self._model_states:
                if game.ended > self._shipped[model_state.file].model.through:
                    read = (self._states[other.file] for other in model_state.reads)
                    model_state.update(self._states[model_state.file], game, *read)
        after = replace(before, day=games[-1].ended, games=(*before.games, *(game.id for game in games)))
        with self.database.writing():
            for model_state in self._model_states:
                model_state.stored.put(self.database, self._states[model_state.file])
            _APPLIED.put(self.database, after)
        self._loaded = after
        return after
