#include "format/cube/remapping.h"

#include "base/compiler.h"

EMBED_TEXT(profile_recipe, RECIPE_DIRECTORY "/profile.spec");
EMBED_TEXT(analysis_recipe, RECIPE_DIRECTORY "/scout.spec");

const char *remapping_for(const struct profile *profile)
{
    if (profile_find_metric(profile, "execution") != NO_ID || profile_find_metric(profile, "time") == NO_ID ||
        profile_find_metric(profile, "visits") == NO_ID)
        return NULL;
    return profile_find_metric(profile, "mpi_latesender") != NO_ID ? analysis_recipe : profile_recipe;
}
