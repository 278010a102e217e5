from typing import Annotated

from numpy.random import Generator

import mxframe as mx
from mxframe_plugins.toolkit.modularity.models import Null, named_model
from mxframe_plugins.toolkit.modularity.optimiser import partition


@mx.plugin
class Louvain:
    """Maximise modularity by moving vertices and merging communities, level by level.

    Unlike in the paper, only the neighbours of a moved vertex are visited again, a large level gets two sweeps at
    most before merging, and vertices move once more on the way back down the levels. A directed graph is scored by
    Leicht and Newman's modularity, and a signed one by that of Gómez, Jensen and Arenas.
    """

    resolution: Annotated[float, mx.Option("Higher gives smaller communities.", ge=0, le=1e12)] = 1.0
    null: Null = "newman"

    traits = mx.Traits(weighted=True, directed=True, signed=True)
    paper = "Blondel, Guillaume, Lambiotte and Lefebvre, Journal of Statistical Mechanics, 2008"

    @mx.hookimpl
    def detect(self, graph: mx.Graph, rng: Generator) -> mx.Ints:
        return partition(named_model(graph, self.null), rng, self.resolution, refine=False, passes=1)
