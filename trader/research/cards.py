"""Model cards as Markdown."""

from pathlib import Path

from strategy.modelfile import folder_of
from trader.plugins.card import Table
from trader.plugins.study import find_study


def traded_card(family: str, refits: Path) -> str:
    """Of the refit in that folder, or else of the shipped model."""
    return card_markdown(family, folder_of(find_study(family).model_file, refits))


def card_markdown(family: str, models: Path) -> str:
    card = find_study(family).card(models)
    blocks = (
        f"# {card.title}",
        f"Fitted on {card.fitted_on}.\nChecksum `{card.checksum}`.",
        *card.coefficients,
        *card.held_out,
        f"Limits: {card.limits}",
        card.appendix.strip(),
    )
    return "\n\n".join(_table(block) if isinstance(block, Table) else block for block in blocks if block)


def _table(table: Table) -> str:
    header, *rows = (f"| {' | '.join(map(str, cells))} |" for cells in (table.header, *table.rows))
    return "\n".join((header, "|---" * len(table.header) + "|", *rows))
