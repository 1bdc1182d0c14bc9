"""Run in the SDK's own environment: trades with the exchange that stdin describes, and prints what it saw."""

import json
import sys

import kalshi_python_sync as kalshi

given = json.load(sys.stdin)
configuration = kalshi.Configuration(host=given["url"])
configuration.api_key_id, configuration.private_key_pem = given["key_id"], given["pem"]
client = kalshi.KalshiClient(configuration)
markets, orders, portfolio = kalshi.MarketApi(client), kalshi.OrdersApi(client), kalshi.PortfolioApi(client)

listed = markets.get_markets(series_ticker=given["series"], status="open").markets
events = kalshi.EventsApi(client).get_events(status="open", with_nested_markets=True).events
ticker = listed[0].ticker
book = markets.get_market_orderbooks(tickers=[ticker]).orderbooks[0].orderbook_fp
created = orders.create_order_v2(
    ticker=ticker,
    client_order_id="sdk-1",
    side="ask",
    count="130.00",
    price="0.4800",
    time_in_force="good_till_canceled",
    self_trade_prevention_type="taker_at_cross",
)
resting = orders.get_order(created.order_id).order
cancelled = orders.cancel_order_v2(created.order_id, market_ticker=ticker)
seen = {
    "markets": [market.ticker for market in listed],
    "events": [event.event_ticker for event in events],
    "yes_bids": book.yes_dollars,
    "created": [created.fill_count, created.remaining_count],
    "resting": [resting.status, resting.outcome_side, resting.no_price_dollars],
    "cancelled": cancelled.reduced_by,
    "orders": [order.status for order in orders.get_orders().orders],
    "fees": [fill.fee_cost for fill in portfolio.get_fills().fills],
    "positions": [position.position_fp for position in portfolio.get_positions().market_positions],
    "balance": portfolio.get_balance().balance_dollars,
}
print(json.dumps(seen))
