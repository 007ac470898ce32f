"""A Verilog testbench that replays the traces on the module and checks every known output."""

from minfsm.analysis.cubes import ANYTHING
from minfsm.core.errors import InputError
from minfsm.core.kinds import KIND_NAMES
from minfsm.core.machine import Machine
from minfsm.core.traces import RESET, Traces
from minfsm.core.wording import show_symbol
from minfsm.formats.circuit import Circuit, Port
from minfsm.formats.verilog import identifier, literal, module_identifier

# The testbench's own names are fixed. The user's appear only as the module's ports.
_TEMPLATE = """\
// Replays {count:,} steps on {module} and checks every output. Written by minfsm.
// An x is an output bit that the traces leave open.
{legend}module {bench};
    reg clock = 1'b{idle};
    reg reset = 1'b{released};
    reg [{input_top}:0] inputs = 0;
    wire [{output_top}:0] outputs;
    integer trace = 0, steps = 0, checks = 0, errors = 0, position;
    reg wrong;

    {module} dut (
{connections}
    );

    task tick;
        begin
            #1 clock = !clock;
            #1 clock = !clock;
        end
    endtask

    task fail;
        begin
            errors = errors + 1;
            if (errors <= 10) $display("trace %0d, step %0d: wrong: %b", trace, steps, outputs);
        end
    endtask

    task check(input [{output_top}:0] expected);
        begin
            #1 wrong = 0;
            for (position = 0; position <= {output_top}; position = position + 1)
                if (expected[position] !== 1'bx && expected[position] !== outputs[position])
                    wrong = 1;
            checks = checks + 1;
            if (wrong) fail;
        end
    endtask

    task restart;
        begin
            trace = trace + 1;
            steps = 0;
            #1 {restart}
        end
    endtask

    task step(input [{input_top}:0] given, input [{output_top}:0] expected);
        begin
            steps = steps + 1;
            #1 inputs = given;
            {step}
        end
    endtask

    initial begin
{script}
        if (errors != 0) $fatal(1, "FAIL: %0d of %0d checks", errors, checks);
        $display("PASS: %0d checks", checks);
        $finish;
    end
endmodule
"""


def format_testbench(machine: Machine, traces: Traces, module_name: str) -> str:
    if machine.kind != traces.kind:
        raise InputError(f"these are not the traces of a {KIND_NAMES[machine.kind]}")
    circuit = Circuit(machine)
    connections = [f".{identifier(circuit.clock)}(clock)"]
    if circuit.reset is None:
        restart = f"dut.{circuit.new_name('state')} = 0;"
    else:
        restart = "reset = !reset; tick; #1 reset = !reset;"
        connections.append(f".{identifier(circuit.reset)}(reset)")
    connections += _slices(circuit.inputs, "inputs") + _slices(circuit.outputs, "outputs")
    return _TEMPLATE.format(
        count=traces.steps,
        legend="".join(f"// {line}\n" for line in circuit.legend()),
        module=module_identifier(module_name),
        bench=module_identifier(f"{module_name}_tb"),
        idle=int(circuit.clocking.edge == "falling"),
        released=int(circuit.clocking.reset_level == "low"),
        input_top=circuit.table.inputs.width - 1,
        output_top=circuit.table.outputs.width - 1,
        connections=",\n".join(f"        {connection}" for connection in connections),
        restart=restart,
        step="check(expected); tick;" if machine.kind == "mealy" else "tick; check(expected);",
        script="\n".join(f"        {line}" for line in _script(circuit, traces)),
    )


def _slices(ports: list[Port], vector: str) -> list[str]:
    connections, top = [], sum(port.width for port in ports) - 1
    for port in ports:
        span = f"{top}:{top - port.width + 1}" if port.width > 1 else top
        connections.append(f".{identifier(port.name)}({vector}[{span}])")
        top -= port.width
    return connections


def _script(circuit: Circuit, traces: Traces) -> list[str]:
    inputs, outputs = circuit.table.inputs, circuit.table.outputs
    given: dict[int, str] = {}
    for code in set(traces.input) - {RESET}:
        symbol = traces.inputs.symbols[code]
        if (cube := inputs.encode(symbol)) is None:
            raise InputError(
                f"the traces have an input that the machine lacks: {show_symbol(symbol)}"
            )
        given[code] = literal(cube, inputs, "0")
    # An output that the machine never gives has no code, and is wrong whatever the module says.
    expected: dict[int, str] = {}
    for code in set(traces.output):
        cube = outputs.encode(traces.decode(int(code)))
        expected[code] = literal(cube or ANYTHING, outputs, "x") + (
            "); fail;" if cube is None else ");"
        )
    script = []
    for symbol_code, output_code in zip(traces.input, traces.output, strict=True):
        if symbol_code != RESET:
            script.append(f"step({given[symbol_code]}, {expected[output_code]}")
        elif traces.kind == "mealy":
            script.append("restart;")
        else:
            script.append(f"restart; check({expected[output_code]}")
    return script
