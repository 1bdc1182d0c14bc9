"""An entry against the portfolio that it would change."""

from collections.abc import Mapping
from functools import singledispatch

from msgspec.structs import asdict

from markets.fees import MAKER_SHARE, unit_cost
from markets.money import CASH_STEP, CENT, ONE, ZERO
from markets.orders import OrderState, Placement
from strategy.accounting import entries
from strategy.accounting.entries import Entry, HaltReason, Mode
from strategy.accounting.portfolio import Portfolio, advanced, reported
from strategy.accounting.position import NOTHING, Discrepancy, Order, Position, PositionStatus
from strategy.audit.invalid import InvalidEntry, require

_NOT_ON_PAPER = "a paper account does no such thing"
_MAY_CHANGE = {
    Discrepancy.RESULT: {"proceeds"},
    Discrepancy.PAYOUT: {"proceeds"},
    Discrepancy.FILL: {"cost", "fee"},
    Discrepancy.SALE: {"proceeds", "fee"},
    Discrepancy.FEE: {"fee"},
    Discrepancy.COUNT: {"bought", "cost", "sold", "proceeds", "fee"},
}


def check_account(portfolios: Mapping[str, Portfolio], entry: Entry, strict: bool) -> None:
    name = getattr(entry, "portfolio", None)
    if name is None:
        return
    require(name and "/" not in name, "its portfolio's name is empty or has a slash")
    portfolio = portfolios.get(entry.mode.key(name))
    if isinstance(entry, entries.Deposit):
        _check_deposit(entry, portfolio)
    elif portfolio is None:
        raise InvalidEntry("its portfolio has had no deposit")
    elif isinstance(entry, entries.Intent):
        _check_intent(entry, portfolio)
    elif isinstance(entry, entries.PositionEntry):
        position = _position(entry, portfolio)
        require(name == portfolio.name, "it names another portfolio than its position's")
        require(
            entry.protocol in [order.protocol for order in position.orders],
            "no order of its position was placed under its protocol",
        )
        _check_event(entry, position, strict)
    elif isinstance(entry, entries.Resume):
        require(entry.reason is HaltReason.BRAKE, "only the brake's release resets a peak")


def _check_deposit(deposit: entries.Deposit, portfolio: Portfolio | None) -> None:
    allotted = portfolio.allotted if portfolio else ZERO
    require(deposit.amount == deposit.amount.quantize(CENT), "its amount is not in whole cents")
    require(allotted + deposit.amount >= ZERO, "it withdraws more than was paid in")
    require(deposit.amount or portfolio is None, "it changes nothing")


def _check_intent(intent: entries.Intent, portfolio: Portfolio) -> None:
    if intent.position != intent.seq:
        position = _position(intent, portfolio)
        require(position.value is None, "its position is settled")
        require(position.family == intent.family, "its family is not its position's")
    shares = MAKER_SHARE.values() if intent.placement is Placement.POST else (ONE,)
    require(intent.fee_share in shares, "its share of the taker's fee does not go with how it was placed")
    cost = unit_cost(intent.price, intent.multiplier * intent.fee_share)
    require(
        intent.multiplier >= ONE and intent.price + intent.fee == cost,
        "its fee does not follow from its price",
    )
    require(ZERO < intent.edge == intent.probability - cost, "its edge is not its probability less its cost")
    require(
        ONE <= intent.count <= intent.target and not intent.count % ONE,
        "its count is not a whole number from 1 to its target",
    )
    require(_follows_from_book(intent), "its price does not follow from its book")
    require(intent.at <= intent.expires <= intent.scheduled, "it was entered after its game's cut-off")


def _follows_from_book(intent: entries.Intent) -> bool:
    prices = [price for price, _ in intent.asks]
    if not prices or prices != sorted(prices) or intent.bid >= prices[0]:
        return False
    if intent.placement is Placement.POST:
        return intent.bid <= intent.price <= intent.bid + CENT and intent.price < prices[0]
    if intent.placement is Placement.SWEEP and intent.count > sum(size for _, size in intent.asks):
        return False
    return prices[-1] == intent.price


def _position(entry: entries.PositionEntry, portfolio: Portfolio) -> Position:
    position = portfolio.positions.get(entry.position)
    if position is None:
        raise InvalidEntry(f"{portfolio.key} has no position {entry.position}, or finished it long before")
    require(
        (entry.bet, entry.ticker, entry.side) == (position.bet, position.ticker, position.side),
        "its bet, ticker or side is not its position's",
    )
    return position


def _order(entry: entries.OrderEntry | entries.Fill, position: Position) -> Order:
    try:
        return position.order(entry.order)
    except KeyError:
        raise InvalidEntry(f"its position has no order {entry.order}") from None


@singledispatch
def _check_event(entry: entries.PositionEntry, position: Position, strict: bool) -> None:
    """Each kind of entry about a position registers its own check."""
    raise NotImplementedError(entries.kind(entry))


@_check_event.register
def _check_update(update: entries.OrderEntry, position: Position, strict: bool) -> None:
    order = _order(update, position)
    require(entries.ORDER_UPDATES.get(update.state) is type(update), "its state does not go with its kind")
    require(reported(order, update) != order, "it repeats what is known of its order")
    if update.filled > max(order.count, order.filled):
        require(update.mode is not Mode.PAPER, "it fills more than was ordered")
        require(update.reason == entries.RAISED or not strict, "it fills more than was ordered, unremarked")


@_check_event.register
def _check_fill(fill: entries.Fill, position: Position, strict: bool) -> None:
    order = _order(fill, position)
    require(order.state is not OrderState.INTENDED, "nothing shows that its order reached the exchange")
    require(
        fill.overcharged == order.is_overcharged(fill.price, fill.count, fill.fee),
        "`overcharged` does not follow from its fee",
    )
    if strict or fill.mode is Mode.PAPER:
        require(order.booked + fill.count <= order.standing, "it buys more than its order had left")
        require(fill.count and fill.price, "its count or its price is zero")
    if fill.mode is Mode.PAPER:
        require(position.value is None, "its position is settled")
        require(not (fill.taker and order.placement is Placement.POST), "a post-only bid takes no offer")
        require(
            fill.price <= order.price if fill.taker else fill.price == order.price,
            "its price does not follow from its order's",
        )
        # Rounding is handed back a step at a time over an order's fills.
        least = order.fee_on(fill.price, fill.count) - CASH_STEP if fill.taker else ZERO
        require(fill.fee >= least and not fill.overcharged, "its fee is not what a paper account charges")


@_check_event.register
def _check_exit(sale: entries.Exit, position: Position, strict: bool) -> None:
    require(sale.mode is not Mode.PAPER, _NOT_ON_PAPER)
    require(ZERO < sale.count <= position.count, "it sells nothing, or more than was held")
    if strict and position.value is not None and position.settled_at:
        require(sale.traded_at <= position.settled_at, "it sells contracts that had been paid out")


@_check_event.register
def _check_close(close: entries.Close, position: Position, strict: bool) -> None:
    require(position.status is not PositionStatus.UNFILLED, "its position bought nothing")
    require(position.close is None or not strict, "its position has a close already")


@_check_event.register
def _check_settlement(settlement: entries.Settlement, position: Position, strict: bool) -> None:
    require(position.status is PositionStatus.OPEN, "its position is settled already, or holds nothing")
    require(not any(order.pending for order in position.orders), "an order of its position may still fill")
    require(
        (settlement.count, settlement.profit) == (position.count, advanced(position, settlement).profit),
        "its count or profit is not what the fills before it add up to",
    )
    if settlement.review_until:
        require(strict, "format 1 has no `review_until`")


@_check_event.register
def _check_write_off(write_off: entries.WriteOff, position: Position, strict: bool) -> None:
    require(
        position.status is PositionStatus.OPEN and position.count and not position.written_off,
        "its position has nothing left to write off",
    )


@_check_event.register
def _check_correction(correction: entries.Correction, position: Position, strict: bool) -> None:
    after = advanced(position, correction)
    changed = {name for name, amount in asdict(correction.change).items() if amount}
    require(changed <= _MAY_CHANGE[correction.reason], "it changes what its reason does not explain")
    require(correction.mode is not Mode.PAPER or not changed, _NOT_ON_PAPER)
    if correction.reason is Discrepancy.RESULT:
        require(position.value is not None, "its position is not settled")
        require(correction.value not in (None, position.value), "it gives no new value")
    else:
        require(correction.mode is not Mode.PAPER, _NOT_ON_PAPER)
        require(correction.change != NOTHING, "it changes nothing")
        require(correction.value is None, "only a changed result gives a new value")
    require(correction.profit == after.profit, "its profit is not what its position adds up to")
    require(min(after.count, after.exited, after.outlay) >= ZERO, "it takes away more than there was")
