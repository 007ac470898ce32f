"""Synthesisable Verilog-2001: a state register, and the table as a function."""

import re

from minfsm.analysis.cubes import ANYTHING, Cube
from minfsm.analysis.encoding import Encoding
from minfsm.core.kinds import KIND_NAMES
from minfsm.core.machine import Machine
from minfsm.core.wording import counted
from minfsm.formats.circuit import Circuit, Port, safe_name

# The reserved words of SystemVerilog, which include Verilog's, and three that Icarus adds.
_RESERVED = """
accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before
begin bind bins binsof bit break buf bufif0 bufif1 byte case casex casez cell chandle checker class
clocking cmos config const constraint context continue cover covergroup coverpoint cross deassign
default defparam design disable dist do edge else end endcase endchecker endclass endclocking
endconfig endfunction endgenerate endgroup endinterface endmodule endpackage endprimitive endprogram
endproperty endsequence endspecify endtable endtask enum event eventually expect export extends
extern final first_match for force foreach forever fork forkjoin function generate genvar global
highz0 highz1 if iff ifnone ignore_bins illegal_bins implements implies import incdir include
initial inout input inside instance int integer interconnect interface intersect join join_any
join_none large let liblist library local localparam logic longint macromodule matches medium
modport module nand negedge nettype new nexttime nmos nor noshowcancelled not notif0 notif1 null or
output package packed parameter pmos posedge primitive priority program property protected pull0
pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase randsequence
rcmos real realtime ref reg reject_on release repeat restrict return rnmos rpmos rtran rtranif0
rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared sequence shortint shortreal
showcancelled signed small soft solve specify specparam static string strong strong0 strong1 struct
super supply0 supply1 sync_accept_on sync_reject_on table tagged task this throughout time
timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef union
unique unique0 unsigned until until_with untyped use uwire var vectored virtual void wait
wait_order wand weak weak0 weak1 while wildcard wire with within wor xnor xor
bool wone wreal
"""
_KEYWORDS = frozenset(_RESERVED.split())


def identifier(name: str) -> str:
    """A safe name as Verilog spells it: escaped, unless it is a simple identifier."""
    simple = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_$]*", name) and name not in _KEYWORDS
    return name if simple else f"\\{name} "


def module_identifier(name: str) -> str:
    return identifier(re.sub(r"\W", "_", safe_name(name)))


def bus(width: int) -> str:
    return f"[{width - 1}:0] " if width > 1 else ""


def concatenation(parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else "{" + ", ".join(parts) + "}"


def port_list(ports: list[Port]) -> str:
    return concatenation([identifier(port.name) for port in ports]) if ports else "1'b0"


def literal(cube: Cube, encoding: Encoding, free: str) -> str:
    """The cube with its ports parted by underscores, and `free` for each free bit."""
    return f"{encoding.width}'b" + "_".join(encoding.split(cube)).replace("-", free)


def format_verilog(machine: Machine, module_name: str) -> str:
    circuit = Circuit(machine)
    module = _Module(circuit)
    lines = [
        f"// A {KIND_NAMES[machine.kind]} of {counted(machine.states, 'state')}, from minfsm.",
        "// On an input never observed or specified in a state, it stays in that state"
        + (" and outputs 0." if module.mealy else "."),
        "// An output bit that was never observed or specified is 0.",
        *(f"// {line}" for line in circuit.legend()),
        f"module {module_identifier(module_name)} (",
        ",\n".join(f"    {port}" for port in module.ports()),
        ");",
        *(f"    {line}".rstrip() for line in module.body()),
        "endmodule",
        "",
    ]
    return "\n".join(lines)


class _Module:
    """The table is a function under a continuous assignment: unlike `always @*`, that gives
    outputs from time 0, before any input has changed."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.table = circuit.table
        self.mealy = self.table.machine.kind == "mealy"
        self.state_bits = max(1, (self.table.machine.states - 1).bit_length())
        self.state, self.next, self.step, self.output_of, self.now, self.given = map(
            circuit.new_name, ("state", "next_state", "step", "output_of", "now", "given")
        )

    def ports(self) -> list[str]:
        circuit = self.circuit
        timing = [Port(name, 1) for name in (circuit.clock, circuit.reset) if name]
        return [
            f"{direction} wire {bus(port.width)}{identifier(port.name)}"
            for direction, ports in (
                ("input", timing + circuit.inputs),
                ("output", circuit.outputs),
            )
            for port in ports
        ]

    def body(self) -> list[str]:
        circuit = self.circuit
        outputs = [identifier(port.name) for port in circuit.outputs]
        results = concatenation([self.next, *outputs] if self.mealy else [self.next])
        return [
            f"reg {bus(self.state_bits)}{self.state} = {self._code(0)};",
            f"wire {bus(self.state_bits)}{self.next};",
            "",
            *self._step_function(),
            "",
            f"assign {results} = {self.step}({self.state}, {port_list(circuit.inputs)});",
            "",
            *([] if self.mealy else self._state_outputs()),
            *self._register(),
        ]

    def _code(self, state: int) -> str:
        return f"{self.state_bits}'d{state}"

    def _result(self, state: str, output: Cube) -> str:
        parts = [state, literal(output, self.table.outputs, "0")] if self.mealy else [state]
        return f"{self.step} = {concatenation(parts)};"

    def _step_function(self) -> list[str]:
        table = self.table
        width = self.state_bits + table.outputs.width * self.mealy
        arguments = (
            f"input {bus(self.state_bits)}{self.now}, input {bus(table.inputs.width)}{self.given}"
        )
        stay = f"default: {self._result(self.now, ANYTHING)}"
        lines = [f"function {bus(width)}{self.step}({arguments});", f"    case ({self.now})"]
        for state in range(table.machine.states):
            lines.append(f"        {self._code(state)}: casez ({self.given})")
            for cube, target, output in self.circuit.moves(state):
                pattern = literal(cube, table.inputs, "?")
                lines.append(f"            {pattern}: {self._result(self._code(target), output)}")
            lines += [f"            {stay}", "        endcase"]
        return [*lines, f"        {stay}", "    endcase", "endfunction"]

    def _state_outputs(self) -> list[str]:
        outputs, name = self.table.outputs, self.output_of
        return [
            f"function {bus(outputs.width)}{name}(input {bus(self.state_bits)}{self.now});",
            f"    case ({self.now})",
            *(
                f"        {self._code(state)}: {name} = {literal(output, outputs, '0')};"
                for state, output in enumerate(self.table.state_output)
            ),
            f"        default: {name} = {literal(ANYTHING, outputs, '0')};",
            "    endcase",
            "endfunction",
            "",
            f"assign {port_list(self.circuit.outputs)} = {name}({self.state});",
            "",
        ]

    def _register(self) -> list[str]:
        circuit, clocking = self.circuit, self.circuit.clocking
        events = (
            f"{'posedge' if clocking.edge == 'rising' else 'negedge'} {identifier(circuit.clock)}"
        )
        advance = f"{self.state} <= {self.next};"
        if circuit.reset is None:
            return [f"always @({events})", f"    {advance}"]
        reset, high = identifier(circuit.reset), clocking.reset_level == "high"
        if clocking.asynchronous:
            events += f" or {'posedge' if high else 'negedge'} {reset}"
        return [
            f"always @({events})",
            f"    if ({'' if high else '!'}{reset}) {self.state} <= {self._code(0)};",
            f"    else {advance}",
        ]
