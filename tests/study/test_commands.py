import io
import shutil

import pandas as pd
import pytest

import mxframe as mx
from mxframe.cli import main
from support import ROOT


@pytest.fixture(autouse=True)
def office(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return mx.read("office.csv")


def piped(capfd, command):
    assert main([*command.split(), "-o", "-"]) == 0
    return pd.read_csv(io.StringIO(capfd.readouterr().out))


def test_explain_takes_a_method_a_table_of_communities_or_a_saved_result(office, capfd):
    found = mx.detect(office, "glouvain", gamma=3)
    mx.write(found, "found.csv")
    mx.write(found, "found.json")
    for source in ("office.csv -m glouvain -s gamma=3", "office.csv -c found.csv", "found.json"):
        table = piped(capfd, f"explain {source} --table support").set_index("community")
        assert table.to_numpy() == pytest.approx(mx.explain(found).support.to_numpy(), nan_ok=True)


def test_names_in_a_written_table_stay_text(tmp_path, capfd):
    (tmp_path / "odd.csv").write_text("source,target,layer\n=1+1,b,=a\n=1+1,c,=a\nb,c,=a\nx,y,=a\n")
    assert piped(capfd, "explain odd.csv -m glouvain").loc[0, ["layers", "central"]].tolist() == [
        "'=a",
        "'=1+1, b, c",
    ]
    assert "'=1+1" in piped(capfd, "stability odd.csv -m glouvain --seeds 2")["actor"].tolist()


def test_compare_joins_methods_and_a_grid(capfd):
    command = (
        "compare office.csv -m glouvain --flatten binary,weighted --base leiden -t office-teams.csv --seeds 2"
    )
    table = piped(capfd, f"{command} --agreement agreement.csv")
    assert table["method"][::2].tolist() == ["glouvain", "binary + leiden", "weighted + leiden"]
    assert table["omega"].min() > 0.5
    assert pd.read_csv("agreement.csv", index_col=0).shape == (3, 3)


def test_sweep_reads_lists_and_ranges(office, capfd):
    table = piped(capfd, "sweep office.csv --over gamma=0.5:1.5:3 --over omega=1,0.1 --best best.csv")
    swept = mx.sweep(office, gamma=[0.5, 1, 1.5], omega=[0.1, 1])
    assert (
        table[["gamma", "omega", "#c"]].to_numpy().tolist()
        == swept.to_frame()[["gamma", "omega", "#c"]].to_numpy().tolist()
    )
    assert mx.read("best.csv", network=office) == swept.best


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("compare office.csv -o office.csv", "also the input"),
        ("compare office.csv -t office-teams.csv --agreement office-teams.csv", "also the input"),
        ("compare office.csv -o a.csv --agreement a.csv", "the same name"),
        ("compare office.csv -o a.doc", "a table is written as"),
        ("compare office.csv -t teams", "neither a file nor an attribute"),
        ("compare office.csv -m glouvain(layer_weights=[1])", "no run finished"),
        ("sweep office.csv --over gamma=a,b", "must be a number"),
        ("explain office.csv --table suport", "Did you mean 'support'"),
        ("explain office.csv -c office-teams.csv -m glouvain", "not both"),
        ("plot office.csv -o a.png --kind flow", "Did you mean 'flows'"),
        ("report office.csv -o nowhere/a.html", "No such folder"),
    ],
)
def test_a_slip_is_one_line(command, message, capfd):
    assert main(command.split()) == 1
    assert message in capfd.readouterr().err.splitlines()[-1]


@pytest.mark.usefixtures("few_rewirings")
def test_a_declared_study_equals_the_calls(office, tmp_path, monkeypatch):
    (tmp_path / "study.toml").write_text("""
        network = "office.csv"
        truth = "office-teams.csv"
        cache = "runs"
        compare = {methods = ["glouvain"], grid = {flatten = ["binary"], resolution = [1, 2]}, seeds = 2}
        sweep = {options = {gamma = [0.5, 1, 2], omega = 0.5}}
        stability = {seeds = 3, resample = 0.1}
    """)
    monkeypatch.chdir(tmp_path.parent)
    parts, truth = mx.run(tmp_path / "study.toml"), mx.read(tmp_path / "office-teams.csv", network=office)
    methods = ["glouvain", mx.grid(flatten="binary", resolution=[1, 2])]
    swept = mx.sweep(office, gamma=[0.5, 1, 2], omega=0.5, truth=truth)
    assert parts["comparison"] == mx.compare(office, methods, truth=truth, seeds=2)
    assert parts["sweep"] == swept
    assert parts["stability"] == mx.stability(office, swept.pipeline, seeds=3, resample=0.1)
    assert mx.read(tmp_path / "study-results" / "communities.csv", network=office) == swept.best
    assert len(list((tmp_path / "study-results").iterdir())) == 8
    assert any((tmp_path / "runs").iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[compare]\nseed = 3", "unknown key 'compare.seed'. Did you mean 'seeds'"),
        ("n_jobs = 'two'", "n_jobs must be an integer"),
        ("[compare]\n[stability]\nmethod = 'glouvian'", "Did you mean 'glouvain'"),
        ("[compare]\n[sweep]\noptions.gama = [1]", "Did you mean 'gamma'"),
        ("[compare", "line 2"),
        ("truth = 'communities.csv'\noutput = '.'", "also the input"),
    ],
)
def test_a_declared_study_is_checked_before_it_runs(text, message, tmp_path, capfd):
    (tmp_path / "study.toml").write_text(f"network = 'office.csv'\n{text}\n")
    (tmp_path / "communities.csv").write_text("actor,community\nAda,1\n")
    assert main(["run", "study.toml"]) == 1
    assert message in capfd.readouterr().err
    assert not (tmp_path / "study-results").exists()


def test_significance_takes_given_groups_or_the_method_that_found_a_table(office, capfd):
    assert (piped(capfd, "significance office.csv -c office-teams.csv")["p"] < 0.05).all()
    mx.write(mx.detect(office, "louvain"), "found.csv")
    assert piped(capfd, "significance office.csv -c found.csv")["p"].isna().all()
    table = piped(capfd, "significance office.csv -c found.csv --found-by louvain --rewirings 19")
    assert table["p"].min() == 0.05
