"""`scorep --pomp`: directives become regions, and all else in the file stays as it is."""

from pathlib import Path

import pytest

from harness import run
from measuring import build, measure, visits, write

C_PROGRAM = """#include <stdio.h>
#include <omp.h>
#include "limit.h"
int search(int x);
int search(int x)
{
#pragma pomp inst begin(seek)
    if (x >= LIMIT) {
#pragma pomp inst altend(seek)
        return 1;
    }
  #  pragma pomp inst end(seek)
    return 0;
}
int main(void)
{
    int found = 0;
#pragma pomp inst init
#pragma omp parallel num_threads(2) \\
    reduction(+ : found)
    {
#pragma pomp inst begin(team)
        found += search(omp_get_thread_num()) + search(LIMIT);
#pragma pomp inst end(team)
    }
#pragma pomp inst off
    search(0);
#pragma pomp inst on
    printf("%d %s %d\\n", found, __FILE__, __LINE__);
    return 0;
}"""

FORTRAN_PROGRAM = """      subroutine search(x, found)
!$    use omp_lib
      implicit none
      integer x, found
      include 'limit.inc'
!POMP$ INST BEGIN(seek)
      if (x .ge. limit) then
        found = found + 1
!POMP$ INST ALTEND(seek)
        return
      end if
!POMP$ INST END(seek)
      end
      program trial
      implicit none
      integer found
!POMP$ INST INIT
      found = 0
!$OMP PARALLEL num_threads(2) reduction(+:found)
!$pomp inst begin(team)
      call search(0, found)
      call search(9, found)
!$pomp inst end(team)
!$OMP END PARALLEL
      print '(i1,a)', found, ' /* o' // 'k'
      end
"""


@pytest.fixture(autouse=True)
def folders(monkeypatch):
    Path("my src").mkdir()
    Path("tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("tmp").resolve()))
    write("my src/limit.h", "#define LIMIT 9\n")
    write("my src/limit.inc", "      integer, parameter :: limit = 9\n")


def places(profile, *names):
    return [(profile.regions[name].get("mod"), int(profile.regions[name].get("begin"))) for name in names]


def files():
    return sorted(str(path) for path in Path().rglob("*") if path.is_file())


@pytest.mark.parametrize("compiler, name, line_end", [("gcc", "a.c", "\n"), ("g++", "a.cpp", "\r\n"),
                                                      ("clang", "a.c", "\n")])
def test_c(compiler, name, line_end):
    source = write(f"my src/{name}", C_PROGRAM.replace("\n", line_end))
    before = files()
    assert run(["scorep", "--pomp", compiler, *"-O2 -fopenmp -Wall -Wextra -Wmissing-declarations -Werror".split(),
                source, "-o", "app"]).stderr == ""
    assert files() == sorted([*before, "app"])
    profile = measure()
    search, team = "search(int)" if compiler == "g++" else "search", f"main/!$omp parallel @{name}:19/team"
    counts = visits(profile)
    assert (counts[team], counts[f"{team}/{search}/seek"], counts[f"main/{search}"]) == (2, 4, 1)
    assert f"main/{search}/seek" not in counts
    assert places(profile, "seek", "team") == [(str(Path(source).resolve()), line) for line in (7, 22)]
    assert run("./app").stdout == f"2 {source} 29\n"


@pytest.mark.parametrize("name", ["a.f", "a.f90", "a.F90"])
def test_fortran(name):
    text = FORTRAN_PROGRAM.replace("!POMP", "CPOMP") if name == "a.f" else FORTRAN_PROGRAM
    source = write(f"my src/{name}", text)
    before = files()
    assert run(["scorep", "--pomp", "gfortran", "-O2", "-fopenmp", "-Wall", "-Wextra", "-c", source]).stderr == ""
    assert files() == sorted([*before, "a.o"])
    run("scorep gfortran -fopenmp a.o -o app")
    profile = measure()
    team = f"trial/!$omp parallel @{name}:19/team"
    assert (visits(profile)[team], visits(profile)[f"{team}/search/seek"]) == (2, 4)
    assert places(profile, "search", "seek", "team") == [(str(Path(source).resolve()), line) for line in (1, 6, 20)]
    assert run("./app").stdout == "2 /* ok\n"


def test_modern_literals():
    build("--pomp g++", write("a.cpp", r"""#include <cstdio>
        const char *text = u8R"x( " /* )" it's
#pragma pomp inst begin(quoted)
)x";
        int main() {
            int number = 0x1'F;
#pragma pomp inst begin(real)
            printf("%d%c%s", number, u'"', text);
#pragma pomp inst end(real)
        }"""))
    assert visits(measure()) == {"main": 1, "main/real": 1}
    assert run("./app").stdout == """31" " /* )" it's\n#pragma pomp inst begin(quoted)\n"""


def test_directives_are_off_by_default():
    build("gcc", write("my src/a.c", C_PROGRAM), "-fopenmp")
    assert {"search", "seek", "team"} & measure().regions.keys() == {"search"}


def test_dependencies_name_the_original():
    source = write("my src/a.c", C_PROGRAM)
    run(["scorep", "--pomp", "gcc", "-MMD", "-MP", "-c", source])
    rules = Path("a.d").read_text()
    assert rules.startswith("a.o: ") and r"my\ src/a.c" in rules and r"my\ src/limit.h" in rules
    assert run("make -q -f a.d a.o").stderr == "" and "partitur-" not in rules


def test_mistakes_name_the_original():
    write("wrong.c", "int main(void) {\n#pragma pomp inst begin(a)\nmissing;\n#pragma pomp inst end(a)\n}\n")
    write("open.c", "int main(void) {\n#pragma pomp inst begin(a)\n}\n")
    assert "\nwrong.c:3:1: error" in run("scorep --pomp gcc -c wrong.c", status=1).stderr
    assert "open.c:2" in run("scorep --pomp gcc -c open.c", status=1).stderr
    assert not list(Path("tmp").iterdir())


@pytest.mark.parametrize("compiler", ["gcc", "clang++ -x c++"])
def test_directives_in_headers(compiler):
    Path("api").mkdir()
    write("api/outer.h", '#pragma once\n#include "inner.h" /* a comment\n*/\n#include "outer.h"\n')
    write("api/value.h", "#define VALUE 0\n")
    write("api/inner.h", """#ifndef INNER
        #define INNER
        #include "value.h"
        static inline int inner(void) {
        #pragma pomp inst begin(inside)
            puts(__FILE__);
        #pragma pomp inst end(inside)
            return VALUE;
        }
        #endif""")
    source = write("my src/a.c", """#include <stdio.h>
        #include <api/outer.h>
        #include "../api/inner.h"
        int main(void) { return inner() + inner(); }""")
    build(f"--pomp {compiler} -Wall -Werror -I . -MMD -MP", source)
    profile = measure()
    assert [count for path, count in visits(profile).items() if path.endswith("/inside")] == [2]
    assert places(profile, "inside") == [(str(Path("api/inner.h").resolve()), 5)]
    assert Path(run("./app").stdout.splitlines()[0]).samefile("api/inner.h")
    rules = Path("app.d").read_text()
    assert all(f"api/{name}.h" in rules for name in ("outer", "inner", "value")) and "partitur-" not in rules


@pytest.mark.parametrize("name, line", [("a.f", "      include 'step.inc'"), ("a.f90", "INCLUDE 'step.inc' ! twice"),
                                        ("a.F90", '#include "step.inc"')])
def test_directives_in_fortran_includes(name, line):
    write("my src/step.inc", "!POMP$ INST BEGIN(step)\n      n = n + 1\n!POMP$ INST END(step)\n")
    build("--pomp gfortran", write(f"my src/{name}", f"""      program trial
      implicit none
      integer n
      n = 0\n{line}\n{line}
      print '(i1)', n
      end\n"""))
    assert visits(measure())["trial/step"] == 2 and run("./app").stdout == "2\n"
