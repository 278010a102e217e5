"""Time, peak memory and quality of everything in mxframe. Run it on a quiet Linux machine.

    python run.py benchmark [SUITE ...] [--only PATTERN] [--on NETWORK ...] [--timeout SECONDS] [-o FOLDER]

A NETWORK is ACTORSxLAYERS, SHAPE:ACTORSxLAYERS with a shape from networks.py, or the path of a real one.
"""

import argparse
import importlib
import re
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import jobs
import networks
import pandas as pd
from measuring import command, isolated, measure

import mxframe as mx

HERE = Path(__file__).resolve().parent
MXFRAME = [sys.executable, "-m", "mxframe"]
SHAPES = [
    "hubs:10000x3",
    "components:10000x2",
    "dense:1000x3",
    "drifting:200x300",
    "weighted:10000x3",
    "directed:10000x3",
]
IMPORTS = "import numpy, scipy.sparse, pandas"
ONE_KERNEL = (
    f"{IMPORTS}, numba\n@numba.njit(cache=True)\ndef one(x):\n    return x.sum()\none(numpy.ones(3))\n"
)


class Benchmark:
    def __init__(self, arguments, scratch):
        self.arguments, self.scratch, self.timeout = arguments, scratch, arguments.timeout
        self.case = cache(self._load)

    def _load(self, name):
        folder = self.scratch / str(len(list(self.scratch.iterdir())))
        return jobs.Case(Path(name).name, *networks.load(name), folder)

    def _cases(self, *defaults):
        return [self.case(name) for name in self.arguments.on or defaults]

    def _chosen(self, table):
        return {name: job for name, job in table.items() if re.search(self.arguments.only, name)}

    def _timed(self, prepare, cases, timeout, **repeating):
        tiny = self.case("120x2")

        def work(case):
            row, result = measure(prepare(case), **repeating)
            return row | case.quality(result)

        return isolated(work, cases, timeout, lambda: prepare(tiny)() is None)

    def _growth(self, name, job, cases, timeout, **repeating):
        base, *larger = self._timed(job, cases, timeout, **repeating)
        for case, row in zip(cases[1:], larger, strict=True):
            # Below a few megabytes, the memory of a process says little.
            ratios = {
                f"times {key}": row[key] / max(base[key], floor)
                for key, floor in (("seconds", 0), ("MB", 3))
                if key in row and key in base
            }
            yield {"job": name, "network": case.name, **row, **ratios}

    def python(self):
        """Every plugin, reader, writer, metric, study and plot, through Python."""
        cases = self._cases("1000x3", "10000x5", *SHAPES)
        for name, job in self._chosen(jobs.python_jobs()).items():
            for case, row in zip(cases, self._timed(job, cases, self.timeout), strict=True):
                yield {"job": name, "network": case.name, **row}

    def commands(self):
        """The same through the command line, from CSV to output."""
        for name, job in self._chosen(jobs.command_jobs()).items():
            for case in self._cases("10000x5"):
                yield {"job": name, "network": case.name, **command([*MXFRAME, *job(case)], self.timeout)}

    def scaling(self):
        """What ten times the edges, and ten times the layers, multiply time and memory by."""
        cases = self._cases("5000x3", "50000x3", "5000x30")
        for name, job in self._chosen(jobs.python_jobs()).items():
            yield from self._growth(name, job, cases, self.timeout)

    def tenfold(self):
        """`scaling` for the main methods, from 15,000 actors to 150,000: past the processor's cache."""
        cases, known = self._cases("15000x5", "150000x5"), jobs.python_jobs()
        for name in self._chosen(dict.fromkeys(["glouvain", "auto", "mdlpa"])):
            # Long enough for the large network to run again too: a first run waits for fresh memory.
            yield from self._growth(name, known[f"solver {name}"], cases, 300, seconds=5)

    def peers(self):
        """Side by side with the fastest peer, which is cut off at 200 times our time, within 20 to 300 seconds."""
        races = {
            name: race
            for file in sorted(HERE.glob("peers_*.py"))
            for name, race in importlib.import_module(file.stem).RACES.items()
        }
        for name, race in self._chosen(races).items():
            for case in self._cases("1000x3", "10000x5"):

                def side(number, case, race=race):
                    return race(case.network, case.truth, case.folder)[number]

                (ours,) = self._timed(partial(side, 0), [case], 300)
                limit = min(max(200 * ours.get("seconds", 0), self.timeout), 300)
                (peer,) = self._timed(partial(side, 1), [case], limit)
                ratio = peer.get("seconds", float("nan")) / ours.get("seconds", float("nan"))
                yield {
                    "job": name,
                    "network": case.name,
                    "times faster": ratio,
                    **ours,
                    **{f"peer {key}": value for key, value in peer.items()},
                }

    def startup(self):
        """Small jobs, beside the imports that any such tool needs."""
        (script := self.scratch / "one_kernel.py").write_text(ONE_KERNEL)
        file = (self.arguments.on or [HERE.parents[1] / "docs/examples/office.csv"])[0]
        lines = {
            IMPORTS: [sys.executable, "-c", IMPORTS],
            "import mxframe": [sys.executable, "-c", "import mxframe"],
            "import mxframe, and touch detect and read": [
                sys.executable,
                "-c",
                "from mxframe import detect, read",
            ],
            "mxframe --help": [*MXFRAME, "--help"],
            "those imports and one cached numba function": [sys.executable, script],
            "mxframe detect": [*MXFRAME, "detect", file],
            "mxframe detect --method glouvain": [*MXFRAME, "detect", file, "--method", "glouvain"],
        }
        for name, line in self._chosen(lines).items():
            yield {"job": name, **command(line, 120, repeats=6)}

    def million(self):
        """A million actors in five layers, from CSV to communities on the command line, with Ctrl-C's longest wait."""
        for name in self._chosen(dict.fromkeys(["glouvain", "auto"])):
            for case in self._cases("1000000x5"):
                arguments = jobs.command_jobs()[f"solver {name}"](case)
                row = command([sys.executable, HERE / "waits.py", *arguments], 1800)
                found = None if "note" in row else mx.read(case.folder / "out.csv", network=case.network)
                yield {
                    "job": name,
                    "network": case.name,
                    "edges": case.network.n_edges,
                    **row,
                    **case.quality(found),
                }


def main():
    suites = [name for name in vars(Benchmark) if not name.startswith("_")]
    listing = "\n".join(f"  {name}: {getattr(Benchmark, name).__doc__}" for name in suites)
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=f"suites:\n{listing}", formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("suites", nargs="*", default=suites, metavar="SUITE")
    parser.add_argument("--only", default="", help="a regular expression for the jobs' names")
    parser.add_argument("--on", nargs="+", metavar="NETWORK", help="instead of the suite's own networks")
    parser.add_argument("--timeout", type=float, default=20, help="seconds for each job")
    parser.add_argument("-o", "--output", type=Path, help="a folder for a CSV file per suite")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(arguments, Path(scratch))
        for suite in arguments.suites:
            rows = []
            for row in getattr(benchmark, suite)():
                rows.append(row)
                print(
                    *(
                        f"{key} {value:.4g}" if isinstance(value, float) else value
                        for key, value in row.items()
                    ),
                    sep=" | ",
                    flush=True,
                )
            if arguments.output:
                arguments.output.mkdir(exist_ok=True)
                pd.DataFrame(rows).to_csv(arguments.output / f"{suite}.csv", index=False)


if __name__ == "__main__":
    main()
