"""The HTML report, in headless Chromium."""

import json
import shutil

import pytest
from machines import AWKWARD, CUBES, DOOR, FULL_RESULT, FULL_RESULT_SAYS, ring

from minfsm import write_machine
from minfsm.core.traces import Traces


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if chromium is None:
        pytest.skip("the report's tests need chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def report(browser, tmp_path):
    """Open a report. A script error or a request for another file fails the test."""
    page, path, trouble = browser.new_page(), tmp_path / "report.html", []
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda asked: asked.url == path.as_uri() or trouble.append(asked.url))

    def open_report(subject, traces=None):
        write_machine(subject, path, traces)
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert not trouble


def rows(page, section):
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return page.eval_on_selector_all(f"#{section} tbody tr", cells)


def test_the_page_shows_all_that_a_result_knows(report):
    traces = Traces("mealy")
    traces.begin_file("door.txt")
    traces.add_trace(None, [("push", "locked"), ("push", "locked")], 1)
    traces.add_trace(None, [("knock", "who"), ("name", "clack")], 2)
    page = report(FULL_RESULT, traces)
    text = page.inner_text("body")
    for sentence in [*FULL_RESULT_SAYS, "Read 2 traces from door.txt"]:
        assert sentence in text
    assert rows(page, "states")[3] == ["s3", "knock name push"]
    assert rows(page, "suspects") == [["door.txt:2", "2", "clack", "click", "knock name"]]
    assert rows(page, "unobserved")[3] == ["s3", "name push", "on knock"]
    assert rows(page, "transitions")[0] == ["s0", "knock", "who", "s1", "1,234", "forced"]
    assert rows(page, "transitions")[3][-1] == "guessed"
    page.click("#suspects tbody tr")
    assert page.input_value("#word") == "knock name"


def test_typing_inputs_shows_the_path(report):
    page = report(DOOR)
    page.fill("#word", "knock name")
    assert rows(page, "path") == [["1", "knock", "who", "s1"], ["2", "name", "click", "s2"]]
    taken = page.eval_on_selector_all(".edge.taken", "edges => edges.map(edge => edge.id)")
    assert sorted(taken) == ["entry", "s0-s1", "s1-s2"]
    assert page.get_attribute(".current", "id") == "s2"
    page.click("#choices button")
    assert page.inner_text("#outcome") == "In s3, output creak"
    page.fill("#word", "knock kick push")
    assert page.inner_text("#outcome") == "Unknown: s1 has no transition on kick"
    page.click("#s2")
    assert page.input_value("#word") == "knock name"


def test_the_diagram_pans_and_zooms(report):
    page = report(DOOR)
    before = page.locator("#s1").bounding_box()
    page.mouse.move(before["x"] + 5, before["y"] + 5)
    page.mouse.down()
    page.mouse.move(before["x"] + 45, before["y"] + 25)
    page.mouse.up()
    assert page.locator("#s1").bounding_box()["x"] == pytest.approx(before["x"] + 40, abs=1)
    assert page.input_value("#word") == ""
    page.dispatch_event("#diagram", "wheel", {"deltaY": -300})
    assert page.locator("#s1").bounding_box()["width"] > 1.5 * before["width"]
    page.click("#zoom-fit")
    assert page.locator("#s1").bounding_box() == pytest.approx(before, abs=1)


def test_symbols_stay_text_and_can_all_be_typed(report):
    page = report(ring("moore", AWKWARD))
    page.fill("#word", " ".join(map(json.dumps, AWKWARD)))
    assert len(rows(page, "path")) == len(AWKWARD)
    page.fill("#word", "GET /x 221 bye")
    assert page.inner_text("#outcome") == "In s2, output a|b"
    assert "<b>x</b>" in page.inner_text("#transitions")
    assert page.evaluate("window.ran") is None
    assert (page.locator("img, b").count(), page.locator("script").count()) == (0, 2)


def test_inputs_match_cubes(report):
    page = report(CUBES)
    page.fill("#word", "0,11 1,01 0,10")
    assert [row[-1] for row in rows(page, "path")] == ["s0", "s1", "s0"]
    assert [row[1] for row in rows(page, "unobserved")] == [
        f"{n} outside its cubes" for n in (2, 4)
    ]


def test_a_huge_machine_gets_tables_a_page_at_a_time_and_no_diagram(report):
    page = report(ring("dfa", ["a"] * 5000))
    assert "too many to draw" in page.inner_text("figcaption")
    assert len(rows(page, "transitions")) == 200
    page.fill("#transitions input", "s4321")
    assert [row[0] for row in rows(page, "transitions")] == ["s4320", "s4321"]
    page.fill("#word", "aaaa")
    assert page.inner_text("#outcome") == "In s4, verdict accept"
