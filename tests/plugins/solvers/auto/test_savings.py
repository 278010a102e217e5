"""The steps that only save time. Each test counts the work that is done."""

import networkx as nx
import numpy as np
import pytest

import mxframe as mx
from mxframe_plugins.solvers.auto import blocks as block_model
from mxframe_plugins.solvers.auto import parts, scales, search
from mxframe_plugins.solvers.auto.blocks import pillars, views
from mxframe_plugins.solvers.auto.blocks.checking import Dependence
from mxframe_plugins.solvers.auto.constants import SLIGHT
from mxframe_plugins.solvers.auto.halves import Halves
from support import blocks, drawn

pytestmark = pytest.mark.usefixtures("few_splits")


def layers(*graphs):
    return mx.Multiplex.from_layers(list(graphs))


def resolutions(part):
    return [scale.resolution for scale in part.scales]


def rings():
    """Ten groups on a loop. Each is a ring lattice, in which friends of friends are friends."""
    graph = nx.disjoint_union_all([nx.circulant_graph(40, [1, 2, 3, 4])] * 10)
    graph.add_edges_from((first, (first + 41) % 400) for first in range(0, 400, 40))
    return layers(graph)


def test_hopeless_scales_get_no_run_on_the_whole_network(seed, part_of, calls):
    runs = calls(scales, "partitions")
    tried = resolutions(part_of(drawn([blocks(np.arange(120) % 3, 0.4, 0.05)], seed)))
    assert sum(len(levels) for levels, _ in runs) < len(tried)


def test_the_survey_ends_once_the_groups_are_broken_up_or_nearly_all_merged(seed, part_of):
    graph = nx.planted_partition_graph(3, 40, 0.4, 0.05, seed)
    # A clique on one thread stays apart at resolutions far below that of the groups.
    graph.add_edges_from([(0, 120), *nx.complete_graph(range(120, 128)).edges])
    tried = resolutions(part_of(layers(graph)))
    assert 1 / 16 <= min(tried) < max(tried) <= 4


def test_the_survey_ends_once_nothing_is_left_to_merge(part_of):
    assert min(resolutions(part_of(layers(nx.caveman_graph(20, 12))))) > 1 / 4


def test_the_survey_seeks_no_more_recurrence_than_halves_allow(part_of):
    # Half of an actor's three ties cross between the halves, and one actor in eight has none that does.
    assert max(resolutions(part_of(layers(nx.caveman_graph(100, 4))))) < 1024


def test_no_scale_is_sought_where_held_out_pairs_show_nothing(seed, calls):
    tried, graph = calls(Halves, "at"), nx.Graph()
    for one, other in nx.ring_of_cliques(6, 6).edges:
        nx.add_path(graph, [one, *((one, other, stop) for stop in range(3)), other])
    found = mx.detect(layers(nx.convert_node_labels_to_integers(graph)), model="pillars", seed=seed)
    assert "random ones" in found.details["remark"]
    assert len(tried) == 1


def test_a_block_model_that_fails_on_a_piece_is_not_fitted_to_the_whole(seed, monkeypatch, calls):
    monkeypatch.setattr(parts, "SAMPLE", 600)
    fits = calls(block_model, "fit_blocks")
    assert "halves" in mx.detect(rings(), seed=seed).details["remark"]
    assert [ties.n_actors < 400 for ties, *_ in fits] == [True]


def test_the_piece_is_a_dense_community_and_not_a_star_with_more_ties(monkeypatch, part_of):
    monkeypatch.setattr(parts, "SAMPLE", 130)
    graph = nx.disjoint_union_all([nx.complete_graph(13)] * 5 + [nx.star_graph(120)])
    assert part_of(layers(graph)).piece().ties.n_vertices == 13


def test_after_a_doubtful_piece_the_whole_must_pass_at_once(seed, monkeypatch, calls):
    monkeypatch.setattr(parts, "SAMPLE", 600)
    monkeypatch.setattr(block_model, "dependence", lambda *_: Dependence(SLIGHT / 2))
    searches = calls(block_model, "with_views")
    mx.detect(rings(), seed=seed)
    assert [fit.best.ties.n_actors < 400 for fit, _ in searches] == [True]


def test_a_hopeless_dependence_ends_the_search_of_the_block_model(seed, calls):
    checks, searches = calls(block_model, "dependence"), calls(block_model, "with_views")
    mx.detect(rings(), seed=seed)
    assert (len(checks), len(searches)) == (1, 0)


def test_a_large_network_starts_from_the_communities_of_the_judge(seed, monkeypatch, calls):
    monkeypatch.setattr(search, "SAMPLE", 10)
    cuts = calls(pillars, "cut")
    assert len(mx.detect(drawn([blocks(np.arange(80) % 4, 0.5, 0.02)], seed), seed=seed)) == 4
    assert min(len(cover) for _, cover, _ in cuts) > 1


def test_layers_that_follow_the_pillars_get_no_search_of_their_own(seed, calls):
    fits = calls(views, "best_partition")
    assert len(mx.detect(drawn([blocks(np.arange(80) % 4, 0.5, 0.02)] * 4, seed), seed=seed)) == 4
    assert len(fits) == 1


def test_no_order_is_sought_in_a_few_layers_whose_ties_repeat(seed, calls):
    sought, graph = calls(search, "ordered_communities"), nx.planted_partition_graph(4, 30, 0.3, 0.01, seed)
    net = layers(graph, graph, graph)
    assert net.ordered
    assert len(mx.detect(net, seed=seed)) == 4
    assert not sought
