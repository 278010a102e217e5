"""Tables with a header as edges, and as the attributes of actors."""

import re
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

import mxframe as mx
from mxframe_plugins.formats.common import cells, edges, headers, tables
from mxframe_plugins.formats.common.tables import Layout, Table
from mxframe_plugins.formats.common.text import listed, shown, within

_TOTAL = re.compile(r"(grand |sub)?totals?\b.*|sum:?", re.IGNORECASE)


def edge_columns(table: Table, columns: dict[str, str | None], decimal: str) -> pd.DataFrame:
    """The table's columns under the names of their roles: weights as numbers, and all else as names."""
    roles = {role: column for role, column in columns.items() if column is not None}
    for role, column in roles.items():
        headers.column(table.header, role, column)
    ends = [role for role in ("source", "target") if role in roles]
    groups = [ends] * bool(ends) + [[role] for role in roles if role not in (*ends, "weight", "time")]
    named = [table.shared_names(*(roles[role] for role in group)) for group in groups]
    rows = pd.DataFrame(dict(zip(chain(*groups), chain(*named), strict=True)), copy=False)
    _refuse_totals(rows)
    for group in named:
        broken = cells.matches(group[0].array.categories, "\n")
        for values in group if broken.any() else ():
            cells.fail(
                values, cells.rows_where(values, broken), "the name {} spans lines; is a quote misplaced?"
            )
    if "weight" in roles:
        rows["weight"] = cells.numbers(table.values(roles["weight"]), decimal=decimal)
    return rows


def _refuse_totals(rows: pd.DataFrame) -> None:
    """A company may be called Total, but then its row is complete and its layer is not new."""
    if len(rows) < 2 or "declares" in rows:
        return
    last = {role: values.array[-1] for role, values in rows.items()}
    if any(_TOTAL.fullmatch(str(name)) for name in last.values()) and (
        any(map(pd.isna, last.values()))
        or all((rows[role] == name).sum() == 1 for role, name in last.items())
    ):
        cells.fail(rows[-1:], [True], "this looks like a row of totals, not an edge; remove it")


def with_attributes(
    network: mx.Multiplex, path: str, keep_listed: bool, encoding: str, decimal: str
) -> mx.Multiplex:
    """With the actors' attributes from the table at this path."""
    with within(path):
        table = _attribute_table(network, Path(path).expanduser(), Layout(encoding), decimal)
    if keep_listed:
        network = edges.rebuilt(network, actors={*map(str, network.actors), *table.index})
    if decimal == "." and (commas := [name for name, column in table.items() if _has_decimal_commas(column)]):
        network = network.with_notes(f"{listed(commas)} read as text; for decimal commas give `decimal=,`")
    return network.with_attributes(table)


def _has_decimal_commas(column: pd.Series) -> bool:
    return bool(column.dtype.kind == "O" and cells.attribute(column, ",").dtype.kind == "f")


def _attribute_table(network: mx.Multiplex, path: Path, layout: Layout, decimal: str) -> pd.DataFrame:
    """Indexed by the column that names the most actors, of the first and those with a usual name."""
    usual = (*headers.ACTOR, "index", "label")
    for is_header in (
        lambda row: len(row) > 1 and headers.find(row, "auto", headers.ACTOR),
        lambda row: sum(map(bool, row)) > 1,
    ):
        if not (table := tables.only(tables.read_tables(path, is_header, layout))).bare:
            break
    else:
        raise tables.no_header(table, "It needs a column of actors and one for each attribute")
    columns = [name for at, name in enumerate(table.header) if name or not at]
    for name in columns:
        headers.column(columns, "attribute", name)
    keys = [*filter(None, (headers.find(columns, name) for name in usual)), columns[0]]
    named = {key: table.names(table.header.index(key)) for key in keys}
    known = {
        key: np.sum(network.find_actors(each.cat.categories, strict=False) >= 0)
        for key, each in named.items()
    }
    actors = named[key := max(known, key=known.__getitem__)]
    if network.find_actors([key], strict=False)[0] >= 0:
        raise mx.DataError(f"it needs a header, but starts with the actor {shown(key)}")
    if len(actors) and not known[key]:
        raise mx.DataError(f"its column {shown(key)} names no actor of the network")
    cells.fail(actors, actors.isna(), "the actor is missing")
    cells.fail(actors, actors.duplicated(), "the actor {} is listed twice")
    values = {
        cells.tidy([name])[0].as_py() + "_" * (name == "actor"): cells.attribute(
            cells.names(table.values(name), cells.unguarded if table.separator else None), decimal
        )
        for name in columns
        if name and name != key
    }
    return pd.DataFrame(values, index=actors.index).set_axis(pd.Index(actors.astype(object), name=key))
