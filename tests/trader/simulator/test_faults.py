import httpx
import pytest

from tests.trader.simulator.faults import Faulty, lost_reply, lost_request, status
from trader.simulator.server import Router, Server


def answering(text, done=None):
    def app(request):
        if done is not None:
            done.append(request)
        return httpx.Response(200, text=text)

    return app


def statuses(app, *paths):
    return [app(httpx.Request("GET", f"http://127.0.0.1{path}")).status_code for path in paths]


def test_longest_prefix_answers_and_the_server_stops_with_a_connection_open():
    router = Router({"/": answering("root"), "/api": answering("api")})
    with httpx.Client() as client, Server(router) as server:
        assert [client.get(server.url + path).text for path in ("/api/v1", "/other")] == ["api", "root"]
    assert statuses(Router({}), "/") == [404]


@pytest.mark.parametrize(("fault", "bodies"), [(lost_request, []), (lost_reply, [b"order"])])
def test_lost_request_does_no_work_and_lost_reply_does(fault, bodies):
    done = []
    app = Faulty(answering("", done))
    app.inject(fault)
    with Server(app) as server, pytest.raises(httpx.TransportError):
        httpx.post(server.url, content=b"order")
    assert [request.content for request in done] == bodies


def test_rule_spares_then_hits_only_the_requests_that_it_names():
    app = Faulty(answering(""))
    app.inject(status(400), "POST", times=None)
    app.inject(status(500), "GET", "/a", skip=1, times=2)
    assert statuses(app, "/a", "/b", "/a", "/a", "/a") == [200, 200, 500, 500, 200]


def test_chance_is_repeatable_by_seed_until_healed():
    apps = [Faulty(answering(""), seed) for seed in (1, 1, 2)]
    for app in apps:
        app.inject(status(500), times=None, chance=0.5)
    first, again, other = (statuses(app, *["/"] * 30) for app in apps)
    assert first == again != other
    apps[0].heal()
    assert statuses(apps[0], *["/"] * 30) == [200] * 30
