import numpy as np
import pytest
from scipy import sparse

import mxframe as mx
from mxframe_plugins.toolkit.modularity import kernels, leiden, level, visiting
from mxframe_plugins.toolkit.modularity.level import Edges, Level, Rows, numbers


def matrix(rows, width):
    return sparse.csr_array((rows.value, rows.column, rows.starts), (len(rows.starts) - 1, width)).toarray()


def random_edges(rng, n, count, unit=None):
    return Edges(*rng.integers(n, size=(2, count)), rng.random(count), numbers(n) if unit is None else unit)


def test_rows_are_the_same_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(level, "_ARCS_WORTH_A_THREAD", 10)
    monkeypatch.setattr(kernels, "ARCS_PER_CALL", 700)
    rng, n = np.random.default_rng(0), 80
    parts = [
        random_edges(rng, 200, count, rng.integers(n, size=200, dtype=np.uint32)) for count in (2000, 0, 3)
    ]
    group = np.minimum(rng.geometric(0.3, n) - 1, 8).astype(np.uint32)
    ties = np.zeros((n, n))
    for part in parts:
        np.add.at(ties, (part.unit[part.source], part.unit[part.target]), part.weight)
    ties, member = (ties + ties.T) * (1 - np.eye(n)), np.eye(9)[group]
    runs = []
    for threads in "125":
        monkeypatch.setenv("MXFRAME_THREADS", threads)
        rows = Rows.linking(n, parts)
        merged, stacked = rows.added(group, 9), rows.added(group, 9, n)
        assert matrix(rows, n) == pytest.approx(ties)
        assert matrix(merged, 9) == pytest.approx(member.T @ ties @ member * (1 - np.eye(9)))
        assert matrix(stacked, n) == pytest.approx(member.T @ ties)
        runs.append([array.tolist() for array in (*rows, *merged, *stacked)])
    assert runs[0] == runs[1] == runs[2]


@pytest.fixture
def in_batches(monkeypatch):
    monkeypatch.setattr(visiting, "_ARCS_WORTH_A_BATCH", 1)
    monkeypatch.setattr(level, "_ARCS_WORTH_A_THREAD", 10)


@pytest.mark.parametrize("batches", [False, True])
@pytest.mark.parametrize("degree", [3, 8, 30])
@pytest.mark.parametrize("seed", range(3))
def test_no_unit_that_gains_is_left_unvisited(degree, seed, batches, request):
    """Without a null model only a neighbour's move can unsettle a unit, so the moves must end in an optimum."""
    if batches:
        request.getfixturevalue("in_batches")
    rng, n = np.random.default_rng(seed), 300
    source = rng.integers(n, size=n * degree // 2)
    edges = Edges(
        source, (source + rng.integers(1, 20, len(source))) % n, rng.random(len(source)), numbers(n)
    )
    rows, label = Rows.linking(n, [edges]), numbers(n)
    leiden.move(Level(rows, Rows.dense(np.zeros((1, n)), n), np.ones(1)), label, np.zeros(n, dtype=bool), rng)
    pull = matrix(rows, n) @ np.eye(n)[label]
    assert len(set(label)) > 2
    assert pull[np.arange(n), label] == pytest.approx(pull.max(axis=1))


def random_level(rng, n, channels, signed):
    """A level, and the matrix of what each pair of its units scores together. Each unit has one channel."""
    edges = random_edges(rng, n, 10 * n)
    rows = Rows.linking(n, [edges._replace(weight=edges.weight - 0.3 * signed)])
    strengths = Rows(numbers(n + 1), rng.integers(channels, size=n, dtype=np.uint32), rng.random(n))
    strength, coefficient = matrix(strengths, channels), np.full(channels, 0.3 * channels)
    return Level(rows, strengths, coefficient, signed), matrix(rows, n) - strength * coefficient @ strength.T


@pytest.mark.parametrize(("channels", "signed"), [(1, False), (3, False), (60, False), (2, True)])
@pytest.mark.parametrize("seed", range(3))
def test_batches_never_lose_and_do_not_depend_on_threads(channels, signed, seed, in_batches, monkeypatch):
    rng, n = np.random.default_rng(seed), 200
    problem, score = random_level(rng, n, channels, signed)
    start, fixed = rng.integers(8, size=n, dtype=np.uint32), rng.random(n) < 0.1
    label, values = start.copy(), []
    with mx.watch(lambda _: values.append(score[label[:, None] == label].sum())):
        leiden.move(problem, label, fixed, rng)
    assert len(values) > 16
    assert np.diff(values).min() > -1e-9
    assert values[-1] > values[0]
    assert (label[fixed] == start[fixed]).all()
    runs = []
    for threads in "125":
        monkeypatch.setenv("MXFRAME_THREADS", threads)
        runs.append(leiden.improve(problem, numbers(n), np.random.default_rng(seed), refine=False).tolist())
    assert runs[0] == runs[1] == runs[2]
