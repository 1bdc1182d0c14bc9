"""Our requests and the simulator's replies, against Kalshi's OpenAPI document."""

import json
import re
from datetime import timedelta
from decimal import Decimal

import jsonschema
import pytest
import yaml

from markets.contract import Side
from markets.fees import FeeTerms
from markets.kalshi.history import candles, settled_contracts
from markets.kalshi.replies import Reply
from tests.markets.kalshi.sandbox import AWAY, HOME, SERIES, START, KalshiSandbox, book, contract, order
from trader.simulator.exchange import PREFIX


@pytest.fixture(scope="module")
def spec(shared):
    return yaml.load((shared / "kalshi/openapi.yaml").read_bytes(), yaml.CSafeLoader)


def strict(spec, node):
    """As JSON Schema: references followed, `nullable` spelt out, and no property that is not documented."""
    if isinstance(node, list):
        return [strict(spec, item) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        plain = strict(spec, spec["components"][kind][name])
    else:
        plain = {key: strict(spec, value) for key, value in node.items()}
    if "properties" in node:
        plain.setdefault("additionalProperties", False)
    return {"anyOf": [{"type": "null"}, plain]} if node.get("nullable") else plain


def check(value, schema):
    jsonschema.Draft4Validator(schema).validate(value)


@pytest.fixture(scope="module")
def traffic(spec):
    """Every call that the client can make, as (its operation in the spec, request, reply)."""
    kalshi, seen = KalshiSandbox(), []
    exchange, venue, broker = kalshi.exchange, kalshi.venue, kalshi.broker

    def overhear(app, request):
        path = request.url.path.removeprefix(PREFIX)
        templates = [t for t in spec["paths"] if re.fullmatch(re.sub(r"{\w+}", "[^/]+", t), path)]
        operation = spec["paths"][min(templates, key=lambda t: t.count("{"))][request.method.lower()]
        seen.append((strict(spec, operation), request, app(request)))
        return seen[-1][2]

    kalshi.faults.hook = overhear
    exchange.keeps_candles, exchange.page_size = True, 1
    exchange.list_contract(
        contract(
            "KXMLBGAME-B-9",
            fees=FeeTerms("quadratic", Decimal(2)),
            strike=Decimal("8.5"),
            strike_type="greater",
        )
    )
    exchange.set_book(HOME, book())
    venue.listing(SERIES)
    venue.trading_shards()
    broker.place(order("0.52", "130", Side.NO))
    venue.books([HOME, AWAY])
    resting = broker.place(order(ticker=AWAY, client_id="sb-2"))
    exchange.fill(resting.id, Decimal("2.5"))
    broker.cancel(resting.id, AWAY)
    for path in (f"/markets/{HOME}", f"/markets/{HOME}/orderbook", f"/portfolio/orders/{resting.id}"):
        kalshi.client.read(Reply, path)
    broker.balances()
    kalshi.client.keys()
    exchange.settle(HOME, Decimal("0.47"))
    broker.settlements(START)
    for days in (0, 90):
        kalshi.clock.time += timedelta(days=days)
        broker.statement(START)
        venue.lookup([HOME, AWAY])
        assert candles(kalshi.client, *settled_contracts(kalshi.client, SERIES), START, START)
    assert len({operation["operationId"] for operation, _, _ in seen}) == 23
    return seen


def test_our_requests_follow_the_spec(traffic):
    for operation, request, _ in traffic:
        documented = {p["name"]: p for p in operation.get("parameters", ()) if p["in"] == "query"}
        assert {name for name, p in documented.items() if p.get("required")} <= set(request.url.params)
        for name in request.url.params:
            schema, values = documented[name]["schema"], request.url.params.get_list(name)
            kind = schema.get("type")
            check(
                values if kind == "array" else values[0] if kind == "string" else json.loads(values[0]),
                schema,
            )
        if request.content:
            check(
                json.loads(request.content), operation["requestBody"]["content"]["application/json"]["schema"]
            )


def test_the_simulators_replies_follow_the_spec(traffic):
    for operation, request, reply in traffic:
        if reply.is_success:
            check(
                reply.json(),
                operation["responses"][str(reply.status_code)]["content"]["application/json"]["schema"],
            )
        else:
            assert (reply.status_code, request.url.path.rsplit("/", 1)[1]) == (404, "candlesticks")


@pytest.mark.parametrize("fault", [{"count": 10}, {"side": "yes"}, {"yes_price": "0.40"}])
def test_the_check_refuses_an_order_in_the_old_form(traffic, fault):
    operation, request, _ = next(call for call in traffic if call[1].method == "POST")
    with pytest.raises(jsonschema.ValidationError):
        check(
            json.loads(request.content) | fault,
            operation["requestBody"]["content"]["application/json"]["schema"],
        )
