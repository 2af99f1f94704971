"""``olframe predict --game node-labels``."""

import csv
import io
from pathlib import Path

import networkx as nx
import pytest
import scipy.io

import olframe

GRAPH = nx.convert_node_labels_to_integers(nx.barbell_graph(5, 0), 1)
CLASSES = [[str(vertex), "red" if vertex < 6 else "blue"] for vertex in range(2, 10)]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    graph = GRAPH.copy()
    nx.set_node_attributes(graph, {1: "red", 10: "blue"}, "topic")
    nx.write_gml(graph, "g.gml"), nx.write_graphml(graph, "g.graphml"), nx.write_edgelist(graph, "g.txt")
    scipy.io.mmwrite("g.mtx", nx.to_scipy_sparse_array(graph))
    Path("g.csv").write_text("id,a,b,km\n" + "".join(f"0,{u},{v},2\n" for u, v in graph.edges))
    Path("l.txt").write_text("1 red\n10 blue\n")


def rows(text):
    heading, *rest = csv.reader(io.StringIO(text))
    assert heading == ["vertex", "class", "probability"]
    return rest


@pytest.mark.parametrize(
    "flags",
    [
        "g.txt --labels l.txt",
        "g.mtx --labels l.txt",
        "g.csv --labels l.txt --items a b --weight km",
        "g.gml --labels l.txt",
        "g.gml --labels topic",
        "g.graphml --labels topic",
        "g.graphml",
    ],
)
def test_it_reads_what_replay_reads_and_resumes_from_it(flags, cli):
    command = "predict", *flags.split(), "--game", "node-labels", "--csv", "--model", "m"
    status, out, _ = cli(*command)
    assert (status, [row[:2] for row in rows(out)]) == (0, CLASSES)
    assert [float(row[2]) for row in rows(out)] == olframe.Labeler(GRAPH, "l.txt").to_frame()[
        "probability"
    ].to_list()
    saved = Path("m").stat().st_ino
    assert cli(*command)[:2] == cli("predict", "--model", "m", "--csv")[:2] == (0, out)
    assert Path("m").stat().st_ino == saved


def test_further_labels_give_what_all_at_once_would(cli):
    Path("more.txt").write_text("2 RED\n6 green\nalone blue\n1 red\n")
    Path("all.txt").write_text("alone blue\n1 red\n10 blue\n6 green\n2 red\n")
    cli("predict", "g.txt", "--labels", "l.txt", "--model", "m")
    status, out, err = cli("predict", "--model", "m", "--labels", "more.txt", "--csv")
    assert "Learned 3 further labels" in err
    assert "'alone'" in err
    assert (status, out) == cli("predict", "g.txt", "--labels", "all.txt", "--csv")[:2]
    assert out == cli("predict", "g.txt", "--model", "m", "--csv")[1]


def test_names_stay_text(cli):
    Path("e.csv").write_text("source,target\n007,=1+1\n=1+1,\x1b[31mb\nNA,7\n")
    Path("l.csv").write_text("vertex,class\n\x1b[31mb,@cmd\n7,[red]\n")
    assert cli("predict", "e.csv", "--labels", "l.csv", "--out", "o.csv")[:2] == (0, "")
    assert [row[:2] for row in rows(Path("o.csv").read_text())] == [
        ["007", "'@cmd"],
        ["'=1+1", "'@cmd"],
        ["NA", "[red]"],
    ]
    assert "[red]" in cli("predict", "e.csv", "--labels", "l.csv")[1]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("g.txt --labels l.txt --out l.txt", "overwrite the labels"),
        ("g.txt --labels l.txt --out g.txt", "overwrite the graph"),
        ("g.txt --labels l.txt --out m", "overwrite a model"),
        ("g.txt --labels l.txt --model new --out new", "overwrite the model"),
        ("g.txt --labels l.txt --model g.txt", "not an olframe model"),
        ("g.txt --labels l.txt --pairs l.txt", "--pairs does not apply"),
        ("g.txt --labels l.txt --game gambling", "--labels goes with"),
        ("g.txt --weight w", "--weight goes with"),
        ("g.txt --game node-labels", "needs --labels"),
        ("g.txt --labels strangers.txt", "no labelled vertex is in the graph"),
        ("g.txt --labels none.txt --model new", "no vertex a class"),
        ("g.gml --labels colour", "no file and no attribute"),
        ("--model m --labels strangers.txt", "no labelled vertex is in the graph"),
        ("--model m --labels other.txt", "already has the class 'red'"),
        ("--model m --game max-cut", "a model of node-labels"),
        ("--model m other.txt", "another graph, or names its vertices otherwise ('1', '2', '3'"),
        ("--model new --labels l.txt", "no such model"),
        ("--model wins --labels l.txt", "a model of gambling"),
    ],
)
def test_bad_input_is_named_and_nothing_is_lost(flags, cause, cli):
    for name, text in {
        "strangers": "x red\ny red\n",
        "other": "2 red\n1 blue\n",
        "none": "1 ?\n2 NA\n",
    }.items():
        Path(f"{name}.txt").write_text(text)
    olframe.Labeler("g.txt", "l.txt").save("m"), olframe.Predictor(learner="elo").save("wins")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, out, err = cli("predict", *flags.split())
    assert (status, out) == (2, "")
    assert cause in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_label_is_corrected_on_request(cli):
    Path("other.txt").write_text("1 green\n")
    cli("predict", "g.txt", "--labels", "l.txt", "--model", "m")
    assert cli("predict", "--model", "m", "--labels", "other.txt", "--overlap", "replace")[0] == 0
    assert olframe.Labeler.load("m").labelled == {"1": "green", "10": "blue"}


def test_it_says_where_it_has_little_to_go_on(cli):
    Path("e.txt").write_text("1 2\n2 10\n4 5\n"), Path("one.txt").write_text("1 red\n2 red\n")
    assert "No path leads to a label from 2 vertices" in cli("predict", "e.txt", "--labels", "l.txt")[2]
    assert "the only class is 'red'" in cli("predict", "e.txt", "--labels", "one.txt")[2]


def test_a_spreadsheets_error_is_no_class():
    Path("errors.csv").write_text("vertex,class\n1,red\n2,#REF!\n9,#DIV/0!\n10,blue\n")
    assert olframe.Labeler("g.txt", "errors.csv").labelled == {"1": "red", "10": "blue"}
