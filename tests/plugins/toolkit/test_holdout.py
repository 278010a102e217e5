import collections
import itertools

import numpy as np
import pytest
from scipy import stats

import mxframe as mx
from mxframe_plugins.toolkit.holdout.pairs import PairedTies
from mxframe_plugins.toolkit.holdout.prediction import predict
from mxframe_plugins.toolkit.holdout.rewiring import rewired
from support import network


def pairs_of(ties):
    return frozenset(zip(ties.source.tolist(), ties.target.tolist(), strict=True))


def test_a_pair_is_held_out_of_all_layers_at_once():
    ties = PairedTies.of(mx.generate("survey", family="PEP")[0])
    held = ties.split(np.random.default_rng(0), 0.3)
    assert not pairs_of(ties.only(held)) & pairs_of(ties.only(~held))
    assert len(pairs_of(ties.only(held))) / ties.n_pairs == pytest.approx(0.3, abs=0.06)


def test_opposite_arcs_and_layers_add_up_and_loops_are_dropped():
    ties = PairedTies.of(network({"directed": ["a"]}, a="12 21 23 33", b="12"))
    assert ties.weight.tolist() == [2, 1, 1]
    assert ties.summed().weight.tolist() == [3, 1]


def test_the_excess_is_over_the_mean_of_all_ways_to_match_the_ends():
    ties, label = PairedTies.of(network(a="01 02 12 23")), np.array([0, 0, 0, 1])
    ends = label[np.append(ties.source, ties.target)]
    inside = [sum(order[at] == order[at + 4] for at in range(4)) for order in itertools.permutations(ends)]
    assert predict(ties, label).excess == pytest.approx([3 - np.mean(inside)])


def test_a_negative_tie_counts_when_it_lies_between_communities():
    ties, label = PairedTies.of(network(a="02 03 12 13")), np.array([0, 0, 1, 1])
    assert predict(ties._replace(weight=-ties.weight), label).z == -predict(ties, label).z > 0


def test_copies_of_a_layer_are_no_further_evidence():
    edges, label = "01 02 12 34 35 45 23", np.array([0, 0, 0, 1, 1, 1])
    once, thrice = (PairedTies.of(network(**dict.fromkeys(names, edges))) for names in ("a", "abc"))
    assert predict(thrice, label).z == pytest.approx(predict(once, label).z)


def test_rewirings_are_uniform_over_the_simple_graphs_with_the_same_degrees():
    ties, rng = PairedTies.of(network(a="01 02 03 12 34")), np.random.default_rng(0)
    graphs = {
        frozenset(pairs)
        for pairs in itertools.combinations(itertools.combinations(range(5), 2), 5)
        if np.bincount(np.ravel(pairs), minlength=5).tolist() == [3, 2, 2, 2, 1]
    }
    drawn = collections.Counter(pairs_of(rewired(ties, rng)) for _ in range(1200))
    assert set(drawn) == graphs
    assert stats.chisquare(list(drawn.values())).pvalue > 0.001


def test_a_few_pairs_that_swap_freely_are_rewired_to_the_end():
    """Nearly every swap succeeds, which wears out a table from which pairs are removed."""
    ties, rng = PairedTies.of(network(a="01 23 45 67 89 ab cd")), np.random.default_rng(0)
    for _ in range(2000):
        drawn = rewired(ties, rng)
        assert sorted([*drawn.source, *drawn.target]) == list(range(14))
