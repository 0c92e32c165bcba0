"""`scorep --instrument-filter` gives what the same filter gives at run time, but leaves no hooks."""

import re
from pathlib import Path

import pytest

from harness import run
from measuring import build, measure, name_filter, visits, write


def option(rules):
    return f"--instrument-filter={name_filter(rules)['SCOREP_FILTERING_FILE']}"


@pytest.mark.parametrize("compiler, source, flags, rules", [
    ("gcc", "visits.c", "-O2", "EXCLUDE * INCLUDE main twin_? countdown EXCLUDE twin_b count*"),
    ("gcc", "visits.c", "-O2 -fPIC -mcmodel=large", "EXCLUDE twin_a countdown"),
    ("gcc", "visits.c", "-O2 -fno-pie -no-pie -ffunction-sections -g -gz", "EXCLUDE main"),
    ("clang", "visits.c", "-O0 -Werror", "EXCLUDE twin_a countdown"),
    ("g++", "unwinding.cpp", "-O0", r"EXCLUDE * INCLUDE int\ main(int,\ char**) catcher thrower std::sort"),
    ("clang++", "unwinding.cpp", "-O2", "EXCLUDE MANGLED _Z7catcherv"),
    ("gfortran", "visits.f90", "-O2", "EXCLUDE *::* solver"),
])
def test_same_as_at_run_time(compiler, source, flags, rules):
    build(compiler, source, *flags.split())
    everything, expected = visits(measure()), visits(measure(**name_filter(rules)))
    build(f"{option(rules)} {compiler}", source, *flags.split())
    assert visits(measure()) == expected != everything


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_each_object_has_its_own_and_keeps_no_hooks(compiler, monkeypatch):
    Path("tmp").mkdir()
    monkeypatch.setenv("TMPDIR", "tmp")
    for name in "abc":
        write(f"{name}.c", f"static void helper(void) {{}}\nvoid {name}(void) {{ helper(); }}")
    write("main.c", "void a(void), b(void), c(void);\nint main(void) { a(); b(); c(); }")
    write("files.filter", "SCOREP_FILE_NAMES_BEGIN EXCLUDE */a.c */b.c SCOREP_FILE_NAMES_END")
    run(f"scorep --instrument-filter=files.filter {compiler} -flto -c a.c c.c")
    run(f"scorep {compiler} -c b.c")
    run(f"scorep {option('EXCLUDE main helper')} {compiler} -MMD main.c a.o b.o c.o -o app")
    assert visits(measure()) == {"b": 1, "b/helper": 1, "c": 1, "c/helper": 1}
    assert len(re.findall(r"\t(call|bl)\s", run("objdump -d a.o").stdout)) == 1
    assert Path("app.d").read_text() == "app: main.c\n" and not list(Path("tmp").iterdir())


def test_compiler_cache_hears_of_the_filter():
    write("main.c", "int main(void) {}")
    Path(write("ccache", '#!/bin/sh\necho "$CCACHE_EXTRAFILES"\nexec "$@"\n')).chmod(0o755)
    result = run(f"scorep {option('EXCLUDE main')} ./ccache gcc -c main.c", CCACHE_EXTRAFILES="other")
    assert result.stdout == "other:names.filter\n"


def test_unusable_filter():
    write("main.c", "int main(void) {}")
    assert "names.filter:1" in run(f"scorep {option('EXCLUDES main')} gcc -c main.c", status=1).stderr
    assert "absent: No such file" in run("scorep --instrument-filter=absent gcc -c main.c", status=1).stderr
    assert not Path("main.o").exists()
