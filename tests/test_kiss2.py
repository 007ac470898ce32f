"""Reading and writing KISS2."""

import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import VECTORS, clash, facts, random_table, shortest_lengths

import minfsm
from minfsm.core.columns import Column, unify
from minfsm.core.errors import InputError
from minfsm.core.machine import Machine, Transition
from minfsm.formats.kiss2 import format_kiss2, parse_kiss2

CLEAN = ".i 2\n.o 2\n.p 3\n.s 2\n0- a a 00\n1- a b 0-\n-- b a 11\n"


@pytest.mark.parametrize(
    "text",
    [
        "# title\n\n .i  2 \n\t.o 2\n  0-\ta a 00 # stay\n\n1- a b 0-\n-- b a 11\n.e\n",
        ".I 2\n.O 2\n0 - a a 0 0\n1x a b 0X\n- - b a 1 1",
        "0- a a 00\n1- a b 0-\n-- b a 11",
        ".model m\n.start_kiss\n.r a\n-- b a 11\n0- a a 00\n1- a b 0-\n.end_kiss\n.code a 0\n.end",
        CLEAN + "11 b a 1-\n01 b * -1\n0- a a 00",
        CLEAN.replace(".s 2", ".s 3") + "-- unreachable a 00",
    ],
)
def test_other_spellings_give_the_same_machine(text):
    assert parse_kiss2(text) == parse_kiss2(CLEAN)


def test_a_star_is_every_source_and_an_unspecified_target():
    machine = parse_kiss2("1 * a 0\n0 a b 1\n0 b * 1")
    assert machine.run("0101") == ["1", "0", "1", "0"]
    assert machine.run("001") == ["1", "1", None]
    assert minfsm.minimize(machine).states == 1


def test_overlapping_rows_are_cut_apart_or_refused():
    refused = 0
    for seed in range(300):
        rng = random.Random(seed)
        rows = [
            ("".join(rng.choices("01--", k=3)), "".join(rng.choices("01------", k=4)))
            for _ in range(5)
        ]
        text = "\n".join(f"{cube} a a {output}" for cube, output in rows)
        said = {
            vector: [output for cube, output in rows if unify(cube, vector, [Column("x", 3)])]
            for vector in VECTORS
        }
        if any(clash(*outputs) for outputs in said.values()):
            refused += 1
            with pytest.raises(InputError, match="disagrees with line"):
                parse_kiss2(text)
            continue
        machine = parse_kiss2(text)
        for vector, outputs in said.items():
            steps = [s for s in machine.transitions if unify(s.input, vector, [Column("x", 3)])]
            assert len(steps) == bool(outputs)
            assert facts(machine.final_output([vector])) == set().union(*map(facts, outputs))
    assert 50 < refused < 250


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "11 a b 1-", "f:8: disagrees with line 6: on input 11, state a gives 1- here"),
        (CLEAN + "01 * b --", "f:8: disagrees with line 5: .* goes to b here and a there"),
        (CLEAN + "111 a b 00", "f:8: a row needs 2 input bits"),
        (CLEAN + "11 a 00", "f:8: a row needs"),
        (CLEAN + "12 a b 00", "f:8: a row needs"),
        (CLEAN[:-10], "f:3: .p promises 3 rows, and the file has 2"),
        (CLEAN.replace("-- b", "-- B"), "f:4: .s promises 2 states"),
        (CLEAN + ".r c", "f:8: the reset state c is in no row"),
        (CLEAN + ".i 3", "f:8: .i disagrees with line 1"),
        (CLEAN + ".ilb x", "f:8: .ilb has 1 name"),
        (CLEAN + ".e\n11 a b 00", "f:9: a row after"),
        (".i two", "f:1: .i must be followed by one whole number"),
        (".i 999999999\n.o 1", "f:1: the limit"),
        (".i 1\n.o 1", "f: the table has no rows"),
        ("hello", "f: not a KISS2 table"),
    ],
)
def test_errors_name_the_line_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_kiss2(text, "f")


def test_rows_that_need_exponentially_many_cubes_are_refused():
    rows = [f"{'--' * at}11{'--' * (29 - at)} a a 1" for at in range(30)]
    with pytest.raises(InputError, match="overlap so much"):
        parse_kiss2("\n".join(rows))


WORDS = [".i", ".o", ".p", ".s", ".r", ".e", ".ilb", "*", "-", "0", "1", "2", "1-", "a", "\n", "²"]


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 30), st.sampled_from([*WORDS, ""])), max_size=3))
def test_a_damaged_table_is_refused_or_survives_a_round_trip(edits):
    words = CLEAN.replace("\n", " \n ").split(" ")
    for at, word in edits:
        words[at % len(words)] = word
    machine = None
    with suppress(InputError):
        machine = parse_kiss2(" ".join(words))
    assert machine is None or minfsm.diff(machine, parse_kiss2(format_kiss2(machine))).equivalent


def test_a_round_trip_keeps_behaviour_and_signal_names():
    for seed in range(60):
        machine = random_table(seed, "mealy")
        again = parse_kiss2(format_kiss2(machine))
        assert not shortest_lengths(machine, again)
        assert again.input_columns == machine.input_columns
        assert again.output_columns == machine.output_columns
        moore = random_table(seed, "moore", gaps=0)
        assert minfsm.diff(moore, parse_kiss2(format_kiss2(moore))).equivalent


def test_adjacent_cubes_are_merged():
    text = format_kiss2(parse_kiss2("\n".join(f"{vector} a a {vector[1]}" for vector in VECTORS)))
    assert text == ".i 3\n.o 1\n.p 2\n.s 1\n.r s0\n-0- s0 s0 0\n-1- s0 s0 1\n.e\n"


def test_a_table_with_no_inputs():
    text = ".i 0\n.o 1\n.p 2\n.s 2\n.r s0\ns0 s1 0\ns1 s0 1\n.e\n"
    assert parse_kiss2(text).run(["tick"] * 3) == ["0", "1", "0"]
    assert format_kiss2(parse_kiss2(text)) == text


def test_text_symbols_get_a_stated_encoding():
    steps = [Transition(0, "log\nin", 1), Transition(1, "5", 0)]
    text = format_kiss2(Machine.build("dfa", [False, True], steps))
    assert '# Encoding: in = 1 is "log\\nin"' in text
    assert parse_kiss2(text).run("101") == ["0", "1", "0"]
