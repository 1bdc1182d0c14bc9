"""What Stakebook and the process that runs a user's model say to each other."""

from typing import Annotated, TypeAlias

from msgspec import Meta, Struct, field

from trader.api import FinishedGame, Game, Model

Chances: TypeAlias = dict[str, Annotated[float, Meta(ge=0, le=1)]]
"""By club, or by the last part of a contract's ticker. The home club's is always there."""
Stamp: TypeAlias = tuple[int, int]
"""A file's size and the time of its last change."""


class Plugin(Struct, frozen=True):
    """Where some models are."""

    place: str
    """A Python file's absolute path, or an entry point's `module` or `module:Class`."""
    installed: bool = False


class Declared(Struct, frozen=True):
    """One model, as its class describes it."""

    plugin: Plugin
    name: str
    series: str
    sport: str = Model.sport
    """It counts only if there is no `series`."""


class Request(Struct, frozen=True):
    """With no `name` it asks for the plug-in's models, and with no `steps` for that model's games."""

    plugin: Plugin
    name: str | None = None
    steps: list[Game | FinishedGame] | None = None
    """In order: a finished game is to be learned, and any other is to be forecast."""


class Reading(Struct):
    """The user's files that a run read, by absolute path, each as it was when first opened."""

    sources: dict[str, Stamp] = {}
    data: dict[str, Stamp] = {}
    feeds: dict[str, Stamp] = {}

    def __or__(self, other: "Reading") -> "Reading":
        return Reading(other.sources | self.sources, other.data | self.data, other.feeds | self.feeds)

    @property
    def stamps(self) -> dict[str, Stamp]:
        return self.sources | self.data | self.feeds


class Reply(Struct):
    error: str = ""
    models: list[Declared] = []
    games: list[Game | FinishedGame] = []
    games_file: str = ""
    forecasts: list[Chances | None] = []
    read: Reading = field(default_factory=Reading)
