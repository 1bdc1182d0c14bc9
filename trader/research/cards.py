"""Model cards as Markdown."""

from pathlib import Path

from strategy.modelfile import FROZEN
from trader.research.study import find_study


def card_markdown(family: str, models: Path = FROZEN) -> str:
    return find_study(family).card(models)
