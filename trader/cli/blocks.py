"""`trader block` and `unblock`."""

from contextlib import closing
from typing import Annotated

import typer

_LONGEST = 366 * 24

Named = Annotated[
    str,
    typer.Argument(
        metavar="TARGET",
        help="A club (NYY), a game ('BOS at NYY', or its id or event ticker), a ticker, or a family (total).",
        show_default=False,
    ),
]


def _hours(hours: float | None) -> float | None:
    if hours is not None and not 0.01 <= hours <= _LONGEST:
        raise typer.BadParameter(f"it must be from 0.01 to {_LONGEST}. Leave it out for a block with no end.")
    return hours


def block(
    target: Named,
    hours: Annotated[
        float | None, typer.Option(metavar="N", callback=_hours, help="Lift it after this long.")
    ] = None,
) -> None:
    """Cancel the orders on a club, game, ticker or family, and place no more. Positions are held."""
    from db.database import Database
    from trader.cli.stopping import cancel_at_once, settings_for_stopping
    from trader.engine.blocking import stored_targets
    from trader.engine.daemon import Daemon
    from trader.risk.blocks import Request, request_block
    from trader.risk.known_targets import resolve

    settings, fault = settings_for_stopping()
    with closing(Database(settings.database)) as database:
        targets = resolve(target, stored_targets(database))
        request_block(database, Request(target, targets, hours))
    lasting = f"for {hours:g} hour{'s' * (hours != 1)}" if hours else "until `trader unblock`"
    for each in targets:
        typer.echo(f"Blocked {each}, for real money and its paper twin, {lasting}.")
    cancel_at_once(settings, Daemon.block, "No order is left resting there.")
    if fault:
        raise fault


def unblock(target: Named) -> None:
    """Lift a block, or allow a bet whose order you cancelled at Kalshi."""
    from trader.cli.options import opened
    from trader.engine.daemon import Daemon
    from trader.risk.blocks import blocks_in_force, describe
    from trader.settings import load_settings

    with opened() as database, closing(Daemon(load_settings())) as daemon:
        for lifted in daemon.unblock(target):
            typer.echo(f"Unblocked {lifted.target}.")
        for left in blocks_in_force(database):
            typer.echo(f"Still in force: {describe(left)}")
