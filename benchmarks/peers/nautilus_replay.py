"""Backtests that many quotes of one instrument, from memory, with an order at each 100th.

Prints the quotes seen, the orders filled, and the seconds of the engine's run alone.
"""

import random
import sys
import time

from nautilus_trader.backtest.engine import BacktestEngine, BacktestEngineConfig
from nautilus_trader.config import LoggingConfig
from nautilus_trader.model.currencies import USD
from nautilus_trader.model.data import QuoteTick
from nautilus_trader.model.enums import AccountType, OmsType, OrderSide
from nautilus_trader.model.objects import Money
from nautilus_trader.test_kit.providers import TestInstrumentProvider
from nautilus_trader.trading.strategy import Strategy

INSTRUMENT = TestInstrumentProvider.default_fx_ccy("AUD/USD")
SIZE = INSTRUMENT.make_qty(1000)


class Taker(Strategy):
    quotes = filled = 0

    def on_start(self):
        self.subscribe_quote_ticks(INSTRUMENT.id)

    def on_quote_tick(self, quote):
        self.quotes += 1
        if self.quotes % 100 == 50:
            side, price = (
                (OrderSide.SELL, quote.bid_price) if self.filled % 2 else (OrderSide.BUY, quote.ask_price)
            )
            self.submit_order(self.order_factory.limit(INSTRUMENT.id, side, SIZE, price))

    def on_order_filled(self, event):
        self.filled += 1


def quotes(count):
    chooser = random.Random(0)
    for second in range(1, count + 1):
        bid, at = chooser.choice((0.49, 0.5, 0.51)), second * 10**9
        prices = INSTRUMENT.make_price(bid), INSTRUMENT.make_price(bid + 0.01)
        yield QuoteTick(INSTRUMENT.id, *prices, SIZE, SIZE, at, at)


engine, taker = BacktestEngine(BacktestEngineConfig(logging=LoggingConfig(bypass_logging=True))), Taker()
engine.add_venue(INSTRUMENT.id.venue, OmsType.NETTING, AccountType.MARGIN, [Money(10**6, USD)], USD)
engine.add_instrument(INSTRUMENT)
engine.add_data(list(quotes(int(sys.argv[1]))))
engine.add_strategy(taker)
began = time.perf_counter()
engine.run()
print(taker.quotes, taker.filled, time.perf_counter() - began)
