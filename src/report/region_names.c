#include "report/region_names.h"

#include <string.h>

#include "base/memory.h"
#include "format/signature.h"

enum { SHORT_ENOUGH = 32 };

char *bare_region_name(const struct region *region)
{
    struct signature signature;
    signature_of_function(&signature, region->name);
    bool is_function = region->paradigm == PARADIGM_COMPILER || region->paradigm == PARADIGM_SAMPLING;
    char *name =
        copy_text(is_function && signature.parameters.start && *signature.name ? signature.name : region->name);
    signature_free(&signature);
    return name;
}

char *short_region_name(const struct region *region)
{
    return strlen(region->name) <= SHORT_ENOUGH ? copy_text(region->name) : bare_region_name(region);
}

bool region_is_called(const struct region *region, const char *name)
{
    char *short_name = bare_region_name(region);
    bool is_called =
        strcmp(name, region->name) == 0 || strcmp(name, region->mangled_name) == 0 || strcmp(name, short_name) == 0;
    free(short_name);
    return is_called;
}

char *path_label(const struct profile *profile, uint32_t path)
{
    char *label = copy_text(path_region(profile, path)->name);
    size_t count;
    for (const struct parameter *parameter = profile_parameters(profile, path, &count); count > 0; count--, parameter++)
        extend_text(&label, " [%s=%s]", parameter->key, parameter->value);
    return label;
}
