"""POSIX and stdio calls, and the heap."""

from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import run
from measuring import TRACING, build, measure, visits, write
from trace_reader import Trace

IO, MEMORY = {"SCOREP_IO_POSIX": "true"}, {"SCOREP_MEMORY_RECORDING": "true"}
JEMALLOC = Path("/usr/lib/x86_64-linux-gnu/libjemalloc.so.2")


def short(values):
    """By the last two names of each path."""
    return {"/".join(path.split("/")[-2:]): value for path, value in values.items()}


@pytest.mark.parametrize("flags", ["-O0", "-O2 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64 -fno-plt -Wl,-z,now"])
def test_files_and_bytes(flags):
    build("gcc", "files.c", *flags.split())
    assert set(visits(measure())) == {"main", "main/descriptors", "main/streams", "main/on_signal"}
    profile = measure(**IO, **TRACING)
    assert short(profile.values("io_bytes_written")) == {
        "descriptors/write": 100, "descriptors/pwrite": 20, "descriptors/pwritev": 7, "streams/fprintf": 9,
        "streams/fwrite": 20, "streams/fputc": 1, "on_signal/write": 7}
    assert short(profile.values("io_bytes_read")) == {
        "descriptors/read": 10, "descriptors/readv": 7, "descriptors/pread": 27, "streams/fscanf": 4,
        "streams/fgets": 5, "streams/fread": 21}
    assert [(profile.regions[name].findtext("paradigm"), profile.regions[name].findtext("role"))
            for name in ("read", "fopen")] == [("io", "file io"), ("io", "file io metadata")]

    trace = Trace("experiment")
    assert trace.visits() == visits(profile)
    posix, stdio = f"[POSIX I/O]file://{Path.cwd()}/posix.dat", f"[ISO C I/O]file://{Path.cwd()}/stdio.dat"
    assert [(event.kind, event["handle"]) for event in trace.select("IO_CREATE_HANDLE", "IO_DESTROY_HANDLE")] == [
        ("IO_CREATE_HANDLE", posix), ("IO_DESTROY_HANDLE", posix), ("IO_DESTROY_HANDLE", posix),
        ("IO_CREATE_HANDLE", stdio), ("IO_DESTROY_HANDLE", stdio)]
    assert [event["bytes_result"] for event in trace.select("IO_OPERATION_COMPLETE") if event["handle"] == posix] == [
        100, 20, 7, 10, 7, 27, 0]
    assert [event.fields.get("Offset") for event in trace.select("IO_OPERATION_BEGIN")][:3] == [None, 100, 120]
    assert [event["file"] for event in trace.select("IO_DELETE_FILE")] == [f"file://{Path.cwd()}/posix.dat"]
    run("scout experiment/traces.otf2")
    run("square -s experiment")
    assert "main/descriptors/write" in Cubex("experiment/summary.cubex").values("io_writing_time")


@pytest.mark.parametrize("compiler, preload", [
    ("g++", ""), ("clang++ -fno-pie -no-pie", ""), ("g++ -fno-pie -no-pie", JEMALLOC)])
def test_heap(compiler, preload):
    if preload and not preload.exists():
        pytest.skip("jemalloc is absent")
    build(compiler, "heap.cpp", "-std=c++17", "-fsized-deallocation", "-pthread")
    profile = measure(**MEMORY, **TRACING, LD_PRELOAD=preload)

    def values(metric):
        """Without the C++ library's own."""
        return short({path: value for path, value in profile.values(metric).items() if "/" in path})

    leaked = {"leak/malloc": 100, "leak/calloc": 30, "objects/operator new[](size_t,nothrow_t)": 7}
    assert values("bytes_leaked") == leaked
    assert {path: size for path, size in values("allocation_size").items() if path != "objects/malloc"} == {
        **leaked, "peak/malloc": 1000000, "peak/realloc": 2000000, "objects/operator new(size_t)": 8,
        "objects/operator new[](size_t)": 50, "objects/operator new(size_t,align_val_t)": 512,
        "hand_over/posix_memalign": 640, "read_line/malloc": 4}
    freed = values("deallocation_size")
    assert (freed["peak/realloc"], freed["peak/free"], freed["consume/free"]) == (1000000, 2000000, 640)
    peaks = values("maximum_heap_memory_allocated")
    assert max(peaks.values()) == peaks["peak/realloc"] == peaks["leak/malloc"] + 2000030
    assert profile.regions["malloc"].findtext("paradigm") == "memory"
    run("scout experiment/traces.otf2")
    assert max(Cubex("experiment/scout.cubex").values("maximum_heap_memory_allocated").values()) == max(peaks.values())


def test_fortran():
    build("gfortran", write("app.f90", """
        subroutine work()
            real(8), pointer :: lost(:)
            real(8), allocatable :: field(:)
            allocate(lost(1000), field(500))
            field = 1
            open(10, file='field.dat', access='stream')
            write(10) field
            close(10)
        end
        call work()
        end"""))
    profile = measure(**MEMORY, **IO)
    assert short(profile.values("bytes_leaked"))["work/malloc"] == 8000
    assert short(profile.values("io_bytes_written")) == {"work/write": 4000}


@pytest.mark.parametrize("flag, text", [
    ("-static", ""), ("-O0", "void *__libc_malloc(size_t); void *malloc(size_t size) { return __libc_malloc(size); }")])
def test_heap_that_cannot_be_recorded(flag, text):
    build("gcc", write("own.c", f"#include <stdlib.h>\n{text}\nint main(void) {{ return !malloc(9); }}"), flag)
    (message,) = run("./app", SCOREP_EXPERIMENT_DIRECTORY="experiment", **MEMORY).stderr.splitlines()
    assert "the program has its own, or is linked statically" in message
    assert visits(Cubex("experiment/profile.cubex"))["main"] == 1


def test_mpi_keeps_its_own_calls_out():
    build("mpicc", write("ranks.c", """#include <mpi.h>
        #include <stdio.h>
        #include <stdlib.h>
        int main(void) {
            void *freed, *lost;
            MPI_File file;
            MPI_Init(0, 0);
            MPI_Alloc_mem(300, MPI_INFO_NULL, &freed);
            MPI_Alloc_mem(40, MPI_INFO_NULL, &lost);
            MPI_File_open(MPI_COMM_WORLD, "out", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
            MPI_File_write(file, "text", 4, MPI_CHAR, MPI_STATUS_IGNORE);
            MPI_File_close(&file);
            MPI_Free_mem(freed);
            puts("ok");
            MPI_Finalize();
            return !malloc(5);
        }"""))
    profile = measure("mpirun -np 2 ./app", **IO, **MEMORY, **TRACING, SCOREP_MPI_MEMORY_RECORDING="true",
                      SCOREP_MPI_ENABLE_GROUPS="default,misc")
    assert profile.values("io_bytes_written") == {"main/MPI_File_write": 8, "main/puts": 6}
    assert profile.values("bytes_leaked") == {"main/MPI_Alloc_mem": 80, "main/malloc": 10}
    assert profile.values("maximum_mpi_memory_allocated", rank=1) == {"main/MPI_Alloc_mem": 340}
    assert {path for path in visits(profile) if "MPI_" not in path.split("/")[-1]} == {
        "main", "main/puts", "main/malloc"}
    assert len(Trace("experiment").definitions["LOCATION"]) == 2


def test_unlocked_calls_and_children():
    build("gcc", write("app.c", """#include <fcntl.h>
        #include <stdio.h>
        #include <sys/wait.h>
        #include <unistd.h>
        void in_child(int file) { write(file, "child", 5); close(file); _exit(0); }
        int main(void) {
            int file = creat("data", 0600);
            if (vfork() == 0)
                in_child(file);
            wait(0);
            write(file, "own", 3);
            putc_unlocked(getc_unlocked(fopen("data", "r")), stdout);
        }"""))
    profile = measure(**IO, **TRACING)
    assert Path("data").read_text() == "childown" and "in_child" not in profile.regions
    assert profile.values("io_bytes_written") == {"main/write": 3, "main/putc_unlocked": 1}
    assert profile.values("io_bytes_read") == {"main/getc_unlocked": 1}
    assert len(Trace("experiment").definitions["IO_HANDLE"]) == 3
