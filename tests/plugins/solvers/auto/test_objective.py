"""The parts of the objective, against sums over all pairs, enumeration and integration."""

import itertools
import math

import numpy as np
import pytest
from scipy import integrate, stats

import mxframe as mx
from mxframe_plugins.solvers.auto.blocks import cutting
from mxframe_plugins.solvers.auto.blocks.checking import dependence
from mxframe_plugins.solvers.auto.blocks.pillars import _communities, _sweep
from mxframe_plugins.toolkit.description import kernels
from mxframe_plugins.toolkit.description.cover import Cover
from mxframe_plugins.toolkit.description.encoding import Encoding
from mxframe_plugins.toolkit.description.ties import Ties
from mxframe_plugins.toolkit.modularity.level import Members, numbers
from support import blocks, drawn


def test_cells_match_a_sum_over_all_pairs():
    net, _ = mx.generate("survey", family="SEO", actors=40, size=10, p_ext=0.1)
    ties, rng = Ties.of(net), np.random.default_rng(0)
    belongs, active = rng.random((40, 5)) < 0.3, rng.random((5, 3)) < 0.8
    active[:, 0] = True
    state = Encoding(ties, Cover.of_pairs(40, *np.nonzero(belongs), active))
    arcs, node = ties.arcs, np.arange(len(ties.arcs.layer)).repeat(np.diff(ties.arcs.starts))
    weights = np.zeros((3, 40, 40))
    weights[arcs.layer[node], ties.node_actor[node], arcs.neighbour] = arcs.weight
    for layer, weight in enumerate(weights):
        within = (belongs & active[:, layer]).astype(float)
        shared = within @ within.T
        share = within * (weight.sum(axis=1) / np.maximum(within.sum(axis=1), 1))[:, None]
        inside = np.einsum("ic,ij,jc->c", within, weight / np.maximum(shared, 1), within) / 2
        chance = np.einsum("ic,ij,jc->c", share, np.triu(np.ones((40, 40)), 1), share) / weight.sum()
        assert state.inside[:, layer] == pytest.approx(inside)
        assert state.chance[:, layer] == pytest.approx(chance)
        assert state.layers[layer, kernels.OUTSIDE] == pytest.approx(weight[shared == 0].sum() / 2)


@pytest.mark.parametrize("inside", [0.0, 3.0, 40.0])
def test_a_cell_scores_its_integrated_poisson_likelihood(inside):
    # 100 nodes of degree 1 in a layer of volume 1000: no pair can be tied twice, so only the Poisson part is left.
    chance, usual = 100 * 99 / 2 / 1000, 1 + 0.5 * (1000 / 100 - 1)
    prior = stats.gamma(shape := (2 * usual / (usual - 1)) ** 2, scale=usual / shape)
    likelihood, _ = integrate.quad(
        lambda rate: prior.pdf(rate) * rate**inside * math.exp(inside - rate * chance), 0, 40, epsabs=0
    )
    assert kernels.inside_score(inside, 100.0, 100.0, 1000.0, 0.5) == pytest.approx(
        math.log(likelihood), abs=0.02
    )


@pytest.mark.parametrize("k", [2, 3, 4])
def test_the_code_of_partitions_is_complete(k):
    labels = [x for x in itertools.product(range(k), repeat=6) if list(dict.fromkeys(x)) == list(range(k))]
    lengths = [Cover.of_labels(np.array(label), 1).actors_length(np.ones(6)) for label in labels]
    assert np.exp(-np.array(lengths)).sum() == pytest.approx(1 / k)


def test_moves_keep_the_counts_right():
    net, truth = mx.generate("planted", actors=150, k=5)
    ties, label = Ties.of(net), np.random.default_rng(0).integers(2, size=150)
    label[truth.actor] += 2 * truth.community
    state = Encoding.of_labels(ties, label)
    label, alone = state.labels.copy(), Members(numbers(151), numbers(150))
    assert _sweep(state, label, alone) > 0
    assert _sweep(state, label, _communities(label)) > 0
    fresh, fields = Encoding.of_labels(ties, label), [kernels.OUTSIDE, kernels.CHANCE, kernels.CROWDING]
    assert state.cells[np.unique(label)] == pytest.approx(fresh.cells)
    assert state.layers[:, fields] == pytest.approx(fresh.layers[:, fields])


def test_the_check_tells_independent_edges_from_copied_ones():
    net, truth = mx.generate("survey", family="PEP", actors=200, size=40, p_in=0.3)
    label, rng = np.zeros(200, dtype=int), np.random.default_rng(0)
    label[truth.actor] = truth.community
    copies = mx.Multiplex.from_layers([next(iter(net.to_scipy().values()))] * 3)
    assert dependence(Encoding.of_labels(Ties.of(net), label), rng).least < 0.02
    assert dependence(Encoding.of_labels(Ties.of(copies), label), rng).least > 0.8


def test_some_layers_are_laid_out_as_if_they_were_all():
    net, _ = mx.generate("survey", family="MIX", seed=2)
    some, alone = Ties.of(net).only(np.array([0, 2])), Ties.of(net.select([net.layers[0], net.layers[2]]))
    assert [net.actors[at] for at in some.actors] == [alone.network.actors[at] for at in alone.actors]
    for ours, expected in zip(some.arcs, alone.arcs, strict=True):
        assert np.array_equal(ours, expected)


@pytest.mark.parametrize("batch", [1, 10**6])
def test_a_cut_parts_only_the_communities_that_have_parts(monkeypatch, batch):
    monkeypatch.setattr(cutting, "_ARCS_PER_BATCH", batch)
    group = np.arange(120) % 4
    ties = Ties.of(drawn([blocks(group, 0.5, 0.02)] * 2, seed=0))
    # Groups 0 and 1 together, group 2, and groups 1 and 3 together.
    actor, community = np.nonzero(np.array([[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 0, 1]])[group])
    cover = Cover.of_pairs(120, actor, community, np.ones((3, 2), dtype=bool))
    parts = cutting.cut(ties, cover, np.random.default_rng(0))
    assert np.array_equal(parts.whole[parts.part], community)
    assert list(parts.recovered > 1) == [True, False, True]
    found = {frozenset(actor[parts.part == part]) for part in parts.part[community != 1]}
    assert found == {frozenset(np.flatnonzero(group == each)) for each in (0, 1, 3)}
