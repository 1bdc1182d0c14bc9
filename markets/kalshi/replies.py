"""Kalshi's replies, with only the fields that we read."""

import re
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    GetPydanticSchema,
    ValidationError,
    model_validator,
)

from markets.contract import Side
from wire.http import DISPENSABLE, fault
from wire.limits import Text

LARGEST = Decimal(10**12)


@lru_cache(maxsize=4096)
def _bid(text: str) -> Decimal:
    """Cached, since a tick reads the same hundred prices tens of thousands of times."""
    if not re.fullmatch(r"0\.(?=[0-9]{1,12}$)0*[1-9][0-9]*", text):
        raise ValueError("a bid must lie between 0 and 1")
    return Decimal(text)


def _short(number: Decimal) -> Decimal:
    """Written out, 1e-999999 would take a megabyte, and so would a zero with that exponent."""
    if abs(number.adjusted()) > 30 or len(str(number)) > 40:
        raise ValueError("it has too many digits")
    return number


_SHORT = AfterValidator(_short)
_NAME = r"^[A-Za-z0-9][!-~]{0,119}$"
Bid = Annotated[Decimal, GetPydanticSchema(lambda _, schema: schema(Annotated[str, AfterValidator(_bid)]))]
UnitPrice = Annotated[Decimal, Field(ge=0, le=1), _SHORT]
Amount = Annotated[Decimal, Field(ge=Decimal(0), lt=LARGEST), _SHORT]
Signed = Annotated[Decimal, Field(gt=-LARGEST, lt=LARGEST), _SHORT]
Shard = Annotated[int, Field(ge=0, lt=2**31)]
# Ids go into paths, and a cancel whose path lacks an id cancels every order in the account.
Name = Annotated[str, Field(pattern=_NAME)]
# Kalshi writes a time that it has not set as the year 1.
Moment = Annotated[
    AwareDatetime, Field(gt=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(2200, 1, 1, tzinfo=UTC))
]
Stamp = Annotated[Moment | None, DISPENSABLE]
Extra = Annotated[Signed | None, DISPENSABLE]
Words = Annotated[Text | None, DISPENSABLE]
"""A market that is held must settle, whatever its title has become."""
IN_TURN = Field(union_mode="left_to_right")


class Part(BaseModel):
    """Of a reply."""

    model_config = ConfigDict(defer_build=True)


class Unreadable(Part):
    """Stands in for one bad part of a reply, so that the rest can be used."""

    raw: Any

    @model_validator(mode="before")
    @classmethod
    def _keep(cls, raw: object) -> dict[str, object]:
        return {"raw": raw}

    def name(self, key: str) -> str:
        name = self.raw.get(key) if isinstance(self.raw, dict) else None
        return name if isinstance(name, str) and re.fullmatch(_NAME, name) else ""

    def why(self, model: type[Part]) -> str:
        try:
            model.model_validate(self.raw)
        except ValidationError as error:
            return fault(error)
        return ""


class Reply(Part):
    error: None = None
    """A reply that reports an error is not an answer, whatever else it holds."""


class Page(Reply):
    most_pages: ClassVar[int] = 5000
    cursor: str | None = None


Multiplier = Annotated[Amount | Unreadable | None, IN_TURN]


class Market(Part):
    ticker: Name
    event_ticker: Name
    status: str
    exchange_index: Shard | None = None
    yes_sub_title: Words = None
    floor_strike: Signed | None = None
    strike_type: Text | None = None
    result: str | None = None
    settlement_value_dollars: Annotated[UnitPrice | Unreadable | None, IN_TURN] = None
    settlement_ts: Stamp = None
    market_type: str | None = None
    notional_value_dollars: Decimal | None = None
    settlement_bounds_type: str | None = None

    @property
    def pays_a_dollar(self) -> bool:
        """Or nothing, as the sizing and the accounting take every contract to do."""
        return (
            self.market_type in (None, "binary")
            and self.notional_value_dollars in (None, 1)
            and self.settlement_bounds_type in (None, "default")
        )


class Markets(Page):
    markets: list[Annotated[Market | Unreadable, IN_TURN]]


class Event(Part):
    event_ticker: Name
    series_ticker: Name
    title: Words = None
    exchange_index: Shard | None = None
    fee_type_override: Text | None = None
    fee_multiplier_override: Multiplier = None
    markets: list[Annotated[Market | Unreadable, IN_TURN]] | None = None


class Events(Page):
    most_pages = 10
    events: list[Annotated[Event | Unreadable, IN_TURN]] = Field(max_length=1000)
    """Five times what a page is asked to hold."""


class Series(Part):
    fee_type: Text | None = None
    fee_multiplier: Multiplier = None


class OneSeries(Reply):
    series: Series


class Bids(Part):
    yes_dollars: list[tuple[Bid, Amount]]
    no_dollars: list[tuple[Bid, Amount]]


class Orderbook(Part):
    ticker: str
    orderbook_fp: Bids


class Orderbooks(Reply):
    orderbooks: list[Annotated[Orderbook | Unreadable, IN_TURN]]


class Trade(Part):
    trade_id: str
    ticker: str
    created_time: Moment
    taker_outcome_side: Side
    yes_price_dollars: Bid
    count_fp: Amount
    is_block_trade: bool = False
    """Agreed off the book, so it moves no queue."""


class Trades(Page):
    trades: list[Annotated[Trade | Unreadable, IN_TURN]]


class Activity(Part):
    exchange_active: bool
    trading_active: bool

    @property
    def trading(self) -> bool:
        return self.exchange_active and self.trading_active


class ShardStatus(Activity):
    exchange_index: int


class ExchangeStatus(Reply, Activity):
    exchange_index_statuses: list[ShardStatus] | None = None


class Freshness(Reply):
    as_of_time: Moment


class Cutoff(Reply):
    orders_updated_ts: AwareDatetime
    trades_created_ts: AwareDatetime


class Purchase(Part):
    """What orders and fills share. Their `side` and `action` are deprecated, and mislead."""

    order_id: Name
    ticker: Name
    outcome_side: Side
    book_side: Literal["bid", "ask"] | None = None
    yes_price_dollars: UnitPrice
    created_time: Stamp = Field(None, validation_alias=AliasChoices("created_time", "ts"))
    subaccount_number: int | None = None

    @model_validator(mode="after")
    def _sides_agree(self) -> Self:
        if self.book_side and (self.book_side == "bid") != (self.outcome_side is Side.YES):
            raise ValueError("book_side contradicts outcome_side")
        return self


class Order(Purchase):
    client_order_id: str | None
    status: Literal["resting", "canceled", "executed"]
    fill_count_fp: Amount
    remaining_count_fp: Amount
    exchange_index: int | None = None
    last_update_time: Stamp = None
    taker_fees_dollars: Extra = None
    maker_fees_dollars: Extra = None


class Orders(Page):
    orders: list[Annotated[Order | Unreadable, IN_TURN]]


class Fill(Purchase):
    fill_id: Name
    count_fp: Amount
    fee_cost: Amount
    is_taker: bool


class Fills(Page):
    fills: list[Annotated[Fill | Unreadable, IN_TURN]]


class Position(Part):
    ticker: Name
    position_fp: Signed
    last_updated_ts: Stamp = None
    market_exposure_dollars: Extra = None
    realized_pnl_dollars: Extra = None
    """Before fees."""
    fees_paid_dollars: Extra = None


class Positions(Page):
    market_positions: list[Annotated[Position | Unreadable, IN_TURN]]


class Settlement(Part):
    ticker: Name
    market_result: str | None = None
    yes_count_fp: Amount
    no_count_fp: Amount
    yes_total_cost_dollars: Extra = None
    no_total_cost_dollars: Extra = None
    fee_cost: Extra = None
    revenue: Amount
    """In cents."""
    settled_time: Moment


class Settlements(Page):
    settlements: list[Annotated[Settlement | Unreadable, IN_TURN]]


class ShardBalance(Part):
    exchange_index: int
    balance: Signed
    """In dollars, unlike the field of this name one level up."""


class Balance(Reply):
    balance_dollars: Signed
    balance_breakdown: list[ShardBalance] | None = None


class Created(Reply):
    order_id: Name
    client_order_id: str | None = None
    fill_count: Amount
    remaining_count: Amount
    ts_ms: AwareDatetime


class Cancelled(Reply):
    reduced_by: Amount


class Key(Part):
    api_key_id: str
    scopes: list[str]
    subaccount: int | None = None
    """The only one that it may use, if it is locked to one."""

    @property
    def may_trade(self) -> bool:
        return not {"write", "write::trade"}.isdisjoint(self.scopes)


class Keys(Reply):
    api_keys: list[Key]
    attested_until: AwareDatetime | None = Field(None, alias="api_key_region_expiration_ts")
    """When the location attestation lapses. None if the account has never attested."""

    def find(self, key_id: str) -> Key | None:
        return next((key for key in self.api_keys if key.api_key_id == key_id), None)


class Range(Part):
    # The historical tier drops the suffix.
    close: UnitPrice = Field(validation_alias=AliasChoices("close_dollars", "close"))


class Candlestick(Part):
    end_period_ts: AwareDatetime
    yes_bid: Range
    yes_ask: Range


class Candlesticks(Reply):
    candlesticks: list[Annotated[Candlestick | Unreadable, IN_TURN]]
