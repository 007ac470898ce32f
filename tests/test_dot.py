"""DOT as other tools write and read it."""

import importlib.util
import re

import pytest
from aalpy.utils import load_automaton_from_file, save_automaton_to_file
from machines import AWKWARD, DOOR, mealy, ring

from minfsm import InputError, read_machine, write_machine
from minfsm.formats.dot import format_dot, format_learnlib_dot
from minfsm.formats.dot_reading import parse_dot
from minfsm.generate import random_machine

KINDS = ["dfa", "mealy", "moore"]


def parse(body, kind=None):
    return parse_dot(f"digraph g {{\n__start0 -> s0;\n{body}\n}}", "m.dot", kind)


def aalpy_outputs(automaton, word):
    automaton.reset_to_initial()
    return [automaton.step(symbol) for symbol in word]


@pytest.mark.parametrize("kind", KINDS)
def test_aalpy_loads_our_machines_and_we_load_its(tmp_path, kind):
    machine = random_machine(12, inputs=3, kind=kind, seed=1)
    write_machine(machine, tmp_path / "ours.dot")
    automaton = load_automaton_from_file(tmp_path / "ours.dot", kind)
    word = list("0122102201110020121")
    assert list(map(str, aalpy_outputs(automaton, map(int, word)))) == list(
        map(str, machine.run(word))
    )
    save_automaton_to_file(automaton, tmp_path / "theirs")
    assert read_machine(tmp_path / "theirs.dot") == machine


@pytest.mark.parametrize("kind", KINDS)
def test_aalpy_gets_ordinary_symbols_unchanged(tmp_path, kind):
    word = ["221 bye", "a|b", "A & B", "ACK(V,V,0)", "label"] + ["GET /x"] * (kind != "mealy")
    machine = ring(kind, word)
    write_machine(machine, tmp_path / "m.dot")
    automaton = load_automaton_from_file(tmp_path / "m.dot", kind)
    assert aalpy_outputs(automaton, word) == machine.run(word)


@pytest.mark.parametrize("kind", KINDS)
def test_aalpy_keeps_the_shape_whatever_the_symbols(tmp_path, kind):
    machine = ring(kind, [symbol for symbol in AWKWARD if symbol])
    write_machine(machine, tmp_path / "m.dot")
    automaton = load_automaton_from_file(tmp_path / "m.dot", kind)
    assert len(automaton.states) == len(automaton.get_input_alphabet()) == machine.states


@pytest.mark.parametrize("kind", ["mealy", "moore"])
def test_learnlib_finds_one_slash_in_each_label_with_an_output(kind):
    text = format_learnlib_dot(ring(kind, AWKWARD))
    start = r"s\d+ -> s\d+" if kind == "mealy" else r"  s\d+"
    labels = re.findall(rf'^ *{start} \[label="([^"]*)"', text, re.MULTILINE)
    assert [(label.count("/"), " / " in label) for label in labels] == [(1, True)] * len(AWKWARD)


@pytest.mark.parametrize("kind", KINDS)
def test_graphviz_draws_any_symbols_without_complaint(kind, capfd):
    import pygraphviz

    symbols = [symbol for symbol in AWKWARD if symbol.isprintable()]
    pygraphviz.AGraph(string=format_dot(ring(kind, symbols))).draw(format="svg", prog="dot")
    assert "Error" not in capfd.readouterr().err


@pytest.mark.parametrize(
    "body",
    [
        's0 -> s1 [label="a/x"]; s0 -> s1 [label="b/x"]',
        '"s0" -> "s1"[label="a / x"] /* c */ s0 -> s1\n[color=red, label=" b /x "] // c',
        r's0 -> s1 [label="a / x\lb / x\l"]',
        "s0 -> s1 [label=<a | b<br />x>]",
        "s0 -> s1 [label=<<table><tr><td>a</td><td>/</td><td>x</td></tr>"
        "<tr><td>b</td><td>/</td><td>x</td></tr></table>>]",
        'charset=latin1; subgraph { edge [label="a/x"]; s0 -> s1 } s0:n -> s1 [label="b" + "/x"]',
        's0 -> s1 [label="a/x"]; s0 -> s1 [label="b/x"]; lost -> s0 [label="a/y"]',
    ],
)
def test_ways_to_write_one_mealy_machine(body):
    assert parse(body) == mealy((0, "a", 1, "x"), (0, "b", 1, "x"))


@pytest.mark.parametrize(
    "start",
    [
        "strict digraph { __start0 -> q",
        "digraph { i [shape=point]; i -> q",
        "digraph { q [color=red]",
    ],
)
def test_ways_to_mark_the_start(start):
    text = start + '; p -> q [label="a/y"]; q -> p [label="a/é"]; q -> p [label="b/x"] }'
    assert parse_dot(text, "m.dot") == mealy((0, "a", 1, "é"), (0, "b", 1, "x"), (1, "a", 0, "y"))


def test_slashes_inside_symbols():
    machine = parse('s0 -> s0 [label="GET /x / 200 / ok"]; s0 -> s0 [label="a/text/html"]')
    assert machine.run(["GET /x", "a"]) == ["200 / ok", "text/html"]


@pytest.mark.parametrize(
    "labels", [("0 / off", "1 / on"), ("s0|off", "s1|on"), ("{a|off}", "{ b | on }")]
)
def test_moore_dialects(labels):
    machine = parse('s0 [label="{}"]; s1 [label="{}"]; s0 -> s1 [label=go]'.format(*labels))
    assert (machine.kind, machine.state_outputs) == ("moore", ("off", "on"))


def test_a_file_that_reads_two_ways_needs_its_kind():
    body = 's1 [shape=doublecircle]; s0 -> s1 [label="GET /x"]'
    with pytest.raises(InputError, match=r"a DFA or a Mealy machine.*--kind"):
        parse(body)
    assert parse(body, "dfa").run(["GET /x"]) == [True]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("s0 -> s1\ns1 -> ;", ":4: this is not valid DOT: syntax error near ';'"),
        ('s0 -> 1a [label="a/x"]', ":3: this is not valid DOT: syntax ambiguity"),
        ("{" * 20_000 + "}" * 20_000, ":3: this is not valid DOT: nested too deeply"),
        ('s0 -> s0 [label="a/x"]\ns0 -> s1 [label="a/x"]', ":4: state s0: it has two transitions"),
        ('s0 -> s0 [label="a/x"]\ns0 -> s0 [label="b"]', ":4: the edge s0 -> s0 has no output"),
        ("s0 -> s1", ":3: the edge s0 -> s1 has no label"),
        ('s0 -> s0 [label="GET /x/200"]', ":3: .* has several slashes"),
        ("__start1 -> s1", "s0 and s1 are both marked"),
        ('s0 -> s0 [label="a/x"] } digraph h { t0 -> t1', "more than one graph"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_dot_names_its_place_and_cause(body, message, capfd):
    with pytest.raises(InputError, match=message):
        parse(body)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("text", "message"), [("graph { a -- b }", "undirected"), ("digraph { a -> b }", "no initial")]
)
def test_a_graph_that_is_no_machine(text, message):
    with pytest.raises(InputError, match=message):
        parse_dot(text, "m.dot")


def test_only_reading_needs_graphviz(tmp_path, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    write_machine(DOOR, tmp_path / "m.dot")
    with pytest.raises(InputError, match='needs the "graphviz" extra'):
        read_machine(tmp_path / "m.dot")
