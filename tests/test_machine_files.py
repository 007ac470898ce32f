"""Saving and loading machines, in every format that is read back."""

import csv
import gzip
import itertools
import json
import os
import random
import re
import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from machines import AWKWARD, CUBES, DOOR, FULL_RESULT, any_machines, ring

from minfsm import InputError, read_machine, write_machine
from minfsm.core.traces import Traces
from minfsm.formats.atomic import write_atomic, write_together
from minfsm.formats.machine_files import write_machines

ENDINGS = [".json", ".dot", ".learnlib.dot", ".mmd", ".csv", ".py"]
KINDS = ["dfa", "mealy", "moore"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("machines")


def saved(machine, path):
    write_machine(machine, path)
    return path


def loaded(text, path):
    path.write_text(text, encoding="utf-8")
    return read_machine(path)


@settings(max_examples=120)
@given(machine=any_machines())
def test_any_machine_survives_every_round_trip(folder, machine):
    for ending in ENDINGS:
        assert read_machine(saved(machine, folder / f"m{ending}")) == machine, ending


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("kind", KINDS)
def test_awkward_and_long_symbols_survive(tmp_path, kind, ending):
    machine = ring(kind, [*AWKWARD, "é\\" * 20_000])
    assert read_machine(saved(machine, tmp_path / f"m{ending}")) == machine


@pytest.mark.parametrize("ending", ENDINGS)
def test_columns_cubes_and_clocking_survive(tmp_path, ending):
    expected = replace(CUBES, clocking=None) if ending == ".csv" else CUBES
    assert read_machine(saved(CUBES, tmp_path / f"m{ending}")) == expected


@pytest.mark.parametrize("ending", ENDINGS)
def test_content_settles_the_format_of_a_file_saved_on_windows(tmp_path, ending):
    text = saved(DOOR, tmp_path / f"m{ending}").read_text().replace("\n", "\r\n")
    (tmp_path / "model.gz").write_bytes(gzip.compress(text.encode("utf-16")))
    assert read_machine(tmp_path / "model.gz") == DOOR


def test_a_version_1_file_always_loads():
    machine = read_machine(Path(__file__).parent / "data" / "machine-v1.json")
    assert machine.run(["push", "coin", "push", "coin"]) == ["shut,-", "open,1", None, "open,1"]
    assert machine.output_columns == (("gate", 0), ("lamp", 1))


def test_json_is_the_machine_of_a_result_and_a_result_loads(tmp_path):
    document = FULL_RESULT.to_dict()
    assert json.loads(saved(FULL_RESULT, tmp_path / "m.json").read_text()) == document["machine"]
    assert loaded(json.dumps(document), tmp_path / "result.json") == DOOR


def step(**changes):
    return {"from": 0, "input": "a", "to": 0, "output": "x", **changes}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": "other"}, "not a saved machine"),
        ({"version": 2}, "version is 2"),
        ({"version": True}, "version is true"),
        ({"kind": "nfa"}, "kind must be one of"),
        ({"initial": 4}, '"initial" of the machine is 4'),
        ({"states": []}, "not an index into the 0"),
        ({"states": [{"output": "x"}]}, "must be on its transitions"),
        ({"kind": "dfa", "states": [{"output": 1}]}, "must be true or false"),
        ({"transitions": {}}, "must be a list"),
        ({"transitions": [step(to=-1)]}, r'"to" of transitions\[0\] is -1'),
        ({"transitions": [step(input=1)]}, "input must be a string"),
        ({"transitions": [step(output=0)]}, "output on a must be a string"),
        ({"transitions": [step(), step(to=1)]}, "two transitions on a"),
        ({"transitions": [{"from": 0, "input": "a", "to": 0, "out": "x"}]}, 'but no "output"'),
        ({"input_columns": [{"name": "x", "bits": 2}]}, "does not fit the columns"),
        ({"input_columns": ["x"]}, "columns must be"),
        ({"clocking": {"edge": "up"}}, '"clocking" must be like'),
        (
            {
                "input_columns": [{"name": "x", "bits": 2}],
                "transitions": [step(input="0-"), step(input="-1")],
            },
            "0- and -1 overlap",
        ),
        ({"machine": None}, "holds no machine"),
    ],
)
def test_json_is_validated(tmp_path, changes, cause):
    with pytest.raises(InputError, match=rf"m\.json: .*{cause}"):
        loaded(json.dumps({**DOOR.to_dict(), **changes}), tmp_path / "m.json")


TABLE = "state,input,next state,output\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.json", '{\n"format": }', ":2: this is not valid JSON"),
        ("m.json", "[" * 100_000, "nested too deeply"),
        ("m.txt", "a/0 b/1", "minfsm infer"),
        ("m.csv", "trace,input,output\n1,a,x", "minfsm infer"),
        ("m.csv", TABLE, "no rows"),
        ("m.csv", TABLE + "s0,a,s0,x\ns0,a,s0,y", ":3: state s0: it has two transitions"),
        ("m.csv", TABLE + "s0,a,S0,x", ":2: the next state S0 has no row"),
        ("m.csv", TABLE + "s0,a,,x", ":2: a transition needs"),
        ("m.csv", TABLE + "s0,a,s0,x,y", ":2: the row has more cells"),
        ("m.csv", "state,verdict,input,next state\ns0,maybe,a,s0", ":2: the verdict must be"),
        ("m.mmd", "stateDiagram-v2\n[*] --> a", "%% minfsm"),
        ("m.mmd", "%% minfsm dfa\n[*] --> a\na -> a : x", ":3: expected a line like"),
        ("m.py", "KIND = (", ":1: this is not valid Python"),
        ("m.py", "print(1)", "lacks KIND"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_file_names_its_place_and_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        loaded(text, tmp_path / name)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_damaged_file_gives_a_machine_or_an_error_that_names_it(tmp_path, capfd, ending):
    rng = random.Random(ending)
    path = tmp_path / f"m{ending}"
    subjects = [CUBES, *(ring(kind, ["a", "b c"]) for kind in KINDS)]
    texts = [re.findall(r"\w+|\W", saved(each, path).read_text()) for each in subjects]
    extras = ["null", "None", "-1", "[]", "{}", '"', "\\", "9" * 5000, "&#99999999;", "é", "%", "<"]
    refused = 0
    for _ in range(300):
        tokens = list(rng.choice(texts))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(min(len(tokens), 330))
            tokens[at : at + rng.randint(0, 3)] = [rng.choice(rng.choice([tokens, extras, [""]]))]
        try:
            loaded("".join(tokens), path)
        except InputError as error:
            assert error.file == str(path)
            refused += 1
    assert 0 < refused < 300
    assert capfd.readouterr() == ("", "")


def test_a_table_edited_in_a_spreadsheet_loads(tmp_path):
    text = (
        "Door;;;\n;;;\nOutput;STATE;Next_State;Input;note\nslam;s1;s0;push;\n\nwho; s0 ;s1;knock;x"
    )
    machine = loaded(text, tmp_path / "m.csv")
    assert machine.run(["knock", "push", "push"]) == ["who", "slam", None]


@pytest.mark.parametrize("kind", KINDS)
def test_no_cell_of_a_table_is_a_formula(tmp_path, kind):
    with saved(ring(kind, [*AWKWARD, "\t=1", " =1"]), tmp_path / "m.csv").open(newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


@pytest.mark.parametrize("kind", KINDS)
def test_mermaid_labels_hold_no_markup(tmp_path, kind):
    text = saved(ring(kind, [*AWKWARD, "direction TB", "*a*"]), tmp_path / "m.mmd").read_text()
    labels = [line.partition(" : ")[2] for line in text.splitlines()]
    assert all(re.fullmatch(r"([\w ,()=?/'-]|#\d+;)*", label) for label in labels)
    assert "direction TB" not in text


def test_the_python_module_runs_as_the_machine_does(tmp_path):
    bits = [f"{a},{b}{c}" for a, b, c in itertools.product("01", repeat=3)]
    cases = [(ring(kind, AWKWARD), [AWKWARD, [], ["new", "GET /x"]]) for kind in KINDS]
    for machine, words in [*cases, (CUBES, itertools.product([*bits, "0,x0", "0"], repeat=2))]:
        module = runpy.run_path(saved(machine, tmp_path / "m.py"))
        for word in words:
            assert module["run"](word) == machine.run(word)
            assert module["final_output"](word) == machine.final_output(word)


def test_the_python_module_needs_nothing_installed(tmp_path):
    command = [sys.executable, "-I", "-S", saved(DOOR, tmp_path / "m.py"), "knock", "name"]
    assert subprocess.check_output(command, text=True) == "['who', 'click']\n"


def test_reading_a_python_module_runs_none_of_it(tmp_path):
    text = saved(DOOR, tmp_path / "m.py").read_text()
    call = f"open({str(tmp_path / 'ran')!r}, 'w')"
    assert loaded(f"{text}\n{call}", tmp_path / "m.py") == DOOR
    with pytest.raises(InputError, match="never run"):
        loaded(text.replace("'who'", call), tmp_path / "m.py")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("m.xyz", "use one of .json"), ("no/m.dot", "folder does not exist"), ("m_tb.v", "traces")],
)
def test_one_bad_destination_leaves_every_file_as_it_was(tmp_path, name, cause):
    (tmp_path / "old.json").write_text("old")
    with pytest.raises(InputError, match=cause):
        write_machines(DOOR, [tmp_path / "old.json", tmp_path / "new.dot", tmp_path / name])
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.json", "old")]


def test_a_failure_while_writing_leaves_no_file(tmp_path):
    with pytest.raises(InputError, match="cannot write"):
        write_together([(tmp_path / "a", "text"), (tmp_path / "no" / "b", b"bytes")])
    assert not list(tmp_path.iterdir())


def test_the_traces_are_never_overwritten(tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("precious")
    traces = Traces("mealy")
    traces.begin_file(str(log))
    with pytest.raises(InputError, match="overwrite the traces"):
        write_machine(DOOR, log, traces)
    assert log.read_text() == "precious"


@pytest.mark.skipif(os.name != "posix", reason="needs links, modes and pipes")
def test_writing_keeps_links_permissions_and_pipes(tmp_path):
    target, link, pipe = tmp_path / "target", tmp_path / "link", tmp_path / "pipe"
    target.touch(0o600)
    link.symlink_to(target)
    write_atomic(link, "new")
    assert (link.is_symlink(), target.read_text()) == (True, "new")
    assert target.stat().st_mode & 0o777 == 0o600
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_atomic(pipe, "through")
        assert reader.read() == "through"
