"""Networks on which anyone knows the answer, each of which needs one step of the judge."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import mxframe as mx
from mxframe_plugins.solvers.auto.counts import _merged_down, with_count
from mxframe_plugins.solvers.auto.halves import Halves, agreement
from mxframe_plugins.solvers.auto.parts import Components, Part
from mxframe_plugins.solvers.auto.scales import Scale, safest
from mxframe_plugins.toolkit.holdout.pairs import PairedTies
from mxframe_plugins.toolkit.modularity.level import Level
from support import blocks, drawn

FOUR = np.arange(240) % 4


def edges_of(chance, seed):
    return drawn([chance], seed).to_frame()


def graph(given, first=0):
    return pd.DataFrame(np.array(given.edges) + first, columns=["source", "target"]).assign(layer=0)


def waves(edges, count, kept, seed):
    rng = np.random.default_rng(seed)
    return pd.concat(edges[rng.random(len(edges)) < kept].assign(layer=wave) for wave in range(count))


def detect(*edges, **options):
    return mx.detect(mx.Multiplex.from_edges(pd.concat(edges)), **options)


def rand(found, label):
    return metrics.adjusted_rand_score(label, found.actor_labels().reindex(range(len(label)), fill_value=-1))


def test_repeated_or_weighted_noise_has_no_communities(seed):
    noise, rng = edges_of(np.full((300, 300), 0.03), seed), np.random.default_rng(seed)
    assert not len(detect(waves(noise, 3, 1, seed)))
    assert not len(detect(noise.assign(weight=rng.zipf(2, len(noise)))))


def test_very_sparse_noise_has_no_communities(seed):
    for degree in (1, 1.5, 2):
        assert not len(detect(edges_of(np.full((1000, 1000), degree / 1000), seed)))
    assert not len(detect(graph(nx.random_labeled_tree(500, seed=seed))))


@pytest.mark.parametrize(("count", "kept"), [(3, 1), (40, 0.3)])
@pytest.mark.usefixtures("few_splits")
def test_ties_that_repeat_are_not_tiny_communities(seed, count, kept):
    found = detect(waves(edges_of(blocks(FOUR, 0.14, 0.008), seed), count, kept, seed))
    assert len(found) == 4
    assert rand(found, FOUR) > 0.9


@pytest.mark.usefixtures("few_splits")
def test_weights_count_only_where_they_predict(seed):
    clear, even = edges_of(blocks(FOUR, 0.2, 0.01), seed), edges_of(np.full((240, 240), 0.15), seed)
    inside = [FOUR[edges.source] == FOUR[edges.target] for edges in (clear, even)]
    assert rand(detect(clear.assign(weight=np.where(inside[0], 1, 50))), FOUR) > 0.95
    assert rand(detect(even.assign(weight=np.where(inside[1], 1.01, 1))), FOUR) > 0.9


@pytest.mark.usefixtures("few_splits")
def test_a_similarity_matrix_with_many_groups(seed):
    label = np.arange(300) % 30
    matrix = np.triu(np.random.default_rng(seed).normal(blocks(label, 0.8, 0.6), 0.04), 1)
    assert rand(mx.detect(mx.Multiplex.from_layers([matrix + matrix.T])), label) == 1


@pytest.mark.usefixtures("few_splits")
def test_negative_ties_keep_groups_apart(seed):
    """The positive ties alone are noise."""
    label, rng = np.arange(120) % 2, np.random.default_rng(seed)
    matrix = np.triu(
        np.where(rng.random((120, 120)) < blocks(label, 0, 0.3), -1, rng.random((120, 120)) < 0.05), 1
    )
    assert rand(mx.detect(mx.Multiplex.from_layers([matrix + matrix.T])), label) > 0.95


@pytest.mark.usefixtures("few_splits")
def test_dense_layers_of_noise_do_not_drown_a_clear_one(seed):
    clear = waves(edges_of(blocks(FOUR, 0.15, 0.008), seed), 2, 1, seed)
    found = detect(clear, edges_of(np.full((240, 240), 0.7), seed + 9).assign(layer=2))
    assert rand(found, FOUR) > 0.9
    assert found.details["relevance"]["2"] == 0


@pytest.mark.usefixtures("few_splits")
def test_unrelated_layers_get_their_own_communities(seed):
    other = np.arange(240) // 60
    first, second = (waves(edges_of(blocks(label, 0.25, 0.005), seed), 2, 1, seed) for label in (FOUR, other))
    found = detect(first, second.assign(layer=second.layer + 2))
    assert set(found.actor_sets()) == {
        frozenset(np.flatnonzero(x == c)) for x in (FOUR, other) for c in range(4)
    }


@pytest.mark.usefixtures("few_splits")
def test_the_scale_is_the_one_that_recurs(seed):
    ring = waves(graph(nx.ring_of_cliques(150, 6)), 2, 1, seed)
    assert rand(detect(ring, seed=seed, model="pillars"), np.arange(900) // 6) == 1


def test_a_map_that_falls_apart_when_split_beats_its_rewirings(seed):
    # Long lines between the crossings of six towns, which are joined in a ring.
    lines = nx.disjoint_union_all(nx.random_regular_graph(4, 12, seed + town) for town in range(6))
    lines.add_edges_from((12 * town, (12 * town + 18) % 72) for town in range(6))
    for one, other in list(lines.edges):
        lines.remove_edge(one, other)
        nx.add_path(lines, [one, (one, other, 0), (one, other, 1), other])
    found = detect(graph(nx.convert_node_labels_to_integers(lines)), seed=seed)
    assert not found.partial
    assert len(found) > 4
    assert "random ones" in found.details["remark"]


@pytest.mark.parametrize(
    "others", [nx.caveman_graph(300, 2), nx.caveman_graph(30, 20), nx.gnm_random_graph(600, 3000, 1)]
)
@pytest.mark.usefixtures("few_splits")
def test_components_do_not_disturb_each_other(seed, others):
    found = detect(waves(edges_of(blocks(FOUR, 0.2, 0.008), seed), 2, 1, seed), graph(others, 240))
    assert rand(found, FOUR) > 0.95
    assert len(found) == 4 + nx.number_connected_components(others)


@pytest.mark.usefixtures("few_splits")
def test_stray_pairs_leave_the_karate_club_as_it_is(seed):
    club = graph(nx.karate_club_graph())
    alone, beside = detect(club, seed=seed), detect(club, graph(nx.caveman_graph(2, 2), 34), seed=seed)
    assert len(alone) > 1
    assert set(beside.actor_sets()) == {*alone.actor_sets(), frozenset({34, 35}), frozenset({36, 37})}


@pytest.mark.parametrize("k", [1, 3, 12, 17, 240])
@pytest.mark.usefixtures("few_splits")
def test_k_gives_that_many(seed, k):
    fine = np.arange(240) // 20
    found = mx.detect(
        drawn([np.where(blocks(fine, True, False), 0.6, blocks(fine // 4, 0.12, 0.01))], seed), k=k
    )
    assert len(found) == k
    assert not found.partial
    if k in (3, 12):
        assert rand(found, fine * k // 12) > 0.95


@pytest.mark.usefixtures("few_splits")
def test_k_on_noise_is_given_and_called_chance(seed):
    noise = drawn([np.full((100, 100), 0.1)], seed)
    found = mx.detect(noise, k=3)
    assert len(found) == 3
    assert "chance" in found.details["remark"]
    with pytest.raises(mx.UnsuitableError, match="k=101 is more than the 100 actors"):
        mx.detect(noise, k=101)


@pytest.mark.usefixtures("few_splits")
def test_groups_that_drift_are_followed_only_in_their_order(seed):
    rng, labels = np.random.default_rng(seed), [FOUR[:120]]
    for _ in range(11):
        labels.append(np.where(rng.random(120) < 0.85, labels[-1], rng.integers(4, size=120)))
    net = drawn([blocks(label, 0.16, 0.016) for label in labels], seed)
    found = mx.detect(net)
    assert "order" in found.details["remark"]
    assert (
        metrics.adjusted_rand_score(np.array(labels)[net.node_layer, net.node_actor], found.node_labels())
        > 0.75
    )
    assert mx.detect(drawn([blocks(labels[0], 0.16, 0.016)] * 12, seed)).pillar


def test_agreement_is_the_corrected_share_of_fellows_kept(seed):
    rng = np.random.default_rng(seed)
    first = rng.integers(4, size=60)
    second = np.where(rng.random(60) < 0.7, first, rng.integers(3, size=60))
    a, b = (blocks(label, 1, 0) - np.eye(60) for label in (first, second))
    kept = np.mean([(a * b).sum(axis=1) / side.sum(axis=1) for side in (a, b)])
    chance = np.mean([a, b])
    assert agreement(first, second) == pytest.approx((kept - chance) / (1 - chance))


@pytest.mark.usefixtures("few_splits")
def test_with_k_groups_that_one_view_alone_parts_stay_apart(seed):
    rng, kind = np.random.default_rng(seed), np.arange(360) % 6
    views = [6 * np.eye(6)[seen] + rng.normal(size=(360, 6)) for seen in (kind % 2, kind // 2)]
    assert rand(mx.detect(mx.Multiplex.from_features(views), k=6), kind) > 0.95


@pytest.mark.usefixtures("few_splits")
def test_a_hub_leaves_none_of_its_followers_alone(seed):
    net = mx.Multiplex.from_edges(
        pd.concat([graph(nx.ring_of_cliques(50, 6)), graph(nx.star_graph(300), 299)])
    )
    ladder = Part(PairedTies.of(net), np.random.default_rng(seed)).ladder
    (scale,) = ladder.at(20)
    assert (
        np.bincount(scale.label).min() <= 1 < np.unique(ladder.finished(scale), return_counts=True)[1].min()
    )


@pytest.mark.usefixtures("few_splits")
def test_sparse_ties_in_many_slices_are_not_tiny_communities(seed):
    label = np.arange(400) % 4
    for draw in range(2):
        assert len(detect(waves(edges_of(blocks(label, 0.07, 0.005), 2 * seed + draw), 52, 0.3, seed))) == 4


@pytest.mark.usefixtures("few_splits")
def test_types_that_each_view_confuses_in_part_are_all_found(seed):
    rng, kind = np.random.default_rng(seed), np.arange(300) % 5
    views = [
        7 * np.eye(12)[np.array(seen)[kind]] + rng.normal(size=(300, 12))
        for seen in ([0, 0, 1, 2, 3], [0, 1, 2, 2, 3])
    ]
    for noise in ([], [rng.normal(size=(300, 12))]):
        assert rand(mx.detect(mx.Multiplex.from_features(views + noise)), kind) > 0.95


@pytest.mark.usefixtures("few_splits")
def test_small_groups_in_dense_noise_are_found_by_their_description(seed):
    label = np.arange(100) // 10
    assert rand(mx.detect(drawn([blocks(label, 0.5, 0.15)] * 3, seed)), label) > 0.8


def test_components_are_those_of_networkx(seed):
    given = nx.gnm_random_graph(300, 200, seed)
    net = mx.Multiplex.from_layers([given])
    label = Components(PairedTies.of(net), np.random.default_rng(0)).label
    found = {frozenset(np.array(net.actors)[label == each]) for each in range(label.max() + 1)}
    assert found == {frozenset(each) for each in nx.connected_components(given) if len(each) > 1}


def test_agreement_side_by_side_is_that_of_each_copy(seed):
    first, second = np.random.default_rng(seed).integers(3, size=(2, 30))
    second[:20] = first[:20]
    doubled = [np.append(label, label + 3) for label in (first, second)]
    assert agreement(*doubled, 30) == pytest.approx(agreement(first, second))


def test_nothing_recurs_in_noise_at_any_scale(seed):
    pairs = PairedTies.of(drawn([np.full((600, 600), 0.01)], seed))
    halves = Halves(pairs, np.random.default_rng(seed))
    assert max(halves.at(resolution)[1] for resolution in (1, 8, 64, 512)) < 0.03


@pytest.mark.usefixtures("few_splits")
def test_sparse_groups_full_of_triangles_are_not_cut_into_fragments(seed):
    label = np.arange(900) % 3
    # Households of four, whose members have a few ties besides, most of them within the group.
    chance = np.where(
        blocks(label + 3 * (np.arange(900) // 12), True, False), 0.7, blocks(label, 0.005, 0.0003)
    )
    found = mx.detect(drawn([chance], seed), model="pillars", seed=seed)
    assert rand(found, label) > 0.5


def test_of_scales_that_score_alike_the_middle_one_is_taken(seed):
    rng, fine = np.random.default_rng(seed), np.arange(96) // 8
    scales = [Scale(4 / size, fine // size, [None], 0.9, rng.uniform(0.5, 0.55)) for size in (1, 2, 4)]
    assert safest(scales).label is scales[1].label


@pytest.mark.usefixtures("few_splits")
def test_small_cliques_beside_noise_are_found(seed):
    found = detect(graph(nx.gnm_random_graph(900, 3600, seed)), graph(nx.caveman_graph(8, 4), 900), seed=seed)
    assert {frozenset(range(first, first + 4)) for first in range(900, 932, 4)} < set(found.actor_sets())


@pytest.mark.usefixtures("few_splits")
def test_equal_components_are_treated_alike(seed):
    found = detect(*(graph(nx.barbell_graph(6, 0), first) for first in range(0, 144, 12)), seed=seed)
    assert rand(found, np.arange(144) // 6) == 1


@pytest.mark.usefixtures("few_splits")
def test_a_large_blob_apart_from_smaller_ones_stays_whole(seed):
    label = np.repeat([0, 1, 2], [640, 100, 50])
    net = mx.Multiplex.from_features(
        [40 * np.eye(8)[label] + np.random.default_rng(seed).normal(size=(790, 8))]
    )
    assert rand(mx.detect(net), label) == 1
    part = Part(PairedTies.of(net), np.random.default_rng(seed))
    assert metrics.adjusted_rand_score(label, with_count(part, 3).label) == 1


@pytest.mark.usefixtures("few_splits")
def test_one_community_has_no_borders(seed):
    assert "borders" not in mx.detect(drawn([blocks(FOUR, 0.2, 0.01)], seed), k=1).details["remark"]


@pytest.mark.usefixtures("few_splits")
def test_k_covers_components_of_some_size(seed):
    rings = [(10, 10, 0), (4, 7, 100), (4, 7, 128)]
    found = detect(
        *(graph(nx.ring_of_cliques(count, size), first) for count, size, first in rings), k=18, seed=seed
    )
    assert rand(found, np.repeat(range(18), [10] * 10 + [7] * 8)) == 1


@pytest.mark.usefixtures("few_splits")
def test_a_hub_takes_its_leaves_in_few_rounds(part_of, calls):
    ladder = part_of(mx.Multiplex.from_layers([nx.star_graph(500)])).ladder
    rounds = calls(Level, "merged")
    assert _merged_down(ladder, Scale(9, np.arange(501), [None], 0), 100).n_communities == 100
    assert len(rounds) < 40


def test_k_is_refused_where_nobody_has_a_tie(seed):
    with pytest.raises(mx.UnsuitableError, match="more than the 0 actors"):
        detect(graph(nx.Graph([(0, 0), (1, 1)])), k=1, seed=seed)
