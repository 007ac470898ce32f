"""Machines from DOT: minfsm's own, AALpy's, LearnLib's, and diagrams drawn in the same manner."""

import html
import re
import sys

from minfsm.core.errors import InputError
from minfsm.core.kinds import KIND_NAMES, Kind
from minfsm.core.machine import Machine
from minfsm.core.wording import show_symbol
from minfsm.formats.dot_graph import Edge, Graph, parse_graph
from minfsm.formats.draft import Draft
from minfsm.formats.machine_json import load_json

_ESCAPE = re.compile(r"\\\\|&#(\d{1,7});|&#?\w+;")
_LINE = re.compile(r"(?:[^\\\n]|\\[^nlr]|\\\Z)+|\\[nlr]")
_HTML_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_HTML_CELL = re.compile(r"<td\b[^<>]*>([^<]*)</td>", re.IGNORECASE)
_HTML_ROW_END = re.compile(r"</tr>", re.IGNORECASE)
_MARKER_SHAPES = ("none", "point", "plain", "plaintext")


def parse_dot(text: str, file: str, kind: Kind | None = None) -> Machine:
    """`kind` settles a file that can be read as more than one."""
    return _Reader(text, file).machine(kind)


class _Reader:
    def __init__(self, text: str, file: str) -> None:
        self.text, self.file = text, file
        graph = parse_graph(text, file)
        markers = _start_markers(graph)
        self.states = {name: node for name, node in graph.nodes.items() if name not in markers}
        self.edges = [edge for edge in graph.edges if edge.source not in markers]
        self.initial = self._initial({e.target for e in graph.edges if e.source in markers})
        self.header = {key: value for name in markers for key, value in graph.nodes[name].items()}
        # minfsm's own labels are exact; those of other writers are trimmed and may be HTML.
        self.own = "minfsm" in self.header

    def machine(self, kind: Kind | None) -> Machine:
        signals = load_json(_unescape(self.header.get("signals", "{}")), self.file)
        draft = Draft(self.file, self.header.get("minfsm") or kind or self._kind(), signals)
        for name, node in self.states.items():
            if draft.kind != "mealy" and "unknown" not in node:
                is_dfa = draft.kind == "dfa"
                draft.set_output(name, _accepts(node) if is_dfa else self._moore_output(name))
        for edge in self.edges:
            try:
                for symbol, output in self._transitions(edge, draft.kind):
                    known = None if "unknown" in edge.attributes else output
                    draft.add(edge.source, symbol, edge.target, known)
            except InputError as error:
                cause = str(error).removeprefix(f"{self.file}: ")
                raise InputError(cause, self.file, self._line_of(edge)) from None
        return draft.machine(self.initial)

    def _initial(self, pointed_at: set[str]) -> str:
        # Early versions of LearnLib colour the initial state and draw no arrow.
        red = {name for name, node in self.states.items() if node.get("color") == "red"}
        found = sorted(pointed_at or red)
        if len(found) == 1 and found[0] in self.states:
            return found[0]
        if len(pointed_at) > 1:
            names = " and ".join(map(show_symbol, found[:2]))
            raise InputError(f"{names} are both marked as the initial state", self.file)
        raise InputError('no initial state is marked; add a line like "__start0 -> s0"', self.file)

    def _kind(self) -> Kind:
        labels = [edge.attributes.get("label", "") for edge in self.edges]
        paired = ["/" in label or bool(_HTML_BREAK.search(label)) for label in labels]
        nodes = self.states.values()
        signs: dict[Kind, bool] = {
            "dfa": any(map(_accepts, nodes)),
            "moore": all(re.search("[|/]", node.get("label", "")) for node in nodes),
            "mealy": any(paired) and all(paired),
        }
        kinds = [kind for kind, seen in signs.items() if seen]
        if len(kinds) > 1:
            raise InputError(
                f"this could be a {KIND_NAMES[kinds[0]]} or a {KIND_NAMES[kinds[1]]}; "
                "say which with `minfsm convert --kind`",
                self.file,
            )
        # With only some outputs, the first edge that lacks one is reported.
        return kinds[0] if kinds else "mealy" if any(paired) else "dfa"

    def _moore_output(self, name: str) -> str:
        label = self.states[name].get("label", "").strip()
        if label.startswith("{") and label.endswith("}"):
            label = label[1:-1]
        parts = re.split("[|/]", label, maxsplit=1)
        if len(parts) < 2:
            cause = f'state {show_symbol(name)} has no output: its label must be like "s0|output"'
            raise InputError(cause, self.file)
        return _symbol(parts[1])

    def _transitions(self, edge: Edge, kind: Kind) -> list[tuple[str, str | None]]:
        """The input and output of each transition that the edge stands for: one a line."""
        label = edge.attributes.get("label", "")
        if self.own:
            lines = [label]
        elif _HTML_CELL.search(label):
            rows = map(_HTML_CELL.findall, _HTML_ROW_END.split(label))
            lines = [" ".join(cells) for cells in rows if cells]
        elif kind == "mealy" and len(halves := _HTML_BREAK.split(label)) == 2:
            return [(_symbol(symbol), _symbol(halves[1])) for symbol in halves[0].split("|")]
        else:
            lines = [line for line in _LINE.findall(label) if line not in ("\\n", "\\l", "\\r")]
            lines = [line for line in lines if not line.isspace()]
        if not lines:
            raise InputError(f"the edge {_arrow(edge)} has no label to give its input")
        if kind != "mealy":
            return [(_symbol(line), None) for line in lines]
        return [_split(line, edge, self.own) for line in lines]

    def _line_of(self, edge: Edge) -> int:
        """Graphviz keeps no lines, so look for the edge's statement. 0 if it is not plain."""
        source, target = re.escape(edge.source), re.escape(edge.target)
        statement = re.compile(rf'(?<!\w){source}"?\s*->\s*"?{target}(?!\w)')
        label = edge.attributes.get("label")
        labelled = re.compile(rf'=\s*["<]?{re.escape(label)}(?!\w)' if label else "^(?!.*label)")
        for number, line in enumerate(self.text.split("\n"), 1):
            if statement.search(line) and labelled.search(line):
                return number
        return 0


def _start_markers(graph: Graph) -> set[str]:
    """The nodes that are no states, but the tails of arrows at the initial state."""
    states = {edge.target for edge in graph.edges}
    states.update(edge.source for edge in graph.edges if edge.attributes.get("label", "").strip())
    return {
        name
        for name, node in graph.nodes.items()
        if name.startswith("__start")
        or (
            name not in states
            and (node.get("shape") in _MARKER_SHAPES or "invis" in node.get("style", ""))
        )
    }


def _accepts(node: dict[str, str]) -> bool:
    return node.get("shape", "").startswith("double") or node.get("peripheries") == "2"


def _split(label: str, edge: Edge, own: bool) -> tuple[str, str]:
    """LearnLib's separator is ` / `; AALpy's is the first slash."""
    symbol, slash, output = label.partition(" / " if " / " in label and not own else "/")
    if not slash:
        raise InputError(f'the edge {_arrow(edge)} has no output: write "input/output"')
    if not own and slash == "/" and "/" in output and symbol[-1:] in ("", " "):
        raise InputError(
            f"{show_symbol(label)} has several slashes; put spaces around the one that ends "
            "the input"
        )
    return _symbol(symbol), _symbol(output)


def _arrow(edge: Edge) -> str:
    return f"{show_symbol(edge.source)} -> {show_symbol(edge.target)}"


def _symbol(text: str) -> str:
    return _unescape(text.strip())


def _unescape(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        if match[1]:
            # Not `html.unescape`, which replaces control characters.
            return chr(min(int(match[1]), sys.maxunicode))
        return "\\" if match[0] == "\\\\" else html.unescape(match[0][:40]) + match[0][40:]

    return _ESCAPE.sub(character, text)
