"""Wrappers, scorep-config, the packages for CMake and pkg-config, and an installation that has been moved."""

import os
from pathlib import Path

import pytest

from harness import BUILD, run
from measuring import build, measure, visits, write

PART = """#include <scorep/SCOREP_User.h>
int part(int x)
{
    SCOREP_USER_REGION_BY_NAME_BEGIN("phase", SCOREP_USER_REGION_TYPE_COMMON)
    SCOREP_USER_REGION_BY_NAME_END("phase")
    return x;
}
"""
MAIN = "int part(int);\nint main(void) { return part(0); }\n"
MPI_MAIN = "#include <mpi.h>\nint part(int);\nint main(void) { MPI_Init(0, 0); MPI_Finalize(); return part(0); }\n"
FUNCTIONS = {"main": 1, "main/part": 1}
WITH_REGION = {**FUNCTIONS, "main/part/phase": 1}
WITH_MPI = {**WITH_REGION, "main/MPI_Init": 1, "main/MPI_Finalize": 1}


@pytest.fixture(autouse=True)
def sources():
    write("part.c", PART)
    write("main.c", MAIN)
    write("mpi_main.c", MPI_MAIN)


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installation")
    run(["cmake", "--install", BUILD, "--prefix", folder / "first"])
    return (folder / "first").rename(folder / "moved")


def experiments():
    return list(Path().rglob("scorep.cfg"))


@pytest.mark.parametrize("command, expected", [
    ("scorep gcc", FUNCTIONS), ("scorep --user gcc", WITH_REGION), ("scorep --user --nouser gcc", FUNCTIONS),
    ("skin --user clang", WITH_REGION), ("scalasca -instrument --user gcc", WITH_REGION), ("scorep-gcc", FUNCTIONS),
    ("scorep scorep-gcc", FUNCTIONS),
    ("scorep --memory --io=posix --mutex=none --kokkos --nocuda --preprocess --thread=none --mpp=none gcc", FUNCTIONS)])
def test_ways_to_instrument(command, expected):
    assert run(f"{command} -Werror main.c part.c -o app").stderr == ""
    assert visits(measure()) == expected


def test_preprocessing_sees_the_macros():
    assert "RegionByNameBegin(\"phase\"" in run("scorep --user gcc -E part.c").stdout
    assert "phase" not in run("scorep gcc -E part.c").stdout


def test_unsupported_option_warns_when_linking():
    assert run("scorep --hip gcc -c main.c part.c").stderr == ""
    assert "--hip is not supported" in run("scorep --hip gcc main.o part.o -o app").stderr
    assert visits(measure()) == FUNCTIONS


def test_wrapper_variables():
    write("main.c", MAIN.replace("0", "ZERO"))
    run("scorep-wrapper --create mpicc.mpich .")
    run("./scorep-mpicc.mpich main.c part.c -o app", SCOREP_WRAPPER_INSTRUMENTER_FLAGS=" --user\t--nocompiler",
        SCOREP_WRAPPER_COMPILER_FLAGS="-DZERO=0  -O2")
    assert visits(measure()) == {"phase": 1}
    run("scorep-gcc -DZERO -c main.c", SCOREP_WRAPPER="off")
    assert "partitur" not in run("nm main.o").stdout
    assert "File exists" in run("scorep-wrapper --create mpicc.mpich .", status=1).stderr
    assert "without a directory" in run("scorep-wrapper --create /usr/bin/gcc .", status=1).stderr


def test_scalasca_dispatches():
    assert run("scalasca -n -analyze -t mpirun ./app").stdout == f"{BUILD.resolve()}/bin/scan -t mpirun ./app\n"
    build("gcc", "main.c", "part.c")
    run("scalasca --analyze ./app", SCOREP_EXPERIMENT_DIRECTORY="experiment")
    run("scalasca -examine -s experiment")
    assert Path("experiment/summary.cubex").exists()
    assert "-explain" in run("scalasca -explain", status=1).stderr


@pytest.mark.parametrize("compiler, options", [("mpicc", "--mpp=mpi"), ("mpicc.mpich", "--for=mpicc.mpich")])
def test_config_gives_the_instrumenters_flags(compiler, options):
    answers = run(f"scorep-config --user {options} --cflags --ldflags --libs").stdout
    flags, linker_flags, libraries = answers.splitlines()
    assert run(f"scorep --user --dry-run {compiler} -c part.c").stdout == f"{compiler} -c part.c {flags}\n"
    run(f"{compiler} {flags} -c mpi_main.c part.c")
    run(f"{compiler} mpi_main.o part.o {linker_flags} {libraries} -o app")
    assert visits(measure()) == WITH_MPI


def test_config_preloads():
    run("mpicc mpi_main.c part.c -o app " + run("scorep-config --cppflags").stdout)
    libraries = run("scorep-config --mpp=mpi --preload-libs").stdout.strip()
    profile = measure(["mpirun", "-np", "2", "-x", f"LD_PRELOAD={libraries}", "./app"])
    assert visits(profile) == {"MPI_Init": 2, "MPI_Finalize": 2}
    assert run("scorep-config --user").stdout == ""
    assert "--cflag" in run("scorep-config --cflag", status=1).stderr


def test_cmake_through_the_wrappers():
    write("extra.f90", "subroutine extra\nend\n")
    write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.20)
        project(trial C Fortran)
        include(CheckCSourceRuns)
        check_c_source_runs("#include <scorep/SCOREP_User.h>\\nint main(void) { return 0; }" RUNS)
        find_package(MPI REQUIRED COMPONENTS C)
        find_package(OpenMP REQUIRED COMPONENTS C)
        if(NOT RUNS OR "${CMAKE_C_IMPLICIT_LINK_LIBRARIES}${CMAKE_Fortran_IMPLICIT_LINK_LIBRARIES}" MATCHES partitur)
            message(FATAL_ERROR "The trials went wrong")
        endif()
        add_library(part SHARED part.c extra.f90)
        add_executable(app mpi_main.c)
        target_link_libraries(app part MPI::MPI_C OpenMP::OpenMP_C)""")
    flags = {"SCOREP_WRAPPER_INSTRUMENTER_FLAGS": "--user"}
    run("cmake -S . -B out -DCMAKE_C_COMPILER=scorep-gcc -DCMAKE_Fortran_COMPILER=scorep-gfortran", **flags)
    run("cmake --build out", **flags)
    assert experiments() == [] and visits(measure("out/app")) == WITH_MPI


def test_autoconf_through_the_wrappers():
    run("scorep --user gcc -c part.c")
    run("ar rcs libpart.a part.o")
    write("configure.ac", """AC_INIT([trial], [1])
AC_PROG_CC
AC_CHECK_LIB([part], [part], [], [AC_MSG_ERROR([an instrumented library does not link])])
AC_RUN_IFELSE([AC_LANG_PROGRAM([], [return part(0);])], [], [AC_MSG_ERROR([a trial does not run])], [false])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
""")
    write("Makefile.in", "app: mpi_main.c\n\t@CC@ @CFLAGS@ mpi_main.c @LDFLAGS@ @LIBS@ -o app\n")
    run("autoconf")
    run("./configure CC=scorep-mpicc LDFLAGS=-L.")
    run("make")
    assert experiments() == [] and visits(measure()) == WITH_MPI


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_cmake_package(moved, generator):
    write("marked.F90", """#include "scorep/SCOREP_User.inc"
program marked
SCOREP_USER_REGION_BY_NAME_BEGIN("phase", SCOREP_USER_REGION_TYPE_COMMON)
SCOREP_USER_REGION_BY_NAME_END("phase")
end
""")
    write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.20)
        project(trial C Fortran)
        find_package(Partitur 0.1 REQUIRED)
        add_library(part STATIC part.c)
        add_executable(app main.c)
        target_link_libraries(app part)
        add_executable(marked marked.F90)
        foreach(target part app marked)
            partitur_instrument(${target} --user)
        endforeach()
        add_executable(by_hand main.c part.c)
        target_link_libraries(by_hand Partitur::user)""")
    run(["cmake", "-S", ".", "-B", "out", "-G", generator, f"-DCMAKE_PREFIX_PATH={moved}"])
    run("cmake --build out")
    assert [visits(measure(f"out/{name}")) for name in ("app", "by_hand", "marked")] == [
        WITH_REGION, {"phase": 1}, {"marked": 1, "marked/phase": 1}]


def test_pkg_config(moved):
    flags = run("pkg-config --cflags --libs partitur", PKG_CONFIG_PATH=moved / "lib/pkgconfig").stdout
    run(f"gcc main.c part.c {flags} -o app")
    assert visits(measure()) == {"phase": 1}


def test_moved_installation_stands_alone(moved):
    assert not [path for path in moved.rglob("*") if moved not in path.resolve(strict=True).parents]
    assert {path.name for path in (moved / "bin").iterdir()} == {path.name for path in (BUILD / "bin").iterdir()}
    run("scorep-mpicc mpi_main.c part.c -o app", PATH=f"{moved}/bin:{os.environ['PATH']}",
        SCOREP_WRAPPER_INSTRUMENTER_FLAGS="--user")
    assert str(BUILD) not in run("ldd app").stdout and visits(measure()) == WITH_MPI
