"""Simulates the Betfair stream files in a folder, with an order at each 100th update. Prints both counts."""

import sys
from pathlib import Path

from flumine import BaseStrategy, FlumineSimulation
from flumine.clients import SimulatedClient
from flumine.order.ordertype import LimitOrder
from flumine.order.trade import Trade
from flumine.streams.betfairhistoricalstream import BetfairHistoricalStream


class Taker(BaseStrategy):
    updates = matched = 0

    def check_market_book(self, market, market_book):
        return True

    def process_market_book(self, market, market_book):
        self.updates += 1
        if self.updates % 100 == 50:
            runner = market_book.runners[0]
            trade = Trade(market.market_id, runner.selection_id, runner.handicap, self)
            best = runner.ex.available_to_back[0]["price"]
            market.place_order(trade.create_order("BACK", LimitOrder(best, 2)))

    def process_closed_market(self, market, market_book):
        self.matched += sum(order.size_matched > 0 for order in market.blotter)


simulation = FlumineSimulation(client=SimulatedClient())
streams = [BetfairHistoricalStream(str(path)) for path in sorted(Path(sys.argv[1]).iterdir())]
taker = Taker(streams=streams, max_selection_exposure=None, max_live_trade_count=10**6)
simulation.add_strategy(taker)
simulation.run()
print(taker.updates, taker.matched)
