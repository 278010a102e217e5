"""A long table is read and written in pieces, which are made tiny here."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import mxframe as mx
from mxframe_plugins.formats.common import distinct, separated, text, writing

NAMES = ["7", "07", "70", "ab", "ba", " ab", "Zoë", "名", "NA", "a longer name than most"]


@pytest.fixture(params="13", autouse=True)
def small_pieces(request, monkeypatch):
    monkeypatch.setattr(distinct, "_PIECE", 16)
    monkeypatch.setattr(distinct, "_BUCKET", 32)
    monkeypatch.setattr(separated, "_BLOCK", 128)
    monkeypatch.setattr(text, "_BLOCK", 7)
    monkeypatch.setattr(writing, "_BATCH", 3)
    monkeypatch.setenv("MXFRAME_THREADS", request.param)


def rows():
    rng = np.random.default_rng(0)
    ends = {"source": np.sort(rng.choice(NAMES, 200)), "target": rng.choice([*NAMES, "last"], 200)}
    return pd.DataFrame(ends | {"layer": rng.choice(["x", "y"], 200)})


def test_each_value_is_listed_once_and_found_again():
    values = np.random.default_rng(1).choice(np.array([*NAMES, "", None]), 300).tolist()
    columns = [
        pa.chunked_array([values[:90], [], values[90:200]], pa.string()),
        pa.chunked_array([values[200:]]),
    ]
    found, codes = distinct.encoded(columns)
    assert len(found) == len(NAMES) + 2
    assert found.take(np.concatenate(codes)).to_pylist() == values


@pytest.mark.parametrize("quoting", [0, 1])
def test_the_pieces_make_up_the_network(tmp_path, quoting):
    rows().to_csv(path := tmp_path / "edges.csv", index=False, quoting=quoting, lineterminator="\r\n")
    expected = mx.Multiplex.from_edges(rows().replace(" ab", "ab"))
    assert mx.read(path).same_positions(expected)
    mx.write(expected, path)
    assert mx.read(path).same_positions(expected)


@pytest.mark.parametrize(("row", "cause"), [("a,b,x,y", "4 values"), ("a,,x", "the target is missing")])
def test_a_fault_in_a_later_piece_is_named_by_its_line(tmp_path, row, cause):
    lines = rows().to_csv(index=False).splitlines()
    lines[60], lines[150] = "# a comment", row
    (path := tmp_path / "edges.csv").write_text("\n".join(lines), encoding="utf-8")
    with pytest.raises(mx.DataError, match=f"line 151: {cause}"):
        mx.read(path)
