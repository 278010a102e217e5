"""The choice of a resolution, where the block model is not used."""

import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import mxframe as mx
from support import blocks, drawn

pytestmark = pytest.mark.usefixtures("few_splits")


def nested(fine, broad, chances, seed):
    inside, near, far = chances
    return drawn([np.where(blocks(fine, True, False), inside, blocks(broad, near, far))], seed)


def test_dense_groups_do_not_outvote_sparse_ones(seed):
    label = np.repeat(range(5), [50, 50, 12, 12, 12])
    dense = label < 2
    chance = blocks(label, np.where(dense, 0.9, 0.6), np.where(np.outer(dense, dense), 0.1, 0.005))
    assert len(mx.detect(drawn([chance], seed), model="pillars", seed=seed)) == 5


def test_two_halves_do_not_win_just_by_recurring(seed):
    fine = np.arange(120) // 20
    found = mx.detect(nested(fine, fine // 3, (0.63, 0.125, 0.002), seed), model="pillars", seed=seed)
    assert adjusted_rand_score(fine, found.actor_labels()) > 0.9


def test_the_best_resolution_is_no_worse_than_those_half_a_doubling_away(seed, part_of):
    scales = part_of(drawn([blocks(np.arange(120) % 12, 0.8, 0.03)], seed)).scales
    at = int(np.argmax([scale.score for scale in scales]))
    finer, best, broader = (scale.resolution for scale in scales[at - 1 : at + 2])
    assert [finer / best, best / broader] == pytest.approx([2**0.5] * 2)


def test_a_broad_level_that_recurs_is_found_on_the_whole_network_however_low_it_scores(seed, part_of):
    fine = np.arange(240) // 8
    scales = part_of(nested(fine, fine // 25, (1, 0.04, 0.0005), seed)).scales
    low = [scale for scale in scales if scale.recurs and 2 * scale.score < max(s.score for s in scales)]
    assert low
    assert not any(scale.is_sketch for scale in low)


def test_scales_near_the_best_are_found_on_the_whole_network_though_none_recurs(seed, part_of):
    scales = part_of(mx.Multiplex.from_layers([nx.watts_strogatz_graph(300, 4, 0.3, seed)])).scales
    near = [scale for scale in scales if 2 * scale.score >= max(s.score for s in scales)]
    assert not any(scale.recurs or scale.is_sketch for scale in near)


def test_two_clear_groups_have_firm_borders(seed):
    for draw in range(4):
        net = drawn([blocks(np.arange(160) // 80, 0.25, 0.002)], 4 * seed + draw)
        assert (
            "firm: two halves of the data agree on 100%" in mx.detect(net, model="pillars").details["remark"]
        )


def test_the_last_pass_parts_a_community_that_is_not_connected(part_of):
    ladder, clique = part_of(mx.Multiplex.from_layers([nx.ring_of_cliques(8, 6)])).ladder, np.arange(48) // 6
    scale = ladder.relabelled(ladder.at(1)[0], np.where(clique == 4, 0, clique))
    assert adjusted_rand_score(clique, ladder.finished(scale)) == 1


def test_stray_pairs_do_not_make_one_community_of_a_network_with_uncertain_borders(seed):
    ring = nx.watts_strogatz_graph(100, 4, 0.1, seed)
    ring.add_edge(100, 101)
    found = mx.detect(mx.Multiplex.from_layers([ring]), model="pillars", seed=seed)
    assert "uncertain" in found.details["remark"]
    assert {100, 101} in found.actor_sets()
    assert len(found) > 2


def test_an_unrelated_layer_without_firm_groups_gets_none_of_its_own(seed):
    groups = nx.planted_partition_graph(4, 30, 0.35, 0.005, seed)
    ring = nx.circulant_graph(120, [1, 2, 3])
    ring = nx.relabel_nodes(ring, dict(enumerate(np.random.default_rng(seed).permutation(120).tolist())))
    found = mx.detect(mx.Multiplex.from_layers([groups, groups, ring]), model="pillars", seed=seed)
    assert len(found) == 4


def test_the_groups_of_an_unrelated_layer_do_not_cut_across_those_of_the_others(seed):
    actor = np.arange(160)
    labels = actor % 4, actor // 80
    net = drawn([blocks(labels[0], 0.6, 0.005)] * 3 + [blocks(labels[1], 0.5, 0.002)], seed)
    found = mx.detect(net, model="pillars", seed=seed)
    assert set(found.actor_sets()) == {frozenset(actor[x == c]) for x in labels for c in np.unique(x)}
