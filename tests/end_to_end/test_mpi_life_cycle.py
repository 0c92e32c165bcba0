"""How MPI programs start, end and are launched, and how the library calls them back."""

import re

import pytest

from harness import ROOT
from mpi_runs import Measurement, build, launch, lines, measure, on, on_each_mpi, on_mpi_4

BARRIER = "COLLECTIVE_BEGIN; COLLECTIVE_END BARRIER 0 0"


def ending(mpi, prefix):
    return build(mpi, "ending.c", build(mpi, "ending_library.c", "-shared", "-fPIC", prefix=""), prefix=prefix)


@on_each_mpi
@pytest.mark.parametrize("way, path, status", [
    ("return", "main/finalize/", 0), ("failure", "main/finalize/", 3), ("_exit", "main/finalize/", 0),
    ("quick_exit", "main/finalize/", 0), ("exec", "main/finalize/", 0), ("atexit", "finalize/", 0),
    ("destructor", "destructor/finalize/", 0), ("library", "", 0)])
def test_every_ending_is_measured_and_looks_the_same_to_the_program(mpi, way, path, status):
    folder, output = launch(mpi, "-np", 2, ending(mpi, "scorep"), way, status=status)
    assert output == launch(mpi, "-np", 2, ending(mpi, ""), way, status=status)[1]
    assert output.startswith("deleting second, finalized 0\ndeleting first, finalized 0\n")
    measurement = Measurement(folder / "experiment").check()
    assert measurement.story(f"{path}MPI_Finalize", without=["is_finalized"]) == [f"on_deletion/Barrier: {BARRIER}"] * 2
    visits = measurement.counts("visits")
    assert visits[f"{path}MPI_Finalize"] == 2
    if path:
        assert visits[f"{path}MPI_Initialized"] == 2
    if path.startswith("main"):
        assert visits["main/afterwards"] == 2


@on_mpi_4
def test_sessions(mpi):
    assert measure(mpi, "sessions.c").check().story("main/session") == 2 * lines("""
        Session_init
        Group_from_session_pset
        Comm_create_from_group: COMM_CREATE
        Comm_rank
        Sendrecv_replace: SEND 1 1 8; RECV 1 1 8
        Comm_free: COMM_DESTROY
        Group_free
        Session_finalize""")
    assert len({event["communicator"].id for event in measure(mpi, "sessions.c").trace.select("MPI_SEND")}) == 2


@on_each_mpi
def test_different_programs_make_one_experiment(mpi):
    folder, _ = launch(mpi, "-np", 1, build(mpi, "jobs.c"), ":", "-np", 1, build(mpi, "jobs.c", name="other"))
    measurement = Measurement(folder / "experiment").check()
    assert measurement.story("main/within_job", 1) == ["Sendrecv_replace: SEND 0 1 4; RECV 0 1 4"]
    assert [measurement.profile.names[root] for root in measurement.profile.roots] == ["jobs", "other"]


@on("openmpi")  # Debian's MPICH cannot spawn.
def test_a_spawned_job_gets_its_own_experiment(mpi):
    folder, _ = launch(mpi, "-np", 1, build(mpi, "jobs.c"), build(mpi, "jobs.c", name="other"),
                       OMPI_MCA_btl="self,vader,tcp", OMPI_MCA_btl_tcp_if_include="lo")
    parent, child = map(Measurement, sorted(folder.iterdir()))
    for measurement, name, ranks in (parent, "jobs", 1), (child, "other", 2):
        assert [measurement.profile.names[root] for root in measurement.profile.roots] == [name]
        assert len(measurement.profile.locations) == ranks
        assert measurement.story("main/with_other_job") == [
            "Sendrecv_replace", "Intercomm_merge", "Barrier", "Comm_free"]
        assert measurement.counts("bytes_sent")["main/with_other_job/MPI_Sendrecv_replace"] == 8
        assert len(measurement.trace.select("MPI_SEND")) == ranks and not measurement.trace.unmatched_messages()


@on_each_mpi
def test_calls_from_a_user_operation(mpi):
    measurement = measure(mpi, "callbacks.c").check()
    additions = sum(map(int, re.findall(r"additions (\d+)", measurement.output)))
    assert measurement.counts("visits")["main/operations/MPI_Allreduce/add/helper/MPI_Comm_size"] == additions
    assert measurement.story("main/operations", without=["add"]) == [
        "Allreduce: COLLECTIVE_BEGIN; COLLECTIVE_END ALLREDUCE 8 8"]


@on_each_mpi
def test_failed_calls_have_no_events_and_reach_the_handler_once(mpi):
    measurement = measure(mpi, "callbacks.c")
    assert measurement.story("main/bad_arguments") == [
        line for name in ["Send"] * 4 + ["Sendrecv", "Irecv", "Bcast"]
        for line in (name, f"{name}/on_error/helper/Comm_size")]
    assert measurement.story("main/null_handles") == ["Send", "Barrier", "Comm_free", "Win_free", "Wait", "Start"]


@on_each_mpi
def test_a_truncated_message_is_received_without_bytes(mpi):
    assert measure(mpi, "callbacks.c", 2, "truncate").story("main/truncation", without=["Send", "Irecv"]) == lines("""
        Recv: RECV 1 1 0
        Wait: IRECV 1 2 0 r1
        Waitall: IRECV 1 3 8 r2; IRECV 1 4 0 r3""")


@on_each_mpi
def test_handles_from_while_recording_was_off(mpi):
    folder, _ = launch(mpi, "-np", 2, build(mpi, "switched_off.c", "-DSCOREP_USER_ENABLE", f"-I{ROOT}/include"))
    measurement = Measurement(folder / "experiment")
    assert not measurement.story("main/set_up") and not measurement.trace.unmatched_messages()
    assert measurement.story("main/work") == lines("""
        Comm_dup: COMM_CREATE
        Sendrecv_replace: SEND 1 2 4; RECV 1 2 4
        Startall: IRECV_REQUEST r1; ISEND 1 1 8 r2
        Waitall: IRECV 1 1 8 r1; ISEND_COMPLETE r2
        Put: PUT 1 12 r3
        File_write_at: OPERATION_BEGIN WRITE 8 r4 at 0; OPERATION_COMPLETE 8 r4""")
    assert measurement.counts("io_bytes_written", 0) == {"main/work/MPI_File_write_at": 8}


@on_each_mpi
def test_a_call_through_the_programs_own_wrapper_counts_once(mpi, tmp_path):
    source = tmp_path / "wrapper.c"
    source.write_text("""#include <mpi.h>
        int calls;
        int MPI_Barrier(MPI_Comm comm) { calls++; return PMPI_Barrier(comm); }
        void MPI_Wait_for_all(void) { MPI_Barrier(MPI_COMM_WORLD); }
        int main(void) { MPI_Init(0, 0); MPI_Wait_for_all(); MPI_Finalize(); return calls != 1; }""")
    assert measure(mpi, str(source)).check().counts("visits") == dict.fromkeys([
        "main", "main/MPI_Init", "main/MPI_Wait_for_all", "main/MPI_Wait_for_all/MPI_Barrier", "main/MPI_Finalize"], 2)
