"""The table of settings, as scorep-info, the manual and a running job show it."""

import re
from pathlib import Path

import pytest

from harness import ROOT, run
from measuring import TRACING, build, write

VALUES = "scorep-info config-vars --values"


def test_the_tables_have_every_setting():
    tables = run("scorep-info config-vars --markdown").stdout
    assert tables.count("\n| `") == run("scorep-info config-vars").stdout.count("Description:") > 60


def test_every_default_is_silent():
    listing = run("scorep-info config-vars --full").stdout
    defaults = dict(re.findall(r"^(\w+)\n.*\n.*\n +Default: `(.*)`$", listing, re.MULTILINE))
    assert len(defaults) == listing.count("Description:")
    result = run(VALUES, **defaults)
    assert (result.stdout, result.stderr) == (run(VALUES).stdout, "")


@pytest.mark.parametrize("name, given, shown", [
    ("PARTITUR_CHECKPOINT", "", "auto"), ("PARTITUR_CHECKPOINT", " 0.25 ", "0.25"), ("PARTITUR_CHECKPOINT", "0", "0"),
    ("SCOREP_KOKKOS_ENABLE", "YES,memcpy,~user", "regions,malloc,memcpy"), ("SCOREP_METRIC_PERF_SEP", "", "','"),
    ("SCOREP_METRIC_RUSAGE_PER_PROCESS", "ru_maxrss", "'ru_maxrss'"), ("SCOREP_IO_POSIX", "1", "true")])
def test_values(name, given, shown):
    assert f"{name}={shown}" in run(VALUES, **{name: given}).stdout.splitlines()


@pytest.mark.parametrize("seconds", ["-1", "5s", "nan", "1,5", ".", "0x10", "9" * 400])
def test_unusable_seconds(seconds):
    assert "PARTITUR_CHECKPOINT" in run(VALUES, status=1, PARTITUR_CHECKPOINT=seconds).stderr


@pytest.mark.parametrize("given, meant", [
    ("SCOREP_ENABLE_TRACE", "SCOREP_ENABLE_TRACING"), ("SCOREP_TRACING_ENABLE", "SCOREP_ENABLE_TRACING"),
    ("SCOREP_FILTER_FILE", "SCOREP_FILTERING_FILE"), ("SCOREP_EXPERIMENT_DIR", "SCOREP_EXPERIMENT_DIRECTORY"),
    ("SCOREP_TOTAL_MEMROY", "SCOREP_TOTAL_MEMORY"), ("SCOREP_verbose", "SCOREP_VERBOSE"),
    ("SCOREP_METRICS_PAPI", "SCOREP_METRIC_PAPI"), ("SCOREP_METRIC_PAPPI", "SCOREP_METRIC_PAPI"),
    ("SCOREP_CHECKPOINT", "PARTITUR_CHECKPOINT"), ("PARTITUR_ENABLE_TRACING", "SCOREP_ENABLE_TRACING")])
def test_suggestions(given, meant):
    warning = run(VALUES, **{given: "1"}).stderr
    assert warning == f"scorep-info: warning: {given} is not a setting. Did you mean {meant}?\n"


def test_what_stays_silent():
    names = ["MPI_ONLINE_ANALYSIS", "MPI_MAX_ACCESS_EPOCHS", "WRAPPER", "WRAPPER_COMPILER_FLAGS", "ROOT", "DIR", "HOME",
             "VERSION", "PYTHON_BINDINGS_TEMP_DIR", "METRIC_APAPI", "METRIC_X86_ENERGY_PLUGIN", "METRIC_PERFX",
             "METRIC_PERFX_SEP", "MPI_MAX_COMMUNICATORS", "PAGE_SIZE", "CUDA_BUFFER", "X" * 500]
    assert run(VALUES, **{f"SCOREP_{name}": "many" for name in names}, SCOREP_METRIC_PLUGINS="perfx",
               SCOREP_PROFILING_FORMAT="CUBE4", SCOREP_CUDA_ENABLE="no", SCOREP_ENABLE_UNWINDING="0").stderr == ""


def test_a_job_warns_once():
    build("mpicc", write("grid.c", """#include <mpi.h>
        int main(void) {
            MPI_Comm line;
            MPI_Init(0, 0);
            MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){0}, 0, &line);
            return MPI_Finalize();
        }"""))
    result = run("scan mpirun -np 2 ./app", SCOREP_EXPERIMENT_DIRECTORY="experiment", SCAN_TRACE_ANALYZER="none",
                 SCOREP_TRACING_USE_SION="yes", SCOREP_VERBOS="1", SCOREP_TOPOLOGY_MPI="false", **TRACING)
    assert [line for line in result.stderr.splitlines() if "warning" in line] == [
        "partitur: warning: SCOREP_TRACING_USE_SION='yes' has no effect. Not supported: Traces in SION files.",
        "partitur: warning: SCOREP_VERBOS is not a setting. Did you mean SCOREP_VERBOSE?"]
    assert "SCOREP_TOPOLOGY_MPI=false\n" in Path("experiment/scorep.cfg").read_text()
    definitions = run("otf2-print -G experiment/traces.otf2").stdout
    assert "MPI_Cart_create" in definitions and "CART_TOPOLOGY" not in definitions


def test_other_topics():
    summary = run("scorep-info config-summary").stdout
    assert re.search("Link mode:.*shared=yes", summary) and re.search("MPI support: +yes, libpartitur_mpi", summary)
    assert run("scorep-info license").stdout == (ROOT / "LICENSE").read_text()
    limits = run("scorep-info open-issues").stdout
    assert limits.startswith("## Limits\n\n- ") and limits.count("## ") == 1
    assert "config-varz" in run("scorep-info config-varz", status=1).stderr
