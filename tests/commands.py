"""The `trader` command and the site, as the operator of a sandbox meets them."""

import os
from unittest import mock

from tests.publisher import trader
from tests.trader.web.visitor import Visitor


def operator(sandbox, *arguments, **settings):
    """Its exit status and all that it said, on the sandbox's clock and with its settings but for these."""
    environment = sandbox.environment | {name.upper(): value for name, value in settings.items()}
    with (
        mock.patch.dict(os.environ, environment),
        mock.patch("wire.clock.SystemClock", return_value=sandbox.clock),
        mock.patch("trader.engine.daemon.SystemClock", return_value=sandbox.clock),
    ):
        return trader(*arguments)


def front_page(sandbox):
    with Visitor(sandbox) as visitor:
        return visitor.read("/")
