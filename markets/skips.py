"""Every reason for not trading: a code for the ledger, and words for people."""

from enum import StrEnum

from msgspec import Struct


class Reason(StrEnum):
    words: str

    def __new__(cls, code: str, words: str = "") -> "Reason":
        member = str.__new__(cls, code)
        member._value_, member.words = code, words
        return member

    # The game
    UNREADABLE_GAME = "unreadable_game", "the league's record of the game cannot be read"
    STARTED = "started", "the game has started"
    CALLED_OFF = "called_off", "the game was postponed or cancelled"
    UNKNOWN_STATUS = "unknown_status", "the league gives a status that we do not know"
    START_UNKNOWN = "start_unknown", "the start time is not set"
    MOVED = "moved", "the start time has moved"
    NO_STARTER = "no_starter", "a probable starter is not named"
    TOO_EARLY = "too_early", "the entry window has not opened"
    TOO_LATE = "too_late", "the entry window has closed"
    # The link
    NO_CONTRACT = "no_contract", "no contract is listed"
    UNREADABLE_CONTRACT = "unreadable_contract", "the exchange's record of the contract cannot be read"
    UNKNOWN_TICKER = "unknown_ticker", "the ticker is in a form that we do not know"
    UNKNOWN_CLUB = "unknown_club", "a club's name is not one that we know"
    NO_GAME = "no_game", "no scheduled game matches the contract"
    AMBIGUOUS = "ambiguous", "the contract could be for more than one game"
    NOT_THE_STARTER = "not_the_starter", "the contract's pitcher is not the probable starter"
    # The inputs
    NO_SCHEDULE = "no_schedule", "the schedule could not be fetched"
    NO_LISTING = "no_listing", "the exchange's contracts could not be fetched"
    CATCHING_UP = "catching_up", "the ratings are catching up"
    STALE_RATINGS = "stale_ratings", "a finished game is missing from the ratings"
    NO_ROSTER = "no_roster", "a club has not played this season, and its roster could not be fetched"
    NO_HISTORY = "no_history", "the model has too little history"
    NO_FORECAST = "no_forecast", "the model cannot price this"
    LAPSED = "lapsed", "the forecast has lapsed"
    MODEL_FAILED = "model_failed", "the user's model failed, or its table could not be read"
    BAD_CHANCE = "bad_chance", "the forecast is not a chance between 0 and 1"
    BAD_TIME = "bad_time", "a time in the forecast cannot be read, has no zone or is after the ticker's date"
    BAD_ROW = "bad_row", "the row of the table cannot be read, or contradicts another"
    # The book
    INACTIVE = "inactive", "the market is not open for trading"
    PAUSED = "paused", "the exchange has paused trading"
    UNKNOWN_FEE = "unknown_fee", "the fee type is not one that we know"
    NO_BOOK = "no_book", "the order book could not be fetched"
    UNREADABLE_BOOK = "unreadable_book", "the order book cannot be read"
    NO_ASK = "no_ask", "nobody is selling"
    NO_BID = "no_bid", "nobody is buying"
    CROSSED = "crossed", "the book is crossed"
    WIDE = "wide", "the spread is too wide"
    EXTREME_PRICE = "extreme_price", "the price is too near 0 or 1"
    THIN = "thin", "less than one contract is on offer"
    # The signal
    NO_EDGE = "no_edge", "the edge is too small"
    IMPLAUSIBLE_EDGE = "implausible_edge", "the edge is so large that the data is probably wrong"
    # An order on the book
    STARTER_CHANGED = "starter_changed", "a starter has changed since a bid was posted"
    MARKET_FELL = "market_fell", "the market has moved against a posted bid"
    OUTBID = "outbid", "the market has left the bid behind"
    CHASE_LIMIT = "chase_limit", "the market has risen too far since the first bid"
    NOT_TAKEN = "not_taken", "the offers that the order was sent for had gone"
    # The portfolio
    NOT_ITS_FAMILY = "not_its_family", "the portfolio does not trade this family"
    AT_TARGET = "at_target", "the position is at its target"
    TOO_SMALL = "too_small", "the stake comes to less than one contract"
    OTHER_SIDE = "other_side", "another outcome of this bet is already backed"
    UNKNOWN_ORDER = "unknown_order", "an earlier order's outcome is not known yet"
    RECENTLY_REJECTED = "recently_rejected", "the exchange has just refused this order"
    GAME_CAP = "game_cap", "the cap for this game is used up"
    DAY_CAP = "day_cap", "today's cap is used up"
    DATE_CAP = "date_cap", "the cap for that date's games is used up"
    OPEN_CAP = "open_cap", "the cap on all open stakes is used up"
    MAX_BET = "max_bet", "the most that may be staked on one bet is used up"
    NO_CASH = "no_cash", "the portfolio has no free cash"
    SHARD_UNFUNDED = "shard_unfunded", "the account has too little free cash on this market's shard"
    # The account
    HALTED = "halted", "a halt was in force"
    BLOCKED = "blocked", "the operator has blocked this bet"
    UNKNOWN_BLOCK = "unknown_block", "TRADER_BLOCK names something unknown, which could be any bet"
    CANCELLED_BY_HAND = "cancelled_by_hand", "an order on this bet was cancelled outside Stakebook"
    LIVE_OFF = "live_off", "live trading is turned off"
    GATE_CLOSED = "gate_closed", "this family has not been promoted to real money"
    NEUTRAL_GROUND = (
        "neutral_ground",
        "too few games on neutral ground are known to risk real money",
    )
    PROMOTED = "promoted", "this family may trade real money, so another portfolio has it"
    UNRECONCILED = "unreconciled", "our records could not be checked against the exchange's"
    TRIAL_ORDER = "trial_order", "the exchange's records do not yet show a trial order of one contract"
    EXCHANGE_TROUBLE = "exchange_trouble", "the exchange failed or refused an earlier order in this tick"
    OUT_OF_TIME = "out_of_time", "the tick ran out of time or was told to stop"
    SOLD_BY_HAND = "sold_by_hand", "the operator has sold this position"
    WITHHELD = "withheld", "no order was placed, for a reason that is not public"
    ACCOUNT = "account", "the exchange account shows something on this game that the ledger does not"


class Skip(Struct, frozen=True, gc=False):
    reason: Reason
    detail: str = ""
    """For the operator's log. It never enters the ledger or the site."""
