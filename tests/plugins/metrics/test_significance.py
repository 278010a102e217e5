import math

import numpy as np
import pandas as pd
import pytest

import chance
import mxframe as mx
from mxframe_plugins.metrics.significance.counting import count
from mxframe_plugins.metrics.significance.similarities import similarity_layers
from mxframe_plugins.toolkit import rewire
from mxframe_plugins.toolkit.holdout.pairs import PairedTies
from support import bridge, network

QUICK = "weighted + louvain"


def passes(evidence):
    return min(evidence.p, evidence.communities["p"].min(), evidence.layers["p"].min()) <= 0.05


def one_layer(pairs):
    return mx.Multiplex.from_edges(pd.DataFrame(pairs, columns=["source", "target"]).assign(layer="a"))


def exact(edges, ends, inside):
    """The chance of so many edges inside a community with these ends, when all ends are joined at random."""
    leaving = ends - 2 * inside
    ways = math.factorial(inside) * math.factorial(leaving) * math.factorial(edges - inside - leaving)
    return 2**leaving * math.factorial(edges) / ways / math.comb(2 * edges, ends)


@pytest.mark.parametrize(
    ("edges", "ends", "inside"), [(20, 12, 4), (20, 12, 5), (500, 20, 2), (500, 100, 12), (60, 60, 20)]
)
def test_the_tail_is_near_the_exact_one_and_never_below(edges, ends, inside):
    # Separate edges, each actor with one end: the first `ends` actors are the community.
    outside = iter(range(ends, 2 * edges))
    pairs = [(2 * at, 2 * at + 1) for at in range(inside)] + [
        (at, next(outside)) for at in range(2 * inside, ends)
    ]
    net = one_layer(pairs + list(zip(outside, outside, strict=True)))
    counts = count(mx.Communities.of(net, [range(ends)]), PairedTies.of(net), np.random.default_rng(0))
    chances = np.array([exact(edges, ends, each) for each in range(ends // 2 + 1)])
    assert counts.communities.excess[0] == pytest.approx(inside - chances @ np.arange(len(chances)))
    assert 1 <= counts.communities.p[0] / chances[inside:].sum() <= 8


@pytest.mark.parametrize("method", ["glouvain", "infomap"])
def test_noise_seldom_passes(method):
    nulls = [chance.noise(seed, 60) for seed in range(12)]
    assert sum(passes(mx.significance(mx.detect(net, method), test="pairs")) for net in nulls) <= 2


def test_noise_would_pass_on_the_edges_that_chose_its_communities():
    assert mx.significance(mx.detect(chance.noise(3), QUICK), test="given").p < 0.001


def test_own_hubs_beside_shared_hubs_are_no_communities():
    rng, actors = np.random.default_rng(0), np.arange(600)
    shared, first, second = (np.sort(rng.choice(actors[at::3], (900, 2))) for at in range(3))
    layers = {"a": np.r_[shared, first], "b": np.r_[shared, second]}
    table = pd.concat(
        pd.DataFrame(ends, columns=["source", "target"]).assign(layer=name) for name, ends in layers.items()
    )
    assert not passes(mx.significance(mx.detect(mx.Multiplex.from_edges(table), QUICK)))


@pytest.mark.parametrize("method", ["glouvain", "infomap", "auto", None])
def test_planted_communities_pass_and_a_layer_of_noise_does_not(method):
    net, truth = chance.planted(1, groups=4, size=30, degree=10, mixing=0.1, noisy_layers=1)
    evidence = mx.significance(mx.detect(net, method) if method else truth)
    assert evidence.test == ("pairs" if method else "given")
    assert (evidence.communities["p"].head(4) < 0.01).all()
    assert (evidence.layers["p"] < 0.01).tolist() == [True, True, True, False]
    assert evidence.layers["effect"].tolist() == pytest.approx([0.85, 0.85, 0.85, 0], abs=0.2)


def test_a_false_community_does_not_pass_on_the_strength_of_a_real_one():
    rng = np.random.default_rng(0)
    net = one_layer(np.r_[rng.integers(300, size=(1500, 2)), rng.integers(25, size=(150, 2))])
    evidence = mx.significance(found := mx.detect(net, QUICK))
    real = found.actor_labels()[list(range(25))].mode()[0]
    assert evidence.communities.query("p <= 0.05").index.tolist() == [real]


@pytest.mark.parametrize("size", [20, 200])
def test_communities_that_their_method_did_not_find_do_not_pass(size):
    net, _ = chance.planted(2, groups=4, size=size)
    spec = mx.detect(net, QUICK).spec
    for labels in (np.arange(net.n_actors) % 3, np.zeros(net.n_actors, dtype=int)):
        assert not passes(mx.significance(mx.Communities.from_actor_labels(net, labels), spec))


def test_groups_that_show_only_in_the_weights_pass():
    group, rng = np.arange(60) % 3, np.random.default_rng(0)
    matrix = np.triu(rng.poisson(5 + 10 * (group[:, None] == group)) + 1, 1)
    evidence = mx.significance(mx.detect(mx.Multiplex.from_layers([matrix + matrix.T]), QUICK))
    assert (evidence.communities["p"] < 0.05).tolist() == [True] * 3


def test_a_tiny_network_that_beats_all_its_rewirings_has_one_chance_in_a_hundred():
    net = mx.Multiplex.from_layers([np.kron(np.eye(4), 1 - np.eye(6))])
    evidence = mx.significance(mx.detect(net, QUICK))
    assert (evidence.test, evidence.p) == ("rewiring", 0.01)


def test_sparse_networks_are_set_beside_rewirings():
    squares = [(4 * at + step, 4 * at + (step + 1) % 4) for at in range(12) for step in range(4)]
    chords = [(4 * at, 4 * at + 2) for at in range(12)] + [
        (4 * at + 1, (4 * at + 7) % 48) for at in range(12)
    ]
    net = one_layer(squares + chords)
    evidence = mx.significance(mx.detect(net, QUICK), rewirings=19)
    assert (evidence.test, evidence.p) == ("rewiring", 0.05)
    nulls = [mx.detect(rewire(net, seed), QUICK) for seed in range(100, 106)]
    assert sum(passes(mx.significance(found, rewirings=19)) for found in nulls) <= 1


@pytest.mark.parametrize("kind", ["correlations", "neighbours"])
def test_similarities_are_tested_across_layers(kind):
    found = mx.detect(noise := chance.likenesses(0, kind), "glouvain", omega=0)
    assert passes(mx.significance(found, test="pairs"))
    assert not passes(mx.significance(found))
    evidence = mx.significance(mx.detect(chance.likenesses(0, kind, apart=4), "glouvain"))
    assert (evidence.test, evidence.layers["p"].max() < 0.01) == ("layers", True)
    alone = mx.significance(mx.detect(noise.select([0]), "glouvain"))
    assert math.isnan(alone.p)
    assert "cannot tell" in alone.summary()


def test_one_layer_of_mutual_or_one_sided_neighbours_cannot_be_tested():
    net = mx.Multiplex.from_features({"noise": np.random.default_rng(0).normal(size=(150, 4))})
    assert math.isnan(mx.significance(mx.detect(mx.Multiplex.from_edges(net.to_frame()), QUICK)).p)


def test_a_start_chosen_from_the_edges_does_not_pass_noise():
    for net, real in ((chance.noise(3), False), (chance.planted(3)[0], True)):
        found = mx.detect(net, "glouvain", start=mx.detect(net, "glouvain"), fixed=net.actors[::2])
        assert passes(mx.significance(found)) == real


def test_similarity_layers_are_recognised():
    rng = np.random.default_rng(0)
    alike = np.corrcoef(rng.normal(size=(80, 12))).round(9) * (1 - np.eye(80))
    chosen = 1.0 * (alike >= np.sort(alike)[:, [-6]])
    ties = np.triu(rng.random((80, 80)) < 0.1, 1) * rng.random((80, 80))
    layers = [
        np.abs(alike),
        alike * (alike > 0.4),
        np.maximum(chosen, chosen.T),
        ties + ties.T,
        (ties + ties.T) > 0,
    ]
    net = mx.Multiplex.from_layers(layers)
    assert similarity_layers(net).tolist() == [True, True, True, False, False]
    marks = net.nodes_frame().query("layer == 4").assign(nearest_neighbours=3)
    assert similarity_layers(net.with_attributes(nodes=marks))[4]


def test_a_saved_table_needs_its_method(tmp_path):
    net, _ = chance.planted(3)
    found = mx.detect(net, QUICK)
    mx.write(found, tmp_path / "found.csv")
    saved = mx.Communities.of(net, mx.read(tmp_path / "found.csv", network=net))
    assert math.isnan(mx.significance(mx.stability(net, QUICK, seeds=1).consensus).p)
    assert mx.significance(mx.Communities.of(net, found.actor_labels())).test == "given"
    assert math.isnan(mx.significance(saved).p)
    assert mx.significance(saved, QUICK).communities.equals(mx.significance(found).communities)
    with pytest.raises(mx.UnsuitableError, match="give `method`"):
        mx.significance(saved, test="pairs")


def test_the_result_depends_on_the_seed_and_not_on_threads(monkeypatch):
    found, tables = mx.detect(chance.planted(4)[0], QUICK), []
    for threads, seed in (("1", 0), ("3", 0), ("3", 1)):
        monkeypatch.setenv("MXFRAME_THREADS", threads)
        tables.append(mx.significance(found, seed=seed).to_frame())
    assert [tables[0].equals(other) for other in tables[1:]] == [True, False]


def test_nothing_to_test_is_not_a_pass():
    assert (
        mx.significance(mx.Communities.from_nodes(bridge(), [], [])).verdict == "No communities were found."
    )
    assert mx.significance(mx.Communities.of(network(a="11 22"), [{"1"}, {"2"}])).p == 1
    assert mx.significance(mx.Communities.of(bridge(), [set("012345")])).p == 1


def test_rewiring_keeps_degrees_weights_and_shared_ties_and_loses_communities():
    net, truth = chance.planted(5, groups=5, size=40)
    null = rewire(net := net.with_attributes(truth.actor_labels().to_frame("group")), seed=1)

    def degrees(each):
        return np.bincount(np.r_[each.edge_source, each.edge_target]).tolist()

    def pairs(each):
        return sorted(
            each.to_frame()
            .groupby(["source", "target"])[["layer", "weight"]]
            .apply(lambda rows: rows.to_numpy().tolist())
        )

    assert degrees(null) == degrees(net)
    assert pairs(null) == pairs(net)
    assert null.attributes.equals(net.attributes)
    assert mx.score(truth.on(null), "layer_modularity").abs().max() < 0.06
    assert rewire(net, seed=1) == null != rewire(net, seed=2)
