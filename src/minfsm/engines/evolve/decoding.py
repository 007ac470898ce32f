"""From a chromosome to a mapping of the tree, without unreachable or redundant states."""

from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.analysis.folding import Folding
from minfsm.core.alphabet import UNKNOWN
from minfsm.core.tree import NONE
from minfsm.engines.evolve.cases import Cases
from minfsm.engines.evolve.fitness import Tally
from minfsm.engines.evolve.population import Individual


def decode(cases: Cases, individual: Individual) -> vec[i32]:
    """Write the individual's answers into `cases.tree`, and map that tree's nodes to states.

    If it hits everything, the answers are the observations, and the mapping fits the traces.
    """
    state = vec[i32]([0] * cases.nodes)
    _label_tree(cases, Tally(cases, individual.genes, individual.size, state).majority(), state)
    folding = Folding(cases.tree)
    first_node = vec[i32]([NONE] * individual.size)
    kept: list[int] = []
    for place in range(cases.nodes):
        node, row = cases.order[place], i64(state[place])
        if first_node[row] == NONE:
            first_node[row] = node
            kept.append(node)
        else:
            folding.fold(i64(first_node[row]), i64(node))
    _merge_redundant(folding, kept)
    return folding.mapping()


def _label_tree(cases: Cases, outputs: vec[i32], state: vec[i32]) -> None:
    tree = cases.tree
    tree.output = vec[i32]([UNKNOWN] * tree.size)
    for seen in range(len(cases.asked)):
        question, node = i64(cases.question[seen]), i64(cases.labelled[seen])
        value = outputs[i64(state[i64(cases.asked[seen])]) * cases.questions + question]
        part = cases.values[question % cases.fields][value]
        tree.output[node] = i32(tree.outputs.join(i64(tree.output[node]), part))


def _merge_redundant(folding: Folding, states: list[int]) -> None:
    """Merge states that no observation tells apart, each into the one that it agrees with most.

    Equivalent states are among them, and so are those that differ only in genes never used.
    """
    for index, state in enumerate(states):
        best: i64 = NONE
        most: i64 = -1
        for earlier in states[:index]:
            if folding.find(earlier) != folding.find(state):
                mark = folding.mark
                if folding.fold(earlier, state) and folding.evidence > most:
                    best, most = earlier, folding.evidence
                folding.undo_to(mark)
        if best != NONE:
            folding.fold(best, state)
