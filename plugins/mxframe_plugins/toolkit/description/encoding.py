"""The objective: how many nats a cover saves in describing the layers, against degrees alone."""

import math
from functools import cached_property, reduce

import numpy as np

import mxframe as mx
from mxframe.utils.arrays import locate, ratio
from mxframe.utils.threads import share_out
from mxframe_plugins.toolkit.description import counting, kernels
from mxframe_plugins.toolkit.description.cover import Cover, layers_length, log_choose
from mxframe_plugins.toolkit.description.kernels import (
    ASSORTATIVITY,
    BOOST,
    CHANCE,
    CROWDING,
    OUTSIDE,
    POOL,
    TOTAL,
)
from mxframe_plugins.toolkit.description.ties import Ties
from mxframe_plugins.toolkit.modularity.kernels import Flags

MOST_CELLS = 100_000_000
_ARCS_PER_SHARE, _MOST_SHARES = 100_000, 8


class Encoding:
    """A cover of some layers, with the counts that the likelihood depends on. See `kernels` for their fields."""

    def __init__(self, ties: Ties, cover: Cover) -> None:
        if cover.active.size > MOST_CELLS:
            raise mx.LimitError(
                f"the description would track {len(cover):,} communities in each of {ties.n_layers:,} layers, "
                f"and the limit is {MOST_CELLS:,} in all; select fewer layers, or use glouvain"
            )
        self.ties, self.cover = ties, cover
        #: The number of communities of each node.
        self.count = np.zeros(len(ties.arcs.layer), dtype=np.int32)
        self.cells, whole, self._sharing = _tallied(ties, cover, self.count)
        self.inside, self.volume, squares = self.cells.transpose(2, 0, 1)
        total, inside = ties.volume, self.inside.sum(axis=0)
        #: The edges of each cell by chance.
        self.chance = (self.volume**2 - squares) / (2 * total)
        chance = self.chance.sum(axis=0)
        most = (self.chance * total / np.maximum(self.volume, 1e-9)).sum(axis=0)
        self._excess, self._room = inside - chance, np.maximum(most - chance, 1e-9)
        #: For each cell: the other communities that its nodes are in, on average.
        self.shared = ratio(whole[..., 0] - self.volume, self.volume)
        loose = ties.arcs.degree * (self.count == 0)
        self._loose, loose_squares = ties.per_layer(loose), ties.per_layer(loose**2)

        self.layers = layers = np.empty((ties.n_layers, 7))
        layers[:, TOTAL] = total
        layers[:, ASSORTATIVITY] = np.clip(self._excess / self._room, 0, 1)
        layers[:, OUTSIDE] = total / 2 - inside
        held = total - self._loose
        boost = layers[:, BOOST] = np.maximum(
            (held - 2 * chance + 1) / np.maximum(held - 2 * inside + 1, 1), 1
        )
        layers[:, POOL] = held + boost * self._loose
        # Pairs that share several communities are taken out at most once, so the code stays a valid one.
        shared = (self.volume * whole[..., 0] - whole[..., 1]).sum(axis=0)
        selves = ties.squares + (boost**2 - 1) * loose_squares
        crowding = selves * (selves - layers[:, POOL]) - (squares * (squares - self.volume)).sum(axis=0)
        layers[:, CROWDING] = crowding / (2 * total**2)
        layers[:, CHANCE] = np.maximum((layers[:, POOL] ** 2 - selves - shared) / (2 * total), 0)

    @classmethod
    def of_labels(cls, ties: Ties, label: mx.Ints) -> "Encoding":
        """Pillars, from a label per actor. The labels may have gaps."""
        return cls(ties, Cover.of_labels((np.cumsum(np.bincount(label) > 0) - 1)[label], ties.n_layers))

    @classmethod
    def of_communities(cls, ties: Ties, found: mx.Communities) -> "Encoding":
        """Each community as its actors times its layers, less what has no tie."""
        actor, layer = locate(ties.actors, found.actor), locate(ties.layers, found.layer)
        tied = (actor >= 0) & (layer >= 0)
        active = np.zeros((len(found), ties.n_layers), dtype=bool)
        active[found.community[tied], layer[tied]] = True
        return cls(ties, Cover.of_pairs(ties.n_actors, actor[tied], found.community[tied], active))

    @property
    def labels(self) -> mx.Ints:
        """The community of each actor, if these are pillars."""
        return self.cover.member[:, 0]

    @property
    def bulk(self) -> mx.Floats:
        """The volume of each community, with the layers weighed by assortativity."""
        bulk: mx.Floats = (self.volume * (self.layers[:, ASSORTATIVITY] + 1e-9)).sum(axis=1)
        return bulk

    @property
    def living(self) -> Flags:
        """The layers of each community, less those where none of its actors has a tie."""
        living: Flags = self.volume > 0
        return living

    @cached_property
    def _scores(self) -> tuple[mx.Floats, mx.Floats]:
        inside, outside = np.empty(self.cover.active.shape), np.empty(self.ties.n_layers)
        kernels.score_cells(self.cells, self.layers, inside, outside)
        return inside, outside

    @property
    def cell_scores(self) -> mx.Floats:
        return self._scores[0]

    @cached_property
    def layer_savings(self) -> mx.Floats:
        """What the communities save on each layer's edges, after paying for its assortativity."""
        inside, outside = self._scores
        scores = inside.sum(axis=0) + outside + self._sharing + self._loose * np.log(self.layers[:, BOOST])
        savings = scores - self.ties.null_score - 0.5 * np.log1p(self.ties.volume / 2)
        return np.where(self.layers[:, ASSORTATIVITY] > 0, savings, 0.0)

    @property
    def relevant(self) -> Flags:
        return self.layer_savings > 0

    @property
    def usual_assortativity(self) -> float:
        """The mean over the layers, each weighed by its saving."""
        weight = np.maximum(self.layer_savings, 1e-9)
        return float(self.layers[:, ASSORTATIVITY] @ weight / weight.sum())

    @cached_property
    def faint(self) -> Flags:
        """The layers that follow the communities less than half as closely as is usual."""
        return self.layers[:, ASSORTATIVITY] < self.usual_assortativity / 2

    @cached_property
    def unrelated(self) -> Flags:
        """The irrelevant layers, but for those with too few edges to show that they differ from the others."""
        if not self.relevant.any():
            return ~self.relevant
        at_most = self._excess + 2 * np.sqrt(self.chance.sum(axis=0))
        shown: Flags = ~self.relevant & (at_most < self._room * self.usual_assortativity / 2)
        return shown

    @cached_property
    def actors_length(self) -> float:
        return self.cover.actors_length(self.ties.mass)

    @cached_property
    def edges_saving(self) -> float:
        """The saving, but for the choice of layers and the presence of nodes. Irrelevant layers count 0."""
        return float(self.layer_savings[self.relevant].sum()) - self.actors_length

    @cached_property
    def saving(self) -> float:
        """The whole objective."""
        return self.edges_saving - layers_length(self.living) + self._presence_saving()

    @property
    def bits(self) -> float:
        """The length of the description."""
        return (float(self.ties.null_length.sum()) - self.saving) / math.log(2)

    def _presence_saving(self) -> float:
        """Which actors have ties in a layer is told apart for those whom a community expects there."""
        n, present = self.ties.n_actors, self.ties.present
        if (present == n).all():
            return 0.0
        covered = np.zeros(self.ties.n_layers)
        counting.count_covered(self.cover.member, self.living, covered)
        both = self.ties.per_layer(self.count > 0)
        apart = log_choose(covered, both) + log_choose(n - covered, present - both)
        return float((log_choose(n, present) - apart).sum())


def _tallied(ties: Ties, cover: Cover, count: mx.Ints) -> list[mx.Floats]:
    """The sums of `counting.tally`, in shares that do not depend on the number of threads."""

    def tally(batches: mx.Ints) -> list[mx.Floats]:
        cells, whole = np.zeros((*cover.active.shape, 3)), np.zeros((*cover.active.shape, 2))
        sums = cells, whole, np.zeros(ties.n_layers)
        held_by = np.zeros(len(cover), np.int64)
        for first, stop in batches.tolist():
            mx.progress()
            counting.tally(ties.arcs, cover.member, cover.active, first, stop, *sums, count, held_by)
        return list(sums)

    batches = np.array(list(ties.batches(ties.n_actors, _ARCS_PER_SHARE)))
    # Each share has cells of its own, which must be few beside its arcs.
    shares = min(
        len(ties.arcs.weight) // (_ARCS_PER_SHARE + 32 * cover.active.size), _MOST_SHARES, len(batches)
    )
    if shares < 2:
        return tally(batches)
    return [
        reduce(np.add, each) for each in zip(*share_out(tally, np.array_split(batches, shares)), strict=True)
    ]
