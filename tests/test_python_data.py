"""Traces given as lists, dicts and data frames."""

from datetime import datetime

import pytest
from reading import mealy, observed, words

import minfsm
from minfsm import InputError
from minfsm.formats.python_data import as_traces

MEALY = mealy("a/0 b/1 a/-", "b/1")
COLUMNS = {
    "Session": [1, 2, 1, 1],
    "time": [datetime(2024, 1, day) for day in (3, 1, 1, 2)],
    "input": ["a", "b", "a", "b"],
    "output": [None, 1, 0, 1],
}


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        ({"accepted": ["ab"], "rejected": ["", "b"]}, None),
        ({"positive": {("a", "b")}, "negative": [(), ["b"]]}, None),
        ((["ab"], ["", "b"]), "dfa"),
        ([(("a", "b"), True), ((), False), (("b",), False)], None),
        ([(["a", "b"], 1), ([], 0), (["b"], 0)], None),
        ([("ab", 1), ("", 0), ("b", 0)], "dfa"),
        ({"ab": True, "": False, "b": False}, None),
        (zip(["ab", "", "b"], "+--", strict=True), None),
    ],
)
def test_labelled_words(data, kind):
    assert words(as_traces(data, kind=kind)) == {"a b": True, "": False, "b": False}


@pytest.mark.parametrize(
    "data",
    [
        [[("a", 0), ("b", 1), ("a", None)], [("b", 1)]],
        [(["a", "b", "a"], [0, 1, None]), (["b"], [1])],
        {"inputs": [["a", "b", "a"], ["b"]], "outputs": [[0, 1, None], [1]]},
        COLUMNS,
        [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)],
    ],
)
def test_mealy_traces(data):
    assert observed(as_traces(data)) == MEALY


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frames(library):
    frame = pytest.importorskip(library).DataFrame(COLUMNS)
    assert observed(as_traces(frame)) == MEALY
    other = frame.set_index("Session") if library == "pandas" else frame.lazy()
    assert observed(as_traces(other, input="input")) == MEALY


@pytest.mark.parametrize("data", [[["x", ("a", "y")]], [(["a"], ["x", "y"])]])
def test_moore_traces(data):
    assert observed(as_traces(data)) == ("moore", [("x", [("a", "y")])])


def test_aalpy_traces_of_two_steps():
    assert observed(as_traces([[("a", "0"), ("b", "1")]])) == mealy("a/0 b/1")


def test_only_last_outputs_leave_the_others_unknown():
    result = minfsm.infer([(("a", "b"), "x")], kind="mealy")
    outputs = {step["output"] for step in result.to_dict()["machine"]["transitions"]}
    assert outputs == {"x", None}


def test_a_path(tmp_path):
    (tmp_path / "traces").write_text("a/0")
    assert observed(as_traces(tmp_path / "traces")) == mealy("a/0")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([(["a", "b"], ["0", "1"])], "may be two"),
        ((["a", "b"], ["0", "1"]), "a pair of lists"),
        (([["a", "b"], ["a"]], [["0", "1"], ["0"]]), "a pair of lists"),
        ([("go", "ok"), ("stop", "ok")], "one step of a trace"),
        ([(("a",), "x")], "say which with kind"),
        ({"accepted": ["log in"]}, "characters or its words"),
        ({"accepted": ["a"], "rejcted": ["b"]}, "rejcted"),
        ({"input": ["a", "b"], "output": [0]}, "differ in length"),
        ([[("a", 0)], [("a", 0, 1)]], "item 2"),
        ([[("a", 0)], ["x", ("a", 0)]], "initial output"),
        ([[(None, 0)]], "input is missing"),
        (["ab", "b"], "not a trace"),
        ([], "no traces"),
        (42, "not traces"),
    ],
)
def test_a_doubtful_shape_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        as_traces(data)


def test_unknown_options():
    with pytest.raises(TypeError, match="time_limt"):
        minfsm.infer([[("a", 0)]], time_limt=1)
    with pytest.raises(InputError, match="kind must be one of"):
        minfsm.infer([[("a", 0)]], kind="nfa")
