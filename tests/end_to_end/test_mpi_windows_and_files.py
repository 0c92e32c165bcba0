"""One-sided communication and MPI-IO. An access is told as target and bytes; r1, r2... tie it to its completion."""

import pytest

from mpi_runs import lines, measure, on_each_mpi

WINDOW_STORIES = {
    "fences": """
        Win_create: COLLECTIVE_BEGIN; WIN_CREATE; COLLECTIVE_END CREATE_HANDLE {PROCESS} 0 0
        Win_fence: COLLECTIVE_BEGIN; COLLECTIVE_END BARRIER {PROCESS, MEMORY} 0 0
        Put: PUT 1 4 r1
        Get: GET 1 8 r1
        Accumulate: ATOMIC 0 ACCUMULATE 12 0 r2
        Put
        Win_fence: COLLECTIVE_BEGIN; OP_COMPLETE_NON_BLOCKING r2; OP_COMPLETE_REMOTE r2; OP_COMPLETE_NON_BLOCKING r1;
            OP_COMPLETE_REMOTE r1; COLLECTIVE_END BARRIER {PROCESS, MEMORY} 0 0
        Win_free: COLLECTIVE_BEGIN; WIN_DESTROY; COLLECTIVE_END DESTROY_HANDLE {PROCESS} 0 0""",
    "locks": """
        Win_lock: REQUEST_LOCK 1 0 EXCLUSIVE
        Put: PUT 1 4 r1
        Win_flush_local: OP_COMPLETE_NON_BLOCKING r1
        Put: PUT 1 8 r2
        Win_flush: OP_COMPLETE_NON_BLOCKING r2; OP_COMPLETE_REMOTE r1; OP_COMPLETE_REMOTE r2
        Get: GET 1 12 r3
        Win_unlock: OP_COMPLETE_NON_BLOCKING r3; OP_COMPLETE_REMOTE r3; RELEASE_LOCK 1 0
        Win_lock: REQUEST_LOCK 1 0 SHARED
        Win_unlock: RELEASE_LOCK 1 0""",
    "atomics": """
        Win_lock_all: REQUEST_LOCK UNDEFINED 0 SHARED
        Fetch_and_op: ATOMIC 1 FETCH_AND_ACCUMULATE 4 4 r1
        Win_flush_local_all: OP_COMPLETE_NON_BLOCKING r1
        Compare_and_swap: ATOMIC 1 COMPARE_AND_SWAP 8 4 r2
        Win_flush_all: OP_COMPLETE_NON_BLOCKING r2; OP_COMPLETE_REMOTE r1; OP_COMPLETE_REMOTE r2
        Get_accumulate: ATOMIC 1 FETCH_AND_ACCUMULATE 8 8 r3
        Get_accumulate: ATOMIC 1 FETCH_AND_ACCUMULATE 0 8 r3
        Win_sync: SYNC 0 MEMORY
        Win_unlock_all: OP_COMPLETE_NON_BLOCKING r3; OP_COMPLETE_REMOTE r3; RELEASE_LOCK UNDEFINED 0""",
    "with_requests": """
        Win_lock_all: REQUEST_LOCK UNDEFINED 0 SHARED
        Rput: PUT 1 4 r1
        Rget: GET 1 8 r2
        Raccumulate: ATOMIC 1 ACCUMULATE 12 0 r3
        Rget_accumulate: ATOMIC 1 FETCH_AND_ACCUMULATE 16 16 r4
        Wait: OP_COMPLETE_NON_BLOCKING r2
        Waitall: OP_COMPLETE_NON_BLOCKING r1; OP_COMPLETE_NON_BLOCKING r3; OP_COMPLETE_NON_BLOCKING r4
        Win_unlock_all: OP_COMPLETE_REMOTE r1; OP_COMPLETE_REMOTE r2; OP_COMPLETE_REMOTE r3; OP_COMPLETE_REMOTE r4;
            RELEASE_LOCK UNDEFINED 0""",
    "other_windows": """
        Win_create_dynamic: COLLECTIVE_BEGIN; WIN_CREATE; COLLECTIVE_END CREATE_HANDLE {PROCESS} 0 0
        Win_attach
        Win_detach
        Win_free: COLLECTIVE_BEGIN; WIN_DESTROY; COLLECTIVE_END DESTROY_HANDLE {PROCESS} 0 0
        Win_allocate_shared: COLLECTIVE_BEGIN; WIN_CREATE; COLLECTIVE_END CREATE_HANDLE_AND_ALLOCATE {PROCESS} 0 0
        Win_free: COLLECTIVE_BEGIN; WIN_DESTROY; COLLECTIVE_END DESTROY_HANDLE_AND_DEALLOCATE {PROCESS} 0 0""",
}

FILE_STORIES = {
    "independent": """
        File_write_at: OPERATION_BEGIN WRITE 32 r1 at 0; OPERATION_COMPLETE 32 r1
        File_sync
        File_seek: SEEK 4 FROM_START 4
        File_write: OPERATION_BEGIN WRITE 4 r2; OPERATION_COMPLETE 4 r2
        File_seek: SEEK -8 FROM_CURRENT 0
        File_read: OPERATION_BEGIN READ 8 r3; OPERATION_COMPLETE 8 r3
        File_read_at: OPERATION_BEGIN READ 32 r4 at 52; OPERATION_COMPLETE 12 r4""",
    "collective": """
        File_write_at_all: OPERATION_BEGIN WRITE {COLLECTIVE} 4 r1 at 0; OPERATION_COMPLETE 4 r1
        File_read_all: OPERATION_BEGIN READ {COLLECTIVE} 8 r2; OPERATION_COMPLETE 8 r2
        File_write_all_begin: OPERATION_BEGIN WRITE {NON_BLOCKING, COLLECTIVE} 12 r3; OPERATION_ISSUED r3
        File_write_all_end: OPERATION_COMPLETE 12 r3
        File_read_at_all_begin: OPERATION_BEGIN READ {NON_BLOCKING, COLLECTIVE} 16 r4 at 0; OPERATION_ISSUED r4
        File_read_at_all_end: OPERATION_COMPLETE 16 r4""",
    "immediate": """
        File_iwrite_at: OPERATION_BEGIN WRITE {NON_BLOCKING} 4 r1 at 0; OPERATION_ISSUED r1
        Wait: OPERATION_COMPLETE 4 r1
        File_iread_at: OPERATION_BEGIN READ {NON_BLOCKING} 8 r2 at 0; OPERATION_ISSUED r2
        Wait: OPERATION_COMPLETE 8 r2
        File_iwrite_at_all: OPERATION_BEGIN WRITE {NON_BLOCKING, COLLECTIVE} 12 r3 at 0; OPERATION_ISSUED r3
        Wait: OPERATION_COMPLETE 12 r3""",
    "shared_pointer": """
        File_write_ordered: OPERATION_BEGIN WRITE {COLLECTIVE} 4 r1; OPERATION_COMPLETE 4 r1
        File_seek_shared: SEEK 0 FROM_START 0
        File_read_shared: OPERATION_BEGIN READ 8 r2; OPERATION_COMPLETE 8 r2""",
    "with_view": """
        File_set_view
        File_read_at: OPERATION_BEGIN READ 4 r1 at 20; OPERATION_COMPLETE 4 r1""",
    "handles": """
        File_open
        File_open: CREATE_HANDLE WRITE_ONLY {CREATE, EXCLUSIVE}
        File_read
        File_close: DESTROY_HANDLE
        File_delete: DELETE_FILE file://first""",
}


@on_each_mpi
@pytest.mark.parametrize("family", WINDOW_STORIES)
def test_one_sided_events(mpi, family):
    assert measure(mpi, "windows.c").story(f"main/{family}", without=["Barrier"]) == lines(WINDOW_STORIES[family])


@on_each_mpi
def test_synchronisation_with_groups(mpi):
    assert [line for line in measure(mpi, "windows.c").story("main/groups", without=["Barrier"]) if ":" in line] == [
        line for number, target, closing in [(1, 1, "Win_wait"), (2, 0, "Win_test")] for line in lines(f"""
        Win_post: GROUP_SYNC {{PROCESS}} [{target}]
        Win_start: GROUP_SYNC {{PROCESS}} [{target}]
        Put: PUT {target} 8 r{number}
        Win_complete: OP_COMPLETE_NON_BLOCKING r{number}; OP_COMPLETE_REMOTE r{number};
            GROUP_SYNC {{PROCESS, MEMORY}} [{target}]
        {closing}: GROUP_SYNC {{PROCESS, MEMORY}} [{target}]""")]


@on_each_mpi
def test_ranks_share_their_windows_and_files(mpi):
    assert [window["communicator"] for window in measure(mpi, "windows.c").trace.definitions["RMA_WIN"].values()] == [
        "MPI_COMM_WORLD"] * 3 + ["MPI_COMM_SELF"] * 2
    assert [(handle["name"], handle["communicator"])
            for handle in measure(mpi, "files.c").trace.definitions["IO_HANDLE"].values()] == [
        ("data", "MPI_COMM_WORLD"), ("first", "MPI_COMM_SELF"), ("second", "MPI_COMM_SELF")]


@on_each_mpi
@pytest.mark.parametrize("family", FILE_STORIES)
def test_file_events(mpi, family):
    assert measure(mpi, "files.c").story(f"main/{family}", without=["Barrier"]) == lines(FILE_STORIES[family])


@on_each_mpi
@pytest.mark.parametrize("source", ["windows.c", "files.c"])
def test_profile_agrees_with_trace_and_needs_none(mpi, source):
    alone, both = measure(mpi, source, SCOREP_ENABLE_TRACING="false"), measure(mpi, source).check()
    assert alone.all_counts(but="MPI_Win_test") == both.all_counts(but="MPI_Win_test")


@on_each_mpi
def test_transfers_count_where_waits_are_not_recorded(mpi):
    measurement = measure(mpi, "files.c", SCOREP_MPI_ENABLE_GROUPS="io")
    assert measurement.story("main/immediate") == ["File_iwrite_at", "File_iread_at", "File_iwrite_at_all"]
    assert measurement.counts("io_bytes_read", 0)["main/immediate/MPI_File_iread_at"] == 8
