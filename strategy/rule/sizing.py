"""How many contracts, and how deep in the book."""

from collections.abc import Callable, Sequence
from decimal import Decimal

from markets.book import Level
from markets.money import ONE, ZERO, Count, Dollars, Price, Probability


def kelly_fraction(probability: Probability, cost: Price) -> Decimal:
    """Share of bankroll that maximises log growth on a contract paying $1."""
    return max(ZERO, (probability - cost) / (ONE - cost))


def kelly_count(probability: Probability, cost: Price, bankroll: Dollars, fraction: Decimal) -> Count:
    """`floor(fraction x kelly_fraction x bankroll / cost)`, with one division so that the floor is exact."""
    return (fraction * max(ZERO, probability - cost) * bankroll) // ((ONE - cost) * cost)


def walk(levels: Sequence[Level], wanted: Callable[[Price], Count]) -> tuple[Price, Count]:
    """The limit price and the count, given how many contracts are wanted at each price.

    A deeper level is taken only if more is wanted at its price than the levels above it hold.
    """
    limit, depth = levels[0]
    count = wanted(limit)
    for price, size in levels[1:]:
        deeper = wanted(price)
        if deeper <= depth:
            break
        limit = price
        count = deeper
        depth = depth + size
    return limit, count
