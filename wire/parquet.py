"""Parquet files, through Polars, which only the almanac extra installs."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from wire.errors import BadInput


def require_polars() -> None:
    if find_spec("polars") is None:
        raise BadInput(
            "Parquet needs Polars, which is not installed. In Stakebook's checkout, run "
            "pip install '.[almanac]'. CSV needs nothing more."
        )


def write_parquet(
    path: Path, columns: Mapping[str, type], batches: Iterable[Sequence[Sequence[object]]]
) -> None:
    """The rows come in batches, as they take far less memory once Polars has them."""
    import polars

    with path.open("wb") as file:
        polars.concat(polars.DataFrame(rows, dict(columns), orient="row") for rows in batches).write_parquet(
            file
        )


def read_as_csv(path: Path) -> str:
    require_polars()
    import polars

    try:
        with path.open("rb") as file:
            return polars.read_parquet(file).write_csv(datetime_format="%F %T")
    except (OSError, polars.exceptions.PolarsError) as error:
        raise BadInput(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}") from None
