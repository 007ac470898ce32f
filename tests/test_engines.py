"""The one suite that every engine passes, on every kind, against brute force."""

import oracle
import pytest
from samples import KINDS, random_sample

import minfsm

EXACT = ("auto", "search", "sat", "explicit", "implicit")
HEURISTIC = ("merge", "evolve")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("engine", EXACT)
def test_exact_engines_prove_the_brute_force_minimum(engine, kind):
    for seed in range(340):
        sample = random_sample(seed, kind)
        result = minfsm.infer(sample.traces(), engine=engine, seed=seed)
        smallest = oracle.minimum(*sample)
        assert (result.status, result.states) == ("minimal", smallest), seed
        assert oracle.fits(result.machine.to_dict(), sample.data, sample.bits), seed


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("engine", HEURISTIC)
def test_heuristic_engines_fit_and_keep_honest_bounds(engine, kind):
    for seed in range(60):
        sample = random_sample(seed, kind)
        result = minfsm.infer(sample.traces(), engine=engine, seed=seed)
        assert result.lower_bound <= oracle.minimum(*sample) <= result.states, seed
        assert (result.status == "minimal") == (result.lower_bound == result.states)
        assert oracle.fits(result.machine.to_dict(), sample.data, sample.bits), seed


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("engine", EXACT)
def test_max_states_is_met_or_proven_impossible(engine, kind):
    for seed in range(20):
        sample = random_sample(seed, kind)
        smallest = oracle.minimum(*sample)
        assert minfsm.infer(sample.traces(), engine=engine, max_states=smallest).states == smallest
        if smallest > 1:
            with pytest.raises(minfsm.NoMachineError, match="proven impossible"):
                minfsm.infer(sample.traces(), engine=engine, max_states=smallest - 1)


@pytest.mark.parametrize("engine", [*EXACT, "merge"])
def test_out_of_time_still_gives_a_machine_that_fits(engine):
    sample = random_sample(4, "mealy", states=80, traces=40, length=40)
    result = minfsm.infer(sample.traces(), engine=engine, time_limit=0)
    assert result.status == "consistent"
    assert result.lower_bound < result.states
    assert oracle.fits(result.machine.to_dict(), sample.data, sample.bits)


@pytest.mark.parametrize("engine", EXACT + HEURISTIC)
def test_the_same_seed_gives_the_same_machine(engine):
    traces = random_sample(3, "moore").traces()
    first, second = (minfsm.infer(traces, engine=engine, seed=7).machine for _ in range(2))
    assert first == second
