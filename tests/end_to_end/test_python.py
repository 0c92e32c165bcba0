"""What Score-P's Python bindings rely on. They read our commands' output, preload the runtime with a small library of
their own, and call the user API; these tests do the same through ctypes."""

import importlib.util
import re
import sys

import pytest

from harness import run
from measuring import measure, visits, write

PRELUDE = """import contextlib, ctypes, os, threading
del os.environ["LD_PRELOAD"]
api = ctypes.CDLL(None)
@contextlib.contextmanager
def region(name):
    handle = ctypes.c_void_p()
    api.SCOREP_User_RegionInit(ctypes.byref(handle), None, None, name.encode(), 1, b"app.py", 1)
    api.SCOREP_User_RegionEnter(handle)
    yield
    api.SCOREP_User_RegionEnd(handle)
"""


def preloading(*options):
    """The start of a command that runs Python as the bindings do."""
    def ask(*query):
        return run(["scorep-config", *options, "--user", *query]).stdout

    ask()
    flags = re.findall(r" (-(?:[lL]|Wl)[/+-@.\w]*)", " " + ask("--ldflags"))
    libraries = re.findall(r" (-l[/+-@.\w]*)", " " + ask("--libs") + " " + ask("--mgmt-libs"))
    run(["gcc", "-shared", "-fPIC", write("init.c", ask("--adapter-init")), "-o", "libscorep_init.so",
         "-Wl,-no-as-needed", *libraries, *flags])
    return ["env", f"LD_PRELOAD={ask('--preload-libs').strip()} ./libscorep_init.so", sys.executable]


def test_what_their_installation_reads():
    assert float(re.search("[0-9.]+", run("scorep --version").stdout).group()) == 9.0
    (headers, *_) = re.findall(r"-I(\S+)", run("scorep-config --cflags").stdout)
    run(["g++", "-c", f"-I{headers}", write("bindings.cpp", """#include <scorep/SCOREP_User_Functions.h>
        #include <scorep/SCOREP_User_Variables.h>
        SCOREP_User_ParameterHandle handle = SCOREP_USER_INVALID_PARAMETER;""")])
    run("scorep-config")


def test_threads_and_an_early_end():
    write("app.py", PRELUDE + """
def work():
    with region("work"): pass
with region("module"):
    threads = [threading.Thread(target=work) for _ in range(3)]
    for thread in threads: thread.start()
    for thread in threads: thread.join()
    api.SCOREP_FinalizeMeasurement()
    work()
""")
    counts = visits(measure([*preloading(), "app.py"]))
    assert counts["module"] == 1 and sum(count for path, count in counts.items() if path.endswith("work")) == 3


@pytest.mark.skipif(not importlib.util.find_spec("mpi4py"), reason="mpi4py is absent")
def test_mpi4py():
    write("app.py", PRELUDE + """
from mpi4py import MPI
with region("exchange"):
    MPI.COMM_WORLD.Bcast(bytearray(100))
""")
    profile = measure(["mpirun", "-np", "2", *preloading("--mpp=mpi"), "app.py"])
    assert visits(profile)["exchange/MPI_Bcast"] == 2
    assert profile.values("bytes_received", rank=1)["exchange/MPI_Bcast"] == 100


def test_scan_accepts_the_bindings():
    assert "python3 -u -m scorep app.py" in run("scan -n mpirun -np 2 python3 -u -m scorep app.py").stderr
    assert "not instrumented" in run("scan -n mpirun -np 2 python3 app.py -m scorep", status=1).stderr
