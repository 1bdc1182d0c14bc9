"""What a tick reads of each pool: the last refit, and how far its evidence goes."""

from datetime import date

from msgspec import Raw, Struct

from db.state import Document
from strategy.football.features import Features
from strategy.football.model import Method
from strategy.modelfile import model_name, thaw
from strategy.source import model_fingerprint

METHOD, NATIONS = "football", "football-nations"
"""The model files: the frozen method, and the nations' strengths that a new database starts from."""


class Standing(Struct, frozen=True):
    outlook: Features
    complete: date
    """No result up to this day is known to be missing from it."""
    model: str = ""
    """The method that fitted it."""


def stored(pool: str) -> Document[Standing]:
    return Document(f"football/standing/{pool}", Standing)


def load_method() -> tuple[Method, str]:
    """The frozen method, and its name in a protocol."""
    method, checksum = thaw(METHOD, Method)
    source = model_fingerprint("trader.football.sport", "trader.football.pricing", "trader.football.refit")
    return method, model_name(checksum, source, thaw(NATIONS, Raw).checksum)
