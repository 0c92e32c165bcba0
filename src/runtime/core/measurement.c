#include "runtime/core/measurement.h"

#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "machine/processor.h"
#include "runtime/core/events.h"
#include "runtime/core/launcher.h"
#include "runtime/core/output/checkpoint.h"
#include "runtime/core/output/directory.h"
#include "runtime/core/output/neighbours.h"
#include "runtime/core/output/provenance.h"
#include "runtime/core/output/results.h"
#include "runtime/core/output/snapshot.h"
#include "runtime/core/output/trace_limit.h"
#include "runtime/core/output/watcher.h"
#include "runtime/core/preloading.h"
#include "runtime/core/process.h"
#include "runtime/core/program/signals.h"
#include "runtime/core/switching.h"
#include "runtime/core/unwinding.h"
#include "transport/clock_sync.h"

#pragma weak expects_mpi

/* `scorep` defines this in the trial programs of CMake and autoconf, which are to leave nothing behind. */
extern const char partitur_is_configure_probe __attribute__((weak, visibility("default")));

enum { MOST_WORDS = 1000, LONGEST_WORD = 4096 }; /* of the command line, as the results show it */

static enum { NOT_STARTED, RUNNING, OVER } phase;
static struct chain finishers;
static struct outputs outputs; /* rank 0's wishes hold for all, or the ranks would wait for each other for ever */
static jmp_buf out_of_memory;

void (*before_sudden_exit)(void);

static void stop_at_start(const struct error *error)
{
    print_diagnostic("%s", error->message);
    checkpoints_end();
    _exit(EXIT_FAILURE);
}

static bool wants_directory(void)
{
    return process.settings.profiling || process.settings.tracing || process.settings.force_config_files;
}

/* NULL if it cannot be made. Only the process that makes it warns, so that a thousand ranks do not. */
static const char *ensure_directory(struct error *error)
{
    if (process.directory == NULL) {
        settings_read(&(struct settings){0}, true, error);
        process.directory = wants_directory() ? directory_create(&process.settings, process.transport.size, error) : "";
    }
    return process.directory;
}

/* Scalasca finds the program's region by joining the words of the ProgramBegin event, so both get the same ones. */
static bool begin_recording(int argc, char **argv)
{
    uint32_t count = argc < MOST_WORDS ? (uint32_t)argc : MOST_WORDS;
    uint32_t *strings = process.command_words = allocate(count, sizeof *strings);
    struct byte_writer command = {0};
    string_pool_id(&process.event_strings, "");
    for (uint32_t i = 0; i < count; i++) {
        char *word = format_text("%.*s", LONGEST_WORD, argv[i]);
        strings[i] = string_pool_id(&process.event_strings, word);
        put_bytes(&command, word, strlen(word));
        put_bytes(&command, i + 1 < count ? " " : "", 1);
        free(word);
    }
    bool is_ready = !command.failed && define_builtin_regions(base_name(argv[0]), (char *)command.bytes, count - 1) &&
                    recorders_start();
    byte_writer_free(&command);
    if (!is_ready)
        return false;

    struct trace_buffer *trace = &current_recorder->trace;
    process.begin_time = process.clock_offsets[0].time = current_recorder->frames[0].entered;
    if (outputs.trace)
        trace->next =
            encode_program_begin(trace_begin_event(trace, process.begin_time), strings[0], count - 1, strings + 1);
    observe_stage(STAGE_BEGUN);
    if (process.selection)
        switch_recording(false);
    if (!outputs.profile && !outputs.trace)
        return true;
    if (outputs.trace)
        limit_trace();
    note_provenance(argc, argv);
    checkpoints_start();
    signals_start();
    if (&expects_mpi || process.settings.checkpoint_seconds != 0 || process.settings.budget_percent > 0)
        watcher_start();
    preloading_start();
    if (process.settings.unwinding)
        unwinding_start();
    return true;
}

static void abandon_in_child(void)
{
    phase = OVER;
    recorders_abandon();
}

static bool prepare(struct error *error)
{
    struct settings *settings = &process.settings;
    if (!settings_read(settings, false, error))
        return false;
    if (&partitur_is_configure_probe)
        settings->profiling = settings->tracing = settings->force_config_files = false;
    /* The budget goes by the profile's counts and call paths. */
    settings->profiling |= settings->tracing && settings->budget_percent > 0;
    settings->machine_name = copy_text(settings->machine_name);
    settings->profile_base_name = copy_text(settings->profile_base_name);
    if (*settings->filter_file && !(process.filter = filter_read(settings->filter_file, error)))
        return failure_in(error, "SCOREP_FILTERING_FILE cannot be used");
    if (*settings->selective_file && !(process.selection = selection_read(settings->selective_file, error)))
        return failure_in(error, "SCOREP_SELECTIVE_CONFIG_FILE cannot be used");
    preloading_prepare();
    if (!unwinding_prepare(error))
        return false;
    if (wants_directory() && !directory_plan(settings, error))
        return false;

    processor_start();
    clock_start(settings->timer);
    gethostname(process.host, sizeof process.host - 1);
    process.mode = (settings->profiling ? MODE_PROFILE : 0) | (settings->tracing ? MODE_TRACE : 0) |
                   (clock_is_cycle_counter() ? 0 : MODE_SYSTEM_CLOCK);
    process.mode |= observers_start();
    process.wants_records = process.mode & (MODE_TRACE | MODE_FORWARDED);
    outputs = (struct outputs){settings->profiling, settings->tracing};
    if (settings->tracing) {
        trace_pool_start(settings->total_memory);
        process.provisional_prefix = directory_provisional_prefix(process.host);
    }
    if (settings->profiling || settings->tracing)
        process.directory_of_last_resort = directory_of_last_resort(process.host);
    /* A later rank may yet load MPI, and then gets its directory from rank 0. */
    return &expects_mpi || is_later_mpi_rank() || ensure_directory(error);
}

void measurement_start(int argc, char **argv, char **environment)
{
    (void)environment;
    if (phase != NOT_STARTED)
        return;
    phase = RUNNING;
    int saved_errno = errno;
    struct error error;
    if (!prepare(&error))
        stop_at_start(&error);
    pthread_atfork(NULL, NULL, abandon_in_child);

    if ((outputs.profile || outputs.trace || process.mode & MODE_OBSERVED) &&
        !(argc > 0 ? begin_recording(argc, argv) : begin_recording(1, &program_invocation_name)))
        stop_at_start(&(struct error){"there is no memory for the measurement"});
    errno = saved_errno;
}

static struct clock_offset measure_own_offset(void)
{
    struct process_clock clock = {clock_identity(), clock_ticks_per_second(), clock_now};
    return measure_clock_offset(&process.transport, &clock);
}

void measurement_join(struct transport transport, bool is_spawned)
{
    if (is_spawned)
        directory_avoid_planned();
    /* A checkpoint or a flush on another thread must see either no directory or the rank as well. */
    process.transport = transport;
    process.is_mpi_rank = true;
    struct error error;
    const char *directory = "";
    if (transport.rank == 0 && !(directory = ensure_directory(&error)))
        stop_at_start(&error);

    char *message = format_text("%d%d%s", outputs.profile, outputs.trace, directory);
    size_t size = strlen(message) + 1;
    char *agreed = transport_broadcast(&transport, message, &size);
    if (strncmp(agreed, message, 2) != 0) {
        error_format(&error,
                     "rank %u: SCOREP_ENABLE_PROFILING or SCOREP_ENABLE_TRACING differs from rank 0's. The launcher "
                     "must pass them to all hosts, as scan or mpirun -x does.",
                     transport.rank);
        stop_at_start(&error);
    }
    free(message);
    process.directory = agreed + 2;
    observe_stage(STAGE_JOINED);
    if (outputs.trace && access(process.directory, W_OK) != 0) {
        error_format(&error, "rank %u on %s cannot write its trace to %s: %s. All hosts must share that directory.",
                     transport.rank, process.host, process.directory, strerror(errno));
        stop_at_start(&error);
    }
    if (outputs.trace) {
        limit_trace();
        process.clock_offsets[0] = measure_own_offset();
    }
    neighbours_meet(&transport);
}

void measurement_add_finisher(struct finisher *finisher)
{
    if (!atomic_exchange(&finisher->is_added, true))
        chain_add(&finishers, &finisher->link);
}

void measurement_catch_up(void)
{
    for_each_linked (struct finisher, finisher, &finishers)
        if (finisher->catch_up)
            finisher->catch_up();
}

static void close_recorders(void)
{
    recorders_stop();
    uint64_t end = clock_now();
    for_each_linked (struct finisher, finisher, &finishers)
        finisher->finish(end);
    for_each_linked (struct recorder, recorder, &all_recorders) {
        recorder_end_thread(recorder, end);
        end = recorder->trace.last_time > end ? recorder->trace.last_time : end;
        if (recorder->link.id == 0)
            TRACE(recorder, end, PROGRAM_END, UNKNOWN_EXIT_STATUS);
        end = recorder->trace.last_time > end ? recorder->trace.last_time : end;
        if (outputs.trace)
            trace_close(&recorder->trace);
    }
    process.end_time = end;
}

/* While this process waits for the others, it can still be told to write a checkpoint. */
static void finish(void)
{
    struct error error;
    if (!ensure_directory(&error)) {
        print_diagnostic("%s. The measurement is lost.", error.message);
        return;
    }
    observe_stage(STAGE_STOPPING);
    if (!outputs.profile && !outputs.trace) {
        if (process.mode & MODE_OBSERVED)
            close_recorders();
        observe_stage(STAGE_STOPPED);
        if (wants_directory() && process.transport.rank == 0)
            directory_finish();
        return;
    }

    exclude_checkpoints();
    close_recorders();
    allow_checkpoints();
    observe_stage(STAGE_STOPPED);
    struct clock_offset last_offset = outputs.trace ? measure_own_offset() : (struct clock_offset){0};
    uint64_t cut_time = outputs.trace ? agree_on_end_of_trace(last_offset) : 0;

    struct byte_writer piece = {0};
    exclude_checkpoints();
    process.clock_offsets[1] = last_offset;
    if (outputs.trace)
        repair_traces(cut_time);
    take_snapshot(&piece, NULL);
    allow_checkpoints();
    if (piece.failed)
        longjmp(out_of_memory, 1);
    write_results(&piece, outputs);
    byte_writer_free(&piece);
}

static void give_up(void)
{
    longjmp(out_of_memory, 1);
}

bool measurement_finish(bool with_others)
{
    if (phase != RUNNING)
        return true;
    phase = OVER;
    yield_to_dying_thread();
    if (is_bystander()) {
        recorders_stop();
        checkpoints_end();
        return true;
    }
    /* The code that a signal has interrupted may hold the lock of malloc. */
    if (!with_others && (process.transport.size > 1 || has_interrupted_code())) {
        write_last_checkpoint(process.transport.size > 1 ? "exit without MPI_Finalize" : "exit in a signal handler",
                              IS_ENDING);
        return true;
    }
    /* A rank that leaves the others waiting fails the job, so it does that only where the danger is real. */
    if (has_interrupted_library_code()) {
        write_last_checkpoint("exit in a signal handler", IS_ENDING);
        return false;
    }
    make_room_for_results();
    /* A limit on the size of files must not end a program that has kept to it. */
    struct sigaction size_action;
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, &size_action);
    /* The program may have asked for traps on floating-point results that are harmless here. */
    fenv_t environment;
    feholdexcept(&environment);
    volatile bool finished = false;
    if (setjmp(out_of_memory) == 0) {
        out_of_memory_handler = give_up;
        finish();
        finished = true;
    } else {
        print_diagnostic("rank %u: there is not enough memory to write the results", process.transport.rank);
        write_last_checkpoint("too little memory for the results", IS_ENDING);
    }
    out_of_memory_handler = NULL;
    fesetenv(&environment);
    sigaction(SIGXFSZ, &size_action, NULL);
    return finished;
}

bool measurement_is_over(void)
{
    return phase == OVER;
}

/* A rank is finished by the MPI adapter. */
static void finish_after_destructors(void)
{
    if (!process.is_mpi_rank)
        measurement_finish(false);
}

/* The numbers matter in a static executable, where ours must come before and after all of the program's. */
__attribute__((used, section(".init_array.00010"))) static __typeof__(measurement_start) *const first =
    measurement_start;
__attribute__((used, section(".fini_array.00010"))) static void (*const last)(void) = finish_after_destructors;
