"""Cancelling and placing orders. Live, paper, replay and the demo all come through here."""

import uuid
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import cached_property
from typing import Protocol

from markets.broker import OrderRequest, Rejected
from markets.fees import unit_cost
from markets.money import ZERO, Dollars
from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from strategy.accounting.position import Order, Position
from strategy.rule.limits import Plan, passed_cap, plan_order
from strategy.rule.opportunity import Opportunity, window_flaw
from strategy.rule.signal import Decision, Signal, find_signal, why_cancel
from trader.execution.executor import CLIENT_PREFIX, Executor
from trader.execution.reconcile import reconcile
from trader.risk.last_check import AccountView, Proposal, last_refusal
from trader.risk.privacy import public_reason, public_refusal
from trader.risk.stakes import Stake
from wire.clock import eastern_day
from wire.errors import FeedError, OutOfTime, Problem

Veto = Callable[[Opportunity], Reason | None]
"""Why the account, as opposed to the rule, forbids a bet. It is asked again before each order."""
Why = Callable[[Position, Order], Reason | None]
"""Why a resting order must go."""

DOUBTS_IN_A_TICK = 3
"""After this many orders with an unknown outcome, the exchange is too unwell to be sent more."""


class ExchangeAccount(Protocol):
    """The account that a real broker trades in, which others may trade in too."""

    def spoken_for(self, shard: int) -> Dollars:
        """The cash on a shard that other people's resting orders hold."""

    def affords(self, cost: Dollars, free: Dollars) -> bool:
        """Whether an order may be paid for from this much free cash."""

    def view(self) -> AccountView:
        """A fresh reading."""


def trade(
    executor: Executor,
    opportunities: Mapping[str, Opportunity],
    veto: Veto = lambda opportunity: None,
    account: ExchangeAccount | None = None,
) -> dict[str, Decision]:
    """Cancel what no longer qualifies among these bets, then place, best edge first."""
    now = executor.clock.now()

    def disqualified(position: Position, order: Order) -> Reason | None:
        opportunity = opportunities.get(position.bet)
        if opportunity is None:
            return None
        # Counts differ for a moment after any part fill, and that must not cost the rest its place.
        if (reason := veto(opportunity)) and reason is not Reason.ACCOUNT:
            return reason
        return why_cancel(position, order, opportunity, executor.config, executor.rule, now) or passed_cap(
            order, opportunity, executor.exposure, executor.config, executor.rule, now
        )

    cancel(executor, disqualified)
    decisions, signals, exposure = {}, [], executor.exposure
    for bet, opportunity in opportunities.items():
        if executor.config.families is None or opportunity.family in executor.config.families:
            found = find_signal(opportunity, exposure.backed(bet), executor.config, executor.rule, now)
            if isinstance(found, Signal):
                signals.append(found)
            else:
                decisions[bet] = found
    if signals:
        placer = _Placer(executor, veto, account)
        for signal in sorted(signals, key=lambda signal: -signal.edge):
            decisions[signal.opportunity.bet] = Decision(
                placer.act(signal), signal.route.outcome, signal.edge
            )
        placer.finish()
    return decisions


def cancel(executor: Executor, why: Why) -> None:
    """Cancel each resting order that `why` gives a reason for. Money is freed only on the exchange's word."""
    # Newest first: under a cap that has shrunk, the better edges were placed first and keep their place.
    for position, order in sorted(executor.exposure.resting, key=lambda pair: -pair[1].id):
        if order.id in executor.tried_cancelling or not (reason := why(position, order)):
            continue
        executor.tried_cancelling.add(order.id)
        exchange_id = _exchange_id(executor.journal.receipts(order.id))
        try:
            removed = executor.broker.cancel(exchange_id, position.ticker)
        except Problem as problem:
            executor.problems.append(("cancel", problem))
            continue
        if removed is not None:
            executor.move(
                position, order, OrderState.CANCELLED, dead=removed, reason=public_reason(reason).value
            )


def _exchange_id(receipts: Iterable[str]) -> str:
    return next(receipt.removeprefix("order:") for receipt in receipts if receipt.startswith("order:"))


class _Placer:
    """One round of placing, which reads the account's cash once and stops when the exchange is unwell."""

    def __init__(self, executor: Executor, veto: Veto, account: ExchangeAccount | None) -> None:
        self._executor = executor
        self._veto = veto
        self._account = account
        self._view: AccountView | None = None
        self._doubts = 0
        self._stopped = False
        self._filled = False

    def act(self, signal: Signal) -> Reason | None:
        """Place the signal's order, or say why not."""
        executor, shard = self._executor, signal.route.contract.shard
        plan = plan_order(signal, executor.exposure, executor.config, executor.rule, executor.clock.now())
        if isinstance(plan, Reason):
            return plan
        if reason := self._refusal(signal.opportunity):
            return reason
        try:
            cash = self._shard_cash(shard)
        except (FeedError, OutOfTime) as problem:
            executor.problems.append(("balance", problem))
            self._stopped = True
        if not self._stopped:
            self._read_account()
        if reason := self._refusal(signal.opportunity):
            return reason
        # Time has passed: the window and the day's cap are judged at the moment that the intent records.
        now = executor.clock.now()
        plan = window_flaw(signal.opportunity.start, now, executor.rule) or plan_order(
            signal, executor.exposure, executor.config, executor.rule, now
        )
        if isinstance(plan, Reason):
            return plan
        # It goes whole or not at all, since an order that was trimmed to the cash would publish the balance.
        cost = plan.count * unit_cost(plan.price, signal.route.fees.multiplier)
        if cash is not None and not (self._account.affords(cost, cash) if self._account else cost <= cash):
            executor.warnings.append(
                f"Shard {shard} has too little free cash for an order. Kalshi holds cash by shard, and API "
                f"orders do not move it: fund shard {shard} at kalshi.com/account/exchange-indexes."
            )
            return Reason.SHARD_UNFUNDED
        if self._view and (reason := last_refusal(_proposal(executor, signal, plan, now), self._view)):
            return reason
        self._view = None
        return self._send(signal, plan, now)

    def finish(self) -> None:
        """Book the fills at their real prices now, if the broker shows them already."""
        self._executor.journal.commit()
        if self._filled and not self._doubts:  # A doubt is never judged in the tick that raised it.
            try:
                reconcile(self._executor)
            except (FeedError, OutOfTime) as problem:
                self._executor.problems.append(("reconcile", problem))

    def _refusal(self, opportunity: Opportunity) -> Reason | None:
        return Reason.EXCHANGE_TROUBLE if self._stopped else self._veto(opportunity)

    def _read_account(self) -> None:
        """Once before each order, so that a second deployment is seen within the tick."""
        if self._account and not self._view:
            try:
                self._view = self._account.view()
            except (FeedError, OutOfTime) as problem:
                self._executor.problems.append(("reconcile", problem))
                self._stopped = True

    @cached_property
    def _balances(self) -> Mapping[int, Dollars] | None:
        return self._executor.broker.balances()

    def _shard_cash(self, shard: int) -> Dollars | None:
        if self._balances is None:
            return None
        ours = sum(
            (order.pending + order.filled - order.booked) * order.cost
            for position, order in self._executor.exposure.unfinished
            if position.shard == shard
        )
        theirs = self._account.spoken_for(shard) if self._account else ZERO
        return self._balances.get(shard, ZERO) - ours - theirs

    def _send(self, signal: Signal, plan: Plan, now: datetime) -> Reason | None:
        executor, route = self._executor, signal.route
        request = OrderRequest(
            client_id=CLIENT_PREFIX + uuid.uuid4().hex,
            ticker=route.contract.ticker,
            side=route.side,
            price=plan.price,
            count=plan.count,
            expires=signal.opportunity.expires,
            fees=route.fees,
        )
        intent = executor.writer.record(_intent(executor, signal, plan), signal.opportunity.family, at=now)
        executor.journal.file(f"client:{request.client_id}", intent.seq)
        executor.journal.commit()  # No ledger, no order.
        position = executor.portfolio.positions[intent.position]
        order = position.orders[-1]
        try:
            report = executor.broker.place(request)
        except Rejected as refusal:
            executor.move(
                position,
                order,
                OrderState.REJECTED,
                dead=order.count,
                reason=public_refusal(refusal.code),
                refused=not refusal.general,
            )
            if refusal.general:
                executor.problems.append(("place", refusal))
                self._stopped = True
            else:
                executor.warnings.append(f"{request.ticker}: {refusal}")
            return Reason.RECENTLY_REJECTED
        except (FeedError, OutOfTime) as problem:
            executor.move(position, order, OrderState.UNKNOWN, reason=problem.code)
            executor.problems.append(("place", problem))
            self._doubts += 1
            self._stopped = self._doubts >= DOUBTS_IN_A_TICK
            return Reason.UNKNOWN_ORDER
        executor.journal.file(f"order:{report.id}", order.id)
        executor.adopt(position, order, report)
        self._filled |= report.filled > ZERO
        return None


def _proposal(executor: Executor, signal: Signal, plan: Plan, now: datetime) -> Proposal:
    route = signal.route
    stake = Stake(
        ticker=route.contract.ticker,
        side=route.side,
        count=plan.count,
        cost=plan.count * unit_cost(plan.price, route.fees.multiplier),
        placed=eastern_day(now),
    )
    bet = {each.contract.ticker for each in signal.opportunity.routes}
    return Proposal(stake=stake, bet=bet, target=plan.target, bankroll=plan.bankroll, rule=executor.rule)


def _intent(executor: Executor, signal: Signal, plan: Plan) -> entries.Intent:
    opportunity, route, contract = signal.opportunity, signal.route, signal.route.contract
    held = [
        position.id
        for position in executor.exposure.bets.get(opportunity.bet, ())
        if (position.ticker, position.side, position.day)
        == (contract.ticker, route.side, opportunity.game.day)
    ]
    cost = unit_cost(plan.price, route.fees.multiplier)
    return entries.Intent(
        portfolio=executor.name,
        position=held[0] if held else executor.journal.seq + 1,
        bet=opportunity.bet,
        ticker=contract.ticker,
        side=route.side,
        family=opportunity.family,
        game=opportunity.game.id,
        title=opportunity.game.title,
        day=opportunity.game.day,
        scheduled=opportunity.game.start,
        expires=opportunity.expires,
        shard=contract.shard,
        outcome=route.outcome,
        price=plan.price,
        count=plan.count,
        probability=signal.probability,
        fee=cost - plan.price,
        multiplier=route.fees.multiplier,
        edge=signal.probability - cost,
        bid=route.book.bids(route.side)[0][0],
        asks=tuple(level for level in signal.levels if level[0] <= plan.price),
        bankroll=plan.bankroll,
        target=plan.target,
        bound=plan.bound and plan.bound.value,
    )
