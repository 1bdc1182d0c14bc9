"""Which side of promotion a portfolio trades on."""

from collections.abc import Collection

from markets.skips import Reason
from strategy.rule.config import PortfolioConfig
from strategy.rule.opportunity import Opportunity


def promotion_flaw(
    opportunity: Opportunity, config: PortfolioConfig, promoted_families: Collection[str]
) -> Reason | None:
    """Real money and its paper twin ask the same question here, so they spend their caps on the same bets."""
    promoted = opportunity.family in promoted_families and not opportunity.game.whole_season
    if promoted and opportunity.game.neutral_ground:
        return Reason.NEUTRAL_GROUND if config.promoted else None
    if config.promoted in (None, promoted):
        return None
    return Reason.PROMOTED if promoted else Reason.GATE_CLOSED
