"""Tests the output of `report` in Chromium."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from cli.scratch_project import WORKFLOW, Project, read_until

sys.path.append(str(Path(__file__).parent.parent / "wheel"))
from wheel_maker import make_wheel

pytestmark = pytest.mark.xdist_group("chromium")

ON_HOST = ["--backend", "host", "--allow-root"]
FAILED = "build (3.13, 13.0)"
CURSOR = ".row[aria-selected=true]"
FILES = {
    WORKFLOW: (Path(__file__).parent / "wheels.yml").read_text(),
    "small.cpp": "int small() { return 1; }\n",
    "large.cpp": "#include <map>\nstd::map<int, int> large;\nchar table[2000000] = {1};\n",
    "broken.cpp": "int broken() { return missing; }\n",
    "junit.xml": """<testsuite><testcase classname="t" name="fine"/><testcase classname="t" name="close">
        <failure message="off by 0.25"/></testcase></testsuite>""",
}


@pytest.fixture(scope="module")
def sample(build, tmp_path_factory):
    """A project after one run of wheels.yml, with its report as `sample.report`."""
    project = Project(tmp_path_factory.mktemp("sample"), build / "bin/wheelmill", None)
    wheel = make_wheel(project.repo / "dist", tag="py3-none-any")
    shutil.copy(wheel, wheel.with_name("demo-1.0+cu128-py3-none-any.whl"))
    project.commit(FILES)
    project.call("run", *ON_HOST, "--parallel", "2", status=1)
    project.report = report_of(project)
    return project


def report_of(project, *run):
    return Path(
        project.call("report", *run, "--output", project.folder / f"report{''.join(run)}.html").strip()
    )


def test_the_overview_describes_the_whole_run(sample, page):
    page.open(sample.report)
    assert page("title") == "Run 1: Wheels · wheelmill"
    assert page.text(".facts").startswith("Run 1 failed")
    figures = page.text(".figures")
    assert "6 of 8 1 failed, 1 skipped" in figures
    assert "6 of 8 compiles reused" in figures

    assert "'missing' was not declared" in re.sub("[‘’]", "'", page.text("#failures pre"))  # noqa: RUF001
    assert "aftermath" not in page.text("#failures")
    assert "wheelmill rerun 1 --failed" in page.text("#failures")

    assert page.texts(".grid th[scope]") == ["3.12", "3.13", "cuda 12.8", "cuda 13.0"]
    assert page.each(".grid .tile .mark", "e.ariaLabel") == ["succeeded"] * 3 + ["failed"]

    path = page.texts(".lane.critical a")
    assert (path[0], path[-1]) == ("prepare", "test")
    assert all(name.startswith("build") for name in path[1:-1])
    assert len(path) > 2

    assert page.texts(".ranking h3") == ["Slowest", "Most memory", "Largest objects"]
    assert page.texts(".ranking:not(:first-child) li:first-child .file") == ["large.cpp"] * 2
    assert page.text(".ranking:last-child li:first-child .figure") == "2.0 MB"
    page("click", "text=Every file")
    page.shows("#compiles table", "small.cpp")

    renamed, whole = page.texts("#wheels .items > div")
    assert re.match(r"demo-1.0\+cu128.* error .* name-mismatch$", renamed)
    assert whole.startswith("demo-1.0-py3-none-any.whl no findings")
    page.shows("#tests", "t.close off by 0.25")
    assert page.text("#annotations .items") == "warning An old option setup.py:3 lint"

    page.shows("#summaries", "Sizes")
    assert page.texts(".markdown > table td")[:2] == ["cutlass", "old new"]
    assert page.each(".markdown a", "e.href") == ["https://example.org/parts"]
    assert page.text(".markdown li") == "☑ checked"
    assert page.each(".markdown details td", "[e.colSpan, e.textContent]") == [[2, "12 MB"]]


def test_the_keyboard_reaches_the_error_and_folds_steps(sample, page):
    page.open(sample.report)
    for _ in range(20):
        page.press("Tab")
        if page.text(":focus") == "Show in the log":
            break
    page.press("Enter")
    page.shows(CURSOR, "was not declared")
    assert page.text("#log-title") == FAILED
    assert "Compile" in page.text("#place")

    page.press("Home", "ArrowDown")
    page.shows(CURSOR, "Install")
    assert page.each(".step .mark", "e.ariaLabel") == ["succeeded", "succeeded", "skipped", "failed"]
    assert "package 1" not in page.text("#rows")
    page.press("Enter", "ArrowDown", "ArrowDown")
    page.shows(CURSOR, "package 2")
    page.press("PageDown", "Enter")
    page.shows(CURSOR, "Install")
    assert page.each(CURSOR, "e.ariaExpanded") == ["false"]
    page.press("End")
    page.shows(CURSOR, "= failure")

    page.press("[")
    page.shows("#log-title", "build (3.13, 12.8)")
    page.press("Escape")
    page.shows("#overview:not([hidden]) h1", "Wheels")


def test_search_goes_through_all_cells_and_through_colours(sample, page, tmp_path):
    page.open(sample.report)
    page.press("/")
    page("keyboard.type", "needle IN")
    page.shows("#found", "4 of 4 lines")
    page.shows(CURSOR, "a Needle in navy for 3.13")
    assert page.each(f"{CURSOR} mark", "e.textContent") == ["Nee", "dle in"]
    assert page.texts("#cells .count:not(:empty)") == ["1"] * 4
    page.press("Enter")
    page.shows(CURSOR, "navy for 3.12")
    assert page.text("#found") == "1 of 4 lines"
    page.press("Escape", "n", "n", "N")
    page.shows("#found", "2 of 4 lines")

    address, title = page("url"), page.text("#log-title")
    page("download", "#save", tmp_path / "saved.log")
    number = address.split("/")[-2]
    assert (tmp_path / "saved.log").read_bytes() == (
        sample.state / f"runs/1/logs/{number}-build.log"
    ).read_bytes()
    page("fill", "#query", "package .*")
    page.shows("#found", "No match")
    page.open(address)
    page.shows(CURSOR, "Needle")
    assert page.text("#log-title") == title


# Computes the WCAG contrast ratio between each text's colour and its background.
CONTRASTS = """(() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const light = (colours) => {
    for (canvas.fillStyle of colours) canvas.fillRect(0, 0, 1, 1);
    const levels = [...canvas.getImageData(0, 0, 1, 1).data];
    const [r, g, b] = levels.map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (e) => (e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : []);
  const hasText = (e) => e.checkVisibility() && [...e.childNodes].some((node) => node.data?.trim());
  return [...document.querySelectorAll("body *")].filter(hasText).map((e) => {
    const [ink, paper] = [light([getComputedStyle(e).color]), light(behind(e))];
    return [Math.max(ink / paper, paper / ink), e.textContent, paper];
  });
})()"""


@pytest.mark.parametrize("colours", ["light", "dark"])
def test_all_text_can_be_read_in_light_and_dark(sample, page, colours):
    page.open(sample.report, colours=colours)
    page.shows("#summaries", "Sizes")
    texts = page("evaluate", CONTRASTS)
    page.press("/")
    page("keyboard.type", "for 3.1")
    page.shows(CURSOR, "navy")
    texts += page("evaluate", CONTRASTS)
    assert [text for ratio, text, _ in texts if ratio < 4.5] == []
    assert {paper > 0.5 for _, _, paper in texts} == {colours == "light"}

    looks = dict(page.each(f"{CURSOR} span", "[e.textContent, getComputedStyle(e)['color']]"))
    assert len({looks["Nee"], looks["navy"], looks["a Needle in navy for 3.13"]}) == 3
    page("click", "#theme")
    assert {paper > 0.5 for _, _, paper in page("evaluate", CONTRASTS)} == {colours == "dark"}


def test_a_narrow_window_needs_no_sideways_scrolling(sample, page):
    for view in ("", "#logs"):
        page.open(sample.report.as_uri() + view, width=360)
        assert page("evaluate", "document.documentElement.scrollWidth") <= 360


def test_a_rerun_shows_the_logs_of_kept_cells_while_they_last(sample, page, project):
    shutil.copytree(sample.state / "runs", project.state / "runs")
    project.repo = sample.repo
    project.call("rerun", "--failed", "--env", "FIXED=1")
    page.open(report_of(project))
    assert "resumed from run 1" in page.text(".facts")
    assert page.texts(".grid .tile")[:3] == ["kept"] * 3
    assert page.texts(".lane.critical a")[0] == FAILED
    page.shows("#summaries", "cutlass")
    page("click", ".grid .tile")
    page.shows("#rows", "Install")
    assert page.text("#log-note") == "This cell was kept from run 1, and this is its log from that run."

    shutil.rmtree(project.state / "runs/1")
    page.open(report_of(project))
    page("click", ".grid .tile")
    page.shows("#log-note", "whose logs are gone")


def test_a_run_stored_without_needs_and_sizes(sample, page, project):
    shutil.copytree(sample.state / "runs", project.state / "runs")
    with sqlite3.connect(project.state / "runs/history.db") as history:
        changed = "json_remove(data, '$.needs', '$.record.peak_bytes', '$.record.object_bytes')"
        history.execute(f"UPDATE events SET data = {changed}")
    history.close()
    page.open(sample.report)
    path = page.text("#critical-path")
    page.open(report_of(project))
    assert page.texts(".ranking h3") == ["Slowest"]
    assert page.text("#critical-path") == path


def test_the_report_of_a_running_run_and_of_a_killed_run(project, page):
    project.commit_steps(
        "- {name: Wait, run: 'echo @@ready; sleep 600'}",
        job="strategy: {max-parallel: 1, matrix: {n: [1, 2]}}",
    )
    with project.running("run") as run:
        read_until(run, "@@ready")
        while b"Wait" not in report_of(project).read_bytes().rpartition(b'id="data"')[2].partition(b"\n")[0]:
            assert run.poll() is None
        page.open(report_of(project))
    assert "was still running" in page.text(".facts")
    assert page.each(".tile .mark", "e.ariaLabel") == ["running", "waiting"]

    page.open(report_of(project))
    assert "wheelmill was killed" in page.text(".facts")
    assert page.texts(".lane.critical a") == ["a (1)"]
    page("click", ".tile")
    page.shows(CURSOR, "@@ready")
    assert page.each(".step .mark", "e.ariaLabel")[-1] == "cancelled"


MARKUP = """</script><!--<script>alert(1)</script><img src=x onerror=alert(2)>"'&amp; %SCRIPT% $&"""
SUMMARY = f"""
<script>alert(3)</script><style>body {{ display: none }}</style><link rel=stylesheet href=a.css>
<base href="b/"><meta http-equiv="refresh" content="0; url=c.html"><iframe srcdoc="<b>"></iframe>
<svg onload="alert(4)"><a href="javascript:alert(5)">svg</a></svg><form action=d><button>go</button></form>
<details open ontoggle="alert(6)" id="data" class="bar" style="position: fixed">inside</details>
<a href=" JaVa&#10;script:alert(7)" onclick="alert(8)">first</a> <table background="e.png"><td>cell</table>

[second](javascript:alert(9)) ![a <b>chart</b>](http://127.0.0.1:9/f.png) <img src=g.png alt=plot> vector<int>
[third](file:///h) <input autofocus onfocus="alert(10)"> <video src=i.mp4> <b>bold</b> `{MARKUP}`
"""


def test_markup_from_a_run_is_shown_as_text(project, page):
    step = {"name": MARKUP, "run": 'cat "$L"; cat "$S" >> "$GITHUB_STEP_SUMMARY"; echo "::error::$M"; exit 1'}
    job = {
        "name": MARKUP + "${{ matrix.other }}",
        "runs-on": "ubuntu-latest",
        "strategy": {"fail-fast": False, "matrix": {MARKUP: [MARKUP, 2]}},
        "env": {"L": "log", "S": "summary", "M": MARKUP},
        "steps": [{"uses": "actions/checkout@v4"}, step],
    }
    link = b"\x1b]8;;javascript:alert(11)\x07link\x1b]8;;\x07\x1b[38;5;999m\x1b[38m \xff\x00\x1b"
    (project.repo / "log").write_bytes(b"\n".join([MARKUP.encode(), link, b"x" * 900_000 + b"far end", b""]))
    project.commit(
        {WORKFLOW: json.dumps({"name": MARKUP, "on": "push", "jobs": {"a": job}}), "summary": SUMMARY}
    )
    project.call("run", status=1)

    page.open(report_of(project))
    page.shows("#summaries", "bold")
    for place in (
        "#overview h1",
        ".grid th[scope]",
        ".lane a",
        "#annotations",
        ".markdown code",
        "#failures",
    ):
        assert MARKUP in page.text(place), place
    tags = "e.localName + e.getAttributeNames().map((name) => ' ' + name).join('')"
    assert set(page.each(".markdown *", tags)) == {
        *("a", "b", "code", "details open", "p", "span class", "table", "tbody", "td", "tr")
    }
    for text in ("<script>alert(3)</script>", "vector<int>", "inside", "chart", "plot"):
        assert text in page.text(".markdown")
    assert "and 1 other cell" in page.text("#failures")
    page("click", ".markdown >> text=first")

    page.press("/")
    page("keyboard.type", "far end")
    page.shows(CURSOR, "xxxfar end")
    assert len(page.text(CURSOR)) < 5000
    assert page.texts(".row .text").count(MARKUP) == 2
    assert "link \ufffd" in page.texts(".row")
    assert page.each("img, svg, iframe, form, video, #rows a", "e.localName") == []
    # Chromium reports event handlers and styles as violations even in a document that it only parses.
    assert [line for line in page("trouble") if "Content Security Policy" not in line] == []

    # The second line of defence: if markup did get into the page, the security policy would block it.
    page("evaluate", "document.body.insertAdjacentHTML('beforeend', '<img src=j.png onerror=alert(12)>')")
    page("waitForFunction", "() => document.images[0].complete")
    trouble = [line for line in page("trouble") if not line.startswith("request")]
    assert trouble
    assert all("Content Security Policy" in line for line in trouble)


def test_a_million_lines_take_few_elements(project, page):
    project.commit_steps("- {name: Count, run: seq -f 'line %.0f of the log' 1000000}")
    with project.running("run", stdout=subprocess.DEVNULL) as run:
        assert run.wait() == 0
    report = report_of(project)
    assert report.stat().st_size < (project.state / "runs/1/logs/1-a.log").stat().st_size / 4

    page.open(report.as_uri() + "#logs")
    page("click", "#fold")
    page("focus", "#viewer")
    page.press("End", "ArrowUp")
    page.shows(CURSOR, "line 1000000 of")
    page.press("/")
    page("keyboard.type", "line 765432 ")
    page.shows("#found", "1 of 1 line")
    page.shows(CURSOR, "line 765432 of")
    assert page("evaluate", "document.querySelectorAll('#logs *').length") < 300

    def first_shown():
        return int(page.texts(".row")[0].split()[1])

    before = first_shown()
    page("hover", "#viewer")
    page("mouse.wheel", 0, 100)
    page("waitForFunction", f"() => document.querySelector('.row').innerText.includes('line {before + 5} ')")
    page("evaluate", "viewer.scrollTop = (viewer.scrollHeight - viewer.clientHeight) / 2")
    page.shows("#rows", "line 500000 of")
    page("evaluate", "viewer.scrollTop = viewer.scrollHeight")
    page.shows("#rows", "= success")
    page("fill", "#query", "OF THE LOG")
    page.shows("#found", "1 of 1,000,000 lines")


def test_the_output_path(project):
    assert "there are no runs yet" in project.call("report", status=2)
    project.commit_steps("- run: echo ${{ secrets.S }}")
    project.call("run", "--secret", "S=hidden-value")
    assert project.call("report") == "wheelmill-report-1.html\n"
    whole = (project.repo / "wheelmill-report-1.html").read_text()
    assert whole.endswith("</html>\n")
    assert "hidden-value" not in whole
    assert len(project.call("report", "latest", "-o", "-")) == len(whole)

    project.call("report", "1", "--output", "new/folder/r.html")
    (project.repo / "link.html").symlink_to("new/folder/r.html")
    (project.repo / "link.html").chmod(0o600)
    project.call("report", "--output", "link.html")
    assert (project.repo / "link.html").is_symlink()
    assert [(file.name, file.stat().st_mode & 0o777) for file in project.repo.glob("new/*/*")] == [
        ("r.html", 0o600)
    ]
    assert "new is a directory" in project.call("report", "--output", "new", status=2)
    assert "No space left" in project.call("report", "--output", "/dev/full", status=2)
    assert "there is no run 7" in project.call("report", "7", status=2)
