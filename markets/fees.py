"""Kalshi's trading fees."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from functools import lru_cache

from msgspec import Struct

from markets.money import CASH_STEP, ONE, ZERO, Count, Dollars, Price

TAKER_RATE = Decimal("0.07")
MAKER_SHARE = {
    "quadratic": ZERO,
    "quadratic_with_maker_fees": Decimal("0.25"),
    "quadratic_with_combo_maker_fees": Decimal("0.5"),
}
FEE_STEP = Decimal("0.000001")


class FeeTerms(Struct, frozen=True):
    kind: str
    multiplier: Decimal

    @property
    def known(self) -> bool:
        return self.kind in MAKER_SHARE

    @property
    def maker_share(self) -> Decimal:
        """Of the taker's fee."""
        return MAKER_SHARE[self.kind]

    def cautious(self) -> "FeeTerms":
        """The terms that we decide and paper-fill on: a published discount may lapse without notice."""
        return self if self.multiplier >= ONE else FeeTerms(self.kind, ONE)


def charge(
    price: Price, count: Count, terms: FeeTerms, *, taker: bool = True, shaved: Dollars = ZERO
) -> tuple[Dollars, Dollars]:
    """The fee on one purchase, and the order's `shaved` total after it.

    Kalshi rounds the cash that leaves up to its grid. What that shaves off adds up over an order's
    fills and comes back in whole steps.
    """
    share = ONE if taker else terms.maker_share
    formula = share * terms.multiplier * TAKER_RATE * count * price * (ONE - price)
    exact = formula.quantize(FEE_STEP, ROUND_CEILING)
    principal = price * count
    fee = (principal + exact).quantize(CASH_STEP, ROUND_CEILING) - principal
    shaved += fee - exact
    rebate = min(shaved, fee).quantize(CASH_STEP, ROUND_FLOOR)
    return fee - rebate, shaved - rebate


@lru_cache(maxsize=4096)
def unit_cost(price: Price, multiplier: Decimal) -> Price:
    """The price of one contract plus the fee for taking it. A maker's `multiplier` includes their share."""
    fee, _ = charge(price, ONE, FeeTerms("quadratic", multiplier))
    return price + fee
