"""The guard's function is called directly, so nothing here opens a socket."""

import pytest

from tests.conftest import refuse_other_hosts


def events(host):
    return [
        ("socket.getaddrinfo", (host, 443, 0, 0, 0)),
        ("socket.connect", (None, (host, 443))),
        ("socket.sendto", (None, (host, 443))),
    ]


@pytest.mark.parametrize("host", ["exchange.invalid", b"exchange.invalid", "192.0.2.1", "127.0.0.1.invalid"])
def test_any_host_but_loopback_fails_the_test(host):
    for event, arguments in events(host):
        with pytest.raises(pytest.fail.Exception, match="only loopback"):
            refuse_other_hosts(event, arguments)


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "::1"])
def test_loopback_is_let_through(host):
    assert [refuse_other_hosts(*event) for event in events(host)] == [None] * 3
