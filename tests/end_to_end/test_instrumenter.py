"""`scorep` fits any compile or link command, and is otherwise invisible."""

from pathlib import Path

import pytest

from harness import run
from measuring import build, measure, name_filter, visits, write

MAIN = "int part(int);\nint main(int count, char **words) { return part(count) - 2; }\n"
PART = "int part(int x) { return x + 1; }\n"
BOTH = {"main": 1, "main/part": 1}


@pytest.fixture(autouse=True)
def sources():
    write("main.c", MAIN)
    write("part.c", PART)


@pytest.mark.parametrize("compiler", ["gcc", "cc", "clang", "mpicc.openmpi", "mpicc.mpich", "env LC_ALL=C gcc"])
def test_separate_steps_and_static_library(compiler):
    assert run(f"scorep {compiler} -Werror -O2 -c main.c part.c").stderr == ""
    run("ar rcs libpart.a part.o")
    assert run(f"scorep {compiler} -Werror main.o -L. -lpart -o app").stderr == ""
    assert visits(measure()) == BOTH


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("library_linker, program_linker", [("scorep", "scorep"), ("env", "scorep"), ("scorep", "env")])
def test_shared_library(compiler, library_linker, program_linker):
    run(f"scorep {compiler} -O2 -fPIC -c part.c")
    run(f"{library_linker} {compiler} -shared part.o -o libpart.so")
    run(f"{program_linker} {compiler} main.c -L. -lpart -Wl,-rpath,$ORIGIN -o app")
    assert visits(measure()) == (BOTH if program_linker == "scorep" else {"part": 1})


def test_library_that_jumps():
    write("jump.c", "#include <setjmp.h>\nint part(int x) { jmp_buf b; if (!setjmp(b)) longjmp(b, 1); return 2; }")
    run("gcc -shared -fPIC -nostdlib jump.c -o libjump.so")
    build("gcc", "main.c", "./libjump.so")
    assert visits(measure()) == {"main": 1}


def test_link_time_optimisation_in_separate_steps():
    run("scorep gcc -O3 -flto -c main.c part.c")
    run("scorep gcc -O3 -flto main.o part.o -o app")
    profile = measure()
    assert visits(profile) == BOTH
    assert profile.regions["part"].get("mod") == str(Path("part.c").resolve())


@pytest.mark.parametrize("flags", ["-E", "-E -P -dM", "-M", "-MM -MT target", "-fsyntax-only", "--version"])
def test_commands_that_make_no_code_get_only_our_headers(flags):
    assert run(f"scorep gcc {flags} main.c").stdout == run(f"gcc {flags} main.c").stdout
    headers = run("scorep-config --cppflags").stdout
    assert run(f"scorep --dry-run gcc {flags} main.c").stdout == f"gcc {flags} main.c {headers}"


def test_dependency_files():
    run("gcc -MD -MF plain.d -c main.c")
    run("scorep gcc -MD -c main.c")
    assert Path("main.d").read_text() == Path("plain.d").read_text()


def test_assembly_passes_through():
    write("bare.s", ".globl bare\nbare: ret\n")
    assert run("scorep --dry-run clang -c bare.s").stdout == "clang -c bare.s\n"


def test_blanks_quotes_and_response_files():
    Path("my sources").mkdir()
    write("my sources/it's.c", '#include <stdio.h>\nint part(int x) { puts(TEXT); return x + 1; }')
    write("inner.rsp", "-s\r\n-O2\r\n")
    write("outer.rsp", '@inner.rsp main.c "my sources/it\'s.c"')
    run(["scorep", "gcc", '-DTEXT="a b $HOME;"', "@outer.rsp", "-o", "my app"])
    assert run(["./my app"]).stdout == "a b $HOME;\n"
    assert visits(measure(["./my app"])) == BOTH

    write("compile.rsp", "-c main.c")
    assert run("scorep --dry-run gcc @compile.rsp").stdout.startswith("gcc @compile.rsp -I")


def test_language_option_and_unusual_names():
    write("source.txt", MAIN + PART)
    run("scorep gcc -x c source.txt -o app")
    assert visits(measure()) == BOTH


def test_messages_and_status_pass_through():
    write("wrong.c", "int main(void) { int unused; return missing; }")
    plain, instrumented = (run(f"{prefix} gcc -Wall -c wrong.c", status=1) for prefix in ("env", "scorep"))
    assert instrumented.stderr == plain.stderr


@pytest.mark.parametrize("command, message", [
    ("scorep", "Usage"),
    ("scorep --no-such-option gcc main.c", "--no-such-option"),
    ("scorep no-such-compiler -c main.c", "no-such-compiler"),
    ("scorep mpicc -static main.c part.c", "-static"),
])
def test_bad_commands(command, message):
    assert message in run(command, status=1).stderr


def test_large_inline_functions_do_not_appear():
    steps = "".join(f"x[{i % 7}] += x[{i % 5}] * {i}.5;" for i in range(100))
    write("one.c", f"""
        double x[7];
        static inline void large(void) {{ {steps} }}
        static void shown(int count) {{ while (count--) large(); }}
        int main(int count, char **words) {{ shown(count + 9); }}""")
    build("gcc", "one.c", "-O2")
    assert visits(measure()) == {"main": 1, "main/shown": 1}


def test_keep_inlining_and_nocompiler():
    write("one.c", "static " + PART + MAIN.replace("int part(int);", ""))
    build("--keep-inlining gcc", "one.c", "-O2")
    assert visits(measure()) == {"main": 1}
    build("--nocompiler gcc", "one.c")
    assert visits(measure()) == {}


def test_stripped_later():
    run("scorep gcc main.c part.c -o app")
    run("strip app")
    assert run("./app", SCOREP_EXPERIMENT_DIRECTORY="experiment").stderr.count("no symbols") == 1


def test_indirect_functions():
    build("gcc", write("clones.c", """__attribute__((target_clones("avx2", "default")))
        int part(int x) { return x + 1; }
        int main(int count, char **words) { return part(count) - 2; }"""), "-O2")
    assert visits(measure()) == BOTH


@pytest.mark.parametrize("flags", ["-O0", "-O2 -pipe -fPIC -fno-plt", "-O2 -flto"])
def test_intel_syntax(flags):
    write("part.c", 'int part(int x) { __asm__ volatile("add %0, 1" : "+r"(x)); return x; }')
    run(f"scorep gcc -masm=intel {flags} -c main.c part.c")
    run(f"scorep gcc -masm=intel {flags} main.o part.o -o app")
    assert visits(measure()) == BOTH


@pytest.mark.parametrize("options", [[], ["--instrument-filter=names.filter"]])
def test_a_parent_that_ignores_its_children(options):
    name_filter("EXCLUDE other")
    run(["env", "--ignore-signal=CHLD", "scorep", *options, "gcc", write("main.c", "int main(void) {}"), "-o", "app"])
    assert visits(measure()) == {"main": 1}
