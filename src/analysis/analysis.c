#include "analysis/analysis.h"

#include <inttypes.h>
#include <malloc.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "analysis/call_paths.h"
#include "analysis/causes/blame.h"
#include "analysis/causes/causes.h"
#include "analysis/causes/stand_ins.h"
#include "analysis/clock/ordering.h"
#include "analysis/parallel/pool.h"
#include "analysis/progress_bar.h"
#include "analysis/results.h"
#include "analysis/statistics.h"
#include "analysis/summary.h"
#include "analysis/waits/waits.h"
#include "base/files.h"
#include "transport/reduction.h"

enum { LARGE_ALLOCATION = 2 << 20 };

struct run {
    struct analysis *analysis;
    struct teams teams;
    struct summary summary;
    char *folder;
    struct progress_bar progress_bar;
    double stage_start;
};

static void keep_first_error(void *own, const void *other, size_t size)
{
    if (!*((struct error *)own)->message)
        memcpy(own, other, size);
}

/* Collective. Makes the first failure everyone's. */
static bool all_succeeded(const struct transport *transport, bool has_succeeded, struct error *error)
{
    if (has_succeeded)
        *error = (struct error){0};
    transport_combine(transport, error, sizeof *error, keep_first_error);
    return !*error->message;
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void end_stage(struct run *run, const char *name)
{
    double now = seconds_now();
    if (run->analysis->options->verbosity == SAY_STAGES && run->analysis->transport->rank == 0) {
        progress_bar_end(&run->progress_bar);
        printf("%-24s %8.3f s\n", name, now - run->stage_start);
        fflush(stdout);
    }
    run->stage_start = now;
    progress_bar_advance(&run->progress_bar, 1);
}

/* Returns the number of violations of the clock condition. */
static uint64_t match_everything(struct run *run)
{
    struct analysis *analysis = run->analysis;
    match_messages(analysis);
    match_collectives(analysis);
    match_one_sided(analysis);
    match_teams(analysis, &run->teams);
    match_handovers(analysis);
    match_devices(analysis);
    uint64_t violations = 0;
    for (unsigned i = 0; i < analysis->worker_count; i++) {
        violations += analysis->workers[i].violations;
        analysis->workers[i].violations = 0;
    }
    return transport_total(analysis->transport, violations);
}

/* Most traces need no correction, so they are matched once, and nothing is kept for it. */
static void find_waits(struct run *run)
{
    struct analysis *analysis = run->analysis;
    size_t size = analysis->worker_count * sizeof *analysis->workers;
    struct worker *after_replay = memcpy(reallocate(NULL, size), analysis->workers, size);
    for_each_timeline (timeline, analysis)
        timeline->replay_note_count = (uint32_t)arrlenu(timeline->notes);
    dependencies_start(analysis);
    run->summary.violations = run->summary.remaining_violations = match_everything(run);
    if (run->summary.violations > 0 && analysis->options->time_correction) {
        forget_waits(analysis);
        dependencies_free(analysis);
        struct mail orderings = mail_open(analysis);
        analysis->orderings = &orderings;
        match_everything(run);
        analysis->orderings = NULL;
        forget_waits(analysis);
        run->summary.largest_correction = correct_clocks(analysis, &orderings);
        mail_close(&orderings);
        dependencies_start(analysis);
        memcpy(analysis->workers, after_replay, size);
        run->summary.remaining_violations = match_everything(run);
    }
    free(after_replay);
    settle_waits(analysis);
    if (analysis->options->keeps_details && analysis->options->root_causes)
        analysis->blames = allocate(analysis->worker_count, sizeof *analysis->blames);
    settle_devices(analysis);
}

static bool write_files(struct run *run, struct error *error)
{
    struct analysis *analysis = run->analysis;
    char *cube_path = format_text("%s/scout.cubex", run->folder),
         *statistics_path = format_text("%s/trace.stat", run->folder);
    struct attribute *attributes = summary_attributes(&run->summary, analysis);
    bool is_written = all_succeeded(analysis->transport, write_results(analysis, attributes, cube_path, error), error);
    if (is_written && analysis->options->statistics)
        is_written = all_succeeded(analysis->transport, statistics_write(analysis, statistics_path, error), error);
    else if (is_written && analysis->transport->rank == 0)
        unlink(statistics_path); /* an earlier one would name call paths of the earlier result */
    end_stage(run, "Writing results");
    progress_bar_end(&run->progress_bar);
    if (is_written && analysis->transport->rank == 0 && analysis->options->verbosity != SAY_NOTHING)
        print_summary(&run->summary, analysis, cube_path);
    arrfree(attributes);
    free(cube_path);
    free(statistics_path);
    return is_written;
}

static bool run_stages(struct run *run, struct error *error)
{
    struct analysis *analysis = run->analysis;
    replay_locations(analysis, &run->teams);
    unify_call_paths(analysis);
    end_stage(run, "Reading events");
    progress_bar_start(&run->progress_bar, analysis, "Analysing",
                       2 + analysis->options->root_causes + analysis->options->critical_path);
    find_waits(run);
    end_stage(run, "Finding wait states");
    if (analysis->options->root_causes) {
        find_root_causes(analysis);
        end_stage(run, "Finding root causes");
    }
    if (analysis->options->critical_path) {
        find_critical_path(analysis);
        end_stage(run, "Finding the critical path");
    }
    summary_collect(&run->summary, analysis);
    if (run->summary.event_count > 0 && analysis->options->writes_results)
        return write_files(run, error);
    progress_bar_end(&run->progress_bar);
    if (run->summary.event_count > 0)
        return true;
    bool has_reason = arrlen(run->summary.omissions) > 0;
    return failure(error, "%s has no events that can be read%s%s", analysis->trace.anchor_path, has_reason ? "; " : "",
                   has_reason ? arrlast(run->summary.omissions) : "");
}

/* Finds out before the work, not after it, that the results cannot be written. */
static bool open_experiment(struct run *run, const char *path, struct error *error)
{
    if (!trace_open(&run->analysis->trace, path, error))
        return false;
    const struct analysis_options *options = run->analysis->options;
    run->folder =
        options->result_folder ? copy_text(options->result_folder) : directory_name(run->analysis->trace.anchor_path);
    return run->analysis->transport->rank > 0 || !options->writes_results || access(run->folder, W_OK) == 0 ||
           failure(error, "cannot write the results to %s: %m", run->folder);
}

struct analysis *analyse_trace(const char *path, const struct analysis_options *options,
                               const struct transport *transport, struct error *error)
{
    /* Large arrays then grow without being copied, and go back to the system when they are freed. */
    mallopt(M_MMAP_THRESHOLD, LARGE_ALLOCATION);
    /* The memory of one wave of mail is kept for the next. */
    mallopt(M_TRIM_THRESHOLD, 2 * LARGE_ALLOCATION);
    struct analysis *analysis = allocate(1, sizeof *analysis);
    *analysis = (struct analysis){options, transport};
    struct run run = {analysis, .stage_start = seconds_now()};
    bool is_done = all_succeeded(transport, open_experiment(&run, path, error), error);
    if (is_done) {
        circles_build(&analysis->circles, &analysis->trace);
        prepare_regions(analysis);
        pool_start(analysis);
        statistics_start(analysis);
        end_stage(&run, "Reading definitions");
        is_done = run_stages(&run, error);
        statistics_free(analysis);
    }
    summary_free(&run.summary);
    teams_free(&run.teams);
    free(run.folder);
    if (is_done)
        return analysis;
    analysis_free(analysis);
    return NULL;
}

void analysis_free(struct analysis *analysis)
{
    if (!analysis)
        return;
    dependencies_free(analysis);
    blames_free(analysis);
    if (analysis->pool)
        pool_stop(analysis);
    call_tree_free(&analysis->tree);
    arrfree(analysis->region_kinds);
    circles_free(&analysis->circles);
    trace_close(&analysis->trace);
    free(analysis);
}
