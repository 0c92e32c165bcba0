#include "symbols/tail_calls.h"

#include <string.h>

#include "base/containers.h"
#include "symbols/names.h"

enum { LONGEST_CHAIN = 8, MOST_VISITS = 256 };

/* What all ways of one kind have in common. */
struct agreement {
    bool has_way;
    struct source_frame *frames; /* growable array */
};

struct search {
    struct binary *binary, *reached_binary;
    uint64_t reached;
    uint64_t functions[LONGEST_CHAIN], jumps[LONGEST_CHAIN];
    unsigned visits;
    bool is_incomplete;
    struct agreement certain;   /* ways that end in the function that was reached, or in a jump through a pointer */
    struct agreement elsewhere; /* ways into other libraries, which may go on from there */
};

static void add_way(const struct search *search, size_t length, struct agreement *agreement)
{
    struct source_frame *way = NULL;
    for (size_t i = 0; i < length; i++) {
        struct source_frame *frames = binary_find_frames(search->binary, search->jumps[i]);
        for_each (frame, frames)
            arrput(way, *frame);
        arrfree(frames);
    }
    if (!agreement->has_way) {
        *agreement = (struct agreement){true, way};
        return;
    }
    size_t common = 0;
    for (; common < arrlenu(way) && common < arrlenu(agreement->frames); common++) {
        struct source_frame *frame = &agreement->frames[common];
        if (strcmp(frame->function.mangled_name, way[common].function.mangled_name) != 0)
            break;
        if (frame->line.line != way[common].line.line)
            frame->line = (struct source_line){0};
    }
    arrsetlen(agreement->frames, common);
    arrfree(way);
}

static bool is_reached(const struct search *search, const struct tail_call *call)
{
    if (call->callee)
        return search->binary == search->reached_binary && call->callee == search->reached;
    return binary_find_address(search->reached_binary, call->callee_name) == search->reached;
}

static bool is_on_way(const struct search *search, size_t length, uint64_t function)
{
    for (size_t i = 0; i < length; i++)
        if (search->functions[i] == function)
            return true;
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion): it is at most LONGEST_CHAIN deep
static void follow(struct search *search, size_t length, uint64_t function)
{
    if (length == LONGEST_CHAIN || ++search->visits > MOST_VISITS) {
        search->is_incomplete = true;
        return;
    }
    search->functions[length++] = function;
    struct tail_call *calls = binary_find_tail_calls(search->binary, function);
    for_each (call, calls) {
        search->jumps[length - 1] = call->address;
        if (!call->callee_name || is_reached(search, call))
            add_way(search, length, &search->certain);
        else if (!call->callee)
            add_way(search, length, &search->elsewhere);
        else if (!is_on_way(search, length, call->callee))
            follow(search, length, call->callee);
    }
    arrfree(calls);
}

/* Such as f and f.cold. */
static bool are_parts_of_one_function(const char *symbol, const char *other)
{
    char *name = original_symbol_name(symbol), *other_name = original_symbol_name(other);
    bool are_equal = strcmp(name, other_name) == 0;
    free(name);
    free(other_name);
    return are_equal;
}

bool find_tail_called_frames(struct binary *binary, uint64_t first, struct binary *reached_binary, uint64_t reached,
                             struct source_frame **frames)
{
    *frames = NULL;
    struct source_frame first_frame = {0};
    if (!binary_find_function(binary, first, &first_frame.function))
        return false;
    const char *reached_symbol = binary == reached_binary ? binary_find_symbol(binary, reached) : NULL;
    if (reached_symbol && are_parts_of_one_function(binary_find_symbol(binary, first), reached_symbol))
        return true;

    struct search search = {binary, reached_binary, reached};
    follow(&search, 0, first);
    struct agreement *agreement = search.certain.has_way ? &search.certain : &search.elsewhere;
    for (size_t i = 0; !search.is_incomplete && i < arrlenu(agreement->frames); i++)
        arrput(*frames, agreement->frames[i]);
    if (!*frames)
        arrput(*frames, first_frame);
    arrfree(search.certain.frames);
    arrfree(search.elsewhere.frames);
    return true;
}
