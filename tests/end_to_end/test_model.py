"""partitur model on made-up profiles with known laws and seeded noise."""

import json
import math
import random

import pytest

from cubex_writer import write_cubex
from harness import run
from studies import path_of, write_run

SIZES = [4, 8, 16, 32, 64]
LAWS = [(0, 0), (0, 1), (0.5, 0), (1, 0), (1, 1), (1.5, 0), (2, 0), (3, 0), (-1, 0)]


def model(*words):
    return json.loads(run(["partitur", "model", "--json", *words]).stdout)


def runs(program, sizes=SIZES, repetitions=1, rng=None):
    return [write_run(f"r{size}-{i}", program(size), size, rng) for size in sizes for i in range(repetitions)]


def by_path(result, key):
    return {path_of(entry): entry[key] for entry in result["models"]}


def law(power, logs, size):
    """Scaled so that the term is at most 1, beside a constant of a tenth of its smallest value."""
    terms = [p ** power * math.log2(p) ** logs for p in SIZES]
    return (min(terms) / 10 + size ** power * math.log2(size) ** logs) / max(terms)


def recovered(laws, copies, repetitions, rng):
    def program(size):
        return {"main": 0, **{f"main/f{i}_{copy}": law(*one, size)
                              for i, one in enumerate(laws) for copy in range(copies)}}

    result = model(*runs(program, repetitions=repetitions, rng=rng), "--at", "512")
    found = {path_of(entry): (pytest.approx(entry["power"]), entry["logs"]) for entry in result["models"]}
    return {one: sum(found.get(f"main/f{i}_{copy}") == one for copy in range(copies)) for i, one in enumerate(laws)}


@pytest.mark.parametrize("repetitions, least", [(1, 7), (5, 9)])
def test_laws_are_recovered_under_noise(repetitions, least):
    counts = recovered(LAWS, 10, repetitions, random.Random(repetitions))
    assert min(counts.values()) >= least, counts


def test_exact_values_give_any_law():
    laws = [(power / 12, logs) for power in (3, 4, 8, 9, 15, 16, 21, 24, 30, 33, 36, -6) for logs in (0, 1, 2)]
    assert recovered(laws, 1, 1, None) == dict.fromkeys(laws, 1)


def weak(size):
    return {"main": 0, "main/MPI_Init": 0.01 * size ** 2, "main/work": 10, "main/table": 0.5 + 1e-4 * size ** 2,
            "main/erratic": {8: 3, 32: 5}.get(size, 0.2)}


def test_terminal():
    assert run(["partitur", "model", *runs(weak)]).stdout.startswith("""\
Runs      p = 4, 8, 16, 32, 64 (ranks), 1 of each
Modelled  Time, without callees, mean over the ranks. At best it stays the same (weak scaling).

Will not scale
      at 64     at 512   error  law                                    call path
    0.910 s     26.7 s    0.0%  0.5 + 0.0001 * p^2                     main > table (app.c:4)

No law fits""")


def test_verdicts_under_weak_and_strong_scaling():
    result = model(*runs(weak))
    assert by_path(result, "verdict") == {"main/table": "does_not_scale", "main/work": "scales",
                                          "main/erratic": "no_fit"}
    assert by_path(result, "predicted")["main/erratic"] is None
    result = model(*runs(lambda size: {"main": 0, "main/work": 100 / size, "main/serial": 0.2}))
    assert result["scaling"] == "strong"
    assert by_path(result, "verdict") == {"main/serial": "does_not_scale", "main/work": "scales"}
    assert by_path(result, "law") == {"main/serial": "0.2", "main/work": "100 / p"}


def test_given_sizes_and_another_metric():
    words = [f"{n}=" + write_run(f"n{n}", {"main": 1, "main/f": 1, "main/g": 1}, visits={"main/f": n * n, "main/g": n})
             for n in (50, 10, 20, 30, 40)]
    result = model(*words, "--metric", "visits", "--at", "100")
    assert by_path(result, "law") == {"main/f": "1 * n^2", "main/g": "1 * n"}
    assert by_path(result, "verdict") == {"main/f": "does_not_scale", "main/g": "scales"}
    assert by_path(result, "predicted")["main/f"] == pytest.approx(10_000)


def test_a_function_that_the_budget_dropped_in_some_runs():
    small = [write_run(f"r{size}", {"main": 1, "main/hot": 2}, size) for size in SIZES[:3]]
    large = [write_run(f"r{size}", {"main": 3}, size, attributes={"Partitur::Dropped": 1}) for size in SIZES[3:]]
    assert by_path(model(*small, *large), "law") == {"main": "3"}


def test_a_busy_machine_does_not_bend_the_laws():
    words = []
    for size, slowdown in zip(SIZES, [2, 1.3, 9, 1.5, 3]):
        fastest = [0, 1e-4 * size, 1e-6 * size ** 2]
        metrics = {"visits": [1, 50, 50], "time": [50 * slowdown * time for time in fastest], "min_time": fastest,
                   "max_time": [10 * time + 0.02 for time in fastest]}
        words.append(f"{size}=" + write_cubex(f"{size}.cubex", [(0, "main"), (1, "f"), (1, "g")],
                                              {name: [[one] for one in values] for name, values in metrics.items()}))
    assert by_path(model(*words), "law") == {"main/f": "0.005 * n", "main/g": "5e-05 * n^2"}


def test_refusals():
    files = runs(weak)
    for words, message in [([], "expected runs"), (files[:4] * 3, "5 different numbers of ranks or threads or more"),
                           ([*files, "--at", "64"], "more than the largest"), ([*files, "--at", "x"], "--at: x"),
                           ([*files, f"3={files[0]}"], "either all runs"), ([f"0={files[0]}"], "expected a size")]:
        result = run(["partitur", "model", *words], status=1)
        assert message in result.stderr and not result.stdout


def test_page(browser):
    run(["partitur", "model", *runs(weak), "-o", "model.html"])
    browser.open("model.html")
    assert browser.texts("h1") == ["1 call path will not scale."]
    assert browser.texts("article b") == ["table", "erratic", "work"]
    assert browser.texts("article code") == ["0.5 + 0.0001 * p^2", "no law", "10"]
    picture = browser.driver.execute_script("return document.querySelector('canvas').toDataURL()")
    browser.open("model.html", "range=target&search=TAB")
    assert browser.texts("article b") == ["table"]
    assert browser.driver.execute_script("return document.querySelector('canvas').toDataURL()") != picture
