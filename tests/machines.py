"""Machines and results for the tests of output formats."""

from types import SimpleNamespace

from hypothesis import strategies as st

from minfsm.core.clocking import Clocking
from minfsm.core.columns import Column
from minfsm.core.machine import Machine, Transition
from minfsm.core.result import Holdout, Mismatch, Result

AWKWARD = [
    *("GET /x", "221 bye", "a|b", '"q"', '"q" ', "01", "", " ", " a ", "-", "?", "a, b", "a / b"),
    *("\\", "\\N", "\\n", "x\\", "a\nb", "a\r\nb", "\0", "\x1b[31m", "\ud800", "é", "日本", "😀"),
    *("&amp;", "&#47;", "&nope;", "#60;", "{a}", "a -> b", "__start0 ->", "strict digraph", "''"),
    *("=1+1", "@x", "+1", "'", "]]>", "<!--", "${x}", "$x", '"""', "%%{init: {}}%%", "label"),
    *("<b>x</b>", "<br>", "</script><script>window.ran=1</script>", "<img src=x onerror=ran=1>"),
]


def ring(kind, symbols):
    """A cycle with a state for each symbol, which is its input and its output."""
    size = len(symbols)
    outputs = {"mealy": [None] * size, "moore": symbols, "dfa": [i % 2 == 0 for i in range(size)]}
    steps = [
        Transition(i, symbol, (i + 1) % size, symbol if kind == "mealy" else None)
        for i, symbol in enumerate(symbols)
    ]
    return Machine.build(kind, outputs[kind], steps)


def mealy(*steps, **signals):
    states = 1 + max(max(step[0], step[2]) for step in steps)
    return Machine.build("mealy", [None] * states, [Transition(*s) for s in steps], **signals)


DOOR = mealy(
    (0, "knock", 1, "who"),
    (0, "push", 0, "locked"),
    (1, "name", 2, "click"),
    (1, "push", 0, "locked"),
    (2, "push", 3, "creak"),
    (3, "knock", 3, None),
    (3, "push", 0, "slam"),
)
CUBES = mealy(
    (0, "0,--", 0, "ok,0-"),
    (0, "1,0-", 1, '"a,b",11'),
    (1, "-,1-", 0, ",-1"),
    input_columns=[Column("label", 1), Column("a -> b", 2)],
    output_columns=[Column("reply"), Column("y", 2)],
    clocking=Clocking("ck", "falling", None, "low", True),
)
FULL_RESULT = Result(
    "approximate",
    DOOR,
    lower_bound=6,
    mismatches=1,
    notes=("Stopped at the time limit.",),
    support=(1234, 5, 4, 3, 2, 1, 0),
    noise_rate=0.025,
    suspects=(Mismatch("door.txt", 2, 2, "clack", "click"),),
    holdout=Holdout(5, 40, 1, 3, 0.9),
    alternatives=SimpleNamespace(
        machines=(DOOR, DOOR, DOOR),
        all_listed=True,
        undecided=0,
        forced_in=lambda machine: (True, True, True, False, True, True, True),
        suggestions=(("knock", "push", "name"),),
    ),
)
FULL_RESULT_SAYS = [
    "4 states, approximate: differs from 1 observation",
    "Stopped at the time limit.",
    "6 of 12 possible transitions were observed, 1 of them only once.",
    "Noise rate 2.50%",
    "door.txt:2",
    "Accuracy 90.00% on 5 held-out traces: 1 wrong and 3 unknown of 40 observations.",
    "Smallest machines: 3. Transitions: 6 forced by the data, 1 guessed.",
    "knock push name",
]

_SYMBOLS = st.one_of(
    st.text(max_size=5),
    st.text("\\\"'/|&#;{}<>-_= \n\rn1", max_size=6),
    st.sampled_from(AWKWARD),
)


@st.composite
def any_machines(draw):
    kind = draw(st.sampled_from(["dfa", "mealy", "moore"]))
    size = draw(st.integers(1, 3))
    maybe = st.none() | _SYMBOLS
    of_state = {"dfa": st.none() | st.booleans(), "moore": maybe, "mealy": st.none()}[kind]
    of_step = maybe if kind == "mealy" else st.none()
    steps = [
        Transition(state, symbol, draw(st.integers(0, size - 1)), draw(of_step))
        for state in range(size)
        for symbol in draw(st.lists(_SYMBOLS, max_size=3, unique=True))
    ]
    return Machine.build(kind, [draw(of_state) for _ in range(size)], steps)
