import networkx as nx
import pytest

import olframe

EDGES = "ann bob\nbob ann\nann bob\nbob cat\ncat cat\neve fay\n"
LABELS = "ann red\nbob red\ncat blue\ndan green\neve red\n"
GML = """Creator "a graph [ of people"
graph
[
  directed 1
  node [ id 1 label "ann" value "red" ]
  node [ id 2 label "bob" value "red" ]
  node [ id 3 label "cat" value "blue" ]
  node [ id 4 label "dan" value "green" ]
  node [ id 5 label "eve" value "red" ]
  node [ id 6 label "fay" ]
  edge [ source 1 target 2 ] edge [ source 2 target 1 ] edge [ source 1 target 2 ]
  edge [ source 2 target 3 ] edge [ source 3 target 3 ] edge [ source 5 target 6 ]
]
"""


@pytest.fixture
def read(save):
    def run(edges, labels=LABELS, **options):
        labels = save(labels, "labels.txt")
        return olframe.read_recording(save(edges, "edges.txt"), "node-labels", labels=labels, **options)

    return run


def weights(recording):
    names = recording.names
    return {(names[u], names[v]): w for (u, v), w in recording.game.graph.todok().items() if u < v}


def signs(recording):
    return {
        recording.names[v]: paid for (v,), (_, paid) in zip(recording.items, recording.payoffs, strict=True)
    }


def test_an_untidy_edge_list(read):
    recording = read(EDGES)
    assert recording.names == ["ann", "bob", "cat", "dan", "eve", "fay"]
    assert weights(recording) == {("ann", "bob"): 1, ("bob", "cat"): 1, ("eve", "fay"): 1}
    assert signs(recording) == {"ann": 1, "bob": 1, "cat": -1, "dan": -1, "eve": 1}
    notes = " ".join(recording.notes)
    for said in ("the largest, 'red'", "2 duplicate edges", "1 loop", "edge: 1 vertex", "asked: 1 vertex"):
        assert said in notes


@pytest.mark.parametrize(
    ("edges", "labels"),
    [
        ("source,target\n" + EDGES.replace(" ", ","), "node,label\n" + LABELS.replace(" ", ",")),
        ("# FromNodeId\tToNodeId\n" + EDGES.replace(" ", "\t"), "person;colour\n" + LABELS.replace(" ", ";")),
        ("".join(reversed(EDGES.splitlines(keepends=True))), LABELS + "fay NA\nann Red\n"),
        (EDGES.replace("\n", " {}\n"), LABELS + "fay\n"),
        (
            "# a comment\n" + EDGES.replace(" ", " \t ") + "# another\n",
            "\ufeff" + LABELS.replace("\n", "\r\n"),
        ),
    ],
)
def test_every_form_of_edge_list_is_the_same_game(read, edges, labels):
    assert read(edges, labels).fingerprint == read(EDGES).fingerprint


def test_gml_graphml_and_networkx_are_the_same_game(read, save, tmp_path):
    graph = nx.MultiDiGraph(line.split() for line in EDGES.splitlines())
    graph.add_node("dan")
    classes = dict(line.split() for line in LABELS.splitlines())
    ordered = nx.MultiDiGraph()
    ordered.add_nodes_from((name, {"colour": colour}) for name, colour in classes.items())
    ordered.add_edges_from(graph.edges())
    nx.write_graphml(ordered, tmp_path / "g.graphml")
    nx.write_gml(ordered, tmp_path / "g.gml.gz")
    sources = [
        (save(GML, "g.GML"), "value"),
        (save(GML, "g.GML"), None),
        (save(GML, "g.GML"), save(LABELS, "names.txt")),
        (tmp_path / "g.graphml", "Colour"),
        (tmp_path / "g.gml.gz", "colour"),
        (ordered, "colour"),
        (graph, classes),
    ]
    for source, labels in sources:
        assert (
            olframe.read_recording(source, "node-labels", labels=labels).fingerprint
            == read(EDGES).fingerprint
        )


def test_a_label_file_may_use_a_gml_files_ids(save):
    recording = olframe.read_recording(save(GML, "g.gml"), "node-labels", labels=save("1 0\n3 1\n"))
    assert signs(recording) == {"1": -1, "3": 1}


@pytest.mark.parametrize(
    "edges",
    [
        "ann bob 2\nbob ann 0.5\nbob cat 1\n",
        "ann bob 2\nbob cat\nbob cat\n",
        "weight;to;from\n2,0;ann;bob\n1;bob;cat\n",
        "ann bob {'weight': 2}\nbob cat {}\n",
        "3 2\nann bob 2\nbob cat 1\n",
    ],
)
def test_weights(read, edges):
    assert weights(read(edges)) == {("ann", "bob"): 2, ("bob", "cat"): 1}


def test_weights_in_gml(save):
    text = GML.replace("source 2 target 3", "source 2 target 3 value 2.5")
    assert weights(olframe.read_recording(save(text, "g.gml"), "node-labels"))["bob", "cat"] == 2.5


def test_the_user_names_the_class_and_the_budget(read):
    recording = read(EDGES, positive="Blue", budget=2)
    assert [name for name, sign in signs(recording).items() if sign > 0] == ["cat"]
    assert recording.game.budget == 2


def test_letter_case_does_not_choose_the_class(read):
    assert signs(read(EDGES, "ann RED\nbob blue\n")) == signs(read(EDGES, "ann red\nbob blue\n"))


def test_vertices_that_look_alike_are_pointed_out(read):
    assert "'Bob', 'bob'" in read(EDGES + "Bob eve\n").notes[-1]


def test_signs_keep_their_meaning_and_numbers_their_order(read):
    recording = read("10 2\n2 1\n", "10 -1\n2 +1\n1 -1.0\n")
    assert recording.names == ["1", "2", "10"]
    assert signs(recording) == {"10": -1, "2": 1, "1": -1}


@pytest.mark.parametrize(
    ("edges", "labels", "options", "message"),
    [
        (EDGES, LABELS + "bob blue\n", {}, "line 6: 'bob' .* another class"),
        ("ann bob 1\nbob cat -2\n", LABELS, {}, "line 2: '-2' .* not a weight"),
        (EDGES + "ann\n", LABELS, {}, "line 7: 'ann' has 1 cell"),
        (EDGES, "1 red\n2 blue\n", {}, "no labelled vertex is in the graph"),
        ("source,weight\nann,2\n", LABELS, {}, "name the edges' ends"),
        (EDGES, "red\nblue\n", {}, "a vertex and its class"),
        (EDGES, LABELS, {"positive": "rde"}, "valid choices: blue, green, red"),
        (EDGES, LABELS, {"time": 3}, "time does not apply to the game node-labels"),
    ],
)
def test_faults(read, edges, labels, options, message):
    with pytest.raises(olframe.InputError, match=message):
        read(edges, labels, **options)


@pytest.mark.parametrize(
    ("text", "name", "labels", "message"),
    [
        (GML, "g.gml", "party", "'party' is no file and no attribute.*'label', 'value'"),
        (GML[:-20], "g.gml", "value", "not valid GML"),
        (GML.replace("target 6", "target 9"), "g.gml", "value", "not valid GML.* 9"),
        ("<graphml><graph>", "g.graphml", "value", "not valid GraphML"),
        (EDGES, "g.txt", None, "needs --labels FILE"),
    ],
)
def test_faults_in_graph_files(save, text, name, labels, message):
    with pytest.raises(olframe.InputError, match=message):
        olframe.read_recording(save(text, name), "node-labels", labels=labels)


def test_an_exponent_in_gml_is_a_part_of_its_number(save):
    text = GML.replace("source 2 target 3", "source 2 target 3 weight 5e-05").replace('"bob"', '"bob 1e5"')
    assert weights(olframe.read_recording(save(text, "g.gml")))["bob 1e5", "cat"] == 0.00005


GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="c" for="all" attr.name="class" attr.type="string"><default>red</default></key>
<key id="w" attr.name="weight" attr.type="double"><default>3</default></key>
<graph edgedefault="undirected"><node id="a"/><node id="b"><data key="c">blue</data></node>
<edge source="a" target="b"/></graph></graphml>"""


def test_graphml_defaults_for_all_elements(save):
    recording = olframe.read_recording(save(GRAPHML, "g.graphml"))
    assert (signs(recording), weights(recording)) == ({"a": 1, "b": -1}, {("a", "b"): 3})


@pytest.mark.parametrize("end", ["</node>", "</graphml>"])
def test_nested_and_further_graphs_are_refused(save, end):
    text = GRAPHML.replace(end, f'<graph edgedefault="undirected"><node id="z"/></graph>{end}')
    with pytest.raises(olframe.InputError, match="nested or several graphs"):
        olframe.read_recording(save(text, "g.graphml"))


@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
def test_parallel_edges_mean_the_same_in_a_game_and_in_a_replay(kind):
    graph = kind([(0, 1, {"weight": 2}), (0, 1, {"weight": 3}), (1, 2), (1, 2)])
    replayed = olframe.read_recording(graph, labels={0: "a", 2: "b"}).game
    for game in (olframe.Game.node_labels(graph, [0, 2]), replayed):
        assert game.graph.toarray().tolist() == [[0, 3, 0], [3, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    ("body", "weight"),
    [
        ("coordinate pattern symmetric\n% a comment\n3 3 2\n2 1\n3 2\n", 1),
        ("coordinate real general\n3 3 2\n1 2 5e-1\n2 3 0.5", 0.5),
        ("array integer symmetric\n3 3\n0\n2\n0\n0\n2\n0\n", 2),
    ],
)
def test_matrix_market_graphs(read, body, weight):
    recording = read(f"%%MatrixMarket matrix {body}", "1 x\n3 y\n")
    assert weights(recording) == {("1", "2"): weight, ("2", "3"): weight}


@pytest.mark.parametrize(
    "text",
    ["%%MatrixMarket matrix coordinate integer symmetric\n3 3 2\n2 1 1\n3 2 -1\n", "3 2\n1 2 -1\n2 3 4\n"],
    ids=["Matrix Market", "an instance"],
)
def test_predict_reads_the_signed_networks_that_replay_reads(cli, save, text):
    path = save(text)
    assert sorted(olframe.read_recording(path).payoffs[:, 0] > 0) == [False, True]
    status, out, _ = cli("predict", path, "--csv")
    sides = {name: side for side, name, *_ in (line.split(",") for line in out.splitlines()[1:])}
    assert (status, len(sides)) == (0, 3)
    assert sides["1"] == sides["2"] != sides["3"]


@pytest.mark.parametrize("sizes", ["2 3 1", "3 3 1000000000000"])
def test_a_matrix_that_is_no_graph_is_refused(read, sizes):
    with pytest.raises(olframe.InputError, match="square, real matrix, with every entry"):
        read(f"%%MatrixMarket matrix coordinate pattern general\n{sizes}\n1 2\n")


@pytest.mark.parametrize(
    ("first", "rounds"), [("ann red", 3), ("ann green", 3), ("eve red", 3), ("paper topic", 2)]
)
def test_a_name_above_numbers_is_a_heading_only_if_it_is_no_label(read, first, rounds):
    assert len(read("ann 1\n1 2\n2 3\n3 ann\n1 3\n", f"{first}\n1 red\n2 blue\n").items) == rounds


def test_a_large_graph_is_replayed_without_its_slow_baseline(cli, save, monkeypatch):
    monkeypatch.setitem(olframe.defaults.REPLAY_LIMITS, "harmonic", lambda n, r, rounds: n > 2)
    command = "replay", save("1 2\n2 3\n", "e.txt"), "--labels", save("1 a\n3 b\n", "l.txt"), "--json"
    status, out, err = cli(*command)
    assert (status, '"harmonic"' in out, '"neighbours"' in out) == (0, False, True)
    assert "give --learners auto harmonic neighbours" in err
    assert '"harmonic"' in cli(*command, "--learners", "harmonic")[1]
