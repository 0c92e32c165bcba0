"""Point-to-point calls. A message is told as peer, tag and bytes; r1, r2... are requests."""

import pytest

from mpi_runs import lines, measure, on_each_mpi, on_mpi_4

STORIES = {
    "blocking_modes": """
        Send: SEND 1 1 4
        Ssend: SEND 1 2 8
        Rsend: SEND 1 3 12
        Bsend: SEND 1 4 16
        Recv: RECV 1 4 16
        Waitall: IRECV 1 1 4 r1; IRECV 1 2 8 r2; IRECV 1 3 12 r3
        Sendrecv: SEND 1 5 20; RECV 1 5 20
        Sendrecv_replace: SEND 1 6 24; RECV 1 6 24""",
    "immediate_modes": """
        Isend: ISEND 1 1 4 r1
        Issend: ISEND 1 2 8 r2
        Irsend: ISEND 1 3 12 r3
        Ibsend: ISEND 1 4 16 r4
        Waitall: ISEND_COMPLETE r1; ISEND_COMPLETE r2; ISEND_COMPLETE r3; ISEND_COMPLETE r4
        Waitall: IRECV 1 1 4 r5; IRECV 1 2 8 r6; IRECV 1 3 12 r7; IRECV 1 4 16 r8""",
    "persistent_modes": """
        Send_init
        Ssend_init
        Rsend_init
        Bsend_init
        Startall: ISEND 1 1 4 r1; ISEND 1 2 8 r2; ISEND 1 3 12 r3; ISEND 1 4 16 r4
        Waitall: ISEND_COMPLETE r1; ISEND_COMPLETE r2; ISEND_COMPLETE r3; ISEND_COMPLETE r4
        Waitall: IRECV 1 1 4 r5; IRECV 1 2 8 r6; IRECV 1 3 12 r7; IRECV 1 4 16 r8
        Request_free
        Request_free
        Request_free
        Request_free""",
    "restarts": """
        Recv_init
        Wait
        Start: IRECV_REQUEST r1
        Send: SEND 1 1 4
        Wait: IRECV 1 1 4 r1
        Start: IRECV_REQUEST r1
        Send: SEND 1 1 4
        Wait: IRECV 1 1 4 r1
        Wait
        Request_free""",
    "wildcards": """
        Irecv: IRECV_REQUEST r1
        Send: SEND 1 2 8
        Wait: IRECV 1 2 8 r1
        Bsend: SEND 1 3 12
        Probe
        Recv: RECV 1 3 12""",
    "null_peers": """
        Send
        Recv
        Isend
        Irecv
        Send_init
        Start
        Waitall
        Request_free
        Sendrecv: SEND 1 1 4""",
    "cancelling": """
        Irecv: IRECV_REQUEST r1
        Cancel
        Wait: REQUEST_CANCELLED r1
        Test_cancelled
        Irecv: IRECV_REQUEST r2
        Cancel
        Request_free: REQUEST_CANCELLED r2""",
    "freed_requests": """
        Irecv: IRECV_REQUEST r1
        Request_free
        Issend: ISEND 1 1 4 r2
        Request_free: ISEND_COMPLETE r2
        Sendrecv: SEND 1 1 8; IRECV 1 1 4 r1; RECV 1 1 8""",
    "testing": """
        Test
        Testany
        Test: IRECV 1 1 4 r1
        Testany: IRECV 1 2 8 r2
        Testsome: IRECV 1 3 12 r3
        Testall
        Testall: IRECV 1 4 16 r4
        Testsome""",
    "waiting": """
        Waitany: IRECV 1 2 8 r1
        Waitsome: IRECV 1 3 12 r2
        Waitall: IRECV 1 1 4 r3
        Waitany""",
    "matched_probes": """
        Bsend: SEND 1 1 4
        Bsend: SEND 1 2 8
        Mprobe
        Probe
        Improbe
        Imrecv: IRECV_REQUEST r1
        Mrecv: RECV 1 1 4
        Wait: IRECV 1 2 8 r1
        Mprobe
        Mrecv""",
    "freed_types": """
        Irecv: IRECV_REQUEST r1
        Send_init
        Start: ISEND 1 1 8 r2
        Waitall: IRECV 1 1 8 r1; ISEND_COMPLETE r2
        Request_free
        Irecv: IRECV_REQUEST r3
        Send_init
        Start: ISEND 1 1 12 r4
        Waitall: IRECV 1 1 12 r3; ISEND_COMPLETE r4
        Request_free""",
    "shared_handles": """
        Isend: ISEND 1 1 4 r1
        Isend: ISEND 1 2 8 r2
        Isend: ISEND 1 3 12 r3
        Isend
        Wait
        Wait: ISEND_COMPLETE r2
        Wait: ISEND_COMPLETE r1
        Wait: ISEND_COMPLETE r3
        Waitall: IRECV 1 1 4 r4; IRECV 1 2 8 r5; IRECV 1 3 12 r6""",
}

MPI_4_STORIES = {
    "partitioned": """
        Precv_init
        Psend_init
        Startall: IRECV_REQUEST r1; ISEND 1 1 48 r2
        Pready
        Pready_range
        Waitall: IRECV 1 1 48 r1; ISEND_COMPLETE r2
        Request_free
        Request_free""",
    "immediate_exchanges": """
        Isendrecv: ISEND 1 1 8 r1; IRECV_REQUEST r2
        Wait: ISEND_COMPLETE r1; IRECV 1 1 8 r2
        Isendrecv_replace: ISEND 1 2 12 r3; IRECV_REQUEST r4
        Wait: ISEND_COMPLETE r3; IRECV 1 2 12 r4""",
    "large_counts": """
        Irecv_c: IRECV_REQUEST r1
        Send_c: SEND 1 1 24
        Wait: IRECV 1 1 24 r1
        Allgatherv_c: COLLECTIVE_BEGIN; COLLECTIVE_END ALLGATHERV 8 12""",
}

SET_UP = ("Barrier", "post_receives", "deliver")


@on_each_mpi
@pytest.mark.parametrize("family", STORIES)
def test_events(mpi, family):
    assert measure(mpi, "messages.c").story(f"main/{family}", without=SET_UP) == lines(STORIES[family])


@on_mpi_4
@pytest.mark.parametrize("family", MPI_4_STORIES)
def test_events_of_mpi_4(mpi, family):
    assert measure(mpi, "messages.c").story(f"main/{family}") == lines(MPI_4_STORIES[family])


@on_each_mpi
def test_profile_agrees_with_trace_and_needs_none(mpi):
    alone = measure(mpi, "messages.c", SCOREP_ENABLE_TRACING="false")
    assert alone.all_counts() == measure(mpi, "messages.c").check().all_counts()


@on_each_mpi
def test_no_message_arrives_before_it_is_sent(mpi):
    trace, under_way = measure(mpi, "messages.c").trace, 0
    for event in trace.select("MPI_SEND", "MPI_ISEND", "MPI_RECV", "MPI_IRECV"):
        is_send = "SEND" in event.kind
        if is_send == (event.rank == 0):
            under_way += 1 if is_send else -1
            assert under_way >= 0, event


@on_each_mpi
def test_unfinished_tests_are_recorded_on_request(mpi):
    measurement = measure(mpi, "messages.c", SCOREP_MPI_ENABLE_GROUPS="default,xreqtest").check()
    assert measurement.story("main/testing", without=SET_UP) == lines("""
        Test: REQUEST_TEST r1
        Testany: REQUEST_TEST r1; REQUEST_TEST r2
        Test: IRECV 1 1 4 r1
        Testany: IRECV 1 2 8 r2; REQUEST_TEST r3; REQUEST_TEST r4
        Testsome: IRECV 1 3 12 r3; REQUEST_TEST r4
        Testall: REQUEST_TEST r4
        Testall: IRECV 1 4 16 r4
        Testsome""")
