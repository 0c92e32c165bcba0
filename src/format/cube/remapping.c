#include "format/cube/remapping.h"

#define EMBED_TEXT(symbol, file)                                       \
    extern const char(symbol)[] __attribute__((visibility("hidden"))); \
    __asm__(".pushsection .rodata." #symbol ", \"a\"\n" #symbol ":\n"  \
            ".incbin \"" RECIPE_DIRECTORY "/" file "\"\n.byte 0\n.popsection")

EMBED_TEXT(profile_recipe, "profile.spec");
EMBED_TEXT(analysis_recipe, "scout.spec");

const char *remapping_for(const struct profile *profile)
{
    if (profile_find_metric(profile, "execution") != NO_ID || profile_find_metric(profile, "time") == NO_ID ||
        profile_find_metric(profile, "visits") == NO_ID)
        return NULL;
    return profile_find_metric(profile, "mpi_latesender") != NO_ID ? analysis_recipe : profile_recipe;
}
