from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Python has this, as `itertools.batched`, only from 3.12."""
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])
