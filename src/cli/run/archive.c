#include "cli/run/archive.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"
#include "base/text_list.h"
#include "cli/installation.h"
#include "cli/run/job.h"

bool archive_remove(const char *directory, struct error *error)
{
    if (rmdir(directory) == 0)
        return true;
    if (!is_within(".", directory) && (folder_has(directory, "scorep.cfg") || folder_has(directory, "scorep.log")))
        return remove_tree(directory, error);
    return failure(error, "%s is not an experiment, so SCAN_OVERWRITE does not delete it. Choose another name with -e.",
                   directory);
}

bool archive_remove_trace(const char *directory, struct error *error)
{
    static const char *const names[] = {"traces.otf2", "traces.def", "traces"};
    bool removed = true;
    for (size_t i = 0; removed && i < COUNT_OF(names); i++) {
        char *path = format_text("%s/%s", directory, names[i]);
        removed = remove_tree(path, error);
        free(path);
    }
    return removed;
}

/* Below this, one process is done before a launcher has started many. */
#define LARGE_TRACE_BYTES (1ULL << 30)

static bool is_trace_large(const char *directory)
{
    char *path = format_text("%s/traces", directory);
    DIR *folder = opendir(path);
    uint64_t bytes = 0;
    struct stat status;
    for (const struct dirent *entry; folder && bytes < LARGE_TRACE_BYTES && (entry = readdir(folder));)
        if (MATCHES(entry->d_name, "*.evt") && fstatat(dirfd(folder), entry->d_name, &status, 0) == 0)
            bytes += (uint64_t)status.st_size;
    if (folder)
        closedir(folder);
    free(path);
    return bytes >= LARGE_TRACE_BYTES;
}

/* Under another launcher, the analyser's processes would not find each other. */
static bool uses_launcher(const char *directory, const struct launch_line *line, const char *variant)
{
    if (!line || !line->parts || line->launcher == NO_LAUNCHER || line->launcher == OTHER_LAUNCHER)
        return false;
    return MATCHES(variant, "*mpi", "*hyb") || (!MATCHES(variant, "*ser", "*omp") && is_trace_large(directory));
}

bool archive_analyze(const char *directory, const struct launch_line *line, bool is_preview, struct error *error)
{
    /* All of Scalasca's variants mean the scout beside this program. */
    const char *chosen = getenv("SCAN_TRACE_ANALYZER") ?: "", *given_options = getenv("SCAN_ANALYZE_OPTS");
    bool is_ours = MATCHES(chosen, "", "scout", "scout.*", "ser", "omp", "mpi", "hyb", "none");
    bool is_launched = is_ours && uses_launcher(directory, line, chosen);
    char *analyzer = is_ours ? installed_path("bin/scout") : copy_text(chosen);
    char *options = copy_text(given_options ?: "");
    /* A launcher may start its processes in another directory. */
    char *absolute = is_launched ? realpath(directory, NULL) : NULL;
    char *trace = format_text("%s/traces.otf2", absolute ? absolute : directory),
         *log = format_text("%s/scout.log", directory), **command = NULL;
    for (size_t i = 0; is_launched && i < line->parts[0].options_end; i++)
        arrput(command, line->words[i]);
    arrput(command, analyzer);
    if (is_ours && !is_launched)
        arrput(command, "--single-process");
    append_parts(&command, options, BLANKS);
    arrput(command, trace);
    arrput(command, NULL);

    job_announce(is_preview ? "Would analyze" : "Analyze start", command);
    int status = 0;
    bool analyzed = is_preview || job_run(command, log, &status, error);
    if (status != 0)
        analyzed = failure(error, "the analysis failed with status %d; the trace is kept in %s", status, directory);
    arrfree(command);
    free(analyzer);
    free(options);
    free(absolute);
    free(trace);
    free(log);
    return analyzed;
}
