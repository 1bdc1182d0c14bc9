import pytest

from markets.orders import OrderState, advance

FINISHED = [OrderState.FILLED, OrderState.CANCELLED, OrderState.EXPIRED]


@pytest.mark.parametrize("state", FINISHED)
def test_finished_order_stays_finished_whatever_is_read(state):
    assert {advance(state, seen) for seen in OrderState} == {state}


def test_resting_order_can_only_finish():
    assert {advance(OrderState.RESTING, seen) for seen in OrderState} == {OrderState.RESTING, *FINISHED}


@pytest.mark.parametrize("state", [OrderState.UNKNOWN, OrderState.ABSENT, OrderState.REJECTED])
@pytest.mark.parametrize("found", [OrderState.RESTING, *FINISHED])
def test_order_that_turns_up_is_adopted(state, found):
    assert advance(state, found) is found


def test_only_an_unknown_order_can_be_found_absent_and_it_is_never_called_rejected():
    moved = [state for state in OrderState if advance(state, OrderState.ABSENT) is not state]
    assert moved == [OrderState.UNKNOWN]
    assert advance(OrderState.UNKNOWN, OrderState.REJECTED) is OrderState.UNKNOWN
