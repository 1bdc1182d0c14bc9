"""Sums over groups of rows, for many statistics at once."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.floating[Any]]
Rows: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]


def combine(*codes: Rows) -> Rows:
    """Number the distinct combinations from 0, in order."""
    key = np.zeros(len(codes[0]), np.int64)
    for code in codes:
        key = key * (int(code.max(initial=0)) + 1) + code
    present = np.zeros(int(key.max(initial=0)) + 1, bool)
    present[key] = True
    numbers: Rows = np.cumsum(present, dtype=np.int32)[key] - 1
    return numbers


def encode(table: pl.DataFrame, columns: Sequence[str]) -> Rows:
    """A number for each row's values in these columns. Null is a value like any other."""
    codes: Rows = np.zeros(table.height, np.int32)
    for name in columns:
        column = table[name]
        if column.dtype == pl.String:
            column = as_enum(column)
        codes = combine(codes, (column.to_physical().cast(pl.Int32) + 1).fill_null(0).to_numpy())
    return codes


def as_enum(column: pl.Series) -> pl.Series:
    return column.cast(pl.Enum(column.drop_nulls().unique().sort()))


def totals(codes: Rows, values: Floats, groups: int = 0) -> Floats:
    """The sum of the rows of `values` for each code."""
    count = len(codes)
    shape = (max(groups, int(codes.max(initial=-1)) + 1), count)
    members = sparse.csc_array((np.ones(count, values.dtype), codes, np.arange(count + 1)), shape)
    summed: Floats = members @ values
    return summed


def means(codes: Rows, values: Floats, groups: int = 0) -> Floats:
    """Of the values that are known. NaN where there are none."""
    known = ~np.isnan(values)
    sums = totals(codes, np.where(known, values, 0), groups)
    return ratio(sums, totals(codes, known.astype(values.dtype), groups), np.nan)


def ratio(above: Floats, below: Floats, otherwise: float = 0.0) -> Floats:
    """`otherwise` stands wherever `below` is not positive."""
    result = np.full(np.broadcast_shapes(above.shape, below.shape), otherwise, np.result_type(above, below))
    np.divide(above, below, out=result, where=below > 0)
    return result


def one_of_each(codes: Rows) -> Rows:
    """For each code, a row that has it."""
    rows = np.zeros(int(codes.max(initial=-1)) + 1, np.int64)
    rows[codes] = np.arange(len(codes))
    return rows
