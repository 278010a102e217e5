"""A single weighted graph: what a flattener returns and a detector takes."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mxframe.data import matrices
from mxframe.data.weights import signed_totals
from mxframe.errors import DataError
from mxframe.utils.arrays import (
    Floats,
    Ints,
    checked_positions,
    frozen_floats,
    frozen_ints,
    narrow_keys,
    reals,
    sealed,
)

if TYPE_CHECKING:
    import igraph
    from scipy import sparse


@attrs.frozen(eq=False, repr=False, slots=False)
class Graph:
    """A graph with a single layer: what a flattener makes and a detector is given.

    Build one with `from_edges` or `from_scipy`. Its edges are distinct and sorted by their ends. An
    undirected edge is held once, with `source <= target`.

    Attributes
    ----------
    n_vertices : int
        The vertices are numbered from 0 to one less than this.
    source, target : numpy.ndarray of int
        The two ends of each edge.
    weight : numpy.ndarray of float
        The weight of each edge, which is never 0.
    directed : bool
        Whether edges run from source to target.

    Examples
    --------
    >>> graph = mx.Graph.from_edges(3, source=[0, 1, 1], target=[1, 0, 2])
    >>> graph.source.tolist(), graph.target.tolist(), graph.weight.tolist()
    ([0, 1], [1, 2], [2.0, 1.0])
    """

    n_vertices: int
    source: Ints = attrs.field(converter=frozen_ints)
    target: Ints = attrs.field(converter=frozen_ints)
    weight: Floats = attrs.field(converter=frozen_floats)
    directed: bool = False

    @classmethod
    def from_edges(
        cls,
        n_vertices: int,
        source: ArrayLike,
        target: ArrayLike,
        weight: ArrayLike | None = None,
        *,
        directed: bool = False,
    ) -> Graph:
        """Build a graph from a list of edges. Repeated edges add up, and a sum of 0 is no edge.

        Parameters
        ----------
        n_vertices : int
            The number of vertices.
        source, target : array-like of int
            The two ends of each edge.
        weight : array-like of float, optional
            By default each edge weighs 1.
        directed : bool
            Whether edges run from source to target.

        Returns
        -------
        Graph
            The graph.
        """
        tails = checked_positions(source, n_vertices, "sources")
        heads = checked_positions(target, n_vertices, "targets")
        weights = None if weight is None else reals(weight, "weights")
        if len(heads) != len(tails) or (weights is not None and weights.shape != tails.shape):
            raise DataError("sources, targets and weights must have the same length")
        if not directed:
            tails, heads = np.minimum(tails, heads), np.maximum(tails, heads)
        if weights is not None and (wrong := ~np.isfinite(weights)).any():
            at = np.argmax(wrong)
            raise DataError(f"edge ({tails[at]}, {heads[at]}) has weight {weights[at]}; it must be finite")
        keys, unpack = narrow_keys(tails, heads)
        keys, weights = signed_totals(keys, weights)
        source, target = map(sealed, unpack(keys))
        return cls(int(n_vertices), source, target, sealed(weights), directed)._keeping(weights != 0)

    @classmethod
    def from_scipy(cls, matrix: Any, *, directed: bool | None = None) -> Graph:
        """Build a graph from an adjacency matrix.

        Parameters
        ----------
        matrix : sparse matrix or array-like
            Square, with the weight of each edge.
        directed : bool, optional
            By default the graph is directed only if the matrix is not symmetric.

        Returns
        -------
        Graph
            With a vertex for each row.
        """
        matrix = matrix if hasattr(matrix, "shape") else reals(matrix, "a matrix's entries")
        size = matrices.side(matrix)
        graph = cls(size, *matrices.edges_of(matrix, range(size), directed=bool(directed)))
        return graph if directed or directed is None else graph.undirected()

    @property
    def n_edges(self) -> int:
        """The number of edges. An undirected edge counts once."""
        return len(self.source)

    @cached_property
    def weighted(self) -> bool:
        """Whether some edge has a weight other than 1."""
        return bool((self.weight != 1).any())

    @cached_property
    def signed(self) -> bool:
        """Whether some edge has a negative weight."""
        return bool(self.weight.min(initial=0) < 0)

    def positive_part(self) -> Graph:
        """Without the edges of negative weight."""
        return self._keeping(self.weight > 0)

    def magnitudes(self) -> Graph:
        """With the absolute value of each weight."""
        return attrs.evolve(self, weight=np.abs(self.weight))

    def undirected(self) -> Graph:
        """Without directions; the weights of opposite arcs add up."""
        return (
            Graph.from_edges(self.n_vertices, self.source, self.target, self.weight)
            if self.directed
            else self
        )

    def without_loops(self) -> Graph:
        """Without the edges that join a vertex to itself."""
        return self._keeping(self.source != self.target)

    def _keeping(self, keep: NDArray[np.bool_]) -> Graph:
        if keep.all():
            return self
        return Graph(self.n_vertices, self.source[keep], self.target[keep], self.weight[keep], self.directed)

    def to_scipy(self) -> sparse.csr_array:
        """A new adjacency matrix, symmetric if undirected, with each loop once on the diagonal."""
        from scipy import sparse

        shape = (self.n_vertices, self.n_vertices)
        matrix = sparse.csr_array((self.weight, (self.source, self.target)), shape=shape, copy=True)
        return matrix if self.directed else matrix + sparse.triu(matrix, 1, format="csr").T

    def to_igraph(self) -> igraph.Graph:
        """With the edge attribute `weight`."""
        import igraph

        ends = list(zip(self.source.tolist(), self.target.tolist(), strict=True))
        return igraph.Graph(self.n_vertices, ends, self.directed, edge_attrs={"weight": self.weight.tolist()})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and all(
            map(np.array_equal, self.__reduce__()[1], other.__reduce__()[1])
        )

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        return Graph, attrs.astuple(self, recurse=False)

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<Graph: {self.n_vertices:,} vertices, {self.n_edges:,} {kind} edges>"
