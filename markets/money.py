"""Exact amounts. A float never holds money."""

from decimal import Decimal
from typing import TypeAlias

Dollars: TypeAlias = Decimal
Price: TypeAlias = Decimal
"""Dollars for one contract that pays $1."""
Count: TypeAlias = Decimal
"""Contracts, in steps of 0.01."""
Probability: TypeAlias = Decimal

ZERO = Decimal(0)
ONE = Decimal(1)
CENT = Decimal("0.01")
CASH_STEP = Decimal("0.0001")
"""The grid that Kalshi keeps a direct member's balance on."""


def probability(chance: float) -> Probability:
    """A model's output, at the precision that is traded on and recorded."""
    return Decimal(f"{chance:.4f}")


def dollars(amount: Dollars, *, signed: bool = False) -> str:
    """For people to read: `$1,234.50`, `-$3.10`."""
    sign = "-" if round(amount, 2) < 0 else "+" if signed else ""
    return f"{sign}${abs(amount):,.2f}"
