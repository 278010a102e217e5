"""A given number of communities, and the cells that the layers' own groups make."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from mxframe_plugins.solvers.auto.counts import _merged_down, crossing, with_count
from support import blocks, drawn

pytestmark = pytest.mark.usefixtures("few_splits")


def test_k_finds_groups_that_part_only_in_a_narrow_range_of_high_resolutions(seed, part_of):
    fine = np.arange(120) // 10
    net = drawn([np.where(blocks(fine, True, False), 1, blocks(fine // 2, 0.55, 0.003))], seed)
    assert adjusted_rand_score(fine, with_count(part_of(net), 12).label) > 0.95


def test_k_of_two_halves_the_network_and_does_not_just_cut_off_a_clique(seed, part_of):
    label = np.repeat([0, 1, 2], [20, 20, 6])
    chance = np.array([[0.5, 0.06, 0], [0.06, 0.5, 0], [0, 0, 1]])[label][:, label]
    chance[:2, 40] = 1
    assert adjusted_rand_score(label % 2, with_count(part_of(drawn([chance], seed)), 2).label) > 0.8


def test_small_groups_are_merged_by_their_ties_and_not_by_their_size(seed, part_of):
    fine = np.arange(192) // 8
    broad = np.repeat([0, 1, 2], [14, 6, 4])[fine]
    ladder = part_of(drawn([np.where(blocks(fine, True, False), 1, blocks(broad, 0.15, 0.001))], seed)).ladder
    scale = ladder.relabelled(ladder.at(8)[0], fine)
    assert adjusted_rand_score(broad, _merged_down(ladder, scale, 3).label) == 1


def test_slivers_join_the_large_groups_before_those_join_each_other(seed, part_of):
    label = np.repeat(range(22), [60, 60, *[2] * 20])
    chance = np.where(
        blocks(label, True, False), np.where(label < 2, 0.3, 1), np.outer(*[label < 2] * 2) * 0.05
    )
    chance[np.arange(0, 120, 6), np.arange(120, 160, 2)] = 1
    ladder = part_of(drawn([chance], seed)).ladder
    merged = _merged_down(ladder, ladder.relabelled(ladder.at(1)[0], label), 2)
    assert adjusted_rand_score(label[:120], merged.label[:120]) == 1


def test_actors_that_one_layer_misplaces_make_no_cell(seed, part_of):
    kind = np.arange(120) % 3
    first, second = kind == 0, kind == 2
    first[[2, 5]] = True
    net = drawn([blocks(first, 0.5, 0.01), blocks(second, 0.5, 0.01)], seed)
    assert crossing(part_of(net), np.arange(2)).n_communities == 3


def test_layers_are_crossed_though_their_groups_are_clear_at_different_resolutions(seed, part_of):
    actor = np.arange(160)
    net = drawn([blocks(actor // 20, 0.9, 0.004), blocks(actor % 2, 0.17, 0.001)], seed)
    assert adjusted_rand_score(actor // 20 * 2 + actor % 2, crossing(part_of(net), np.arange(2)).label) > 0.9
