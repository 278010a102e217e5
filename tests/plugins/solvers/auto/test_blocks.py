"""The search of the block model, and its check."""

import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import mxframe as mx
from mxframe_plugins.solvers.auto.blocks.checking import dependence
from mxframe_plugins.solvers.auto.blocks.pillars import best_partition
from mxframe_plugins.toolkit.description.encoding import Encoding
from mxframe_plugins.toolkit.description.ties import Ties
from support import blocks, drawn


def test_faint_layers_with_the_same_groups_are_searched_together(seed):
    rng = np.random.default_rng(seed)
    labels = np.repeat([rng.permutation(80) % 4 + 4 * view for view in range(3)], 3, axis=0)
    net = drawn([blocks(label, 0.25, 0.02) for label in labels], seed)
    truth = mx.Communities.from_node_labels(net, labels[net.node_layer, net.node_actor])
    assert mx.score(mx.detect(net, model="blocks", seed=seed), "omega", truth=truth) > 0.98


def test_actors_who_are_only_in_a_layer_of_noise_do_not_make_it_relevant(seed):
    clear = blocks(np.arange(100) % 5, 0.5, 0.02)
    found = mx.detect(drawn([clear, clear, np.full((200, 200), 0.06)], seed), seed=seed)
    assert len(found) == 5
    assert set(found.layer) == {0, 1}


def test_a_start_that_runs_groups_together_is_cut_before_actors_move(seed):
    label = np.arange(400, dtype=np.int32) // 20
    ties = Ties.of(drawn([blocks(label, 0.2, 0.01)], seed))
    found = best_partition(ties, np.random.default_rng(seed), label[ties.actors] // 4)
    assert adjusted_rand_score(label[ties.actors], found.labels) > 0.62


def test_layers_of_noise_do_not_hide_repeated_ties_from_the_check(seed):
    groups = nx.planted_partition_graph(4, 30, 0.25, 0.01, seed)
    noise = [nx.gnp_random_graph(120, 0.4, seed + other) for other in (100, 200)]
    ties = Ties.of(mx.Multiplex.from_layers([groups, groups, *noise]))
    state = Encoding.of_labels(ties, np.arange(120) // 30)
    assert dependence(state, np.random.default_rng(seed)).least > 0.15


@pytest.mark.usefixtures("few_splits")
def test_groups_within_groups_do_not_put_most_actors_in_overlaps(seed):
    fine = np.arange(160) // 20
    chance = np.where(blocks(fine, True, False), 0.9, blocks(fine // 2, 0.225, 0.002))
    found = mx.detect(drawn([chance] * 3, seed), seed=seed)
    assert np.median(found.counts) == 1


@pytest.mark.usefixtures("few_splits")
def test_a_complete_regrouping_is_a_change_in_time(seed):
    rng = np.random.default_rng(seed)
    before, after = (blocks(rng.permutation(120) % 6, 0.25, 0.01) for _ in range(2))
    assert "order" in mx.detect(drawn([before] * 3 + [after] * 3, seed), seed=seed).details["remark"]
