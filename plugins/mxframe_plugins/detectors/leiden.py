from typing import Annotated

from numpy.random import Generator

import mxframe as mx
from mxframe_plugins.toolkit.modularity.models import Null, named_model
from mxframe_plugins.toolkit.modularity.optimiser import partition


@mx.plugin
class Leiden:
    """Maximise modularity as Louvain does, but refine communities before merging, so that they stay connected.

    Unlike in the paper, refinement takes the best merge instead of a random one, and does not test parts for
    being well connected. A large level whose vertices start alone gets two sweeps at most. A directed graph is scored
    by Leicht and Newman's modularity, and a signed one by that of Gómez, Jensen and Arenas.
    """

    resolution: Annotated[float, mx.Option("Higher gives smaller communities.", ge=0, le=1e12)] = 1.0
    iterations: Annotated[int, mx.Option("Passes, each starting from the last.", ge=1)] = 2
    null: Null = "newman"

    traits = mx.Traits(weighted=True, directed=True, signed=True)
    paper = "Traag, Waltman and van Eck, Scientific Reports 9, 2019"

    @mx.hookimpl
    def detect(self, graph: mx.Graph, rng: Generator) -> mx.Ints:
        return partition(
            named_model(graph, self.null), rng, self.resolution, refine=True, passes=self.iterations
        )
