"""The nodes and edges of a DOT file, as Graphviz's own parser reads them."""

import os
import re
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from minfsm.core.errors import InputError, require
from minfsm.formats.findings import printable

# The parser and the descriptor that it complains to are both global.
_PARSER_LOCK = threading.Lock()
_STRICT = re.compile(r"\bstrict(?=\s+digraph\b)", re.IGNORECASE)
# Graphviz would read the first graph and say nothing of the rest.
_SECOND_GRAPH = re.compile(r"\}\s*(strict\s+)?digraph\b", re.IGNORECASE)
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"', re.DOTALL)
_EDGE_KEYS = ("label", "unknown")
_NODE_KEYS = (*_EDGE_KEYS, "shape", "style", "color", "peripheries", "minfsm", "signals")


class Edge(NamedTuple):
    source: str
    target: str
    attributes: dict[str, str]


class Graph(NamedTuple):
    nodes: dict[str, dict[str, str]]
    edges: list[Edge]


def parse_graph(text: str, file: str) -> Graph:
    require("pygraphviz", "graphviz", "reading DOT")
    # Not `AGraph`, which would decode the text a second time by its `charset` attribute.
    from pygraphviz import graphviz

    if _SECOND_GRAPH.search(text) and _SECOND_GRAPH.search(_QUOTED.sub("", text)):
        raise InputError("the file holds more than one graph; save each in its own file", file)
    with _PARSER_LOCK:
        handle = _read(graphviz, text, file)
        if graphviz.agisstrict(handle):
            # It has silently kept one transition of several between two states.
            graphviz.agclose(handle)
            handle = _read(graphviz, _STRICT.sub("", text, count=1), file)
        try:
            if not graphviz.agisdirected(handle):
                raise InputError('a machine is a "digraph", and this graph is undirected', file)
            return _copy(graphviz, handle, file)
        finally:
            graphviz.agclose(handle)


def _read(graphviz: Any, text: str, file: str) -> Any:
    """The graph's handle. Any complaint is an error, since Graphviz goes on with what it has."""
    handle = None
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as complaints:
        source.write(text.encode())
        source.seek(0)
        sys.stderr.flush()
        standard_error = os.dup(2)
        os.dup2(complaints.fileno(), 2)
        try:
            with suppress(ValueError):
                handle = graphviz.agread(source, None)
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)
        complaints.seek(0)
        complaint = complaints.readline(200).decode(errors="replace").strip()
    if handle is not None and not complaint:
        return handle
    if handle is not None:
        graphviz.agclose(handle)
    place = re.search(r" in line (\d+)", complaint)
    cause = re.sub(r"^\w+: | in line \d+( of input)?", "", complaint) or "it holds no graph"
    cause = printable(cause.replace("memory exhausted", "nested too deeply"))
    raise InputError(f"this is not valid DOT: {cause}", file, int(place[1]) if place else 0)


def _copy(graphviz: Any, handle: Any, file: str) -> Graph:
    def following(step: Callable[[Any, Any], Any], item: Any) -> Iterator[Any]:
        with suppress(StopIteration):
            while item is not None:
                yield item
                item = step(handle, item)

    def values(item: Any, keys: Iterable[str]) -> dict[str, str]:
        found = ((key, graphviz.agget(item, key.encode())) for key in keys)
        return {key: value.decode() for key, value in found if value}

    def name(node: Any) -> str:
        found: bytes | None = graphviz.agnameof(node)
        if found is None:
            raise InputError("a node's name is empty or starts with %, which Graphviz hides", file)
        return found.decode()

    graph = Graph({}, [])
    for node in following(graphviz.agnxtnode, graphviz.agfstnode(handle)):
        source = name(node)
        graph.nodes[source] = values(node, _NODE_KEYS)
        for edge in following(graphviz.agnxtout, graphviz.agfstout(handle, node)):
            graph.edges.append(Edge(source, name(graphviz.aghead(edge)), values(edge, _EDGE_KEYS)))
    return graph
