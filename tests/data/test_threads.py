"""Threads may share a network."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import mxframe as mx

COUNT = 20_000


def twice_at_once(function, *arguments):
    start = threading.Barrier(2)

    def run(_):
        start.wait()
        return function(*arguments, strict=False).tolist()

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(run, range(2)))


@pytest.fixture(scope="module")
def pickled():
    """The actors and the layers are both named 0, 3, 6 and so on."""
    names = np.arange(COUNT) * 3
    edges = pd.DataFrame({"source": names, "target": np.roll(names, 1), "layer": names})
    return pickle.dumps(mx.Multiplex.from_edges(edges))


@pytest.mark.parametrize("find", [mx.Multiplex.find_actors, mx.Multiplex.find_layers])
def test_the_first_lookups_may_come_at_the_same_moment(pickled, find):
    for _ in range(20):
        assert twice_at_once(find, pickle.loads(pickled), [3 * COUNT - 3, 1]) == [[COUNT - 1, -1]] * 2
