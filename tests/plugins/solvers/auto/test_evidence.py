"""What counts as evidence of groups: weights, small layers, and the guards against chance."""

import networkx as nx
import numpy as np
import pytest

import mxframe as mx
from mxframe_plugins.solvers.auto.constants import STANDARD_ERRORS
from mxframe_plugins.solvers.auto.halves import Halves
from mxframe_plugins.solvers.auto.judging import beats_rewirings
from mxframe_plugins.toolkit.holdout.pairs import PairedTies
from support import blocks, drawn, network


def symmetric(*matrices):
    return mx.Multiplex.from_layers([np.triu(matrix, 1) + np.triu(matrix, 1).T for matrix in matrices])


def test_groups_that_show_only_in_the_heaviest_ties(seed, part_of):
    rng, inside = np.random.default_rng(seed), blocks(np.arange(120) % 3, 1, 0)
    heavy, light = rng.random((2, 120, 120))
    # The other ties inside are a little lighter than usual, so the mean rank tells next to nothing.
    net = symmetric(np.where(heavy < 0.28 * inside, 9, 1 + light - 0.33 * inside))
    assert part_of(net).judge.z > STANDARD_ERRORS


def test_groups_that_show_in_all_but_the_heaviest_ties(seed, part_of):
    rng = np.random.default_rng(seed)
    net = symmetric(rng.normal(blocks(np.arange(90) % 3, 11.6, 10)) + 20 * (rng.random((90, 90)) < 0.08))
    assert part_of(net).judge.z > STANDARD_ERRORS


def test_a_layer_counts_by_its_ties_whether_or_not_it_has_weights(seed, part_of):
    rng, label = np.random.default_rng(seed), np.arange(60) % 3
    plain = (rng.random((60, 60)) < blocks(label, 0.3, 0.1)).astype(float)
    judge = part_of(symmetric(plain, rng.normal(blocks(label, 13, 10)))).judge
    ties = judge.together.ties
    assert judge.weights_help
    assert np.bincount(ties.layer, ties.weight) == pytest.approx(np.bincount(ties.layer))


@pytest.mark.usefixtures("few_splits")
def test_weights_part_the_groups_that_the_ties_alone_run_together(seed):
    rng, label = np.random.default_rng(seed), np.arange(120) % 4
    net = symmetric(
        (rng.random((120, 120)) < blocks(label // 2, 0.6, 0.3)) * rng.normal(blocks(label, 13, 10))
    )
    assert mx.score(mx.detect(net, seed=seed), "omega", truth=dict(enumerate(label))) > 0.95


def test_a_layer_too_small_to_test_is_trusted(seed, part_of):
    layers = [nx.planted_partition_graph(4, 20, 0.5, 0.01, seed), nx.Graph([(0, 1)])]
    assert part_of(mx.Multiplex.from_layers(layers)).judge.trust[1] > 0.5


def test_the_luckiest_of_many_layers_of_noise_is_no_evidence(seed, part_of):
    judge = part_of(drawn([np.full((60, 60), 0.1)] * 2, seed)).judge
    # The scores of so many layers of noise. Their networks would take seconds.
    judge.alone = np.random.default_rng(seed).normal(size=5000)
    assert judge.z < STANDARD_ERRORS < judge.alone.max()


def test_rewirings_that_happen_to_score_alike_are_no_evidence(seed):
    """Few graphs have these degrees, so all the rewirings often get the same modularity."""
    ties, rng = PairedTies.of(network(a="04 05 45 12 13 23 14 24")), np.random.default_rng(seed)
    assert not any(beats_rewirings(ties, rng) for _ in range(4))


@pytest.mark.usefixtures("few_splits")
def test_a_few_actors_are_too_few_to_test_however_many_pairs_are_tied(seed):
    found = mx.detect(drawn([np.full((24, 24), 0.15)] * 5, seed), seed=seed)
    assert "too small" in found.details["remark"]


def test_hubs_that_run_out_of_partners_are_no_groups(seed):
    hub = np.arange(200) < 15
    assert not len(mx.detect(drawn([np.where(hub[:, None] | hub, 0.5, 0.03)] * 2, seed), seed=seed))


def test_nothing_recurs_in_signed_noise(seed):
    rng = np.random.default_rng(seed)
    pairs = PairedTies.of(symmetric(rng.choice([-1, 0, 1], (60, 60), p=[0.1, 0.8, 0.1])))
    assert Halves(pairs, rng).at(1)[1] < 0.1
