"""The recipes for cube_remap2 are in our files, and lead that tool to the values that square finds."""

import re
import runpy
import shutil
from collections import defaultdict
from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import PROGRAMS, SHARED, needs_shared, run
from measuring import TRACING, build, write

HYBRID = """#include <mpi.h>
#include <omp.h>
#include <unistd.h>
void work(int milliseconds) { usleep(1000 * milliseconds); }
int main(void) {
    int rank, value = 0;
    MPI_Request request;
    MPI_Init_thread(0, 0, MPI_THREAD_FUNNELED, &value);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    #pragma omp parallel num_threads(2)
    {
        work(5 + 10 * omp_get_thread_num() + 20 * rank);
        #pragma omp barrier
        #pragma omp critical
        work(2);
    }
    if (rank) MPI_Isend(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    else MPI_Irecv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Allreduce(&rank, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Win window;
    MPI_Group world, other;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_excl(world, 1, &rank, &other);
    MPI_Win_create(0, 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    if (rank) { work(50); MPI_Win_start(other, 0, window); MPI_Win_complete(window); }
    else for (MPI_Win_post(other, 0, window), value = 0; !value;) MPI_Win_test(window, &value);
    MPI_Win_free(&window);
    return MPI_Finalize();
}"""

STAGES = [("profile", "summary", "scorep-config"), ("scout", "trace", "scalasca")]


def examine(command):
    run(command, SCOREP_EXPERIMENT_DIRECTORY="experiment", **TRACING)
    run("scout experiment/traces.otf2")
    run("square -s experiment")


def examine_hybrid(has_source=True):
    """Without its source, the kind of its barrier is unknown."""
    build("mpicc", write("hybrid.c", HYBRID), "-fopenmp")
    if not has_source:
        Path("hybrid.c").unlink()
    examine("mpirun -np 2 ./app")


def test_files_carry_their_recipe():
    examine_hybrid()
    for measured, processed, command in STAGES:
        recipe = Path(run(f"{command} --remap-specfile").stdout.strip()).read_text()
        assert Cubex(f"experiment/{measured}.cubex").members["remapping.spec"].decode().rstrip() == recipe.rstrip()
        result, names = Cubex(f"experiment/{processed}.cubex"), re.findall("<uniq_name>(.*)</uniq_name>", recipe)
        shown = [name for name in result.metrics if name in names]
        assert len(shown) > 40 and shown == [name for name in names if name in result.metrics]
        assert "remapping.spec" not in result.members


def own_values(profile, name):
    """By call path and location, without callees."""
    rows, values = profile.stored_rows(name), defaultdict(float)
    for node, row in rows.items():
        for location, value in zip(profile.locations, row):
            values[profile.path(node), location] += value
            if profile.metrics[name].get("type") == "INCLUSIVE" and node in profile.parents:
                values[profile.path(profile.parents[node]), location] -= value
    return {key: value for key, value in values.items() if abs(value) > 1e-9}


@needs_shared
@pytest.mark.skipif(not shutil.which("cube_remap2"), reason="cube_remap2 is not on PATH")
@pytest.mark.parametrize("has_source", [True, False])
def test_cube_finds_the_same_values(has_source):
    examine_hybrid(has_source)
    read_compressed = runpy.run_path(str(SHARED / "tools/cubex.py"))["Cube"]
    for measured, processed, _ in STAGES:
        run(f"cube_remap2 -d -s -o remapped.cubex experiment/{measured}.cubex")
        ours, theirs = read_compressed(f"experiment/{processed}.cubex"), read_compressed("remapped.cubex")
        present = ["imbalance", "omp_ebarrier" if has_source else "omp_barrier"]
        if measured == "scout":
            present += [present[1] + "_wait", "mpi_rma_polling_wait"]
        assert all(sum(ours.values(name).values()) > 0 for name in present)
        for name in ours.metrics:
            expected, found = ours.values(name), theirs.values(name)
            assert all(abs(expected[key] - found[key]) < 1e-8 for key in {*expected, *found}), name


def test_barrier_of_unknown_kind():
    build("gcc", shutil.copy(PROGRAMS / "openmp.c", "gone.c"), "-fopenmp")
    Path("gone.c").unlink()
    examine("./app barriers")
    for name in "summary", "trace":
        result = Cubex(f"experiment/{name}.cubex")
        unknown = {key: time for key, time in own_values(result, "execution").items()
                   if "explicit or implicit barrier" in key[0]}
        assert unknown and unknown.items() <= own_values(result, "omp_barrier").items()
        for metric in "comp", "omp_ebarrier", "omp_ibarrier", "omp_ebarrier_wait":
            assert metric not in result.metrics or not unknown.keys() & own_values(result, metric).keys()
    waits = own_values(result, "omp_barrier_wait")
    assert waits and waits.keys() <= unknown.keys()
