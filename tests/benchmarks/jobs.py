"""Every plugin and study as a job: a function of a case that sets up, and returns the call to time."""

from functools import cached_property, partial

import numpy as np
import pandas as pd

import mxframe as mx

ROLES = {"solver": "method", "flattener": "flatten", "detector": "base", "merger": "merge"}
_PLOTS = ("layers", "memberships", "flows", "support", "similarity")
_STUDIED = ["glouvain", {"base": "leiden"}]


class Case:
    def __init__(self, name, network, truth, folder):
        self.name, self.network, self.truth, self.folder = name, network, truth, folder
        folder.mkdir()

    @cached_property
    def found(self):
        return mx.detect(self.network, base="louvain")

    @cached_property
    def reference(self):
        return mx.detect(self.network, base="leiden") if self.truth is None else self.truth

    @cached_property
    def events(self):
        """The edges as a log, with a day for each layer."""
        edges, day = self.network.to_frame(), self.network.edge_layer.astype(np.int64)
        seconds = 86_400 * day + np.random.default_rng(0).integers(86_400, size=len(edges))
        return edges[["source", "target"]].assign(time=pd.to_datetime(1_704_067_200 + seconds, unit="s"))

    @cached_property
    def views(self):
        """For each layer, 30 features that tell the groups apart."""
        rng, group = np.random.default_rng(0), self.reference.actor_labels().to_numpy()
        return [
            2 * rng.normal(size=(group.max() + 1, 30))[group] + rng.normal(size=(len(group), 30))
            for _ in self.network.layers
        ]

    def scored_by(self, metric):
        return mx.expand(self.network, self.network.actors[0]) if metric == "jaccard" else self.found

    def saved(self, name, data):
        if not (path := self.folder / name).exists():
            mx.write(data, path)
        return path

    def fresh(self):
        """The network without what earlier runs prepared on it."""
        return self.network.with_notes()

    def quality(self, result):
        """Omega against the truth and modularity, where the result is communities and they are defined."""
        network = self.network
        if isinstance(result, pd.DataFrame) and {"actor", "layer", "community"} == set(result.columns):
            if result.actor.dtype.kind in "iu":
                result = result.assign(
                    actor=network.actor_names[result.actor], layer=network.layer_names[result.layer]
                )
            result = mx.Communities.from_frame(network, result)
        if not isinstance(result, mx.Communities) or "local" in (result.spec or {}):
            return {}
        scores = {} if result.overlapping else {"modularity": float(mx.score(result, "modularity"))}
        return (
            scores if self.truth is None else scores | {"omega": float(mx.score(result, "omega", self.truth))}
        )


def _detect(role, name, case):
    return lambda: mx.detect(case.fresh(), **{role: name})


def _expand(name, case):
    return lambda: mx.expand(case.fresh(), case.network.actor_names[0], name)


def _score(name, case):
    truth = case.reference if mx.describe(name, "metric").traits.needs_truth else None
    return partial(mx.score, case.scored_by(name), name, truth)


def _generate(name, case):
    actors, layers = case.network.n_actors, case.network.n_layers
    # Each is asked for a number of edges in proportion to the actors; ssrm's densities are fixed.
    sizes = {
        "planted": {"actors": actors, "layers": layers},
        "survey": {"actors": actors, "layers": max(layers, 3), "size": 10, "p_ext": 1 / actors},
        "usrm": {"actors": actors},
        "ssrm": {"actors": 4 * round(actors**0.5)},
    }
    return partial(mx.generate, name, **sizes[name])


def _write(name, what, case):
    suffix = (*mx.describe(name, "format").traits.suffixes, "")[0]
    path = case.folder / f"{name}-{what}{suffix}"
    return partial(mx.write, case.network if what == "network" else case.found, path, name)


def _read(name, what, case):
    write = _write(name, what, case)
    write()
    return lambda: mx.read(write.args[1], name, network=None if what == "network" else case.network) and None


def _plot(name, case):
    from matplotlib.figure import Figure

    def draw():
        axes = Figure().subplots()
        getattr(mx.plot, name)(case.found, ax=axes)
        axes.figure.savefig(case.folder / "plot.png")

    return draw


def bundled():
    return mx.methods().query("distribution == 'mxframe-networks'")[["name", "kind"]].itertuples(index=False)


def python_jobs():
    jobs = {}
    for name, kind in bundled():
        if kind == "format":
            traits = mx.describe(name, kind).traits
            for what in {"network", "communities"} & set(traits.writes):
                jobs[f"write {name} {what}"] = partial(_write, name, what)
                if what in traits.reads:
                    jobs[f"read {name} {what}"] = partial(_read, name, what)
        elif kind in ROLES:
            jobs[f"{kind} {name}"] = partial(_detect, ROLES[kind], name)
        else:
            jobs[f"{kind} {name}"] = partial(
                {"local": _expand, "metric": _score, "generator": _generate}[kind], name
            )
    return jobs | {
        "study explain": lambda case: lambda: repr(mx.explain(case.found)),
        "study compare": lambda case: partial(mx.compare, case.network, _STUDIED, seeds=2),
        "study sweep": lambda case: partial(mx.sweep, case.network, "glouvain", gamma=[1, 2], omega=[0.5, 1]),
        "study stability": lambda case: partial(mx.stability, case.network, "glouvain", seeds=4),
        "study significance": lambda case: partial(mx.significance, case.found),
        "study track": lambda case: lambda: repr(mx.track(case.found)),
        "study report": lambda case: partial(mx.report, case.found, case.folder / "report.html"),
        "from edges": lambda case: partial(mx.Multiplex.from_edges, case.network.to_frame()),
        "from layers": lambda case: partial(mx.Multiplex.from_layers, case.network.to_scipy()),
        "from events": lambda case: partial(mx.Multiplex.from_events, case.events, window="1D"),
        "from events, window chosen": lambda case: partial(mx.Multiplex.from_events, case.events),
        "from features": lambda case: partial(mx.Multiplex.from_features, case.views),
        **{f"plot {name}": partial(_plot, name) for name in _PLOTS},
    }


def command_jobs():
    """The arguments of each command, from a case."""

    def on_edges(verb, *more):
        return lambda case: [
            verb,
            case.saved("edges.csv", case.network),
            *(str(each).format(case=case) for each in more),
        ]

    def scoring(name):
        # held_out runs the method again, and only a saved result names it.
        ending = "json" if name == "held_out" else "csv"

        def arguments(case):
            truth = ["--truth", case.saved("truth.csv", case.reference)] * mx.describe(
                name, "metric"
            ).traits.needs_truth
            return [
                *on_edges("score")(case),
                case.saved(f"{name}.{ending}", case.scored_by(name)),
                "--metric",
                name,
                *truth,
            ]

        return arguments

    jobs = {"info": on_edges("info"), "report": on_edges("report", "-o", "{case.folder}/report.html")}
    jobs |= {verb: on_edges(verb) for verb in ("explain", "significance")}
    jobs["plot"] = on_edges("plot", "-o", "{case.folder}/plot.png")
    jobs["track"] = lambda case: ["track", case.saved("events.csv", case.events)]
    for name, kind in bundled():
        if kind in ROLES:
            jobs[f"{kind} {name}"] = on_edges(
                "detect", f"--{ROLES[kind]}", name, "-o", "{case.folder}/out.csv"
            )
        elif kind == "local":
            jobs[f"{kind} {name}"] = on_edges("expand", "{case.network.actors[0]}", "--method", name)
        elif kind == "metric":
            jobs[f"{kind} {name}"] = scoring(name)
    return jobs
