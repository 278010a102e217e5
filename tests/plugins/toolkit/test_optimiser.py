import numpy as np
import pandas as pd
import pytest

import exhaustive
import mxframe as mx
from mxframe_plugins.toolkit import Product, newman, optimise, optimise_multiplex

NULLS = {
    "none": lambda n, rng: [],
    "constant": lambda n, rng: [Product(0.6, np.ones(n))],
    "bipartite": lambda n, rng: [Product(0.8, *(rng.random(n) * 2 * [np.arange(n) < 3, np.arange(n) >= 3]))],
    "attracting": lambda n, rng: [Product(1, rng.random(n) * 2), Product(-1, rng.random(n), rng.random(n))],
    "centred": lambda n, rng: [Product(1, rng.normal(size=n), rng.normal(size=n))],
}
PATH = mx.Graph.from_edges(3, [0, 1], [1, 2])


def expected(null, layer):
    """The null model's matrix, for vertices in these layers."""
    matrix = np.zeros((len(layer), len(layer)))
    for term in null:
        weight = np.take(term.weight, layer) if np.ndim(term.weight) else term.weight
        matrix += np.outer(weight * term.left, term.left if term.right is None else term.right)
    return matrix * np.equal.outer(layer, layer)


def assert_best(matrix, runs):
    for run in runs:
        assert run.value == pytest.approx(exhaustive.value(matrix, run.labels))
        assert list(dict.fromkeys(run.labels)) == list(range(run.labels.max() + 1))
    assert max(run.value for run in runs) == pytest.approx(exhaustive.values(matrix).max())


@pytest.mark.parametrize("negative_ties", [False, True])
@pytest.mark.parametrize("kind", NULLS)
def test_graphs_against_exhaustive_search(kind, negative_ties):
    for seed in range(10):
        rng, directed = np.random.default_rng(seed), bool(seed % 2)
        ties = rng.uniform(-2 * negative_ties, 3, (7, 7)) * (rng.random((7, 7)) < 0.35)
        ties = ties if directed else np.triu(ties)
        graph, null = mx.Graph(7, *ties.nonzero(), ties[ties != 0], directed), NULLS[kind](7, rng)
        matrix = (ties if directed else ties + ties.T) - expected(null, np.zeros(7, int))
        assert_best(matrix, [optimise(graph, null, run, refine=run % 2 == 0) for run in range(20)])


@pytest.mark.parametrize("kind", [*NULLS, "by layer"])
def test_multiplex_networks_against_exhaustive_search(kind):
    for seed in range(8):
        net, rng = exhaustive.random_network(seed), np.random.default_rng(seed)
        null = NULLS.get(kind, lambda n, _: [Product([0.3, 1.1], np.ones(n))])(net.n_nodes, rng)
        matrix = np.zeros((net.n_nodes, net.n_nodes))
        matrix[net.edge_source, net.edge_target] = net.edge_weight
        matrix += matrix.T * ~net.directed[net.node_layer] - expected(null, net.node_layer)
        matrix += 0.4 * (np.equal.outer(net.node_actor, net.node_actor) - np.eye(net.n_nodes))
        assert_best(matrix, [optimise_multiplex(net, null, seed, omega=0.4, restarts=10)])


def test_newman_with_a_coupling_matrix_is_glouvain():
    net, coupling = exhaustive.random_network(1, actors=30, layers=3, density=0.2), 1 - np.eye(3)
    best = optimise_multiplex(net, newman(net, 1.3), coupling=coupling)
    scaled = exhaustive.value(exhaustive.modularity_matrix(net, gamma=1.3), best.labels)
    volume = net.edge_weight @ np.where(net.directed[net.edge_layer], 1, 2)
    nodes = np.bincount(net.node_actor)
    assert best.value == pytest.approx(scaled * (volume + nodes @ (nodes - 1)))


def test_an_attracting_null_joins_vertices_without_ties():
    side = np.where(np.arange(500) % 3, 1.0, -1.0)
    best = optimise(mx.Graph.from_edges(500, [], []), [Product(-1, side)])
    assert best.labels.tolist() == (side > 0).tolist()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("method", ["weighted + louvain", "weighted + leiden", "glouvain"])
def test_the_first_large_community_does_not_flood_the_others(method, seed):
    actors, k, rng = 12_000, 10, np.random.default_rng(seed)
    source, target = rng.integers(actors, size=(2, 15 * actors))
    target = np.where(rng.random(len(source)) < 0.5, target, target // k * k + source % k)
    net = mx.Multiplex.from_edges(pd.DataFrame({"source": source, "target": target, "layer": 0}))
    planted = mx.Communities.from_actor_labels(net, np.arange(actors) % k)
    # Each needless union of two groups costs about 0.01.
    assert mx.score(mx.detect(net, method, seed=seed), "modularity") > mx.score(planted, "modularity") - 0.015


def test_a_graph_without_vertices():
    empty = mx.Graph.from_edges(0, [], [])
    best = optimise(empty, newman(empty))
    assert (len(best.labels), best.value) == (0, 0)


@pytest.mark.parametrize(
    ("graph", "null", "message"),
    [
        (PATH, [Product(1, [1, 1])], r"`left` in term 0 .* shape \(3,\), not \(2,\)"),
        (
            PATH,
            [Product(1, [1, 1, 1]), Product(1, [1, 1, 1], [1, np.nan, 1])],
            "`right` in term 1 .* 1 is nan",
        ),
        (PATH, [Product([1, 2], [1, 1, 1])], "`weight` in term 0 .* shape"),
        (PATH, [Product(1, ["a", "b", "c"])], "real numbers"),
        (PATH, [np.ones(3)], "list of Product"),
        (mx.Graph(2, [0], [2], [1]), [], "from 0 to 1, but one is 2"),
        (mx.Graph(2, [-1], [1], [1]), [], "from 0 to 1, but one is -1"),
        (mx.Graph(2, [0], [1], [1, 1]), [], "weights of the edges"),
        (mx.Graph(2, [0, 0], [1], [1, 1]), [], "weights of the edges"),
    ],
)
def test_bad_data_is_refused(graph, null, message):
    with pytest.raises(mx.DataError, match=message):
        optimise(graph, null)


@pytest.mark.parametrize(
    "option",
    [{"omega": -1}, {"omega": np.nan}, {"restarts": 0}, {"coupling": "all"}, {"coupling": -np.ones((2, 2))}],
)
def test_bad_options_are_refused(option):
    with pytest.raises(mx.OptionError, match=next(iter(option))):
        optimise_multiplex(exhaustive.random_network(0), [], **option)
