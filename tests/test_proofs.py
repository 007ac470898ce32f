"""Proofs: every true one verifies, and nothing makes a false one verify."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import KINDS, random_sample

import minfsm
from minfsm import InputError, generate
from minfsm.core.machine import Machine, Transition
from minfsm.core.traces import Traces
from minfsm.engines.search import sizes
from minfsm.strategy import proving
from minfsm.verification.arguments import Flaw, check_cases, check_clique
from minfsm.verification.closure import Closure
from minfsm.verification.proof_file import ProofFile

FIXTURES = Path(__file__).parent / "proofs"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "machine.proof"


@pytest.fixture(params=["clique", "cases"])
def proven(request):
    """A machine, the lines of its proof in version 1 of the format, and its traces."""
    traces = minfsm.read_traces(FIXTURES / f"{request.param}.txt")
    lines = (FIXTURES / f"{request.param}.proof").read_text().splitlines()
    return minfsm.infer(traces).machine, lines, traces


def verify(machine, lines, traces, path):
    path.write_text("\n".join(lines))
    return minfsm.verify(machine, path, traces)


def statements(lines):
    return [at for at, line in enumerate(lines) if line.startswith(("prefix", "differ", "split"))]


def test_version_1_always_verifies(proven, path):
    assert verify(*proven, path).holds


@pytest.mark.parametrize("in_parts", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_every_written_proof_verifies(kind, in_parts, path, monkeypatch):
    if in_parts:
        monkeypatch.setattr(sizes, "_MOST_WHOLE_NODES", 4)
        monkeypatch.setattr(sizes, "_FIRST_PART_NODES", 4)
        monkeypatch.setattr(sizes, "_FIRST_REACH", 1)
    methods = set()
    for seed in range(60):
        shape = (6, 2, 70) if in_parts else (9, 10, 12)
        sample = random_sample(seed, kind, *shape)
        traces = sample.traces()
        result = minfsm.infer(traces, proof=path, jobs=1)
        verdict = minfsm.verify(result, path, traces)
        assert verdict, (seed, verdict.reason)
        methods.add(result.stats["proof"])
    assert methods == {"clique", "cases"}


def test_any_symbol_survives(path):
    symbols = ['"', "\\", "a b", "#", ":", "", "\n", "é", "\u2028", "\ud800", "\x1b[2J"]
    traces = Traces("mealy")
    traces.add_trace(None, [(symbol, "same") for symbol in symbols], 1)
    for at, symbol in enumerate(symbols):
        traces.add_trace(None, [*((s, "same") for s in symbols[:at]), ("probe", symbol)], 2)
    result = minfsm.infer(traces, proof=path)
    assert result.states == len(symbols) and minfsm.verify(result, path, traces)


def test_a_clique_is_taken_straight_from_a_large_tree(path):
    traces = generate.random_walks(generate.random_machine(30, 4, 4, seed=1), 2_000, 20)
    result = minfsm.infer(traces, proof=path, jobs=1)
    assert result.stats["proof"] == "clique" and minfsm.verify(result, path, traces)


def test_a_proof_with_any_statement_removed_is_rejected(proven, path):
    machine, lines, traces = proven
    for at in statements(lines):
        assert not verify(machine, lines[:at] + lines[at + 1 :], traces, path), lines[at]


def test_a_proof_with_any_case_or_output_altered_is_rejected(proven, path):
    machine, lines, traces = proven
    for at in statements(lines):
        words = lines[at].split()
        if words[0] == "split":
            words[2] = str(int(words[2]) + 1)
        elif words[0] == "differ":
            words[-1] = words[-2]
        else:
            continue
        altered = [*lines[:at], " ".join(words), *lines[at + 1 :]]
        assert not verify(machine, altered, traces, path), lines[at]


def test_a_machine_that_misfits_is_rejected(proven, path):
    machine, lines, traces = proven
    first, *rest = machine.transitions
    for steps in ([first._replace(output="other"), *rest], rest):
        wrong = Machine(machine.kind, machine.state_outputs, tuple(steps))
        assert "does not reproduce" in verify(wrong, lines, traces, path).reason


def test_a_machine_with_a_spare_state_is_rejected(proven, path):
    machine, lines, traces = proven
    steps = [*machine.transitions, Transition(0, "spare", machine.states)]
    larger = Machine.build(machine.kind, [*machine.state_outputs, None], steps)
    assert "the machine has" in verify(larger, lines, traces, path).reason


def test_traces_that_a_smaller_machine_fits_are_rejected(proven, path):
    machine, lines, traces = proven
    blank = Traces(traces.kind)
    for initial, steps in traces:
        blank.add_trace(initial, [(symbol, None) for symbol, _ in steps], 1)
    for fewer in (blank, traces.select([0])):
        assert minfsm.infer(fewer).states < machine.states
        assert not verify(machine, lines, fewer, path)


def test_an_output_on_the_way_in_does_not_tell_mealy_states_apart(path):
    data = [[("a", "0")], [("b", "1")]]
    machine = Machine.build(
        "mealy", [None] * 2, [Transition(0, "a", 0, "0"), Transition(0, "b", 1, "1")]
    )
    lines = ["minfsm proof 1", "at least 2 states by clique", 'prefix 0: "a"', 'prefix 1: "b"']
    assert not verify(machine, [*lines, 'differ 0 1 on: "0" "1"'], data, path)


@cache
def sample_and_proof(seed, kind, folder):
    sample = random_sample(seed, kind)
    minfsm.infer(sample.traces(), proof=folder / "true")
    return sample, (folder / "true").read_text().splitlines()


@cache
def weakened(seed, kind, hidden_step):
    """The sample with every few outputs hidden, and its minimum."""
    sample = random_sample(seed, kind)
    data = [
        (initial, [(s, o if (t + i) % hidden_step else None) for i, (s, o) in enumerate(steps)])
        for t, (initial, steps) in enumerate(sample.data)
    ]
    return sample._replace(data=data), oracle.minimum(kind, data, sample.bits)


mutations = st.tuples(st.sampled_from(["drop", "copy", "swap", "word"]), *[st.integers(0, 99)] * 3)


@settings(max_examples=500)
@given(
    st.integers(0, 29), st.sampled_from(KINDS), st.integers(2, 9), st.lists(mutations, max_size=5)
)
def test_no_mutated_proof_establishes_a_false_bound(tmp_path_factory, seed, kind, step, changes):
    folder = tmp_path_factory.getbasetemp()
    _, lines = sample_and_proof(seed, kind, folder)
    sample, minimum = weakened(seed, kind, step)
    body = [lines[at].split() for at in statements(lines)]
    words = sorted({word for line in body for word in line[1:]} | set("012345"))
    for change, first, second, third in changes:
        one, other = first % len(body), second % len(body)
        if change == "drop" and len(body) > 1:
            del body[one]
        elif change == "copy":
            body.insert(other, list(body[one]))
        elif change == "swap":
            body[one], body[other] = body[other], body[one]
        else:
            body[one][1 + second % (len(body[one]) - 1)] = words[third % len(words)]
    method, traces = lines[1].split()[-1], sample.traces()
    claim = f"at least {minimum + 1} states by {method}"
    (folder / "false").write_text("\n".join([lines[0], claim, *map(" ".join, body)]))
    with pytest.raises((Flaw, InputError)):
        check = check_clique if method == "clique" else check_cases
        check(ProofFile(folder / "false", float("inf")), Closure(traces, traces.outputs.columns))


@pytest.mark.parametrize(
    ("at", "text", "message"),
    [
        (0, "minfsm proof 2", ":1: the proof's version is 2"),
        (0, "{}", ":1: a proof has `minfsm proof VERSION` here"),
        (1, f"at least {'9' * 5000} states by cases", ":2: a proof has `at least N"),
        (2, 'prefix 0: "\\x"', ":3: .* is not a JSON string"),
        (2, "prefix 0: " + '"' * 200_001, ":3: a proof has `prefix N"),
        (-1, "split 1 -1 0", r":\d\d: a proof has"),
    ],
    ids=range(6),
)
def test_a_malformed_proof_gets_a_located_message(proven, path, at, text, message):
    machine, lines, traces = proven
    lines[at] = text
    with pytest.raises(InputError, match=message):
        verify(machine, lines, traces, path)


def test_the_check_stops_at_its_time_limit(proven, path):
    machine, _, traces = proven
    assert verify(*proven, path)
    with pytest.raises(InputError, match="time limit"):
        minfsm.verify(machine, path, traces, time_limit=1e-12)


def test_where_there_is_no_proof_it_says_so_and_writes_nothing(path, monkeypatch):
    hard = generate.labelled_words(generate.random_machine(40, kind="dfa"), 300, 12)
    unproven = minfsm.infer(hard, proof=path, time_limit=0)
    monkeypatch.setattr(proving, "MOST_BYTES", 100)
    too_large = minfsm.infer(minfsm.read_traces(FIXTURES / "cases.txt"), proof=path)
    for result, why in ((unproven, "not proven smallest"), (too_large, "too large")):
        assert result.stats["proof"] is None and why in result.notes[-1]
    assert not path.exists()


def test_the_commands_and_their_exit_statuses(cli, path):
    traces = FIXTURES / "cases.txt"
    assert "Wrote a proof" in cli("infer", traces, "-o", "m.json", "--proof", path).stdout
    assert cli("verify", "m.json", path, traces).stdout.startswith("Verified")
    path.write_text("\n".join(path.read_text().splitlines()[:-1]))
    rejected = cli("verify", "m.json", path, traces, "--json")
    assert (rejected.exit_code, json.loads(rejected.stdout)["holds"]) == (1, False)
    assert cli("verify", "m.json", "m.json", traces).exit_code == 2


def test_a_proof_never_overwrites_the_traces(cli, tmp_path):
    (tmp_path / "t.txt").write_text("a/0 a/1\n")
    assert cli("infer", "t.txt", "--proof", "t.txt").exit_code == 2
    assert (tmp_path / "t.txt").read_text() == "a/0 a/1\n"


def test_the_checker_loads_no_engine_and_no_folding():
    code = "import sys, minfsm.cli.verify; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "minfsm.verification.closure" in loaded
    assert "minfsm.engines" not in loaded and "folding" not in loaded
