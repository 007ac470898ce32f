"""Machines as predictors: merging where no proof is in reach, `check`, holdout and completion."""

import json
from itertools import chain, islice
from pathlib import Path

import pytest
from librt.random import Random
from samples import KINDS, random_sample

import minfsm
from minfsm import generate
from minfsm.core.growing import build_tree
from minfsm.core.options import COMPLETIONS
from minfsm.engines.merge.search import Search
from minfsm.engines.merge.seeding import Seeding


def search_for(traces, pauses):
    search = Search(build_tree(traces), 0, None)
    for _ in islice(chain(search.greedy(), search.improve()), pauses):
        pass
    return search


def test_a_sparse_sample_gives_back_its_dfa():
    target = generate.abbadingo_dfa(32, seed=1)
    words = generate.labelled_words(target, 2500, 13, seed=1)
    result = minfsm.infer(words.select(range(1000)), engine="merge", time_limit=600)
    assert minfsm.replay(result.machine, words.select(range(1000, 2500))).accuracy > 0.97
    assert not result.notes, "the engine stops by itself"


def test_seeding_takes_off_on_a_machine_and_not_on_coin_flips():
    target = generate.abbadingo_dfa(64, seed=1)
    for noise, expected in ((0, True), (0.5, False)):
        tree = build_tree(generate.labelled_words(target, 3500, 15, seed=1, noise=noise))
        seeding = Seeding(tree, 3500, 3500 * 0.69)
        list(seeding.run(Random(0)))
        assert seeding.took_off == expected


def test_more_work_never_gives_a_longer_description():
    traces = generate.random_walks(generate.rooms(4), 20, 30)
    lengths = [search_for(traces, pauses).judge.best_length for pauses in (3, 10, 30, 100)]
    assert lengths == sorted(lengths, reverse=True)
    assert lengths[-1] < lengths[0]


def test_support_counts_every_step():
    result = minfsm.infer([[("a", "0"), ("a", "0"), ("b", "1")], [("a", "0")]])
    assert result.support == (3, 1)


@pytest.fixture
def saved(cli):
    Path("train.txt").write_text("a/0 a/1 a/0 b/2\n")
    cli("infer", "train.txt", "-o", "m.json")
    return cli


def test_check_holds_on_the_training_data(saved):
    run = saved("check", "m.json", "train.txt")
    assert run.exit_code == 0
    assert "Accuracy 100% on 4 observations: 0 mismatches, 0 unknown." in run.stdout


def test_check_locates_mismatches_and_unknowns(saved):
    Path("more.txt").write_text("a/0\n\na/0 a/0\nc/1 a/0\n")
    run = saved("check", "m.json", "more.txt")
    assert run.exit_code == 1
    assert "more.txt:3, step 2: saw 0, expected 1" in run.stdout
    report = json.loads(saved("check", "m.json", "more.txt", "--json").stdout)
    assert (report["mismatches"], report["unknowns"], report["accuracy"]) == (1, 2, 0.4)
    assert [each["line"] for each in report["first_unknowns"]] == [4, 4]


def test_unknowns_fail_only_a_strict_check(saved):
    Path("more.txt").write_text("c/1\n")
    assert saved("check", "m.json", "more.txt").exit_code == 0
    assert saved("check", "m.json", "more.txt", "--strict").exit_code == 1


def test_check_refuses_traces_of_another_kind(saved):
    Path("words.txt").write_text("+ a\n- a a\n")
    assert saved("check", "m.json", "words.txt").exit_code == 2


def test_holdout_tells_a_learnt_machine_from_a_memorised_one():
    target = generate.random_machine(5)
    traces = generate.random_walks(target, 40, 20)
    result = minfsm.infer(traces, holdout=0.25)
    assert result.holdout == (10, 200, 0, 0, 1.0)
    assert result.machine == minfsm.infer(traces).machine
    coin_flips = generate.labelled_words(generate.abbadingo_dfa(8), 40, 8, noise=0.5)
    assert minfsm.infer(coin_flips, holdout=0.5).holdout.accuracy < 0.8


def test_holdout_needs_two_traces():
    with pytest.raises(minfsm.InputError, match="at least two"):
        minfsm.infer([[("a", "0")]], holdout=0.2)


@pytest.mark.parametrize("how", COMPLETIONS)
@pytest.mark.parametrize("kind", KINDS)
def test_completion_adds_only_what_was_absent(kind, how):
    for seed in range(25):
        traces = random_sample(seed, kind, traces=3, length=5).traces()
        plain, result = minfsm.infer(traces), minfsm.infer(traces, complete=how)
        machine = result.machine
        assert minfsm.replay(machine, traces).fits
        assert len(machine.transitions) == machine.states * len(machine.inputs)
        assert sum(map(bool, result.support)) == len(plain.machine.transitions)
        assert machine.states - plain.states in ((0, 1) if how == "sink" else (0,))
        assert (result.status == "minimal") == (result.states == result.lower_bound)
        assert kind != "dfa" or None not in machine.state_outputs


def test_each_completion_does_what_it_says(saved):
    def outputs(how):
        saved("convert", "m.json", "--complete", how, "-o", "complete.json")
        return minfsm.read_machine("complete.json").run("ba")

    assert outputs("self-loop") == [None, "0"]
    assert outputs("sink") == [None, None]
    assert outputs("guess")[0] == "2"


@pytest.mark.parametrize("kind", KINDS)
def test_one_long_trace_gives_back_its_machine(kind):
    target = generate.random_machine(20, 3, 2 if kind == "dfa" else 3, kind, seed=5)
    traces = generate.random_walks(target, 1, 20_000)
    search = Search(build_tree(traces), 0, None)
    list(islice(search.first_machine(), 2000))
    assert search.fewest <= target.states + 2
