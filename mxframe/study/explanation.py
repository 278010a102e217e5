"""What holds each community together, who lies between them, and how alike the layers are."""

from __future__ import annotations

from functools import cached_property
from typing import Literal

import attrs
import numpy as np
import pandas as pd
from scipy import sparse

import mxframe as mx
from mxframe.study import association
from mxframe.study.incidence import gathered, incidence, node_incidence, ranked
from mxframe.utils.arrays import pack, ratio
from mxframe.utils.chance import LEVEL, readable
from mxframe.utils.tables import Sections, Shown
from mxframe.utils.text import counted, did_you_mean

MOST_CELLS = 100_000_000
_CENTRAL = 3
_ROWS, _LAYERS = 12, 10


def explain(found: mx.Communities) -> Explanation:
    """Explain a result: the layers that hold each community together, the attributes it follows, and the bridges.

    Support here is measured on the edges that chose the communities, so it is above 1 even in noise.
    `mx.significance` says whether they are real.

    Parameters
    ----------
    found : Communities
        A method's result, or given groups.

    Returns
    -------
    Explanation
        Its tables are each computed when they are first read.

    Examples
    --------
    >>> import mxframe as mx
    >>> net = mx.Multiplex.from_layers({"work": np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])}, actors=list("abc"))
    >>> mx.explain(mx.Communities.of(net, [{"a", "b"}, {"c"}])).bridges.index.tolist()
    ['c', 'b']
    """
    if not isinstance(found, mx.Communities):
        raise mx.DataError(f"expected Communities, as from mx.detect, not {type(found).__name__}")
    return Explanation(found)


@attrs.frozen(eq=False, repr=False, slots=False)
class Explanation(Shown):
    """What `mx.explain` returns: tables that show what holds each community together, and who lies between
    them.

    Attributes
    ----------
    found : Communities
        The communities that are explained.

    Examples
    --------
    >>> network, truth = mx.testing.planted_groups(sizes=(6, 7, 8), layers=2)
    >>> explanation = mx.explain(truth)
    >>> explanation.support.shape, len(explanation.bridges)
    ((3, 2), 4)
    """

    found: mx.Communities

    def to_frame(self) -> pd.DataFrame:
        """A row for each community and layer in which it has nodes.

        `inside` is the weight of its internal edges, and `expected` what edges placed at random between the same
        degrees would give. `support` is their ratio; `modularity` is their difference as a share of the layer.
        """
        return self._cells.assign(layer=self.found.network.layer_names.take(self._cells["layer"]))

    @cached_property
    def support(self) -> pd.DataFrame:
        """Communities by layers: internal weight over its expectation. Missing where the nodes have no edges."""
        shape = len(self.found), self.found.network.n_layers
        _check_size(*shape)
        values = np.full(shape, np.nan)
        values[self._cells["community"], self._cells["layer"]] = self._cells["support"]
        return pd.DataFrame(values, pd.RangeIndex(shape[0], name="community"), self._layer_index)

    @cached_property
    def communities(self) -> pd.DataFrame:
        """A row per community: its size and support, the layers that hold it together, and its central actors.

        `layers` are those with more weight inside than expected, greatest excess first. `central` are the three
        actors with the most weight inside.
        """
        found, network, count = self.found, self.found.network, len(self.found)
        sums = self._cells.groupby("community")[["inside", "expected"]].sum()
        excess = (self._cells["inside"] - self._cells["expected"]).to_numpy()
        held = np.flatnonzero(excess > 1e-9 * self._cells["expected"].to_numpy())
        community, layer = self._cells["community"].to_numpy()[held], self._cells["layer"].to_numpy()[held]
        order, _ = ranked(community, excess[held])
        members = pd.Series(self._inside).groupby([found.community, found.actor]).sum()
        owner, actor = (members.index.get_level_values(level).to_numpy() for level in (0, 1))
        best, place = ranked(owner, members.to_numpy())
        central = best[place < _CENTRAL]
        columns = {
            "actors": np.bincount(owner, minlength=count),
            "nodes": found.sizes,
            "support": ratio(sums["inside"].to_numpy(), sums["expected"].to_numpy(), np.nan),
            "layers": gathered(community[order], network.layer_names.take(layer[order]).tolist(), count),
            "central": gathered(owner[central], network.actor_names.take(actor[central]).tolist(), count),
        }
        return pd.DataFrame(columns, pd.RangeIndex(count, name="community"))

    @cached_property
    def actors(self) -> pd.DataFrame:
        """A row per actor: its communities, and how far it lies between them.

        `outside` is the weight of its edges to nodes in other communities only, and `share` that as a share of
        all its edges. It `overlaps` if a node of it is in several communities, and `changes` if its communities
        differ between the layers in which it has any.
        """
        found, network, count = self.found, self.found.network, self.found.network.n_actors
        members, source, target = node_incidence(found), network.edge_source, network.edge_target
        placed = found.counts > 0
        crossing = (
            placed[source] & placed[target] & (members[source].multiply(members[target]).sum(axis=1) == 0)
        )

        def by_actor(weights: mx.Floats) -> mx.Floats:
            ends = [np.bincount(network.node_actor[end], np.abs(weights), count) for end in (source, target)]
            return np.add(*ends, dtype=float)

        outside = by_actor(network.edge_weight * crossing)
        nodes = incidence(found.actor, found.community, (count, len(found))).tocoo()
        absent_somewhere = nodes.data < np.bincount(network.node_actor, placed, count)[nodes.row]
        columns = {
            "communities": gathered(nodes.row, nodes.col.tolist(), count),
            "outside": outside,
            "share": ratio(outside, by_actor(network.edge_weight)),
            "overlaps": np.bincount(network.node_actor, found.counts > 1, count) > 0,
            "changes": np.bincount(nodes.row, absent_somewhere, count) > 0,
        }
        return pd.DataFrame(columns, network.actor_names.rename("actor"))

    @cached_property
    def bridges(self) -> pd.DataFrame:
        """The actors that overlap, change community, or have edges to another one: most weight outside first."""
        table = self.actors.query("outside > 0 or overlaps or changes")
        return table.sort_values(["outside", "share"], ascending=False, kind="stable")

    @cached_property
    def attributes(self) -> pd.DataFrame:
        """A row per attribute of the actors, the most telling first: how closely the communities follow it.

        `strength` is 0 at chance and 1 where the community tells the value, or the reverse. `p` is corrected
        for the number of attributes. An actor counts in the community that holds most of its nodes, and `actors`
        are those with a community and a value. Whole numbers with up to ten values are taken as categories.
        """
        return association.followed(self.found)

    @cached_property
    def marks(self) -> pd.DataFrame:
        """A row for each value of an attribute that marks a community, with `p` corrected for all that were tried.

        `inside` and `outside` are the shares of actors with that value. For a numeric attribute the value is
        "high" or "low", and they are the means.
        """
        return association.marks(self.found)

    def attribute_sections(self) -> Sections:
        """The attributes and the marks under their headings; nothing if no attribute could be tested."""
        table = self.attributes.dropna(subset="p")
        if table.empty:
            return []
        followed = int((table["p"] <= LEVEL).sum())
        heading = f"The communities follow {followed or 'none'} of {counted(len(table), 'attribute')} beyond chance:"
        marks = self.marks.query(f"community < {_ROWS}").groupby("community").head(_CENTRAL)
        return [
            (heading, readable(table.head(_ROWS))),
            *([("What marks each community:", readable(marks))] if len(marks) else []),
        ]

    def similarity(self, by: Literal["edges", "actors", "communities"] = "edges") -> pd.DataFrame:
        """Measure how alike each two layers are, by the Jaccard index.

        Parameters
        ----------
        by : {"edges", "actors", "communities"}
            Compare their edges, whatever the weight and direction; their actors; or the memberships of the
            actors that they share.

        Returns
        -------
        pandas.DataFrame
            Layers by layers. A value is missing where two layers have nothing to compare.
        """
        found, network = self.found, self.found.network
        _check_size(network.n_layers, network.n_layers)
        if by == "edges":
            ends = network.node_actor[network.edge_source], network.node_actor[network.edge_target]
            holds = self._holds(network.edge_layer, np.minimum(*ends), np.maximum(*ends))
        elif by == "actors":
            holds = self._present
        elif by == "communities":
            holds = self._holds(found.layer, found.actor, found.community)
        else:
            choices = ["edges", "actors", "communities"]
            raise mx.OptionError(f"layers cannot be compared by {by!r}. {did_you_mean(by, choices)}")
        both = (holds @ holds.T).toarray()
        own = np.diag(both)[:, None]
        if by == "communities":
            own = (incidence(found.layer, found.actor, self._present.shape) @ self._present.T).toarray()
        return pd.DataFrame(ratio(both, own + own.T - both, np.nan), self._layer_index, self._layer_index)

    def sections(self) -> Sections:
        """The parts of the summary, each a heading with a table or None."""
        count, network = len(self.found), self.found.network
        if not count:
            return [("0 communities, so there is nothing to explain.", None)]
        largest = self.communities.head(_ROWS)
        cells = self.to_frame().query(f"community < {_ROWS}")
        layers = cells.groupby("layer", sort=False)["inside"].sum().nlargest(_LAYERS).index
        support = cells.pivot(index="community", columns="layer", values="support")
        return [
            (
                counted(count, "community") + (f"; the {_ROWS} largest:" if count > _ROWS else ""),
                largest.assign(
                    layers=[(*each[:4], "...") if each[4:] else each for each in largest["layers"]]
                ),
            ),
            (
                "Support, as internal edges over those that the degrees give (above 1 even in noise)"
                + (f", in {_LAYERS} of {network.n_layers:,} layers:" if network.n_layers > _LAYERS else ":"),
                support[network.layer_names.take(np.sort(network.find_layers(layers)))],
            ),
            *self.attribute_sections(),
            *self.bridge_sections(),
        ]

    def bridge_sections(self) -> Sections:
        """The strongest bridges under their heading, without the columns that are false for all."""
        changing, overlapping = int(self.actors["changes"].sum()), int(self.actors["overlaps"].sum())
        everyone = counted(self.found.network.n_actors, "actor")
        parts = [
            f"Changing community between layers: {changing:,} of {everyone}." if changing else "",
            f"In several at once: {overlapping:,}." if overlapping else "",
            "The strongest bridges:",
        ]
        unused = ["changes"] * (not changing) + ["overlaps"] * (not overlapping)
        table = self.bridges.head(_ROWS).drop(columns=unused)
        return [(" ".join(filter(None, parts)), table)] if len(table) else []

    @property
    def _layer_index(self) -> pd.Index:
        return self.found.network.layer_names.rename("layer")

    @cached_property
    def _present(self) -> sparse.csr_array:
        network = self.found.network
        return incidence(network.node_layer, network.node_actor, (network.n_layers, network.n_actors))

    def _holds(self, layer: mx.Ints, first: mx.Ints, second: mx.Ints) -> sparse.csr_array:
        """Layers by distinct pairs: whether the layer holds the pair."""
        pair, distinct = pd.factorize(pack(first, second))
        return incidence(layer, pair, (self.found.network.n_layers, len(distinct))).sign()

    @cached_property
    def _inside(self) -> mx.Floats:
        """For each membership, half the weight of the node's edges within the community."""
        found, network = self.found, self.found.network
        if not len(found):
            return np.zeros(0)
        shape, members = (network.n_nodes, network.n_nodes), node_incidence(found)
        edges = sparse.csr_array((network.edge_weight, (network.edge_source, network.edge_target)), shape)
        within = (edges @ members + edges.T @ members).multiply(members)
        return np.asarray(within[found.node, found.community] / 2)

    @cached_property
    def _cells(self) -> pd.DataFrame:
        found, network = self.found, self.found.network
        members = {"community": found.community, "layer": found.layer, "nodes": 1, "inside": self._inside}
        table = pd.DataFrame(members).groupby(["community", "layer"], as_index=False).sum()
        whole = np.bincount(network.edge_layer, np.abs(network.edge_weight), network.n_layers)[table["layer"]]
        expected = mx.score(found, "expected_weight").to_numpy()
        inside = table["inside"].to_numpy()
        return table.assign(
            expected=expected,
            support=ratio(inside, expected, np.nan),
            modularity=ratio(inside - expected, whole),
        )


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise mx.LimitError(
            f"this table would have {rows * columns:,} cells; the limit is {MOST_CELLS:,}. "
            "Use to_frame(), or select fewer layers"
        )
