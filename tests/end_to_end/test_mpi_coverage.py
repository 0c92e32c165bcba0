"""All functions, all bindings, all threads, and any number of handles."""

import re

import pytest

from harness import run
from mpi_runs import build, measure, on_each_mpi

# Predefined callbacks are in capitals. The others have no profiling name, or are not in mpi.h.
FUNCTION = re.compile(r"^P(MPIX?_[A-Z]\w*[a-z]\w*)$", re.MULTILINE)


def functions_of(library):
    return set(FUNCTION.findall(run(["nm", "-Dj", "--defined-only", library]).stdout))


@on_each_mpi
def test_every_function_of_the_library_has_a_wrapper(mpi):
    libraries = run(["ldd", build(mpi, "jobs.c")]).stdout
    adapter, library = (re.search(rf"=> (\S*/{name}\S*)", libraries)[1] for name in ("libpartitur_mpi", "libmpi"))
    assert len(functions_of(library)) > 400
    assert functions_of(library) == functions_of(adapter)


def regions(measurement):
    return {path.rpartition("/MPI_")[2] for path in measurement.counts("visits") if "/MPI_" in path}


@on_each_mpi
@pytest.mark.parametrize("groups, expected", [
    ("env,topo", "Init Finalize Cart_create Cart_rank"),
    ("cg ext", "Comm_rank Comm_free Comm_set_name Comm_get_name Comm_create_keyval Comm_set_attr Comm_get_attr "
               "Get_count Wtime"),
    ("type,misc", "Type_contiguous Type_commit Type_size Type_free Type_match_size Info_create Info_set Info_get "
                  "Info_free"),
    ("rma,io", "Win_create Win_fence Put Win_free File_open File_write_at_all File_close"),
    ("none", "")])
def test_groups_choose_the_regions(mpi, groups, expected):
    assert regions(measure(mpi, "bindings.c", SCOREP_MPI_ENABLE_GROUPS=groups).check()) == set(expected.split())


@on_each_mpi
@pytest.mark.parametrize("binding", [77, 90, 2008])
def test_fortran_gives_the_profile_and_trace_of_c(mpi, binding):
    in_c = measure(mpi, "bindings.c", SCOREP_MPI_ENABLE_GROUPS="all").check()
    in_fortran = measure(mpi, "bindings.F90", flags=(f"-DBINDING={binding}", "-fallow-argument-mismatch"),
                         SCOREP_MPI_ENABLE_GROUPS="all").check()
    (program,) = (path.removesuffix("/MPI_Init") for path in in_fortran.counts("visits") if path.endswith("/MPI_Init"))
    for rank in range(2):
        assert in_fortran.story(program, rank) == in_c.story("main", rank)


@on_each_mpi
def test_each_event_is_on_the_thread_that_made_the_call(mpi):
    trace = measure(mpi, "threads.c").trace
    assert not trace.unmatched_messages() and not trace.unmatched_collectives()
    for rank in range(2):
        sends = trace.select("MPI_ISEND", rank=rank)
        tags = {event.thread: event["tag"] for event in sends}
        assert sorted(tags.values()) == [0, 1, 2] and 0 not in tags
        for thread, tag in tags.items():
            def requests(kind):
                return [event["request"] for event in trace.select(kind, rank=rank, thread=thread)]
            assert len(requests("MPI_ISEND")) == 1000 and requests("MPI_ISEND_COMPLETE") == requests("MPI_ISEND")
            assert requests("MPI_IRECV") == requests("MPI_IRECV_REQUEST")[:-1]
            assert requests("MPI_IRECV_REQUEST")[-1] == trace.select("MPI_IRECV", rank=rank, thread=0)[tag]["request"]
            for metric in "bytes_sent", "bytes_received":
                assert sum(measure(mpi, "threads.c").counts(metric, rank, thread).values()) == 4000 * (tag + 1)


@on_each_mpi
def test_thousands_of_handles(mpi):
    trace = measure(mpi, "many.c", 1).check().trace
    assert len({event["communicator"].id for event in trace.select("MPI_COLLECTIVE_END")}) == 2000
    assert len({event["window"].id for event in trace.select("RMA_COLLECTIVE_END")}) == 1000
    for start, end in ("MPI_ISEND", "MPI_ISEND_COMPLETE"), ("MPI_IRECV_REQUEST", "MPI_IRECV"):
        started = [event["request"] for event in trace.select(start)]
        assert len(set(started)) == 10000 and started == [event["request"] for event in trace.select(end)]
