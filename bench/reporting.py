"""partitur report on large traces: its time beside the analysis alone, and the page's size and speed in Chromium."""

import random
import shutil
import statistics
import sys
from collections.abc import Callable

from analysis import EXPERIMENT, SCOUT, on_two_ranks, time_cell, timed
from timing import BUILD, ROOT, WORKLOADS, medians, print_table

sys.path.append(str(ROOT / "tests" / "end_to_end"))
from browser import Browser  # noqa: E402
from trace_writer import WrittenTrace  # noqa: E402

PAGE = EXPERIMENT / "report.html"
CLICKS = [("#tab-trees", 0), ("#calls .row", 2), ("#calls .row .twisty", 0), ("#calls .row .twisty", 0),
          ("#metrics .twisty", 0), ("#metrics .row", 1), ("#system .twisty", 1), ("#system .row", 2), ("#tab-flame", 0),
          ("#tab-timeline", 0), ("#tab-matrix", 0), ("#theme", 0), ("#tab-overview", 0)]
CLICK_AND_DRAW = """
    const [selector, index, done] = arguments, start = performance.now();
    const matches = document.querySelectorAll(selector);
    matches[Math.min(index, matches.length - 1)].click();
    const drawn = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    const check = () => document.body.getAttribute("aria-busy") === "false" ? drawn() : setTimeout(check, 1);
    Promise.resolve().then(check);
"""


def many_paths() -> None:
    """4,096 ranks go through 100 phases of 8 kernels and a reduction. A few ranks are slower."""
    trace, chance = WrittenTrace(4096), random.Random(1)
    for rank in trace.ranks:
        with rank.region("main", 0, 10):
            for phase in range(100):
                now, end = phase / 10, phase / 10 + 0.099
                with rank.region(f"phase_{phase}", now, end):
                    for kernel in range(8):
                        start, now = now, now + chance.uniform(0.006, 0.0075) * (1.6 if rank.rank % 64 < 6 else 1)
                        rank.call(f"kernel_{(7 * phase + kernel) % 300}", start, now)
                    rank.collective("MPI_Allreduce", now, end)
    trace.write(str(EXPERIMENT))


def use_page(browser: Browser) -> tuple[float, float]:
    """The milliseconds until the page is drawn, and those of the slowest click."""
    browser.open(PAGE)
    opening = browser.driver.execute_script("return performance.now()")
    return opening, max(browser.driver.execute_async_script(CLICK_AND_DRAW, *click) for click in CLICKS)


def time_case(title: str, make: Callable[[], None]) -> list[str]:
    make()
    results = medians({"scout": timed([SCOUT, EXPERIMENT]),
                       "report": timed([BUILD / "bin" / "partitur", "report", EXPERIMENT])}, 3)
    browser = Browser()
    try:
        opening, click = map(statistics.median, zip(*(use_page(browser) for _ in range(5))))
    finally:
        browser.driver.quit()
    size = PAGE.stat().st_size
    shutil.rmtree(EXPERIMENT)
    return [title, f"{results['scout']['events'] / 1e6:.1f} M", time_cell(results["scout"]),
            time_cell(results["report"]), f"{size / 1e6:.1f} MB", f"{opening:.0f} ms", f"{click:.0f} ms"]


def main() -> None:
    print_table("The report, which includes an analysis: elapsed (and processor) time",
                ["", "events", "scout", "report", "page", "opens in", "slowest click"],
                [time_case("halo, 2 ranks", lambda: on_two_ranks(WORKLOADS / "halo.c", 1_100_000)),
                 time_case("4,096 ranks, 1,001 call paths", many_paths)])
