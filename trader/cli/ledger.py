"""`trader ledger`: export and verify."""

import sys
from typing import Annotated, Literal

import typer

from trader.cli.backup import backup, restore
from trader.cli.options import opened
from wire.errors import BadInput

app = typer.Typer(help="Export, verify, back up and restore the ledger.", no_args_is_help=True)
app.command()(backup)
app.command()(restore)


@app.command()
def export(
    form: Annotated[
        Literal["jsonl", "csv", "tax"],
        typer.Option("--format", help="Every entry, a row for each bet, or a year's live positions."),
    ] = "jsonl",
    year: Annotated[
        int | None, typer.Option(min=2000, max=2200, help="For tax: of settlement, in US Eastern time.")
    ] = None,
) -> None:
    """Write the ledger to stdout."""
    from trader.reporting import exports

    if (form == "tax") != (year is not None):
        raise BadInput("--format tax and --year go together: trader ledger export --format tax --year 2026")
    with opened() as database:
        if year:
            pieces = exports.tax_csv(database, year)
        else:
            pieces = exports.bets_csv(database) if form == "csv" else exports.ledger_lines(database)
        sys.stdout.buffer.writelines(pieces)


@app.command()
def verify(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE|URL]", help="An export, - for stdin, or a site. By default, the database."
        ),
    ] = None,
    witness: Annotated[
        list[str] | None,
        typer.Option(metavar="SEQ:HASH", help="A head that was seen earlier. May be repeated."),
    ] = None,
) -> None:
    """Check the chain and every entry, and recompute cash and profit. Exits 1 at the first fault."""
    from trader.cli.views import print_audit
    from trader.ops.verify import read_witnesses, verify_database, verify_export

    witnesses = read_witnesses(witness or ())
    if source is None:
        with opened() as database:
            audit = verify_database(database, witnesses)
    else:
        audit = verify_export(source, witnesses)
    print_audit(audit, witnesses)
