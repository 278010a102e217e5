"""Null models as weighted products of vectors, and the sums that score a partition against one."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import ArrayLike

import mxframe as mx
from mxframe.utils.arrays import positions, ratio, reals
from mxframe.utils.threads import share_out
from mxframe_plugins.toolkit.compiling import indicator, lean_kernel
from mxframe_plugins.toolkit.modularity.kernels import Flags, Index
from mxframe_plugins.toolkit.modularity.level import constant, shares, threads_for


@attrs.frozen(eq=False)
class Product:
    """One term of a null model: it expects a tie of `weight * left[i] * right[j]` from vertex i to vertex j.

    In a multiplex network the vertices are the nodes, and a term holds between the nodes of each layer.

    Parameters
    ----------
    weight : float or array-like
        A number, or one per layer. A negative term draws vertices together.
    left, right : array-like
        A number per vertex. `right` is `left` by default.

    Examples
    --------
    >>> from mxframe_plugins.toolkit import Product
    >>> constant_potts = [Product(0.5, np.ones(6))]
    """

    weight: ArrayLike
    left: ArrayLike
    right: ArrayLike | None = None


def newman(graph: mx.Graph | mx.Multiplex, resolution: float = 1.0) -> list[Product]:
    """The null model of Newman's modularity: out-strength times in-strength, over the weight of the layer.

    Negative ties have a term of their own, which is subtracted (Gómez, Jensen and Arenas 2009).

    Parameters
    ----------
    graph : Graph or Multiplex
        A graph, or a multiplex network, in which each layer has its own strengths and weight.
    resolution : float
        A factor on the model; higher gives smaller communities.

    Returns
    -------
    list of Product

    Examples
    --------
    >>> from mxframe_plugins.toolkit import newman
    >>> newman(mx.Graph.from_edges(3, [0, 1], [1, 2]))
    [Product(weight=array([0.25]), left=array([1., 2., 1.]), right=None)]
    """
    return newman_terms(Layers.of(graph), resolution)


def newman_terms(layers: "Layers", resolution: float = 1.0) -> list[Product]:
    products = []
    for sign, part in layers.by_sign():
        leaving, entering = part.strengths()
        volume = layers.node_sums(leaving)
        scale = ratio(sign * resolution, volume)
        products.append(Product(scale, leaving, None if entering is leaving else entering))
    return products


class Layers(NamedTuple):
    """The edges of a multiplex network, or of a graph as its only layer."""

    source: mx.Ints
    target: mx.Ints
    weight: mx.Floats
    node_offsets: mx.Ints
    edge_offsets: mx.Ints
    directed: Flags
    #: Whether a weight may be negative.
    signed: bool

    @classmethod
    def of(cls, graph: mx.Graph | mx.Multiplex) -> "Layers":
        if isinstance(graph, mx.Multiplex):
            edges, directed = (graph.edge_source, graph.edge_target, graph.edge_weight), graph.directed
            offsets = graph.node_offsets, graph.edge_offsets
        else:
            edges, directed = (graph.source, graph.target, graph.weight), np.array([graph.directed])
            both = np.array([[0, graph.n_vertices], [0, graph.n_edges]])
            both.flags.writeable = False
            offsets = both[0], both[1]
        return cls(*edges, *offsets, directed, bool(edges[2].min(initial=0) < 0))

    @property
    def n_nodes(self) -> int:
        return int(self.node_offsets[-1])

    @property
    def entries(self) -> mx.Floats:
        """Per layer: an arc is one entry of its adjacency matrix, and an undirected edge is two."""
        return np.where(self.directed, 1.0, 2.0)

    def sums(self) -> mx.Floats:
        """The sum of each layer's adjacency matrix."""
        return self.entries * _sums(self.weight, self.edge_offsets)

    def volume(self) -> mx.Floats:
        """The same without signs."""
        return (self._replace(weight=np.abs(self.weight)) if self.signed else self).sums()

    def node_sums(self, values: mx.Floats) -> mx.Floats:
        """Per layer, from a value per node."""
        return _sums(values, self.node_offsets)

    def part(self, sign: float) -> "Layers":
        """The sizes of the weights that have this sign."""
        return self._replace(weight=np.maximum(sign * self.weight, 0.0), signed=False)

    def by_sign(self) -> list[tuple[float, "Layers"]]:
        return [(sign, self.part(sign)) for sign in (1.0, -1.0)] if self.signed else [(1.0, self)]

    def strengths(self) -> tuple[mx.Floats, mx.Floats]:
        """The sums of the adjacency matrices' rows and columns: one array twice, if no layer is directed."""
        leaving, entering = np.zeros(self.n_nodes), np.zeros(self.n_nodes)
        _add_strengths(constant(self.source), constant(self.target), constant(self.weight), leaving, entering)
        both = leaving + entering
        if not self.directed.any():
            return both, both
        directed = self.directed.repeat(np.diff(self.node_offsets))
        return np.where(directed, leaving, both), np.where(directed, entering, both)

    def inside(self, label: Index) -> mx.Floats:
        """The sum of each layer's adjacency entries inside communities."""
        edges = constant(self.source), constant(self.target), constant(self.weight)
        sums, n_layers = np.empty(len(self.directed)), len(self.directed)

        def add(some: slice) -> None:
            _add_inside(*edges, self.edge_offsets[some.start :], label, sums[some])

        share_out(add, shares(n_layers, 0, min(threads_for(len(self.weight)), n_layers or 1)))
        return self.entries * sums

    def leads(self, label: Index) -> mx.Floats:
        """Per node: the weight of its ties to the others in its community, less that of its ties out of it."""
        lead = np.zeros(self.n_nodes)
        _add_leads(constant(self.source), constant(self.target), constant(self.weight), label, lead)
        return lead


class Channels(NamedTuple):
    """A null model as squares: the sum over channels k of `coefficient[layer, k] * strength[k, i] * strength[k, j]`."""

    strength: mx.Floats
    coefficient: mx.Floats
    node_offsets: mx.Ints
    #: Whether the model may expect a negative tie.
    attracts: bool

    @classmethod
    def of(cls, null: list[Product], layers: Layers) -> "Channels":
        """From products of arrays. Communities see only x(i) y(j) + y(i) x(j), a difference of two squares."""
        strengths, coefficients, attracts = [], [], False
        for product in null:
            weight, left = np.asarray(product.weight), np.asarray(product.left)
            attracts |= bool(weight.min(initial=0) < 0 or left.min(initial=0) < 0)
            if product.right is None:
                strengths.append(left)
                coefficients.append(weight)
            else:
                right = np.asarray(product.right)
                strengths += [left + right, left - right]
                coefficients += [weight / 4, -weight / 4]
                attracts |= bool(right.min(initial=0) < 0)
        count = len(strengths)
        coefficient = np.array(coefficients).reshape(count, len(layers.directed)).T
        return cls(
            np.array(strengths).reshape(count, layers.n_nodes), coefficient, layers.node_offsets, attracts
        )

    def expected(self, label: Index) -> mx.Floats:
        """What the model expects of each layer's adjacency entries inside communities."""
        products = self.strength * self.fellows(label)
        return np.asarray((self.coefficient.T * _sums(products, self.node_offsets)).sum(axis=0))

    def fellows(self, label: Index) -> mx.Floats:
        """By channel and node: the strength of the node's community in its layer."""
        found, totals = np.empty(self.strength.shape), np.zeros(len(label))
        for strength, sums in zip(self.strength, found, strict=True):
            _add_fellows(strength, self.node_offsets, label, totals, sums)
        return found


def checked(null: Iterable[Product], layers: Layers) -> list[Product]:
    """A caller's products, with finite arrays of the right lengths."""
    n, n_layers, products = layers.n_nodes, len(layers.directed), []
    for at, product in enumerate(null if isinstance(null, Iterable) else [null]):
        if not isinstance(product, Product):
            raise mx.DataError(
                f"a null model is a list of Product, but term {at} is {type(product).__name__}"
            )
        name = f"term {at} of the null model"
        weight = _finite(product.weight, f"`weight` in {name}", {(), (n_layers,)}) * np.ones(n_layers)
        left = _finite(product.left, f"`left` in {name}", {(n,)})
        right = None if product.right is None else _finite(product.right, f"`right` in {name}", {(n,)})
        products.append(Product(weight, left, right))
    return products


def check_edges(graph: mx.Graph) -> None:
    """A graph's constructor takes any arrays, and kernels do not check their indices."""
    if not isinstance(graph, mx.Graph):
        raise mx.DataError(
            f"expected a Graph, not {type(graph).__name__}; for a Multiplex, use optimise_multiplex"
        )
    for ends in (graph.source, graph.target):
        if constant(ends).max(initial=0) >= graph.n_vertices:
            positions(ends, graph.n_vertices, "the ends of the edges")
    _finite(graph.weight, "the weights of the edges", {graph.source.shape} & {graph.target.shape})


def _sums(values: mx.Floats, offsets: mx.Ints) -> mx.Floats:
    """Along the last axis."""
    sums, filled = np.zeros((*values.shape[:-1], len(offsets) - 1)), offsets[1:] > offsets[:-1]
    sums[..., filled] = np.add.reduceat(values, offsets[:-1][filled], axis=-1)
    return sums


def _finite(given: ArrayLike, name: str, shapes: set[Any]) -> mx.Floats:
    values = reals(given, name)
    if values.shape not in shapes:
        wanted = " or ".join(map(str, sorted(shapes))) or "of both the sources and the targets"
        raise mx.DataError(f"{name} must have the shape {wanted}, not {values.shape}")
    if not (finite := np.isfinite(values)).all():
        raise mx.DataError(
            f"{name} must be finite, but entry {finite.argmin()} is {values.flat[finite.argmin()]}"
        )
    return values


@lean_kernel
def _add_strengths(
    source: Index, target: Index, weight: mx.Floats, leaving: mx.Floats, entering: mx.Floats
) -> None:
    for edge in range(len(source)):
        leaving[source[edge]] += weight[edge]
        entering[target[edge]] += weight[edge]


@lean_kernel
def _add_inside(
    source: Index, target: Index, weight: mx.Floats, starts: mx.Ints, label: Index, sums: mx.Floats
) -> None:
    """Per layer: the weight of the edges inside communities."""
    for layer in range(len(sums)):
        inside = 0.0
        for edge in range(np.uint64(starts[layer]), np.uint64(starts[layer + 1])):
            inside += weight[edge] * indicator(label[source[edge]] == label[target[edge]])
        sums[layer] = inside


@lean_kernel
def _add_leads(source: Index, target: Index, weight: mx.Floats, label: Index, lead: mx.Floats) -> None:
    for edge in range(len(source)):
        u, v = source[edge], target[edge]
        tie = weight[edge] * (2 * (label[u] == label[v]) - 1 - (u == v))
        lead[u] += tie
        lead[v] += tie


@lean_kernel
def _add_fellows(
    strength: mx.Floats, starts: mx.Ints, label: Index, totals: mx.Floats, sums: mx.Floats
) -> None:
    """`totals` is zero before and after."""
    for layer in range(len(starts) - 1):
        first, stop = np.uint64(starts[layer]), np.uint64(starts[layer + 1])
        for node in range(first, stop):
            totals[label[node]] += strength[node]
        for node in range(first, stop):
            sums[node] = totals[label[node]]
        for node in range(first, stop):
            totals[label[node]] = 0.0
