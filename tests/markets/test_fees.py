import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from markets.fees import FeeTerms, charge, unit_cost
from markets.money import CASH_STEP, ZERO

FULL = FeeTerms("quadratic_with_maker_fees", Decimal(1))


def test_every_fee_vector_is_met_exactly(shared):
    vectors = json.loads((shared / "kalshi/captures/fee_vectors.json").read_bytes())
    assert len(vectors) >= 13
    for vector in vectors:
        yes_price = Decimal(vector["yes_price"])
        price = yes_price if vector["book_side"] == "bid" else 1 - yes_price
        terms = FeeTerms(FULL.kind, Decimal(vector["multiplier"]))
        fee, _ = charge(price, Decimal(vector["count"]), terms, taker=vector["is_taker"])
        assert fee == Decimal(vector["fee_cost"]), vector


@pytest.mark.parametrize(("price", "fee"), [("0.40", "0.1680"), ("0.11", "0.0686")])
def test_ten_contracts_pay_the_formula_rounded_up_to_the_grid(price, fee):
    assert charge(Decimal(price), Decimal(10), FULL)[0] == Decimal(fee)


@pytest.mark.parametrize(
    ("kind", "fee"), [("quadratic", "0"), (FULL.kind, "0.4375"), ("quadratic_with_combo_maker_fees", "0.875")]
)
def test_maker_pays_a_share_set_by_the_fee_type(kind, fee):
    assert charge(Decimal("0.5"), Decimal(100), FeeTerms(kind, Decimal(1)), taker=False)[0] == Decimal(fee)


def test_discount_is_ignored_but_a_surcharge_is_not():
    assert FeeTerms("quadratic", Decimal("0.5")).cautious().multiplier == 1
    assert FeeTerms("quadratic", Decimal(2)).cautious().multiplier == 2
    assert not FeeTerms("flat", Decimal(1)).known
    assert unit_cost(Decimal("0.5"), Decimal(1)) == Decimal("0.5175")


@given(st.integers(1, 99), st.lists(st.integers(1, 5000), min_size=1, max_size=30))
def test_filling_in_pieces_keeps_cash_on_the_grid_and_costs_about_the_same(cents, hundredths):
    price, shaved, total = Decimal(cents) / 100, ZERO, ZERO
    for count in (Decimal(piece) / 100 for piece in hundredths):
        fee, shaved = charge(price, count, FULL, shaved=shaved)
        assert fee >= 0
        assert (price * count + fee) % CASH_STEP == 0
        total += fee
    whole, _ = charge(price, Decimal(sum(hundredths)) / 100, FULL)
    assert 0 <= total - whole <= CASH_STEP
