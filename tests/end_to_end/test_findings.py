"""The diagnosis of `partitur report`: exact values on written traces, and the planted waits of real programs."""

import itertools
import math
import random
import re
from pathlib import Path

import pytest

from diagnosing import LATENCY, diagnose, efficiencies, simulate
from harness import ROOT, SHARED, needs_shared, run
from random_programs import random_program
from thread_programs import BARRIER, parallel, with_threads
from trace_writer import OPENMP, WrittenTrace


def test_a_finding_says_who_waits_where_and_why():
    trace, _ = simulate([{"assemble": [1, 1, 1, 1], "solve": [1, 1, 5, 1]}] * 2)
    [finding] = diagnose(trace)["findings"]
    [site], cause = finding["sites"], finding["cause"]
    assert (finding["kind"], finding["seconds"], finding["saving"], finding["saving_if_removed"]) == \
        ("mpi_wait_nxn", pytest.approx(24), pytest.approx(6), pytest.approx(8))
    assert (site["call_path"], site["ranks"]) == (["main", "MPI_Allreduce"], [[0, 1], [3, 3]])
    assert (cause["call_path"], cause["ranks"], cause["location"]) == (["main", "solve"], [[2, 2]], 2)
    assert finding["episode"]["to"] - finding["episode"]["from"] == pytest.approx(4 + LATENCY)
    text = " ".join(run("partitur report experiment").stdout.split())
    assert "1. Wait at N x N: 24.0 s lost (49.9%) Where Ranks 0-1, 3 wait in main > MPI_Allreduce." in text
    assert "Why Rank 2 is late from main > solve." in text and "would save 6.00 s (50% of the run)" in text


@pytest.mark.parametrize("pattern", ["MPI_Allreduce", "MPI_Barrier", "MPI_Alltoallv", "ring"])
@pytest.mark.parametrize("seed", range(5))
def test_the_predicted_saving_is_that_of_the_balanced_run(seed, pattern):
    chance = random.Random(seed)
    size = chance.randrange(3, 9)
    steps = [{"noisy": [chance.randrange(10, 14) / 100 for _ in range(size)],
              "uneven": [chance.choice([1, 1, 2, 6]) * size / 10 for _ in range(size)]} for _ in range(20)]
    balanced = [{**step, "uneven": [sum(step["uneven"]) / size] * size} for step in steps]
    trace, run_time = simulate(steps, pattern)
    finding = diagnose(trace)["findings"][0]
    assert finding["cause"]["call_path"] == ["main", "uneven"]
    assert finding["saving"] == pytest.approx(run_time - simulate(balanced, pattern)[1], abs=1e-4)


def test_work_that_one_rank_does_alone_is_handed_out():
    trace, _ = simulate([{"read": [4, 0, 0, 0], "solve": [0.5, 1, 1, 1]}] * 3)
    finding = diagnose(trace)["findings"][0]
    assert (finding["saving"], finding["saving_if_removed"]) == pytest.approx((3 * 2.5, 3 * 3.5))


def test_work_is_shared_within_each_step_where_visits_do_not_correspond():
    trace = WrittenTrace(2)
    for rank in trace.ranks:
        with rank.region("main", 0, 8):
            for step in range(4):
                works = step % 2 == rank.rank
                if works:
                    rank.call("refine", 2 * step, 2 * step + 2)
                rank.collective("MPI_Barrier", 2 * step + 2 * works, 2 * step + 2)
    [finding] = diagnose(trace)["findings"]
    assert finding["saving"] == pytest.approx(4) and finding["text"]["saving"].startswith("Sharing that work evenly")


@pytest.mark.parametrize("step, saving", [
    ({"ocean": [2, 6, 0, 0], "atmosphere": [0, 0, 4, 4]}, 2),
    ({"ocean": [5, 5, 0, 0], "atmosphere": [0, 0, 2, 2]}, 1.5),
    ({"ocean": [9, 0, 0, 0], "atmosphere": [0, 0, 0, 8]}, 1),
])
def test_ranks_that_have_other_work_are_given_less(step, saving):
    finding = diagnose(simulate([step] * 3)[0])["findings"][0]
    assert finding["cause"]["call_path"] == ["main", "ocean"]
    assert finding["saving"] == pytest.approx(3 * saving) and "arrive together" in finding["text"]["saving"]


def test_a_cause_far_below_its_site_is_found():
    trace, depth = WrittenTrace(2), 30000
    for rank in trace.ranks:
        with rank.region("main", 0, 8), rank.region("step", 0, 8):
            for _ in range(depth * rank.rank):
                rank.enter(0, "descend")
            for _ in range(depth * rank.rank):
                rank.leave(8, "descend")
            rank.collective("MPI_Barrier", 8 * rank.rank, 8)
    [finding] = diagnose(trace)["findings"]
    assert finding["cause"]["call_path"] == ["main", "step", "descend"]


def test_waiting_for_lost_events_is_not_called_transfer():
    experiment = simulate([{"work": [1, 5, 1]}] * 20)[0].write()
    events = experiment / "traces/1.evt"
    events.write_bytes(events.read_bytes()[:100])
    assert [finding["title"] for finding in diagnose(experiment)["findings"]][:1] == ["Time in MPI"]


def test_ranks_that_take_turns_are_not_told_to_share():
    trace = WrittenTrace(4)
    for index, rank in enumerate(trace.ranks):
        with rank.region("main", 0, 4):
            if index > 0:
                rank.recv(0, index, index - 1)
            rank.call("sweep", index, index + 1)
            if index < 3:
                rank.send(index + 1, index + 1, index + 1)
            rank.collective("MPI_Barrier", index + 1, 4)
    [finding] = diagnose(trace)["findings"]
    assert (finding["title"], finding["saving"]) == ("Serialisation", pytest.approx(3))


def test_efficiencies_leave_out_init_and_finalize():
    steps = [{"work": [3, 1]}, {"work": [1, 2]}]
    for start in 0, 100:
        diagnosis = diagnose(simulate(steps, start=start)[0])
        run_time = 5 + 2 * LATENCY
        assert (diagnosis["run"]["seconds"], diagnosis["run"]["init_seconds"]) == pytest.approx((run_time, start))
        assert efficiencies(diagnosis) == pytest.approx({
            "parallel": 3.5 / run_time, "load_balance": 3.5 / 4, "communication": 4 / run_time,
            "serialisation": 4 / 5, "transfer": 5 / run_time})
        assert sum(finding["seconds"] for finding in diagnosis["findings"]) == pytest.approx(3)


def test_a_balanced_run_is_healthy():
    diagnosis = diagnose(simulate([{"work": [1, 1.02, 0.99, 1]}] * 10, start=5)[0])
    assert diagnosis["is_healthy"] and not diagnosis["findings"]
    assert "This run is healthy" in run("partitur report experiment").stdout


def test_an_imbalance_that_shows_only_in_finalize_is_found():
    trace = WrittenTrace(2)
    for rank, end in zip(trace.ranks, (3, 9)):
        with rank.region("main", 0, 10):
            rank.call("MPI_Init", 0, 1)
            rank.call("search", 1, end)
            rank.call("MPI_Finalize", end, 10)
    [finding] = diagnose(trace)["findings"]
    assert (finding["kind"], finding["cause"]["call_path"]) == ("imbalance", ["main", "search"])
    assert finding["saving"] == pytest.approx(3)


def test_an_imbalance_that_is_only_partly_waiting_is_counted_once():
    trace = WrittenTrace(2)
    for rank in trace.ranks:
        with rank.region("main", 0, 10):
            if rank.rank == 0:
                rank.call("search", 0, 2)
                rank.call("MPI_Test", 2, 8)
                rank.collective("MPI_Barrier", 8, 10)
            else:
                rank.call("search", 0, 10)
                rank.collective("MPI_Barrier", 10, 10)
    assert {finding["kind"]: finding["seconds"] for finding in diagnose(trace)["findings"]} == \
        pytest.approx({"imbalance": 6, "mpi_barrier_wait": 2})


def test_focus_restricts_everything():
    trace, _ = simulate([{"first": [9, 1]}, {"second": [1, 3]}])
    diagnosis = diagnose(trace, "--focus", "second")
    assert (diagnosis["time"]["seconds"], diagnosis["run"]["seconds"]) == pytest.approx((4, 3))
    assert efficiencies(diagnosis)["load_balance"] == pytest.approx(2 / 3)
    assert [finding["cause"]["call_path"][-1] for finding in diagnosis["findings"]] == ["second"]
    causes = [finding["cause"] for finding in diagnose(trace, "--focus", "MPI_Allreduce")["findings"]]
    assert [cause["call_path"][-1] for cause in causes] == ["first", "second"]
    assert "no region of that name" in run("partitur report --focus third experiment", status=1).stderr


def test_threads_lose_time_to_serial_code_and_at_barriers():
    trace, threads = with_threads(4)
    with threads[0].region("main", 0, 20):
        threads[0].call("setup", 0, 12)
        with parallel(threads, trace.team(threads, OPENMP), 12, 20):
            for thread, arrival in zip(threads, (14, 14, 16, 20)):
                thread.call("work", 12, arrival)
                thread.call(BARRIER, arrival, 20)
    diagnosis = diagnose(trace)
    assert [(one["kind"], one["seconds"], one["saving"]) for one in diagnosis["findings"]] == [
        ("omp_idle_threads", pytest.approx(36), pytest.approx(9)),
        ("omp_ibarrier_wait", pytest.approx(16), pytest.approx(4))]
    assert efficiencies(diagnosis) == pytest.approx({
        "parallel": 28 / 80, "serial_regions": 44 / 80, "thread_load_balance": 28 / 44, "thread_synchronisation": 1})


def diagnose_openmp(body):
    Path("threads.c").write_text("#include <unistd.h>\nint main(void) {\n" + body + "\n}\n")
    run("scorep gcc -g -fopenmp threads.c -o threads")
    run("./threads", SCOREP_ENABLE_TRACING=1, SCOREP_EXPERIMENT_DIRECTORY="experiment", OMP_NUM_THREADS=4,
        OMP_WAIT_POLICY="passive")
    return diagnose("experiment")


def test_threads_that_wait_for_a_long_task_are_not_healthy():
    diagnosis = diagnose_openmp("""
        #pragma omp parallel
        #pragma omp single
        for (int step = 0; step < 2; step++) {
            #pragma omp task
            usleep(200000);
            usleep(20000);
            #pragma omp taskwait
        }""")
    assert diagnosis["findings"][0]["title"] == "Too few tasks"
    assert sum(finding["share"] for finding in diagnosis["findings"]) <= 1


@pytest.mark.parametrize("seconds, title", [(1e-6, "Too many tasks"), (1, "Too few tasks")])
def test_the_advice_on_tasks_depends_on_their_size(seconds, title):
    trace, threads = with_threads(2)
    team = trace.team(threads)
    with threads[0].region("main", 0, 30 * seconds), parallel(threads, team, 0, 30 * seconds):
        for number, thread in itertools.product(range(10), threads):
            start = 3 * number * seconds
            with thread.region("!$omp taskwait", start, start + 3 * seconds):
                task = (team, threads.index(thread), number + 1)
                thread.event(start, "task_switch", *task)
                thread.call("!$omp task", start, start + seconds)
                thread.event(start + seconds, "task_complete", *task)
                thread.event(start + seconds, "task_switch", team, threads.index(thread), 0)
    [finding] = diagnose(trace)["findings"]
    assert (finding["title"], finding["share"]) == (title, pytest.approx(2 / 3, rel=0.01))


def test_threads_that_take_turns_in_an_ordered_loop_are_not_healthy():
    finding = diagnose_openmp("""
        #pragma omp parallel for ordered schedule(static)
        for (int i = 0; i < 8; i++) {
            usleep(50000);
            #pragma omp ordered
            usleep(1);
        }""")["findings"][0]
    assert finding["title"] == "Wait at ordered"


def test_uneven_work_before_a_barrier_of_pthreads_is_found():
    Path("uneven.c").write_text("""#include <pthread.h>
#include <unistd.h>
static pthread_barrier_t barrier;
void chore(long id) { usleep(id == 2 ? 400000 : 1000); }
void *worker(void *id) { chore((long)id); pthread_barrier_wait(&barrier); return id; }
int main(void)
{
    pthread_t threads[4];
    pthread_barrier_init(&barrier, 0, 4);
    for (long i = 0; i < 4; i++)
        pthread_create(&threads[i], 0, worker, (void *)i);
    for (long i = 0; i < 4; i++)
        pthread_join(threads[i], 0);
}
""")
    run("scorep gcc -pthread uneven.c -o uneven")
    run("./uneven", SCOREP_ENABLE_TRACING=1, SCOREP_EXPERIMENT_DIRECTORY="experiment")
    finding = diagnose("experiment")["findings"][0]
    assert (finding["sites"][0]["call_path"][-1], finding["contributors"][0]["call_path"][-1]) == \
        ("pthread_barrier_wait", "chore")
    assert finding["saving"] == pytest.approx(finding["seconds"] / 4)


def assert_is_consistent(diagnosis):
    listed = diagnosis["efficiencies"]
    for index, whole in enumerate(listed):
        end = next((i for i in range(index + 1, len(listed)) if listed[i]["depth"] <= whole["depth"]), len(listed))
        factors = [one["value"] for one in listed[index + 1:end] if one["depth"] == whole["depth"] + 1]
        assert whole["value"] is None or 0 <= whole["value"] <= 1
        assert not factors or None in factors or math.prod(factors) == pytest.approx(whole["value"], abs=0.01)
    losses = [finding["seconds"] for finding in diagnosis["findings"]]
    assert losses == sorted(losses, reverse=True) and diagnosis["is_healthy"] == (not losses)
    assert all(0 <= finding["saving"] <= diagnosis["run"]["seconds"] * 1.001 for finding in diagnosis["findings"])


@pytest.mark.parametrize("seed", range(12))
def test_random_programs_give_consistent_diagnoses(seed):
    program = random_program(seed, 2 + seed % 5, 100, skew=0.5 * (seed % 3 == 2), with_threads=seed % 2)
    assert_is_consistent(diagnose(program.trace))


def test_names_stay_text():
    names = ["</script>", "operator<<", "=cmd()", "bad\udcff\x1b[31m\"%s\\"]
    trace, _ = simulate([{name: [1 + 9 * (rank == index) for rank in range(4)]} for index, name in enumerate(names)])
    spelled = {*names[:3], "bad\\xff\\x1b[31m\"%s\\"}
    assert {finding["cause"]["call_path"][-1] for finding in diagnose(trace)["findings"]} == spelled
    text = run("partitur report experiment").stdout
    assert all(name in text for name in spelled) and "\x1b" not in text and "\udcff" not in text


def test_the_manual_has_every_key():
    def keys(value):
        inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
        return {*(value if isinstance(value, dict) else []), *(key for one in inner for key in keys(one))}

    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs/report.md").read_text()))
    assert keys(diagnose(simulate([{"work": [1, 3]}])[0])) <= documented


def test_the_line_of_a_call_is_found_in_the_source():
    Path("late.c").write_text("""#include <mpi.h>
#include <unistd.h>
void dawdle(int rank) { usleep(rank ? 0 : 300000); }
int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    dawdle(rank);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
""")
    run("scorep mpicc.mpich late.c -o late")
    run("mpirun.mpich -np 2 ./late", SCOREP_ENABLE_TRACING=1, SCOREP_EXPERIMENT_DIRECTORY="experiment")
    finding = diagnose("experiment")["findings"][0]
    assert [(Path(site["file"]).name, site["line"]) for site in (finding["sites"][0], finding["cause"])] == \
        [("late.c", 10), ("late.c", 3)]


PLANTED = {
    "waits-mpi-4": {
        "late_sender": "mpi_latesender", "chain": "mpi_latesender", "late_receiver": "mpi_latereceiver",
        "persistent_exchange": "mpi_latesender", "wrong_order": "mpi_latesender", "late_broadcast": "mpi_latebroadcast",
        "uneven_allreduce": "mpi_wait_nxn", "split_alltoall": "mpi_wait_nxn", "uneven_barrier": "mpi_barrier_wait",
        "late_senders_in_waitall": "mpi_latesender"},
    "waits-hybrid-2x3": {
        "contended_critical": "omp_lock_contention_critical", "uneven_region": "mpi_wait_nxn",
        "contended_lock": "omp_lock_contention_api", "serial_phase": "omp_idle_threads"},
    "waits-rma-3": {
        "late_fence": "mpi_rma_wait_at_fence", "late_free": "mpi_rma_wait_at_free",
        "late_post_early_wait": "mpi_rma_sync_late_post", "late_create": "mpi_rma_wait_at_create",
        "contended_lock": "mpi_rma_sync_lock_competition"},
    "waits-pthread": {"work": "pthread_lock_contention_conditional", "worker": "pthread_lock_contention_conditional"},
}


@needs_shared
@pytest.mark.parametrize("case", PLANTED)
def test_the_top_findings_are_the_planted_ones(case):
    top = diagnose(SHARED / "conformance" / case)["findings"][:len(PLANTED[case])]
    assert {finding["cause"]["call_path"][1]: finding["kind"] for finding in top} == PLANTED[case]


@needs_shared
def test_a_thread_that_delays_another_rank_through_its_master_has_its_site():
    findings = diagnose(SHARED / "conformance/waits-hybrid-2x3")["findings"]
    [[site]] = [finding["sites"] for finding in findings if finding["kind"] == "mpi_wait_nxn"]
    assert (site["call_path"][-1], site["seconds"]) == ("MPI_Allreduce", pytest.approx(0.1, rel=0.01))


@needs_shared
def test_an_analysis_without_its_trace_gives_the_same_findings():
    case = SHARED / "conformance/waits-mpi-4"
    exact, rough = ({(one["kind"], *one["cause"]["call_path"], *one["sites"][0]["call_path"]): one["seconds"]
                     for one in diagnose(path)["findings"][:8]} for path in (case, case / "expected/scout.cubex"))
    assert rough == pytest.approx(exact, rel=0.01)


@needs_shared
def test_a_profile_shows_the_imbalances():
    findings = diagnose(SHARED / "conformance/waits-hybrid-2x3/profile.cubex")["findings"]
    assert {(one["title"], one["cause"]["call_path"][1]) for one in findings if one["cause"]} >= {
        ("Load imbalance between threads", "uneven_region"), ("Load imbalance between ranks", "uneven_region"),
        ("Load imbalance between threads", "explicit_barrier"), ("Serial code", "serial_phase")}


@needs_shared
@pytest.mark.parametrize("path", sorted([*SHARED.rglob("*.cubex"), *SHARED.rglob("*.otf2")]),
                         ids=lambda path: str(path.relative_to(SHARED)))
def test_every_real_file_gives_a_diagnosis(path):
    assert_is_consistent(diagnose(path))
