"""Which columns of a log hold the trace, the input, the output and the order of the rows."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from minfsm.core.errors import InputError
from minfsm.core.wording import show_symbol
from minfsm.formats.reading import ReadOptions

SAMPLE_ROWS = 1000
ONE_TRACE = "none"
FILE_ORDER = "file"

# For each role, the usual names, then the names that count only when no usual one is there.
_NAMES = {
    "trace": (
        "trace session case caseconceptname",
        "id run connection conn flow episode test testcase conversation",
    ),
    "input": (
        "input request event symb",
        "in inp req symbol action activity conceptname command cmd stimulus operation",
    ),
    "output": ("output response eval", "out resp reply result answer outcome observation"),
    "label": ("", "type label accepted accept verdict"),
    "step": ("step seq stepindex", "sequence cycle tick index idx order"),
    "time": ("time timestamp datetime timetimestamp", "ts t eventtime logtime createdat epoch"),
    "date": ("date", ""),
}
# Endings that leave a name's meaning as it is.
_ENDINGS = {
    "trace": "id no nr num number name key",
    "input": "s name symbol type",
    "output": "s name symbol type code",
    "step": "id no nr num number",
    "time": "s sec seconds ms us ns utc",
}
_RANKS = {
    name + ending: (role, rank + (2 if ending else 0) * (role in ("input", "output")))
    for role, tiers in _NAMES.items()
    for rank, names in reversed(list(enumerate(tiers)))
    for name in names.split()
    for ending in ["", *(_ENDINGS.get(role, "").split() if len(name) > 2 else ())]
}
_FLEXFRINGE_ROLES = {"id": "trace", "symb": "input", "eval": "output", "type": "label"}
_NO_COLUMN = {"trace": ONE_TRACE, "order": FILE_ORDER}
_OPTIONS = {"step": "order", "time": "order", "date": "order", "label": "output"}


class Layout(NamedTuple):
    """The header, and the positions of the columns that play each part."""

    header: list[str]
    trace: list[int]
    input: list[int]
    output: list[int]
    # Whether the output column labels whole words.
    labels: bool
    # The columns that rows are sorted by, and those whose times must then not run backwards.
    order: list[int]
    witness: list[int]

    def used(self) -> list[int]:
        return [*self.trace, *self.input, *self.output, *self.order, *self.witness]

    def names(self, columns: Sequence[int]) -> str:
        return _listed([self.header[column] for column in columns])

    def describe(self) -> str:
        unused = [at for at, name in enumerate(self.header) if name and at not in self.used()]
        return "; ".join(
            [
                f"columns: trace = {self.names(self.trace) or 'none, so one trace'}",
                f"input = {self.names(self.input)}",
                f"{'label' if self.labels else 'output'} = {self.names(self.output)}",
                f"order = {self.names(self.order) or 'as in the file'}",
                *([f"not used: {self.names(unused)}"] if unused else []),
            ]
        )


def role_of(name: str) -> str | None:
    return _rank(name)[0]


def header_score(cells: Sequence[str], options: ReadOptions) -> int:
    """How many parts the cells would name, were they a header."""
    if any(re.fullmatch(r"[-+]?[\d.]+", cell.strip()) for cell in cells[:1]):
        return 0
    named = {_plain(name) for part in _given(options).values() for name in part or ()}
    keys = [_plain(cell) for cell in cells if len(cell) < 200]
    roles = {role_of(cell) for cell in cells if len(cell) < 200 and _plain(cell) not in named}
    return len(named.intersection(keys) - {""}) + len(roles - {None})


def choose_layout(
    header: list[str], sample: list[list[str]], options: ReadOptions, file: str, line: int
) -> Layout:
    """Settle each part from the options, the header and the first rows, or say what to give."""
    chooser = _Chooser(header, sample, file, line)
    given = {part: chooser.named(part, names) for part, names in _given(options).items() if names}
    inputs = given.get("input") or chooser.recognised("input")
    outputs = given.get("output") or chooser.recognised("output")
    labels = [] if outputs else chooser.recognised("label")
    if not inputs:
        option = "--input NAME and --output NAME; a table needs a header that names its columns"
        raise chooser.error("no column is known to hold the inputs", option)
    if not outputs and not labels:
        raise chooser.error(
            "the log has no outputs: a machine needs a column that says what the system answered "
            "(output, response) or whether it accepted the trace (label)",
            "--output NAME",
        )
    if set(inputs) & set(outputs):
        raise InputError("one column cannot be both an input and an output", file, line)
    order, witness = (given["order"], []) if "order" in given else chooser.order()
    trace = given["trace"] if "trace" in given else chooser.trace()
    if labels and not trace:
        raise chooser.error("labels need a column that names each row's trace", "--trace COLUMN")
    return Layout(header, trace, inputs, outputs or labels, bool(labels), order, witness)


class _Chooser:
    def __init__(self, header: list[str], sample: list[list[str]], file: str, line: int) -> None:
        self.header = header
        self.sample = sample
        self.file = file
        self.line = line
        self.ranks = [_rank(name) for name in header]
        self.taken: set[int] = set()

    def named(self, part: str, names: Sequence[str]) -> list[int]:
        columns: list[int] = []
        for name in names:
            found = [at for at, cell in enumerate(self.header) if cell == name] or [
                at for at, cell in enumerate(self.header) if _plain(cell) == _plain(name) != ""
            ]
            if len(found) > 1:
                cause = f"{len(found)} columns are named {show_symbol(name)}; rename all but one"
                raise InputError(cause, self.file, self.line)
            if not found and "," in name:
                found = self.named(part, name.split(","))
            elif not found and name.lower() != _NO_COLUMN.get(part):
                raise self.error(f"there is no column {show_symbol(name)}", f"--{part} NAME")
            columns += [at for at in found if at not in columns]
        self.taken.update(columns)
        return columns

    def candidates(self, role: str) -> list[int]:
        """The free columns whose names suit the role best."""
        ranked = {
            at: rank
            for at, (its_role, rank) in enumerate(self.ranks)
            if its_role == role and at not in self.taken
        }
        # An export may have a column that nothing fills.
        if role not in ("input", "output"):
            ranked = {at: rank for at, rank in ranked.items() if any(self.cells(at))}
        best = min(ranked.values(), default=0)
        return [at for at, rank in ranked.items() if rank == best]

    def recognised(self, role: str) -> list[int]:
        columns = self.candidates(role)
        if len(columns) > 1 and (role == "label" or self.ranks[columns[0]][1] >= 0):
            raise self.undecided(role, columns)
        self.taken.update(columns)
        return columns

    def order(self) -> tuple[list[int], list[int]]:
        step = self.recognised("step")
        time = self.recognised("date") + self.recognised("time")
        return (step, time) if step else (time, [])

    def trace(self) -> list[int]:
        columns = self.recognised("trace")
        free = [at for at in range(len(self.header)) if at not in self.taken]
        if not columns:
            suspects = [at for at in free if not self.ranks[at][0] and self.could_group(at)]
            if suspects:
                names = _listed([self.header[at] for at in suspects])
                raise self.error(
                    f"no column is known to tell one trace from another, but {names} might",
                    f"--trace COLUMN, or --trace {ONE_TRACE} if the rows are all one trace",
                )
        for at in free:
            # Beside a session column, an id that numbers the rows is no rival.
            if _plain(self.header[at]) == "id" and self.could_group(at):
                pairs = set(zip(self.cells(at), self.cells(columns[0]), strict=True))
                if len(pairs) > len(set(self.cells(columns[0]))):
                    raise self.undecided("trace", sorted([at, *columns]))
        return columns

    def cells(self, column: int) -> list[str]:
        return [row[column].strip() if column < len(row) else "" for row in self.sample]

    def could_group(self, column: int) -> bool:
        """Whether the cells repeat as traces' names do. One long trace may fill the sample."""
        cells = self.cells(column)
        fewest = 1 if len(cells) > SAMPLE_ROWS // 2 else 2
        return all(cells) and fewest <= len(set(cells)) < len(cells)

    def undecided(self, role: str, columns: list[int]) -> InputError:
        names = " and ".join(show_symbol(self.header[at]) for at in columns)
        option = f"--{_OPTIONS.get(role, role)} NAME, once for each column to use"
        return self.error(f"{names} could each be the {role} column", option)

    def error(self, cause: str, option: str) -> InputError:
        found = _listed([name for name in self.header if name]) or "none"
        return InputError(f"{cause}. The columns are: {found}. Give {option}", self.file, self.line)


def _given(options: ReadOptions) -> dict[str, Sequence[str] | None]:
    return {part: getattr(options, part) for part in ("trace", "input", "output", "order")}


def _plain(name: str) -> str:
    """The name without letter case, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def _rank(name: str) -> tuple[str | None, int]:
    """The role that the name suggests, and how surely: the lower the surer."""
    prefix, colon, _ = name.strip().lower().partition(":")
    if colon and prefix in _FLEXFRINGE_ROLES:
        return _FLEXFRINGE_ROLES[prefix], -1
    return _RANKS.get(_plain(name), (None, 0))


def _listed(names: list[str]) -> str:
    shown = [show_symbol(name if len(name) <= 40 else name[:37] + "...") for name in names[:30]]
    return ", ".join(shown) + (f" and {len(names) - 30:,} more" if len(names) > 30 else "")
