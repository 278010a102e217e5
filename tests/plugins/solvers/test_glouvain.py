import itertools
import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment

import exhaustive
import mxframe as mx
from mxframe.utils.text import Text
from mxframe_plugins.solvers.glouvain.estimation import fitted_parameters
from mxframe_plugins.toolkit.modularity import kernels
from mxframe_plugins.toolkit.modularity.level import numbers
from mxframe_plugins.toolkit.modularity.multislice import Multislice
from mxframe_plugins.toolkit.modularity.relabel import best_matching
from mxframe_plugins.toolkit.modularity.visiting import move_strands
from support import DATA, bridge, groups, needs_data, network

SETTINGS = {
    "defaults": ((4, 2), {}),
    "uncoupled": ((4, 2), {"omega": 0}),
    "weak": ((4, 2), {"omega": 0.3, "gamma": (0.7, 1.4)}),
    "hostile": ((4, 2), {"layer_weights": (1, -0.7)}),
    "ordinal": ((3, 3), {"coupling": "ordinal"}),
    "matrix": ((3, 3), {"coupling": np.array([[0, 2, 0.5], [2, 0, 0], [0.5, 0, 0]]), "omega": 0.8}),
}


def cliques(*layers):
    """Each layer is a list of groups, all of whose pairs are joined."""
    rows = [
        (u, v, a)
        for a, layer in enumerate(layers)
        for group in layer
        for u, v in itertools.combinations(group, 2)
    ]
    return mx.Multiplex.from_edges(pd.DataFrame(rows, columns=["source", "target", "layer"]))


@pytest.mark.parametrize("setting", SETTINGS)
def test_tiny_networks_against_exhaustive_search(setting):
    shape, options = SETTINGS[setting]
    for seed in range(10):
        net = exhaustive.random_network(seed, *shape)
        matrix = exhaustive.modularity_matrix(net, **options)
        found = mx.detect(net, "glouvain", restarts=6, **options)
        assert found.details["modularity"] == pytest.approx(exhaustive.values(matrix).max())
        assert found.details["modularity"] == pytest.approx(exhaustive.value(matrix, found.node_labels()))
        assert found.details["modularity"] == pytest.approx(mx.score(found, "modularity", **options))


def test_worked_example():
    found = mx.detect(bridge(), "glouvain")
    assert (groups(found), found.details["modularity"]) == (["012", "345"], pytest.approx(23 / 38))


@pytest.mark.parametrize("side", [8, 24])
def test_layers_part_ways_though_omega_exceeds_every_weight(side):
    grid = np.arange(side * side).reshape(side, side)
    found = mx.detect(cliques(grid, grid.T), "glouvain", omega=1.5)
    in_layers = found.to_frame().groupby(["layer", "community"]).actor.apply(frozenset)
    assert set(in_layers[0]) == set(map(frozenset, grid.tolist()))
    assert set(in_layers[1]) == set(map(frozenset, grid.T.tolist()))


def test_a_layer_that_fits_the_pillars_well_still_splits_them():
    # Large enough for the lighter search. Each broad group is four cliques in the last layer.
    actors = np.arange(300)
    found = mx.detect(
        cliques(actors.reshape(5, -1), actors.reshape(5, -1), actors.reshape(20, -1)), "glouvain", omega=0.1
    )
    assert found.to_frame().groupby("layer").community.nunique().tolist() == [5, 5, 20]


@pytest.mark.parametrize("coupling", ["categorical", "ordinal"])
def test_mismatched_labels_are_matched(coupling):
    blocks = np.arange(18).reshape(3, 6)
    net = cliques(blocks, blocks, blocks)
    rotated = net.nodes_frame().assign(community=lambda table: (table.actor // 6 + table.layer) % 3)
    found = mx.detect(net, "glouvain", omega=0.05, coupling=coupling, start=rotated)
    assert (len(found), found.pillar) == (3, True)


@pytest.mark.parametrize("coupling", ["categorical", "ordinal", "matrix"])
def test_no_set_of_an_actors_nodes_gains_by_moving_together(coupling):
    moved = 0
    for seed in range(15):
        rng, net = np.random.default_rng(seed), exhaustive.random_network(seed, actors=6, layers=7)
        weights = np.triu(rng.integers(3, size=(7, 7)), 1)
        options = {"omega": 0.3 if coupling != "ordinal" else 1.5}
        options["coupling"] = (weights + weights.T).astype(float) if coupling == "matrix" else coupling
        matrix, level = exhaustive.modularity_matrix(net, **options), Multislice(net, **options).node_level
        start, actor = rng.integers(3, size=net.n_nodes).astype(np.uint32), net.node_actor.astype(np.uint32)
        own, label, before = np.flatnonzero(actor == 0), start.copy(), None
        while not np.array_equal(before, label):
            before = label.copy()
            move_strands(level, label, actor, numbers(net.n_actors), actor != 0)
        value = exhaustive.value(matrix, label)
        assert value >= exhaustive.value(matrix, start)
        assert (label == start)[actor != 0].all()
        moved += (label != start).any()
        for target, chosen in itertools.product(range(3), itertools.product([False, True], repeat=len(own))):
            other = label.copy()
            other[own[list(chosen)]] = target
            assert exhaustive.value(matrix, other) <= value + 1e-12
    assert moved > 10


def windows(seed, regions=60, steps=16):
    """Correlations among four systems, two of them opposed. Six regions change system for the middle steps."""
    rng, system = np.random.default_rng(seed), np.tile(np.arange(regions) % 4, (steps, 1))
    system[3:12, :24:4] = 1
    signals = rng.normal(size=(steps, 4, 80))
    signals[:, 3] -= 0.5 * signals[:, 2]
    series = np.take_along_axis(signals, system[:, :, None], axis=1) + rng.normal(size=(steps, regions, 80))
    return mx.Multiplex.from_layers(np.array([np.corrcoef(each) for each in series]), loops=False), system


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("coupling", ["ordinal", np.eye(16, k=2) + np.eye(16, k=-2) + np.eye(16)[::-1] / 4])
def test_a_change_is_found_that_no_single_node_can_begin(coupling, seed):
    signed, system = windows(seed)
    net, options = signed.positive_part(), {"coupling": coupling, "omega": 5}
    planted = mx.score(mx.Communities.from_node_labels(net, system.ravel()), "modularity", **options)
    found = mx.detect(net, "glouvain", seed=seed, **options)
    assert not found.pillar
    assert found.details["modularity"] >= planted - 1e-9


@pytest.mark.parametrize("seed", range(3))
def test_signed_correlations_give_their_systems(seed):
    net, system = windows(seed)
    found = mx.detect(net, "glouvain", null="uniform", coupling="ordinal", seed=seed)
    assert mx.score(found, "omega", truth=mx.Communities.from_node_labels(net, system.ravel())) > 0.97


def test_two_groups_merge_for_a_while_though_no_actor_would_go_alone():
    blocks = np.arange(48).reshape(6, 8)
    merged = [np.arange(16), *blocks[2:]]
    found = mx.detect(
        cliques(*[blocks] * 6, *[merged] * 8, *[blocks] * 6), "glouvain", coupling="ordinal", omega=6
    )
    assert found.to_frame().groupby("layer").community.nunique().tolist() == [6] * 6 + [5] * 8 + [6] * 6


@pytest.mark.parametrize("gap", [[""], ["", ""], ["12"], ["12 13 23"], ["78"], ["", "45", ""]])
def test_identity_carries_over_a_gap(gap):
    steps = ["12 13 23 45 46 56"] * 2
    net = network(**{f"t{at}": edges for at, edges in enumerate([*steps, *gap, *steps, *gap, *steps])})
    found = mx.detect(net, "glouvain", coupling="ordinal")
    assert [group for group in groups(found) if group != "78"] == ["123", "456"]
    assert found.details["modularity"] == pytest.approx(mx.score(found, "modularity", coupling="ordinal"))


def test_fixed_nodes_stay_apart_over_a_gap():
    start = {("1", "a"): "x", ("1", "c"): "y"}
    found = mx.detect(
        network(a="12", b="34", c="12"), "glouvain", coupling="ordinal", start=start, fixed=list(start)
    )
    assert groups(found) == ["12", "12", "34"]


@pytest.mark.parametrize("names", [(0, 1), ("left", "right")])
def test_an_update_keeps_the_old_labels(names):
    old = mx.Communities.of(bridge(), {actor: names[actor > "2"] for actor in "012345"})
    # The second group is now the larger, so its number changes, and a third group is new.
    grown = network(a="01 02 12 34 35 45 23 63 64 78", b="01 02 12 34 35 45 65 78")
    for fixed in ([], list("012345")):
        found = mx.detect(grown, "glouvain", start=old, fixed=fixed)
        assert [min(actors) for actors in found.actor_sets()] == ["3", "0", "7"]
        assert list(found.details["labels"]) == [names[1], names[0], 2 if names[0] == 0 else "0"]
    assert mx.detect(grown, "glouvain", start=found).details["labels"] == found.details["labels"]


def test_matching_is_optimal():
    rng = np.random.default_rng(0)
    for _ in range(60):
        overlap = rng.integers(1, 6, (7, 7)) * (rng.random((7, 7)) < rng.uniform(0.1, 0.7))
        own, other = np.nonzero(overlap)
        match = best_matching(own, other, overlap[own, other].astype(float), 7)
        assert len(set(match[match >= 0])) == (match >= 0).sum()
        assert overlap[match >= 0, match[match >= 0]].sum() == overlap[linear_sum_assignment(-overlap)].sum()


def test_fixed_nodes_stay_as_they_start_and_the_rest_is_optimal():
    for seed in range(10):
        net = exhaustive.random_network(seed)
        start = net.nodes_frame().iloc[[0, 1, -1]].assign(community=["x", "y", "x"])
        found = mx.detect(net, "glouvain", start=start, fixed=start, restarts=10)
        labels, every = found.node_labels(), exhaustive.partitions(net.n_nodes)
        allowed = (every[:, 0] == every[:, -1]) & (every[:, 0] != every[:, 1])
        assert labels[0] == labels[-1] != labels[1]
        assert (
            found.details["modularity"]
            > exhaustive.values(exhaustive.modularity_matrix(net))[allowed].max() - 0.02
        )
    assert mx.detect(net, json.loads(json.dumps(found.spec))) == found


def test_actors_can_be_fixed_by_name():
    found = mx.detect(bridge(), "glouvain", start={"0": 1, "1": 1, "5": 2, "4": 3}, fixed=["0", "4", "5"])
    assert groups(found) in (["012", "34", "5"], ["012", "35", "4"])


@pytest.mark.parametrize(
    "start", ["side", [{"0", "5"}], {("0", "a"): 1, "0": 1, "5": [1]}, pd.Series({"0": 1, "5": 1})]
)
def test_a_start_in_any_form(start):
    net = bridge().with_attributes(pd.DataFrame({"side": ["x", "x"]}, index=["0", "5"]))
    labels = mx.detect(net, "glouvain", start=start, fixed=Text("0,5")).node_labels()
    assert labels[0] == labels[5]


def test_estimation_says_when_omega_is_only_its_cap():
    assert "only its cap" in mx.detect(bridge(), "glouvain", estimate=True).details["estimation"]


def test_many_sparse_layers_leave_no_single_move_that_gains():
    net = exhaustive.random_network(1, actors=30, layers=60, density=0.002)
    edges = net.to_frame().assign(source=lambda table: table.source + 30 * (table.layer % 10))
    net = mx.Multiplex.from_edges(edges)
    matrix = exhaustive.modularity_matrix(net)
    labels = mx.detect(net, "glouvain", tolerance=1e-12).node_labels()
    pull = (matrix + matrix.T - 2 * np.diag(matrix.diagonal())) @ np.eye(labels.max() + 2)[labels]
    assert (pull.max(axis=1) <= pull[np.arange(len(labels)), labels] + 1e-12).all()


def test_building_levels_in_several_calls_changes_nothing(monkeypatch):
    net = exhaustive.random_network(0, actors=40, layers=3, density=0.2)
    whole = mx.detect(net, "glouvain")
    # Compiled kernels keep the value that they were compiled with.
    monkeypatch.setattr(kernels, "ARCS_PER_CALL", 50)
    assert mx.detect(net, "glouvain") == whole


def test_threads_change_nothing(monkeypatch):
    net, _ = mx.generate("planted", actors=3000, layers=3, seed=1)
    results = []
    for threads in "12":
        monkeypatch.setenv("MXFRAME_THREADS", threads)
        results.append([mx.detect(net, "glouvain", restarts=restarts, omega=0.3) for restarts in (1, 2)])
    assert results[0] == results[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"coupling": "ordinal"}, "feb, jan, mar is only a guess"),
        ({"gamma": [1, 2]}, "2 values, but the network has 3 layers"),
        ({"layer_weights": {"jam": 2}}, "Did you mean 'jan'"),
        ({"coupling": [[0, 1, 0], [0, 0, 0], [0, 0, 0]]}, "must be symmetric"),
        ({"fixed": ["1"]}, "needs `start`"),
        ({"start": {"1": 0}, "fixed": "2"}, "'2' is fixed"),
        ({"start": {"1": [0, 1]}}, "several communities"),
    ],
)
def test_refusals(options, message):
    net = mx.Multiplex.from_edges(network(jan="12", feb="12", mar="12").to_frame())
    with pytest.raises(mx.MxframeError, match=message):
        mx.detect(net, "glouvain", **options)


def test_estimated_parameters_of_the_worked_example():
    triangles = np.array([0, 0, 0, 1, 1, 1] * 2, dtype=np.uint32)
    gamma, omega = fitted_parameters(Multislice(bridge(), coupling="ordinal"), triangles)
    assert (gamma, omega) == (pytest.approx(22 / 13 / math.log(12)), 1000)
    # With one actor astray f = 5/6 and p = 2/3; I = 20 and E = 7 + 80/12.
    triangles[-1] = 0
    contrast = math.log(20 / (41 / 3) / (6 / (37 / 3)))
    assert fitted_parameters(Multislice(bridge(), coupling="ordinal"), triangles)[1] == pytest.approx(
        math.log(5) / contrast
    )


def test_estimation_finds_communities_that_gamma_1_merges():
    net, truth = mx.generate("survey", family="PEP", actors=1500, size=10, p_ext=0.004, seed=1)
    plain, estimated = (mx.detect(net, "glouvain", estimate=flag) for flag in (False, True))
    assert estimated.details["gamma"] > 1
    assert mx.score(estimated, "ari", truth=truth) > 0.95 > mx.score(plain, "ari", truth=truth)


@pytest.mark.parametrize("seed", range(2))
def test_estimation_does_not_chase_noise_in_sparse_drifting_layers(seed):
    rng, n, steps = np.random.default_rng(seed), 120, 12
    group = rng.integers(4, size=(steps, n))
    for step in range(1, steps):
        group[step] = np.where(rng.random(n) < 0.97, group[step - 1], group[step])
    chance = np.where(group[:, :, None] == group[:, None, :], 0.06, 0.011)
    ties = np.triu(rng.random(chance.shape) < chance, 1)
    net = mx.Multiplex.from_layers((ties | ties.transpose(0, 2, 1)).astype(float))
    truth = mx.Communities.from_node_labels(net, group.ravel())
    found = mx.detect(net, "glouvain", coupling="ordinal", estimate=True)
    assert found.details["omega"] >= 1
    assert mx.score(found, "ari", truth=truth) > 0.5


@needs_data
def test_aucs():
    net = mx.read(DATA / "files/aucs/aucs.mpx")
    found = mx.detect(net, "glouvain")
    assert len(found) == 5
    assert found.details["modularity"] >= 0.66
    raw = mx.Communities.of(net, net.attributes.group.fillna("NA").to_dict())
    assert (len(raw), mx.score(raw, "modularity")) == (11, pytest.approx(0.6051733, abs=1e-7))
