"""Tables for a terminal."""

from collections.abc import Collection, Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text


def print_table(
    title: str, headers: Sequence[str], rows: Iterable[Sequence[object]], *, left: Collection[int] = (0,)
) -> None:
    """Columns are right-aligned but for those numbered in `left`. Cells are text, never markup."""
    columns = [
        Column(header, justify="left" if index in left else "right", overflow="fold")
        for index, header in enumerate(headers)
    ]
    table = Table(
        *columns, title=Text(title, "bold"), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False
    )
    for row in rows:
        table.add_row(*(Text("".join(filter(str.isprintable, str(cell)))) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 200
    console.print(table)
