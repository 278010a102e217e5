"""From rows of edges to the canonical arrays of a network: names, order and directions."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mxframe.data import names
from mxframe.data.repeats import Repeats, distinct_edges
from mxframe.data.weights import parsed
from mxframe.errors import DataError, OptionError
from mxframe.utils.arrays import Ints, blockwise, ranks, sealed

Directed: TypeAlias = bool | names.Name | Iterable[names.Name]

_DIRECTION_WORDS = dict.fromkeys(["directed", "true", "yes", "1"], 1) | dict.fromkeys(
    ["undirected", "false", "no", "0"], 0
)
_PLACEHOLDERS = [
    "NA",
    "N/A",
    "n/a",
    "#N/A",
    "<NA>",
    "NaN",
    "nan",
    "NULL",
    "Null",
    "null",
    "None",
    "none",
    "\\N",
    "?",
    "-",
]


def from_table(
    edges: pd.DataFrame,
    columns: tuple[Any, Any, Any],
    weight: Any,
    *,
    directed: Directed | None,
    layers: Sequence[names.Name] | None,
    nodes: pd.DataFrame | None,
    actors: Iterable[names.Name] | None,
    repeats: Repeats,
) -> dict[str, Any]:
    """The fields of a `Multiplex`."""
    names.require_columns(edges, *columns, *([] if weight is None else [weight]))
    if repeats not in ("merge", "count", "sum", "last"):
        raise OptionError(f"repeats must be 'merge', 'count', 'sum' or 'last', not {repeats!r}")
    if isinstance(layers, set | frozenset):
        raise OptionError("`layers` declares their order, so it must be a list and not a set")
    source, target, layer = (edges[column] for column in columns)
    if layers is None and isinstance(layer.dtype, pd.CategoricalDtype) and layer.dtype.ordered:
        layers = layer.cat.categories
    node_actors = node_layers = None
    if nodes is not None:
        names.require_columns(nodes, "actor", "layer")
        node_actors, node_layers = nodes["actor"], nodes["layer"]
    listed_actors = None if actors is None else names.as_index(actors).to_series()
    listed_layers = None if layers is None else names.as_index(layers).to_series()

    actor_names, (tails, heads, extra_actors, listed) = names.factorize(
        source, target, node_actors, listed_actors
    )
    layer_names, (levels, extra_layers, declared) = names.factorize(layer, node_layers, listed_layers)
    for table, column, codes in (
        *zip([edges] * 3, columns, (tails, heads, levels), strict=True),
        (nodes, "actor", extra_actors),
        (nodes, "layer", extra_layers),
    ):
        if len(codes) and codes.min() < 0:
            raise DataError(f"{names.place(table, codes.argmin())}: the {column} is missing")
    for what, codes in (("actors", listed), ("layers", declared)):
        if len(codes) and codes.min() < 0:
            raise DataError(f"`{what}` has a missing or empty name at position {codes.argmin()}")

    layer_order, ordered = (
        names.layer_order(layer_names) if layers is None else (_declared(layer_names, declared), True)
    )
    in_order = listed[:0] if isinstance(actors, set | frozenset) else listed
    actor_order = _actor_order(actor_names, in_order, tails, heads, extra_actors)
    actor_names, (tails, heads, extra_actors) = names.reordered(
        actor_names, actor_order, tails, heads, extra_actors
    )
    layer_names, (levels, extra_layers) = names.reordered(layer_names, layer_order, levels, extra_layers)

    node_layer, node_actor, (tail_nodes, head_nodes, _) = _nodes(
        len(layer_names), len(actor_names), (levels, tails), (levels, heads), (extra_layers, extra_actors)
    )
    placeholders = _placeholder_notes(actor_names, tails, heads)
    del tails, heads
    if directed is None and (stating := _direction_column(edges, (*columns, weight))) is not None:
        is_directed = _stated_directions(edges, stating, levels, layer_names)
    else:
        is_directed = _directions(layer_names, False if directed is None else directed)
    edge_source, edge_target, weights, notes = distinct_edges(
        tail_nodes,
        head_nodes,
        None if weight is None else parsed(edges[weight], lambda row: names.place(edges, row)),
        node_layer,
        is_directed,
        repeats,
    )
    return {
        "actor_names": actor_names,
        "layer_names": layer_names,
        "directed": is_directed,
        "ordered": ordered or len(layer_names) < 2,
        "node_actor": node_actor,
        "node_layer": node_layer,
        "edge_source": sealed(edge_source),
        "edge_target": sealed(edge_target),
        "edge_weight": sealed(weights),
        "notes": (*notes, *placeholders),
    }


def _nodes(n_layers: int, n_actors: int, *named: tuple[Ints, Ints]) -> tuple[Ints, Ints, list[Ints]]:
    """The layer and actor of each distinct node, and each pair of columns, of layers and actors, as nodes."""
    dtype = np.int32 if n_layers * n_actors < 2**31 else np.int64

    def key(level: Ints, actor: Ints) -> Ints:
        keys: Ints = np.multiply(level, n_actors, dtype=dtype)
        keys += actor.astype(dtype, copy=False)
        return keys

    keys, nodes = ranks([blockwise(key, dtype, *pair) for pair in named], n_layers * n_actors, np.int32)
    layer = keys // max(n_actors, 1)
    return layer, keys - layer * n_actors, nodes


def _declared(layer_names: pd.Index, declared: Ints) -> Ints:
    times = np.bincount(declared, minlength=len(layer_names))
    if (times != 1).any():
        name = str(layer_names[np.argmax(times != 1)])
        raise DataError(f"layer {name!r} must stand exactly once in the list of layers")
    return declared


def _actor_order(actor_names: pd.Index, listed: Ints, *used: Ints) -> Ints:
    """The listed actors in their order, then the others sorted. A list that only adds actors declares no order."""
    if not len(listed):
        return names.actor_order(actor_names)
    listed = pd.unique(listed)
    if len(listed) == len(actor_names):
        return listed
    order = names.actor_order(actor_names)
    is_listed = np.zeros(len(order), dtype=bool)
    is_listed[listed] = True
    if any(is_listed[codes].any() for codes in used):
        return np.concatenate([listed, order[~is_listed[order]]])
    return order


def _placeholder_notes(actor_names: pd.Index, tails: Ints, heads: Ints) -> list[str]:
    """A word for a missing value may be a name, but as the end of several edges it is more likely a false hub."""
    if actor_names.dtype.kind == "i":
        return []
    suspects = np.flatnonzero(actor_names.isin(_PLACEHOLDERS))
    rows = {actor_names[at]: np.count_nonzero((tails == at) | (heads == at)) for at in suspects}
    return [
        f"{name!r} is read as an actor, with {count:,} rows; if it marks a missing value, remove those rows"
        for name, count in rows.items()
        if count > 1
    ]


def _direction_column(edges: pd.DataFrame, used: tuple[Any, ...]) -> Any:
    """Ours is `directed`. multinet's `dir` and Gephi's `Type` count only if their values fit."""
    unused = {_word(column): column for column in edges.columns if column not in used}
    if "directed" in unused:
        return unused["directed"]
    for name, fitting in (("dir", set(_DIRECTION_WORDS)), ("type", {"directed", "undirected"})):
        if name in unused and set(map(_word, pd.unique(edges[unused[name]].astype(str)))) <= fitting:
            return unused[name]
    return None


def _word(value: Any) -> str:
    return str(value).strip().lower()


def _stated_directions(
    edges: pd.DataFrame, column: Any, levels: Ints, layer_names: pd.Index
) -> NDArray[np.bool_]:
    """What the column says of each layer."""
    names.require_columns(edges, column)
    words, (codes,) = names.factorize(edges[column])
    flags = np.array([*(_DIRECTION_WORDS.get(_word(word), -1) for word in words), -1])[codes]
    if (flags < 0).any():
        raise DataError(
            f"{names.place(edges, flags.argmin())}: the column {column!r} must say true or false; "
            "to ignore it, give `directed`"
        )
    stated = np.zeros(len(layer_names), dtype=bool)
    stated[levels[flags == 1]] = True
    if (differs := stated[levels] != flags).any():
        row = differs.argmax()
        raise DataError(
            f"{names.place(edges, row)}: the layer {str(layer_names[levels[row]])!r} has both directed and "
            "undirected rows; settle it with `directed`"
        )
    return stated


def _directions(layer_names: pd.Index, directed: Directed) -> NDArray[np.bool_]:
    if isinstance(directed, bool | np.bool_):
        return np.full(len(layer_names), directed)
    if isinstance(directed, Mapping) or (isinstance(directed, pd.Series) and directed.dtype.kind == "b"):
        directed = [name for name, flag in directed.items() if flag]
    chosen = names.find(layer_names, directed, "layer")
    return np.isin(np.arange(len(layer_names)), chosen)
