"""Which side of promotion a portfolio trades on."""

from collections.abc import Collection

from markets.skips import Reason
from strategy.offer import Offer
from strategy.protocol import Style


def promotion_flaw(offer: Offer, style: Style, promoted_families: Collection[str]) -> Reason | None:
    """Real money and its paper twin ask the same question here, so they spend their caps on the same bets."""
    promoted = offer.family in promoted_families and not offer.game.whole_season
    if promoted and offer.game.neutral_ground:
        return Reason.NEUTRAL_GROUND if style.promoted else None
    if style.promoted in (None, promoted):
        return None
    return Reason.PROMOTED if promoted else Reason.GATE_CLOSED
