"""What the ledger holds. It is public for ever, so: no exception text, balances or exchange ids."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from typing import Any, TypeAlias

from msgspec import Struct

from markets.contract import Side
from markets.money import ONE, ZERO, Count, Dollars, Price, Probability
from markets.orders import OrderState, Placement
from strategy.accounting.position import Discrepancy, Totals
from strategy.accounting.targets import Target
from strategy.forecast import Layer

FORMAT = 2
USERS = "user/"
"""Starts the `model` of every family that is a user's own."""
REVIEW = timedelta(days=7)
"""How long a settlement or a grade goes on being compared with the exchange's records."""


class Mode(StrEnum):
    PAPER = "paper"
    LIVE = "live"
    DEMO = "demo"
    """Kalshi's demo exchange."""
    SIMULATED = "simulated"
    REPLAY = "replay"

    def key(self, portfolio: str) -> str:
        """An exchange account is one record whichever rule it follows, so that its caps carry over."""
        return self.value if self in ON_EXCHANGE else f"{self.value}/{portfolio}"


ON_EXCHANGE = (Mode.LIVE, Mode.DEMO)


class Entry(Struct, frozen=True, kw_only=True, tag_field="kind"):
    """The journal fills in these five fields."""

    seq: int = 0
    prev: str = ""
    at: datetime = datetime.min.replace(tzinfo=UTC)
    mode: Mode = Mode.PAPER
    protocol: str = ""


class Opening(Entry, frozen=True, kw_only=True, tag="opening"):
    format: int
    exchange: str


class Upgrade(Entry, frozen=True, kw_only=True, tag="upgrade"):
    """The entries after it are in a later format than the ledger opened in."""

    format: int


class Adoption(Entry, frozen=True, kw_only=True, tag="protocol"):
    family: str
    model: str
    rules: dict[str, Any]

    @property
    def is_users(self) -> bool:
        return self.model.startswith(USERS)


class ForecastEntry(Entry, frozen=True, kw_only=True, tag="forecast"):
    bet: str
    family: str
    title: str
    start: datetime
    layer: Layer
    chances: dict[str, Probability]


class SkipEntry(Entry, frozen=True, kw_only=True, tag="skip"):
    bet: str
    portfolio: str | None
    """None where the reason holds for every portfolio."""
    reason: str
    edge: Decimal | None = None


class Deposit(Entry, frozen=True, kw_only=True, tag="deposit"):
    portfolio: str
    amount: Dollars
    """Negative for a withdrawal."""
    deferred: bool = False
    """A rise waits for the next day even from 0, or after a fall today. False on a portfolio's first."""


class PositionEntry(Entry, frozen=True, kw_only=True):
    portfolio: str
    position: int
    """The `seq` of the position's first intent."""
    bet: str
    ticker: str
    side: Side


class Intent(PositionEntry, frozen=True, kw_only=True, tag="intent"):
    """Its `seq` names the order."""

    family: str
    game: str
    title: str
    day: date
    scheduled: datetime
    expires: datetime
    shard: int
    outcome: str
    price: Price
    count: Count
    probability: Probability
    fee: Price
    """For each contract."""
    multiplier: Decimal
    edge: Decimal
    bid: Price
    asks: tuple[tuple[Price, Count], ...]
    """The levels up to the limit price, or the best alone for a post-only bid."""
    bankroll: Dollars
    target: Count
    bound: str | None
    """The cap that trimmed it, if one did."""
    placement: Placement = Placement.TAKE
    fee_share: Decimal = ONE
    """The share of the taker's fee that `fee` is. It is less for a post-only bid."""
    starters: tuple[int | None, ...] = ()
    """For a post-only bid, the league's ids of those who were to start."""
    unproven: bool = False
    """Its family has not been promoted, and is in this portfolio because `live_families` names it."""


class OrderEntry(PositionEntry, frozen=True, kw_only=True):
    order: int
    state: OrderState
    filled: Count = ZERO
    dead: Count = ZERO
    """The count that the exchange confirms will never fill."""
    reason: str | None = None
    refused: bool = False
    """The exchange would not have this order in particular, so the same one is likely to fail again."""


class Acknowledgement(OrderEntry, frozen=True, tag="acknowledgement"):
    pass


class UnknownOutcome(OrderEntry, frozen=True, tag="unknown"):
    pass


class Rejection(OrderEntry, frozen=True, tag="rejection"):
    pass


class Cancellation(OrderEntry, frozen=True, tag="cancellation"):
    pass


ORDER_UPDATES: dict[OrderState, type[OrderEntry]] = {
    OrderState.UNKNOWN: UnknownOutcome,
    OrderState.RESTING: Acknowledgement,
    OrderState.FILLED: Acknowledgement,
    OrderState.CANCELLED: Cancellation,
    OrderState.EXPIRED: Cancellation,
    OrderState.REJECTED: Rejection,
    OrderState.ABSENT: Rejection,
}
RAISED = "raised"
"""The `reason` where the exchange has filled more than was ordered."""


class Fill(PositionEntry, frozen=True, kw_only=True, tag="fill"):
    order: int
    price: Price
    count: Count
    fee: Dollars
    taker: bool
    traded_at: datetime
    overcharged: bool = False


class Exit(PositionEntry, frozen=True, kw_only=True, tag="exit"):
    """The operator sold some of our position by hand."""

    price: Price
    count: Count
    fee: Dollars
    traded_at: datetime


class Close(PositionEntry, frozen=True, kw_only=True, tag="close"):
    price: Price


class Settlement(PositionEntry, frozen=True, kw_only=True, tag="settlement"):
    value: Price
    """Paid on each contract of the held side."""
    count: Count
    profit: Dollars
    settled_at: datetime
    review_until: datetime | None = None
    """The portfolio remembers the position this long, so that it can be corrected. Format 1 has none."""


class WriteOff(PositionEntry, frozen=True, kw_only=True, tag="writeoff"):
    """The market is over, but what it paid is not known. The stake counts as lost until it is settled."""


class Correction(PositionEntry, frozen=True, kw_only=True, tag="correction"):
    """The exchange's records of a position differ from the entries before this one."""

    reason: Discrepancy
    change: Totals = Totals()
    value: Price | None = None
    """Where the result changed, what each contract of the held side is now paid."""
    profit: Dollars
    """The position's, once corrected."""


class Mark(Struct, frozen=True):
    """One contract's last forecast in each layer, closing mid and result, all for YES."""

    outcome: str
    chances: dict[Layer, Probability]
    close: Price | None
    value: Price

    @property
    def chance(self) -> Probability:
        return self.chances[Layer.CONFIRMED if Layer.CONFIRMED in self.chances else Layer.EARLY]


class Grade(Entry, frozen=True, kw_only=True, tag="grade"):
    """A forecast scored against the result, whether or not it was traded."""

    bet: str
    family: str
    game: str
    title: str
    start: datetime
    model: str
    marks: tuple[Mark, ...]


class Regrade(Grade, frozen=True, kw_only=True, tag="regrade"):
    """A grade again, after the exchange changed a result. Only its marks' values differ."""

    grade: int
    """The `seq` of the first grade, which it replaces."""


class Verdict(Entry, frozen=True, kw_only=True, tag="gate"):
    family: str
    model: str
    games: int
    cleared: bool


class HaltReason(StrEnum):
    OPERATOR = "operator"
    SETTING = "setting"
    BRAKE = "brake"
    STRANGE_ORDER = "strange_order"
    POSITION_MISMATCH = "position_mismatch"


class Halt(Entry, frozen=True, kw_only=True, tag="halt"):
    id: int
    reason: HaltReason
    tickers: tuple[str, ...] = ()


def halt_id(head: str) -> int:
    """From the last entry's hash, not its number: TRADER_RESUME may still be set from a lost ledger."""
    return int(head[:6], 16)


class Resume(Entry, frozen=True, kw_only=True, tag="resume"):
    halt: int
    reason: HaltReason
    portfolio: str | None = None
    """The portfolio whose peak is reset."""
    tickers: tuple[str, ...] = ()
    """The markets in which differences were accepted."""
    orders: int = 0
    """How many orders that the ledger lacks were accepted."""


class BlockSource(StrEnum):
    COMMAND = "command"
    SETTING = "setting"
    CANCEL = "cancel"
    """An order on the bet was cancelled outside Stakebook."""


class Block(Entry, frozen=True, kw_only=True, tag="block"):
    """Real money and its paper twin place nothing on the target until an `Unblock` names this `seq`."""

    target: Target
    source: BlockSource
    until: datetime | None = None


class Lifting(StrEnum):
    ASKED = "asked"
    EXPIRED = "expired"
    PLAYED = "played"
    REPLACED = "replaced"


class Unblock(Entry, frozen=True, kw_only=True, tag="unblock"):
    block: int
    target: Target
    reason: Lifting


class Error(Entry, frozen=True, kw_only=True, tag="error"):
    step: str
    code: str


AnyEntry: TypeAlias = (
    Opening
    | Upgrade
    | Adoption
    | ForecastEntry
    | SkipEntry
    | Deposit
    | Intent
    | Acknowledgement
    | UnknownOutcome
    | Rejection
    | Cancellation
    | Fill
    | Exit
    | Close
    | Settlement
    | WriteOff
    | Correction
    | Grade
    | Regrade
    | Verdict
    | Halt
    | Resume
    | Block
    | Unblock
    | Error
)


def kind(entry: Entry | type[Entry]) -> str:
    return str(entry.__struct_config__.tag)
