"""Traces as nested lists and dicts. A shape is taken only if it can be read in just one way."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from minfsm.core.errors import InputError
from minfsm.core.kinds import Kind
from minfsm.core.traces import Traces
from minfsm.formats.cells import cell_text, shown
from minfsm.formats.reading import VERDICTS, ReadOptions
from minfsm.formats.recasting import as_kind

_ACCEPTED = ("accepted", "accepting", "accept", "positive", "positives")
_REJECTED = ("rejected", "rejecting", "reject", "negative", "negatives")
_SHAPES = (
    '{"accepted": words, "rejected": words}; [(word, label), ...]; [[(input, output), ...], ...], '
    'with an initial output first for Moore; {"inputs": words, "outputs": words}; or a log\'s rows'
)


def read_shape(data: Any, options: ReadOptions) -> Traces:
    if isinstance(data, Mapping):
        return _read_mapping(data, options)
    if not _is_list(data):
        raise InputError(f"{shown(data)} is not traces. Give one of: {_SHAPES}")
    if not data:
        raise InputError("there are no traces")
    if all(isinstance(item, Mapping) for item in data):
        from minfsm.formats.logs import log_traces, record_rows

        return log_traces(record_rows(enumerate(data, 1), "", options), options)
    _refuse_column_options(options)
    if isinstance(data, tuple) and len(data) == 2 and all(map(_is_word_list, data)):
        if options.kind != "dfa":
            raise InputError(
                "a pair of lists may be accepted and rejected words, or inputs and outputs. Give "
                '{"accepted": ..., "rejected": ...} or {"inputs": ..., "outputs": ...}'
            )
        return _read_mapping({"accepted": data[0], "rejected": data[1]}, options)
    return as_kind(_read_items(data, options.kind), options)


def _read_mapping(data: Mapping[Any, Any], options: ReadOptions) -> Traces:
    named = {str(key).lower(): value for key, value in data.items()}
    if data and not any(map(_is_list, data.values())):
        if not all(isinstance(key, tuple) for key in data) and _is_record(named, options):
            return read_shape([data], options)
        return read_shape(list(data.items()), options)
    if named.keys() & {*_ACCEPTED, *_REJECTED} and not _is_record(named, options):
        _refuse_column_options(options)
        return as_kind(_accepted_and_rejected(named), options)
    if not data or not all(map(_is_list, data.values())):
        raise InputError(f"{shown(data)} is not traces. Give one of: {_SHAPES}")
    if len(set(map(len, data.values()))) > 1:
        lengths = ", ".join(f"{shown(key)} has {len(value):,}" for key, value in data.items())
        raise InputError(f"the lists differ in length: {lengths}")
    if named.keys() == {"inputs", "outputs"} and any(map(_is_list, named["inputs"])):
        pairs = list(zip(named["inputs"], named["outputs"], strict=True))
        _require(pairs, _is_parallel, "as many outputs as inputs, or one more for Moore")
        return as_kind(_parallel_lists(pairs, options.kind), options)
    from minfsm.formats.logs import read_columns

    columns = [list(values) for values in data.values()]
    return read_columns(list(map(str, data)), lambda at, limit: columns[at][:limit], options)


def _is_record(named: dict[str, Any], options: ReadOptions) -> bool:
    from minfsm.formats.log_columns import role_of

    return bool(options.input) or "input" in map(role_of, named)


def _read_items(items: Sequence[Any], kind: Kind | None) -> Traces:
    if all(map(_is_labelled, items)):
        return _labelled_words(items, kind)
    steps = all(map(_is_steps, items))
    parallel = all(map(_is_parallel, items))
    # A list of tuples is how AALpy writes a trace, even one of two steps.
    as_aalpy = all(
        isinstance(item, list) and all(isinstance(step, tuple) for step in item) for item in items
    )
    if steps and parallel and not as_aalpy:
        raise InputError(
            f"{shown(items[0])} may be two (input, output) steps, or inputs and outputs. Give each "
            'trace as a list of tuples, or give {"inputs": ..., "outputs": ...}'
        )
    if steps:
        return _steps(items, kind)
    if parallel:
        return _parallel_lists(items, kind)
    for fits in (_is_labelled, _is_steps, _is_parallel):
        if fits(items[0]) and any(map(_is_list, items[0])):
            _require(items, fits, "the same shape as the first item")
    raise InputError(f"{shown(items[0])} is not a trace. Give one of: {_SHAPES}", "", 1)


def _accepted_and_rejected(named: dict[str, Any]) -> Traces:
    alphabet = named.get("alphabet")
    symbols = (
        {cell_text(symbol, "", 0) for symbol in alphabet or ()} if _is_list(alphabet) else None
    )
    traces = Traces("dfa")
    for key, words in named.items():
        if key == "alphabet":
            continue
        if key not in (*_ACCEPTED, *_REJECTED) or not _is_list(words):
            if not _is_list(words) and key not in (*_ACCEPTED, *_REJECTED):
                continue
            raise InputError(f"expected lists of accepted and rejected words, not {shown(key)}")
        for word in words:
            item = len(traces) + 1
            spelled = _word(word, item, spaces=symbols is not None and " " in symbols)
            if symbols is not None and not symbols.issuperset(spelled):
                raise InputError(f"{shown(word)} has a symbol outside the alphabet", "", item)
            traces.add_word(spelled, key in _ACCEPTED, item)
    return traces


def _labelled_words(items: Sequence[Any], kind: Kind | None) -> Traces:
    labels = [_output(label, item) for item, (_, label) in enumerate(items, 1)]
    verdicts = all(label is None or label.lower() in VERDICTS for label in labels)
    signs = set(labels) <= {"true", "false", "+", "-", None}
    if kind != "dfa" and not signs and all(isinstance(word, str) for word, _ in items):
        raise InputError(
            f"{shown(items[0])} may be a word and its label, or one step of a trace. Give words "
            "as lists of symbols or with True and False as labels, or put the trace in a list"
        )
    if kind is None and not verdicts and all(word for word, _ in items):
        raise InputError(
            "each word's last output may be a Mealy or a Moore machine's; say which with kind"
        )
    # A DFA's labels are read as outputs here, and become verdicts in `as_kind`.
    traces = Traces("mealy" if kind == "mealy" else "moore")
    for item, ((word, _), label) in enumerate(zip(items, labels, strict=True), 1):
        symbols = _word(word, item)
        if kind == "mealy" and not symbols and label is not None:
            raise InputError("a Mealy machine has no output before its first input", "", item)
        outputs = [*[None] * len(symbols), label]
        traces.add_trace(outputs[0], zip(symbols, outputs[1:], strict=True), item)
    return as_kind(traces, ReadOptions(kind="dfa")) if kind is None and verdicts else traces


def _steps(items: Sequence[Any], kind: Kind | None) -> Traces:
    opened = [bool(item) and not _is_list(item[0]) for item in items]
    if not any(len(item) > opens for item, opens in zip(items, opened, strict=True)):
        raise InputError(f"no trace has an (input, output) step. Give one of: {_SHAPES}")
    return _traces([(item[0], item[1:]) if opens else (_ABSENT, item)
                    for item, opens in zip(items, opened, strict=True)], kind)  # fmt: skip


def _parallel_lists(items: Sequence[Any], kind: Kind | None) -> Traces:
    traces: list[tuple[Any, Any]] = []
    for inputs, outputs in items:
        extra = len(outputs) - len(inputs)
        steps = list(zip(inputs, outputs[extra:], strict=True))
        traces.append((outputs[0] if extra else _ABSENT, steps))
    return _traces(traces, kind)


_ABSENT = object()


def _traces(items: list[tuple[Any, Any]], kind: Kind | None) -> Traces:
    """Traces from each one's initial output, or _ABSENT, and its steps."""
    traces = Traces("mealy" if all(initial is _ABSENT for initial, _ in items) else "moore")
    for item, (initial, steps) in enumerate(items, 1):
        if initial is _ABSENT and traces.kind == "moore" and kind not in ("moore", "dfa"):
            raise InputError("this trace has no initial output, but others have one", "", item)
        traces.add_trace(
            None if initial is _ABSENT else _output(initial, item),
            [(_input(symbol, item), _output(output, item)) for symbol, output in steps],
            item,
        )
    return traces


def _word(word: Any, item: int, spaces: bool = False) -> list[str]:
    if isinstance(word, str):
        if " " in word and not spaces:
            cause = f"the symbols of {shown(word)} may be its characters or its words; give a list"
            raise InputError(cause, "", item)
        return list(word)
    if not _is_list(word):
        raise InputError(f"a word is a string or a list of symbols, not {shown(word)}", "", item)
    return [_input(symbol, item) for symbol in word]


def _input(value: Any, item: int) -> str:
    symbol = _output(value, item)
    if symbol is None:
        raise InputError("an input is missing", "", item)
    return symbol


def _output(value: Any, item: int) -> str | None:
    return value if type(value) is str else cell_text(value, "", item) or None


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | set | frozenset | range)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple)


def _is_flat(value: Any) -> bool:
    return _is_sequence(value) and not any(map(_is_list, value))


def _is_word_list(value: Any) -> bool:
    return isinstance(value, list | set | frozenset) and all(
        isinstance(word, str) or _is_flat(word) for word in value
    )


def _is_labelled(item: Any) -> bool:
    if not _is_sequence(item) or len(item) != 2:
        return False
    return (isinstance(item[0], str) or _is_flat(item[0])) and not _is_list(item[1])


def _is_steps(item: Any) -> bool:
    if not _is_sequence(item):
        return False
    steps = item[1:] if item and not _is_list(item[0]) else item
    return all(_is_sequence(step) and len(step) == 2 for step in steps)


def _is_parallel(item: Any) -> bool:
    if not _is_sequence(item) or len(item) != 2 or not all(map(_is_flat, item)):
        return False
    return len(item[1]) - len(item[0]) in (0, 1)


def _require(items: Sequence[Any], fits: Callable[[Any], bool], expected: str) -> None:
    for number, item in enumerate(items, 1):
        if not fits(item):
            raise InputError(f"expected {expected}, but found {shown(item)}", "", number)


def _refuse_column_options(options: ReadOptions) -> None:
    if options.trace or options.input or options.output or options.order:
        raise InputError("trace, input, output and order name columns, and this data has none")
