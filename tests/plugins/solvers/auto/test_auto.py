import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets, metrics, neighbors

import mxframe as mx
from support import DATA, blocks, bridge, drawn, groups, needs_data, network

FAMILIES = ["PEP", "PNP", "PEO", "PNO", "SEP", "SNP", "SEO", "SNO", "HIE", "MIX"]


def detect(net, **options):
    return mx.detect(net, "auto", **options)


def omega(found, truth):
    return mx.score(found, "omega", truth=truth)


def level(found, number):
    kept = found.details["levels"][number]
    return mx.Communities.from_nodes(found.network, kept["node"], kept["community"])


def test_two_triangles():
    found = detect(network(a="01 02 12 34 35 45 23"))
    assert groups(found) == ["012", "345"]
    assert "too small" in found.details["remark"]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.usefixtures("few_splits")
def test_it_recovers_the_survey_families(family):
    made = [mx.generate("survey", family=family, seed=seed) for seed in range(3)]
    assert np.mean([omega(detect(net), truth) for net, truth in made]) > 0.9


def test_it_finds_small_communities_in_a_large_network():
    label = np.arange(1500) // 10
    found = detect(drawn([blocks(label, 0.5, 0.001)] * 3, seed=0))
    assert len(found) == 150
    assert omega(found, dict(enumerate(label))) > 0.99


@pytest.mark.parametrize("degree", [1, 3, 10, 40])
@pytest.mark.parametrize("hubs", [False, True])
def test_random_layers_have_no_communities(degree, hubs):
    pull = np.random.default_rng(0).pareto(1.8, 200) + 1 if hubs else np.ones(200)
    found = detect(drawn([np.outer(pull, pull) * degree / pull.sum() / pull.mean()] * 3, seed=degree))
    assert len(found) == 0
    assert found.details["description_length"] == found.details["null_length"]
    assert set(found.details["relevance"].values()) == {0}
    assert "glouvain" in found.details["remark"]


@pytest.mark.parametrize("noise", [0.05, 0.4])
def test_layers_of_noise_are_irrelevant_and_change_nothing(noise):
    label = np.arange(100) // 10
    found = detect(drawn([blocks(label, 0.5, 0.01)] * 2 + [np.full((100, 100), noise)] * 2, seed=1))
    relevance = list(found.details["relevance"].values())
    assert min(relevance[:2]) > 0.2
    assert relevance[2:] == [0, 0]
    assert set(found.layer) == {0, 1}
    assert set(found.actor_sets()) == {frozenset(np.flatnonzero(label == c)) for c in range(10)}


def test_actors_with_only_stray_ties_are_in_no_community():
    label = np.arange(120) // 20
    chance = blocks(label, 0.6, 0.02)
    chance[80:, :] = chance[:, 80:] = 0.06
    found = detect(drawn([chance] * 3, seed=0))
    assert set(found.actor_sets()) == {frozenset(range(first, first + 20)) for first in range(0, 80, 20)}


def test_a_community_lives_only_on_the_layers_where_it_is_dense():
    label = np.arange(100) // 20
    without_first = blocks(label, 0.6, 0.02)
    without_first[:20, :] = without_first[:, :20] = 0.05
    found = detect(drawn([blocks(label, 0.6, 0.02)] * 2 + [without_first], seed=0))
    layers = {
        min(actors): {layer for _, layer in nodes}
        for actors, nodes in zip(found.actor_sets(), found, strict=True)
    }
    assert layers == {0: {0, 1}} | {first: {0, 1, 2} for first in range(20, 100, 20)}


def test_a_group_with_some_turnover_between_layers_is_one_community():
    net, truth = mx.generate("planted", actors=300, layers=4, k=6, copying=0.85, coupling="temporal")
    found = detect(net)
    assert len(found) == len(truth)
    assert omega(found, truth) > 0.95


def test_too_many_communities_times_layers_are_refused(monkeypatch):
    monkeypatch.setattr("mxframe_plugins.toolkit.description.encoding.MOST_CELLS", 3)
    with pytest.raises(mx.LimitError, match="2 communities in each of 2 layers"):
        detect(bridge())


def test_groups_of_communities_are_a_broader_level():
    fine = np.arange(240) // 20
    chance = np.where(blocks(fine, True, False), 0.6, blocks(fine // 4, 0.12, 0.01))
    found = detect(drawn([chance] * 2, seed=0))
    assert [each["communities"] for each in found.details["levels"][-2:]] == [12, 3]
    assert omega(found, dict(enumerate(fine))) == pytest.approx(1)
    assert "has 3 communities" in found.details["remark"]
    broad = detect(found.network, level=99)
    assert broad == level(found, -1)
    assert omega(broad, dict(enumerate(fine // 4))) == pytest.approx(1)
    assert found.details["description_length"] < broad.details["description_length"]


def neighbour_layers(data, count):
    features = (data - data.mean(axis=0)) / data.std(axis=0)
    views = [neighbors.kneighbors_graph(features[:, first::count], 10) for first in range(count)]
    return mx.Multiplex.from_layers([(view + view.T).sign() for view in views])


def test_nearest_neighbour_layers_give_the_classes_and_not_a_tiling():
    wine = datasets.load_wine()
    net = neighbour_layers(wine.data, 3)
    for seed in range(3):
        found = detect(net, seed=seed)
        assert found.pillar
        assert metrics.adjusted_rand_score(wine.target, found.actor_labels()) > 0.65
    assert len(detect(net, model="blocks")) > 2 * len(found)


@pytest.mark.usefixtures("few_splits")
def test_overlaps_do_not_pass_the_check_by_leaving_nothing_to_compare(monkeypatch, seed):
    monkeypatch.setattr("mxframe_plugins.solvers.auto.search.HOPELESS_DEPENDENCE", 2)
    blobs = np.random.default_rng(seed).normal(size=(90, 4)) + 3 * (np.arange(90) % 3)[:, None]
    assert "halves" in detect(neighbour_layers(blobs, 2), seed=seed).details["remark"]


@pytest.mark.usefixtures("few_splits")
def test_clear_groups_at_another_scale_in_each_layer(seed):
    labels = np.arange(240) // np.array([[20], [40], [120]])
    net = drawn([blocks(label, 0.8, 0.01) for label in labels], seed)
    truth = mx.Communities.from_node_labels(
        net, (labels + np.array([[0], [12], [18]]))[net.node_layer, net.node_actor]
    )
    assert omega(detect(net), truth) > 0.9


def test_faint_groups_pass_the_check_in_a_network_that_is_tried_on_a_piece(seed):
    net, truth = mx.generate("planted", actors=10_000, layers=2, mixing=0.65, max_degree=20, seed=seed)
    found = detect(net)
    assert "halves" not in found.details["remark"]
    assert len(found) == pytest.approx(len(truth), rel=0.25)


def test_weights_alone_can_carry_the_communities_whatever_their_unit():
    label, rng = np.arange(60) // 20, np.random.default_rng(0)
    edges = pd.DataFrame(itertools.combinations(range(60), 2), columns=["source", "target"]).assign(layer="a")
    weight = rng.gamma(4, np.where(label[edges.source] == label[edges.target], 3, 1))
    for unit in (1e-90, 1, 1e90):
        found = detect(mx.Multiplex.from_edges(edges.assign(weight=weight * unit)))
        assert omega(found, dict(enumerate(label))) == pytest.approx(1)
    assert len(detect(mx.Multiplex.from_edges(edges.assign(weight=rng.permutation(weight))))) == 0


def test_mutual_ties_weigh_more_than_one_way_ties():
    label = np.arange(60) // 30
    arcs = [(u, v, "a") for u, v in itertools.permutations(range(60), 2) if u < v or label[u] == label[v]]
    found = detect(
        mx.Multiplex.from_edges(pd.DataFrame(arcs, columns=["source", "target", "layer"]), directed=True)
    )
    assert omega(found, dict(enumerate(label))) == pytest.approx(1)
    assert found.ignored == ("directions",)


def test_loops_and_empty_layers_are_no_evidence():
    found = detect(network(a="01 02 12 34 35 45 23 00 33", b="01 02 12 34 35 45", c="", d="11"))
    assert groups(found) == ["012", "345"]
    assert found.details["description_length"] == detect(bridge()).details["description_length"]
    assert len(detect(network(a="11"))) == 0


def test_the_number_of_threads_makes_no_difference(monkeypatch):
    net, _ = mx.generate("survey", family="SEP", actors=2500, size=25, p_ext=0.001)
    results = []
    for threads in "12":
        monkeypatch.setenv("MXFRAME_THREADS", threads)
        results.append(detect(net))
    assert results[0] == results[1]
    assert results[0].details["description_length"] == results[1].details["description_length"]


@needs_data
@pytest.mark.parametrize(
    ("name", "least"), [("ckm", 0.95), ("dkpol", 0.8), ("football", 0.8), ("3sources", 0.55)]
)
def test_real_groups(name, least):
    net = mx.Multiplex.from_edges(pd.read_csv(DATA / "labelled" / name / "edges.csv"))
    assert omega(detect(net), pd.read_csv(DATA / "labelled" / name / "truth.csv")) > least


@needs_data
@pytest.mark.parametrize("name", ["euair", "london", "rattus"])
def test_sparse_and_hub_networks_have_communities(name):
    found = detect(mx.read(DATA / "files" / name))
    assert len(found) > 2
    assert (found.counts > 0).mean() > 0.9


def test_groups_that_one_view_confuses_are_not_doubled(seed):
    """Needs the withdrawal of a community from a layer where a broader one holds its nodes."""
    kind = np.arange(1200) % 8
    seen = np.array([[0, 0, 2, 2, 4, 5, 6, 7], [8, 9, 10, 11, 12, 12, 14, 14]])[:, kind]
    found = detect(drawn([blocks(label, 0.07, 0.001) for label in seen], seed))
    truth = mx.Communities.from_node_labels(
        found.network, seen[found.network.node_layer, found.network.node_actor]
    )
    assert omega(found, truth) > 0.95


@pytest.mark.filterwarnings("error")
def test_a_pair_whose_signs_cancel_over_the_layers():
    edges = pd.DataFrame({"source": 1, "target": 0, "layer": [3, 4], "weight": [-1, 2]})
    assert groups(detect(mx.Multiplex.from_edges(edges))) == ["0", "1"]


@pytest.mark.usefixtures("few_splits")
def test_a_layer_with_its_own_communities_is_no_step_in_time(monkeypatch):
    """The search for an order would pass by chance on one such network in twenty."""
    monkeypatch.delattr("mxframe_plugins.solvers.auto.search.ordered_communities")
    for seed in range(3):
        net, truth = mx.generate("survey", family="SEO", seed=seed)
        assert net.ordered
        assert omega(detect(net), truth) > 0.9
