"""The explicit and implicit engines, beyond the suite that every engine passes."""

import json
import subprocess
import sys
from math import factorial

import oracle
import pytest
from samples import KINDS, random_sample

import minfsm
from minfsm import generate
from minfsm.core.machine import Transition
from minfsm.engines import implicit
from minfsm.engines.implicit import _for_json, main_loop, mappings

TECHNIQUES = ("incompatibility", "clique", "degree_order", "simulation", "constrained_first")


def brute_force_counts(sample):
    size = oracle.minimum(*sample)
    count = sum(1 for _ in oracle.groupings(sample.kind, sample.data, size, sample.bits))
    return size, count, count * factorial(size)


def implicit_counts(traces, **parameters):
    result = minfsm.infer(traces, engine="implicit", parameters=parameters)
    assert result.status == "minimal"
    return result.states, result.stats["groupings"], result.stats["mappings"]


def small_samples(kind, count):
    return [random_sample(seed, kind, states=4, traces=4, length=6) for seed in range(count)]


@pytest.mark.parametrize("kind", KINDS)
def test_the_count_is_exact_under_every_choice_of_techniques(kind):
    for index, sample in enumerate(small_samples(kind, 96)):
        chosen = {name: bool(index >> at & 1) for at, name in enumerate(TECHNIQUES)}
        counts = implicit_counts(sample.traces(), simulate_above=0, **chosen)
        assert counts == brute_force_counts(sample), index


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("graph_nodes", "ordered_nodes"), [(1, 1), (7, 3), (4096, 0)])
def test_trees_beyond_the_graph_are_still_solved_and_counted(
    kind, graph_nodes, ordered_nodes, monkeypatch
):
    monkeypatch.setattr(mappings, "_MOST_ORDERED_NODES", ordered_nodes)
    monkeypatch.setattr(main_loop, "_SETTLED", 1)
    monkeypatch.setattr(implicit, "_GRAPH_NODES", graph_nodes)
    for index, sample in enumerate(small_samples(kind, 50)):
        expected = brute_force_counts(sample)
        assert implicit_counts(sample.traces(), simulate_above=index % 2 * 99) == expected, index


@pytest.mark.parametrize("kind", KINDS)
def test_explicit_agrees_with_search_on_trees_beyond_its_graph(kind):
    for seed in range(20):
        machine = generate.random_machine(5, kind=kind, seed=seed)
        traces = generate.random_walks(machine, 60, 40, seed, hidden=0.7)
        found = minfsm.infer(traces, engine="explicit")
        assert found.status == "minimal"
        assert found.states == minfsm.infer(traces, engine="search", jobs=1).states, seed


def figure_3_6(sample, size):
    """The paper's plain recursion, with no graph: the first mapping, in its order of search."""
    facts = oracle.observations(*sample)
    prefixes = sorted(facts, key=lambda prefix: (len(prefix), prefix))

    def fit(state_of, successor, known):
        if len(state_of) == len(prefixes):
            return state_of
        prefix = prefixes[len(state_of)]
        move = (state_of[prefix[:-1]], prefix[-1]) if prefix else None
        used = len(set(state_of.values()))
        choices = [*reversed(range(used)), used][:size]
        for state in [successor[move]] if move in successor else choices:
            learnt = dict(known)
            if all(learnt.setdefault((state, slot), v) == v for slot, v in facts[prefix]):
                found = fit({**state_of, prefix: state}, {**successor, move: state}, learnt)
                if found:
                    return found
        return None

    return fit({}, {}, {})


@pytest.mark.parametrize("kind", KINDS)
def test_explicit_finds_the_machine_that_the_papers_recursion_finds(kind):
    for seed in range(100):
        sample = random_sample(seed, kind)
        machine = minfsm.infer(sample.traces(), engine="explicit").machine
        state_of = figure_3_6(sample, machine.states)
        moves = [Transition(state_of[w[:-1]], w[-1], to) for w, to in state_of.items() if w]
        papers = minfsm.Machine.build(kind, [None] * machine.states, moves)
        assert [t[:3] for t in machine.transitions] == [t[:3] for t in papers.transitions], seed


@pytest.mark.parametrize("engine", ["explicit", "implicit"])
def test_tomitas_first_language_as_in_figure_2_2(engine):
    traces = minfsm.Traces("dfa")
    for length in range(1, 9):
        traces.add_word("1" * length, True, length)
    for word in ["0", "10", "01", "00", "011", "110", "11111110", "10111111"]:
        traces.add_word(word, False, 9)
    machine = minfsm.infer(traces, engine=engine).machine
    assert machine.states == 2
    assert [machine.final_output(word) for word in ("1" * 20, "1101")] == [True, False]


@pytest.mark.parametrize("engine", ["explicit", "implicit"])
@pytest.mark.parametrize(
    "world", [generate.rooms(2), generate.checkerboard(2), generate.counter(5)]
)
def test_small_robot_worlds_are_recovered(engine, world):
    assert minfsm.infer(generate.random_walks(world, 20, 30), engine=engine).machine == world


def test_explicit_fits_each_further_step_once():
    def fits(length):
        traces = generate.random_walks(generate.counter(5), 1, length)
        return minfsm.infer(traces, engine="explicit").stats["fits"]

    assert fits(100_000) - fits(50_000) == 50_000


def test_implicit_counts_on_one_long_trace():
    assert implicit_counts(generate.random_walks(generate.counter(4), 1, 50_000)) == (4, 1, 24)


def test_the_memory_cap_leaves_bounds_and_says_why():
    traces = generate.random_walks(generate.rooms(4), 20, 30)
    parameters = {"memory_mb": 4, "simulation": False}
    result = minfsm.infer(traces, engine="implicit", parameters=parameters)
    assert result.status == "consistent"
    assert 1 < result.lower_bound <= 16
    assert any("memory cap of 4 MB" in note for note in result.notes)


def test_the_process_ends_cleanly_after_stopping_within_an_operation():
    script = """
import minfsm, signal
traces = minfsm.generate.random_walks(minfsm.generate.rooms(4), 20, 30)
def interrupt(progress):
    if progress.seconds > 0.5:
        signal.raise_signal(signal.SIGINT)
options = {"parameters": {"simulation": False}, "progress": interrupt}
print(minfsm.infer(traces, engine="implicit", **options).status)
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "consistent\n", "")


def test_a_count_of_thousands_of_digits_survives_json():
    assert json.loads(json.dumps([_for_json(10**4299), _for_json(10**4300)])) == [
        10**4299,
        "1" + "0" * 4300,
    ]


@pytest.mark.parametrize(
    ("engine", "parameters", "message"),
    [
        ("implicit", {"memory": 5}, "no parameter 'memory'"),
        ("implicit", {"memory_mb": 0}, "memory_mb must be a whole number"),
        ("implicit", {"memory_mb": True}, "memory_mb must be a whole number"),
        ("implicit", {"clique": "no"}, "clique must be true or false"),
        ("explicit", {"clique": False}, "no setting 'clique'"),
    ],
)
def test_bad_parameters_are_refused(engine, parameters, message):
    with pytest.raises(minfsm.InputError, match=message):
        minfsm.infer(random_sample(0, "dfa").traces(), engine=engine, parameters=parameters)
