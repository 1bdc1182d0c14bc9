"""The pre-trade checks of whether a portfolio may trade a bet now. Each returns why it fails, or None."""

from markets.skips import Reason
from sports.game import Game, LeagueSeason, ListedGame
from strategy.rule.opportunity import has_lapsed, is_for_portfolio, window_flaw
from trader.risk.proposal import Candidate, Proposal


def exchange_is_answering(order: Proposal) -> Reason | None:
    return None if order.exchange_is_answering else Reason.EXCHANGE_TROUBLE


def not_halted(bet: Candidate) -> Reason | None:
    return Reason.HALTED if bet.conditions.is_halted() else None


def not_blocked(bet: Candidate) -> Reason | None:
    return bet.conditions.why_blocked(bet.opportunity)


def live_trading_is_on(bet: Candidate) -> Reason | None:
    return Reason.LIVE_OFF if bet.conditions.live_is_off else None


def tick_has_time_left(bet: Candidate) -> Reason | None:
    return None if bet.conditions.seconds_left() > 0 else Reason.OUT_OF_TIME


def old_positions_are_reviewed(bet: Candidate) -> Reason | None:
    """A new order would let go of them."""
    return None if bet.conditions.reviewed else Reason.UNRECONCILED


def portfolio_has_family(bet: Candidate) -> Reason | None:
    return None if is_for_portfolio(bet.opportunity, bet.config, bet.rule) else Reason.NOT_ITS_FAMILY


def promotion_allows_family(bet: Candidate) -> Reason | None:
    """Real money and its paper twin ask the same question here, so they spend their caps on the same bets."""
    families = bet.conditions.promoted_families
    opportunity = bet.opportunity
    game = opportunity.game
    # It is the shipped models that have seen too few such games.
    is_neutral = isinstance(game, Game) and game.neutral_ground and not opportunity.is_users
    if families is None:
        return Reason.NEUTRAL_GROUND if is_neutral and bet.config.promoted else None
    may_trade = opportunity.family in families or opportunity.family in bet.rule.live_families
    # A season's futures are only ever traded on paper.
    is_future = isinstance(game, LeagueSeason) or (isinstance(game, ListedGame) and game.is_future)
    promoted = may_trade and not is_future
    if promoted and is_neutral:
        return Reason.NEUTRAL_GROUND if bet.config.promoted else None
    if bet.config.promoted in (None, promoted):
        return None
    return Reason.PROMOTED if promoted else Reason.GATE_CLOSED


def account_is_reconciled(bet: Candidate) -> Reason | None:
    return None if bet.conditions.reconciled else Reason.UNRECONCILED


def not_the_operators_game(bet: Candidate) -> Reason | None:
    return Reason.ACCOUNT if bet.opportunity.bet in bet.conditions.operators_bets else None


def entry_window_is_open(order: Proposal) -> Reason | None:
    """Time has passed since the bet was priced."""
    return window_flaw(order.opportunity.start, order.now, order.rule)


def forecast_has_not_lapsed(order: Proposal) -> Reason | None:
    return Reason.LAPSED if has_lapsed(order.opportunity.valid_until, order.now) else None
