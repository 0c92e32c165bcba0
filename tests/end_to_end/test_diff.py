"""partitur diff on made-up profiles with seeded noise, and on real files where no time is judged."""

import json
import os
import random
from pathlib import Path

import pytest

from cubex_writer import write_cubex
from harness import SHARED, needs_shared, run
from studies import path_of, write_run

PROGRAM = {"main": 0.01, "main/MPI_Init": 0.3, "main/step": 0.02, "main/step/force": 5.0, "main/step/move": 2.0,
           "main/step/pack": 1.0, "main/step/MPI_Allreduce": 0.5, "main/tiny": 0.002, "main/MPI_Finalize": 0.1}


def diff(*words):
    result = run(["partitur", "diff", "--json", *words], status=None)
    assert result.returncode in (0, 2), result.stderr
    difference = json.loads(result.stdout)
    assert difference["has_regression"] == (result.returncode == 2)
    return difference


def changes(difference):
    return [(change["kind"], change["scope"], path_of(change)) for change in difference["changes"]]


def compare(before, after, *options, ranks=1):
    return changes(diff(write_run("a", before, ranks), write_run("b", after, ranks), *options))


def noisy(name, rng, ranks=4, share=1, slower=None):
    """MPI_Init, waiting and tiny functions vary far more than the work does."""
    seconds = {path: value * share * (1.2 if path == slower else 1) for path, value in PROGRAM.items()}
    for path, most in ("main/MPI_Init", 20), ("main/step/MPI_Allreduce", 1.6), ("main/tiny", 5):
        seconds[path] *= rng.uniform(1, most)
    return write_run(name, seconds, ranks, rng, noise=0.03)


@pytest.mark.parametrize("ranks, share, scaling", [(4, 1, None), (16, 1, "weak"), (16, 1 / 4, "strong"),
                                                   (2, 2, "strong")])
def test_noise_is_quiet_and_a_planted_regression_is_found(ranks, share, scaling):
    rng = random.Random(ranks)
    for slower in ["main/step/force", "main/step/move", "main/step/pack"] * 3:
        before = noisy("a", rng)
        same = diff(before, noisy("b", rng, ranks, share))
        assert (changes(same), same["has_regression"], same["scaling"]) == ([], False, scaling)
        found = diff(before, noisy("c", rng, ranks, share, slower))
        assert [change for change in changes(found) if "MPI" not in change[2]] == [("regression", "path", slower)]
        assert found["has_regression"]


def test_terminal():
    before = write_run("a", PROGRAM, 2)
    after = write_run("b", {**PROGRAM, "main/step/force": 6.5, "main/step/pack": 0.5}, 2)
    assert run(["partitur", "diff", before, after], status=2).stdout == """\
Before    a.cubex: 8.53 s on 2 ranks
After     b.cubex: 9.53 s on 2 ranks (+11.7%)
Compared  Time, mean over the ranks

Slower
     before      after   change  call path
     5.00 s     6.50 s   +30.0%  main > step > force (app.c:4)

Faster
     before      after   change  call path
     1.00 s    0.500 s   -50.0%  main > step > pack (app.c:6)

Whole run
     before      after   change  metric
     8.03 s     9.03 s   +12.5%  Computation (comp)

Regression of more than 10%, beside improvements.
"""
    assert sorted(os.listdir()) == ["a.cubex", "b.cubex"]


def test_limits_focus_and_metric():
    after = {**PROGRAM, "main/step/force": 5.4, "main/step": 0.04}
    assert compare(PROGRAM, after) == []
    assert compare(PROGRAM, after, "--threshold", "5%") == [("regression", "path", "main/step/force")]
    assert compare(PROGRAM, after, "--min-share=0.1") == [("regression", "path", "main/step")]
    assert compare(PROGRAM, after, "--threshold=5", "--focus", "move") == []
    more_calls = write_run("c", PROGRAM, visits={"main/step/pack": 3})
    assert changes(diff("a.cubex", more_calls, "-m", "visits")) == [("regression", "path", "main/step/pack")]
    assert [metric["name"] for metric in diff("a.cubex", more_calls)["metrics"] if metric["has_changed"]] == ["visits"]


def test_repetitions_outvote_a_disturbed_run_and_widen_the_noise():
    def runs(name, *forces):
        return [write_run(f"{name}{i}", {**PROGRAM, "main/step/force": force}) for i, force in enumerate(forces)]

    assert changes(diff(*runs("a", 5, 5.1, 4.9), "--vs", *runs("b", 5, 9, 5.1))) == []
    assert not diff(*runs("a", 4, 5, 6), "--vs", *runs("b", 5, 6, 7))["has_regression"]
    assert changes(diff(*runs("a", 5, 9, 4.9), "--vs", *runs("b", 6, 6.1, 5.9))) == \
        [("regression", "path", "main/step/force")]


def test_waiting_counts_only_when_the_run_time_follows():
    before = {"main": 5, "main/MPI_Recv": 2, "main/MPI_Barrier": 2}
    assert compare(before, {**before, "main/MPI_Recv": 3, "main/MPI_Barrier": 1}) == []
    assert compare(before, {**before, "main/MPI_Recv": 3}) == [("regression", "path", "main/MPI_Recv")]


def test_one_slow_rank_among_many():
    before = {"main": 0, "main/work": 10, "main/MPI_Barrier": 0.1}
    after = {"main": 0, "main/work": [12] + [10] * 63, "main/MPI_Barrier": [0.1] + [2.1] * 63}
    assert compare(before, after, ranks=64) == [("regression", "slowest_thread", "main/work"),
                                                ("regression", "path", "main/MPI_Barrier")]


def test_changes_that_are_spread_thin():
    def program(shared, each):
        paths = {"main": 30, "main/solver": 0}
        for i in range(40):
            paths |= {f"main/solver/part{i}": each, f"main/solver/part{i}/copy": shared + (i == 7) * shared / 2}
        return paths

    assert compare(program(0.2, 0.2), program(0.24, 0.2)) == [("regression", "region", "main/solver/part7/copy")]
    assert compare(program(0, 0.2), program(0, 0.24)) == [("regression", "subtree", "main/solver")]


def test_functions_that_one_side_lacks():
    whole = {"main": 1, "main/step": 3, "main/step/MPI_Recv": 2, "main/step/force": 4}
    split = {"app": 0, "app/main": 1, "app/main/step": 1, "app/main/step/inner": 2,
             "app/main/step/inner/MPI_Recv": 2, "app/main/step/inner/force": 4}
    assert compare(whole, split) == compare(split, whole) == []
    assert compare(whole, {**split, "app/main/step/inner/force": 4.8}) == [("regression", "path", "main/step/force")]
    more = {**whole, "main/save": 0.1, "main/save/compress": 0.6}
    assert compare(whole, more) == [("regression", "new", "main/save")]
    assert compare(more, whole) == [("improvement", "gone", "main/save")]


def test_names_of_other_tools_and_versions():
    def program(solve, first, second, slower=1):
        return {"main": 1, f"main/{solve}": 2, f"main/!$omp parallel @a.c:{first}": 1,
                f"main/!$omp parallel @a.c:{second}": 4 * slower}

    before = program("double ns::solve(size_t) const", 10, 20)
    assert compare(before, program("ns::solve(unsigned long, int)", 20, 30)) == []
    assert compare(before, program("ns::solve(int)", 20, 30, 1.2)) == \
        [("regression", "path", "main/!$omp parallel @a.c:30")]
    overloads = {"main": 1, "main/f(int)": 1, "main/f(double)": 8}
    assert compare(overloads, {"main": 1, "main/f(double)": 8, "main/f(int)": 1.2}) == \
        [("regression", "path", "main/f(int)")]


def test_samples_are_noisier_than_clocks():
    before, after = {"main": 2, "main/f": 0.2}, {"main": 1.95, "main/f": 0.25}
    assert compare(before, after) == [("regression", "path", "main/f")]
    assert changes(diff(write_run("a", before, attributes={"Partitur::Sampling": 0.002}), "b.cubex")) == []


def test_on_a_busy_machine_the_fastest_calls_decide():
    def busy(name, lost, second=0.001, spike=0.02):
        """A thousand calls each, which lose the given shares of their time."""
        fastest = [0, 0.002, second, 0]
        times = [0.01, 2 * (1 + lost[0]), 1000 * second * (1 + lost[1]), 1 + sum(lost)]
        metrics = {"visits": [1, 1000, 1000, 1000], "time": times, "min_time": fastest,
                   "max_time": [time + spike for time in fastest]}
        return write_cubex(f"{name}.cubex", [(0, "main"), (1, "f"), (1, "g"), (1, "MPI_Barrier")],
                           {metric: [[value] for value in values] for metric, values in metrics.items()})

    same = diff(busy("a", [0.02, 0.03]), busy("b", [0.4, 0.9]))
    assert changes(same) == [("unconfirmed", "path", "main/MPI_Barrier")] and not same["has_regression"]
    assert ("regression", "path", "main/g") in changes(diff("b.cubex", busy("c", [0.5, 0.2], second=0.0012)))
    assert changes(diff("a.cubex", "b.cubex", "--focus", "g")) == []
    shared_core = busy("s", [0.25, 0.3], spike=0.001)
    assert not diff("a.cubex", shared_core)["has_regression"]
    assert diff("a.cubex", "--vs", shared_core, busy("t", [0.25, 0.3], spike=0.001))["has_regression"]
    # Slow calls in one function alone, or much slower ones without spikes, are the program's own.
    assert ("regression", "path", "main/g") in changes(diff("a.cubex", busy("d", [0.02, 0.9])))
    assert ("regression", "path", "main/g") in changes(diff("a.cubex", busy("e", [0.4, 0.9], spike=0.002)))


def test_what_comes_with_the_scale_is_no_regression():
    before = write_run("a", {"main": 0, "main/read": 1, "main/work": 8, "main/MPI_Bcast": 0.1}, 2)
    after = write_run("b", {"main": 0, "main/read": 1, "main/work": 2, "main/MPI_Bcast": 0.5}, 8)
    difference = diff(before, after)
    assert changes(difference) == [("scale", "path", "main/read"), ("scale", "path", "main/MPI_Bcast")]
    assert not difference["has_regression"]
    assert ("improvement", "path", "main/work") in changes(diff(before, after, "--scaling", "weak"))


@needs_shared
def test_every_public_profile_equals_itself():
    for path in sorted((SHARED / "public" / "cubex").glob("*/*.cubex")):
        metric = {"otfprofiler-result": "met_time", "pycubexr-value-types": "DOUBLE"}.get(path.parent.name, "time")
        difference = diff(path, path, "--threshold=0", "--min-share=0", "-m", metric)
        assert changes(difference) == [] and not difference["has_regression"], path


@pytest.mark.parametrize("words, message", [
    ("a.cubex", "expected two runs"),
    ("a.cubex a.cubex a.cubex", "expected two runs"),
    ("a.cubex a.cubex --vs", "expected two runs"),
    ("a.cubex absent", "cannot read absent"),
    ("a.cubex a.cubex --threshold -3", "expected a percentage"),
    ("a.cubex a.cubex --scaling up", "expected strong or weak"),
    ("a.cubex a.cubex -m speed", "a.cubex: there is no metric 'speed'"),
    ("a.cubex wide.cubex --vs a.cubex", "no repetition"),
    ("a.cubex cut.cubex", "cut.cubex: the run did not finish"),
    ("a.cubex other.cubex", "no function in common"),
    ("a.cubex a.cubex -o absent/page.html", "absent/page.html"),
])
def test_refusals(words, message):
    write_run("a", PROGRAM)
    write_run("wide", PROGRAM, 2)
    write_run("cut", PROGRAM, attributes={"Partitur::Partial": "killed"})
    write_run("other", {"p": 1, "p/q": 1})
    assert message in run(f"partitur diff {words}", status=1).stderr


def test_page(browser):
    name = "<img src=x onerror=alert(1)>"
    write_run("a", {**PROGRAM, f"main/{name}": 1}, 2)
    write_run("b", {**PROGRAM, f"main/{name}": 2}, 2, visits={"main/tiny": 7})
    run("partitur diff a.cubex b.cubex -o diff.html", status=2)
    assert name not in Path("diff.html").read_text()
    browser.open("diff.html")
    assert browser.texts("[role=tab]") == ["Difference"]
    assert browser.texts(".changes .regression b") == [name]
    browser.click(".changes .regression")
    assert browser.texts(".row[aria-selected=true] :is(.name, .pair span)") == [name, "1.00 s", "2.00 s", "+100.0%"]
    browser.click(".total[title=visits]")
    assert browser.texts(".row .name")[2] == "tiny" and "+600.0%" in browser.texts(".row .pair")[2]


def test_a_deep_tree(browser):
    paths = [(depth, "down") for depth in range(100_000)]
    for name, last in ("a", 1.0), ("b", 1.5):
        write_cubex(f"{name}.cubex", paths, {"time": [[1e-6]] * (len(paths) - 1) + [[last]]})
    assert [change["after"] for change in diff("a.cubex", "b.cubex", "-o", "diff.html")["changes"]] == [1.5]
    browser.open("diff.html")
    browser.click(".changes .regression")
    assert browser.texts(".row[aria-selected=true] .pair span")[-1] == "+50.0%"


def test_the_page_replaces_no_pipe(in_empty_folder):
    write_run("a", PROGRAM)
    os.mkfifo("pipe")
    assert "not a regular file" in run("partitur diff -o pipe a.cubex a.cubex", status=1).stderr
    assert Path("pipe").is_fifo()


@pytest.mark.parametrize("value", ["nan", "inf"])
def test_a_time_that_is_no_number_is_no_improvement(in_empty_folder, value):
    write_run("a", PROGRAM)
    write_run("b", {**PROGRAM, "main/step/force": float(value)})
    assert "b.cubex: the metric 'time' has values" in run("partitur diff a.cubex b.cubex", status=1).stderr
