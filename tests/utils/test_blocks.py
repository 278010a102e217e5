from collections import Counter

import numpy as np
import pandas as pd
import pytest

import mxframe as mx
from mxframe.utils import arrays
from mxframe_plugins.toolkit.graphs import projection


@pytest.fixture(params="125", autouse=True)
def small_blocks(request, monkeypatch):
    monkeypatch.setattr(arrays, "_BLOCK", 16)
    monkeypatch.setenv("MXFRAME_THREADS", request.param)


def test_keys_are_sorted_and_ranked():
    keys = np.random.default_rng(0).integers(400, size=301)
    distinct, position = np.unique(keys, return_inverse=True)
    found, columns = arrays.ranks([keys[:200], keys[:0], keys[200:]], 400)
    assert found.tolist() == distinct.tolist()
    assert np.concatenate(columns).tolist() == position.tolist()
    expected = sorted(keys)
    arrays.sort_keys(keys)
    assert keys.tolist() == expected


@pytest.mark.parametrize("lowest", [0, -7])
def test_a_network_holds_the_edges_of_its_table_and_leaves_the_table_alone(lowest):
    rows = np.random.default_rng(1).integers([lowest, lowest, 0], [20, 20, 3], size=(500, 3))
    table = pd.DataFrame(rows, columns=["source", "target", "layer"], copy=True)
    network = mx.Multiplex.from_edges(table)
    assert table.to_numpy().tolist() == rows.tolist()
    table.iloc[:] = 0
    edges = network.to_frame()[["source", "target", "layer"]].to_numpy().tolist()
    assert sorted(map(tuple, edges)) == sorted(
        {(min(u, v), max(u, v), layer) for u, v, layer in rows.tolist()}
    )


@pytest.mark.parametrize("spread", [1, 1000, 50_000_000])
def test_a_graph_adds_up_its_pairs_whether_or_not_they_fit_in_32_bits(spread):
    ends = (np.random.default_rng(2).integers(20, size=(2, 300)) + 20) * spread
    graph = mx.Graph.from_edges(40 * spread, *ends)
    counts = Counter(map(tuple, np.sort(ends.T).tolist()))
    assert list(zip(graph.source, graph.target, graph.weight, strict=True)) == [
        (*pair, counts[pair]) for pair in sorted(counts)
    ]


@pytest.mark.parametrize("directed", [False, [1]])
def test_flattening_in_pieces_adds_up_each_pair(monkeypatch, directed):
    monkeypatch.setattr(projection, "_PIECE", 16)
    rows = np.random.default_rng(3).integers([0, 0, 0, -2], [60, 60, 4, 5], size=(400, 4))
    table = pd.DataFrame(rows, columns=["source", "target", "layer", "weight"])
    network = mx.Multiplex.from_edges(table, actors=range(70), directed=directed, repeats="sum")
    expected = np.zeros((70, 70))
    np.add.at(expected, (rows[:, 0], rows[:, 1]), rows[:, 3])
    assert mx.flatten(network) == mx.Graph.from_scipy((expected + expected.T) * (1 - np.eye(70)))


@pytest.mark.parametrize("n_actors", [2**15 - 1, 2**15, 2**16 + 1])
def test_repeats_are_merged_whether_or_not_their_keys_fit_in_32_bits(monkeypatch, n_actors):
    monkeypatch.setattr(arrays, "_BLOCK", 2**12)
    last, nodes = n_actors - 1, pd.DataFrame({"actor": range(n_actors), "layer": 0})
    rows = [(last, last - 1, 0, 2.0), (last - 1, last, 0, 3.0), (last, 0, 0, 1.0), (last, 0, 0, 1.5)]
    table = pd.DataFrame(rows, columns=["source", "target", "layer", "weight"])
    weighted, plain = (mx.Multiplex.from_edges(table, nodes=nodes, weight=name) for name in ("weight", None))
    assert weighted.to_frame().to_numpy().tolist() == [[0, last, 0, 2.5], [last - 1, last, 0, 5]]
    assert plain.to_frame().to_numpy().tolist() == [[0, last, 0], [last - 1, last, 0]]
    assert [note[:6] for note in weighted.notes] == ["1 repe", "1 pair"]


@pytest.mark.parametrize("spread", [0, 1, 7, 2**55])
def test_weights_add_up_by_key_in_any_order(spread):
    rng = np.random.default_rng(4)
    keys, weights, order = rng.integers(-90, 200, 900) * spread, rng.random(900), rng.permutation(900)
    expected = pd.Series(weights).groupby(keys).sum()
    distinct, summed = arrays.totals(keys, weights)
    assert distinct.tolist() == expected.index.tolist()
    assert summed == pytest.approx(expected.to_numpy())
    assert arrays.totals(keys[order], weights[order])[1].tolist() == summed.tolist()
