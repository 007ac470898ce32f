"""SVG, PNG and the picture in a notebook."""

import importlib.util
from xml.etree import ElementTree

import pytest
from machines import AWKWARD, CUBES, DOOR, FULL_RESULT, FULL_RESULT_SAYS, mealy, ring
from PIL import Image

from minfsm import InputError, write_machine
from minfsm.formats import picture
from minfsm.formats.picture import draw_svg

SVG = "{http://www.w3.org/2000/svg}"


def texts(subject):
    """By element id, the text that the picture shows, with no spaces."""
    groups = ElementTree.fromstring(draw_svg(subject)).iter(f"{SVG}g")
    return {
        group.get("id"): squeezed("".join(text.text or "" for text in group.iter(f"{SVG}text")))
        for group in groups
    }


def squeezed(text):
    return "".join(text.split())


def test_parallel_edges_are_merged():
    shown = texts(mealy((0, "a", 1, "x"), (0, "b", 1, "x"), (0, "c", 1, "y"), (1, "a", 1, None)))
    assert shown["s0-s1"] == "c/ya,b/x"
    assert shown["s1-s1"] == "a/unknown"


def test_other_inputs_are_summed_up_only_where_the_state_has_them_all():
    steps = [(state, symbol, state + 1, "x") for state in (0, 1) for symbol in "abcd"]
    shown = texts(mealy(*steps, (0, "e", 0, "y")))
    assert (shown["s0-s1"], shown["s1-s2"]) == ("anyotherinput/x", "a,b,c,d/x")


def test_a_result_shows_all_that_it_knows():
    shown = texts(FULL_RESULT)
    for sentence in FULL_RESULT_SAYS:
        assert squeezed(sentence) in shown["graph0"]
    assert shown["s0-s1"] == "knock/who×1,234"
    assert "guessed" in shown["s1-s0"]
    assert "neverobserved" in shown["s3-s0"]


def test_columns_are_named():
    assert squeezed('Inputs are label,"a -> b"[1:0].') in texts(CUBES)["graph0"]


@pytest.mark.parametrize("kind", ["mealy", "moore"])
def test_symbols_stay_text(kind):
    root = ElementTree.fromstring(draw_svg(ring(kind, AWKWARD)))
    tags = {element.tag.removeprefix(SVG) for element in root.iter()}
    assert tags <= {"svg", "g", "title", "text", "path", "polygon", "ellipse"}
    shown = {(text.text or "").strip() for text in root.iter(f"{SVG}text")}
    plain = {s for s in AWKWARD if s.isprintable() and s == s.strip() and s}
    assert plain - shown == {"a, b", "a / b"}


def test_a_dense_machine_lists_each_transition_in_its_state():
    machine = mealy(*((s, i, (s + int(i)) % 30, f"out{s}") for s in range(30) for i in "012345"))
    shown = texts(machine)
    for source, symbol, target, output in machine.transitions:
        assert f"{symbol}/{output}→s{target}" in shown[f"s{source}"]


def test_png(tmp_path):
    write_machine(DOOR, tmp_path / "m.png")
    with Image.open(tmp_path / "m.png") as image:
        assert image.format == "PNG"
        assert image.width > 500
        assert image.convert("L").getextrema()[0] < 100


def test_a_huge_machine_is_refused_and_a_notebook_falls_back_on_text(tmp_path):
    huge = ring("dfa", list(map(str, range(picture.MAX_STATES + 1))))
    with pytest.raises(InputError, match=r"m\.svg: 501 states .* too many to draw"):
        write_machine(huge, tmp_path / "m.svg")
    assert huge._repr_svg_() is None
    assert DOOR._repr_svg_().startswith("<svg")


def test_a_slow_layout_is_cut_short(monkeypatch):
    monkeypatch.setattr(picture, "MAX_SECONDS", 0)
    with pytest.raises(InputError, match="did not finish"):
        draw_svg(DOOR)


def test_without_graphviz_only_the_report_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match='needs the "graphviz" extra'):
        write_machine(DOOR, tmp_path / "m.svg")
    write_machine(DOOR, tmp_path / "m.html")
    assert "No diagram: drawing a picture needs" in (tmp_path / "m.html").read_text()
