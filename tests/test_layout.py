"""The layers of the source, and no circle of imports: not in a function, for typing, or through `mx.`."""

import ast
import graphlib
import importlib.util
import subprocess
import sys
from functools import cache

import pytest

from support import ROOT

#: A part of mxframe may use itself and the parts in earlier rows.
LAYERS = [
    ["errors"],
    ["utils"],
    ["data"],
    ["host"],
    ["datasets", "study"],
    ["plot", "testing"],
    ["reports"],
    ["cli"],
    ["__main__"],
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts}
#: The module behind each name in `mx`.
PUBLIC = {
    alias.name: f"mxframe.{node.module or alias.name}"
    for node in ast.parse((ROOT / "mxframe" / "__init__.pyi").read_text("utf-8")).body
    for alias in node.names
}


def sources(folder, pattern):
    return {
        ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"): path.read_text(
            "utf-8"
        )
        for path in sorted(folder.glob(pattern))
    }


HOST, PLUGINS = sources(ROOT, "mxframe/**/*.py"), sources(ROOT / "plugins", "**/*.py")


@cache
def nodes_of(source):
    return [
        node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Import | ast.ImportFrom | ast.Attribute)
    ]


def imported(module, source):
    package = module if any(name.startswith(f"{module}.") for name in PLUGINS) else module.rpartition(".")[0]
    for node in nodes_of(source):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def uses(modules):
    """For each module, the others that it imports or reaches through `mx.`."""
    graph = {}
    for module, source in modules.items():
        names = set(imported(module, source)) | {
            f"mxframe.{node.attr}"
            for node in nodes_of(source)
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in ("mx", "mxframe")
        }
        names = {PUBLIC.get(name.removeprefix("mxframe."), name) if "." in name else name for name in names}
        owners = {name if name in modules else name.rpartition(".")[0] for name in names}
        graph[module] = (owners & modules.keys()) - {module, "mxframe"}
    return graph


def circle(modules):
    try:
        graphlib.TopologicalSorter(uses(modules)).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def test_no_module_depends_on_itself():
    assert circle(HOST | PLUGINS) is None


@pytest.mark.parametrize(
    "addition",
    [
        "def late():\n    from mxframe.data import network",
        "if TYPE_CHECKING:\n    from mxframe.data.network import Multiplex",
        "import mxframe as mx\nmx.Multiplex",
    ],
)
def test_a_hidden_circle_would_be_found(addition):
    data = {module: source for module, source in HOST.items() if module.startswith("mxframe.data")}
    assert "mxframe.data.names" in circle(data | {"mxframe.data.names": addition})


def test_each_part_uses_only_the_layers_below_it():
    upward = [
        (module, used)
        for module, others in uses(HOST).items()
        for used in others
        if (own := module.split(".")[1]) != (other := used.split(".")[1]) and LEVEL[other] >= LEVEL[own]
    ]
    assert upward == []


def test_the_host_imports_no_plugin():
    used = [(module, name) for module, source in HOST.items() for name in imported(module, source)]
    assert [(module, name) for module, name in used if name.startswith("mxframe_")] == []


def test_plugins_import_only_public_names():
    private = [
        (module, name)
        for module, source in (PLUGINS | sources(ROOT / "contrib", "**/*.py")).items()
        for name in imported(module, source)
        if name.startswith("mxframe.") and name.split(".")[1] not in ("utils", *PUBLIC)
    ]
    assert private == []


def test_plugins_share_code_only_through_the_toolkit_or_within_their_kind():
    for module, others in uses(PLUGINS).items():
        for used in others:
            assert used.split(".")[1] in ("toolkit", module.split(".")[1]), (module, used)


def test_importing_and_listing_load_no_heavy_library():
    code = (
        "import sys, mxframe as mx, mxframe.cli; mxframe.cli.main(['--help']); light = 'pandas' not in sys.modules;"
        "mx.methods(); mx.detect, mx.read, mx.Multiplex;"
        "heavy = {'numba', 'igraph', 'infomap', 'tensorly', 'sklearn', 'matplotlib', 'scipy', 'mxframe_plugins'};"
        "print(light, heavy & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1] == "True set()"
