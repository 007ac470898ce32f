"""`--all`: the list, the forced transitions and the suggestions, against brute force."""

import json
import random
from itertools import islice

import oracle
import pytest
from samples import KINDS, random_sample

import minfsm
from minfsm import generate
from minfsm.core.traces import Traces
from minfsm.engines.search import sizes

MOST = 300


def small_samples(kind, count):
    """Samples with their smallest groupings, where those are few enough to list."""
    for seed in range(count):
        sample = random_sample(seed, kind, traces=4, length=6)
        size = oracle.minimum(*sample)
        groupings = list(islice(oracle.groupings(kind, sample.data, size, sample.bits), MOST))
        if len(groupings) < MOST:
            yield sample, groupings


def state_after(machine, word):
    state = 0
    for symbol in word:
        state = machine.step(state, symbol).target
    return state


def partition(state_of):
    return frozenset(
        frozenset(prefix for prefix in state_of if state_of[prefix] == state)
        for state in set(state_of.values())
    )


def truly_forced(sample, machine, groupings):
    """The definition, on the oracle's groupings."""
    facts = oracle.observations(*sample)
    prefixes = sorted(facts, key=lambda prefix: (len(prefix), prefix))
    ours = {prefix: state_after(machine, prefix) for prefix in prefixes}
    names = [next(p for p in prefixes if ours[p] == state) for state in range(machine.states)]

    def behaviour(grouping, step):
        sources = [p for p in prefixes if grouping[p] == grouping[names[step.source]]]
        targets = {grouping.get((*p, step.input)) for p in sources} - {None}
        first = next((s for s, name in enumerate(names) if grouping[name] in targets), None)
        return first, {fact for p in sources for fact in facts[p] if fact[0][0] == step.input}

    def agrees(grouping, step):
        target, output = behaviour(grouping, step)
        return target == step.target and output >= behaviour(ours, step)[1]

    return tuple(all(agrees(g, step) for g in groupings) for step in machine.transitions)


@pytest.mark.parametrize("kind", KINDS)
def test_the_list_and_the_forced_transitions_agree_with_brute_force(kind):
    for sample, groupings in small_samples(kind, 80):
        result = minfsm.infer(sample.traces(), all=True, max_machines=len(groupings))
        listed = [{p: state_after(m, p) for p in groupings[0]} for m in result.machines]
        assert len(listed) == len(groupings) and result.all_listed
        assert set(map(partition, listed)) == set(map(partition, groupings))
        assert all(oracle.fits(m.to_dict(), sample.data, sample.bits) for m in result.machines)
        assert result.forced == truly_forced(sample, result.machine, groupings)
        assert all(result.forced) == (len(groupings) == 1)


@pytest.mark.parametrize("kind", KINDS)
def test_the_list_is_as_long_as_the_implicit_engine_counts(kind):
    pytest.importorskip("oxidd")
    for sample, _ in small_samples(kind, 20):
        result = minfsm.infer(sample.traces(), engine="implicit", all=True, max_machines=MOST)
        assert len(list(result.machines)) == result.stats["groupings"]


@pytest.mark.parametrize("in_parts", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_under_a_cap_only_what_is_established_is_forced(kind, in_parts, monkeypatch):
    if in_parts:
        monkeypatch.setattr(sizes, "_MOST_WHOLE_NODES", 4)
        monkeypatch.setattr(sizes, "_FIRST_PART_NODES", 4)
    for sample, groupings in small_samples(kind, 80):
        result = minfsm.infer(sample.traces(), all=True, max_machines=1)
        assert list(result.machines) == [result.machine]
        assert result.all_listed == (len(groupings) == 1)
        truth = truly_forced(sample, result.machine, groupings)
        assert all(true for true, said in zip(truth, result.forced, strict=True) if said)
        assert sum(truth) - sum(result.forced) <= result.alternatives.undecided
        assert in_parts or (result.forced, result.alternatives.undecided) == (truth, 0)


def sparse_traces():
    return generate.random_walks(generate.random_machine(12, inputs=4, seed=1), 5, 10)


def test_machines_are_found_on_demand_and_can_be_gone_through_again():
    result = minfsm.infer(sparse_traces(), all=True, max_machines=10**9)
    assert next(result.machines) == result.machine
    second = next(result.machines)
    assert len(result.alternatives.found) == 2
    assert list(islice(result.machines, 2)) == [result.machine, second]


def test_with_no_time_left_nothing_is_claimed():
    result = minfsm.infer(sparse_traces(), all=True)
    result.alternatives._seconds_left = 0
    assert list(result.machines) == [result.machine]
    assert not result.all_listed and not any(result.forced)
    assert result.suggestions


def test_a_machine_that_is_not_proven_smallest_is_not_listed():
    traces = generate.labelled_words(generate.random_machine(40, kind="dfa"), 300, 12)
    result = minfsm.infer(traces, all=True, time_limit=0)
    assert result.status == "consistent"
    assert (list(result.machines), result.all_listed, result.forced) == ([], False, ())
    assert result.suggestions and "not proven smallest" in " ".join(result.notes)


def test_the_command_shows_the_list_the_guesses_and_the_suggestions(cli, tmp_path):
    (tmp_path / "t.txt").write_text("a/0 a/1 b/0 a/0\nb/0\n")
    document = json.loads(cli("infer", "t.txt", "--all", "--json").stdout)
    assert len(document["machines"]) > 1 and document["all_listed"]
    assert document["machines"][0] == document["machine"]
    assert set(document["forced"]) == {False, True}
    shown = cli("infer", "t.txt", "--all").stdout
    assert "guessed" in shown and " ".join(document["suggestions"][0]) in shown


@pytest.mark.parametrize("kind", KINDS)
def test_the_first_suggestion_tells_two_machines_apart(kind):
    for sample, groupings in small_samples(kind, 40):
        if len(groupings) > 12 or sample.bits:
            continue
        result = minfsm.infer(sample.traces(), all=True)
        machines = list(result.machines)
        if any(minfsm.diff(a, b).difference for a in machines for b in machines):
            word = result.suggestions[0]
            runs = [[m.state_outputs[0], *m.run(word)] for m in machines]
            assert any(len(set(outputs) - {None}) > 1 for outputs in zip(*runs, strict=True))


def test_a_transition_that_no_trace_took_is_suggested():
    result = minfsm.infer([[("a", "0"), ("a", "1"), ("a", "0"), ("b", "0")]] * 3, all=True)
    assert any(None in result.machine.run(word) for word in result.suggestions)


@pytest.mark.parametrize("whole_words", [False, True])
def test_suggestions_lead_from_a_unique_but_wrong_machine_to_the_true_one(whole_words):
    for seed in range(5):
        hidden = generate.random_machine(5, kind="dfa" if whole_words else "mealy", seed=seed)
        traces, words = Traces(hidden.kind), [random.Random(seed).sample(hidden.inputs, 2)]
        for _ in range(40):
            for word in words:
                if whole_words:
                    traces.add_word(word, hidden.final_output(word), 1)
                else:
                    traces.add_trace(None, zip(word, hidden.run(word), strict=True), 1)
            result = minfsm.infer(traces, all=True)
            if minfsm.diff(result.machine, hidden).equivalent:
                break
            words = result.suggestions
        else:
            pytest.fail(f"seed {seed} was never learnt")
