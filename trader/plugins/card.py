"""A model card: what a family says of its frozen model."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


class Card(NamedTuple):
    """Its text is Markdown."""

    title: str
    fitted_on: str
    """Completes the sentence that begins "Fitted on"."""
    checksum: str
    coefficients: Sequence[str | Table]
    held_out: Sequence[str | Table]
    """Scores on games that the fit did not see, or why there are none."""
    limits: str
    """Completes the sentence that begins "Limits:"."""
    appendix: str = ""


def coefficient_table(term: str, unit: str, values: Mapping[str, float]) -> Table:
    return Table((term, unit), [(name.replace("_", " "), f"{value:.4f}") for name, value in values.items()])
