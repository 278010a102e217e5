import numpy as np
import pytest

from mxframe_plugins.solvers.auto.parts import Part
from mxframe_plugins.toolkit.holdout.pairs import PairedTies


@pytest.fixture(params=range(3))
def seed(request):
    return request.param


@pytest.fixture
def part_of(seed):
    """A whole network as the part that is searched."""
    return lambda net: Part(PairedTies.of(net), np.random.default_rng(seed))


@pytest.fixture
def few_splits(monkeypatch):
    """Split a small network about as often as a large one, which takes far less time."""
    monkeypatch.setattr("mxframe_plugins.solvers.auto.halves.SAMPLE", 1000)


@pytest.fixture
def calls(monkeypatch):
    """`calls(owner, name)` is a list that gains the arguments of each call of that function."""

    def record(owner, name):
        made, function = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: made.append(given) or function(*given))
        return made

    return record
