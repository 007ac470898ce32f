"""The text that commands print, and the commands `run` and `convert`."""

import json
import os
from dataclasses import replace
from types import SimpleNamespace

import pytest
from machines import AWKWARD, CUBES, DOOR, FULL_RESULT, FULL_RESULT_SAYS, mealy, ring

from minfsm import Machine, Result, Traces, read_machine, write_machine
from minfsm.cli.summary import describe_machine, describe_result, describe_traces
from minfsm.core.machine import Transition
from minfsm.generate import random_machine


def test_what_was_read():
    traces = Traces("mealy")
    traces.begin_file("log.csv")
    traces.add_trace(None, [("a", "x"), ("b", "x")], 2)
    traces.notes.append("Inputs are in the column request.")
    assert describe_traces(traces).splitlines() == [
        "Read 1 trace from log.csv: 2 steps, 2 inputs, 1 output.",
        "Inputs are in the column request.",
    ]


def test_a_result_shows_all_that_it_knows():
    text = describe_result(FULL_RESULT)
    for sentence in FULL_RESULT_SAYS:
        assert sentence in text
    assert text.splitlines()[2:7] == [
        "  state  knock     name        push",
        "  s0     s1 / who  -           s0 / locked",
        "  s1     -         s2 / click  s0* / locked",
        "  s2     -         -           s3 / creak",
        "  s3     s3 / ?    -           s0+ / slam",
    ]
    assert "- no transition, * guessed, ? unknown, + never observed" in text


def test_a_list_of_machines_cut_short_claims_no_more_than_it_knows():
    found = {**vars(FULL_RESULT.alternatives), "all_listed": False, "undecided": 1}
    text = describe_result(replace(FULL_RESULT, alternatives=SimpleNamespace(**found)))
    assert "at least 3. Transitions: 6 forced by the data, 0 guessed, 1 not settled" in text


def test_only_accepted_words_are_explained():
    machine = Machine.build("dfa", [True], [Transition(0, "a", 0)])
    text = describe_result(Result("minimal", machine, 1, support=(3,)))
    assert "Only accepted words were given" in text
    assert "add rejected words" in text


@pytest.mark.parametrize(
    "machine",
    [
        random_machine(3000, kind="dfa"),
        random_machine(3, inputs=400),
        ring("mealy", ["x" * 5000, "y" * 5000]),
        ring("moore", AWKWARD),
        Machine.build("moore", [None], []),
        CUBES,
    ],
    ids=repr,
)
def test_the_table_stays_small_and_printable(machine):
    lines = describe_machine(machine).split("\n")
    assert len(lines) < 70
    assert all(len(line) <= 100 and line.isprintable() for line in lines)


def test_wide_characters_line_up():
    lines = describe_machine(mealy((0, "a", 0, "日本"), (0, "b", 0, "x"))).splitlines()
    assert lines[2:4] == ["  state  a          b", "  s0     s0 / 日本  s0 / x"]


@pytest.mark.parametrize(
    ("machine", "symbols", "printed"),
    [
        (DOOR, ["knock", "name", "push", "knock"], "who\nclick\ncreak\nunknown\n"),
        (DOOR, [], ""),
        (ring("dfa", ["a", "b"]), ["a", "b"], "accept\n"),
        (ring("dfa", ["a", "b"]), [], "accept\n"),
        (ring("moore", ["a", "b"]), [], "a\n"),
        (ring("mealy", ["-1", "a b", "unknown"]), ["-1", "a b", "unknown"], '-1\na b\n"unknown"\n'),
        (CUBES, ["0,11", "101"], 'ok,0-\n"\\"a,b\\",11"\n'),
    ],
)
def test_run(cli, machine, symbols, printed):
    write_machine(machine, "m.json")
    done = cli("run", "m.json", *symbols)
    assert (done.exit_code, done.stdout, done.stderr) == (0, printed, "")


def test_run_says_where_an_unseen_input_leaves_the_machine(cli):
    write_machine(DOOR, "m.json")
    done = cli("run", "m.json", "knock", "kick", "push")
    assert (done.exit_code, done.stdout) == (0, "who\nunknown\nunknown\n")
    assert "step 2: s1 has no transition on kick" in done.stderr
    assert "knock name push" in done.stderr
    assert json.loads(cli("run", "m.json", "--json", "knock", "kick").stdout) == {
        "outputs": ["who", None],
        "final_output": None,
        "states": [0, 1, None],
    }
    last = cli("run", "m.json", "--steps", "knock").stdout.splitlines()[-1]
    assert last.split() == ["1", "knock", "s1", "who"]


def test_convert(cli):
    done = cli("convert", "-", "-o", "m.dot", "-o", "M.CSV", stdin=json.dumps(DOOR.to_dict()))
    assert done.exit_code == 0
    assert read_machine("m.dot") == read_machine("M.CSV") == DOOR


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["none.json", "-o", "a.dot"], "none.json: cannot read"),
        (["m.json", "-o", "a.dot", "-o", "b.pdf"], "b.pdf: the name's ending"),
        (["m.json", "--kind", "moore", "-o", "a.dot"], "no kind is converted"),
    ],
)
def test_a_failed_conversion_writes_nothing(cli, arguments, cause):
    write_machine(DOOR, "m.json")
    done = cli("convert", *arguments)
    assert (done.exit_code, os.listdir()) == (2, ["m.json"])
    assert cause in done.stderr
