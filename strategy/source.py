"""A fingerprint of what a model's code does, whatever its files are called and however they are laid out."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_OURS = ("strategy.", "sports.")


def source_fingerprint(*sources: str | bytes) -> str:
    """Of these Python texts, in any order.

    It ignores comments, docstrings, layout, line ends, the version of Python, and the path that a name is
    imported from.
    """
    return _joined(_digest(ast.parse(source)) for source in sources)


def model_fingerprint(*modules: str) -> str:
    """The same of these modules and the models that they import, with the records that those read."""
    digests, waiting = dict[str, str](), list(modules)
    while waiting:
        if (module := waiting.pop()) not in digests:
            digests[module], imported = _read(module)
            # The application's modules also import feed readers, which are no part of a model.
            followed = _OURS if module.startswith(_OURS) else "strategy."
            waiting += [name for name in imported if name.startswith(followed)]
    return _joined(digests.values())


def _joined(digests: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(sorted(digests)).encode()).hexdigest()


@cache
def _read(module: str) -> tuple[str, list[str]]:
    """Its digest and its imports, without running it."""
    spec = find_spec(module)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(module)
    tree, imports = ast.parse(Path(spec.origin).read_bytes()), list[ast.Import | ast.ImportFrom]()
    return _digest(tree, imports), [name for node in imports for name in _modules(node)]


def _modules(node: ast.Import | ast.ImportFrom) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif node.module and node.module.startswith(_OURS):
        yield node.module
        if (spec := find_spec(node.module)) and spec.submodule_search_locations:
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from filter(find_spec, names)


def _digest(tree: ast.Module, found: list[ast.Import | ast.ImportFrom] | None = None) -> str:
    """`ast.dump` will not do, since each version of Python adds fields and prints empty ones differently."""
    imports = [] if found is None else found

    def spell(node: object) -> str:
        if isinstance(node, ast.Name):
            return node.id
        if isinstance(node, ast.Constant):
            return ascii(node.value)
        if isinstance(node, list):
            return ",".join(filter(None, map(spell, node)))
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports.append(node)
            return ""
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return ""
        if isinstance(node, ast.JoinedStr):  # Python 3.12 pads some with empty strings.
            return f"f({spell([part for part in node.values if getattr(part, 'value', None) != ''])})"
        if not isinstance(node, ast.AST):
            return repr(node)
        fields = (f"{name}=({spell(value)})" for name, value in ast.iter_fields(node) if value)
        return f"{type(node).__name__}({' '.join(fields)})"

    body = spell(tree.body)
    names = {f"{alias.name.rpartition('.')[2]}>{alias.asname}" for node in imports for alias in node.names}
    return hashlib.sha256(f"{sorted(names)}{body}".encode()).hexdigest()
