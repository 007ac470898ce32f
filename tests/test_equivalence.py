"""Partition refinement and `diff`, against a walk over minterms."""

import itertools
import random
from dataclasses import replace

import pytest
from samples import KINDS
from tables import VECTORS, random_table, shortest_lengths

import minfsm
from minfsm.analysis.partition import merge_equivalent
from minfsm.core.columns import Column
from minfsm.core.machine import Machine, Transition


def rebuilt(machine, transitions, copies=1, initial=0):
    columns = machine.input_columns, machine.output_columns
    return Machine.build(
        machine.kind, machine.state_outputs * copies, transitions, initial, *columns
    )


def with_twins(machine, rng):
    """Each state twice: once with its cubes, and once with their minterms."""
    size = machine.states
    twins = [
        step._replace(source=state + size, input=vector)
        for state in range(size)
        for vector in VECTORS
        if (step := machine.step(state, vector))
    ]
    steps = [*machine.transitions, *twins]
    return rebuilt(machine, [s._replace(target=s.target + rng.choice([0, size])) for s in steps], 2)


@pytest.mark.parametrize("kind", KINDS)
def test_refinement_merges_exactly_the_equivalent_states(kind):
    for seed in range(25):
        machine = with_twins(random_table(seed, kind, gaps=0), random.Random(seed))
        merged = merge_equivalent(machine)
        assert not shortest_lengths(machine, merged)
        starts = [rebuilt(merged, merged.transitions, initial=s) for s in range(merged.states)]
        assert all(shortest_lengths(*pair) for pair in itertools.combinations(starts, 2))


def test_a_long_ring_is_refined_without_a_round_per_state():
    size = 40_000
    ring = [Transition(state, "a", (state + 1) % size) for state in range(size)]
    machine = Machine.build("dfa", [state % (size // 2) == 0 for state in range(size)], ring)
    assert merge_equivalent(machine).states == size // 2


@pytest.mark.parametrize("kind", KINDS)
def test_diff_finds_shortest_inputs_of_each_sort(kind):
    verdicts = set()
    for seed in range(150):
        rng = random.Random(seed)
        first = random_table(seed, kind, states=6, gaps=rng.choice([0, 0.3]))
        second = with_twins(first, rng)
        steps = list(second.transitions)
        if steps and seed % 4:
            step = steps.pop(rng.randrange(len(steps)))
            if seed % 2:
                steps.append(step._replace(target=rng.randrange(second.states)))
        first, second = rng.sample([first, rebuilt(second, steps)], 2)
        comparison, lengths = minfsm.diff(first, second), {}
        for sort in ("difference", "only_first_knows", "only_second_knows"):
            if witness := getattr(comparison, sort):
                lengths[sort] = len(witness.input)
                for machine, output in (first, witness.first), (second, witness.second):
                    said = machine.final_output(witness.input)
                    assert output == (None if said == "--" else said)
        assert lengths == shortest_lengths(first, second), seed
        verdicts.add(comparison.verdict)
    assert verdicts == {"equivalent", "different", "compatible"}


def gate(columns, rows):
    steps = [Transition(0, symbol, 0, output) for symbol, output in rows.items()]
    return Machine.build("mealy", [None], steps, 0, columns, [Column("y", 1)])


def test_signals_are_matched_by_name_or_else_by_position():
    a, b = Column("a", 1), Column("b", 1)
    follows_a = gate([a, b], {"0,-": "0", "1,-": "1"})
    assert minfsm.diff(follows_a, gate([b, a], {"-,0": "0", "-,1": "1"})).equivalent
    assert minfsm.diff(follows_a, gate([b, a], {"0,-": "0", "1,-": "1"})).difference
    by_position = minfsm.diff(follows_a, gate([Column("in", 2)], {"0-": "0", "1-": "1"}))
    assert by_position.equivalent
    assert "by position" in by_position.notes[0]
    with pytest.raises(minfsm.InputError, match="2 input bits, the second 3"):
        minfsm.diff(follows_a, gate([Column("in", 3)], {"0--": "0"}))


def test_moore_meets_mealy_step_by_step_and_a_dfa_meets_neither():
    moore = Machine.build("moore", ["0", "1"], [Transition(0, "a", 1), Transition(1, "a", 0)])
    steps = [Transition(0, "a", 1, "1"), Transition(1, "a", 0, "0")]
    mealy = Machine.build("mealy", [None, None], steps)
    assert minfsm.diff(moore, mealy).equivalent
    clocked = replace(moore, output_columns=(Column("y", 1),))
    assert minfsm.diff(clocked, mealy).difference == (("a",), "0", "1")
    with pytest.raises(minfsm.InputError, match="no input in common"):
        minfsm.diff(mealy, Machine.build("mealy", [None], [Transition(0, "A", 0, "1")]))
    with pytest.raises(minfsm.InputError, match="cannot be compared"):
        minfsm.diff(moore, Machine.build("dfa", [True], []))
