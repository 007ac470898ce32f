"""The SAT engine's formula, symmetry breaking and growth, against brute force."""

from itertools import chain

import oracle
import pytest
from pysat.solvers import Solver
from samples import KINDS, random_sample

import minfsm
from minfsm import generate
from minfsm.analysis.clique import large_clique
from minfsm.analysis.incompatibility import Incompatibility
from minfsm.analysis.mapping import Quotient
from minfsm.core.growing import build_tree
from minfsm.engines import sat
from minfsm.engines.sat.colouring import Colouring


def decided(tree, size, seed=0):
    """The checked machine or None, and the work of each slice."""
    decision, slices = sat.GrowingEncoding(tree).decide(size, seed), []
    try:
        while True:
            slices.append(next(decision))
    except StopIteration as end:
        return (None if end.value is None else Quotient(tree, end.value).machine()), slices


def blocks(state_of):
    return frozenset(
        frozenset(prefix for prefix in state_of if state_of[prefix] == state)
        for state in state_of.values()
    )


def colourings(tree, graph, clique, size):
    colouring = Colouring(graph, clique, size, 10**6)
    with Solver(bootstrap_with=chain(*colouring.families())) as solver:
        while solver.solve():
            states = list(colouring.states(set(solver.get_model())))
            yield {tuple(tree.word(node)): state for node, state in enumerate(states)}
            solver.add_clause([-colouring.holds[node][s] for node, s in enumerate(states)])


@pytest.mark.parametrize("kind", KINDS)
def test_symmetry_breaking_keeps_each_grouping_exactly_once(kind):
    for seed in range(40):
        sample = random_sample(seed, kind, traces=2, length=4)
        tree = build_tree(sample.traces())
        graph = Incompatibility(tree)
        clique = list(large_clique(graph))
        size = oracle.minimum(*sample) + 1
        expected = set(map(blocks, oracle.groupings(kind, sample.data, size, sample.bits)))
        for fixed in range(len(clique) + 1):
            found = list(map(blocks, colourings(tree, graph, clique[:fixed], size)))
            assert (set(found), len(found)) == (expected, len(expected)), (seed, fixed)


@pytest.mark.parametrize("first_nodes", [3, 1000])
@pytest.mark.parametrize("kind", KINDS)
def test_decide_agrees_with_brute_force_at_every_size(kind, first_nodes, monkeypatch):
    monkeypatch.setattr(sat, "_FIRST_NODES", first_nodes)
    monkeypatch.setattr(sat, "_FIRST_REACH", 1)
    for seed in range(150):
        sample = random_sample(seed, kind)
        tree, smallest = build_tree(sample.traces()), oracle.minimum(*sample)
        assert decided(tree, smallest - 1)[0] is None, seed
        for size in (smallest, smallest + 2):
            machine = decided(tree, size)[0]
            assert machine.states <= size, seed
            assert oracle.fits(machine.to_dict(), sample.data, sample.bits), seed


@pytest.mark.parametrize("first_nodes", [40, 1000])
@pytest.mark.parametrize("kind", KINDS)
def test_decide_agrees_with_the_search_on_larger_samples(kind, first_nodes, monkeypatch):
    monkeypatch.setattr(sat, "_FIRST_NODES", first_nodes)
    monkeypatch.setattr(sat, "_FIRST_REACH", 2)
    for seed in range(20):
        traces = random_sample(seed, kind, states=7, traces=12, length=60).traces()
        if len(traces.inputs) > 3:  # Too sparse to decide quickly.
            continue
        tree, result = build_tree(traces), minfsm.infer(traces, engine="search", jobs=1)
        assert result.status == "minimal", seed
        assert decided(tree, result.states - 1)[0] is None, seed
        assert decided(tree, result.states)[0].states == result.states, seed


def test_many_states_and_outputs():
    # Forty outputs in a cycle, first unobserved: both kinds of choice are too long for pairs.
    steps = [("a", None if step < 40 else str(step % 40)) for step in range(120)]
    traces = minfsm.Traces("mealy")
    traces.add_trace(None, steps, 1)
    tree = build_tree(traces)
    graph = Incompatibility(tree)
    clique = list(large_clique(graph))[:38]
    assert next(colourings(tree, graph, clique, 39), None) is None
    assert len(blocks(next(colourings(tree, graph, clique, 40)))) == 40


def test_a_late_surprise_in_a_long_trace_is_found():
    traces = minfsm.Traces("mealy")
    steps = [("a", "0")] * 50_000 + [("b", "0"), ("a", "1"), ("b", "0"), ("a", "0")]
    traces.add_trace(None, steps, 1)
    tree = build_tree(traces)
    assert decided(tree, 1)[0] is None
    assert decided(tree, 2)[0].states == 2


def test_work_repeats_and_comes_in_slices():
    tree = build_tree(generate.random_walks(generate.rooms(4), 20, 30, seed=1))
    machine, slices = decided(tree, 10, seed=5)
    assert (machine, slices) == decided(tree, 10, seed=5)
    assert machine is None
    assert max(slices) < 400_000


def test_a_formula_too_large_for_memory_is_refused():
    tree = build_tree(generate.random_walks(generate.counter(4), 40, 30))
    with pytest.raises(MemoryError):
        decided(tree, 500)


def test_running_out_of_memory_still_gives_a_machine(monkeypatch):
    monkeypatch.setattr(sat, "_MOST_CLAUSES", 10)
    traces = generate.random_walks(generate.rooms(4), 3, 20)
    result = minfsm.infer(traces, engine="sat", time_limit=0.3)
    assert minfsm.replay(result.machine, traces).fits
    assert any("too much memory" in note for note in result.notes)
