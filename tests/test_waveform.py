"""Reading waveforms."""

import gzip
import re
from pathlib import Path

import pytest

import minfsm
from minfsm.core.clocking import Clocking
from minfsm.core.errors import InputError

HEADER = """$timescale 1 ns $end
$scope module top $end
$var wire 1 c clk $end
$var wire 1 r rst $end
$var wire 1 a a $end
$var wire 2 y y [1:0] $end
$scope module inner $end
$var wire 1 k clk $end
$var wire 1 a a $end
$var real 64 v volts $end
$upscope $end
$upscope $end
$enddefinitions $end
"""
NAMES = {"clock": "top.clk", "reset": "rst", "input": "a", "output": "y"}
FLAGS = [word for key, name in NAMES.items() for word in (f"--{key}", name)]


def waveform(cycles):
    """Each word is a cycle's reset, input and two output bits. They change on the rising edge."""
    lines = []
    for at, (reset, given, *bits) in enumerate(cycles.split()):
        lines += [f"#{10 * at}", "1c", f"{reset}r", f"{given}a", f"b{''.join(bits)} y"]
        lines += [f"#{10 * at + 5}", "0c"]
    return HEADER + "\n".join([*lines, f"#{10 * len(cycles.split())}", "1c", ""])


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (tmp_path / "run.vcd").write_text(text)
        return minfsm.read_traces(tmp_path / "run.vcd", **{**NAMES, **options})

    return read_text


def steps(traces):
    return [" ".join(f"{given}/{output}" for given, output in trace) for _, trace in traces]


def test_values_are_taken_before_the_edge_and_each_reset_starts_a_trace(read):
    traces = read(waveform("1xxx 1z00 0100 001x 00zx 1x11 00LH"))
    assert steps(traces) == ["1/00 0/1- 0/None", "0/01"]
    assert traces.inputs.symbols == ["1", "0"]
    assert traces.clocking == Clocking("clk", "rising", "rst", "high")


def test_a_moore_output_comes_before_its_input(read):
    traces = read(waveform("1000 0101 0010 0111"), kind="moore")
    assert list(traces) == [("01", [("1", "10"), ("0", "11"), ("1", None)])]


def test_either_edge_and_either_level(read):
    text = waveform("0000 1101 1010").replace("#15\n", "#15\n0a\n")
    assert steps(read(text, edge="falling", reset_level="low")) == ["1/01 0/10"]
    assert steps(read(text, reset_level="low")) == ["0/01 0/10"]
    assert steps(read(text.replace("rst", "rst_n"), reset="rst_n")) == ["0/01 0/10"]
    with pytest.raises(InputError, match=r"high at 67% .* --reset-level"):
        read(text)


def test_cycles_in_an_unknown_state_are_skipped(read):
    traces = read(waveform("0x11 0011 1000 0101"))
    assert steps(traces) == ["1/01"]
    assert "Skipped 2 cycles" in traces.notes[1]
    paused = waveform("1000 0101 0010 0011 1000 0011").replace("#25\n", "#22\nxc\n#25\n")
    assert steps(read(paused)) == ["1/01", "0/11"]


def test_a_pulse_between_edges_is_an_asynchronous_reset(read):
    traces = read(waveform("1000 0101 0010").replace("#25\n", "#22\n1r\n#23\n0r\n#25\n"))
    assert steps(traces) == ["1/01", "0/10"]
    assert traces.clocking.asynchronous


def test_a_glitch_of_no_duration_is_no_edge(read):
    assert steps(read(waveform("1000 0101").replace("#15\n", "#15\n0c\n1c\n"))) == ["1/01"]


def test_without_a_reset_or_without_inputs(read):
    assert steps(read(waveform("0101 0010"))) == ["1/01 0/10"]
    traces = read(waveform("0101 0010"), reset=None, input="none", output=["y[1:0]", "inner.a"])
    assert steps(traces) == ["tick/01,1 tick/10,0"]
    assert "give it as --reset" in traces.notes[1]


@pytest.mark.parametrize(
    ("cycles", "options", "message"),
    [
        ("1000 0100 0x00", {}, r"input top\.a is x or z .* at time 30 ns"),
        ("1000 0100 z000", {}, r"reset top\.rst is x or z .* at time 30 ns"),
        ("1000 0100", {"clock": "clk"}, r"ambiguous; .* top\.clk, top\.inner\.clk$"),
        ("1000 0100", {"reset": "RST"}, r"no signal RST; the candidates are top\.rst, "),
        ("1000 0100", {"output": "y[2:0]"}, "no signal"),
        ("1000 0100", {"clock": None}, r"needs --clock; its signals are top\.clk"),
        ("1000 0100", {"clock": "y"}, "has 2 bits"),
        ("1000 0100", {"clock": "inner.clk"}, "has no rising edge"),
        ("1000 0100", {"output": "volts"}, "not bits"),
        ("1000 0100", {"output": "a"}, "given twice"),
        ("1000 0100", {"kind": "dfa"}, "not a DFA"),
        ("1000 1000", {"reset_level": "high"}, "no clock edge follows"),
    ],
)
def test_errors_name_the_signal(read, cycles, options, message):
    with pytest.raises(InputError, match=message):
        read(waveform(cycles), **options)


GOOD = waveform("1000 0101 0010 0111")


@pytest.mark.parametrize(
    "text",
    [
        GOOD[:100],
        HEADER[:-8],
        GOOD[: GOOD.index("b10") + 2],
        GOOD[: GOOD.index("b10") + 4],
        GOOD[: GOOD.index("#35") + 2],
        GOOD.replace("b10 y", "b1q y"),
        GOOD.replace("b10 y", "b10101 y"),
        GOOD.replace("b10 y", "b10 ~~"),
        GOOD.replace("#20", "#2"),
        GOOD.replace("#20", "what"),
        GOOD.replace("wire 2", "wire two"),
    ],
)
def test_a_damaged_file_exits_2_with_one_line(cli, capfd, text):
    Path("run.vcd").write_text(text)
    done = cli("infer", "run.vcd", *FLAGS, "-o", "out.v")
    assert (done.exit_code, done.stdout) == (2, "")
    assert re.fullmatch(r"error: run\.vcd.*(damaged|cut short).*\n", done.stderr)
    assert capfd.readouterr() == ("", "")
    assert not Path("out.v").exists()


def test_gzip_and_windows_line_ends(read, tmp_path):
    (tmp_path / "run.vcd.gz").write_bytes(gzip.compress(GOOD.encode()))
    assert list(minfsm.read_traces(tmp_path / "run.vcd.gz", **NAMES)) == list(read(GOOD))
    assert list(read(GOOD.replace("\n", "\r\n"))) == list(read(GOOD))
