"""Placing orders: each is sized, put through the pre-trade check, entered in the ledger and then sent."""

import uuid
from collections.abc import Mapping

from markets.broker import OrderRequest, Rejected
from markets.money import ZERO, Dollars
from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from strategy.rule.limits import Plan, plan_order
from strategy.rule.signal import Signal
from trader.execution.account import Account
from trader.execution.executor import CLIENT_PREFIX, Executor
from trader.execution.reconcile import reconcile
from trader.risk.pre_trade import Approved, check_order, lacks_only_a_listing, lacks_only_a_reading
from trader.risk.privacy import public_refusal
from trader.risk.proposal import AccountView, Conditions, Proposal
from wire.errors import FeedError, OutOfTime

DOUBTS_IN_A_TICK = 3
"""After this many orders with an unknown outcome, the exchange is sent no more in this tick."""
LISTING_SECONDS = 2
"""Long enough for healthy records to list an order. Kalshi's have been seen a third of a second behind."""
TRIAL_READINGS = 5
"""A trial order holds up every bet, so the tick waits that long for it this many times."""


class Placer:
    """One round of placing, which reads the account's cash once and stops when the exchange is failing."""

    def __init__(self, executor: Executor, conditions: Conditions, account: Account | None) -> None:
        self._executor = executor
        self._conditions = conditions
        self._account = account
        self._balances: Mapping[int, Dollars] | None = None
        self._view: AccountView | None = None
        self._doubts = 0
        self._answering = True
        self._filled = False
        self._waits_left = 0
        """For the records to list the order that was just accepted."""

    def place(self, signal: Signal) -> Plan | Reason:
        """Place the signal's order and give its size, or say why not."""
        order = self._propose(signal, None)
        if self._account and lacks_only_a_reading(order):
            order = self._propose_after_reading(signal, self._account)
        verdict = check_order(order)
        if isinstance(verdict, Approved):
            self._view = None  # Read again for the next, so that a second deployment is seen within the tick.
            return self._send(verdict) or order.plan
        if verdict is Reason.SHARD_UNFUNDED:
            shard = signal.route.contract.shard
            self._executor.warnings.append(
                f"Shard {shard} has too little free cash for an order. Kalshi holds cash by shard, and API "
                f"orders do not move it: fund shard {shard} at kalshi.com/account/exchange-indexes."
            )
        elif verdict is Reason.TRIAL_ORDER:
            self._executor.warnings.append(
                "Kalshi's records do not show the trial order of one contract, so they may lack "
                "another ledger's orders too. No larger order is placed until they show one."
            )
        return verdict

    def finish(self) -> None:
        """Book the fills at their real prices now, if the broker shows them already."""
        self._executor.journal.commit()
        if self._filled and not self._doubts:  # A doubt is never judged in the tick that raised it.
            try:
                reconcile(self._executor)
            except (FeedError, OutOfTime) as problem:
                self._executor.problems.append(("reconcile", problem))

    def _propose_after_reading(self, signal: Signal, account: Account) -> Proposal:
        """Time passes, and the window and the day's cap are judged at the moment that the intent records."""
        self._view = self._view or self._read(account)
        order = self._propose(signal, self._view)
        if self._waits_left and lacks_only_a_listing(order):
            self._waits_left -= 1
            self._view = None
            self._executor.clock.sleep(LISTING_SECONDS)
            return self._propose_after_reading(signal, account)
        return order

    def _propose(self, signal: Signal, view: AccountView | None) -> Proposal:
        executor = self._executor
        exposure = executor.exposure
        now = executor.clock.now()
        positions = exposure.on_bet(signal.opportunity)
        is_trial = view is not None and view.is_on_trial
        plan = plan_order(signal, positions, exposure, executor.config, executor.rule, now, is_trial=is_trial)
        return Proposal(
            opportunity=signal.opportunity,
            config=executor.config,
            conditions=self._conditions,
            signal=signal,
            plan=plan,
            positions=positions,
            rule=executor.rule,
            now=now,
            real=executor.is_real,
            exchange_is_answering=self._answering,
            account=view,
        )

    def _read(self, account: Account) -> AccountView | None:
        try:
            if self._balances is None:
                self._balances = self._executor.broker.balances() or {}
            return account.view(self._balances)
        except (FeedError, OutOfTime) as problem:
            self._executor.problems.append(("balance" if self._balances is None else "reconcile", problem))
            self._answering = False
            return None

    def _send(self, approved: Approved) -> Reason | None:
        executor = self._executor
        proposal = approved.order
        request = OrderRequest(
            client_id=CLIENT_PREFIX + uuid.uuid4().hex,
            ticker=proposal.ticker,
            side=proposal.signal.route.side,
            price=proposal.plan.price,
            count=proposal.plan.count,
            expires=proposal.opportunity.expires(proposal.rule),
            fees=proposal.signal.route.fees,
            post_only=proposal.signal.post_only,
        )
        intent = executor.writer.record(
            _intent(executor, proposal), proposal.opportunity.family, at=proposal.now
        )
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
                self._answering = False
            else:
                executor.warnings.append(f"{request.ticker}: {refusal}")
            return Reason.RECENTLY_REJECTED
        except (FeedError, OutOfTime) as problem:
            executor.move(position, order, OrderState.UNKNOWN, reason=problem.code)
            executor.problems.append(("place", problem))
            self._doubts += 1
            self._answering = self._doubts < DOUBTS_IN_A_TICK
            return Reason.UNKNOWN_ORDER
        executor.journal.file(f"order:{report.id}", order.id)
        executor.adopt(position, order, report)
        executor.placed += 1
        self._waits_left = TRIAL_READINGS if proposal.account and proposal.account.is_on_trial else 1
        self._filled |= report.filled > ZERO
        return None


def _intent(executor: Executor, proposal: Proposal) -> entries.Intent:
    opportunity = proposal.opportunity
    signal = proposal.signal
    plan = proposal.plan
    route = signal.route
    contract = route.contract
    held = [
        position.id
        for position in executor.exposure.bets.get(opportunity.bet, ())
        if (position.ticker, position.side, position.day)
        == (contract.ticker, route.side, opportunity.game.day)
    ]
    cost = signal.cost_at(plan.price)
    asks = route.book.asks(route.side)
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
        expires=opportunity.expires(proposal.rule),
        shard=contract.shard,
        outcome=route.outcome,
        price=plan.price,
        count=plan.count,
        probability=signal.probability,
        fee=cost - plan.price,
        multiplier=route.fees.multiplier,
        edge=signal.probability - cost,
        bid=route.book.bids(route.side)[0][0],
        asks=(asks[0], *(level for level in asks[1:] if level[0] <= plan.price)),
        bankroll=plan.bankroll,
        target=plan.target,
        bound=plan.bound and plan.bound.value,
        placement=plan.placement,
        fee_share=signal.fee_share,
        starters=opportunity.game.starters if signal.post_only else (),
        unproven=proposal.is_unproven,
    )
