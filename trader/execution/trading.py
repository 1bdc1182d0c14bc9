"""One portfolio's turn to trade. Live, paper, replay, the slate and the demo all come through here."""

from collections.abc import Callable, Mapping

from markets.orders import OrderState, Placement
from markets.skips import Reason
from strategy.accounting.position import Order, Position
from strategy.rule.limits import is_over_target, passed_cap
from strategy.rule.opportunity import Opportunity, is_for_portfolio
from strategy.rule.posting import is_outbid, why_pull
from strategy.rule.signal import Decision, Signal, find_signal, why_cancel
from trader.execution.account import Account
from trader.execution.executor import Executor
from trader.execution.placing import Placer
from trader.risk.pre_trade import check_resting
from trader.risk.privacy import public_reason
from trader.risk.proposal import Candidate, Conditions

Why = Callable[[Position, Order], Reason | None]
"""Why a resting order must go."""


def trade(
    executor: Executor,
    opportunities: Mapping[str, Opportunity],
    conditions: Conditions,
    account: Account | None = None,
) -> dict[str, Decision]:
    """Cancel what no longer qualifies among these bets, then place, best edge first.

    Without its `account`, a portfolio that trades on an exchange has every order refused.
    """
    now = executor.clock.now()
    config = executor.config
    rule = executor.rule

    def disqualified(position: Position, order: Order) -> Reason | None:
        opportunity = opportunities.get(position.bet)
        if opportunity is None:
            return None
        return (
            check_resting(Candidate(opportunity, config, rule, conditions))
            or _left_by_a_sweep(position, order)
            or why_pull(position, order, opportunity)
            or why_cancel(position, order, opportunity, config, rule, now)
            or passed_cap(order, opportunity, executor.exposure, config, rule, now)
            or oversized(order, opportunity)
            or outbid(order, opportunity)
        )

    def oversized(order: Order, opportunity: Opportunity) -> Reason | None:
        """Only once the rule has changed, so that the bankroll's daily moves cost no order its place."""
        in_force = executor.writer.order_fingerprint(executor.name, opportunity.family)
        if order.protocol == in_force or config.flat_stake is not None:
            return None
        return Reason.AT_TARGET if is_over_target(order, opportunity, executor.exposure, rule, now) else None

    def outbid(order: Order, opportunity: Opportunity) -> Reason | None:
        if order.placement is not Placement.POST:
            return None
        exposure = executor.exposure
        found = find_signal(opportunity, exposure.backed(opportunity.bet), config, rule, now)
        return Reason.OUTBID if is_outbid(order, found, exposure.on_bet(opportunity), rule) else None

    if executor.exposure.resting:
        cancel(executor, disqualified)
    exposure = executor.exposure
    decisions = {}
    signals = []
    for bet, opportunity in opportunities.items():
        if is_for_portfolio(opportunity, config, rule):
            found = find_signal(opportunity, exposure.backed(bet), config, rule, now)
            if isinstance(found, Signal):
                signals.append(found)
            else:
                decisions[bet] = found
    if signals:
        placer = Placer(executor, conditions, account)
        for signal in sorted(signals, key=lambda signal: -signal.edge):
            decisions[signal.opportunity.bet] = Decision(
                _place(executor, placer, signal), signal.route.outcome, signal.edge
            )
        placer.finish()
    return decisions


def _place(executor: Executor, placer: Placer, signal: Signal) -> Reason | None:
    """A sweep is followed by an order for what it left, so that nothing rests at the worst price swept."""
    placed = placer.place(signal)
    if isinstance(placed, Reason):
        return placed
    if placed.bound is Reason.TRIAL_ORDER:
        _place(executor, placer, signal.after_trial())  # It goes if the records list the trial at once.
    elif placed.placement is Placement.SWEEP:
        cancel(executor, _left_by_a_sweep)
        placer.place(signal.after_sweep(placed.target))
    return None


def _left_by_a_sweep(position: Position, order: Order) -> Reason | None:
    """Kalshi's immediate-or-cancel orders can have no expiry, so one that arrived late could fill in play."""
    return Reason.NOT_TAKEN if order.placement is Placement.SWEEP else None


def cancel(executor: Executor, why: Why) -> None:
    """Cancel each resting order that `why` gives a reason for. Money is freed only on the exchange's word."""
    # Newest first: under a cap that has shrunk, the better edges were placed first and keep their place.
    for position, order in sorted(executor.exposure.resting, key=lambda pair: -pair[1].id):
        if order.id in executor.tried_cancelling or not (reason := why(position, order)):
            continue
        executor.tried_cancelling.add(order.id)
        receipt = next(each for each in executor.journal.receipts(order.id) if each.startswith("order:"))
        if removed := executor.send_cancel(receipt.removeprefix("order:"), position.ticker, order.id):
            executor.move(
                position, order, OrderState.CANCELLED, dead=removed, reason=public_reason(reason).value
            )
