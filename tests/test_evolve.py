"""The evolutionary engine: the paper's parts one by one, then whole runs."""

import json
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

import oracle
import pytest
from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i32
from samples import KINDS, random_sample

import minfsm
from minfsm.core.options import SETUPS, Options
from minfsm.core.traces import Traces
from minfsm.engines.evolve.assignment import HOPELESS, START, Assignment
from minfsm.engines.evolve.cases import Cases
from minfsm.engines.evolve.chromosome import Grammar, similarity
from minfsm.engines.evolve.evolution import Evolution
from minfsm.engines.evolve.fitness import Tally
from minfsm.formats.fitness_plot import write_fitness_plot
from minfsm.generate import random_machine, random_walks
from minfsm.strategy.clock import Clock
from minfsm.strategy.evolving import evolve_approximate

ROOT = Path(__file__).parents[1]
SENDER_FILE = ROOT / "examples" / "protocol-sender.txt"
SENDER = minfsm.read_traces(SENDER_FILE)


def evolve(traces, **options):
    return minfsm.infer(traces, engine="evolve", **options)


def failure(traces, **options):
    with pytest.raises(minfsm.NoMachineError) as caught:
        evolve(traces, **options)
    return caught.value


def approximate(traces, noise="auto", **keywords):
    options = Options(engine="evolve", noise=noise, **keywords)
    return evolve_approximate(traces, options, Clock(options))


def generations(count, setup, **parameters):
    """Step through a run with too few states to fit, so that it stagnates."""
    evolution = Evolution(SENDER, Options("evolve", setup=setup, parameters=parameters), 2)
    for _ in range(count):
        list(evolution.step())
        yield evolution


def genes_of(text):
    return vec[i32]([int(digit) for digit in text.replace(" ", "")])


def test_the_papers_worked_similarity():
    first, second = genes_of("130212 012001 140120"), genes_of("130102 012023 140122")
    assert round(similarity(first, second, 18), 2) == 0.72


def test_the_papers_worked_length(cli):
    assert minfsm.training_length(5, 6) == 168
    assert "About 168 steps" in cli("length", "--states", 5, "--inputs", 6).stdout
    assert json.loads(cli("length", "--states", 1, "--inputs", 2, "--json").stdout)["steps"] == 3
    refused = cli("length", "--states", 0, "--inputs", 6)
    assert refused.exit_code == 2
    assert "states must be" in refused.stderr


def test_fitness_is_weighted_hits():
    traces, weights = SENDER, [1 + trace % 3 for trace in range(18)]
    cases = Cases(traces, [float(weight) for weight in weights])
    grammar = Grammar(cases, 6, True, Random(0))
    for _ in range(20):
        genes, expected = grammar.random_chromosome(), 0
        for weight, (_, steps) in zip(weights, traces, strict=True):
            state = 0
            for symbol, output in steps:
                gene = 6 * state + int(symbol)
                expected += weight * (traces.outputs.symbols[genes[36 + gene]] == output)
                state = genes[gene]
        tally = Tally(cases, genes, 6, vec[i32]([0] * cases.nodes))
        assert tally.hits(genes, 36) * cases.unit == expected
        assert tally.hits(tally.majority(), 0) >= tally.hits(genes, 36)


@pytest.mark.parametrize("swap", ["swap_subtrees", "swap_tails"])
def test_crossover_keeps_to_the_grammar(swap):
    grammar = Grammar(Cases(SENDER, None), 6, True, Random(0))
    sizes = set()
    for _ in range(2000):
        first, second = vec[i32](range(72)), vec[i32](range(100, 172))
        getattr(grammar, swap)(first, second)
        assert sorted([*first, *second]) == [*range(72), *range(100, 172)]
        for child in (first, second):
            assert all((leaf % 100 < 36) == (gene < 36) for gene, leaf in enumerate(child))
        sizes.add(sum(leaf >= 100 for leaf in first))
    assert sizes == ({1, 12, 72} if swap == "swap_subtrees" else set(range(0, 73, 2)))


@pytest.mark.parametrize("kind", KINDS)
def test_local_search_keeps_its_counts_true(kind):
    for seed in range(15):
        cases, random = Cases(random_sample(seed, kind, length=12).traces(), None), Random(seed)
        table, fresh = Assignment(cases, 4), Assignment(cases, 4)
        table.load(Grammar(cases, 4, False, random).random_chromosome())
        for _ in range(30):
            if table.focus(random.randrange(START, 4 * cases.inputs)):
                table.redirect(random.randrange(4), HOPELESS)
                if random.random() < 0.5:
                    table.undo()
        fresh.load(table.genes)
        fresh.state[0] = table.state[0]
        fresh.look_to(cases.nodes)
        for counts in ("state", "visits", "in_cell", "in_question"):
            assert list(getattr(table, counts)) == list(getattr(fresh, counts))


def test_the_escape_halves_variants_for_fifty_generations_and_changes_the_rates():
    penalised = []
    for evolution in generations(250, "paper"):
        escape, members = evolution.escape, evolution.population.members
        if escape.optimum:
            penalised.append(evolution.generation)
        if evolution.generation in evolution.escapes:
            assert escape.rates == (0.60, 0.15, 0.25)
        elif not evolution.escapes:
            assert escape.rates == (0.65, 0.05, 0.30)
        for member in members:
            variant = escape.optimum and similarity(member.genes, escape.optimum.genes, 12) > 0.27
            assert member.standing == member.hits * (0.5 if variant else 1)
    first, second = evolution.escapes[:2]
    assert penalised[:51] == [*range(first, first + 50), second]


def test_the_rates_return_once_the_earlier_best_is_beaten():
    stirred = [
        (evolution.escape.to_beat is not None, evolution.best_hits)
        for evolution in generations(40, "operators", window=3, gradient=1000)
    ]
    returns = [(old, new) for (was, old), (now, new) in pairwise(stirred) if was and not now]
    assert returns
    assert all(new > old for old, new in returns)


def test_operators_escapes_without_a_penalty_and_plain_never_does():
    for evolution in generations(150, "operators"):
        assert all(member.standing == member.hits for member in evolution.population.members)
    assert evolution.escapes
    assert not list(generations(150, "plain"))[-1].escapes


def test_the_escape_is_off_above_the_cutoff():
    assert not list(generations(150, "paper", cutoff=0.3))[-1].escapes


def test_the_best_is_never_lost_to_a_penalty():
    seen = 0
    for evolution in generations(130, "paper", penalty=0):
        seen = max(seen, *(member.hits for member in evolution.population.members))
        assert evolution.population.champion.hits == seen
    assert any(new < old for (_, old), (_, new) in pairwise(evolution.curve))


def test_tuned_remembers_optima_and_goes_on_penalising_them():
    recalled = False
    for evolution in generations(60, "tuned", memory=3):
        members = evolution.population.members
        recalled |= not evolution.escape.optimum and any(m.standing < m.hits for m in members)
    assert recalled
    assert len(evolution.escape.remembered) == 3


def test_tuned_finds_the_sender():
    for seed in range(10):
        result = evolve(SENDER, max_states=6, seed=seed)
        assert result.states == 4
        assert result.stats["best_fitness"] == result.stats["max_fitness"] == 576
        assert 0 < result.stats["evaluations"] < 30_000


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("setup", SETUPS[1:])
def test_the_papers_setups_fit_every_kind(setup, kind):
    for seed in range(12):
        sample = random_sample(seed, kind, states=3)
        result = evolve(sample.traces(), setup=setup, seed=seed)
        assert oracle.fits(result.machine.to_dict(), sample.data, sample.bits), seed
        assert result.lower_bound <= oracle.minimum(*sample) <= result.states


def test_unreachable_and_redundant_states_are_dropped():
    traces = random_walks(random_machine(2, seed=1), 10, 20)
    result = evolve(traces, setup="paper", max_states=9)
    assert result.states == minfsm.infer(traces).states <= 2


def test_the_chromosome_grows_when_it_must():
    traces = Traces("dfa")
    for length in range(20):
        traces.add_word("a" * length, length % 7 == 0, 1)
    assert evolve(traces).states == 7
    machine, stats = approximate(random_walks(random_machine(14, 3, 4), 60, 30), generations=12)
    assert machine.states > stats["chromosome_sizes"][0][1]


def test_a_run_repeats():
    first, second, other = (
        failure(SENDER, setup="paper", generations=30, seed=seed).stats for seed in (1, 1, 2)
    )
    assert first == second != other
    assert first["generations"] == 30


def test_too_few_states_is_proven_and_still_gives_the_best_fitness():
    error = failure(SENDER, max_states=2)
    assert error.proven
    assert f"best fitness was {error.stats['best_fitness']} of 576" in str(error)


def test_the_command_says_no_fit_and_plots(cli, tmp_path):
    options = ["--engine", "evolve", "--setup", "paper", "--max-states", 2, "--generations", 200]
    outcome = cli("infer", SENDER_FILE, *options, "--fitness-plot", "f.svg", "-o", "m.json")
    assert outcome.exit_code == 1
    assert "best fitness" in outcome.stderr
    assert ">escape<" in (tmp_path / "f.svg").read_text()
    assert not (tmp_path / "m.json").exists()
    assert cli("infer", SENDER_FILE, *options, "--fitness-plot", "f.txt").exit_code == 2


def test_only_evolution_has_a_plot(tmp_path):
    with pytest.raises(minfsm.InputError, match="evolve"):
        write_fitness_plot({}, tmp_path / "f.svg")


def test_no_time_gives_no_machine_except_under_noise(tmp_path):
    traces = random_walks(random_machine(30), 200, 50)
    write_fitness_plot(failure(traces, time_limit=0).stats, tmp_path / "f.png")
    assert (tmp_path / "f.png").read_bytes().startswith(b"\x89PNG")
    machine, stats = approximate(traces, time_limit=0)
    assert minfsm.replay(machine, traces).mismatches == stats["max_fitness"] - stats["best_fitness"]


def test_noise_is_not_learnt():
    target = evolve(SENDER).machine
    machine, _ = approximate(
        random_walks(target, 60, 32, seed=1, noise=0.05), max_states=6, generations=15
    )
    assert machine.states == 4
    assert minfsm.replay(machine, SENDER).mismatches == 0


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("setup", ["tuned", "paper"])
def test_contradictory_traces_get_a_machine_with_no_gaps(setup, kind):
    for seed in range(12):
        sample = random_sample(seed, kind)
        traces = sample.traces()
        seen = [output for _, steps in sample.data for _, output in steps]
        for initial, steps in sample.data:
            changed = [(symbol, seen[at]) for at, (symbol, _) in enumerate(steps)]
            traces.add_trace(initial, changed, 1)
        machine, _ = approximate(traces, setup=setup, generations=5)
        report = minfsm.replay(machine, traces)
        assert report.unknowns == report.lost_traces == 0


@pytest.mark.parametrize(("weights", "winner"), [([1, 1, 1], "x"), ([0.1, 0.1, 0.3], "y")])
def test_weights_settle_a_contradiction(weights, winner):
    traces = Traces("mealy")
    for output in "xxy":
        traces.add_trace(None, [("a", output)], 1)
    machine, stats = approximate(traces, parameters={"weights": weights})
    assert machine.run("a") == [winner]
    totals = Counter(x=weights[0] + weights[1], y=weights[2])
    assert stats["best_fitness"] == totals[winner]


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"populaton": 5}, "no parameter 'populaton'"),
        ({"population": 2.5}, "population must be a whole number"),
        ({"population": 4, "elite": 4}, "elite must be below"),
        ({"rates": [0.5, 0.1, 0.1]}, "add up to 1"),
        ({"penalty": float("nan")}, "penalty must be"),
        ({"escape": "no"}, "True or False"),
        ({"weights": [1, 2]}, "2 numbers for 18 traces"),
        ({"weights": [0] * 18}, "weights must be"),
        ({"derive_outputs": False}, "local_search needs"),
        ({"population": 10**6}, "lower --max-states"),
        ([("population", 5)], "must be a dict"),
    ],
)
def test_bad_parameters_are_refused(parameters, cause):
    with pytest.raises(minfsm.InputError, match=cause):
        evolve(SENDER, max_states=100, parameters=parameters)


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks assume Linux")
def test_the_benchmark_runs():
    command = [sys.executable, "-m", "benchmarks.evolution", "tuned", "--quick"]
    table = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout.decode()
    assert "| balanced | 2 (1–2) |" in table
