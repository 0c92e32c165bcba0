/* POMP's regions are user regions that OPARI2 describes in a text. */
#include <partitur/opari2/pomp2_user_lib.h>

#include <string.h>

#include "base/memory.h"
#include "runtime/adapters/user/regions.h"

static atomic_bool is_switched_off;

/* Such as "90*regionType=userRegion*sscl=/a.c:3:3*escl=/a.c:13:13*userRegionName=work**". The file in it is a
 * stand-in, so the region gets the file of the call. */
static SCOREP_User_RegionHandle define(const char *description, size_t length, const uintptr_t *slot)
{
    static const char key[] = "*userRegionName=";
    char *text = format_text("%.*s", (int)strnlen(description, length), description), *name = strstr(text, key);
    const char *colon = strchr(text, ':');
    uint32_t line = colon ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0;
    name = name ? name + strlen(key) : text;
    name[strcspn(name, "*")] = '\0';
    SCOREP_User_RegionHandle region = define_user_region((struct user_region_source){name, .line = line}, slot);
    free(text);
    return region;
}

static SCOREP_User_RegionHandle region_in(OPARI2_Region_handle *handle, const char *description, size_t length,
                                          const uintptr_t *slot)
{
    SCOREP_User_RegionHandle region = __atomic_load_n(handle, __ATOMIC_ACQUIRE);
    if (unlikely(!region)) {
        region = define(description, length, slot);
        __atomic_store_n(handle, region, __ATOMIC_RELEASE);
    }
    return region;
}

/* Regions are defined when they first begin. */
void POMP2_USER_Assign_handle(OPARI2_Region_handle *handle, const char *description)
{
    (void)handle, (void)description;
}

void POMP2_Begin(OPARI2_Region_handle *handle, const char *description)
{
    if (!is_switched_off)
        enter_user_region(region_in(handle, description, INT32_MAX, OWN_SLOT()), OWN_SLOT());
}

void POMP2_End(OPARI2_Region_handle *handle)
{
    if (!is_switched_off)
        leave_user_region(__atomic_load_n(handle, __ATOMIC_ACQUIRE), OWN_SLOT());
}

void POMP2_On(void)
{
    is_switched_off = false;
}

void POMP2_Off(void)
{
    is_switched_off = true;
}

/* The measurement lasts as long as the process. */
void POMP2_Init(void)
{
}

void POMP2_Finalize(void)
{
}

/* Fortran passes the length of a text as well. */
EXPORTED void pomp2_begin_(OPARI2_Region_handle *handle, const char *description, size_t length);
EXPORTED void pomp2_user_assign_handle_(OPARI2_Region_handle *handle, const char *description)
    __attribute__((alias("POMP2_USER_Assign_handle")));
EXPORTED void pomp2_end_(OPARI2_Region_handle *handle) __attribute__((alias("POMP2_End")));
EXPORTED void pomp2_on_(void) __attribute__((alias("POMP2_On")));
EXPORTED void pomp2_off_(void) __attribute__((alias("POMP2_Off")));
EXPORTED void pomp2_init_(void) __attribute__((alias("POMP2_Init")));
EXPORTED void pomp2_finalize_(void) __attribute__((alias("POMP2_Finalize")));

void pomp2_begin_(OPARI2_Region_handle *handle, const char *description, size_t length)
{
    if (!is_switched_off)
        enter_user_region(region_in(handle, description, length, OWN_SLOT()), OWN_SLOT());
}
