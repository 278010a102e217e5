"""Cutting communities into parts, each by the modularity of its own edges as if it were the whole network."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import gammaln, xlogy

import mxframe as mx
from mxframe.utils.arrays import ratio
from mxframe.utils.threads import share_out
from mxframe_plugins.solvers.auto.partitions import partition
from mxframe_plugins.toolkit.budgets import batches
from mxframe_plugins.toolkit.description import counting
from mxframe_plugins.toolkit.description.cover import Cover
from mxframe_plugins.toolkit.description.ties import Ties
from mxframe_plugins.toolkit.modularity.level import Level, Members, Rows, shares

#: Communities are cut in batches of about so many arcs, which fit the cache and go to different threads.
_ARCS_PER_BATCH = 120_000


class Cut(NamedTuple):
    #: A label for each membership of the cover, in the order of its `pairs`.
    part: mx.Ints
    #: The community that each part is cut from.
    whole: mx.Ints
    #: For each community: what its parts save on its edges, as a share of the cost of listing them.
    recovered: mx.Floats


def cut(ties: Ties, cover: Cover, rng: Generator) -> Cut:
    actor, community = cover.pairs
    bounds, order = Members.of(community.astype(np.uint32), len(cover))
    row = np.empty(len(order), np.int32)
    row[order] = np.arange(len(order), dtype=np.int32)
    row_of, row_actor = np.full_like(cover.member, -1), actor.take(order).astype(np.uint32)
    row_of[cover.member >= 0] = row
    arcs = np.bincount(community, np.diff(ties.arcs.starts.take(ties.arcs.nodes)).take(actor)).astype(
        np.int64
    )

    def cut_some(job: tuple[tuple[int, int], Generator]) -> Cut:
        (first, stop), rng = job
        sizes, room = np.diff(bounds[first : stop + 1]), int(arcs[first:stop].sum())
        count, within = int(sizes.sum()), np.arange(stop - first).repeat(sizes)
        rows = Rows(np.zeros(count + 1, np.uint32), np.empty(room + 1, np.uint32), np.empty(room + 1))
        given, strength = (
            (ties.arcs, row_actor, row_of, bounds[first:], cover.active[first:]),
            np.zeros(count),
        )
        placed = np.zeros(count, np.uint32)
        for some in shares(count, room):
            mx.progress()
            counting.induce(*given, some.start, some.stop, rows, strength, placed)
        end = rows.starts[-1]
        return _cut(Rows(rows.starts, rows.column[:end], rows.value[:end]), strength, within, rng)

    # A cut in one layer reads only that layer's share of the arcs.
    spans = batches(arcs, round(_ARCS_PER_BATCH / cover.active.mean()))
    cuts = share_out(cut_some, list(zip(spans, rng.spawn(len(spans)), strict=True)))
    firsts = np.cumsum([0, *(len(each.whole) for each in cuts)])
    return Cut(
        np.concatenate([each.part + first for each, first in zip(cuts, firsts, strict=False)]).take(row),
        np.concatenate([each.whole + first for each, (first, _) in zip(cuts, spans, strict=True)]),
        np.concatenate([each.recovered for each in cuts]),
    )


def _cut(rows: Rows, strength: mx.Floats, community: mx.Ints, rng: Generator) -> Cut:
    """Of a graph whose ties all lie within the communities of its rows."""
    total = np.bincount(community, strength) + 1e-9
    null = Rows.dense((strength / np.sqrt(total).take(community))[None], len(strength))
    part, kept = partition(Level(rows, null, np.ones(1)), rng), np.zeros(len(strength))
    whole = np.zeros(part.max() + 1, dtype=np.int64)
    whole[part] = community
    counting.weigh_inside(rows, part.view(np.uint32), kept)

    seen, edges = np.bincount(community, kept) / 2, total / 2
    products, selves = (
        np.bincount(whole, np.bincount(part, strength) ** 2),
        np.bincount(community, strength**2),
    )
    inside, between = (products - selves) / (2 * total), (total**2 - products) / (2 * total)
    gain = (
        _likelihood(seen, inside) + _likelihood(edges - seen, between) - _likelihood(edges, inside + between)
    )
    # A member with no tie here is a part of its own, and costs nothing, since it is simply left out.
    sizes = np.bincount(part, strength > 0)
    cost = gammaln(np.bincount(whole, sizes) + 1) - np.bincount(whole, gammaln(sizes + 1))
    return Cut(part, whole, ratio(gain, cost))


def _likelihood(seen: mx.Floats, chance: mx.Floats) -> mx.Floats:
    """What edges gain in log-likelihood by a density of their own."""
    gain: mx.Floats = xlogy(seen.clip(min=0), seen.clip(min=0) / np.maximum(chance, 1e-9))
    return gain
