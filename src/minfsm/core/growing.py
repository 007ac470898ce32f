"""Growing the prefix tree from traces, which is where contradictions come to light."""

import sys
from array import array

from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import CLASH, UNKNOWN, Alphabet
from minfsm.core.errors import InputError, place
from minfsm.core.traces import RESET, Traces
from minfsm.core.tree import NONE, ROOT, PrefixTree
from minfsm.core.wording import show_output, show_word


def build_tree(traces: Traces) -> PrefixTree:
    """The tree with every observation in it. Traces that contradict each other are an error."""
    tree, node_of_row = build_shape(traces)
    seen, output = traces.output, tree.output
    for row in range(len(seen)):
        if seen[row] != UNKNOWN:
            node = i64(node_of_row[row])
            joined = tree.outputs.join(i64(output[node]), i64(seen[row]))
            if joined == CLASH:
                raise _contradiction(traces, node_of_row, row)
            output[node] = i32(joined)
    return tree


def build_shape(traces: Traces) -> tuple[PrefixTree, vec[i32]]:
    """The tree with every output unknown, and the node that each row of the traces reaches."""
    inputs = Alphabet(sorted(traces.inputs.symbols), traces.inputs.columns)
    rank = vec[i32]([inputs.codes[symbol] for symbol in traces.inputs.symbols])
    rows = len(traces.input)
    ranked = vec[i32]([RESET] * rows)
    for row in range(rows):
        if traces.input[row] != RESET:
            ranked[row] = rank[i64(traces.input[row])]

    node_of_row = vec[i32]([ROOT] * rows)
    parent = vec[i32]([NONE] * (traces.steps + 1))
    edge_input = vec[i32]([NONE] * (traces.steps + 1))
    weight = vec[i32]([0] * (traces.steps + 1))
    weight[ROOT] = i32(len(traces.start))
    size: i64 = 1
    # In sorted order a trace can share a prefix only as far as it does with the one before it.
    twin: i64 = 0
    twin_end: i64 = 0
    for trace in _sorted_traces(traces, ranked):
        first, end = i64(traces.start[trace]) + 1, traces.end(trace)
        node: i64 = ROOT
        for row in range(first, end):
            if twin < twin_end and ranked[twin] == ranked[row]:
                node = i64(node_of_row[twin])
                twin += 1
            else:
                twin = twin_end
                parent[size] = i32(node)
                edge_input[size] = ranked[row]
                node = size
                size += 1
            node_of_row[row] = i32(node)
            weight[node] += 1
        twin, twin_end = first, end

    outputs = Alphabet(traces.outputs.symbols, traces.outputs.columns)
    unknown = vec[i32]([UNKNOWN] * size)
    tree = PrefixTree(
        traces.kind, inputs, outputs, parent[:size], edge_input[:size], unknown, weight[:size]
    )
    tree.clocking = traces.clocking
    return tree, node_of_row


def _sorted_traces(traces: Traces, ranked: vec[i32]) -> list[int]:
    """The traces in dictionary order of their inputs, compared as big-endian bytes."""
    codes = array("i", bytes(ranked))
    if sys.byteorder == "little":
        codes.byteswap()
    data = codes.tobytes()
    keys = [
        data[4 * int(traces.start[trace]) + 4 : 4 * int(traces.end(trace))]
        for trace in range(len(traces.start))
    ]
    return sorted(range(len(keys)), key=keys.__getitem__)


def _contradiction(traces: Traces, node_of_row: vec[i32], row: i64) -> InputError:
    here = i64(traces.output[row])
    earlier: i64 = 0
    while (
        node_of_row[earlier] != node_of_row[row]
        or traces.outputs.join(i64(traces.output[earlier]), here) != CLASH
    ):
        earlier += 1
    there = i64(traces.output[earlier])
    file, line = traces.source(row)
    return InputError(
        f"contradicts {place(*traces.source(earlier))}: {show_word(traces.word(row))} gives "
        f"{show_output(traces.decode(here))} here and {show_output(traces.decode(there))} there. "
        "No machine fits both; if some outputs may be wrong, use --noise auto",
        file,
        line,
    )
