"""The whole loop with real tools: Icarus Verilog simulates, and Yosys synthesises."""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pytest
from samples import KINDS, random_sample

import minfsm
from minfsm.core.clocking import Clocking
from minfsm.core.columns import Column
from minfsm.core.traces import Traces

EXAMPLES = Path(__file__).parents[1] / "examples" / "hardware"

pytestmark = pytest.mark.skipif(
    not (os.environ.get("CI") or (shutil.which("iverilog") and shutil.which("yosys"))),
    reason="needs Icarus Verilog and Yosys: apt-get install iverilog yosys",
)


class Design(NamedTuple):
    name: str
    states: int
    clocking: Clocking
    inputs: dict
    outputs: dict
    kind: str = "mealy"


DESIGNS = [
    Design("detector", 4, Clocking(), {"din": 1}, {"found": 1}),
    Design("adder", 2, Clocking("clock", "falling", "clear"), {"a": 1, "b": 1}, {"sum": 1}),
    Design(
        "arbiter", 3, Clocking("clk", "rising", "rst_n", "low", True), {"request": 3}, {"grant": 3}
    ),
    Design(
        "traffic_light", 6, Clocking(), {"button": 1}, {"red": 1, "amber": 1, "green": 1}, "moore"
    ),
]

# Inputs change between the edges. The outputs are compared twice a cycle, in reset too.
BENCH = """
module bench;
    reg {clock} = {idle}, {reset} = {active};
    {declarations}
    integer cycle, seed = {seed}, differences = 0;
    {name} original (.*);
    {copy}
    task compare;
        if (cycle > 0 && !({same})) differences = differences + 1;
    endtask
    initial begin
        $dumpfile("run.vcd");
        $dumpvars(0, bench);
        for (cycle = 0; cycle < 2000; cycle = cycle + 1) begin
            #2 {{{inputs}}} = $random(seed) >> 8;
            #1 if (cycle > 0) {reset} = ($random(seed) >> 8) % 40 == 0 ? {active} : !{active};
            #1 compare;
            #1 {clock} = !{clock};
            #1 compare;
            #4 {clock} = !{clock};
        end
        $display("differences: %0d", differences);
    end
endmodule
"""


def simulate(*sources, options=(), standard="2012"):
    subprocess.run(["iverilog", f"-g{standard}", "-o", "simulation", *sources], check=True)
    return subprocess.run(["vvp", "-n", "simulation", *options], capture_output=True, text=True)


def synthesise(file):
    script = (
        f"read_verilog {file}; synth -auto-top -noabc; check -assert; select -assert-none t:*LATCH*"
    )
    subprocess.run(["yosys", "-q", "-e", ".", "-p", script], check=True)


def run_bench(design, seed, with_copy=False, options=()):
    declarations = [f"reg [{bits - 1}:0] {name};" for name, bits in design.inputs.items()]
    declarations += [f"wire [{n - 1}:0] {name}, copy_{name};" for name, n in design.outputs.items()]
    ports = "".join(f".{name}(copy_{name}), " for name in design.outputs)
    bench = BENCH.format(
        **design.clocking._asdict(),
        name=design.name,
        seed=seed,
        idle=int(design.clocking.edge == "falling"),
        active=int(design.clocking.reset_level == "high"),
        declarations="\n".join(declarations),
        inputs=", ".join(design.inputs),
        copy=f"block copy ({ports}.*);" * with_copy,
        same=" && ".join(f"{name} === copy_{name}" for name in design.outputs),
    )
    Path("bench.v").write_text(bench)
    sources = ["bench.v", EXAMPLES / f"{design.name}.v", *["block.v"] * with_copy]
    return simulate(*sources, options=options).stdout


@pytest.mark.parametrize("design", DESIGNS, ids=lambda design: design.name)
def test_round_trip(cli, design):
    run_bench(design, seed=1)
    flags = ["--clock", design.clocking.clock, "--reset", design.clocking.reset]
    flags += ["--edge", design.clocking.edge, "--kind", design.kind]
    flags += [f"--input={name}" for name in design.inputs]
    flags += [f"--output={name}" for name in design.outputs]
    done = cli("infer", "run.vcd", *flags, "--json", "-o", "block.json", "-o", "block_tb.v")
    result = json.loads(done.stdout)
    assert (result["status"], result["states"]) == ("minimal", design.states)
    assert minfsm.read_machine("block.json").clocking == design.clocking

    assert cli("minimize", "block.json", "-o", "block.v").exit_code == 0
    assert "differences: 0\n" in run_bench(design, seed=2, with_copy=True)
    assert "PASS" in simulate("block.v", "block_tb.v", standard="2001").stdout
    synthesise("block.v")

    source = Path("block.v").read_text()
    Path("block.v").write_text(source.replace("state <= next_state", "state <= state"))
    assert "differences: 0\n" not in run_bench(design, seed=2, with_copy=True)
    assert simulate("block.v", "block_tb.v").returncode != 0


def test_fst_reads_like_vcd(cli):
    names = {"clock": "clk", "reset": "rst_n", "input": "request", "output": "grant"}
    run_bench(DESIGNS[2], seed=1)
    from_vcd = list(minfsm.read_traces("run.vcd", **names))
    run_bench(DESIGNS[2], seed=1, options=["-fst"])
    whole = Path("run.vcd").rename("run.fst").read_bytes()
    assert list(minfsm.read_traces("run.fst", **names)) == from_vcd
    Path("run.fst").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(minfsm.InputError, match="damaged"):
        minfsm.read_traces("run.fst", **names)


def passes_its_testbench(machine, traces, name="block"):
    minfsm.write_machine(machine, f"{name}.v")
    minfsm.write_machine(machine, f"{name}_tb.v", traces)
    return "PASS" in simulate(f"./{name}.v", f"./{name}_tb.v").stdout


@pytest.mark.parametrize("kind", KINDS)
def test_text_symbols_and_unknown_outputs(cli, kind):
    for seed in range(6):
        traces = random_sample(seed, kind).traces()
        assert passes_its_testbench(minfsm.infer(traces, engine="merge").machine, traces)
    synthesise("block.v")


def test_awkward_names_and_symbols_stay_text(cli):
    inputs = [Column("state"), Column("wire"), Column("a b`c*/"), Column("clk")]
    traces = Traces("mealy", inputs, [Column("x[0]", 1), Column("state")])
    traces.add_trace(None, [('"*/ $finish;\n`x",7,,é', "1,on"), ("b,12,1,é", "-,off")] * 2, 1)
    traces.add_trace(None, [("b,12,1,é", "0,")], 2)
    machine = minfsm.infer(traces, engine="merge").machine
    assert passes_its_testbench(machine, traces, "2nd-module")
    assert 'wire = 1100 is "12"' in Path("2nd-module.v").read_text()
    synthesise("2nd-module.v")
    assert passes_its_testbench(replace(machine, clocking=Clocking(reset=None)), traces)


def test_a_block_with_no_inputs_and_an_output_that_it_never_gives(cli):
    traces = Traces("moore")
    traces.add_trace("on", [("tick", "off"), ("tick", "on")], 1)
    machine = minfsm.infer(traces, engine="merge").machine
    assert passes_its_testbench(machine, traces)
    assert Path("block.v").read_text().count("input wire") == 2
    traces.add_trace("broken", [], 2)
    assert not passes_its_testbench(machine, traces)
