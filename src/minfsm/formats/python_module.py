"""A machine as a Python module that needs only the standard library.

Symbols appear in it only as literals. Reading takes the literals back and runs nothing.
"""

import ast
import warnings

from minfsm.core.errors import InputError
from minfsm.core.kinds import KIND_NAMES
from minfsm.core.machine import Machine
from minfsm.core.wording import counted
from minfsm.formats.draft import Draft, signals_of

# Python's parser takes about 200 bytes of memory for each character.
MAX_CHARACTERS = 10_000_000

_TABLES = ("KIND", "INITIAL", "SIGNALS", "OUTPUTS", "TRANSITIONS")

_MODULE = '''\
"""A {title}, written by minfsm. None stands for unknown."""

KIND = {kind!r}
INITIAL = 0
{signals}
# Each state's output. A DFA's is whether it accepts; a Mealy machine's states have none.
OUTPUTS = {{
{outputs}}}

# (state, input): (next state, a Mealy machine's output)
TRANSITIONS = {{
{transitions}}}


def step(state, symbol):
    """The next state and the output, or (None, None) where there is no transition."""
    found = TRANSITIONS.get((state, symbol)){cube_lookup}
    if found is None:
        return None, None
    target, output = found
    return target, output if KIND == "mealy" else OUTPUTS[target]


def run(inputs):
    """One output for each input, from the initial state."""
    state, outputs = INITIAL, []
    for symbol in inputs:
        state, output = step(state, str(symbol))
        outputs.append(output)
    return outputs


def final_output(inputs):
    """The last output: a DFA's verdict on the word, the empty word included."""
    return [OUTPUTS[INITIAL], *run(inputs)][-1]
{cubes}

if __name__ == "__main__":
    import sys

    print(final_output(sys.argv[1:]) if KIND == "dfa" else run(sys.argv[1:]))
'''

_CUBES = '''

_CUBES = {}
for (_state, _cube), _found in TRANSITIONS.items():
    _CUBES.setdefault(_state, []).append((_cube, _found))


def _in_cube(state, symbol):
    """The transition whose input matches these bits, where - matches either."""
    for cube, found in _CUBES.get(state, ()):
        if len(cube) == len(symbol) and all(
            wanted == bit or (wanted == "-" and bit in "01") for wanted, bit in zip(cube, symbol)
        ):
            return found
    return None
'''


def format_python(machine: Machine) -> str:
    signals = signals_of(machine)
    return _MODULE.format(
        title=f"{KIND_NAMES[machine.kind]} with {counted(machine.states, 'state')}",
        kind=machine.kind,
        signals=f"SIGNALS = {signals!r}\n" if signals else "",
        outputs="".join(
            f"    {state}: {output!r},\n" for state, output in enumerate(machine.state_outputs)
        ),
        transitions="".join(
            f"    ({source}, {symbol!r}): ({target}, {output!r}),\n"
            for source, symbol, target, output in machine.transitions
        ),
        cube_lookup=" or _in_cube(state, symbol)" if machine.has_cubes else "",
        cubes=_CUBES if machine.has_cubes else "",
    )


def parse_python(text: str, file: str) -> Machine:
    tables = _tables(text, file)
    signals = _literal(tables["SIGNALS"], file) if "SIGNALS" in tables else {}
    draft = Draft(file, _literal(tables["KIND"], file), signals)
    for state, output, line in _entries(tables["OUTPUTS"], file):
        draft.set_output(str(state), output, line)

    def known(state: object, line: int) -> str:
        if str(state) not in draft.numbers:
            raise InputError(f"state {state!r:.40} is not in OUTPUTS", file, line)
        return str(state)

    for key, value, line in _entries(tables["TRANSITIONS"], file):
        match key, value:
            case (source, symbol), (target, output):
                draft.add(known(source, line), symbol, known(target, line), output, line)
            case _:
                raise InputError("expected (state, input): (next state, output)", file, line)
    return draft.machine(known(_literal(tables["INITIAL"], file), tables["INITIAL"].lineno))


def _tables(text: str, file: str) -> dict[str, ast.expr]:
    if len(text) > MAX_CHARACTERS:
        cause = f"a Python module is read up to {MAX_CHARACTERS:,} characters; use JSON"
        raise InputError(cause, file)
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except SyntaxError as error:
        raise InputError(
            f"this is not valid Python: {error.msg}", file, error.lineno or 0
        ) from None
    except (RecursionError, MemoryError):
        raise InputError("the Python is nested too deeply", file) from None
    tables = {}
    for statement in module.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)]) if name in _TABLES:
                tables[name] = statement.value
    if missing := [name for name in _TABLES if name not in tables and name != "SIGNALS"]:
        raise InputError(f"this is not a module that minfsm wrote: it lacks {missing[0]}", file)
    return tables


def _entries(table: ast.expr, file: str) -> list[tuple[object, object, int]]:
    """Key, value and line. Evaluating the whole dict would hide a key that is given twice."""
    if not isinstance(table, ast.Dict) or None in table.keys:
        raise InputError("expected a dict of literals", file, table.lineno)
    pairs = zip(table.keys, table.values, strict=True)
    return [(_literal(key, file), _literal(value, file), key.lineno) for key, value in pairs if key]


def _literal(node: ast.expr, file: str) -> object:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError):
        raise InputError("expected a literal; the module is never run", file, node.lineno) from None
