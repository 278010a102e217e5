import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import mxframe as mx

STILL = {"births": 0, "deaths": 0, "merges": 0, "splits": 0}
#: Five actors in four layers, whose measures agree with teneto and the Network Community Toolbox.
EXAMPLE = "11122", "11121", "12221", "12323"


def result(*layers, names=None):
    """A word per layer and a letter per actor: its community, "-" for none, or "." if it is absent."""
    rows = [
        (actor, names[at] if names else at, label.strip("-"))
        for at, word in enumerate(layers)
        for actor, label in enumerate(word)
        if label != "."
    ]
    table = pd.DataFrame(rows, columns=["actor", "layer", "community"])
    net = mx.Multiplex.from_edges(pd.DataFrame(columns=["source", "target", "layer"]), nodes=table)
    return mx.Communities.from_frame(net, table)


def happenings(found, **options):
    events = mx.track(found, **options).events
    return [(row.layer, row.event, len(row.before), len(row.after)) for row in events.itertuples()]


def scrambled(found):
    """The same groups, with labels that mean nothing from one layer to the next."""
    shuffle = np.random.default_rng(0).permuted(
        np.tile(np.arange(len(found)), (found.network.n_layers, 1)), axis=1
    )
    return mx.Communities.from_nodes(found.network, found.node, shuffle[found.layer, found.community])


@pytest.mark.parametrize("match", [True, False])
def test_the_measures_of_the_worked_example(match):
    history = mx.track(result(*EXAMPLE), match=match)
    expected = [[0, 1, 2, 0, 2], [0, 1.5, 3, 0, 3], [0, 1, 1, 0, 0], [0, 0, 1, 0, 2]]
    assert list(history.actors) == ["flexibility", "promiscuity", "cohesion", "disjointedness"]
    np.testing.assert_allclose(history.actors.T, np.array(expected) / 3)
    allegiance = history.allegiance()
    assert [allegiance.loc[pair] for pair in [(0, 1), (1, 2), (0, 3), (4, 4)]] == [1 / 2, 3 / 4, 0, 1]
    assert history.allegiance([2, 1]).to_numpy().tolist() == [[1, 3 / 4], [3 / 4, 1]]
    systems = [{0, 1, 2}, {3, 4}]
    np.testing.assert_allclose(history.recruitment(systems), [1 / 2, 5 / 8, 5 / 8, 1 / 4, 1 / 4])
    np.testing.assert_allclose(history.integration(systems), [1 / 4, 3 / 8, 3 / 8, 1 / 4, 5 / 12])


def test_layers_without_an_order_are_compared_in_pairs():
    history = mx.track(result(*EXAMPLE, names=["chat", "lunch", "mail", "work"]))
    np.testing.assert_allclose(history.actors["flexibility"], [0, 2 / 3, 5 / 6, 0, 5 / 6])
    assert history.events.empty
    assert history.change_points.empty
    assert "no known order" in history.summary()


def test_stationarity():
    assert mx.track(result("aaaa.", "bbb.b", "ccc.c")).communities["stationarity"].tolist() == pytest.approx(
        [0.8]
    )


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        (["aaaabbb", "ccccccc"], [(1, "merge", 2, 1)]),
        (["aaaaaaa", "bbbbccc"], [(1, "split", 1, 2)]),
        (["aaabbbcccdddeee", "a" * 15], [(1, "merge", 5, 1)]),
        (["a" * 15, "aaabbbcccdddeee"], [(1, "split", 1, 5)]),
        (["aaa...", "aaabbb", "...bbb"], [(1, "birth", 0, 1), (2, "death", 1, 0)]),
        (["aaabbb", "aaa---"], [(1, "death", 1, 0)]),
        (["aaaabbbbcccc", "aaaabbbbaabb"], [(1, "death", 1, 0)]),
        (["aaaaaabbbbbb", "aaaaccccbbbb"], [(1, "birth", 0, 1)]),
        (["aaa...", "...aaa"], [(1, "birth", 0, 1), (1, "death", 1, 0)]),
        (["aaabbb", "aaa...", "...aaa", "bbbaaa"], []),
        (["aaaabbbb", "aaabbbba"], []),
        (["aaaaa", "aaabb", "aaaaa"], []),
        (["aaaaaabbbbbb", "aaaaaaaaabbb", "a" * 12], [(2, "merge", 2, 1)]),
        (["a" * 20 + "b" * 20, "a" * 18 + "cccc" + "b" * 18, "a" * 20 + "b" * 20], []),
        (["aaa"], []),
        (["---", "---"], []),
    ],
)
def test_events(layers, expected):
    assert happenings(result(*layers)) == expected
    assert mx.track(result(*layers)).summary()


def test_a_new_label_for_the_same_members_is_no_event():
    assert happenings(result("aaabbb", "aaaccc"), match=False) == []
    assert happenings(result("aaaaa", "aaabb"), min_size=2) == [(1, "split", 1, 2)]


def test_communities_that_mingle_get_their_identities_back():
    history = mx.track(result("aaaaabbbb", "aaaaabbbb", "ccccccccc", "ddd..eeee"))
    assert history.events[["before", "after"]].to_numpy().tolist() == [[(0, 1), (0,)], [(0,), (0, 1)]]
    assert history.to_frame().query("layer == 3")["community"].tolist() == [0, 0, 0, 1, 1, 1, 1]


@pytest.mark.parametrize("shape", [{}, {"spread": 5}, {"absence": 0.3}, {"switching": 0.15}])
def test_planted_events_are_read_from_the_truth_whatever_its_labels(shape):
    for seed in range(3):
        _, truth = mx.generate("stream", seed=seed, degree=1, actors=400, **shape)
        history = mx.track(scrambled(truth))
        assert history.tracked == mx.track(truth).tracked
        planted = [[event["time"], event["event"]] for event in truth.details["events"]]
        assert history.events[["time", "event"]].to_numpy().tolist() == planted


def test_change_points_stand_out_from_steady_switching():
    net, truth = mx.generate("stream", switching=0.05, degree=1, **STILL)
    assert mx.track(truth).change_points.empty
    labels = truth.node_labels().reshape(20, -1)
    labels[7:, :90] = np.roll(labels[7:, :90], 1, axis=1)
    history = mx.track(mx.Communities.from_node_labels(net, labels.ravel()))
    assert history.events.empty
    assert history.change_points["time"].tolist() == [7]


def test_runs_are_averaged():
    merged, apart = result("aaaabbb", "aaaaaaa"), result("aaaabbb", "aaaabbb")
    history = mx.track([apart, merged, merged, merged])
    assert history.actors["flexibility"].tolist() == [0] * 4 + [0.75] * 3
    assert history.allegiance().loc[0, 6] == 3 / 8
    assert history.events[["event", "support"]].to_numpy().tolist() == [["merge", 0.75]]
    assert "0 and 1 merge into 0" in history.summary()


def test_overlaps_and_bad_input():
    net = result("aaaaa", "aaaaa").network
    overlapping = mx.Communities.of(net, [{0, 1, 2, 3}, {3, 4}])
    assert mx.track(overlapping).tracked.actor_sets() == [{0, 1, 2, 3}, {4}]
    for bad, message in [
        (net, "not Multiplex"),
        ([], "no results"),
        ([overlapping, result("aa")], "different"),
    ]:
        with pytest.raises(mx.DataError, match=message):
            mx.track(bad)
    with pytest.raises(mx.LimitError, match="15,000 actors"):
        mx.track(result("a" * 15_001)).allegiance()


def test_the_summary_shows_unix_times_as_dates():
    found, starts = result("aaabbb", "aaaaaa"), np.array([1_700_000_000, 1_700_000_060]) - 20
    found = mx.Communities.from_nodes(
        found.network.with_windows(starts, starts + 60), found.node, found.community
    )
    assert "2023-11-14 22:14  0 and 1 merge into 0" in mx.track(found).summary()
    assert mx.track(found).events["time"].tolist() == [1_700_000_040]


def bars(ax):
    """The distinct left sides of the bars."""
    return sorted({path.vertices[:, 0].min() for path in ax.collections[0].get_paths()})


def test_the_plot_leaves_no_step_out_unmarked():
    ax = mx.plot.flows(result(*["aabb"] * 18), Figure().subplots())
    assert len(bars(ax)) == 18
    ax = mx.plot.flows(result(*["aabb"] * 301), Figure().subplots())
    assert "One layer in 2 is shown" in ax.get_title("left")


def test_the_plot_stands_on_a_time_axis_and_marks_events():
    found = result("aaabbb", "aaabbb", "aaaaaa")
    net = found.network.with_windows([0, 10, 70], [10, 20, 80])
    ax = mx.plot.flows(
        mx.track(mx.Communities.from_nodes(net, found.node, found.community)), Figure().subplots()
    )
    assert bars(ax) == [0, 10, 70]
    assert [(line.get_label(), list(line.get_xdata())) for line in ax.lines] == [("merge", [70])]


def test_a_split_is_marked_on_the_new_part_in_the_layer_of_the_event():
    history = mx.track(result("aaaaaaa", "aaaaaaa", "aaaabbb", "aaaabbb"))
    ax = mx.plot.flows(history, Figure().subplots())
    ((x, y),) = ax.lines[0].get_xydata()
    assert (ax.lines[0].get_label(), x) == ("split", bars(ax)[2])
    (under,) = [path for path in ax.collections[0].get_paths() if path.contains_point((x + 1e-6, y))]
    assert np.ptp(under.vertices[:, 1]) == pytest.approx(3)


@pytest.mark.parametrize("seed", range(4))
def test_heavy_absence_makes_no_events(seed):
    _, truth = mx.generate("stream", seed=seed, actors=400, k=8, degree=2, absence=0.75)
    assert mx.track(truth).events["layer"].tolist() == [event["layer"] for event in truth.details["events"]]
