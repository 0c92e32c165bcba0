#include "cli/report/sources.h"

#include <dirent.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"
#include "base/text_list.h"
#include "cli/cube/common.h"
#include "format/otf2/trace.h"
#include "report/hierarchy/hierarchy.h"

/* What an analysis with details may take, with room for traces that are all communication. */
enum { BYTES_PER_EVENT = 32 };

static const char *result_folder(const struct sources *sources)
{
    return sources->scratch ?: sources->directory;
}

static bool make_scratch(struct sources *sources, struct error *error)
{
    return (sources->scratch = make_temporary_folder(error)) != NULL;
}

static void note_written(struct sources *sources, const char *path)
{
    if (!sources->scratch)
        arrput(sources->written, copy_text(path));
}

/* profile.cubex gives summary.cubex, scout.cubex gives trace.cubex, and x.cubex gives summary_x.cubex. To be freed. */
static char *result_path(const char *folder, const char *input_path)
{
    const char *name = base_name(input_path);
    if (strncmp(name, "scout", strlen("scout")) == 0)
        return format_text("%s/trace%s", folder, name + strlen("scout"));
    if (strncmp(name, "profile", strlen("profile")) == 0)
        return format_text("%s/summary%s", folder, name + strlen("profile"));
    return format_text("%s/summary_%s", folder, name);
}

static bool is_up_to_date(const char *result, const char *input)
{
    struct stat in, out;
    return stat(input, &in) == 0 && stat(result, &out) == 0 && is_not_before(out.st_mtim, in.st_mtim);
}

/* NULL when the result must be made again. */
static struct cube *reuse_result(struct sources *sources)
{
    char *folder = directory_name(sources->input_path), *path = result_path(folder, sources->input_path);
    free(folder);
    struct error error;
    struct cube *cube = !sources->forces && is_up_to_date(path, sources->input_path) ? cube_open(path, &error) : NULL;
    if (cube && omits_idle_threads(cube_profile(cube)) == sources->omits_idle_threads) {
        arrput(sources->reused, path);
        return cube;
    }
    cube_close(cube);
    free(path);
    return NULL;
}

static struct cube *make_result(struct sources *sources, struct error *error)
{
    struct cube *input = cube_open(sources->input_path, error);
    if (!input || is_post_processed(cube_profile(input)))
        return input;
    warn_of_opaque_metrics(cube_profile(input));
    char *path = result_path(result_folder(sources), sources->input_path);
    struct cube *result =
        hierarchy_write(input, path, !sources->omits_idle_threads, error) ? cube_open(path, error) : NULL;
    if (result)
        note_written(sources, path);
    cube_close(input);
    free(path);
    return result;
}

/* An earlier result becomes the report's summary. If the file cannot be used, it stays the report's cube. */
static bool post_process(struct sources *sources, const char *folder, const char *name, struct report *report,
                         struct error *error)
{
    free(sources->input_path);
    sources->input_path = format_text("%s/%s", folder, name);
    struct cube *result = reuse_result(sources) ?: make_result(sources, error);
    if (!result)
        return false;
    report->summary = report->cube;
    report->cube = result;
    return sanity_check(result, sources->checks, error) || failure_in(error, "%s", sources->input_path);
}

/* For a file that the report can do without. Only a check that was asked for makes this fail. */
static bool post_process_if_usable(struct sources *sources, const char *name, struct report *report,
                                   struct error *error)
{
    if (!folder_has(sources->directory, name) || post_process(sources, sources->directory, name, report, error))
        return true;
    if (sources->checks != SANITY_NONE)
        return false;
    print_diagnostic("warning: the report does without %s: %s", name, error->message);
    return true;
}

static bool fits_in_memory(const char *trace_path, struct error *error)
{
    struct trace trace;
    if (!trace_open(&trace, trace_path, error))
        return false;
    uint64_t events = 0, memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    for_each (location, trace.definitions.locations)
        events += location->event_count;
    trace_close(&trace);
    return events <= memory / BYTES_PER_EVENT ||
           failure(error, "%s has %" PRIu64 " events, too many for this machine's memory; analyse it with mpirun scout",
                   trace_path, events);
}

/* The findings and the timeline need more than scout.cubex holds, so a trace is analysed even if that is there. */
static bool analyse(struct sources *sources, const char *trace_path, bool writes_results, struct report *report,
                    struct error *error)
{
    sources->job = NO_LAUNCHED_JOB;
    sources->analysis_options = (struct analysis_options){.statistics = true,
                                                          .critical_path = true,
                                                          .root_causes = true,
                                                          .late_receivers = true,
                                                          .time_correction = true,
                                                          .keeps_details = sources->keeps_analysis,
                                                          .shows_progress = isatty(STDERR_FILENO),
                                                          .threads = free_cores(&sources->job),
                                                          .writes_results = writes_results,
                                                          .result_folder = result_folder(sources)};
    if (fits_in_memory(trace_path, error))
        report->analysis = analyse_trace(trace_path, &sources->analysis_options, &sources->job.transport, error);
    return report->analysis != NULL;
}

/* Scalasca's result, or one without root causes, lacks wait states that the findings speak of. */
static bool is_complete_analysis(struct cube *post_processed)
{
    const struct profile *profile = cube_profile(post_processed);
    return profile_find_metric(profile, "delay_lock") != NO_ID &&
           profile_find_metric(profile, "critical_path") != NO_ID;
}

/* One that is older than the trace's anchor may be left over from another run. */
static bool has_current_analysis(const struct sources *sources, const char *trace_path)
{
    char *result = format_text("%s/scout.cubex", sources->directory),
         *anchor = MATCHES(trace_path, "*.otf2") ? copy_text(trace_path) : format_text("%s/traces.otf2", trace_path);
    bool is_current = access(anchor, F_OK) != 0 || is_up_to_date(result, anchor);
    free(result);
    free(anchor);
    return is_current;
}

/* A scout.cubex that is there is never replaced. */
static bool open_trace(struct sources *sources, const char *trace_path, struct report *report, struct error *error)
{
    const struct cube *summary = report->cube;
    if (!post_process_if_usable(sources, "scout.cubex", report, error))
        return false;
    bool has_result = report->cube != summary;
    bool is_complete = has_result && is_complete_analysis(report->cube) && has_current_analysis(sources, trace_path);
    if (is_complete && !sources->keeps_analysis)
        return true;
    if (!is_complete && folder_has(sources->directory, "scout.cubex") && !sources->scratch &&
        !make_scratch(sources, error))
        return false;
    if (!analyse(sources, trace_path, !is_complete, report, error)) {
        if (has_result)
            print_diagnostic("warning: the report rests on scout.cubex alone: %s", error->message);
        return has_result;
    }
    if (is_complete)
        return true;
    if (has_result) {
        cube_close(report->cube);
        report->cube = report->summary;
        report->summary = NULL;
    }
    char *path = format_text("%s/scout.cubex", result_folder(sources));
    note_written(sources, path);
    free(path);
    return post_process(sources, result_folder(sources), "scout.cubex", report, error);
}

static bool holds_trace(const char *directory)
{
    bool is_found = false;
    DIR *folder = opendir(directory);
    for (const struct dirent *entry; folder && !is_found && (entry = readdir(folder));)
        is_found = MATCHES(entry->d_name, "*.otf2");
    if (folder)
        closedir(folder);
    return is_found;
}

static bool open_directory(struct sources *sources, const char *trace_path, struct report *report, struct error *error)
{
    const char *directory = sources->directory;
    if (folder_has(directory, "scalasca_run.cfg"))
        return failure(error, "%s is a multi-run experiment, which is not supported. Name the directory of one run.",
                       directory);
    if (trace_path)
        return post_process_if_usable(sources, "profile.cubex", report, error) &&
               open_trace(sources, trace_path, report, error);
    if (folder_has(directory, "scout.cubex"))
        return post_process_if_usable(sources, "profile.cubex", report, error) &&
               post_process(sources, directory, "scout.cubex", report, error);
    const char *name = folder_has(directory, "profile.cubex") ? "profile.cubex"
                       : folder_has(directory, "trace.cubex") ? "trace.cubex"
                                                              : "summary.cubex";
    return folder_has(directory, name)
               ? post_process(sources, directory, name, report, error)
               : failure(error, "%s holds no profile.cubex, scout.cubex or traces.otf2", directory);
}

bool sources_open(struct sources *sources, const char *path, struct report *report, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return failure(error, "cannot read %s: %m", path);
    bool is_directory = S_ISDIR(status.st_mode);
    char *inside = format_text("%s/.", path);
    sources->directory = directory_name(is_directory ? inside : path);
    free(inside);
    if ((sources->leaves_no_files || access(sources->directory, W_OK) != 0) && !make_scratch(sources, error))
        return false;
    if (!is_directory && !MATCHES(path, "*.otf2"))
        return post_process(sources, sources->directory, base_name(path), report, error);
    return open_directory(sources, holds_trace(sources->directory) ? path : NULL, report, error);
}

void sources_close(struct sources *sources)
{
    struct error ignored;
    if (sources->scratch)
        remove_tree(sources->scratch, &ignored);
    free_texts(sources->written);
    free_texts(sources->reused);
    free(sources->scratch);
    free(sources->input_path);
    free(sources->directory);
}
