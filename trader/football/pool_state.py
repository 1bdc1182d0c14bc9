"""What a tick reads of each pool: the last refit, and how far its evidence goes."""

from datetime import date
from pathlib import Path

from msgspec import Raw, Struct, field

from db.state import Document
from strategy.football.features import Features
from strategy.football.model import Method
from strategy.modelfile import folder_of, model_name, thaw
from strategy.source import model_fingerprint

METHOD, NATIONS = "football", "football-nations"
"""The model files: the frozen method, and the nations' strengths that a new database starts from."""


class PoolState(Struct, frozen=True):
    features: Features = field(name="outlook")
    complete: date
    """No result up to this day is known to be missing from it."""
    model: str = ""
    """The method that fitted it."""


def stored(pool: str) -> Document[PoolState]:
    return Document(f"football/standing/{pool}", PoolState)


def load_method(folder: Path) -> tuple[Method, str]:
    """The frozen method, and its name in the ledger."""
    method, checksum = thaw(METHOD, Method, folder_of(METHOD, folder))
    source = model_fingerprint("trader.football.sport", "trader.football.pricing", "trader.football.refit")
    return method, model_name(checksum, source, thaw(NATIONS, Raw, folder_of(NATIONS, folder)).checksum)
