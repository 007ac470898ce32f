"""Trace text, Abbadingo and word lists, and what every trace file has in common."""

import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import folder, mealy, observed, words

import minfsm
from minfsm import InputError, Traces, read_traces
from minfsm.formats import text
from minfsm.formats.trace_text import format_traces, parse_trace_text

__all__ = ["folder"]

EXAMPLES = Path(__file__).parent.parent / "examples"
WORDS = {"": False, "0 1": True, "1": False}
SAMPLES = {
    "text": "café/0 b/1\nb/-\n",
    "stamina": "- \n+ 0 1\n- 1\n",
    "abbadingo": "3 2\n0 0\n1 2 0 1\n0 1 1\n",
    "words": ",-\n01,+\n1,-\n",
    "csv": "session,input,output\n1,café,0\n2,b,\n1,b,1\n",
    "jsonl": '{"input": "café", "output": 0}\n{"input": "b", "output": 1}\n',
    "json": '{\n"accepting": ["01"],\n"rejecting": ["", "1"]\n}\n',
}
SAVINGS = {
    "byte-order mark": lambda content: content.encode("utf-8-sig"),
    "UTF-16": lambda content: content.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda content: ("\ufeff" + content).encode("utf-16-be"),
    "CR": lambda content: content.replace("\n", "\r"),
    "blank lines": lambda content: "\n" + content.replace("\n", "\n \n"),
    "no last line end": str.rstrip,
    "separate accents": lambda content: content.replace("é", "e\u0301"),
    "gzip": lambda content: gzip.compress(content.encode()),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("sample", SAMPLES)
def test_how_a_file_is_saved_changes_nothing(folder, sample, saving):
    content = SAMPLES[sample]
    assert observed(folder.read(SAVINGS[saving](content))) == observed(folder.read(content))


@pytest.mark.parametrize(
    "content",
    [
        *(SAMPLES[name] for name in ("stamina", "abbadingo", "words", "json")),
        "-\t# the empty word\n+\t0\t1\n- 1#comment\n",
        "# a comment\n3 2:1\n0 0\n1 2 0:0.5 1:7 # another\n0 1 1:2\n",
        '"";"-"\n"01";"+";\n;;\n1 ; -\n',
        "My words\n\nWord\tLabel\n\t0\n01\t1\n1\tFALSE\n",
        "word\f,label\f\n,-\n01,+\n1,-\n",
        "label,input\n-,\n+,0 1\n-,1\n",
        "sep=;\n;-\n01;+\n1;-\n",
    ],
)
def test_labelled_words(folder, content):
    assert words(folder.read(content)) == WORDS


def test_content_outweighs_the_extension(folder):
    assert observed(read_traces(folder.write("a/0\n", "x.csv"))) == mealy("a/0")
    assert words(read_traces(folder.write(SAMPLES["abbadingo"], "x.json"))) == WORDS


def test_separators_in_symbols_make_no_table(folder):
    content = "# trace, input, output\na,b/0\tc|d/1\nc|d/x;y\n"
    assert observed(folder.read(content)) == mealy("a,b/0 c|d/1", "c|d/x;y")


def test_a_compressed_waveform_is_read_as_a_plain_one(folder):
    pytest.importorskip("pywellen")
    signals = "".join(f"$var wire 1 {name[0]} {name} $end\n" for name in ("clk", "a", "y"))
    changes = "".join(f"#{2 * n}\n0c\n{n % 2}a\n{n // 2}y\n#{2 * n + 1}\n1c\n" for n in range(4))
    content = f"$timescale 1ns $end\n$scope module m $end\n{signals}$upscope $end\n"
    content += f"$enddefinitions $end\n{changes}"
    options = {"clock": "clk", "input": "a", "output": "y"}
    for saved in (content, gzip.compress(content.encode())):
        traces = folder.read(saved, **options)
        assert observed(traces) == mealy("0/0 1/0 0/1 1/1")
        assert traces.source(0)[0].endswith("traces")
    twice = read_traces([folder.write(content)] * 2, **options)
    assert (len(twice), twice.clocking) == (2, traces.clocking)


def test_format_settles_what_content_cannot(folder):
    assert words(folder.read(",0\n01,1\n1,0\n", format="words")) == WORDS


def test_quotes_protect_symbols(folder):
    line = r"""  "GET /x"/"221 bye" a|b/"\"q\"" 01/1 'C:\new dir'/"-" “a b”/- +/x,y # note"""
    steps = [("GET /x", "221 bye"), ("a|b", '"q"'), ("01", "1"), ("C:\\new dir", "-")]
    assert list(folder.read(line)) == [(None, [*steps, ("a b", None), ("+", "x,y")])]


def test_moore_output_after_or_before(folder):
    assert observed(folder.read("/x a/y b/z")) == ("moore", [("x", [("a", "y"), ("b", "z")])])
    after = folder.read("a/y b/z", kind="moore")
    assert observed(after) == ("moore", [(None, [("a", "y"), ("b", "z")])])
    before = folder.read("a/x b/y\nb/x", moore_output="before")
    assert list(before) == [("x", [("a", "y"), ("b", None)]), ("x", [("b", None)])]


def test_steps_as_a_dfa(folder):
    assert list(folder.read("/1 a/0 b/-", kind="dfa")) == [(True, [("a", False), ("b", None)])]


def test_abbadingo_letters_and_unknown_labels(folder):
    traces = folder.read("3 2\n1 2 a bb\n-1 1 a\n0 1 bb\n\n")
    assert words(traces) == {"a bb": True, "a": None, "bb": False}


def test_abbadingo_classes_as_moore_outputs(folder):
    assert list(folder.read("1 1\n7 1 a\n", kind="moore")) == [(None, [("a", "7")])]


def test_flexfringe_outputs(folder):
    assert observed(folder.read("2 2\n1 0\n1 2 a/0 b/1\n")) == mealy("", "a/0 b/1")


@pytest.mark.parametrize(
    ("content", "options", "line", "cause"),
    [
        ("", {}, 0, "empty"),
        ("# nothing\n", {}, 0, "no traces"),
        ("a/- b/-\n", {}, 0, "no step has an output"),
        (b"\x7fELF\x02\x00\x00", {}, 1, "binary"),
        (b"a/0\ncaf\xe9/1\n", {}, 2, "--encoding"),
        ("a/0\n".encode("utf-16-le"), {}, 1, "UTF-16"),
        (b"PK\x03\x04....", {}, 0, "workbook"),
        (gzip.compress(b"a/0\n")[:-6], {}, 0, "gzip"),
        ("a/0\nb/1 c\n", {}, 2, "'c' is not an input/output step"),
        ("My traces\na/0\n", {}, 1, "a title after #"),
        ("a/0 b/\n", {}, 1, "no output"),
        ("a/0 /1\n", {}, 1, "no input"),
        ("a/0 b/1/2\n", {}, 1, "slash too many"),
        ("a/0, b/1\n", {}, 1, "ends in ','"),
        ("a/C# b/1\n", {}, 1, "hide the steps"),
        ('a/0\na/"x y\n', {}, 2, "never closed"),
        ('a/"x"y\n', {}, 1, "closing quote"),
        (r'a/"\q"', {}, 1, "escape"),
        (r'a/"\ud800"', {}, 1, "surrogate"),
        ("a/" + "x" * 70_000, {}, 1, "limit"),
        ("a/0\n\n+ a\n", {}, 3, "line 1 has"),
        ("/x a/0\na/0\n", {}, 2, "one kind"),
        ("/x a/0\n", {"kind": "mealy"}, 1, "initial output"),
        ("/x a/0\n", {"moore_output": "before"}, 1, "initial output"),
        ("+ a\n", {"kind": "mealy"}, 1, "labelled words"),
        ("a/1\nb/maybe\n", {"kind": "dfa"}, 2, "'maybe'"),
        ("a/0\n", {"clock": "clk"}, 0, "--clock"),
        ("a/0\n", {"input": "a"}, 0, "--input"),
        ("2 2\n1 1 0\n0 3 0 1\n", {}, 3, "says 3, but the word has 2"),
        ("2 2\n1 1 0\n0 1 0 1\n", {}, 3, "says 1, but the word has 2"),
        ("3 2\n1 1 0\n", {}, 1, "promises 3 words"),
        ("1 2\n7 1 0\n", {}, 2, "--kind moore"),
        ("1 2 0 1\n0 1 1\n", {}, 1, "opens with the number of words"),
        ("1 2\n1 2 a/0 b\n", {}, 2, "'b' is not symbol/output"),
        ("01,+\n11,maybe\n", {}, 2, "11,maybe"),
        ("Title\n01,+\n11,-\n", {}, 1, "title"),
        ('{"accepting": ["a"],\n"rejecting": [,]}', {}, 2, "malformed JSON"),
        ('{"alphabet": ["a"],\n"accepting": ["a",\n"b"]}', {}, 3, "outside the alphabet"),
        ("[" * 200_000, {}, 1, "nested"),
        ("digraph g {\n}\n", {}, 0, "a machine, not traces"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_names_its_place_and_cause(folder, content, options, line, cause):
    error = folder.refusal(content, **options)
    assert cause in str(error)
    assert error.line == line


def test_a_named_encoding(folder):
    assert observed(folder.read(b"caf\xe9/1", encoding="windows-1252")) == mealy("café/1")


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("MAX_BYTES", "a/0\n" * 300),
        ("MAX_LINE", "a/0\n" + "a/0 " * 300),
        ("FREE_EXPANSION", gzip.compress(b"a/0\n" * 100_000)),
    ],
    ids=["size", "line", "gzip"],
)
def test_limits(folder, monkeypatch, limit, content):
    assert folder.read(content).steps >= 300
    monkeypatch.setattr(text, limit, 1000)
    assert "limit" in str(folder.refusal(content))


def test_one_long_trace(folder):
    assert folder.read("a/0 b/1 " * 25_000).steps == 50_000


def test_lookalike_symbols_are_pointed_out(folder):
    traces = folder.read("login/0 Login/0")
    assert traces.inputs.symbols == ["login", "Login"]
    assert "login and Login look alike" in traces.notes[0]


def test_several_files_of_any_formats(folder):
    paths = [folder.write("b/1\n", "one"), folder.write("input,output\na,0\nb,1\n", "two")]
    assert observed(read_traces(paths)) == mealy("b/1", "a/0 b/1")
    with pytest.raises(InputError, match=r"three.*DFA.*one.*Mealy"):
        read_traces([*paths, folder.write("+ a\n", "three")])


def test_a_contradiction_names_both_places(cli, folder):
    folder.write("b/0\na/0 b/1\n", "one.txt")
    folder.write("input,output\na,0\nb,0\n", "two.csv")
    result = cli("infer", "one.txt", "two.csv", "-o", "machine.json")
    assert result.exit_code == 2
    assert "two.csv:3: contradicts one.txt:2: a b gives" in result.stderr
    assert not Path("machine.json").exists()


def test_standard_input(cli):
    result = cli("infer", "-", "--json", "--kind", "Moore", stdin=gzip.compress(b"a/0 a/1 a/0\n"))
    assert json.loads(result.stdout)["machine"]["kind"] == "moore"
    assert "<stdin>:1" in cli("infer", "-", stdin="a/0 b\n").stderr


def test_a_missing_file_and_a_folder(cli):
    for name in ("missing.txt", "."):
        result = cli("infer", name)
        assert (result.exit_code, f"{name}: cannot read" in result.stderr) == (2, True)


@given(
    st.sampled_from(["mealy", "moore"]),
    st.lists(st.lists(st.tuples(st.text(), st.none() | st.text()), min_size=1), min_size=1),
)
def test_any_symbol_survives_trace_text(kind, walks):
    traces = Traces(kind)
    for steps in walks:
        traces.add_trace(steps[0][1] if kind == "moore" else None, steps, 1)
    assert observed(parse_trace_text(format_traces(traces), "")) == observed(traces)


def test_every_label_is_written(folder):
    traces = folder.read("/1 a/0 b/- c/-", kind="dfa")
    assert format_traces(traces) == "+\n- a\n? a b c\n"


@pytest.mark.parametrize(
    ("name", "states"),
    [
        *((f"tomita/tomita{n}.txt", states) for n, states in enumerate([2, 3, 5, 4, 4, 3, 5], 1)),
        ("garage-door.txt", 4),
        ("login.csv", 5),
    ],
)
def test_examples_give_their_true_machines(name, states):
    result = minfsm.infer(read_traces(EXAMPLES / name))
    assert (result.status, result.to_dict()["states"]) == ("minimal", states)
