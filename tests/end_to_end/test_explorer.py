"""The frame, the overview and the source view of report.html, in Chromium."""

import json
import os
from pathlib import Path

import pytest
from selenium.webdriver.common.keys import Keys

from cubex_writer import write_cubex
from exploring import Reference, rows, selected, shown, write_page
from harness import SHARED, needs_shared, run
from trace_writer import WrittenTrace

SOURCE = """#include <mpi.h>
#include <unistd.h>

__attribute__((noinline)) static void uneven(int rank)
{
\tusleep(rank == 1 ? 60000 : 1000); /* </script> <b>caf\xe9 */
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 3; i++) {
        uneven(rank);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}"""

VISIT_EVERY_VIEW = """
    (async () => {
        for (const tab of document.querySelectorAll("[role=tab]")) {
            tab.click();
            while (document.body.ariaBusy === "true") await new Promise(resolve => setTimeout(resolve));
        }
    })().then(arguments[0]);
"""


def tabs(browser):
    return browser.texts("[role=tab]")


def open_view(browser):
    return browser.find("[role=tab][aria-selected=true]").text


def visit_every_view(browser):
    """Returns the failures that the page shows."""
    browser.driver.execute_async_script(VISIT_EVERY_VIEW)
    browser.settle()
    return browser.texts("[role=alert]")


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("measured")
    (folder / "app.c").write_bytes(b"\xef\xbb\xbf" + SOURCE.replace("\n", "\r\n").encode("latin-1"))
    run(f"scorep mpicc.openmpi -O1 {folder}/app.c -o {folder}/app")
    run(f"mpirun.openmpi -np 2 {folder}/app", SCOREP_ENABLE_TRACING=1, SCOREP_EXPERIMENT_DIRECTORY=folder / "run")
    return folder / "run", json.loads(run(f"partitur report --json {folder}/run").stdout)


def test_overview_shows_the_diagnosis(browser, measured):
    folder, diagnosis = measured
    browser.open(folder / "report.html")
    assert browser.find("h1").text == diagnosis["verdict"]
    assert diagnosis["run"]["seconds"] == shown(browser.texts(".key-figures dd")[0])
    assert browser.texts(".finding h3") == [finding["title"] for finding in diagnosis["findings"]]
    assert diagnosis["findings"][0]["text"]["advice"] in browser.texts(".finding dd")
    assert [one["value"] for one in diagnosis["efficiencies"]] == [*map(shown, browser.texts("#efficiencies .number"))]
    parts = [part["seconds"] for part in diagnosis["time"]["parts"]]
    assert parts == [*map(shown, browser.texts("#time .number.muted"))]


def test_a_finding_links_to_its_place_in_each_view(browser, measured):
    folder, diagnosis = measured
    browser.open(folder / "report.html")
    links = {link.text: link for link in browser.find_all(".finding:first-child nav a")}

    def follow(label):
        browser.press("1")
        browser.click(links[label])

    follow("Trees")
    assert (selected(browser, "metrics").name, selected(browser, "calls").name) == ("Wait at Barrier", "MPI_Barrier")
    assert Reference(folder / "trace.cubex").total("mpi_barrier_wait") == shown(selected(browser, "system").text)
    follow("Flame graph")
    assert browser.texts("#flame .status strong") == ["MPI_Barrier"]
    follow("Worst case in the timeline")
    assert (open_view(browser), browser.state()["finding"]) == ("Timeline", "0")
    follow("Source")
    assert browser.texts(".excerpt mark")[0] == "        MPI_Barrier(MPI_COMM_WORLD);"
    assert r"        usleep(rank == 1 ? 60000 : 1000); /* </script> <b>caf\xe9 */" in browser.texts(".excerpt pre > *")
    assert browser.texts(".excerpt [data-line='1']")[0] == "#include <mpi.h>"
    browser.driver.back()
    browser.settle()
    assert open_view(browser) == "Overview"


def test_source_stays_out_on_request_and_when_it_is_no_source_file(browser, measured):
    folder, _ = measured
    browser.open(write_page(folder, "--no-source"))
    assert "Source" not in tabs(browser) and not browser.find_all("[id='block/excerpts']")

    Path("private").write_text("password\n" * 20)
    write_cubex("profile.cubex", [(0, "main"), (1, "work"), (1, "MPI_Barrier")], {"time": [[0, 0], [9, 1], [0, 8]]}, 2)
    for make, has_source in ((lambda: Path("app.c").write_text("code\n" * 20), True),
                             (lambda: os.mkfifo("app.c"), False), (lambda: os.symlink("private", "app.c"), False)):
        make()
        browser.open(write_page("profile.cubex"))
        assert ("Source" in tabs(browser)) == has_source and browser.find_all(".finding")
        os.remove("app.c")


def test_keys_switch_views_theme_and_help(browser, measured):
    def background():
        return browser.find("body").value_of_css_property("background-color")

    browser.open(measured[0] / "report.html", "theme=light")
    light = background()
    browser.press("2", "t")
    assert (open_view(browser), browser.state()) == ("Trees", {"view": "trees", "theme": "dark"})
    browser.press("1")
    browser.click(".finding nav a")
    assert background() != light
    browser.press("?")
    assert "Collapse, expand" in browser.find("dialog").text
    browser.press(Keys.ESCAPE)
    assert not browser.find("dialog").is_displayed()


def test_nonsense_in_the_url_is_ignored(browser, measured):
    keys = "metric path region location part zoom finding site data chart calls calls-open system-open from to".split()
    for value in "-1", "1e9", "0.5*.<b>":
        browser.open(measured[0] / "report.html", "&".join(f"{key}={value}" for key in ["view", *keys]))
        assert visit_every_view(browser) == []


def test_page_may_neither_load_nor_parse_anything(browser, measured):
    browser.open(measured[0] / "report.html")
    Path("other.js").write_text("")
    attempts = """
        const [url, done] = arguments, violations = [];
        addEventListener("securitypolicyviolation", event => {
            if (violations.push(event.effectiveDirective) === 3) done(violations);
        });
        fetch(url).catch(() => {});
        new Image().src = url;
        try { document.body.innerHTML = "<b>"; } catch {}
    """
    violations = browser.driver.execute_async_script(attempts, Path("other.js").resolve().as_uri())
    browser.driver.get_log("browser")
    assert sorted(violations) == ["connect-src", "img-src", "require-trusted-types-for"]


def test_names_stay_text(browser):
    names = ["</script><script>document.title='x'</script>", "operator<<", "=cmd()", "<img src=x>", "caf\udce9", "<!--"]
    trace = WrittenTrace(2)
    for rank, location in enumerate(trace.ranks):
        with location.region("main", 0, 10 * len(names)):
            for i, name in enumerate(names):
                location.call(name, 10 * i, 10 * i + 1 + 8 * rank)
                location.collective("MPI_Barrier", 10 * i + 1 + 8 * rank, 10 * i + 10)
    browser.open(write_page(trace.write("<u>\udcff")))
    assert browser.driver.title == r"<u>\xff – Partitur"
    assert names[0] in browser.texts(".site a")
    assert visit_every_view(browser) == [] and not browser.find_all("img, u")
    assert {name.replace("\udce9", r"\xe9") for name in names} < {row.name for row in rows(browser, "calls")}


def test_a_page_that_was_cut_short_says_so(browser, measured):
    text = (measured[0] / "report.html").read_text()
    Path("cut.html").write_text(text[:text.index('id="block/main/totals"') + 40])
    with pytest.raises(AssertionError):
        browser.open("cut.html")
    assert "cut short" in browser.find("[role=alert]").text


@needs_shared
def test_every_public_file_gives_a_page_that_draws(browser):
    sources = [*(SHARED / "public").rglob("*.cubex"), *(SHARED / "public").rglob("*.otf2")]
    assert len(sources) > 20
    for source in sources:
        browser.open(write_page(source))
        assert visit_every_view(browser) == [] and rows(browser, "calls"), source
