import gc

import pytest


def pytest_collection_finish():
    # Every full collection would otherwise walk through all the imported libraries.
    gc.freeze()


@pytest.fixture
def few_rewirings(monkeypatch):
    """For tests that make a report on a tiny network, and do not look at its p-values."""
    monkeypatch.setattr("mxframe_plugins.metrics.significance._MOST_RUNS", 10)
