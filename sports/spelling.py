"""Names as people type them, made comparable."""

import unicodedata
from functools import lru_cache


def tidy(name: str) -> str:
    """With the spaces that word processors substitute put back."""
    return " ".join(unicodedata.normalize("NFKC", name).split())


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Without case, accents or curly apostrophes."""
    straight = tidy(name).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    letters = unicodedata.normalize("NFKD", straight.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
