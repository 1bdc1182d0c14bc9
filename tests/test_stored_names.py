"""Names that users see or that are stored. A new one is added to the list; none may leave it.

`python -m tests.test_stored_names` prints the present list.
"""

import pkgutil
from importlib import import_module
from pathlib import Path

import msgspec
import typer

import trader
from db.state import Document
from markets.skips import Reason
from strategy.accounting.entries import AnyEntry
from strategy.rule.config import PortfolioConfig, RuleConfig
from trader.cli.main import app
from trader.settings import Settings

PINNED = Path(__file__).with_name("stored_names.txt")
NOT_IMPORTED = ("trader.__main__", "trader.web", "trader.simulator", "trader.research")


def fields(kind, path):
    """The path of each field, tag and code that a value of this type can be written with."""
    match kind:
        case msgspec.inspect.StructType():
            path += f":{kind.tag}" if kind.tag else ""
            for place, field in enumerate(kind.fields):
                name = f"{path}.{place if kind.array_like else field.encode_name}"
                yield name
                yield from fields(field.type, name)
        case msgspec.inspect.EnumType() if kind.cls is not Reason:
            yield from (f"code {member.value}" for member in kind.cls)
        case _:
            for part in ("types", "item_types"):
                for each in getattr(kind, part, ()):
                    yield from fields(each, path)
            for part in ("item_type", "value_type"):
                if hasattr(kind, part):
                    yield from fields(getattr(kind, part), path)


def commands(command, path):
    yield from (f"{path} {option}" for each in command.params for option in each.opts if "--" in option)
    for name, under in getattr(command, "commands", {}).items():
        yield f"{path} {name}"
        yield from commands(under, f"{path} {name}")


def documents():
    for module in pkgutil.walk_packages(trader.__path__, "trader."):
        if not module.name.startswith(NOT_IMPORTED):
            yield from (
                each for each in vars(import_module(module.name)).values() if isinstance(each, Document)
            )


def present_names():
    names = {
        *fields(msgspec.inspect.type_info(AnyEntry), "entry"),
        *commands(typer.main.get_command(app), "trader"),
        *(f"reason {reason.value}" for reason in Reason),
        *(f"setting {name}" for name in Settings.model_fields),
        *(f"protocol {name}" for name in (*RuleConfig.model_fields, *PortfolioConfig.model_fields)),
    }
    for document in documents():
        path = f"document {document.key}"
        names |= {path, *fields(msgspec.inspect.type_info(document.kind), path)}
    return names


def test_no_name_that_is_stored_or_typed_by_users_has_gone():
    assert set(PINNED.read_text().splitlines()) - present_names() == set()


if __name__ == "__main__":
    print("\n".join(sorted(present_names())))
