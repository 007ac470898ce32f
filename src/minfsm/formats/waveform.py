"""Traces from a waveform: a step for each clock edge, and a trace for each reset."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from minfsm.core.clocking import Clocking
from minfsm.core.columns import Column
from minfsm.core.errors import InputError
from minfsm.core.traces import Traces
from minfsm.core.wording import counted, show_symbol
from minfsm.formats.circuit import TICK
from minfsm.formats.reading import ReadOptions
from minfsm.formats.waveform_file import Signal, WaveformFile
from minfsm.formats.waveform_sampling import Edges, Recorder, Samples

_RESET_NAME = re.compile(r"(?i)(?:^|_)(?:[ahnps]|sys)?(?:rst|reset)")
_ACTIVE_LOW_NAME = re.compile(
    r"(?i)(?:rst|reset|clr|clear)_?[nbl](?:_?i)?$|_n(?:_?i)?$|(?:^|_)n_?(?:rst|reset|clr|clear)"
)
_MOST_RESETS_EXAMINED = 1000


def read_waveform(path: str, options: ReadOptions) -> Traces:
    _check_options(options, path)
    names = [options.clock, options.reset, *(options.input or ()), *(options.output or ())]
    block = _Block(WaveformFile(path, [name for name in names if name]), options)
    runs = block.runs()
    traces = Traces(
        options.kind or "mealy", block.columns(block.inputs), block.columns(block.outputs)
    )
    traces.begin_file(path)
    inputs = Samples(block.inputs, block.edges)
    if not block.inputs:
        inputs.symbols = [TICK]
    lag = traces.kind == "moore" and options.moore_output != "after"
    recorder = Recorder(traces, inputs, Samples(block.outputs, block.edges), lag)
    for first, end in runs:
        if (edge := recorder.record(first, end)) is not None:
            cells = zip(block.inputs, inputs.symbols[inputs.codes[edge]].split(","), strict=True)
            raise block.undefined("input", next(s for s, bits in cells if "-" in bits), edge)
    traces.clocking = block.clocking()
    traces.notes += [_describe(traces.clocking), *block.notes]
    return traces


def _check_options(options: ReadOptions, path: str) -> None:
    if options.kind == "dfa":
        raise InputError("a waveform gives a Mealy or a Moore machine, not a DFA", path)
    if options.trace or options.order:
        raise InputError("--trace and --order are for tables; in a waveform, use --reset", path)
    if options.reset_level and options.reset is None:
        raise InputError("--reset-level needs --reset", path)
    if options.moore_output and options.kind != "moore":
        raise InputError("--moore-output needs --kind moore", path)


def _describe(clocking: Clocking) -> str:
    sampled = f"Sampled just before each {clocking.edge} edge of {show_symbol(clocking.clock)}"
    if clocking.reset is None:
        return f"{sampled}, with no reset."
    timing = ", asynchronous" if clocking.asynchronous else ""
    return f"{sampled}; reset by {show_symbol(clocking.reset)} ({clocking.reset_level}{timing})."


class _Block:
    """The signals that the user chose, and the cycles in which the block's state is known."""

    def __init__(self, waveform: WaveformFile, options: ReadOptions) -> None:
        self.waveform = waveform
        self.options = options
        self.notes: list[str] = []
        if not (options.clock and options.input and options.output):
            missing = [
                f"--{key}" for key in ("clock", "input", "output") if not getattr(options, key)
            ]
            raise self._error(
                f"a waveform needs {' and '.join(missing)}"
                + " (`--input none` for a block with no inputs)" * (not options.input)
                + f"; its signals are {waveform.listing()}"
            )
        self.clock = self._wire(options.clock, "--clock")
        self.reset = None if options.reset is None else self._wire(options.reset, "--reset")
        no_inputs = list(options.input) == ["none"] and "none" not in waveform.names()
        self.inputs = [waveform.signal(name, "--input") for name in options.input if not no_inputs]
        self.outputs = [waveform.signal(name, "--output") for name in options.output]
        chosen = [self.clock, *filter(None, [self.reset]), *self.inputs, *self.outputs]
        full_name, uses = Counter(signal.full_name for signal in chosen).most_common(1)[0]
        if uses > 1:
            raise self._error(f"the signal {show_symbol(full_name)} is given twice")
        self._name_uses = Counter(signal.name for signal in chosen)

        named_low = self.reset is not None and _ACTIVE_LOW_NAME.search(self.reset.name)
        self.reset_level = options.reset_level or ("low" if named_low else "high")
        self.asynchronous = False
        self.edge = options.edge or "rising"
        clock = Edges(self.clock, int(self.edge == "rising"))
        self.edges = clock.from_other_level
        if not self.edges:
            name = show_symbol(self.clock.full_name)
            raise self._error(f"the clock {name} has no {self.edge} edge")
        # While the clock is x, as under $dumpoff, any number of cycles may pass unseen.
        self.gaps = {bisect_left(self.edges, time) for time in clock.to_unknown} - {0}

    def _error(self, cause: str) -> InputError:
        return InputError(cause, self.waveform.path)

    def _wire(self, name: str, option: str) -> Signal:
        signal = self.waveform.signal(name, option)
        if signal.width != 1:
            shown = show_symbol(signal.full_name)
            raise self._error(f"{option}: {shown} has {signal.width:,} bits, and must have one")
        return signal

    def _port_name(self, signal: Signal) -> str:
        return signal.name if self._name_uses[signal.name] == 1 else signal.full_name

    def columns(self, signals: Sequence[Signal]) -> list[Column]:
        return [Column(self._port_name(signal), signal.width) for signal in signals]

    def clocking(self) -> Clocking:
        reset = self._port_name(self.reset) if self.reset else None
        return Clocking(
            self._port_name(self.clock), self.edge, reset, self.reset_level, self.asynchronous
        )

    def undefined(self, role: str, signal: Signal, edge: int) -> InputError:
        return self._error(
            f"the {role} {show_symbol(signal.full_name)} is x or z just before the clock edge at "
            f"{self.waveform.time(self.edges[edge])}; outside reset it must be 0 or 1"
        )

    def runs(self) -> list[tuple[int, int]]:
        """Each trace's first edge, and the edge after its last."""
        if self.reset is None:
            self._suggest_reset()
            runs = [(0, min(self.gaps, default=len(self.edges)))]
            in_reset = 0
        else:
            runs, in_reset = self._runs_after_resets(self.reset)
        if skipped := len(self.edges) - in_reset - sum(end - first for first, end in runs):
            self.notes.append(
                f"Skipped {counted(skipped, 'cycle')} in an unknown state: before the first "
                "reset, or after the clock was x."
            )
        return runs

    def _suggest_reset(self) -> None:
        for name in self.waveform.names():
            if _RESET_NAME.search(name) and name not in self._name_uses:
                self.notes.append(f"If {show_symbol(name)} resets the block, give it as --reset.")
                return

    def _runs_after_resets(self, reset: Signal) -> tuple[list[tuple[int, int]], int]:
        """The runs, and how many edges found the reset active."""
        active, released = "10" if self.reset_level == "high" else "01"
        samples = Samples([reset], self.edges)
        levels = "".join([samples.symbols[code] for code in samples.codes])
        self._check_polarity(reset, levels, active)
        changes = Edges(reset, int(active))
        assertions = sorted(changes.from_unknown + changes.from_other_level)
        starts = {bisect_right(self.edges, time) for time in assertions} - {len(levels)}
        self._note_timing(reset, assertions, sum(levels[at] != active for at in starts - {0}))
        if not starts:
            self.notes.append("The reset is never active, so the waveform is one trace.")
            starts = {len(levels) - len(levels.lstrip("-"))}

        runs = []
        for start, end in pairwise(sorted(starts | self.gaps | {len(levels)})):
            if start in starts or levels[start] == active:
                if (edge := levels.find("-", start, end)) >= 0:
                    raise self.undefined("reset", reset, edge)
                if (first := levels.find(released, start, end)) >= 0:
                    runs.append((first, end))
        if not runs:
            raise self._error(
                f"no clock edge follows a release of the reset {show_symbol(reset.full_name)}, "
                f"taken as active {self.reset_level} (--reset-level)"
            )
        return runs, levels.count(active)

    def _check_polarity(self, reset: Signal, levels: str, active: str) -> None:
        """Refuse a guessed level if the waveform speaks against it."""
        known = levels.replace("-", "")
        share = known.count(active) / max(1, len(known))
        if self.options.reset_level is None and share > (0.9 if known[:1] == active else 0.5):
            raise self._error(
                f"the reset {show_symbol(reset.full_name)} is {self.reset_level} at {share:.0%} of "
                "the clock edges; say when it is active with --reset-level high or low"
            )

    def _note_timing(self, reset: Signal, assertions: list[int], pulses: int) -> None:
        """The reset is asynchronous if no edge sees some pulse, or if it alone moves an output."""
        if pulses:
            self.notes.append(
                f"No clock edge saw {counted(pulses, 'pulse')} of {show_symbol(reset.name)}; "
                "each was taken as an asynchronous reset."
            )
        self.asynchronous = pulses > 0 or any(
            any(signal.changes_at(time) for signal in self.outputs)
            and not any(signal.changes_at(time) for signal in self.inputs)
            and bisect_left(self.edges, time) == bisect_right(self.edges, time)
            for time in assertions[:_MOST_RESETS_EXAMINED]
        )
