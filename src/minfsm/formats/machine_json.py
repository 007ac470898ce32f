"""The saved JSON format: exact, versioned, and one transition a line so that it diffs well."""

import json
from typing import Any

from minfsm.core.errors import InputError
from minfsm.core.machine import FORMAT_VERSION, Machine
from minfsm.formats.draft import Draft


def format_json(machine: Machine) -> str:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    members = []
    for key, value in machine.to_dict().items():
        if value and isinstance(value, list):
            rows = ",\n    ".join(map(encode, value))
            members.append(f'  "{key}": [\n    {rows}\n  ]')
        else:
            members.append(f'  "{key}": {encode(value)}')
    return "{\n" + ",\n".join(members) + "\n}\n"


def parse_json(text: str, file: str) -> Machine:
    """A saved machine, or the machine of a saved `--json` result."""
    document = load_json(text, file)
    if isinstance(document, dict) and "machine" in document:
        document = document["machine"]
        if document is None:
            raise InputError("this result holds no machine: none was found", file)
    if not isinstance(document, dict) or document.get("format") != "minfsm":
        raise InputError('this is not a saved machine: it lacks "format": "minfsm"', file)
    version = document.get("version")
    if type(version) is not int or not 1 <= version <= FORMAT_VERSION:
        raise InputError(
            f"the format's version is {json.dumps(version):.40}, "
            f"and this minfsm reads whole-numbered versions up to {FORMAT_VERSION}",
            file,
        )
    draft = Draft(file, document.get("kind"), document)
    states = _objects(document, "states", {"output"}, file)
    for number, state in enumerate(states):
        draft.set_output(str(number), state.get("output"))

    def state_in(holder: dict[str, Any], key: str, owner: str) -> str:
        number = holder.get(key)
        if type(number) is not int or not 0 <= number < len(states):
            raise InputError(
                f'"{key}" of {owner} is {json.dumps(number):.40}, '
                f'which is not an index into the {len(states):,} "states"',
                file,
            )
        return str(number)

    steps = _objects(document, "transitions", {"from", "input", "to", "output"}, file)
    for index, step in enumerate(steps):
        owner = f"transitions[{index}]"
        source, target = state_in(step, "from", owner), state_in(step, "to", owner)
        draft.add(source, step.get("input"), target, step.get("output"))
    return draft.machine(state_in(document, "initial", "the machine"))


def load_json(text: str, file: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"this is not valid JSON: {error.msg} (column {error.colno})"
        raise InputError(cause, file, error.lineno) from None
    except (RecursionError, ValueError):
        raise InputError("the JSON is nested too deeply or holds a huge number", file) from None


def _objects(document: dict[str, Any], key: str, members: set[str], file: str) -> list[Any]:
    """A list of objects. A misspelt member is refused, or it would read as an unknown output."""
    entries = document.get(key)
    if not isinstance(entries, list):
        raise InputError(f'"{key}" must be a list', file)
    for index, entry in enumerate(entries):
        if not isinstance(entry, dict):
            raise InputError(f"{key}[{index}] must be an object", file)
        if "output" not in entry and not entry.keys() <= members:
            stray = json.dumps(min(entry.keys() - members))
            raise InputError(f'{key}[{index}] has {stray:.40} but no "output"', file)
    return entries
