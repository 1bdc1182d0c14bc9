"""The one writer of CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import chain

_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def as_csv(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """Names come from downloads, and a spreadsheet would run one that looks like a formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in chain([columns], rows):
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA) else cell for cell in row
        )
    return text.getvalue().encode()
