"""What the pre-trade check is shown. Nothing here has a default, so nothing is allowed by omission."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from math import inf

from msgspec import Struct

from markets.fees import unit_cost
from markets.money import Dollars
from markets.skips import Reason
from strategy.accounting.position import Position
from strategy.rule.config import PortfolioConfig, RuleConfig
from strategy.rule.limits import Committed, Plan
from strategy.rule.opportunity import Opportunity
from strategy.rule.signal import Signal
from trader.risk.privacy import CashRounding
from trader.risk.stakes import Stake


class Conditions(Struct, frozen=True, kw_only=True):
    """What one portfolio trades under in one tick. The functions are asked again for each order."""

    is_halted: Callable[[], bool]
    why_blocked: Callable[[Opportunity], Reason | None]
    seconds_left: Callable[[], float]
    live_is_off: bool
    reviewed: bool
    """Its old positions have had their last comparison with the exchange."""
    reconciled: bool
    """Its account was read whole, and settled, in this tick."""
    promoted_families: Collection[str] | None
    """None in a replay, which is there to judge a family whether or not it has been promoted."""
    operators_bets: Collection[str]


def rehearsal(*, halted: bool, promoted_families: Collection[str] | None) -> Conditions:
    """For a replay or a preview, which has paper portfolios alone, no deadline and no account."""
    return Conditions(
        is_halted=lambda: halted,
        why_blocked=lambda opportunity: None,
        seconds_left=lambda: inf,
        live_is_off=False,
        reviewed=True,
        reconciled=True,
        promoted_families=promoted_families,
        operators_bets=(),
    )


class AccountView(Struct, frozen=True, kw_only=True):
    """The exchange account, read after our previous order."""

    stakes: Sequence[Stake]
    unlisted: Sequence[Stake]
    """Those of them that are our latest orders, which the records do not show yet."""
    has_strange_order: bool
    has_unreadable_order: bool
    """Any Stakebook ledger's. Its stake is not among `stakes`."""
    as_of: datetime
    must_reach: datetime
    """Records that end before this may lack the orders of another ledger."""
    is_on_trial: bool
    """The records have listed no order of ours since a resume from another ledger's orders."""
    awaits_trial_order: bool
    free_cash: Mapping[int, Dollars]
    """By shard, less what anyone's unfinished orders hold."""
    committed: Committed
    """What the ledger counts toward each cap."""
    rounding: CashRounding


class Candidate(Struct, frozen=True):
    """A bet that a portfolio has an order on, or wants one."""

    opportunity: Opportunity
    config: PortfolioConfig
    rule: RuleConfig
    """With the portfolio's own limits."""
    conditions: Conditions

    @property
    def is_unproven(self) -> bool:
        """Whether the portfolio has this bet only because the operator named its family."""
        family = self.opportunity.family
        is_named = self.config.promoted is True and family in self.rule.live_families
        return is_named and family not in (self.conditions.promoted_families or ())


class Proposal(Candidate, frozen=True):
    """A new order, sized, as of the moment that its intent would record."""

    signal: Signal
    plan: Plan
    positions: Sequence[Position]
    """The portfolio's own, on this bet."""
    now: datetime
    real: bool
    """It would go to an exchange, and not to a paper broker."""
    exchange_is_answering: bool
    account: AccountView | None

    @property
    def ticker(self) -> str:
        return self.signal.route.contract.ticker

    @property
    def cost(self) -> Dollars:
        return self.plan.count * unit_cost(self.plan.price, self.signal.route.fees.multiplier)
