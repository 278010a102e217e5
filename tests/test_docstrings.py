"""The examples in the docstrings run, and the site's API pages list every public name."""

import doctest
import importlib
import inspect
import pkgutil
import re
import shutil

import numpy as np
import pandas as pd
import pytest

import mxframe as mx
from support import ROOT

PUBLIC_MODULES = [
    "mxframe",
    "mxframe.datasets",
    "mxframe.plot",
    "mxframe.testing",
    "mxframe_plugins.toolkit",
]
MODULES_WITH_EXAMPLES = [
    ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")
    for folder, package in ((ROOT, "mxframe"), (ROOT / "plugins", "mxframe_plugins"))
    for path in sorted((folder / package).rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


def public_names():
    names = {
        f"{module}.{name}" for module in PUBLIC_MODULES for name in importlib.import_module(module).__all__
    }
    return names - set(PUBLIC_MODULES)


@pytest.mark.usefixtures("few_rewirings")
@pytest.mark.parametrize("module", MODULES_WITH_EXAMPLES)
def test_examples_run(module, tmp_path, monkeypatch):
    """An example has mx, np and pd, and the files of docs/examples, but not its own module's names."""
    shutil.copytree(ROOT / "docs" / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testmod(
        importlib.import_module(module),
        globs={"mx": mx, "np": np, "pd": pd},
        optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE,
        verbose=False,
    )
    assert tried
    assert not failed


def test_the_api_pages_list_every_public_name():
    page = (ROOT / "docs" / "api.rst").read_text("utf-8")
    listed = set(re.findall(r"py:data:: (\S+)", page))
    for section in page.split("currentmodule:: ")[1:]:
        module = section.split()[0]
        listed |= {f"{module}.{name}" for name in re.findall(r"^   (\w+)$", section, re.MULTILINE)}
    assert listed == public_names()


def documented():
    """The public functions and classes, but for exceptions, and the classes' public methods."""
    for name in sorted(public_names()):
        thing = pkgutil.resolve_name(name)
        if inspect.isfunction(thing):
            yield name, thing
        elif inspect.isclass(thing) and not issubclass(thing, Exception):
            yield name, thing
            for member, method in inspect.getmembers(thing, inspect.isroutine):
                if not member.startswith("_") and str(getattr(method, "__module__", "")).startswith(
                    "mxframe"
                ):
                    yield f"{name}.{member}", method


def test_every_public_name_has_a_docstring_with_an_example():
    """A method needs only the docstring, as its class has an example."""
    needs_example = public_names()
    lacking = [
        name
        for name, thing in documented()
        if not thing.__doc__ or (name in needs_example and ">>> " not in thing.__doc__)
    ]
    assert not lacking, " ".join(lacking)
