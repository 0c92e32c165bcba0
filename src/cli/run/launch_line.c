#include "cli/run/launch_line.h"

#include <string.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"
#include "model/launch.h"
#include "report/name_list.h"

#define LAUNCHERS                                                                                                 \
    "mpirun mpirun.* mpirun_rsh mpiexec mpiexec.* mpiexec_mpt orterun prterun oshrun srun aprun ibrun jsrun poe " \
    "runjob yod "                                                                                                 \
    "yhrun ccc_mprun mprun cobalt-mpirun llrun qsub"

enum meaning { RANKS, RANKS_PER_NODE, NODES, DIRECTORY, ONE_VALUE, TWO_VALUES };

#define ANY_LAUNCHER NO_LAUNCHER

/* Options that take values, without their dashes; the first match counts. The value of one that is missing here is
 * still skipped, unless it is also the name of a program. */
static const struct option {
    enum launcher launcher;
    enum meaning meaning;
    const char *names;
} options[] = {
    {SLURM, NODES, "N"},
    {SLURM, ONE_VALUE,
     "A C F G J L M S T a b c d e i m o p q r t w x account constraint cpu-bind cpu_bind cpus-per-task "
     "distribution error exclude export gres hint input job-name mem* mpi nodelist output partition qos reservation "
     "time"},
    {OPEN_MPI, RANKS, "c"},
    {OPEN_MPI, TWO_VALUES, "mca gmca omca pmixmca prtemca"},
    {OPEN_MPI, ONE_VALUE,
     "x H am app bind-to cpu-list cpu-set map-by rank-by output-filename prefix rf rankfile stdin tune"},
    {HYDRA, TWO_VALUES, "env genv"},
    {HYDRA, ONE_VALUE, "f bind-to bootstrap* configfile envlist genvlist iface launcher* map-by *-pattern rmk"},
    {ANY_LAUNCHER, RANKS, "n np ntasks sz size proccount"},
    {ANY_LAUNCHER, RANKS_PER_NODE, "ntasks-per-node tasks-per-node ranks-per-node npernode nnp N ppn perhost"},
    {ANY_LAUNCHER, NODES, "nodes nn"},
    {ANY_LAUNCHER, DIRECTORY, "wdir wd cwd chdir C D"},
    {ANY_LAUNCHER, ONE_VALUE, "host hosts hostfile machinefile path"},
};

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static uint64_t leading_number(const char *text)
{
    return text && *text >= '0' && *text <= '9' ? strtoull(text, NULL, 10) : 0;
}

static bool is_launcher(const char *word)
{
    const char *chosen = setting("SCAN_MPI_LAUNCHER");
    return name_is_listed(base_name(word), "", LAUNCHERS) ||
           (chosen && strcmp(base_name(word), base_name(chosen)) == 0);
}

/* Every MPI calls its launcher mpirun, so the links are followed. */
static enum launcher identify_launcher(const char *word)
{
    char *path = find_program(word, "."), *real_path = path ? realpath(path, NULL) : NULL;
    const char *real_name = base_name(real_path ? real_path : word);
    char *neighbour =
        format_text("%.*sompi_info", real_path ? (int)(real_name - real_path) : 0, real_path ? real_path : "");
    enum launcher launcher = OTHER_LAUNCHER;
    if (MATCHES(base_name(word), "srun", "yhrun"))
        launcher = SLURM;
    else if (MATCHES(real_name, "*hydra*", "*mpich*"))
        launcher = HYDRA;
    else if (MATCHES(real_name, "orterun", "prterun", "*openmpi*"))
        launcher = OPEN_MPI;
    else if (MATCHES(real_name, "mpirun", "mpiexec"))
        launcher = access(neighbour, X_OK) == 0 ? OPEN_MPI : HYDRA;
    free(path);
    free(real_path);
    free(neighbour);
    return launcher;
}

/* `*value` is NULL unless it is part of the word, as in -n4 and --ntasks=4. */
static const struct option *find_option(enum launcher launcher, const char *word, const char **value)
{
    const char *start = word + strspn(word, "-");
    size_t length = strcspn(start, word[1] == '-' ? "= " : "= 0123456789/");
    *value = start[length] ? start + length + (start[length] == '=' || start[length] == ' ') : NULL;
    char *name = format_text("%.*s", (int)length, start);
    const struct option *option = options;
    while (option < options + COUNT_OF(options) &&
           ((option->launcher != ANY_LAUNCHER && option->launcher != launcher) ||
            !name_is_listed(name, "", option->names)))
        option++;
    free(name);
    return option < options + COUNT_OF(options) ? option : NULL;
}

/* Returns the number of further words that belong to the option. */
static size_t take_option(struct launch_line *line, struct launch_part *part, char **words)
{
    const char *value;
    const struct option *option = find_option(line->launcher, *words, &value);
    if (!option || (!value && !words[1]))
        return 0;
    size_t taken = value ? 0 : option->meaning == TWO_VALUES && words[2] ? 2 : 1;
    value = value ? value : words[1];
    if (option->meaning == RANKS)
        part->ranks = leading_number(value);
    else if (option->meaning == RANKS_PER_NODE)
        line->ranks_per_node = leading_number(value);
    else if (option->meaning == NODES)
        line->nodes = leading_number(value);
    else if (option->meaning == DIRECTORY)
        line->directory = value;
    return taken;
}

static bool is_program(const struct launch_line *line, const char *word)
{
    char *path = find_program(word, line->directory);
    free(path);
    return path != NULL;
}

static struct target inspect_word(const struct launch_line *line, const char *word)
{
    char *path = *word == '-' ? NULL : find_program(word, line->directory);
    struct target target = path ? inspect_target(path) : (struct target){0};
    free(path);
    return target;
}

static bool ends_part(const struct launch_line *line, size_t index)
{
    return !line->words[index] || (line->launcher != NO_LAUNCHER && strcmp(line->words[index], ":") == 0);
}

/* Returns the index of the first program. `*stray` is the first word before it that no option accounts for. */
static size_t skip_options(struct launch_line *line, struct launch_part *part, const char **stray)
{
    size_t index = part->options_start;
    for (; line->launcher != NO_LAUNCHER && !ends_part(line, index); index++) {
        const char *word = line->words[index];
        if (strcmp(word, "--") == 0)
            return index + 1;
        if (*word == '-')
            index += take_option(line, part, line->words + index);
        else if (is_program(line, word))
            break;
        else if (!*stray || (strchr(word, '/') && !strchr(*stray, '/')))
            *stray = word;
    }
    return index;
}

static bool reject_target(const struct launch_line *line, const char *word, struct error *error)
{
    if (!word)
        return failure(error, "the command names no program to measure");
    if (!is_program(line, word))
        return failure(error, "the program '%s' does not exist or is not executable", word);
    return failure(
        error,
        "the program '%s' is not instrumented. Build it with scorep before the compiler, as in CC=\"scorep mpicc\". "
        "If it only starts the measured program, name that in SCAN_TARGET. `partitur run` measures programs as they "
        "are.",
        word);
}

/* `python -m scorep` loads the runtime by itself. */
static bool starts_python_bindings(char *const *words)
{
    if (!MATCHES(base_name(*words), "python*", "pypy*"))
        return false;
    for (words++; *words && **words == '-'; words++)
        if (MATCHES(*words, "-mscorep") || (MATCHES(*words, "-m") && words[1] && MATCHES(words[1], "scorep")))
            return true;
    return false;
}

/* How surely a word names the measured program, so that env, numactl and the like may come before it. */
enum likelihood { IS_NO_PROGRAM, IS_WRAPPER, IS_PROGRAM, IS_MPI_PROGRAM, IS_INSTRUMENTED };

static enum likelihood likelihood_of(const struct launch_line *line, const char *word, const struct target *target)
{
    if (target->is_instrumented)
        return IS_INSTRUMENTED;
    if (line->accepted == ONLY_INSTRUMENTED || *word == '-' || !is_program(line, word))
        return IS_NO_PROGRAM;
    return is_wrapper_program(base_name(word)) ? IS_WRAPPER : *target->mpi_library ? IS_MPI_PROGRAM : IS_PROGRAM;
}

/* Returns the word to blame if the part has no target. */
static const char *choose_target(const struct launch_line *line, struct launch_part *part, size_t end,
                                 const char *suspect)
{
    enum likelihood best = IS_NO_PROGRAM;
    for (size_t index = part->options_end; index < end && best < IS_MPI_PROGRAM; index++) {
        const char *word = line->words[index];
        struct target target = inspect_word(line, word);
        target.is_instrumented |= starts_python_bindings(line->words + index);
        enum likelihood likelihood = likelihood_of(line, word, &target);
        if (likelihood > best) {
            best = likelihood;
            part->target = target;
            part->target_word = word;
            part->target_index = index;
        }
        if (suspect && is_wrapper_program(base_name(suspect)) && strchr(word, '/') && !strchr(word, '='))
            suspect = word;
    }
    return suspect;
}

static bool parse_part(struct launch_line *line, size_t *index, struct error *error)
{
    struct launch_part part = {.options_start = *index};
    const char *stray = NULL, *chosen = setting("SCAN_TARGET");
    *index = part.target_index = part.options_end = skip_options(line, &part, &stray);
    const char *suspect = ends_part(line, *index) ? stray : line->words[*index];
    while (!ends_part(line, *index))
        ++*index;
    if (chosen)
        part.target = inspect_word(line, suspect = part.target_word = chosen);
    else
        suspect = choose_target(line, &part, *index, suspect);
    arrput(line->parts, part);
    if ((line->launcher == OPEN_MPI && part.target.uses_mpich) ||
        (line->launcher == HYDRA && part.target.uses_open_mpi))
        print_diagnostic("warning: %s was built with %s, but the launcher seems to belong to another MPI. Each rank "
                         "would run alone.",
                         part.target_word, part.target.uses_mpich ? "MPICH" : "Open MPI");
    bool is_accepted = line->accepted == ANY_PROGRAM && part.target_word && is_program(line, part.target_word);
    return part.target.is_instrumented || is_accepted || reject_target(line, suspect, error);
}

static bool gives_process_count(enum launcher launcher, char *const *words)
{
    const char *value = NULL;
    const struct option *option = **words == '-' ? find_option(launcher, *words, &value) : NULL;
    return option && option->meaning <= NODES && leading_number(value ?: words[1]) > 0;
}

/* Whether a program that is not known to start others is followed by a launch: a launcher's name, and then a parallel
 * program, or a number of processes and any program. */
static bool looks_like_launch(const struct launch_line *line, char *const *words)
{
    enum launcher launcher = identify_launcher(*words);
    bool has_count = false;
    for (words++; *words; words++) {
        struct target target = inspect_word(line, *words);
        if (target.is_instrumented || *target.mpi_library || MATCHES(base_name(*words), "python*", "pypy*") ||
            (has_count && is_program(line, *words)))
            return true;
        has_count |= gives_process_count(launcher, words);
    }
    return false;
}

/* After the measured program, mpirun is just an argument. */
static bool is_argument(const struct launch_line *line, size_t launcher)
{
    for (char *const *word = line->words; word < line->words + launcher; word++) {
        struct target target = inspect_word(line, *word);
        if (target.is_instrumented)
            return true;
        if (line->accepted != ANY_PROGRAM)
            continue;
        bool is_plain = likelihood_of(line, *word, &target) == IS_PROGRAM && !target.is_script &&
                        !MATCHES(base_name(*word), "salloc");
        if (*target.mpi_library || target.uses_openmp || !line->words[launcher + 1] ||
            (is_plain && !looks_like_launch(line, line->words + launcher)))
            return true;
    }
    return false;
}

bool launch_line_parse(struct launch_line *line, char **words, enum accepted_programs accepted, struct error *error)
{
    *line = (struct launch_line){accepted, words, .directory = "."};
    size_t index = 0;
    while (words[index] && !is_launcher(words[index]))
        index++;
    if (!words[index] || is_argument(line, index))
        return parse_part(line, &(size_t){0}, error);

    line->launcher = identify_launcher(words[index]);
    do {
        index++;
        if (!parse_part(line, &index, error))
            return false;
    } while (words[index]);
    return true;
}

void launch_line_free(struct launch_line *line)
{
    arrfree(line->parts);
}

static uint64_t ranks_of_batch_job(void)
{
    static const char *const names[] = {"SLURM_NTASKS", "SLURM_NPROCS", "LSB_DJOB_NUMPROC", "NSLOTS", "MP_PROCS"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (leading_number(getenv(names[i])))
            return leading_number(getenv(names[i]));
    uint64_t lines = 0;
    size_t size = 0;
    struct error error;
    char *hosts = setting("PBS_NODEFILE") ? read_file(setting("PBS_NODEFILE"), 1 << 30, &size, &error) : NULL;
    for (size_t i = 0; hosts && i < size; i++)
        lines += hosts[i] == '\n' || i + 1 == size;
    free(hosts);
    return lines;
}

static void print_rank_counts(const struct launch_line *line, FILE *name)
{
    uint64_t ranks = leading_number(getenv("SCAN_MPI_RANKS"));
    if (line->ranks_per_node)
        fprintf(name, "%lup", line->ranks_per_node);
    for_each (part, line->parts)
        ranks += setting("SCAN_MPI_RANKS") ? 0 : part->ranks;
    if (ranks == 0)
        ranks = line->nodes * line->ranks_per_node;
    if (ranks == 0 && line->launcher != NO_LAUNCHER)
        ranks = ranks_of_batch_job();
    if (ranks)
        fprintf(name, "%lu", ranks);
    else
        fputc('O', name);
}

/* The line itself may set the variable, with env or an option of the launcher. */
static uint64_t thread_count(const struct launch_line *line)
{
    static const char name[] = "OMP_NUM_THREADS";
    uint64_t count = leading_number(getenv(name));
    for (char **word = line->words; *word && *word != line->parts->target_word; word++) {
        const char *found = strstr(*word, name), *after = found ? found + strlen(name) : NULL;
        uint64_t given = after ? leading_number(*after == '=' ? after + 1 : word[1]) : 0;
        count = given ? given : count;
    }
    return count;
}

char *experiment_name(const struct launch_line *line, bool is_trace)
{
    char *text;
    size_t size;
    FILE *name = open_memstream(&text, &size);
    bool uses_openmp = false, uses_pthreads = false;
    fputs("scorep_", name);
    for_each (part, line->parts) {
        const char *program = base_name(part->target_word);
        fprintf(name, "%s%.*s", part > line->parts ? "+" : "", (int)strcspn(program, "."), program);
        uses_openmp |= part->target.uses_openmp;
        uses_pthreads |= part->target.uses_pthreads;
    }
    fputc('_', name);
    print_rank_counts(line, name);
    uint64_t threads = uses_openmp ? thread_count(line) : 0;
    if (threads)
        fprintf(name, "x%lu", threads);
    else if (uses_openmp || uses_pthreads)
        fputs(uses_openmp ? "xO" : "xP", name);
    fputs(is_trace ? "_trace" : "_sum", name);
    fclose(name);
    return text;
}
