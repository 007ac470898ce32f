"""Folding, the incompatibility graph and cliques, against their definitions."""

import itertools
import pickle
import random

import oracle
import pytest
from samples import KINDS, random_sample

from minfsm.analysis.clique import large_clique
from minfsm.analysis.folding import Folding
from minfsm.analysis.incompatibility import Incompatibility
from minfsm.analysis.mapping import Quotient
from minfsm.analysis.replay import replay
from minfsm.core.errors import EngineError
from minfsm.core.growing import build_tree


def conflict(facts, first, second):
    for longer, ours in facts.items():
        if longer[: len(first)] == first:
            theirs = dict(facts.get(second + longer[len(first) :], ()))
            if any(theirs.get(slot, value) != value for slot, value in ours):
                return True
    return False


@pytest.mark.parametrize("kind", KINDS)
def test_the_graph_joins_the_prefixes_that_some_suffix_tells_apart(kind):
    for seed in range(12):
        sample = random_sample(seed, kind, traces=16, length=10)
        tree, facts = build_tree(sample.traces()), oracle.observations(*sample)
        graph = Incompatibility(tree)
        words = [tuple(tree.word(node)) for node in range(tree.size)]
        assert words == sorted(facts)
        for first, second in itertools.product(range(tree.size), repeat=2):
            assert graph.incompatible(first, second) == conflict(facts, words[first], words[second])
        clique = list(large_clique(graph))
        assert clique
        assert all(graph.incompatible(*pair) for pair in itertools.combinations(clique, 2))


@pytest.mark.parametrize("kind", KINDS)
def test_folds_keep_the_machine_consistent_and_undo_exactly(kind):
    for seed in range(100):
        rng, sample = random.Random(seed), random_sample(seed, kind, traces=10)
        traces = sample.traces()
        tree = pickle.loads(pickle.dumps(build_tree(traces)))
        folding, history = Folding(tree), []
        for _ in range(30):
            history.append((folding.mark, list(folding.mapping())))
            node = folding.find(rng.randrange(tree.size))
            if rng.random() < 0.1 and folding.red_index[node] < 0:
                folding.promote(node)
            elif not folding.fold(node, rng.randrange(tree.size)) or rng.random() < 0.1:
                del history[rng.randrange(len(history)) + 1 :]
                folding.undo_to(history[-1][0])
                assert list(folding.mapping()) == history[-1][1]
            machine = Quotient(tree, folding.mapping()).machine()
            assert oracle.fits(machine.to_dict(), sample.data, sample.bits)
            assert replay(machine, traces).fits


def test_a_mapping_that_misfits_is_refused():
    tree = build_tree(random_sample(1, "mealy", states=20, traces=16).traces())
    everything_in_one_state = Folding(tree).mapping()
    for node in range(tree.size):
        everything_in_one_state[node] = 0
    with pytest.raises(EngineError):
        Quotient(tree, everything_in_one_state)
