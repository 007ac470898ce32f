import json
from collections import Counter
from itertools import product
from pathlib import Path

import pytest
from samples import KINDS

import minfsm
from minfsm import Machine, generate
from minfsm.core.columns import Column
from minfsm.core.machine import Transition


def inputs_of(traces):
    return [tuple(symbol for symbol, _ in steps) for _, steps in traces]


@pytest.mark.parametrize("kind", KINDS)
def test_random_machines_are_complete_and_seeded(kind):
    machine = generate.random_machine(30, inputs=3, kind=kind, seed=1)
    assert machine.kind == kind
    assert 20 < machine.states <= 30
    assert len(machine.transitions) == 3 * machine.states
    assert len({machine.output_of(step) for step in machine.transitions} - {None}) == 2
    assert machine == generate.random_machine(30, inputs=3, kind=kind, seed=1)
    assert machine != generate.random_machine(30, inputs=3, kind=kind, seed=2)


@pytest.mark.parametrize(("states", "depth"), [(16, 6), (64, 10), (512, 16)])
def test_abbadingo_dfas_have_the_size_and_depth(states, depth):
    machine = generate.abbadingo_dfa(states, seed=3)
    distance = {0: 0}
    for step in machine.transitions:
        distance.setdefault(step.target, distance[step.source] + 1)
    assert max(distance.values()) == depth
    assert 0.9 * states <= machine.states <= 1.1 * states


@pytest.mark.parametrize("kind", ["mealy", "moore"])
@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_worlds_are_minimal(kind, n):
    for world, states in (
        (generate.rooms, 2**n),
        (generate.checkerboard, n * n),
        (generate.counter, n),
    ):
        assert world(n, kind).states == minfsm.minimize(world(n, kind)).states == states


def test_worlds_behave_as_described():
    [(_, steps)] = generate.random_walks(generate.rooms(3), 1, 300)
    lights, room = [0, 0, 0], 0
    for action, sensed in steps:
        lights[room] ^= action == "toggle"
        room = (room + {"toggle": 0, "right": 1, "left": -1}[action]) % 3
        assert sensed == str(lights[room])
    moves = ["left", "left", "up", "right", "down"]
    assert generate.checkerboard(3).run(moves) == ["white", "black1", "black7", "white", "white"]
    assert generate.counter(3).run(["right", "stay", "right", "stay", "right"]) == list("00110")


@pytest.mark.parametrize("kind", KINDS)
def test_noise_and_gaps_come_at_their_rates_on_the_same_inputs(kind):
    machine = generate.random_machine(12, kind=kind)
    clean = generate.random_walks(machine, 100, 100, seed=4)
    spoilt = generate.random_walks(machine, 100, 100, seed=4, noise=0.1, hidden=0.3)
    assert (len(clean), clean.steps) == (100, 10_000)
    assert minfsm.replay(machine, clean).fits
    assert (
        inputs_of(clean) == inputs_of(spoilt) != inputs_of(generate.random_walks(machine, 100, 100))
    )
    report = minfsm.replay(machine, spoilt)
    assert report.observations == pytest.approx(7000, abs=250)
    assert report.accuracy == pytest.approx(0.9, abs=0.015)


@pytest.mark.parametrize("kind", KINDS)
def test_labelled_words_can_exhaust_the_words(kind):
    machine = generate.random_machine(6, kind=kind)
    every = [word for n in range(kind == "mealy", 5) for word in product("01", repeat=n)]
    traces = generate.labelled_words(machine, len(every), 4)
    assert sorted(inputs_of(traces)) == sorted(every)
    report = minfsm.replay(machine, traces)
    assert (report.fits, report.observations) == (True, len(every))
    with pytest.raises(minfsm.InputError, match=f"only {len(every)} words"):
        generate.labelled_words(machine, len(every) + 1, 4)


def test_labelled_words_are_uniform_however_many_there_are():
    words = inputs_of(generate.labelled_words(generate.abbadingo_dfa(16), 4000, 80))
    lengths = Counter(map(len, words))
    assert lengths[80] == pytest.approx(2000, abs=120)
    assert lengths[79] == pytest.approx(1000, abs=100)
    assert sum(word[0] == "1" for word in words) == pytest.approx(2000, abs=120)


def test_samples_keep_to_what_a_partial_machine_knows():
    moves = [Transition(0, "a", 1), Transition(1, "b", 2)]
    machine = Machine.build("dfa", [None, None, True], moves)
    assert inputs_of(generate.random_walks(machine, 1, 9)) == [("a", "b")]
    assert list(generate.labelled_words(machine, 1, 9)) == [(None, [("a", None), ("b", True)])]


def test_dont_care_input_bits_are_filled_in():
    moves = [Transition(0, "0-", 0, "x"), Transition(0, "1-", 0, "y")]
    machine = Machine.build("mealy", [None], moves, input_columns=[Column("in", 2)])
    [(_, steps)] = generate.random_walks(machine, 1, 100)
    assert set(steps) == {("00", "x"), ("01", "x"), ("10", "y"), ("11", "y")}


def test_the_estimate_bounds_the_minimum():
    smaller = 0
    for seed in range(20):
        machine = generate.random_machine(8, seed=seed)
        traces = generate.random_walks(machine, 3, 6, seed)
        part = generate.visited_part(machine, traces)
        assert all(minfsm.replay(part, traces).support)
        estimate = minfsm.minimize(part).states
        assert minfsm.infer(traces, engine="explicit").states <= estimate <= machine.states
        smaller += estimate < part.states
    assert smaller


def test_the_command_makes_a_sample_that_gives_the_machine_back(cli):
    assert cli("generate", "counter", 4, "-o", "target.json").exit_code == 0
    made = cli("generate", "walks", "target.json", "--estimate", "-o", "walks.txt")
    assert "20 traces, 600 steps" in made.stderr
    assert "minimises to 4 states" in made.stderr
    found = json.loads(cli("infer", "walks.txt", "--json").stdout)["machine"]
    assert found == json.loads(Path("target.json").read_text())


@pytest.mark.parametrize("sampler", ["walks", "words"])
@pytest.mark.parametrize(
    "machine", ["random 5 --kind moore", "abbadingo 8", "rooms 2", "checkerboard 2 --kind moore"]
)
def test_the_commands_pipe_into_each_other(cli, machine, sampler):
    saved = cli("generate", *machine.split()).stdout
    Path("m.json").write_text(saved)
    Path("t.txt").write_text(cli("generate", sampler, "-", "--hidden", 0.1, stdin=saved).stdout)
    report = minfsm.replay(minfsm.read_machine("m.json"), minfsm.read_traces("t.txt"))
    assert report.fits
    assert report.observations > 50


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("random 0 -o out.json", "states must be a whole number"),
        ("random 100000 --inputs 1000 -o out.json", "the limit is 2,000,000"),
        ("random 5 --kind dfa --outputs 3 -o out.json", "outputs must be"),
        ("rooms 40 -o out.json", "from 1 to 18"),
        ("abbadingo 8 --seed -1 -o out.json", "seed must be"),
        ("walks m.json --noise 5 -o out.txt", "noise must be a share"),
        ("walks m.json --hidden nan -o out.txt", "hidden must be a share"),
        ("walks m.json --length 100000 -o out.txt", "a word for each prefix"),
        ("walks m.json -o out.csv", "trace text"),
        ("walks m.json -o m.json", "overwrite the machine"),
        ("words m.json --max-length 2 -o out.txt", "only 7 words"),
        ("words missing.json -o out.txt", "missing.json"),
    ],
)
def test_bad_requests_are_refused(cli, arguments, message):
    cli("generate", "abbadingo", 8, "-o", "m.json")
    result = cli("generate", *arguments.split())
    assert result.exit_code == 2
    assert message in result.stderr
    assert [path.name for path in Path().iterdir()] == ["m.json"]
