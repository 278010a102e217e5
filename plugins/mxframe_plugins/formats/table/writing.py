"""From a network or communities to a table."""

import io
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

import mxframe as mx
from mxframe_plugins.formats.common import cells, memberships, spellings, tables, workbooks, writing
from mxframe_plugins.formats.common.text import opened, suffix_of


def write(data: mx.Multiplex | mx.Communities | pd.DataFrame, path: Path, delimiter: str | None) -> None:
    if isinstance(data, mx.Multiplex):
        title, table = "edges", _edge_table(data)
    elif isinstance(data, mx.Communities):
        title, table = "communities", _membership_table(data)
    else:
        title, table = "table", _any_table(data)
    with opened(path, "w") as stream:
        if suffix_of(path) == ".xlsx":
            workbook = io.BytesIO()
            workbooks.write_sheet(table, workbook, title)
            stream.write(workbook.getbuffer())
        elif suffix_of(path) == ".parquet":
            stream.write(table.to_parquet(index=False))
        else:
            usual = "tab" if suffix_of(path) in (".tsv", ".txt") else ","
            _write_text(table, stream, tables.SEPARATORS[delimiter or usual] or " ")


def _write_text(table: pd.DataFrame, stream: IO[bytes], separator: str) -> None:
    def as_cells(names: pd.Index) -> Any:
        guarded = cells.guarded(writing.text(names))
        # Every separator is quoted, since a spreadsheet may split at another one than ours.
        return writing.enclosed(guarded, cells.matches(guarded, rf'[",;|\t\r\n{separator}]'))

    def as_text(column: pd.Series) -> Any:
        values: Any = column
        if isinstance(column.dtype, pd.CategoricalDtype):
            values = writing.looked_up(as_cells(column.cat.categories), column.cat.codes.to_numpy())
        return writing.text(values).fill_null('""') if separator == " " else pa.array(values)

    stream.write(f"{separator.join(as_cells(table.columns).to_pylist())}\n".encode())
    writing.write_records(stream, [as_text(column) for _, column in table.items()], separator)


def _any_table(frame: pd.DataFrame) -> pd.DataFrame:
    """Numbers stay numbers, and all else becomes text. An index is written only if it has a name."""
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    if frame.columns.empty:
        raise mx.UnsuitableError("the DataFrame has no columns to write")
    columns = [
        each if each.dtype.kind in "iuf" else each.map(str, "ignore").astype("category")
        for _, each in frame.items()
    ]
    return pd.concat(columns, axis=1).set_axis(list(map(str, frame.columns)), axis=1)


def _categories(network: mx.Multiplex) -> list[pd.CategoricalDtype]:
    both = (network.actor_names, network.layer_names)
    for names in both:
        writing.readable(names, "a table")
    return [pd.CategoricalDtype(names.astype(str, copy=False)) for names in both]


def _named(positions: Any, names: pd.CategoricalDtype) -> pd.Categorical:
    return pd.Categorical.from_codes(positions, dtype=names)


def _membership_table(found: mx.Communities) -> pd.DataFrame:
    actors, layers = _categories(found.network)
    columns = {"actor": _named(found.actor, actors), "layer": _named(found.layer, layers)}
    labels = memberships.labels(found)
    if labels is None or labels.dtype.kind == "i":
        community = found.community.astype(np.int64) if labels is None else labels.take(found.community)
    else:
        community = _named(found.community, pd.CategoricalDtype(labels))
    return pd.DataFrame(columns | {"community": community}, copy=False)


def _edge_table(network: mx.Multiplex) -> pd.DataFrame:
    """The edges, and then a row for each node, actor and layer that no edge shows."""
    writing.report_attributes(network, "an edge table")
    actors, layers = _categories(network)
    nodes, absent = writing.isolated_nodes(network), writing.actors_in_no_layer(network)
    empty = np.flatnonzero(np.diff(network.node_offsets) == 0)
    sizes = [network.n_edges, len(nodes), len(absent), len(empty)]

    def column(*parts: Any) -> Any:
        return np.concatenate([np.broadcast_to(part, size) for part, size in zip(parts, sizes, strict=True)])

    layer = column(network.edge_layer, network.node_layer[nodes], -1, empty)
    source = column(network.node_actor[network.edge_source], network.node_actor[nodes], absent, -1)
    target = column(network.node_actor[network.edge_target], -1, -1, -1)
    table = {
        "source": _named(source, actors),
        "target": _named(target, actors),
        "layer": _named(layer, layers),
    }
    if network.weighted:
        table["weight"] = pd.arrays.FloatingArray(column(network.edge_weight, 0.0, 0.0, 0.0), target < 0)
    if network.directed.any():
        flags = np.append(network.directed, -1)[layer]
        table["directed"] = _named(flags, pd.CategoricalDtype(["false", "true"]))
    if len(empty) or spellings.alike(network.layer_names) or not writing.order_is_implied(network):
        table["layer_order"] = pd.arrays.IntegerArray(layer + 1, layer < 0)
    if any(sizes[1:]):
        table["declares"] = _named(column(-1, 0, 1, 2), pd.CategoricalDtype(["node", "actor", "layer"]))
    return pd.DataFrame(table, copy=False)
