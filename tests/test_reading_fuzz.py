"""Whatever the readers are given, they return well-formed traces or raise a located error."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import Folder, observed

from minfsm import InputError
from minfsm.formats.python_data import as_traces
from minfsm.formats.reading import CHOICES
from minfsm.formats.trace_text import format_traces

SEEDS = [
    '# note\na/0 "b c"/- a/1\nb/1\n',
    "/x a/y\n/x b/-\n",
    "+ a b\n-\n? a\n",
    "2 2:1\n1 2 a:1 b:2\n-1 0\n",
    "1 2\n1 2 a/0 b/1\n",
    "word,label\n01,+\n,-\n",
    'Title\ncase,step,time,input,output\n1,2,10:00,"a,b",0\n1,1,9:00,,x\n',
    "date;time;event;response\n02/01/2024;1:00 PM;a;0\n13/01/2024;1:00 AM;b;1\n",
    "id,symb,type\n1,a,1\n1,b,1\n2,a,0\n",
    '{"time": 1.5, "input": "a", "output": 0}\n{"time": 1, "input": "b", "x": {"y": []}}\n',
    '{"alphabet": ["a"],\n"accepting": ["a", ["a"]], "rejecting": [""]}',
    '[["a", "0"]]\n["x", ["a", "0"]]\n',
]
PIECES = [*"\n\t ,;|\"'\\/#+-?:.[]{}019aé\ufeff\u2028\x0c²", "", "null", "input", "time", "1e999"]
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "kind": st.sampled_from(CHOICES["kind"]),
        "moore_output": st.sampled_from(CHOICES["moore_output"]),
    },
)
SCALARS = st.sampled_from([None, True, 0, 1, 0.5, float("nan"), "", "a", "ab", "a b", "+"])
KEYS = st.sampled_from(["accepted", "rejected", "alphabet", "input", "output", "inputs", "outputs"])
DATA = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=3) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner)
    ),
    max_leaves=12,
)


@st.composite
def damaged(draw):
    content = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(0, 4))):
        start = draw(st.integers(0, len(content)))
        end = start + draw(st.sampled_from([0, 1, 1, 2, 5, 20]))
        content = content[:start] + draw(st.sampled_from(PIECES)) + content[end:]
    return content


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return Folder(tmp_path_factory.mktemp("fuzz"))


@settings(max_examples=1000)
@given(damaged() | st.binary(), st.sampled_from([None] * 12 + [*CHOICES["format"][:6]]), OPTIONS)
def test_damaged_files(folder, content, format_name, options):
    try:
        traces = folder.read(content, format=format_name, **options)
    except InputError as error:
        assert error.file or "--moore-output" in str(error)
    else:
        assert min(traces.line) >= 1
        if traces.kind == "moore":
            assert observed(folder.read(format_traces(traces))) == observed(traces)


@settings(max_examples=300)
@given(DATA.filter(lambda data: not isinstance(data, str)), OPTIONS)
def test_any_python_value(data, options):
    try:
        traces = as_traces(data, **options)
    except InputError as error:
        assert str(error)
    else:
        assert traces.kind == options.get("kind", traces.kind)
        assert len(list(traces)) >= 1
