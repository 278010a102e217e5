"""What writers share: joining columns into lines, and saying what a format cannot hold."""

import warnings
from collections.abc import Iterable
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

import mxframe as mx
from mxframe.utils.threads import share_out
from mxframe_plugins.formats.common import cells
from mxframe_plugins.formats.common.text import shown

_BATCH, _BATCHES_HELD = 2**16, 16


def report(message: str) -> None:
    warnings.warn(message, mx.MxframeWarning, stacklevel=2)


def report_attributes(
    network: mx.Multiplex, where: str, kinds: Iterable[str] = ("actor", "node", "edge")
) -> None:
    """Warn if the network has attributes of these kinds, or windows."""
    if network.windows is not None:
        report(f"{where} cannot hold the start and end of each window; JSON holds them")
    properties = {"actor": "attributes", "node": "node_attributes", "edge": "edge_attributes"}
    if lost := [kind for kind in kinds if len(getattr(network, properties[kind]).columns)]:
        report(
            f"{where} cannot hold the {' and '.join(lost)} attributes, so they are left out; JSON holds them"
        )


def text(values: Any) -> pa.Array:
    """Names or numbers as text. Floats keep every digit, and missing values stay missing."""
    is_pandas = isinstance(values, pd.Index | pd.Series)
    if is_pandas and values.dtype.kind not in "iuf" and pd.api.types.infer_dtype(values) != "string":
        values = values.astype("string")
    return cells.texts(values).cast(pa.large_string()).combine_chunks()


def refuse(names: pa.Array, pattern: str, cause: str) -> None:
    """`{}` in the cause stands for the first name that matches the pattern."""
    if (wrong := cells.matches(names, pattern)).any():
        raise mx.UnsuitableError(
            cause.replace("{}", shown(names[int(wrong.argmax())].as_py())) + "; JSON holds it"
        )


def readable(names: pd.Index, where: str) -> pa.Array:
    """The names as text, checked against the way in which they will be read: a line at a time, and tidied."""
    written = text(names)
    refuse(written, r"[\x00\r\n]", f"{where} cannot hold the line break or null character in the name {{}}")
    read = cells.tidy(written)
    if not read.equals(written):
        changed = written.filter(pc.not_equal(read, written))[0].as_py()
        cause = (
            f"{where} trims outer spaces and normalises accents and spaces, as in the name {shown(changed)}"
        )
        if len(read.unique()) < len(read) or "" in read.to_pylist():
            raise mx.UnsuitableError(f"{cause}, and names would be confused; JSON holds them")
        report(cause)
    return written


def enclosed(values: pa.Array, chosen: Any) -> pa.Array:
    """With double quotes around the flagged values, and the quotes inside them doubled."""
    return pc.if_else(chosen, concatenated('"', pc.replace_substring(values, '"', '""'), '"'), values)


def concatenated(*pieces: Any) -> pa.Array:
    """Columns of text and constants, joined row by row. A row with a missing piece is missing."""
    typed = [
        pa.scalar(piece, pa.large_string()) if isinstance(piece, str) else piece for piece in (*pieces, "")
    ]
    return pc.binary_join_element_wise(*typed)


def looked_up(names: pa.Array, positions: Any) -> pa.Array:
    """`names[positions]`, without copying the text until it is written; -1 is missing."""
    return pa.DictionaryArray.from_arrays(pa.array(positions, mask=np.asarray(positions) < 0), names)


def write_lines(stream: IO[bytes], *pieces: Any) -> None:
    """A line for each row of the columns and constants, joined. A missing value is left blank."""
    size = max(len(piece) for piece in pieces if not isinstance(piece, str))

    def joined(start: int) -> memoryview:
        batch = [p if isinstance(p, str) else text(p[start : start + _BATCH]).fill_null("") for p in pieces]
        lines = concatenated(*batch, "\n")
        _, offsets, content = lines.buffers()
        return memoryview(content)[: np.frombuffer(offsets, np.int64)[len(lines)]]

    starts = range(0, size, _BATCH)
    for at in range(0, len(starts), _BATCHES_HELD):
        mx.progress(starts[at], size)
        stream.writelines(share_out(joined, starts[at : at + _BATCHES_HELD]))


def write_records(stream: IO[bytes], columns: Iterable[Any], separator: str) -> None:
    write_lines(stream, *[piece for column in columns for piece in (separator, column)][1:])


def edge_ends(network: mx.Multiplex, actors: pa.Array) -> list[pa.Array]:
    """The sources and the targets, given the text for each actor."""
    return [looked_up(actors, network.node_actor[end]) for end in (network.edge_source, network.edge_target)]


def isolated_nodes(network: mx.Multiplex) -> mx.Ints:
    alone = np.ones(network.n_nodes, dtype=bool)
    alone[network.edge_source] = alone[network.edge_target] = False
    return np.flatnonzero(alone)


def actors_in_no_layer(network: mx.Multiplex) -> mx.Ints:
    return np.flatnonzero(np.diff(network.actor_offsets) == 0)


def order_is_implied(network: mx.Multiplex) -> bool:
    """Whether the layers' names alone give their order, and say as much of whether it is a guess."""
    bare = mx.Multiplex.from_edges(pd.DataFrame({"source": 0, "target": 0, "layer": network.layer_names}))
    return bare.layers == network.layers and bare.ordered == network.ordered
