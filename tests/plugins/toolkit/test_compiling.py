import gc
import runpy
import subprocess
import sys

import numba
import pytest

import mxframe as mx
from mxframe_plugins.toolkit.compiling import inlined


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-40], lambda data: b"not a pickle"])
def test_a_damaged_cache_is_compiled_again_and_mended(tmp_path, monkeypatch, suffix, damage):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    source = tmp_path / "doubling.py"
    source.write_text(
        "from mxframe_plugins.toolkit import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"
    )

    def loaded_from_cache():
        double = runpy.run_path(str(source), run_name="__main__")["double"]
        assert double(21) == 42
        return bool(double.stats.cache_hits)

    assert not loaded_from_cache()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [loaded_from_cache(), loaded_from_cache()] == [False, True]


def test_code_that_an_interrupted_update_left_behind_is_not_run(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    source = tmp_path / "scaling.py"

    def scaled(value):
        return runpy.run_path(str(source), run_name="__main__")["scale"](value)

    def write(factor):
        source.write_text(
            f"from mxframe_plugins.toolkit import kernel\n@kernel\ndef scale(x):\n    return {factor} * x\n"
        )

    write(2)
    assert scaled(3) == 6
    (file,) = tmp_path.rglob("*.nbc")
    old = file.read_bytes()
    write(100)
    assert scaled(3) == 300
    file.write_bytes(old)
    assert scaled(3) == 300


def test_the_toolkit_loads_numba_only_for_the_names_that_need_it():
    code = (
        "import sys; from mxframe_plugins.toolkit import Budget; print({'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("collecting", [True, False])
def test_an_interrupted_compilation_leaves_the_garbage_collector_as_it_was(collecting, request):
    def interrupt(_):
        assert not gc.isenabled()
        raise KeyboardInterrupt

    request.addfinalizer(gc.enable)
    (gc.enable if collecting else gc.disable)()
    with mx.watch(interrupt), pytest.raises(KeyboardInterrupt):
        inlined(lambda x: x).compile((numba.int64,))
    assert gc.isenabled() == collecting
