"""The search's pruning, cases and growing part, against brute force and the other engines."""

import itertools
import random

import oracle
import pytest
from samples import KINDS, random_sample

import minfsm
from minfsm import generate
from minfsm.analysis.folding import Folding
from minfsm.analysis.incompatibility import Incompatibility
from minfsm.analysis.mapping import Quotient
from minfsm.core.growing import build_tree
from minfsm.core.traces import Traces
from minfsm.engines.search import Search, openings, sizes, sweep
from minfsm.engines.search.hypothesis import Hypothesis


def canonical(states):
    number = {}
    return tuple(number.setdefault(state, len(number)) for state in states)


def found(search, size):
    events = search.mappings(size, every=True)
    mappings = (event for event in events if not isinstance(event, int))
    return [canonical(mapping) for mapping in itertools.islice(mappings, 20_000)]


def expected(sample, size):
    return {
        canonical(grouping[prefix] for prefix in sorted(grouping))
        for grouping in oracle.groupings(sample.kind, sample.data, size, sample.bits)
    }


@pytest.fixture
def tiny_cases(monkeypatch):
    monkeypatch.setattr(sizes, "_FIRST_BUDGET", 1)
    monkeypatch.setattr(openings, "_FIRST_RACE", 1)
    monkeypatch.setattr(sweep, "SLICE", 1)


@pytest.mark.parametrize("kind", KINDS)
def test_a_class_is_kept_from_a_state_only_if_the_fold_would_fail(kind):
    for seed in range(60):
        rng = random.Random(seed)
        tree = build_tree(random_sample(seed, kind, states=9, traces=12, length=12).traces())
        hypothesis, plain = Hypothesis(Incompatibility(tree)), Folding(tree)
        while classes := [n for n in set(plain.mapping()) if plain.red_index[n] < 0]:
            possible = []
            for node in classes:
                for red in plain.reds[: plain.red_count]:
                    mark = plain.mark
                    if plain.fold(red, node):
                        assert hypothesis.can_join(red, node), seed
                        possible.append((red, node))
                    plain.undo_to(mark)
            if possible and rng.random() < 0.7:
                pair = rng.choice(possible)
                assert plain.fold(*pair) and hypothesis.merge(*pair)
            else:
                node = rng.choice(classes)
                plain.promote(node)
                hypothesis.promote(node)


@pytest.mark.parametrize("kind", KINDS)
def test_split_cases_cover_every_grouping_exactly_once(kind, tiny_cases):
    for seed in range(100):
        sample = random_sample(seed, kind, traces=4, length=6)
        size = oracle.minimum(*sample)
        search = Search(build_tree(sample.traces()))
        assert sorted(found(search, size)) == sorted(expected(sample, size)), seed
        assert search.complete


@pytest.mark.parametrize("kind", KINDS)
def test_a_growing_part_with_windows_misses_nothing(kind, monkeypatch):
    trees = [build_tree(random_sample(s, kind, 4, 2, 150).traces()) for s in range(40)]
    whole = [Search(tree) for tree in trees]
    monkeypatch.setattr(sizes, "_MOST_WHOLE_NODES", 4)
    monkeypatch.setattr(sizes, "_FIRST_PART_NODES", 4)
    monkeypatch.setattr(sizes, "_FIRST_REACH", 1)
    for tree, reference in zip(trees, whole, strict=True):
        search, size, groupings = Search(tree), 0, []
        while not groupings:
            size += 1
            groupings = found(reference, size)
            assert len(groupings) > 50 or set(found(search, size)) == set(groupings)


@pytest.mark.parametrize("kind", KINDS)
def test_engines_agree_on_samples_too_large_for_brute_force(kind):
    for seed in range(25):
        traces = random_sample(seed, kind, states=10, traces=16, length=16).traces()
        tree, result = build_tree(traces), minfsm.infer(traces, engine="sat")
        search = Search(tree)
        assert result.status == "minimal"
        assert found(search, result.states - 1) == [] and search.complete
        mapping = next(e for e in search.mappings(result.states) if not isinstance(e, int))
        assert Quotient(tree, mapping).states == result.states


def test_one_long_trace_is_proven_from_a_part_of_it():
    machine = generate.random_machine(8, inputs=3, outputs=3, seed=2)
    result = minfsm.infer(generate.random_walks(machine, 1, 50_000))
    assert result.status == "minimal"
    assert result.states <= 8


def test_a_capture_that_idles_long_before_anything_happens():
    rng, state, steps = random.Random(0), 0, []
    for symbol in ["idle"] * 40_000 + rng.choices(["idle", "up", "down"], k=20_000):
        steps.append((symbol, "wrap" if (state, symbol) == (5, "up") else "quiet"))
        state = (state + {"idle": 0, "up": 1, "down": -1}[symbol]) % 6
    traces = Traces("mealy")
    traces.add_trace(None, steps, 1)
    result = minfsm.infer(traces, engine="search")
    assert (result.status, result.states) == ("minimal", 6)
