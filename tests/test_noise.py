"""Noisy data: the true machine, the wrong rows named, and clean data left alone."""

import json
from pathlib import Path

import oracle
import pytest
from samples import KINDS, random_sample

import minfsm
from minfsm import generate
from minfsm.analysis.partition import merge_equivalent
from minfsm.core.columns import Column

EXAMPLES = Path(__file__).parent.parent / "examples"


def places(mismatches):
    return {(each.line, each.step) for each in mismatches}


def test_the_noisy_log_gives_the_clean_machine_and_names_its_wrong_rows(cli):
    clean = minfsm.infer(minfsm.read_traces(EXAMPLES / "login.csv"))
    run = cli("infer", EXAMPLES / "login-noisy.csv", "--noise", "auto", "--json")
    result = json.loads(run.stdout)
    assert (run.exit_code, result["status"], result["mismatches"]) == (0, "approximate", 4)
    assert result["machine"] == clean.machine.to_dict()
    assert [suspect["line"] for suspect in result["suspects"]] == [61, 66, 251, 283]
    assert result["noise_rate"] == pytest.approx(4 / 390)


def test_the_summary_shows_what_was_seen_and_expected(cli):
    Path("log.txt").write_text("a/0 b/1\n" * 5 + "a/0 b/2\n")
    assert "--noise auto" in cli("infer", "log.txt").stderr
    assert "log.txt:6, step 2: saw 2, expected 1" in cli("infer", "log.txt", "--noise", 0.1).stdout


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("noise", ["auto", 0.02])
def test_wrong_outputs_are_found(kind, noise):
    target = merge_equivalent(generate.random_machine(7, 3, 2 if kind == "dfa" else 4, kind, 1))
    traces = generate.random_walks(target, 30, 20, seed=2, noise=0.02)
    result = minfsm.infer(traces, noise=noise, jobs=1)
    assert minfsm.diff(result.machine, target).equivalent
    assert places(result.suspects) == places(minfsm.replay(target, traces, 999).first_mismatches)
    assert result.mismatches == len(result.suspects) > 0


@pytest.mark.parametrize("kind", KINDS)
def test_clean_data_keeps_its_answer(kind):
    for seed in range(40):
        traces = random_sample(seed, kind).traces()
        exact, tolerant = minfsm.infer(traces), minfsm.infer(traces, noise="auto")
        assert (tolerant.status, tolerant.machine) == ("minimal", exact.machine), seed
        assert (tolerant.noise_rate, tolerant.suspects) == (0, ())


@pytest.mark.parametrize("engine", ["auto", "evolve"])
@pytest.mark.parametrize("kind", KINDS)
def test_contradictions_get_an_honest_count(kind, engine):
    for seed in range(12):
        sample, other = random_sample(seed, kind), random_sample(seed + 100, kind)
        if sample.bits != other.bits:
            continue
        mixed = sample._replace(data=sample.data + other.data)
        result = minfsm.infer(mixed.traces(), noise="auto", engine=engine, max_states=4)
        fits = oracle.fits(result.machine.to_dict(), mixed.data, mixed.bits)
        assert (result.status != "approximate") == fits == (result.mismatches == 0), seed
        assert result.lower_bound <= result.states <= 4


@pytest.mark.parametrize("majority", "01")
def test_repeated_observations_outvote_single_ones(majority):
    traces = [[("a", majority)]] * 3 + [[("a", "x")], [("a", "y")]]
    for ordered in (traces, traces[::-1]):
        result = minfsm.infer(ordered, noise="auto")
        assert (result.machine.run("a"), result.mismatches) == ([majority], 2)


def test_votes_join_bits_that_agree():
    traces = minfsm.Traces("mealy", (), [Column("y", 2)])
    for line, output in enumerate(["1-", "-0", "1-", "01"], 1):
        traces.add_trace(None, [("a", output)], line)
    result = minfsm.infer(traces, noise="auto")
    assert (result.machine.run("a"), places(result.suspects)) == (["10"], {(4, 1)})


def test_a_rate_of_zero_drops_nothing():
    with pytest.raises(minfsm.InputError, match="contradicts"):
        minfsm.infer([[("a", "0")], [("a", "1")]], noise=0)


def test_no_time_still_gives_a_machine():
    traces = generate.random_walks(generate.random_machine(20), 100, 50, noise=0.05)
    result = minfsm.infer(traces, noise="auto", time_limit=0)
    assert result.mismatches == minfsm.replay(result.machine, traces).mismatches > 0
