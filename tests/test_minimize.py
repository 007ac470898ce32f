"""`minimize` against brute force, and the commands `minimize` and `diff`."""

import json
from pathlib import Path

import oracle
import pytest
from samples import KINDS, random_sample
from tables import random_table, shortest_lengths, smallest_closed_cover

import minfsm
from minfsm.analysis.folding import Folding
from minfsm.analysis.mapping import Quotient
from minfsm.core.errors import EngineError
from minfsm.core.growing import build_tree
from minfsm.formats.kiss2 import parse_kiss2
from minfsm.strategy import minimizing

HANDSHAKE = Path(__file__).parents[1] / "examples" / "hardware" / "handshake.kiss2"


def does_all_of(smaller, original):
    return shortest_lengths(original, smaller).keys() <= {"only_second_knows"}


def tree_machine(sample):
    tree = build_tree(sample.traces())
    return Quotient(tree, Folding(tree).mapping()).machine()


@pytest.mark.parametrize("cubes", [True, False])
@pytest.mark.parametrize("kind", KINDS)
def test_the_result_is_the_smallest_closed_cover(kind, cubes):
    methods = set()
    for seed in range(150):
        machine = random_table(seed, kind, 6, gaps=[0, 0.3, 0.5, 0.6][seed % 4], cubes=cubes)
        result = minfsm.minimize(machine)
        assert (result.status, result.states) == ("minimal", smallest_closed_cover(machine)), seed
        assert does_all_of(result.machine, machine), seed
        methods.add(result.stats["method"])
    assert len(methods) == 3


@pytest.mark.parametrize("kind", KINDS)
def test_a_prefix_tree_minimises_to_the_minimum_of_its_traces(kind):
    for seed in range(60):
        sample = random_sample(seed, kind)
        result = minfsm.minimize(tree_machine(sample))
        assert (result.status, result.states) == ("minimal", oracle.minimum(*sample)), seed
        assert oracle.fits(result.machine.to_dict(), sample.data, sample.bits)


def test_a_state_may_be_in_two_classes():
    # Merging a with b needs a with c, and the other way round; but b and c conflict.
    machine = parse_kiss2("0 a a -\n1 a b 0\n0 b c 0\n1 b a 0\n0 c b 1\n1 c a 0")
    assert minfsm.minimize(machine).states == 2


def test_wide_inputs_stay_symbolic():
    bits = 60
    rows = [
        f"{'-' * at}1{'-' * (bits - at - 1)} s{at} s{(at + 1) % bits} {int(at == 0)}"
        for at in range(bits)
    ]
    result = minfsm.minimize(parse_kiss2("\n".join(rows)))
    assert (result.status, result.states) == ("minimal", bits)
    rows = [row[:-1] + "1" for row in rows]
    result = minfsm.minimize(parse_kiss2("\n".join(rows)))
    assert (result.states, len(result.machine.transitions)) == (1, bits)


def test_out_of_time_gives_honest_bounds():
    machine = random_table(1, "mealy", states=200, gaps=0.5)
    result = minfsm.minimize(machine, time_limit=0)
    assert result.status == "consistent"
    assert result.lower_bound < result.states
    assert "time limit" in result.notes[0]
    assert does_all_of(result.machine, machine)


def test_past_the_limit_on_states_only_twins_are_merged(monkeypatch):
    monkeypatch.setattr(minimizing, "MOST_STATES", 4)
    result = minfsm.minimize(minfsm.read_machine(HANDSHAKE))
    assert (result.status, result.states) == ("consistent", 5)
    assert "limit" in result.notes[0]


def test_a_wrong_result_is_never_reported(monkeypatch):
    monkeypatch.setattr(minimizing, "merge_equivalent", lambda _: parse_kiss2("- a a 0"))
    with pytest.raises(EngineError):
        minfsm.minimize(parse_kiss2("- a b 0\n- b a 1"))


def test_the_commands(cli):
    done = cli("minimize", HANDSHAKE, "-o", "small.kiss2", "--json")
    result = json.loads(done.stdout)
    assert (result["status"], result["states"], result["lower_bound"]) == ("minimal", 3, 3)
    assert "3 states, proven smallest" in cli("minimize", "small.kiss2").stdout

    same = cli("diff", "small.kiss2", "small.kiss2")
    assert (same.exit_code, same.stdout) == (0, "The machines are equivalent.\n")
    compatible = cli("diff", HANDSHAKE, "small.kiss2")
    assert compatible.exit_code == 0
    assert "small.kiss2 knows more" in compatible.stdout
    assert cli("diff", HANDSHAKE, "small.kiss2", "--strict").exit_code == 1

    Path("changed.kiss2").write_text(HANDSHAKE.read_text().replace("writing -1", "writing -0"))
    different = cli("diff", HANDSHAKE, "changed.kiss2", "--json")
    assert different.exit_code == 1
    witness = {"input": ["1,1", "1,0"], "first": "-,1", "second": "-,0"}
    assert json.loads(different.stdout)["difference"] == witness
    assert "1,1 1,0" in cli("diff", HANDSHAKE, "changed.kiss2").stdout
