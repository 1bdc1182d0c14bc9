"""`trader ledger`: export and verify."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Export, verify, back up and restore the ledger.", no_args_is_help=True)


@app.command()
def export() -> None:
    """Write the ledger to stdout as JSON Lines."""
    from db.chain import to_line
    from db.database import Database
    from db.ledger import stored_chain
    from trader.settings import load_settings

    with closing(Database(load_settings().database)) as database:
        sys.stdout.buffer.writelines(to_line(*link).encode() for link in stored_chain(database))


@app.command()
def verify(file: Annotated[Path | None, typer.Argument(exists=True, dir_okay=False)] = None) -> None:
    """Check the hash chain of FILE, or of the database, and recompute cash and profit."""
    from db import chain
    from db.database import Database
    from db.ledger import verify_stored
    from trader.settings import load_settings

    if file:
        with file.open("rb") as lines:
            audit = chain.verify(chain.from_lines(lines))
    else:
        with closing(Database(load_settings().database)) as database:
            audit = verify_stored(database)
    typer.echo(f"Verified {audit.seq} entries. Head {audit.seq}:{audit.hash}")
